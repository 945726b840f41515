// SPDX-License-Identifier: GPL-2.0-only
/* The names and encodings that all sources of events share. */
#include <corenoise/base/names.h>
#include <corenoise/trace/event.h>

const char *event_type_name(enum event_type type)
{
	static const char *const names[NR_EVENT_TYPES] = {
		[EVENT_OTHER] = "other",
		[EVENT_LOST] = "lost",
		[EVENT_SWITCH] = "switch",
		[EVENT_WAKING] = "waking",
		[EVENT_WAKEUP] = "wakeup",
		[EVENT_MIGRATE] = "migrate",
		[EVENT_NEW_TASK] = "new_task",
		[EVENT_HARD_ENTRY] = "hard_entry",
		[EVENT_HARD_EXIT] = "hard_exit",
		[EVENT_SOFTIRQ_RAISE] = "softirq_raise",
		[EVENT_SOFTIRQ_ENTRY] = "softirq_entry",
		[EVENT_SOFTIRQ_EXIT] = "softirq_exit",
		[EVENT_TIMER_ENTRY] = "timer_entry",
		[EVENT_TIMER_EXIT] = "timer_exit",
		[EVENT_CALL_ENTRY] = "call_entry",
		[EVENT_CALL_EXIT] = "call_exit",
		[EVENT_CALL_QUEUE] = "call_queue",
		[EVENT_IPI_SEND] = "ipi_send",
		[EVENT_WORK_QUEUE] = "work_queue",
		[EVENT_WORK_START] = "work_start",
		[EVENT_WORK_END] = "work_end",
		[EVENT_TICK_STOP] = "tick_stop",
		[EVENT_TLB_FLUSH] = "tlb_flush",
		[EVENT_NMI] = "nmi",
		[EVENT_BLOCK_QUEUE] = "block_queue",
		[EVENT_BLOCK_ISSUE] = "block_issue",
		[EVENT_BLOCK_COMPLETE] = "block_complete",
		[EVENT_IDLE] = "idle",
		[EVENT_PAGE_FAULT] = "page_fault",
		[EVENT_STACK] = "stack",
		[EVENT_GAP_BEGIN] = "gap_begin",
		[EVENT_GAP_END] = "gap_end",
		[EVENT_NOISE_TOTALS] = "noise_totals",
		[EVENT_IRQ_NOISE] = "irq_noise",
		[EVENT_SOFTIRQ_NOISE] = "softirq_noise",
		[EVENT_THREAD_NOISE] = "thread_noise",
		[EVENT_GAP] = "gap",
		[EVENT_TIMER_LATENCY] = "timer_latency",
		[EVENT_STATED_LATENCY] = "stated_latency",
	};

	return names[type];
}

static const char *const softirq_names[NR_SOFTIRQS] = {
	"HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
	"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU",
};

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
