// SPDX-License-Identifier: GPL-2.0-only
#include "common.h"

#define MOST_MOVED 16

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

static void remark_on_irqbalance(struct finding_ctx *ctx, int irq)
{
	const struct irqbalance *daemon = &ctx->machine->irqbalance;
	struct cpuset ban = cpuset_union(&ctx->evidence->focus.strict, &ctx->finding->cpus);

	if (!daemon->running || cpuset_subset(&ctx->finding->cpus, &daemon->banned))
		return;
	remark(ctx,
	       "irqbalance is running and may move IRQ %d back: set IRQBALANCE_BANNED_CPULIST=%s in %s and "
	       "restart it, or run `systemctl stop irqbalance`.",
	       irq, report_cpu_list(ctx->report, &ban), daemon->config_path ?: "its configuration");
}

struct fix *fix_move_irq(struct finding_ctx *ctx, int number, const char *name)
{
	const struct irq *irq = machine_irq(ctx->machine, number);
	struct cpuset to = housekeeping_for(ctx, irq ? irq->node : -1);
	/* All that a trace shows of the old mask is this CPU. */
	struct cpuset old =
		irq && !cpuset_empty(&irq->affinity) ? irq->affinity : cpuset_of(ctx->cpu);

	if (number < 0 || cpuset_empty(&to) || irq_is_managed(ctx->machine, number, name))
		return NULL;
	remark_on_irqbalance(ctx, number);
	add_fix(ctx, "moves IRQ %d to %s", number, format_cpus(&to).text);
	return change_irq(ctx, number, irq ? irq->name : name, &to, &old);
}

const char *isolation_list(struct finding_ctx *ctx)
{
	struct cpuset cpus = cpuset_union(&ctx->machine->isolated, &ctx->finding->cpus);

	return report_cpu_list(ctx->report, &cpus);
}

void fix_managed_irq(struct finding_ctx *ctx, int number)
{
	const struct irq *irq = machine_irq(ctx->machine, number);
	const struct boot_line *boot = &ctx->machine->boot;

	remark(ctx,
	       "IRQ %d is %s managed IRQ: the kernel ties it to its queue's CPUs, and refuses to move it.",
	       number, irq && irq->managed == YES ? "a" : "by its name a");
	if (!irq || cpuset_subset(&irq->affinity, &ctx->machine->isolated) ||
	    cpuset_count(&irq->affinity) == 1 ||
	    (boot->isolates_managed_irq && cpuset_has(&boot->isolcpus, ctx->cpu)))
		return;
	fix_boot(ctx, "isolcpus", text_of(ctx, "managed_irq,domain,%s", isolation_list(ctx)),
		 "the queue then interrupts its housekeeping CPUs");
}

struct fix *change_affinity(struct finding_ctx *ctx, const struct thread *thread,
			    const struct cpuset *to)
{
	return change(ctx, SET_THREAD_AFFINITY, thread->comm, report_cpu_list(ctx->report, to),
		      report_cpu_list(ctx->report, &thread->affinity), thread->tid);
}

struct fix *fix_move_thread(struct finding_ctx *ctx, const struct who *who, const struct cpuset *to)
{
	const struct thread *thread = thread_of(ctx->machine, who);

	if (!who->tid || cpuset_empty(to) ||
	    (thread && (thread->bound || cpuset_equal(to, &thread->affinity))))
		return NULL;
	/* It has exited, or the id is only a trace's. */
	if (!thread || cpuset_empty(&thread->affinity))
		return add_fix(ctx, "keep %s on other cores: start it under `taskset -c %s`",
			       who->comm ?: "it", report_cpu_list(ctx->report, to));
	add_fix(ctx, "moves %s to %s", format_who(who).text, format_cpus(to).text);
	return change_affinity(ctx, thread, to);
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

/* Causes go by name, so move every thread that has one of the finding's, and ran or must run here.
 */
void fix_move_displacers(struct finding_ctx *ctx, const struct who *who)
{
	const struct thread *first = thread_of(ctx->machine, who);
	struct cpuset to = housekeeping_for(ctx, -1);
	struct fix *fix = fix_move_thread(ctx, who, &to);
	int moved = 1;

	if (!fix || !fix->changes.len || !first)
		return;
	vec_for_each(thread, &ctx->machine->threads) {
		if (thread == first || moved == MOST_MOVED || thread->bound ||
		    (thread->last_cpu != ctx->cpu && cpuset_count(&thread->affinity) != 1) ||
		    !cpuset_has(&thread->affinity, ctx->cpu) || !has_displaced(ctx, thread->comm) ||
		    focus_victim(&ctx->evidence->focus, thread->tid))
			continue;
		change_affinity(ctx, thread, &to);
		fix->text = text_of(ctx, "moves these %d threads to %s", ++moved,
				    format_cpus(&to).text);
	}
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
		"the whole process does nothing until it is continued";
}

void fix_isolate_core(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	struct cpuset rest = cpuset_difference(&machine->online, &machine->isolated);

	cpuset_subtract(&rest, &ctx->finding->cpus);
	if (cpuset_has(&machine->unbalanced, ctx->cpu) || cpuset_empty(&rest) || !ctx->cpu)
		return;
	fix_boot(ctx, "isolcpus", isolation_list(ctx),
		 "the scheduler then puts no task there that was not pinned there");
}

void fix_unbound_work(struct finding_ctx *ctx, const char *verb, const struct cpuset *to)
{
	if (cpuset_empty(to))
		return;
	add_fix(ctx, "%s unbound work to %s", verb, format_cpus(to).text);
	change_file(ctx, WORKQUEUE_MASK, report_cpu_mask(ctx->report, to),
		    setting_value(ctx, WORKQUEUE_MASK));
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
