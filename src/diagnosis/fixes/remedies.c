// SPDX-License-Identifier: GPL-2.0-only
#include "remedies.h"

#define FIXES(inquiry) (&(inquiry)->finding->fixes)

struct cpuset spare_cpus(const struct inquiry *inquiry, int node)
{
	struct cpuset protect = inquiry->evidence->focus.strict, spare, near = { 0 };

	cpuset_or(&protect, &inquiry->finding->cpus);
	spare = machine_housekeeping(inquiry->machine, &protect);
	/* With every CPU to protect, or none known, any other CPU is better than this one. */
	if (cpuset_empty(&inquiry->machine->online))
		spare = cpuset_of(cpuset_has(&inquiry->finding->cpus, 0) ? 1 : 0);
	else if (cpuset_subset(&spare, &inquiry->finding->cpus))
		spare = inquiry->machine->online;
	cpuset_subtract(&spare, &inquiry->finding->cpus);
	for_each_cpu(number, &spare) {
		const struct cpu *cpu = machine_cpu(inquiry->machine, number);

		if (cpu && node >= 0 && cpu->node == node)
			cpuset_add(&near, number);
	}
	return cpuset_empty(&near) ? spare : near;
}

bool irq_is_managed(const struct machine *machine, int number, const char *name)
{
	const struct irq *irq = machine_irq(machine, number);

	return irq ? !irq_is_movable(irq) : irq_name_looks_managed(name);
}

static void remark_on_irqbalance(struct inquiry *inquiry, int irq)
{
	const struct irqbalance *daemon = &inquiry->machine->irqbalance;
	struct cpuset ban = inquiry->evidence->focus.strict;

	cpuset_or(&ban, &inquiry->finding->cpus);
	if (!daemon->running || cpuset_subset(&inquiry->finding->cpus, &daemon->banned))
		return;
	remark(inquiry,
	       "irqbalance is running and may move IRQ %d back: set IRQBALANCE_BANNED_CPULIST=%s in %s and "
	       "restart it, or run `systemctl stop irqbalance`.",
	       irq, report_cpu_list(inquiry->report, &ban),
	       daemon->config_path ?: "its configuration");
}

struct fix *fix_move_irq(struct inquiry *inquiry, int number, const char *name)
{
	const struct irq *irq = machine_irq(inquiry->machine, number);
	struct cpuset to = spare_cpus(inquiry, irq ? irq->node : -1);
	/* All that a trace shows of the old mask is this CPU. */
	struct cpuset old =
		irq && !cpuset_empty(&irq->affinity) ? irq->affinity : cpuset_of(inquiry->cpu);

	if (number < 0 || cpuset_empty(&to) || irq_is_managed(inquiry->machine, number, name))
		return NULL;
	remark_on_irqbalance(inquiry, number);
	return finding_fix_write(
		inquiry->report, inquiry->finding,
		text_of(inquiry, "moves IRQ %d to %s", number, format_cpus(&to).text),
		text_of(inquiry, "/proc/irq/%d/smp_affinity_list", number),
		report_cpu_list(inquiry->report, &to), report_cpu_list(inquiry->report, &old));
}

const char *isolation_list(struct inquiry *inquiry)
{
	struct cpuset cpus = inquiry->machine->isolated;

	cpuset_or(&cpus, &inquiry->finding->cpus);
	return report_cpu_list(inquiry->report, &cpus);
}

void fix_managed_irq(struct inquiry *inquiry, int number)
{
	const struct irq *irq = machine_irq(inquiry->machine, number);
	const struct boot_line *boot = &inquiry->machine->boot;

	remark(inquiry,
	       "IRQ %d is %s managed IRQ: the kernel ties it to its queue's CPUs, and refuses to move it.",
	       number, irq && irq->managed == YES ? "a" : "by its name a");
	if (!irq || cpuset_subset(&irq->affinity, &inquiry->machine->isolated) ||
	    cpuset_count(&irq->affinity) == 1 ||
	    (boot->isolates_managed_irq && cpuset_has(&boot->isolcpus, inquiry->cpu)))
		return;
	finding_fix_boot(
		inquiry->report, inquiry->finding,
		text_of(inquiry, "isolcpus=managed_irq,domain,%s", isolation_list(inquiry)),
		"the queue then interrupts its housekeeping CPUs");
}

struct fix *fix_move_thread(struct inquiry *inquiry, const struct who *who, const struct cpuset *to)
{
	const struct thread *thread = thread_of(inquiry->machine, who);
	const char *text =
		text_of(inquiry, "moves %s to %s", format_who(who).text, format_cpus(to).text);
	const char *list = report_cpu_list(inquiry->report, to);

	if (!who->tid || cpuset_empty(to) || (thread && thread->bound))
		return NULL;
	/* It has exited, or the id is only a trace's. */
	if (!thread || cpuset_empty(&thread->affinity))
		return advise(inquiry, "keep %s on other cores: start it under `taskset -c %s`",
			      who->comm ?: "it", list);
	return finding_fix(inquiry->finding, text,
			   text_of(inquiry, "taskset -pc %s %d", list, who->tid),
			   text_of(inquiry, "taskset -pc %s %d",
				   report_cpu_list(inquiry->report, &thread->affinity), who->tid));
}

void fix_stop_process(struct inquiry *inquiry, const struct who *who, const char *activity)
{
	const struct thread *thread = thread_of(inquiry->machine, who);

	if (!thread || thread->kernel || thread->pid == 1)
		return;
	vec_for_each(victim, &inquiry->evidence->focus.victims)
		if (victim->who.pid == thread->pid)
			return;
	finding_fix(inquiry->finding,
		    text_of(inquiry, "pauses %s, and so its %s", format_who(who).text, activity),
		    text_of(inquiry, "kill -STOP %d", thread->pid),
		    text_of(inquiry, "kill -CONT %d", thread->pid))
		->risk = "the whole process does nothing until it is continued";
}

void fix_isolate_core(struct inquiry *inquiry)
{
	const struct machine *machine = inquiry->machine;
	struct cpuset rest = machine->online;

	cpuset_subtract(&rest, &machine->isolated);
	cpuset_subtract(&rest, &inquiry->finding->cpus);
	if (cpuset_has(&machine->domain_isolated, inquiry->cpu) ||
	    cpuset_has(&machine->partition_isolated, inquiry->cpu) || cpuset_empty(&rest) ||
	    !inquiry->cpu)
		return;
	finding_fix_boot(inquiry->report, inquiry->finding,
			 text_of(inquiry, "isolcpus=%s", isolation_list(inquiry)),
			 "the scheduler then puts no task there that was not pinned there");
}

struct fix *fix_write_mask(struct inquiry *inquiry, const char *text, const char *path,
			   const struct cpuset *cpus)
{
	struct strbuf mask = { 0 };

	strbuf_add_cpu_mask(&mask, cpus);
	return finding_fix_write(inquiry->report, inquiry->finding, text, path,
				 pool_adopt(&inquiry->report->pool, strbuf_take(&mask)),
				 machine_setting(inquiry->machine, path));
}

void fix_combine(struct inquiry *inquiry, const char *text)
{
	struct fix *second = &FIXES(inquiry)->items[--FIXES(inquiry)->len], *first = second - 1;

	first->text = text;
	first->command = text_of(inquiry, "%s && %s", first->command, second->command);
	first->undo = first->undo && second->undo
			      ? text_of(inquiry, "%s && %s", second->undo, first->undo)
			      : NULL;
}
