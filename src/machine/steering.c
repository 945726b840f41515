// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/machine/machine.h>

/* Until Linux 3.4, blk_cpu_to_group() chose the first CPU of a socket. No file shows that. */
bool completes_on_first_core(const struct machine *machine)
{
	return kernel_is_before(machine, 3, 4);
}

bool irqs_are_threaded(const struct machine *machine)
{
	return machine->preempt_rt || machine_boot_parameter(machine, "threadirqs");
}

/*
 * cpus_share_cache() compares sd_llc_id. A CPU that isolcpus kept out of every scheduler domain
 * has CPU 0's id, and one that a cpuset took out has an id of its own.
 */
static int cache_domain(const struct machine *machine, const struct cpu *cpu)
{
	if (cpuset_has(&machine->domain_isolated, cpu->number))
		return 0;
	if (cpuset_has(&machine->partition_isolated, cpu->number))
		return cpu->number;
	vec_for_each(other, &machine->cpus) {
		if (cpu->llc_leader >= 0 && other->llc_leader == cpu->llc_leader &&
		    !cpuset_has(&machine->domain_isolated, other->number) &&
		    !cpuset_has(&machine->partition_isolated, other->number))
			return other->number;
	}
	return -1;
}

int completion_cpu(const struct machine *machine, int rq_affinity, int irq_cpu, int submit_cpu)
{
	const struct cpu *irq = machine_cpu(machine, irq_cpu),
			 *submitter = machine_cpu(machine, submit_cpu);

	if (rq_affinity == 0 || irq_cpu == submit_cpu || irqs_are_threaded(machine))
		return irq_cpu;
	if (rq_affinity == 2)
		return submit_cpu;
	if (rq_affinity != 1 || !irq || !submitter)
		return NO_CPU;
	if (completes_on_first_core(machine)) {
		if (irq->socket_leader < 0)
			return NO_CPU;
		return irq->socket_leader == submitter->socket_leader ? irq_cpu
								      : submitter->socket_leader;
	}
	if (cache_domain(machine, irq) < 0 || cache_domain(machine, submitter) < 0)
		return NO_CPU;
	if (cache_domain(machine, irq) != cache_domain(machine, submitter) ||
	    irq->capacity != submitter->capacity)
		return submit_cpu;
	return irq_cpu;
}
