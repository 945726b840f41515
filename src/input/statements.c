// SPDX-License-Identifier: GPL-2.0-only
/* Adding to the evidence what is stated and not measured. */
#include "inputs.h"

void take_statements(input_vec *inputs, struct evidence *evidence)
{
	vec_for_each(input, inputs) {
		vec_for_each(statement, &input->summary.statements)
			*vec_push(&evidence->statements) = *statement;
		input->summary.statements.len = 0;
		if (input->summary.has_smis)
			evidence->smi_count = input->summary.smis;
	}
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
