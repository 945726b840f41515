// SPDX-License-Identifier: GPL-2.0-only
/* block-completion: where a disk's completions land, why, and where each fix would send them. */
#include "diagnosis/fixes/common.h"

/* The route of a request. What is unknown is NULL, -1 or NO_CPU. */
struct route {
	const struct disk *disk;
	const char *name, *rq_path;
	int rq_affinity;
	int irq, irq_cpu, submit_cpu;
	const char *irq_name;
};

const struct disk *disk_of(const struct machine *machine, const struct cause_key *key)
{
	const struct disk *found = NULL;

	if (key->dev)
		return machine_disk(machine, key->dev);
	vec_for_each(disk, &machine->disks) {
		if (!device_has_irq(&disk->irqs, key->irq))
			continue;
		/* A controller with several disks does not say which. */
		if (found)
			return NULL;
		found = disk;
	}
	return found;
}

/* The disk's interrupt that serves the submitter, from the machine's tables. */
static void look_up_irq(const struct machine *machine, struct route *route)
{
	vec_for_each(number, &route->disk->irqs) {
		const struct irq *irq = machine_irq(machine, *number);

		if (!irq ||
		    (route->disk->irqs.len > 1 &&
		     (irq->managed == NO || !cpuset_has(&irq->affinity, route->submit_cpu))))
			continue;
		route->irq = irq->number;
		route->irq_name = irq->name;
		route->irq_cpu = cpuset_first(&irq->effective);
	}
}

/* Under NVMe multipath the queues, and rq_affinity, are those of a hidden disk beside it. */
static const struct disk *disk_with_queues(const struct machine *machine, const struct disk *disk,
					   int irq)
{
	vec_for_each(other, &machine->disks)
		if (!disk->queues.len && other->queues.len && !other->dev &&
		    int_vec_has(&other->irqs, irq))
			return other;
	return disk;
}

static struct route find_route(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;
	const struct origin *origin = &key->origin;
	struct route route = {
		.disk = disk_of(ctx->machine, key),
		.name = key->dev ? text_of(ctx, "disk %u:%u", key->dev >> 20, key->dev & 0xfffff)
				 : "a disk",
		.rq_affinity = -1,
		.irq = -1,
		.irq_cpu = NO_CPU,
		.submit_cpu = key->submitter.kind == ORIGIN_UNKNOWN ? NO_CPU : key->submitter.cpu,
	};

	if (route.disk) {
		route.name = route.disk->name;
		route.disk = disk_with_queues(ctx->machine, route.disk,
					      key->irq >= 0 ? key->irq : origin->irq);
		route.rq_affinity = route.disk->rq_affinity;
		route.rq_path = text_of(ctx, "/sys/block/%s/queue/rq_affinity", route.disk->name);
	}
	if (key->mechanism == BY_DEVICE_IRQ) {
		route.irq = key->irq;
		route.irq_name = key->handler;
		route.irq_cpu = ctx->cpu;
	} else if (origin->kind != ORIGIN_UNKNOWN && origin->irq >= 0) {
		route.irq = origin->irq;
		route.irq_name = origin->kind == ORIGIN_IRQ ? origin->name : NULL;
		route.irq_cpu = origin->cpu;
	} else if (route.disk) {
		look_up_irq(ctx->machine, &route);
	}
	return route;
}

static bool is_first_core_rule(const struct finding_ctx *ctx, const struct route *route)
{
	const struct cpu *submitter = machine_cpu(ctx->machine, route->submit_cpu);
	const struct cpu *here = machine_cpu(ctx->machine, ctx->cpu);

	if (route->irq_cpu == ctx->cpu || route->submit_cpu == ctx->cpu ||
	    route->rq_affinity == 0 || route->rq_affinity == 2)
		return false;
	if (completes_on_first_core(ctx->machine))
		return !here || here->socket_leader < 0 || here->socket_leader == ctx->cpu;
	/* Only before 3.4 could a completion go to a CPU with neither IRQ nor submitter. */
	return !ctx->machine->kernel && route->irq_cpu != NO_CPU && route->submit_cpu != NO_CPU &&
	       (!submitter || submitter->socket_leader == ctx->cpu);
}

static void explain_route(struct finding_ctx *ctx, const struct route *route)
{
	const struct cause_key *key = ctx->key;
	const char *submitter = origin_text(ctx, &key->submitter);
	const char *rq = route->rq_affinity < 0 ? NULL : text_of(ctx, "%d", route->rq_affinity);
	const char *how =
		key->displacer.tid ? "its thread"
		: key->mechanism != BY_DEVICE_IRQ || key->raised || !is_timed(ctx->group->lead)
			? "the BLOCK softirq"
			: "its handler";

	if (submitter) {
		ctx->finding->action = key->flags & CAUSE_WRITE ? "disk-write" : "disk-read";
		ctx->finding->action_text =
			text_of(ctx, "%s %s", key->flags & CAUSE_WRITE ? "writes to" : "reads from",
				route->name);
		step(ctx, "%s %s", submitter, ctx->finding->action_text);
	}
	if (route->irq_cpu != NO_CPU)
		step_irq_delivery(ctx, route->irq, route->irq_name, route->irq_cpu);
	if (route->irq_cpu == ctx->cpu)
		step_at(ctx, route->rq_path, rq, "the completion runs there, in %s", how);
	else if (is_first_core_rule(ctx, route))
		step_at(ctx, route->rq_path, rq,
			"this old kernel sends the completion to the first core of the "
			"submitter's socket, CPU %d",
			ctx->cpu);
	else if (key->flags & CAUSE_VIA_IPI)
		step_at(ctx, route->rq_path, rq, "an IPI hands the completion to CPU %d, %s",
			ctx->cpu,
			route->submit_cpu == ctx->cpu ? "which submitted it"
						      : "because of rq_affinity");
	else
		step(ctx,
		     "the BLOCK softirq runs on CPU %d: the disk's IRQ lands there, or rq_affinity sends it",
		     ctx->cpu);
}

static void check_prediction(struct finding_ctx *ctx, const struct route *route)
{
	int predicted =
		completion_cpu(ctx->machine, route->rq_affinity, route->irq_cpu, route->submit_cpu);

	if (predicted == NO_CPU || route->irq_cpu == NO_CPU || route->submit_cpu == NO_CPU)
		return;
	if (predicted == ctx->cpu)
		remark(ctx,
		       "That is as predicted for rq_affinity %d and %zu queue%s, with the IRQ on CPU %d and the "
		       "submitter on CPU %d.",
		       route->rq_affinity, route->disk ? route->disk->queues.len : 1,
		       !route->disk || route->disk->queues.len == 1 ? "" : "s", route->irq_cpu,
		       route->submit_cpu);
	else
		remark(ctx,
		       "By rq_affinity %d the work should land on CPU %d, but it was seen here. Another task may "
		       "submit too, or a setting changed during the run.",
		       route->rq_affinity, predicted);
}

static void change_rq_affinity(struct finding_ctx *ctx, const struct route *route, int value)
{
	change_file(ctx, route->rq_path, text_of(ctx, "%d", value),
		    text_of(ctx, "%d", route->rq_affinity));
}

static void fix_rq_affinity(struct finding_ctx *ctx, const struct route *route, int value,
			    const char *effect)
{
	if (route->rq_affinity < 0) {
		add_fix(ctx, "write %d to the disk's /sys/block/*/queue/rq_affinity: it %s", value,
			effect);
		return;
	}
	add_fix(ctx, "%s", effect);
	change_rq_affinity(ctx, route, value);
}

static const char *submitter_cpu_text(struct finding_ctx *ctx, const struct route *route)
{
	return route->submit_cpu == NO_CPU ? "the submitter's CPU"
					   : text_of(ctx, "CPU %d", route->submit_cpu);
}

static void fix_irq_here(struct finding_ctx *ctx, const struct route *route)
{
	const struct irq *irq = machine_irq(ctx->machine, route->irq);
	struct cpuset to = housekeeping_for(ctx, irq ? irq->node : -1);
	struct fix *move = fix_move_irq(ctx, route->irq, route->irq_name);
	int lands = completion_cpu(ctx->machine, route->rq_affinity, cpuset_first(&to),
				   route->submit_cpu);

	if (move && lands == ctx->cpu && route->rq_affinity >= 0) {
		/* With the IRQ gone, blk_mq_complete_request() would send the work back. */
		change_rq_affinity(ctx, route, 0);
		move->text = text_of(ctx, "moves the IRQ to %s, and keeps the completions there",
				     format_cpus(&to).text);
	} else if (move && lands != NO_CPU) {
		move->text = text_of(ctx, "%s; the completions %s", move->text,
				     cpuset_has(&to, lands) ? "go with it"
							    : text_of(ctx, "go to CPU %d", lands));
	}
	if (route->rq_affinity != 2 && route->submit_cpu != ctx->cpu &&
	    !irqs_are_threaded(ctx->machine))
		fix_rq_affinity(ctx, route, 2,
				text_of(ctx, "moves the completions to %s; the IRQ stays",
					submitter_cpu_text(ctx, route)));
}

static void fix_submitter(struct finding_ctx *ctx, const struct route *route)
{
	const struct who *who = &ctx->key->submitter.task;

	if (route->submit_cpu != ctx->cpu)
		return;
	if (who->tid == ctx->finding->victim.tid || !fix_move_away(ctx, who))
		add_fix(ctx, "do the disk I/O from a thread on a housekeeping core");
}

static void fix_route(struct finding_ctx *ctx, const struct route *route)
{
	const struct irq *irq = machine_irq(ctx->machine, route->irq);
	bool managed = route->irq >= 0 && !(irq && irq->tied) &&
		       irq_is_managed(ctx->machine, route->irq, route->irq_name);

	if (route->irq_cpu == ctx->cpu) {
		fix_irq_here(ctx, route);
	} else if (route->submit_cpu == ctx->cpu) {
		fix_rq_affinity(ctx, route, 0,
				route->irq_cpu == NO_CPU
					? "leaves the completions where the IRQ lands"
					: text_of(ctx,
						  "leaves the completions on CPU %d, with the IRQ",
						  route->irq_cpu));
	} else {
		if (route->irq_cpu == NO_CPU && !(ctx->key->flags & CAUSE_VIA_IPI))
			add_fix(ctx,
				"if /proc/interrupts shows the disk's IRQ on CPU %d, move it to a housekeeping core",
				ctx->cpu);
		if (route->rq_affinity != 2)
			fix_rq_affinity(ctx, route, 2,
					text_of(ctx, "moves the completions to %s",
						submitter_cpu_text(ctx, route)));
	}
	fix_submitter(ctx, route);
	if (managed && route->irq_cpu == ctx->cpu)
		fix_managed_irq(ctx, route->irq);
	if (!ctx->finding->fixes.len)
		add_fix(ctx, "submit no disk I/O from %s", where_text(ctx));
}

void explain_block(struct finding_ctx *ctx)
{
	const struct origin *submitter = &ctx->key->submitter;
	struct route route = find_route(ctx);
	const char *with =
		route.irq_cpu == ctx->cpu
			? text_of(ctx, ", with %s", irq_text(ctx, route.irq, route.irq_name))
			: "";

	blame_origin(ctx, submitter);
	/* The flusher that a process woke is no more than the way to the disk. */
	if (submitter->starter.tid != submitter->task.tid)
		blame(ctx, &submitter->starter, NO_CPU);
	explain_route(ctx, &route);
	if (ctx->finding->culprit.tid)
		summarise(ctx, "%s %s, and the completions land on %s%s",
			  format_who(&ctx->finding->culprit).text, ctx->finding->action_text,
			  where_text(ctx), with);
	else
		summarise(ctx, "Completions of %s land on %s%s", route.name, where_text(ctx), with);
	fix_route(ctx, &route);
	check_prediction(ctx, &route);
	remark_other_origins(ctx);
	if (route.submit_cpu == NO_CPU)
		remark_how_to_trace(ctx, route.disk ? "who submits the requests"
						    : "the disk, and who submits the requests");
}
