// SPDX-License-Identifier: GPL-2.0-only
/* The flight recorder: events, the worst episodes and the kernel's losses, in constant memory. */
#include "event_store.h"

#define EVENTS_PER_EPISODE 128
#define FEWEST_EPISODES 256
#define MOST_EPISODES 4096
#define GAPS_PER_EVENT 2
#define MOST_GAPS BIT(20)
#define MAX_LOSSES 64

struct episode_slot {
	struct cause_key cause; /* with this episode's own thread ids */
	const struct cause *filed;
	union {
		struct episode episode;
		char room[sizeof(struct episode) + MAX_SPANS * sizeof(struct span)];
	};
};

/* Times here are on the trace's clock. */
struct recorded_core {
	u64 last_event, dropped_max_ns;
	unsigned int nr_losses;
	struct time_range losses[MAX_LOSSES];
};

struct recorder {
	struct event_store store;
	struct event_filter *filter;
	struct event_sink next_sink;
	struct episode_hook next_hook;
	bool started;
	u64 clock_start;
	struct time_range favoured; /* from the start of the window, until that is known */

	struct top_n worst;
	struct episode_slot *slots, *spare;
	u64 episodes_dropped;

	struct top_n longest;
	struct gap *gaps, *spare_gap;
	u64 gap_floor_ns;

	struct recorded_core *cores, *core_of[MAX_CPUS];
};

struct recorder *recorder_new(const struct cpuset *watched, size_t max_events)
{
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));
	size_t episodes = MAX(max_events / EVENTS_PER_EPISODE, (size_t)FEWEST_EPISODES), cores = 0;

	event_store_init(&recorder->store, max_events);
	recorder->filter = event_filter_new(watched, &recorder->store);
	top_n_init(&recorder->worst, MIN(episodes, (size_t)MOST_EPISODES));
	recorder->slots = xcalloc(recorder->worst.capacity + 1, sizeof(*recorder->slots));
	recorder->spare = recorder->slots;
	top_n_init(&recorder->longest, MIN(max_events * GAPS_PER_EVENT, (size_t)MOST_GAPS));
	recorder->gaps = xcalloc(recorder->longest.capacity + 1, sizeof(*recorder->gaps));
	recorder->spare_gap = recorder->gaps;
	recorder->cores = xcalloc(cpuset_count(watched), sizeof(*recorder->cores));
	for_each_cpu(cpu, watched)
		recorder->core_of[cpu] = &recorder->cores[cores++];
	return recorder;
}

void recorder_start(struct recorder *recorder, u64 time)
{
	if (!recorder)
		return;
	recorder->started = true;
	recorder->clock_start = time;
	if (recorder->favoured.to_ns) {
		recorder->store.favoured_from = time + recorder->favoured.from_ns;
		recorder->store.favoured_to = time + recorder->favoured.to_ns;
	}
}

void recorder_favour(struct recorder *recorder, struct time_range range, bool absolute)
{
	if (recorder && absolute) {
		recorder->store.favoured_from = range.from_ns;
		recorder->store.favoured_to = range.to_ns;
	} else if (recorder) {
		recorder->favoured = range;
	}
}

/* With no room left, the two that lie closest become one, which errs towards "not recorded". */
static void note_loss(struct recorded_core *core, u64 time)
{
	struct time_range *losses = core->losses;
	unsigned int closest = 0;

	if (core->nr_losses == MAX_LOSSES) {
		for (unsigned int i = 1; i + 1 < MAX_LOSSES; i++)
			if (losses[i + 1].from_ns - losses[i].to_ns <
			    losses[closest + 1].from_ns - losses[closest].to_ns)
				closest = i;
		losses[closest + 1].from_ns = losses[closest].from_ns;
		memmove(&losses[closest], &losses[closest + 1],
			(--core->nr_losses - closest) * sizeof(*losses));
	}
	losses[core->nr_losses++] = (struct time_range){ core->last_event, UNMEASURED };
	core->last_event = MAX(time, core->last_event);
}

static void follow_core(struct recorded_core *core, const struct event *event)
{
	struct time_range *loss = core->nr_losses ? &core->losses[core->nr_losses - 1] : NULL;
	bool losing = loss && loss->to_ns == UNMEASURED;

	if (unlikely(event->type == EVENT_LOST)) {
		if (!losing)
			note_loss(core, event->time);
		return;
	}
	/* A text trace does not date its losses, so one lasts until the next event. */
	if (unlikely(losing))
		loss->to_ns = MAX(event->time, core->last_event);
	core->last_event = event->time;
}

static void take_event(void *context, const struct event *event)
{
	struct recorder *recorder = context;
	struct recorded_core *core = recorder->core_of[event->cpu % MAX_CPUS];

	if (unlikely(!recorder->started) && event->type != EVENT_LOST)
		recorder_start(recorder, event->time);
	if (core)
		follow_core(core, event);
	event_filter_take(recorder->filter, event);
	sink_put(&recorder->next_sink, event);
}

struct event_sink recorder_sink(struct recorder *recorder, struct event_sink next)
{
	if (!recorder)
		return next;
	recorder->next_sink = next;
	return (struct event_sink){ take_event, recorder };
}

static void drop_episode(struct recorder *recorder, const struct episode *episode)
{
	struct recorded_core *core = recorder->core_of[episode->cpu];

	core->dropped_max_ns = MAX(core->dropped_max_ns, episode->noise_ns);
	recorder->episodes_dropped++;
}

static void keep_episode(struct recorder *recorder, const struct episode *episode,
			 const struct cause *cause)
{
	struct episode_slot *slot = recorder->spare;

	event_store_weigh(&recorder->store, recorder->clock_start + episode->start_ns,
			  recorder->clock_start + episode->end_ns, episode->noise_ns);
	if (!top_n_admits(&recorder->worst, episode->noise_ns)) {
		drop_episode(recorder, episode);
		return;
	}
	slot->cause = cause->key;
	slot->filed = cause;
	memcpy(slot->room, episode, sizeof(*episode) + episode->nr_spans * sizeof(*episode->spans));
	recorder->spare = top_n_offer(&recorder->worst, slot, episode->noise_ns);
	if (recorder->spare)
		drop_episode(recorder, &recorder->spare->episode);
	else
		recorder->spare = &recorder->slots[recorder->worst.len];
}

static void keep_gap(struct recorder *recorder, const struct episode *episode,
		     const struct cause *cause)
{
	struct gap *gap = recorder->spare_gap;

	*gap = (struct gap){ episode->start_ns, episode->end_ns, episode->noise_ns, cause };
	gap = top_n_offer(&recorder->longest, gap, gap->lost_ns);
	if (gap)
		recorder->gap_floor_ns = MAX(recorder->gap_floor_ns, gap->lost_ns);
	recorder->spare_gap = gap ?: &recorder->gaps[recorder->longest.len];
}

static void take_episode(void *context, const struct episode *episode, const struct cause *cause)
{
	struct recorder *recorder = context;

	if (recorder->core_of[episode->cpu]) {
		keep_episode(recorder, episode, cause);
		keep_gap(recorder, episode, cause);
	}
	if (recorder->next_hook.ended)
		recorder->next_hook.ended(recorder->next_hook.context, episode, cause);
}

struct episode_hook recorder_hook(struct recorder *recorder, struct episode_hook next)
{
	if (!recorder)
		return next;
	recorder->next_hook = next;
	return (struct episode_hook){ take_episode, recorder };
}

static void log_core(struct event_log *log, const struct core *measured,
		     const struct recorded_core *recorded, u64 window_ns)
{
	struct log_core *core = vec_push(&log->cores);

	core->cpu = measured->cpu;
	core->dropped_max_ns = MIN(recorded->dropped_max_ns, measured->max_ns);
	for (unsigned int i = 0; i < recorded->nr_losses; i++) {
		const struct time_range *loss = &recorded->losses[i];

		if (loss->to_ns > log->clock_start)
			*vec_push(&core->losses) = (struct time_range){
				MAX(loss->from_ns, log->clock_start) - log->clock_start,
				MIN(loss->to_ns - log->clock_start, window_ns + 1),
			};
	}
}

/* The analysis forgets what it charged to a victim that was then replaced, or took for a stall. */
static bool still_counts(const struct measurement *measurement, const struct cause *cause,
			 u64 start_ns)
{
	return cause->count &&
	       start_ns >= measurement_core(measurement, cause->key.cpu)->restarted_at_ns;
}

static struct event_log *make_log(struct recorder *recorder, const struct measurement *measurement)
{
	struct event_log *log = xcalloc(1, sizeof(*log));

	log->clock_start = measurement->clock_start;
	event_store_drain(&recorder->store, log, measurement->window_ns);
	for (size_t i = 0; i < recorder->worst.len; i++) {
		const struct episode_slot *slot = recorder->worst.entries[i].item;

		if (still_counts(measurement, slot->filed, slot->episode.start_ns))
			*vec_push(&log->episodes) =
				(struct kept_episode){ episode_copy(&slot->episode), slot->cause };
	}
	for (size_t i = 0; i < recorder->longest.len; i++) {
		const struct gap *gap = recorder->longest.entries[i].item;

		if (still_counts(measurement, gap->cause, gap->start_ns))
			*vec_push(&log->gaps) = *gap;
	}
	event_log_order_gaps(log);
	log->gap_floor_ns = recorder->gap_floor_ns;
	event_log_rank_episodes(log);
	log->episodes_dropped = recorder->episodes_dropped;
	vec_for_each(core, &measurement->cores)
		if (recorder->core_of[core->cpu])
			log_core(log, core, recorder->core_of[core->cpu], measurement->window_ns);
	return log;
}

struct event_log *recorder_finish(struct recorder *recorder, const struct measurement *measurement)
{
	struct event_log *log;

	if (!recorder)
		return NULL;
	log = measurement ? make_log(recorder, measurement) : NULL;
	event_store_free(&recorder->store);
	event_filter_free(recorder->filter);
	free(recorder->worst.entries);
	free(recorder->slots);
	free(recorder->longest.entries);
	free(recorder->gaps);
	free(recorder->cores);
	free(recorder);
	return log;
}
