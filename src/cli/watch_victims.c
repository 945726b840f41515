// SPDX-License-Identifier: GPL-2.0-only
/* The victims of a live watch: the cores to keep off, and whether they still live. */
#include <errno.h>
#include <signal.h>

#include "watch.h"

static bool has_pid(const int_vec *pids, int pid)
{
	vec_for_each(each, pids)
		if (*each == pid)
			return true;
	return false;
}

void victims_prepare(struct watch *watch)
{
	const struct machine *machine = watch->evidence->machine;
	struct focus *focus = &watch->evidence->focus;

	watch->roaming = watch->options->child && !watch->options->request.cpu_list;
	/* Where every core is watched for want of a choice, none is special. */
	if (watch->options->request.cpu_list || !cpuset_equal(&focus->cpus, &machine->online))
		watch->protect = focus->cpus;
	if (watch->roaming) {
		focus->cpus = machine->online;
		watch->protect = machine->isolated;
	}
	vec_for_each(victim, &focus->victims) {
		if (cpuset_count(&machine->online) > 1 && focus->victims_named)
			cpuset_add(&watch->protect, victim->cpu);
		if (focus->victims_named && !watch->command_pid &&
		    !has_pid(&watch->processes, victim->who.pid))
			*vec_push(&watch->processes) = victim->who.pid;
	}
}

/* Besides the victims, whoever else may have run on their cores. */
void victims_list(const struct watch *watch, int_vec *tids)
{
	const struct evidence *evidence = watch->evidence;

	vec_for_each(victim, &evidence->focus.victims)
		*vec_push(tids) = victim->who.tid;
	vec_for_each(claimant, &evidence->focus.claimants)
		if (!has_pid(tids, claimant->who.tid))
			*vec_push(tids) = claimant->who.tid;
	vec_for_each(thread, &evidence->machine->threads)
		if (cpuset_has(&watch->protect, thread->last_cpu) && !has_pid(tids, thread->tid))
			*vec_push(tids) = thread->tid;
}

/* A zombie is gone, unless it is only the first thread of several. */
static bool is_alive(int pid)
{
	struct root *root = root_live();
	const char *stat = root_read(root, label_printf("/proc/%d/stat", pid).text);
	const char *after_name = stat ? strrchr(stat, ')') : NULL;
	bool alive = !kill(pid, 0) || errno == EPERM;
	string_vec tids = { 0 };

	if (starts_with(after_name, ") Z")) {
		root_list(root, label_printf("/proc/%d/task", pid).text, &tids);
		alive = tids.len > 1;
	}
	vec_free(&tids);
	root_free(root);
	return alive;
}

bool victims_are_gone(const struct watch *watch)
{
	vec_for_each(pid, &watch->processes)
		if (is_alive(*pid))
			return false;
	return watch->processes.len;
}
