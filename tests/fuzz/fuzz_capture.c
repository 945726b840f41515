// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever opens as a capture must survive all that can be asked of one, and save again.
 * Mutation would seldom get past tar's checksums, so an input is also tried as members' texts,
 * each a name, a newline and its content, with form feeds between them.
 */
#include <archive.h>
#include <archive_entry.h>

#include <corenoise/capture/capture.h>
#include <corenoise/capture/redact.h>
#include <corenoise/diagnosis/moment.h>
#include <corenoise/input/input.h>
#include <corenoise/output/output.h>

#include "../unit/memory_stream.h"
#include "fuzz.h"

static int open_bytes(const void *bytes, size_t len, struct evidence *evidence)
{
	struct error err;
	struct stream *stream = stream_open_memory("input", bytes, len, &err);
	int failed;

	evidence_init(evidence);
	failed = stream ? capture_open(stream, evidence, &err) : -1;
	stream_close(stream);
	return failed;
}

static void report_on(const struct evidence *evidence)
{
	struct instant instant = { .ns = evidence->window_ns / 2, .precision_ns = NS_PER_SEC };
	struct report *report = diagnose(evidence);
	struct capture_summary summary;
	struct strbuf out = { 0 };
	struct evidence again;
	struct error err;

	report_final_moment(report);
	if (!report->moment)
		require(!report_moment_at(report, &instant, &err));
	for (int format = 0; format < NR_FORMATS; format++)
		render_report(&out, report, format, &(struct style){ .verbose = true });
	require(!capture_pack(&out, report, "output.zst", UNMEASURED, &summary, &err));
	require(!open_bytes(out.text, out.len, &again));
	evidence_free(&again);
	strbuf_free(&out);
	report_free(report);
}

static void try_capture(const void *bytes, size_t len, int variant)
{
	struct evidence evidence;
	struct alias_map *map;
	struct error err;
	int pid = 300;

	capture_recognise(bytes, MIN(len, (size_t)CAPTURE_PEEK));
	if (open_bytes(bytes, len, &evidence))
		goto out;
	if (evidence.events)
		event_log_name_tasks(evidence.events, evidence.machine);
	if (variant == 1 &&
	    capture_refocus(&evidence, &(struct request){ .pids = { &pid, 1, 1 } }, &err))
		goto out;
	if (variant == 2) {
		map = alias_map_load(NULL, &err);
		redact_evidence(&evidence, map, &(string_vec){ 0 });
		alias_map_free(map);
	}
	report_on(&evidence);
out:
	evidence_free(&evidence);
}

static la_ssize_t append(struct archive *archive __unused, void *out, const void *bytes, size_t len)
{
	strbuf_add(out, bytes, len);
	return len;
}

static void pack_members(struct strbuf *out, char *text)
{
	struct archive *archive = archive_write_new();
	struct archive_entry *entry = archive_entry_new();

	archive_write_set_format_gnutar(archive);
	archive_write_open(archive, out, NULL, append, NULL);
	archive_entry_set_mode(entry, AE_IFREG | 0644);
	while (text) {
		char *content = strsep(&text, "\f"), *name = strsep(&content, "\n");

		if (!content)
			continue;
		archive_entry_copy_pathname(entry, name);
		archive_entry_set_size(entry, strlen(content));
		if (archive_write_header(archive, entry) == ARCHIVE_OK)
			archive_write_data(archive, content, strlen(content));
	}
	archive_entry_free(entry);
	archive_write_free(archive);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct strbuf tar = { 0 };

	try_capture(data, size, size % 3);
	pack_members(&tar, text);
	try_capture(tar.text, tar.len, size % 3);
	strbuf_free(&tar);
	free(text);
	return 0;
}
