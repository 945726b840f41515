// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "unit.h"

#include <corenoise/trace/spool.h>

#define EVENTS 20000
#define CPUS 4

/* Each event carries its own index, as its sector. */
struct check {
	struct event *sent;
	u64 received, last_time, next_index[CPUS];
	bool sorted;
};

static void receive(void *context, const struct event *event)
{
	struct check *check = context;

	assert_memory_equal(event, &check->sent[event->block.sector], sizeof(*event));
	assert_true(event->block.sector >= check->next_index[event->cpu]);
	check->next_index[event->cpu] = event->block.sector + 1;
	check->sorted &= event->time >= check->last_time;
	check->last_time = event->time;
	check->received++;
}

/* The CPUs take turns of this many events, each on a clock of its own. */
static struct check round_trip(struct spool *spool, u64 turn)
{
	struct check check = { .sent = xcalloc(EVENTS, sizeof(struct event)), .sorted = true };
	u64 seed = turn, times[CPUS] = { 0 }, added = 0;
	struct error err;

	for (bool room = true; room && added < EVENTS; added++) {
		struct event *event = &check.sent[added];

		event->cpu = added / turn % CPUS;
		event->time = times[event->cpu] += random_below(&seed, 3);
		event->type = random_below(&seed, NR_EVENT_TYPES);
		event->task.tid = random_below(&seed, 3);
		event->block.sector = added;
		room = spool_add(spool, event);
	}
	assert_int_equal(spool_replay(spool, &(struct event_sink){ receive, &check }, &err), 0);
	assert_int_equal(check.received, added);
	free(check.sent);
	return check;
}

TEST(events_come_back_whole_and_by_time)
{
	static const size_t memories[] = { 100, 5000, 1 << 22 };

	array_for_each(memory, memories) {
		struct spool *spool = spool_new(*memory, EVENTS + 1);

		assert_true(round_trip(spool, EVENTS / CPUS).sorted);
		spool_free(spool);
	}
}

TEST(each_cpu_keeps_its_order_however_they_are_mixed)
{
	struct spool *spool = spool_new(5000, EVENTS + 1);

	assert_int_equal(round_trip(spool, 1).received, EVENTS);
	spool_free(spool);
}

TEST(it_fills_at_its_cap)
{
	struct spool *spool = spool_new(5000, 777);

	assert_int_equal(round_trip(spool, 100).received, 777);
	spool_free(spool);
}

TEST(without_a_file_it_keeps_what_memory_holds)
{
	struct spool *spool = spool_new(5000, EVENTS);
	u64 kept;

	setenv("TMPDIR", "/dev/null/none", 1);
	kept = round_trip(spool, 100).received;
	unsetenv("TMPDIR");
	assert_in_range(kept, 50, 500);
	assert_int_equal(spool_trouble(spool), ENOTDIR);
	spool_free(spool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_come_back_whole_and_by_time),
		cmocka_unit_test(each_cpu_keeps_its_order_however_they_are_mixed),
		cmocka_unit_test(it_fills_at_its_cap),
		cmocka_unit_test(without_a_file_it_keeps_what_memory_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
