// SPDX-License-Identifier: GPL-2.0-only
/* Filing episodes under their causes, in bounded memory. */
#include "episode.h"

#define MAX_SOURCES 128
#define SPARE_CAUSES 256 /* past max_causes, for new maxima */

void account_source(struct analysis *analysis, struct watched_cpu *watch, enum source_kind kind,
		    const char *name, int irq, u64 ns)
{
	/* Interned names are addresses, which leave the top bits free. */
	u64 key = (uintptr_t)name ^ (u64)kind << 60 ^ (u64)(irq + 1) << 48;
	uintptr_t index = (uintptr_t)table_get(&watch->sources, key);
	struct core *core = watch->core;
	struct source *source;

	if (!in_window(analysis, watch->clock))
		return;
	if (unlikely(!index)) {
		/* Past the limit, only a new maximum gets a name of its own. */
		if (name &&
		    core->sources.len >= (ns > core->max_ns ? 2 : 1) * (size_t)MAX_SOURCES) {
			account_source(analysis, watch, kind, NULL, -1, ns);
			return;
		}
		*vec_push(&core->sources) =
			(struct source){ kind, name ?: intern("other"), irq, 0, 0, 0 };
		index = core->sources.len;
		table_put(&watch->sources, key, (void *)index);
	}
	source = &core->sources.items[index - 1];
	source->count++;
	source->total_ns += ns;
	source->max_ns = MAX(source->max_ns, ns);
}

static u64 mix(u64 hash, u64 value)
{
	return (hash << 7 | hash >> 57) * 31 + value;
}

static u64 hash_origin(u64 hash, const struct origin *origin)
{
	if (origin->kind == ORIGIN_UNKNOWN)
		return hash;
	hash = hash_u64(
		mix(hash, (u64)origin->kind << 48 ^ (u64)origin->cpu << 32 ^ (u32)origin->irq));
	hash = mix(mix(hash, (uintptr_t)origin->name), (uintptr_t)origin->starter.comm);
	hash = mix(hash, (uintptr_t)origin->earlier);
	return hash_u64(mix(hash, origin->kind == ORIGIN_WORK ? 0 : (uintptr_t)origin->task.comm));
}

/*
 * With 64 bits for a few thousand causes, the hash can stand for the key. It leaves out the names
 * of kworkers, which come and go.
 */
static u64 hash_key(const struct cause_key *key, const char *stack)
{
	const char *displacer = key->mechanism == BY_KWORKER ? NULL : key->displacer.comm;
	u64 hash = hash_u64((u64)key->mechanism << 48 | (u64)key->flags << 16 | key->cpu);

	hash = hash_u64(mix(mix(hash, (uintptr_t)key->name), (u64)key->dev << 32 | (u32)key->irq));
	hash = hash_u64(mix(mix(hash, (uintptr_t)key->function), (uintptr_t)displacer));
	hash = hash_u64(mix(hash + key->signal, (uintptr_t)stack));
	return hash_origin(hash_origin(hash, &key->origin) + 1, &key->submitter);
}

static struct cause *add_cause(struct analysis *analysis, const struct cause_key *key,
			       const char *stack)
{
	struct cause *cause = xcalloc(1, sizeof(*cause));

	cause->key = *key;
	cause->stack = stack;
	*vec_push(&analysis->result->causes) = cause;
	table_put(&analysis->causes, hash_key(key, stack), cause);
	return cause;
}

static struct cause *overflow_cause(struct analysis *analysis, const struct cause_key *key)
{
	struct cause_key rest = {
		.mechanism = key->mechanism,
		.cpu = key->cpu,
		.irq = -1,
		.flags = CAUSE_OVERFLOW | (key->flags & (CAUSE_NO_VICTIM | CAUSE_BLOCK)),
	};

	return table_get(&analysis->causes, hash_key(&rest, NULL))
		       ?: add_cause(analysis, &rest, NULL);
}

static struct who parent_of(const struct analysis *analysis, int tid)
{
	const struct task *task = tid ? table_get(&analysis->tasks, tid) : NULL;

	return task ? task->parent : (struct who){ 0 };
}

/* The cause under which to file an episode of this length. */
struct cause *account_cause(struct analysis *analysis, const struct cause_key *key,
			    const char *stack, u64 ns)
{
	struct cause *cause = table_get(&analysis->causes, hash_key(key, stack));
	size_t count = analysis->causes.len;

	/* Stacks are many, and must not crowd out the causes themselves. */
	if (unlikely(!cause) && stack && count >= analysis->max_causes / 2)
		return account_cause(analysis, key, NULL, ns);

	if (unlikely(!cause) && count >= analysis->max_causes) {
		cause = overflow_cause(analysis, key);
		/* A new maximum keeps its name, even in a full table. */
		if (ns <= watch_of(analysis, key->cpu)->core->max_ns ||
		    count >= analysis->max_causes + SPARE_CAUSES)
			return cause;
		cause = NULL;
	}
	if (unlikely(!cause))
		cause = add_cause(analysis, key, stack);
	/* Thread ids are not part of the key: keep those of the worst episode. */
	if (ns > cause->max_ns)
		cause->key = *key;
	if (ns > cause->max_ns || !cause->parent.tid)
		cause->parent =
			parent_of(analysis, key->mechanism == BY_TASK ? key->displacer.tid
								      : key->origin.starter.tid);
	return cause;
}

static void count_episode(struct cause *cause, const struct who *victim, u64 start_ns, u64 ns)
{
	if (ns > cause->max_ns || !cause->count) {
		cause->max_ns = ns;
		cause->max_at_ns = start_ns;
		cause->victim = *victim;
	}
	cause->count++;
	cause->total_ns += ns;
	histogram_add(&cause->histogram, ns);
}

static void keep_if_worst(struct cause *cause, const struct episode *episode)
{
	struct episode **worst = cause->worst;
	int at = WORST_KEPT - 1;

	if (worst[at] && worst[at]->noise_ns >= episode->noise_ns)
		return;
	free(worst[at]);
	for (; at && (!worst[at - 1] || worst[at - 1]->noise_ns < episode->noise_ns); at--)
		worst[at] = worst[at - 1];
	worst[at] = episode_copy(episode);
}

/* Halves the resolution until the series reaches this instant. */
static void stretch_series(struct series *series, u64 instant)
{
	while (instant / series->slot_ns >= SERIES_SLOTS) {
		for (size_t i = 0; i < SERIES_SLOTS / 2; i++) {
			struct series_slot a = series->slots[2 * i], b = series->slots[2 * i + 1];

			series->slots[i] =
				(struct series_slot){ a.count + b.count, a.total_ns + b.total_ns,
						      MAX(a.max_ns, b.max_ns),
						      a.unpaired || b.unpaired };
		}
		memset(series->slots + SERIES_SLOTS / 2, 0, sizeof(series->slots) / 2);
		series->slot_ns *= 2;
	}
}

static void add_to_core(struct core *core, u64 start_ns, u64 ns)
{
	struct series_slot *slot;

	core->episodes++;
	core->noise_ns += ns;
	core->max_ns = MAX(core->max_ns, ns);
	if (unlikely(start_ns >= core->series.slot_ns * SERIES_SLOTS))
		stretch_series(&core->series, start_ns);
	slot = &core->series.slots[start_ns / core->series.slot_ns];
	slot->count++;
	slot->total_ns += ns;
	slot->max_ns = MAX(slot->max_ns, ns);
}

/* An event is missing, from between the core's last and the one that shows it. */
void account_unpaired(struct analysis *analysis, struct cpu_state *cpu)
{
	struct series *series = &cpu->watch->core->series;
	u64 from = MAX(MIN(cpu->watch->clock, cpu->now), analysis->start) - analysis->start;
	u64 to = MAX(analysis->event_time, cpu->now) - analysis->start;

	if (!in_window(analysis, cpu->now))
		return;
	cpu->watch->core->unpaired++;
	stretch_series(series, to);
	for (u64 slot = from / series->slot_ns; slot <= to / series->slot_ns; slot++)
		series->slots[slot].unpaired = true;
}

void account_episode(struct analysis *analysis, struct watched_cpu *watch, struct cause *cause,
		     bool symptom)
{
	const struct episode *episode = watch->episode;

	if (symptom) {
		cause->symptoms++;
		cause->symptom_ns += episode->noise_ns;
	} else {
		cause->starts[(cause->count - cause->symptoms) % STARTS_KEPT] = episode->start_ns;
	}
	count_episode(cause, &episode->victim, episode->start_ns, episode->noise_ns);
	cause->cut += episode->cut;
	keep_if_worst(cause, episode);
	add_to_core(watch->core, episode->start_ns, episode->noise_ns);
	if (analysis->hook.ended)
		analysis->hook.ended(analysis->hook.context, episode, cause);
}

/* One of a victim's threads waited for another. That is a cause, but is not noise. */
void account_sharing(struct analysis *analysis, int cpu, struct task *runner, struct task *waiter,
		     u64 start, u64 end)
{
	struct cause_key key = {
		.mechanism = BY_OWN_THREAD, .cpu = cpu, .irq = -1, .displacer = task_who(runner)
	};
	struct who victim = task_who(waiter);

	start = MAX(start, analysis->start);
	if (end <= start)
		return;
	key.comm = key.displacer.comm;
	count_episode(account_cause(analysis, &key, NULL, end - start), &victim,
		      start - analysis->start, end - start);
}

/* The span gives only the times. A stall that began before the window counts from its start. */
void account_stall(struct analysis *analysis, struct task *task, struct cause_key *key,
		   const char *stack, const struct episode *span)
{
	u64 early_ns = analysis->start - MIN(span->start_ns, analysis->start);
	struct episode stall = {
		.cpu = key->cpu,
		.victim = task_who(task),
		.start_ns = span->start_ns + early_ns - analysis->start,
		.end_ns = span->end_ns - analysis->start,
		.noise_ns = MIN(span->noise_ns, span->end_ns - span->start_ns - early_ns),
		.cut = span->cut || early_ns || !in_window(analysis, span->start_ns),
	};
	struct cause *cause;

	if (span->end_ns <= analysis->start || !stall.noise_ns)
		return;
	key->irq = -1;
	key->comm = stall.victim.comm;
	cause = account_cause(analysis, key, stack, stall.noise_ns);
	cause->starts[cause->count % STARTS_KEPT] = stall.start_ns;
	count_episode(cause, &stall.victim, stall.start_ns, stall.noise_ns);
	cause->cut += stall.cut;
	keep_if_worst(cause, &stall);
	if (analysis->hook.ended)
		analysis->hook.ended(analysis->hook.context, &stall, cause);
}

void account_forget(struct cause *cause)
{
	array_for_each(episode, cause->worst)
		free(*episode);
	*cause = (struct cause){ .key = cause->key, .stack = cause->stack };
}

/* Forgets what was charged to the core. Its causes stay in the table, empty. */
void account_restart(struct analysis *analysis, struct watched_cpu *watch)
{
	struct core *core = watch->core;

	vec_for_each_ptr(cause, &analysis->result->causes)
		if (cause->key.cpu == core->cpu)
			account_forget(cause);
	core->victim_ns = core->noise_ns = core->max_ns = core->episodes = core->page_faults = 0;
	core->series = (struct series){ .slot_ns = NS_PER_US };
	core->restarted_at_ns = watch->clock - MIN(analysis->start, watch->clock);
	core->sources.len = 0;
	table_free(&watch->sources);
	watch->victim_best_ns = 0;
	watch->tick_owner = NULL;
	watch->woken_task.rank = RANK_NONE;
}

void on_noise_totals(struct analysis *analysis __unused, struct cpu_state *cpu,
		     const struct event *event)
{
	struct watched_cpu *watch = cpu->watch;

	if (!watch)
		return;
	/* Softirqs and threads come on the back of an interrupt, so they are not further gaps. */
	watch->summary.count += (u64)event->totals.hardware + event->totals.nmi + event->totals.irq;
	watch->summary.total_ns += event->totals.noise_us * NS_PER_US;
	watch->summary.max_ns = MAX(watch->summary.max_ns, event->totals.max_us * NS_PER_US);
}

/* The tracer's totals name no cause, so they serve only where there are no events. */
static void file_summary(struct analysis *analysis, struct watched_cpu *watch)
{
	struct core *core = watch->core;
	struct cause *cause =
		add_cause(analysis, &(struct cause_key){ .cpu = core->cpu, .irq = -1 }, NULL);

	cause->victim = core->victim;
	cause->count = core->episodes = MAX(watch->summary.count, 1ULL);
	cause->total_ns = core->noise_ns = watch->summary.total_ns;
	cause->max_ns = core->max_ns = watch->summary.max_ns;
	cause->max_at_ns = UNMEASURED;
	*vec_push(&core->sources) =
		(struct source){ SOURCE_UNKNOWN, intern("untraced"), -1,
				 core->episodes, core->noise_ns,     core->max_ns };
}

static int most_time_first(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	return COMPARE(b->total_ns, a->total_ns) ?: strcmp(a->name, b->name) ?: COMPARE(a->irq, b->irq);
}

/* At the end, as an IRQ that is moved there again and again was there before the first time too. */
void account_irq_movers(struct analysis *analysis)
{
	vec_for_each_ptr(cause, &analysis->result->causes) {
		cause->irq_mover = irq_mover(analysis, &cause->key);
		if (cause->irq_mover.tid)
			cause->parent = parent_of(analysis, cause->irq_mover.tid);
	}
}

void account_finish(struct analysis *analysis, struct watched_cpu *watch)
{
	struct core *core = watch->core;

	if (!core->episodes && watch->summary.total_ns)
		file_summary(analysis, watch);
	core->stated_ns = MAX(core->stated_ns, watch->summary.max_ns);
	core->states_latency |= is_stated_but_unfound(core);
	vec_for_each_ptr(cause, &analysis->result->causes)
		if (cause->key.cpu == core->cpu && cause->key.mechanism != BY_OWN_THREAD &&
		    !is_stall(&cause->key))
			histogram_merge(&core->histogram, &cause->histogram);
	stretch_series(&core->series, analysis->result->window_ns);
	vec_sort(&core->sources, most_time_first);
}
