// SPDX-License-Identifier: GPL-2.0-only
/* The reading of pages, against CPUs that fill their buffers by a simulated clock. */
#include "unit.h"

#include "trace/tracefs/backlog.h"

#define PAGE_BYTES 4096
#define WATCHED_PAGES 352
#define ENLARGED_PAGES 2048
#define READ_NS 2000
#define MOST_CPUS 512

struct ring {
	u64 page_ns; /* it fills a page in this long */
	u64 next;    /* the number of the oldest page that it still has */
	u64 overwritten, read, analysed, shed;
	u64 head, last; /* the times of the page that waits to be analysed, or 0; of the last */
};

static struct ring rings[MOST_CPUS];
static struct backlog *backlog;
static int nr_cpus;
static u64 now, analysis_ns, most_held;
static bool was_behind;

static bool read_ring(void *context __unused, int cpu, void *page)
{
	struct ring *ring = &rings[cpu];
	u64 filled = (now += READ_NS) / ring->page_ns;
	u64 room = cpu ? ENLARGED_PAGES : WATCHED_PAGES;

	if (filled > ring->next + room) {
		ring->overwritten += filled - room - ring->next;
		ring->next = filled - room;
	}
	if (ring->next == filled)
		return false;
	*(u64 *)page = ring->next++ * ring->page_ns + 1;
	ring->read++;
	return true;
}

static u64 read_clock(void *context __unused)
{
	return now;
}

static void note_shedding(void *context __unused, int cpu)
{
	rings[cpu].shed++;
}

/* CPU 0 is the watched one. */
static void start(int cpus, u64 watched_page_ns, u64 other_page_ns)
{
	struct backlog_source source = { read_ring, read_clock, note_shedding,
					 .page_size = PAGE_BYTES, .watched = cpuset_of(0) };

	for (int cpu = 0; cpu < cpus; cpu++) {
		rings[cpu] = (struct ring){ .page_ns = cpu ? other_page_ns : watched_page_ns };
		cpuset_add(&source.cpus, cpu);
	}
	backlog = backlog_new(&source);
	nr_cpus = cpus;
	analysis_ns = 18 * NS_PER_US;
	now = most_held = was_behind = 0;
}

static void turn_page(int cpu)
{
	size_t size;
	const u64 *page = backlog_next_page(backlog, cpu, &size);

	rings[cpu].head = page ? *page : 0;
}

static int earliest_cpu(u64 until)
{
	int earliest = -1;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		if (rings[cpu].head && rings[cpu].head <= until) {
			until = rings[cpu].head - 1;
			earliest = cpu;
		}
	return earliest;
}

/* As the merger does, but with one event to a page. */
static void run(u64 until)
{
	struct reader_pace pace;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		if (!rings[cpu].head)
			turn_page(cpu);
	for (int cpu; (cpu = earliest_cpu(until)) >= 0; turn_page(cpu)) {
		assert_true(rings[cpu].head > rings[cpu].last);
		rings[cpu].last = rings[cpu].head;
		rings[cpu].analysed++;
		now += analysis_ns;
		most_held = MAX(most_held, (rings[0].read - rings[0].analysed) * PAGE_BYTES);
	}
	pace = backlog_end_run(backlog);
	was_behind |= pace.behind;
	now += pace.sleep_ns;
}

static void run_for(u64 length_ns)
{
	for (now = READ_LAG_NS; now < length_ns;)
		run(now - READ_LAG_NS);
	backlog_free(backlog);
}

TEST(a_load_that_can_be_analysed_is_all_analysed)
{
	start(4, NS_PER_MS, 100 * NS_PER_US);
	run_for(NS_PER_SEC);
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		assert_int_equal(rings[cpu].overwritten + rings[cpu].shed, 0);
		assert_in_range(rings[cpu].last, NS_PER_SEC * 0.95, NS_PER_SEC);
	}
	assert_false(was_behind);
}

TEST(in_overload_only_busy_unwatched_cpus_are_shed)
{
	for (int cpus = 32; cpus <= 128; cpus *= 2) {
		start(cpus, 80 * NS_PER_US, 400 * NS_PER_US);
		rings[1].page_ns = 100 * NS_PER_MS;
		run_for(5 * NS_PER_SEC);
		for (int cpu = 0; cpu < 2; cpu++) {
			assert_int_equal(rings[cpu].overwritten + rings[cpu].shed, 0);
			assert_int_equal(rings[cpu].analysed,
					 rings[cpu].last / rings[cpu].page_ns + 1);
			assert_true(rings[cpu].last > 4 * NS_PER_SEC);
		}
		assert_true(rings[2].shed && was_behind);
		assert_in_range(most_held, BACKLOG_OVERLOAD_BYTES - PAGE_BYTES,
				BACKLOG_MOST_BYTES / 2);
	}
}

TEST(a_watched_cpu_loses_nothing_among_512)
{
	start(MOST_CPUS, 80 * NS_PER_US, 5 * NS_PER_MS);
	run_for(3 * NS_PER_SEC);
	assert_int_equal(rings[0].overwritten, 0);
	assert_true(most_held > WATCHED_PAGES * (u64)PAGE_BYTES);
}

TEST(past_the_limit_the_kernel_overwrites)
{
	start(1, 80 * NS_PER_US, 0);
	analysis_ns = 200 * NS_PER_US;
	run_for(10 * NS_PER_SEC);
	assert_true(rings[0].overwritten);
	assert_in_range(most_held, BACKLOG_MOST_BYTES - PAGE_BYTES,
			BACKLOG_MOST_BYTES + PAGE_BYTES);
}

TEST(nothing_is_shed_once_recording_is_off)
{
	start(64, 80 * NS_PER_US, 400 * NS_PER_US);
	backlog_stop_shedding(backlog);
	run_for(2 * NS_PER_SEC);
	assert_true(most_held > BACKLOG_OVERLOAD_BYTES);
	assert_int_equal(rings[2].shed, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_load_that_can_be_analysed_is_all_analysed),
		cmocka_unit_test(in_overload_only_busy_unwatched_cpus_are_shed),
		cmocka_unit_test(a_watched_cpu_loses_nothing_among_512),
		cmocka_unit_test(past_the_limit_the_kernel_overwrites),
		cmocka_unit_test(nothing_is_shed_once_recording_is_off),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
