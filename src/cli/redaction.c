// SPDX-License-Identifier: GPL-2.0-only
/* --redact, and where its aliases are kept. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <corenoise/base/file.h>

#include "cli.h"

#define MAP_NAME "corenoise/aliases.json"

/* NULL if it is not set, or if it is someone else's, as under sudo -E. */
static const char *own_directory(const char *variable)
{
	const char *path = getenv(variable);
	struct stat status;

	if (!path || *path != '/')
		return NULL;
	return !stat(path, &status) && status.st_uid != geteuid() ? NULL : path;
}

static char *default_map_path(struct error *err)
{
	const char *state = own_directory("XDG_STATE_HOME"), *home = own_directory("HOME");
	const struct passwd *user = state || home ? NULL : getpwuid(geteuid());
	char *path;

	if (!state && !home && !user)
		return fail_null(err, "--redact has nowhere to keep its aliases; give --alias-map");
	path = state ? xasprintf("%s/" MAP_NAME, state)
		     : xasprintf("%s/.local/state/" MAP_NAME, home ?: user->pw_dir);
	/* Writing the map reports whatever fails here. */
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	return path;
}

/* Two runs must not give one alias to two names. The file is replaced, so lock its folder. */
static int lock_beside(const char *path)
{
	char *copy __autofree = xstrdup(path);
	int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

static void list_typed(const struct options *options, string_vec *typed)
{
	vec_for_each_ptr(input, &options->inputs)
		*vec_push(typed) = input;
	if (options->live.load)
		*vec_push(typed) = options->live.load;
	if (options->live.command && *options->live.command)
		*vec_push(typed) = *options->live.command;
}

static char *map_path(const struct options *options, struct error *err)
{
	if (streq(options->alias_map, "-") || streq(options->alias_map, options->output) ||
	    streq(options->alias_map, options->save))
		return fail_null(err, "--alias-map needs a file of its own, to keep private");
	return options->alias_map ? xstrdup(options->alias_map) : default_map_path(err);
}

int check_redaction(const struct options *options, struct error *err)
{
	struct alias_map *map;
	char *path __autofree = NULL;
	int failed;

	if (!options->redact)
		return options->alias_map ? fail(err, "--alias-map needs --redact") : 0;
	path = map_path(options, err);
	map = path ? alias_map_load(path, err) : NULL;
	failed = map ? check_writable(path, err) : -1;
	if (failed && path && !options->alias_map)
		error_set(err, false, "%s; keep the aliases elsewhere with --alias-map", err->text);
	alias_map_free(map);
	return failed;
}

static void aliases_free(struct aliases *aliases)
{
	alias_map_free(aliases->map);
	if (aliases->lock >= 0)
		close(aliases->lock);
	free(aliases->path);
}

int aliases_open(struct aliases *aliases, const struct options *options, struct error *err)
{
	aliases->path = map_path(options, err);
	if (!aliases->path)
		return -1;
	aliases->lock = lock_beside(aliases->path);
	aliases->map = alias_map_load(aliases->path, err);
	if (aliases->map)
		return 0;
	aliases_free(aliases);
	return -1;
}

int aliases_close(struct aliases *aliases, struct error *err)
{
	static bool told;
	int failed = alias_map_save(aliases->map, aliases->path, err);

	if (!failed && !told)
		say("the aliases and their real names are in %s; keep it to yourself",
		    aliases->path);
	told |= !failed;
	aliases_free(aliases);
	return failed;
}

int apply_redaction(const struct options *options, struct evidence *evidence,
		    const struct rename **renames, struct error *err)
{
	string_vec typed __autofree = { 0 };
	const struct rename *made;
	struct aliases aliases;

	if (renames)
		*renames = NULL;
	if (!options->redact)
		return 0;
	if (aliases_open(&aliases, options, err))
		return -1;
	list_typed(options, &typed);
	made = redact_evidence(evidence, aliases.map, &typed);
	if (renames)
		*renames = made;
	return aliases_close(&aliases, err);
}
