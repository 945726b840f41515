// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>

#include <event-parse.h>

#include <corenoise/trace/decoder.h>
#include <corenoise/trace/reader.h>
#include <corenoise/trace/symbols.h>

#include "backlog.h"
#include "compat.h"
#include "private.h"

struct cpu_pipe {
	struct tracefs_cpu *pipe;
	u64 lost; /* events reported as lost so far */
};

struct reader {
	struct tracing *tracing;
	struct cpuset cpus;
	struct cpu_pipe *pipes; /* indexed by CPU number */
	size_t page_size;
	struct tep_handle *tep;
	struct symbols *symbols;
	struct decoder *decoder;
	struct backlog *backlog;
	struct page_merger *merger;
	const struct event_sink *sink; /* of this run */
	u64 latest;
	bool shares_clock; /* the trace's is our CLOCK_MONOTONIC, which a time namespace shifts */
	struct reader_findings findings;
};

/* To free(). */
static char *read_stats(const struct reader *reader, int cpu)
{
	return tracefs_instance_file_read(reader->tracing->instance,
					  label_printf("per_cpu/cpu%d/stats", cpu).text, NULL);
}

static u64 stat_value(const char *stats, const char *label, char **end)
{
	const char *line = stats ? strstr(stats, label) : NULL;

	return line ? strtoull(line + strlen(label), end, 10) : 0;
}

static u64 unreported_losses(const struct reader *reader, int cpu)
{
	char *stats __autofree = read_stats(reader, cpu);
	u64 lost = stat_value(stats, "\noverrun:", NULL) +
		   stat_value(stats, "\ncommit overrun:", NULL) +
		   stat_value(stats, "\ndropped events:", NULL);

	return lost - MIN(lost, reader->pipes[cpu].lost);
}

/* The stats give the clock to the microsecond. */
static u64 now_from_stats(const struct reader *reader)
{
	char *stats __autofree = read_stats(reader, sched_getcpu()), *end = NULL;
	u64 now = stat_value(stats, "\nnow ts:", &end) * NS_PER_SEC;

	if (end && *end == '.')
		now += strtoull(end + 1, NULL, 10) * NS_PER_US;
	return now;
}

u64 reader_now(struct reader *reader)
{
	return reader->shares_clock ? clock_ns(CLOCK_MONOTONIC) : now_from_stats(reader);
}

/* A reading is off by up to half the time that it takes, so the quickest of these is used. */
#define CLOCK_READINGS 8

s64 reader_clock_offset(struct reader *reader)
{
	u64 quickest = UNMEASURED;
	s64 offset = 0;

	for (int tries = CLOCK_READINGS; !reader->shares_clock && tries--;) {
		u64 before = clock_ns(CLOCK_MONOTONIC), now = now_from_stats(reader);
		u64 took = clock_ns(CLOCK_MONOTONIC) - before;

		if (took < quickest)
			offset = now - before - took / 2;
		quickest = MIN(quickest, took);
	}
	return offset;
}

static bool clocks_agree(const struct reader *reader)
{
	u64 before = clock_ns(CLOCK_MONOTONIC), now = now_from_stats(reader);

	return now + NS_PER_US >= before && now <= clock_ns(CLOCK_MONOTONIC) + NS_PER_US;
}

static void put_loss(struct reader *reader, int cpu, u64 time, u64 count)
{
	struct event event = { .time = time, .cpu = cpu, .type = EVENT_LOST, .task.tid = NO_TID };

	event.lost.count = count;
	reader->pipes[cpu].lost += count;
	sink_put(reader->sink, &event);
}

/* A page says how many events were lost before it only if it has room to. */
static void take(void *context, const struct event *event)
{
	struct reader *reader = context;

	reader->latest = event->time;
	if (likely(event->type != EVENT_LOST))
		sink_put(reader->sink, event);
	else
		put_loss(reader, event->cpu, event->time,
			 event->lost.count ?: unreported_losses(reader, event->cpu));
}

static bool read_page(void *context, int cpu, void *page)
{
	const struct reader *reader = context;

	return tracefs_cpu_read(reader->pipes[cpu].pipe, page, true) > 0;
}

static u64 trace_time(void *reader)
{
	return reader_now(reader);
}

static void note_shedding(void *context, int cpu)
{
	struct reader *reader = context;

	cpuset_add(&reader->findings.shed, cpu);
	put_loss(reader, cpu, reader->latest, 0);
}

struct reader_pace reader_run(struct reader *reader, u64 until, const struct event_sink *sink)
{
	reader->sink = sink;
	page_merger_run(reader->merger, until, &(struct event_sink){ take, reader });
	return backlog_end_run(reader->backlog);
}

void reader_finish(struct reader *reader, u64 until, const struct event_sink *sink)
{
	backlog_stop_shedding(reader->backlog);
	reader_run(reader, until, sink);
	for_each_cpu(cpu, &reader->cpus) {
		u64 lost = unreported_losses(reader, cpu);

		if (lost)
			put_loss(reader, cpu, until, lost);
	}
}

static int open_pipes(struct reader *reader, struct error *err)
{
	struct rlimit files;

	/* There may be more CPUs than the usual soft limit allows files. */
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	for_each_cpu(cpu, &reader->cpus) {
		struct cpu_pipe *pipe = &reader->pipes[cpu];
		struct label file = label_printf("per_cpu/cpu%d/trace_pipe_raw", cpu);
		int fd = tracefs_instance_file_open(reader->tracing->instance, file.text,
						    O_RDONLY | O_NONBLOCK | O_CLOEXEC);

		if (fd >= 0) {
			change_later((struct tracefs_change){ CHANGE_CLOSE, .fd = fd });
			pipe->pipe = tracefs_cpu_alloc_fd(fd, reader->page_size, true);
		}
		if (!pipe->pipe)
			return fail_to_measure(err, "%s/%s: %m",
					       reader->tracing->instance_directory, file.text);
	}
	return 0;
}

static void drain(struct reader *reader, const struct event_sink *sink)
{
	reader_run(reader, reader_now(reader), sink);
}

struct reader *reader_open(struct tracing *tracing, const struct cpuset *cpus, struct error *err)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));

	reader->tracing = tracing;
	reader->cpus = *cpus;
	reader->pipes = xcalloc(cpuset_last(cpus) + 1, sizeof(*reader->pipes));
	reader->tep = formats_load(tracing, err);
	if (!reader->tep)
		goto close;
	reader->symbols = formats_load_symbols(reader->tep);
	reader->findings.symbols_hidden = !reader->symbols;
	reader->page_size = tep_get_page_size(reader->tep);
	reader->decoder = decoder_new(reader->tep);
	decoder_set_native(reader->decoder);
	reader->backlog = backlog_new(
		&(struct backlog_source){ read_page, trace_time, note_shedding, reader,
					  reader->page_size, *cpus, tracing->arming.watched });
	reader->merger = page_merger_new(
		reader->decoder, cpus, (struct page_source){ backlog_next_page, reader->backlog });
	if (open_pipes(reader, err) || tracing_record(tracing, true, err))
		goto close;
	reader->shares_clock = tracing->mono_clock && clocks_agree(reader);
	reader->findings.own_tid = self_check(drain, reader, &tracing->facts);
	/* That also drained what earlier scans left. Clearing it instead would wait for RCU. */
	reader_forget_shedding(reader);
	for_each_cpu(cpu, cpus)
		reader->pipes[cpu].lost += unreported_losses(reader, cpu);
	return reader;

close:
	reader_close(reader);
	return NULL;
}

const struct reader_findings *reader_findings(const struct reader *reader)
{
	return &reader->findings;
}

void reader_forget_shedding(struct reader *reader)
{
	reader->findings.shed = (struct cpuset){ 0 };
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	for_each_cpu(cpu, &reader->cpus)
		if (reader->pipes[cpu].pipe)
			tracefs_cpu_free_fd(reader->pipes[cpu].pipe);
	page_merger_free(reader->merger);
	backlog_free(reader->backlog);
	decoder_free(reader->decoder);
	if (reader->tep)
		tep_free(reader->tep);
	symbols_free(reader->symbols);
	free(reader->pipes);
	free(reader);
}
