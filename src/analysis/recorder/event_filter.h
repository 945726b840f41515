/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lets through the watched CPUs' events, and of the others' only what is aimed at them: IPIs,
 * wakeups and work, each with the handlers that it was sent from.
 */
#ifndef CORENOISE_ANALYSIS_RECORDER_EVENT_FILTER_H
#define CORENOISE_ANALYSIS_RECORDER_EVENT_FILTER_H

#include "event_store.h"

struct event_filter;

struct event_filter *event_filter_new(const struct cpuset *watched, struct event_store *store);
void event_filter_take(struct event_filter *filter, const struct event *event);
void event_filter_free(struct event_filter *filter);

/* The earlier names, which recorder.c uses. */
#define event_sieve event_filter
#define event_sieve_new event_filter_new
#define event_sieve_take event_filter_take
#define event_sieve_free event_filter_free

#endif
