/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The osnoise tracer logs each interruption once, at its end. This stage holds events back
 * for a while, and puts the entries, exits, switches and gap edges that those stand for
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
/* On these CPUs irq_noise and softirq_noise do the timing, whatever else the trace has. */
void osnoise_stage_time(struct osnoise_stage *stage, const struct cpuset *cpus);
/* Gaps may come before or after the events around them. Without any, it holds nothing back. */
struct event_sink osnoise_stage_sink(struct osnoise_stage *stage);
/*
 * For a live trace that has been read up to this time: passes on what no record still to come
 * is likely to reach back to. Without it, events are passed on only as the stage fills.
 */
void osnoise_stage_advance(struct osnoise_stage *stage, u64 now);
/* At the end: passes on all that was logged up to this time. */
void osnoise_stage_flush(struct osnoise_stage *stage, u64 until);
void osnoise_stage_free(struct osnoise_stage *stage);

#endif
