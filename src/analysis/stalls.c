// SPDX-License-Identifier: GPL-2.0-only
/* Telling a victim's stalls from its waits for input, and finding who ended each. */
#include "episode.h"

/* Shorter absences explain no stall, and would push out those that do. */
#define LEAST_ABSENCE_NS (20 * NS_PER_US)
/* Between the IPI that kicks a task and its falling asleep, even in a virtual machine. */
#define KICK_LEAD_NS (5 * NS_PER_MS)
/* A thread that waits on futexes for one part in this many of its time waits there for input. */
#define INPUT_PARTS 3
#define WAITS_OF_A_HABIT 8
/* How much of a poller's past speaks for it. */
#define LONGEST_PAST_NS (3 * NS_PER_SEC)

/* The first row that matches is taken. */
static const struct {
	enum name_class class;
	enum wait wait;
} sleeps[] = {
	{ SLEEP_CHOSEN, WAIT_INPUT },
	{ SLEEP_FROZEN, WAIT_FREEZER },
	{ SLEEP_PAGE, WAIT_PAGE },
	{ SLEEP_PI_FUTEX, WAIT_FUTEX },
	{ SLEEP_FUTEX, WAIT_FUTEX },
	{ SLEEP_FILE_LOCK, WAIT_FILE_LOCK },
	{ SLEEP_KERNEL_LOCK, WAIT_KERNEL_LOCK },
	{ SLEEP_DISK, WAIT_DISK },
	{ SLEEP_OUTPUT, WAIT_OUTPUT },
};

static enum wait wait_of(const struct victim_thread *victim)
{
	const struct sleep *sleep = &victim->sleep;
	const char *sign = sleep->stack
				   ?: sleep->state == STATE_SLEEPING ? victim->call.syscall
								     : NULL;

	if (sleep->state == STATE_STOPPED || sleep->state == STATE_TRACED)
		return sleep->state == STATE_STOPPED ? WAIT_SIGNAL : WAIT_DEBUGGER;
	for (size_t i = 0; sign && i < ARRAY_SIZE(sleeps); i++)
		if (name_is(sign, sleeps[i].class))
			return sleeps[i].wait;
	return sleep->state == STATE_BLOCKED ? WAIT_KERNEL : WAIT_INPUT;
}

void sleep_begin(struct analysis *analysis, struct cpu_state *cpu, struct task *task,
		 enum task_state state)
{
	const struct watched_cpu *watch = cpu->watch;
	const struct send *last;

	/* RHEL 8's states cannot be told apart. */
	if (!watch || task->class != TASK_USER || analysis->facts.shifted_states)
		return;
	task->victim->sleep = (struct sleep){
		true, state, cpu->number, cpu->now, watch->core->losses, NULL, { 0 }
	};
	last = &watch->sends[(watch->nr_sends - 1) % SENDS_KEPT];
	if (last->from.origin.kind == ORIGIN_TASK && last->from.origin.cpu != cpu->number &&
	    last->from.time + KICK_LEAD_NS > cpu->now)
		task->victim->sleep.kicker = last->from.origin;
	cpu->acted = EVENT_SWITCH;
	cpu->slept = task->tid;
}

/* The task is woken, or is about to run on this CPU. */
void absence_ends(struct analysis *analysis, struct cpu_state *cpu, struct task *task)
{
	struct absence *absence;
	struct task *obstacle;

	if (!task->off_since || cpu->now < task->off_since + LEAST_ABSENCE_NS)
		return;
	absence = &task->absences[task->nr_absences++ % ABSENCES_KEPT];
	absence->start = task->off_since;
	absence->end = cpu->now;
	absence->state = task->off_state;
	obstacle = task->off_state == STATE_RUNNABLE
			   ? longest_runner(analysis, cpu, absence->start, absence->end)
			   : NULL;
	absence->obstacle = (struct origin){ 0 };
	if (obstacle)
		absence->obstacle =
			(struct origin){ ORIGIN_TASK, cpu->number, -1, .task = task_who(obstacle) };
}

/* What held up the task that ended the stall, if anything did for half of it. */
static void explain_delay(struct analysis *analysis, struct cause_key *key, u64 start, u64 end)
{
	const struct task *waker = table_get(&analysis->tasks, key->origin.task.tid);
	const struct absence *longest = NULL;
	u64 longest_ns = 0, away_ns = 0;

	if (!waker || key->origin.kind != ORIGIN_TASK)
		return;
	array_for_each(absence, waker->absences) {
		u64 ns = absence->end - MIN(MAX(absence->start, start), absence->end);

		away_ns += ns;
		if (ns > longest_ns) {
			longest_ns = ns;
			longest = absence;
		}
	}
	if (!longest || away_ns < (end - start) / 2)
		return;
	key->obstacle = longest->obstacle;
	key->flags |= longest->state == STATE_SLEEPING	? CAUSE_WAKER_SLEPT
		      : longest->state == STATE_BLOCKED ? CAUSE_WAKER_BLOCKED
							: 0;
}

/* How long it ran before the trace: 0 if it mostly slept, and UNMEASURED if that is unknown. */
static u64 past_as_poller(const struct analysis *analysis, const struct task *task)
{
	const struct thread *thread = machine_thread(analysis->machine, task->tid);

	if (!thread || analysis->machine->basis != BASIS_SINCE_BOOT ||
	    thread->cpu_ns == UNMEASURED || thread->age_ns == UNMEASURED)
		return UNMEASURED;
	return thread->cpu_ns < thread->age_ns / INPUT_PARTS ? 0
							     : MIN(thread->cpu_ns, LONGEST_PAST_NS);
}

static bool waits_much_on_futexes(const struct victim_thread *victim, u64 past_ns, u64 now)
{
	return victim->futex_ns * INPUT_PARTS >
	       now - victim->first_seen + (past_ns == UNMEASURED ? 0 : past_ns);
}

/* Only futex()'s arguments tell a mutex from a condition variable. Without them, habit does. */
static bool futex_is_input(struct analysis *analysis, struct task *task, u64 now)
{
	struct victim_thread *victim = task->victim;
	u64 past_ns;

	if (victim->futex_is_input)
		return true;
	past_ns = past_as_poller(analysis, task);
	victim->futex_ns += now - victim->sleep.start;
	victim->futex_waits++;
	victim->futex_is_input = waits_much_on_futexes(victim, past_ns, now) &&
				 (!past_ns || victim->futex_waits >= WAITS_OF_A_HABIT);
	return victim->futex_is_input;
}

/* Whoever wakes a stopped task is usually, but not always, who stopped it. */
static const struct origin *stopper_of(const struct analysis *analysis, const struct task *task,
				       enum wait wait, const struct origin *waker)
{
	if (wait == WAIT_SIGNAL &&
	    (analysis->stop.tid == task->tid || (task->pid && analysis->stop.pid == task->pid)))
		return &analysis->stop.sender;
	/* No event says who freezes a cgroup, so if nobody thaws it, the kick must do. */
	return wait == WAIT_FREEZER && !waker ? &task->victim->sleep.kicker : waker;
}

/* False if it was no stall. */
static bool describe_stall(struct analysis *analysis, struct task *task, const struct origin *waker,
			   u64 now, struct cause_key *key)
{
	struct victim_thread *victim = task->victim;
	struct core *core = watch_of(analysis, victim->sleep.cpu)->core;
	enum wait wait = wait_of(victim);

	if (wait == WAIT_INPUT) {
		core->unknown_sleeps += in_window(analysis, now) && !victim->sleep.stack &&
					!trace_has(&analysis->facts, EVENT_SYSCALL_ENTRY);
		return false;
	}
	if (wait == WAIT_FUTEX && !victim->call.takes_lock &&
	    !name_is(victim->sleep.stack, SLEEP_PI_FUTEX)) {
		key->flags = CAUSE_MAYBE_INPUT;
		/* A wait that times out is a sleep by another name. */
		if (futex_is_input(analysis, task, now) || (waker && waker->kind != ORIGIN_TASK)) {
			core->futex_inputs += !victim->call.syscall;
			return false;
		}
	}
	key->mechanism = wait <= WAIT_FREEZER ? BY_STOP : BY_BLOCK;
	key->wait = intern(wait_names[wait]);
	if (key->mechanism == BY_STOP)
		waker = stopper_of(analysis, task, wait, waker);
	if (waker)
		key->origin = *waker;
	if (key->mechanism == BY_BLOCK)
		explain_delay(analysis, key, victim->sleep.start, now);
	return true;
}

void sleep_end(struct analysis *analysis, struct task *task, const struct origin *waker, u64 now)
{
	struct sleep *sleep = &task->victim->sleep;
	struct cause_key key = { .cpu = sleep->cpu };

	task->victim->stalled = sleep->open && now > sleep->start &&
				sleep->losses == watch_of(analysis, sleep->cpu)->core->losses &&
				describe_stall(analysis, task, waker, now, &key);
	sleep->open = false;
	if (task->victim->stalled)
		account_stall(analysis, task, &key, sleep->stack,
			      &(struct episode){ .start_ns = sleep->start,
						 .end_ns = now,
						 .noise_ns = now - sleep->start,
						 .cut = !waker });
}

/* Its first waits on a futex may have been taken for stalls, before its habit showed. */
void stalls_finish(struct analysis *analysis, struct task *task)
{
	/* A saved trace may lack the CPU that woke it. */
	if (analysis->windowed && !task->victim->stats.exited)
		sleep_end(analysis, task, NULL, analysis->latest);
	faults_end(analysis, task);
	if (!task->victim->futex_is_input &&
	    !waits_much_on_futexes(task->victim, past_as_poller(analysis, task), analysis->latest))
		return;
	vec_for_each_ptr(cause, &analysis->result->causes) {
		if (!(cause->key.flags & CAUSE_MAYBE_INPUT) || cause->victim.tid != task->tid)
			continue;
		if (!trace_has(&analysis->facts, EVENT_SYSCALL_ENTRY))
			watch_of(analysis, cause->key.cpu)->core->futex_inputs += cause->count;
		account_forget(cause);
	}
}
