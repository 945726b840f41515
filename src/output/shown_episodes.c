// SPDX-License-Identifier: GPL-2.0-only
#include "formats.h"

struct label phrase_span(const struct span *span)
{
	struct label source = phrase_source(span->kind, span->name, span->irq);

	if (!span->function || streq(span->function, span->name))
		return source;
	return label_printf("%s: %s", source.text, span->function);
}

struct label phrase_sender(const struct origin *origin)
{
	switch (origin->kind) {
	case ORIGIN_TASK:
		return format_who(&origin->task);
	case ORIGIN_WORK:
		return label_printf("%s in %s", origin->name ?: "work",
				    format_who(&origin->task).text);
	case ORIGIN_IRQ:
		return phrase_source(SOURCE_IRQ, origin->name, origin->irq);
	case ORIGIN_SOFTIRQ:
		return phrase_source(SOURCE_SOFTIRQ, origin->name, -1);
	case ORIGIN_TIMER:
		return phrase_source(SOURCE_TIMER, origin->name, -1);
	case ORIGIN_IPI:
		return phrase_source(SOURCE_IPI, origin->name, -1);
	default:
		return (struct label){ 0 };
	}
}

static void add_causes(struct shown_episodes *chosen, const struct finding *finding)
{
	size_t first = chosen->list.len, worst = first;

	vec_for_each_ptr(cause, &finding->causes)
		for (int i = 0; i < WORST_KEPT && cause->worst[i]; i++)
			*vec_push(&chosen->list) =
				(struct shown_episode){ .episode = cause->worst[i],
							.finding = finding };
	if (first == chosen->list.len)
		return;
	for (size_t i = first; i < chosen->list.len; i++)
		if (chosen->list.items[i].episode->noise_ns >
		    chosen->list.items[worst].episode->noise_ns)
			worst = i;
	chosen->list.items[worst].leading = true;
}

static const struct episode *episode_of_wait(struct pool *pool, const struct work_wait *wait)
{
	struct episode *episode = pool_zalloc(pool, sizeof(*episode) + sizeof(struct span));

	*episode = (struct episode){
		.cpu = wait->cpu,
		.victim = wait->worker,
		.start_ns = wait->max_at_ns,
		.end_ns = wait->max_at_ns + wait->max_ns,
		.noise_ns = wait->max_ns,
		.nr_spans = 1,
	};
	episode->spans[0] = (struct span){
		.kind = SOURCE_WAIT,
		.name = wait->blocker.tid
				? pool_printf(pool, "behind %s", format_who(&wait->blocker).text)
				: "queued",
		.irq = -1,
		.start_ns = wait->max_at_ns,
		.length_ns = wait->max_ns,
		.origin = wait->origin,
		.sent_ns = wait->max_at_ns,
	};
	return episode;
}

static void add_wait(struct shown_episodes *chosen, const struct measurement *measurement,
		     const struct finding *finding)
{
	vec_for_each(wait, &measurement->waits) {
		if (wait->max_ns != finding->max_ns || wait->max_at_ns != finding->max_at_ns)
			continue;
		*vec_push(&chosen->list) =
			(struct shown_episode){ episode_of_wait(&chosen->pool, wait), finding, wait,
						true };
		return;
	}
}

static bool is_shown(const struct shown_episodes *chosen, const struct episode *episode)
{
	vec_for_each(shown, &chosen->list)
		if (shown->episode->cpu == episode->cpu && !shown->wait &&
		    shown->episode->start_ns == episode->start_ns)
			return true;
	return false;
}

/* The flight recorder keeps more of the worst than the causes do. */
static void add_recorded(struct shown_episodes *chosen, const struct event_log *log, size_t most)
{
	for (size_t i = 0; log && i < log->episodes.len && i < most; i++)
		if (!is_shown(chosen, log->episodes.items[i].episode))
			vec_push(&chosen->list)->episode = log->episodes.items[i].episode;
}

static int leading_first(const void *left, const void *right)
{
	const struct shown_episode *a = left, *b = right;

	return COMPARE(b->leading, a->leading) ?:
	       (a->leading ? COMPARE(b->finding->severity, a->finding->severity) : 0) ?:
	       COMPARE(b->episode->noise_ns, a->episode->noise_ns) ?:
	       COMPARE(a->episode->start_ns, b->episode->start_ns) ?:
	       COMPARE(a->episode->cpu, b->episode->cpu);
}

void shown_episodes_choose(struct shown_episodes *chosen, const struct report *report, size_t most)
{
	const struct measurement *measurement = report->evidence->measurement;

	*chosen = (struct shown_episodes){ 0 };
	if (!measurement)
		return;
	vec_for_each_ptr(finding, &report->findings) {
		if (finding->causes.len)
			add_causes(chosen, finding);
		else
			add_wait(chosen, measurement, finding);
	}
	add_recorded(chosen, report->evidence->events, most);
	vec_sort(&chosen->list, leading_first);
	chosen->list.len = MIN(chosen->list.len, most);
}

void shown_episodes_free(struct shown_episodes *chosen)
{
	vec_free(&chosen->list);
	pool_free(&chosen->pool);
}
