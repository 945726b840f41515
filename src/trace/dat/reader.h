/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libtracecmd trusts its file: a damaged one can crash it, or send it round in circles. So it
 * runs in a process of its own, which hands events over in batches through shared memory.
 */
#ifndef CORENOISE_TRACE_DAT_READER_H
#define CORENOISE_TRACE_DAT_READER_H

#include <corenoise/base/names.h>
#include <corenoise/trace/event_types.h>

#define BATCH_EVENTS 2048
#define PREFETCH_EVENTS 16
#define NR_BATCHES 4
#define MAX_SHARED_NAMES 65536

/*
 * The reader sends the length of each batch, in turn, down a socket, and 0 at the end. It gets
 * a byte back for each batch that it may fill again.
 */
struct dat_shared {
	struct event batches[NR_BATCHES][BATCH_EVENTS];
	struct error failure; /* why it stopped early, if it knows */
	/* In a batch, each name is an index into this; 0 stays NULL. */
	char names[MAX_SHARED_NAMES][STACK_MAX_LEN + 1];
};

/* The whole life of the forked process. */
_Noreturn void dat_reader_process(int file, int socket, struct dat_shared *shared);

/* Gives the sink the file's events. A process may call it only once; see container.h. */
int dat_read_records(int file, const struct event_sink *sink, struct error *err);

#endif
