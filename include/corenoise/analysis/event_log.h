/* SPDX-License-Identifier: GPL-2.0-only */
/* The flight recorder, and the log of events and episodes that it leaves. */
#ifndef CORENOISE_ANALYSIS_EVENT_LOG_H
#define CORENOISE_ANALYSIS_EVENT_LOG_H

#include <corenoise/analysis/analysis.h>

/* From the start of the window; it ends just before to_ns. */
struct time_range {
	u64 from_ns, to_ns;
};

struct kept_episode {
	struct episode *episode;
	struct cause_key cause;
};

/* An episode or a stall without its timeline, so that many more can be kept. */
struct gap {
	u64 start_ns, end_ns, lost_ns;
	const struct cause *cause; /* the measurement's */
};

/* What the log cannot say of one watched core. */
struct log_core {
	int cpu;
	u64 dropped_max_ns;	       /* the longest episode that was not kept; 0 if all were */
	VEC(struct time_range) losses; /* where the kernel lost events, or may have */
};

struct event_log {
	u64 clock_start; /* the trace's clock at the start of the window */
	/*
	 * The watched CPUs' events and what others aimed at them, by time on the trace's clock.
	 * A few from before the window, or before a covered range, set the scene.
	 */
	VEC(struct event) events;
	VEC(struct time_range) covered;	   /* where none was left out; in order, and apart */
	u64 events_dropped;		   /* to save room */
	VEC(struct kept_episode) episodes; /* the worst, worst first */
	u64 episodes_dropped;
	VEC(struct log_core) cores;
	VEC(struct gap) gaps; /* by their ends; all that lost more than the floor, and some more */
	u64 gap_floor_ns;     /* UNMEASURED if a capture has no such list */
};

struct recorder;

/* Takes all its memory now. Every function here but this one accepts a NULL recorder. */
struct recorder *recorder_new(const struct cpuset *watched, size_t max_events);
/* Goes with analysis_start(). */
void recorder_start(struct recorder *recorder, u64 time);
/* Keeps the events of this range before all others; on the trace's clock if it is absolute. */
void recorder_favour(struct recorder *recorder, struct time_range range, bool absolute);
/* Each records, then passes on to "next". A hook may be all zeroes. */
struct event_sink recorder_sink(struct recorder *recorder, struct event_sink next);
struct episode_hook recorder_hook(struct recorder *recorder, struct episode_hook next);
/* Call it after analysis_finish(). It frees the recorder; without a measurement it gives NULL. */
struct event_log *recorder_finish(struct recorder *recorder, const struct measurement *measurement);

/* The index of the first event at or after this instant of the window. */
size_t event_log_seek(const struct event_log *log, u64 ns);
/* The covered range that holds all of this one, or NULL. */
const struct time_range *event_log_covering(const struct event_log *log, struct time_range range);
struct log_core *event_log_core(const struct event_log *log, int cpu);
void event_log_rank_episodes(struct event_log *log);
/* Gives the sink the events of this range; from 0, those before the window too. */
void event_log_replay(const struct event_log *log, struct time_range range,
		      const struct event_sink *sink);
/* A binary trace names a task only where it is switched or woken. This names it everywhere. */
void event_log_name_tasks(struct event_log *log, const struct machine *machine);
void event_log_order_gaps(struct event_log *log);
/* Forgets what is of any core but these. Call it before measurement_restrict(). */
void event_log_restrict(struct event_log *log, const struct cpuset *cpus);
/* A copy with at most this many of each: the worst gaps and episodes, their events, the latest. */
struct event_log *event_log_excerpt(const struct event_log *log, size_t max_events,
				    size_t max_episodes, size_t max_gaps);
void event_log_free(struct event_log *log);

#endif
