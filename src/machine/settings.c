// SPDX-License-Identifier: GPL-2.0-only
/* The files that bear on noise, or that a vendor will ask about. */
#include <fnmatch.h>

#include "read.h"

#define CLOCKSOURCE_DIR "/sys/devices/system/clocksource/clocksource0"

/*
 * Reading some files interrupts every CPU: /proc/cpuinfo, stat_refresh, the *_cur_freq files,
 * energy_perf_bias. So nothing is swept, and a pattern's last part is almost always a name.
 */
static const struct setting_group {
	const char *directory, *names[20];
} groups[] = {
	{ "/proc", { "cmdline", "swaps", "version" } },
	{ "/proc/irq", { "default_smp_affinity" } },
	{ "/proc/sys/kernel",
	  { "kptr_restrict", "nmi_watchdog", "numa_balancing", "printk", "sched_rt_period_us",
	    "sched_rt_runtime_us", "soft_watchdog", "timer_migration", "watchdog",
	    "watchdog_cpumask", "watchdog_thresh" } },
	{ "/proc/sys/net/core", { "busy_poll", "busy_read", "rps_default_mask" } },
	{ "/proc/sys/net/ipv4", { "tcp_rmem" } },
	{ "/proc/sys/vm", { "compaction_proactiveness", "stat_interval" } },
	{ "/etc/systemd", { "system.conf", "system.conf.d/*.conf" } },
	{ "/sys/class/dmi/id",
	  { "bios_date", "bios_vendor", "bios_version", "product_name", "product_version",
	    "sys_vendor" } },
	{ "/sys/class/tty/console", { "active" } },
	{ "/sys/devices/cpu_atom", { "cpus" } },
	{ CLOCKSOURCE_DIR, { "available_clocksource", "current_clocksource" } },
	{ CPU_DIR,
	  { "cpu0/microcode/version", "cpufreq/boost", "cpuidle/current_driver",
	    "intel_pstate/no_turbo", "isolated", "nohz_full", "smt/active", "smt/control",
	    "vulnerabilities/*" } },
	{ "/sys/devices/system/machinecheck/machinecheck0", { "check_interval", "ignore_ce" } },
	{ "/sys/devices/virtual/workqueue", { "cpumask", "*/cpumask" } },
	{ CGROUP_DIR, { "cgroup.subtree_control", "cpuset.cpus.isolated" } },
	{ "/sys/hypervisor", { "type" } },
	{ "/sys/kernel", { "realtime" } },
	{ "/sys/kernel/debug/sched/fair_server/cpu*", { "period", "runtime" } },
	{ "/sys/kernel/mm",
	  { "ksm/run", "transparent_hugepage/defrag", "transparent_hugepage/enabled" } },
};

bool path_may_be_setting(const char *path)
{
	const char *file = strrchr(path, '/') + 1;

	array_for_each(group, groups) {
		for (const char *const *name = group->names; *name; name++) {
			const char *slash = strrchr(*name, '/'), *last = slash ? slash + 1 : *name;

			/* Links can lead anywhere, so a plain name is enough. */
			if (*last == '*' ? !fnmatch(PATH("*/%s", *name), path, 0)
					 : streq(last, file))
				return true;
		}
	}
	return false;
}

void add_setting(struct machine *machine, const char *path, const char *value)
{
	if (value)
		*vec_push(&machine->settings) = (struct setting){ path, value };
}

/* The directory is a real one; the rest of the path may hold patterns. */
static void read_matches(struct machine *machine, struct root *root, const char *directory,
			 const char *rest)
{
	const char *end = *rest ? strchrnul(rest + 1, '/') : rest;
	struct path part = make_path("%.*s", (int)(end - rest), rest);
	string_vec names = { 0 };

	if (!*rest) {
		add_setting(machine, pool_strdup(&machine->pool, directory),
			    read_text(root, directory, &machine->pool));
	} else if (!strchr(part.text, '*')) {
		read_matches(machine, root, PATH("%s%s", directory, part.text), end);
	} else {
		root_list(root, directory, &names);
		vec_for_each(name, &names)
			if (!fnmatch(part.text + 1, *name, 0))
				read_matches(machine, root, PATH("%s/%s", directory, *name), end);
		vec_free(&names);
	}
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct setting *)a)->path, ((const struct setting *)b)->path);
}

void read_settings(struct machine *machine, struct root *root)
{
	size_t kept = 0;

	array_for_each(group, groups)
		for (const char *const *name = group->names; *name; name++)
			read_matches(machine, root, "", PATH("%s/%s", group->directory, *name));
	vec_sort(&machine->settings, by_path);
	/* Devices share controllers and drivers. */
	vec_for_each(setting, &machine->settings)
		if (!kept || by_path(setting, &machine->settings.items[kept - 1]))
			machine->settings.items[kept++] = *setting;
	machine->settings.len = kept;
}

const char *machine_setting(const struct machine *machine, const char *path)
{
	const struct setting key = { path, NULL }, *found;

	if (!machine->settings.len)
		return NULL;
	found = bsearch(&key, machine->settings.items, machine->settings.len, sizeof(key), by_path);
	return found ? found->value : NULL;
}

const char *machine_hypervisor_sign(const struct machine *machine)
{
	static const struct {
		const char *path, *part;
	} signs[] = {
		{ "/sys/class/dmi/id/sys_vendor", "QEMU" },
		{ "/sys/class/dmi/id/sys_vendor", "VMware" },
		{ "/sys/class/dmi/id/product_name", "KVM" },
		{ "/sys/class/dmi/id/product_name", "Virtual" },
		{ "/sys/class/dmi/id/product_name", "Compute Engine" },
		{ "/sys/class/dmi/id/product_name", "OpenStack" },
		{ CLOCKSOURCE_DIR "/available_clocksource", "kvm-clock" },
		{ CLOCKSOURCE_DIR "/available_clocksource", "hyperv" },
		{ "/sys/hypervisor/type", "xen" },
	};

	array_for_each(sign, signs)
		if (contains(machine_setting(machine, sign->path), sign->part))
			return sign->path;
	return NULL;
}
