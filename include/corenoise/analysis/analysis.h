/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a stream of events into a measurement, in one pass, with no I/O. */
#ifndef CORENOISE_ANALYSIS_ANALYSIS_H
#define CORENOISE_ANALYSIS_ANALYSIS_H

#include <corenoise/analysis/measurement.h>

struct analysis;

/* Called as each episode of noise ends. Neither argument outlives the call. */
struct episode_hook {
	void (*ended)(void *context, const struct episode *episode, const struct cause *cause);
	void *context;
};

/* Borrows the focus and the machine, whose threads give names, processes and first states. */
struct analysis *analysis_new(const struct focus *focus, const struct machine *machine,
			      const struct trace_facts *facts);
void analysis_set_hook(struct analysis *analysis, struct episode_hook hook);
/* These four are as the pipeline's, which pipeline.h describes. */
void analysis_start(struct analysis *analysis, u64 time, bool lead_in);
struct event_sink analysis_sink(struct analysis *analysis);
u64 analysis_ongoing_ns(const struct analysis *analysis, int cpu, u64 time);
struct measurement *analysis_finish(struct analysis *analysis, u64 time);

#endif
