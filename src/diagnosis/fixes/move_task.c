// SPDX-License-Identifier: GPL-2.0-only
/* Moving a task: by its affinity where that works, and else by the cpuset that confines it. */
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/diagnosis/placement.h>
#include <corenoise/machine/units.h>

#include "common.h"

#define MOST_MOVED 16

static bool is_per_cpu(const struct thread *thread, const char *comm)
{
	return thread ? thread->bound || (thread->kernel && name_is(thread->comm, COMM_PER_CPU))
		      : name_is(comm, COMM_PER_CPU);
}

static bool is_victim(const struct finding_ctx *ctx, const struct thread *thread)
{
	return thread->tid == ctx->finding->victim.tid ||
	       focus_victim(&ctx->evidence->focus, thread->tid);
}

/* A victim, or a thread that somebody has put on another protected core. */
static bool must_stay(const struct finding_ctx *ctx, const struct thread *thread,
		      const struct cpuset *protect)
{
	return is_victim(ctx, thread) ||
	       (!cpuset_empty(&thread->affinity) && cpuset_subset(&thread->affinity, protect) &&
		!cpuset_intersects(&thread->affinity, &ctx->finding->cpus));
}

/* A process's other threads would only take this one's place, and new ones inherit a mask. */
static struct fix *change_affinity(struct finding_ctx *ctx, const struct thread *thread,
				   const struct cpuset *to)
{
	const struct thread *leader = machine_thread(ctx->machine, thread->pid);
	const char *list = report_cpu_list(ctx->report, to);
	const char *old = report_cpu_list(ctx->report, &thread->affinity);
	struct cpuset protect = protected_cpus(ctx->evidence);
	bool whole = leader && !thread->kernel && !is_victim(ctx, thread), alike = true;

	vec_for_each(other, &ctx->machine->threads) {
		if (other->pid != thread->pid || other == thread)
			continue;
		whole &= !must_stay(ctx, other, &protect);
		alike &= cpuset_equal(&other->affinity, &thread->affinity);
	}
	if (!whole)
		return change(ctx, SET_THREAD_AFFINITY, thread->comm, list, old, thread->tid);
	return change(ctx, SET_PROCESS_AFFINITY, leader->comm, list, alike ? old : NULL,
		      thread->pid);
}

static bool is_inside(const struct thread *thread, const struct cpuset_group *group)
{
	for (const struct cpuset_group *at = thread->cpuset; at; at = at->outer)
		if (at == group)
			return true;
	return false;
}

static bool holds_one_that_must_stay(const struct finding_ctx *ctx,
				     const struct cpuset_group *group)
{
	struct cpuset protect = protected_cpus(ctx->evidence);

	vec_for_each(thread, &ctx->machine->threads)
		if (is_inside(thread, group) && must_stay(ctx, thread, &protect))
			return true;
	return false;
}

/* systemd would write its own idea of the cpuset back at its next reload. */
static const char *owning_unit(const struct finding_ctx *ctx, const struct cpuset_group *group)
{
	const struct thread *init = machine_thread(ctx->machine, 1);
	const char *name = strrchr(group->path, '/') + 1;

	if (!group->unified || (init && !streq(init->comm, "systemd")) ||
	    contains(group->path, "/user@"))
		return NULL;
	return matches("[!-]*.@(service|scope|slice)", name) ? name : NULL;
}

static struct fix *change_cpuset(struct finding_ctx *ctx, const struct cpuset_group *group,
				 const struct cpuset *to)
{
	const char *unit = owning_unit(ctx, group), *list = report_cpu_list(ctx->report, to);
	const char *old = report_cpu_list(ctx->report, &group->cpus);

	add_fix(ctx, "moves all of %s to %s, as its cpuset overrules taskset", unit ?: group->path,
		format_cpus(to).text);
	if (unit)
		return change(ctx, SET_UNIT_CPUS, unit, list, old);
	return change_file(ctx, text_of(ctx, "%s/cpuset.cpus", group->directory), list, old);
}

/* sched_setaffinity() gives EINVAL for a mask that has none of the cpuset's CPUs. */
static struct fix *fix_cpuset(struct finding_ctx *ctx, const struct thread *thread,
			      struct cpuset to)
{
	const struct cgroup_unit *unit = thread_unit(thread, &ctx->report->pool);
	const struct cpuset_group *group = thread->cpuset;
	struct label who = format_thread(thread);
	struct fix *fix;

	while (group->outer && !cpuset_intersects(&group->outer->cpus, &to))
		group = group->outer;
	if (group->outer)
		cpuset_and(&to, &group->outer->cpus);
	if (unit && unit->kind == CGROUP_POD)
		return add_fix(
			ctx,
			"the kubelet sets the cpuset of pod %s, and restores it: give the application's pod Guaranteed QoS and whole CPUs, with the static CPU manager policy, or run this pod on another node",
			unit->name);
	/* In version 1, no cpuset can give up a CPU that one below it has. */
	if (group->is_partition || holds_one_that_must_stay(ctx, group) ||
	    (group != thread->cpuset && !group->unified))
		return add_fix(
			ctx,
			"run %s in another cgroup: the cpuset %s holds it to %s, and overrules taskset",
			who.text, group->path, format_cpus(&group->cpus).text);
	fix = change_cpuset(ctx, group, &to);
	if (unit && matches("@(Docker|Podman)", unit->runtime ?: ""))
		remark(ctx,
		       "To keep that when the container restarts: `%s update --cpuset-cpus %s %s`",
		       streq(unit->runtime, "Docker") ? "docker" : "podman",
		       report_cpu_list(ctx->report, &to), shell_word(ctx->report, unit->name));
	return fix;
}

static struct cpuset within_cpuset(const struct thread *thread, const struct cpuset *cpus)
{
	return thread->cpuset ? cpuset_intersection(cpus, &thread->cpuset->cpus) : *cpus;
}

struct fix *fix_move_thread(struct finding_ctx *ctx, const struct who *who, const struct cpuset *to)
{
	const struct thread *thread = thread_of(ctx->machine, who);
	struct cpuset allowed;
	struct fix *fix;

	if (!who->tid || cpuset_empty(to) || is_per_cpu(thread, who->comm))
		return NULL;
	if ((!thread || cpuset_empty(&thread->affinity)) && comm_is_kernel(who->comm))
		return add_fix(ctx, "move %s to other cores: `taskset -pc %s TID`", who->comm,
			       report_cpu_list(ctx->report, to));
	/* It has exited, or the id is only a trace's. */
	if (!thread || cpuset_empty(&thread->affinity))
		return add_fix(ctx, "keep %s on other cores: start it under `taskset -c %s`",
			       who->comm ?: "it", report_cpu_list(ctx->report, to));
	allowed = within_cpuset(thread, to);
	if (cpuset_empty(&allowed))
		return fix_cpuset(ctx, thread, *to);
	if (cpuset_equal(&allowed, &thread->affinity))
		return NULL;
	add_fix(ctx, "moves %s to %s", format_who(who).text, format_cpus(&allowed).text);
	fix = change_affinity(ctx, thread, &allowed);
	if (fix->changes.items->id != thread->tid)
		fix->text = text_of(ctx, "moves %s and the rest of its process to %s",
				    format_who(who).text, format_cpus(&allowed).text);
	return fix;
}

struct fix *fix_move_away(struct finding_ctx *ctx, const struct who *who)
{
	struct cpuset to = housekeeping_for(ctx, -1);

	return fix_move_thread(ctx, who, &to);
}

static bool has_displaced(const struct finding_ctx *ctx, const char *comm)
{
	/* A NIC has a napi/ thread for each queue, and some queues are seldom used. */
	if (ctx->key->mechanism == BY_KTHREAD &&
	    starts_with(comm, label_printf("%s/", ctx->finding->subject).text))
		return true;
	vec_for_each_ptr(cause, &ctx->group->causes)
		if (cause->key.mechanism == ctx->key->mechanism && streq(cause->key.comm, comm))
			return true;
	return false;
}

static bool is_moved_by(const struct fix *fix, const struct thread *thread)
{
	vec_for_each(change, &fix->changes)
		if (change->id ==
		    (change->kind == SET_PROCESS_AFFINITY ? thread->pid : thread->tid))
			return true;
	return false;
}

/* Causes go by name, so move every thread of such a name that ran or must run here. */
void fix_move_displacers(struct finding_ctx *ctx, const struct who *who)
{
	struct cpuset to = housekeeping_for(ctx, -1), allowed;
	struct fix *fix = fix_move_thread(ctx, who, &to);

	if (!fix || !fix->changes.len || !fix->changes.items->id)
		return;
	vec_for_each(thread, &ctx->machine->threads) {
		if (fix->changes.len == MOST_MOVED || is_per_cpu(thread, NULL) ||
		    !cpuset_has(&thread->affinity, ctx->cpu) ||
		    (thread->last_cpu != ctx->cpu && cpuset_count(&thread->affinity) != 1) ||
		    !has_displaced(ctx, thread->comm) || is_victim(ctx, thread) ||
		    is_moved_by(fix, thread))
			continue;
		allowed = within_cpuset(thread, &to);
		if (cpuset_empty(&allowed))
			continue;
		change_affinity(ctx, thread, &allowed);
		fix->text = text_of(ctx, "moves these %zu tasks to %s", fix->changes.len,
				    format_cpus(&to).text);
	}
}
