// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/diagnosis/placement.h>

#include "common.h"

struct cpuset housekeeping_for(const struct finding_ctx *ctx, int node)
{
	struct cpuset protect = cpuset_union(&ctx->evidence->focus.strict, &ctx->finding->cpus), to,
		      near = { 0 };

	to = machine_housekeeping(ctx->machine, &protect);
	/* With every CPU to protect, or none known, any other CPU is better than this one. */
	if (cpuset_empty(&ctx->machine->online))
		to = cpuset_of(cpuset_has(&ctx->finding->cpus, 0) ? 1 : 0);
	else if (cpuset_subset(&to, &ctx->finding->cpus))
		to = ctx->machine->online;
	cpuset_subtract(&to, &ctx->finding->cpus);
	for_each_cpu(number, &to) {
		const struct cpu *cpu = machine_cpu(ctx->machine, number);

		if (cpu && node >= 0 && cpu->node == node)
			cpuset_add(&near, number);
	}
	return cpuset_empty(&near) ? to : near;
}

bool irq_is_managed(const struct machine *machine, int number, const char *name)
{
	const struct irq *irq = machine_irq(machine, number);

	return irq ? !irq_is_movable(irq) : irq_name_looks_managed(name);
}

struct cpuset protected_and_here(const struct finding_ctx *ctx)
{
	struct cpuset cpus = protected_cpus(ctx->evidence);

	return cpuset_union(&cpus, &ctx->finding->cpus);
}

/* A ban of our own ends the automatic one, and every version prefers the mask to the list. */
const char *irqbalance_ban(struct finding_ctx *ctx)
{
	struct cpuset ban = protected_and_here(ctx);

	cpuset_or(&ban, &ctx->machine->irqbalance.banned);
	return report_cpu_mask(ctx->report, &ban);
}

static void remark_on_irqbalance(struct finding_ctx *ctx, int irq)
{
	const struct irqbalance *daemon = &ctx->machine->irqbalance;

	if (!daemon->running || cpuset_subset(&ctx->finding->cpus, &daemon->banned))
		return;
	remark(ctx,
	       "irqbalance is running and may move IRQ %d back: set IRQBALANCE_BANNED_CPUS=%s in %s and "
	       "restart it, or run `systemctl stop irqbalance`.",
	       irq, irqbalance_ban(ctx), daemon->config_path ?: "its configuration");
}

struct fix *fix_move_irq(struct finding_ctx *ctx, int number, const char *name)
{
	const struct irq *irq = machine_irq(ctx->machine, number);
	struct cpuset to = housekeeping_for(ctx, irq ? irq->node : -1);

	if (number < 0 || cpuset_empty(&to) || irq_is_managed(ctx->machine, number, name))
		return NULL;
	remark_on_irqbalance(ctx, number);
	add_fix(ctx, "moves IRQ %d to %s", number, format_cpus(&to).text);
	return change_irq(ctx, number, irq ? irq->name : name, &to,
			  irq ? &irq->affinity : &(struct cpuset){ 0 });
}

/* irq_do_set_affinity() drops the isolated CPUs only if another CPU is left. */
bool managed_flag_would_move(const struct finding_ctx *ctx, const struct irq *irq)
{
	struct cpuset isolated = protected_and_here(ctx), rest;

	cpuset_or(&isolated, &ctx->machine->boot.isolcpus);
	rest = cpuset_difference(&irq->affinity, &isolated);
	return cpuset_intersects(&rest, &ctx->machine->online);
}

void fix_managed_irq(struct finding_ctx *ctx, int number)
{
	const struct irq *irq = machine_irq(ctx->machine, number);
	struct cpuset cpus = protected_and_here(ctx);

	remark(ctx,
	       "IRQ %d is %s managed IRQ: the kernel ties it to its queue's CPUs, and refuses to move it.",
	       number, irq && irq->managed == YES ? "a" : "probably a");
	if (!irq || !managed_flag_would_move(ctx, irq))
		return;
	add_fix(ctx, "the queue then interrupts its housekeeping CPUs");
	change_boot_list(ctx, "isolcpus", "managed_irq", &cpus);
}

void fix_offload_rcu(struct finding_ctx *ctx, const char *effect)
{
	struct cpuset cpus = protected_and_here(ctx);

	if (cpuset_subset(&ctx->finding->cpus, &ctx->machine->rcu_nocbs))
		return;
	add_fix(ctx, "%s", effect);
	change_boot_list(ctx, "rcu_nocbs", NULL, &cpus);
}

void fix_stop_tick(struct finding_ctx *ctx, const struct cpuset *cpus, const char *effect)
{
	if (!kernel_has(ctx->machine, HAS_NOHZ_FULL)) {
		add_fix(ctx, NO_HZ_FULL_ADVICE)->reboot = true;
		return;
	}
	add_fix(ctx, "%s", effect);
	change_boot_list(ctx, "nohz_full", NULL, cpus)->risk =
		"each system call and interrupt costs more on a tickless CPU";
}

void fix_lockup_watchdog(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	const struct tunable *off = tunable_find(LOCKUP_WATCHDOG);
	struct cpuset rest = watchdog_cpus(machine), spared = protected_and_here(ctx);
	const char *list, *effect;

	cpuset_subtract(&rest, &spared);
	if (cpuset_empty(&rest))
		rest = housekeeping_for(ctx, -1);
	list = report_cpu_list(ctx->report, &rest);
	effect = text_of(ctx, "watches only %s; a lockup on the other cores goes unreported",
			 format_cpus(&rest).text);
	if (kernel_has(machine, HAS_BOOT_SYSCTLS))
		fix_boot(ctx, "sysctl.kernel.watchdog_cpumask", list, effect);
	else if (kernel_has(machine, HAS_NOHZ_FULL) && !cpuset_has(&spared, 0) &&
		 !cpuset_intersects(&ctx->finding->cpus, &machine->nohz_full))
		fix_stop_tick(ctx, &spared, "the detector leaves tickless CPUs alone");
	else
		fix_boot(ctx, off->boot, NULL, "turns the detector off")->risk = off->boot_risk;
	add_fix(ctx, "%s", effect);
	change_file(ctx, WATCHDOG_CPUS, list, setting_value(ctx, WATCHDOG_CPUS));
}

/* Paused in the act, it would leave the victim stopped, or waiting for its lock, for good. */
static bool ends_stalls(const struct finding_ctx *ctx, int pid)
{
	if (!ctx->evidence->measurement)
		return false;
	vec_for_each_ptr(cause, &ctx->evidence->measurement->causes) {
		const struct thread *waker = thread_of(ctx->machine, &cause->key.origin.task);
		enum wait wait = cause_wait(&cause->key);

		if (wait && wait <= WAIT_FILE_LOCK && waker && waker->pid == pid)
			return true;
	}
	return false;
}

void fix_stop_process(struct finding_ctx *ctx, const struct who *who, const char *activity)
{
	const struct thread *thread = thread_of(ctx->machine, who);

	if (!thread || thread->kernel || thread->pid == 1 || ends_stalls(ctx, thread->pid))
		return;
	vec_for_each(victim, &ctx->evidence->focus.victims)
		if (victim->who.pid == thread->pid)
			return;
	add_fix(ctx, "pauses %s, and so its %s", format_who(who).text, activity);
	change(ctx, SET_PROCESS_STATE, thread->comm, "STOP", "CONT", thread->pid)->risk =
		"until it is continued, the whole process does nothing, and what it began stays half done";
}

void fix_isolate_core(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	struct cpuset rest = cpuset_difference(&machine->online, &machine->isolated);

	cpuset_subtract(&rest, &ctx->finding->cpus);
	if (cpuset_has(&machine->unbalanced, ctx->cpu) || cpuset_empty(&rest) || !ctx->cpu)
		return;
	/* Its owner has isolated it by other means, and left load balancing on. */
	if (cpuset_has(&machine->boot.isolcpus, ctx->cpu) ||
	    !cpuset_empty(&machine->boot.tuned_housekeeping))
		return;
	add_fix(ctx, "the scheduler then puts no task there that was not pinned there");
	change_boot_list(ctx, "isolcpus", "domain", &ctx->finding->cpus);
}

/* Before 6.14, dl_server_apply_params() gives EBUSY unless admission control is off. */
void fix_fair_server(struct finding_ctx *ctx, const char *effect)
{
	add_fix(ctx, "%s", effect);
	if (kernel_is_before(ctx->machine, 6, 14))
		change_tunable(ctx, RT_RUNTIME);
}

void fix_unbound_work(struct finding_ctx *ctx, const char *verb, const struct cpuset *to)
{
	if (cpuset_empty(to))
		return;
	add_fix(ctx, "%s unbound work to %s", verb, format_cpus(to).text);
	change_mask(ctx, WORKQUEUE_MASK, to, setting_value(ctx, WORKQUEUE_MASK));
}

bool can_improve(struct finding_ctx *ctx, const char *path)
{
	const char *value = setting_value(ctx, path);

	return value && !streq(value, tunable_find(path)->good);
}

void fix_numa_balancing(struct finding_ctx *ctx, const char *harm)
{
	if (!can_improve(ctx, NUMA_BALANCING))
		return;
	add_fix(ctx,
		"stops NUMA balancing, which %s; memory then no longer follows tasks between nodes",
		harm);
	change_tunable(ctx, NUMA_BALANCING);
}
