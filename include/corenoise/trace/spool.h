/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Events kept for a second look: in memory at first, then in an unlinked file under $TMPDIR.
 * They come back in order of time, even if they went in one CPU after another.
 */
#ifndef CORENOISE_TRACE_SPOOL_H
#define CORENOISE_TRACE_SPOOL_H

#include <corenoise/trace/event.h>

struct spool;

struct spool *spool_new(size_t memory_bytes, u64 max_events);
void spool_free(struct spool *spool);
/* Always keeps the event. False if there is room for no more. */
bool spool_add(struct spool *spool, const struct event *event);
/* Why the temporary file could not be had or could not grow, as an errno; or 0. */
int spool_trouble(const struct spool *spool);
int spool_replay(struct spool *spool, const struct event_sink *sink, struct error *err);

#endif
