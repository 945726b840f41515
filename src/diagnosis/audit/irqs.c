// SPDX-License-Identifier: GPL-2.0-only
/* Interrupts, and the work that follows them, on the protected cores. */
#include <corenoise/diagnosis/expected.h>

#include "audit.h"

#define MOST_NAMED 3
#define MOST_IN_COMMAND 8

struct landings {
	flow_vec irqs; /* busiest first */
	struct cpuset cpus;
};

static bool lands_on_protected(const struct auditor *auditor, const struct irq *irq)
{
	return irq && irq_is_device(irq) &&
	       cpuset_intersects(irq_targets(irq), &auditor->protect) &&
	       !irq_is_expected(auditor->report->evidence, irq);
}

static void find_landings(const struct auditor *auditor, bool movable, struct landings *landings)
{
	flow_vec flows = device_flows(auditor->machine);

	*landings = (struct landings){ 0 };
	vec_for_each(flow, &flows) {
		if (irq_is_movable(flow->irq) != movable || !lands_on_protected(auditor, flow->irq))
			continue;
		*vec_push(&landings->irqs) = *flow;
		cpuset_or(&landings->cpus, irq_targets(flow->irq));
	}
	cpuset_and(&landings->cpus, &auditor->protect);
	vec_free(&flows);
}

static struct finding *report_landings(struct auditor *auditor, const struct landings *landings,
				       const char *kind)
{
	struct report *report = auditor->report;
	const struct irq_flow *busiest = landings->irqs.items;
	size_t count = landings->irqs.len;
	struct finding *finding =
		audit_found(auditor, &landings->cpus, NULL, "%s %s IRQ%s aimed there%s %d (%s), %s",
			    format_count(count).text, kind, count > 1 ? "s are" : " is",
			    count > 1 ? "; the busiest is" : ":", busiest->irq->number,
			    busiest->irq->name, format_flow(auditor->machine, busiest->count).text);

	for (size_t i = 0; i < count && i < MOST_NAMED; i++) {
		const struct irq *irq = busiest[i].irq;

		finding_link(finding, report_text(report, "IRQ %d (%s)", irq->number, irq->name),
			     report_text(report, "/proc/irq/%d/%s_affinity_list", irq->number,
					 cpuset_empty(&irq->effective) ? "smp" : "effective"),
			     report_cpu_list(report, irq_targets(irq)));
	}
	return finding;
}

static void add_move_fix(struct auditor *auditor, struct finding *finding,
			 const struct landings *landings)
{
	struct report *report = auditor->report;
	struct strbuf numbers = { 0 }, undo = { 0 };
	const char *refuge = report_cpu_list(report, &auditor->refuge), *command;

	vec_for_each(landing, &landings->irqs) {
		strbuf_separate(&numbers, " ");
		strbuf_printf(&numbers, "%d", landing->irq->number);
		strbuf_separate(&undo, "; ");
		strbuf_printf(&undo, "echo %s > /proc/irq/%d/smp_affinity_list",
			      report_cpu_list(report, &landing->irq->affinity),
			      landing->irq->number);
	}
	if (landings->irqs.len == 1)
		command = report_text(report, "echo %s > /proc/irq/%s/smp_affinity_list", refuge,
				      numbers.text);
	else
		command = report_text(
			report,
			"for irq in %s; do echo %s > /proc/irq/$irq/smp_affinity_list; done",
			numbers.text, refuge);
	finding_fix(finding, "", command, pool_adopt(&report->pool, strbuf_take(&undo)));
	strbuf_free(&numbers);
}

void check_irq_affinity(struct auditor *auditor)
{
	struct landings landings;
	struct finding *finding;

	find_landings(auditor, true, &landings);
	if (landings.irqs.len) {
		finding = report_landings(auditor, &landings, "device");
		if (landings.irqs.len <= MOST_IN_COMMAND)
			add_move_fix(auditor, finding, &landings);
		finding_fix(finding,
			    "`corenoise plan` writes a script that moves them, by load and by node",
			    NULL, NULL);
	}
	vec_free(&landings.irqs);
}

void check_managed_irqs(struct auditor *auditor)
{
	const struct boot_line *boot = &auditor->machine->boot;
	struct cpuset wanted = boot->isolcpus;
	struct landings landings;
	struct finding *finding;

	/* With the flag, what is left fires only when the core itself submits I/O. */
	if (boot->isolates_managed_irq && cpuset_subset(&auditor->protect, &boot->isolcpus))
		return;
	find_landings(auditor, false, &landings);
	if (landings.irqs.len) {
		finding = report_landings(auditor, &landings, "kernel-managed");
		finding->inferred = landings.irqs.items[0].irq->managed == PROBABLY;
		cpuset_or(&wanted, &auditor->protect);
		finding_fix_boot(auditor->report, finding,
				 report_text(auditor->report, "isolcpus=managed_irq,domain,%s",
					     report_cpu_list(auditor->report, &wanted)),
				 "a queue then interrupts these CPUs only for their own I/O");
		*vec_push(&finding->notes) = "The affinity of a managed IRQ cannot be written.";
	}
	vec_free(&landings.irqs);
}

void check_irqbalance(struct auditor *auditor)
{
	const struct irqbalance *daemon = &auditor->machine->irqbalance;
	struct cpuset open = protected_outside(auditor, &daemon->banned), banned = daemon->banned;
	struct finding *finding;

	if (!daemon->running || cpuset_empty(&open))
		return;
	cpuset_or(&banned, &open);
	finding = audit_found(auditor, &open, NULL,
			      "irqbalance (%d) is running, and may move IRQs there at any time",
			      daemon->pid);
	finding_fix(finding,
		    report_text(auditor->report,
				"set IRQBALANCE_BANNED_CPULIST=%s in %s, and restart it",
				report_cpu_list(auditor->report, &banned),
				daemon->config_path ?: "its configuration"),
		    NULL, NULL);
	finding_fix(finding, "stop it", "systemctl stop irqbalance", "systemctl start irqbalance")
		->risk = "nothing will spread the interrupts of the other CPUs";
}

void check_rq_affinity(struct auditor *auditor)
{
	vec_for_each(disk, &auditor->machine->disks) {
		const struct irq *irq = NULL;
		struct finding *finding;
		struct cpuset cpus;
		const char *path, *value = disk->rq_affinity ? "1" : "0";

		vec_for_each(number, &disk->irqs)
			if (lands_on_protected(auditor, machine_irq(auditor->machine, *number)))
				irq = machine_irq(auditor->machine, *number);
		/* With a queue for each CPU, a core completes only its own I/O. */
		if (!irq || disk->queues.len > 1 ||
		    (disk->rq_affinity != 0 && disk->rq_affinity != 1))
			continue;
		cpus = protected_in(auditor, irq_targets(irq));
		path = report_text(auditor->report, "/sys/block/%s/queue/rq_affinity", disk->name);
		finding = audit_found(
			auditor, &cpus, disk->name,
			"IRQ %d is aimed there, so other CPUs' I/O to %s can be completed there too",
			irq->number, disk->name);
		finding_link(finding, "where completions run", path, value);
		finding_fix_write(auditor->report, finding,
				  "complete I/O where it was submitted; the IRQ stays", path, "2",
				  value)
			->risk =
			"each completion then costs the submitter an IPI; moving the IRQ is better";
	}
}

static void check_nic_steering(struct auditor *auditor, const struct nic *nic)
{
	struct strbuf command = { 0 }, undo = { 0 };
	struct report *report = auditor->report;
	const struct nic_queue *first = NULL;
	struct cpuset cpus = { 0 };
	struct finding *finding;

	/* XPS only chooses a queue for the sender, and sends no work anywhere. */
	vec_for_each(queue, &nic->queues) {
		if (!starts_with(queue->name, "rx") ||
		    !cpuset_intersects(&queue->steered_to, &auditor->protect))
			continue;
		first = first ?: queue;
		cpuset_or(&cpus, &queue->steered_to);
		strbuf_separate(&command, "; ");
		strbuf_printf(&command, "echo %s > %s",
			      audit_safe_mask(auditor, &queue->steered_to),
			      report_shell_word(report, queue->path));
		strbuf_separate(&undo, "; ");
		strbuf_puts(&undo, "echo ");
		strbuf_add_cpu_mask(&undo, &queue->steered_to);
		strbuf_printf(&undo, " > %s", report_shell_word(report, queue->path));
	}
	if (!first)
		return;
	cpuset_and(&cpus, &auditor->protect);
	finding = audit_found(
		auditor, &cpus, nic->name,
		"RPS hands packets from %s to these CPUs, with an IPI and a NET_RX softirq",
		nic->name);
	finding_link(finding,
		     report_text(report, "%s is steered to %s", first->path,
				 format_cpus(&first->steered_to).text),
		     NULL, NULL);
	finding_fix(finding, "steer them elsewhere", pool_adopt(&report->pool, command.text),
		    pool_adopt(&report->pool, undo.text));
}

void check_packet_steering(struct auditor *auditor)
{
	vec_for_each(nic, &auditor->machine->nics)
		check_nic_steering(auditor, nic);
	audit_mask(auditor, "/proc/sys/net/core/rps_default_mask",
		   "RPS will steer the packets of new interfaces there");
}

void check_nic_queues(struct auditor *auditor)
{
	int room = cpuset_count(&auditor->refuge);

	vec_for_each(nic, &auditor->machine->nics) {
		int queues = 0, landing = 0;

		vec_for_each(queue, &nic->queues)
			queues += starts_with(queue->name, "rx");
		vec_for_each(number, &nic->irqs)
			landing +=
				lands_on_protected(auditor, machine_irq(auditor->machine, *number));
		if (queues <= room || !landing)
			continue;
		finding_fix(
			audit_found(
				auditor, NULL, nic->name,
				"%s has %d queues for %d housekeeping CPUs, and some interrupt the protected ones",
				nic->name, queues, room),
			"use fewer",
			report_text(auditor->report, "ethtool -L %s combined %d",
				    report_shell_word(auditor->report, nic->name), room),
			report_text(auditor->report, "ethtool -L %s combined %d",
				    report_shell_word(auditor->report, nic->name), queues))
			->risk = "the link drops for a moment, and the IRQs are set up afresh";
	}
}
