// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whether the evidence could have shown all that a victim on a core felt. Every verdict of
 * "quiet", and every budget that passes, has to get through here.
 */
#include "diagnosis/rules/rules.h"

/* Counters are read a little outside the window, so a few more of them mean nothing. */
#define UNTRACED_SLACK 50
/* A core is busy, and a victim does its work there, from one part in this many. */
#define BUSY_PARTS 10

const char *hiding_reason(const char *id)
{
	static const struct {
		const char *id, *reason;
	} spots[] = {
		{ "damaged-lines", "a line of the trace is damaged" },
		{ "trace-excerpt", "part of the trace was cut out" },
		{ "out-of-order", "the trace's events are out of order" },
		{ "unpaired-events", "events are missing from the trace" },
		{ "no-timestamps", "the trace has no time between its calls" },
		{ "partial-snapshot", "only part of /proc/interrupts was given" },
	};

	array_for_each(spot, spots)
		if (streq(id, spot->id))
			return spot->reason;
	return NULL;
}

const char *damage_on(const struct evidence *evidence, int cpu)
{
	vec_for_each(spot, &evidence->blind_spots)
		if (hiding_reason(spot->id) &&
		    (cpu == NO_CPU || cpuset_empty(&spot->cpus) || cpuset_has(&spot->cpus, cpu)))
			return hiding_reason(spot->id);
	return NULL;
}

const char *window_shortfall(const struct evidence *evidence)
{
	if (!evidence->complete)
		return "the window was cut short";
	return evidence->moment_ns == UNMEASURED ? NULL : "--stop-on-gap cut the window short";
}

bool has_times(const struct measurement *measurement)
{
	const u64 timing = BIT(EVENT_SWITCH) | BIT(EVENT_HARD_EXIT) | BIT(EVENT_SOFTIRQ_EXIT) |
			   BIT(EVENT_TIMER_EXIT) | BIT(EVENT_WORK_END) | BIT(EVENT_NMI) |
			   BIT(EVENT_GAP_BEGIN) | BIT(EVENT_NOISE_TOTALS) |
			   BIT(EVENT_KERNEL_STALL) | BIT(EVENT_HARDWARE_GAP);

	return measurement && measurement->facts.types & timing;
}

bool sees_all_noise(const struct trace_facts *facts)
{
	return trace_has(facts, EVENT_GAP_BEGIN) || trace_has(facts, EVENT_NOISE_TOTALS) ||
	       (trace_has(facts, EVENT_SWITCH) && trace_has(facts, EVENT_HARD_ENTRY));
}

/* A hypervisor's timers and posted interrupts have no tracepoint. */
bool has_untraced_interrupts(const struct evidence *evidence, const struct core *core)
{
	const struct counters *table = evidence->machine->interrupts;

	if (!evidence->live || !table || evidence->machine->basis != BASIS_DELTA || core->losses ||
	    !trace_has(&evidence->measurement->facts, EVENT_HARD_ENTRY))
		return false;
	return counted_interrupts(table, core->cpu) - counters_sum(table, ROW_NMI, core->cpu) >
	       2 * core->hard_interrupts + UNTRACED_SLACK;
}

/* Events can be gone without a word: from an edited file, or under a kernel that hides a task. */
bool has_unpaired_events(const struct core *core)
{
	return core->unpaired && !core->losses;
}

/* A capture of format 1 does not say when. */
bool has_unpaired_events_in(const struct core *core, struct time_range range)
{
	const struct series *series = &core->series;
	bool is_dated = false;

	for (u64 slot = 0; has_unpaired_events(core) && slot < SERIES_SLOTS; slot++) {
		if (series->slots[slot].unpaired && slot * series->slot_ns < range.to_ns &&
		    (slot + 1) * series->slot_ns > range.from_ns)
			return true;
		is_dated |= series->slots[slot].unpaired;
	}
	return has_unpaired_events(core) && !is_dated;
}

bool has_partial_snapshot(const struct evidence *evidence)
{
	return !evidence->live && evidence->machine->interrupts &&
	       evidence->machine->interrupts->partial;
}

/* With no event of its own, a runnable thread is taken to run. Its CPU time can say otherwise. */
bool did_not_run(const struct evidence *evidence, const struct who *who)
{
	const struct thread *thread = thread_of(evidence->machine, who);

	vec_for_each(task, &evidence->measurement->tasks)
		if (task->who.tid == who->tid && task->switches)
			return false;
	return thread && evidence->live && evidence->machine->basis == BASIS_DELTA &&
	       !thread->cpu_ns && evidence->window_ns >= NS_PER_SEC / 4;
}

/* A task that has a tickless core to itself leaves no event, but /proc/stat counts its time. */
bool core_is_busy(const struct evidence *evidence, const struct core *core)
{
	const struct cpu *cpu = machine_cpu(evidence->machine, core->cpu);

	if (core->events && core->busy_ns > evidence->window_ns / BUSY_PARTS)
		return true;
	return evidence->live && cpu && evidence->machine->basis == BASIS_DELTA &&
	       cpu->busy_ns != UNMEASURED && cpu->busy_ns > cpu->total_ns / BUSY_PARTS;
}

/* The victims were away for most of the window, and did nearly all their work on other CPUs. */
static bool only_passed_through(const struct evidence *evidence, const struct core *core)
{
	const struct focus *focus = &evidence->focus;
	u64 everywhere_ns = 0;

	/* COMMAND's launcher is pinned wherever it was started, so that says nothing. */
	if (!focus->victims_named ||
	    (!focus_has_command(focus) && focus_victim_on(focus, core->cpu).tid))
		return false;
	vec_for_each(task, &evidence->measurement->tasks)
		everywhere_ns += task->run_ns;
	return core->longest_absence_ns > evidence->window_ns / 2 &&
	       core->victim_ns < everywhere_ns / BUSY_PARTS;
}

enum presence victim_presence(const struct evidence *evidence, const struct core *core)
{
	if (evidence->probe)
		return VICTIM_PRESENT;
	if (!core->victim.tid)
		return VICTIM_NONE;
	if ((!core->victim_ns && !core->episodes) || did_not_run(evidence, &core->victim))
		return VICTIM_NEVER_RAN;
	return only_passed_through(evidence, core) ? VICTIM_PASSED_THROUGH : VICTIM_PRESENT;
}

static const char *hidden_from_trace(const struct evidence *evidence, const struct core *core)
{
	if (core->losses || cpuset_has(&evidence->measurement->lossy, core->cpu))
		return "events were lost on the core";
	if (damage_on(evidence, core->cpu))
		return damage_on(evidence, core->cpu);
	if (has_unpaired_events(core))
		return hiding_reason("unpaired-events");
	if (core->states_latency)
		return "the trace ends at, or is a sample of, a latency that it states";
	if (!sees_all_noise(&evidence->measurement->facts) ||
	    has_untraced_interrupts(evidence, core))
		return "the trace misses some of what can interrupt the core";
	return NULL;
}

static struct coverage timed_coverage(const struct evidence *evidence, const struct core *core)
{
	static const char *const absences[] = {
		[VICTIM_NONE] =
			"no victim ran on the core: name one with -p or --task, or use --probe",
		[VICTIM_NEVER_RAN] = "the victim never ran on the core",
		[VICTIM_PASSED_THROUGH] =
			"the victim only passed through the core, and ran elsewhere",
	};
	enum presence presence = victim_presence(evidence, core);
	const char *hidden = hidden_from_trace(evidence, core);

	if (hidden)
		return (struct coverage){ VERDICT_UNKNOWN, hidden };
	if (presence == VICTIM_PRESENT)
		return (struct coverage){ VERDICT_QUIET, NULL };
	if (presence == VICTIM_PASSED_THROUGH || core_is_busy(evidence, core))
		return (struct coverage){ VERDICT_UNKNOWN, absences[presence] };
	return (struct coverage){ VERDICT_IDLE,
				  "the core was idle: run the workload there, or use --probe" };
}

/* Counters cannot say how long an interrupt took, so only none at all is quiet. */
static struct coverage counted_coverage(const struct evidence *evidence,
					const struct core_report *core)
{
	const struct thread *victim = thread_of(evidence->machine, &core->victim);
	const struct cpu *cpu = machine_cpu(evidence->machine, core->cpu);

	if (evidence->measurement)
		return (struct coverage){ VERDICT_UNKNOWN,
					  "the trace has no events that time a gap" };
	if (has_partial_snapshot(evidence))
		return (struct coverage){ VERDICT_UNKNOWN, hiding_reason("partial-snapshot") };
	if (evidence->machine->basis != BASIS_DELTA || core->episodes)
		return (struct coverage){ VERDICT_UNKNOWN, NULL };
	if (victim && victim->cpu_ns && victim->cpu_ns != UNMEASURED && !victim->forced_switches)
		return (struct coverage){ VERDICT_QUIET, NULL };
	if (cpu && !cpu->busy_ns && (!victim || victim->state != 'R'))
		return (struct coverage){ VERDICT_IDLE, NULL };
	return (struct coverage){ VERDICT_UNKNOWN, NULL };
}

struct coverage core_coverage(const struct evidence *evidence, const struct core_report *core)
{
	return core->measured ? timed_coverage(evidence, core->measured)
			      : counted_coverage(evidence, core);
}
