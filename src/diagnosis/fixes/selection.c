// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the fixes of a plan: at most one for each finding, and the worst finding's first. */
#include <corenoise/diagnosis/placement.h>

static const struct fix *best_fix(const struct finding *finding)
{
	vec_for_each(fix, &finding->fixes)
		if (fix->command)
			return fix;
	return finding->fixes.len ? finding->fixes.items : NULL;
}

/* The placement has seen all the IRQs together, so it outranks a single finding's fix. */
static bool is_placed(const struct placement *placement, const struct finding *finding,
		      const struct fix *fix)
{
	if (streq(finding->id, "irq-affinity") || streq(finding->id, "irq-imbalance"))
		return placement->moves.len;
	vec_for_each(change, &fix->changes)
		vec_for_each(move, &placement->moves)
			if (change->kind == SET_IRQ_AFFINITY && change->id == move->irq->number)
				return true;
	return false;
}

static bool same_target(const struct fix_change *a, const struct fix_change *b)
{
	return a->kind == b->kind && a->id == b->id &&
	       (a->id || streq(a->target ?: "", b->target ?: "")) &&
	       (!a->cpus || cpuset_equal(a->cpus, b->cpus));
}

static bool is_set(const struct plan *plan, const struct fix_change *change)
{
	vec_for_each(step, &plan->steps)
		vec_for_each(earlier, &step->fix->changes)
			if (same_target(change, earlier))
				return true;
	return false;
}

/* An ordered fix is made whole or not at all, so one target that is set already rules it out. */
static bool is_covered(const struct plan *plan, const struct fix *fix)
{
	size_t set = 0;

	vec_for_each(change, &fix->changes)
		set += is_set(plan, change);
	return fix->command && set && (fix->join == JOIN_ORDERED || set == fix->changes.len);
}

void plan_select(struct plan *plan, const struct report *report)
{
	*plan = (struct plan){ 0 };
	place_irqs(&plan->placement, report->evidence);
	vec_for_each_ptr(finding, &report->findings) {
		const struct fix *fix = best_fix(finding);

		if (fix && !finding->expected && !is_placed(&plan->placement, finding, fix) &&
		    !is_covered(plan, fix))
			*vec_push(&plan->steps) = (struct plan_step){ finding, fix };
	}
}

void plan_free(struct plan *plan)
{
	placement_free(&plan->placement);
	vec_free(&plan->steps);
}
