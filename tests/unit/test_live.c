// SPDX-License-Identifier: GPL-2.0-only
/* Live runs with the counters engine, which needs no root and changes nothing. */
#include "unit.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <corenoise/live/live.h>

#define INTERVAL_NS (100 * NS_PER_MS)

static struct live_config config;
static struct evidence evidence;
static struct error err;

static int set_up(void **state __unused)
{
	config = LIVE_CONFIG_INIT;
	config.engine = ENGINE_COUNTERS;
	evidence_init(&evidence);
	return 0;
}

static int tear_down(void **state __unused)
{
	evidence_free(&evidence);
	return 0;
}

static void watch(void)
{
	if (live_watch(&config, &evidence, &err))
		fail_msg("%s", err.text);
}

static void add_interval(void *context, const struct interval *interval)
{
	u64 *total_ns = context;

	*total_ns += interval->length_ns;
	assert_int_equal(interval->at_ns, *total_ns);
	assert_in_range(interval->length_ns, 1, INTERVAL_NS);
	assert_false(interval->timed);
	assert_int_equal(interval->cores.len, cpuset_count(&evidence.focus.cpus));
	assert_int_equal(interval->cores.items->cpu, cpuset_first(&evidence.focus.cpus));
	assert_int_equal(interval->cores.items->noise_ns, UNMEASURED);
	assert_int_not_equal(interval->cores.items->ticks, UNMEASURED);
}

TEST(the_intervals_add_up_to_the_window)
{
	u64 total_ns = 0;

	config.duration_ns = 5 * INTERVAL_NS / 2;
	config.interval_ns = INTERVAL_NS;
	config.callbacks =
		(struct live_callbacks){ .interval = add_interval, .context = &total_ns };
	watch();
	assert_int_equal(total_ns, config.duration_ns);
	assert_int_equal(evidence.window_ns, config.duration_ns);
	assert_int_equal(evidence.machine->basis, BASIS_DELTA);
	assert_true(evidence.live && evidence.complete);
	assert_null(evidence.measurement);
}

TEST(the_command_is_the_victim_and_its_exit_ends_the_window)
{
	static char *command[] = { "sh", "-c", "exit 7", NULL };

	config.command = command;
	watch();
	assert_int_equal(evidence.child_status, 7);
	assert_true(evidence.complete && evidence.focus.victims_named);
	assert_string_equal(evidence.focus.victims.items->who.comm, "sh");
}

static void pass_warning(void *context, const char *text)
{
	dprintf(*(int *)context, "%s", text);
}

TEST(a_command_that_cannot_run_is_warned_of)
{
	static char *command[] = { "/no/such/program", NULL };
	static int ends[2];
	char text[128] = "";

	assert_int_equal(pipe(ends), 0);
	config.command = command;
	config.callbacks = (struct live_callbacks){ .warn = pass_warning, .context = &ends[1] };
	watch();
	close(ends[1]);
	assert_true(read(ends[0], text, sizeof(text) - 1) > 0);
	close(ends[0]);
	assert_true(starts_with(text, "cannot run /no/such/program"));
	assert_int_equal(evidence.child_status, 127);
}

TEST(what_the_engine_cannot_do_is_refused)
{
	config.stop_on_gap_ns = NS_PER_MS;
	assert_int_equal(live_watch(&config, &evidence, &err), -1);
	assert_true(contains(err.text, "counters have no times"));
	assert_false(err.cannot_measure);
}

static void raise_in_the_window(void *context, const struct live_progress *progress)
{
	if (progress->elapsed_ns >= 0 && progress->length_ns == LIVE_DEFAULT_DURATION_NS)
		raise(*(int *)context);
}

TEST(sigusr1_marks_a_moment)
{
	static int number = SIGUSR1;

	config.callbacks = (struct live_callbacks){ raise_in_the_window, .context = &number };
	watch();
	assert_true(evidence.marked && !evidence.complete);
	assert_in_range(evidence.moment_ns, 0, evidence.window_ns);
}

TEST(a_stop_signal_is_died_of_only_when_the_caller_is_done)
{
	int ends[2], pid, status;
	bool cut_short = false;

	assert_int_equal(pipe(ends), 0);
	pid = fork();
	if (!pid) {
		config.callbacks = (struct live_callbacks){ raise_in_the_window,
							    .context = &(int){ SIGTERM } };
		cut_short = !live_watch(&config, &evidence, &err) && !evidence.complete;
		if (write(ends[1], &cut_short, sizeof(cut_short)) > 0)
			live_raise_stop_signal();
		_exit(0);
	}
	close(ends[1]);
	assert_int_equal(read(ends[0], &cut_short, sizeof(cut_short)), sizeof(cut_short));
	close(ends[0]);
	assert_true(cut_short);
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

#define LIVE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		LIVE(the_intervals_add_up_to_the_window),
		LIVE(the_command_is_the_victim_and_its_exit_ends_the_window),
		LIVE(a_command_that_cannot_run_is_warned_of),
		LIVE(what_the_engine_cannot_do_is_refused),
		LIVE(sigusr1_marks_a_moment),
		LIVE(a_stop_signal_is_died_of_only_when_the_caller_is_done),
	};

	return cmocka_run_group_tests_name("live", tests, NULL, NULL);
}
