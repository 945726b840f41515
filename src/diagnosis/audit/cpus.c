// SPDX-License-Identifier: GPL-2.0-only
/* Which cores were chosen, and how their hardware is set. */
#include <corenoise/diagnosis/topo.h>

#include "audit.h"

#define SLOW_EXIT_NS (100 * NS_PER_US)

void check_housekeeping(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	struct cpuset rest = cpuset_difference(&machine->online, &ctx->protect);

	if (cpuset_empty(&rest) && !cpuset_empty(&machine->online)) {
		audit_found(
			ctx, NULL, NULL,
			"Every CPU is to be protected, so interrupts and daemons have nowhere to go");
		add_fix(ctx, "leave at least one core to the system");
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
		audit_found(
			ctx, &cpus, NULL,
			"Node %d has no housekeeping CPU, so its devices and memory are served from afar",
			*node);
		add_fix(ctx, "leave one core of that node to the system");
	}
}

/* Before 3.4, rq_affinity=1 sent a socket's disk completions to its first core. */
static void add_old_completion_rule(struct finding_ctx *ctx)
{
	vec_for_each(disk, &ctx->machine->disks) {
		const char *path;

		if (disk->rq_affinity != 1 || !completes_on_first_core(ctx->machine))
			continue;
		path = text_of(ctx, "/sys/block/%s/queue/rq_affinity", disk->name);
		step_at(ctx, path, "1", "this kernel completes the whole socket's disk I/O there");
		add_fix(ctx, "complete I/O where it was submitted");
		change_file(ctx, path, "2", "1");
	}
}

/* Those of the CPUs in whose place topo would pick a core that is not protected yet. */
static struct cpuset replaceable(const struct finding_ctx *ctx, const struct cpuset *cpus)
{
	struct cpuset no_gain = machine_cores_of(ctx->machine, &ctx->protect), found = { 0 };
	struct cpuset firsts = machine_first_cores(ctx->machine);
	struct topo topo;

	cpuset_or(&no_gain, &firsts);
	topo_init(&topo, ctx->evidence);
	for_each_cpu(cpu, cpus) {
		struct cpuset better = topo_better_than(&topo, cpu);

		if (!cpuset_subset(&better, &no_gain))
			cpuset_add(&found, cpu);
	}
	topo_free(&topo);
	return found;
}

void check_first_core(struct finding_ctx *ctx)
{
	struct cpuset firsts = machine_first_cores(ctx->machine);
	struct cpuset cpus = protected_in(ctx, &firsts), avoid;

	if (cpuset_empty(&cpus) || cpuset_empty(&ctx->housekeeping))
		return;
	audit_found(
		ctx, &cpus, NULL,
		"The first core of a socket gets the work for which a driver takes the first CPU it finds");
	avoid = replaceable(ctx, &cpus);
	if (cpuset_empty(&avoid))
		remark(ctx,
		       "No core that is left on its node is better, so give it the thread that matters least.");
	else
		add_fix(ctx,
			"keep the application off %s: `corenoise topo --pick N` names better cores",
			cpuset_equal(&avoid, &cpus) ? "it" : format_cpus(&avoid).text);
	add_old_completion_rule(ctx);
}

void check_tied_irqs(struct finding_ctx *ctx)
{
	const struct counters *table = ctx->machine->interrupts;

	vec_for_each(irq, &ctx->machine->irqs) {
		struct cpuset cpus = { 0 };

		if (!irq->tied || !irq_is_device(irq) || irq_is_expected(ctx->evidence, irq))
			continue;
		/* Its affinity is often every CPU, and says nothing. */
		for_each_cpu(cpu, &ctx->protect)
			if (counter_get(table, irq->row, cpu))
				cpuset_add(&cpus, cpu);
		if (cpuset_empty(&cpus))
			continue;
		audit_found(ctx, &cpus, irq->name,
			    "IRQ %d (%s) fires there, %s, and the kernel cannot move it",
			    irq->number, irq->name,
			    format_flow(ctx->machine, counter_total(table, irq->row)).text);
		add_fix(ctx, "leave its device idle");
	}
}

void check_siblings(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	struct cpuset open = machine_cores_of(machine, &ctx->protect), exposed;

	cpuset_subtract(&open, &ctx->protect);
	cpuset_subtract(&open, &machine->isolated);
	if (cpuset_empty(&open))
		return;
	exposed = machine_cores_of(machine, &open);
	cpuset_and(&exposed, &ctx->protect);
	audit_found(
		ctx, &exposed, NULL,
		"Whatever runs on the other half of the core (%s) slows the task, and shows in no trace",
		format_cpus(&open).text);
	audit_show(ctx, "SMT", CPU_DIR "/smt/control");
	if (!cpuset_has(&open, 0) && !systemd_keeps_off(ctx)) {
		add_fix(ctx, "isolates the siblings too, to be left empty");
		change_boot_list(ctx, "isolcpus", "domain", &open);
	}
	add_fix(ctx, "keep everything off the siblings too, or boot with nosmt")->reboot = true;
}

struct cpuset cpus_that_matter(const struct finding_ctx *ctx)
{
	return cpuset_empty(&ctx->protect) ? ctx->machine->online : ctx->protect;
}

void check_governor(struct finding_ctx *ctx)
{
	struct cpuset left = cpus_that_matter(ctx);

	vec_for_each(first, &ctx->machine->cpus) {
		struct cpuset cpus = { 0 };

		if (!cpuset_has(&left, first->number) || !first->governor ||
		    streq(first->governor, "performance") || streq(first->governor, "userspace"))
			continue;
		vec_for_each(cpu, &ctx->machine->cpus)
			if (cpuset_has(&left, cpu->number) && streq(cpu->governor, first->governor))
				cpuset_add(&cpus, cpu->number);
		cpuset_subtract(&left, &cpus);
		audit_found(ctx, &cpus, first->governor,
			    "The %s governor lets the clock speed change under the task",
			    first->governor);
		step_at(ctx, text_of(ctx, CPU_DIR "/cpu%d/cpufreq/scaling_governor", first->number),
			first->governor, "governor");
		add_fix(ctx, "hold the speed");
		change_cpu_files(ctx, CPU_DIR "/cpu*/cpufreq/scaling_governor", "performance",
				 first->governor);
	}
}

static bool is_slow(const struct finding_ctx *ctx, const struct idle_state *state)
{
	u64 limit_us;

	/* tuned's latency profiles hold this down, and leave the states enabled. */
	if (parse_u64(machine_setting(ctx->machine, CPU_LATENCY_LIMIT) ?: "", &limit_us) &&
	    state->exit_latency_ns / NS_PER_US > limit_us)
		return false;
	return !state->disabled && !state->unused && state->exit_latency_ns > SLOW_EXIT_NS;
}

static void report_idle_state(struct finding_ctx *ctx, const struct idle_state *slow)
{
	const char *path = text_of(ctx, CPU_DIR "/cpu*/cpuidle/state%d/disable", slow->index);
	struct cpuset cpus = { 0 };

	vec_for_each(cpu, &ctx->machine->cpus)
		vec_for_each(state, &cpu->idle_states)
			if (state->index == slow->index && is_slow(ctx, state))
				cpuset_add(&cpus, cpu->number);
	cpuset_and(&cpus, &ctx->protect);
	audit_found(
		ctx, &cpus, slow->name,
		"Waking from idle state %s takes up to %s, which matters only if the task sleeps",
		slow->name, format_duration(slow->exit_latency_ns).text);
	add_fix(ctx, "stay out of it");
	change_cpu_files(ctx, path, "1", "0");
}

void check_idle_states(struct finding_ctx *ctx)
{
	int_vec reported __autofree = { 0 };

	vec_for_each(cpu, &ctx->machine->cpus) {
		if (!cpuset_has(&ctx->protect, cpu->number))
			continue;
		vec_for_each(state, &cpu->idle_states) {
			if (is_slow(ctx, state) && !int_vec_has(&reported, state->index)) {
				*vec_push(&reported) = state->index;
				report_idle_state(ctx, state);
			}
		}
	}
}

void check_clocksource(struct finding_ctx *ctx)
{
	const char *clock = machine_setting(ctx->machine, CLOCKSOURCE);

	if (!streq(clock, "hpet") && !streq(clock, "acpi_pm") && !streq(clock, "jiffies"))
		return;
	audit_found(
		ctx, NULL, NULL,
		"The clock is %s, which is slow to read; if the TSC was found unstable, the tick cannot stop",
		clock);
	audit_show(ctx, "clock source", CLOCKSOURCE);
	fix_boot(ctx, "tsc", "reliable", "the kernel trusts the TSC")->risk =
		"time goes wrong if the TSC really is unstable; read `dmesg | grep -i tsc` first";
}

void check_virtual(struct finding_ctx *ctx)
{
	const char *sign = machine_hypervisor_sign(ctx->machine);

	if (!sign)
		return;
	audit_found(
		ctx, NULL, NULL,
		"This is a virtual machine: the host can take a core away whatever is set here");
	audit_show(ctx, "the sign", sign);
}
