// SPDX-License-Identifier: GPL-2.0-only
/* A monitor's lines, captures and totals, over made-up windows. */
#include <glob.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <corenoise/base/file.h>
#include <corenoise/monitor/monitor.h>

#include "scene.h"

static struct bench {
	char directory[32];
	struct label metrics;
	struct monitor *monitor;
	struct strbuf last_line;
	u64 windows;
	double spacing; /* of the gaps */
} bench;

static void keep_line(void *context __unused, const char *line)
{
	strbuf_truncate(&bench.last_line, 0);
	strbuf_puts(&bench.last_line, line);
}

static void start(u64 keep, u64 bytes)
{
	struct error err;

	if (bench.monitor)
		monitor_free(bench.monitor);
	else
		assert_non_null(mkdtemp(strcpy(bench.directory, "/tmp/monitor-XXXXXX")));
	bench.spacing = 2000;
	bench.metrics = label_printf("%s/metrics", bench.directory);
	bench.monitor =
		monitor_new(&(struct monitor_config){ NS_PER_MS, bench.directory, keep, bytes,
						      100000, bench.metrics.text, keep_line, NULL },
			    &err);
	assert_non_null(bench.monitor);
}

static int finish(void **state __unused)
{
	glob_t files;

	glob(label_printf("%s/*", bench.directory).text, 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		unlink(files.gl_pathv[i]);
	globfree(&files);
	rmdir(bench.directory);
	monitor_free(bench.monitor);
	strbuf_free(&bench.last_line);
	bench = (struct bench){ 0 };
	return 0;
}

/* Of ten seconds. A gap that reaches either edge is left open there. */
static void take_window(const struct actor *culprit, int count, double first, double length,
			bool marked)
{
	scene_scan(&app);
	scene.records = true;
	for (int i = 0; i < count; i++) {
		switch_to(first + i * bench.spacing, STATE_RUNNABLE, culprit);
		if (first + length < 10e6)
			switch_to(first + i * bench.spacing + length, STATE_SLEEPING, &app);
	}
	scene_run(0, 10e6);
	scene.evidence.monitored = true;
	scene.evidence.marked = marked;
	scene.evidence.moment_ns = marked ? 9 * NS_PER_SEC : UNMEASURED;
	scene.evidence.started_at = (1798207200 + 10 * bench.windows++) * NS_PER_SEC;
	monitor_take(bench.monitor, &scene.evidence);
	scene_free(NULL);
}

static void take_spike(double length)
{
	take_window(&intruder, 1, 1e6, length, false);
}

/* The ends of their names, oldest first. */
static void assert_kept(const char *wanted)
{
	struct strbuf kept __autofree = { 0 };
	glob_t files;

	glob(label_printf("%s/*.tar.gz", bench.directory).text, 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *kind = strrchr(files.gl_pathv[i], 'Z') + 2;

		strbuf_item(&kept, " ", "%.*s", (int)strcspn(kind, "."), kind);
	}
	globfree(&files);
	assert_string_equal(strbuf_text(&kept), wanted);
}

static void assert_metric(const char *sample)
{
	FILE *file = fopen(bench.metrics.text, "r");
	char *text __autofree = NULL;

	assert_true(file && getdelim(&text, &(size_t){ 0 }, '\0', file) > 0);
	fclose(file);
	if (!contains(text, sample))
		fail_msg("no %s in:\n%s", sample, text);
}

TEST(the_worst_are_kept_across_a_restart)
{
	start(3, UNMEASURED);
	take_spike(900);
	assert_kept("");
	take_spike(5000);
	assert_true(starts_with(
		bench.last_line.text,
		"2026-12-25T14:00:11.000000Z CPU 3 gap of 5.00 ms (task-preemption): intruder (600) runs"));
	take_spike(2000);
	take_spike(7000);
	take_spike(1500);
	assert_true(ends_with(bench.last_line.text, "not saved: those that are kept are worse"));
	assert_kept("gap-5000us gap-2000us gap-7000us");
	assert_metric("corenoise_monitor_spikes_total 4\n");
	assert_metric("corenoise_monitor_gap_seconds_bucket{cpu=\"3\",le=\"0.005\"} 4\n");
	assert_metric("corenoise_monitor_gap_seconds_sum{cpu=\"3\"} 0.016400000\n");
	start(3, UNMEASURED);
	take_spike(3000);
	assert_kept("gap-5000us gap-7000us gap-3000us");
}

TEST(marks_push_out_only_one_spike)
{
	start(3, UNMEASURED);
	for (int length = 2000; length <= 4000; length += 1000)
		take_spike(length);
	for (int i = 0; i < 3; i++)
		take_window(&intruder, 0, 0, 0, true);
	assert_true(contains(bench.last_line.text, "before SIGUSR1 came"));
	assert_kept("gap-3000us gap-4000us mark-0us");
}

TEST(the_size_is_bounded_and_other_files_are_left)
{
	struct label theirs;
	struct stat first;
	struct error err;

	start(100, UNMEASURED);
	take_spike(1500);
	assert_int_equal(stat(strrchr(bench.last_line.text, ' ') + 1, &first), 0);
	start(100, first.st_size * 5 / 2);
	theirs = label_printf("%s/corenoise-notes.txt", bench.directory);
	assert_int_equal(write_file(theirs.text, "mine", 4, 0600, &err), 0);
	for (int length = 2000; length <= 9000; length += 1000)
		take_spike(length);
	assert_kept("gap-8000us gap-9000us");
	assert_int_equal(access(theirs.text, F_OK), 0);
}

TEST(a_gap_across_two_windows_is_one_spike)
{
	start(3, UNMEASURED);
	take_window(&intruder, 1, 10e6 - 700, 1400, false);
	assert_kept("");
	take_window(&intruder, 1, -700, 1400, false);
	assert_true(starts_with(bench.last_line.text,
				"2026-12-25T14:00:09.999300Z CPU 3 gap of 1.40 ms"));
	assert_kept("gap-700us");
	assert_metric("corenoise_monitor_spikes_total 1\n");
}

TEST(the_tail_of_a_spike_is_no_new_one_and_no_worse_one)
{
	start(1, UNMEASURED);
	take_window(&intruder, 1, 10e6 - 5000, 5300, false);
	assert_true(contains(bench.last_line.text, "gap of at least 5.00 ms"));
	take_window(&intruder, 1, -5000, 5300, false);
	assert_true(contains(bench.last_line.text, "gap of 5.30 ms"));
	assert_kept("gap-5000us");
	assert_metric("corenoise_monitor_spikes_total 1\n");
}

TEST(a_storm_is_counted_past_the_list_of_gaps)
{
	start(3, UNMEASURED);
	bench.spacing = 1100;
	take_window(&intruder, 9000, 1000, 1050, false);
	assert_metric("corenoise_monitor_spikes_total 9000\n");
}

/* Each window has a culprit of a new name. */
TEST(memory_is_flat_over_a_million_spikes)
{
	size_t settled = 0;

	start(5, UNMEASURED);
	for (int i = 0; i < 500; i++) {
		struct label name = label_printf("job%d", i);

		take_window(&(struct actor){ 1000 + i, name.text, 120 }, 2000, 1000, 1500, false);
		if (i == 300)
			settled = mallinfo2().uordblks;
	}
	assert_true(mallinfo2().uordblks < settled + 32 * BIT(10));
	assert_true(contains(bench.last_line.text, "the worst of 2,000 in 10.0 s"));
	assert_metric("corenoise_monitor_spikes_total 1000000\n");
	assert_metric("finding_gap_seconds_count{cpu=\"3\",id=\"task-preemption\"} 488000\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(the_worst_are_kept_across_a_restart, finish),
		cmocka_unit_test_teardown(marks_push_out_only_one_spike, finish),
		cmocka_unit_test_teardown(the_size_is_bounded_and_other_files_are_left, finish),
		cmocka_unit_test_teardown(a_gap_across_two_windows_is_one_spike, finish),
		cmocka_unit_test_teardown(the_tail_of_a_spike_is_no_new_one_and_no_worse_one,
					  finish),
		cmocka_unit_test_teardown(a_storm_is_counted_past_the_list_of_gaps, finish),
		cmocka_unit_test_teardown(memory_is_flat_over_a_million_spikes, finish),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
