// SPDX-License-Identifier: GPL-2.0-only
/* The window: when it opens, what ends it, and the rounds of reading in between. */
#include "placement.h"
#include "signals.h"
#include "watch.h"

#define DEFAULT_DURATION_NS (10 * NS_PER_SEC)
/* For the effects of arming to pass, and for the analysis to learn who is running. */
#define SETTLE_NS (50 * NS_PER_MS)
/* Events are read this far behind, as one is stamped before it can be seen. */
#define HORIZON_NS (5 * NS_PER_MS)
#define LOOK_AROUND_NS (100 * NS_PER_MS)
/* How long --stop-on-gap waits to see the end of a gap that is already too long. */
#define PATIENCE_NS (2 * NS_PER_SEC)

static void sample(struct watch *watch, struct root *root)
{
	int_vec tids = { 0 };

	victims_list(watch, &tids);
	machine_sample(root, watch->evidence->machine, &tids);
	vec_free(&tids);
}

static u64 duration(const struct options *options)
{
	if (options->duration_ns != UNMEASURED)
		return options->duration_ns;
	return options->child || options->stop_on_gap_ns != UNMEASURED ? UNMEASURED
								       : DEFAULT_DURATION_NS;
}

/* These three return true, for "the window is over". */
static bool cut_short(struct watch *watch, const char *why)
{
	watch->evidence->complete = false;
	evidence_note(watch->evidence, "The window was cut short: %s.", why);
	return true;
}

static bool command_exited(struct watch *watch, u64 now)
{
	if (now < watch->start)
		return cut_short(watch, "the command exited during the warm-up");
	return watch->options->duration_ns == UNMEASURED || cut_short(watch, "the command exited");
}

static bool marked(struct watch *watch, u64 moment_ns)
{
	watch->evidence->moment_ns = moment_ns;
	watch->evidence->marked = true;
	return watch->options->stop_on_gap_ns != UNMEASURED || cut_short(watch, "SIGUSR1 came");
}

static bool lost_a_core(struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	struct cpuset online = live_cpu_list("/sys/devices/system/cpu/online");
	struct cpuset gone = watch->roaming ? watch->protect : evidence->focus.cpus;

	cpuset_subtract(&gone, &online);
	if (cpuset_empty(&online) || cpuset_empty(&gone))
		return false;
	evidence_blind_spot(evidence, "cpu-offline", &gone, "%s after it went offline",
			    format_cpus(&gone).text);
	return cut_short(watch, label_printf("%s went offline", format_cpus(&gone).text).text);
}

/* Closing the window closes such a gap, which then becomes the moment like any other. */
static bool gap_never_ends(const struct watch *watch, u64 now)
{
	u64 limit = watch->options->stop_on_gap_ns;

	if (limit == UNMEASURED || watch->evidence->focus.expects.len)
		return false;
	for_each_cpu(cpu, &watch->evidence->focus.cpus)
		if (flow_ongoing_ns(watch, cpu, now) > limit + PATIENCE_NS)
			return true;
	return false;
}

/* What is too dear to check on every round. */
static bool look_around(struct watch *watch, u64 now)
{
	command_follow(watch);
	progress_show(watch, now);
	outlet_try(&watch->lines);
	return lost_a_core(watch) || gap_never_ends(watch, now) ||
	       (victims_are_gone(watch) && cut_short(watch, "the victim exited"));
}

static bool is_over(struct watch *watch, u64 now)
{
	u64 mark = signals_take_mark();

	if (signals_stop())
		return cut_short(watch, "corenoise was told to stop");
	if (watch->evidence->moment_ns != UNMEASURED)
		return true;
	if (mark) {
		u64 at = watch_now(watch) - (clock_ns(CLOCK_MONOTONIC) - mark);

		if (at >= watch->start)
			return marked(watch, at - watch->start);
	}
	return child_has_exited(&watch->command) && command_exited(watch, now);
}

/* Stops at each --interval on the way, but for the last, which flow_close() prints. */
static int catch_up(struct watch *watch, u64 until, u64 *sleep_ns, struct error *err)
{
	u64 due;

	while (until > watch->start &&
	       (due = intervals_due(watch->intervals)) < until - watch->start) {
		if (flow_run(watch, watch->start + due, sleep_ns, err))
			return -1;
		intervals_print(watch->intervals, due);
	}
	return flow_run(watch, until, sleep_ns, err);
}

/* Often at first, which is when COMMAND is most likely to pin itself. */
static u64 look_again_after(u64 elapsed_ns)
{
	return MIN(elapsed_ns, LOOK_AROUND_NS);
}

/* Returns false if the window ended before this time. */
static bool run_until(struct watch *watch, u64 deadline)
{
	u64 lag = watch->pipeline ? HORIZON_NS : 0, began = watch_now(watch), next_look = 0;
	u64 now, sleep_ns, due, wake;
	struct error err;

	while ((now = watch_now(watch)) < deadline) {
		if (catch_up(watch, now - lag, &sleep_ns, &err))
			return !cut_short(watch, err.text);
		if (is_over(watch, now) || (now >= next_look && look_around(watch, now)))
			return false;
		if (now >= next_look)
			next_look = now + look_again_after(now - began);
		due = intervals_due(watch->intervals);
		wake = MIN(deadline, due == UNMEASURED ? due : watch->start + due + lag + 1);
		now = watch_now(watch);
		if (now < wake)
			nap(MIN(sleep_ns, wake - now));
	}
	return true;
}

static void set_started_at(struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	struct tm local;
	time_t seconds;

	evidence->started_at = clock_ns(CLOCK_REALTIME) - watch_now(watch) + watch->start;
	seconds = evidence->started_at / NS_PER_SEC;
	evidence->utc_offset = localtime_r(&seconds, &local) ? local.tm_gmtoff : 0;
}

/*
 * The opening is fixed ahead, so that the analysis can follow the victims through the warm-up.
 * The first sample is a rehearsal that tells how early the real one must begin.
 */
static bool open_window(struct watch *watch)
{
	struct root *before = watch->evidence->machine->before;
	u64 warmup = watch->options->warmup_ns, began = watch_now(watch), sampling;
	bool open;

	sample(watch, before);
	sampling = watch_now(watch) - began;
	child_release(&watch->load);
	if (warmup != UNMEASURED)
		child_release(&watch->command);
	watch->start =
		watch_now(watch) + MAX(warmup == UNMEASURED ? 0 : warmup, SETTLE_NS) + sampling;
	set_started_at(watch);
	flow_start(watch);
	open = run_until(watch, watch->start - sampling);
	probe_window_opens(watch);
	sample(watch, before);
	intervals_open(watch->intervals);
	if (!open || !run_until(watch, watch->start))
		return false;
	if (warmup == UNMEASURED)
		child_release(&watch->command);
	return true;
}

static void close_window(struct watch *watch)
{
	u64 now = watch_now(watch), ignored_sleep;
	struct error ignored;

	/* A window that never opened is an empty one. */
	watch->end = MAX(MIN(watch->end, now), watch->start);
	watch->evidence->window_ns = watch->end - watch->start;
	/* Under osnoise, to stop recording sends IPIs, which the counters must not see. */
	if (watch->reader && !watch->tracing.arming.osnoise)
		tracing_record(&watch->tracing, false, &ignored);
	sample(watch, watch->after);
	probe_window_closes(watch);
	command_follow(watch);
	catch_up(watch, watch->end, &ignored_sleep, &ignored);
	flow_close(watch);
}

void window_run(struct watch *watch)
{
	u64 length = duration(watch->options);

	flow_open(watch);
	if (open_window(watch)) {
		if (length != UNMEASURED)
			watch->end = watch->start + length;
		if (run_until(watch, watch->end))
			lost_a_core(watch);
	}
	close_window(watch);
}
