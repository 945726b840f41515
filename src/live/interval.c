// SPDX-License-Identifier: GPL-2.0-only
/* The figures of each watched core, for each interval as the window goes on. */
#include "run.h"

struct interval_totals {
	u64 max_ns, episodes, losses;
	u64 noise_ns[NR_MECHANISMS];
	u64 reported_ns; /* of an open gap, what earlier intervals have counted */
};

struct intervals {
	const struct live_run *run;
	bool timed;
	struct interval_totals *totals; /* indexed by CPU number */
	size_t nr_cpus;
	struct cpuset visited;
	struct counters *interrupts, *softirqs; /* as they stood at the last report */
	u64 last_ns;
};

struct intervals *intervals_new(const struct live_run *run)
{
	struct intervals *intervals = xcalloc(1, sizeof(*intervals));

	intervals->run = run;
	intervals->timed = run->reader || run->spinner;
	intervals->nr_cpus = cpuset_last(&run->evidence->machine->online) + 1;
	intervals->totals = xcalloc(intervals->nr_cpus, sizeof(*intervals->totals));
	return intervals;
}

static void count_loss(void *context, const struct event *event)
{
	struct intervals *intervals = context;

	if (event->type == EVENT_LOST && event->time >= intervals->run->start &&
	    event->cpu < intervals->nr_cpus)
		intervals->totals[event->cpu].losses++;
}

struct event_sink intervals_tap(struct intervals *intervals)
{
	return (struct event_sink){ intervals ? count_loss : NULL, intervals };
}

void intervals_add(struct intervals *intervals, const struct episode *episode,
		   const struct cause *cause)
{
	struct interval_totals *totals;

	if (!intervals)
		return;
	totals = &intervals->totals[episode->cpu];
	totals->episodes++;
	totals->max_ns = MAX(totals->max_ns, episode->noise_ns);
	totals->noise_ns[cause->key.mechanism] += episode->noise_ns;
	cpuset_add(&intervals->visited, episode->cpu);
}

/* Returns what was counted since the last call. */
static struct counters *count_since(struct counters **last, const char *path)
{
	struct counters *now = read_counters(path);
	struct counters *since = now && *last ? counters_subtract(now, *last) : NULL;

	counters_free(*last);
	*last = now;
	return since;
}

void intervals_open(struct intervals *intervals)
{
	if (!intervals || intervals->timed)
		return;
	intervals->interrupts = read_counters("/proc/interrupts");
	intervals->softirqs = read_counters("/proc/softirqs");
}

u64 intervals_due(const struct intervals *intervals)
{
	return intervals ? intervals->last_ns + intervals->run->config->interval_ns : UNMEASURED;
}

static struct interval_core unmeasured_core(int cpu)
{
	struct interval_core core;

	memset(&core, 0xff, sizeof(core));
	core.cpu = cpu;
	core.mostly = NULL;
	return core;
}

/* Also clears the totals. A gap that is still open counts as far as it has come. */
static struct interval_core timed_core(struct intervals *intervals, int cpu, u64 at_ns)
{
	u64 ongoing_ns = victims_ongoing_ns(intervals->run, cpu, intervals->run->start + at_ns);
	struct interval_totals *totals = &intervals->totals[cpu];
	struct interval_core core = unmeasured_core(cpu);
	u64 shown_ns;
	int most = 0;

	core.noise_ns = ongoing_ns;
	for (int i = 0; i < NR_MECHANISMS; i++) {
		core.noise_ns += totals->noise_ns[i];
		if (totals->noise_ns[i] > totals->noise_ns[most])
			most = i;
	}
	shown_ns = MIN(totals->reported_ns, core.noise_ns);
	core.noise_ns -= shown_ns;
	core.max_ns = MAX(totals->max_ns, ongoing_ns);
	core.episodes = totals->episodes;
	core.losses = totals->losses;
	core.mostly = totals->noise_ns[most] ? mechanism_names[most] : NULL;
	if (ongoing_ns > totals->noise_ns[most])
		core.mostly = "ongoing";
	*totals = (struct interval_totals){ .reported_ns =
						    totals->reported_ns - shown_ns + ongoing_ns };
	return core;
}

static struct interval_core counted_core(const struct counters *hard, const struct counters *soft,
					 int cpu)
{
	struct interval_core core = unmeasured_core(cpu);

	if (hard) {
		core.interrupts = counters_sum(hard, ROW_DEVICE, cpu);
		core.ticks = counters_sum(hard, ROW_LOCAL_TIMER, cpu);
		core.ipis = counters_sum(hard, ROW_RESCHEDULE, cpu) +
			    counters_sum(hard, ROW_CALL_FUNCTION, cpu) +
			    counters_sum(hard, ROW_IRQ_WORK, cpu);
	}
	if (soft)
		core.softirqs = counters_sum(soft, ROW_SOFTIRQ, cpu);
	return core;
}

/* Until COMMAND's cores are settled: those it is pinned to or was disturbed on, if any. */
static struct cpuset shown_cpus(const struct intervals *intervals)
{
	const struct live_run *run = intervals->run;
	struct cpuset cpus = intervals->visited;

	if (!run->cpus_unsettled)
		return run->evidence->focus.cpus;
	cpuset_or(&cpus, &run->pinned);
	return cpuset_empty(&cpus) ? run->evidence->focus.cpus : cpus;
}

void intervals_report(struct intervals *intervals, u64 at_ns)
{
	const struct live_callbacks *callbacks;
	struct counters *hard = NULL, *soft = NULL;
	struct interval interval;
	struct cpuset cpus;

	if (!intervals || at_ns <= intervals->last_ns)
		return;
	interval =
		(struct interval){ at_ns, at_ns - intervals->last_ns, .timed = intervals->timed };
	if (!interval.timed) {
		hard = count_since(&intervals->interrupts, "/proc/interrupts");
		soft = count_since(&intervals->softirqs, "/proc/softirqs");
	}
	cpus = shown_cpus(intervals);
	for_each_cpu(cpu, &cpus)
		*vec_push(&interval.cores) = interval.timed ? timed_core(intervals, cpu, at_ns)
							    : counted_core(hard, soft, cpu);
	callbacks = &intervals->run->config->callbacks;
	if (callbacks->interval)
		callbacks->interval(callbacks->context, &interval);
	intervals->last_ns = at_ns;
	vec_free(&interval.cores);
	counters_free(hard);
	counters_free(soft);
}

void intervals_free(struct intervals *intervals)
{
	if (!intervals)
		return;
	counters_free(intervals->interrupts);
	counters_free(intervals->softirqs);
	free(intervals->totals);
	free(intervals);
}
