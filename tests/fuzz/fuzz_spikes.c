// SPDX-License-Identifier: GPL-2.0-only
/* An application's log, against a real capture, in each format that answers it. */
#include <corenoise/capture/capture.h>
#include <corenoise/input/input.h>
#include <corenoise/output/output.h>

#include "../unit/memory_stream.h"
#include "fuzz.h"

static const struct evidence *recorded(void)
{
	static struct evidence evidence;
	struct stream *stream;
	struct error err;

	if (evidence.machine)
		return &evidence;
	stream = stream_open("tests/fixtures/capture-v2.tar.gz", &err);
	evidence_init(&evidence);
	require(stream && !capture_open(stream, &evidence, &err));
	stream_close(stream);
	return &evidence;
}

static void answer(struct spike_log *log)
{
	struct report *report = diagnose(recorded());
	struct strbuf out = { 0 };
	struct error err;
	cJSON *json;

	report_spikes(report, log);
	render_report(&out, report, FORMAT_JSON, &(struct style){ 0 });
	json = json_parse(out.text, out.len, &err);
	require(json &&
		(size_t)cJSON_GetArraySize(json_get(json, "spikes")) == report->spikes->all.len);
	cJSON_Delete(json);
	render_report(&out, report, FORMAT_TEXT, &(struct style){ 0 });
	render_report(&out, report, FORMAT_HTML, &(struct style){ 0 });
	strbuf_free(&out);
	report_free(report);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct evidence *evidence = recorded();
	struct spike_log log = { 0 };
	struct error err;
	struct stream *stream = stream_open_memory("log", data, size, &err);

	if (stream && !input_read_spikes(&log, stream, evidence, &err))
		answer(&log);
	vec_free(&log.spikes);
	stream_close(stream);
	return 0;
}
