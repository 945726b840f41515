// SPDX-License-Identifier: GPL-2.0-only
/* What the checks read. A check that lacks it finds nothing, and that is no pass. */
#include "audit.h"

#define ABOUT_SPINNERS "rt-limit fair-server kthread-starvation"

static bool has_core(const struct finding_ctx *ctx, const struct cpu *cpu)
{
	return cpu->core_leader != NO_CPU ||
	       streq(machine_setting(ctx->machine, CPU_DIR "/smt/active"), "0");
}

static bool has_socket(const struct finding_ctx *ctx __unused, const struct cpu *cpu)
{
	return cpu->socket_leader != NO_CPU;
}

/* A guest seldom has one. */
static bool has_governor(const struct finding_ctx *ctx, const struct cpu *cpu)
{
	vec_for_each(other, &ctx->machine->cpus)
		if (other->governor)
			return cpu->governor;
	return machine_hypervisor_sign(ctx->machine);
}

static bool has_idle_states(const struct finding_ctx *ctx, const struct cpu *cpu)
{
	return cpu->idle_states.len ||
	       streq(machine_setting(ctx->machine, CPU_DIR "/cpuidle/current_driver"), "none") ||
	       streq(machine_boot_parameter(ctx->machine, "idle"), "poll");
}

static bool has_fair_server(const struct finding_ctx *ctx, const struct cpu *cpu)
{
	return kernel_is_before(ctx->machine, 6, 12) ||
	       fair_server_runtime(ctx->machine, cpu->number);
}

static bool has_cpus(const struct finding_ctx *ctx)
{
	return !cpuset_empty(&ctx->machine->online);
}

static bool has_nodes(const struct finding_ctx *ctx)
{
	return ctx->machine->nodes.len || cpuset_count(&ctx->machine->online) < BIG_MACHINE_CPUS;
}

/* On the machine itself, a few IRQs may have no directory. */
static bool has_irqs(const struct finding_ctx *ctx)
{
	size_t known = 0, unknown = 0;

	vec_for_each(irq, &ctx->machine->irqs) {
		known += irq->row && !cpuset_empty(irq_targets(irq));
		unknown += irq_is_device(irq) && cpuset_empty(irq_targets(irq));
	}
	return known && (!unknown || ctx->machine->read_in_place);
}

static bool has_ban_list(const struct finding_ctx *ctx)
{
	return !ctx->machine->irqbalance.running || ctx->machine->irqbalance.config_path;
}

static bool has_disks(const struct finding_ctx *ctx)
{
	vec_for_each(disk, &ctx->machine->disks)
		if (disk->rq_affinity >= 0 && disk->irqs.len)
			return true;
	return false;
}

static bool has_nic_queues(const struct finding_ctx *ctx)
{
	vec_for_each(nic, &ctx->machine->nics)
		if (nic->queues.len)
			return true;
	return false;
}

/* hidepid, or a container, hides the kernel's threads along with other people's. */
static bool has_processes(const struct finding_ctx *ctx)
{
	vec_for_each(thread, &ctx->machine->threads)
		if (thread->kernel || !ctx->machine->read_in_place)
			return true;
	return false;
}

static bool has_all_threads(const struct finding_ctx *ctx)
{
	return !ctx->machine->lacks_threads;
}

static bool has_policy(const struct finding_ctx *ctx __unused, const struct thread *thread)
{
	return thread->policy != POLICY_UNKNOWN;
}

static bool has_last_cpu(const struct finding_ctx *ctx __unused, const struct thread *thread)
{
	return thread->last_cpu != NO_CPU || thread->state != 'R' ||
	       !policy_is_realtime(thread->policy);
}

static bool has_affinity(const struct finding_ctx *ctx __unused, const struct thread *thread)
{
	return !cpuset_empty(&thread->affinity);
}

static bool has_cgroup(const struct finding_ctx *ctx, const struct thread *thread)
{
	if (cpuset_empty(&thread->affinity) || !cpuset_subset(&thread->affinity, &ctx->protect))
		return true;
	/* Any of their settings shows that the cgroups were copied. */
	vec_for_each(setting, &ctx->machine->settings)
		if (thread->cgroup && starts_with(setting->path, "/sys/fs/cgroup/"))
			return true;
	return thread->quota;
}

/* clang-format off */
static const struct input {
	const char *name;
	const char *checks; /* their ids */
	/* One of these says whether it was read. */
	const char *path;
	bool (*has)(const struct finding_ctx *ctx);
	bool (*cpu_has)(const struct finding_ctx *ctx, const struct cpu *cpu);
	bool (*thread_has)(const struct finding_ctx *ctx, const struct thread *thread);
	bool optional; /* a machine may be without it, so only a copy can lack it */
	bool for_spinners; /* it matters only where a real-time thread is running */
} inputs[] = {
	{ "the boot line", "boot-not-granted rcu-not-offloaded boot-tuning mitigations-off",
	  .path = "/proc/cmdline" },
	{ "the isolation that was granted", "boot-not-granted not-isolated no-nohz-full",
	  .path = CPU_DIR "/isolated" },
	{ "the list of CPUs", "rt-everywhere no-housekeeping cpu-governor", .has = has_cpus },
	{ "the NUMA nodes", "no-housekeeping", .has = has_nodes, .optional = true },
	{ "the sockets", "first-core", .cpu_has = has_socket },
	{ "the SMT siblings", "smt-shared", .cpu_has = has_core },
	{ "the governor", "cpu-governor", .cpu_has = has_governor, .optional = true },
	{ "the idle states", "idle-states", .cpu_has = has_idle_states, .optional = true },
	{ "the clock source", "clocksource virtual-machine", .path = CLOCKSOURCE },
	{ "IRQs and their affinities", "irq-affinity managed-irq unmovable-irq", .has = has_irqs },
	{ "irqbalance's configuration", "irqbalance", .has = has_ban_list, .optional = true },
	{ "the disks and their IRQs", "rq-affinity", .has = has_disks, .optional = true },
	{ "the NICs' queues", "packet-steering nic-queues", .has = has_nic_queues,
	  .optional = true },
	{ "the lockup detector's CPUs", "lockup-watchdog", .path = WATCHDOG_CPUS,
	  .optional = true },
	{ "the machine's processes",
	  "irqbalance rt-everywhere not-pinned shared-core foreign-threads cgroup-quota swap "
	  ABOUT_SPINNERS, .has = has_processes },
	{ "each process's other threads",
	  "rt-everywhere not-pinned shared-core foreign-threads " ABOUT_SPINNERS,
	  .has = has_all_threads, .optional = true },
	{ "the policy", "rt-everywhere not-pinned " ABOUT_SPINNERS, .thread_has = has_policy,
	  .optional = true },
	{ "the CPU", "rt-everywhere " ABOUT_SPINNERS, .thread_has = has_last_cpu,
	  .optional = true },
	{ "the affinity", "not-pinned shared-core foreign-threads cgroup-quota swap",
	  .thread_has = has_affinity, .optional = true },
	{ "the cgroup", "cgroup-quota", .thread_has = has_cgroup, .optional = true },
	{ "the swap devices", "swap", .path = "/proc/swaps", .optional = true },
	{ "real-time throttling", "rt-limit kthread-starvation", .path = RT_RUNTIME,
	  .for_spinners = true },
	{ "the fair server", "fair-server kthread-starvation", .cpu_has = has_fair_server,
	  .for_spinners = true },
	{ "the consoles", "console", .path = CONSOLES, .optional = true },
	{ "the console's log level", "console", .path = PRINTK_LEVELS, .optional = true },
	{ "the size of TCP's buffers", "tcp-buffer", .path = TCP_RMEM, .optional = true },
};
/* clang-format on */

/* What is lacking, in words; or NULL. */
static const char *lacking(struct finding_ctx *ctx, const struct input *input, struct cpuset *cpus)
{
	struct cpuset scope = input->for_spinners ? spinning_cpus(ctx) : cpus_that_matter(ctx);
	size_t threads = 0;

	if ((input->optional && ctx->machine->read_in_place) ||
	    (input->for_spinners && cpuset_empty(&scope)))
		return NULL;
	if (input->path)
		return machine_setting(ctx->machine, input->path) ? NULL : input->name;
	if (input->has)
		return input->has(ctx) ? NULL : input->name;
	if (input->thread_has) {
		vec_for_each(thread, &ctx->machine->threads)
			threads += is_user_thread(ctx, thread) && !input->thread_has(ctx, thread);
		return threads ? text_of(ctx, "%s of %s thread%s", input->name,
					 format_count(threads).text, plural(threads))
			       : NULL;
	}
	for_each_cpu(number, &scope) {
		const struct cpu *cpu = machine_cpu(ctx->machine, number);

		if (!cpu || !input->cpu_has(ctx, cpu))
			cpuset_add(cpus, number);
	}
	return cpuset_empty(cpus) ? NULL
				  : text_of(ctx, "%s of %s", input->name, format_cpus(cpus).text);
}

static void add_unread(struct finding_ctx *ctx, const struct unread_input *unread)
{
	if (!unread->checks.len)
		return;
	pool_adopt(&ctx->report->pool, unread->checks.items);
	*vec_push(&ctx->report->unread) = *unread;
}

void find_unread(struct finding_ctx *ctx, const string_vec *ran)
{
	array_for_each(input, inputs) {
		struct unread_input unread = { .name = input->name };
		char *checks __autofree = xasprintf(" %s ", input->checks);

		unread.text = lacking(ctx, input, &unread.cpus);
		vec_for_each_ptr(id, ran)
			if (unread.text && contains(checks, label_printf(" %s ", id).text))
				*vec_push(&unread.checks) = id;
		add_unread(ctx, &unread);
	}
	/* Most of these depend on how the kernel was built. */
	for_each_tunable(row) {
		struct unread_input unread = { row->path, row->path, .is_tunable = true };

		if (row->id && !ctx->machine->read_in_place &&
		    !machine_setting(ctx->machine, row->path) &&
		    (!row->applies || row->applies(ctx->machine, &ctx->protect)) &&
		    (row->content != CONTENT_CPU_MASK || !cpuset_empty(&ctx->protect)))
			*vec_push(&unread.checks) = row->id;
		add_unread(ctx, &unread);
	}
}
