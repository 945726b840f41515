// SPDX-License-Identifier: GPL-2.0-only
/* Rebuilding the evidence from a capture's members. */
#include "members.h"

static int load_member(const struct unpacker *unpacker, enum member member,
		       const struct field *table, void *record, struct pool *pool)
{
	cJSON *json = parse_member(unpacker, member);
	int failed = -1;

	if (json)
		failed = record_load(json, table, record, pool, unpacker->err)
				 ? blame_member(unpacker->err, member)
				 : 0;
	cJSON_Delete(json);
	return failed;
}

static int load_log(struct unpacker *unpacker, struct evidence *evidence,
		    const struct contents *contents)
{
	struct event_log *log = evidence->events = xcalloc(1, sizeof(*log));

	log->clock_start = evidence->measurement->clock_start;
	if (load_member(unpacker, MEMBER_EPISODES, log_fields, log, NULL))
		return -1;
	if (events_parse(unpacker->members[MEMBER_EVENTS], log, unpacker->err))
		return blame_member(unpacker->err, MEMBER_EVENTS);
	if (gaps_parse(unpacker->members[MEMBER_GAPS], log, evidence->measurement, unpacker->err))
		return blame_member(unpacker->err, MEMBER_GAPS);
	if (log->events.len != contents->events || log->episodes.len != contents->episodes ||
	    log->gaps.len != contents->gaps)
		return fail(unpacker->err,
			    "damaged capture: it does not hold the events that its manifest lists");
	return 0;
}

static int load_machine(struct unpacker *unpacker, struct evidence *evidence,
			const struct contents *contents)
{
	const u64 listed[] = { contents->before_files, contents->after_files };
	struct root *roots[ARRAY_SIZE(listed)] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(listed); i++)
		if (listed[i] != UNMEASURED && unpacker->sides[i].files < listed[i])
			return fail(unpacker->err,
				    "damaged capture: %s/ has %llu of its %llu files",
				    unpacker->sides[i].folder, unpacker->sides[i].files, listed[i]);
	for (size_t i = 0; i < ARRAY_SIZE(listed); i++) {
		if (listed[i] != UNMEASURED) {
			roots[i] = unpacker->sides[i].root;
			unpacker->sides[i].root = NULL;
		}
	}
	evidence->machine = machine_read(roots[0], roots[1]);
	return 0;
}

static int load(struct unpacker *unpacker, struct evidence *evidence)
{
	cJSON *manifest = parse_member(unpacker, MEMBER_MANIFEST);
	int format = json_get_real(manifest, MANIFEST_KEY);
	struct contents contents = { 0 };
	int failed = !manifest || (manifest_read(manifest, evidence, &contents, unpacker->err) &&
				   blame_member(unpacker->err, MEMBER_MANIFEST));

	cJSON_Delete(manifest);
	if (failed || load_machine(unpacker, evidence, &contents))
		return -1;
	if (contents.measurement) {
		if (evidence->needs_no_events && format == CAPTURE_FORMAT)
			contents.events = UNMEASURED;
		evidence->measurement = xcalloc(1, sizeof(*evidence->measurement));
		if (load_member(unpacker, MEMBER_MEASUREMENT, measurement_fields,
				evidence->measurement, NULL) ||
		    (contents.events != UNMEASURED && load_log(unpacker, evidence, &contents)))
			return -1;
	}
	if (evidence_validate(evidence, unpacker->err))
		return error_context(unpacker->err, "damaged capture");
	capture_upgrade(evidence, format);
	return 0;
}

static int open_capture(struct unpacker unpacker, const char *name, struct evidence *evidence)
{
	int failed;

	unpacker.sides[0] = (struct side){ BEFORE, root_new(), 0 };
	unpacker.sides[1] = (struct side){ AFTER, root_new(), 0 };
	failed = unpacker.stream ? unpack_stream(&unpacker) : unpack_directory(&unpacker);
	failed = failed ?: load(&unpacker, evidence);
	array_for_each(text, unpacker.members)
		free(*text);
	array_for_each(side, unpacker.sides)
		root_free(side->root);
	return failed && !unpacker.stream_failed ? error_context(unpacker.err, name) : failed;
}

int capture_open(struct stream *stream, struct evidence *evidence, struct error *err)
{
	return open_capture((struct unpacker){ .stream = stream, .err = err }, stream_name(stream),
			    evidence);
}

int capture_open_directory(const char *path, struct evidence *evidence, struct error *err)
{
	return open_capture((struct unpacker){ .directory = path, .err = err }, path, evidence);
}
