// SPDX-License-Identifier: GPL-2.0-only
/* The records of a trace.dat, from libtracecmd, merged by time. The process ends with the file. */
#include <trace-cmd.h>
#include <unistd.h>

#include <corenoise/base/vec.h>
#include <corenoise/trace/decoder.h>

#include "tournament.h"
#include "tracedat_reader.h"

/* Exported, but not in the library's header. */
const char *tracecmd_get_trace_clock(struct tracecmd_input *handle) __attribute__((weak));

/* One CPU of one instance. */
struct lane {
	struct tracecmd_input *handle;
	int index;
	struct tep_record *record;
};

struct reading {
	struct tep_handle *tep;
	struct decoder *decoder;
	VEC(struct lane) lanes;
	const struct event_sink *sink;
	struct event_task running[MAX_CPUS];
	u64 last_time[MAX_CPUS];
};

/* The last switch knows best: the file's list of names is short, and as of the end. */
static void name_task(void *context, const struct event *event)
{
	struct reading *reading = context;
	struct event_task *running = &reading->running[event->cpu];
	struct event named;

	if (event->type == EVENT_SWITCH)
		*running = event->sched_switch.next;
	if (event->task.comm[0])
		return sink_put(reading->sink, event);
	if (running->tid != event->task.tid) {
		*running = (struct event_task){ .tid = event->task.tid };
		if (running->tid > 0 && tep_is_pid_registered(reading->tep, running->tid))
			copy_text(running->comm, COMM_LEN,
				  tep_data_comm_from_pid(reading->tep, running->tid));
	}
	named = *event;
	named.task = *running;
	sink_put(reading->sink, &named);
}

static int check_clock(struct tracecmd_input *handle, struct error *err)
{
	static const char *const not_ns[] = { "x86-tsc", "ppc-tb", "counter", "uptime" };
	const char *clock = tracecmd_get_trace_clock ? tracecmd_get_trace_clock(handle) : NULL;

	array_for_each(name, not_ns)
		if (streq(clock, *name))
			return fail(
				err,
				"its clock, %s, does not count nanoseconds; record again with -C mono",
				clock);
	return 0;
}

static int add_lanes(struct reading *reading, struct tracecmd_input *handle, struct error *err)
{
	size_t before = reading->lanes.len;

	for (int index = 0; index < MIN(tep_get_cpus(reading->tep), MAX_CPUS); index++) {
		struct tep_record *record = tracecmd_read_data(handle, index);

		if (record)
			*vec_push(&reading->lanes) = (struct lane){ handle, index, record };
	}
	return reading->lanes.len > before ? check_clock(handle, err) : 0;
}

static u64 next_time(void *context, size_t lane)
{
	const struct tep_record *record = ((struct reading *)context)->lanes.items[lane].record;

	return record ? MIN(record->ts, NEVER - 1) : NEVER;
}

static int take_record(struct reading *reading, const struct tep_record *record, struct error *err)
{
	struct event_sink sink = { name_task, reading };
	u64 time;

	if ((u32)record->cpu >= MAX_CPUS)
		return fail(err, "the trace is damaged: it has a CPU %d", record->cpu);
	time = reading->last_time[record->cpu] = MAX(reading->last_time[record->cpu], record->ts);
	if (unlikely(record->missed_events))
		sink_put(reading->sink,
			 &(struct event){ .time = time,
					  .cpu = record->cpu,
					  .type = EVENT_LOST,
					  .task.tid = NO_TID,
					  .lost.count = MAX(record->missed_events, 0) });
	if (record->size < 0 ||
	    !decoder_record(reading->decoder, record->cpu, time, record->data, record->size, &sink))
		return fail(err, "the trace is damaged: a record of CPU %d does not fit its format",
			    record->cpu);
	return 0;
}

static int merge_lanes(struct reading *reading, struct error *err)
{
	struct tournament order = { 0 };
	int status = 0;

	tournament_play(&order, reading->lanes.len, next_time, reading);
	while (!status && order.winner.time != NEVER) {
		struct lane *lane = &reading->lanes.items[order.winner.lane];

		status = take_record(reading, lane->record, err);
		tracecmd_free_record(lane->record);
		lane->record = tracecmd_read_data(lane->handle, lane->index);
		tournament_advance(&order, next_time(reading, order.winner.lane));
	}
	tournament_free(&order);
	return status;
}

int dat_read_records(int file, const struct event_sink *sink, struct error *err)
{
	static struct reading reading;
	struct tracecmd_input *top;
	off_t said;

	tracecmd_set_loglevel(TEP_LOG_WARNING);
	tep_set_loglevel(TEP_LOG_NONE);
	top = tracecmd_open_fd(file, TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!top)
		return fail(
			err,
			"the trace is cut short or damaged, or its version is too new; see whether trace-cmd report reads it");
	reading.tep = tracecmd_get_tep(top);
	reading.decoder = decoder_new(reading.tep);
	reading.sink = sink;

	said = lseek(STDERR_FILENO, 0, SEEK_CUR);
	if (add_lanes(&reading, top, err))
		return -1;
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(top, i);

		if (!instance)
			return fail(err,
				    "the trace is cut short or damaged: an instance is unreadable");
		if (add_lanes(&reading, instance, err))
			return -1;
	}
	if (merge_lanes(&reading, err))
		return -1;
	/* To its caller, a bad page looks like the end of a CPU's data; it only prints a warning.
	 */
	if (lseek(STDERR_FILENO, 0, SEEK_CUR) != said)
		return fail(err, "the trace is damaged: some of its pages are unreadable");
	return 0;
}
