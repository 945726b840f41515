// SPDX-License-Identifier: GPL-2.0-only
/* The table of tracepoints. Each costs every CPU a dozen IPIs to arm, and as many to disarm. */
#include "trace/binary/record.h"
#include "trace/text/events.h"

/* clang-format off */
/* For a tracepoint with a field named after each key that its type has in event_types[]. */
#define BY_MEMBERS &decode_members, parse_members
#define VECTOR(name, arm) \
	{ "irq_vectors", name "_exit", EVENT_HARD_EXIT, arm, &decode_vector, parse_vector }, \
	{ "irq_vectors", name "_entry", EVENT_HARD_ENTRY, arm, &decode_vector, parse_vector }

const struct tracepoint tracepoints[] = {
	{ "sched", "sched_switch", EVENT_SWITCH, ARM_ALWAYS, &decode_switch, parse_switch },
	{ "sched", "sched_waking", EVENT_WAKING, ARM_ALWAYS, &decode_wake, parse_wake },
	{ "sched", "sched_wakeup", EVENT_WAKEUP, ARM_UNLESS_WAKING, &decode_wake, parse_wake },
	{ "sched", "sched_wakeup_new", EVENT_WAKEUP, ARM_ALWAYS, &decode_wake, parse_wake },
	{ "sched", "sched_migrate_task", EVENT_MIGRATE, ARM_ALWAYS, &decode_migrate, parse_migrate },
	{ "task", "task_newtask", EVENT_NEW_TASK, ARM_ALWAYS, &decode_new_task, parse_new_task },
	{ "irq", "irq_handler_exit", EVENT_HARD_EXIT, ARM_ALWAYS, &decode_handler_exit, parse_handler },
	{ "irq", "irq_handler_entry", EVENT_HARD_ENTRY, ARM_ALWAYS, &decode_handler, parse_handler },
	{ "irq", "softirq_raise", EVENT_SOFTIRQ_RAISE, ARM_ALWAYS, &decode_softirq, parse_softirq },
	{ "irq", "softirq_exit", EVENT_SOFTIRQ_EXIT, ARM_ALWAYS, &decode_softirq, parse_softirq },
	{ "irq", "softirq_entry", EVENT_SOFTIRQ_ENTRY, ARM_ALWAYS, &decode_softirq, parse_softirq },
	VECTOR("local_timer", ARM_ALWAYS),
	VECTOR("reschedule", ARM_ALWAYS),
	VECTOR("call_function", ARM_ALWAYS),
	VECTOR("call_function_single", ARM_ALWAYS),
	VECTOR("irq_work", ARM_ALWAYS),
	{ "ipi", "ipi_raise", EVENT_IPI_SEND, ARM_UNLESS_X86, &decode_raise, parse_raise },
	{ "ipi", "ipi_exit", EVENT_HARD_EXIT, ARM_UNLESS_X86, &decode_ipi, parse_ipi },
	{ "ipi", "ipi_entry", EVENT_HARD_ENTRY, ARM_UNLESS_X86, &decode_ipi, parse_ipi },
	{ "ipi", "ipi_send_cpu", EVENT_IPI_SEND, ARM_ALWAYS, &decode_send, parse_send },
	{ "ipi", "ipi_send_cpumask", EVENT_IPI_SEND, ARM_ALWAYS, &decode_send, parse_send_mask },
	{ "csd", "csd_queue_cpu", EVENT_CALL_QUEUE, ARM_ALWAYS, &decode_call_queue, parse_send },
	{ "csd", "csd_function_entry", EVENT_CALL_ENTRY, ARM_ALWAYS, &decode_call, parse_call },
	{ KPROBE_SYSTEM, "call_ipi", EVENT_IPI_SEND, ARM_KPROBE, &decode_call_ipi, NULL },
	{ KPROBE_SYSTEM, "call_ipi_mask", EVENT_IPI_SEND, ARM_KPROBE, &decode_call_ipi, NULL },
	{ KPROBE_SYSTEM, "call_single", EVENT_CALL_REQUEST, ARM_KPROBE, &decode_call, NULL },
	{ KPROBE_SYSTEM, "call_many_cond", EVENT_CALL_REQUEST, ARM_KPROBE, &decode_call, NULL },
	{ KPROBE_SYSTEM, "call_many", EVENT_CALL_REQUEST, ARM_KPROBE, &decode_call, NULL },
	{ KPROBE_SYSTEM, "irq_affinity", EVENT_IRQ_AFFINITY, ARM_KPROBE, &decode_irq_affinity, NULL },
	{ "workqueue", "workqueue_queue_work", EVENT_WORK_QUEUE, ARM_ALWAYS, &decode_work_queue, parse_work_queue },
	{ "workqueue", "workqueue_execute_end", EVENT_WORK_END, ARM_ALWAYS, &decode_work, parse_work },
	{ "workqueue", "workqueue_execute_start", EVENT_WORK_START, ARM_ALWAYS, &decode_work, parse_work },
	{ "timer", "hrtimer_expire_exit", EVENT_TIMER_EXIT, ARM_ALWAYS, BY_MEMBERS },
	{ "timer", "hrtimer_expire_entry", EVENT_TIMER_ENTRY, ARM_ALWAYS, &decode_timer, parse_timer },
	{ "timer", "timer_expire_exit", EVENT_TIMER_EXIT, ARM_ALWAYS, BY_MEMBERS },
	{ "timer", "timer_expire_entry", EVENT_TIMER_ENTRY, ARM_ALWAYS, &decode_timer, parse_timer },
	{ "timer", "timer_start", EVENT_TIMER_START, ARM_UNLESS_REUSED, &decode_timer, parse_timer },
	{ "timer", "tick_stop", EVENT_TICK_STOP, ARM_ALWAYS, &decode_tick_stop, parse_tick_stop },
	{ "tlb", "tlb_flush", EVENT_TLB_FLUSH, ARM_UNLESS_CALLS, &decode_members, parse_tlb_flush },
	{ "signal", "signal_generate", EVENT_SIGNAL, ARM_UNLESS_REUSED, BY_MEMBERS },
	{ "nmi", "nmi_handler", EVENT_NMI, ARM_ALWAYS, &decode_nmi_handler, parse_nmi_handler },
	{ "block", "block_bio_queue", EVENT_BLOCK_QUEUE, ARM_ALWAYS, &decode_block, parse_block },
	{ "block", "block_rq_complete", EVENT_BLOCK_COMPLETE, ARM_ALWAYS, &decode_block, parse_block },

	{ "raw_syscalls", "sys_exit", EVENT_SYSCALL_EXIT, ARM_SYSCALLS, &decode_members, NULL },
	{ "raw_syscalls", "sys_enter", EVENT_SYSCALL_ENTRY, ARM_SYSCALLS, &decode_syscall, NULL },
	{ "kmem", "rss_stat", EVENT_PAGE_MAPPED, ARM_SYSCALLS, &decode_members, NULL },
	{ "exceptions", "page_fault_user", EVENT_PAGE_FAULT, ARM_SYSCALLS, BY_MEMBERS },

	{ "power", "cpu_idle", EVENT_IDLE, ARM_DEEP, BY_MEMBERS },
	{ "csd", "csd_function_exit", EVENT_CALL_EXIT, ARM_DEEP, BY_MEMBERS },
	{ "block", "block_rq_issue", EVENT_BLOCK_ISSUE, ARM_DEEP, &decode_block, parse_block },
	VECTOR("x86_platform_ipi", ARM_DEEP),
	VECTOR("spurious_apic", ARM_DEEP),
	VECTOR("error_apic", ARM_DEEP),
	VECTOR("thermal_apic", ARM_DEEP),
	VECTOR("threshold_apic", ARM_DEEP),
	VECTOR("deferred_error_apic", ARM_DEEP),

	{ "osnoise", "irq_noise", EVENT_IRQ_NOISE, ARM_OSNOISE, &decode_irq_noise, parse_irq_noise },
	{ "osnoise", "softirq_noise", EVENT_SOFTIRQ_NOISE, ARM_OSNOISE, &decode_softirq_noise, parse_softirq_noise },
	{ "osnoise", "thread_noise", EVENT_THREAD_NOISE, ARM_OSNOISE, &decode_thread_noise, parse_thread_noise },
	{ "osnoise", "nmi_noise", EVENT_NMI, ARM_OSNOISE, &decode_bare_span, parse_bare_span },
	{ "osnoise", "sample_threshold", EVENT_GAP, ARM_OSNOISE_WORKLOAD, &decode_bare_span, parse_bare_span },

	{ "sched", "sched_process_fork", EVENT_NEW_TASK, ARM_NEVER, &decode_fork, parse_fork },
	{ "sched", "sched_pi_setprio", EVENT_BOOST, ARM_NEVER, BY_MEMBERS },
	{ "irq_vectors", "*_entry", EVENT_HARD_ENTRY, ARM_NEVER, &decode_vector, NULL },
	{ "irq_vectors", "*_exit", EVENT_HARD_EXIT, ARM_NEVER, &decode_vector, NULL },
	{ "ftrace", "kernel_stack", EVENT_STACK, ARM_NEVER, &decode_stack, parse_stack },
	{ "ftrace", "osnoise", EVENT_NOISE_TOTALS, ARM_NEVER, &decode_osnoise_record, parse_osnoise_record },
	{ "ftrace", "timerlat", EVENT_TIMER_LATENCY, ARM_NEVER, &decode_timerlat_sample, parse_timerlat_sample },
	{ "ftrace", "print", EVENT_STATED_LATENCY, ARM_NEVER, &decode_marker, NULL },
	{ "ftrace", "hwlat", EVENT_HARDWARE_GAP, ARM_NEVER, &decode_hwlat, NULL },
	{ "ftrace", "context_switch", EVENT_SWITCH, ARM_NEVER, NULL, parse_old_sched_tracer },
	{ "ftrace", "<stack", EVENT_STACK, ARM_NEVER, NULL, parse_stack },
	{ "perf", "PERF_RECORD_LOST", EVENT_LOST, ARM_NEVER, NULL, parse_lost },
};
/* clang-format on */

const size_t nr_tracepoints = ARRAY_SIZE(tracepoints);

const struct tracepoint *tracepoint_find(const char *system, const char *name)
{
	array_for_each(point, tracepoints)
		if (point->decoder && streq(system, point->system) && name &&
		    matches(point->name, name))
			return point;
	return NULL;
}
