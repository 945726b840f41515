/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Replacing private names with aliases. It is done to the evidence, before the diagnosis, so
 * that no format can miss one.
 */
#ifndef CORENOISE_CAPTURE_REDACT_H
#define CORENOISE_CAPTURE_REDACT_H

#include <corenoise/diagnosis/evidence.h>

struct alias_map;
struct budget;
struct report;

/* A file that does not exist is an empty map. NULL is one too. */
struct alias_map *alias_map_load(const char *path, struct error *err);
int alias_map_save(const struct alias_map *map, const char *path, struct error *err);
void alias_map_free(struct alias_map *map);
/* For names that are in no evidence. Each lives as long as the map, and NULL stays NULL. */
const char *alias_of_host(struct alias_map *map, const char *name);
const char *alias_of_file(struct alias_map *map, const char *path);

/* A list of the evidence's names, changed or not. One name may have several aliases. */
struct rename {
	const char *real, *redacted;
	const struct rename *next;
};

/*
 * Adds to the map the names that it lacks; evidence->machine is read afresh. "typed" holds the
 * paths and commands that a note may quote. Of evidence that is already redacted, only what a
 * command line can add is changed. The result lives as long as the evidence.
 */
const struct rename *redact_evidence(struct evidence *evidence, struct alias_map *map,
				     const string_vec *typed);
/* Withholds the reasons, and has each key name its finding in this report of redacted evidence. */
void redact_waivers(struct budget *budget, const struct report *report,
		    const struct rename *renames);

#endif
