// SPDX-License-Identifier: GPL-2.0-only
#include <sys/queue.h>

#include "backlog.h"
#include "private.h"

/* A busy CPU can fill a default buffer in about 15 ms. */
#define SHORTEST_SLEEP_NS (NS_PER_MS / 2)
#define LONGEST_SLEEP_NS (10 * NS_PER_MS)
/* Read in one run from one CPU: a reason to hurry. */
#define BUSY_BYTES (DEFAULT_BUFFER_KB * 1024 / 4)
/* Analysed in about a millisecond. */
#define BYTES_BETWEEN_READS_AHEAD (256 << 10)

struct queued_page {
	STAILQ_ENTRY(queued_page) link;
	u64 words[]; /* the first is the time at which the page begins */
};

struct cpu_pages {
	STAILQ_HEAD(, queued_page) queue;
	struct queued_page *current; /* the merger is decoding it */
	u64 newest;		     /* when the last page that was read begins */
	size_t bytes;		     /* read in this run */
};

struct backlog {
	struct backlog_source source;
	size_t queued_bytes;
	size_t bytes_since_read_ahead, bytes_between_reads_ahead;
	u64 sleep_ns;
	bool may_shed;
	struct cpu_pages cpus[]; /* indexed by CPU number */
};

static struct queued_page *page_new(const struct backlog *backlog)
{
	return xmalloc(sizeof(struct queued_page) + backlog->source.page_size);
}

static bool read_page(struct backlog *backlog, int cpu, struct queued_page *page)
{
	if (!backlog->source.read(backlog->source.context, cpu, page->words))
		return false;
	backlog->cpus[cpu].newest = page->words[0];
	backlog->cpus[cpu].bytes += backlog->source.page_size;
	return true;
}

static bool queue_page(struct backlog *backlog, int cpu)
{
	struct queued_page *page = page_new(backlog);

	if (!read_page(backlog, cpu, page)) {
		free(page);
		return false;
	}
	STAILQ_INSERT_TAIL(&backlog->cpus[cpu].queue, page, link);
	backlog->queued_bytes += backlog->source.page_size;
	return true;
}

/* Not up to the present: that would take a few events at a time from the page being written. */
static void read_ahead(struct backlog *backlog)
{
	u64 now = backlog->source.now(backlog->source.context);

	for_each_cpu(cpu, &backlog->source.watched)
		while (backlog->cpus[cpu].newest + READ_LAG_NS < now &&
		       backlog->queued_bytes < BACKLOG_MOST_BYTES && queue_page(backlog, cpu))
			;
}

static void count_work(struct backlog *backlog)
{
	backlog->bytes_since_read_ahead += backlog->source.page_size;
	if (backlog->bytes_since_read_ahead < backlog->bytes_between_reads_ahead)
		return;
	backlog->bytes_since_read_ahead = 0;
	read_ahead(backlog);
}

static bool is_to_be_shed(const struct backlog *backlog, int cpu)
{
	return backlog->may_shed && backlog->queued_bytes >= BACKLOG_OVERLOAD_BYTES &&
	       backlog->cpus[cpu].bytes >= BUSY_BYTES / 4 &&
	       !cpuset_has(&backlog->source.watched, cpu);
}

/* Discarding a page costs a tenth of analysing it. */
static void shed(struct backlog *backlog, int cpu)
{
	struct cpu_pages *pages = &backlog->cpus[cpu];
	u64 now = backlog->source.now(backlog->source.context);
	size_t before = pages->bytes;

	while (pages->newest + READ_LAG_NS < now && read_page(backlog, cpu, pages->current))
		count_work(backlog);
	if (pages->bytes != before)
		backlog->source.shed(backlog->source.context, cpu);
}

const void *backlog_next_page(void *context, int cpu, size_t *size)
{
	struct backlog *backlog = context;
	struct cpu_pages *pages = &backlog->cpus[cpu];

	*size = backlog->source.page_size;
	if (!STAILQ_EMPTY(&pages->queue)) {
		free(pages->current);
		pages->current = STAILQ_FIRST(&pages->queue);
		STAILQ_REMOVE_HEAD(&pages->queue, link);
		backlog->queued_bytes -= *size;
	} else if (is_to_be_shed(backlog, cpu)) {
		shed(backlog, cpu);
		return NULL;
	} else if (!read_page(backlog, cpu, pages->current)) {
		return NULL;
	}
	count_work(backlog);
	return pages->current->words;
}

struct reader_pace backlog_end_run(struct backlog *backlog)
{
	size_t most = 0, most_watched = 0;

	for_each_cpu(cpu, &backlog->source.cpus) {
		size_t bytes = backlog->cpus[cpu].bytes;

		most = MAX(most, bytes);
		if (cpuset_has(&backlog->source.watched, cpu))
			most_watched = MAX(most_watched, bytes);
		backlog->cpus[cpu].bytes = 0;
	}
	if (most >= BUSY_BYTES)
		backlog->sleep_ns = MAX(backlog->sleep_ns / 4, SHORTEST_SLEEP_NS);
	else if (most < BUSY_BYTES / 2)
		backlog->sleep_ns = MIN(backlog->sleep_ns * 2, LONGEST_SLEEP_NS);
	return (struct reader_pace){ backlog->sleep_ns, .behind = most_watched >= BUSY_BYTES };
}

void backlog_stop_shedding(struct backlog *backlog)
{
	backlog->may_shed = false;
}

struct backlog *backlog_new(const struct backlog_source *source)
{
	struct backlog *backlog = xcalloc(1, sizeof(*backlog) + (cpuset_last(&source->cpus) + 1) *
									sizeof(struct cpu_pages));

	backlog->source = *source;
	cpuset_and(&backlog->source.watched, &source->cpus);
	/* Reading ahead takes a system call for each watched CPU, even an idle one. */
	backlog->bytes_between_reads_ahead =
		BYTES_BETWEEN_READS_AHEAD + cpuset_count(&source->watched) * source->page_size;
	backlog->sleep_ns = SHORTEST_SLEEP_NS;
	backlog->may_shed = true;
	for_each_cpu(cpu, &source->cpus) {
		STAILQ_INIT(&backlog->cpus[cpu].queue);
		backlog->cpus[cpu].current = page_new(backlog);
	}
	return backlog;
}

void backlog_free(struct backlog *backlog)
{
	if (!backlog)
		return;
	for_each_cpu(cpu, &backlog->source.cpus) {
		struct queued_page *page = STAILQ_FIRST(&backlog->cpus[cpu].queue), *next;

		for (; page; page = next) {
			next = STAILQ_NEXT(page, link);
			free(page);
		}
		free(backlog->cpus[cpu].current);
	}
	free(backlog);
}
