// SPDX-License-Identifier: GPL-2.0-only
/* A text trace, all the way to each kind of report. */
#include <corenoise/analysis/pipeline.h>
#include <corenoise/machine/markup.h>
#include <corenoise/trace/spool.h>
#include <corenoise/trace/text_trace.h>

#include "analysis/focus/prescan.h"
#include "fuzz_report.h"

#define MAX_EVENTS 20000

struct reading {
	struct event_sink sink; /* the prescan's */
	struct spool *spool;
	bool full;
};

static void look(void *context, const struct event *event)
{
	struct reading *reading = context;

	require(event->cpu < MAX_CPUS && !event->task.comm[COMM_LEN - 1]);
	if (reading->full)
		return;
	sink_put(&reading->sink, event);
	reading->full = !spool_add(reading->spool, event);
}

static void read_trace(struct reading *reading, const u8 *data, size_t size)
{
	struct text_trace *trace = text_trace_new((struct event_sink){ look, reading });
	char *text = xstrndup((const char *)data, size), *lines = text;
	size_t len;

	for (char *rest; (rest = strsep(&lines, "\n"));) {
		while (rest) {
			const char *line = markup_next_line(&rest, &len);

			text_trace_line(trace, line, len);
		}
	}
	text_trace_finish(trace);
	text_trace_free(trace);
	free(text);
}

static void analyse(struct spool *spool, const struct trace_facts *facts, struct evidence *evidence)
{
	struct pipeline *pipeline = pipeline_new(&(struct pipeline_config){
		.focus = &evidence->focus,
		.machine = evidence->machine,
		.facts = facts,
		.osnoise_stage = true,
	});
	struct event_sink sink = pipeline_sink(pipeline);
	struct error err;

	require(!spool_replay(spool, &sink, &err));
	evidence->measurement = pipeline_finish(pipeline, 0, NULL);
	evidence->window_ns = evidence->measurement->window_ns;
	evidence->engine = ENGINE_TRACE;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct prescan *prescan = prescan_new();
	struct reading reading = { prescan_sink(prescan), spool_new(1 << 16, MAX_EVENTS), false };
	struct evidence evidence;
	struct error err;

	read_trace(&reading, data, size);
	evidence_init(&evidence);
	evidence.machine = machine_read(root_new(), NULL);
	if (!cpuset_empty(&prescan->cpus) && !focus_choose(&evidence.focus, &(struct request){ 0 },
							   evidence.machine, prescan, &err)) {
		analyse(reading.spool, prescan_facts(prescan), &evidence);
		report_in_some_format(&evidence, size);
	}
	evidence_free(&evidence);
	spool_free(reading.spool);
	prescan_free(prescan);
	return 0;
}
