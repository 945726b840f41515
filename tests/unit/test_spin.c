// SPDX-License-Identifier: GPL-2.0-only
/* Real spinners, briefly and at normal priority. SIGSTOP makes gaps of a known place and size. */
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <corenoise/base/duration.h>
#include <corenoise/trace/spin.h>

#include "collected.h"
#include "unit.h"

static struct spinner *spinner;
static struct spin_config config;
static struct error err;
static collected events;
static int cpu;

static int choose_cpu(void **state __unused)
{
	cpu = sched_getcpu();
	config = (struct spin_config){ .cpus = cpuset_of(cpu), .threshold_ns = NS_PER_MS };
	return 0;
}

static int stop(void **state __unused)
{
	spinner_free(spinner);
	spinner = NULL;
	vec_free(&events);
	return waitpid(-1, NULL, WNOHANG) != -1;
}

static pid_t start(void)
{
	spinner = spinner_new(&config, &err);
	if (!spinner || spinner_start(spinner, &err))
		fail_msg("%s", err.text);
	return spinner_stats(spinner, cpu).pid;
}

static int drain(void)
{
	struct event_sink sink = collect_into(&events);

	return spinner_drain(spinner, &sink, &err);
}

static void await(pid_t pid, int change)
{
	siginfo_t info;

	assert_int_equal(waitid(P_PID, pid, &info, change | WNOWAIT), 0);
}

TEST(a_gap_is_reported_where_it_was_on_the_monotonic_clock)
{
	pid_t pid = start();
	u64 began = clock_ns(CLOCK_MONOTONIC), from, to;
	int covering = 0;

	usleep(20000);
	kill(pid, SIGSTOP);
	await(pid, WSTOPPED);
	from = clock_ns(CLOCK_MONOTONIC) + 100 * NS_PER_US;
	usleep(30000);
	to = clock_ns(CLOCK_MONOTONIC) - 100 * NS_PER_US;
	kill(pid, SIGCONT);
	spinner_stop(spinner);
	assert_int_equal(drain(), 0);
	vec_for_each(gap, &events) {
		assert_true(gap->type == EVENT_GAP && gap->cpu == cpu && gap->task.tid == pid);
		assert_int_equal(gap->span.start + gap->span.duration, gap->time);
		assert_in_range(gap->time, began - 10 * NS_PER_SEC, clock_ns(CLOCK_MONOTONIC));
		assert_true(gap->span.duration > NS_PER_MS * 0.99);
		covering += gap->span.start <= from && gap->time >= to;
	}
	assert_int_equal(covering, 1);
	assert_in_range(spinner_stats(spinner, cpu).resolution_ns, 1, NS_PER_MS);
}

TEST(a_full_ring_counts_what_it_drops)
{
	u64 told = 0;

	config.threshold_ns = 1;
	start();
	while (!spinner_stats(spinner, cpu).lost_gaps)
		usleep(1000);
	spinner_stop(spinner);
	assert_int_equal(drain(), 0);
	vec_for_each(event, &events)
		told += event->type == EVENT_LOST ? event->lost.count : 0;
	assert_int_equal(told, spinner_stats(spinner, cpu).lost_gaps);
}

TEST(a_spinner_outlives_ctrl_c_but_its_death_is_an_error)
{
	pid_t pid = start();

	kill(pid, SIGINT);
	usleep(20000);
	assert_int_equal(drain(), 0);
	kill(pid, SIGKILL);
	await(pid, WEXITED);
	assert_int_equal(drain(), -1);
	assert_true(err.cannot_measure && contains(err.text, "was killed"));
}

TEST(an_absent_cpu_is_refused)
{
	cpuset_add(&config.cpus, MAX_CPUS - 1);
	assert_null(spinner_new(&config, &err));
	assert_true(contains(err.text, "CPU 8191 cannot pin itself"));
}

TEST(real_time_priority_is_refused_on_the_callers_own_cpu)
{
	config.fifo_priority = 1;
	assert_null(spinner_new(&config, &err));
	assert_true(contains(err.text, "would starve"));
}

#define ON_A_CPU(test) cmocka_unit_test_setup_teardown(test, choose_cpu, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_CPU(a_gap_is_reported_where_it_was_on_the_monotonic_clock),
		ON_A_CPU(a_full_ring_counts_what_it_drops),
		ON_A_CPU(a_spinner_outlives_ctrl_c_but_its_death_is_an_error),
		ON_A_CPU(an_absent_cpu_is_refused),
		ON_A_CPU(real_time_priority_is_refused_on_the_callers_own_cpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
