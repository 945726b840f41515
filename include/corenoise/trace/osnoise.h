/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The osnoise tracer logs each interruption once, at its end. This stage holds events back
 * for a while, and puts the entries, exits, switches and gap brackets that those stand for
 * where they belong, so that one analysis serves every engine.
 */
#ifndef CORENOISE_TRACE_OSNOISE_H
#define CORENOISE_TRACE_OSNOISE_H

#include <corenoise/trace/event.h>

struct osnoise_stage;

/*
 * Where the trace has the ordinary events as well, those do the timing. The facts are updated
 * to describe what comes out of the stage.
 */
struct osnoise_stage *osnoise_stage_new(struct trace_facts *facts, struct event_sink next);
struct event_sink osnoise_stage_sink(struct osnoise_stage *stage);
/* Passes on all that was logged up to this time. */
void osnoise_stage_flush(struct osnoise_stage *stage, u64 until);
void osnoise_stage_free(struct osnoise_stage *stage);

#endif
