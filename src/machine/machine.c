// SPDX-License-Identifier: GPL-2.0-only
/* Putting the machine together from one snapshot, or from two. */
#include <ctype.h>

#include "read.h"

#define MAX_UPTIME_SECONDS 1e10

static u64 read_uptime(struct root *root, const char *path)
{
	const char *text = root ? root_read(root, path) : NULL;
	double seconds = text && isdigit((u8)*text) ? strtod(text, NULL) : -1;

	if (seconds < 0 || seconds > MAX_UPTIME_SECONDS)
		return UNMEASURED;
	return (u64)(seconds * 1000 + 0.5) * NS_PER_MS;
}

static void read_identity(struct machine *machine, struct root *root)
{
	const char *version = root_read(root, "/proc/version");
	const char *release = find_field(version, "Linux version");

	machine->hostname = read_text(root, "/proc/sys/kernel/hostname", &machine->pool);
	machine->kernel = read_text(root, "/proc/sys/kernel/osrelease", &machine->pool);
	if (!machine->kernel && release)
		machine->kernel =
			pool_adopt(&machine->pool, xstrndup(release, strcspn(release, " \n")));
	machine->preempt_rt = read_int(root, "/sys/kernel/realtime") > 0 ||
			      contains(version, "PREEMPT_RT") || contains(version, "PREEMPT RT");
}

/* sysfs says what was granted. Only where a copy lacks it does the request stand in. */
static void read_boot_isolation(struct machine *machine, struct root *root)
{
	const struct boot_line *boot = &machine->boot;
	bool has_sysfs = read_cpu_list(root, CPU_DIR "/isolated", &machine->domain_isolated);

	if (!has_sysfs && boot->isolates_domain)
		machine->domain_isolated = boot->isolcpus;
	if (!read_cpu_list(root, CPU_DIR "/nohz_full", &machine->nohz_full) && !has_sysfs) {
		machine->nohz_full = boot->nohz_full;
		if (boot->isolates_tick)
			cpuset_or(&machine->nohz_full, &boot->isolcpus);
	}
	machine->rcu_nocbs = cpuset_union(&boot->rcu_nocbs, &machine->nohz_full);
}

static void sum_up_isolation(struct machine *machine)
{
	machine->unbalanced = cpuset_union(&machine->domain_isolated, &machine->partition_isolated);
	machine->isolated = cpuset_union(&machine->unbalanced, &machine->nohz_full);
	/* This flag shows nowhere but on the boot line. */
	if (machine->boot.isolates_managed_irq && !machine->boot.isolates_domain)
		cpuset_or(&machine->isolated, &machine->boot.isolcpus);
	if (!cpuset_empty(&machine->online))
		cpuset_and(&machine->isolated, &machine->online);
}

bool machine_knows_isolation(const struct machine *machine)
{
	return machine->boot.text || !cpuset_empty(&machine->isolated) ||
	       machine_setting(machine, CPU_DIR "/isolated");
}

static bool describes_machine(struct root *root)
{
	return root_read(root, CPU_DIR "/online") || root_read(root, "/proc/cmdline") ||
	       root_read(root, "/proc/irq/default_smp_affinity");
}

struct machine *machine_read(struct root *before, struct root *after)
{
	struct machine *machine = xcalloc(1, sizeof(*machine));
	struct root *empty = root_new(), *latest = after ?: before ?: empty;
	struct root *since = after ? before : NULL, *fullest = latest;
	u64 began = read_uptime(since, "/proc/uptime");
	struct cpuset counted;

	machine->before = before;
	machine->after = after;
	machine->uptime_ns = read_uptime(latest, "/proc/uptime");
	/* The second snapshot may be no more than the counters. */
	if (since && !describes_machine(latest) && describes_machine(since))
		fullest = since;
	/* After a reboot, the first says nothing of the second. */
	if (began != UNMEASURED && machine->uptime_ns < began)
		since = NULL;
	counted = read_counter_tables(machine, since, latest);
	if (machine->basis == BASIS_SINCE_BOOT)
		since = NULL;
	machine->interval_ns = since ? count_between(began, machine->uptime_ns) : UNMEASURED;
	if (since && root_read(latest, INTERVAL_PATH))
		machine->interval_ns = field_number(root_read(latest, INTERVAL_PATH), "");
	/* Only now, as it is too rough to time an interval. */
	if (machine->uptime_ns == UNMEASURED)
		machine->uptime_ns = read_uptime(latest, ROUGH_UPTIME_PATH);

	machine->read_in_place = root_read(fullest, USER_HZ_PATH);
	read_identity(machine, fullest);
	if (machine->interrupts)
		machine->interrupts->calls_omit_tlb = kernel_is_before(machine, 4, 8);
	read_topology(machine, fullest, &counted);
	read_load(machine, since, latest);
	read_boot_line(machine, fullest);
	read_boot_isolation(machine, fullest);
	read_threads(machine, since, since ? latest : fullest);
	read_cgroups(machine, since, fullest);
	read_cpusets(machine, fullest);
	sum_up_isolation(machine);
	read_irqs(machine, fullest);
	read_devices(machine, fullest);
	judge_irqs(machine);
	read_settings(machine, fullest);
	root_free(empty);
	return machine;
}

void machine_sample(struct root *root, const struct machine *machine, const int_vec *tids)
{
	static const char *const counters[] = { "/proc/uptime", "/proc/interrupts",
						"/proc/softirqs", "/proc/stat" };
	const struct cgroup *sampled = NULL;

	array_for_each(path, counters)
		root_read_again(root, *path);
	if (!tids)
		return;
	vec_for_each(tid, tids) {
		const struct thread *thread = machine_thread(machine, *tid);

		sample_thread(root, machine, *tid);
		if (thread && thread->quota && thread->quota != sampled)
			sample_cgroup(root, sampled = thread->quota);
	}
}

void machine_free_keeping_roots(struct machine *machine)
{
	if (!machine)
		return;
	vec_for_each(cpu, &machine->cpus)
		vec_free(&cpu->idle_states);
	vec_for_each(disk, &machine->disks) {
		vec_free(&disk->queues);
		vec_free(&disk->irqs);
	}
	vec_for_each(nic, &machine->nics) {
		vec_free(&nic->queues);
		vec_free(&nic->irqs);
	}
	vec_free(&machine->cpus);
	vec_free(&machine->nodes);
	vec_free(&machine->boot.parameters);
	vec_free(&machine->boot.isolcpus_flags);
	vec_free(&machine->irqs);
	vec_free(&machine->disks);
	vec_free(&machine->nics);
	vec_free(&machine->threads);
	vec_free(&machine->cgroups);
	vec_free(&machine->settings);
	counters_free(machine->interrupts);
	counters_free(machine->softirqs);
	pool_free(&machine->pool);
	free(machine);
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	root_free(machine->before);
	root_free(machine->after);
	machine_free_keeping_roots(machine);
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
		{ CLOCKSOURCES, "kvm-clock" },
		{ CLOCKSOURCES, "hyperv" },
		{ "/sys/hypervisor/type", "xen" },
	};

	array_for_each(sign, signs)
		if (contains(machine_setting(machine, sign->path), sign->part))
			return sign->path;
	return NULL;
}
