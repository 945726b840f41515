// SPDX-License-Identifier: GPL-2.0-only
/* What the evidence could not show, and how to see it. */
#include "rules.h"

#define COLLECT "`sudo corenoise --save noise.tar.gz`"

#define blind(report, id, cpus, ...) \
	report_blind_spot(report, id, cpus, report_text(report, __VA_ARGS__))

static void find_losses(struct report *report, const struct measurement *measurement)
{
	struct cpuset watched = measurement->lossy, others = measurement->lossy;

	cpuset_and(&watched, &report->evidence->focus.cpus);
	cpuset_subtract(&others, &watched);
	if (!cpuset_empty(&watched))
		blind(report, "lost-events", &watched,
		      "some noise on %s: the trace lost events (%s or more in all), so the figures are lower bounds",
		      format_cpus(&watched).text, format_count(measurement->lost_events).text);
	if (!cpuset_empty(&others))
		blind(report, "lost-origins", &others,
		      "some origins and wakeups: the trace lost events on %s",
		      format_cpus(&others).text);
}

static void find_missing_events(struct report *report, const struct measurement *measurement)
{
	const struct evidence *evidence = report->evidence;
	const struct trace_facts *facts = &measurement->facts;
	bool switches = trace_has(facts, EVENT_SWITCH),
	     handlers = trace_has(facts, EVENT_HARD_ENTRY);

	if (!sees_all_noise(facts))
		blind(report, "missing-events", NULL,
		      "%s, as the trace has no events for them; this records all: " COLLECT,
		      switches	 ? "interrupts"
		      : handlers ? "other tasks"
				 : "interrupts and other tasks");
	else if (switches && handlers && !facts->sees_ticks && !evidence->live &&
		 !trace_has(facts, EVENT_GAP_BEGIN))
		blind(report, "missing-events", NULL,
		      "the tick and IPIs, unless there were none; this records all: " COLLECT);
	vec_for_each(work, &evidence->focus.works) {
		bool seen = false;

		vec_for_each(wait, &measurement->waits)
			seen |= streq(wait->function, *work);
		if (!seen)
			blind(report, "work-not-seen", NULL,
			      "any wait of %s: it was not queued in this time", *work);
	}
}

static void find_unseen_cores(struct report *report, const struct measurement *measurement)
{
	struct cpuset untraced = { 0 }, absent = { 0 }, empty = { 0 };

	vec_for_each(core, &measurement->cores) {
		if (untraced_interrupts(report->evidence, core))
			cpuset_add(&untraced, core->cpu);
		if (!core->victim.tid)
			cpuset_add(&empty, core->cpu);
		else if (!core->victim_ns && !core->episodes && !report->evidence->probe &&
			 trace_has(&measurement->facts, EVENT_SWITCH))
			cpuset_add(&absent, core->cpu);
	}
	if (!cpuset_empty(&untraced))
		blind(report, "untraced-interrupts", &untraced,
		      "the length of most interrupts on %s: /proc/interrupts counts them, but they have no "
		      "tracepoint (try `corenoise probe`)",
		      format_cpus(&untraced).text);
	if (!cpuset_empty(&absent))
		blind(report, "victim-idle", &absent,
		      "what a task would feel on %s: the victim did not run (is another task the one? Name it with --task)",
		      format_cpus(&absent).text);
	if (!cpuset_empty(&empty) && sees_all_noise(&measurement->facts) &&
	    !report->evidence->probe)
		blind(report, "no-victim", &empty,
		      "an application on %s: judged as if a spinner ran there",
		      format_cpus(&empty).text);
}

static void find_in_trace(struct report *report, const struct measurement *measurement)
{
	const struct evidence *evidence = report->evidence;

	find_losses(report, measurement);
	find_missing_events(report, measurement);
	find_unseen_cores(report, measurement);
	if (evidence->focus.from_census && !evidence->focus.victims_named &&
	    evidence->focus.victims.len && !trace_has(&measurement->facts, EVENT_GAP_BEGIN))
		blind(report, "victim-guessed", NULL,
		      "which task matters: taken to be the first that stays on each core (see --task)");
	if (!evidence->live && !evidence->machine->settings.len)
		blind(report, "no-settings", NULL,
		      "the machine's settings, so fixes assume that CPU 0 is for housekeeping (add a sosreport)");
	if (!trace_has(&measurement->facts, EVENT_GAP_BEGIN))
		blind(report, "firmware", NULL,
		      "firmware stalls (try `corenoise probe` on an empty core)");
}

static void find_in_counters(struct report *report)
{
	const struct evidence *evidence = report->evidence;
	const struct machine *machine = evidence->machine;

	if (machine->basis == BASIS_NONE || (!machine->interrupts && !machine->softirqs)) {
		blind(report, "no-measurement", NULL,
		      "any noise: the input has no counters and no trace; this records both: " COLLECT);
		return;
	}
	blind(report, "no-times", NULL,
	      "how long interruptions took, and who caused them: counters only count%s",
	      evidence->live ? "" : "; this traces them: " COLLECT);
	if (machine->basis == BASIS_SINCE_BOOT)
		blind(report, "since-boot", NULL,
		      "when it happened: these are totals since boot, and two snapshots give rates");
	if (!machine->interrupts)
		blind(report, "no-interrupts", NULL, "hard interrupts: add /proc/interrupts");
}

void find_blind_spots(struct report *report)
{
	const struct evidence *evidence = report->evidence;

	if (evidence->measurement)
		find_in_trace(report, evidence->measurement);
	else
		find_in_counters(report);
	if (evidence->window_ns >= NS_PER_SEC && evidence->window_ns != UNMEASURED)
		blind(report, "rare-events", NULL, "anything rarer than once in %s",
		      format_duration(evidence->window_ns).text);
}
