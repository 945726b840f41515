// SPDX-License-Identifier: GPL-2.0-only
/* Finding /proc and /sys in a sosreport or other dump. */
#include "machine/read.h"
#include "source.h"

const char *const root_markers[] = {
	"/proc/interrupts", "/proc/softirqs", "/proc/cmdline", CPU_DIR, NULL,
};

/* The last part of each path that the readers ask for, settings apart. */
static const char *const wanted_names[] = {
	"cgroup",
	"core_id",
	"core_siblings",
	"core_siblings_list",
	"cpu.cfs_quota_us",
	"cpu.max",
	"cpu.stat",
	"cpu_capacity",
	"cpu_list",
	"cpulist",
	"cpumap",
	"cpuset.cpus",
	"cpuset.cpus.effective",
	"cpuset.cpus.exclusive",
	"cpuset.cpus.partition",
	"cpuset.sched_load_balance",
	"dev",
	"disable",
	"effective_affinity",
	"effective_affinity_list",
	"hostname",
	"ifindex",
	"interrupts",
	"irq",
	"irqbalance",
	"latency",
	"level",
	"name",
	"node",
	"numa_node",
	"online",
	"osrelease",
	"physical_package_id",
	"pm_qos_resume_latency_us",
	"possible",
	"present",
	"rps_cpus",
	"rq_affinity",
	"scaling_governor",
	"shared_cpu_list",
	"shared_cpu_map",
	"smp_affinity",
	"smp_affinity_list",
	"softirqs",
	"stat",
	"status",
	"thread_siblings",
	"thread_siblings_list",
	"uptime",
	"usage",
	"wwid",
	"xps_cpus",
};

bool path_is_in_system(const char *path)
{
	return contains(path, "/sys/") || contains(path, "/proc/") || contains(path, "/etc/");
}

bool path_is_wanted(const char *path)
{
	const char *name = strrchr(path, '/') + 1;

	if (!path_is_in_system(path))
		return path_is_command_output(path);
	if (streq(name, "cmdline"))
		return ends_with(path, "/proc/cmdline");
	return is_one_of(name, wanted_names) || contains(path, "/msi_irqs/") ||
	       path_may_be_setting(path) || path_is_command_output(path);
}

bool path_is_near_top(const char *path)
{
	return !path_is_in_system(path) && !matches("@(*/sos_*|*/.*|*/__MACOSX/*|/*/*/*/*)", path);
}

bool name_is_archive(const char *name)
{
	static const char *const endings[] = { ".tar",	  ".tgz",     ".txz",	 ".tar.gz",
					       ".tar.xz", ".tar.bz2", ".tar.zst" };

	array_for_each(ending, endings)
		if (ends_with(name, *ending))
			return true;
	return false;
}

const char *only_machine(const char *input, const string_vec *places, struct error *err)
{
	if (places->len == 1)
		return places->items[0];
	if (!places->len)
		return fail_null(err, "%s: holds no copy of /proc or /sys", input);
	return fail_null(err,
			 "%s: holds %zu machines, such as %s and %s; give one of them by itself",
			 input, places->len, places->items[0], places->items[1]);
}
