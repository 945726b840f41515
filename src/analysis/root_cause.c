// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the root cause of an episode, and who owns the ticks that follow. */
#include "episode.h"

/* sched_rt_runtime_us throttles for 50 ms by default, so a gap this long is a sign of it. */
#define LEAST_THROTTLE_NS (10 * NS_PER_MS)
/* dl_task_timer() starts the fair server, up to this long before it takes the CPU. */
#define DL_TIMER_LEAD_NS (100 * NS_PER_MS)
/* Between a signal and its IPI, even in a virtual machine. */
#define SIGNAL_SKEW_NS NS_PER_MS
/* A perf event, a CPU timer or a bad clock holds the tick whoever restarted it. These do not. */
#define TRANSIENT_DEPENDENCIES (TICK_SCHED | TICK_RCU | TICK_RCU_EXPEDITED)

/* A task is a candidate once for each work item or softirq that it ran. */
static u64 total_time(const struct watched_cpu *watch, const struct candidate *candidate)
{
	u64 ns = 0;

	if (candidate->rank != RANK_TASK)
		return candidate->ns;
	for (int i = 0; i < watch->facts.nr_candidates; i++)
		if (watch->candidates[i].key.displacer.tid == candidate->key.displacer.tid)
			ns += watch->candidates[i].ns;
	return ns;
}

static bool beats(const struct watched_cpu *watch, const struct candidate *a,
		  const struct candidate *b)
{
	int order =
		COMPARE(a->rank, b->rank) ?: COMPARE(total_time(watch, a), total_time(watch, b));

	return order ? order > 0 : a->ns > b->ns;
}

/* Whether the task that the victim found on the CPU had less of it than the handlers over it. */
static bool is_buried(const struct watched_cpu *watch, const struct candidate *task)
{
	u64 ns = 0;

	for (int i = 0; task->underlies && i < watch->facts.nr_candidates; i++)
		ns += watch->candidates[i].rank == RANK_HANDLER ? watch->candidates[i].ns : 0;
	return task->underlies && ns > total_time(watch, task);
}

static const struct candidate *best_candidate(struct watched_cpu *watch)
{
	const struct candidate *best = NULL;

	for (int i = 0; i < watch->facts.nr_candidates; i++) {
		if (is_buried(watch, &watch->candidates[i]))
			watch->facts.has_buried_task = true;
		else if (!best || beats(watch, &watch->candidates[i], best))
			best = &watch->candidates[i];
	}
	if (watch->facts.has_stall && 2 * watch->stall.ns > watch->episode->noise_ns)
		return &watch->stall;
	return best;
}

/* With no events for wakeups, a kernel thread that follows a device's interrupt was woken by it. */
static bool follows_interrupt(const struct analysis *analysis, const struct watched_cpu *watch,
			      const struct candidate *root)
{
	return (root->key.mechanism == BY_KWORKER || root->key.mechanism == BY_KTHREAD) &&
	       root->key.origin.kind == ORIGIN_UNKNOWN &&
	       watch->candidates->key.mechanism == BY_DEVICE_IRQ &&
	       !trace_has(&analysis->facts, EVENT_WAKING) &&
	       !trace_has(&analysis->facts, EVENT_WAKEUP);
}

static const char *idle_state_name(const struct analysis *analysis, const struct watched_cpu *watch)
{
	const struct cpu *cpu = machine_cpu(analysis->machine, watch->core->cpu);

	if (watch->idle_state < 0)
		return NULL;
	if (cpu)
		vec_for_each(state, &cpu->idle_states)
			if (state->index == watch->idle_state)
				return intern(state->name);
	return intern(label_printf("state %d", watch->idle_state).text);
}

static unsigned int throttling_evidence(const struct analysis *analysis,
					const struct watched_cpu *watch)
{
	u64 start = analysis->start + watch->episode->start_ns;

	return (watch->facts.went_idle ? CAUSE_WENT_IDLE : 0) |
	       (analysis->last_rt_period > start ? CAUSE_RT_PERIOD : 0) |
	       (analysis->last_dl_timer && analysis->last_dl_timer + DL_TIMER_LEAD_NS > start
			? CAUSE_DL_TIMER
			: 0);
}

/* rt_mutex_setprio() can make a saved trace's priorities mislead, so it needs a second sign. */
static bool is_throttled(const struct analysis *analysis, const struct watched_cpu *watch)
{
	unsigned int signs;

	if (!watch->facts.throttled)
		return false;
	signs = throttling_evidence(analysis, watch);
	/*
	 * Under proxy execution a mutex's owner runs in its waiter's place but is logged with its
	 * own priority, and find_proxy_task() may pass through idle on the way.
	 */
	if (watch->facts.has_donor && !kernel_is_before(analysis->machine, 6, 17))
		return signs & ~CAUSE_WENT_IDLE || watch->facts.idle_ns >= LEAST_THROTTLE_NS;
	return analysis->windowed || signs || watch->episode->noise_ns >= LEAST_THROTTLE_NS;
}

/* Nothing but the way through try_to_wake_up() and the exit from idle held the victim up. */
static bool only_waits_to_run(const struct watched_cpu *watch, const struct candidate *best)
{
	if (watch->facts.has_buried_task)
		return false;
	if (!best || best->rank == RANK_SYMPTOM || best->key.mechanism == BY_CALL)
		return true;
	if (best->key.mechanism == BY_SOFTIRQ && watch->facts.woken_by_handler)
		return true;
	return best->rank != RANK_TASK && best->ns * 2 <= watch->episode->noise_ns;
}

/* The causes that outrank every candidate, or stand in where none is good enough. */
static bool overriding_cause(const struct analysis *analysis, const struct watched_cpu *watch,
			     const struct candidate *best, struct cause_key *key)
{
	const struct episode_facts *facts = &watch->facts;
	bool by_task = best && best->rank == RANK_TASK;

	*key = (struct cause_key){ .cpu = watch->core->cpu, .irq = -1 };
	if (facts->migrated && (!by_task || name_is(best->key.name, COMM_STOPPER))) {
		key->mechanism = BY_MIGRATION;
		key->origin = facts->mover.origin;
		if (key->origin.task.tid && key->origin.task.tid == watch->episode->victim.tid)
			key->flags = CAUSE_BY_VICTIM;
	} else if (is_throttled(analysis, watch)) {
		key->mechanism = BY_THROTTLING;
		key->flags = throttling_evidence(analysis, watch);
		if (by_task && !facts->went_idle)
			key->displacer = best->key.displacer;
	} else if (facts->went_idle && facts->idle_ns >= watch->episode->noise_ns / 4) {
		key->mechanism = BY_QUOTA;
	} else if (facts->mostly_unexplained) {
		key->mechanism = sees_kernel(analysis, watch) ? BY_HARDWARE : BY_UNKNOWN;
	} else if (facts->began == BEGAN_WOKEN && only_waits_to_run(watch, best)) {
		key->mechanism = BY_WAKEUP;
		key->origin = facts->releaser;
		key->flags |= facts->after_stall ? CAUSE_AFTER_STALL : 0;
		key->idle_state = idle_state_name(analysis, watch);
		if (best && best->key.mechanism == BY_SOFTIRQ &&
		    best->ns * 2 > watch->episode->noise_ns)
			key->raised = best->key.softirq;
	} else {
		return !best;
	}
	return true;
}

/* kick_process() sends a reschedule IPI, and signal_generate is logged just after that. */
static bool delivers_signal(const struct analysis *analysis, const struct watched_cpu *watch,
			    const struct cause_key *key)
{
	const struct timed_origin *from = &watch->signaller;

	if (!watch->signal || cause_ipi(key) != HARD_RESCHEDULE || from->origin.cpu == key->cpu ||
	    from->time + SIGNAL_SKEW_NS < analysis->start + watch->episode->start_ns)
		return false;
	if (key->origin.kind == ORIGIN_UNKNOWN)
		return from->time < watch->clock + SIGNAL_SKEW_NS;
	return key->origin.cpu == from->origin.cpu && key->origin.task.tid == from->origin.task.tid;
}

/* An episode that is too old for this signal may have delivered the last, so it is filed first. */
void episode_note_signal(struct analysis *analysis, struct cpu_state *cpu,
			 const struct timed_origin *from, int signal)
{
	struct watched_cpu *watch = cpu->watch;

	if (watch->state == EPISODE_SETTLING && from->time >= watch->clock + SIGNAL_SKEW_NS)
		episode_close(analysis, cpu, false);
	watch->signaller = *from;
	watch->signal = signal;
}

static struct cause *find_cause(struct analysis *analysis, struct watched_cpu *watch,
				const struct candidate *candidate)
{
	struct cause_key key = candidate->key;

	/* A stopped tick still fires once for a timer. What last held it has no part in that. */
	if (key.mechanism == BY_TICK &&
	    (watch->tick != TICK_STOPPED || watch->facts.tick == TICK_WAS_STOPPED))
		key.dependency = tick_dependency_name(watch->tick_dependency);
	if (key.displacer.tid && key.displacer.tid == watch->facts.waker)
		key.flags |= CAUSE_WAKER;
	if (watch->no_victim)
		key.flags = (key.flags & ~CAUSE_BY_VICTIM) | CAUSE_NO_VICTIM;
	if (delivers_signal(analysis, watch, &key)) {
		key.origin = watch->signaller.origin;
		key.signal = watch->signal;
	}
	return account_cause(analysis, &key, candidate->stack, watch->episode->noise_ns);
}

/* The cause that a tick or a kick is merely a symptom of, if there is one. */
static struct cause *deeper_cause(struct analysis *analysis, struct watched_cpu *watch,
				  const struct candidate *root)
{
	if (root->key.mechanism == BY_TICK)
		return watch->tick_owner;
	if (root->rank != RANK_SYMPTOM || delivers_signal(analysis, watch, &root->key))
		return NULL;
	return watch->woken_task.rank ? find_cause(analysis, watch, &watch->woken_task)
				      : watch->tick_owner;
}

static void follow_tick(struct watched_cpu *watch, const struct candidate *root,
			struct cause *cause)
{
	const struct episode_facts *facts = &watch->facts;
	/* The task for which the tick was restarted has now run, and is better known. */
	bool owner_ran = watch->tick_owner && watch->tick_dependency == TICK_SCHED &&
			 root->rank == RANK_TASK;

	if (facts->tick == TICK_WAS_STOPPED || cause->key.mechanism == BY_TICK)
		watch->tick_owner = NULL;
	else if (facts->tick == TICK_WAS_RESTARTED || owner_ran)
		watch->tick_owner = cause;
}

void episode_attribute(struct analysis *analysis, struct cpu_state *cpu)
{
	struct watched_cpu *watch = cpu->watch;
	const struct candidate *root = best_candidate(watch);
	struct candidate other;
	struct cause *cause;
	bool symptom;

	if (overriding_cause(analysis, watch, root, &other.key)) {
		other.rank = watch->facts.throttled ? RANK_TASK : RANK_HANDLER;
		other.stack = other.key.mechanism == BY_MIGRATION ? watch->facts.mover.stack : NULL;
		root = &other;
	} else if (follows_interrupt(analysis, watch, root)) {
		const struct cause_key *irq = &watch->candidates->key;

		other = *root;
		other.key.origin =
			(struct origin){ ORIGIN_IRQ, irq->cpu, irq->irq, .name = irq->handler };
		root = &other;
	}
	cause = deeper_cause(analysis, watch, root);
	symptom = cause;
	cause = cause ?: find_cause(analysis, watch, root);
	account_episode(analysis, watch, cause, symptom);
	follow_tick(watch, root, cause);
}

void on_tick_stop(struct analysis *analysis __unused, struct cpu_state *cpu,
		  const struct event *event)
{
	struct watched_cpu *watch = cpu->watch;
	bool restarts;

	if (!watch)
		return;
	restarts = !event->tick.stopped && watch->tick != TICK_RUNNING;
	watch->tick = event->tick.stopped ? TICK_STOPPED : TICK_RUNNING;
	if (event->tick.stopped) {
		/* tick_nohz_stop_tick() runs as the last tick exits, which is still the owner's. */
		watch->facts.tick = TICK_WAS_STOPPED;
		if (watch->state == EPISODE_NONE)
			watch->tick_owner = NULL;
		return;
	}
	if (restarts)
		watch->facts.tick = event->tick.dependency & TRANSIENT_DEPENDENCIES
					    ? TICK_WAS_RESTARTED
					    : TICK_UNCHANGED;
	if (restarts || event->tick.dependency != watch->tick_dependency)
		watch->tick_owner = NULL;
	watch->tick_dependency = event->tick.dependency;
}
