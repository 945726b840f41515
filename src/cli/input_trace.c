// SPDX-License-Identifier: GPL-2.0-only
/* A saved trace is seen twice: first to choose the cores and victims, then to measure them. */
#include <corenoise/trace/spool.h>

#include "input.h"

#define SPOOL_MEMORY_BYTES (4 << 20)
#define SPOOL_EVENTS 4000000

#define OSNOISE_TYPES                                                                \
	(BIT(EVENT_IRQ_NOISE) | BIT(EVENT_SOFTIRQ_NOISE) | BIT(EVENT_THREAD_NOISE) | \
	 BIT(EVENT_GAP) | BIT(EVENT_NOISE_TOTALS) | BIT(EVENT_TIMER_LATENCY))

struct look_ahead {
	const struct options *options;
	struct inputs *inputs;
	struct evidence *evidence;
	struct prescan *prescan;
	struct spool *spool;	/* NULL once the first look is over */
	struct event_sink sink; /* the prescan's, then the pipeline's */
	u64 events;
	struct pipeline *pipeline;

	bool failed;
	struct error error;
};

struct look_ahead *look_ahead_new(const struct options *options, struct inputs *inputs,
				  struct evidence *evidence)
{
	struct look_ahead *look = xcalloc(1, sizeof(*look));

	look->options = options;
	look->inputs = inputs;
	look->evidence = evidence;
	look->prescan = prescan_new();
	look->spool = spool_new(SPOOL_MEMORY_BYTES, SPOOL_EVENTS);
	look->sink = prescan_sink(look->prescan);
	return look;
}

void look_ahead_free(struct look_ahead *look)
{
	if (!look)
		return;
	if (look->pipeline)
		measurement_free(pipeline_finish(look->pipeline, 0, NULL));
	spool_free(look->spool);
	prescan_free(look->prescan);
	free(look);
}

bool look_ahead_failed(const struct look_ahead *look)
{
	return look->failed;
}

static int choose_focus(struct look_ahead *look, struct error *err)
{
	struct evidence *evidence = look->evidence;

	if (combine_inputs(look->inputs, evidence, err))
		return -1;
	return focus_choose(&evidence->focus, &look->options->request, evidence->machine,
			    look->events ? look->prescan : NULL, err);
}

static int start_analysis(struct look_ahead *look, struct error *err)
{
	struct evidence *evidence = look->evidence;
	const struct trace_facts *facts = prescan_facts(look->prescan);
	int failed;

	if (choose_focus(look, err))
		return -1;
	evidence->engine = facts->types & OSNOISE_TYPES ? ENGINE_OSNOISE : ENGINE_TRACE;
	look->pipeline = pipeline_new(&(struct pipeline_config){
		.focus = &evidence->focus,
		.machine = evidence->machine,
		.facts = facts,
		.osnoise_stage = true,
		.recording = recording_for(look->options),
	});
	look->sink = pipeline_sink(look->pipeline);
	failed = spool_replay(look->spool, &look->sink, err);
	spool_free(look->spool);
	look->spool = NULL;
	return failed;
}

static void stop_looking(struct look_ahead *look)
{
	int trouble = spool_trouble(look->spool);
	struct label why =
		label_printf(" (no temporary file under $TMPDIR: %s)", strerror(trouble));

	evidence_blind_spot(
		look->evidence, "look-ahead", NULL,
		"a core, victim or kind of event that first appears after the trace's first %s events%s",
		format_count(look->events).text, trouble ? why.text : "");
	look->failed = start_analysis(look, &look->error);
}

void look_ahead_put(struct look_ahead *look, const struct event *event)
{
	if (unlikely(look->failed))
		return;
	look->events++;
	sink_put(&look->sink, event);
	if (look->spool && unlikely(!spool_add(look->spool, event)))
		stop_looking(look);
}

static int finish_without_events(struct look_ahead *look, struct error *err)
{
	struct evidence *evidence = look->evidence;

	if (choose_focus(look, err))
		return -1;
	evidence->engine = evidence->machine->interrupts || evidence->machine->softirqs
				   ? ENGINE_COUNTERS
				   : ENGINE_NONE;
	if (evidence->machine->basis == BASIS_DELTA)
		evidence->window_ns = evidence->machine->interval_ns;
	return 0;
}

int look_ahead_finish(struct look_ahead *look, struct error *err)
{
	struct evidence *evidence = look->evidence;

	if (look->failed) {
		*err = look->error;
		return -1;
	}
	if (!look->events)
		return finish_without_events(look, err);
	if (look->spool && start_analysis(look, err))
		return -1;
	evidence->measurement = pipeline_finish(look->pipeline, 0, &evidence->events);
	evidence->window_ns = evidence->measurement->window_ns;
	look->pipeline = NULL;
	return 0;
}
