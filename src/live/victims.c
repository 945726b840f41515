// SPDX-License-Identifier: GPL-2.0-only
/*
 * The victims of a live run, and their cores. COMMAND may pin itself at any time and be gone
 * before the end, so its threads are sampled while they live, and its cores are settled afterwards.
 */
#include <errno.h>
#include <signal.h>

#include <corenoise/base/names.h>
#include <corenoise/diagnosis/coverage.h>

#include "run.h"

#define MAX_FOLLOWED 1024

struct followed_thread {
	struct who who;
	struct cpuset pinned_to; /* empty if it is not */
	int last_cpu;
};

void victims_track_processes(struct live_run *run)
{
	vec_for_each(victim, &run->evidence->focus.victims)
		if (victim->who.pid && !int_vec_has(&run->processes, victim->who.pid))
			*vec_push(&run->processes) = victim->who.pid;
}

void victims_prepare(struct live_run *run)
{
	const struct machine *machine = run->evidence->machine;
	struct focus *focus = &run->evidence->focus;

	run->cpus_unsettled = run->config->command && !run->config->request.cpu_list;
	/* If all cores are watched only by default, corenoise may run on any. */
	if (run->config->request.cpu_list || !cpuset_equal(&focus->cpus, &machine->online))
		run->keep_off = focus->cpus;
	if (run->cpus_unsettled) {
		focus->cpus = machine->online;
		run->keep_off = machine->isolated;
	}
	vec_for_each(victim, &focus->victims)
		if (cpuset_count(&machine->online) > 1 && focus->victims_named)
			cpuset_add(&run->keep_off, victim->cpu);
	if (focus->victims_named && !run->command_pid)
		victims_track_processes(run);
}

/* Besides the victims, whoever else may have run on their cores. */
void victims_list(const struct live_run *run, int_vec *tids)
{
	const struct evidence *evidence = run->evidence;

	vec_for_each(victim, &evidence->focus.victims)
		*vec_push(tids) = victim->who.tid;
	vec_for_each(pinned, &evidence->focus.pinned)
		if (!int_vec_has(tids, pinned->who.tid))
			*vec_push(tids) = pinned->who.tid;
	vec_for_each(thread, &evidence->machine->threads)
		if (cpuset_has(&run->keep_off, thread->last_cpu) && !int_vec_has(tids, thread->tid))
			*vec_push(tids) = thread->tid;
}

/* A zombie is gone, unless it is only the first thread of several. */
static bool is_alive(int pid)
{
	struct root *root = root_live();
	const char *stat = root_read(root, label_printf("/proc/%d/stat", pid).text);
	const char *after_name = stat ? strrchr(stat, ')') : NULL;
	bool alive = !kill(pid, 0) || errno == EPERM;
	string_vec tids __autofree = { 0 };

	if (starts_with(after_name, ") Z")) {
		root_list(root, label_printf("/proc/%d/task", pid).text, &tids);
		alive = tids.len > 1;
	}
	root_free(root);
	return alive;
}

bool victims_are_gone(const struct live_run *run)
{
	vec_for_each(pid, &run->processes)
		if (is_alive(*pid))
			return false;
	return run->processes.len;
}

static void match_name(struct focus *focus, const char *name)
{
	char comm[COMM_LEN];

	copy_text(comm, sizeof(comm), name);
	if (*comm && !string_vec_has(&focus->tasks, comm))
		*vec_push(&focus->tasks) = intern_comm(comm);
}

/* In a PID namespace the ids in /proc are not the trace's, and would name the wrong tasks. */
void victims_match_by_name(struct live_run *run)
{
	struct evidence *evidence = run->evidence;
	struct focus *focus = &evidence->focus;

	vec_for_each(victim, &focus->victims)
		match_name(focus, victim->who.comm ?: "");
	/* Any word may be the program, as in "taskset -c 3 app". */
	for (char **word = run->config->command; word && *word; word++)
		match_name(focus, basename(*word));
	focus->victims.len = focus->pinned.len = 0;
	focus->victims_named = focus->tasks.len;
	evidence->machine->threads.len = 0;
	add_blind_spot(evidence, "pid-namespace", NULL,
		       "the host's threads, from inside a PID namespace: victims were matched "
		       "by name (run on the host, or in a container with --pid=host)");
}

u64 victims_ongoing_ns(const struct live_run *run, int cpu, u64 time)
{
	if (!run->pipeline || (run->cpus_unsettled && !cpuset_has(&run->pinned, cpu)))
		return 0;
	return pipeline_ongoing_ns(run->pipeline, cpu, time);
}

static bool is_pinned(const struct live_run *run, const struct cpuset *affinity)
{
	const struct machine *machine = run->evidence->machine;

	if (cpuset_equal(affinity, &machine->online))
		return false;
	return cpuset_count(affinity) == 1 || cpuset_subset(affinity, &machine->isolated) ||
	       !cpuset_subset(&run->caller, affinity);
}

static void follow_thread(struct live_run *run, int pid, int tid)
{
	struct followed_thread *followed = table_get(&run->followed, tid);
	struct pool pool __cleanup(pool_free) = { 0 };
	struct thread thread;

	if ((followed || run->followed.len < MAX_FOLLOWED) &&
	    thread_read(run->after, pid, tid, &thread, &pool)) {
		if (!followed) {
			followed = xmalloc(sizeof(*followed));
			table_put(&run->followed, tid, followed);
		}
		*followed = (struct followed_thread){ { intern_comm(thread.comm), tid, pid },
						      .last_cpu = thread.last_cpu };
		cpuset_and(&thread.affinity, &run->evidence->machine->online);
		if (is_pinned(run, &thread.affinity))
			followed->pinned_to = thread.affinity;
	}
}

static void follow_process(struct live_run *run, int pid)
{
	struct root *root = root_live();
	string_vec tids __autofree = { 0 };

	root_list(root, label_printf("/proc/%d/task", pid).text, &tids);
	vec_for_each(tid, &tids)
		follow_thread(run, pid, strtol(*tid, NULL, 10));
	root_free(root);
}

static struct cpuset pinned_cores(const struct live_run *run)
{
	struct cpuset cpus = { 0 };

	table_for_each(slot, &run->followed)
		cpuset_or(&cpus, &((const struct followed_thread *)slot->value)->pinned_to);
	return cpus;
}

void command_follow(struct live_run *run)
{
	int_vec family __autofree = { 0 };

	if (!run->command.pid)
		return;
	list_family(run->command.pid, &family);
	vec_for_each(pid, &family)
		follow_process(run, *pid);
	run->pinned = pinned_cores(run);
	if (!cpuset_subset(&run->pinned, &run->keep_off)) {
		cpuset_or(&run->keep_off, &run->pinned);
		move_to_housekeeping(run->evidence->machine, &run->keep_off, &run->caller);
	}
}

static void update_victims(const struct live_run *run, struct focus *focus)
{
	const struct victim *first = focus_victim(focus, run->command_pid);
	int group = first ? first->group : 0;

	table_for_each(slot, &run->followed) {
		const struct followed_thread *followed = slot->value;
		struct victim *victim = focus_victim(focus, followed->who.tid);
		bool on_one = cpuset_count(&followed->pinned_to) == 1;

		if (group)
			*(victim ?: vec_push(&focus->victims)) =
				(struct victim){ followed->who, group,
						 on_one ? cpuset_first(&followed->pinned_to)
							: NO_CPU };
	}
}

static struct cpuset visited_cores(const struct live_run *run)
{
	const struct measurement *measurement = run->evidence->measurement;
	struct cpuset cpus = { 0 };

	if (measurement) {
		vec_for_each(task, &measurement->tasks)
			cpuset_or(&cpus, &task->ran_on);
		vec_for_each(core, &measurement->cores)
			if (victim_presence(run->evidence, core) == VICTIM_PASSED_THROUGH)
				cpuset_remove(&cpus, core->cpu);
	}
	if (cpuset_empty(&cpus))
		table_for_each(slot, &run->followed)
			cpuset_add(&cpus, ((const struct followed_thread *)slot->value)->last_cpu);
	return cpus;
}

void command_settle_focus(struct live_run *run)
{
	struct evidence *evidence = run->evidence;
	struct focus *focus = &evidence->focus;
	struct cpuset cpus = run->pinned;

	update_victims(run, focus);
	if (!run->cpus_unsettled)
		return;
	vec_for_each(victim, &focus->victims)
		cpuset_add(&cpus, victim->cpu);
	focus->strict = cpus;
	if (cpuset_empty(&cpus)) {
		cpus = visited_cores(run);
		focus->strict = evidence->machine->isolated;
	}
	if (cpuset_intersects(&cpus, &focus->cpus))
		cpuset_and(&focus->cpus, &cpus);
	cpuset_and(&focus->strict, &focus->cpus);
	if (evidence->events)
		event_log_restrict(evidence->events, &focus->cpus);
	if (evidence->measurement)
		measurement_restrict(evidence->measurement, &focus->cpus);
}
