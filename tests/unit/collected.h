/* SPDX-License-Identifier: GPL-2.0-only */
/* A sink that keeps what it is given. */
#ifndef CORENOISE_UNIT_COLLECTED_H
#define CORENOISE_UNIT_COLLECTED_H

#include <corenoise/base/vec.h>
#include <corenoise/trace/event.h>

typedef VEC(struct event) collected;

static inline void collect(void *context, const struct event *event)
{
	*vec_push((collected *)context) = *event;
}

static inline struct event_sink collect_into(collected *events)
{
	return (struct event_sink){ collect, events };
}

#endif
