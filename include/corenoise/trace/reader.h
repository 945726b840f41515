/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads an armed instance. It never blocks or polls, since a waiting reader makes the traced
 * CPU interrupt itself: the caller sleeps on a timer instead.
 */
#ifndef CORENOISE_TRACE_READER_H
#define CORENOISE_TRACE_READER_H

#include <corenoise/base/duration.h>
#include <corenoise/trace/tracing.h>

/* Events are read this far behind, as the ring buffer stamps one before it commits it. */
#define READ_LAG_NS (5 * NS_PER_MS)

struct reader;

/* What the reader found out about this kernel, and about its own work. */
struct reader_findings {
	bool symbols_hidden;
	int own_tid;	    /* as the trace numbers it; 0 if it was not seen */
	struct cpuset shed; /* unwatched CPUs whose events were dropped, to keep up */
};

struct reader_pace {
	u64 sleep_ns; /* that is safe before the next run */
	bool behind;  /* a watched CPU's buffer was filling up */
};

/* Turns recording on, and completes tracing->facts. Close it before tracing_undo(). */
struct reader *reader_open(struct tracing *tracing, const struct cpuset *cpus, struct error *err);
void reader_close(struct reader *reader);
const struct reader_findings *reader_findings(const struct reader *reader);
void reader_forget_shedding(struct reader *reader);

/* The time on the trace's clock. */
u64 reader_now(struct reader *reader);
/* How far that is ahead of CLOCK_MONOTONIC. */
s64 reader_clock_offset(struct reader *reader);
/* Gives the sink every event up to this time. */
struct reader_pace reader_run(struct reader *reader, u64 until, const struct event_sink *sink);
/* The last run, with recording off: it adds the losses that no page was marked with. */
void reader_finish(struct reader *reader, u64 until, const struct event_sink *sink);

#endif
