// SPDX-License-Identifier: GPL-2.0-only
/*
 * What touched each core in a range of time. The worst episodes of the run were kept; lesser ones
 * are found by analysing the events again where those were kept, and are otherwise only bounded.
 */
#include <corenoise/analysis/pipeline.h>
#include <corenoise/diagnosis/coverage.h>

#include "parts.h"

struct moment_search {
	struct report *report;
	const struct measurement *measurement;
	const struct event_log *log;
	struct time_range range;
	struct moment_hit *hits;
	u64 replay_start;
};

static bool touches(const struct episode *episode, struct time_range range)
{
	return episode->start_ns < range.to_ns && episode->end_ns >= range.from_ns;
}

static bool beats(const struct episode *episode, const struct episode *other)
{
	return !other || episode->noise_ns > other->noise_ns;
}

typedef void episode_visitor(void *context, struct episode *episode, const struct cause_key *cause);

static void visit_kept(const struct evidence *evidence, struct time_range range,
		       episode_visitor *visit, void *context)
{
	if (evidence->events)
		vec_for_each(kept, &evidence->events->episodes)
			if (touches(kept->episode, range))
				visit(context, kept->episode, &kept->cause);
	vec_for_each_ptr(cause, &evidence->measurement->causes)
		array_for_each(episode, cause->worst)
			if (*episode && touches(*episode, range))
				visit(context, *episode, &cause->key);
}

static void take_worst(void *context, struct episode *episode,
		       const struct cause_key *cause __unused)
{
	const struct episode **worst = context;

	if (beats(episode, *worst))
		*worst = episode;
}

const struct episode *worst_kept(const struct evidence *evidence, struct time_range range)
{
	const struct episode *worst = NULL;

	visit_kept(evidence, range, take_worst, &worst);
	return worst;
}

static struct moment_hit *hit_of(const struct moment_search *search, int cpu)
{
	return search->hits +
	       (measurement_core(search->measurement, cpu) - search->measurement->cores.items);
}

static void take_kept(void *context, struct episode *episode, const struct cause_key *cause)
{
	struct moment_hit *hit = hit_of(context, episode->cpu);

	if (beats(episode, hit->worst.episode))
		hit->worst = (struct kept_episode){ episode, *cause };
}

/* An episode counts in the slot where it starts, so look back by as long as one can be. */
static u64 series_bound(const struct series *series, struct time_range range, u64 longest_ns)
{
	u64 first = (range.from_ns - MIN(range.from_ns, 2 * longest_ns)) / (series->slot_ns ?: 1);
	u64 last = MIN(range.to_ns / (series->slot_ns ?: 1), SERIES_SLOTS - 1ULL), bound = 0;

	for (u64 slot = first; slot <= last; slot++)
		bound = MAX(bound, series->slots[slot].max_ns);
	return MIN(bound, longest_ns);
}

static bool is_untimed(const struct measurement *measurement, const struct core *core)
{
	/* Totals alone, as the osnoise tracer gives, leave the series empty. */
	return !has_times(measurement) ||
	       (core->max_ns &&
		!series_bound(&core->series, (struct time_range){ 0, UNMEASURED }, core->max_ns));
}

/* Never NULL: it lost nothing if there is none. */
static const struct gap *longest_gap(const struct moment_search *search, int cpu)
{
	static const struct gap none;
	const struct gap *longest = &none;

	vec_for_each(gap, &search->log->gaps)
		if (gap->cause->key.cpu == cpu && gap->start_ns < search->range.to_ns &&
		    gap->end_ns >= search->range.from_ns && gap->lost_ns > longest->lost_ns)
			longest = gap;
	return longest;
}

static void bound_core(const struct moment_search *search, const struct core *core)
{
	const struct log_core *logged = search->log ? event_log_core(search->log, core->cpu) : NULL;
	const struct core_report *judged = report_core(search->report, core->cpu);
	const struct evidence *evidence = search->report->evidence;
	struct moment_hit *hit = hit_of(search, core->cpu);

	hit->bound_ns = series_bound(&core->series, search->range,
				     logged ? logged->dropped_max_ns : core->max_ns);
	if (search->log) {
		hit->listed = longest_gap(search, core->cpu);
		hit->bound_ns =
			MIN(hit->bound_ns, MAX(search->log->gap_floor_ns, hit->listed->lost_ns));
	}
	hit->untimed = is_untimed(search->measurement, core) ||
		       (judged && judged->verdict == VERDICT_UNKNOWN && !core->events);
	hit->lossy = (!logged && core->losses) || damage_on(evidence, core->cpu) ||
		     has_unpaired_events_in(core, search->range);
	if (logged)
		vec_for_each(loss, &logged->losses)
			hit->lossy |= loss->from_ns < search->range.to_ns &&
				      loss->to_ns > search->range.from_ns;
}

static void shift_episode(struct episode *episode, u64 ns)
{
	episode->start_ns += ns;
	episode->end_ns += ns;
	for (struct span *span = episode->spans; span < episode->spans + episode->nr_spans;
	     span++) {
		span->start_ns += ns;
		span->sent_ns += span->sent_ns == UNMEASURED ? 0 : ns;
	}
}

static void take_replayed(void *context, const struct episode *episode, const struct cause *cause)
{
	struct moment_search *search = context;
	struct moment_hit *hit = hit_of(search, episode->cpu);
	struct time_range range = { search->range.from_ns - search->replay_start,
				    search->range.to_ns - search->replay_start };

	/* One above the bound was kept whole, or is an artefact of starting in the middle. */
	if (!touches(episode, range) || episode->noise_ns > hit->bound_ns ||
	    !beats(episode, hit->worst.episode))
		return;
	hit->worst.episode = pool_adopt(&search->report->pool, episode_copy(episode));
	hit->worst.cause = cause->key;
	shift_episode(hit->worst.episode, search->replay_start);
}

static void replay(struct moment_search *search, struct time_range covered)
{
	const struct evidence *evidence = search->report->evidence;
	u64 clock_start = search->log->clock_start;
	struct focus focus = evidence->focus;
	struct pipeline *pipeline;
	struct event_sink sink;

	/* What /proc said as the window opened no longer holds in the middle of it. */
	focus.from_prescan |= covered.from_ns != 0;
	search->replay_start = covered.from_ns;
	pipeline = pipeline_new(&(struct pipeline_config){
		.focus = &focus,
		.machine = evidence->machine,
		.facts = &search->measurement->facts,
		.hook = { take_replayed, search },
	});
	pipeline_start(pipeline, clock_start + covered.from_ns, true);
	sink = pipeline_sink(pipeline);
	event_log_replay(search->log, covered, &sink);
	measurement_free(pipeline_finish(pipeline, clock_start + covered.to_ns - 1, NULL));
}

static u64 longest_known(const struct moment_hit *hit)
{
	return hit->worst.episode ? hit->worst.episode->noise_ns : 0;
}

/* The events must reach far enough each way to hold the whole of any episode that was dropped. */
static const struct time_range *events_around(const struct moment_search *search)
{
	struct time_range range = search->range;
	u64 margin = 0;

	for (size_t i = 0; i < search->measurement->cores.len; i++)
		if (search->hits[i].bound_ns > longest_known(&search->hits[i]))
			margin = MAX(margin, search->hits[i].bound_ns);
	if (!margin || !search->log)
		return NULL;
	range.from_ns -= MIN(range.from_ns, margin);
	range.to_ns = MAX(range.to_ns, MIN(range.to_ns + margin, search->measurement->window_ns));
	return event_log_covering(search->log, range);
}

/* Of an episode that was dropped with its events, the length and the cause may still be known. */
static void take_listed(struct report *report, struct moment_hit *hit)
{
	const struct gap *gap = hit->listed;
	struct episode *episode;

	if (!gap || gap->lost_ns <= longest_known(hit))
		return;
	episode = pool_zalloc(&report->pool, sizeof(*episode));
	*episode = (struct episode){ .cpu = gap->cause->key.cpu,
				     .victim = gap->cause->victim,
				     .start_ns = gap->start_ns,
				     .end_ns = gap->end_ns,
				     .noise_ns = gap->lost_ns,
				     .spans_dropped = 1 };
	hit->worst = (struct kept_episode){ episode, gap->cause->key };
}

struct moment_hit *find_hits(struct report *report, struct time_range range)
{
	const struct evidence *evidence = report->evidence;
	size_t count = evidence->measurement->cores.len;
	struct moment_search search = {
		.report = report,
		.measurement = evidence->measurement,
		.log = evidence->events,
		.range = range,
		.hits = pool_zalloc(&report->pool, count * sizeof(struct moment_hit)),
	};
	const struct time_range *covered;

	visit_kept(evidence, range, take_kept, &search);
	vec_for_each(core, &evidence->measurement->cores)
		bound_core(&search, core);
	covered = events_around(&search);
	if (covered)
		replay(&search, *covered);
	for (struct moment_hit *each = search.hits; each < search.hits + count; each++) {
		take_listed(report, each);
		each->bound_ns = MAX(longest_known(each), covered ? 0 : each->bound_ns);
	}
	return search.hits;
}
