// SPDX-License-Identifier: GPL-2.0-only
/* Adding to the evidence what is stated and not measured. */
#include "inputs.h"

static int by_cgroup_and_throttling(const struct statement *a, const struct statement *b)
{
	return strcmp(a->key.name ?: "", b->key.name ?: "") ?: COMPARE(a->count, b->count) ?: COMPARE(a->total_ns, b->total_ns);
}

static int by_reading(const void *left, const void *right)
{
	const struct statement *a = left, *b = right;

	return by_cgroup_and_throttling(a, b) ?: COMPARE(a->periods, b->periods);
}

/* Without a name, only the same throttled time shows that two readings are of one cgroup. */
static bool is_unchanged(const struct statement *first, const struct statement *last)
{
	return first->count && (first->key.name || first->total_ns != UNMEASURED) &&
	       last->periods != UNMEASURED && last->periods > first->periods;
}

static bool is_throttled_more(const struct statement *a, const struct statement *b)
{
	int order = 0;

	if (a->periods != UNMEASURED && b->periods != UNMEASURED)
		order = COMPARE((double)a->count * b->periods, (double)b->count * a->periods);
	return (order ?: COMPARE(a->count, b->count) ?: COMPARE(a->key.flags & CAUSE_INTERVAL, b->key.flags & CAUSE_INTERVAL)) > 0;
}

/* Of readings of cpu.stat, the one that was throttled in the largest share of its periods. */
static struct statement worst_reading(statement_vec *readings)
{
	const struct statement *end = readings->items + readings->len;
	struct statement worst = { 0 };

	vec_sort(readings, by_reading);
	for (const struct statement *first = readings->items, *last; first < end;
	     first = last + 1) {
		struct statement reading = *first;

		for (last = first; last + 1 < end && !by_cgroup_and_throttling(first, last + 1);)
			last++;
		if (is_unchanged(first, last)) {
			reading.key.flags |= CAUSE_INTERVAL;
			reading.periods = last->periods - first->periods;
			reading.count = reading.total_ns = 0;
		}
		if (first == readings->items || is_throttled_more(&reading, &worst))
			worst = reading;
	}
	return worst;
}

void take_statements(input_vec *inputs, struct evidence *evidence)
{
	statement_vec readings __autofree = { 0 };

	vec_for_each(input, inputs) {
		vec_for_each(statement, &input->summary.statements) {
			statement_vec *to = statement->witness == WITNESS_CPU_STAT
						    ? &readings
						    : &evidence->statements;

			*vec_push(to) = *statement;
		}
		input->summary.statements.len = 0;
		if (input->summary.has_smis)
			evidence->smi_count = input->summary.smis;
	}
	if (readings.len)
		*vec_push(&evidence->statements) = worst_reading(&readings);
}

static void forget_cpus(struct cause_key *key)
{
	key->cpu = key->origin.cpu = key->submitter.cpu = NO_CPU;
}

void forget_times(struct evidence *evidence, bool knows_cpu)
{
	vec_for_each_ptr(cause, &evidence->measurement->causes) {
		struct statement statement = statement_of(WITNESS_CUT_TRACE, BY_UNKNOWN, NO_CPU);

		/* These are told from the rest only by their length. */
		if (!cause->count || is_stall(&cause->key) || cause->key.mechanism == BY_WAKEUP)
			continue;
		statement.key = cause->key;
		statement.victim = cause->victim;
		statement.stack = cause->stack;
		statement.count = cause->count;
		if (!knows_cpu)
			forget_cpus(&statement.key);
		*vec_push(&evidence->statements) = statement;
	}
	if (!knows_cpu) {
		evidence->focus.cpus = evidence->focus.strict = (struct cpuset){ 0 };
		evidence->focus.victims.len = 0;
	}
	measurement_free(evidence->measurement);
	event_log_free(evidence->events);
	evidence->measurement = NULL;
	evidence->events = NULL;
	evidence->window_ns = UNMEASURED;
}
