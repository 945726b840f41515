// SPDX-License-Identifier: GPL-2.0-only
/* A root in an archive, read in one pass that keeps only what a reader could ask for. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

#include <corenoise/base/text.h>

#include "source.h"
#include "tree.h"

#define MAX_MEMBERS 5000000ULL
#define MAX_UNPACKED (64ULL << 30)
#define MAX_KEPT (1ULL << 30)
#define MAX_MEMBER_PATH 1024
#define MAX_NESTING 2
#define MAX_MACHINES 4096
#define TAR_BLOCK 512

struct unpacked {
	struct root_source source;
	struct tree files;
	const char *top; /* the machine's root among the files */
	string_vec roots;
	struct other_files *others;
	u64 members, unpacked_bytes, kept_bytes;
	bool over_limit;
	struct pool pool;
	/* The first unreadable nested archive, which matters only if the machine is in it. */
	const char *broken;
	struct error broken_reason;
};

/* One archive, whose stream may be a member of an outer one. */
struct archive_reader {
	struct archive *archive;
	struct stream *stream;
	struct error stream_error;
	const char *prefix;
	int depth;
};

static const struct node *find(struct root_source *source, const char *path)
{
	struct unpacked *unpacked = (struct unpacked *)source;
	char *full __autofree = xasprintf("%s%s", unpacked->top, path);

	return tree_find(&unpacked->files, full);
}

static char *unpacked_read(struct root_source *source, const char *path, int *mode)
{
	const struct node *node = find(source, path);

	if (!node || !node->content)
		return NULL;
	*mode = node->mode;
	return xstrdup(node->content);
}

static char *unpacked_read_link(struct root_source *source, const char *path)
{
	const struct node *node = find(source, path);

	return node && node->link ? xstrdup(node->link) : NULL;
}

static void unpacked_list(struct root_source *source, const char *path, string_vec *names,
			  struct pool *pool __unused)
{
	const struct node *node = find(source, path);

	if (node)
		vec_for_each_ptr(name, &node->names)
			*vec_push(names) = name;
}

static void unpacked_close(struct root_source *source)
{
	struct unpacked *unpacked = (struct unpacked *)source;

	tree_free(&unpacked->files);
	vec_free(&unpacked->roots);
	pool_free(&unpacked->pool);
	free(unpacked);
}

static la_ssize_t more_bytes(struct archive *archive, void *context, const void **bytes)
{
	struct archive_reader *reader = context;
	la_ssize_t len = stream_read(reader->stream, (const char **)bytes, &reader->stream_error);

	if (len < 0)
		archive_set_error(archive, EIO, "cut short");
	return len;
}

static int damaged(struct archive_reader *reader, struct error *err)
{
	return fail(err, "the archive is damaged or cut short (%s)",
		    archive_error_string(reader->archive) ?: "its end is missing");
}

/* The name below the prefix, without empty parts and dots, to free(). NULL if it climbs out. */
static char *member_path(const char *prefix, const char *name)
{
	struct strbuf path __autofree = { 0 };

	if (!name || strlen(name) > MAX_MEMBER_PATH)
		return NULL;
	strbuf_puts(&path, prefix);
	for (size_t len; *name; name += len + !!name[len]) {
		len = strcspn(name, "/");
		if (len == 2 && starts_with(name, ".."))
			return NULL;
		if (len > 1 || (len && *name != '.'))
			strbuf_printf(&path, "/%.*s", (int)len, name);
	}
	return strbuf_take(&path);
}

static void note_root(struct unpacked *unpacked, const char *path)
{
	for (const char *const *marker = root_markers; *marker; marker++) {
		const char *at = strstr(path, *marker);
		char *top __autofree = NULL;

		if (!at || (at[strlen(*marker)] && at[strlen(*marker)] != '/'))
			continue;
		top = xstrndup(path, at - path);
		if (unpacked->roots.len < MAX_MACHINES && !string_vec_has(&unpacked->roots, top))
			*vec_push(&unpacked->roots) = pool_strdup(&unpacked->pool, top);
	}
}

static int check_limits(struct unpacked *unpacked, u64 file_size, struct error *err)
{
	unpacked->over_limit = true;
	if (file_size > MAX_FILE_SIZE)
		return fail(err, "a file of /proc or /sys in it is over the limit of %llu MiB",
			    MAX_FILE_SIZE >> 20);
	if (unpacked->members > MAX_MEMBERS)
		return fail(err, "it is over the limit of %s members",
			    format_count(MAX_MEMBERS).text);
	if (unpacked->unpacked_bytes > MAX_UNPACKED)
		return fail(err, "unpacked, it is over the limit of %llu GiB", MAX_UNPACKED >> 30);
	if (unpacked->kept_bytes + unpacked->files.bytes > MAX_KEPT)
		return fail(err, "its copy of /proc and /sys is over the limit of %llu GiB",
			    MAX_KEPT >> 30);
	unpacked->over_limit = false;
	return 0;
}

static void keep(struct unpacked *unpacked, const char *path, char *content, char *link, int mode)
{
	struct node *node = tree_create(&unpacked->files, path);

	free(node->content);
	free(node->link);
	node->content = content;
	node->link = link;
	node->mode = mode;
	unpacked->kept_bytes += strlen(content ?: link);
	note_root(unpacked, path);
}

static int keep_file(struct unpacked *unpacked, struct archive_reader *reader,
		     struct archive_entry *entry, const char *path, struct error *err)
{
	struct strbuf content __autofree = { 0 };
	char block[16384];
	la_ssize_t len;

	/* A zip file may not give the size in advance. */
	while (!check_limits(unpacked, MAX((u64)archive_entry_size(entry), content.len), err)) {
		len = archive_read_data(reader->archive, block, sizeof(block));
		if (len < 0)
			return damaged(reader, err);
		if (!len) {
			unpacked->kept_bytes += content.len - strlen(strbuf_text(&content));
			keep(unpacked, path, strbuf_take(&content), NULL,
			     archive_entry_perm(entry) & 0777);
			return 0;
		}
		strbuf_add(&content, block, len);
	}
	return -1;
}

static void keep_hard_link(struct unpacked *unpacked, const char *path, char *target)
{
	const struct node *node = target ? tree_find(&unpacked->files, target) : NULL;

	if (node && node->content)
		keep(unpacked, path, xstrdup(node->content), NULL, node->mode);
	free(target);
}

static int read_archive(struct unpacked *unpacked, struct archive_reader *reader,
			struct error *err);

static ssize_t read_outer_member(void *outer, void *buffer, size_t room)
{
	la_ssize_t len = archive_read_data(outer, buffer, room);

	errno = EBADMSG;
	return MAX(len, (la_ssize_t)-1);
}

/* A member that is no file of the machine's: for the taker of other files, or else an archive. */
static int read_nested(struct unpacked *unpacked, struct archive_reader *outer, const char *path,
		       struct other_files *taker, struct error *err)
{
	struct byte_source member = { read_outer_member, outer->archive };
	struct archive_reader reader = { .stream = stream_open_source(path + 1, member, err),
					 .prefix = path,
					 .depth = outer->depth + 1 };
	bool is_taken = reader.stream && taker && taker->take(taker, path, reader.stream);
	int failed = !is_taken && name_is_archive(path) && outer->depth < MAX_NESTING &&
		     (!reader.stream || read_archive(unpacked, &reader, err));

	stream_close(reader.stream);
	if (!failed)
		return 0;
	if (!unpacked->broken) {
		unpacked->broken = pool_strdup(&unpacked->pool, path);
		unpacked->broken_reason = *err;
	}
	return unpacked->over_limit ? -1 : 0;
}

static int read_member(struct unpacked *unpacked, struct archive_reader *reader,
		       struct archive_entry *entry, const char *path, struct error *err)
{
	const char *link = archive_entry_symlink(entry);

	if (link) {
		if (path_is_in_system(path) && strlen(link) <= MAX_MEMBER_PATH)
			keep(unpacked, path, NULL, xstrdup(link), -1);
	} else if (archive_entry_hardlink(entry)) {
		if (path_is_wanted(path))
			keep_hard_link(unpacked, path,
				       member_path(reader->prefix, archive_entry_hardlink(entry)));
	} else if (archive_entry_filetype(entry) == AE_IFREG) {
		struct other_files *taker;

		if (path_is_wanted(path))
			return keep_file(unpacked, reader, entry, path, err);
		taker = unpacked->others && path_is_near_top(path + strlen(reader->prefix))
				? unpacked->others
				: NULL;
		if (taker || (name_is_archive(path) && reader->depth < MAX_NESTING))
			return read_nested(unpacked, reader, path, taker, err);
	}
	return 0;
}

/* libarchive takes a tar file that stops between two members for a whole one. */
static bool ends_properly(struct archive *archive)
{
	return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_TAR ||
	       archive_filter_bytes(archive, 0) - archive_read_header_position(archive) >=
		       TAR_BLOCK;
}

static int read_members(struct unpacked *unpacked, struct archive_reader *reader, struct error *err)
{
	struct archive_entry *entry;
	int status;

	while ((status = archive_read_next_header(reader->archive, &entry)) == ARCHIVE_OK ||
	       status == ARCHIVE_WARN) {
		char *path __autofree = member_path(reader->prefix, archive_entry_pathname(entry));

		unpacked->members++;
		/* A sparse file, such as lastlog, can claim terabytes that cost nothing to skip. */
		if (!archive_entry_sparse_count(entry))
			unpacked->unpacked_bytes +=
				MIN((u64)archive_entry_size(entry), MAX_UNPACKED + 1);
		if (check_limits(unpacked, 0, err) ||
		    (path && *path && read_member(unpacked, reader, entry, path, err)))
			return -1;
	}
	return status == ARCHIVE_EOF && ends_properly(reader->archive) ? 0 : damaged(reader, err);
}

/* The checksum of a compressed archive comes after the padding that ends it. */
static int read_padding(struct stream *stream, struct error *err)
{
	const char *bytes;
	ssize_t len = 1;

	for (size_t total = 0; len > 0 && total < MAX_FILE_SIZE; total += len)
		len = stream_read(stream, &bytes, err);
	return len < 0 ? -1 : 0;
}

static int read_archive(struct unpacked *unpacked, struct archive_reader *reader, struct error *err)
{
	int result;

	reader->archive = archive_read_new();
	archive_read_support_format_tar(reader->archive);
	archive_read_support_format_zip_streamable(reader->archive);
	if (archive_read_open(reader->archive, reader, NULL, more_bytes, NULL) == ARCHIVE_OK)
		result = read_members(unpacked, reader, err);
	else
		result = damaged(reader, err);
	archive_read_free(reader->archive);
	if (!result)
		return read_padding(reader->stream, err);
	if (!*reader->stream_error.text)
		return error_context(err, stream_name(reader->stream));
	*err = reader->stream_error;
	return -1;
}

/* A copy of /proc below a machine's root, such as a container's, is no machine of its own. */
static bool is_outermost(const struct unpacked *unpacked, const char *top)
{
	vec_for_each(other, &unpacked->roots)
		if (starts_with(top, *other) && starts_with(top + strlen(*other), "/"))
			return false;
	return true;
}

static int choose_root(struct unpacked *unpacked, const char *input, struct error *err)
{
	string_vec places __autofree = { 0 };

	vec_for_each(top, &unpacked->roots) {
		if (is_outermost(unpacked, *top)) {
			*vec_push(&places) = *top + starts_with(*top, "/");
			unpacked->top = *top;
		}
	}
	if (unpacked->others) {
		unpacked->others->machines = places.len;
		unpacked->others->top = places.len ? xstrdup(unpacked->top) : NULL;
	}
	if (unpacked->broken && (!places.len || starts_with(unpacked->top, unpacked->broken)))
		return fail(err, "%s: %s", input, unpacked->broken_reason.text);
	return only_machine(input, &places, err) ? 0 : -1;
}

struct root *root_open_archive(struct stream *stream, struct other_files *others, struct error *err)
{
	struct unpacked *unpacked = xcalloc(1, sizeof(*unpacked));
	struct archive_reader reader = { .stream = stream, .prefix = "" };

	unpacked->others = others;
	/* Until all of it has been read, damage must not pass for the lack of a root. */
	if (others)
		others->machines = SIZE_MAX;
	unpacked->source = (struct root_source){ unpacked_read, unpacked_read_link, unpacked_list,
						 unpacked_close, false };
	if (!read_archive(unpacked, &reader, err) &&
	    !choose_root(unpacked, stream_name(stream), err))
		return root_from_source(&unpacked->source);
	unpacked_close(&unpacked->source);
	return NULL;
}
