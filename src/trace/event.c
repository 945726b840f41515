// SPDX-License-Identifier: GPL-2.0-only
/* The table of event types, and the encodings that all sources of events share. */
#include <corenoise/base/names.h>
#include <corenoise/trace/event_types.h>

static const char *const softirq_names[NR_SOFTIRQS] = {
	"HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
	"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU",
};
static const char *const state_names[] = { "runnable", "preempted", "sleeping", "blocked",
					   "dead",     "stopped",   "traced" };
static const char *const hard_kind_names[] = {
	"device", "local_timer", "reschedule", "call_function", "irq_work", "ipi_wrapper", "other",
};
static const char *const stall_kind_names[] = { "spins", "irqs_off", "preempt_off" };

/* clang-format off */
#define OF(member) (((struct event *)NULL)->member)
#define MEMBER(name, member, ...) \
	{ name, offsetof(struct event, member), sizeof(OF(member)), __VA_ARGS__ }
/* Any value of its C type. A pointer does not compile. */
#define NUMBER(name, member, ...) MEMBER(name, member, \
	.holds = _Generic(OF(member), bool: HOLDS_BOOL, s16: HOLDS_SIGNED, s32: HOLDS_SIGNED, \
			  u8: HOLDS_UNSIGNED, u32: HOLDS_UNSIGNED, u64: HOLDS_UNSIGNED), \
	.min = _Generic(OF(member), s16: INT16_MIN, s32: INT32_MIN, default: 0), \
	.max = _Generic(OF(member), s16: INT16_MAX, s32: INT32_MAX, default: (typeof(OF(member)))-1), \
	__VA_ARGS__)
#define INDEX(name, member, limit) \
	MEMBER(name, member, .holds = HOLDS_SIGNED, .max = (limit) - 1, .absent = -1)
#define ENUM(name, member, list, ...) \
	MEMBER(name, member, .holds = HOLDS_ENUM, .max = ARRAY_SIZE(list) - 1, .names = list, __VA_ARGS__)
#define NAME(name, member, content) MEMBER(name, member, .holds = HOLDS_##content)
#define HANDLER(name, member, irq) \
	MEMBER(name, member, .holds = HOLDS_HANDLER, .irq_offset = offsetof(struct event, irq))
#define TASK(comm_name, tid_name, task, ...) NAME(comm_name, task.comm, COMM), \
	MEMBER(tid_name, task.tid, .holds = HOLDS_SIGNED, .min = NO_TID, .max = INT32_MAX, __VA_ARGS__)
#define ALWAYS .always = true
#define MEMBERS(...) { (const struct event_member[]){ __VA_ARGS__ }, \
	sizeof((const struct event_member[]){ __VA_ARGS__ }) / sizeof(struct event_member) }

#define WAKE MEMBERS(TASK("comm", "tid", wake.task), NUMBER("prio", wake.prio), \
	INDEX("target", wake.target, MAX_CPUS))
#define HARD MEMBERS(ENUM("kind", hard.kind, hard_kind_names), INDEX("irq", hard.irq, BIT(31)), \
	HANDLER("name", hard.name, hard.irq))
#define SOFTIRQ MEMBERS(ENUM("vector", softirq.vector, softirq_names, ALWAYS))
#define SEND MEMBERS(INDEX("target", call.target, MAX_CPUS), \
	NAME("function", call.function, FUNCTION), NAME("callsite", call.callsite, FUNCTION))
#define TIMER MEMBERS(NAME("function", call.function, FUNCTION), \
	MEMBER("timer", call.timer, .holds = HOLDS_ADDRESS, .max = UINT64_MAX))
#define WORK MEMBERS(MEMBER("work", work.id, .holds = HOLDS_ADDRESS, .max = UINT64_MAX), \
	NAME("function", work.function, FUNCTION), NAME("workqueue", work.workqueue, DEVICE), \
	INDEX("target", work.target, MAX_CPUS))
#define BLOCK MEMBERS(NUMBER("dev", block.dev), NUMBER("write", block.write), \
	NUMBER("sector", block.sector))
#define SPAN_NUMBERS NUMBER("number", span.number), NUMBER("clock_start", span.start), \
	NUMBER("duration_ns", span.duration)
#define SPAN MEMBERS(NAME("name", span.name, FUNCTION), SPAN_NUMBERS)

/* Captures hold these names and keys, and those of the lists above: none may ever change. */
const struct event_type_desc event_types[NR_EVENT_TYPES] = {
	[EVENT_OTHER] = { "other", { 0 } },
	[EVENT_LOST] = { "lost", MEMBERS(NUMBER("count", lost.count)) },
	[EVENT_SWITCH] = { "switch", MEMBERS(NUMBER("prev_prio", sched_switch.prev_prio),
		ENUM("prev_state", sched_switch.prev_state, state_names, ALWAYS),
		TASK("next_comm", "next_tid", sched_switch.next, ALWAYS),
		NUMBER("next_prio", sched_switch.next_prio)) },
	[EVENT_WAKING] = { "waking", WAKE },
	[EVENT_WAKEUP] = { "wakeup", WAKE },
	[EVENT_MIGRATE] = { "migrate", WAKE },
	[EVENT_NEW_TASK] = { "new_task", MEMBERS(TASK("comm", "tid", new_task.task),
		NUMBER("thread", new_task.is_thread)) },
	[EVENT_HARD_ENTRY] = { "hard_entry", HARD },
	[EVENT_HARD_EXIT] = { "hard_exit", HARD },
	[EVENT_SOFTIRQ_RAISE] = { "softirq_raise", SOFTIRQ },
	[EVENT_SOFTIRQ_ENTRY] = { "softirq_entry", SOFTIRQ },
	[EVENT_SOFTIRQ_EXIT] = { "softirq_exit", SOFTIRQ },
	[EVENT_TIMER_ENTRY] = { "timer_entry", TIMER },
	[EVENT_TIMER_START] = { "timer_start", TIMER },
	[EVENT_IRQ_AFFINITY] = { "irq_affinity", MEMBERS(NUMBER("irq", call.irq, ALWAYS),
		INDEX("target", call.target, MAX_CPUS)) },
	[EVENT_TIMER_EXIT] = { "timer_exit", { 0 } },
	[EVENT_CALL_ENTRY] = { "call_entry", MEMBERS(NAME("function", call.function, FUNCTION)) },
	[EVENT_CALL_REQUEST] = { "call_request", MEMBERS(NAME("function", call.function, FUNCTION)) },
	[EVENT_CALL_EXIT] = { "call_exit", { 0 } },
	[EVENT_CALL_QUEUE] = { "call_queue", SEND },
	[EVENT_IPI_SEND] = { "ipi_send", SEND },
	[EVENT_WORK_QUEUE] = { "work_queue", WORK },
	[EVENT_WORK_START] = { "work_start", WORK },
	[EVENT_WORK_END] = { "work_end", WORK },
	[EVENT_TICK_STOP] = { "tick_stop", MEMBERS(NUMBER("stopped", tick.stopped, ALWAYS),
		NUMBER("dependency", tick.dependency)) },
	[EVENT_TLB_FLUSH] = { "tlb_flush", MEMBERS(NUMBER("reason", tlb.reason, ALWAYS)) },
	[EVENT_NMI] = { "nmi", SPAN },
	[EVENT_BLOCK_QUEUE] = { "block_queue", BLOCK },
	[EVENT_BLOCK_ISSUE] = { "block_issue", BLOCK },
	[EVENT_BLOCK_COMPLETE] = { "block_complete", BLOCK },
	[EVENT_IDLE] = { "idle", MEMBERS(NUMBER("state", idle.state, ALWAYS)) },
	[EVENT_PAGE_FAULT] = { "page_fault", { 0 } },
	[EVENT_PAGE_MAPPED] = { "page_mapped", { 0 } },
	[EVENT_SYSCALL_ENTRY] = { "syscall_entry", MEMBERS(NAME("name", syscall.name, FUNCTION),
		NUMBER("takes_lock", syscall.takes_lock)) },
	[EVENT_SYSCALL_EXIT] = { "syscall_exit", { 0 } },
	[EVENT_STACK] = { "stack", MEMBERS(NAME("functions", stack.functions, STACK)) },
	[EVENT_GAP_BEGIN] = { "gap_begin", MEMBERS(NUMBER("wakeup", gap.wakeup)) },
	[EVENT_GAP_END] = { "gap_end", MEMBERS(NUMBER("wakeup", gap.wakeup)) },
	[EVENT_NOISE_TOTALS] = { "noise_totals", MEMBERS(NUMBER("runtime_us", totals.runtime_us),
		NUMBER("noise_us", totals.noise_us), NUMBER("max_us", totals.max_us),
		NUMBER("hardware", totals.hardware), NUMBER("nmi", totals.nmi), NUMBER("irq", totals.irq),
		NUMBER("softirq", totals.softirq), NUMBER("thread", totals.thread)) },
	[EVENT_SIGNAL] = { "signal", MEMBERS(TASK("comm", "pid", signal.task),
		NUMBER("sig", signal.number)) },
	[EVENT_BOOST] = { "boost", MEMBERS(TASK("comm", "pid", boost.task),
		NUMBER("oldprio", boost.old_prio), NUMBER("newprio", boost.new_prio)) },
	[EVENT_KERNEL_STALL] = { "kernel_stall", MEMBERS(NAME("function", stall.function, FUNCTION),
		NAME("inner", stall.inner, FUNCTION), NAME("functions", stall.stack, STACK),
		NUMBER("us", stall.us), ENUM("kind", stall.kind, stall_kind_names)) },
	[EVENT_HARDWARE_GAP] = { "hardware_gap", SPAN },
	[EVENT_IRQ_NOISE] = { "irq_noise", MEMBERS(HANDLER("name", span.name, span.number), SPAN_NUMBERS) },
	[EVENT_SOFTIRQ_NOISE] = { "softirq_noise", SPAN },
	[EVENT_THREAD_NOISE] = { "thread_noise", SPAN },
	[EVENT_GAP] = { "gap", SPAN },
	[EVENT_TIMER_LATENCY] = { "timer_latency", SPAN },
	[EVENT_STATED_LATENCY] = { "stated_latency", SPAN },
};
/* clang-format on */

const char *event_type_name(unsigned int type)
{
	return event_types[type].name;
}

const struct event_map *event_maps(void)
{
	static struct event_map maps[NR_EVENT_TYPES];
	static int mapped;

	for (; mapped < NR_EVENT_TYPES; mapped++) {
		struct event_map *map = &maps[mapped];

		vec_for_each(member, &event_types[mapped].members) {
			memset((u8 *)map->described + member->offset, 0xff, member->size);
			if (holds_name(member))
				map->name_offsets[map->nr_names++] = member->offset;
		}
	}
	return maps;
}

bool event_set_number(struct event *event, const struct event_member *member, u64 value)
{
	/* The kernel logs many an int as unsigned: cpu_idle's -1 is 4294967295. */
	if (member->holds == HOLDS_SIGNED && value <= UINT32_MAX)
		value = (s32)value;
	if (value - member->min > member->max - member->min && value != member->absent)
		return false;
	store_integer(event_member_at(event, member->offset), member->size, value);
	return true;
}

const char *softirq_name(enum softirq vector)
{
	static const char *interned[NR_SOFTIRQS];

	if (unlikely(!interned[vector]))
		interned[vector] = intern(softirq_names[vector]);
	return interned[vector];
}

enum hard_kind hard_kind_by_name(const char *name)
{
	static const struct {
		const char *name;
		enum hard_kind kind;
	} kinds[] = {
		{ "local_timer", HARD_LOCAL_TIMER },
		{ "arch_timer", HARD_LOCAL_TIMER },
		{ "riscv-timer", HARD_LOCAL_TIMER },
		{ "twd", HARD_LOCAL_TIMER },
		{ "Timer broadcast interrupts", HARD_LOCAL_TIMER },
		{ "reschedule", HARD_RESCHEDULE },
		{ "Rescheduling interrupts", HARD_RESCHEDULE },
		{ "call_function", HARD_CALL_FUNCTION },
		{ "call_function_single", HARD_CALL_FUNCTION },
		{ "Function call interrupts", HARD_CALL_FUNCTION },
		{ "Single function call interrupts", HARD_CALL_FUNCTION },
		{ "irq_work", HARD_IRQ_WORK },
		{ "IRQ work interrupts", HARD_IRQ_WORK },
		{ "IPI", HARD_IPI_WRAPPER },
		/* arm64 numbers these like a device's, but each CPU has its own. */
		{ "arm-pmu", HARD_OTHER },
		{ "arm_spe_pmu", HARD_OTHER },
		{ "vgic", HARD_OTHER },
		{ "kvm guest ptimer", HARD_OTHER },
		{ "kvm guest vtimer", HARD_OTHER },
		{ "x86_platform_ipi", HARD_OTHER },
		{ "spurious_apic", HARD_OTHER },
		{ "error_apic", HARD_OTHER },
		{ "thermal_apic", HARD_OTHER },
		{ "threshold_apic", HARD_OTHER },
		{ "deferred_error_apic", HARD_OTHER },
	};

	array_for_each(known, kinds)
		if (streq(name, known->name))
			return known->kind;
	return HARD_DEVICE;
}

enum task_state task_state_from_bits(u64 bits)
{
	switch (bits) {
	case 0:
		return STATE_RUNNABLE;
	case 1:
		return STATE_SLEEPING;
	case 4:
		return STATE_STOPPED;
	case 8:
		return STATE_TRACED;
	case 16:
	case 32:
		return STATE_DEAD;
	case 256:
	case 1024: /* RHEL 7 and its contemporaries */
	case 2048:
	case 4096:
		return STATE_PREEMPTED;
	default:
		return STATE_BLOCKED;
	}
}
