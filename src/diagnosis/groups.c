// SPDX-License-Identifier: GPL-2.0-only
/* Gathering causes into groups, and finding the period of a group. */
#include "steps.h"

/* Cores that one sender hits together see it within this time, even in a virtual machine. */
#define SAME_MOMENT_NS (2 * NS_PER_MS)
/* On this many cores, one cause is one finding whenever it hits each. */
#define WIDESPREAD_CORES 4

static bool names_a_culprit(const struct cause_key *key)
{
	return key->origin.kind != ORIGIN_UNKNOWN || key->submitter.kind != ORIGIN_UNKNOWN;
}

/* How well a cause stands for its group: by its own time, and more if its origin is known. */
static double lead_score(const struct cause *cause)
{
	double weight = is_timed(cause) ? cause->total_ns - cause->symptom_ns : cause->count;

	return (weight + (cause->count > cause->symptoms)) *
	       (names_a_culprit(&cause->key) ? 10 : 1);
}

static void group_take(struct group *group, const struct cause *cause)
{
	*vec_push(&group->causes) = cause;
	/* Stalls and noise are never added up. */
	if (is_stall(&cause->key) != is_stall_group(group))
		return;
	group->count += cause->count;
	group->symptoms += cause->symptoms;
	group->total_ns = is_timed(cause) ? group->total_ns + cause->total_ns : UNMEASURED;
	group->max_ns = MAX(group->max_ns, cause->max_ns);
}

/* The causes must come CPU by CPU. */
void groups_add(group_vec *groups, const struct evidence *evidence, const struct cause *cause)
{
	const struct cause_key *key = &cause->key;
	struct group wanted = {
		.rule = rule_for(key),
		.subject = subject_for(evidence->machine, key),
		.cpu = key->cpu,
		.lead = cause,
		.own = key->mechanism == BY_OWN_THREAD || key->flags & CAUSE_BY_VICTIM,
		.expected = cause_is_expected(evidence, key),
	};
	u64 about[] = { wanted.rule,
			hash_text(wanted.subject ?: ""),
			wanted.cpu,
			wanted.own,
			wanted.expected,
			is_timed(cause),
			key->flags & CAUSE_AFTER_STALL };
	u64 hash = hash_bytes(about, sizeof(about));
	size_t place = (uintptr_t)table_get(&groups->places, hash);

	if (!place) {
		cpuset_add(&wanted.cpus, key->cpu);
		*vec_push(groups) = wanted;
		place = groups->len;
		table_put(&groups->places, hash, (void *)place);
	}
	group_take(&groups->items[place - 1], cause);
}

/* Adds to the key's score, and returns whether that is now the best. */
static bool leads_with(struct table *scores, const void *key, double score, double *best)
{
	double *sum = table_get(scores, (uintptr_t)key) ?: xcalloc(1, sizeof(*sum));

	table_put(scores, (uintptr_t)key, sum);
	*sum += score;
	if (*sum <= *best)
		return false;
	*best = *sum;
	return true;
}

struct scored_cause {
	const struct cause *cause;
	const char *comm; /* of its culprit */
	const struct action *action;
	double score;
};

/*
 * One culprit's noise may be filed under many stacks. So the culprit with most is found first, then
 * its main action, a purpose before a mere step, and then the largest cause of that.
 */
static void choose_lead(struct group *group, const struct machine *machine)
{
	struct table by_culprit __cleanup(table_free_values) = { 0 };
	struct table by_action __cleanup(table_free_values) = { 0 };
	VEC(struct scored_cause) scored __autofree = { 0 };
	double best_culprit = -1, best_action = -1, best = -1;
	const char *comm = NULL;

	vec_for_each_ptr(cause, &group->causes)
		*vec_push(&scored) = (struct scored_cause){ cause, culprit_of(machine, cause).comm,
							    action_of(cause), lead_score(cause) };
	vec_for_each(each, &scored)
		if (leads_with(&by_culprit, each->comm, each->score, &best_culprit))
			comm = each->comm;
	vec_for_each(each, &scored) {
		int weight = is_purpose(each->action) ? 100 : each->action ? 10 : 1;

		if (each->comm == comm &&
		    leads_with(&by_action, each->action, each->score * weight, &best_action))
			group->action = each->action;
	}
	vec_for_each(each, &scored) {
		if (each->comm == comm && each->action == group->action && each->score > best) {
			best = each->score;
			group->lead = each->cause;
		}
	}
	group->culprit = culprit_of(machine, group->lead);
}

void groups_choose_leads(group_vec *groups, const struct machine *machine)
{
	vec_for_each(group, groups)
		choose_lead(group, machine);
}

/* The group that absorbs keeps its lead. */
void group_absorb(struct group *into, struct group *from)
{
	vec_for_each_ptr(cause, &from->causes)
		group_take(into, cause);
	cpuset_or(&into->cpus, &from->cpus);
	into->severity = MAX(into->severity, from->severity);
	vec_free(&from->causes);
}

struct starts {
	u64 at[STARTS_KEPT];
	size_t len;
};

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

/* The latest starts of the group's own episodes on its lead's CPU, in order. */
static struct starts latest_starts(const struct group *group)
{
	VEC(u64) all __autofree = { 0 };
	struct starts starts = { 0 };

	vec_for_each_ptr(cause, &group->causes) {
		if (cause->key.cpu != group->cpu ||
		    cause->key.mechanism != group->lead->key.mechanism || !cause->worst[0])
			continue;
		for (u64 i = 0; i < MIN(cause->count - cause->symptoms, (u64)STARTS_KEPT); i++)
			*vec_push(&all) = cause->starts[i];
	}
	vec_sort(&all, ascending);
	vec_for_each(start, &all)
		if (all.items + all.len - start <= STARTS_KEPT)
			starts.at[starts.len++] = *start;
	return starts;
}

u64 group_period(const struct group *group, u64 window_ns)
{
	struct starts starts = latest_starts(group);
	u64 intervals[STARTS_KEPT], median;
	size_t count = starts.len - 1, regular = 0;

	if (starts.len < 3)
		return UNMEASURED;
	for (size_t i = 0; i < count; i++)
		intervals[i] = starts.at[i + 1] - starts.at[i];
	qsort(intervals, count, sizeof(*intervals), ascending);
	median = intervals[count / 2];
	/* Two intervals agree by chance more easily than many do. */
	for (size_t i = 0; i < count; i++)
		regular += llabs((s64)(intervals[i] - median)) <=
			   (s64)(median / (count < 4 ? 50 : 10));
	/* A burst is regular too, but fills little of the window. */
	if (median * (group->count - group->symptoms + 1) < window_ns / 2)
		return UNMEASURED;
	return median && regular * 4 >= count * 3 ? median : UNMEASURED;
}

static bool coincide(const struct starts *a, const struct starts *b)
{
	size_t matched = 0;

	for (size_t i = 0; i < a->len; i++) {
		bool found = false;

		for (size_t j = 0; j < b->len; j++)
			found |= llabs((s64)(a->at[i] - b->at[j])) <= (s64)SAME_MOMENT_NS;
		matched += found;
	}
	return matched && matched * 4 >= MAX(a->len, b->len) * 3;
}

static bool can_be_broadcast(const struct group *group)
{
	const u64 mechanisms = BIT(BY_CALL) | BIT(BY_TLB) | BIT(BY_IPI) | BIT(BY_TIMER) |
			       BIT(BY_NMI) | BIT(BY_KWORKER) | BIT(BY_HARDWARE) | BIT(BY_STOP);

	return mechanisms & BIT(group->lead->key.mechanism);
}

static bool is_ordinary_tick(const struct group *group)
{
	return group->rule == RULE_TICK_RUNNING && !group->subject &&
	       group->severity == SEVERITY_INFO;
}

static bool same_cause(const struct group *a, const struct group *b)
{
	return b->causes.len && a->rule == b->rule && a->own == b->own &&
	       a->expected == b->expected && streq(a->subject ?: "", b->subject ?: "") &&
	       a->action == b->action && a->culprit.comm == b->culprit.comm;
}

/* A device's IRQ has a fix for each core; and what has no name or times may not be one cause. */
static bool is_widespread(const group_vec *groups, const struct group *group)
{
	int cores = 0;

	if (!is_timed(group->lead) || group->lead->key.irq >= 0 ||
	    !((can_be_broadcast(group) && group->subject) || group->action))
		return false;
	vec_for_each(other, groups)
		cores += same_cause(group, other);
	return cores >= WIDESPREAD_CORES;
}

static bool goes_with(const struct group *group, const struct starts *starts,
		      const struct group *other)
{
	struct starts others;

	if (is_ordinary_tick(group))
		return is_ordinary_tick(other);
	if (group->rule == RULE_MIGRATION)
		return group->lead->victim.tid == other->lead->victim.tid;
	others = latest_starts(other);
	return can_be_broadcast(group) && coincide(starts, &others);
}

/* What hits several cores at once, or many in turn, is one finding. So is an ordinary tick. */
void groups_merge_broadcasts(group_vec *groups)
{
	vec_for_each(group, groups) {
		bool widespread = group->causes.len && is_widespread(groups, group);
		struct starts starts;

		if (!group->causes.len ||
		    !(widespread || can_be_broadcast(group) || is_ordinary_tick(group) ||
		      group->rule == RULE_MIGRATION))
			continue;
		starts = latest_starts(group);
		for (struct group *other = group + 1; other < groups->items + groups->len;
		     other++) {
			if (!same_cause(group, other) ||
			    !(widespread || goes_with(group, &starts, other)))
				continue;
			if ((COMPARE(!!other->lead->victim.tid, !!group->lead->victim.tid)
				     ?: COMPARE(other->severity, group->severity)) > 0) {
				group->lead = other->lead;
				group->culprit = other->culprit;
				group->cpu = other->cpu;
			}
			group_absorb(group, other);
		}
	}
}

void groups_free(group_vec *groups)
{
	vec_for_each(group, groups)
		vec_free(&group->causes);
	vec_free(groups);
	table_free(&groups->places);
}
