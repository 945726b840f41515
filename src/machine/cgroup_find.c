// SPDX-License-Identifier: GPL-2.0-only
/* From what a person calls a cgroup to its path. Only those that hold a thread are known. */
#include <corenoise/base/table.h>
#include <corenoise/machine/units.h>

#include "read.h"

/* A shorter word would be the start of some id by chance. */
#define SHORTEST_PREFIX 4
#define MOST_LISTED 4

/* Where each is mounted under CGROUP_DIR, if there are several. */
static const char *const mounts[NR_HIERARCHIES] = {
	[HIERARCHY_SYSTEMD] = "systemd",
	[HIERARCHY_UNIFIED] = "unified",
	[HIERARCHY_CPU] = "@(cpu|cpu,*|*,cpu|*,cpu,*)",
	[HIERARCHY_CPUSET] = "cpuset",
};

struct search {
	const struct machine *machine;
	const char *wanted; /* with no slash at either end */
	bool from_root;
	int hierarchy;
	string_vec found, names;
	struct table seen;
	struct pool pool;
};

typedef bool matcher(const struct search *search, const char *path, const struct cgroup_part *part);

static bool by_path(const struct search *search, const char *path, const struct cgroup_part *part)
{
	return (search->from_root || strchr(search->wanted, '/')) &&
	       path + 1 + strlen(search->wanted) == part->end &&
	       starts_with(path + 1, search->wanted);
}

/* The last components, or the name of a container or a pod. */
static bool by_name(const struct search *search, const char *path, const struct cgroup_part *part)
{
	char *name __autofree = cgroup_part_name(part);
	size_t len = strlen(search->wanted);

	return (len < (size_t)(part->end - path) && *(part->end - len - 1) == '/' &&
		starts_with(part->end - len, search->wanted)) ||
	       (part->kind >= CGROUP_CONTAINER && streq(name, search->wanted));
}

/* As systemctl takes it. */
static bool by_service(const struct search *search, const char *path __unused,
		       const struct cgroup_part *part)
{
	return part->kind == CGROUP_SERVICE && starts_with(part->name, search->wanted) &&
	       part->name + strlen(search->wanted) == part->name_end;
}

/* The start of an alias is another alias. */
static bool has_real_id(const struct cgroup_part *part)
{
	return part->is_id && !starts_with(part->name, CGROUP_ID_ALIAS);
}

/* Of ids alone: with feed.service stopped, "feed" must not come to mean feed-logger.service. */
static bool by_prefix(const struct search *search, const char *path __unused,
		      const struct cgroup_part *part)
{
	char *name __autofree = cgroup_part_name(part);

	return has_real_id(part) && strlen(search->wanted) >= SHORTEST_PREFIX &&
	       starts_with(name, search->wanted);
}

/* The first that finds anything decides. */
static matcher *const matchers[] = { by_path, by_name, by_service, by_prefix };

static const char *path_in(const struct thread *thread, int hierarchy, int only)
{
	return only < 0 || only == hierarchy ? thread->cgroup_paths[hierarchy] ?: "" : "";
}

static void add_once(struct search *search, string_vec *list, const char *text, size_t len)
{
	if (table_get(&search->seen, hash_bytes(text, len)))
		return;
	table_put(&search->seen, hash_bytes(text, len), list);
	*vec_push(list) = pool_adopt(&search->pool, xstrndup(text, len));
}

/* A thread counts once, though its container's path may differ between hierarchies. */
static void match_thread(struct search *search, matcher *match, const struct thread *thread)
{
	for (int i = 0; i < NR_HIERARCHIES; i++) {
		const char *path = path_in(thread, i, search->hierarchy);

		for (struct cgroup_part part = { 0 }; cgroup_next_part(path, &part);) {
			if (match(search, path, &part)) {
				add_once(search, &search->found, path, part.end - path);
				return;
			}
		}
	}
}

/* In the form that was typed: a path, a name, or as much of an id. */
static void list_names(struct search *search, const char *path)
{
	for (struct cgroup_part part = { 0 }; cgroup_next_part(path, &part);) {
		char *name __autofree = cgroup_part_name(&part);
		size_t shown = SIZE_MAX;

		if (search->from_root || strchr(search->wanted, '/')) {
			add_once(search, &search->names, path, part.end - path);
			continue;
		}
		add_once(search, &search->names, part.start, part.end - part.start);
		if (part.kind == CGROUP_SERVICE)
			add_once(search, &search->names, part.name, part.name_end - part.name);
		if (has_real_id(&part))
			shown = MAX(strlen(search->wanted), (size_t)SHORTEST_PREFIX);
		if (part.kind >= CGROUP_CONTAINER)
			add_once(search, &search->names, name, strnlen(name, shown));
	}
}

static bool directory_exists(const struct search *search)
{
	struct root *root = search->machine->after ?: search->machine->before;
	string_vec files __autofree = { 0 };

	if (root && !contains(search->wanted, ".."))
		root_list(root, PATH(CGROUP_DIR "/%s", search->wanted), &files);
	return files.len;
}

static int absent(struct search *search, const char *typed, struct error *err)
{
	const char *nearest, *hint = "";
	bool is_known = false;

	vec_for_each(thread, &search->machine->threads) {
		for (int i = 0; i < NR_HIERARCHIES; i++) {
			is_known |= !!thread->cgroup_paths[i];
			list_names(search, path_in(thread, i, search->hierarchy));
		}
	}
	if (!is_known)
		return fail_to_measure(
			err, "the input does not say which cgroup a thread is in, as it has no "
			     "/proc/PID/cgroup; name the victims with -p or --task");
	nearest = nearest_name(search->wanted, search->names.items, search->names.len);
	if (nearest)
		hint = pool_printf(&search->pool, "; the nearest name is '%s'", nearest);
	if (directory_exists(search))
		return fail_to_measure(err, "no thread is in the cgroup '%s'%s", typed, hint);
	return fail_to_measure(err, "there is no cgroup '%s' on the machine, or it is empty%s",
			       typed, hint);
}

static int ambiguous(const struct search *search, const char *typed, struct error *err)
{
	struct strbuf list __autofree = { 0 };

	for (size_t i = 0; i < MIN(search->found.len, (size_t)MOST_LISTED); i++)
		strbuf_item(&list, ", ", "%s", search->found.items[i]);
	return fail_to_measure(err, "'%s' fits %zu cgroups; give one of %s%s", typed,
			       search->found.len, list.text,
			       search->found.len > MOST_LISTED ? ", ..." : "");
}

/* Under version 2 alone, "cpu" or "systemd" is a cgroup like any other. */
static bool has_version_1(const struct machine *machine)
{
	vec_for_each(thread, &machine->threads)
		for (int i = 0; i < NR_HIERARCHIES; i++)
			if (i != HIERARCHY_UNIFIED && thread->cgroup_paths[i])
				return true;
	return false;
}

static void parse_typed(struct search *search, const char *typed)
{
	char *text = pool_strdup(&search->pool, typed), *rest;
	bool is_mounted = matches(CGROUP_DIR "?(/*)", typed);
	bool names_mount = is_mounted && has_version_1(search->machine);
	struct strbuf wanted = { 0 };

	search->from_root = *typed == '/';
	for (const char *word = strtok_r(text + (is_mounted ? strlen(CGROUP_DIR) : 0), "/", &rest);
	     word; word = strtok_r(NULL, "/", &rest), names_mount = false) {
		for (int i = 0; names_mount && i < NR_HIERARCHIES; i++)
			if (matches(mounts[i], word))
				search->hierarchy = i;
		if ((!names_mount || search->hierarchy < 0) && !streq(word, "."))
			strbuf_item(&wanted, "/", "%s", word);
	}
	search->wanted = pool_take(&search->pool, &wanted);
}

static int find(struct search *search, const char *typed, struct error *err)
{
	parse_typed(search, typed);
	/* It is what an unset variable leaves, and a check would pass with no intruder left. */
	if (!*search->wanted)
		return fail(err, "'%s' is the root, which holds every process; name one below it",
			    typed);
	array_for_each(match, matchers) {
		vec_for_each(thread, &search->machine->threads)
			match_thread(search, *match, thread);
		if (search->found.len || search->from_root)
			break;
	}
	if (search->found.len > 1)
		return ambiguous(search, typed, err);
	return search->found.len ? 0 : absent(search, typed, err);
}

int cgroup_find(const struct machine *machine, const char *typed, struct cgroup_tree *tree,
		struct error *err)
{
	struct search search = { machine, .hierarchy = -1 };
	int failed = find(&search, typed, err);

	if (!failed)
		*tree = (struct cgroup_tree){ xstrdup(search.found.items[0]), search.hierarchy };
	vec_free(&search.found);
	vec_free(&search.names);
	table_free(&search.seen);
	pool_free(&search.pool);
	return failed;
}

bool cgroup_holds(const struct cgroup_tree *tree, const struct thread *thread)
{
	for (int i = 0; i < NR_HIERARCHIES; i++) {
		const char *path = path_in(thread, i, tree->hierarchy);

		if (!starts_with(path, tree->path))
			continue;
		for (struct cgroup_part part = { 0 }; cgroup_next_part(path, &part);)
			if (part.end == path + strlen(tree->path))
				return true;
	}
	return false;
}
