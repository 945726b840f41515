// SPDX-License-Identifier: GPL-2.0-only
/* wakeup-delay, migration and page-faults: what follows from how the victim itself runs. */
#include "diagnosis/fixes/remedies.h"

/* States that take longer to leave are worth naming. */
#define SLOW_EXIT_NS (10 * NS_PER_US)
/* Fewer minor faults a second are a process settling in. */
#define FAULT_RATE 10
/* About what loading a large program takes. */
#define START_UP_FAULTS 10000

static bool suspect_idle_states(struct inquiry *inquiry)
{
	const struct cpu *cpu = machine_cpu(inquiry->machine, inquiry->cpu);
	const struct idle_state *deepest = NULL;
	const char *directory =
		text_of(inquiry, "/sys/devices/system/cpu/cpu%d/cpuidle/state", inquiry->cpu);

	if (!cpu)
		return false;
	vec_for_each(state, &cpu->idle_states) {
		if (state->disabled || state->exit_latency_ns == UNMEASURED ||
		    state->exit_latency_ns < SLOW_EXIT_NS)
			continue;
		finding_fix_write(inquiry->report, inquiry->finding,
				  "keeps the core out of its deep idle states",
				  text_of(inquiry, "%s%d/disable", directory, state->index), "1",
				  "0")
			->risk = "it draws more power, and leaves the other cores less turbo";
		if (deepest)
			fix_combine(inquiry, "keeps the core out of its deep idle states");
		deepest = !deepest || state->exit_latency_ns > deepest->exit_latency_ns ? state
											: deepest;
	}
	if (deepest)
		step_at(inquiry, text_of(inquiry, "%s%d/latency", directory, deepest->index),
			text_of(inquiry, "%llu", deepest->exit_latency_ns / NS_PER_US),
			"suspect: the idle state %s takes %s to leave",
			deepest->name ?: "that is deepest",
			format_duration(deepest->exit_latency_ns).text);
	return deepest;
}

void explain_wakeup(struct inquiry *inquiry)
{
	summarise(inquiry, "%s sleeps, and waits up to %s to run when it is woken",
		  victim_text(inquiry), format_duration(inquiry->finding->max_ns).text);
	if (inquiry->key->raised) {
		step(inquiry, "its input wakes it, but the %s softirq goes on before it can run",
		     inquiry->key->raised);
		advise(inquiry,
		       "move the IRQ that wakes it to a neighbouring core, so that the two run side by side");
		return;
	}
	step(inquiry, "%s sleeps between events, so %s goes idle", victim_text(inquiry),
	     where_text(inquiry));
	if (inquiry->key->idle_state)
		step(inquiry, "the core is in the idle state %s when the wakeup comes",
		     inquiry->key->idle_state);
	if (!suspect_idle_states(inquiry))
		step(inquiry,
		     "suspect: the exit from the idle state, which in a guest includes the host's wakeup");
	step(inquiry, "no task or handler accounts for most of the time until it runs");
	advise(inquiry, "poll in place of sleeping, so that the core never idles");
}

static void fix_pin_victim(struct inquiry *inquiry)
{
	const struct thread *victim = thread_of(inquiry->machine, &inquiry->finding->victim);
	struct cpuset choices = inquiry->finding->cpus, best;

	if (victim && cpuset_count(&victim->affinity) == 1) {
		advise(inquiry, "stop whatever keeps changing its affinity");
		return;
	}
	if (cpuset_intersects(&choices, &inquiry->machine->isolated))
		cpuset_and(&choices, &inquiry->machine->isolated);
	best = cpuset_of(cpuset_last(&choices));
	if (victim)
		fix_move_thread(inquiry, &inquiry->finding->victim, &best);
	else
		advise(inquiry, "pin it to one core: start it under taskset -c %d",
		       cpuset_first(&best));
}

void explain_migration(struct inquiry *inquiry)
{
	const struct origin *mover = inquiry->key ? &inquiry->key->origin : NULL;

	if (inquiry->group && inquiry->group->own) {
		summarise(inquiry, "%s moves itself to another CPU", victim_text(inquiry));
		step(inquiry, "%s changes its own affinity", victim_text(inquiry));
		return;
	}
	summarise(inquiry, "%s is moved between CPUs, and leaves its caches behind each time",
		  victim_text(inquiry));
	if (mover && mover->kind == ORIGIN_TASK &&
	    mover->task.tid != inquiry->finding->victim.tid) {
		blame_origin(inquiry, mover);
		step(inquiry, "%s changes the affinity of %s", origin_text(inquiry, mover),
		     victim_text(inquiry));
		fix_stop_process(inquiry, &mover->task, "changes of affinity");
	} else {
		step_affinity(inquiry, &inquiry->finding->victim);
	}
	step(inquiry, "it is moved between CPUs, and leaves its caches behind each time");
	fix_pin_victim(inquiry);
}

static bool has_migration_finding(const struct report *report, const struct cpuset *cpus)
{
	for_each_cpu(cpu, cpus)
		if (has_finding(report, RULE_MIGRATION, cpu))
			return true;
	return false;
}

/* A thread that is moved as it wakes loses no time that a trace could see. */
void find_migrations(struct report *report)
{
	const struct evidence *evidence = report->evidence;

	vec_for_each(task, &evidence->measurement->tasks) {
		struct cpuset cpus = task->ran_on;
		struct inquiry inquiry;

		cpuset_and(&cpus, &evidence->focus.cpus);
		/* One move is a task pinning itself. */
		if (task->migrations < 2 || cpuset_empty(&cpus) ||
		    has_migration_finding(report, &cpus))
			continue;
		inquiry = open_inquiry(report, RULE_MIGRATION, &cpus, task->who.comm);
		inquiry.finding->victim = task->who;
		inquiry.finding->count = task->migrations;
		inquiry.finding->severity =
			grade(evidence, inquiry.cpu, task->migrations, UNMEASURED, UNMEASURED);
		explain_migration(&inquiry);
		close_inquiry(&inquiry);
	}
}

static void explain_faults(struct inquiry *inquiry, const struct thread *thread)
{
	const char *old = machine_setting(inquiry->machine, NUMA_BALANCING);

	blame(inquiry, &inquiry->finding->victim, inquiry->cpu);
	summarise(inquiry, "%s takes %s page faults", victim_text(inquiry),
		  format_count(inquiry->finding->count).text);
	step(inquiry, "%s touches memory that is not mapped yet", victim_text(inquiry));
	if (thread && thread->major_faults)
		step(inquiry, "%s of its faults wait for a disk",
		     format_count(thread->major_faults).text);
	advise(inquiry, "%s, and reuse that memory in place of mapping more",
	       thread && thread->locked_kb && thread->locked_kb != UNMEASURED
		       ? "touch all memory at start-up"
		       : "call mlockall(MCL_CURRENT | MCL_FUTURE) at start-up");
	if (old && !streq(old, "0"))
		finding_fix_write(inquiry->report, inquiry->finding,
				  "stops NUMA balancing, which makes pages fault on purpose",
				  NUMA_BALANCING, "0", old)
			->risk = NUMA_BALANCING_RISK;
	remark(inquiry, "A fault's length cannot be traced, so this is no part of the time lost.");
}

static struct cpuset home_of(const struct evidence *evidence, const struct victim *victim,
			     const struct thread *thread)
{
	struct cpuset cpus = cpuset_of(victim->cpu == NO_CPU ? thread->last_cpu : victim->cpu);

	cpuset_and(&cpus, &evidence->focus.cpus);
	return cpus;
}

static void find_traced_faults(struct report *report, const struct core *core)
{
	struct cpuset cpus = cpuset_of(core->cpu);
	struct inquiry inquiry;

	if (core->page_faults < FAULT_RATE || has_finding(report, RULE_PAGE_FAULTS, core->cpu))
		return;
	inquiry = open_inquiry(report, RULE_PAGE_FAULTS, &cpus, core->victim.comm);
	inquiry.finding->victim = core->victim;
	inquiry.finding->count = core->page_faults;
	inquiry.finding->severity =
		grade(report->evidence, core->cpu, core->page_faults, UNMEASURED, UNMEASURED);
	explain_faults(&inquiry, NULL);
	close_inquiry(&inquiry);
}

void find_page_faults(struct report *report)
{
	const struct evidence *evidence = report->evidence;

	vec_for_each(victim, &evidence->focus.victims) {
		const struct thread *thread = thread_of(evidence->machine, &victim->who);
		struct inquiry inquiry;
		struct cpuset cpus;

		if (!thread || evidence->machine->basis != BASIS_DELTA || evidence->probe ||
		    thread->minor_faults == UNMEASURED || thread->major_faults == UNMEASURED ||
		    (!thread->major_faults && rate_of(evidence, thread->minor_faults) < FAULT_RATE))
			continue;
		cpus = home_of(evidence, victim, thread);
		if (cpuset_empty(&cpus) ||
		    has_finding(report, RULE_PAGE_FAULTS, cpuset_first(&cpus)))
			continue;
		inquiry = open_inquiry(report, RULE_PAGE_FAULTS, &cpus, thread->comm);
		inquiry.finding->victim = who_of(thread);
		inquiry.finding->count = thread->minor_faults + thread->major_faults;
		inquiry.finding->severity =
			thread->major_faults && is_strict(evidence, inquiry.cpu)
				? SEVERITY_WARNING
				: grade(evidence, inquiry.cpu, inquiry.finding->count, UNMEASURED,
					UNMEASURED);
		if (evidence->focus.follows_children && inquiry.finding->count < START_UP_FAULTS)
			inquiry.finding->severity = SEVERITY_INFO;
		explain_faults(&inquiry, thread);
		close_inquiry(&inquiry);
	}
	if (evidence->measurement && !evidence->live)
		vec_for_each(core, &evidence->measurement->cores)
			find_traced_faults(report, core);
}
