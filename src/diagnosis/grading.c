// SPDX-License-Identifier: GPL-2.0-only
/* Severity, from what was measured. */
#include "diagnosis/rules/rules.h"

/* A count stands out when it is large, many times the usual, and a good part of the whole. */
#define OUTLIER_FACTOR 20
#define OUTLIER_PARTS 4
/* IPIs must also be one in this many of the core's own interrupts. */
#define OUTLIER_SHARE_OF_CORE 10

struct severity_limits {
	u64 gap_ns;
	double share, rate; /* a rate of 0 is no limit */
};

/* For a warning and for a critical finding, on other cores and on those that matter. */
static const struct severity_limits limits[2][NR_SEVERITIES] = {
	[false][SEVERITY_WARNING] = { 10 * NS_PER_MS, 0.05, 0 },
	[false][SEVERITY_CRITICAL] = { 100 * NS_PER_MS, 0.25, 0 },
	[true][SEVERITY_WARNING] = { 50 * NS_PER_US, 0.0001, 100 },
	[true][SEVERITY_CRITICAL] = { NS_PER_MS, 0.01, 0 },
};

bool is_strict(const struct evidence *evidence, int cpu)
{
	return cpuset_has(&evidence->focus.strict, cpu);
}

/* No core is isolated or named, on a machine whose settings are known. */
bool nothing_is_singled_out(const struct evidence *evidence)
{
	return cpuset_empty(&evidence->focus.strict) &&
	       cpuset_empty(&evidence->machine->isolated) &&
	       machine_setting(evidence->machine, "/proc/cmdline");
}

static u64 graded_span_ns(const struct evidence *evidence)
{
	bool since_boot = !evidence->measurement && evidence->machine->basis == BASIS_SINCE_BOOT;
	u64 ns = since_boot ? evidence->machine->uptime_ns : evidence->window_ns;

	return ns != UNMEASURED && ns >= NS_PER_SEC ? ns : 0;
}

double rate_of(const struct evidence *evidence, u64 count)
{
	return per_second(count, graded_span_ns(evidence));
}

enum severity grade_gap(bool strict, u64 ns)
{
	enum severity severity = SEVERITY_CRITICAL;

	while (severity > SEVERITY_INFO &&
	       (ns == UNMEASURED || ns < limits[strict][severity].gap_ns))
		severity--;
	return severity;
}

enum severity grade_figures(bool strict, u64 window_ns, u64 count, u64 total_ns, u64 max_ns)
{
	u64 span = window_ns != UNMEASURED && window_ns >= NS_PER_SEC ? window_ns : 0;
	enum severity severity, least = grade_gap(strict, max_ns);

	for (severity = SEVERITY_CRITICAL; severity > least; severity--) {
		const struct severity_limits *limit = &limits[strict][severity];

		if ((total_ns != UNMEASURED && span && total_ns >= span * limit->share) ||
		    (limit->rate && per_second(count, span) >= limit->rate))
			break;
	}
	return severity;
}

enum severity grade(const struct evidence *evidence, int cpu, u64 count, u64 total_ns, u64 max_ns)
{
	return grade_figures(is_strict(evidence, cpu), graded_span_ns(evidence), count, total_ns,
			     max_ns);
}

double harm_of(const struct evidence *evidence, const struct finding *finding)
{
	bool strict =
		cpuset_intersects(&evidence->focus.strict, &finding->cpus) ||
		(finding->is_wait && string_vec_has(&evidence->focus.works, finding->subject));
	const struct severity_limits *limit = &limits[strict][SEVERITY_WARNING];
	const struct statement *stated =
		finding->causes.len ? finding->causes.items[0]->statement : NULL;
	double span = graded_span_ns(evidence) ?: NS_PER_SEC, harm = 0;

	if (stated && stated->window_ns != UNMEASURED)
		span = MAX(stated->window_ns, NS_PER_SEC);
	if (finding->max_ns != UNMEASURED)
		harm += (double)finding->max_ns / limit->gap_ns;
	if (finding->total_ns != UNMEASURED && !finding->is_wait)
		harm += finding->total_ns / span / limit->share;
	return harm;
}

/* A task sleeps and takes locks as often as it has work: only the delay is anyone's fault. */
bool only_its_gap_counts(const struct group *group)
{
	return group->rule == RULE_WAKEUP_DELAY || group->lead->key.flags & CAUSE_WAKER ||
	       is_stall_group(group);
}

/* Only a nohz_full core logs tick_stop, whose dependency is then the subject. */
bool tick_is_normal(const struct evidence *evidence, const struct group *group)
{
	return group->rule == RULE_TICK_RUNNING &&
	       !cpuset_has(&evidence->machine->nohz_full, group->cpu) && !group->subject;
}

/* Tasks on a core that is neither isolated, nor named, nor any application's. */
bool is_ordinary_load(const struct evidence *evidence, const struct group *group)
{
	return group->rule == RULE_TASK_PREEMPTION && group->lead->key.flags & CAUSE_NO_VICTIM &&
	       !is_strict(evidence, group->cpu);
}

/* A task that is on the core only because nothing keeps it off. */
bool is_stray(const struct evidence *evidence, const struct group *group)
{
	const struct machine *machine = evidence->machine;
	const struct thread *thread = thread_of(machine, &group->lead->key.displacer);

	return group->lead->key.mechanism == BY_TASK && machine_setting(machine, "/proc/cmdline") &&
	       !cpuset_has(&machine->isolated, group->cpu) &&
	       (!thread || cpuset_count(&thread->affinity) > 1);
}

/* The row is that of the id, or else all those of the kind. */
bool stands_out(const struct counters *table, enum row_kind kind, const char *id, int cpu)
{
	u64 count = table ? counters_count(table, kind, id, cpu) : 0, total = 0;
	int others = 0, far_below = 0;

	if (count < OUTLIER_LEAST ||
	    (kind != ROW_SOFTIRQ && count < counted_interrupts(table, cpu) / OUTLIER_SHARE_OF_CORE))
		return false;
	for_each_cpu(other, &table->cpus) {
		u64 theirs = counters_count(table, kind, id, other);

		total += theirs;
		if (total / OUTLIER_PARTS > count)
			return false;
		others += other != cpu;
		far_below += theirs <= count / OUTLIER_FACTOR;
	}
	return far_below * 2 > others;
}

void grade_group(const struct evidence *evidence, struct group *group)
{
	enum mechanism mechanism = group->lead->key.mechanism;
	bool is_wakeup = only_its_gap_counts(group);
	const struct counters *interrupts = evidence->machine->interrupts;

	if (group->expected || group->own)
		return;
	if (group->lead->statement) {
		vec_for_each_ptr(cause, &group->causes)
			group->severity = MAX(group->severity, grade_statement(cause->statement));
		return;
	}
	/* The program asked for this time, so it is a warning only where a gap is critical. */
	if (mechanism == BY_SYSCALL || mechanism == BY_FAULT) {
		group->severity = grade_gap(is_strict(evidence, group->cpu), group->max_ns) ==
						  SEVERITY_CRITICAL
					  ? SEVERITY_WARNING
					  : SEVERITY_INFO;
		return;
	}
	if (tick_is_normal(evidence, group)) {
		/* A lone trace does not say whether the core may tick, so its length decides. */
		if (evidence->focus.lone_trace &&
		    grade_gap(true, group->max_ns) == SEVERITY_CRITICAL)
			group->severity = SEVERITY_CRITICAL;
		return;
	}
	group->severity = grade(evidence, group->cpu, is_wakeup ? UNMEASURED : group->count,
				is_wakeup ? UNMEASURED : group->total_ns, group->max_ns);
	if (is_ordinary_load(evidence, group))
		group->severity = MIN(group->severity, (enum severity)SEVERITY_WARNING);
	if (!is_timed(group->lead) && (mechanism == BY_CALL || mechanism == BY_TLB) &&
	    stands_out(interrupts, mechanism == BY_TLB ? ROW_TLB : ROW_CALL_FUNCTION, NULL,
		       group->cpu))
		group->severity = SEVERITY_WARNING;
}
