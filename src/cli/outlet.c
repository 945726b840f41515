// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <unistd.h>

#include <corenoise/base/file.h>

#include "outlet.h"

#define MAX_WAITING_BYTES (16 * BIT(20))
/* What a pipe, a socket or a terminal takes whole once poll() calls it writable. */
#define SAFE_WRITE_BYTES 512

bool takes_output(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, 0) > 0;
}

void outlet_try(struct outlet *outlet)
{
	while (outlet->written < outlet->waiting.len && takes_output(STDOUT_FILENO)) {
		size_t len = MIN(outlet->waiting.len - outlet->written, (size_t)SAFE_WRITE_BYTES);
		ssize_t written = write(STDOUT_FILENO, outlet->waiting.text + outlet->written, len);

		/* A closed pipe ends the run by its signal. */
		if (written <= 0)
			return;
		outlet->written += written;
	}
	if (outlet->written == outlet->waiting.len) {
		strbuf_truncate(&outlet->waiting, 0);
		outlet->written = 0;
	}
}

void outlet_put(struct outlet *outlet, const char *text)
{
	if (outlet->waiting.len < MAX_WAITING_BYTES)
		strbuf_puts(&outlet->waiting, text);
	else
		outlet->dropped++;
	outlet_try(outlet);
}

void outlet_finish(struct outlet *outlet)
{
	struct error ignored;

	write_file(NULL, strbuf_text(&outlet->waiting) + outlet->written,
		   outlet->waiting.len - outlet->written, 0, &ignored);
	strbuf_free(&outlet->waiting);
}
