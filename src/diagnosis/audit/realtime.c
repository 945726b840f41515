// SPDX-License-Identifier: GPL-2.0-only
/* Real-time threads that keep a CPU busy, and the two mechanisms that take it back from them. */
#include "audit.h"

/* The CPUs on which a real-time thread was running when it was seen. */
static struct cpuset realtime_cpus(const struct finding_ctx *ctx)
{
	struct cpuset cpus = { 0 };

	vec_for_each(thread, &ctx->machine->threads)
		if (thread->state == 'R' && policy_is_realtime(thread->policy) &&
		    is_user_thread(ctx, thread))
			cpuset_add(&cpus, thread->last_cpu);
	return cpus;
}

struct cpuset spinning_cpus(const struct finding_ctx *ctx)
{
	struct cpuset cpus = realtime_cpus(ctx);

	return cpuset_empty(&ctx->protect) ? cpus : protected_in(ctx, &cpus);
}

static bool throttling_is_off(const struct machine *machine)
{
	const char *runtime = machine_setting(machine, RT_RUNTIME);

	return streq(runtime, "-1") || streq(runtime, machine_setting(machine, RT_PERIOD));
}

/* From 6.12 it is built only with CONFIG_RT_GROUP_SCHED, which a file of cgroups gives away. */
static bool can_throttle(const struct machine *machine)
{
	vec_for_each(setting, &machine->settings)
		if (matches(RT_GROUP_RUNTIME, setting->path))
			return true;
	return !machine->kernel || kernel_is_before(machine, 6, 12);
}

const char *fair_server_runtime(const struct machine *machine, int cpu)
{
	return machine_setting(machine, label_printf(FAIR_SERVER "/cpu%d/runtime", cpu).text);
}

void check_rt_everywhere(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	struct cpuset busy = realtime_cpus(ctx);
	struct cpuset shared = cpuset_difference(&machine->online, &ctx->machine->unbalanced);

	if (cpuset_empty(&shared) || !cpuset_subset(&shared, &busy))
		return;
	audit_found(
		ctx, &busy, NULL,
		"Real-time threads are running on every CPU that the system can use, so kworkers and daemons %s",
		throttling_is_off(machine) ? "may never run"
					   : "get only what throttling leaves them");
	ctx->finding->severity = SEVERITY_WARNING;
	audit_show(ctx, "throttling", RT_RUNTIME);
	add_fix(ctx, "keep at least one core free of real-time threads that spin");
}

void check_rt_limit(struct finding_ctx *ctx)
{
	const char *runtime = machine_setting(ctx->machine, RT_RUNTIME);
	struct cpuset cpus = spinning_cpus(ctx);

	if (!runtime || throttling_is_off(ctx->machine) || !can_throttle(ctx->machine) ||
	    cpuset_empty(&cpus))
		return;
	audit_found(
		ctx, &cpus, NULL,
		"A real-time thread is running there, and throttling can stop one that never sleeps for part of each second");
	step_at(ctx, RT_RUNTIME, runtime, "now");
	add_fix(ctx, "on an isolated core a spinner needs no real-time policy: use SCHED_OTHER");
	add_fix(ctx, "turn throttling off");
	change_tunable(ctx, RT_RUNTIME);
}

void check_fair_server(struct finding_ctx *ctx)
{
	const char *path = FAIR_SERVER "/cpu*/runtime", *runtime = NULL;
	struct cpuset spinning = spinning_cpus(ctx), cpus = { 0 };

	for_each_cpu(cpu, &spinning) {
		const char *own = fair_server_runtime(ctx->machine, cpu);

		if (own && !streq(own, "0") && streq(own, runtime ?: own)) {
			runtime = own;
			cpuset_add(&cpus, cpu);
		}
	}
	if (!runtime)
		return;
	audit_found(
		ctx, &cpus, NULL,
		"The fair server will take the core from its real-time thread whenever a normal task has waited long");
	step_at(ctx, text_of(ctx, FAIR_SERVER "/cpu%d/runtime", cpuset_first(&cpus)), runtime,
		"nanoseconds in each period");
	add_fix(ctx, "keep normal tasks off the core");
	fix_fair_server(ctx, "turn it off there");
	change_cpu_files(ctx, path, tunable_find(path)->good, runtime);
}

void check_starvation(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	struct cpuset cpus = spinning_cpus(ctx);

	for_each_cpu(cpu, &cpus) {
		const char *runtime = fair_server_runtime(machine, cpu);

		/* Only root can see the fair server, which came in 6.12. */
		if (runtime ? !streq(runtime, "0") : !kernel_is_before(machine, 6, 12))
			cpuset_remove(&cpus, cpu);
	}
	vec_for_each(thread, &machine->threads)
		if (streq(thread->comm, "stalld"))
			return;
	if (cpuset_empty(&cpus) || (can_throttle(machine) && !throttling_is_off(machine)))
		return;
	audit_found(
		ctx, &cpus, NULL,
		"Nothing takes the core from its real-time thread, so work queued there can wait for ever");
	if (can_throttle(machine))
		audit_show(ctx, "throttling", RT_RUNTIME);
	add_fix(ctx,
		"run stalld, or raise that core's kworkers and ksoftirqd above the application");
}
