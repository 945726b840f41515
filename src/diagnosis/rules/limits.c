// SPDX-License-Identifier: GPL-2.0-only
/* rt-throttling and cpu-quota: the scheduler takes the core away on purpose. */
#include "diagnosis/fixes/common.h"

static const char *fair_server_path(struct finding_ctx *ctx)
{
	return text_of(ctx, FAIR_SERVER "/cpu%d/runtime", ctx->cpu);
}

static void explain_bandwidth(struct finding_ctx *ctx)
{
	summarise(ctx, "Real-time throttling takes %s from %s", where_text(ctx),
		  ctx->finding->victim.tid ? victim_text(ctx) : "a real-time task");
	if (ctx->finding->victim.tid)
		step(ctx, "%s is a real-time task that does not sleep", victim_text(ctx));
	else
		step(ctx, "a real-time task does not sleep");
	step_setting(ctx, RT_RUNTIME, "real-time throttling stops it for the rest of each period");
	add_fix(ctx, "turns real-time throttling off");
	change_tunable(ctx, RT_RUNTIME);
}

static void explain_fair_server(struct finding_ctx *ctx)
{
	const struct who *starved = &ctx->key->displacer;
	const char *path = fair_server_path(ctx);
	const struct thread *thread = thread_of(ctx->machine, starved);

	blame(ctx, starved, ctx->cpu);
	summarise(ctx, "The fair server takes %s from %s, for %s", where_text(ctx),
		  victim_text(ctx), format_who(starved).text);
	step(ctx, "%s, a normal task, waits on %s behind the real-time %s",
	     format_who(starved).text, where_text(ctx), victim_text(ctx));
	step_setting(ctx, path, "the fair server gives it a share of each second");
	if (!thread || !thread->kernel)
		fix_move_away(ctx, starved);
	fix_fair_server(ctx, "turns this core's fair server off; needs debugfs");
	change_tunable(ctx, path);
	remark(ctx,
	       "Setting sched_rt_runtime_us to -1 does not by itself turn the fair server off.");
}

static void explain_deadline(struct finding_ctx *ctx)
{
	summarise(ctx, "%s uses up its SCHED_DEADLINE runtime", victim_text(ctx));
	step(ctx, "%s uses up its SCHED_DEADLINE runtime, and is stopped until its next period",
	     victim_text(ctx));
	add_fix(ctx, "give it a longer runtime, with chrt --deadline --sched-runtime");
}

/*
 * Only throttling leaves a core idle under a runnable task. Otherwise go by the timers:
 * sched_rt_period_timer() ends a throttle, and dl_task_timer() starts the fair server.
 */
void explain_throttling(struct finding_ctx *ctx)
{
	const struct thread *victim = thread_of(ctx->machine, &ctx->finding->victim);
	bool has_server = machine_setting(ctx->machine, fair_server_path(ctx));
	bool may_throttle = !streq(machine_setting(ctx->machine, RT_RUNTIME), "-1");
	unsigned int flags = 0;

	vec_for_each_ptr(cause, &ctx->group->causes)
		flags |= cause->key.flags;
	if (victim && victim->policy == POLICY_DEADLINE) {
		explain_deadline(ctx);
		return;
	}
	if (ctx->group->lead->statement || flags & CAUSE_WENT_IDLE ||
	    (may_throttle && !has_server && flags & CAUSE_RT_PERIOD)) {
		blame(ctx, &ctx->key->displacer, ctx->cpu);
		explain_bandwidth(ctx);
	} else if (has_server || !may_throttle || flags & CAUSE_DL_TIMER) {
		explain_fair_server(ctx);
	} else {
		ctx->finding->inferred = true;
		blame(ctx, &ctx->key->displacer, ctx->cpu);
		explain_bandwidth(ctx);
		remark(ctx,
		       "From Linux 6.12 the fair server does this instead. There, move the normal tasks off the core, "
		       "or write 0 to %s.",
		       fair_server_path(ctx));
	}
	if (victim && cpuset_has(&ctx->machine->isolated, ctx->cpu) && flags & CAUSE_WENT_IDLE) {
		add_fix(ctx,
			"makes it a normal task, which is enough on a core that it has to itself");
		change(ctx, SET_THREAD_POLICY, victim->comm, "o:0",
		       text_of(ctx, "%c:%d", victim->policy == POLICY_RR ? 'r' : 'f',
			       victim->rt_priority),
		       victim->tid)
			->risk = "any task that is woken there can then preempt it";
	}
}

static void explain_cpu_stat(struct finding_ctx *ctx, const struct statement *stat)
{
	const char *name = stat->key.name;
	const char *share = stat->periods == UNMEASURED
				    ? ""
				    : text_of(ctx, " of its %s", format_count(stat->periods).text);

	summarise(ctx, "A CPU quota stopped %s in %s%s periods",
		  name ? text_of(ctx, "the tasks of %s", name) : "the cgroup's tasks",
		  format_count(stat->count).text, share)
		->states_count = true;
	step(ctx, "%s used its quota up in %s%s periods", name ?: "the cgroup",
	     format_count(stat->count).text, share);
	step(ctx, "each time, all its tasks stop until the next period");
	add_fix(ctx,
		"remove the limit: write max to its cpu.max, or take out the unit's CPUQuota= or the pod's CPU limit");
}

void explain_quota(struct finding_ctx *ctx)
{
	const struct thread *victim = thread_of(ctx->machine, &ctx->finding->victim);
	const struct cgroup *cgroup = victim ? victim->quota : NULL;
	const struct statement *stated = ctx->group ? ctx->group->lead->statement : NULL;

	if (stated && stated->witness == WITNESS_CPU_STAT)
		return explain_cpu_stat(ctx, stated);
	summarise(ctx, "A CPU quota stops %s", victim_text(ctx));
	if (!cgroup) {
		ctx->finding->inferred = true;
		step(ctx, "%s is runnable while %s idles, as under a cgroup's CPU quota",
		     victim_text(ctx), where_text(ctx));
		add_fix(ctx,
			"look for a limit in the cpu.max or cpu.cfs_quota_us of its cgroup, and remove it");
		return;
	}
	step_at(ctx, cgroup->quota_path, cgroup->quota, "the cgroup of %s has a CPU quota",
		victim_text(ctx));
	step(ctx, "when that is used up, the task is stopped until the next period");
	add_fix(ctx, "removes the quota");
	change_quota(ctx, cgroup)->risk =
		"the cgroup may then use all of its CPUs, and a container manager may restore the limit";
}

/* The cgroup counts its throttling even where a trace cannot show it. */
void find_quotas(struct finding_ctx *ctx)
{
	const struct evidence *evidence = ctx->evidence;

	for_each_cpu(cpu, &evidence->focus.cpus) {
		struct who who = focus_victim_on(&evidence->focus, cpu);
		const struct thread *victim = thread_of(evidence->machine, &who);
		const struct cgroup *cgroup = victim ? victim->quota : NULL;

		if (!cgroup || !cgroup->throttled_count || cgroup->throttled_count == UNMEASURED ||
		    has_finding(ctx->report, ctx->id, cpu))
			continue;
		open_finding_on(ctx, cpu, NULL);
		ctx->finding->victim = who;
		ctx->finding->count = cgroup->throttled_count;
		ctx->finding->inferred = true;
		ctx->finding->severity =
			evidence->machine->basis == BASIS_DELTA ? SEVERITY_WARNING : SEVERITY_INFO;
		explain_quota(ctx);
	}
}
