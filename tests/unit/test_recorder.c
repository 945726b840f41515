// SPDX-License-Identifier: GPL-2.0-only
/* The flight recorder alone, with made-up episodes in place of an analysis. */
#include "unit.h"

#include <corenoise/analysis/event_log.h>

#define START 1000000
#define WATCHED 2

struct bench {
	struct recorder *recorder;
	struct event_sink sink;
	struct episode_hook hook;
	u64 passed_on;
};

static void count_event(void *context, const struct event *event __unused)
{
	((struct bench *)context)->passed_on++;
}

static void bench_start(struct bench *bench, size_t max_events)
{
	struct cpuset watched = cpuset_of(WATCHED);

	cpuset_add(&watched, WATCHED + 1);
	bench->passed_on = 0;
	bench->recorder = recorder_new(&watched, max_events);
	bench->sink = recorder_sink(bench->recorder, (struct event_sink){ count_event, bench });
	bench->hook = recorder_hook(bench->recorder, (struct episode_hook){ 0 });
	recorder_start(bench->recorder, START);
}

static struct event_log *bench_finish(struct bench *bench, u64 window_ns)
{
	struct core cores[] = { { WATCHED, .max_ns = UNMEASURED },
				{ WATCHED + 1, .max_ns = UNMEASURED } };

	return recorder_finish(bench->recorder, &(struct measurement){ .clock_start = START,
								       .window_ns = window_ns,
								       .cores = { cores, 2, 2 } });
}

#define PUT(at, where, kind, ...) \
	sink_put(&bench.sink,     \
		 &(struct event){ .time = START + (at), .cpu = where, .type = kind, __VA_ARGS__ })

static void end_episode(const struct bench *bench, u64 start, u64 end, u64 noise_ns)
{
	static const struct cause cause = { .key.cpu = WATCHED, .count = 1 };
	struct episode episode = { WATCHED, .start_ns = start, .end_ns = end,
				   .noise_ns = noise_ns };

	bench->hook.ended(bench->hook.context, &episode, &cause);
}

static bool covers(const struct event_log *log, u64 from, u64 to)
{
	return event_log_covering(log, (struct time_range){ from, to });
}

/* Each event carries its index as its pid. */
static void assert_honest(const struct event_log *log, const u64 *times, size_t count)
{
	bool *kept = xcalloc(count, sizeof(*kept));
	u64 previous = 0;

	vec_for_each(event, &log->events) {
		assert_true(event->time >= previous);
		previous = event->time;
		kept[event->pid] = true;
	}
	for (size_t i = 0; i < count; i++)
		if (!kept[i] && covers(log, times[i], times[i] + 1))
			fail_msg("event %zu is missing from a covered range", i);
	assert_int_equal(log->events.len + log->events_dropped, count);
	free(kept);
}

static void assert_bounded(const struct event_log *log, u64 episodes, u64 worst_ns)
{
	assert_int_equal(log->episodes.len + log->episodes_dropped, episodes);
	assert_int_equal(log->episodes.items[0].episode->noise_ns, worst_ns);
	assert_true(event_log_core(log, WATCHED)->dropped_max_ns > 0);
	assert_true(event_log_core(log, WATCHED)->dropped_max_ns <=
		    log->episodes.items[log->episodes.len - 1].episode->noise_ns);
	assert_int_equal(event_log_core(log, WATCHED + 1)->dropped_max_ns, 0);
}

TEST(what_is_covered_is_whole_and_holds_the_worst_and_the_latest)
{
	enum {
		COUNT = 40000
	};
	static u64 times[COUNT];

	for (u64 round = 1, seed = 1; round <= 20; round++) {
		u64 now = 10000, episodes = 0, worst_at = 0, worst_ns = 0;
		struct event_log *log, *excerpt;
		struct bench bench;

		bench_start(&bench, 4096 + random_below(&seed, 8192));
		for (int i = 0; i < COUNT; i++) {
			bool lags = random_below(&seed, 4) == 0;
			u64 noise_ns = 1 + random_below(&seed, NS_PER_SEC);

			now += random_below(&seed, 20);
			times[i] = lags ? now - round * 50 : now;
			PUT(times[i], WATCHED + lags, EVENT_OTHER, .pid = i);
			if (random_below(&seed, 20))
				continue;
			end_episode(&bench, now - 50, now, noise_ns);
			episodes++;
			worst_at = noise_ns > worst_ns ? now : worst_at;
			worst_ns = MAX(worst_ns, noise_ns);
		}
		assert_int_equal(bench.passed_on, COUNT);
		log = bench_finish(&bench, now);
		excerpt = event_log_excerpt(log, 2000, 20, 20);
		assert_in_range(log->events.len, 3900, 12288);
		assert_int_equal(excerpt->events.len, 2000);
		assert_honest(log, times, COUNT);
		assert_honest(excerpt, times, COUNT);
		assert_bounded(log, episodes, worst_ns);
		assert_bounded(excerpt, episodes, worst_ns);
		assert_true(covers(excerpt, now - 1000, now + 1));
		if (round == 1)
			assert_true(covers(excerpt, worst_at - 50, worst_at - 49));
		event_log_free(excerpt);
		event_log_free(log);
	}
}

TEST(a_favoured_range_outlasts_worse_episodes)
{
	struct event_log *log;
	struct bench bench;

	bench_start(&bench, 2048);
	recorder_favour(bench.recorder, (struct time_range){ START + 5000, START + 5300 }, true);
	for (u64 at = 0; at < 100000; at++) {
		PUT(at, WATCHED, EVENT_OTHER);
		if (at > 10000 && at % 100 == 0)
			end_episode(&bench, at - 5, at, at);
	}
	log = bench_finish(&bench, 100000);
	assert_true(covers(log, 5000, 5300));
	assert_false(covers(log, 7000, 7001));
	event_log_free(log);
}

TEST(other_cpus_keep_only_what_they_aim_at_the_watched)
{
	static const enum event_type expected[] = {
		EVENT_HARD_ENTRY, EVENT_IPI_SEND,   EVENT_STACK,       EVENT_HARD_EXIT,
		EVENT_WORK_QUEUE, EVENT_WORK_START, EVENT_BLOCK_ISSUE, EVENT_BLOCK_COMPLETE,
		EVENT_WAKING,	  EVENT_SWITCH,
	};
	struct event_log *log;
	struct bench bench;

	bench_start(&bench, 2048);
	PUT(1, 0, EVENT_HARD_ENTRY);
	PUT(2, 0, EVENT_IPI_SEND, .call.target = 1);
	PUT(3, 0, EVENT_STACK);
	PUT(4, 0, EVENT_HARD_EXIT);
	PUT(5, 0, EVENT_HARD_ENTRY);
	PUT(6, 0, EVENT_IPI_SEND, .call.target = WATCHED);
	PUT(7, 0, EVENT_STACK);
	PUT(8, 0, EVENT_HARD_EXIT);
	PUT(9, 0, EVENT_WORK_QUEUE, .work = { .id = 1, .target = NO_CPU });
	PUT(10, 0, EVENT_WORK_QUEUE, .work = { .id = 2, .target = NO_CPU });
	PUT(11, WATCHED, EVENT_WORK_START, .work.id = 2);
	PUT(12, 0, EVENT_BLOCK_ISSUE, .block.sector = 8);
	PUT(13, 0, EVENT_BLOCK_ISSUE, .block.sector = 16);
	PUT(14, WATCHED, EVENT_BLOCK_COMPLETE, .block.sector = 8);
	PUT(15, 0, EVENT_WAKING, .wake = { .task.tid = 7, .target = 1 });
	PUT(16, 0, EVENT_WAKING, .wake = { .task.tid = 8, .target = WATCHED });
	PUT(17, 1, EVENT_SWITCH, .sched_switch.next.tid = 7);
	PUT(18, 1, EVENT_SWITCH, .sched_switch.next.tid = 8);
	log = bench_finish(&bench, 20);
	assert_int_equal(log->events.len, ARRAY_SIZE(expected));
	for (size_t i = 0; i < log->events.len; i++)
		assert_int_equal(log->events.items[i].type, expected[i]);
	assert_int_equal(log->events.items[0].time, START + 5);
	assert_int_equal(log->events.items[4].work.id, 2);
	assert_true(covers(log, 0, 21));
	event_log_free(log);
}

TEST(no_loss_is_forgotten_however_many_there_are)
{
	const struct log_core *core;
	struct event_log *log;
	struct bench bench;

	bench_start(&bench, 2048);
	for (u64 at = 0; at < 1000000; at += 1000) {
		PUT(at, WATCHED, EVENT_OTHER);
		PUT(at + 10, WATCHED, EVENT_LOST);
		PUT(at + 10, WATCHED, EVENT_OTHER);
	}
	log = bench_finish(&bench, 1000000);
	core = event_log_core(log, WATCHED);
	assert_in_range(core->losses.len, 2, 64);
	for (u64 at = 5; at < 1000000; at += 1000) {
		bool known = false;

		vec_for_each(loss, &core->losses)
			known |= loss->from_ns <= at && at < loss->to_ns;
		assert_true(known);
	}
	assert_int_equal(event_log_core(log, WATCHED + 1)->losses.len, 0);
	event_log_free(log);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_covered_is_whole_and_holds_the_worst_and_the_latest),
		cmocka_unit_test(a_favoured_range_outlasts_worse_episodes),
		cmocka_unit_test(other_cpus_keep_only_what_they_aim_at_the_watched),
		cmocka_unit_test(no_loss_is_forgotten_however_many_there_are),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
