// SPDX-License-Identifier: GPL-2.0-only
/* tick-running and timer-noise. */
#include <corenoise/analysis/kernel_names.h>

#include "diagnosis/fixes/remedies.h"
#include "known.h"

static const struct dependency {
	enum tick_dependency bit;
	const char *reason, *advice, *boot;
} dependencies[] = {
	{ TICK_SCHED,
	  "more than one task is runnable there, or the task has a CPU quota or is SCHED_DEADLINE",
	  "leave one runnable thread on the core, with no CPU quota", NULL },
	{ TICK_POSIX_TIMER, "the task has a POSIX CPU timer",
	  "remove its CPU-time timer: setitimer(ITIMER_PROF), a CPU-clock timer_create() or RLIMIT_CPU",
	  NULL },
	{ TICK_PERF, "a perf event needs it; one that samples by frequency does so on every core",
	  "stop the profiler, or have it sample by period (perf record -c)", NULL },
	{ TICK_CLOCK_UNSTABLE, "the kernel does not trust the scheduler's clock", NULL,
	  "tsc=reliable" },
	{ TICK_RCU, "RCU is waiting for this CPU, which stays in the kernel",
	  "keep the task out of long system calls", NULL },
	{ TICK_RCU_EXPEDITED, "an expedited RCU grace period is waiting for this CPU", NULL,
	  "rcupdate.rcu_normal_after_boot=1" },
};

static void explain_ordinary_tick(struct inquiry *inquiry)
{
	struct cpuset cpus = inquiry->machine->nohz_full;

	summarise(inquiry, "The timer tick runs on %s, as it does without nohz_full",
		  where_text(inquiry));
	step(inquiry, "nothing asks the kernel to stop the tick on %s", where_text(inquiry));
	cpuset_or(&cpus, &inquiry->finding->cpus);
	cpuset_and(&cpus, &inquiry->evidence->focus.strict);
	/* The boot CPU keeps time for the others. */
	cpuset_remove(&cpus, 0);
	if (cpuset_empty(&cpus))
		advise(inquiry, "give the cores that matter nohz_full= on the boot line");
	else
		finding_fix_boot(
			inquiry->report, inquiry->finding,
			text_of(inquiry, "nohz_full=%s", report_cpu_list(inquiry->report, &cpus)),
			"the tick then stops while one task runs, and system calls cost a little more");
}

static void step_runnable_threads(struct inquiry *inquiry)
{
	struct cpuset spare = spare_cpus(inquiry, -1);

	vec_for_each(thread, &inquiry->machine->threads) {
		struct who who = who_of(thread);

		if (thread->state != 'R' || thread->last_cpu != inquiry->cpu ||
		    thread->tid == inquiry->finding->victim.tid || !inquiry->finding->victim.tid)
			continue;
		blame(inquiry, &who, inquiry->cpu);
		step(inquiry, "%s is runnable there beside %s", format_who(&who).text,
		     victim_text(inquiry));
		fix_move_thread(inquiry, &who, &spare);
		return;
	}
}

static void explain_dependency(struct inquiry *inquiry, const struct dependency *dependency)
{
	summarise(inquiry, "The tick keeps running on %s: %s", where_text(inquiry),
		  dependency->reason);
	if (dependency->bit == TICK_SCHED)
		step_runnable_threads(inquiry);
	if (dependency->bit == TICK_POSIX_TIMER)
		blame(inquiry, &inquiry->finding->victim, inquiry->cpu);
	step(inquiry, "the tick cannot stop (dependency: %s): %s", inquiry->key->dependency,
	     dependency->reason);
	if (dependency->advice)
		advise(inquiry, "%s", dependency->advice);
	else
		finding_fix_boot(inquiry->report, inquiry->finding, dependency->boot,
				 "that dependency then goes");
}

void explain_tick(struct inquiry *inquiry)
{
	if (tick_is_normal(inquiry->evidence, inquiry->group)) {
		explain_ordinary_tick(inquiry);
		return;
	}
	step_setting(inquiry, "/sys/devices/system/cpu/nohz_full",
		     text_of(inquiry, "the tick should stop on %s", where_text(inquiry)));
	array_for_each(dependency, dependencies) {
		if (dependency->bit == cause_tick_dependency(inquiry->key)) {
			explain_dependency(inquiry, dependency);
			return;
		}
	}
	summarise(inquiry, "Timer interrupts reach %s, which should be tickless",
		  where_text(inquiry));
	if (is_timed(inquiry->group->lead)) {
		step(inquiry,
		     "no dependency keeps it: it fires for a timer, or just after the core leaves idle");
		advise(inquiry, "keep the task from sleeping, and from arming timers");
		return;
	}
	step(inquiry, "timer interrupts still arrive: the tick, or the task's own timers");
	advise(inquiry,
	       "leave one runnable thread on the core, with no CPU timer and no perf event");
	remark_how_to_trace(inquiry, "which it is");
}

static void fix_lockup_watchdog(struct inquiry *inquiry)
{
	const char *path = WATCHDOG_CPUS, *old = machine_setting(inquiry->machine, path);
	struct cpuset rest = inquiry->machine->online;

	cpuset_subtract(&rest, &inquiry->finding->cpus);
	cpuset_subtract(&rest, &inquiry->machine->isolated);
	step_setting(inquiry, path,
		     text_of(inquiry, "the lockup detector watches %s", where_text(inquiry)));
	if (cpuset_empty(&rest))
		rest = spare_cpus(inquiry, -1);
	finding_fix_write(inquiry->report, inquiry->finding,
			  text_of(inquiry, "watches only %s", format_cpus(&rest).text), path,
			  report_cpu_list(inquiry->report, &rest), old)
		->risk = "a lockup on the other cores goes unreported";
}

void explain_timer(struct inquiry *inquiry)
{
	const char *function = inquiry->key->function;
	const struct known *known = known_find(KNOWN_TIMER, function);
	const char *timer = function ? text_of(inquiry, "timer %s", function)
				     : "timer of a function with no name";

	if (inquiry->group->own) {
		summarise(inquiry, "The timer of %s fires before it has fallen asleep",
			  victim_text(inquiry));
		step(inquiry, "%s arms a timer that is due at once, which is its own doing",
		     victim_text(inquiry));
		return;
	}
	summarise(inquiry, "The %s fires on %s", timer, where_text(inquiry));
	if (name_is(function, TIMER_LOCKUP_WATCHDOG))
		fix_lockup_watchdog(inquiry);
	step(inquiry, "the %s%s%s fires on %s", timer, known_clause(inquiry, known),
	     known ? "," : "", where_text(inquiry));
	known_fix(inquiry, known);
	if (!inquiry->finding->fixes.len)
		advise(inquiry,
		       "a timer fires where it was armed: start whatever owns it from a housekeeping core");
}
