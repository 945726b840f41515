// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the fixes of a plan: at most one for each finding, and the worst finding's first. */
#include <corenoise/base/table.h>
#include <corenoise/diagnosis/placement.h>

static const struct fix *best_fix(const struct finding *finding)
{
	vec_for_each(fix, &finding->fixes)
		if (fix->command)
			return fix;
	return finding->fixes.len ? finding->fixes.items : NULL;
}

/* The placement has seen all the IRQs together, so it outranks these. */
static bool is_placed(const struct placement *placement, const struct finding *finding)
{
	return (placement->moves.len || placement->left_count) &&
	       matches("irq-@(affinity|imbalance)", finding->id);
}

static u64 hash_target(const struct fix_change *change)
{
	u64 hash = change->id ? (u64)change->id : hash_text(change->target ?: "");

	if (change->cpus)
		hash ^= hash_bytes(change->cpus, sizeof(*change->cpus));
	return hash_u64(hash) + change->kind;
}

/* Two choices of housekeeping CPUs serve the same end. Two of any other value do not. */
static bool chooses_cpus(enum fix_kind kind)
{
	return kind == SET_MASK || kind == SET_IRQ_AFFINITY || kind == SET_THREAD_AFFINITY ||
	       kind == SET_PROCESS_AFFINITY || kind == SET_UNIT_CPUS;
}

/* A fix is taken whole, unless it adds nothing to the earlier steps or contradicts one. */
static bool is_needed(const struct table *values, const struct fix *fix)
{
	bool adds = !fix->command;

	vec_for_each(change, &fix->changes) {
		const char *chosen = table_get(values, hash_target(change));

		if (chosen && !streq(chosen, change->value) && !chooses_cpus(change->kind))
			return false;
		adds |= !chosen;
	}
	return adds;
}

static void add_step(struct plan *plan, struct table *values, const struct finding *finding,
		     const struct fix *fix)
{
	struct plan_step *step = vec_push(&plan->steps);

	*step = (struct plan_step){ finding, .fix = fix };
	if (!fix->command)
		return;
	vec_for_each(change, &fix->changes) {
		struct fix_change *copy = vec_push(&step->changes);

		*copy = *change;
		copy->value = table_get(values, hash_target(change)) ?: change->value;
		table_put(values, hash_target(change), (void *)copy->value);
	}
}

static void add_steps(struct plan *plan, struct table *values, const struct report *report,
		      bool risky)
{
	vec_for_each_ptr(finding, &report->findings) {
		const struct fix *fix = best_fix(finding);

		if (fix && !!fix->risk == risky && !finding->expected &&
		    !is_placed(&plan->placement, finding) && is_needed(values, fix))
			add_step(plan, values, finding, fix);
	}
}

void plan_select(struct plan *plan, const struct report *report)
{
	struct table values __cleanup(table_free) = { 0 };

	*plan = (struct plan){ 0 };
	place_irqs(&plan->placement, report->evidence);
	vec_for_each(move, &plan->placement.moves)
		table_put(&values,
			  hash_target(&(struct fix_change){ SET_IRQ_AFFINITY,
							    .id = move->irq->number }),
			  (void *)pool_cpu_list(&plan->pool, &move->to));
	/* A risky step is left for review, so it must not stand in for one that would be made. */
	add_steps(plan, &values, report, false);
	add_steps(plan, &values, report, true);
}

void plan_free(struct plan *plan)
{
	placement_free(&plan->placement);
	vec_for_each(step, &plan->steps)
		vec_free(&step->changes);
	vec_free(&plan->steps);
	pool_free(&plan->pool);
}
