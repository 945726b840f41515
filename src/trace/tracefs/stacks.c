// SPDX-License-Identifier: GPL-2.0-only
/*
 * The triggers that log the stack of whoever aims something at a watched CPU, or sleeps there.
 * Unwinding takes microseconds, so the kernel's filters keep it off the way to a victim's own
 * wakeup.
 */
#include <ctype.h>

#include "private.h"
#include "trace/syscalls.h"
#include "trace/tracepoints.h"

/* In a handler, the stack is that of whoever was interrupted. */
#define IN_TASK "!(common_flags&24)"
/* smp_call_function() needs interrupts on, and try_to_wake_up() has them off. */
#define IN_TASK_IRQS_ON "!(common_flags&25)"
/* These work for their waker, and reach a watched CPU from any other. */
#define SERVES_WAKER "comm~\"migration/*\"||comm~\"rcu_exp_gp*\"||comm~\"cpuhp/*\""
/* A trigger's text must fit in a page. */
#define LONGEST_CPU_TEST 2048
#define LONGEST_COMM_TEST 1024

/* An event has one trigger: the first of its rows that applies. */
/* clang-format off */
static const struct trigger {
	const char *system, *name;
	const char *condition; /* the test of the target, if there is one, ends it */
	const char *cpu, *mask, *words; /* the field that has the target; or word0, word1... */
	const char *otherwise; /* what will do in place of the target */
	bool for_spinners; /* it is on the way to a wakeup, so only for victims that never sleep */
} triggers[] = {
	{ "ipi", "ipi_send_cpu", IN_TASK, .cpu = "cpu", .for_spinners = true },
	{ "ipi", "ipi_send_cpu", IN_TASK_IRQS_ON, .cpu = "cpu" },
	{ "ipi", "ipi_send_cpumask", IN_TASK_IRQS_ON, .mask = "cpumask" },
	{ "ipi", "ipi_raise", IN_TASK_IRQS_ON, .mask = "target_cpus" },
	{ KPROBE_SYSTEM, "call_ipi", IN_TASK_IRQS_ON, .cpu = "cpu" },
	{ KPROBE_SYSTEM, "call_ipi_mask", IN_TASK_IRQS_ON, .words = "word" },
	{ "workqueue", "workqueue_queue_work", IN_TASK, .cpu = "cpu" },
	{ "sched", "sched_waking", IN_TASK, .cpu = "target_cpu", .otherwise = SERVES_WAKER, .for_spinners = true },
	{ "sched", "sched_waking", IN_TASK, .otherwise = SERVES_WAKER },
};
/* clang-format on */

static const char *test_cpu(struct tracing *tracing, const char *field)
{
	const struct cpuset *cpus = &tracing->arming.watched;
	struct strbuf test = { 0 };

	for_each_cpu(cpu, cpus) {
		int first = cpu;

		while (cpuset_has(cpus, cpu + 1))
			cpu++;
		if (test.len > LONGEST_CPU_TEST)
			cpu = cpuset_last(cpus);
		strbuf_item(&test, "||", "%s>=%d&&%s<=%d", field, first, field, cpu);
	}
	return pool_take(&tracing->pool, &test);
}

static const char *test_words(struct tracing *tracing, const char *field)
{
	const struct cpuset *cpus = &tracing->arming.watched;
	struct strbuf test = { 0 };

	array_for_each(word, cpus->words)
		if (*word)
			strbuf_item(&test, "||", "%s%td&0x%llx", field, word - cpus->words, *word);
	return pool_take(&tracing->pool, &test);
}

static bool add_trigger(struct tracing *tracing, const char *file, const char *condition,
			const char *target)
{
	return !instance_write(tracing, file,
			       pool_printf(&tracing->pool, "stacktrace if %s%s%s%s", condition,
					   target ? "&&(" : "", target ?: "", target ? ")" : ""),
			       NULL);
}

static bool has_trigger(struct tracing *tracing, const char *file)
{
	return tracing->reused &&
	       starts_with(read_file(tracing, tracing->instance, file), "stacktrace");
}

static void arm_trigger(struct tracing *tracing, const struct trigger *trigger)
{
	struct pool *pool = &tracing->pool;
	const char *file =
		pool_printf(pool, "events/%s/%s/trigger", trigger->system, trigger->name);
	const char *target = trigger->cpu     ? test_cpu(tracing, trigger->cpu)
			     : trigger->words ? test_words(tracing, trigger->words)
					      : NULL;

	if (trigger->mask)
		target = pool_printf(pool, "%s&CPUS{%s}", trigger->mask,
				     pool_cpu_list(pool, &tracing->arming.watched));
	if (trigger->otherwise)
		target = pool_printf(pool, "%s%s%s", trigger->otherwise, target ? "||" : "",
				     target ?: "");
	/* A run that was killed has left its own, perhaps for other CPUs. */
	if (has_trigger(tracing, file))
		instance_write(tracing, file, "!stacktrace", NULL);
	/* A filter can test a mask only from Linux 6.6. */
	if (!add_trigger(tracing, file, trigger->condition, target) &&
	    !(trigger->mask && add_trigger(tracing, file, trigger->condition, NULL)))
		return;
	if (tracing->reused)
		instance_write_later(tracing, file, "!stacktrace");
	tracing->facts.types |= BIT(EVENT_STACK);
}

static const char *test_sleepers(struct tracing *tracing)
{
	struct strbuf test = { 0 };

	vec_for_each_ptr(comm, &tracing->arming.sleepers) {
		if (test.len > LONGEST_COMM_TEST)
			break;
		strbuf_puts(&test, "||prev_comm~\"");
		for (const char *at = comm; *at; at++)
			strbuf_putc(&test, isalnum((u8)*at) ? *at : '?');
		strbuf_putc(&test, '"');
	}
	/* As the CPU goes idle, the walk holds nobody up. */
	if (tracing->arming.first_sleeper)
		strbuf_printf(&test, "||prev_pid>=%d&&next_pid==0", tracing->arming.first_sleeper);
	return pool_take(&tracing->pool, &test);
}

/* Of every uninterruptible sleep, which is rare, and of the chosen threads' other sleeps. */
static void arm_sleeps(struct tracing *tracing)
{
	arm_trigger(tracing,
		    &(struct trigger){ "sched", "sched_switch", .cpu = "CPU",
				       .condition = pool_printf(&tracing->pool,
								"prev_state&3&&(prev_state&2%s)",
								test_sleepers(tracing)) });
}

/* A busy poller makes millions of these a second, and they are its input. */
static const char *test_not_polling(struct tracing *tracing)
{
	static const char *const polls[] = {
		"recvfrom",	"recvmsg",     "recvmmsg",	"poll",	       "ppoll",
		"select",	"pselect6",    "epoll_wait",	"epoll_pwait", "epoll_pwait2",
		"io_getevents", "sched_yield", "clock_gettime",
	};
	struct strbuf test = { 0 };

	array_for_each(name, polls)
		if (syscall_number(*name) >= 0)
			strbuf_printf(&test, "&&id!=%d", syscall_number(*name));
	return pool_take(&tracing->pool, &test);
}

/* The rest of the machine's system calls and faults would only fill the buffers. */
static void filter_to_watched(struct tracing *tracing)
{
	for_each_tracepoint(point)
		if (point->arm == ARM_SYSCALLS &&
		    event_is_armed(tracing, point->system, point->name))
			instance_write(tracing,
				       pool_printf(&tracing->pool, "events/%s/%s/filter",
						   point->system, point->name),
				       pool_printf(&tracing->pool, "(%s)%s",
						   test_cpu(tracing, "CPU"),
						   streq(point->system, "raw_syscalls")
							   ? test_not_polling(tracing)
							   : ""),
				       NULL);
}

/* A kernel that refuses a trigger still gives all the rest. */
void stacks_arm(struct tracing *tracing)
{
	static const char anchor[] = "events/task/task_newtask/trigger";
	const char *last = NULL;

	/*
	 * When the last trigger goes, trace_buffered_event_disable() interrupts every CPU. So the
	 * lasting instance keeps one that never fires.
	 */
	if ((tracing->reused || tracing->arming.lasting) && !has_trigger(tracing, anchor))
		add_trigger(tracing, anchor, "pid<0", NULL);
	if (!tracing->arming.stacks)
		return;
	arm_sleeps(tracing);
	filter_to_watched(tracing);
	array_for_each(trigger, triggers) {
		if (streq(trigger->name, last) ||
		    (trigger->for_spinners && !tracing->arming.victims_spin) ||
		    !event_is_armed(tracing, trigger->system, trigger->name))
			continue;
		arm_trigger(tracing, trigger);
		last = trigger->name;
	}
}
