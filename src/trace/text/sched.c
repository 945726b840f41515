// SPDX-License-Identifier: GPL-2.0-only
/* The scheduler's events, as text. */
#include <sched.h>

#include "events.h"

#define LAST_PRIO 140

static const char *scan_prio(const char *at, s16 *prio)
{
	s32 value;

	at = scan_int(skip_spaces(at), &value);
	*prio = value;
	return value >= -1 && value <= LAST_PRIO ? at : NULL;
}

static const char *scan_target(const char *at, s16 *target)
{
	s32 cpu;

	at = scan_int(skip_spaces(at), &cpu);
	*target = at && cpu >= 0 && cpu < MAX_CPUS ? cpu : NO_CPU;
	return at;
}

/* R, R+, S, D|K... or the number behind them. */
static const char *scan_state(const char *at, u8 *state)
{
	u64 bits;

	if (!at || !*at)
		return NULL;
	if (is_digit(*at)) {
		at = scan_number(at, &bits);
		*state = task_state_from_bits(bits);
		return at;
	}
	if (*at == 'R')
		*state = at[1] == '+' ? STATE_PREEMPTED : STATE_RUNNABLE;
	else if (*at == 'S')
		*state = STATE_SLEEPING;
	else if (*at == 'T' || *at == 't')
		*state = *at == 'T' ? STATE_STOPPED : STATE_TRACED;
	else
		*state = *at == 'X' || *at == 'Z' ? STATE_DEAD : STATE_BLOCKED;
	while (*at && *at != ' ')
		at++;
	return at;
}

/* "COMM pid=TID prio=PRIO" */
literal_inline const char *scan_keyed_task(const char *comm, const char *pid_key,
					   const char *prio_key, struct event_task *task, s16 *prio)
{
	size_t len;
	const char *at = scan_int(scan_until_field(comm, pid_key, &len), &task->tid);

	set_comm(task, comm, len);
	return task->tid < 0 ? NULL : scan_prio(scan_word(at, prio_key), prio);
}

/* "COMM:TID [PRIO]", from a plugin, or after the word "task" from a kernel before 2.6.33. */
static const char *scan_short_task(const char *comm, struct event_task *task, s16 *prio)
{
	size_t len;
	const char *at = scan_name_and_number(comm, "[", &len, &task->tid);

	set_comm(task, comm, len);
	return task->tid < 0 ? NULL : scan_text(scan_prio(at, prio), "]");
}

bool parse_switch(struct text_context *context __unused, const char *fields, struct event *event)
{
	__auto_type change = &event->sched_switch;
	const char *at = scan_text(fields, "prev_comm=");

	if (at) {
		at = scan_keyed_task(at, "prev_pid=", "prev_prio=", &event->task,
				     &change->prev_prio);
		at = scan_state(scan_word(at, "prev_state="), &change->prev_state);
		at = scan_word(scan_word(at, "==>") ?: at, "next_comm=");
		return scan_keyed_task(at, "next_pid=", "next_prio=", &change->next,
				       &change->next_prio);
	}
	if (scan_text(fields, "task ") && strstr(fields, ") ==>"))
		fields = scan_text(fields, "task ");
	at = skip_spaces(scan_short_task(fields, &event->task, &change->prev_prio));
	at = scan_state(scan_text(at, "(") ?: at, &change->prev_state);
	return scan_short_task(skip_spaces(scan_word(at, "==>")), &change->next,
			       &change->next_prio);
}

static const char *scan_woken(const char *fields, struct event *event)
{
	const char *comm = scan_text(fields, "comm=");

	if (comm)
		return scan_keyed_task(comm, "pid=", "prio=", &event->wake.task, &event->wake.prio);
	if (scan_text(fields, "task ") && !strstr(fields, "CPU:"))
		fields = scan_text(fields, "task ");
	return scan_short_task(fields, &event->wake.task, &event->wake.prio);
}

bool parse_wake(struct text_context *context __unused, const char *fields, struct event *event)
{
	const char *at = scan_woken(fields, event);

	/* Old kernels also log the waking of a task that was awake. */
	if (scan_word(at, "success=0"))
		event->type = EVENT_OTHER;
	scan_target(find_field(at, "target_cpu=") ?: find_field(at, "CPU:") ?: find_field(at, "["),
		    &event->wake.target);
	return at;
}

bool parse_migrate(struct text_context *context __unused, const char *fields, struct event *event)
{
	const char *at = scan_woken(fields, event);

	return scan_target(find_field(at, "dest_cpu=") ?: find_field(at, "to:"),
			   &event->wake.target);
}

bool parse_fork(struct text_context *context, const char *at, struct event *event)
{
	struct event_task *task = &event->new_task.task;
	const char *comm = find_field(at, "child_comm=");
	size_t len;

	/* Before 2.6.33 the fields had no keys. */
	if (context->saw_newtask || !strchr(at, '=')) {
		event->type = EVENT_OTHER;
		return true;
	}
	at = scan_int(scan_until_field(comm, "child_pid=", &len), &task->tid);
	set_comm(task, comm, len);
	return at && task->tid > 0;
}

bool parse_new_task(struct text_context *context, const char *at, struct event *event)
{
	struct event_task *task = &event->new_task.task;
	const char *comm = scan_word(scan_int(scan_text(at, "pid="), &task->tid), "comm=");
	size_t len;
	u64 flags;

	at = scan_hex(scan_until_field(comm, "clone_flags=", &len), &flags);
	set_comm(task, comm, len);
	event->new_task.is_thread = flags & CLONE_THREAD;
	context->saw_newtask = true;
	return at && task->tid > 0;
}

/* "TID:PRIO:STATE", each padded. */
static const char *scan_old_task(const char *at, s32 *tid, s16 *prio, u8 *state)
{
	at = scan_text(scan_int(skip_spaces(at), tid), ":");
	at = scan_state(scan_text(scan_prio(at, prio), ":"), state);
	return *tid < 0 ? NULL : at;
}

/* "31:115:R ==> [001] 6:120:R NAME" is a switch, and the same with "+" a wakeup. */
bool parse_old_sched_tracer(struct text_context *context __unused, const char *at,
			    struct event *event)
{
	struct event_task from = { 0 }, to = { 0 };
	s16 from_prio, to_prio, target;
	u8 from_state, to_state;
	const char *arrow;

	at = scan_old_task(at, &from.tid, &from_prio, &from_state);
	arrow = scan_word(at, "==>");
	at = arrow ?: scan_word(at, "+");
	at = scan_text(scan_target(scan_word(at, "["), &target), "]") ?: at;
	at = skip_spaces(scan_old_task(at, &to.tid, &to_prio, &to_state));
	if (!at)
		return false;
	set_comm(&to, at, strlen(at));
	event->type = arrow ? EVENT_SWITCH : EVENT_WAKEUP;
	if (!arrow) {
		event->wake = (typeof(event->wake)){ to, to_prio, target };
		return true;
	}
	if (event->task.tid != from.tid)
		event->task = from;
	event->sched_switch = (typeof(event->sched_switch)){ to, from_prio, to_prio, from_state };
	return true;
}
