// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <corenoise/base/names.h>
#include <corenoise/machine/markup.h>
#include <corenoise/trace/text_trace.h>

#define START "feed-41 [003] 7.000001: "

static struct event events[16];
static size_t count;
static struct text_tally tally;

static void keep(void *context __unused, const struct event *event)
{
	assert_true(count < ARRAY_SIZE(events));
	events[count++] = *event;
}

static void read_text(const char *text)
{
	struct text_trace *trace = text_trace_new((struct event_sink){ keep, NULL });
	char *copy = xstrdup(text), *lines = copy;
	size_t len;

	count = 0;
	for (char *rest; (rest = strsep(&lines, "\n"));) {
		while (rest) {
			const char *line = markup_next_line(&rest, &len);

			text_trace_line(trace, line, len);
		}
	}
	text_trace_finish(trace);
	tally = *text_trace_tally(trace);
	text_trace_free(trace);
	free(copy);
}

/* Each line of the spellings must give this event, in all that follows the common fields. */
#define SPELLINGS(spellings, ...) check_spellings(spellings, (struct event){ __VA_ARGS__ })

static void check_spellings(const char *spellings, struct event want)
{
	const size_t from = offsetof(struct event, lost);

	for (const char *at = spellings; *at; at += *at == '\n') {
		int len = strcspn(at, "\n");
		char *line = xasprintf(START "%.*s", len, at);

		read_text(line);
		if (count != 1 || tally.damaged || events[0].type != want.type ||
		    memcmp((char *)events + from, (char *)&want + from, sizeof(want) - from) != 0)
			fail_msg("misread: %s", line);
		free(line);
		at += len;
	}
}

TEST(every_layout_gives_task_cpu_time_and_flags)
{
	enum {
		KNOWN = FLAG_KNOWN,
		HARD = FLAG_HARDIRQ,
		SOFT = FLAG_SOFTIRQ,
		RESCHED = FLAG_NEED_RESCHED
	};
	static const struct {
		const char *line, *comm;
		int pid, flags;
	} layouts[] = {
		{ "   feed-41    [003]     7.000250: x: y", "feed", 0, 0 },
		{ "feed-41 [003] dNh. 7.000250: x: y", "feed", 0, KNOWN | HARD | RESCHED },
		{ "feed-41 [003] b.s1b 7.000250: x: y", "feed", 0, KNOWN | SOFT },
		{ "feed-41 [003] d.LH213 7.000250: x", "feed", 0, KNOWN | HARD | SOFT | RESCHED },
		{ "feed-41 [003] d.Z.. 7.000250000: x", "feed", 0, KNOWN | HARD },
		{ "feed-41 (   40) [003] .... 7.000250: x: y", "feed", 40, KNOWN },
		{ "<...>-41 (-------) [003] .l... 7.000250: x: y", "", 0, KNOWN | RESCHED },
		{ "feed-41      3d.h. 7000250us!: x: y", "feed", 0, KNOWN | HARD },
		{ "feed-41      3..... 7000250us : x: y", "feed", 0, KNOWN },
		{ "feed-41   3d.s1. 7.000250: x: y", "feed", 0, KNOWN | SOFT },
		{ "probe:       feed-41 [003] 7.000250: x: y", "feed", 0, 0 },
		{ "[  99.123456] feed-41 3.... 7000250us : x: y", "feed", 0, KNOWN },
		{ "feed 41 [003] 7.000250: sys:x: y", "feed", 0, 0 },
		{ "feed 40/41 [003] 7.000250: sys:x: y", "feed", 40, 0 },
		{ ":41 41 [003] 7.000250: sys:x: y", "", 0, 0 },
		{ "md 2/in:a-9[x-41 [003] 7.000250: x: y", "md 2/in:a-9[x", 0, 0 },
		{ "> >\tfeed-41\t[003]\t7.000250:\tx: y", "feed", 0, 0 },
		{ "<pre>&gt;&nbsp;feed-41 [003] <b>7.000250</b>: x: y<br>", "feed", 0, 0 },
	};

	array_for_each(layout, layouts) {
		read_text(layout->line);
		if (count != 1 || events->cpu != 3 || events->time != 7000250000 ||
		    events->task.tid != 41 || !streq(events->task.comm, layout->comm) ||
		    events->pid != layout->pid || events->flags != layout->flags)
			fail_msg("misread: %s", layout->line);
	}
}

TEST(scheduler_events)
{
	SPELLINGS(
		"sched_switch: prev_comm=feed prev_pid=41 prev_prio=9 prev_state=S ==> next_comm=a b:1 next_pid=6 next_prio=-1\n"
		"sched_switch: prev_comm=feed prev_pid=41 prev_prio=9 prev_state=0x1 next_comm=a b:1 next_pid=6 next_prio=4294967295\n"
		"sched:sched_switch: feed:41 [9] S ==> a b:1:6 [-1]\n"
		"   1 sched:sched_switch: feed:41 [9] S ==> a b:1:6 [-1]\n"
		"(+12) sched_switch: feed:41 [9] S ==> a b:1:6 [-1]\n"
		"sched_switch: task feed:41 [9] (S) ==> a b:1:6 [-1]\n"
		"41:  9:S ==> [003]     6: -1:R a b:1",
		.type = EVENT_SWITCH, .sched_switch = { { 6, "a b:1" }, 9, -1, STATE_SLEEPING });
	SPELLINGS("sched_wakeup: comm=risk pid=6 prio=120 target_cpu=012\n"
		  "sched_wakeup_new: comm=risk pid=6 prio=120 success=1 target_cpu=12\n"
		  "sched_wakeup: risk:6 [120] success=1 CPU:012\n"
		  "sched_wakeup: risk:6 [120]<CANT FIND FIELD success> CPU:012\n"
		  "sched_wakeup: task risk:6 [120] success=1 [012]\n"
		  "41:120:R   + [012]     6:120:S risk",
		  .type = EVENT_WAKEUP, .wake = { { 6, "risk" }, 120, 12 });
	SPELLINGS("sched_migrate_task: comm=risk pid=6 prio=120 orig_cpu=1 dest_cpu=2\n"
		  "sched_migrate_task: task risk:6 [120] from: 1  to: 2",
		  .type = EVENT_MIGRATE, .wake = { { 6, "risk" }, 120, 2 });
	SPELLINGS("task_newtask: pid=50 comm=feed clone_flags=3d0f00 oom_score_adj=0",
		  .type = EVENT_NEW_TASK, .new_task = { { 50, "feed" }, true });
	SPELLINGS("sched_process_fork: comm=feed pid=41 child_comm=feed child_pid=50",
		  .type = EVENT_NEW_TASK, .new_task = { { 50, "feed" }, false });
}

TEST(task_states)
{
	static const struct {
		const char *text;
		enum task_state state;
	} states[] = {
		{ "R", STATE_RUNNABLE },    { "0", STATE_RUNNABLE },  { "R+", STATE_PREEMPTED },
		{ "256", STATE_PREEMPTED }, { "D|K", STATE_BLOCKED }, { "I", STATE_BLOCKED },
		{ "Z", STATE_DEAD },
	};

	array_for_each(each, states) {
		read_text(label_printf(START "sched_switch: a:41 [1] %s ==> b:2 [1]", each->text)
				  .text);
		assert_int_equal(events->type, EVENT_SWITCH);
		assert_int_equal(events->sched_switch.prev_state, each->state);
	}
}

TEST(interrupt_events)
{
	SPELLINGS(
		"irq_handler_entry: irq=47 name=PCIe PME\nirq_handler_entry: irq=47 handler=PCIe PME",
		.type = EVENT_HARD_ENTRY, .hard = { intern("PCIe PME"), 47, HARD_DEVICE });
	SPELLINGS("irq_handler_exit: irq=47 ret=handled", .type = EVENT_HARD_EXIT, .hard.irq = 47);
	SPELLINGS("irq_vectors:local_timer_exit: vector=236", .type = EVENT_HARD_EXIT,
		  .hard = { intern("local_timer"), -1, HARD_LOCAL_TIMER });
	SPELLINGS("ipi_entry: (Rescheduling interrupts)\nipi_entry: reason=Rescheduling interrupts",
		  .type = EVENT_HARD_ENTRY,
		  .hard = { intern("Rescheduling interrupts"), -1, HARD_RESCHEDULE });
	SPELLINGS("ipi_exit: (ffff800008123456)", .type = EVENT_HARD_EXIT,
		  .hard = { NULL, -1, HARD_OTHER });
	SPELLINGS("softirq_entry: vec=4 [action=BLOCK]\nsoftirq_entry: vec=4\n"
		  "softirq_entry: softirq=4 action=BLOCK",
		  .type = EVENT_SOFTIRQ_ENTRY, .softirq.vector = SOFTIRQ_BLOCK);
	SPELLINGS("tick_stop: success=0 dependency=SCHED\ntick_stop: success=0 dependency=4\n"
		  "tick_stop: success=no msg=more than 1 task in runqueue",
		  .type = EVENT_TICK_STOP, .tick.dependency = TICK_SCHED);
	SPELLINGS("tlb_flush: pages:-1 reason:remote shootdown (1)\ntlb_flush: reason=1 pages=-1\n"
		  "tlb_flush: pages=-1 reason=remote shootdown (1)",
		  .type = EVENT_TLB_FLUSH, .tlb.reason = TLB_REMOTE_SHOOTDOWN);
	SPELLINGS("nmi_handler: wd_nmi() delta_ns: 900 handled: 1\n"
		  "nmi_handler: handler=wd_nmi delta_ns=900 handled=1",
		  .type = EVENT_NMI, .span = { 0, 900, intern("wd_nmi"), 1 });
}

TEST(names_that_look_like_markup_are_kept)
{
	SPELLINGS("irq_handler_entry:\tirq=4 name=<b>a</b> &amp; \033[2J", .type = EVENT_HARD_ENTRY,
		  .hard = { intern("<b>a</b> &amp; \033[2J"), 4, HARD_DEVICE });
	SPELLINGS("irq_handler_entry: irq=4 name=<b>a</b> &amp; b<br>\n"
		  "\033[01;31m\033[Kirq_handler\033[m\033[K_entry: irq=4 name=a & b",
		  .type = EVENT_HARD_ENTRY, .hard = { intern("a & b"), 4, HARD_DEVICE });
}

TEST(functions_are_bare_and_never_addresses)
{
	SPELLINGS("hrtimer_expire_entry: hrtimer=00000000aa11bb22 function=face [kvm] now=5\n"
		  "hrtimer_expire_entry: hrtimer=0xffff8800aa11bb22 now=5 function=face/0x0",
		  .type = EVENT_TIMER_ENTRY, .call = { intern("face"), NULL, NO_CPU });
	SPELLINGS("timer_expire_entry: timer=0xffff8800aa11bb22 function=face.isra.0 now=5",
		  .type = EVENT_TIMER_ENTRY,
		  .call = { intern("face"), NULL, NO_CPU, .timer = 0xffff8800aa11bb22 });
	SPELLINGS(
		"timer_start: timer=00000000aa11bb22 function=face expires=7 [timeout=2] cpu=1 idx=3 flags=",
		.type = EVENT_TIMER_START,
		.call = { intern("face"), NULL, NO_CPU, .timer = 0xaa11bb22 });
	SPELLINGS("csd_function_entry: func=0xffffffff81001000, csd=(nil)\n"
		  "csd_function_entry: func=ffffffff81001000 csd=0",
		  .type = EVENT_CALL_ENTRY, .call.target = NO_CPU);
	SPELLINGS(
		"csd_queue_cpu: cpu=5 callsite=kick+0x1e/0x30 [mod] func=drain csd=00000000aa11bb22",
		.type = EVENT_CALL_QUEUE, .call = { intern("drain"), intern("kick"), 5 });
	SPELLINGS("ipi_send_cpu: cpu=5 callsite=kick+0x1e/0x30 callback=0x0",
		  .type = EVENT_IPI_SEND, .call = { NULL, intern("kick"), 5 });
}

TEST(a_mask_gives_one_event_for_each_cpu)
{
	static const char *const lines[] = {
		START "ipi_send_cpumask: cpumask=00000002,00000006 callsite=a callback=b",
		START "ipi_send_cpumask: cpumask=1-2,33 callsite=a callback=b",
		START "ipi_send_cpumask: cpumask=ARRAY[06, 00, 00, 00, 02] callsite=a callback=b",
		START "ipi_raise: target_mask=00000002,00000006 (Function call interrupts)",
	};

	array_for_each(line, lines) {
		read_text(*line);
		assert_int_equal(count, 3);
		assert_int_equal(tally.events, 1);
		assert_true(events[0].call.target == 1 && !(events[0].flags & FLAG_SYNTHETIC));
		assert_true(events[2].call.target == 33 && events[2].flags & FLAG_SYNTHETIC);
	}
}

TEST(work_and_disk_events)
{
	SPELLINGS(
		"workqueue_queue_work: work struct=00000000000000ab function=f workqueue=io wq req_cpu=256 cpu=2\n"
		"workqueue_queue_work: work=0xab function=f workqueue=io wq req_cpu=2 cpu=2",
		.type = EVENT_WORK_QUEUE, .work = { 0xab, intern("f"), intern("io wq"), 2 });
	SPELLINGS(
		"workqueue_queue_work: work struct=0xab function=f workqueue=0xffff880011223344 req_cpu=256 cpu=-1\n"
		"workqueue_queue_work: work struct=0xab function=f workqueue=ffff880011223344 req_cpu=256 cpu=4294967295\n"
		"workqueue_queue_work: work struct=0xab function=f workqueue=ffff880011223344 req_cpu=256 cpu=256",
		.type = EVENT_WORK_QUEUE, .work = { 0xab, intern("f"), NULL, NO_CPU });
	SPELLINGS("workqueue_execute_start: work struct 0xab: function f\n"
		  "workqueue_execute_start: work=0xab function=f",
		  .type = EVENT_WORK_START, .work = { 0xab, intern("f"), NULL, NO_CPU });
	SPELLINGS("workqueue_execute_end: work struct 00000000000000ab", .type = EVENT_WORK_END,
		  .work = { 0xab, NULL, NULL, NO_CPU });
	SPELLINGS("block_rq_issue: 8,16 WS 4096 () 1234 + 8 be,0,4 [fio]\n"
		  "block_rq_issue: 8,16 FWS 0 (2a 00 01) 1234 + 8 [fio]\n"
		  "block_rq_issue: dev=8388624 sector=1234 nr_sector=8 bytes=4096 rwbs=W comm=fio",
		  .type = EVENT_BLOCK_ISSUE, .block = { 1234, 8 << 20 | 16, true });
	SPELLINGS("block_bio_queue: 8,0 RA 99 + 8 [Worker]", .type = EVENT_BLOCK_QUEUE,
		  .block = { 99, 8 << 20, false });
	SPELLINGS("cpu_idle: state=4294967295 cpu_id=3", .type = EVENT_IDLE, .idle.state = -1);
}

TEST(osnoise_and_timerlat_events)
{
	SPELLINGS("irq_noise: nic[0:3b]:61 start 6.000000100 duration 2300 ns\n"
		  "irq_noise: start=6000000100 duration=2300 desc=nic[0:3b] vector=61",
		  .type = EVENT_IRQ_NOISE, .span = { 6000000100, 2300, intern("nic[0:3b]"), 61 });
	SPELLINGS("softirq_noise:   NET_RX:3 start 6.000000100 duration 5 ns\n"
		  "softirq_noise: start=6000000100 duration=5 vector=3",
		  .type = EVENT_SOFTIRQ_NOISE, .span = { 6000000100, 5, intern("NET_RX"), 3 });
	SPELLINGS("thread_noise:  kworker/3:1:77 start 6.000000100 duration 5 ns\n"
		  "thread_noise: comm=kworker/3:1 start=6000000100 duration=5 pid=77",
		  .type = EVENT_THREAD_NOISE, .span = { 6000000100, 5, NULL, -1 });
	assert_int_equal(events->task.tid, 77);
	assert_string_equal(events->task.comm, "kworker/3:1");
	SPELLINGS("sample_threshold: start 6.000000100 duration 5 ns interference 2\n"
		  "sample_threshold: start 6.000000100 duration 5 ns interferences 2\n"
		  "sample_threshold: start=6000000100 duration=5 interference=2",
		  .type = EVENT_GAP, .span = { 6000000100, 5, NULL, 2 });
	SPELLINGS(
		"900000   70  99.99222   8   1   2   3   4   5\n"
		"osnoise: noise=70 runtime=900000 max_sample=8 hw_count=1 nmi_count=2 irq_count=3 softirq_count=4 thread_count=5",
		.type = EVENT_NOISE_TOTALS, .totals = { 900000, 70, 8, 1, 2, 3, 4, 5 });
	SPELLINGS("#12    context thread timer_latency   4400 ns\n"
		  "timerlat: seq:12\tcontext:1\ttimer_latency:4400",
		  .type = EVENT_TIMER_LATENCY, .span = { 0, 4400, NULL, -1 });
	SPELLINGS("#12    context    irq timer_latency   1100 ns", .type = EVENT_OTHER);
}

TEST(frames_and_wrapped_tails_join_their_event)
{
	read_text(START "<stack trace>\n => trace_event_raw_event_x\n => queue_it\n"
			"=> 0xffffffffc0001000\n=> do_it (ffffffff81000000)\n" START
			"sched_switch: prev_comm=feed prev_pid=41\n"
			"> prev_prio=9 prev_state=R ==> next_comm=risk\n> next_pid=6 next_prio=9");
	assert_int_equal(count, 2);
	assert_string_equal(events[0].stack.functions, "queue_it < do_it");
	assert_int_equal(events[1].sched_switch.next.tid, 6);
	assert_int_equal(tally.damaged, 0);
}

TEST(a_name_cut_by_the_latency_layout_is_restored)
{
	read_text("feed-41 3d... 1us : sched_switch: feed:41 [1] R ==> ksoftirqd/3:9 [1]\n"
		  "ksoftirq-9 3..s. 2us : softirq_entry: vec=1");
	assert_string_equal(events[1].task.comm, "ksoftirqd/3");
}

TEST(losses_are_dated_by_the_next_event)
{
	read_text(START
		  "x\nCPU:3 [LOST 70 EVENTS]\nCPU:1 [EVENTS DROPPED]\nfeed-41 [001] 8.000000: x");
	assert_int_equal(count, 4);
	assert_true(events[1].type == EVENT_LOST && events[1].lost.count == 70);
	assert_true(events[2].cpu == 1 && !events[2].lost.count && events[2].time == 8000000000);
	assert_int_equal(tally.events, 2);
}

TEST(other_lines_count_only_between_events)
{
	read_text("Hello,\n...\n# entries-in-buffer/entries-written: 2/12   #P:4\n" START "x\n\n"
		  ". . .\nSee here.\n" START "softirq_entry: vec=99\nfeed-4 [003] 7.0#\n" START
		  "x\n...\nRegards");
	assert_int_equal(tally.events, 3);
	assert_int_equal(events[1].type, EVENT_OTHER);
	assert_int_equal(tally.damaged, 2);
	assert_int_equal(tally.elisions, 1);
	assert_int_equal(tally.other_lines, 1);
	assert_int_equal(tally.overwritten, 10);
}

TEST(a_damaged_time_does_not_move_its_neighbours)
{
	read_text("a-1 [000] 7.000001: x\na-1 [000] 97.000002: x\na-1 [000] 7.000003: x\n"
		  "a-1 [000] 2.000004: x\na-1 [000] 7.000005: x");
	assert_true(events[1].time == 7000001000 && events[2].time == 7000003000);
	assert_true(events[3].time == 7000003000 && events[4].time == 7000005000);
	assert_int_equal(tally.damaged + tally.backwards, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_layout_gives_task_cpu_time_and_flags),
		cmocka_unit_test(scheduler_events),
		cmocka_unit_test(task_states),
		cmocka_unit_test(interrupt_events),
		cmocka_unit_test(names_that_look_like_markup_are_kept),
		cmocka_unit_test(functions_are_bare_and_never_addresses),
		cmocka_unit_test(a_mask_gives_one_event_for_each_cpu),
		cmocka_unit_test(work_and_disk_events),
		cmocka_unit_test(osnoise_and_timerlat_events),
		cmocka_unit_test(frames_and_wrapped_tails_join_their_event),
		cmocka_unit_test(a_name_cut_by_the_latency_layout_is_restored),
		cmocka_unit_test(losses_are_dated_by_the_next_event),
		cmocka_unit_test(other_lines_count_only_between_events),
		cmocka_unit_test(a_damaged_time_does_not_move_its_neighbours),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
