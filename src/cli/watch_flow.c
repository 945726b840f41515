// SPDX-License-Identifier: GPL-2.0-only
/* The flow of events, from the ring buffers and the spinners into the analysis. */
#include <corenoise/base/names.h>
#include <corenoise/diagnosis/expected.h>
#include <corenoise/trace/spin.h>

#include "watch.h"

#define SLEEP_WITHOUT_TRACE_NS (50 * NS_PER_MS)

/* Moves the spinners' gaps from CLOCK_MONOTONIC to the trace's clock. */
struct shift {
	struct event_sink next;
	s64 offset;
};

u64 watch_now(const struct watch *watch)
{
	return watch->reader ? reader_now(watch->reader) : clock_ns(CLOCK_MONOTONIC);
}

static void episode_ended(void *context, const struct episode *episode, const struct cause *cause)
{
	struct watch *watch = context;
	struct evidence *evidence = watch->evidence;

	/* The cores that COMMAND never came to are watched only in case it does. */
	if (watch->roaming && cause->key.flags & CAUSE_NO_VICTIM)
		return;
	intervals_add(watch->intervals, episode, cause);
	if (episode->noise_ns > watch->options->stop_on_gap_ns &&
	    evidence->moment_ns == UNMEASURED && !cause_is_expected(evidence, &cause->key))
		evidence->moment_ns = episode->start_ns;
}

static void match_name(struct focus *focus, const char *name)
{
	char comm[COMM_LEN];

	copy_text(comm, sizeof(comm), name);
	if (*comm && !string_vec_has(&focus->tasks, comm))
		*vec_push(&focus->tasks) = intern_comm(comm);
}

/* In a PID namespace the ids in /proc are not the trace's, and would name the wrong tasks. */
static void match_victims_by_name(struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	struct focus *focus = &evidence->focus;

	vec_for_each(victim, &focus->victims)
		match_name(focus, victim->who.comm ?: "");
	/* Any word may be the program, as in "taskset -c 3 app". */
	for (char **word = watch->options->child; word && *word; word++)
		match_name(focus, basename(*word));
	focus->victims.len = focus->claimants.len = 0;
	focus->victims_named = focus->tasks.len;
	evidence->machine->threads.len = 0;
	evidence_blind_spot(evidence, "pid-namespace", NULL,
			    "the host's threads, from inside a PID namespace: victims were matched "
			    "by name (run on the host, or in a container with --pid=host)");
}

void flow_open(struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	struct trace_facts facts = watch->tracing.facts;

	if (watch->options->interval_ns != UNMEASURED)
		watch->intervals = intervals_new(watch);
	if (!watch->reader && !watch->spinner)
		return;
	if (watch->foreign_tids)
		match_victims_by_name(watch);
	if (watch->spinner)
		facts.types |= BIT(EVENT_GAP);
	watch->pipeline = pipeline_new(&(struct pipeline_config){
		.focus = &evidence->focus,
		.machine = evidence->machine,
		.facts = &facts,
		.osnoise_stage = evidence->engine != ENGINE_TRACE,
		.osnoise_times = evidence->engine == ENGINE_OSNOISE,
		.recording = recording_for(watch->options),
		.tap = intervals_tap(watch->intervals),
		.hook = { episode_ended, watch },
	});
	watch->sink = pipeline_sink(watch->pipeline);
}

void flow_start(struct watch *watch)
{
	if (watch->pipeline)
		pipeline_start(watch->pipeline, watch->start, true);
}

static void shift_gap(void *context, const struct event *event)
{
	const struct shift *shift = context;
	struct event shifted = *event;

	shifted.time += shift->offset;
	if (shifted.type == EVENT_GAP && shifted.span.start)
		shifted.span.start += shift->offset;
	sink_put(&shift->next, &shifted);
}

static int drain_spinner(struct watch *watch, struct error *err)
{
	struct shift shift = { watch->sink,
			       watch->reader ? reader_clock_offset(watch->reader) : 0 };

	if (!watch->spinner)
		return 0;
	return spinner_drain(watch->spinner, &(struct event_sink){ shift_gap, &shift }, err);
}

int flow_run(struct watch *watch, u64 until, u64 *sleep_ns, struct error *err)
{
	int failed = drain_spinner(watch, err);

	*sleep_ns = watch->reader ? reader_run(watch->reader, until, &watch->sink)
				  : SLEEP_WITHOUT_TRACE_NS;
	if (watch->pipeline)
		pipeline_advance(watch->pipeline, until);
	return failed;
}

u64 flow_ongoing_ns(const struct watch *watch, int cpu, u64 time)
{
	if (!watch->pipeline || (watch->roaming && !cpuset_has(&watch->pinned, cpu)))
		return 0;
	return pipeline_ongoing_ns(watch->pipeline, cpu, time);
}

void flow_close(struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	struct error ignored;

	if (watch->spinner)
		spinner_stop(watch->spinner);
	drain_spinner(watch, &ignored);
	if (watch->reader)
		reader_finish(watch->reader, watch->end, &watch->sink);
	if (watch->pipeline)
		evidence->measurement =
			pipeline_finish(watch->pipeline, watch->end, &evidence->events);
	watch->pipeline = NULL;
	intervals_print(watch->intervals, watch->end - watch->start);
	intervals_free(watch->intervals);
}
