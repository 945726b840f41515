// SPDX-License-Identifier: GPL-2.0-only
/* Arming, on directories that stand for the tracefs of odd kernels. */
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"

#include <corenoise/machine/counters.h>
#include <corenoise/trace/tracing.h>

#define ARMED "instances/" ARMED_INSTANCE "/"

static char top[64];
static struct tracing tracing;
static struct strbuf script;
static struct error err;

static void put(const char *file, const char *content)
{
	char *path = xasprintf("%s/%s", top, file);
	FILE *stream;

	for (char *slash = path + strlen(top); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	stream = fopen(path, "w");
	if (!stream)
		fail_msg("cannot write %s", path);
	fprintf(stream, "%s\n", content);
	fclose(stream);
	free(path);
}

static int set_up(void **state __unused)
{
	strcpy(top, "/tmp/tracefs.XXXXXX");
	assert_non_null(mkdtemp(top));
	put("tracing_on", "1");
	put("current_tracer", "nop");
	put("trace_clock", "[local] global counter mono");
	put("buffer_size_kb", "1408");
	put("events/sched/sched_switch/enable", "0");
	put("events/sched/sched_wakeup/enable", "0");
	put("instances/theirs/current_tracer", "nop");
	return tracing_open(&tracing, top, &script, &err);
}

static int remove_entry(const char *path, const struct stat *info __unused, int kind __unused,
			struct FTW *walk __unused)
{
	return remove(path);
}

static int tear_down(void **state __unused)
{
	tracing_close(&tracing);
	strbuf_free(&script);
	return nftw(top, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static int arm_and_undo(struct arming arming)
{
	struct error ignored;
	int failed = tracing_arm(&tracing, &arming, &err);

	assert_int_equal(tracing_undo(&tracing, &ignored), 0);
	return failed;
}

/* Each part of the script must come after the one before. */
#define assert_script(...) assert_in_order((const char *[]){ __VA_ARGS__, NULL })

static void assert_in_order(const char *const *parts)
{
	for (const char *at = strbuf_text(&script); *parts; parts++) {
		at = strstr(at, *parts);
		if (!at)
			fail_msg("'%s' is missing or out of order in:\n%s", *parts, script.text);
	}
}

static void put_osnoise(const char *options)
{
	put("osnoise/cpus", "0-7");
	put("osnoise/period_us", "5000000");
	put("osnoise/runtime_us", "4000000");
	put("osnoise/stop_tracing_us", "20");
	if (options)
		put("osnoise/options", options);
}

TEST(an_old_kernel_gets_the_local_clock_and_sched_wakeup)
{
	put("trace_clock", "[local] global counter uptime perf x86-tsc");
	assert_int_equal(arm_and_undo((struct arming){ 0 }), 0);
	assert_script("mkdir", "tracing_on", "echo local", "sched_wakeup/enable", "rmdir");
	assert_false(tracing.mono_clock);
	assert_int_equal(tracing.facts.types, BIT(EVENT_SWITCH) | BIT(EVENT_WAKEUP));
}

TEST(sched_waking_replaces_sched_wakeup_and_deep_events_wait_to_be_asked)
{
	put("events/sched/sched_waking/enable", "1");
	put("events/power/cpu_idle/enable", "0");
	assert_int_equal(arm_and_undo((struct arming){ 0 }), 0);
	assert_script("echo mono", "sched_waking/enable");
	assert_int_equal(tracing.facts.types, BIT(EVENT_SWITCH) | BIT(EVENT_WAKING));
	assert_int_equal(arm_and_undo((struct arming){ .deep = true }), 0);
	assert_true(trace_has(&tracing.facts, EVENT_IDLE));
}

TEST(kprobes_are_defined_first_and_removed_last)
{
	put("kprobe_events", "");
	assert_int_equal(arm_and_undo((struct arming){ .stacks = true, .watched = cpuset_of(65) }),
			 0);
#ifdef __x86_64__
	assert_script("p:corenoise/call_ipi ", "mkdir", "call_ipi_mask/enable", "(word1&0x2)",
		      "rmdir", "-:corenoise/call_ipi ");
	strbuf_truncate(&script, 0);
	put("events/ipi/ipi_send_cpu/enable", "0");
	tracing_close(&tracing);
	assert_int_equal(tracing_open(&tracing, top, &script, &err), 0);
	assert_int_equal(arm_and_undo((struct arming){ 0 }), 0);
#endif
	assert_false(contains(script.text, "kprobe_events"));
}

TEST(expansion_is_forestalled_before_any_event)
{
	put("buffer_size_kb", "7 (expanded: 1408)");
	assert_int_equal(arm_and_undo((struct arming){ 0 }), 0);
	assert_script("echo 1408", "/per_cpu/cpu", "sched_switch/enable");
}

TEST(only_safe_buffers_are_resized)
{
	assert_int_equal(arm_and_undo((struct arming){ .safe = cpuset_of(5) }), 0);
	assert_script("per_cpu/cpu5/buffer_size_kb");
	assert_null(strstr(strstr(script.text, "buffer_size_kb") + 1, "buffer_size_kb"));
}

TEST(any_machine_gets_larger_buffers_within_the_total)
{
	for (int cpus = 1; cpus <= 512; cpus *= 2) {
		struct arming arming = { 0 };
		u64 total_kb = 0, count = 0;

		for (int cpu = 0; cpu < cpus; cpu++)
			cpuset_add(&arming.safe, cpu);
		strbuf_truncate(&script, 0);
		assert_int_equal(arm_and_undo(arming), 0);
		for (char *rest = script.text, *line; (line = strsep(&rest, "\n"));) {
			if (!ends_with(line, "/buffer_size_kb"))
				continue;
			assert_in_range(strtoul(line + strlen("echo "), NULL, 10), 4096, 8192);
			total_kb += strtoul(line + strlen("echo "), NULL, 10);
			count++;
		}
		assert_int_equal(count, MIN(cpus, 64));
		assert_in_range(total_kb, 8192, 256 << 10);
		tear_down(NULL);
		assert_int_equal(set_up(NULL), 0);
	}
}

TEST(the_cpus_with_most_interrupts_get_the_larger_buffers)
{
	struct counters *interrupts =
		counters_parse("     CPU0 CPU300 CPU511\n"
			       "LOC:    9 500000 900000 Local timer interrupts\n",
			       &err);
	struct arming arming = { .interrupts = interrupts };

	assert_non_null(interrupts);
	for (int cpu = 0; cpu < 512; cpu++)
		cpuset_add(&arming.safe, cpu);
	assert_int_equal(arm_and_undo(arming), 0);
	assert_script("echo 8192", "/cpu511/", "echo 8192", "/cpu300/", "echo 4096", "/cpu0/",
		      "/cpu59/");
	assert_false(contains(script.text, "/cpu60/"));
	counters_free(interrupts);
}

TEST(a_scan_of_the_armed_instance_arms_nothing)
{
	put(ARMED "trace_clock", "local [mono]");
	put(ARMED "events/sched/sched_switch/enable", "1");
	put(ARMED "events/power/cpu_idle/enable", "0");
	assert_int_equal(arm_and_undo((struct arming){ .deep = true, .safe = cpuset_of(0) }), 0);
	assert_true(tracing.reused && tracing.lacks_deep && !tracing.patched);
	assert_false(contains(script.text, "enable") || contains(script.text, "dir ") ||
		     contains(script.text, "buffer_size"));
}

TEST(the_sweep_takes_only_our_instances_that_nobody_holds)
{
	int held;

	put("instances/corenoise-7/tracing_on", "1");
	put("instances/corenoise-8/tracing_on", "1");
	put("instances/corenoise-mine/tracing_on", "1");
	put(ARMED "tracing_on", "0");
	held = open(label_printf("%s/instances/corenoise-8", top).text, O_RDONLY);
	assert_int_equal(flock(held, LOCK_EX), 0);
	assert_int_equal(tracing_sweep(&tracing, &err), 0);
	close(held);
	assert_script("rmdir", "corenoise-7\n");
	assert_null(strstr(script.text + 1, "rmdir"));
}

TEST(osnoise_is_made_safe_first_and_restored_last)
{
	put_osnoise("NO_DEFAULTS OSNOISE_WORKLOAD PANIC_ON_STOP");
	assert_int_equal(arm_and_undo((struct arming){ .osnoise = OSNOISE_PASSIVE,
						       .watched = cpuset_of(3) }),
			 0);
	assert_script("echo NO_PANIC_ON_STOP", "stop_tracing_us", "echo 3 ",
		      "echo NO_OSNOISE_WORKLOAD", "echo osnoise", "echo nop", "rmdir",
		      "echo OSNOISE_WORKLOAD", "echo 0-7", "echo 20", "echo PANIC_ON_STOP");
}

TEST(the_runtime_never_exceeds_the_period)
{
	put_osnoise(NULL);
	assert_int_equal(arm_and_undo((struct arming){ .osnoise = OSNOISE_WORKLOAD,
						       .watched = cpuset_of(3) }),
			 0);
	assert_script("runtime_us", "period_us", "rmdir", "echo 5000000", "echo 4000000");
}

TEST(osnoise_is_refused_where_it_would_do_harm)
{
	struct arming passive = { .osnoise = OSNOISE_PASSIVE, .watched = cpuset_of(3) };

	assert_int_equal(arm_and_undo(passive), -1);
	assert_true(contains(err.text, "no osnoise tracer"));
	put_osnoise(NULL);
	assert_int_equal(arm_and_undo(passive), -1);
	assert_true(contains(err.text, "corenoise probe"));
	put_osnoise("OSNOISE_WORKLOAD");
	put("instances/theirs/current_tracer", "timerlat");
	assert_int_equal(arm_and_undo(passive), -1);
	assert_true(err.cannot_measure && contains(err.text, "instances/theirs"));
	assert_int_equal(script.len, 0);
}

static void assert_file(const char *file, const char *content)
{
	FILE *stream = fopen(label_printf("%s/%s", top, file).text, "r");
	char line[128] = "";

	assert_non_null(stream);
	assert_non_null(fgets(line, sizeof(line), stream));
	fclose(stream);
	/* A plain file keeps the end of an earlier and longer write. */
	line[*content == '!' ? strlen(content) : strlen(line)] = '\0';
	assert_string_equal(trim(line), content);
}

#define TRIGGER ARMED "events/ipi/ipi_send_cpu/trigger"

static void arm_and_record(void)
{
	put(ARMED "tracing_on", "1");
	put(ARMED "options/overwrite", "0");
	put(ARMED "options/stacktrace", "1");
	put(ARMED "trace_clock", "mono");
	put(ARMED "events/sched/sched_switch/enable", "0");
	put(ARMED "events/ipi/ipi_send_cpu/enable", "0");
	put(TRIGGER, "");
	tracing.script = NULL;
	assert_int_equal(tracing_arm(&tracing,
				     &(struct arming){ .stacks = true, .watched = { { 0x2c } } },
				     &err),
			 0);
	assert_file(ARMED "tracing_on", "0");
	assert_file(ARMED "options/overwrite", "1");
	assert_file(ARMED "options/stacktrace", "0");
	assert_file(ARMED "events/sched/sched_switch/enable", "1");
	assert_file(TRIGGER, "stacktrace if !(common_flags&25)&&(cpu>=2&&cpu<=3||cpu>=5&&cpu<=5)");
	assert_int_equal(tracing_record(&tracing, true, &err), 0);
	assert_file(ARMED "tracing_on", "1");
}

TEST(writes_reach_the_instance_and_are_undone)
{
	arm_and_record();
	assert_int_equal(tracing_undo(&tracing, &err), 0);
	assert_file(ARMED "tracing_on", "0");
	assert_file(TRIGGER, "!stacktrace");
	assert_file("tracing_on", "1");
}

/* In a child, as it closes every file. */
TEST(a_signal_handler_undoes_the_same)
{
	int status;

	arm_and_record();
	if (!fork()) {
		tracing_undo_from_signal();
		_exit(0);
	}
	assert_true(wait(&status) > 0 && !status);
	tracing_leave();
	assert_file(ARMED "tracing_on", "0");
	assert_file(TRIGGER, "!stacktrace");
}

#define ON_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

TEST(a_long_list_of_cpus_is_shortened_for_osnoise_and_for_its_undo)
{
	struct arming arming = { .osnoise = OSNOISE_WORKLOAD };
	struct strbuf odd __autofree = { 0 };

	for (int cpu = 2; cpu < 200; cpu += 2) {
		cpuset_add(&arming.watched, cpu);
		strbuf_item(&odd, ",", "%d", cpu + 1);
	}
	put_osnoise(NULL);
	put("osnoise/cpus", odd.text);
	assert_int_equal(arm_and_undo(arming), 0);
	assert_script("2-198:1/2", "rmdir", "3-199:1/2");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_FIXTURE(an_old_kernel_gets_the_local_clock_and_sched_wakeup),
		ON_FIXTURE(sched_waking_replaces_sched_wakeup_and_deep_events_wait_to_be_asked),
		ON_FIXTURE(kprobes_are_defined_first_and_removed_last),
		ON_FIXTURE(expansion_is_forestalled_before_any_event),
		ON_FIXTURE(only_safe_buffers_are_resized),
		ON_FIXTURE(any_machine_gets_larger_buffers_within_the_total),
		ON_FIXTURE(the_cpus_with_most_interrupts_get_the_larger_buffers),
		ON_FIXTURE(a_scan_of_the_armed_instance_arms_nothing),
		ON_FIXTURE(the_sweep_takes_only_our_instances_that_nobody_holds),
		ON_FIXTURE(osnoise_is_made_safe_first_and_restored_last),
		ON_FIXTURE(the_runtime_never_exceeds_the_period),
		ON_FIXTURE(osnoise_is_refused_where_it_would_do_harm),
		ON_FIXTURE(writes_reach_the_instance_and_are_undone),
		ON_FIXTURE(a_signal_handler_undoes_the_same),
		ON_FIXTURE(a_long_list_of_cpus_is_shortened_for_osnoise_and_for_its_undo),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
