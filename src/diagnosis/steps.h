/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of diagnose(). */
#ifndef CORENOISE_DIAGNOSIS_STEPS_H
#define CORENOISE_DIAGNOSIS_STEPS_H

#include <corenoise/base/table.h>

#include "diagnosis/rules/rules.h"

typedef struct {
	VEC(struct group);
	struct table places; /* each plus one, by what groups_add() gathers causes by */
} group_vec;

/* groups.c */
void groups_add(group_vec *groups, const struct evidence *evidence, const struct cause *cause);
void groups_choose_leads(group_vec *groups, const struct machine *machine);
void group_absorb(struct group *into, struct group *from);
void groups_merge_broadcasts(group_vec *groups);
u64 group_period(const struct group *group, u64 window_ns);
void groups_free(group_vec *groups);

/* folding.c */
void groups_fold(group_vec *groups, const struct evidence *evidence);

/* counted.c */
void groups_from_counters(group_vec *groups, struct report *report);

/* statements.c */
void groups_from_statements(group_vec *groups, struct report *report);
/* The one with the longest gap on this CPU or, for NO_CPU, on any; or NULL. */
const struct statement *worst_statement(const struct evidence *evidence, int cpu);

/* cores.c, victim_table.c, blind_spots.c, headline.c */
void judge_cores(struct report *report, const group_vec *groups);
void list_tasks(struct report *report);
void find_blind_spots(struct report *report);
void write_headline(struct report *report);

#endif
