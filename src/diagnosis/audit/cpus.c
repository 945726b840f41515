// SPDX-License-Identifier: GPL-2.0-only
/* Which cores were chosen, and how their hardware is set. */
#include <corenoise/machine/steering.h>

#include "audit.h"

#define BIG_MACHINE_CPUS 32
#define SLOW_EXIT_NS (100 * NS_PER_US)

void check_housekeeping(struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	struct cpuset rest = machine->online;
	struct finding *finding;

	cpuset_subtract(&rest, &auditor->protect);
	if (cpuset_empty(&rest) && !cpuset_empty(&machine->online)) {
		finding = audit_found(
			auditor, NULL, NULL,
			"Every CPU is to be protected, so interrupts and daemons have nowhere to go");
		finding_fix(finding, "leave at least one core to the system", NULL, NULL);
		return;
	}
	if (cpuset_count(&machine->online) < BIG_MACHINE_CPUS)
		return;
	vec_for_each(node, &machine->nodes) {
		struct cpuset cpus = { 0 };

		vec_for_each(cpu, &machine->cpus)
			if (cpu->node == *node)
				cpuset_add(&cpus, cpu->number);
		if (cpuset_empty(&cpus) || cpuset_intersects(&cpus, &rest))
			continue;
		finding = audit_found(
			auditor, &cpus, NULL,
			"Node %d has no housekeeping CPU, so its devices and memory are served from afar",
			*node);
		finding_fix(finding, "leave one core of that node to the system", NULL, NULL);
	}
}

/* Before 3.4, rq_affinity=1 sent a socket's disk completions to its first core. */
static void add_old_completion_rule(struct auditor *auditor, struct finding *finding)
{
	vec_for_each(disk, &auditor->machine->disks) {
		const char *path;

		if (disk->rq_affinity != 1 || !completes_on_first_core(auditor->machine))
			continue;
		path = report_text(auditor->report, "/sys/block/%s/queue/rq_affinity", disk->name);
		finding_link(finding, "this kernel completes the whole socket's disk I/O there",
			     path, "1");
		finding_fix_write(auditor->report, finding, "complete I/O where it was submitted",
				  path, "2", "1");
	}
}

void check_first_core(struct auditor *auditor)
{
	struct cpuset firsts = machine_first_cores(auditor->machine);
	struct cpuset cpus = protected_in(auditor, &firsts);
	struct finding *finding;

	if (cpuset_empty(&cpus) || cpuset_empty(&auditor->refuge))
		return;
	finding = audit_found(
		auditor, &cpus, NULL,
		"The first core of a socket gets the work for which a driver takes the first CPU it finds");
	finding_fix(finding,
		    "keep the application off it: `corenoise topo --pick N` names better cores",
		    NULL, NULL);
	add_old_completion_rule(auditor, finding);
}

void check_siblings(struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	struct cpuset open = machine_cores_of(machine, &auditor->protect), exposed;
	struct finding *finding;

	cpuset_subtract(&open, &auditor->protect);
	cpuset_subtract(&open, &machine->isolated);
	if (cpuset_empty(&open))
		return;
	exposed = machine_cores_of(machine, &open);
	cpuset_and(&exposed, &auditor->protect);
	finding = audit_found(
		auditor, &exposed, NULL,
		"Whatever runs on the other half of the core (%s) slows the task, and shows in no trace",
		format_cpus(&open).text);
	audit_show(auditor, finding, "SMT", CPU_DIR "/smt/control");
	finding_fix(finding, "isolate the siblings too and leave them empty, or boot with nosmt",
		    NULL, NULL)
		->reboot = true;
}

static struct cpuset cpus_that_matter(const struct auditor *auditor)
{
	return cpuset_empty(&auditor->protect) ? auditor->machine->online : auditor->protect;
}

void check_governor(struct auditor *auditor)
{
	const char *path = CPU_DIR "/cpu$cpu/cpufreq/scaling_governor";
	struct cpuset left = cpus_that_matter(auditor);

	vec_for_each(first, &auditor->machine->cpus) {
		struct cpuset cpus = { 0 };
		struct finding *finding;

		if (!cpuset_has(&left, first->number) || !first->governor ||
		    streq(first->governor, "performance") || streq(first->governor, "userspace"))
			continue;
		vec_for_each(cpu, &auditor->machine->cpus)
			if (cpuset_has(&left, cpu->number) && streq(cpu->governor, first->governor))
				cpuset_add(&cpus, cpu->number);
		cpuset_subtract(&left, &cpus);
		finding = audit_found(auditor, &cpus, first->governor,
				      "The %s governor lets the clock speed change under the task",
				      first->governor);
		finding_link(finding, "governor",
			     report_text(auditor->report, CPU_DIR "/cpu%d/cpufreq/scaling_governor",
					 first->number),
			     first->governor);
		finding_fix(finding, "hold the speed",
			    audit_write_each(auditor, &cpus, "performance", path),
			    audit_write_each(auditor, &cpus, first->governor, path));
	}
}

static bool is_slow(const struct idle_state *state)
{
	return !state->disabled && state->exit_latency_ns > SLOW_EXIT_NS;
}

static void report_idle_state(struct auditor *auditor, const struct idle_state *slow)
{
	const char *path = report_text(auditor->report, CPU_DIR "/cpu$cpu/cpuidle/state%d/disable",
				       slow->index);
	struct cpuset cpus = { 0 };
	struct finding *finding;

	vec_for_each(cpu, &auditor->machine->cpus)
		vec_for_each(state, &cpu->idle_states)
			if (state->index == slow->index && is_slow(state))
				cpuset_add(&cpus, cpu->number);
	cpuset_and(&cpus, &auditor->protect);
	finding = audit_found(
		auditor, &cpus, slow->name,
		"Waking from idle state %s takes up to %s, which matters only if the task sleeps",
		slow->name, format_duration(slow->exit_latency_ns).text);
	finding_fix(finding, "stay out of it", audit_write_each(auditor, &cpus, "1", path),
		    audit_write_each(auditor, &cpus, "0", path));
}

void check_idle_states(struct auditor *auditor)
{
	int_vec reported = { 0 };

	vec_for_each(cpu, &auditor->machine->cpus) {
		if (!cpuset_has(&auditor->protect, cpu->number))
			continue;
		vec_for_each(state, &cpu->idle_states) {
			bool seen = false;

			vec_for_each(index, &reported)
				seen |= *index == state->index;
			if (!seen && is_slow(state)) {
				*vec_push(&reported) = state->index;
				report_idle_state(auditor, state);
			}
		}
	}
	vec_free(&reported);
}

void check_clocksource(struct auditor *auditor)
{
	const char *clock = machine_setting(auditor->machine, CLOCKSOURCE_PATH);
	struct finding *finding;

	if (!streq(clock, "hpet") && !streq(clock, "acpi_pm") && !streq(clock, "jiffies"))
		return;
	finding = audit_found(
		auditor, NULL, NULL,
		"The clock is %s, which is slow to read; if the TSC was found unstable, the tick cannot stop",
		clock);
	audit_show(auditor, finding, "clock source", CLOCKSOURCE_PATH);
	finding_fix_boot(auditor->report, finding, "tsc=reliable", "the kernel trusts the TSC")
		->risk =
		"time goes wrong if the TSC really is unstable; read `dmesg | grep -i tsc` first";
}

void check_virtual(struct auditor *auditor)
{
	const char *sign = machine_hypervisor_sign(auditor->machine);

	if (sign)
		audit_show(
			auditor,
			audit_found(
				auditor, NULL, NULL,
				"This is a virtual machine: the host can take a core away whatever is set here"),
			"the sign", sign);
}
