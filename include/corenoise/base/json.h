/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * cJSON with exact 64-bit integers, null for what is unknown, and inert strings. Numbers and
 * CPU arrays may be raw items in a tree, so read them with the functions below.
 */
#ifndef CORENOISE_BASE_JSON_H
#define CORENOISE_BASE_JSON_H

#include <cJSON.h>

#include <corenoise/base/cpuset.h>
#include <corenoise/base/duration.h>

/* Each adds a member to an object or, with a NULL key, an item to an array. */
cJSON *json_add(cJSON *parent, const char *key, cJSON *item) __allocates;
cJSON *json_add_object(cJSON *parent, const char *key) __allocates;
cJSON *json_add_array(cJSON *parent, const char *key) __allocates;
void json_add_null(cJSON *parent, const char *key);
void json_add_bool(cJSON *parent, const char *key, bool value);
/* These four give null for UNMEASURED, for a number below 0 and for NULL. */
void json_add_u64(cJSON *parent, const char *key, u64 value);
void json_add_int(cJSON *parent, const char *key, int value);
void json_add_real(cJSON *parent, const char *key, double value);
void json_add_text(cJSON *parent, const char *key, const char *text);
void json_add_texts(cJSON *parent, const char *key, const char *const *texts, size_t count);
void json_add_cpus(cJSON *parent, const char *key, const struct cpuset *cpus);

/* Prints the tree, indented or on one line, and a newline; then deletes it. */
void json_finish(struct strbuf *out, cJSON *root, bool one_line);

/* One whole document, to cJSON_Delete(). An error gives the line and column. */
cJSON *json_parse(const char *text, size_t len, struct error *err);

/*
 * Each reads a member of an object or, with a NULL key, the item itself. Where that is missing
 * or of another type they give NULL, false, UNMEASURED, -1 or the empty set.
 */
const cJSON *json_get(const cJSON *item, const char *key);
bool json_get_bool(const cJSON *item, const char *key);
u64 json_get_u64(const cJSON *item, const char *key);
int json_get_int(const cJSON *item, const char *key);
double json_get_real(const cJSON *item, const char *key);
const char *json_get_text(const cJSON *item, const char *key);
struct cpuset json_get_cpus(const cJSON *item, const char *key);

/* Over the items or members of a container, which may be NULL. */
#define json_for_each(item, container) \
	for (const cJSON *item = json_first(container); item; item = item->next)

static inline const cJSON *json_first(const cJSON *container)
{
	return container ? container->child : NULL;
}

#endif
