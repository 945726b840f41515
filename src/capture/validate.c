// SPDX-License-Identifier: GPL-2.0-only
/* What the rest of corenoise takes for granted of evidence, and a file could get wrong. */
#include "members.h"

static int check_episode(const struct episode *episode, const struct cpuset *measured,
			 struct error *err)
{
	if (!episode || !cpuset_has(measured, episode->cpu))
		return fail(err, "a gap is on a CPU that was not watched");
	return episode->end_ns < episode->start_ns ? fail(err, "a gap ends before it starts") : 0;
}

static int check_cores(const struct evidence *evidence, struct cpuset *measured, struct error *err)
{
	int previous = NO_CPU;

	vec_for_each(core, &evidence->measurement->cores) {
		if (core->cpu <= previous)
			return fail(err, "the measured cores are out of order");
		if (core->episodes && !core->series.slot_ns)
			return fail(err, "the series of CPU %d has no slot length", core->cpu);
		cpuset_add(measured, core->cpu);
		previous = core->cpu;
	}
	if (!cpuset_equal(measured, &evidence->focus.cpus))
		return fail(err, "the measured cores are not the watched ones");
	return 0;
}

static int check_cause(const struct cause *cause, const struct cpuset *measured, struct error *err)
{
	if (!cpuset_has(measured, cause->key.cpu))
		return fail(err, "a cause is on a CPU that was not watched");
	if (cause->symptoms > cause->count)
		return fail(err, "a cause has more symptoms than gaps");
	array_for_each(episode, cause->worst)
		if (*episode && check_episode(*episode, measured, err))
			return -1;
	return 0;
}

static int check_log(const struct event_log *log, const struct cpuset *measured, struct error *err)
{
	u64 end = 0;

	vec_for_each(range, &log->covered) {
		if (range->from_ns < end || range->to_ns <= range->from_ns)
			return fail(err, "the ranges that its events cover are out of order");
		end = range->to_ns;
	}
	vec_for_each(kept, &log->episodes)
		if (check_episode(kept->episode, measured, err))
			return -1;
	return 0;
}

int evidence_validate(const struct evidence *evidence, struct error *err)
{
	struct cpuset measured = { 0 };

	vec_for_each(spot, &evidence->blind_spots)
		if (!spot->id || !spot->text)
			return fail(err, "a blind spot has no id or no text");
	vec_for_each(victim, &evidence->focus.victims)
		if (!victim->group)
			return fail(err, "a victim has no group");
	if (!evidence->measurement)
		return 0;
	if (evidence->window_ns == UNMEASURED)
		return fail(err, "it has a measurement but no window");
	if (check_cores(evidence, &measured, err))
		return -1;
	vec_for_each_ptr(cause, &evidence->measurement->causes)
		if (check_cause(cause, &measured, err))
			return -1;
	return evidence->events ? check_log(evidence->events, &measured, err) : 0;
}
