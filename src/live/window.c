// SPDX-License-Identifier: GPL-2.0-only
/* The window: when it opens, what ends it, and the rounds of reading in between. */
#include "run.h"

/* How long --stop-on-gap waits to see the end of a gap that is already too long. */
#define GAP_END_TIMEOUT_NS (2 * NS_PER_SEC)

void evidence_set_start(struct evidence *evidence, u64 ns_since_1970)
{
	time_t seconds = ns_since_1970 / NS_PER_SEC;
	struct tm local;

	evidence->started_at = ns_since_1970;
	evidence->utc_offset = localtime_r(&seconds, &local) ? local.tm_gmtoff : 0;
}

u64 window_time_of_day(const struct live_run *run, u64 time)
{
	u64 monotonic = time - (run->reader ? reader_clock_offset(run->reader) : 0);

	return monotonic + clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
}

void window_sample(struct live_run *run, struct root *root)
{
	int_vec tids __autofree = { 0 };

	victims_list(run, &tids);
	machine_sample(root, run->evidence->machine, &tids);
}

static u64 duration(const struct live_config *config)
{
	if (config->duration_ns != UNMEASURED)
		return config->duration_ns;
	return config->command || config->stop_on_gap_ns != UNMEASURED ? UNMEASURED
								       : LIVE_DEFAULT_DURATION_NS;
}

/* These three return true, for "the window is over". */
static bool cut_short(struct live_run *run, const char *why)
{
	run->evidence->complete = false;
	add_note(run->evidence, "The window was cut short: %s.", why);
	return true;
}

static bool command_exited(struct live_run *run, u64 now)
{
	if (now < run->start)
		return cut_short(run, "the command exited during the warm-up");
	return run->config->duration_ns == UNMEASURED || cut_short(run, "the command exited");
}

static bool marked(struct live_run *run, u64 moment_ns)
{
	run->evidence->moment_ns = moment_ns;
	run->evidence->marked = true;
	return run->config->stop_on_gap_ns != UNMEASURED || cut_short(run, "SIGUSR1 came");
}

static bool core_went_offline(struct live_run *run)
{
	struct evidence *evidence = run->evidence;
	struct cpuset online = live_cpu_list("/sys/devices/system/cpu/online");
	struct cpuset gone = run->cpus_unsettled ? run->keep_off : evidence->focus.cpus;

	cpuset_subtract(&gone, &online);
	if (cpuset_empty(&online) || cpuset_empty(&gone))
		return false;
	add_blind_spot(evidence, "cpu-offline", &gone, "%s after it went offline",
		       format_cpus(&gone).text);
	return cut_short(run, label_printf("%s went offline", format_cpus(&gone).text).text);
}

/* Closing the window closes such a gap, which then becomes the moment like any other. */
static bool gap_never_ends(const struct live_run *run, u64 now)
{
	u64 limit = run->config->stop_on_gap_ns;

	if (limit == UNMEASURED || run->evidence->focus.expects.len)
		return false;
	for_each_cpu(cpu, &run->evidence->focus.cpus)
		if (victims_ongoing_ns(run, cpu, now) > limit + GAP_END_TIMEOUT_NS)
			return true;
	return false;
}

static void report_progress(const struct live_run *run, u64 now)
{
	const struct live_callbacks *callbacks = &run->config->callbacks;
	struct live_progress progress = {
		.cpus = &run->evidence->focus.cpus,
		.elapsed_ns = now - run->start,
		.length_ns = run->end == UNMEASURED ? UNMEASURED : run->end - run->start,
	};

	if (callbacks->progress)
		callbacks->progress(callbacks->context, &progress);
}

/* What reads /proc or /sys, and so costs too much for every round. */
static bool poll_machine(struct live_run *run, u64 now)
{
	command_follow(run);
	report_progress(run, now);
	return core_went_offline(run) || gap_never_ends(run, now) ||
	       (victims_are_gone(run) && cut_short(run, "the victim exited"));
}

static bool is_over(struct live_run *run, u64 now)
{
	u64 mark = live_take_mark(run);

	if (signals_stop())
		return cut_short(run, "corenoise was told to stop");
	/* flow.c sets this at a gap longer than --stop-on-gap. */
	if (run->evidence->moment_ns != UNMEASURED)
		return true;
	if (mark && mark >= run->start)
		return marked(run, mark - run->start);
	return child_has_exited(&run->command) && command_exited(run, now);
}

/* Stops at each --interval on the way, but for the last, which flow_close() reports. */
static int catch_up(struct live_run *run, u64 until, u64 *sleep_ns, struct error *err)
{
	u64 due;

	while (until > run->start && (due = intervals_due(run->intervals)) < until - run->start) {
		if (flow_run(run, run->start + due, sleep_ns, err))
			return -1;
		intervals_report(run->intervals, due);
	}
	return flow_run(run, until, sleep_ns, err);
}

/* Often at first, which is when COMMAND is most likely to pin itself. */
static u64 poll_period(u64 elapsed_ns)
{
	return MIN(elapsed_ns, POLL_PERIOD_NS);
}

/* Returns false if the window ended before this time. */
static bool run_until(struct live_run *run, u64 deadline)
{
	u64 lag = run->pipeline ? READ_LAG_NS : 0, began = live_now(run), next_poll = 0;
	u64 now, sleep_ns, due, wake;
	struct error err;

	while ((now = live_now(run)) < deadline) {
		if (catch_up(run, now - lag, &sleep_ns, &err))
			return !cut_short(run, err.text);
		if (is_over(run, now) || (now >= next_poll && poll_machine(run, now)))
			return false;
		if (now >= next_poll)
			next_poll = now + poll_period(now - began);
		due = intervals_due(run->intervals);
		wake = MIN(deadline, due == UNMEASURED ? due : run->start + due + lag + 1);
		now = live_now(run);
		if (now < wake)
			sleep_interruptible(MIN(sleep_ns, wake - now));
	}
	return true;
}

/* osnoise_main() sleeps for a whole period if it finds tracing off, as it is while being armed. */
static u64 settle_ns(const struct live_run *run)
{
	return SETTLE_NS +
	       (run->evidence->probe && !run->spinner ? OSNOISE_PERIOD_US * NS_PER_US : 0);
}

/*
 * The opening is fixed ahead, so that the analysis can follow the victims through the warm-up.
 * The first sample is only timed, to tell how early the real one must begin.
 */
static bool open_window(struct live_run *run)
{
	struct root *before = run->evidence->machine->before;
	u64 warmup = run->config->warmup_ns, began = live_now(run), sampling;
	bool open;

	window_sample(run, before);
	sampling = live_now(run) - began;
	child_release(&run->load);
	if (warmup != UNMEASURED)
		child_release(&run->command);
	run->start =
		live_now(run) + MAX(warmup == UNMEASURED ? 0 : warmup, settle_ns(run)) + sampling;
	evidence_set_start(run->evidence, window_time_of_day(run, run->start));
	if (run->pipeline)
		pipeline_start(run->pipeline, run->start, true);
	open = run_until(run, run->start - sampling);
	probe_window_opens(run);
	window_sample(run, before);
	intervals_open(run->intervals);
	if (!open || !run_until(run, run->start))
		return false;
	if (warmup == UNMEASURED)
		child_release(&run->command);
	return true;
}

static void close_window(struct live_run *run)
{
	u64 now = live_now(run), ignored_sleep;

	/* A window that never opened is an empty one. */
	run->end = MAX(MIN(run->end, now), run->start);
	run->evidence->window_ns = run->end - run->start;
	/* Under osnoise, to stop recording sends IPIs, which the counters must not see. */
	if (run->reader && !run->tracing.arming.osnoise)
		tracing_record(&run->tracing, false, NULL);
	window_sample(run, run->after);
	probe_window_closes(run);
	command_follow(run);
	catch_up(run, run->end, &ignored_sleep, NULL);
	flow_close(run);
}

void window_run(struct live_run *run)
{
	u64 length = duration(run->config);

	flow_open(run);
	if (open_window(run)) {
		if (length != UNMEASURED)
			run->end = run->start + length;
		if (run_until(run, run->end))
			core_went_offline(run);
	}
	close_window(run);
}
