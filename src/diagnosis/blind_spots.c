// SPDX-License-Identifier: GPL-2.0-only
/* What the evidence could not show, and how to see it. */
#include "steps.h"

#define COLLECT "`sudo corenoise --save noise.tar.gz`"

static void find_losses(struct report *report, const struct measurement *measurement)
{
	struct cpuset watched = cpuset_intersection(&measurement->lossy,
						    &report->evidence->focus.cpus),
		      others = measurement->lossy;

	cpuset_subtract(&others, &watched);
	if (!cpuset_empty(&watched))
		add_blind_spot(
			report, "lost-events", &watched,
			"some noise on %s: the trace lost events (%s or more in all), so the figures are lower bounds",
			format_cpus(&watched).text, format_count(measurement->lost_events).text);
	if (!cpuset_empty(&others))
		add_blind_spot(report, "lost-origins", &others,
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
		add_blind_spot(
			report, BLIND_MISSING_EVENTS, NULL,
			"%s, as the trace has no events for them; this records all: " COLLECT,
			switches   ? "interrupts"
			: handlers ? "other tasks"
				   : "interrupts and other tasks");
	else if (switches && handlers && !facts->sees_ticks && !evidence->live &&
		 !trace_has(facts, EVENT_GAP_BEGIN))
		add_blind_spot(
			report, BLIND_MISSING_EVENTS, NULL,
			"the tick and IPIs, unless there were none; this records all: " COLLECT);
	vec_for_each_ptr(work, &evidence->focus.works) {
		bool seen = false;

		vec_for_each(wait, &measurement->waits)
			seen |= streq(wait->function, work);
		if (!seen)
			add_blind_spot(report, BLIND_WORK_NOT_SEEN, NULL,
				       "any wait of %s: it was not queued in this time", work);
	}
}

/* The cores that each kind of blind spot is about. */
struct unseen_cores {
	struct cpuset untraced, unpaired, busy, futexes;
	struct cpuset by_presence[VICTIM_PASSED_THROUGH + 1];
};

static void explain_unseen_cores(struct report *report, const struct unseen_cores *cores)
{
	const struct {
		const char *id;
		const struct cpuset *cpus;
		const char *what, *why;
	} spots[] = {
		{ "untraced-interrupts", &cores->untraced, "the length of most interrupts",
		  "/proc/interrupts counts them, but they have no tracepoint (try `corenoise probe`)" },
		{ "unpaired-events", &cores->unpaired, "some noise",
		  "a handler's exit or a switch is missing from the trace, so the figures are lower bounds" },
		{ "victim-idle", &cores->by_presence[VICTIM_NEVER_RAN], "what a task would feel",
		  "the victim did not run (is another task the one? Name it with --task)" },
		{ "victim-elsewhere", &cores->by_presence[VICTIM_PASSED_THROUGH],
		  "what a task would feel",
		  "the victim only passed through, and ran elsewhere (pin it there, or leave out -c)" },
		{ "no-victim", &cores->by_presence[VICTIM_NONE], "an application",
		  "judged as if a spinner ran there" },
		{ "busy-without-victim", &cores->busy, "what the tasks feel that run",
		  "none of them is a victim (name one with -p or --task)" },
		{ "futex-waits", &cores->futexes, "waits for a lock",
		  "the victim sleeps on futexes so much that all were taken for its input (--deep tells them apart)" },
	};

	array_for_each(spot, spots)
		if (!cpuset_empty(spot->cpus))
			add_blind_spot(report, spot->id, spot->cpus, "%s on %s: %s", spot->what,
				       format_cpus(spot->cpus).text, spot->why);
}

static void find_unseen_cores(struct report *report, const struct measurement *measurement)
{
	const struct evidence *evidence = report->evidence;
	struct unseen_cores cores = { 0 };

	vec_for_each(core, &measurement->cores) {
		enum presence presence = victim_presence(evidence, core);

		if (has_untraced_interrupts(evidence, core))
			cpuset_add(&cores.untraced, core->cpu);
		if (core->futex_inputs)
			cpuset_add(&cores.futexes, core->cpu);
		if (has_unpaired_events(core) && !damage_on(evidence, core->cpu))
			cpuset_add(&cores.unpaired, core->cpu);
		if (presence == VICTIM_NONE ? !sees_all_noise(&measurement->facts)
					    : !trace_has(&measurement->facts, EVENT_SWITCH))
			continue;
		cpuset_add(&cores.by_presence[presence], core->cpu);
		if (presence == VICTIM_NONE && core_is_busy(evidence, core) &&
		    report_core(report, core->cpu)->verdict == VERDICT_UNKNOWN)
			cpuset_add(&cores.busy, core->cpu);
	}
	explain_unseen_cores(report, &cores);
}

static void find_stated_latencies(struct report *report, const struct measurement *measurement)
{
	vec_for_each(core, &measurement->cores) {
		struct cpuset cpus = cpuset_of(core->cpu);

		if (is_stated_but_unfound(core))
			add_blind_spot(
				report, "stated-latency", &cpus,
				"the cause of the latency of %s that the trace states for CPU %d",
				format_duration(core->stated_ns).text, core->cpu);
		else if (core->states_latency)
			add_blind_spot(
				report, "stated-latency", &cpus,
				"how CPU %d usually fares: the trace was stopped by a latency there",
				core->cpu);
	}
}

static void find_in_trace(struct report *report, const struct measurement *measurement)
{
	const struct evidence *evidence = report->evidence;

	find_stated_latencies(report, measurement);
	find_losses(report, measurement);
	find_missing_events(report, measurement);
	find_unseen_cores(report, measurement);
	if (evidence->focus.from_prescan && !evidence->focus.victims_named &&
	    evidence->focus.victims.len && !trace_has(&measurement->facts, EVENT_GAP_BEGIN))
		add_blind_spot(
			report, "victim-guessed", NULL,
			"which task matters: taken to be the first that stays on each core (see --task)");
	if (!evidence->live && !evidence->machine->settings.len)
		add_blind_spot(
			report, "no-settings", NULL,
			"the machine's settings, so fixes assume that CPU 0 is for housekeeping (add a sosreport)");
	if (!trace_has(&measurement->facts, EVENT_GAP_BEGIN))
		add_blind_spot(report, BLIND_FIRMWARE, NULL,
			       "firmware stalls (try `corenoise probe` on an empty core)");
}

static void find_in_counters(struct report *report)
{
	const struct evidence *evidence = report->evidence;
	const struct machine *machine = evidence->machine;

	if (evidence->statements.len && !evidence->focus.from_prescan)
		add_blind_spot(
			report, "summary-only", NULL,
			"each gap and its cause, which no summary or log holds; this records them: " COLLECT);
	if ((evidence->statements.len || evidence->focus.from_prescan) && !machine->interrupts &&
	    !machine->softirqs)
		return;
	if (machine->basis == BASIS_NONE || (!machine->interrupts && !machine->softirqs)) {
		add_blind_spot(
			report, "no-measurement", NULL,
			"any noise: the input has no counters and no trace; this records both: " COLLECT);
		return;
	}
	add_blind_spot(report, "no-times", NULL,
		       "how long interruptions took, and who caused them: counters only count%s",
		       evidence->live ? "" : "; this traces them: " COLLECT);
	if (has_partial_snapshot(evidence))
		add_blind_spot(
			report, "partial-snapshot", NULL,
			"some interrupts: rows of /proc/interrupts are cut or left out, so the totals are lower bounds");
	if (machine->basis == BASIS_SINCE_BOOT)
		add_blind_spot(
			report, "since-boot", NULL,
			"when it happened: these are totals since boot, and two snapshots give rates");
	if (!machine->interrupts)
		add_blind_spot(report, "no-interrupts", NULL,
			       "hard interrupts: add /proc/interrupts");
}

/* No tracepoint fires when the host takes a virtual CPU; only a spinner's clock shows that. */
static void find_host(struct report *report)
{
	const struct evidence *evidence = report->evidence;
	const struct measurement *measurement = evidence->measurement;
	bool is_guest = machine_hypervisor_sign(evidence->machine);

	vec_for_each(cpu, &evidence->machine->cpus)
		is_guest |= cpu->steal_ns && cpu->steal_ns != UNMEASURED;
	if (is_guest && (measurement || evidence->live) &&
	    !(measurement && trace_has(&measurement->facts, EVENT_GAP_BEGIN)))
		add_blind_spot(
			report, "hypervisor", NULL,
			"the host's share, which in a virtual machine like this can be most of what a task loses "
			"(`corenoise probe` measures it)");
}

void find_blind_spots(struct report *report)
{
	const struct evidence *evidence = report->evidence;

	find_host(report);
	if (evidence->measurement)
		find_in_trace(report, evidence->measurement);
	else
		find_in_counters(report);
	if (evidence->window_ns >= NS_PER_SEC && evidence->window_ns != UNMEASURED)
		add_blind_spot(report, "rare-events", NULL, "anything rarer than once in %s",
			       format_duration(evidence->window_ns).text);
}
