// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <corenoise/diagnosis/moment.h>

#include "noisy_run.h"
#include "scene.h"

/* An episode every 10 ms, 100 us past it; the spike is at 00:00:01.8301, after midnight. */
static const struct run_script ten_seconds = {
	10 * NS_PER_SEC, 1000, 32768, 6830 * NS_PER_MS, 8 * NS_PER_SEC, 9 * NS_PER_SEC,
};

static struct report *ask(const struct evidence *evidence, const char *time)
{
	struct report *report = diagnose(evidence);
	struct instant instant;
	struct error err;

	if (instant_parse(&instant, time, &err) || report_moment_at(report, &instant, &err))
		fail_msg("%s", err.text);
	return report;
}

static void assert_answer(const struct evidence *evidence, const char *time,
			  enum moment_answer answer, const char *words)
{
	struct report *report = ask(evidence, time);
	struct strbuf text = { 0 };

	render_report(&text, report, FORMAT_TEXT, &(struct style){ 0 });
	if (report->moment->answer != answer || !contains(text.text, words) ||
	    strncmp(text.text, report->moment->headline, 20) != 0)
		fail_msg("--at %s should say '%s' first, not:\n%s", time, words, text.text);
	strbuf_free(&text);
	report_free(report);
}

TEST(every_way_to_write_the_time_finds_the_spike)
{
	static const char *const times[] = {
		"00:00:01.833",
		"0:00:01,83",
		"00:00:01",
		"00:00",
		"22:00:01.833Z",
		"17:00:01.833-05:00",
		"2026-12-26T00:00:01.833",
		"2026-12-25 22:00:01.833 UTC",
		"2026-12-26T03:30:01.833+0530",
		"+6.833s",
		"+6833ms",
		"+7s",
		"20000006.833",
		"20000006.833000:",
		"1798236001.833",
	};
	struct evidence run;

	noisy_run(&run, &ten_seconds);
	array_for_each(time, times)
		assert_answer(&run, *time, MOMENT_INTERRUPTED, "zzTradeApp (100) lost 6.00 ms");
	evidence_free(&run);
}

TEST(what_is_no_time_is_refused)
{
	static const char *const texts[] = {
		"",	    "noon",	   "24:00", "12:60", "12:00:",		 "12:00:00.",
		"12:00x",   "+",	   "+5",    "-5s",   "2026-02-30T12:00", "2026-12-25",
		"12:00+25", "99999999999", "1.2.3",
	};
	struct instant instant;
	struct error err;

	array_for_each(text, texts)
		if (!instant_parse(&instant, *text, &err))
			fail_msg("'%s' was taken for a time", *text);
}

TEST(quiet_and_unrecorded_moments_say_so)
{
	struct evidence run;

	noisy_run(&run, &ten_seconds);
	assert_answer(&run, "23:59:56.005", MOMENT_QUIET, "nothing interrupted CPUs 2-3");
	assert_answer(&run, "+6.838s", MOMENT_QUIET, "a gap of 6.00 ms just before");
	assert_answer(&run, "+8.5s", MOMENT_NOT_RECORDED, "events were lost");
	assert_answer(&run, "23:59:50", MOMENT_NOT_RECORDED, "5.00 s before the window");
	assert_answer(&run, "00:00:08", MOMENT_NOT_RECORDED, "3.00 s after the window");
	assert_answer(&run, "6.833", MOMENT_NOT_RECORDED, "+6.8s");
	measurement_free(run.measurement);
	run.measurement = NULL;
	assert_answer(&run, "00:00:01", MOMENT_NOT_RECORDED, "only counters");
	evidence_free(&run);
}

TEST(the_timeline_says_what_ran_and_who_sent_it)
{
	static const char *const lines[] = {
		"zzWriter (400) wakes zzIntruder (300)",
		"6.00 ms     2  zzIntruder (300) runs",
		"<- woken by zzWriter (400) on CPU 1, 20.0 us before",
		"2    IRQ 48 (i40e-zzexchange-feed-TxRx-0)",
		"zzTradeApp (100) runs again",
		"Cause: task-preemption",
		"CPU 3: nothing interrupted it",
	};
	struct evidence run;

	noisy_run(&run, &ten_seconds);
	array_for_each(line, lines)
		assert_answer(&run, "+6.833s", MOMENT_INTERRUPTED, *line);
	assert_answer(&run, "+1.030s", MOMENT_INTERRUPTED,
		      "stack: queue_work_on < vmstat_shepherd");
	evidence_free(&run);
}

TEST(a_gap_or_a_mark_ends_the_run_with_its_timeline)
{
	struct report *report;
	struct evidence run;

	noisy_run(&run, &ten_seconds);
	for (int marked = 0; marked < 2; marked++) {
		run.marked = marked;
		run.moment_ns = run_episode_start(&ten_seconds, 683) + marked * 50 * NS_PER_MS;
		report = diagnose(&run);
		report_final_moment(report);
		assert_int_equal(report->moment->trigger, marked ? MOMENT_MARK : MOMENT_GAP);
		assert_int_equal(report->moment->episode->noise_ns, RUN_SPIKE_NS);
		report_free(report);
	}
	evidence_free(&run);
}

/* The same twelve hours, recorded whole and recorded in little room. */
TEST(a_timeline_leaves_out_what_ended_before_the_window)
{
	struct instant instant;
	struct error err;

	scene_scan(&app);
	scene.records = true;
	switch_to(100, STATE_RUNNABLE, &intruder);
	hard_in(200, "early", 40);
	hard_out(210);
	hard_in(2000, "late", 41);
	hard_out(2010);
	switch_to(3000, STATE_RUNNABLE, &app);
	scene_run(1000, 10000);
	assert_int_equal(instant_parse(&instant, "+1ms", &err), 0);
	assert_int_equal(report_moment_at(scene.report, &instant, &err), 0);
	assert_int_equal(scene.report->moment->nr_steps, 3);
	assert_string_equal(scene.report->moment->steps[1].text, "IRQ 41 (late)");
}

TEST(a_short_memory_never_understates_a_gap)
{
	struct run_script script = { 43200 * NS_PER_SEC, 4000, 4096 * 128, NS_PER_SEC, 0, 0 };
	struct evidence whole, brief;
	int answers[NR_MOMENT_ANSWERS] = { 0 };
	u64 seed = 1;

	noisy_run(&whole, &script);
	assert_int_equal(whole.events->episodes_dropped, 0);
	script.max_events = 8192;
	noisy_run(&brief, &script);
	/* The list of gaps would answer every time, and format 1 has none. */
	assert_int_equal(brief.events->gaps.len, whole.events->gaps.len);
	brief.events->gaps.len = 0;
	brief.events->gap_floor_ns = UNMEASURED;
	for (int round = 0; round < 300; round++) {
		u64 at = run_episode_start(&script, random_below(&seed, script.episodes));
		struct label time = label_printf("+%llums", at / NS_PER_MS);
		struct report *truth = ask(&whole, time.text), *answer = ask(&brief, time.text);

		assert_true(answer->moment->cores->max_ns >= truth->moment->episode->noise_ns);
		assert_true(answer->moment->cores->max_ns < 60 * NS_PER_US || at < 20 * NS_PER_SEC);
		if (answer->moment->episode) {
			assert_int_equal(answer->moment->episode->start_ns, at);
			assert_int_equal(answer->moment->episode->noise_ns,
					 truth->moment->episode->noise_ns);
			assert_string_equal(answer->moment->finding->key,
					    truth->moment->finding->key);
		}
		answers[answer->moment->answer]++;
		report_free(truth);
		report_free(answer);
	}
	/* More than the episodes that were kept account for: the rest came from the events. */
	assert_true(answers[MOMENT_INTERRUPTED] > 60);
	assert_true(answers[MOMENT_QUIET] > 60);
	evidence_free(&whole);
	evidence_free(&brief);
}

TEST(a_time_of_day_needs_a_clock_and_one_day)
{
	struct instant instant;
	struct report *report;
	struct evidence run;
	struct error err;

	noisy_run(&run, &(struct run_script){ 200000 * NS_PER_SEC, 10, 1024, 0, 0, 0 });
	report = diagnose(&run);
	assert_int_equal(instant_parse(&instant, "03:00:00", &err), 0);
	assert_int_equal(report_moment_at(report, &instant, &err), -1);
	assert_true(contains(err.text, "add the date"));
	run.started_at = 0;
	assert_int_equal(report_moment_at(report, &instant, &err), -1);
	assert_true(contains(err.text, "20000000.000000"));
	report_free(report);
	evidence_free(&run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_way_to_write_the_time_finds_the_spike),
		cmocka_unit_test(what_is_no_time_is_refused),
		cmocka_unit_test(quiet_and_unrecorded_moments_say_so),
		cmocka_unit_test(the_timeline_says_what_ran_and_who_sent_it),
		cmocka_unit_test(a_gap_or_a_mark_ends_the_run_with_its_timeline),
		SCENE(a_timeline_leaves_out_what_ended_before_the_window),
		cmocka_unit_test(a_short_memory_never_understates_a_gap),
		cmocka_unit_test(a_time_of_day_needs_a_clock_and_one_day),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
