// SPDX-License-Identifier: GPL-2.0-only
/* CPUs, and the cores, caches, sockets and nodes that they share. */
#include "read.h"

#define NODE_DIR "/sys/devices/system/node"

/* The CPUs that share a core, cache or socket with one. */
struct cpu_group {
	struct cpuset cpus;
	int id; /* the kernel's, or -1 */
};

static void read_core(struct root *root, int cpu, struct cpu_group *group)
{
	struct path topology = make_path(CPU_DIR "/cpu%d/topology", cpu);

	read_cpus(root, topology.text, "thread_siblings_list", "thread_siblings", &group->cpus);
	group->id = read_int(root, PATH("%s/core_id", topology.text));
}

static void read_socket(struct root *root, int cpu, struct cpu_group *group)
{
	struct path topology = make_path(CPU_DIR "/cpu%d/topology", cpu);

	read_cpus(root, topology.text, "core_siblings_list", "core_siblings", &group->cpus);
	group->id = read_int(root, PATH("%s/physical_package_id", topology.text));
}

static void read_llc(struct root *root, int cpu, struct cpu_group *group)
{
	int_vec indexes __autofree = { 0 };
	int highest = 0, last = -1;

	list_numbered(root, PATH(CPU_DIR "/cpu%d/cache", cpu), "index", &indexes);
	vec_for_each(index, &indexes) {
		int level = read_int(root, PATH(CPU_DIR "/cpu%d/cache/index%d/level", cpu, *index));

		if (level >= highest) {
			highest = level;
			last = *index;
		}
	}
	read_cpus(root, PATH(CPU_DIR "/cpu%d/cache/index%d", cpu, last), "shared_cpu_list",
		  "shared_cpu_map", &group->cpus);
	group->id = -1;
}

#define INT_AT(cpu, offset) (*(int *)((char *)(cpu) + (offset)))

/* Asks only the first CPU of each group. A group that the kernel does not number is counted. */
static void read_groups(struct machine *machine, struct root *root,
			void (*read_group)(struct root *, int, struct cpu_group *),
			size_t id_offset, size_t leader_offset)
{
	struct cpuset left = machine->online;
	struct cpu_group group;
	int count = 0;

	for_each_cpu(leader, &left) {
		read_group(root, leader, &group);
		if (!cpuset_has(&group.cpus, leader))
			continue;
		cpuset_and(&group.cpus, &left);
		cpuset_subtract(&left, &group.cpus);
		for_each_cpu(cpu, &group.cpus) {
			INT_AT(&machine->cpus.items[cpu], id_offset) =
				group.id < 0 ? count : group.id;
			INT_AT(&machine->cpus.items[cpu], leader_offset) =
				cpuset_first(&group.cpus);
		}
		count++;
	}
}

static void read_nodes(struct machine *machine, struct root *root)
{
	int_vec nodes __autofree = { 0 };
	struct cpuset cpus;

	list_numbered(root, NODE_DIR, "node", &nodes);
	vec_for_each(node, &nodes) {
		if (!read_cpus(root, PATH(NODE_DIR "/node%d", *node), "cpulist", "cpumap", &cpus))
			continue;
		*vec_push(&machine->nodes) = *node;
		cpuset_and(&cpus, &machine->online);
		for_each_cpu(cpu, &cpus)
			machine->cpus.items[cpu].node = *node;
	}
}

/* In microseconds, or -1 if there is none. The file says 0 for none, and n/a for 0. */
static int resume_latency_limit(struct root *root, const char *cpu)
{
	struct path path = make_path("%s/power/pm_qos_resume_latency_us", cpu);

	return starts_with(root_read(root, path.text), "n/a") ? 0 : read_int(root, path.text) ?: -1;
}

static void read_idle_state(struct machine *machine, struct root *root, struct cpu *cpu, int index)
{
	struct path directory = make_path(CPU_DIR "/cpu%d", cpu->number);
	struct path state = make_path("%s/cpuidle/state%d", directory.text, index);
	const char *name = read_text(root, PATH("%s/name", state.text), &machine->pool);
	int latency_us = read_int(root, PATH("%s/latency", state.text)), limit_us;

	if (!name || latency_us < 0)
		return;
	limit_us = resume_latency_limit(root, directory.text);
	*vec_push(&cpu->idle_states) =
		(struct idle_state){ index, name, latency_us * NS_PER_US,
				     .disabled = read_int(root, PATH("%s/disable", state.text)) > 0,
				     .unused = !read_int(root, PATH("%s/usage", state.text)) ||
					       (limit_us >= 0 && latency_us > limit_us) };
}

static void read_power(struct machine *machine, struct root *root, struct cpu *cpu)
{
	struct path directory = make_path(CPU_DIR "/cpu%d", cpu->number);
	int_vec indexes __autofree = { 0 };

	cpu->governor = read_text(root, PATH("%s/cpufreq/scaling_governor", directory.text),
				  &machine->pool);
	cpu->capacity = read_int(root, PATH("%s/cpu_capacity", directory.text));
	list_numbered(root, PATH("%s/cpuidle", directory.text), "state", &indexes);
	vec_for_each(index, &indexes)
		read_idle_state(machine, root, cpu, *index);
}

/* For old kernels and partial copies, which lack the lists. */
static void ask_each_cpu(struct root *root, struct cpuset *online, struct cpuset *present)
{
	int_vec cpus __autofree = { 0 };
	struct cpu_group core;

	list_numbered(root, CPU_DIR, "cpu", &cpus);
	vec_for_each(cpu, &cpus) {
		int state = read_int(root, PATH(CPU_DIR "/cpu%d/online", *cpu));

		if (state < 0) {
			read_core(root, *cpu, &core);
			state = cpuset_empty(&core.cpus) ? -1 : 1;
		}
		if (state >= 0)
			cpuset_add(present, *cpu);
		if (state > 0)
			cpuset_add(online, *cpu);
	}
}

void read_topology(struct machine *machine, struct root *root, const struct cpuset *counted)
{
	struct cpuset present;

	read_cpu_list(root, CPU_DIR "/present", &present);
	read_cpu_list(root, CPU_DIR "/online", &machine->online);
	if (cpuset_empty(&machine->online))
		ask_each_cpu(root, &machine->online, &present);
	if (cpuset_empty(&machine->online))
		machine->online = *counted;
	cpuset_or(&present, &machine->online);
	for (int number = 0, last = cpuset_last(&present); number <= last; number++) {
		struct cpu *cpu = vec_push(&machine->cpus);

		cpu->number = number;
		cpu->online = cpuset_has(&machine->online, number);
		cpu->socket = cpu->core = cpu->node = cpu->llc = cpu->capacity = -1;
		cpu->socket_leader = cpu->core_leader = cpu->llc_leader = NO_CPU;
		cpu->busy_ns = cpu->interrupt_ns = cpu->steal_ns = cpu->total_ns = UNMEASURED;
		if (cpu->online)
			read_power(machine, root, cpu);
	}
	read_groups(machine, root, read_core, offsetof(struct cpu, core),
		    offsetof(struct cpu, core_leader));
	read_groups(machine, root, read_llc, offsetof(struct cpu, llc),
		    offsetof(struct cpu, llc_leader));
	read_groups(machine, root, read_socket, offsetof(struct cpu, socket),
		    offsetof(struct cpu, socket_leader));
	read_nodes(machine, root);
}

const struct cpu *machine_cpu(const struct machine *machine, int cpu)
{
	return cpu >= 0 && (size_t)cpu < machine->cpus.len ? &machine->cpus.items[cpu] : NULL;
}

struct cpuset machine_cores_of(const struct machine *machine, const struct cpuset *cpus)
{
	struct cpuset leaders = { 0 }, cores = *cpus;

	vec_for_each(cpu, &machine->cpus)
		if (cpuset_has(cpus, cpu->number))
			cpuset_add(&leaders, cpu->core_leader);
	vec_for_each(cpu, &machine->cpus)
		if (cpuset_has(&leaders, cpu->core_leader))
			cpuset_add(&cores, cpu->number);
	return cores;
}

struct cpuset machine_siblings(const struct machine *machine, int cpu)
{
	struct cpuset self = cpuset_of(cpu), siblings = machine_cores_of(machine, &self);

	cpuset_remove(&siblings, cpu);
	return siblings;
}

static void avoid_if_possible(struct cpuset *cpus, const struct cpuset *avoided)
{
	if (!cpuset_subset(cpus, avoided))
		cpuset_subtract(cpus, avoided);
}

struct cpuset machine_housekeeping(const struct machine *machine, const struct cpuset *protect)
{
	struct cpuset cpus = machine->online, cores;

	if (protect)
		avoid_if_possible(&cpus, protect);
	avoid_if_possible(&cpus, &machine->isolated);
	/* The kernel may have refused these, but the corrected boot line will isolate them. */
	avoid_if_possible(&cpus, &machine->boot.isolcpus);
	avoid_if_possible(&cpus, &machine->boot.nohz_full);
	if (protect) {
		cores = machine_cores_of(machine, protect);
		avoid_if_possible(&cpus, &cores);
	}
	cores = machine_cores_of(machine, &machine->isolated);
	avoid_if_possible(&cpus, &cores);
	return cpus;
}

struct cpuset machine_first_cores(const struct machine *machine)
{
	struct cpuset firsts = cpuset_of(cpuset_first(&machine->online));

	/* Where each core is a socket of its own, as in many guests, the others are not special. */
	vec_for_each(cpu, &machine->cpus)
		if (cpu->core_leader != NO_CPU && cpu->core_leader != cpu->socket_leader)
			cpuset_add(&firsts, cpu->socket_leader);
	return machine_cores_of(machine, &firsts);
}
