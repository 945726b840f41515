// SPDX-License-Identifier: GPL-2.0-only
/* Reading a capture's members, in any order, as it may have been unpacked or packed again. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "members.h"

#define TAR_BLOCK 512
#define TAR_NAME_LEN 100
#define TAR_MAGIC_AT 257

#define MAX_MEMBERS 2000000
#define MAX_JSON_BYTES (256 * BIT(20))
#define MAX_JSON_VALUES (16 * BIT(20))
#define MAX_CAPTURE_BYTES (2 * BIT(30))
#define UNPACKED_LIMIT "2 GiB"

static const char *without_dot(const char *path)
{
	return starts_with(path, "./") ? path + 2 : path;
}

static int find_member(const char *path)
{
	return name_index(path, member_names, NR_MEMBERS);
}

bool capture_recognise(const char *bytes, size_t len)
{
	for (const char *at = bytes; at + TAR_BLOCK <= bytes + len; at += TAR_BLOCK) {
		char name[TAR_NAME_LEN + 1];
		const char *path;

		if (memcmp(at + TAR_MAGIC_AT, "ustar", strlen("ustar")) != 0)
			continue;
		copy_text(name, sizeof(name), at);
		path = without_dot(name);
		/* Other archives begin with a manifest.json too. */
		if (find_member(path) == MEMBER_MANIFEST)
			return memmem(at, bytes + len - at, MANIFEST_KEY, strlen(MANIFEST_KEY));
		if (find_member(path) >= 0 || streq(path, BEFORE "/") || streq(path, AFTER "/"))
			return true;
	}
	return false;
}

bool capture_recognise_directory(const char *path)
{
	char *manifest __autofree = xasprintf("%s/%s", path, member_names[MEMBER_MANIFEST]),
		       start[TAR_BLOCK];
	int fd = open(manifest, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	ssize_t len = fd < 0 ? -1 : pread(fd, start, sizeof(start), 0);

	if (fd >= 0)
		close(fd);
	return len > 0 && memmem(start, len, MANIFEST_KEY, strlen(MANIFEST_KEY));
}

int blame_member(struct error *err, enum member member)
{
	error_context(err, member_names[member]);
	return error_context(err, "damaged capture");
}

static la_ssize_t read_stream(struct archive *archive, void *context, const void **bytes)
{
	struct unpacker *unpacker = context;
	ssize_t len = stream_read(unpacker->stream, (const char **)bytes, unpacker->err);

	unpacker->stream_failed = len < 0;
	unpacker->bytes += MAX(len, (ssize_t)0);
	if (unpacker->bytes <= MAX_CAPTURE_BYTES)
		return len;
	archive_set_error(archive, EFBIG, "it unpacks to more than " UNPACKED_LIMIT);
	return -1;
}

static int archive_failed(struct unpacker *unpacker, struct archive *archive)
{
	if (unpacker->stream_failed)
		return -1;
	return fail(unpacker->err, "damaged capture: %s",
		    archive_error_string(archive) ?: "it is cut short");
}

static char *read_content(struct unpacker *unpacker, struct archive *archive)
{
	struct strbuf text __autofree = { 0 };
	const void *block;
	la_int64_t offset;
	size_t len;
	int status;

	while ((status = archive_read_data_block(archive, &block, &len, &offset)) == ARCHIVE_OK)
		if (len)
			strbuf_add(&text, block, len);
	if (status == ARCHIVE_EOF)
		return strbuf_take(&text);
	archive_failed(unpacker, archive);
	return NULL;
}

cJSON *parse_member(const struct unpacker *unpacker, enum member member)
{
	const char *text = unpacker->members[member], *name = member_names[member];
	size_t values = 0;
	cJSON *json = NULL;

	if (!text)
		return fail_null(unpacker->err, "damaged capture: %s is missing", name);
	for (const char *at = text; *at; at++)
		values += *at == ',' || *at == '[' || *at == '{';
	if (values > MAX_JSON_VALUES)
		error_set(unpacker->err, false, "it holds too many values");
	else
		json = json_parse(text, strlen(text), unpacker->err);
	if (json && !cJSON_IsObject(json)) {
		error_set(unpacker->err, false, "it is not a JSON object");
		cJSON_Delete(json);
		json = NULL;
	}
	if (!json)
		blame_member(unpacker->err, member);
	return json;
}

/* At once, since nothing else in a newer format need make sense. */
static int check_format(const struct unpacker *unpacker)
{
	cJSON *json = parse_member(unpacker, MEMBER_MANIFEST);
	int failed = json ? manifest_check_format(json, unpacker->err) : -1;

	cJSON_Delete(json);
	return failed;
}

static int take_machine_file(struct unpacker *unpacker, struct archive *archive, struct side *side,
			     const char *path, int mode)
{
	char *content = read_content(unpacker, archive);

	if (!content)
		return -1;
	root_put(side->root, path, content, mode == UNKNOWN_MODE ? -1 : mode);
	side->files++;
	free(content);
	return 0;
}

static const char *member_path(const struct unpacker *unpacker, const char *path)
{
	if (!unpacker->directory)
		return without_dot(path);
	path += strnlen(path, strlen(unpacker->directory));
	return path + strspn(path, "/");
}

static int take_entry(struct unpacker *unpacker, struct archive *archive,
		      struct archive_entry *entry)
{
	const char *path = member_path(unpacker, archive_entry_pathname(entry) ?: "");
	int member = find_member(path);
	u64 size = archive_entry_size(entry);

	if (archive_entry_filetype(entry) != AE_IFREG)
		return 0;
	unpacker->bytes += unpacker->directory ? size : 0;
	if (size > (member == MEMBER_EVENTS ? MAX_CAPTURE_BYTES : MAX_JSON_BYTES) ||
	    unpacker->bytes > MAX_CAPTURE_BYTES)
		return fail(unpacker->err, "damaged capture: %.100s is too large, at %s bytes",
			    path, format_count(size).text);
	array_for_each(side, unpacker->sides)
		if (starts_with(path, side->folder) && is_plain_path(path + strlen(side->folder)))
			return take_machine_file(unpacker, archive, side,
						 path + strlen(side->folder),
						 archive_entry_perm(entry) & 0777);
	if (member < 0)
		return 0;
	free(unpacker->members[member]);
	unpacker->members[member] = read_content(unpacker, archive);
	if (!unpacker->members[member])
		return -1;
	return member == MEMBER_MANIFEST ? check_format(unpacker) : 0;
}

static int take_entries(struct unpacker *unpacker, struct archive *archive)
{
	struct archive_entry *entry;

	for (int count = 0; count <= MAX_MEMBERS; count++) {
		int status = archive_read_next_header(archive, &entry);

		if (status == ARCHIVE_EOF)
			return 0;
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return archive_failed(unpacker, archive);
		if (take_entry(unpacker, archive, entry))
			return -1;
		if (unpacker->directory && archive_read_disk_can_descend(archive))
			archive_read_disk_descend(archive);
	}
	return fail(unpacker->err, "damaged capture: it has more than %s members",
		    format_count(MAX_MEMBERS).text);
}

/* A compressor's own check comes at its very end. */
static int read_to_end(struct unpacker *unpacker, struct archive *archive)
{
	const void *rest;
	la_ssize_t len;

	do
		len = read_stream(archive, unpacker, &rest);
	while (len > 0);
	return len || unpacker->bytes % TAR_BLOCK ? archive_failed(unpacker, archive) : 0;
}

int unpack_stream(struct unpacker *unpacker)
{
	struct archive *archive = archive_read_new();
	int failed;

	archive_read_support_format_tar(archive);
	if (archive_read_open(archive, unpacker, NULL, read_stream, NULL))
		failed = archive_failed(unpacker, archive);
	else
		failed = take_entries(unpacker, archive) ?: read_to_end(unpacker, archive);
	archive_read_free(archive);
	return failed;
}

int unpack_directory(struct unpacker *unpacker)
{
	struct archive *archive = archive_read_disk_new();
	int failed;

	/* The directory itself may be a link; no link inside it is followed. */
	archive_read_disk_set_symlink_hybrid(archive);
	if (archive_read_disk_open(archive, unpacker->directory))
		failed = archive_failed(unpacker, archive);
	else
		failed = take_entries(unpacker, archive);
	archive_read_free(archive);
	return failed;
}
