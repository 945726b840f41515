// SPDX-License-Identifier: GPL-2.0-only
/* Writing a capture, with as much of the event log as fits. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

#include <corenoise/base/file.h>
#include <corenoise/diagnosis/moment.h>
#include <corenoise/output/output.h>

#include "members.h"

/* A little under 1 MB and 10 MB, however a megabyte is counted. */
#define LIMIT_PER_SECOND 95000
#define LEAST_DEFAULT_LIMIT (10 * LIMIT_PER_SECOND)
#define MOST_DEFAULT_LIMIT (100 * LIMIT_PER_SECOND)
/* Size is not quite in proportion to content, so each retry aims a little low. */
#define RETRY_MARGIN 0.96
/* The gaps may take half of the room, at about this much each. */
#define BYTES_PER_GAP 12

struct packer {
	struct archive *archive;
	time_t time;
	const char *folder;
	u64 files;
};

u64 capture_default_limit(u64 window_ns)
{
	u64 limit = MIN(window_ns / NS_PER_SEC * LIMIT_PER_SECOND, (u64)MOST_DEFAULT_LIMIT);

	return MAX(limit, (u64)LEAST_DEFAULT_LIMIT);
}

static la_ssize_t append(struct archive *archive __unused, void *out, const void *bytes, size_t len)
{
	strbuf_add(out, bytes, len);
	return len;
}

static int add_filter(struct archive *archive, const char *name)
{
	if (ends_with(name, ".xz") || ends_with(name, ".txz"))
		return archive_write_add_filter_xz(archive);
	if (ends_with(name, ".zst") || ends_with(name, ".tzst"))
		return archive_write_add_filter_zstd(archive);
	if (ends_with(name, ".bz2"))
		return archive_write_add_filter_bzip2(archive);
	return archive_write_add_filter_gzip(archive);
}

/* Anything but OK means that libarchive would run an external program. */
static int add_compression(struct archive *archive, const char *name)
{
	if (add_filter(archive, name) == ARCHIVE_OK)
		return 0;
	archive_set_error(
		archive, ENOTSUP,
		"this libarchive lacks that compression; try another of .gz, .xz and .zst");
	return -1;
}

static int add_file(struct packer *packer, const char *path, const char *text, int mode)
{
	struct archive_entry *entry = archive_entry_new();
	la_ssize_t len = strlen(text);
	int failed;

	archive_entry_copy_pathname(entry, path);
	archive_entry_set_mode(entry, AE_IFREG | mode);
	archive_entry_set_size(entry, len);
	archive_entry_set_mtime(entry, packer->time, 0);
	failed = archive_write_header(packer->archive, entry) < ARCHIVE_WARN ||
		 (len && archive_write_data(packer->archive, text, len) != len);
	archive_entry_free(entry);
	return failed;
}

static int add_text(struct packer *packer, enum member member, struct strbuf *text)
{
	int failed = add_file(packer, member_names[member], strbuf_text(text), 0644);

	strbuf_free(text);
	return failed;
}

static int add_json(struct packer *packer, enum member member, cJSON *json)
{
	struct strbuf text = { 0 };

	json_finish(&text, json, member != MEMBER_MANIFEST);
	return add_text(packer, member, &text);
}

static int add_record(struct packer *packer, enum member member, const struct field *table,
		      const void *record)
{
	cJSON *json = cJSON_CreateObject();

	record_save(json, table, record);
	return add_json(packer, member, json);
}

static int add_report(struct packer *packer, enum member member, const struct report *report,
		      enum format format)
{
	struct strbuf text = { 0 };

	render_report(&text, report, format, &(struct style){ .verbose = true });
	return add_text(packer, member, &text);
}

static int add_log(struct packer *packer, const struct event_log *log,
		   const struct measurement *measurement)
{
	struct strbuf text = { 0 };

	if (add_record(packer, MEMBER_EPISODES, log_fields, log))
		return -1;
	gaps_format(&text, log, measurement);
	if (add_text(packer, MEMBER_GAPS, &text))
		return -1;
	events_format(&text, log);
	return add_text(packer, MEMBER_EVENTS, &text);
}

/* Without an archive it only counts. */
static int add_machine_file(void *context, const char *path, const char *content, int mode)
{
	struct packer *packer = context;
	char *member;
	int failed;

	if (!is_plain_path(path))
		return 0;
	packer->files++;
	if (!packer->archive)
		return 0;
	member = xasprintf("%s%s", packer->folder, path);
	failed = add_file(packer, member, content, mode < 0 ? UNKNOWN_MODE : mode & 0777);
	free(member);
	return failed;
}

static int add_root(struct packer *packer, const char *folder, struct root *root)
{
	packer->folder = folder;
	return root ? root_walk(root, add_machine_file, packer) : 0;
}

static u64 count_files(struct root *root)
{
	struct packer counter = { 0 };

	add_root(&counter, NULL, root);
	return root ? counter.files : UNMEASURED;
}

static int add_members(struct packer *packer, const struct report *report,
		       const struct event_log *log)
{
	const struct evidence *evidence = report->evidence;
	struct contents contents = {
		.before_files = count_files(evidence->machine->before),
		.after_files = count_files(evidence->machine->after),
		.measurement = evidence->measurement,
		.events = log ? log->events.len : UNMEASURED,
		.episodes = log ? log->episodes.len : UNMEASURED,
		.gaps = log ? log->gaps.len : 0,
	};

	return add_json(packer, MEMBER_MANIFEST, manifest_make(evidence, &contents, log)) ||
	       add_report(packer, MEMBER_REPORT_TEXT, report, FORMAT_TEXT) ||
	       add_report(packer, MEMBER_REPORT_JSON, report, FORMAT_JSON) ||
	       add_root(packer, BEFORE, evidence->machine->before) ||
	       add_root(packer, AFTER, evidence->machine->after) ||
	       (evidence->measurement && add_record(packer, MEMBER_MEASUREMENT, measurement_fields,
						    evidence->measurement)) ||
	       (log && add_log(packer, log, evidence->measurement));
}

struct job {
	struct strbuf *out;
	const struct report *report;
	const char *name;
	struct capture_summary *summary;
	size_t max_gaps;
};

static int pack(const struct job *job, const struct event_log *log, struct error *err)
{
	struct packer packer = { archive_write_new(), .time = time(NULL) };
	struct archive *archive = packer.archive;
	int failed;

	strbuf_truncate(job->out, 0);
	/* GNU's format takes long names as they are, whatever the locale. */
	failed = archive_write_set_format_gnutar(archive) || add_compression(archive, job->name) ||
		 archive_write_set_bytes_in_last_block(archive, 1) ||
		 archive_write_open(archive, job->out, NULL, append, NULL) ||
		 add_members(&packer, job->report, log) || archive_write_close(archive);
	if (failed)
		error_set(err, false, "cannot make %s: %s", job->name,
			  archive_error_string(archive) ?: "out of memory");
	archive_write_free(archive);
	*job->summary = (struct capture_summary){ job->out->len, log ? log->events.len : 0,
						  log ? log->events_dropped : 0 };
	return -failed;
}

static int pack_share(const struct job *job, double share, struct error *err)
{
	const struct event_log *log = job->report->evidence->events;
	struct event_log *excerpt = event_log_excerpt(log, log->events.len * share,
						      log->episodes.len * share, job->max_gaps);
	int failed = pack(job, excerpt, err);

	event_log_free(excerpt);
	return failed;
}

int capture_pack(struct strbuf *out, const struct report *report, const char *name, u64 limit,
		 struct capture_summary *summary, struct error *err)
{
	const struct event_log *log = report->evidence->events;
	struct report unasked = *report;
	struct job job = { out, &unasked, name, summary, 0 };
	double share = 1, size, least;

	/* Those answer questions that the capture does not hold. */
	unasked.spikes = NULL;
	if (report->moment && report->moment->trigger == MOMENT_ASKED)
		unasked.moment = NULL;
	if (pack(&job, log, err))
		return -1;
	if (!log || out->len <= limit)
		return 0;
	size = out->len;
	if (pack_share(&job, 0, err))
		return -1;
	job.max_gaps = (limit - MIN(out->len, limit)) / 2 / BYTES_PER_GAP;
	if (job.max_gaps && pack_share(&job, 0, err))
		return -1;
	for (least = out->len; least < limit && size > limit; size = out->len) {
		share *= RETRY_MARGIN * (limit - least) / (size - least);
		if (pack_share(&job, share, err))
			return -1;
	}
	return 0;
}

int capture_save(const struct report *report, const char *path, u64 limit,
		 struct capture_summary *summary, struct error *err)
{
	struct strbuf bytes __autofree = { 0 };

	return capture_pack(&bytes, report, path, limit, summary, err)
		       ?: write_file(path, bytes.text, bytes.len, 0600, err);
}
