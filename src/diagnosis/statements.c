// SPDX-License-Identifier: GPL-2.0-only
/* Causes from statements, which then go through the same rules as those that were measured. */
#include "steps.h"

/* Of a quota's periods. */
#define THROTTLED_PARTS 100

/* Beside the trace of the same run, a summary only repeats the worst gap. */
static bool is_in_trace(const struct evidence *evidence, const struct statement *statement)
{
	if (!evidence->measurement || statement->max_ns == UNMEASURED ||
	    statement->witness == WITNESS_KERNEL_LOG)
		return false;
	vec_for_each(core, &evidence->measurement->cores)
		if ((statement->key.cpu == NO_CPU || statement->key.cpu == core->cpu) &&
		    explains_latency(core->max_ns, statement->max_ns))
			return true;
	return false;
}

static bool is_in_focus(const struct evidence *evidence, const struct statement *statement)
{
	return statement->key.cpu == NO_CPU ||
	       cpuset_has(&evidence->focus.cpus, statement->key.cpu);
}

enum severity grade_statement(const struct statement *statement)
{
	enum severity severity = grade_figures(true, statement->window_ns, statement->count,
					       statement->total_ns, statement->max_ns);

	if (statement->witness == WITNESS_CPU_STAT)
		return statement->periods == UNMEASURED ||
				       statement->count >= statement->periods / THROTTLED_PARTS
			       ? SEVERITY_WARNING
			       : SEVERITY_INFO;
	/* Without a figure, the log speaks only of stalls of 50 ms and more. */
	if (statement->witness == WITNESS_KERNEL_LOG && statement->max_ns == UNMEASURED)
		return SEVERITY_CRITICAL;
	return severity;
}

/* Every CPU of a table has a worst figure, which is no finding unless it is long. */
static bool is_notable(const struct statement *statement)
{
	if (statement->witness >= WITNESS_CPU_STAT ||
	    (statement->witness == WITNESS_TIMERLAT && statement->key.mechanism))
		return statement->count && statement->count != UNMEASURED;
	return statement->max_ns != UNMEASURED && grade_statement(statement);
}

static int by_cpu(const void *left, const void *right)
{
	const struct statement *a = *(const struct statement *const *)left,
			       *b = *(const struct statement *const *)right;

	return COMPARE(a->key.cpu, b->key.cpu) ?: COMPARE(a, b);
}

static struct cause *cause_of(struct report *report, const struct statement *statement)
{
	struct cause *cause = pool_zalloc(&report->pool, sizeof(*cause));

	cause->key = statement->key;
	cause->key.mechanism = stated_mechanism(statement);
	cause->statement = statement;
	cause->victim = statement->victim;
	cause->stack = statement->stack;
	cause->count = statement->count == UNMEASURED ? 1 : MAX(statement->count, 1ULL);
	cause->max_ns = statement->max_ns;
	cause->total_ns = statement->max_ns == UNMEASURED || statement->total_ns == UNMEASURED
				  ? statement->max_ns
				  : statement->total_ns;
	cause->max_at_ns = UNMEASURED;
	return cause;
}

/* They make groups of their own, as their figures are not of the run that was measured. */
void groups_from_statements(group_vec *groups, struct report *report)
{
	const struct evidence *evidence = report->evidence;
	VEC(const struct statement *) wanted __autofree = { 0 };

	vec_for_each(statement, &evidence->statements)
		if (is_notable(statement) && is_in_focus(evidence, statement) &&
		    !is_in_trace(evidence, statement))
			*vec_push(&wanted) = statement;
	vec_sort(&wanted, by_cpu);
	vec_for_each_ptr(statement, &wanted)
		groups_add(groups, evidence, cause_of(report, statement));
}

const struct statement *worst_statement(const struct evidence *evidence, int cpu)
{
	const struct statement *worst = NULL;

	vec_for_each(statement, &evidence->statements)
		if ((cpu == NO_CPU ? is_in_focus(evidence, statement)
				   : statement->key.cpu == cpu) &&
		    (!worst || COMPARE_MEASURED(statement->max_ns, worst->max_ns) > 0))
			worst = statement;
	return worst;
}
