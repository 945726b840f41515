// SPDX-License-Identifier: GPL-2.0-only
/* The records of a trace.dat, from libtracecmd, merged by time. */
#include <sys/wait.h>
#include <trace-cmd.h>
#include <unistd.h>

#include <corenoise/trace/decoder.h>

#include "reader.h"
#include "trace/merge_tree.h"
#include <corenoise/base/subprocess.h>

/*
 * libtracecmd keeps all that it has read: mapped if the file is plain, and (in 3.1) on a list that
 * it searches for every page if it is compressed. So a fresh process reads each segment of this
 * size.
 */
#define SEGMENT_BYTES (16 << 20)
#define MAX_STREAMS (4 * MAX_CPUS)

/* Exported, but not in the library's header. */
const char *tracecmd_get_trace_clock(struct tracecmd_input *handle) __attribute__((weak));
int tracecmd_page_size(struct tracecmd_input *handle) __attribute__((weak));
off_t tracecmd_get_cpu_file_size(struct tracecmd_input *handle, int cpu) __attribute__((weak));

/* One CPU of one instance. */
struct dat_stream {
	struct tracecmd_input *handle;
	int index;
	bool ended;
	u64 offset;		   /* of its next record */
	u64 last_page;		   /* its offset; 0 if that is unknown */
	struct tep_record *record; /* that one, within a segment */
};

/* In shared memory. */
struct reading {
	struct tep_handle *tep;
	struct decoder *decoder;
	size_t nr_streams;
	bool finished;
	struct dat_stream streams[MAX_STREAMS];
	const struct event_sink *sink;
	struct event_task running[MAX_CPUS];
	u64 last_time[MAX_CPUS];
};

/* The last sched_switch names a task best: saved_cmdlines is short, and read only at the end. */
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

	if (is_one_of(clock, not_ns))
		return fail(err,
			    "its clock, %s, does not count nanoseconds; record again with -C mono",
			    clock);
	return 0;
}

static void tell_loss(const struct reading *reading, int cpu, u64 count)
{
	sink_put(reading->sink, &(struct event){ .time = reading->last_time[cpu],
						 .cpu = cpu,
						 .type = EVENT_LOST,
						 .task.tid = NO_TID,
						 .lost.count = count });
}

static off_t data_size(struct tracecmd_input *handle, int index)
{
	return tracecmd_get_cpu_file_size ? tracecmd_get_cpu_file_size(handle, index) : 0;
}

static struct dat_stream stream_from(struct tracecmd_input *handle, int index,
				     const struct tep_record *first)
{
	off_t size = data_size(handle, index);
	u64 page_start = tracecmd_page_size ? -(u64)tracecmd_page_size(handle) : 0;
	struct dat_stream stream = { .handle = handle, .index = index, .offset = first->offset };

	if (size > 0)
		stream.last_page = ((first->offset & page_start) + size - 1) & page_start;
	return stream;
}

static int add_streams(struct reading *reading, struct tracecmd_input *handle, struct error *err)
{
	size_t before = reading->nr_streams;

	for (int index = 0; index < MIN(tep_get_cpus(reading->tep), MAX_CPUS); index++) {
		struct tep_record *record = tracecmd_read_data(handle, index);

		if (!record && data_size(handle, index) > 0)
			tell_loss(reading, index, 0);
		if (!record)
			continue;
		if (reading->nr_streams == MAX_STREAMS)
			return fail(err, "the trace has more than %d buffers", MAX_STREAMS);
		reading->streams[reading->nr_streams++] = stream_from(handle, index, record);
		tracecmd_free_record(record);
	}
	return reading->nr_streams > before ? check_clock(handle, err) : 0;
}

static u64 next_time(void *context, size_t stream)
{
	const struct tep_record *record = ((struct reading *)context)->streams[stream].record;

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
		tell_loss(reading, record->cpu, MAX(record->missed_events, 0));
	if (record->size < 0 ||
	    !decoder_record(reading->decoder, record->cpu, time, record->data, record->size, &sink))
		return fail(err, "the trace is damaged: a record of CPU %d does not fit its format",
			    record->cpu);
	return 0;
}

static int resume_stream(struct dat_stream *stream, struct error *err)
{
	stream->record =
		stream->ended ? NULL : tracecmd_read_at(stream->handle, stream->offset, NULL);
	if (!stream->ended && (!stream->record || stream->record->offset != stream->offset))
		return fail(err, "the trace is damaged: the data of its CPUs overlap");
	return 0;
}

static void advance_stream(const struct reading *reading, struct dat_stream *stream)
{
	int cpu = stream->record->cpu;

	tracecmd_free_record(stream->record);
	stream->record = tracecmd_read_data(stream->handle, stream->index);
	stream->ended = !stream->record;
	if (likely(stream->record))
		stream->offset = stream->record->offset;
	else if (stream->offset < stream->last_page) /* at a chunk that would not decompress */
		tell_loss(reading, cpu, 0);
}

/* The process ends after this, so it frees nothing. */
static int read_segment(struct reading *reading, struct error *err)
{
	static struct merge_tree order;

	restart_watchdog();
	for (size_t i = 0; i < reading->nr_streams; i++)
		if (resume_stream(&reading->streams[i], err))
			return -1;
	merge_tree_build(&order, reading->nr_streams, next_time, reading);
	for (u64 bytes = 0; bytes < SEGMENT_BYTES && order.earliest.time != NEVER;) {
		struct dat_stream *stream = &reading->streams[order.earliest.stream];

		if (take_record(reading, stream->record, err))
			return -1;
		bytes += stream->record->record_size;
		advance_stream(reading, stream);
		merge_tree_advance(&order, next_time(reading, order.earliest.stream));
	}
	reading->finished = order.earliest.time == NEVER;
	return 0;
}

static int read_segments(struct reading *reading, struct error *err)
{
	/* Each of these sorts its table on first use, which had better happen only once. */
	tep_find_function(reading->tep, 0);
	tep_is_pid_registered(reading->tep, 1);
	while (!reading->finished) {
		pid_t pid = subprocess_fork();
		int status;

		if (!pid)
			_exit(read_segment(reading, err) ? 1 : 0);
		if (pid < 0)
			return fail(err, "cannot start a process to read it: %m");
		restart_watchdog();
		if (waitpid(pid, &status, 0) < 0 || status)
			return -1;
	}
	return 0;
}

int dat_read_records(int file, const struct event_sink *sink, struct error *err)
{
	struct reading *reading = subprocess_share(sizeof(*reading));
	struct tracecmd_input *top;
	off_t said;

	if (!reading)
		return fail(err, "no memory to read it: %m");
	tracecmd_set_loglevel(TEP_LOG_WARNING);
	tep_set_loglevel(TEP_LOG_NONE);
	top = tracecmd_open_fd(file, TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!top)
		return fail(
			err,
			"the trace is cut short or damaged, or its version is too new; see whether trace-cmd report reads it");
	reading->tep = tracecmd_get_tep(top);
	reading->decoder = decoder_new(reading->tep);
	reading->sink = sink;

	said = lseek(STDERR_FILENO, 0, SEEK_CUR);
	if (add_streams(reading, top, err))
		return -1;
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(top, i);

		if (!instance)
			return fail(err,
				    "the trace is cut short or damaged: an instance is unreadable");
		if (add_streams(reading, instance, err))
			return -1;
	}
	if (read_segments(reading, err))
		return -1;
	/* libtracecmd ends a CPU's data at a bad page, and says so only on stderr. */
	if (lseek(STDERR_FILENO, 0, SEEK_CUR) != said)
		return fail(err, "the trace is damaged: some of its pages are unreadable");
	return 0;
}
