// SPDX-License-Identifier: GPL-2.0-only
/* Splitting a paste by host. */
#include <corenoise/base/text.h>
#include <corenoise/input/hosts.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct byte_run unread = { (const char *)data, size };
	struct host_paste paste = { 0 };
	struct error err;
	struct stream *stream = stream_open_bytes("paste", &unread, &err);
	int got = stream ? host_paste_read(&paste, stream, &err) : -1;

	require(got < 0 ? starts_with(err.text, "paste: ") : got == !!paste.parts.len);
	vec_for_each_ptr(part, &paste.parts)
		require(strlen(strbuf_text(&part->text)) == part->text.len);
	host_paste_free(&paste);
	stream_close(stream);
	return 0;
}
