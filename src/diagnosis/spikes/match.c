// SPDX-License-Identifier: GPL-2.0-only
/* The gaps and stalls that lie in one spike. */
#include <corenoise/base/table.h>
#include <corenoise/diagnosis/coverage.h>

#include "parts.h"

/* Between reading its clock and logging that, or between the trace's clock and the wall's. */
#define LEAST_SLACK_NS ((s64)(5 * NS_PER_US))
#define MOST_SLACK_NS ((s64)NS_PER_MS)
/* A spike without a length goes to the longest gap beside it, if that is no ordinary tick. */
#define LEAST_LONE_GAP_NS ((s64)(20 * NS_PER_US))
/* Past this many visits in all, the shortest gaps are passed over. */
#define VISITS_IN_ALL 200000000
#define LEAST_VISITS 256

/* The worst episodes are all that a capture of format 1 has. */
static void list_worst(struct event_log *log, const struct measurement *measurement)
{
	vec_for_each_ptr(cause, &measurement->causes) {
		array_for_each(worst, cause->worst)
			if (*worst)
				*vec_push(&log->gaps) =
					(struct gap){ (*worst)->start_ns, (*worst)->end_ns,
						      (*worst)->noise_ns, cause };
		if (cause->count > WORST_KEPT && cause->worst[WORST_KEPT - 1])
			log->gap_floor_ns =
				MAX(log->gap_floor_ns, cause->worst[WORST_KEPT - 1]->noise_ns);
	}
	event_log_order_gaps(log);
}

/* What a spinner would have lost on an empty core says nothing of a victim on another. */
static void blame_gaps(struct gap_index *index, const struct event_log *log)
{
	const struct report *report = index->report;
	struct table findings __cleanup(table_free) = { 0 };
	bool has_victim = false;

	vec_for_each(core, &report->cores)
		has_victim |= core->victim.tid != 0;
	vec_for_each(finding, &report->findings)
		vec_for_each_ptr(cause, &(*finding)->causes)
			if (!has_victim || !(cause->key.flags & CAUSE_NO_VICTIM))
				table_put(&findings, (uintptr_t)cause, finding);
	vec_for_each(gap, &log->gaps) {
		struct finding **finding = table_get(&findings, (uintptr_t)gap->cause);

		if (finding)
			*vec_push(&index->gaps) =
				(struct blamed_gap){ gap->start_ns, gap->end_ns, gap->lost_ns,
						     gap->cause->key.cpu,
						     finding - report->findings.items };
	}
}

static bool is_blind(const struct evidence *evidence)
{
	bool has_victim = false;

	if (!has_times(evidence->measurement) || !sees_all_noise(&evidence->measurement->facts))
		return true;
	vec_for_each(core, &evidence->measurement->cores) {
		if (damage_on(evidence, core->cpu) || (core->losses && !evidence->events))
			return true;
		has_victim |= victim_presence(evidence, core) == VICTIM_PRESENT;
	}
	return !has_victim;
}

void gap_index_init(struct gap_index *index, const struct report *report, size_t nr_spikes)
{
	const struct evidence *evidence = report->evidence;
	const struct event_log *log = evidence->events;
	struct event_log worst = { 0 };

	*index = (struct gap_index){
		report,
		.most_visits = MAX(VISITS_IN_ALL / (nr_spikes + 1), (size_t)LEAST_VISITS),
		.by_cpu = xcalloc(MAX_CPUS, sizeof(u64)),
		.by_finding = xcalloc(report->findings.len + 1, sizeof(u64)),
		.is_blind = !evidence->measurement || is_blind(evidence),
	};
	if (!evidence->measurement)
		return;
	if (!log || log->gap_floor_ns == UNMEASURED) {
		list_worst(&worst, evidence->measurement);
		log = &worst;
	}
	blame_gaps(index, log);
	for (int i = 0; i < NR_TIERS; i++) {
		s64 least = i ? NS_PER_US << 2 * i : 0;

		index->tiers[i].floor_ns = MAX(log->gap_floor_ns, (u64)least);
		vec_for_each(gap, &index->gaps)
			if (gap->lost >= least)
				*vec_push(&index->tiers[i].gaps) = gap;
	}
	vec_free(&worst.gaps);
}

void gap_index_free(struct gap_index *index)
{
	array_for_each(tier, index->tiers)
		vec_free(&tier->gaps);
	vec_free(&index->gaps);
	free(index->by_cpu);
	free(index->by_finding);
}

/* The gaps that end in a range of time. */
struct search {
	s64 from, to;
	const struct blamed_gap *const *first, *const *end;
	u64 floor_ns; /* one as short as this may be missing */
};

static size_t count_ended(const struct tier *tier, s64 before)
{
	size_t low = 0, high = tier->gaps.len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (tier->gaps.items[middle]->end < before)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct search search_between(const struct gap_index *index, s64 from, s64 to)
{
	struct search search = { from, to, NULL, NULL, 0 };

	array_for_each(tier, index->tiers) {
		size_t first = count_ended(tier, from), end = count_ended(tier, to + 1);

		search.floor_ns = tier->floor_ns;
		if (end - first > index->most_visits)
			continue;
		if (end > first) {
			search.first = tier->gaps.items + first;
			search.end = tier->gaps.items + end;
		}
		break;
	}
	return search;
}

#define for_each_gap(gap, search)                                              \
	for (const struct blamed_gap *gap, *const *gap##_at = (search)->first; \
	     gap##_at != (search)->end && (gap = *gap##_at, true); gap##_at++)

static s64 lost_since(const struct blamed_gap *gap, s64 from)
{
	return MIN(gap->lost, gap->end - from);
}

/* The core that lost the most in the range, and the finding that took the most of that. */
static void add_up(const struct gap_index *index, const struct search *search, struct spike *spike)
{
	u64 *by_cpu = index->by_cpu, *by_finding = index->by_finding, most = 0;

	for_each_gap(gap, search) {
		by_cpu[gap->cpu] += lost_since(gap, search->from);
		if (by_cpu[gap->cpu] > spike->explained_ns) {
			spike->explained_ns = by_cpu[gap->cpu];
			spike->cpu = gap->cpu;
		}
	}
	for_each_gap(gap, search) {
		by_finding[gap->finding] +=
			gap->cpu == spike->cpu ? lost_since(gap, search->from) : 0;
		if (by_finding[gap->finding] > most) {
			most = by_finding[gap->finding];
			spike->finding = index->report->findings.items[gap->finding];
		}
	}
	for_each_gap(gap, search)
		by_cpu[gap->cpu] = by_finding[gap->finding] = 0;
}

/* Where the time is too coarse to place a spike, a gap of nearly its length does. */
static struct search narrow(const struct gap_index *index, const struct search *search, s64 length)
{
	const struct blamed_gap *best = NULL;
	s64 longest = length + length / 2;

	for_each_gap(gap, search)
		if (gap->lost <= longest &&
		    (!best || llabs(gap->lost - length) < llabs(best->lost - length)))
			best = gap;
	if (!best)
		return (struct search){ search->from, search->to, NULL, NULL, search->floor_ns };
	return search_between(index, MAX(best->end - length, search->from),
			      MIN(MAX(best->start + length, best->end), search->to));
}

static bool lost_events_in(const struct event_log *log, const struct search *search)
{
	vec_for_each(core, &log->cores)
		vec_for_each(loss, &core->losses)
			if ((s64)loss->from_ns <= search->to && (s64)loss->to_ns >= search->from)
				return true;
	return false;
}

/* Whether a gap of this length would have been seen anywhere in the range. */
static bool clears_the_kernel(const struct gap_index *index, const struct search *search, u64 least)
{
	const struct evidence *evidence = index->report->evidence;

	if (index->is_blind || !is_inside(evidence, search->from) ||
	    !is_inside(evidence, search->to) || search->floor_ns > least ||
	    (evidence->events && lost_events_in(evidence->events, search)))
		return false;
	vec_for_each(core, &evidence->measurement->cores)
		if (search->from < (s64)core->restarted_at_ns ||
		    has_unpaired_events_in(core, (struct time_range){ search->from, search->to }))
			return false;
	return true;
}

static void match_length(const struct gap_index *index, bool ends_then, s64 at, struct spike *spike)
{
	s64 length = spike->length_ns, blur = spike->at_precision_ns;
	s64 longest = length + MIN((s64)spike->length_precision_ns, length);
	s64 slack = MIN(MAX(length / 4, LEAST_SLACK_NS), MOST_SLACK_NS);
	/* A thread cannot have timed a spike before the gap in it was over. */
	struct search whole =
		search_between(index, at - (ends_then ? longest + slack / 2 : slack / 4),
			       at + blur + (ends_then ? slack / 4 : longest + slack));
	struct search search = blur > length ? narrow(index, &whole, length) : whole;

	add_up(index, &search, spike);
	spike->explained_ns = MIN(spike->explained_ns, spike->length_ns);
	if (spike->explained_ns * 3 >= spike->length_ns * 2)
		spike->verdict = SPIKE_EXPLAINED;
	else if (spike->explained_ns * 4 >= spike->length_ns)
		spike->verdict = SPIKE_PARTLY;
	else if (clears_the_kernel(index, &whole, length / 4))
		spike->verdict = SPIKE_NOT_KERNEL;
}

static void match_time_alone(const struct gap_index *index, bool ends_then, s64 at,
			     struct spike *spike)
{
	s64 from = at - MOST_SLACK_NS, to = at + spike->at_precision_ns + MOST_SLACK_NS;
	/* A gap that starts then may end at any time, but few are that long. */
	struct search near = search_between(index, from, ends_then ? to : to + (s64)NS_PER_SEC);

	for_each_gap(gap, &near) {
		if (gap->start > to || gap->lost < MAX(LEAST_LONE_GAP_NS, (s64)spike->explained_ns))
			continue;
		spike->verdict = SPIKE_EXPLAINED;
		spike->explained_ns = gap->lost;
		spike->cpu = gap->cpu;
		spike->finding = index->report->findings.items[gap->finding];
	}
	near.to = to;
	if (!spike->finding && clears_the_kernel(index, &near, LEAST_LONE_GAP_NS))
		spike->verdict = SPIKE_NOT_KERNEL;
}

static struct spike match_at_one_end(const struct gap_index *index, bool ends_then, s64 shift_ns,
				     struct spike spike)
{
	spike.verdict = SPIKE_NOT_RECORDED;
	spike.explained_ns = 0;
	spike.finding = NULL;
	(spike.length_ns == UNMEASURED ? match_time_alone : match_length)(
		index, ends_then, spike.at_ns + shift_ns, &spike);
	if (spike.verdict < SPIKE_PARTLY) {
		spike.finding = NULL;
		spike.cpu = NO_CPU;
	}
	return spike;
}

void match_spike(const struct gap_index *index, struct alignment alignment, struct spike *spike)
{
	struct spike other;

	*spike = match_at_one_end(index, alignment.anchor != ANCHOR_START, alignment.shift_ns,
				  *spike);
	if (alignment.anchor != ANCHOR_EITHER)
		return;
	other = match_at_one_end(index, false, alignment.shift_ns, *spike);
	if (other.verdict > spike->verdict)
		*spike = other;
}
