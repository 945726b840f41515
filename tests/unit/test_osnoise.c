// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/duration.h>
#include <corenoise/base/names.h>
#include <corenoise/trace/osnoise.h>

#include "collected.h"
#include "unit.h"

/* The tests' times count from here. */
#define EPOCH (100 * NS_PER_SEC)
#define HANDLERS (BIT(EVENT_IRQ_NOISE) | BIT(EVENT_SOFTIRQ_NOISE))
#define WORKLOAD (HANDLERS | BIT(EVENT_THREAD_NOISE) | BIT(EVENT_GAP))
#define SAMPLER 50

static struct osnoise_stage *stage;
static struct trace_facts facts;
static collected events;
static size_t given;
static s64 clock_offset; /* of the records' starts */

static void start(u64 types)
{
	facts = (struct trace_facts){ .types = types };
	given = clock_offset = 0;
	stage = osnoise_stage_new(&facts, collect_into(&events));
}

static int stop(void **state __unused)
{
	osnoise_stage_free(stage);
	stage = NULL;
	vec_free(&events);
	return 0;
}

static void give(struct event event)
{
	struct event_sink sink = osnoise_stage_sink(stage);

	event.time += EPOCH;
	given++;
	sink_put(&sink, &event);
}

static void plain(enum event_type type, u64 time, int cpu, int tid, u8 flags)
{
	give((struct event){
		.type = type, .time = time, .cpu = cpu, .task.tid = tid, .flags = flags });
}

static void record(enum event_type type, u64 time, int tid, u64 from, u64 duration)
{
	give((struct event){
		.type = type,
		.time = time,
		.task.tid = tid,
		.span = { type == EVENT_TIMER_LATENCY ? 0 : EPOCH + from + clock_offset, duration,
			  intern("local_timer"), type == EVENT_IRQ_NOISE ? 236 : SOFTIRQ_BLOCK } });
}

/* Every event that went in is counted once, and each CPU's come out in order. */
static void finish(void)
{
	u64 last[2] = { 0 };
	size_t counted = 0;

	osnoise_stage_flush(stage, ~0ULL);
	vec_for_each(event, &events) {
		assert_true(event->time >= last[event->cpu]);
		last[event->cpu] = event->time;
		counted += !(event->flags & FLAG_SYNTHETIC);
	}
	assert_int_equal(counted, given);
}

/* Of CPU 0: "hard_entry@10 switch@20:50R>7" */
static void assert_output(const char *expected)
{
	struct strbuf text = { 0 };

	finish();
	vec_for_each(event, &events) {
		if (event->cpu)
			continue;
		strbuf_separate(&text, " ");
		strbuf_printf(&text, "%s@%lld", event_type_name(event->type), event->time - EPOCH);
		if (event->type == EVENT_SWITCH)
			strbuf_printf(&text, ":%d%c>%d", event->task.tid,
				      "RPSDX"[event->sched_switch.prev_state],
				      event -> sched_switch.next.tid);
	}
	assert_string_equal(strbuf_text(&text), expected);
	strbuf_free(&text);
}

TEST(net_durations_grow_by_what_nested_in_them)
{
	start(WORKLOAD);
	record(EVENT_IRQ_NOISE, 3000, SAMPLER, 1200, 2100);
	record(EVENT_IRQ_NOISE, 6000, SAMPLER, 5000, 700);
	record(EVENT_SOFTIRQ_NOISE, 9000, SAMPLER, 3500, 4600);
	record(EVENT_IRQ_NOISE, 13000, 7, 12000, 900);
	record(EVENT_THREAD_NOISE, 20000, 7, 9500, 10000);
	record(EVENT_GAP, 21000, SAMPLER, 1000, 19900);
	assert_output("gap_begin@1000 hard_entry@1200 hard_exit@3300 softirq_entry@3500 "
		      "hard_entry@5000 hard_exit@5700 softirq_exit@8800 switch@9500:50R>7 "
		      "hard_entry@12000 hard_exit@12900 switch@20400:7S>50 gap_end@20900");
	assert_true(events.items[1].hard.irq == -1 &&
		    events.items[1].hard.kind == HARD_LOCAL_TIMER);
	assert_true(trace_has(&facts, EVENT_SWITCH) && trace_has(&facts, EVENT_GAP_BEGIN));
	assert_true(facts.sees_ticks);
}

TEST(rounded_events_stay_inside_their_handler)
{
	start(HANDLERS);
	plain(EVENT_PAGE_FAULT, 1000, 0, 7, 0);
	plain(EVENT_TIMER_ENTRY, 1000, 0, 7, FLAG_HARDIRQ);
	plain(EVENT_TIMER_EXIT, 3000, 0, 7, FLAG_HARDIRQ);
	record(EVENT_IRQ_NOISE, 3000, 7, 1300, 1400);
	assert_output(
		"page_fault@1000 hard_entry@1300 timer_entry@1300 timer_exit@2700 hard_exit@2700");
}

TEST(a_record_that_is_logged_late_is_no_step_of_the_clock)
{
	start(HANDLERS);
	record(EVENT_IRQ_NOISE, 2000, 7, 1000, 1000);
	record(EVENT_IRQ_NOISE, 2300000, 7, 1500000, 5000);
	assert_output("hard_entry@1000 hard_exit@2000 hard_entry@1500000 hard_exit@1505000");
}

TEST(ordinary_events_do_the_timing_unless_told_otherwise)
{
	for (int told = 0; told < 2; told++) {
		struct cpuset first = cpuset_of(0);

		start(HANDLERS | BIT(EVENT_SOFTIRQ_ENTRY) | BIT(EVENT_THREAD_NOISE) |
		      BIT(EVENT_SWITCH));
		if (told)
			osnoise_stage_time(stage, &first);
		plain(EVENT_SOFTIRQ_ENTRY, 100, 0, 7, 0);
		plain(EVENT_SOFTIRQ_ENTRY, 150, 1, 8, 0);
		plain(EVENT_SOFTIRQ_EXIT, 500, 0, 7, 0);
		record(EVENT_SOFTIRQ_NOISE, 520, 7, 110, 400);
		record(EVENT_THREAD_NOISE, 900, 7, 10, 490);
		assert_output(
			told ? "other@100 softirq_entry@110 other@500 softirq_exit@510 other@900"
			     : "softirq_entry@100 softirq_exit@500 other@520 other@900");
		assert_int_equal(events.items[1 + told].type, EVENT_SOFTIRQ_ENTRY);
		stop(NULL);
	}
}

TEST(a_passive_trace_switches_from_one_thread_to_the_next)
{
	start(HANDLERS | BIT(EVENT_THREAD_NOISE));
	plain(EVENT_OTHER, 4000, 0, 7, FLAG_NEED_RESCHED);
	record(EVENT_THREAD_NOISE, 5000, 7, 1000, 3900);
	record(EVENT_THREAD_NOISE, 12000, 8, 5100, 7154);
	record(EVENT_IRQ_NOISE, 31000, 7, 30000, 800);
	record(EVENT_THREAD_NOISE, 40000, 7, 12400, 26700);
	assert_output("other@4000 switch@5100:7R>8 switch@12254:8S>7 hard_entry@30000 "
		      "hard_exit@30800 other@39900");
}

TEST(timerlats_latency_is_a_gap_from_the_timer_to_the_thread)
{
	start(HANDLERS | BIT(EVENT_THREAD_NOISE) | BIT(EVENT_TIMER_LATENCY));
	record(EVENT_IRQ_NOISE, 22000, 7, 10000, 12000);
	record(EVENT_THREAD_NOISE, 27000, 7, 10400, 4800);
	record(EVENT_TIMER_LATENCY, 28000, SAMPLER, 0, 25000);
	assert_output("gap_begin@3000 hard_entry@10000 hard_exit@22000 switch@22000:50R>7 "
		      "switch@26800:7S>50 gap_end@28000");
	assert_true(events.items[0].gap.wakeup && events.items[0].task.tid == SAMPLER);
	assert_int_equal(events.items[1].task.tid, SAMPLER);
}

TEST(one_nmi_is_one_event_with_its_handlers_name)
{
	start(HANDLERS);
	give((struct event){
		.type = EVENT_NMI, .time = 2500, .span = { 0, 900, intern("perf"), -1 } });
	record(EVENT_NMI, 3000, 7, 1000, 1900);
	record(EVENT_IRQ_NOISE, 4000, 7, 500, 1500);
	assert_output("hard_entry@500 other@2500 nmi@2900 hard_exit@3900");
	assert_string_equal(events.items[2].span.name, "perf");
}

TEST(a_spinners_gaps_may_come_early_or_late)
{
	start(BIT(EVENT_GAP) | BIT(EVENT_HARD_ENTRY));
	plain(EVENT_HARD_ENTRY, 1200, 0, SAMPLER, 0);
	plain(EVENT_HARD_EXIT, 1800, 0, SAMPLER, 0);
	record(EVENT_GAP, 2000, SAMPLER, 1000, 1000);
	record(EVENT_GAP, 9000, SAMPLER, 7000, 2000);
	plain(EVENT_HARD_ENTRY, 7000, 0, SAMPLER, 0);
	plain(EVENT_HARD_EXIT, 9000, 0, SAMPLER, 0);
	assert_output("gap_begin@1000 hard_entry@1200 hard_exit@1800 gap_end@2000 "
		      "gap_begin@7000 hard_entry@7000 hard_exit@9000 gap_end@9000");
}

TEST(a_long_gap_outlasts_the_hold_and_a_flood_from_other_cpus)
{
	enum {
		FLOOD = 200000
	};

	start(BIT(EVENT_GAP));
	record(EVENT_GAP, 200, SAMPLER, 100, 100);
	plain(EVENT_OTHER, 5000, 0, 7, 0);
	for (u64 i = 1; i <= FLOOD; i++)
		plain(EVENT_OTHER, i * 10000, 1, 8, 0);
	assert_true(events.len > FLOOD / 2);
	osnoise_stage_advance(stage, EPOCH + 3 * NS_PER_SEC);
	assert_int_equal(events.len, 2 + FLOOD);
	record(EVENT_GAP, 3000000000, SAMPLER, 4000, 2999996000);
	assert_output("gap_begin@100 gap_end@200 gap_begin@4000 other@5000 gap_end@3000000000");
}

TEST(a_trace_without_records_is_not_held_back)
{
	start(BIT(EVENT_SWITCH));
	plain(EVENT_OTHER, 5000, 0, 7, 0);
	assert_int_equal(events.len, 1);
	record(EVENT_GAP, 6000, SAMPLER, 4000, 2000);
	assert_output("other@5000 gap_begin@5000 gap_end@6000");
}

struct timeline {
	u64 seed, now;
	u64 net[3]; /* by depth: threads, softirqs, IRQs */
};

/* Logs one interruption, with others inside it, at times rounded as in a text trace. */
static void interrupt(struct timeline *line, int depth)
{
	static const enum event_type types[] = { EVENT_THREAD_NOISE, EVENT_SOFTIRQ_NOISE,
						 EVENT_IRQ_NOISE };
	u64 from = line->now, net = 0, stretch;

	for (int inner = depth < 2 ? random_below(&line->seed, 3) : 0; inner >= 0; inner--) {
		net += stretch = 1 + random_below(&line->seed, depth ? 5000 : 3000000);
		line->now += stretch;
		if (inner)
			interrupt(line, depth + 1 + random_below(&line->seed, 2 - depth));
	}
	line->net[depth] += net;
	record(types[depth], (line->now + 500) / 1000 * 1000, 7, from, net);
}

/* The time for which each depth was the innermost. */
static void add_up(u64 net[3])
{
	bool open[3] = { 0 };
	u64 last = 0;

	vec_for_each(event, &events) {
		if (open[0] || open[1] || open[2])
			net[open[2] ? 2 : open[1]] += event->time - last;
		last = event->time;
		if (event->type == EVENT_SWITCH)
			open[0] = event->task.tid == SAMPLER;
		else if (event->type == EVENT_SOFTIRQ_ENTRY || event->type == EVENT_SOFTIRQ_EXIT)
			open[1] = event->type == EVENT_SOFTIRQ_ENTRY;
		else if (event->type == EVENT_HARD_ENTRY || event->type == EVENT_HARD_EXIT)
			open[2] = event->type == EVENT_HARD_ENTRY;
	}
}

TEST(any_nesting_on_any_clock_comes_back_to_the_nanosecond)
{
	static const s64 offsets[] = { 0, 300000, -7 * (s64)NS_PER_SEC };

	for (u64 seed = 0; seed < 60; seed++) {
		struct timeline line = { .seed = seed };
		u64 net[3] = { 0 };

		start(WORKLOAD);
		clock_offset = offsets[seed % ARRAY_SIZE(offsets)];
		for (int gap = 0; gap < 100; gap++) {
			u64 from = line.now += 5000 + random_below(&line.seed, 2000000);

			for (int parts = random_below(&line.seed, 4); parts--;) {
				line.now += 100;
				interrupt(&line, random_below(&line.seed, 3));
			}
			line.now += 100;
			record(EVENT_GAP, (line.now + 500) / 1000 * 1000, SAMPLER, from,
			       line.now - from);
		}
		finish();
		add_up(net);
		/* Between two clocks, each new reading of their offset brings its rounding. */
		for (int depth = 0; depth < 3; depth++)
			assert_in_range(net[depth], line.net[depth],
					line.net[depth] + (clock_offset && depth < 2 ? 100000 : 0));
		assert_true(events.items[events.len - 1].time + 3000 - (EPOCH + line.now) < 6000);
		stop(NULL);
	}
}

#define WITH_A_STAGE(test) cmocka_unit_test_teardown(test, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_A_STAGE(net_durations_grow_by_what_nested_in_them),
		WITH_A_STAGE(rounded_events_stay_inside_their_handler),
		WITH_A_STAGE(a_record_that_is_logged_late_is_no_step_of_the_clock),
		WITH_A_STAGE(ordinary_events_do_the_timing_unless_told_otherwise),
		WITH_A_STAGE(a_passive_trace_switches_from_one_thread_to_the_next),
		WITH_A_STAGE(timerlats_latency_is_a_gap_from_the_timer_to_the_thread),
		WITH_A_STAGE(one_nmi_is_one_event_with_its_handlers_name),
		WITH_A_STAGE(a_spinners_gaps_may_come_early_or_late),
		WITH_A_STAGE(a_long_gap_outlasts_the_hold_and_a_flood_from_other_cpus),
		WITH_A_STAGE(a_trace_without_records_is_not_held_back),
		WITH_A_STAGE(any_nesting_on_any_clock_comes_back_to_the_nanosecond),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
