// SPDX-License-Identifier: GPL-2.0-only
/* What each tracepoint's fields mean. */
#include <endian.h>
#include <event-parse.h>
#include <sched.h>

#include <corenoise/base/duration.h>
#include <corenoise/base/names.h>
#include <corenoise/trace/event_types.h>

#include "record.h"
#include "trace/event_names.h"
#include "trace/syscalls.h"

#define TIMERLAT_IN_THREAD 1

/*
 * Defines a record_decoder, whose body follows. That has the record, the event to fill in, and
 * f->NAME for each field listed here, by its name in the kernel's format file. Those after
 * OPTIONAL may be absent; a format that lacks any other is ignored.
 */
#define DECODER(id, ...)                                                                       \
	struct id##_fields {                                                                   \
		struct record_field __VA_ARGS__;                                               \
	};                                                                                     \
	_Static_assert(sizeof(struct id##_fields) <= MAX_FIELDS * sizeof(struct record_field), \
		       "too many fields");                                                     \
	static inline bool id##_body(const struct record *, const struct id##_fields *,        \
				     struct event *);                                          \
	static bool id##_record(const struct record *record, struct event *event)              \
	{                                                                                      \
		return id##_body(record, (const void *)record->layout->fields, event);         \
	}                                                                                      \
	const struct record_decoder id = { id##_record, #__VA_ARGS__ };                        \
	static inline bool id##_body(const struct record *record, const struct id##_fields *f, \
				     struct event *event)

/* All ones up to the first NUL of eight characters, the first of which is the lowest byte. */
static inline u64 mask_before_nul(u64 chars)
{
	u64 nuls = (chars - 0x0101010101010101ULL) & ~chars & 0x8080808080808080ULL;

	return ((nuls & -nuls) >> 7) - 1;
}

/* The kernel copies whole arrays, so what follows the NUL may be part of an earlier name. */
static inline void read_comm(char comm[COMM_LEN], struct bytes name)
{
	u64 halves[2], first;

	if (name.len < COMM_LEN) {
		memcpy(comm, name.at, strnlen((const char *)name.at, name.len));
		return;
	}
	memcpy(halves, name.at, COMM_LEN);
	first = mask_before_nul(le64toh(halves[0]));
	halves[0] &= htole64(first);
	halves[1] &= ~first ? 0 : htole64(mask_before_nul(le64toh(halves[1])) & ~0ULL >> 8);
	memcpy(comm, halves, COMM_LEN);
}

static inline void read_task(struct event_task *task, const struct record *record,
			     const struct record_field *comm, const struct record_field *tid)
{
	task->tid = field_int(record, tid);
	read_comm(task->comm, field_bytes(record, comm));
}

static const char *read_name(const struct record *record, const struct record_field *field)
{
	struct bytes name = field_bytes(record, field);

	return name.len && *name.at ? intern_len((const char *)name.at, name.len) : NULL;
}

static inline const char *read_function(const struct record *record,
					const struct record_field *field)
{
	return name_function(record->decoder, field_bits(record, field));
}

static inline s32 int_or(const struct record *record, const struct record_field *field, s32 absent)
{
	return has_field(field) ? field_int(record, field) : absent;
}

static inline int read_cpu(const struct record *record, const struct record_field *field)
{
	u32 cpu = int_or(record, field, NO_CPU);

	return cpu < MAX_CPUS ? (int)cpu : NO_CPU;
}

/* For a record that turns out to say nothing. */
static bool ignore(struct event *event)
{
	event->type = EVENT_OTHER;
	return true;
}

DECODER(decode_switch, prev_comm, prev_pid, prev_prio, prev_state, next_comm, next_pid, next_prio)
{
	read_task(&event->task, record, &f->prev_comm, &f->prev_pid);
	event->sched_switch.prev_prio = field_int(record, &f->prev_prio);
	event->sched_switch.prev_state = task_state_from_bits(field_bits(record, &f->prev_state));
	read_task(&event->sched_switch.next, record, &f->next_comm, &f->next_pid);
	event->sched_switch.next_prio = field_int(record, &f->next_prio);
	return true;
}

DECODER(decode_wake, comm, pid, OPTIONAL, prio, target_cpu)
{
	read_task(&event->wake.task, record, &f->comm, &f->pid);
	event->wake.prio = int_or(record, &f->prio, DEFAULT_PRIO);
	event->wake.target = read_cpu(record, &f->target_cpu);
	return true;
}

DECODER(decode_migrate, comm, pid, dest_cpu, OPTIONAL, prio)
{
	read_task(&event->wake.task, record, &f->comm, &f->pid);
	event->wake.prio = int_or(record, &f->prio, DEFAULT_PRIO);
	event->wake.target = read_cpu(record, &f->dest_cpu);
	return true;
}

DECODER(decode_new_task, comm, pid, clone_flags)
{
	record->decoder->saw_newtask = true;
	read_task(&event->new_task.task, record, &f->comm, &f->pid);
	event->new_task.is_thread = field_bits(record, &f->clone_flags) & CLONE_THREAD;
	return true;
}

DECODER(decode_fork, child_comm, child_pid)
{
	if (record->decoder->saw_newtask)
		return ignore(event);
	read_task(&event->new_task.task, record, &f->child_comm, &f->child_pid);
	return true;
}

DECODER(decode_handler, irq, name)
{
	event->hard.irq = field_int(record, &f->irq);
	event->hard.name = read_name(record, &f->name);
	if (event->hard.name)
		event->hard.kind = kind_of_name(record->decoder, event->hard.name);
	return true;
}

DECODER(decode_handler_exit, irq)
{
	event->hard.irq = field_int(record, &f->irq);
	return true;
}

static bool name_vector(const struct record *record, struct event *event)
{
	event->hard.irq = -1;
	event->hard.name = record->layout->vector_name;
	event->hard.kind = record->layout->vector_kind;
	return true;
}

const struct record_decoder decode_vector = { name_vector, "" };

DECODER(decode_ipi, reason)
{
	event->hard.irq = -1;
	event->hard.name = name_ipi_reason(record, &f->reason);
	event->hard.kind = kind_of_name(record->decoder, event->hard.name) ?: HARD_OTHER;
	return true;
}

DECODER(decode_softirq, vec)
{
	u64 vector = field_bits(record, &f->vec);

	event->softirq.vector = vector;
	return vector < NR_SOFTIRQS;
}

DECODER(decode_timer, OPTIONAL, function, timer)
{
	event->call.timer = field_bits(record, &f->timer);
	event->call.function = read_function(record, &f->function);
	event->call.target = NO_CPU;
	return true;
}

DECODER(decode_call, func)
{
	event->call.function = read_function(record, &f->func);
	event->call.target = NO_CPU;
	return true;
}

DECODER(decode_call_queue, func, callsite, cpu)
{
	event->call.function = read_function(record, &f->func);
	event->call.callsite = name_callsite(record->decoder, field_bits(record, &f->callsite));
	event->call.target = read_cpu(record, &f->cpu);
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

DECODER(decode_send, callback, callsite, OPTIONAL, cpu, cpumask)
{
	record->decoder->saw_ipi_send = true;
	event->call.function = read_function(record, &f->callback);
	event->call.callsite = name_callsite(record->decoder, field_bits(record, &f->callsite));
	event->call.target = read_cpu(record, &f->cpu);
	return has_field(&f->cpu) || send_to_mask(record, event, field_bytes(record, &f->cpumask));
}

DECODER(decode_call_ipi, OPTIONAL, cpu, cpumask)
{
	event->call.function = ipi_function(HARD_CALL_FUNCTION);
	event->call.target = read_cpu(record, &f->cpu);
	return has_field(&f->cpu) || send_to_mask(record, event, field_bytes(record, &f->cpumask));
}

DECODER(decode_irq_affinity, irq, cpumask)
{
	event->call.irq = field_int(record, &f->irq);
	return send_to_mask(record, event, field_bytes(record, &f->cpumask));
}

DECODER(decode_syscall, id, args)
{
	u64 args[3] = { 0 };
	int number = field_int(record, &f->id);

	if (!record->decoder->is_native || f->args.size < sizeof(args))
		return ignore(event);
	memcpy(args, record->data + f->args.offset, sizeof(args));
	event->syscall.name = syscall_name(number);
	event->syscall.takes_lock = syscall_takes_lock(number, args);
	return true;
}

DECODER(decode_raise, reason, target_cpus)
{
	struct bytes mask = field_bytes(record, &f->target_cpus);
	const char *reason;

	if (record->decoder->saw_ipi_send || !mask.len)
		return ignore(event);
	reason = name_ipi_reason(record, &f->reason);
	event->call.function = ipi_function(kind_of_name(record->decoder, reason));
	return send_to_mask(record, event, mask);
}

DECODER(decode_work, work, OPTIONAL, function)
{
	event->work.id = field_bits(record, &f->work);
	event->work.function = read_function(record, &f->function);
	event->work.target = NO_CPU;
	return true;
}

DECODER(decode_work_queue, work, function, cpu, OPTIONAL, workqueue, req_cpu)
{
	int cpu = read_cpu(record, &f->cpu), cpus = tep_get_cpus(record->decoder->tep);

	event->work.id = field_bits(record, &f->work);
	event->work.function = read_function(record, &f->function);
	event->work.workqueue = read_name(record, &f->workqueue);
	/* Old kernels give an unbound pool the number that stands for "any CPU": NR_CPUS. */
	if (cpus && cpu >= cpus && cpu == read_cpu(record, &f->req_cpu))
		cpu = NO_CPU;
	event->work.target = cpu;
	return true;
}

DECODER(decode_tick_stop, success, OPTIONAL, dependency, msg)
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
	struct bytes message = field_bytes(record, &f->msg);

	event->tick.stopped = field_bits(record, &f->success);
	event->tick.dependency = field_bits(record, &f->dependency);
	if (message.len)
		array_for_each(known, rhel7)
			if (memmem(message.at, message.len, known->words, strlen(known->words)))
				event->tick.dependency = known->dependency;
	return true;
}

DECODER(decode_nmi_handler, handler, delta_ns, OPTIONAL, handled)
{
	event->span.name = read_function(record, &f->handler);
	event->span.duration = field_bits(record, &f->delta_ns);
	event->span.number = int_or(record, &f->handled, -1);
	return true;
}

DECODER(decode_block, dev, sector, OPTIONAL, rwbs)
{
	struct bytes rwbs = field_bytes(record, &f->rwbs);

	event->block.dev = field_bits(record, &f->dev);
	event->block.sector = field_bits(record, &f->sector);
	event->block.write = memchr(rwbs.at, 'W', strnlen((const char *)rwbs.at, rwbs.len));
	return true;
}

DECODER(decode_stack, caller, OPTIONAL, size)
{
	size_t offset = f->caller.offset, len = record->size - offset;

	if (has_field(&f->size))
		len = MIN((u64)len, field_bits(record, &f->size) * record->decoder->long_size);
	event->stack.functions =
		name_stack(record->decoder, (struct bytes){ record->data + offset, len });
	return event->stack.functions || ignore(event);
}

/* nmi_noise and sample_threshold. */
DECODER(decode_bare_span, start, duration, OPTIONAL, interference)
{
	event->span.start = field_bits(record, &f->start);
	event->span.duration = field_bits(record, &f->duration);
	event->span.number = int_or(record, &f->interference, -1);
	return true;
}

DECODER(decode_irq_noise, start, duration, vector, desc)
{
	event->span.start = field_bits(record, &f->start);
	event->span.duration = field_bits(record, &f->duration);
	event->span.number = field_int(record, &f->vector);
	event->span.name = read_name(record, &f->desc);
	return true;
}

DECODER(decode_softirq_noise, start, duration, vector)
{
	event->span.start = field_bits(record, &f->start);
	event->span.duration = field_bits(record, &f->duration);
	event->span.number = field_int(record, &f->vector);
	if ((u32)event->span.number >= NR_SOFTIRQS)
		return false;
	event->span.name = softirq_name(event->span.number);
	return true;
}

DECODER(decode_thread_noise, start, duration, comm, pid)
{
	event->span.start = field_bits(record, &f->start);
	event->span.duration = field_bits(record, &f->duration);
	event->span.number = -1;
	read_task(&event->task, record, &f->comm, &f->pid);
	return true;
}

DECODER(decode_osnoise_record, runtime, noise, max_sample, hw_count, nmi_count, irq_count,
	softirq_count, thread_count)
{
	event->totals.runtime_us = field_bits(record, &f->runtime);
	event->totals.noise_us = field_bits(record, &f->noise);
	event->totals.max_us = field_bits(record, &f->max_sample);
	event->totals.hardware = field_bits(record, &f->hw_count);
	event->totals.nmi = field_bits(record, &f->nmi_count);
	event->totals.irq = field_bits(record, &f->irq_count);
	event->totals.softirq = field_bits(record, &f->softirq_count);
	event->totals.thread = field_bits(record, &f->thread_count);
	return true;
}

DECODER(decode_timerlat_sample, context, timer_latency)
{
	if (field_int(record, &f->context) != TIMERLAT_IN_THREAD)
		return ignore(event);
	event->span.duration = field_bits(record, &f->timer_latency);
	event->span.number = -1;
	return true;
}

/* The text is declared with no length, and runs to the end of the record. */
DECODER(decode_marker, buf)
{
	size_t offset = f->buf.offset;
	struct label text =
		label_printf("%.*s", (int)(record->size - offset), record->data + offset);

	return read_stated_latency(text.text, event) || ignore(event);
}

DECODER(decode_hwlat, duration, outer_duration, nmi_total_ts)
{
	event->span.number = field_bits(record, &f->nmi_total_ts) & INT32_MAX;
	event->span.duration =
		MAX(field_bits(record, &f->duration), field_bits(record, &f->outer_duration)) *
		NS_PER_US;
	return true;
}

static bool decode_member(const struct record *record, const struct record_field *field,
			  const struct event_member *member, struct event *event)
{
	void *at = event_member_at(event, member->offset);

	if (member->holds == HOLDS_COMM)
		read_comm(at, field_bytes(record, field));
	else if (member->holds == HOLDS_FUNCTION)
		*(const char **)at = read_function(record, field);
	else if (holds_name(member))
		*(const char **)at = read_name(record, field);
	else if (field->shape == FIELD_SIGNED && field->size < sizeof(s32))
		return event_set_number(event, member, field_int(record, field));
	else
		return event_set_number(event, member, field_bits(record, field));
	return true;
}

static bool decode_each_member(const struct record *record, struct event *event)
{
	const struct record_field *field = record->layout->fields;

	vec_for_each(member, &event_types[event->type].members)
		if (!decode_member(record, field++, member, event))
			return false;
	return true;
}

const struct record_decoder decode_members = { decode_each_member, NULL };
