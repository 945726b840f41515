// SPDX-License-Identifier: GPL-2.0-only
/* The verdict on each watched core. */
#include "steps.h"

struct noise_totals {
	u64 count, total_ns, max_ns;
};

static void add_cause(struct noise_totals *totals, const struct cause *cause, bool only_the_gap)
{
	totals->count += only_the_gap ? 0 : cause->count;
	if (!is_timed(cause))
		return;
	totals->total_ns += only_the_gap ? 0 : cause->total_ns;
	totals->max_ns = MAX(totals->max_ns, cause->max_ns);
}

/* A gap is filed under one cause. If that is expected, what else ran in the gap still counts. */
static void add_unexpected_sources(struct noise_totals *totals, const struct evidence *evidence,
				   const struct core_report *core)
{
	u64 total_ns = 0;

	vec_for_each(source, &core->sources) {
		if (!source_is_unexpected(evidence, source))
			continue;
		total_ns += source->total_ns;
		totals->max_ns = MAX(totals->max_ns, source->max_ns);
	}
	totals->total_ns = MAX(totals->total_ns, total_ns);
}

static void grade_core(struct report *report, struct core_report *core, const group_vec *groups)
{
	/* An ordinary tick counts against a budget, but not towards the severity. */
	struct noise_totals budgeted = { 0 }, graded = { 0 };
	bool has_expected = false;
	u64 stated_ns = 0;

	vec_for_each(group, groups) {
		if (!cpuset_has(&group->cpus, core->cpu))
			continue;
		has_expected |= group->expected;
		if (group->expected || group->own)
			continue;
		vec_for_each_ptr(cause, &group->causes) {
			bool only_gap = is_stall_group(group) ? cause->key.mechanism == BY_WAKEUP
							      : only_its_gap_counts(group);

			if (cause->key.cpu != core->cpu || is_stall(&cause->key))
				continue;
			if (cause->statement) {
				stated_ns = MAX(stated_ns, is_timed(cause) ? cause->max_ns : 0);
				continue;
			}
			add_cause(&budgeted, cause, only_gap);
			if (!tick_is_normal(report->evidence, group))
				add_cause(&graded, cause, only_gap);
		}
	}
	if (has_expected && core->measured) {
		add_unexpected_sources(&budgeted, report->evidence, core);
		add_unexpected_sources(&graded, report->evidence, core);
	}
	core->graded_episodes = core->episodes == UNMEASURED ? UNMEASURED : budgeted.count;
	core->graded_noise_ns = core->measured ? budgeted.total_ns : UNMEASURED;
	core->graded_max_ns = core->measured ? MAX(budgeted.max_ns, stated_ns) : core->max_ns;
	core->severity =
		grade(report->evidence, core->cpu, graded.count, graded.total_ns, graded.max_ns);
	if (!core->victim.tid && !is_strict(report->evidence, core->cpu))
		core->severity = MIN(core->severity, (enum severity)SEVERITY_WARNING);
	vec_for_each_ptr(finding, &report->findings)
		if (cpuset_has(&finding->cpus, core->cpu) && !finding->is_stall)
			core->severity = MAX(core->severity, finding->severity);
}

static enum source_kind kind_of_row(const struct counter_row *row)
{
	switch (row->kind) {
	case ROW_DEVICE:
		return SOURCE_IRQ;
	case ROW_LOCAL_TIMER:
		return SOURCE_TIMER;
	case ROW_NMI:
		return SOURCE_NMI;
	case ROW_SOFTIRQ:
		return SOURCE_SOFTIRQ;
	case ROW_OTHER:
		return SOURCE_UNKNOWN;
	default:
		return SOURCE_IPI;
	}
}

static void take_times(struct core_report *core, const struct core *measured)
{
	core->measured = measured;
	core->victim = measured->victim;
	core->noise_ns = measured->noise_ns;
	core->max_ns = measured->max_ns;
	core->episodes = measured->episodes;
	if (histogram_count(&measured->histogram) == measured->episodes)
		core->p99_ns = histogram_percentile(&measured->histogram, 99, measured->max_ns);
	vec_for_each(source, &measured->sources)
		*vec_push(&core->sources) = *source;
}

static void take_stalls(struct core_report *core, const struct measurement *measurement)
{
	core->stall_ns = core->max_stall_ns = 0;
	vec_for_each_ptr(cause, &measurement->causes) {
		if (cause->key.cpu != core->cpu || !is_stall(&cause->key))
			continue;
		core->stall_ns += cause->total_ns;
		core->max_stall_ns = MAX(core->max_stall_ns, cause->max_ns);
	}
}

static int most_counted_first(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: strcmp(a->name, b->name) ?: COMPARE(a->irq, b->irq);
}

static void add_counted_sources(struct core_report *core, const struct counters *table)
{
	if (!table)
		return;
	vec_for_each(row, &table->rows) {
		u64 count = counter_get(table, row, core->cpu);
		const char *name = row->name && *row->name	  ? row->name
				   : row->kind == ROW_LOCAL_TIMER ? "local timer"
								  : row->id;

		if (count && (counts_interrupts(row) || row->kind == ROW_TLB))
			*vec_push(&core->sources) =
				(struct source){ kind_of_row(row), name,      row->irq, count,
						 UNMEASURED,	   UNMEASURED };
	}
}

static void take_counts(struct core_report *core, const struct machine *machine)
{
	add_counted_sources(core, machine->interrupts ?: machine->softirqs);
	vec_sort(&core->sources, most_counted_first);
	if (machine->interrupts && cpuset_has(&machine->interrupts->cpus, core->cpu))
		core->episodes = counted_interrupts(machine->interrupts, core->cpu);
}

void judge_cores(struct report *report, const group_vec *groups)
{
	const struct evidence *evidence = report->evidence;

	for_each_cpu(cpu, &evidence->focus.cpus) {
		const struct core *measured = has_times(evidence->measurement)
						      ? measurement_core(evidence->measurement, cpu)
						      : NULL;
		const struct statement *stated = worst_statement(evidence, cpu);
		struct core_report *core = vec_push(&report->cores);

		core->cpu = cpu;
		core->victim = focus_victim_on(&evidence->focus, cpu);
		core->noise_ns = core->max_ns = core->p99_ns = core->episodes = UNMEASURED;
		core->stall_ns = core->max_stall_ns = UNMEASURED;
		if (measured && trace_has(&evidence->measurement->facts, EVENT_SWITCH))
			take_stalls(core, evidence->measurement);
		if (measured)
			take_times(core, measured);
		else
			take_counts(core, evidence->machine);
		if (!measured && stated)
			core->max_ns = stated->max_ns;
		core->victim = with_process(evidence->machine, core->victim);
		grade_core(report, core, groups);
		core->verdict =
			core->severity ? VERDICT_NOISY : core_coverage(evidence, core).verdict;
	}
}
