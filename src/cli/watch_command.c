// SPDX-License-Identifier: GPL-2.0-only
/*
 * Following COMMAND. It may pin itself at any time and be gone before the end, so its threads
 * are sampled while they live, and the watched cores are settled afterwards.
 */
#include <corenoise/base/names.h>
#include <corenoise/diagnosis/coverage.h>

#include "placement.h"
#include "watch.h"

#define MAX_FOLLOWED 1024

struct followed {
	struct who who;
	struct cpuset pinned_to; /* empty if it is not */
	int last_cpu;
};

static bool is_pinned(const struct watch *watch, const struct cpuset *affinity)
{
	const struct machine *machine = watch->evidence->machine;

	if (cpuset_equal(affinity, &machine->online))
		return false;
	return cpuset_count(affinity) == 1 || cpuset_subset(affinity, &machine->isolated) ||
	       !cpuset_subset(&watch->caller, affinity);
}

static void follow_thread(struct watch *watch, int pid, int tid)
{
	struct followed *followed = table_get(&watch->followed, tid);
	struct pool pool = { 0 };
	struct thread thread;

	if ((followed || watch->followed.len < MAX_FOLLOWED) &&
	    thread_read(watch->after, pid, tid, &thread, &pool)) {
		if (!followed) {
			followed = xmalloc(sizeof(*followed));
			table_put(&watch->followed, tid, followed);
		}
		*followed = (struct followed){ { intern_comm(thread.comm), tid, pid },
					       .last_cpu = thread.last_cpu };
		cpuset_and(&thread.affinity, &watch->evidence->machine->online);
		if (is_pinned(watch, &thread.affinity))
			followed->pinned_to = thread.affinity;
	}
	pool_free(&pool);
}

static void follow_process(struct watch *watch, int pid)
{
	struct root *root = root_live();
	string_vec tids = { 0 };

	root_list(root, label_printf("/proc/%d/task", pid).text, &tids);
	vec_for_each(tid, &tids)
		follow_thread(watch, pid, strtol(*tid, NULL, 10));
	vec_free(&tids);
	root_free(root);
}

static struct cpuset pinned_cores(const struct watch *watch)
{
	struct cpuset cpus = { 0 };

	table_for_each(slot, &watch->followed)
		cpuset_or(&cpus, &((const struct followed *)slot->value)->pinned_to);
	return cpus;
}

void command_follow(struct watch *watch)
{
	int_vec family = { 0 };

	if (!watch->command.pid)
		return;
	list_family(watch->command.pid, &family);
	vec_for_each(pid, &family)
		follow_process(watch, *pid);
	vec_free(&family);
	watch->pinned = pinned_cores(watch);
	if (!cpuset_subset(&watch->pinned, &watch->protect)) {
		cpuset_or(&watch->protect, &watch->pinned);
		watch_move(watch);
	}
}

static struct victim *find_victim(const struct focus *focus, int tid)
{
	vec_for_each(victim, &focus->victims)
		if (victim->who.tid == tid)
			return victim;
	return NULL;
}

static void update_victims(const struct watch *watch, struct focus *focus)
{
	const struct victim *first = find_victim(focus, watch->command_pid);
	int group = first ? first->group : 0;

	table_for_each(slot, &watch->followed) {
		const struct followed *followed = slot->value;
		struct victim *victim = find_victim(focus, followed->who.tid);
		bool on_one = cpuset_count(&followed->pinned_to) == 1;

		if (group)
			*(victim ?: vec_push(&focus->victims)) =
				(struct victim){ followed->who, group,
						 on_one ? cpuset_first(&followed->pinned_to)
							: NO_CPU };
	}
}

static struct cpuset visited_cores(const struct watch *watch)
{
	const struct measurement *measurement = watch->evidence->measurement;
	struct cpuset cpus = { 0 };

	if (measurement) {
		vec_for_each(task, &measurement->tasks)
			cpuset_or(&cpus, &task->ran_on);
		vec_for_each(core, &measurement->cores)
			if (victim_presence(watch->evidence, core) == VICTIM_PASSED_THROUGH)
				cpuset_remove(&cpus, core->cpu);
	}
	if (cpuset_empty(&cpus))
		table_for_each(slot, &watch->followed)
			cpuset_add(&cpus, ((const struct followed *)slot->value)->last_cpu);
	return cpus;
}

void command_settle_focus(struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	struct focus *focus = &evidence->focus;
	struct cpuset cpus = watch->pinned;

	update_victims(watch, focus);
	if (!watch->roaming)
		return;
	vec_for_each(victim, &focus->victims)
		cpuset_add(&cpus, victim->cpu);
	focus->strict = cpus;
	if (cpuset_empty(&cpus)) {
		cpus = visited_cores(watch);
		focus->strict = evidence->machine->isolated;
	}
	if (cpuset_intersects(&cpus, &focus->cpus))
		cpuset_and(&focus->cpus, &cpus);
	cpuset_and(&focus->strict, &focus->cpus);
	if (evidence->measurement)
		measurement_restrict(evidence->measurement, &focus->cpus);
}
