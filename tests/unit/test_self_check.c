// SPDX-License-Identifier: GPL-2.0-only
/* The self-check, against a reader that plays back how some kernel shows each of its naps. */
#include <sys/prctl.h>

#include "unit.h"

#include "trace/tracefs/private.h"

#define HOST_TID 4242

struct reader {
	const int *states; /* prev_state at each nap; the last, before -1, repeats */
	char comm[COMM_LEN];
};

static struct reader *current;

/* The check goes by a name that it bears only while it sleeps. */
int usleep(unsigned int us);
int usleep(unsigned int us __unused)
{
	return prctl(PR_GET_NAME, current->comm);
}

static void drain(struct reader *reader, const struct event_sink *sink)
{
	struct event event = { .type = EVENT_SWITCH, .task = { 7, "corenoise" } };

	event.sched_switch.prev_state = STATE_BLOCKED;
	sink_put(sink, &event);
	if (*reader->states < 0)
		return;
	event.task.tid = HOST_TID;
	memcpy(event.task.comm, reader->comm, COMM_LEN);
	event.sched_switch.prev_state = task_state_from_bits(*reader->states);
	sink_put(sink, &event);
	reader->states += reader->states[1] >= 0;
}

static void assert_check(const int *states, int tid, bool shifted)
{
	struct reader reader = { .states = states };
	struct trace_facts facts = { 0 };

	current = &reader;
	assert_int_equal(self_check(drain, &reader, &facts), tid);
	assert_int_equal(facts.shifted_states, shifted);
	current = NULL;
}

TEST(a_sleep_of_1_is_plain_even_after_a_page_fault)
{
	assert_check((int[]){ 2, 0, 1, -1 }, HOST_TID, false);
}

TEST(a_sleep_of_2_is_shifted_even_after_a_preemption)
{
	assert_check((int[]){ 1, 256, 2, -1 }, HOST_TID, true);
}

TEST(other_tasks_decide_nothing)
{
	assert_check((int[]){ -1 }, 0, false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sleep_of_1_is_plain_even_after_a_page_fault),
		cmocka_unit_test(a_sleep_of_2_is_shifted_even_after_a_preemption),
		cmocka_unit_test(other_tasks_decide_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
