// SPDX-License-Identifier: GPL-2.0-only
#include "sysroot.h"

static void __printf(3, 4) put(struct root *root, const char *path, const char *format, ...)
{
	va_list args;
	char *content;

	va_start(args, format);
	content = xvasprintf(format, args);
	va_end(args);
	root_put(root, path, content, 0644);
	free(content);
}

#define CPU_FILE(file) label_printf(SYS_CPU "/cpu%d/" file, cpu).text

static void put_cpu(struct root *root, int cpu)
{
	int core = cpu % 8, socket = core / 4;
	const char *package = socket ? "4-7,12-15" : "0-3,8-11";

	put(root, CPU_FILE("topology/thread_siblings_list"), "%d,%d\n", core, core + 8);
	put(root, CPU_FILE("topology/core_id"), "%d\n", core % 4);
	put(root, CPU_FILE("topology/core_siblings_list"), "%s\n", package);
	put(root, CPU_FILE("topology/physical_package_id"), "%d\n", socket);
	put(root, CPU_FILE("cache/index0/level"), "1\n");
	put(root, CPU_FILE("cache/index0/shared_cpu_list"), "%d,%d\n", core, core + 8);
	put(root, CPU_FILE("cache/index1/level"), "3\n");
	put(root, CPU_FILE("cache/index1/shared_cpu_list"), "%s\n", package);
	put(root, CPU_FILE("cpufreq/scaling_governor"), "performance\n");
	put(root, CPU_FILE("cpuidle/state1/name"), "C6\n");
	put(root, CPU_FILE("cpuidle/state1/latency"), "170\n");
	put(root, CPU_FILE("cpuidle/state1/disable"), "1\n");
	put(root, label_printf("/sys/devices/system/node/node%d/cpulist", socket).text, "%s\n",
	    package);
}

struct root *sysroot_tuned(void)
{
	static const char *const files[][2] = {
		{ "/proc/cmdline",
		  "ro isolcpus=managed_irq,domain," SYSROOT_ISOLATED " nohz_full=" SYSROOT_ISOLATED
		  " skew_tick=1 tsc=reliable rcupdate.rcu_normal_after_boot=1" },
		{ "/proc/irq/default_smp_affinity", "3333" },
		{ "/proc/sys/kernel/osrelease", "6.1.0" },
		{ "/proc/sys/kernel/sched_rt_period_us", "1000000" },
		{ "/proc/sys/kernel/sched_rt_runtime_us", "950000" },
		{ "/proc/sys/kernel/watchdog", "1" },
		{ "/proc/sys/kernel/watchdog_cpumask", "0-1" },
		{ "/proc/sys/vm/stat_interval", "120" },
		{ "/proc/uptime", "1000.00 900.00" },
		{ SYS_CPU "/online", "0-15" },
		{ SYS_CPU "/isolated", SYSROOT_ISOLATED },
		{ SYS_CPU "/nohz_full", SYSROOT_ISOLATED },
		{ "/sys/devices/system/clocksource/clocksource0/current_clocksource", "tsc" },
		{ "/sys/devices/virtual/workqueue/cpumask", "3333" },
		{ "/sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never" },
	};
	struct root *root = root_new();

	array_for_each(file, files)
		put(root, (*file)[0], "%s\n", (*file)[1]);
	for (int cpu = 0; cpu < SYSROOT_CPUS; cpu++)
		put_cpu(root, cpu);
	return root;
}

void sysroot_thread(struct root *root, struct fake_thread thread)
{
	int tid = thread.tid ?: thread.pid;

#define TASK_FILE(file) label_printf("/proc/%d/task/%d/" file, thread.pid, tid).text
	put(root, TASK_FILE("stat"),
	    "%d (%s) %c %d 1 1 0 -1 %d 70 0 3 0 %d 0 0 0 20 -5 1 0 %d 1 1 1 4194304 4198400 "
	    "140737488 0 0 0 0 0 0 1844674407 0 0 17 %d %d %d 0 0 0 6291456 6295552 1 2 3 4 5 0\n",
	    tid, thread.comm, thread.state ?: 'S', thread.parent ?: 1,
	    thread.kernel ? 0x4200000 : 0x400000, thread.ticks, thread.start, thread.last_cpu,
	    thread.fifo_priority, !!thread.fifo_priority);
	put(root, TASK_FILE("status"),
	    "Name:\t%s\nTgid:\t%d\nUid:\t1234\nVmLck:\t 0 kB\nCpus_allowed_list:\t%s\n"
	    "voluntary_ctxt_switches:\t1\nnonvoluntary_ctxt_switches:\t%d\n",
	    thread.comm, thread.pid, thread.cpus ?: "0-1", thread.switches);
	put(root, TASK_FILE("cgroup"), "%s\n", thread.cgroup ?: "0::/");
}

void sysroot_irq(struct root *root, int number, const char *name, int cpu, int node, u64 count)
{
	const char *earlier = root_read(root, "/proc/interrupts");
	struct strbuf table = { 0 };

	strbuf_puts(&table, earlier ?: "");
	for (int column = 0; !earlier && column < SYSROOT_CPUS; column++)
		strbuf_printf(&table, " CPU%d%s", column, column == SYSROOT_CPUS - 1 ? "\n" : "");
	strbuf_printf(&table, "%4d:", number);
	for (int column = 0; column < SYSROOT_CPUS; column++)
		strbuf_printf(&table, " %10llu", column == cpu ? count : 0);
	put(root, "/proc/interrupts", "%s  PCI-MSI 1-edge  %s\n", table.text, name);
	strbuf_free(&table);
	put(root, label_printf("/proc/irq/%d/smp_affinity_list", number).text, "%d\n", cpu);
	put(root, label_printf("/proc/irq/%d/effective_affinity_list", number).text, "%d\n", cpu);
	put(root, label_printf("/proc/irq/%d/node", number).text, "%d\n", node);
}

struct label cpu_list(const struct cpuset *cpus)
{
	struct strbuf list = { 0 };
	struct label label;

	strbuf_add_cpu_list(&list, cpus);
	label = label_printf("%s", strbuf_text(&list));
	strbuf_free(&list);
	return label;
}

static void describe_devices(struct strbuf *out, const struct machine *machine)
{
	vec_for_each(irq, &machine->irqs)
		strbuf_printf(out, "irq %d %s %s %s %d %d %llu\n", irq->number, irq->name ?: "",
			      cpu_list(&irq->affinity).text, cpu_list(&irq->effective).text,
			      irq->managed, irq->node,
			      counter_total(machine->interrupts, irq->row));
	vec_for_each(disk, &machine->disks)
		strbuf_printf(out, "disk %s %u %d %d %zu %zu\n", disk->name, disk->dev,
			      disk->rq_affinity, disk->node, disk->queues.len, disk->irqs.len);
	vec_for_each(nic, &machine->nics)
		strbuf_printf(out, "nic %s %d %zu %zu\n", nic->name, nic->node, nic->queues.len,
			      nic->irqs.len);
}

char *describe_machine(const struct machine *machine)
{
	struct strbuf out = { 0 };

	strbuf_printf(&out, "%s %s %d %llu %llu %s %zu %d\n", machine->kernel ?: "",
		      machine->hostname ?: "", machine->basis, machine->uptime_ns,
		      machine->interval_ns, cpu_list(&machine->isolated).text, machine->nodes.len,
		      machine->irqbalance.running);
	vec_for_each(cpu, &machine->cpus)
		strbuf_printf(&out, "cpu %d %d %d %d %d %d %s %zu %llu\n", cpu->online, cpu->socket,
			      cpu->core, cpu->node, cpu->llc, cpu->capacity, cpu->governor ?: "",
			      cpu->idle_states.len, cpu->total_ns);
	describe_devices(&out, machine);
	vec_for_each(thread, &machine->threads)
		strbuf_printf(&out, "thread %d %d %s %d %s %s %d %llu %llu\n", thread->tid,
			      thread->pid, thread->comm, thread->policy,
			      cpu_list(&thread->affinity).text, thread->cgroup ?: "",
			      !!thread->quota, thread->cpu_ns, thread->forced_switches);
	vec_for_each(cgroup, &machine->cgroups)
		strbuf_printf(&out, "cgroup %s %llu\n", cgroup->directory, cgroup->throttled_ns);
	vec_for_each(setting, &machine->settings)
		strbuf_printf(&out, "%s = %s\n", setting->path, setting->value);
	return strbuf_take(&out);
}

static int copy_file(void *copy, const char *path, const char *content, int mode)
{
	root_put(copy, path, content, mode);
	return 0;
}

struct root *copy_root(struct root *root)
{
	struct root *copy = root_new();

	root_walk(root, copy_file, copy);
	return copy;
}
