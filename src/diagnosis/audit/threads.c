// SPDX-License-Identifier: GPL-2.0-only
/* Where threads may run, and what limits them. */
#include "audit.h"

#define MOST_NAMED 4

static int pinned_cpu(const struct auditor *auditor, const struct thread *thread)
{
	return is_user_thread(auditor, thread) && cpuset_count(&thread->affinity) == 1
		       ? cpuset_first(&thread->affinity)
		       : NO_CPU;
}

static bool lives_on_protected(const struct auditor *auditor, const struct thread *thread)
{
	return is_user_thread(auditor, thread) && !cpuset_empty(&thread->affinity) &&
	       cpuset_subset(&thread->affinity, &auditor->protect) &&
	       !cpuset_empty(&auditor->refuge);
}

static bool is_named_victim(const struct auditor *auditor, const struct thread *thread)
{
	const struct focus *focus = &auditor->report->evidence->focus;

	if (focus->victims_named)
		vec_for_each(victim, &focus->victims)
			if (victim->who.tid == thread->tid)
				return true;
	return false;
}

static void link_thread(struct auditor *auditor, struct finding *finding,
			const struct thread *thread)
{
	struct who who = who_of(thread);

	if (finding->chain.len < MOST_NAMED)
		finding_link(finding,
			     report_text(auditor->report, "%s may run on %s", format_who(&who).text,
					 format_cpus(&thread->affinity).text),
			     NULL, NULL);
}

static struct finding *report_unpinned(struct auditor *auditor, const struct thread *thread,
				       const char *why)
{
	struct who who = who_of(thread);
	struct finding *finding =
		audit_found(auditor, NULL, thread->comm, "%s may run on %s%s",
			    format_who(&who).text, format_cpus(&thread->affinity).text, why);

	finding->victim = who;
	finding_fix(finding, "give each busy thread one CPU of its own: `taskset -pc CPU TID`",
		    NULL, NULL);
	return finding;
}

/* A program may well leave its helpers unpinned, so one pinned thread clears it. */
static bool has_pinned_thread(const struct auditor *auditor, int pid)
{
	vec_for_each(thread, &auditor->machine->threads)
		if (thread->pid == pid && pinned_cpu(auditor, thread) != NO_CPU)
			return true;
	return false;
}

static bool runs_beside_another(const struct auditor *auditor, const struct thread *thread)
{
	vec_for_each(other, &auditor->machine->threads)
		if (other != thread && other->state == 'R' && other->last_cpu == thread->last_cpu &&
		    other->last_cpu != NO_CPU && is_user_thread(auditor, other))
			return true;
	return false;
}

void check_pinned(struct auditor *auditor)
{
	struct cpuset unbalanced = unbalanced_cpus(auditor->machine);
	string_vec reported = { 0 };
	int judged_pid = 0;

	vec_for_each(thread, &auditor->machine->threads) {
		if (!is_user_thread(auditor, thread) || cpuset_count(&thread->affinity) < 2 ||
		    string_vec_has(&reported, thread->comm))
			continue;
		if (thread->state == 'R' && cpuset_subset(&thread->affinity, &unbalanced)) {
			report_unpinned(
				auditor, thread,
				", but nothing spreads threads over isolated CPUs: they stay where they start")
				->severity = runs_beside_another(auditor, thread) ? SEVERITY_WARNING
										  : SEVERITY_INFO;
		} else if (thread->pid != judged_pid &&
			   (is_named_victim(auditor, thread) ||
			    (thread->state == 'R' && policy_is_realtime(thread->policy)))) {
			judged_pid = thread->pid;
			if (has_pinned_thread(auditor, thread->pid))
				continue;
			report_unpinned(auditor, thread,
					", so it is not pinned and can be moved at any time");
		} else {
			continue;
		}
		*vec_push(&reported) = thread->comm;
	}
	vec_free(&reported);
}

struct tenants {
	VEC(const struct thread *) threads;
};

static void check_tenants(struct auditor *auditor, int cpu, const struct tenants *tenants)
{
	struct cpuset cpus = cpuset_of(cpu);
	struct finding *finding;
	int running_pid = 0, running = 0, first_pid = tenants->threads.items[0]->pid;
	bool strangers = false, rivals = false;

	vec_for_each(thread, &tenants->threads) {
		strangers |= (*thread)->pid != first_pid;
		if ((*thread)->state != 'R')
			continue;
		rivals |= running++ && (*thread)->pid != running_pid;
		running_pid = (*thread)->pid;
	}
	if (!strangers && running < 2)
		return;
	finding = audit_found(auditor, &cpus, NULL, "%zu threads are pinned to this one CPU%s",
			      tenants->threads.len,
			      running > 1 ? label_printf(", and %d want it at once", running).text
					  : ", from different programs");
	finding->severity = rivals ? SEVERITY_WARNING : SEVERITY_INFO;
	vec_for_each(thread, &tenants->threads)
		link_thread(auditor, finding, *thread);
	finding_fix(finding, "leave one there, and move the others with `taskset -pc LIST TID`",
		    NULL, NULL);
}

void check_shared_cores(struct auditor *auditor)
{
	struct tenants *tenants = xcalloc(MAX_CPUS, sizeof(*tenants));

	vec_for_each(thread, &auditor->machine->threads)
		if (cpuset_has(&auditor->protect, pinned_cpu(auditor, thread)))
			*vec_push(&tenants[cpuset_first(&thread->affinity)].threads) = thread;
	for_each_cpu(cpu, &auditor->protect) {
		if (tenants[cpu].threads.len > 1)
			check_tenants(auditor, cpu, &tenants[cpu]);
		vec_free(&tenants[cpu].threads);
	}
	free(tenants);
}

/* Where isolation rests on affinity alone, every thread that was missed is a hole in it. */
void check_foreign_threads(struct auditor *auditor)
{
	struct cpuset unbalanced = unbalanced_cpus(auditor->machine);
	struct cpuset open = protected_outside(auditor, &unbalanced);
	struct finding *finding = NULL;
	size_t count = 0;

	if (!systemd_keeps_off(auditor))
		return;
	vec_for_each(thread, &auditor->machine->threads) {
		if (thread->bound || !cpuset_intersects(&thread->affinity, &open) ||
		    cpuset_subset(&thread->affinity, &auditor->protect) ||
		    thread->pid == auditor->report->evidence->own_pid)
			continue;
		finding = finding ?: audit_found(auditor, &open, NULL, "%s", auditor->id);
		link_thread(auditor, finding, thread);
		count++;
	}
	if (!finding)
		return;
	finding->summary = report_text(
		auditor->report,
		"systemd keeps its services away, but %s other thread%s may still run there",
		format_count(count).text, count > 1 ? "s" : "");
	finding_fix(finding,
		    report_text(auditor->report, "move each with `taskset -pc %s TID`",
				report_cpu_list(auditor->report, &auditor->refuge)),
		    NULL, NULL);
}

static bool matters(const struct auditor *auditor, const struct thread *thread)
{
	return lives_on_protected(auditor, thread) || is_named_victim(auditor, thread);
}

static void report_quota(struct auditor *auditor, const struct thread *thread)
{
	const struct cgroup *cgroup = thread->quota;
	struct cpuset cpus = protected_in(auditor, &thread->affinity);
	struct who who = who_of(thread);
	struct finding *finding = audit_found(
		auditor, &cpus, thread->comm,
		"%s has a CPU quota, which keeps the tick running and stops the task once it is spent",
		format_who(&who).text);

	finding->victim = who;
	finding_link(finding, "the quota", cgroup->quota_path, cgroup->quota);
	finding_fix_write(auditor->report, finding, "lift it", cgroup->quota_path,
			  ends_with(cgroup->quota_path, "cpu.max") ? "max" : "-1", cgroup->quota)
		->risk = "everything in that cgroup may then use its CPUs without limit";
}

void check_quotas(struct auditor *auditor)
{
	vec_for_each(cgroup, &auditor->machine->cgroups) {
		vec_for_each(thread, &auditor->machine->threads) {
			/* A quota does not hold a real-time thread. */
			if (thread->quota == cgroup && !policy_is_realtime(thread->policy) &&
			    matters(auditor, thread)) {
				report_quota(auditor, thread);
				break;
			}
		}
	}
}

void check_swap(struct auditor *auditor)
{
	/* The first line is a heading. */
	if (!contains(machine_setting(auditor->machine, "/proc/swaps"), "\n"))
		return;
	vec_for_each(thread, &auditor->machine->threads) {
		struct who who = who_of(thread);
		struct finding *finding;

		if (thread->locked_kb || !matters(auditor, thread))
			continue;
		finding = audit_found(
			auditor, NULL, NULL,
			"Swap is on and %s has locked no memory, so a page may have to come from disk",
			format_who(&who).text);
		finding->victim = who;
		finding_fix(finding, "have the application call mlockall(MCL_CURRENT | MCL_FUTURE)",
			    NULL, NULL);
		finding_fix(finding, "turn swap off", "swapoff -a", "swapon -a")->risk =
			"the machine may run out of memory";
		return;
	}
}
