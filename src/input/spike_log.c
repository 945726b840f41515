// SPDX-License-Identifier: GPL-2.0-only
/* From an application's log to its spikes. */
#include <corenoise/base/stream.h>
#include <corenoise/input/input.h>

#include "spike_line.h"

#define MAX_SPIKES 2000000
/* Far enough from the ends of the range for any shift. */
#define FARTHEST_NS (INT64_MAX / 2)
#define HALF_A_DAY_NS (12 * 3600 * NS_PER_SEC)

struct log_reader {
	struct spike_log *log;
	const struct evidence *evidence;
	struct length_column column;
	bool has_lengths;
	u64 last_time_of_day;
};

static const char *describe_clock(const struct instant *instant, const struct evidence *evidence)
{
	if (instant->kind != INSTANT_TRACE_CLOCK)
		return instant->kind == INSTANT_TIME_OF_DAY ? "times of day" : "dates and times";
	return instant_is_unix_time(instant, evidence) ? "times since 1970" : "times since boot";
}

/* Once a log shows that it gives lengths, a line without one is a spike only if it says so. */
static void drop_routine(struct spike_log *log)
{
	size_t kept = 0;

	vec_for_each(spike, &log->spikes)
		if (spike->verdict)
			log->spikes.items[kept++] = *spike;
	log->routine += log->spikes.len - kept;
	log->spikes.len = kept;
	log->bare_numbers = MIN(log->bare_numbers, (u64)kept);
}

static void note_clock(struct log_reader *reader, const struct instant *time)
{
	struct spike_log *log = reader->log;

	log->clock = log->spikes.len ? log->clock : describe_clock(time, reader->evidence);
	log->zoneless |= time->kind != INSTANT_TRACE_CLOCK && !time->has_zone;
	if (time->kind != INSTANT_TIME_OF_DAY)
		return;
	log->repeats_days |= time->ns + HALF_A_DAY_NS < reader->last_time_of_day;
	reader->last_time_of_day = time->ns;
}

static int take_line(struct log_reader *reader, const char *text, struct error *err)
{
	struct spike_log *log = reader->log;
	struct spike_line line;
	bool is_spike;
	s64 at_ns;

	spike_line_read(&line, text, reader->evidence, &reader->column);
	if (!line.has_time) {
		if (!log->spikes.len)
			spike_line_read_heading(&reader->column, text);
		log->untimed++;
		return 0;
	}
	is_spike = line.length_ns != UNMEASURED || reader->column.delimiter ||
		   speaks_of_a_spike(text, strlen(text));
	if (line.length_ns != UNMEASURED && !reader->has_lengths) {
		reader->has_lengths = true;
		drop_routine(log);
	}
	if (reader->has_lengths && !is_spike) {
		log->routine++;
		return 0;
	}
	if (log->spikes.len == MAX_SPIKES)
		return fail(err, "it has more than %s spikes; give the part around the window",
			    format_count(MAX_SPIKES).text);
	if (instant_locate(&line.time, reader->evidence, &at_ns, err))
		return error_context(err, label_printf("line %llu", log->lines).text);
	note_clock(reader, &line.time);
	log->several_lengths += line.several_lengths;
	log->bare_numbers += line.bare_number;
	log->ambiguous_marks += line.ambiguous_mark;
	/* Until the spikes are matched, the verdict holds what drop_routine() needs. */
	*vec_push(&log->spikes) = (struct spike){ MIN(MAX(at_ns, -FARTHEST_NS), FARTHEST_NS),
						  line.length_ns,
						  log->lines,
						  line.time.precision_ns,
						  line.length_precision_ns,
						  .verdict = is_spike };
	return 0;
}

int input_read_spikes(struct spike_log *log, struct stream *stream, const struct evidence *evidence,
		      struct error *err)
{
	struct log_reader reader = { log, evidence, { 0 }, false, 0 };
	int status = stream_is_text(stream, err);
	char *text;
	size_t len;

	*log = (struct spike_log){ 0 };
	if (!status)
		return fail(err, "%s: it is not a log of text", stream_name(stream));
	while (status > 0 && (status = stream_line(stream, &text, &len, err)) > 0) {
		log->lines++;
		if (take_line(&reader, text, err))
			return error_context(err, stream_name(stream));
	}
	if (!status && !log->spikes.len && log->untimed > !!reader.column.delimiter)
		return fail(
			err,
			"%s: no line has a time like 2026-12-25T14:02:11.833Z, 14:02:11.833 or "
			"20261225-14:02:11.833, or one since 1970 that is within a year of the window",
			stream_name(stream));
	return status;
}
