// SPDX-License-Identifier: GPL-2.0-only
/* task-preemption: another program runs on the core. */
#include "diagnosis/fixes/common.h"

static void explain_own_thread(struct finding_ctx *ctx)
{
	summarise(ctx, "%s shares %s with %s, another thread of the same victim", victim_text(ctx),
		  where_text(ctx), format_who(&ctx->key->displacer).text);
	step_displacement(ctx, "");
	add_fix(ctx, "give each busy thread a core of its own");
}

static void explain_ordinary_load(struct finding_ctx *ctx)
{
	struct label busiest = format_who(&ctx->key->displacer);
	bool alone = true;

	vec_for_each_ptr(cause, &ctx->group->causes)
		alone &= cause->key.mechanism != BY_TASK || cause->key.comm == ctx->key->comm;
	summarise(ctx, "%s %s on %s", busiest.text, alone ? "runs" : "and other tasks run",
		  where_text(ctx));
	step(ctx, "the core is not isolated, and no task is pinned to it");
	step(ctx, "%s %s there, as any task may", busiest.text, alone ? "runs" : "and others run");
	add_fix(ctx,
		"to judge an application, name it with -p or --task; to clear a core for one, see `corenoise topo --pick 1`");
	fix_isolate_core(ctx);
}

/* How many names the tasks have, and how many are of other programs than the culprit. */
static size_t count_names(const struct finding_ctx *ctx, size_t *strangers)
{
	const struct who *culprit = &ctx->group->culprit;
	string_vec names __autofree = { 0 };

	*strangers = 0;
	vec_for_each_ptr(cause, &ctx->group->causes) {
		struct who who = culprit_of(ctx->machine, cause);

		if (cause->key.mechanism != BY_TASK || string_vec_has(&names, cause->key.comm))
			continue;
		*vec_push(&names) = cause->key.comm;
		*strangers += !same_process(&who, culprit);
	}
	return names.len;
}

static void explain_crowd(struct finding_ctx *ctx, size_t names)
{
	struct label busiest = format_who(&ctx->group->culprit);

	summarise(ctx, "Nothing keeps other tasks off %s: %s and %zu more run there",
		  where_text(ctx), busiest.text, names - 1);
	step(ctx, "the core is not isolated, so the scheduler may put any task there");
	step(ctx, "%zu tasks run there%s, %s the longest", names, in_place_of(ctx), busiest.text);
	add_fix(ctx,
		"give the application a cpuset of its own, with cpuset.cpus.partition set to isolated");
	fix_isolate_core(ctx);
}

/* Returns whether moving the parent would help. */
static bool explain_jobs(struct finding_ctx *ctx)
{
	const struct who *parent = &ctx->group->culprit;
	const struct thread *thread = thread_of(ctx->machine, parent);
	bool inherited = !thread || cpuset_has(&thread->affinity, ctx->cpu);

	ctx->finding->action = "short-jobs";
	ctx->finding->action_text =
		text_of(ctx, "starts short jobs, such as %s", ctx->key->comm ?: "one with no name");
	summarise(ctx, "%s %s, which run on %s", format_who(parent).text, ctx->finding->action_text,
		  where_text(ctx));
	if (inherited)
		step_affinity(ctx, parent);
	else
		add_fix(ctx, "have it stop pinning its jobs to %s, as with taskset",
			where_text(ctx));
	step(ctx, "%s %s, which %s", format_who(parent).text, ctx->finding->action_text,
	     inherited ? "inherit its affinity" : "are given an affinity of their own");
	step_displacement(ctx, "");
	return inherited;
}

/* Whatever taskset gives it, its next call takes back. */
static void explain_self_pinning(struct finding_ctx *ctx)
{
	struct cpuset to = housekeeping_for(ctx, -1);

	summarise(ctx, "%s keeps pinning itself to %s, with sched_setaffinity",
		  format_who(&ctx->key->displacer).text, where_text(ctx));
	step_displacement(ctx, "");
	add_fix(ctx,
		"start it in a cpuset, which it cannot leave: systemd-run --scope -p AllowedCPUs=%s",
		report_cpu_list(ctx->report, &to));
	add_fix(ctx, "have it visit only the other cores, as with perf stat -C or turbostat -c");
}

void explain_task(struct finding_ctx *ctx)
{
	const struct who *intruder = &ctx->key->displacer, *culprit = &ctx->group->culprit;
	const struct thread *thread = thread_of(ctx->machine, intruder);
	size_t strangers, names = count_names(ctx, &strangers);

	blame(ctx, ctx->group->own ? intruder : culprit, ctx->cpu);
	if (ctx->group->own)
		return explain_own_thread(ctx);
	if (is_ordinary_load(ctx->evidence, ctx->group))
		return explain_ordinary_load(ctx);
	if (strangers && names >= LEAST_CROWD)
		return explain_crowd(ctx, names);
	if (ctx->finding->action && ctx->key->origin.task.tid == intruder->tid)
		return explain_self_pinning(ctx);
	/* Jobs that keep their parent's name share its cause, and perhaps its worst gap. */
	if (culprit->tid != intruder->tid || ctx->group->lead->parent.tid == culprit->tid) {
		if (!explain_jobs(ctx))
			return;
	} else {
		summarise(ctx, "%s %s on %s%s",
			  intruder->tid ? format_who(intruder).text : "Another task",
			  names > 1 ? "and other threads of its process run" : "runs",
			  where_text(ctx), in_place_of(ctx))
			->opens_with_name = intruder->tid;
		step_affinity(ctx, intruder);
		step_displacement(ctx, thread && policy_is_realtime(thread->policy)
					       ? text_of(ctx, ", at real-time priority %d",
							 thread->rt_priority)
					       : "");
	}
	fix_move_displacers(ctx, culprit);
	fix_isolate_core(ctx);
	if (ctx->key->flags & CAUSE_NO_VICTIM && intruder->comm && ctx->finding->severity)
		remark(ctx, "If %s is your application, name it: --task %s", intruder->comm,
		       shell_word(ctx->report, intruder->comm));
	if (!is_timed(ctx->group->lead))
		remark_how_to_trace(ctx, "for certain who it is, and for how long");
}
