// SPDX-License-Identifier: GPL-2.0-only
/* Interrupts, and the work that follows them, on the protected cores. */
#include "audit.h"

#define MOST_NAMED 3
#define MOST_IN_COMMAND 8

static bool lands_on_protected(const struct finding_ctx *ctx, const struct irq *irq)
{
	return irq && irq_is_device(irq) && !irq->tied &&
	       cpuset_intersects(irq_targets(irq), &ctx->protect) &&
	       !irq_is_expected(ctx->evidence, irq);
}

/* Opens a finding if any such IRQs are aimed at protected CPUs, and returns them, busiest first. */
static flow_vec report_aimed_irqs(struct finding_ctx *ctx, bool movable)
{
	flow_vec irqs = device_flows(ctx->machine);
	struct cpuset cpus = { 0 };
	size_t count = 0;

	vec_for_each(each, &irqs) {
		if (irq_is_movable(each->irq) != movable || !lands_on_protected(ctx, each->irq))
			continue;
		irqs.items[count++] = *each;
		cpuset_or(&cpus, irq_targets(each->irq));
	}
	irqs.len = count;
	if (!count)
		return irqs;
	cpuset_and(&cpus, &ctx->protect);
	audit_found(ctx, &cpus, NULL, "%s %s IRQ%s aimed there%s %d (%s), %s",
		    format_count(count).text, movable ? "device" : "kernel-managed",
		    count > 1 ? "s are" : " is", count > 1 ? "; the busiest is" : ":",
		    irqs.items->irq->number, irqs.items->irq->name,
		    format_flow(ctx->machine, irqs.items->count).text);
	for (size_t i = 0; i < count && i < MOST_NAMED; i++) {
		const struct irq *irq = irqs.items[i].irq;

		step_at(ctx,
			text_of(ctx, "/proc/irq/%d/%s_affinity_list", irq->number,
				cpuset_empty(&irq->effective) ? "smp" : "effective"),
			report_cpu_list(ctx->report, irq_targets(irq)), "IRQ %d (%s)", irq->number,
			irq->name);
	}
	return irqs;
}

void check_irq_affinity(struct finding_ctx *ctx)
{
	flow_vec irqs __autofree = report_aimed_irqs(ctx, true);

	if (irqs.len && irqs.len <= MOST_IN_COMMAND) {
		add_fix(ctx, "%s", "")->join = JOIN_IRQS;
		vec_for_each(each, &irqs)
			change_irq(ctx, each->irq->number, each->irq->name, &ctx->housekeeping,
				   &each->irq->affinity);
	}
	if (irqs.len)
		add_fix(ctx,
			"`corenoise plan` writes a script that moves them, by load and by node");
}

void check_managed_irqs(struct finding_ctx *ctx)
{
	const struct boot_line *boot = &ctx->machine->boot;
	flow_vec irqs __autofree = { 0 };

	/* With the flag, what is left fires only when the core itself submits I/O. */
	if (boot->isolates_managed_irq && cpuset_subset(&ctx->protect, &boot->isolcpus))
		return;
	irqs = report_aimed_irqs(ctx, false);
	if (!irqs.len)
		return;
	ctx->finding->inferred = irqs.items->irq->managed == PROBABLY;
	vec_for_each(each, &irqs) {
		if (!managed_flag_would_move(ctx, each->irq))
			continue;
		add_fix(ctx, "a queue then interrupts these CPUs only for their own I/O");
		change_boot_list(ctx, "isolcpus", "managed_irq", &ctx->protect);
		break;
	}
	add_fix(ctx,
		"do these devices' I/O from housekeeping cores: a queue interrupts the CPUs that use it");
	remark(ctx, "The affinity of a managed IRQ cannot be written.");
}

void check_irqbalance(struct finding_ctx *ctx)
{
	const struct irqbalance *daemon = &ctx->machine->irqbalance;
	struct cpuset open = protected_outside(ctx, &daemon->banned);

	if (!daemon->running || cpuset_empty(&open))
		return;
	audit_found(ctx, &open, NULL,
		    "irqbalance (%d) is running, and may move IRQs there at any time", daemon->pid);
	if (daemon->config_path) {
		add_fix(ctx, "ban these CPUs too");
		change(ctx, SET_IRQBALANCE_BAN, daemon->config_path, irqbalance_ban(ctx),
		       report_cpu_mask(ctx->report, &daemon->banned));
	} else {
		add_fix(ctx, "set IRQBALANCE_BANNED_CPUS=%s in its environment, and restart it",
			irqbalance_ban(ctx));
	}
	add_fix(ctx, "stop it");
	change(ctx, SET_SERVICE, "irqbalance", "stop", "start")->risk =
		"nothing will spread the interrupts of the other CPUs";
}

void check_rq_affinity(struct finding_ctx *ctx)
{
	vec_for_each(disk, &ctx->machine->disks) {
		const struct irq *irq = NULL;
		struct cpuset cpus;
		const char *path, *value = disk->rq_affinity ? "1" : "0";

		vec_for_each(number, &disk->irqs)
			if (lands_on_protected(ctx, machine_irq(ctx->machine, *number)))
				irq = machine_irq(ctx->machine, *number);
		/* With a queue for each CPU, a core completes only its own I/O. */
		if (!irq || disk->queues.len > 1 ||
		    (disk->rq_affinity != 0 && disk->rq_affinity != 1))
			continue;
		cpus = protected_in(ctx, irq_targets(irq));
		path = text_of(ctx, "/sys/block/%s/queue/rq_affinity", disk->name);
		audit_found(
			ctx, &cpus, disk->name,
			"IRQ %d is aimed there, so other CPUs' I/O to %s can be completed there too",
			irq->number, disk->name);
		step_at(ctx, path, value, "where completions run");
		add_fix(ctx, "complete I/O where it was submitted; the IRQ stays");
		change_file(ctx, path, "2", value)->risk =
			"each completion then costs the submitter an IPI; moving the IRQ is better";
	}
}

/* Only RPS: XPS chooses a queue for the sender, and sends no work anywhere. */
static bool steers_to_protected(const struct finding_ctx *ctx, const struct nic_queue *queue)
{
	return starts_with(queue->name, "rx") &&
	       cpuset_intersects(&queue->steered_to, &ctx->protect);
}

static void check_nic_steering(struct finding_ctx *ctx, const struct nic *nic)
{
	const struct nic_queue *first = NULL;
	struct cpuset cpus = { 0 };

	vec_for_each(queue, &nic->queues) {
		if (!steers_to_protected(ctx, queue))
			continue;
		first = first ?: queue;
		cpuset_or(&cpus, &queue->steered_to);
	}
	if (!first)
		return;
	cpuset_and(&cpus, &ctx->protect);
	audit_found(ctx, &cpus, nic->name,
		    "RPS hands packets from %s to these CPUs, with an IPI and a NET_RX softirq",
		    nic->name);
	step(ctx, "%s is steered to %s", first->path, format_cpus(&first->steered_to).text);
	add_fix(ctx, "steer them elsewhere")->join = JOIN_APART;
	vec_for_each(queue, &nic->queues)
		if (steers_to_protected(ctx, queue))
			change_to_housekeeping(ctx, queue->path, &queue->steered_to,
					       report_cpu_mask(ctx->report, &queue->steered_to));
}

void check_packet_steering(struct finding_ctx *ctx)
{
	vec_for_each(nic, &ctx->machine->nics)
		check_nic_steering(ctx, nic);
}

/* How a driver lets its queues be counted and changed. The last row is for any other. */
static const struct channel_driver {
	const char *name;
	enum fix_kind kind;
	const char *advice; /* in place of a command */
	const char *note;
	bool doubles; /* before 6.1 it has a second set of receive queues, for XSK */
} channel_drivers[] = {
	{ "sfc*", .advice = "load the sfc module with rss_cpus=" },
	{ "mlx4*", .kind = SET_NIC_RX_CHANNELS },
	{ "mlx5*", SET_NIC_CHANNELS, .doubles = true },
	{ "ice", SET_NIC_CHANNELS,
	  .note = "ice refuses this while RDMA is active: unload irdma first." },
	{ "*", .kind = SET_NIC_CHANNELS },
};

static void check_channels(struct finding_ctx *ctx, const struct nic *nic)
{
	const struct channel_driver *driver = channel_drivers;
	int room = cpuset_count(&ctx->housekeeping), queues = 0, landing = 0;
	bool is_doubled;

	while (!matches(driver->name, nic->driver ?: ""))
		driver++;
	vec_for_each(queue, &nic->queues)
		queues += starts_with(queue->name, "rx");
	vec_for_each(number, &nic->irqs)
		landing += lands_on_protected(ctx, machine_irq(ctx->machine, *number));
	is_doubled = driver->doubles && kernel_is_before(ctx->machine, 6, 1) && !(queues % 2);
	queues >>= is_doubled;
	if (queues <= room || !landing)
		return;
	audit_found(
		ctx, NULL, nic->name,
		"%s has %d queues for %d housekeeping CPUs, and some interrupt the protected ones",
		nic->name, queues, room);
	if (driver->advice) {
		add_fix(ctx, "%s%d", driver->advice, room);
		return;
	}
	add_fix(ctx, "use fewer");
	change(ctx, driver->kind, nic->name, text_of(ctx, "%d", room),
	       is_doubled ? NULL : text_of(ctx, "%d", queues))
		->risk = "the link drops for a moment, and the IRQs are set up afresh";
	if (driver->note)
		remark(ctx, "%s", driver->note);
	if (is_doubled)
		remark(ctx, "Note the present number first: `ethtool -l %s`",
		       shell_word(ctx->report, nic->name));
}

void check_nic_queues(struct finding_ctx *ctx)
{
	vec_for_each(nic, &ctx->machine->nics)
		check_channels(ctx, nic);
}
