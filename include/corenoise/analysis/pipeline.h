/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The way of events to a measurement, live or saved:
 *
 *	sink -> [osnoise stage] -> [tap] -> [recorder] -> analysis -> [recorder] -> [hook]
 */
#ifndef CORENOISE_ANALYSIS_PIPELINE_H
#define CORENOISE_ANALYSIS_PIPELINE_H

#include <corenoise/analysis/event_log.h>

/* What the flight recorder is to keep. */
struct recording {
	size_t max_events;	    /* 0 for no recorder */
	struct time_range favoured; /* kept before all else; it may be empty */
	bool on_trace_clock;	    /* that range is, and not from the start of the window */
};

/* The first three are required. The focus and the machine must outlive the pipeline. */
struct pipeline_config {
	const struct focus *focus;
	const struct machine *machine;
	const struct trace_facts *facts;
	bool osnoise_stage; /* for events that may be logged at their end, as osnoise's are */
	bool osnoise_times; /* ...and on the watched cores only those do the timing */
	struct recording recording;
	struct event_sink tap; /* sees each event that is about to be analysed */
	struct episode_hook hook;
};

struct pipeline;

struct pipeline *pipeline_new(const struct pipeline_config *config);
struct event_sink pipeline_sink(struct pipeline *pipeline);
/*
 * Opens the window at this time on the trace's clock; without this call, at the first event.
 * With a lead-in, as a live trace has, earlier events only set the scene.
 */
void pipeline_start(struct pipeline *pipeline, u64 time, bool lead_in);
/* Says that a live trace has been read up to this time. */
void pipeline_advance(struct pipeline *pipeline, u64 now);
/* The noise so far of the episode that is open on a watched CPU at this time; else 0. */
u64 pipeline_ongoing_ns(const struct pipeline *pipeline, int cpu, u64 time);
/*
 * Closes the window at this time, or at the last event if it is 0, and frees the pipeline.
 * "log", unless NULL, gets what was recorded.
 */
struct measurement *pipeline_finish(struct pipeline *pipeline, u64 time, struct event_log **log);

#endif
