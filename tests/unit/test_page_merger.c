// SPDX-License-Identifier: GPL-2.0-only
#include "collected.h"
#include "fake_kernel.h"
#include "unit.h"

#define DATA_AT 16

static struct fake_kernel *kernel;
static struct decoder *decoder;
static struct page_merger *merger;
static collected events;

static void start(struct fake_style style, int cpus)
{
	struct cpuset all = { 0 };

	while (cpus--)
		cpuset_add(&all, cpus);
	kernel = fake_kernel_new(style);
	decoder = decoder_new(kernel->tep);
	merger = page_merger_new(decoder, &all, fake_page_source(kernel));
}

static void stop(void)
{
	page_merger_free(merger);
	decoder_free(decoder);
	fake_kernel_free(kernel);
	vec_free(&events);
}

static void log_at(int cpu, u64 time)
{
	struct fake_record record = fake_record(kernel, 1, 0, "softirq_raise|1");

	fake_log(kernel, cpu, time, &record);
}

/* "0@10 1@20:lost=5" */
static void assert_run(u64 until, const char *expected)
{
	struct event_sink sink = collect_into(&events);
	struct strbuf text = { 0 };

	events.len = 0;
	page_merger_run(merger, until, &sink);
	vec_for_each(event, &events) {
		strbuf_separate(&text, " ");
		strbuf_printf(&text, "%d@%llu", event->cpu, event->time);
		if (event->type == EVENT_LOST)
			strbuf_printf(&text, ":lost=%llu", event->lost.count);
	}
	assert_string_equal(strbuf_text(&text), expected);
	strbuf_free(&text);
}

TEST(any_number_of_cpus_merge_by_time)
{
	enum {
		EVENTS = 3000
	};

	for (u64 round = 0, seed = 1; round < 24; round++) {
		struct event_sink sink = collect_into(&events);
		int cpus = 1 + random_below(&seed, round % 2 ? 300 : 6);
		u64 times[EVENTS], now = 0;

		start((struct fake_style){ .big_endian = round & 2, .short_longs = round & 4 },
		      cpus);
		for (int i = 0; i < EVENTS; i++) {
			/* Some are long enough for a length of their own, some late enough for a
			 * time. */
			struct fake_record record =
				fake_record(kernel, i, 0, "irq_handler_entry|1|%*s",
					    (int)random_below(&seed, 150), "x");

			times[i] = now += 1 + random_below(&seed, i % 100 ? 1000 : BIT(33));
			fake_log(kernel, random_below(&seed, cpus), now, &record);
		}
		for (u64 step = 1; step <= 7; step++)
			page_merger_run(merger, now * step / 7, &sink);
		assert_int_equal(events.len, EVENTS);
		for (int i = 0; i < EVENTS; i++)
			assert_true(events.items[i].task.tid == i &&
				    events.items[i].time == times[i]);
		stop();
	}
}

TEST(a_cpu_without_pages_is_asked_again)
{
	start((struct fake_style){ 0 }, 2);
	log_at(0, 10);
	log_at(0, 30);
	assert_run(20, "0@10");
	log_at(1, 25);
	assert_run(30, "1@25 0@30");
	assert_run(~0ULL, "");
	stop();
}

TEST(losses_come_before_the_page_that_is_marked)
{
	for (int narrow = 0; narrow < 2; narrow++) {
		start((struct fake_style){ .short_longs = narrow, .big_endian = narrow }, 1);
		log_at(0, 10);
		fake_lose(kernel, 0, 20, 5);
		log_at(0, 20);
		fake_lose(kernel, 0, 30, 0);
		log_at(0, 30);
		/* This page opens with a time record, and the next is empty. */
		fake_lose(kernel, 0, 40, 7);
		log_at(0, 1000000000);
		fake_lose(kernel, 0, 1000000001, 9);
		assert_run(~0ULL, "0@10 0@20:lost=5 0@20 0@30:lost=0 0@30 0@1000000000:lost=7 "
				  "0@1000000000 0@1000000000:lost=9");
		stop();
	}
}

TEST(a_damaged_page_is_a_loss_and_the_next_is_read)
{
	static const struct {
		size_t at, size;
		u64 value;
	} damages[] = {
		{ 8, 8, FAKE_PAGE_SIZE },	       /* more data than a page holds */
		{ 8, 8, 18 },			       /* data that ends inside a header */
		{ DATA_AT, 4, 28 },		       /* a record longer than the data */
		{ DATA_AT, 8, 0xfffffffc0000003dULL }, /* padding that leads back to itself */
		{ DATA_AT, 8, 0 },		       /* a length too short to hold itself */
	};

	array_for_each(damage, damages) {
		start((struct fake_style){ 0 }, 1);
		log_at(0, 10);
		log_at(0, 11);
		fake_lose(kernel, 0, 20, 3);
		log_at(0, 20);
		fake_store(kernel, kernel->cpus.items->pages.text + damage->at, damage->size,
			   damage->value);
		assert_run(~0ULL, "0@20:lost=3 0@20");
		stop();
	}
}

TEST(a_discarded_record_is_skipped_and_a_malformed_one_is_lost)
{
	struct fake_record bad;

	start((struct fake_style){ 0 }, 1);
	bad = fake_record(kernel, 1, 0, "softirq_entry|99");
	log_at(0, 10);
	log_at(0, 11);
	fake_log(kernel, 0, 12, &bad);
	log_at(0, 13);
	/* The second record becomes padding of its own length and time. */
	fake_store(kernel, kernel->cpus.items->pages.text + DATA_AT + 16, 8,
		   12ULL << 32 | 1 << 5 | 29);
	assert_run(~0ULL, "0@10 0@13:lost=1 0@13");
	stop();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_number_of_cpus_merge_by_time),
		cmocka_unit_test(a_cpu_without_pages_is_asked_again),
		cmocka_unit_test(losses_come_before_the_page_that_is_marked),
		cmocka_unit_test(a_damaged_page_is_a_loss_and_the_next_is_read),
		cmocka_unit_test(a_discarded_record_is_skipped_and_a_malformed_one_is_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
