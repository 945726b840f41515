/* SPDX-License-Identifier: GPL-2.0-only */
/* What the name of a thread, function or IRQ handler says that it is. */
#ifndef CORENOISE_ANALYSIS_KERNEL_NAMES_H
#define CORENOISE_ANALYSIS_KERNEL_NAMES_H

#include <corenoise/base/util.h>

/* One name may be of several classes. */
enum name_class {
	COMM_KERNEL, /* for when /proc is not there to say whether a thread is the kernel's */
	COMM_KSOFTIRQD,
	COMM_KWORKER,
	COMM_UNBOUND_KWORKER,
	COMM_PER_CPU, /* a kernel thread that has to be on its CPU */
	COMM_STOPPER,
	COMM_IRQ_THREAD,
	COMM_SERVES_ALL, /* works for everyone at once, whoever woke it */
	COMM_LAUNCHER,	 /* corenoise, as it starts COMMAND or the load */
	COMM_SAMPLER,	 /* of the osnoise and timerlat tracers; it stands in for an application */

	TIMER_TICK,
	TIMER_TICK_ANY,	  /* the tick, or any other function of the tick code */
	TIMER_WAKER,	  /* does nothing but wake a task or queue a work item */
	TIMER_SERVES_ALL, /* a timer or delayed work that whoever comes first arms for everyone */
	TIMER_SCHEDULER,  /* enforces a time slice or a bandwidth */
	TIMER_RT_PERIOD,
	TIMER_DEADLINE,
	TIMER_LOCKUP_WATCHDOG,
	TIMER_RCU_NOCB,
	TIMER_RANDOMNESS,

	CALL_KICK,     /* does nothing but prod the scheduler or the tick */
	CALL_TLB,      /* flushes a process's mappings */
	CALL_DISPATCH, /* runs whatever calls are queued, so it names none of them */

	TIMER_FREES_VECTOR, /* on the CPU that an IRQ has left */

	STACK_SET_AFFINITY,
	FRAME_IRQ_ENTRY, /* the way from the interrupted code to a handler */
	FRAME_PLUMBING,	 /* takes a lock, or turns interrupts or preemption off, for its caller */

	/* Of a sleeper's stack or, failing that, of its system call. */
	SLEEP_CHOSEN, /* uninterruptible, but what the program asked for */
	SLEEP_FROZEN,
	SLEEP_PI_FUTEX,
	SLEEP_FUTEX,
	SLEEP_FILE_LOCK,
	SLEEP_PAGE,
	SLEEP_DISK,
	SLEEP_KERNEL_LOCK,
	SLEEP_OUTPUT,

	WORK_NOTIFIES, /* tells the readers of a cgroup's file that it has changed */
	WORK_BARRIER,  /* queued by flush_work(), behind the item that it waits for */

	HANDLER_STORAGE,
	HANDLER_NVME,
	NR_NAME_CLASSES
};

/* NULL is of no class. */
bool name_is(const char *name, enum name_class class);

/* The innermost frame that is no plumbing; interned, or NULL. */
const char *stack_holder(const char *stack);

static inline bool comm_is_kernel(const char *comm)
{
	return name_is(comm, COMM_KERNEL);
}

#endif
