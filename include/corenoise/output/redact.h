/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Replacing private names with aliases. It is done to the evidence, before the diagnosis, so
 * that no format can miss one.
 */
#ifndef CORENOISE_OUTPUT_REDACT_H
#define CORENOISE_OUTPUT_REDACT_H

#include <corenoise/diagnosis/evidence.h>

struct alias_map;

/* A file that does not exist is an empty map. NULL is one too. */
struct alias_map *alias_map_load(const char *path, struct error *err);
int alias_map_save(const struct alias_map *map, const char *path, struct error *err);
void alias_map_free(struct alias_map *map);

/*
 * Adds to the map the names that it lacks; evidence->machine is read afresh. "typed" holds the
 * paths and commands that a note may quote. Evidence that is already redacted stays as it is.
 */
void redact_evidence(struct evidence *evidence, struct alias_map *map, const string_vec *typed);

#endif
