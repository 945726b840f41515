// SPDX-License-Identifier: GPL-2.0-only
/* The flow of events, from the ring buffers and the spinners into the analysis. */
#include <corenoise/diagnosis/report.h>
#include <corenoise/trace/spin.h>

#include "run.h"

#define SLEEP_WITHOUT_TRACE_NS (50 * NS_PER_MS)

/* Moves the spinners' gaps from CLOCK_MONOTONIC to the trace's clock. */
struct clock_shift {
	struct event_sink next;
	s64 offset;
};

static void episode_ended(void *context, const struct episode *episode, const struct cause *cause)
{
	struct live_run *run = context;
	struct evidence *evidence = run->evidence;

	/* The cores that COMMAND never came to are watched only in case it does. */
	if (run->cpus_unsettled && cause->key.flags & CAUSE_NO_VICTIM)
		return;
	if (evidence->monitored ? cause->key.flags & CAUSE_NO_VICTIM : is_stall(&cause->key))
		return;
	intervals_add(run->intervals, episode, cause);
	if (episode->noise_ns > run->config->stop_on_gap_ns && evidence->moment_ns == UNMEASURED &&
	    !cause_is_expected(evidence, &cause->key))
		evidence->moment_ns = episode->start_ns;
}

void flow_open(struct live_run *run)
{
	struct evidence *evidence = run->evidence;
	struct trace_facts facts = run->tracing.facts;

	if (run->config->interval_ns != UNMEASURED)
		run->intervals = intervals_new(run);
	if (!run->reader && !run->spinner)
		return;
	if (run->foreign_tids)
		victims_match_by_name(run);
	if (run->spinner)
		facts.types |= BIT(EVENT_GAP);
	run->pipeline = pipeline_new(&(struct pipeline_config){
		.focus = &evidence->focus,
		.machine = evidence->machine,
		.facts = &facts,
		.osnoise_stage = evidence->engine != ENGINE_TRACE,
		.osnoise_times = evidence->engine == ENGINE_OSNOISE,
		.recording = run->config->recording,
		.tap = intervals_tap(run->intervals),
		.hook = { episode_ended, run },
	});
	run->sink = pipeline_sink(run->pipeline);
}

static void shift_gap(void *context, const struct event *event)
{
	const struct clock_shift *shift = context;
	struct event shifted = *event;

	shifted.time += shift->offset;
	if (shifted.type == EVENT_GAP && shifted.span.start)
		shifted.span.start += shift->offset;
	sink_put(&shift->next, &shifted);
}

static int drain_spinner(struct live_run *run, struct error *err)
{
	struct clock_shift shift = { run->sink,
				     run->reader ? reader_clock_offset(run->reader) : 0 };

	if (!run->spinner)
		return 0;
	return spinner_drain(run->spinner, &(struct event_sink){ shift_gap, &shift }, err);
}

void flow_yield(const struct live_run *run)
{
	yield_to_other_work(run->cpus_unsettled ? &run->keep_off : &run->evidence->focus.cpus);
}

u64 flow_read(struct reader *reader, u64 until, const struct event_sink *sink)
{
	struct reader_pace pace = reader_run(reader, until, sink);

	if (pace.behind)
		stop_yielding();
	return pace.sleep_ns;
}

int flow_run(struct live_run *run, u64 until, u64 *sleep_ns, struct error *err)
{
	int failed = drain_spinner(run, err);

	*sleep_ns =
		run->reader ? flow_read(run->reader, until, &run->sink) : SLEEP_WITHOUT_TRACE_NS;
	if (run->pipeline)
		pipeline_advance(run->pipeline, until);
	return failed;
}

void flow_close(struct live_run *run)
{
	struct evidence *evidence = run->evidence;

	if (run->spinner)
		spinner_stop(run->spinner);
	drain_spinner(run, NULL);
	if (run->reader)
		reader_finish(run->reader, run->end, &run->sink);
	if (run->pipeline)
		evidence->measurement = pipeline_finish(run->pipeline, run->end, &evidence->events);
	run->pipeline = NULL;
	intervals_report(run->intervals, run->end - run->start);
	intervals_free(run->intervals);
}
