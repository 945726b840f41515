// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <corenoise/base/names.h>
#include <corenoise/input/input.h>

#include "noisy_run.h"

#define NO_LIMIT UNMEASURED
#define MEGABYTE 1000000

static const struct run_script short_run = {
	NS_PER_SEC, 200, 32768, 500 * NS_PER_MS, 700 * NS_PER_MS, 750 * NS_PER_MS,
};

static void reopen(const struct evidence *live, u64 limit, struct evidence *saved)
{
	struct strbuf bytes = { 0 };
	struct error err;

	pack_evidence(&bytes, live, limit);
	assert_true(bytes.len <= limit);
	if (open_packed(bytes.text, bytes.len, saved, &err))
		fail_msg("%s", err.text);
	strbuf_free(&bytes);
}

static void assert_same_report(const struct evidence *a, const struct evidence *b,
			       enum format format)
{
	char *first = render_evidence(a, format), *second = render_evidence(b, format);
	size_t at = 0;

	while (first[at] && first[at] == second[at])
		at++;
	if (first[at] != second[at])
		fail_msg("%s differs: %.200s\n---\n%.200s", format_names[format], first + at,
			 second + at);
	free(first);
	free(second);
}

TEST(a_capture_gives_the_live_report)
{
	struct evidence live, saved;

	noisy_run(&live, &short_run);
	live.moment_ns = run_episode_start(&short_run, 100);
	live.complete = false;
	live.smi_count = 0;
	reopen(&live, NO_LIMIT, &saved);
	assert_true(saved.measurement->causes.len >= 4);
	for (int format = 0; format < NR_FORMATS; format++)
		assert_same_report(&live, &saved, format);
	assert_int_equal(root_mode(saved.machine->after, "/proc/uptime"), 0444);
	assert_int_equal(root_mode(saved.machine->after, DERIVED "/sys/devices/pci0/driver.link"),
			 -1);
	evidence_free(&live);
	evidence_free(&saved);
}

/* A member that the tables lack would come back as zeroes. */
TEST(every_member_of_a_cause_and_a_core_survives)
{
	struct evidence live, saved;

	noisy_run(&live, &short_run);
	reopen(&live, NO_LIMIT, &saved);
	for (size_t i = 0; i < live.measurement->causes.len; i++) {
		const struct cause *a = live.measurement->causes.items[i];
		const struct cause *b = saved.measurement->causes.items[i];

		assert_memory_equal(&a->count, &b->count,
				    offsetof(struct cause, worst) - offsetof(struct cause, count));
		assert_ptr_equal(a->stack, b->stack);
		assert_int_equal(a->worst[0]->nr_spans, b->worst[0]->nr_spans);
	}
	assert_memory_equal(&live.measurement->cores.items->victim_ns,
			    &saved.measurement->cores.items->victim_ns,
			    offsetof(struct core, sources) - offsetof(struct core, victim_ns));
	evidence_free(&live);
	evidence_free(&saved);
}

TEST(every_kind_of_event_survives)
{
	const char *name = intern("tab\there = \\x41 \xff");
	const struct event_task task = { 77, "a\nb\\" };
	const struct event events[] = {
		{ .type = EVENT_LOST, .task.tid = NO_TID, .lost = { 5 } },
		{ .type = EVENT_SWITCH,
		  .task = task,
		  .sched_switch = { task, -1, 139, STATE_DEAD } },
		{ .type = EVENT_MIGRATE, .pid = 9, .wake = { task, 0, NO_CPU } },
		{ .type = EVENT_NEW_TASK, .flags = 31, .new_task = { task, true } },
		{ .type = EVENT_HARD_ENTRY, .cpu = MAX_CPUS - 1, .hard = { name, -1, HARD_OTHER } },
		{ .type = EVENT_HARD_EXIT, .hard = { NULL, 0, HARD_DEVICE } },
		{ .type = EVENT_SOFTIRQ_EXIT, .softirq = { SOFTIRQ_RCU } },
		{ .type = EVENT_TIMER_ENTRY, .call = { name, NULL, 0 } },
		{ .type = EVENT_IPI_SEND, .call = { name, intern(""), 0 } },
		{ .type = EVENT_WORK_QUEUE, .work = { 1, name, name, 3 } },
		{ .type = EVENT_TICK_STOP, .tick = { false, TICK_SCHED } },
		{ .type = EVENT_TLB_FLUSH, .tlb = { TLB_SEND_IPI } },
		{ .type = EVENT_NMI, .span = { 1, 2, name, -1 } },
		{ .type = EVENT_BLOCK_QUEUE, .block = { UNMEASURED, UINT32_MAX, true } },
		{ .type = EVENT_IDLE, .idle = { -1 } },
		{ .type = EVENT_STACK, .stack = { name } },
		{ .type = EVENT_GAP_BEGIN, .gap = { true } },
		{ .type = EVENT_NOISE_TOTALS, .totals = { 1, 2, 3, 4, 5, 6, 7, 8 } },
	};
	struct evidence live, saved;

	noisy_run(&live, &short_run);
	live.events->events.len = 0;
	array_for_each(event, events) {
		struct event *copy = memcpy(vec_push(&live.events->events), event, sizeof(*event));

		copy->time = RUN_CLOCK_START - 2 + (event - events);
	}
	reopen(&live, NO_LIMIT, &saved);
	assert_int_equal(saved.events->events.len, ARRAY_SIZE(events));
	assert_memory_equal(saved.events->events.items, live.events->events.items, sizeof(events));
	evidence_free(&live);
	evidence_free(&saved);
}

TEST(it_names_versions_and_holds_no_kernel_address)
{
	struct strbuf bytes = { 0 };
	struct evidence live;
	char *text;

	noisy_run(&live, &short_run);
	pack_evidence(&bytes, &live, NO_LIMIT);
	text = unpacked_text(&bytes);
	assert_true(starts_with(text, "manifest.json"));
	assert_true(contains(text, "\"kernel\":\t\"6.12.0\""));
	assert_true(contains(text, "\"bios_version\":\t\"2.19.1.0\""));
	assert_true(contains(text, "\"microcode\":\t\"0x2b000590\""));
	assert_true(contains(text, "\"i40e\":\t\"2.26.8.1\""));
	assert_true(contains(text, "\twork_start\twork=1\tfunction=vmstat_update\n"));
	assert_false(contains(text, label_printf("%llu", RUN_WORK_ADDRESS).text));
	assert_false(contains(text, "zzroot"));
	free(text);
	strbuf_free(&bytes);
	evidence_free(&live);
}

static void assert_fits(const struct run_script *script, u64 bytes)
{
	const struct episode *worst;
	struct evidence live, saved;

	noisy_run(&live, script);
	assert_true(capture_default_limit(script->window_ns) < bytes);
	reopen(&live, capture_default_limit(script->window_ns), &saved);
	assert_same_report(&live, &saved, FORMAT_JSON);
	assert_true(saved.events->events_dropped > 0);
	assert_true(saved.events->events.len > 30000);
	worst = saved.events->episodes.items->episode;
	assert_int_equal(worst->noise_ns, RUN_SPIKE_NS);
	assert_non_null(event_log_covering(saved.events,
					   (struct time_range){ worst->start_ns, worst->end_ns }));
	evidence_free(&live);
	evidence_free(&saved);
}

TEST(ten_noisy_seconds_take_under_a_megabyte)
{
	assert_fits(&(struct run_script){ 10 * NS_PER_SEC, 25000, 190000, 6 * NS_PER_SEC, 0, 0 },
		    MEGABYTE);
}

TEST(twelve_hours_take_under_ten_megabytes)
{
	assert_fits(&(struct run_script){ 43200 * NS_PER_SEC, 250000, BIT(20), NS_PER_SEC, 0, 0 },
		    10 * MEGABYTE);
}

TEST(totals_outrank_the_limit)
{
	struct strbuf bytes = { 0 };
	struct evidence live, saved;
	struct capture_summary summary;
	struct error err;

	noisy_run(&live, &short_run);
	summary = pack_evidence(&bytes, &live, 1000);
	assert_true(summary.bytes > 1000);
	assert_int_equal(summary.events, 0);
	assert_int_equal(summary.events_left_out, live.events->events.len);
	assert_int_equal(open_packed(bytes.text, bytes.len, &saved, &err), 0);
	assert_same_report(&live, &saved, FORMAT_JSON);
	assert_int_equal(saved.events->covered.len, 0);
	strbuf_free(&bytes);
	evidence_free(&live);
	evidence_free(&saved);
}

TEST(a_cut_or_changed_capture_is_refused_or_unharmed)
{
	struct strbuf bytes = { 0 };
	struct evidence live, saved;
	struct error err;
	u64 seed = 1;

	noisy_run(&live, &short_run);
	pack_evidence(&bytes, &live, NO_LIMIT);
	for (int round = 0; round < 100; round++) {
		size_t at = random_below(&seed, bytes.len - 20);
		char bit = BIT(random_below(&seed, 8));

		assert_int_equal(open_packed(bytes.text, at, &saved, &err), -1);
		assert_true(starts_with(err.text, "capture: "));
		evidence_free(&saved);
		bytes.text[at] ^= bit;
		if (!open_packed(bytes.text, bytes.len, &saved, &err))
			assert_same_report(&live, &saved, FORMAT_JSON);
		bytes.text[at] ^= bit;
		evidence_free(&saved);
	}
	strbuf_free(&bytes);
	evidence_free(&live);
}

TEST(fewer_cores_narrow_it_and_other_cores_are_refused)
{
	struct evidence run;
	struct error err;

	noisy_run(&run, &short_run);
	assert_int_equal(capture_refocus(&run, &(struct request){ .cpu_list = "1-2" }, &err), -1);
	assert_true(err.cannot_measure);
	assert_true(contains(err.text, "did not watch CPU 1"));
	assert_int_equal(capture_refocus(&run, &(struct request){ .cpu_list = "N" }, &err), 0);
	assert_int_equal(run.measurement->cores.len, 1);
	assert_int_equal(run.measurement->causes.len, 0);
	assert_int_equal(run.events->episodes.len, 0);
	assert_int_equal(run.focus.victims.len, 1);
	evidence_free(&run);
}

static int refocus_on(struct evidence *evidence, int pid, struct error *err)
{
	return capture_refocus(evidence, &(struct request){ .pids = { &pid, 1, 1 } }, err);
}

TEST(other_victims_need_all_the_events)
{
	struct run_script script = short_run;
	struct evidence run;
	struct error err;

	noisy_run(&run, &script);
	assert_int_equal(refocus_on(&run, RUN_INTRUDER, &err), 0);
	assert_int_equal(run.measurement->cores.items->victim.tid, RUN_INTRUDER);
	assert_in_range(run.measurement->cores.items->max_ns, 1, 60 * NS_PER_US);
	evidence_free(&run);

	script.max_events = 1024;
	noisy_run(&run, &script);
	assert_int_equal(refocus_on(&run, RUN_INTRUDER, &err), -1);
	assert_true(contains(err.text, "too few of its events"));
	assert_int_equal(refocus_on(&run, RUN_VICTIM, &err), 0);
	assert_int_equal(run.measurement->cores.items->max_ns, RUN_SPIKE_NS);
	evidence_free(&run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_capture_gives_the_live_report),
		cmocka_unit_test(every_member_of_a_cause_and_a_core_survives),
		cmocka_unit_test(every_kind_of_event_survives),
		cmocka_unit_test(it_names_versions_and_holds_no_kernel_address),
		cmocka_unit_test(ten_noisy_seconds_take_under_a_megabyte),
		cmocka_unit_test(twelve_hours_take_under_ten_megabytes),
		cmocka_unit_test(totals_outrank_the_limit),
		cmocka_unit_test(a_cut_or_changed_capture_is_refused_or_unharmed),
		cmocka_unit_test(fewer_cores_narrow_it_and_other_cores_are_refused),
		cmocka_unit_test(other_victims_need_all_the_events),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
