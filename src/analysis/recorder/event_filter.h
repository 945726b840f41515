/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lets through the watched CPUs' events, and of the others' only what is aimed at them: IPIs,
 * wakeups and work, each with the handlers that it was sent from.
 */
#ifndef CORENOISE_ANALYSIS_RECORDER_EVENT_FILTER_H
#define CORENOISE_ANALYSIS_RECORDER_EVENT_FILTER_H

#include "event_store.h"

struct event_sieve;

struct event_sieve *event_sieve_new(const struct cpuset *watched, struct event_store *store);
void event_sieve_take(struct event_sieve *sieve, const struct event *event);
void event_sieve_free(struct event_sieve *sieve);

#endif
