// SPDX-License-Identifier: GPL-2.0-only
/* Keeping the worst captures, within a number and a size. No other file is ever removed. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <corenoise/base/file.h>
#include <corenoise/capture/capture.h>

#include "parts.h"

#define NAME_PATTERN "corenoise-+([0-9])T+([0-9.])Z-@(gap|mark)-+([0-9])us.tar.gz"

struct stored store_name(u64 ns_since_1970, u64 gap_ns, bool is_mark)
{
	struct stored file = { .gap_ns = gap_ns - gap_ns % NS_PER_US, .is_mark = is_mark };
	time_t seconds = ns_since_1970 / NS_PER_SEC;
	char date[32];

	strftime(date, sizeof(date), "%Y%m%dT%H%M%S", gmtime_r(&seconds, &(struct tm){ 0 }));
	copy_text(file.name, sizeof(file.name),
		  label_printf("corenoise-%s.%06lluZ-%s-%lluus.tar.gz", date,
			       ns_since_1970 % NS_PER_SEC / NS_PER_US, is_mark ? "mark" : "gap",
			       gap_ns / NS_PER_US)
			  .text);
	return file;
}

/* Before each change, as people take captures away. */
static int list_files(struct store *store, struct error *err)
{
	DIR *directory = opendir(store->config->directory);
	const struct dirent *entry;
	struct stat status;

	if (!directory)
		return fail(err, "%s: %m", store->config->directory);
	store->files.len = 0;
	while ((entry = readdir(directory))) {
		struct stored *file;

		if (strlen(entry->d_name) >= sizeof(file->name) ||
		    !matches(NAME_PATTERN, entry->d_name) ||
		    fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
		    !S_ISREG(status.st_mode))
			continue;
		file = vec_push(&store->files);
		copy_text(file->name, sizeof(file->name), entry->d_name);
		file->gap_ns = strtoull(strrchr(file->name, '-') + 1, NULL, 10) * NS_PER_US;
		file->is_mark = contains(file->name, "-mark-");
		file->bytes = status.st_size;
	}
	closedir(directory);
	return 0;
}

int store_open(struct store *store, const struct monitor_config *config, struct error *err)
{
	*store = (struct store){ .config = config };
	if (!config->directory)
		return 0;
	if (mkdir(config->directory, 0700) && errno != EEXIST)
		return fail(err, "cannot make %s: %m", config->directory);
	if (access(config->directory, W_OK))
		return fail(err, "cannot write in %s: %m", config->directory);
	return list_files(store, err);
}

/* Names sort by time. Of two gaps of one length the first is kept, and of two marks the last. */
static int most_wanted_first(const void *left, const void *right)
{
	const struct stored *a = left, *b = right;

	return COMPARE(b->gap_ns, a->gap_ns) ?: COMPARE(b->is_mark, a->is_mark) ?:
	       a->is_mark ? strcmp(b->name, a->name) : strcmp(a->name, b->name);
}

/* Someone asked for each mark: it ranks as a spike at the least, and the latest always stays. */
static void rank_files(struct store *store)
{
	struct stored *latest = NULL;

	vec_for_each(file, &store->files) {
		if (!file->is_mark)
			continue;
		file->gap_ns = MAX(file->gap_ns, store->config->on_gap_ns);
		if (!latest || strcmp(file->name, latest->name) > 0)
			latest = file;
	}
	if (latest && store->config->keep > 1)
		latest->gap_ns = UNMEASURED;
	vec_sort(&store->files, most_wanted_first);
}

/* How many of the ranked files fit. */
static size_t count_fitting(const struct store *store, u64 room)
{
	size_t count = 0;

	for (; count < MIN(store->files.len, store->config->keep) &&
	       store->files.items[count].bytes <= room;
	     count++)
		room -= store->files.items[count].bytes;
	return count;
}

static struct stored *find_file(const struct store *store, const char *name)
{
	vec_for_each(file, &store->files)
		if (streq(file->name, name))
			return file;
	return NULL;
}

/* On a full disk, the room is what the captures already have. */
static u64 room_for(const struct store *store)
{
	struct statvfs disk;
	u64 room;

	if (statvfs(store->config->directory, &disk) || !disk.f_blocks)
		return store->config->directory_bytes;
	room = (u64)disk.f_bavail * disk.f_frsize;
	vec_for_each(file, &store->files)
		room += file->bytes;
	return MIN(room, store->config->directory_bytes);
}

static char *path_of(const struct store *store, const char *name)
{
	return xasprintf("%s/%s", store->config->directory, name);
}

int store_add(struct store *store, struct stored file, const struct report *report,
	      struct error *err)
{
	char *path __autofree = path_of(store, file.name);
	struct strbuf bytes __autofree = { 0 };
	struct capture_summary summary;
	struct stored *added;
	size_t fitting;
	u64 room;

	if (list_files(store, err))
		return -1;
	room = room_for(store);
	*vec_push(&store->files) = file;
	rank_files(store);
	added = find_file(store, file.name);
	if ((size_t)(added - store->files.items) >= store->config->keep)
		return 0;
	if (capture_pack(&bytes, report, file.name, store->config->capture_bytes, &summary, err))
		return -1;
	added->bytes = bytes.len;
	fitting = count_fitting(store, room);
	if (added >= store->files.items + fitting && room < store->config->directory_bytes)
		return fail(err, "%s: the disk is full", store->config->directory);
	if (bytes.len > room)
		return fail(err, "its %s bytes alone pass --dir-limit",
			    format_count(bytes.len).text);
	if (added >= store->files.items + fitting)
		return 0;
	for (size_t i = fitting; i < store->files.len; i++) {
		char *lesser __autofree = path_of(store, store->files.items[i].name);

		unlink(lesser);
	}
	return write_file(path, bytes.text, bytes.len, 0600, err) ?: 1;
}
