/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tables that describe a struct once, for saving and for loading. A member that has its "absent"
 * value is not written, and a key that is not there gives it that value; unknown keys are passed
 * over. So a later version may add a field, but must never change one.
 */
#ifndef CORENOISE_CAPTURE_FIELD_H
#define CORENOISE_CAPTURE_FIELD_H

#include <corenoise/base/json.h>
#include <corenoise/diagnosis/evidence.h>

enum field_type {
	/* These have a form as one word of text, too; up to FIELD_ENUM they are integers. */
	FIELD_UNSIGNED, /* up to max */
	FIELD_SIGNED,	/* from min to max */
	FIELD_BOOL,
	FIELD_ENUM,	   /* by its name */
	FIELD_NAME,	   /* interned */
	FIELD_COMM,	   /* interned as a task's name */
	FIELD_INLINE_COMM, /* char[COMM_LEN] */
	FIELD_TEXT,	   /* in the pool */
	FIELD_CPUS,

	FIELD_FLAGS, /* the names of the bits that are set */
	FIELD_HISTOGRAM,
	FIELD_RECORD,  /* inner is a table that ends with an empty field */
	FIELD_POINTER, /* to an inner item from malloc(), or NULL */
	FIELD_EPISODE, /* the same, with room for its spans */
	FIELD_SPANS,   /* the inner items at the end of an episode */
	FIELD_ARRAY,   /* of inner items, less the absent ones at its end */
	FIELD_VEC,     /* of inner items */
};

struct field {
	const char *key;
	size_t offset, size;
	enum field_type type;
	s64 min;
	u64 max, absent;
	/* Of an enum's values or a mask's bits, up to max: either a list or a function. */
	const char *const *names;
	const char *(*name_of)(unsigned int value);
	const struct field *inner;
};

/* A member of RECORD, which each table defines, under a key that outlives its name; and an item. */
#define MEMBER(name, member, ...)                                     \
	{                                                             \
		.key = name, .offset = offsetof(RECORD, member),      \
		.size = sizeof(((RECORD *)NULL)->member), __VA_ARGS__ \
	}
#define ITEM(item_type, ...) (&(const struct field){ .size = sizeof(item_type), __VA_ARGS__ })

/* Far enough from the end of the range that sums of a few do not wrap. */
#define LARGEST_FIGURE (UNMEASURED >> 2)

#define UP_TO(most) .type = FIELD_UNSIGNED, .max = (most)
#define BETWEEN(least, most) .type = FIELD_SIGNED, .min = (least), .max = (most)
#define A_FIGURE UP_TO(LARGEST_FIGURE)
#define A_FIGURE_OR_UNMEASURED A_FIGURE, .absent = UNMEASURED
#define ANY_U64 UP_TO(UNMEASURED)
#define ANY_U32 UP_TO(UINT32_MAX)
#define ANY_INT BETWEEN(INT32_MIN, INT32_MAX)
#define A_CPU BETWEEN(0, MAX_CPUS - 1)
#define A_CPU_OR_NONE A_CPU, .absent = NO_CPU
#define AN_IRQ BETWEEN(0, INT32_MAX), .absent = -1
#define A_BOOL .type = FIELD_BOOL
#define A_NAME .type = FIELD_NAME
#define A_COMM .type = FIELD_COMM
#define A_TEXT .type = FIELD_TEXT
#define A_CPU_LIST .type = FIELD_CPUS
#define ONE_OF(list) .type = FIELD_ENUM, .names = (list), .max = ARRAY_SIZE(list) - 1
#define SOME_OF(list) .type = FIELD_FLAGS, .names = (list), .max = ARRAY_SIZE(list) - 1
#define A_RECORD(table) .type = FIELD_RECORD, .inner = (table)
#define A_VEC(item_type, ...) .type = FIELD_VEC, .inner = ITEM(item_type, __VA_ARGS__)
#define AN_ARRAY(item_type, ...) .type = FIELD_ARRAY, .inner = ITEM(item_type, __VA_ARGS__)

typedef VEC(char) any_vec;

static inline struct episode *episode_of(const void *spans)
{
	return (struct episode *)((const char *)spans - offsetof(struct episode, spans));
}

u64 field_get(const struct field *field, const void *member);
const char *field_name(const struct field *field, unsigned int value);
/* -1 if it has none of that name. */
int field_find_name(const struct field *field, const char *name);
/* These three are for the types that have a form as text. The pool is for FIELD_TEXT. */
bool field_is_absent(const struct field *field, const void *member);
void field_format(struct strbuf *out, const struct field *field, const void *member);
bool field_parse(const struct field *field, void *member, char *text, struct pool *pool);

void record_save(cJSON *object, const struct field *table, const void *record);
/* The record must be zeroed. After a failure it is sound enough to free. */
int record_load(const cJSON *object, const struct field *table, void *record, struct pool *pool,
		struct error *err);

#endif
