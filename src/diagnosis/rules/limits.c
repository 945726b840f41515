// SPDX-License-Identifier: GPL-2.0-only
/* rt-throttling and cpu-quota: the scheduler takes the core away on purpose. */
#include "diagnosis/fixes/remedies.h"

static const char *fair_server_path(struct inquiry *inquiry)
{
	return text_of(inquiry, FAIR_SERVER "/cpu%d/runtime", inquiry->cpu);
}

static void explain_bandwidth(struct inquiry *inquiry)
{
	summarise(inquiry, "Real-time throttling takes %s from %s", where_text(inquiry),
		  victim_text(inquiry));
	step(inquiry, "%s is a real-time task that does not sleep", victim_text(inquiry));
	step_setting(inquiry, RT_RUNTIME,
		     "real-time throttling stops it for the rest of each period");
	finding_fix_write(inquiry->report, inquiry->finding, "turns real-time throttling off",
			  RT_RUNTIME, "-1",
			  machine_setting(inquiry->machine, RT_RUNTIME) ?: "950000")
		->risk = STARVATION_RISK;
}

static void explain_fair_server(struct inquiry *inquiry)
{
	const struct who *starved = &inquiry->key->displacer;
	const char *path = fair_server_path(inquiry),
		   *old = machine_setting(inquiry->machine, path);
	const struct thread *thread = thread_of(inquiry->machine, starved);
	struct cpuset spare = spare_cpus(inquiry, -1);

	blame(inquiry, starved, inquiry->cpu);
	summarise(inquiry, "The fair server takes %s from %s, for %s", where_text(inquiry),
		  victim_text(inquiry), format_who(starved).text);
	step(inquiry, "%s, a normal task, waits on %s behind the real-time %s",
	     format_who(starved).text, where_text(inquiry), victim_text(inquiry));
	step_setting(inquiry, path, "the fair server gives it a share of each second");
	if (!thread || !thread->kernel)
		fix_move_thread(inquiry, starved, &spare);
	finding_fix_write(inquiry->report, inquiry->finding,
			  "turns this core's fair server off; needs debugfs", path, "0",
			  old ?: "50000000")
		->risk = STARVATION_RISK;
	remark(inquiry,
	       "Setting sched_rt_runtime_us to -1 does not turn the fair server off, but do that first if the kernel refuses the write as busy.");
}

static void explain_deadline(struct inquiry *inquiry)
{
	summarise(inquiry, "%s uses up its SCHED_DEADLINE runtime", victim_text(inquiry));
	step(inquiry, "%s uses up its SCHED_DEADLINE runtime, and is stopped until its next period",
	     victim_text(inquiry));
	advise(inquiry, "give it a longer runtime, with chrt --deadline --sched-runtime");
}

/* Only throttling leaves a core idle under a runnable task; failing that, go by their timers. */
void explain_throttling(struct inquiry *inquiry)
{
	const struct thread *victim = thread_of(inquiry->machine, &inquiry->finding->victim);
	bool has_server = machine_setting(inquiry->machine, fair_server_path(inquiry));
	bool may_throttle = !streq(machine_setting(inquiry->machine, RT_RUNTIME), "-1");
	unsigned int flags = 0;

	vec_for_each(cause, &inquiry->group->causes)
		flags |= (*cause)->key.flags;
	if (victim && victim->policy == POLICY_DEADLINE) {
		explain_deadline(inquiry);
		return;
	}
	if (flags & CAUSE_WENT_IDLE || (may_throttle && !has_server && flags & CAUSE_RT_PERIOD)) {
		blame(inquiry, &inquiry->key->displacer, inquiry->cpu);
		explain_bandwidth(inquiry);
	} else if (has_server || !may_throttle || flags & CAUSE_DL_TIMER) {
		explain_fair_server(inquiry);
	} else {
		inquiry->finding->inferred = true;
		blame(inquiry, &inquiry->key->displacer, inquiry->cpu);
		explain_bandwidth(inquiry);
		remark(inquiry,
		       "From Linux 6.12 the fair server does this instead. There, move the normal tasks off the core, "
		       "or write 0 to %s.",
		       fair_server_path(inquiry));
	}
	if (victim && cpuset_has(&inquiry->machine->isolated, inquiry->cpu) &&
	    flags & CAUSE_WENT_IDLE)
		finding_fix(
			inquiry->finding,
			"makes it a normal task, which is enough on a core that it has to itself",
			text_of(inquiry, "chrt -o -p 0 %d", victim->tid),
			text_of(inquiry, "chrt %s -p %d %d",
				victim->policy == POLICY_RR ? "-r" : "-f", victim->rt_priority,
				victim->tid))
			->risk = "any task that is woken there can then preempt it";
}

void explain_quota(struct inquiry *inquiry)
{
	const struct thread *victim = thread_of(inquiry->machine, &inquiry->finding->victim);
	const struct cgroup *cgroup = victim ? victim->quota : NULL;

	summarise(inquiry, "A CPU quota stops %s", victim_text(inquiry));
	if (!cgroup) {
		inquiry->finding->inferred = true;
		step(inquiry, "%s is runnable while %s idles, as under a cgroup's CPU quota",
		     victim_text(inquiry), where_text(inquiry));
		advise(inquiry,
		       "look for a limit in the cpu.max or cpu.cfs_quota_us of its cgroup, and remove it");
		return;
	}
	step_at(inquiry, cgroup->quota_path, cgroup->quota, "the cgroup of %s has a CPU quota",
		victim_text(inquiry));
	step(inquiry, "when that is used up, the task is stopped until the next period");
	finding_fix_write(inquiry->report, inquiry->finding, "removes the quota",
			  cgroup->quota_path,
			  ends_with(cgroup->quota_path, "cpu.max") ? "max" : "-1", cgroup->quota)
		->risk =
		"the cgroup may then use all of its CPUs, and a container manager may restore the limit";
}

/* The cgroup counts its throttling even where a trace cannot show it. */
void find_quotas(struct report *report)
{
	const struct evidence *evidence = report->evidence;

	for_each_cpu(cpu, &evidence->focus.cpus) {
		struct who who = focus_victim_on(&evidence->focus, cpu);
		const struct thread *victim = thread_of(evidence->machine, &who);
		const struct cgroup *cgroup = victim ? victim->quota : NULL;
		struct cpuset cpus = cpuset_of(cpu);
		struct inquiry inquiry;

		if (!cgroup || !cgroup->throttled_count || cgroup->throttled_count == UNMEASURED ||
		    has_finding(report, RULE_CPU_QUOTA, cpu))
			continue;
		inquiry = open_inquiry(report, RULE_CPU_QUOTA, &cpus, NULL);
		inquiry.finding->victim = who;
		inquiry.finding->count = cgroup->throttled_count;
		inquiry.finding->inferred = true;
		inquiry.finding->severity =
			evidence->machine->basis == BASIS_DELTA ? SEVERITY_WARNING : SEVERITY_INFO;
		explain_quota(&inquiry);
		close_inquiry(&inquiry);
	}
}
