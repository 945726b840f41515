// SPDX-License-Identifier: GPL-2.0-only
/* The cpusets that confine threads. sched_setaffinity() cannot take a thread out of one. */
#include <corenoise/base/table.h>

#include "read.h"

struct reader {
	struct machine *machine;
	struct root *root;
	struct table groups; /* by directory; itself for one that nothing confines */
};

static const struct cpuset_group *read_group(struct reader *reader, const char *path,
					     const char *directory, bool unified,
					     const struct cpuset_group *outer)
{
	struct pool *pool = &reader->machine->pool;
	struct cpuset_group *group;
	struct cpuset cpus, effective;
	const char *partition;

	if (!read_cpu_list(reader->root, PATH("%s/cpuset.cpus", directory), &cpus) ||
	    cpuset_empty(&cpus) || cpuset_subset(&reader->machine->online, &cpus))
		return outer;
	read_cpu_list(reader->root, PATH("%s/cpuset.cpus.effective", directory), &effective);
	partition = root_read(reader->root, PATH("%s/cpuset.cpus.partition", directory));
	group = pool_zalloc(pool, sizeof(*group));
	*group = (struct cpuset_group){
		.path = pool_strdup(pool, path),
		.directory = pool_strdup(pool, directory),
		.cpus = cpuset_empty(&effective) ? cpus : effective,
		.unified = unified,
		.is_partition = partition && !starts_with(partition, "member"),
		.outer = outer,
	};
	return group;
}

static const struct cpuset_group *group_at(struct reader *reader, const char *path, bool unified)
{
	char *directory __autofree = xasprintf(CGROUP_DIR "%s%s", unified ? "" : "/cpuset", path);
	const void *known = table_get(&reader->groups, hash_text(directory));
	char *parent __autofree = NULL;

	if (!*path || streq(path, "/"))
		return NULL;
	if (!known) {
		parent = xstrndup(path, strrchr(path, '/') - path);
		known = read_group(reader, path, directory, unified,
				   group_at(reader, parent, unified));
		table_put(&reader->groups, hash_text(directory), (void *)(known ?: reader));
	}
	return known == reader ? NULL : known;
}

void read_cpusets(struct machine *machine, struct root *root)
{
	struct reader reader = { machine, .root = root };

	vec_for_each(thread, &machine->threads) {
		const char *version_1 = thread->cgroup_paths[HIERARCHY_CPUSET];
		const char *path = version_1 ?: thread->cgroup_paths[HIERARCHY_UNIFIED];

		if (path && !contains(path, "/.."))
			thread->cpuset = group_at(&reader, path, !version_1);
	}
	table_free(&reader.groups);
}
