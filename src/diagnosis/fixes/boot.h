/* SPDX-License-Identifier: GPL-2.0-only */
/* From what the fixes ask of the boot line to one change of it. */
#ifndef CORENOISE_DIAGNOSIS_FIXES_BOOT_H
#define CORENOISE_DIAGNOSIS_FIXES_BOOT_H

#include "diagnosis/finding.h"

/* All the words of one name, before and after. */
struct word_edit {
	const char *name, *old, *new;
};

struct word_edits {
	VEC(struct word_edit) words;
	struct cpuset unbalanced; /* CPUs that get the domain flag although nothing asked for it */
	bool ties_lists;
};

/* boot_words.c. Leaves out what would change nothing, and what this kernel does not know. */
struct word_edits edit_words(struct report *report, const fix_change_vec *requests);
/* boot_commands.c */
void add_boot_commands(struct report *report, const struct word_edits *edits);

#endif
