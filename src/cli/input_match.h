/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether several inputs belong together. */
#ifndef CORENOISE_CLI_INPUT_MATCH_H
#define CORENOISE_CLI_INPUT_MATCH_H

#include "input.h"

struct snapshot {
	const struct input *input; /* NULL if there is none */
	const char *text;
	struct counters *table;
	struct pasted_table when; /* its text is unused */
};

/* The first and the last snapshot of one kind. With only one, it is the last. */
struct history {
	struct snapshot first, last;
	u64 count;
};

struct combination {
	struct input *older, *newer; /* those with roots; with only one, it is the newer */
	struct history histories[NR_TABLE_KINDS];
};

/* Fails only where they plainly are from different machines. */
int check_one_machine(const struct combination *all, const struct inputs *inputs,
		      struct error *err);
/* False if the counts of the last snapshots do not carry on from the first. */
bool is_one_boot(const struct combination *all);

#endif
