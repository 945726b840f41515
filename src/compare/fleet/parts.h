/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of comparing a fleet. */
#ifndef CORENOISE_COMPARE_FLEET_PARTS_H
#define CORENOISE_COMPARE_FLEET_PARTS_H

#include <corenoise/compare/fleet.h>

/* fleet.c: equal text gives the same pointer, which lives as long as the fleet. NULL stays NULL. */
const char *fleet_text(struct fleet *fleet, const char *text);
/* For tables of what is known by two such pointers. */
u64 pair_key(const void *first, const void *second);
/* Below 0 if the first is the worse. */
int compare_tallies(const struct tally *a, const struct tally *b);

/* host.c */
void summarise_host(struct fleet *fleet, struct host *host, const struct run *run);
/* Names the hosts, sorts them, and decides which are compared. */
void rank_hosts(struct fleet *fleet);

/* findings.c */
void gather_findings(struct fleet *fleet, struct host *host, const struct run *run);
void rank_findings(struct fleet *fleet);

/* facts.c */
void gather_facts(struct fleet *fleet, struct host *host, const cJSON *report);

/* differences.c */
void add_host_fact(struct fleet *fleet, struct host *host, enum fact_kind kind, const char *name,
		   const char *value);
void find_differences(struct fleet *fleet);

/* ties.c */
void tie_to_noise(struct fleet *fleet);

/* odd.c */
void find_odd_host(struct fleet *fleet);

#endif
