// SPDX-License-Identifier: GPL-2.0-only
/* Finding the hosts among a fleet's inputs, and loading each in turn. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include <corenoise/base/names.h>
#include <corenoise/capture/capture.h>
#include <corenoise/compare/diff.h>
#include <corenoise/input/hosts.h>

#include "inputs.h"

#define MAX_DEPTH 8
#define MOST_QUOTED 200
/* What lies beside an archive, and is no evidence. */
#define NOT_EVIDENCE "@(.*|*.md5|*.sha@(1|256|512)?(sum)|README*)"

struct place {
	const char *path;
	const char *fault; /* of a folder; or NULL */
};

struct search {
	const struct host_walk *walk;
	VEC(struct place) places;
	VEC(struct stat) above; /* the folders that are being searched */
	struct pool pool;
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_folder(const char *path)
{
	struct stat status;

	return !streq(path, "-") && !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool is_one_host(struct search *search, const char *folder)
{
	return capture_recognise_directory(folder) ||
	       is_folder(pool_printf(&search->pool, "%s/proc", folder)) ||
	       is_folder(pool_printf(&search->pool, "%s/sys", folder));
}

/* A broken link is kept, to be listed as unreadable. */
static bool is_skipped(const struct search *search, const char *path)
{
	struct stat status, own;

	if (stat(path, &status))
		return false;
	vec_for_each_ptr(file, &search->walk->own_files)
		if (file && !stat(file, &own) && is_same_file(&own, &status))
			return true;
	vec_for_each(folder, &search->above)
		if (is_same_file(folder, &status))
			return true;
	return !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

static void find_places(struct search *search, const char *path);

/* Returns what is wrong with it, or NULL. */
static const char *search_folder(struct search *search, const char *path)
{
	size_t found = search->places.len;
	const struct dirent *entry;
	DIR *folder;

	if (search->above.len == MAX_DEPTH)
		return pool_printf(&search->pool, "is over the limit of %d folders deep",
				   MAX_DEPTH);
	folder = opendir(path);
	if (!folder)
		return pool_strdup(&search->pool, strerror(errno));
	fstat(dirfd(folder), vec_push(&search->above));
	while ((entry = readdir(folder))) {
		const char *below = pool_printf(&search->pool, "%s%s%s", path,
						ends_with(path, "/") ? "" : "/", entry->d_name);

		if (!matches(NOT_EVIDENCE, entry->d_name) && !is_skipped(search, below))
			find_places(search, below);
	}
	search->above.len--;
	closedir(folder);
	return search->places.len == found ? "is a folder with no input in it" : NULL;
}

static void find_places(struct search *search, const char *path)
{
	bool holds_many = is_folder(path) && !is_one_host(search, path);
	const char *fault = holds_many ? search_folder(search, path) : NULL;

	if (!holds_many || fault)
		*vec_push(&search->places) = (struct place){ path, fault };
}

static void visit_failure(const struct host_walk *walk, struct loaded_host host,
			  const struct error *why)
{
	host.error = why;
	walk->visit(walk->context, &host);
}

/* Takes over the stream, which is NULL for a folder. Visits the host unless it fails. */
static int load_host(const struct host_walk *walk, struct loaded_host host, const char *path,
		     struct stream *stream, struct error *err)
{
	struct input_config config = walk->config;
	struct evidence evidence;
	struct run *run;
	int failed;

	intern_renew();
	config.opened = stream;
	evidence_init(&evidence);
	evidence.needs_no_events = !request_names_victims(&config.request);
	failed = input_load_comparable(&config, path, &evidence, &run, err);
	host.run = run;
	host.evidence = run ? NULL : &evidence;
	if (!failed)
		walk->visit(walk->context, &host);
	run_free(run);
	evidence_free(&evidence);
	return failed;
}

/* What the host or the tool said is a better cause than that it could not be parsed. */
static void explain_part(const struct host_part *part, const char *input, struct error *err)
{
	const char *text = strbuf_text(&part->text), *start = text + strspn(text, " \n");
	int len = MIN(strcspn(start, "\n"), (size_t)MOST_QUOTED);
	bool is_one_line = !start[len + strspn(start + len, " \n")];

	if (part->failure && (!len || is_one_line))
		error_set(err, false, "%s: %s%s%.*s", input, part->failure, len ? ": " : "", len,
			  start);
	else if (part->failure)
		error_set(err, false, "%s (%s)", err->text, part->failure);
	else if (!len)
		error_set(err, false, "%s: the host printed nothing", input);
	else if (is_one_line && *start != '{')
		error_set(err, false, "%s: the host printed only: %.*s", input, len, start);
}

static void load_part(const struct host_walk *walk, const char *input, struct host_part *part)
{
	struct loaded_host host = { .input = input, .name = part->name };
	struct byte_run unread = { part->text.text, part->text.len };
	struct error err;
	struct stream *stream = stream_open_bytes(input, &unread, &err);

	if (!stream || load_host(walk, host, "-", stream, &err)) {
		explain_part(part, input, &err);
		visit_failure(walk, host, &err);
	}
	strbuf_free(&part->text);
}

static int load_file(const struct host_walk *walk, struct loaded_host host, const char *path,
		     struct error *err)
{
	struct stream *stream = stream_open(path, err);
	struct host_paste paste __cleanup(host_paste_free) = { 0 };
	int is_paste = stream ? host_paste_read(&paste, stream, err) : -1;

	if (!is_paste)
		return load_host(walk, host, path, stream, err);
	stream_close(stream);
	if (is_paste < 0)
		return -1;
	vec_for_each_ptr(part, &paste.parts)
		load_part(walk, host.input, part);
	return 0;
}

static void load_place(const struct host_walk *walk, const struct place *place)
{
	struct loaded_host host = { .input = streq(place->path, "-") ? "standard input"
								     : place->path };
	struct error err;
	int failed;

	if (place->fault)
		failed = fail(&err, "%s: %s", place->path, place->fault);
	else if (is_folder(place->path))
		failed = load_host(walk, host, place->path, NULL, &err);
	else
		failed = load_file(walk, host, place->path, &err);
	if (failed)
		visit_failure(walk, host, &err);
}

static int by_path(const void *a, const void *b)
{
	return strverscmp(((const struct place *)a)->path, ((const struct place *)b)->path);
}

void input_each_host(const struct host_walk *walk, const string_vec *paths)
{
	struct search search = { .walk = walk };

	vec_for_each_ptr(path, paths)
		find_places(&search, path);
	vec_sort(&search.places, by_path);
	vec_for_each(place, &search.places)
		if (place == search.places.items || by_path(place, place - 1))
			load_place(walk, place);
	vec_free(&search.places);
	vec_free(&search.above);
	pool_free(&search.pool);
}
