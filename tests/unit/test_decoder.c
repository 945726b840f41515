// SPDX-License-Identifier: GPL-2.0-only
/* Each test of a style runs on every layout of the same events. */
#include <event-parse.h>

#include <corenoise/base/names.h>
#include <corenoise/trace/symbols.h>

#include "collected.h"
#include "fake_kernel.h"
#include "trace/binary/record.h"
#include "unit.h"

static struct fake_style style;
static struct fake_kernel *kernel;
static struct decoder *decoder;
static collected events;

static int stop(void **state __unused)
{
	decoder_free(decoder);
	fake_kernel_free(kernel);
	vec_free(&events);
	return 0;
}

static int start(void **state __unused)
{
	kernel = fake_kernel_new(style);
	decoder = decoder_new(kernel->tep);
	return 0;
}

/* From an allocation of its exact size, so that the sanitizer sees any overrun. */
static bool accepts(const struct fake_record *record)
{
	event_run run = { 0 };
	void *copy = memcpy(xmalloc(record->size), record->bytes, record->size);
	bool accepted;

	events.len = 0;
	accepted = decoder_append(decoder, 3, 1000, (struct bytes){ copy, record->size }, &run);
	vec_for_each(event, &run)
		collect(&events, event);
	vec_free(&run);
	free(copy);
	return accepted;
}

static const struct event *decode(enum event_type type, const char *text)
{
	struct fake_record record = fake_record(kernel, 77, 0, "%s", text);

	assert_true(accepts(&record));
	assert_string_equal(event_type_name(events.items[0].type), event_type_name(type));
	return events.items;
}

static void assert_task(const struct event_task *task, int tid, const char *comm)
{
	char padded[COMM_LEN] = { 0 };

	memcpy(padded, comm, strlen(comm) + 1);
	assert_int_equal(task->tid, tid);
	assert_memory_equal(task->comm, padded, COMM_LEN);
}

TEST(the_header_gives_task_and_context)
{
	struct fake_record record =
		fake_record(kernel, 4194303, FAKE_HARDIRQ | 4, "softirq_raise|4");

	assert_true(accepts(&record));
	assert_int_equal(events.items->time, 1000);
	assert_int_equal(events.items->cpu, 3);
	assert_task(&events.items->task, 4194303, "");
	assert_int_equal(events.items->flags, FLAG_KNOWN | FLAG_HARDIRQ | FLAG_NEED_RESCHED);
	assert_int_equal(events.items->softirq.vector, SOFTIRQ_BLOCK);
	assert_task(&decode(EVENT_OTHER, "sched_stat_runtime|a|1|5")->task, 77, "");
	decode(EVENT_OTHER, "vector_alloc|1|2");
}

TEST(names_of_every_length_lose_what_follows_their_end)
{
	for (int len = 0; len <= COMM_LEN; len++) {
		struct label name = label_printf("%.*s", len, "abcdefghijklmnop");
		const struct event *event = decode(
			EVENT_WAKING, label_printf("sched_waking|%s|9|-1|2", name.text).text);

		name.text[COMM_LEN - 1] = '\0';
		assert_task(&event->wake.task, 9, name.text);
		assert_int_equal(event->wake.prio, -1);
		assert_int_equal(event->wake.target, 2);
	}
}

TEST(a_switch_in_each_encoding_of_its_state)
{
	static const struct {
		int bits;
		enum task_state state;
	} states[] = {
		/* Today's; RHEL 7's preemption; RHEL 8's R and S, which the analysis shifts back.
		 */
		{ 0, STATE_RUNNABLE },	   { 256, STATE_PREEMPTED }, { 128, STATE_BLOCKED },
		{ 1024, STATE_PREEMPTED }, { 1, STATE_SLEEPING },    { 2, STATE_BLOCKED },
	};

	array_for_each(known, states) {
		const struct event *event = decode(
			EVENT_SWITCH,
			label_printf("sched_switch|Feed|5|9|%d|kworker/3:1|6|120", known->bits)
				.text);

		assert_task(&event->task, 5, "Feed");
		assert_task(&event->sched_switch.next, 6, "kworker/3:1");
		assert_int_equal(event->sched_switch.prev_prio, 9);
		assert_int_equal(event->sched_switch.next_prio, 120);
		assert_int_equal(event->sched_switch.prev_state, known->state);
	}
	assert_int_equal(decode(EVENT_MIGRATE, "sched_migrate_task|a|1|120|2|7")->wake.target, 7);
}

TEST(a_new_task_is_announced_once)
{
	assert_task(&decode(EVENT_NEW_TASK, "sched_process_fork|sh|1|ls|8")->new_task.task, 8,
		    "ls");
	assert_true(decode(EVENT_NEW_TASK, "task_newtask|9|app|0x3d0f00")->new_task.is_thread);
	decode(EVENT_OTHER, "sched_process_fork|app|1|app|9");
	assert_false(decode(EVENT_NEW_TASK, "task_newtask|10|app|0x1200000")->new_task.is_thread);
}

static void assert_hard(enum event_type type, const char *text, const char *name, int irq,
			enum hard_kind kind)
{
	const struct event *event = decode(type, text);

	assert_ptr_equal(event->hard.name, intern(name));
	assert_int_equal(event->hard.irq, irq);
	assert_int_equal(event->hard.kind, kind);
}

TEST(handlers_vectors_and_arm64s_doubled_ipis)
{
	assert_hard(EVENT_HARD_ENTRY, "irq_handler_entry|47|ahci", "ahci", 47, HARD_DEVICE);
	assert_hard(EVENT_HARD_EXIT, "irq_handler_exit|47|1", NULL, 47, HARD_DEVICE);
	assert_hard(EVENT_HARD_EXIT, "call_function_single_exit|251", "call_function_single", -1,
		    HARD_CALL_FUNCTION);
	assert_hard(EVENT_HARD_ENTRY, "irq_handler_entry|11|arch_timer", "arch_timer", 11,
		    HARD_LOCAL_TIMER);
	assert_hard(EVENT_HARD_ENTRY, "irq_handler_entry|1|IPI", "IPI", 1, HARD_IPI_WRAPPER);
	assert_hard(EVENT_HARD_ENTRY, "ipi_entry|@Resched", "Rescheduling interrupts", -1,
		    HARD_RESCHEDULE);
	assert_hard(EVENT_HARD_EXIT, "ipi_exit|@CPU stop", "CPU stop interrupts", -1, HARD_OTHER);
	assert_hard(EVENT_HARD_ENTRY, "ipi_entry|0xc0ffee00", NULL, -1, HARD_OTHER);
}

TEST(a_mask_gives_an_event_for_each_target_and_counts_once)
{
	static const int targets[] = { 0, 33, 64, 127 };

	assert_null(decode(EVENT_IPI_SEND, "ipi_raise|5|@Resched")->call.function);
	assert_string_equal(decode(EVENT_IPI_SEND, "ipi_raise|5|@Function")->call.function,
			    "generic_smp_call_function_single_interrupt");
	decode(EVENT_IPI_SEND, "ipi_send_cpumask|0,33,64,127|@smp_call+0x2f|@ipi_mb");
	assert_int_equal(events.len, ARRAY_SIZE(targets));
	for (size_t i = 0; i < events.len; i++) {
		assert_int_equal(events.items[i].call.target, targets[i]);
		assert_int_equal(!!(events.items[i].flags & FLAG_SYNTHETIC), i > 0);
		assert_string_equal(events.items[i].call.function, "ipi_mb");
		assert_string_equal(events.items[i].call.callsite, "smp_call_function_many_cond");
	}
	decode(EVENT_OTHER, "ipi_send_cpumask||0|0");
	decode(EVENT_OTHER, "ipi_raise|5|@Resched");
	assert_int_equal(decode(EVENT_IPI_SEND, "ipi_send_cpu|6|0|0")->call.target, 6);
	assert_int_equal(decode(EVENT_CALL_QUEUE, "csd_queue_cpu|0|0|@ipi_mb|1")->call.target, 0);
}

static const char *function_at(const char *address)
{
	return decode(EVENT_CALL_ENTRY, label_printf("csd_function_entry|%s|0", address).text)
		->call.function;
}

TEST(functions_have_bare_names_or_none)
{
	for (int cached = 0; cached < 2; cached++) {
		assert_ptr_equal(function_at("@vmstat_update"), intern("vmstat_update"));
		assert_string_equal(function_at("@do_sync_core"), "do_sync_core");
		assert_null(function_at("0"));
		assert_null(function_at("0x1000"));
		/* As in a module that was loaded after the symbols were read. */
		assert_null(function_at("@last_function+0x200"));
	}
	assert_null(symbols_load(kernel->tep, "0000000000000000 T hidden\n"));
}

TEST(a_stack_leaves_out_the_tracer)
{
	const struct event *event = decode(
		EVENT_STACK, "kernel_stack|4|@trace_event+9,@event_trig+9,@smp_call+9,@sys_memb+9");

	assert_string_equal(event->stack.functions, "smp_call_function_many_cond < sys_membarrier");
	decode(EVENT_OTHER, "kernel_stack|100|0x10,0x20");
}

TEST(work_is_bound_or_not)
{
	const struct event *event =
		decode(EVENT_WORK_QUEUE, "workqueue_queue_work|0x40|@flush_to|events|8192|2");

	assert_int_equal(event->work.id, 0x40);
	assert_string_equal(event->work.function, "flush_to_ldisc");
	assert_string_equal(event->work.workqueue, "events");
	assert_int_equal(event->work.target, 2);
	event = decode(EVENT_WORK_QUEUE, "workqueue_queue_work|0x40|0|events_unbound|8192|-1");
	assert_int_equal(event->work.target, NO_CPU);
}

TEST(the_lesser_events)
{
	const struct event *event = decode(EVENT_BLOCK_QUEUE, "block_bio_queue|0x800010|77|8|FWS");

	assert_true(event->block.dev == 0x800010 && event->block.sector == 77 &&
		    event->block.write);
	assert_false(decode(EVENT_BLOCK_COMPLETE, "block_rq_complete|1|2|8|RA")->block.write);
	assert_int_equal(decode(EVENT_IDLE, "cpu_idle|4294967295|3")->idle.state, -1);
	assert_int_equal(decode(EVENT_TLB_FLUSH, "tlb_flush|1|0")->tlb.reason,
			 TLB_REMOTE_SHOOTDOWN);
	assert_int_equal(decode(EVENT_TICK_STOP, "tick_stop|0|16")->tick.dependency, TICK_RCU);
	event = decode(EVENT_NMI, "nmi_handler|@perf_event|2500|1");
	assert_string_equal(event->span.name, "perf_event_nmi_handler");
	assert_int_equal(event->span.duration, 2500);
}

TEST(the_osnoise_tracers_records)
{
	const struct event *event = decode(EVENT_IRQ_NOISE, "irq_noise|9000000000|584|ahci|47");

	assert_true(event->span.start == 9000000000 && event->span.duration == 584);
	assert_true(event->span.number == 47 && streq(event->span.name, "ahci"));
	assert_string_equal(decode(EVENT_SOFTIRQ_NOISE, "softirq_noise|1|2|3")->span.name,
			    "NET_RX");
	assert_task(&decode(EVENT_THREAD_NOISE, "thread_noise|make|1|2|40")->task, 40, "make");
	assert_int_equal(decode(EVENT_GAP, "sample_threshold|1|2|0")->span.number, 0);
	event = decode(EVENT_NOISE_TOTALS, "osnoise|190|1000000|9|18|0|1007|19|1");
	assert_true(event->totals.noise_us == 190 && event->totals.runtime_us == 1000000);
	assert_true(event->totals.hardware == 18 && event->totals.thread == 1);
	decode(EVENT_OTHER, "timerlat|1|0|12505");
	assert_int_equal(decode(EVENT_TIMER_LATENCY, "timerlat|1|1|30328")->span.duration, 30328);
}

TEST(malformed_records_are_refused_or_lose_their_strings)
{
	struct fake_record record = fake_record(kernel, 1, 0, "sched_switch|a|1|1|0|b|2|1");

	for (record.size -= 4; record.size; record.size--)
		assert_false(accepts(&record));
	record = fake_record(kernel, 1, 0, "softirq_entry|10");
	assert_false(accepts(&record));
	record = fake_record(kernel, 1, 0, "irq_handler_entry|5|a-long-name");
	record.size -= 4;
	assert_true(accepts(&record));
	assert_null(events.items->hard.name);
}

TEST(rhel7s_own_layouts)
{
	const struct event *event =
		decode(EVENT_WORK_QUEUE, "workqueue_queue_work|1|0|0x4141|5120|4294967295");

	assert_null(event->work.workqueue);
	assert_int_equal(event->work.target, NO_CPU);
	tep_set_cpus(kernel->tep, 8);
	assert_int_equal(decode(EVENT_WORK_QUEUE, "workqueue_queue_work|1|0|0|64|64")->work.target,
			 NO_CPU);
	assert_int_equal(decode(EVENT_WORK_QUEUE, "workqueue_queue_work|1|0|0|7|7")->work.target,
			 7);
	assert_null(decode(EVENT_WORK_END, "workqueue_execute_end|1")->work.function);
	assert_int_equal(decode(EVENT_WAKEUP, "sched_wakeup|a|1|120|1|6")->wake.target, 6);
	event = decode(EVENT_TICK_STOP, "tick_stop|0|more than 1 task in runqueue\n");
	assert_true(!event->tick.stopped && event->tick.dependency == TICK_SCHED);
	event = decode(EVENT_TICK_STOP, "tick_stop|1| ");
	assert_true(event->tick.stopped && !event->tick.dependency);
}

#define ON_A_KERNEL(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
	static const struct fake_style styles[] = {
		{ 0 },
		{ .long_header = true, .dynamic_comm = true },
		{ .big_endian = true },
		{ .short_longs = true },
		{ .big_endian = true, .short_longs = true },
	};
	const struct CMUnitTest each_style[] = {
		ON_A_KERNEL(the_header_gives_task_and_context),
		ON_A_KERNEL(names_of_every_length_lose_what_follows_their_end),
		ON_A_KERNEL(a_switch_in_each_encoding_of_its_state),
		ON_A_KERNEL(a_new_task_is_announced_once),
		ON_A_KERNEL(handlers_vectors_and_arm64s_doubled_ipis),
		ON_A_KERNEL(a_mask_gives_an_event_for_each_target_and_counts_once),
		ON_A_KERNEL(functions_have_bare_names_or_none),
		ON_A_KERNEL(a_stack_leaves_out_the_tracer),
		ON_A_KERNEL(work_is_bound_or_not),
		ON_A_KERNEL(the_lesser_events),
		ON_A_KERNEL(the_osnoise_tracers_records),
		ON_A_KERNEL(malformed_records_are_refused_or_lose_their_strings),
	};
	const struct CMUnitTest rhel7[] = { ON_A_KERNEL(rhel7s_own_layouts) };
	int failed = 0;

	array_for_each(next, styles) {
		style = *next;
		failed += cmocka_run_group_tests(each_style, NULL, NULL);
	}
	style = (struct fake_style){ .rhel7 = true };
	return failed + cmocka_run_group_tests(rhel7, NULL, NULL);
}
