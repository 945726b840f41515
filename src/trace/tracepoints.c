// SPDX-License-Identifier: GPL-2.0-only
/* What each tracepoint's fields mean. Their numbers are their places in the table at the end. */
#include <endian.h>
#include <event-parse.h>
#include <fnmatch.h>
#include <sched.h>

#include <corenoise/base/duration.h>
#include <corenoise/base/names.h>

#include "event_names.h"
#include "trace/binary/record.h"

#define TIMERLAT_IN_THREAD 1

/* All ones up to the first NUL of eight characters, the first of which is the lowest byte. */
static inline u64 mask_before_nul(u64 chars)
{
	u64 nuls = (chars - 0x0101010101010101ULL) & ~chars & 0x8080808080808080ULL;

	return ((nuls & -nuls) >> 7) - 1;
}

/* The kernel copies whole arrays, so what follows the NUL may be part of an earlier name. */
static inline void read_task(struct event_task *task, const struct record *record, int comm,
			     int tid)
{
	struct bytes name = field_bytes(record, comm);
	u64 halves[2], first;

	task->tid = field_int(record, tid);
	if (name.len < COMM_LEN) {
		memcpy(task->comm, name.at, strnlen((const char *)name.at, name.len));
		return;
	}
	memcpy(halves, name.at, COMM_LEN);
	first = mask_before_nul(le64toh(halves[0]));
	halves[0] &= htole64(first);
	halves[1] &= ~first ? 0 : htole64(mask_before_nul(le64toh(halves[1])) & ~0ULL >> 8);
	memcpy(task->comm, halves, COMM_LEN);
}

static const char *read_name(const struct record *record, int index)
{
	struct bytes name = field_bytes(record, index);

	return name.len && *name.at ? intern_len((const char *)name.at, name.len) : NULL;
}

static inline int read_cpu(const struct record *record, int index)
{
	u32 cpu = field_int(record, index);

	return has_field(record, index) && cpu < MAX_CPUS ? (int)cpu : NO_CPU;
}

/* For a record that turns out to say nothing. */
static bool ignore(struct event *event)
{
	event->type = EVENT_OTHER;
	return true;
}

static bool decode_switch(const struct record *record, struct event *event)
{
	read_task(&event->task, record, 0, 1);
	event->sched_switch.prev_prio = field_int(record, 2);
	event->sched_switch.prev_state = task_state_from_bits(field_bits(record, 3));
	read_task(&event->sched_switch.next, record, 4, 5);
	event->sched_switch.next_prio = field_int(record, 6);
	return true;
}

static bool decode_wake(const struct record *record, struct event *event)
{
	read_task(&event->wake.task, record, 0, 1);
	event->wake.prio = has_field(record, 2) ? field_int(record, 2) : DEFAULT_PRIO;
	event->wake.target = read_cpu(record, 3);
	return true;
}

static bool decode_newtask(const struct record *record, struct event *event)
{
	record->decoder->saw_newtask = true;
	read_task(&event->new_task.task, record, 0, 1);
	event->new_task.is_thread = field_bits(record, 2) & CLONE_THREAD;
	return true;
}

static bool decode_fork(const struct record *record, struct event *event)
{
	if (record->decoder->saw_newtask)
		return ignore(event);
	read_task(&event->new_task.task, record, 0, 1);
	return true;
}

static bool decode_handler(const struct record *record, struct event *event)
{
	event->hard.irq = field_int(record, 0);
	event->hard.name = read_name(record, 1);
	if (event->hard.name)
		event->hard.kind = kind_of_name(record->decoder, event->hard.name);
	return true;
}

static bool decode_vector(const struct record *record, struct event *event)
{
	event->hard.irq = -1;
	event->hard.name = record->layout->vector_name;
	event->hard.kind = record->layout->vector_kind;
	return true;
}

static bool decode_ipi(const struct record *record, struct event *event)
{
	event->hard.irq = -1;
	event->hard.name = name_ipi_reason(record, field_bits(record, 0));
	event->hard.kind = kind_of_name(record->decoder, event->hard.name) ?: HARD_OTHER;
	return true;
}

static bool decode_softirq(const struct record *record, struct event *event)
{
	u64 vector = field_bits(record, 0);

	event->softirq.vector = vector;
	return vector < NR_SOFTIRQS;
}

static bool decode_call(const struct record *record, struct event *event)
{
	event->call.function = name_function(record->decoder, field_bits(record, 0));
	if (has_field(record, 1))
		event->call.callsite = name_callsite(record->decoder, field_bits(record, 1));
	event->call.target = read_cpu(record, 2);
	return true;
}

/* Adds a copy of the last event, which may move it. */
static struct event *repeat_event(event_run *run)
{
	struct event *copy = vec_push(run);

	*copy = copy[-1];
	copy->flags |= FLAG_SYNTHETIC;
	return copy;
}

/* An event for each CPU of the mask. */
static bool send_to_mask(const struct record *record, struct event *event, struct bytes mask)
{
	size_t step = record->decoder->long_size;

	event->call.target = NO_CPU;
	for (size_t at = 0; at + step <= mask.len && at < MAX_CPUS / 8; at += step) {
		u64 bits = load_unsigned(mask.at + at, step, record->decoder->swap);

		for (; bits; bits &= bits - 1) {
			if (event->call.target != NO_CPU)
				event = repeat_event(record->run);
			event->call.target = at * 8 + __builtin_ctzll(bits);
		}
	}
	return event->call.target != NO_CPU || ignore(event);
}

static bool decode_send(const struct record *record, struct event *event)
{
	record->decoder->saw_ipi_send = true;
	decode_call(record, event);
	return has_field(record, 2) || send_to_mask(record, event, field_bytes(record, 3));
}

static bool decode_raise(const struct record *record, struct event *event)
{
	struct bytes mask = field_bytes(record, 1);
	const char *reason;

	if (record->decoder->saw_ipi_send || !mask.len)
		return ignore(event);
	reason = name_ipi_reason(record, field_bits(record, 0));
	event->call.function = ipi_function(kind_of_name(record->decoder, reason));
	return send_to_mask(record, event, mask);
}

static bool decode_work(const struct record *record, struct event *event)
{
	event->work.id = field_bits(record, 0);
	event->work.function = name_function(record->decoder, field_bits(record, 1));
	event->work.target = NO_CPU;
	return true;
}

static bool decode_work_queue(const struct record *record, struct event *event)
{
	int cpu = read_cpu(record, 3), cpus = tep_get_cpus(record->decoder->tep);

	decode_work(record, event);
	event->work.workqueue = read_name(record, 2);
	/* Old kernels give an unbound pool the number that stands for "any CPU": NR_CPUS. */
	if (!cpus || cpu < cpus || cpu != read_cpu(record, 4))
		event->work.target = cpu;
	return true;
}

static bool decode_tick_stop(const struct record *record, struct event *event)
{
	static const struct {
		const char *words;
		enum tick_dependency dependency;
	} rhel7[] = {
		{ "runqueue", TICK_SCHED },
		{ "posix", TICK_POSIX_TIMER },
		{ "perf", TICK_PERF },
		{ "unstable", TICK_CLOCK_UNSTABLE },
	};
	struct bytes message = field_bytes(record, 2);

	event->tick.stopped = field_bits(record, 0);
	event->tick.dependency = field_bits(record, 1);
	if (message.len)
		array_for_each(known, rhel7)
			if (memmem(message.at, message.len, known->words, strlen(known->words)))
				event->tick.dependency = known->dependency;
	return true;
}

static bool decode_tlb(const struct record *record, struct event *event)
{
	event->tlb.reason = field_bits(record, 0);
	return true;
}

static bool decode_nmi(const struct record *record, struct event *event)
{
	event->span.name = name_function(record->decoder, field_bits(record, 0));
	event->span.duration = field_bits(record, 1);
	event->span.number = has_field(record, 2) ? field_int(record, 2) : -1;
	return true;
}

static bool decode_block(const struct record *record, struct event *event)
{
	struct bytes rwbs = field_bytes(record, 2);

	event->block.dev = field_bits(record, 0);
	event->block.sector = field_bits(record, 1);
	event->block.write = memchr(rwbs.at, 'W', strnlen((const char *)rwbs.at, rwbs.len));
	return true;
}

static bool decode_idle(const struct record *record, struct event *event)
{
	event->idle.state = field_int(record, 0);
	return true;
}

static bool decode_stack(const struct record *record, struct event *event)
{
	size_t offset = record->layout->fields[0].offset, len = record->size - offset;

	if (has_field(record, 1))
		len = MIN((u64)len, field_bits(record, 1) * record->decoder->long_size);
	event->stack.functions =
		name_stack(record->decoder, (struct bytes){ record->data + offset, len });
	return event->stack.functions || ignore(event);
}

static bool decode_noise(const struct record *record, struct event *event)
{
	event->span.start = field_bits(record, 0);
	event->span.duration = field_bits(record, 1);
	event->span.number = has_field(record, 2) ? field_int(record, 2) : -1;
	event->span.name = read_name(record, 3);
	return true;
}

static bool decode_softirq_noise(const struct record *record, struct event *event)
{
	decode_noise(record, event);
	if ((u32)event->span.number >= NR_SOFTIRQS)
		return false;
	event->span.name = softirq_name(event->span.number);
	return true;
}

static bool decode_thread_noise(const struct record *record, struct event *event)
{
	event->span.start = field_bits(record, 0);
	event->span.duration = field_bits(record, 1);
	event->span.number = -1;
	read_task(&event->task, record, 2, 3);
	return true;
}

static bool decode_totals(const struct record *record, struct event *event)
{
	event->totals.runtime_us = field_bits(record, 0);
	event->totals.noise_us = field_bits(record, 1);
	event->totals.max_us = field_bits(record, 2);
	event->totals.hardware = field_bits(record, 3);
	event->totals.nmi = field_bits(record, 4);
	event->totals.irq = field_bits(record, 5);
	event->totals.softirq = field_bits(record, 6);
	event->totals.thread = field_bits(record, 7);
	return true;
}

static bool decode_timerlat(const struct record *record, struct event *event)
{
	if (field_int(record, 0) != TIMERLAT_IN_THREAD)
		return ignore(event);
	event->span.duration = field_bits(record, 1);
	event->span.number = -1;
	return true;
}

/* The text is declared with no length, and runs to the end of the record. */
static bool decode_marker(const struct record *record, struct event *event)
{
	size_t offset = record->layout->fields[0].offset;
	struct label text =
		label_printf("%.*s", (int)(record->size - offset), record->data + offset);

	return read_stated_latency(text.text, event) || ignore(event);
}

static bool decode_hwlat(const struct record *record, struct event *event)
{
	event->span.duration = MAX(field_bits(record, 0), field_bits(record, 1)) * NS_PER_US;
	return true;
}

/* clang-format off */
static const struct tracepoint tracepoints[] = {
	{ "sched", "sched_switch", EVENT_SWITCH, decode_switch,
	  { "prev_comm", "prev_pid", "prev_prio", "prev_state", "next_comm", "next_pid", "next_prio" } },
	{ "sched", "sched_waking", EVENT_WAKING, decode_wake, { "comm", "pid", "?prio", "?target_cpu" } },
	{ "sched", "sched_wakeup", EVENT_WAKEUP, decode_wake, { "comm", "pid", "?prio", "?target_cpu" } },
	{ "sched", "sched_wakeup_new", EVENT_WAKEUP, decode_wake, { "comm", "pid", "?prio", "?target_cpu" } },
	{ "sched", "sched_migrate_task", EVENT_MIGRATE, decode_wake, { "comm", "pid", "?prio", "dest_cpu" } },
	{ "sched", "sched_process_fork", EVENT_NEW_TASK, decode_fork, { "child_comm", "child_pid" } },
	{ "task", "task_newtask", EVENT_NEW_TASK, decode_newtask, { "comm", "pid", "clone_flags" } },

	{ "irq", "irq_handler_entry", EVENT_HARD_ENTRY, decode_handler, { "irq", "name" } },
	{ "irq", "irq_handler_exit", EVENT_HARD_EXIT, decode_handler, { "irq" } },
	{ "irq_vectors", "*_entry", EVENT_HARD_ENTRY, decode_vector, { NULL } },
	{ "irq_vectors", "*_exit", EVENT_HARD_EXIT, decode_vector, { NULL } },
	{ "ipi", "ipi_entry", EVENT_HARD_ENTRY, decode_ipi, { "reason" } },
	{ "ipi", "ipi_exit", EVENT_HARD_EXIT, decode_ipi, { "reason" } },
	{ "irq", "softirq_raise", EVENT_SOFTIRQ_RAISE, decode_softirq, { "vec" } },
	{ "irq", "softirq_entry", EVENT_SOFTIRQ_ENTRY, decode_softirq, { "vec" } },
	{ "irq", "softirq_exit", EVENT_SOFTIRQ_EXIT, decode_softirq, { "vec" } },
	{ "nmi", "nmi_handler", EVENT_NMI, decode_nmi, { "handler", "delta_ns", "?handled" } },

	{ "timer", "hrtimer_expire_entry", EVENT_TIMER_ENTRY, decode_call, { "?function" } },
	{ "timer", "hrtimer_expire_exit", EVENT_TIMER_EXIT, NULL, { NULL } },
	{ "timer", "timer_expire_entry", EVENT_TIMER_ENTRY, decode_call, { "?function" } },
	{ "timer", "timer_expire_exit", EVENT_TIMER_EXIT, NULL, { NULL } },
	{ "timer", "tick_stop", EVENT_TICK_STOP, decode_tick_stop, { "success", "?dependency", "?msg" } },

	{ "csd", "csd_function_entry", EVENT_CALL_ENTRY, decode_call, { "func" } },
	{ "csd", "csd_function_exit", EVENT_CALL_EXIT, NULL, { NULL } },
	{ "csd", "csd_queue_cpu", EVENT_CALL_QUEUE, decode_call, { "func", "callsite", "cpu" } },
	{ "ipi", "ipi_send_cpu*", EVENT_IPI_SEND, decode_send, { "callback", "callsite", "?cpu", "?cpumask" } },
	{ "ipi", "ipi_raise", EVENT_IPI_SEND, decode_raise, { "reason", "target_cpus" } },
	{ "tlb", "tlb_flush", EVENT_TLB_FLUSH, decode_tlb, { "reason" } },

	{ "workqueue", "workqueue_queue_work", EVENT_WORK_QUEUE, decode_work_queue,
	  { "work", "function", "?workqueue", "cpu", "?req_cpu" } },
	{ "workqueue", "workqueue_execute_start", EVENT_WORK_START, decode_work, { "work", "function" } },
	{ "workqueue", "workqueue_execute_end", EVENT_WORK_END, decode_work, { "work", "?function" } },

	{ "block", "block_bio_queue", EVENT_BLOCK_QUEUE, decode_block, { "dev", "sector", "?rwbs" } },
	{ "block", "block_rq_issue", EVENT_BLOCK_ISSUE, decode_block, { "dev", "sector", "?rwbs" } },
	{ "block", "block_rq_complete", EVENT_BLOCK_COMPLETE, decode_block, { "dev", "sector", "?rwbs" } },
	{ "power", "cpu_idle", EVENT_IDLE, decode_idle, { "state" } },
	{ "exceptions", "page_fault_user", EVENT_PAGE_FAULT, NULL, { NULL } },
	{ "ftrace", "kernel_stack", EVENT_STACK, decode_stack, { "caller", "?size" } },

	{ "osnoise", "irq_noise", EVENT_IRQ_NOISE, decode_noise, { "start", "duration", "vector", "desc" } },
	{ "osnoise", "softirq_noise", EVENT_SOFTIRQ_NOISE, decode_softirq_noise, { "start", "duration", "vector" } },
	{ "osnoise", "thread_noise", EVENT_THREAD_NOISE, decode_thread_noise, { "start", "duration", "comm", "pid" } },
	{ "osnoise", "nmi_noise", EVENT_NMI, decode_noise, { "start", "duration" } },
	{ "osnoise", "sample_threshold", EVENT_GAP, decode_noise, { "start", "duration", "interference" } },
	{ "ftrace", "osnoise", EVENT_NOISE_TOTALS, decode_totals,
	  { "runtime", "noise", "max_sample", "hw_count", "nmi_count", "irq_count", "softirq_count", "thread_count" } },
	{ "ftrace", "timerlat", EVENT_TIMER_LATENCY, decode_timerlat, { "context", "timer_latency" } },
	{ "ftrace", "print", EVENT_STATED_LATENCY, decode_marker, { "buf" } },
	{ "ftrace", "hwlat", EVENT_STATED_LATENCY, decode_hwlat, { "duration", "outer_duration" } },
};
/* clang-format on */

const struct tracepoint *tracepoint_find(const char *system, const char *name)
{
	array_for_each(known, tracepoints)
		if (streq(system, known->system) && name && !fnmatch(known->name, name, 0))
			return known;
	return NULL;
}
