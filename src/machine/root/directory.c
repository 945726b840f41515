// SPDX-License-Identifier: GPL-2.0-only
/* A root in the file system: the live one, or a copy in a directory. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include <corenoise/base/text.h>

#include "source.h"

#define MAX_SEARCH_DEPTH 12

struct directory {
	struct root_source source;
	int fd;
};

static int fd_of(struct root_source *source)
{
	return ((struct directory *)source)->fd;
}

static const char *relative(const char *path)
{
	return *path ? path + 1 : ".";
}

/* The size is only a hint: files in /proc claim to be empty, and those in /sys to fill a page. */
static char *read_all(int fd, size_t size)
{
	size_t capacity = MAX(size + 2, (size_t)4096), len = 0;
	char *text = xmalloc(capacity);
	ssize_t got;

	while ((got = TEMP_FAILURE_RETRY(read(fd, text + len, capacity - len - 1))) > 0 &&
	       len <= MAX_FILE_SIZE) {
		len += got;
		if (len + 1 == capacity)
			text = xrealloc(text, capacity *= 2);
	}
	if (got) {
		free(text);
		return NULL;
	}
	text[len] = '\0';
	return xrealloc(text, len + 1);
}

static char *directory_read(struct root_source *source, const char *path, int *mode)
{
	struct stat status;
	char *content;
	int fd;

	if (source->follows_links && library_read(path, &content))
		return content;
	/* Look first, since merely opening a device or a pipe can have effects. */
	if (fstatat(fd_of(source), relative(path), &status, 0) || !S_ISREG(status.st_mode) ||
	    (u64)status.st_size > MAX_FILE_SIZE)
		return NULL;
	fd = openat(fd_of(source), relative(path), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	*mode = status.st_mode & 0777;
	content = read_all(fd, status.st_size);
	close(fd);
	return content;
}

static char *directory_read_link(struct root_source *source, const char *path)
{
	char target[PATH_MAX];
	ssize_t len = readlinkat(fd_of(source), relative(path), target, sizeof(target));

	return len > 0 ? xstrndup(target, len) : NULL;
}

static void list_at(int at, const char *path, string_vec *names, struct pool *pool)
{
	int fd = openat(at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!directory) {
		if (fd >= 0)
			close(fd);
		return;
	}
	while ((entry = readdir(directory)))
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			*vec_push(names) = pool_strdup(pool, entry->d_name);
	closedir(directory);
}

static void directory_list(struct root_source *source, const char *path, string_vec *names,
			   struct pool *pool)
{
	list_at(fd_of(source), relative(path), names, pool);
}

static void directory_close(struct root_source *source)
{
	close(fd_of(source));
	free(source);
}

static struct root *root_at(int fd, bool live)
{
	struct directory *directory = xmalloc(sizeof(*directory));

	*directory = (struct directory){
		{ directory_read, directory_read_link, directory_list, directory_close, live }, fd
	};
	return root_from_source(&directory->source);
}

struct root *root_live(void)
{
	return root_at(open("/", O_PATH | O_DIRECTORY | O_CLOEXEC), true);
}

struct root_search {
	struct other_files *others;
	size_t top_len;
	string_vec roots, archives;
	struct pool pool;
};

static bool is_root(struct root_search *search, const char *path)
{
	struct stat status;

	for (const char *const *marker = root_markers; *marker; marker++)
		if (!lstat(pool_printf(&search->pool, "%s%s", path, *marker), &status))
			return true;
	return false;
}

/* Returns whether the caller has taken the file. */
static bool offer(struct root_search *search, const char *path)
{
	const char *name = path + search->top_len;
	struct stream *stream;
	struct error ignored;
	bool is_taken;

	if (!search->others || !path_is_near_top(name))
		return false;
	stream = stream_open(path, &ignored);
	is_taken = stream && search->others->take(search->others, name, stream);
	stream_close(stream);
	return is_taken;
}

static void search_below(struct root_search *search, const char *path, int depth)
{
	string_vec names __autofree = { 0 };
	struct stat status;

	if (is_root(search, path)) {
		*vec_push(&search->roots) = path;
		return;
	}
	list_at(AT_FDCWD, path, &names, &search->pool);
	vec_for_each_ptr(name, &names) {
		const char *below = pool_printf(&search->pool, "%s%s%s", path,
						ends_with(path, "/") ? "" : "/", name);

		if (lstat(below, &status))
			continue;
		if (S_ISDIR(status.st_mode) && depth < MAX_SEARCH_DEPTH)
			search_below(search, below, depth + 1);
		else if (S_ISREG(status.st_mode) && !offer(search, below) && name_is_archive(name))
			*vec_push(&search->archives) = below;
	}
}

static struct root *open_archive(const char *path, struct other_files *others, struct error *err)
{
	struct stream *stream = stream_open(path, err);
	struct root *root = stream ? root_open_archive(stream, others, err) : NULL;

	stream_close(stream);
	return root;
}

static int open_directory(const char *path, struct error *err)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? fail(err, "%s: %s", path, strerror(errno)) : fd;
}

struct root *root_open_directory(const char *path, struct other_files *others, struct error *err)
{
	struct root_search search = { others, .top_len = strlen(path) - ends_with(path, "/") };
	struct root *root = NULL;
	int fd = open_directory(path, err);
	const char *place;

	if (fd < 0)
		return NULL;
	close(fd);
	search_below(&search, path, 0);
	/* An unpacked must-gather keeps each node in an archive of its own. */
	place = only_machine(path, search.roots.len ? &search.roots : &search.archives, err);
	if (others)
		others->machines = search.roots.len ?: search.archives.len;
	if (place && !search.roots.len) {
		root = open_archive(place, others, err);
	} else if (place) {
		fd = open_directory(place, err);
		root = fd < 0 ? NULL : root_at(fd, false);
	}
	vec_free(&search.roots);
	vec_free(&search.archives);
	pool_free(&search.pool);
	return root;
}
