// SPDX-License-Identifier: GPL-2.0-only
/* device-irq, softirq-noise and ksoftirqd-preemption: a device's work, and deferred work. */
#include "diagnosis/fixes/common.h"

/* Interrupts that each CPU has its own of, so that only their cause can go. */
static const struct {
	const char *name, *advice;
} per_cpu_handlers[] = {
	{ "arm?(_spe)[-_]pmu",
	  "stop what samples this core: a profiler, or the hard-lockup detector" },
	{ "@(vgic|kvm guest ?timer)", "keep the threads of virtual machines off this core" },
};

static bool fix_tied_irq(struct finding_ctx *ctx, int number, const char *name)
{
	const struct irq *irq = machine_irq(ctx->machine, number);

	array_for_each(handler, per_cpu_handlers) {
		if (name && matches(handler->name, name)) {
			add_fix(ctx, "%s", handler->advice);
			return true;
		}
	}
	if (!irq || !irq->tied)
		return false;
	add_fix(ctx, "leave its device idle, or use another core: the kernel cannot move this IRQ");
	return true;
}

static void fix_irq(struct finding_ctx *ctx, int irq, const char *name)
{
	if (fix_tied_irq(ctx, irq, name) || irq < 0 || fix_move_irq(ctx, irq, name) ||
	    !irq_is_managed(ctx->machine, irq, name))
		return;
	add_fix(ctx,
		"do this device's I/O from housekeeping cores only: a queue interrupts the CPUs that use it");
	fix_managed_irq(ctx, irq);
}

void explain_device_irq(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const char *irq = irq_text(ctx, key->irq, key->handler), *softirq = NULL;
	const struct cause_key *raiser = key;

	vec_for_each_ptr(cause, &ctx->group->causes) {
		raiser = &cause->key;
		softirq = raiser->mechanism == BY_DEVICE_IRQ ? raiser->raised : NULL;
		if (softirq)
			break;
	}
	blame(ctx, &key->displacer, ctx->cpu);
	summarise(ctx, "%s lands on %s", irq, where_text(ctx));
	step_irq_delivery(ctx, key->irq, key->handler, ctx->cpu);
	step(ctx, "its %s%s run%s ahead of %s",
	     key->displacer.tid ? text_of(ctx, "thread %s", format_who(&key->displacer).text)
				: "handler",
	     softirq ? text_of(ctx, " and the %s softirq", softirq) : "", softirq ? "" : "s",
	     victim_text(ctx));
	fix_irq(ctx, key->irq, key->handler);
	if (!ctx->finding->expected && key->irq >= 0 && ctx->finding->severity && softirq &&
	    cause_softirq(raiser) == SOFTIRQ_NET_RX)
		remark(ctx, "If this is the application's own input, say so with --expect irq:%d.",
		       key->irq);
}

static void fix_packet_steering(struct finding_ctx *ctx)
{
	struct cpuset spared = protected_and_here(ctx);
	size_t queues = 0;

	vec_for_each(nic, &ctx->machine->nics) {
		vec_for_each(queue, &nic->queues) {
			struct cpuset rest = queue->steered_to;
			const char *old;

			if (!starts_with(queue->name, "rx-") ||
			    !cpuset_intersects(&rest, &ctx->finding->cpus))
				continue;
			old = report_cpu_mask(ctx->report, &rest);
			cpuset_subtract(&rest, &spared);
			if (!queues++) {
				step_at(ctx, queue->path, old, "RPS steers the packets of %s to %s",
					nic->name, where_text(ctx));
				add_fix(ctx, "takes %s out of RPS", format_cpus(&spared).text);
			}
			change_mask(ctx, queue->path, &rest, old);
		}
	}
}

static void fix_by_softirq(struct finding_ctx *ctx, enum softirq softirq)
{
	if (softirq == SOFTIRQ_RCU)
		fix_offload_rcu(ctx, "threads on other cores then run its RCU callbacks");
	else if (softirq == SOFTIRQ_SCHED)
		fix_isolate_core(ctx);
	else if (softirq == SOFTIRQ_NET_RX && !ctx->finding->fixes.len)
		add_fix(ctx,
			"keep %s out of the NIC's IRQ affinity and out of /sys/class/net/*/queues/*/rps_cpus",
			where_text(ctx));
	else if (softirq == SOFTIRQ_BLOCK && !ctx->finding->fixes.len)
		add_fix(ctx, "keep the disk's IRQ, and the tasks that use the disk, off %s",
			where_text(ctx));
}

/* The steps from whatever raised a softirq to this CPU, and the fixes that go with them. */
static void explain_raising(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const struct origin *origin = &key->origin;
	const char *softirq =
		key->softirq ? text_of(ctx, "the %s softirq", key->softirq) : "softirq work";
	const char *raiser = origin->kind == ORIGIN_IPI ? NULL : origin_text(ctx, origin);

	blame_origin(ctx, origin);
	if (key->flags & CAUSE_VIA_IPI)
		step(ctx, "%s sends an IPI that raises %s", raiser ?: "another CPU", softirq);
	else if (key->irq >= 0)
		step_irq_delivery(ctx, key->irq, origin->kind == ORIGIN_IRQ ? origin->name : NULL,
				  ctx->cpu);
	else if (raiser && key->softirq)
		step(ctx, "%s raises %s", raiser, softirq);
	else if (key->mechanism == BY_KSOFTIRQD)
		step(ctx, "softirq work is left over on %s, so ksoftirqd is woken",
		     where_text(ctx));

	if (cause_softirq(key) == SOFTIRQ_NET_RX && key->irq < 0)
		fix_packet_steering(ctx);
	fix_irq(ctx, key->irq, origin->name);
	if (origin->task.tid && origin->task.tid == ctx->finding->victim.tid)
		add_fix(ctx,
			"make the system calls that raise it from a thread on a housekeeping core");
	else if (origin->kind == ORIGIN_TASK && origin->cpu == ctx->cpu)
		fix_move_away(ctx, &origin->task);
	fix_by_softirq(ctx, cause_softirq(key));
	known_fix(ctx, known_find(KNOWN_TIMER, key->function));
}

void explain_softirq(struct finding_ctx *ctx)
{
	const char *softirq = ctx->key->softirq ?: "unnamed";

	summarise(ctx, "The %s softirq runs on %s", softirq, where_text(ctx));
	explain_raising(ctx);
	step(ctx, "the %s softirq runs on %s, ahead of %s", softirq, where_text(ctx),
	     victim_text(ctx));
	if (!is_timed(ctx->group->lead))
		remark_how_to_trace(ctx, "what raises it");
}

void explain_ksoftirqd(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const char *work =
		key->softirq ? text_of(ctx, "the %s softirq", key->softirq) : "deferred softirqs";

	blame(ctx, &key->displacer, ctx->cpu);
	summarise(ctx, "%s displaces %s to run %s", format_who(&key->displacer).text,
		  victim_text(ctx), work);
	explain_raising(ctx);
	step(ctx, "%s takes %s from %s to run %s%s", format_who(&key->displacer).text,
	     where_text(ctx), victim_text(ctx), work,
	     key->function ? text_of(ctx, ", for the timer %s", key->function) : "");
	if (key->softirq)
		return;
	add_fix(ctx,
		"keep device IRQs, RPS and disk completions off %s; /proc/softirqs shows which of them it gets",
		where_text(ctx));
	remark_how_to_trace(ctx, "which softirq it is, and what raises it");
}
