// SPDX-License-Identifier: GPL-2.0-only
/* The cgroups that matter: cpuset partitions, and those that put a CPU quota on some thread. */
#include <corenoise/base/table.h>

#include "read.h"

#define MAX_DEPTH 8

static struct cgroup *find_cgroup(struct machine *machine, const char *directory)
{
	vec_for_each(cgroup, &machine->cgroups)
		if (streq(cgroup->directory, directory))
			return cgroup;
	return NULL;
}

static struct cgroup *add_cgroup(struct machine *machine, const char *directory)
{
	struct cgroup *cgroup = find_cgroup(machine, directory) ?: vec_push(&machine->cgroups);

	cgroup->directory = pool_strdup(&machine->pool, directory);
	cgroup->throttled_count = cgroup->throttled_ns = UNMEASURED;
	return cgroup;
}

/* A partition lies below another, or below a cgroup with exclusive CPUs, so few are visited. */
static void read_partitions(struct machine *machine, struct root *root, const char *parent,
			    int depth)
{
	string_vec names __autofree = { 0 };

	root_list(root, parent, &names);
	vec_for_each_ptr(name, &names) {
		struct path child = make_path("%s/%s", parent, name);
		const char *partition = read_text(
			root, PATH("%s/cpuset.cpus.partition", child.text), &machine->pool);
		struct cpuset exclusive;
		struct cgroup *cgroup;

		if (!partition)
			continue;
		if (!streq(partition, "member")) {
			cgroup = add_cgroup(machine, child.text);
			cgroup->partition = partition;
			if (contains(partition, "invalid") ||
			    !read_cpu_list(root, PATH("%s/cpuset.cpus.effective", child.text),
					   &cgroup->cpus))
				read_cpu_list(root, PATH("%s/cpuset.cpus", child.text),
					      &cgroup->cpus);
			if (streq(partition, "isolated"))
				cpuset_or(&machine->partition_isolated, &cgroup->cpus);
		} else if (!read_cpu_list(root, PATH("%s/cpuset.cpus.exclusive", child.text),
					  &exclusive) ||
			   cpuset_empty(&exclusive)) {
			continue;
		}
		if (depth < MAX_DEPTH)
			read_partitions(machine, root, child.text, depth + 1);
	}
}

/* In version 1, a CPU is isolated unless some cpuset that holds it balances its load. */
static void drop_balanced(struct root *root, const char *directory, int depth, struct cpuset *cpus)
{
	int balances = read_int(root, PATH("%s/cpuset.sched_load_balance", directory));
	string_vec names __autofree = { 0 };
	struct cpuset balanced;

	if (balances > 0 && read_cpu_list(root, PATH("%s/cpuset.cpus", directory), &balanced))
		cpuset_subtract(cpus, &balanced);
	if (balances || depth == MAX_DEPTH)
		return;
	root_list(root, directory, &names);
	vec_for_each_ptr(name, &names)
		drop_balanced(root, PATH("%s/%s", directory, name), depth + 1, cpus);
}

static void read_isolated(struct machine *machine, struct root *root)
{
	struct cpuset cpus;

	read_cpu_list(root, CGROUP_DIR "/cpuset.cpus.isolated", &machine->partition_isolated);
	/* Some kernels list the CPUs of isolcpus= there too. */
	cpuset_subtract(&machine->partition_isolated, &machine->domain_isolated);
	read_partitions(machine, root, CGROUP_DIR, 0);
	if (read_int(root, CGROUP_DIR "/cpuset/cpuset.sched_load_balance"))
		return;
	cpus = machine->online;
	drop_balanced(root, CGROUP_DIR "/cpuset", 0, &cpus);
	cpuset_or(&machine->partition_isolated, &cpus);
}

static void read_throttling(struct root *root, const char *directory, u64 *count, u64 *ns)
{
	const char *stat = root_read(root, PATH("%s/cpu.stat", directory));
	u64 us = field_number(stat, "throttled_usec");

	*count = field_number(stat, "nr_throttled");
	*ns = us == UNMEASURED ? field_number(stat, "throttled_time") : us * NS_PER_US;
}

static bool find_quota_file(struct root *root, const char *directory, struct path *path)
{
	*path = make_path("%s/cpu.max", directory);
	if (!root_read(root, path->text))
		*path = make_path("%s/cpu.cfs_quota_us", directory);
	return root_read(root, path->text);
}

static void read_quota(struct machine *machine, struct root *since, struct root *root,
		       const char *directory)
{
	struct root *source = root;
	struct cgroup *cgroup;
	struct path path;
	u64 count, ns;

	/* A cgroup may have gone with its last thread. */
	if (!find_quota_file(root, directory, &path) && since &&
	    find_quota_file(since, directory, &path))
		source = since;
	if (field_number(root_read(source, path.text), "") == UNMEASURED)
		return;
	cgroup = add_cgroup(machine, directory);
	cgroup->quota_path = pool_strdup(&machine->pool, path.text);
	cgroup->quota = read_text(source, path.text, &machine->pool);
	read_throttling(root, directory, &cgroup->throttled_count, &cgroup->throttled_ns);
	if (since) {
		read_throttling(since, directory, &count, &ns);
		cgroup->throttled_count = count_between(count, cgroup->throttled_count);
		cgroup->throttled_ns = count_between(ns, cgroup->throttled_ns);
	}
}

/* Moves to the parent. False at the top, which in a container can have a quota too. */
static bool ascend(struct path *directory)
{
	*strrchr(directory->text, '/') = '\0';
	return starts_with(directory->text, CGROUP_DIR);
}

static void read_quotas(struct machine *machine, struct root *since, struct root *root)
{
	struct table visited __cleanup(table_free) = { 0 }, limited __cleanup(table_free) = { 0 };
	struct path directory;

	vec_for_each(thread, &machine->threads) {
		if (!thread->cgroup)
			continue;
		directory = make_path("%s", thread->cgroup);
		while (!table_get(&visited, hash_text(directory.text))) {
			table_put(&visited, hash_text(directory.text), thread);
			read_quota(machine, since, root, directory.text);
			if (!ascend(&directory))
				break;
		}
	}
	/* Only now do the cgroups stay where they are. */
	vec_for_each(cgroup, &machine->cgroups)
		if (cgroup->quota)
			table_put(&limited, hash_text(cgroup->directory), cgroup);
	vec_for_each(thread, &machine->threads) {
		if (!thread->cgroup)
			continue;
		directory = make_path("%s", thread->cgroup);
		do
			thread->quota = table_get(&limited, hash_text(directory.text));
		while (!thread->quota && ascend(&directory));
	}
}

void read_cgroups(struct machine *machine, struct root *since, struct root *root)
{
	read_isolated(machine, root);
	read_quotas(machine, since, root);
}

void sample_cgroup(struct root *root, const struct cgroup *cgroup)
{
	root_read_again(root, PATH("%s/cpu.stat", cgroup->directory));
	root_read(root, cgroup->quota_path);
}
