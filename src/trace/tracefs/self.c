// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watches this thread go to sleep. That shows two things which no file tells: whether the
 * kernel's task states are one bit too high, as RHEL 8's are, and our id outside any namespace.
 */
#include <sys/prctl.h>
#include <unistd.h>

#include "private.h"

/* More than one, as a page fault or a preemption can be mistaken for the sleep. */
#define VOTES 3
#define MAX_NAPS 20

struct own_switches {
	char comm[COMM_LEN];
	int tid, sleeping, blocked;
};

static void take(void *context, const struct event *event)
{
	struct own_switches *self = context;

	if (event->type != EVENT_SWITCH || strncmp(event->task.comm, self->comm, COMM_LEN) != 0)
		return;
	self->tid = event->task.tid;
	self->sleeping += event->sched_switch.prev_state == STATE_SLEEPING;
	self->blocked += event->sched_switch.prev_state == STATE_BLOCKED;
}

static void nap_as(const char *comm)
{
	char usual[COMM_LEN] = "";

	prctl(PR_GET_NAME, usual);
	prctl(PR_SET_NAME, comm);
	usleep(1000);
	prctl(PR_SET_NAME, usual);
}

int self_check(void (*drain)(struct reader *, const struct event_sink *), struct reader *reader,
	       struct trace_facts *facts)
{
	struct own_switches self = { 0 };
	struct event_sink sink = { take, &self };

	copy_text(self.comm, sizeof(self.comm),
		  label_printf("corenoise:%05llx", clock_ns(CLOCK_MONOTONIC) & 0xfffff).text);
	for (int naps = 0; naps < MAX_NAPS && MAX(self.sleeping, self.blocked) < VOTES; naps++) {
		nap_as(self.comm);
		drain(reader, &sink);
	}
	facts->shifted_states = self.blocked >= VOTES && self.blocked > self.sleeping;
	return self.tid;
}
