// SPDX-License-Identifier: GPL-2.0-only
/*
 * --log: spans of time by the role's own clock, in a mapped file, so that logging enters no
 * kernel and a test can read the file while the role runs. tests/cli/judge-gaps knows the layout.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stage.h"

#define MAX_SPANS BIT(19)
#define LEAST_GAP_NS NS_PER_US
#define TURNS_IN_LEAST_GAP 12

static struct record {
	volatile u64 last_reading;
	volatile u64 count; /* may pass MAX_SPANS */
	u64 first_reading, least_gap_ns;
	u64 realtime_offset;
	struct {
		volatile u64 from, to, cpu;
	} spans[MAX_SPANS];
} * record;

/* Under emulation a bare turn of the loop can take a microsecond, and those would fill the log. */
static u64 least_gap(void)
{
	u64 fastest = UINT64_MAX;

	for (int batch = 0; batch < 100; batch++) {
		u64 start = clock_ns(CLOCK_MONOTONIC), now = start;

		for (int turn = 0; turn < TURNS_IN_LEAST_GAP; turn++)
			now = clock_ns(CLOCK_MONOTONIC);
		fastest = MIN(fastest, now - start);
	}
	return MAX(fastest, (u64)LEAST_GAP_NS);
}

void log_open(void)
{
	int fd = settings.log ? must(open(settings.log, O_RDWR | O_CREAT, 0644), settings.log) : -1;

	if (fd >= 0)
		must(ftruncate(fd, sizeof(*record)), settings.log);
	record = mmap(NULL, sizeof(*record), PROT_READ | PROT_WRITE,
		      MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
	if (record == MAP_FAILED)
		err(1, "mmap");
	memset(record, 0, sizeof(*record));
	record->least_gap_ns = least_gap();
	record->realtime_offset = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
	record->first_reading = record->last_reading = clock_ns(CLOCK_MONOTONIC);
}

void log_span(u64 from, u64 to, int cpu)
{
	if (record->count < MAX_SPANS) {
		record->spans[record->count].from = from;
		record->spans[record->count].to = to;
		record->spans[record->count].cpu = cpu;
	}
	record->count++;
}

void spin_and_log_gaps(u64 ns)
{
	u64 start = clock_ns(CLOCK_MONOTONIC), now;

	do {
		now = clock_ns(CLOCK_MONOTONIC);
		if (now - record->last_reading >= record->least_gap_ns)
			log_span(record->last_reading, now, NO_CPU);
		record->last_reading = now;
	} while (!stopping && now - start < ns);
}

/* The part that is in use, as it stands. */
void copy_log(void)
{
	int fd = must_open(settings.log, O_RDONLY);
	struct record *source = mmap(NULL, sizeof(*source), PROT_READ, MAP_SHARED, fd, 0);
	u64 header[5];

	if (source == MAP_FAILED)
		err(1, "mmap");
	/* In this order, no gap that ended before the last reading is missed. */
	header[0] = source->last_reading;
	header[1] = source->count;
	header[2] = source->first_reading;
	header[3] = source->least_gap_ns;
	header[4] = source->realtime_offset;
	fwrite(header, sizeof(header), 1, stdout);
	fwrite((const void *)source->spans, sizeof(*source->spans), MIN(header[1], MAX_SPANS),
	       stdout);
	exit(fflush(stdout) != 0);
}
