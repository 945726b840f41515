// SPDX-License-Identifier: GPL-2.0-only
/* Reading an application's log, and laying its spikes over the gaps. */
#include "unit.h"

#include <corenoise/base/names.h>
#include <corenoise/input/input.h>

#include "input/spike_line.h"
#include "memory_stream.h"
#include "noisy_run.h"
#include "scene.h"

/* 2026-12-25T14:00:00Z */
#define STARTED_AT (1798207200 * NS_PER_SEC)
#define AT (6833 * NS_PER_MS)
#define NR_GAPS 40

static const struct evidence window = { .started_at = STARTED_AT,
					.utc_offset = 3600,
					.window_ns = 10 * NS_PER_SEC,
					.measurement = &(struct measurement){
						.clock_start = 5000 * NS_PER_SEC,
						.window_ns = 10 * NS_PER_SEC } };

static void assert_line(const char *heading, const char *text, s64 at_ns, u64 length_ns)
{
	struct length_column column = { 0 };
	struct spike_line line;
	struct error err;
	s64 found = -1;

	spike_line_read_heading(&column, heading);
	spike_line_read(&line, text, &window, &column);
	if (line.has_time)
		assert_int_equal(instant_locate(&line.time, &window, &found, &err), 0);
	if (found != at_ns || line.length_ns != length_ns)
		fail_msg("'%s' is at %lld for %lld", text, found, (s64)line.length_ns);
}

TEST(every_way_to_write_a_time_is_read)
{
	static const char *const times[] = {
		"2026-12-25T14:00:06.833Z",
		"2026-12-25 15:00:06,833",
		"2026-12-25T09:00:06.833000000-05:00",
		"2026/12/25 15:00:06.833000",
		"[25/Dec/2026:14:00:06.833 +0000]",
		"Dec 25 15:00:06 box app[812]: 15:00:06.833",
		"W1225 15:00:06.833000 812 feed.cc:40]",
		"8=FIX.4.4\0019=65\00135=8\00134=1080\00152=20261225-14:00:06.833\001",
		"1798207206.833",
		"1798207206833",
		"ts_us=1798207206833000",
		"{\"ts_ns\":1798207206833000000,\"seq\":7,",
		"[ 5006.833000]",
	};

	array_for_each(time, times)
		assert_line("", label_printf("%s late 6.2ms", *time).text, AT, 6200 * US);
	assert_line("", "Dec 24 15:00:06.833 late", AT - 86400 * NS_PER_SEC, UNMEASURED);
	assert_line("", "order 1234567890 of 12:30 late by 6.2ms", -1, 6200 * US);
}

TEST(every_way_to_write_a_length_is_read)
{
	static const char *const lengths[] = {
		"6.2ms",
		"late by 6200 us",
		"took 6,200 \u00b5s",
		"gap 6,2 ms",
		"0.0062s",
		"6.2e-3 seconds",
		"id=77 latency_us=6200 qty=100",
		"\"latencyNanos\": 6200000}",
		"\"delay_ms\":\"6.2\"",
		"latency (us): 6200",
		"threshold=1ms order 15 took 6.2ms",
		"exceeded 500us: 6.2ms",
		"6.2ms > 1ms",
		"queued 40us, total latency 6200us (limit 1ms)",
		"eth0 p99=3ms spike=6200us",
		"recv_ns=1798207206826800000 lat_ns=6200000",
	};

	array_for_each(length, lengths)
		assert_line("", label_printf("15:00:06.833000 %s", *length).text, AT, 6200 * US);
	assert_line("time,order,latency_us,size", "15:00:06.833,42,6200,100", AT, 6200 * US);
	assert_line("ts_ns;wait_ms;late (ms)", "1798207206833000000;1;6.2", AT, 6200 * US);
	assert_line("time,note,latency_us", "15:00:06.833,\"a, b\",\"6,200\"", AT, 6200 * US);
	assert_line("time;latency_ms", "15:00:06.833;6,200", AT, 6200 * US);
	assert_line("time;latency_us", "15:00:06.833;6 200", AT, 6200 * US);
	assert_line("time,latency_us", "15:00:06.833,n/a", AT, UNMEASURED);
	assert_line("", "15:00:06.833,42,620us", AT, 620 * US);
	assert_line("", "15:00:06.833 latency=6200", AT, UNMEASURED);
	assert_line("", "15:00:06.833 sent 5 msgs to 10.0.0.1 in 3 sessions", AT, UNMEASURED);
}

/* Gaps of random lengths at random times, on a machine an hour east of UTC. */
static struct gap_script {
	u64 start_ns, length_ns;
} gaps[NR_GAPS];

static void stage_gaps(u64 seed, bool periodic)
{
	scene_scan(&app);
	for (int i = 0; i < NR_GAPS; i++) {
		gaps[i].start_ns = (i + 1) * 200 * NS_PER_MS +
				   (periodic ? 0 : random_below(&seed, 100000) * US);
		gaps[i].length_ns = (2000 + random_below(&seed, periodic ? 100 : 6000)) * US;
		switch_to((double)gaps[i].start_ns / US, STATE_RUNNABLE,
			  i % 4 ? &intruder : &sender);
		switch_to((double)(gaps[i].start_ns + gaps[i].length_ns) / US, STATE_SLEEPING,
			  &app);
	}
	scene.records = true;
	scene_run(0, 10e6);
	scene.evidence.started_at = STARTED_AT;
	scene.evidence.utc_offset = 3600;
}

static void add_line(struct strbuf *log, s64 at_ns, u64 length_ns)
{
	u64 ns = (STARTED_AT + 3600 * NS_PER_SEC + at_ns) % (86400 * NS_PER_SEC),
	    s = ns / NS_PER_SEC;

	strbuf_printf(log, "%02llu:%02llu:%02llu.%06llu order late", s / 3600, s / 60 % 60, s % 60,
		      ns % NS_PER_SEC / US);
	strbuf_printf(log, length_ns == UNMEASURED ? "\n" : " by %lluus\n", length_ns / US);
}

static const struct spikes *explain(struct strbuf *text)
{
	struct stream *stream = stream_open_memory("log", text->text, text->len, NULL);
	struct spike_log log;
	struct error err;

	if (input_read_spikes(&log, stream, &scene.evidence, &err))
		fail_msg("%s", err.text);
	report_spikes(scene.report, &log);
	stream_close(stream);
	strbuf_free(text);
	return scene.report->spikes;
}

static bool notes(const struct spikes *spikes, const char *words)
{
	vec_for_each_ptr(note, &spikes->notes)
		if (contains(note, words))
			return true;
	return false;
}

/* Each gap is logged, and then a spike of the application's own. */
static const struct spikes *explain_log(s64 shift_ns, enum spike_anchor anchor, bool lengths)
{
	const struct spikes *spikes;
	struct strbuf log = { 0 };

	array_for_each(gap, gaps) {
		bool at_end = anchor == ANCHOR_EITHER ? (gap - gaps) % 2 : anchor == ANCHOR_END;

		add_line(&log,
			 gap->start_ns + (at_end ? gap->length_ns + 3 * US : -2 * US) + shift_ns,
			 lengths ? gap->length_ns + 5 * US : UNMEASURED);
		add_line(&log, gap->start_ns + 50 * NS_PER_MS + shift_ns,
			 lengths ? NS_PER_MS : UNMEASURED);
	}
	spikes = explain(&log);
	for (int i = 0; i < NR_GAPS; i++) {
		assert_int_equal(spikes->all.items[2 * (size_t)i].verdict, SPIKE_EXPLAINED);
		assert_string_equal(spikes->all.items[2 * (size_t)i].finding->culprit.comm,
				    i % 4 ? "intruder" : "sender");
		assert_int_equal(spikes->all.items[2 * (size_t)i + 1].verdict, SPIKE_NOT_KERNEL);
	}
	return spikes;
}

TEST(the_answer_leads_and_either_end_will_do)
{
	stage_gaps(1, false);
	for (enum spike_anchor anchor = 0; anchor < NR_ANCHORS; anchor++) {
		const struct spikes *spikes = explain_log(0, anchor, true);

		assert_int_equal(spikes->anchor, anchor);
		assert_int_equal(spikes->shift_ns, 0);
		assert_string_equal(
			spikes->headline,
			"40 of 80 spikes are explained: 38% by intruder (task-preemption), 12% by "
			"sender (task-preemption); 40 were not the kernel.");
	}
	explain_log(0, ANCHOR_END, false);
	explain_log(0, ANCHOR_START, false);
}

TEST(an_offset_is_noticed)
{
	static const s64 shifts[] = { 11 * NS_PER_MS, -250 * (s64)NS_PER_MS, 37 * NS_PER_SEC };

	for (u64 seed = 1; seed <= 8; seed++) {
		stage_gaps(seed, seed % 2);
		array_for_each(shift, shifts) {
			const struct spikes *spikes = explain_log(*shift, ANCHOR_END, true);

			assert_true(llabs(spikes->shift_ns + *shift) < (s64)(100 * US));
			assert_true(notes(spikes, *shift > 0 ? "ahead of" : "behind"));
		}
		scene_free(NULL);
	}
}

TEST(another_zone_is_noticed)
{
	stage_gaps(1, false);
	assert_true(notes(explain_log(-3600 * (s64)NS_PER_SEC, ANCHOR_END, true), "fit UTC+00:00"));
	assert_true(notes(explain_log(16200 * NS_PER_SEC, ANCHOR_START, true), "fit UTC+05:30"));
}

TEST(an_unrelated_log_gets_no_offset)
{
	stage_gaps(1, false);
	for (u64 round = 0, seed = 99; round < 100; round++) {
		struct strbuf log = { 0 };

		for (u64 i = 0; i < 5 + round * 5; i++)
			add_line(&log, random_below(&seed, 10 * NS_PER_SEC),
				 (2000 + random_below(&seed, 6000)) * US);
		assert_int_equal(explain(&log)->shift_ns, 0);
	}
}

TEST(what_was_not_seen_is_not_cleared)
{
	struct strbuf log = { 0 };
	const struct spikes *spikes;

	scene_scan(&app);
	tick_fires(1e6);
	emit(2e6, EVENT_LOST);
	tick_fires(2e6);
	switch_to(5e6, STATE_RUNNABLE, &intruder);
	switch_to(5.002e6, STATE_SLEEPING, &app);
	scene.records = true;
	scene_run(0, 10e6);
	scene.evidence.started_at = STARTED_AT + 3600 * NS_PER_SEC;
	strbuf_puts(&log, "14:59:00 started\n\tat Feed.java:12\n");
	add_line(&log, 1500 * NS_PER_MS, NS_PER_MS);
	add_line(&log, 3 * NS_PER_SEC, NS_PER_MS);
	add_line(&log, 5003 * NS_PER_MS, 5 * NS_PER_MS);
	add_line(&log, 11 * NS_PER_SEC, NS_PER_MS);
	spikes = explain(&log);
	assert_string_equal(
		spikes->headline,
		"0 of 3 spikes are explained; 1 is partly explained; 1 was not the kernel; "
		"1 was not recorded; 1 more lies outside the window.");
	assert_true(notes(spikes, "Lines with no time: 1. Lines with no sign of a spike: 1."));
}

/* Its events and episodes have no room, but its list of gaps has. */
TEST(a_small_capture_still_explains_every_gap)
{
	struct run_script script = { 10 * NS_PER_SEC, 5000, 32768, 0, 0, 0 };
	struct strbuf bytes __autofree = { 0 };
	struct evidence run, opened;
	struct error err;

	noisy_run(&run, &script);
	assert_true(pack_evidence(&bytes, &run, 150000).events_left_out > 0);
	assert_int_equal(open_packed(bytes.text, bytes.len, &opened, &err), 0);
	assert_int_equal(opened.events->gaps.len, 5000);
	assert_int_equal(opened.events->gap_floor_ns, 0);
	for (size_t i = 0; i < 5000; i++) {
		const struct gap *saved = &opened.events->gaps.items[i],
				 *gap = &run.events->gaps.items[i];

		assert_int_equal(saved->start_ns, run_episode_start(&script, i));
		assert_int_equal(saved->lost_ns, gap->lost_ns);
		assert_int_equal(saved->cause->total_ns, gap->cause->total_ns);
	}
	evidence_free(&run);
	evidence_free(&opened);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_way_to_write_a_time_is_read),
		cmocka_unit_test(every_way_to_write_a_length_is_read),
		SCENE(the_answer_leads_and_either_end_will_do),
		cmocka_unit_test(an_offset_is_noticed),
		SCENE(another_zone_is_noticed),
		SCENE(an_unrelated_log_gets_no_offset),
		SCENE(what_was_not_seen_is_not_cleared),
		cmocka_unit_test(a_small_capture_still_explains_every_gap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
