// SPDX-License-Identifier: GPL-2.0-only
/* From evidence to a delivered report and a saved capture. */
#include <unistd.h>

#include <corenoise/base/file.h>
#include <corenoise/capture/capture.h>

#include "cli.h"

/* About the least that an event takes in a capture. */
#define BYTES_PER_EVENT 5
#define EVENTS_FOR_A_MOMENT (32 * BIT(10))
/* The recorder keeps gaps in proportion. */
#define EVENTS_FOR_SPIKES (512 * BIT(10))
#define MOST_EVENTS_UNASKED BIT(20)
#define MOST_EVENTS (8 * BIT(20))

int check_delivery(const struct options *options, struct error *err)
{
	bool saves_to_stdout = options->save && is_stdout(options->save);

	if (options->save_limit != UNMEASURED && !options->save)
		return fail(err, "--save-limit needs --save");
	if (streq(options->save, options->output) ||
	    (saves_to_stdout && is_stdout(options->output)))
		return fail(err,
			    "the report and the capture would both go to %s; use -o to part them",
			    saves_to_stdout ? "standard output" : options->save);
	if (saves_to_stdout && isatty(STDOUT_FILENO))
		return fail(err, "--save: a capture is compressed, so not for a terminal");
	return check_questions(options, err) ?: check_redaction(options, err);
}

static size_t events_wanted(const struct options *options)
{
	bool open_ended = options->inputs.len || options->live.command ||
			  options->live.stop_on_gap_ns != UNMEASURED;
	/* The usual ten seconds get the least of limits, as 0 does. */
	u64 window_ns = options->live.duration_ns == UNMEASURED && !open_ended
				? 0
				: options->live.duration_ns;

	if (options->save_limit != UNMEASURED)
		return MIN(options->save_limit / BYTES_PER_EVENT, MOST_EVENTS);
	if (options->at.len || options->format == FORMAT_PERFETTO)
		return MOST_EVENTS_UNASKED;
	if (options->save)
		return MIN(capture_default_limit(window_ns) / BYTES_PER_EVENT, MOST_EVENTS_UNASKED);
	return 0;
}

struct recording recording_for(const struct options *options)
{
	struct recording recording = { .max_events = events_wanted(options) };

	/* HTML draws the worst gaps, and SIGUSR1 can ask any live run for a moment. */
	if (recording.max_events || !options->inputs.len || options->format == FORMAT_HTML)
		recording.max_events = MAX(recording.max_events, (size_t)EVENTS_FOR_A_MOMENT);
	if (options->spikes)
		recording.max_events = MAX(recording.max_events, (size_t)EVENTS_FOR_SPIKES);
	favour_first_question(options, &recording);
	return recording;
}

struct report *prepare_report(const struct options *options, struct evidence *evidence,
			      struct budget *budget, struct error *err)
{
	const struct rename *renames;
	struct report *report;

	if (evidence->events)
		event_log_name_tasks(evidence->events, evidence->machine);
	if (apply_redaction(options, evidence, &renames, err))
		return NULL;
	report = diagnose(evidence);
	if (budget && options->redact)
		redact_waivers(budget, report, renames);
	if (answer_times(options, report, err)) {
		report_free(report);
		return NULL;
	}
	return report;
}

static struct label format_size(u64 bytes)
{
	if (bytes < BIT(20))
		return label_printf("%llu KiB", (bytes + BIT(10) - 1) / BIT(10));
	return label_printf("%.1f MiB", (double)bytes / BIT(20));
}

static int save_capture(const struct options *options, const struct report *report,
			struct error *err)
{
	u64 window_ns = report->evidence->window_ns, limit = options->save_limit;
	struct capture_summary saved;

	if (limit == UNMEASURED)
		limit = capture_default_limit(window_ns == UNMEASURED ? 0 : window_ns);
	if (capture_save(report, options->save, limit, &saved, err))
		return -1;
	if (saved.bytes > limit)
		say("saved %s (%s): its totals and settings alone pass the limit of %s, so it has "
		    "no events",
		    options->save, format_size(saved.bytes).text, format_size(limit).text);
	else if (saved.events_left_out)
		say("saved %s (%s) with exact totals, and the %s of %s events that are latest or "
		    "lie around the worst gaps",
		    options->save, format_size(saved.bytes).text, format_count(saved.events).text,
		    format_count(saved.events + saved.events_left_out).text);
	else
		say("saved %s (%s)", options->save, format_size(saved.bytes).text);
	return 0;
}

/* Neither is lost because the other could not be written. */
int deliver_report(const struct options *options, const struct report *report, struct error *err)
{
	struct strbuf out = { 0 };
	struct error second;
	int failed;

	render_report(&out, report, options->format, &options->style);
	failed = write_output(options->output, &out, err);
	if (!options->save || !save_capture(options, report, failed ? &second : err))
		return failed;
	if (failed)
		say("%s", second.text);
	return -1;
}

int finish_report(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct report *report = prepare_report(options, evidence, NULL, err);
	int failed = !report || answer_spikes(options, report, err);
	struct error second;

	/* A window cannot be had again, so a bad log does not lose it. */
	if (!failed)
		failed = deliver_report(options, report, err);
	else if (report && !options->inputs.len && deliver_report(options, report, &second))
		say("%s", second.text);
	report_free(report);
	if (failed)
		return -1;
	return evidence->child_status && !options->inputs.len ? EXIT_CHILD_FAILED : EXIT_OK;
}
