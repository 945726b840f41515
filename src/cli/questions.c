// SPDX-License-Identifier: GPL-2.0-only
/* --at and --spikes: what is asked of a report, once there is one. */
#include <errno.h>
#include <unistd.h>

#include <corenoise/base/stream.h>
#include <corenoise/diagnosis/moment.h>

#include "cli.h"

struct asked_time {
	struct instant from, to;
	bool is_range;
};

static int parse_time(struct asked_time *asked, const char *text, struct error *err)
{
	const char *dots = strstr(text, "..");
	char *first __autofree = xstrndup(text, dots ? (size_t)(dots - text) : strlen(text));

	asked->is_range = dots;
	if (instant_parse(&asked->from, first, err) ||
	    instant_parse(&asked->to, dots ? dots + 2 : first, err))
		return error_context(err, "--at");
	return 0;
}

int check_questions(const struct options *options, struct error *err)
{
	struct asked_time asked;

	vec_for_each_ptr(text, &options->at)
		if (parse_time(&asked, text, err))
			return -1;
	if (!options->spikes)
		return 0;
	if (options->format > FORMAT_HTML)
		return fail(err, "--spikes is answered in text, json or html");
	if (streq(options->spikes, "-"))
		return string_vec_has(&options->inputs, "-")
			       ? fail(err, "--spikes and an input cannot both be standard input")
			       : 0;
	/* The children may be the ones to make it. */
	if (!options->live.command && !options->live.load && access(options->spikes, R_OK))
		return fail(err, "--spikes: cannot read %s: %s", options->spikes, strerror(errno));
	return 0;
}

void favour_first_question(const struct options *options, struct recording *recording)
{
	struct asked_time asked;
	struct error err;

	if (!options->at.len || parse_time(&asked, options->at.items[0], &err) ||
	    asked.from.kind != asked.to.kind || asked.from.kind > INSTANT_TRACE_CLOCK)
		return;
	recording->favoured = (struct time_range){ instant_range(&asked.from).from_ns,
						   instant_range(&asked.to).to_ns };
	recording->on_trace_clock = asked.from.kind == INSTANT_TRACE_CLOCK;
}

int answer_times(const struct options *options, struct report *report, struct error *err)
{
	struct asked_time asked;

	if (!options->at.len)
		report_final_moment(report);
	for (size_t i = options->at.len; i--;) {
		if (parse_time(&asked, options->at.items[i], err))
			return -1;
		if (asked.is_range ? report_moment_between(report, &asked.from, &asked.to, err)
				   : report_moment_at(report, &asked.from, err))
			return error_context(err, "--at");
	}
	return 0;
}

int answer_spikes(const struct options *options, struct report *report, struct error *err)
{
	struct spike_log log = { 0 };
	struct stream *stream;
	int failed;

	if (!options->spikes)
		return 0;
	stream = stream_open(options->spikes, err);
	failed = stream ? input_read_spikes(&log, stream, report->evidence, err) : -1;
	stream_close(stream);
	if (!failed)
		report_spikes(report, &log);
	vec_free(&log.spikes);
	return failed ? error_context(err, "--spikes") : 0;
}
