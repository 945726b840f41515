// SPDX-License-Identifier: GPL-2.0-only
/* Searching, replaying and shortening what the flight recorder left. */
#include <corenoise/analysis/event_log.h>
#include <corenoise/base/table.h>
#include <corenoise/trace/event_types.h>

/* How many events before an episode are kept with it. */
#define LEAD_UP 32

size_t event_log_seek(const struct event_log *log, u64 ns)
{
	size_t low = 0, high = log->events.len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (log->events.items[middle].time < log->clock_start + ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct time_range *event_log_covering(const struct event_log *log, struct time_range range)
{
	vec_for_each(covered, &log->covered)
		if (covered->from_ns <= range.from_ns && range.to_ns <= covered->to_ns)
			return covered;
	return NULL;
}

struct log_core *event_log_core(const struct event_log *log, int cpu)
{
	vec_for_each(core, &log->cores)
		if (core->cpu == cpu)
			return core;
	return NULL;
}

static int worst_first(const void *left, const void *right)
{
	const struct episode *a = ((const struct kept_episode *)left)->episode;
	const struct episode *b = ((const struct kept_episode *)right)->episode;

	return COMPARE(b->noise_ns, a->noise_ns) ?: COMPARE(a->start_ns, b->start_ns) ?:
	       COMPARE(a->cpu, b->cpu);
}

void event_log_rank_episodes(struct event_log *log)
{
	vec_sort(&log->episodes, worst_first);
}

static int by_end(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return COMPARE(a->end_ns, b->end_ns) ?: COMPARE(a->cause->key.cpu, b->cause->key.cpu) ?:
	       COMPARE(a->start_ns, b->start_ns);
}

void event_log_order_gaps(struct event_log *log)
{
	vec_sort(&log->gaps, by_end);
}

void event_log_replay(const struct event_log *log, struct time_range range,
		      const struct event_sink *sink)
{
	size_t end = event_log_seek(log, range.to_ns);

	for (size_t i = range.from_ns ? event_log_seek(log, range.from_ns) : 0; i < end; i++)
		sink_put(sink, &log->events.items[i]);
}

static void name_task(struct event_task *task, struct table *names, const struct machine *machine)
{
	const struct thread *thread;
	const char *name;

	if (task->tid <= IDLE_TID)
		return;
	if (*task->comm) {
		table_put(names, task->tid, task->comm);
		return;
	}
	name = table_get(names, task->tid);
	thread = name ? NULL : machine_thread(machine, task->tid);
	copy_text(task->comm, COMM_LEN, name ?: thread ? thread->comm : "");
}

void event_log_name_tasks(struct event_log *log, const struct machine *machine)
{
	struct table names __cleanup(table_free) = { 0 };

	vec_for_each(event, &log->events) {
		vec_for_each(member, &event_types[event->type].members)
			if (member->holds == HOLDS_COMM)
				name_task(event_member_task(event, member), &names, machine);
		name_task(&event->task, &names, machine);
	}
}

static void choose(bool *chosen, size_t from, size_t to, size_t *room)
{
	for (size_t i = from; i < to && *room; i++) {
		*room -= !chosen[i];
		chosen[i] = true;
	}
}

/*
 * The worst episodes' events, then the latest. A long episode of a busy core can hold any number,
 * so each first gets only those at its two ends.
 */
static bool *choose_events(const struct event_log *log, size_t room)
{
	size_t count = log->events.len;
	bool *chosen = xcalloc(count, sizeof(*chosen));
	size_t for_latest = room / 4;

	room -= for_latest;
	for (int whole = 0; whole <= 1; whole++) {
		vec_for_each(kept, &log->episodes) {
			size_t from = event_log_seek(log, kept->episode->start_ns);
			size_t to = event_log_seek(log, kept->episode->end_ns + 1);
			size_t edge = whole ? to - from : MIN(to - from, (size_t)LEAD_UP);

			choose(chosen, from - MIN(from, (size_t)LEAD_UP), from + edge, &room);
			choose(chosen, to - edge, to, &room);
		}
	}
	room += for_latest;
	while (count--)
		choose(chosen, count, count + 1, &room);
	return chosen;
}

static u64 offset_of(const struct event_log *log, u64 time)
{
	return MAX(time, log->clock_start) - log->clock_start;
}

/* Covers what was covered before and lies between the neighbours of a run of chosen events. */
static void cover_run(struct event_log *excerpt, const struct event_log *log, size_t first,
		      size_t end)
{
	u64 from = first ? offset_of(log, log->events.items[first - 1].time + 1) : 0;
	u64 to = end < log->events.len ? offset_of(log, log->events.items[end].time) : UNMEASURED;

	vec_for_each(covered, &log->covered) {
		struct time_range both = { MAX(from, covered->from_ns), MIN(to, covered->to_ns) };

		if (both.from_ns < both.to_ns)
			*vec_push(&excerpt->covered) = both;
	}
}

static void excerpt_events(struct event_log *excerpt, const struct event_log *log, size_t room)
{
	bool *chosen __autofree = choose_events(log, room);

	for (size_t first = 0, end = 0; first <= log->events.len; first = ++end) {
		while (end < log->events.len && chosen[end])
			*vec_push(&excerpt->events) = log->events.items[end++];
		if (end > first || !log->events.len)
			cover_run(excerpt, log, first, end);
	}
	excerpt->events_dropped = log->events_dropped + log->events.len - excerpt->events.len;
}

static void excerpt_episodes(struct event_log *excerpt, const struct event_log *log, size_t room)
{
	vec_for_each(kept, &log->episodes) {
		struct log_core *core = event_log_core(excerpt, kept->episode->cpu);

		if (excerpt->episodes.len < room)
			*vec_push(&excerpt->episodes) =
				(struct kept_episode){ episode_copy(kept->episode), kept->cause };
		else if (core)
			core->dropped_max_ns = MAX(core->dropped_max_ns, kept->episode->noise_ns);
	}
	excerpt->episodes_dropped =
		log->episodes_dropped + log->episodes.len - excerpt->episodes.len;
}

static int most_lost_first(const void *left, const void *right)
{
	return COMPARE(((const struct gap *)right)->lost_ns, ((const struct gap *)left)->lost_ns);
}

static void excerpt_gaps(struct event_log *excerpt, const struct event_log *log, size_t room)
{
	excerpt->gap_floor_ns = log->gap_floor_ns;
	vec_for_each(gap, &log->gaps)
		*vec_push(&excerpt->gaps) = *gap;
	if (excerpt->gaps.len <= room)
		return;
	vec_sort(&excerpt->gaps, most_lost_first);
	excerpt->gap_floor_ns = MAX(log->gap_floor_ns, excerpt->gaps.items[room].lost_ns);
	excerpt->gaps.len = room;
	event_log_order_gaps(excerpt);
}

struct event_log *event_log_excerpt(const struct event_log *log, size_t max_events,
				    size_t max_episodes, size_t max_gaps)
{
	struct event_log *excerpt = xcalloc(1, sizeof(*excerpt));

	excerpt->clock_start = log->clock_start;
	vec_for_each(core, &log->cores) {
		struct log_core *copy = vec_push(&excerpt->cores);

		copy->cpu = core->cpu;
		copy->dropped_max_ns = core->dropped_max_ns;
		vec_for_each(loss, &core->losses)
			*vec_push(&copy->losses) = *loss;
	}
	excerpt_events(excerpt, log, max_events);
	excerpt_episodes(excerpt, log, max_episodes);
	excerpt_gaps(excerpt, log, max_gaps);
	return excerpt;
}

void event_log_restrict(struct event_log *log, const struct cpuset *cpus)
{
	size_t episodes = 0, cores = 0, gaps = 0;

	vec_for_each(gap, &log->gaps)
		if (cpuset_has(cpus, gap->cause->key.cpu))
			log->gaps.items[gaps++] = *gap;
	vec_for_each(kept, &log->episodes) {
		if (cpuset_has(cpus, kept->episode->cpu))
			log->episodes.items[episodes++] = *kept;
		else
			free(kept->episode);
	}
	vec_for_each(core, &log->cores) {
		if (cpuset_has(cpus, core->cpu))
			log->cores.items[cores++] = *core;
		else
			vec_free(&core->losses);
	}
	log->episodes.len = episodes;
	log->cores.len = cores;
	log->gaps.len = gaps;
}

void event_log_free(struct event_log *log)
{
	if (!log)
		return;
	vec_for_each(kept, &log->episodes)
		free(kept->episode);
	vec_for_each(core, &log->cores)
		vec_free(&core->losses);
	vec_free(&log->events);
	vec_free(&log->covered);
	vec_free(&log->episodes);
	vec_free(&log->cores);
	vec_free(&log->gaps);
	free(log);
}
