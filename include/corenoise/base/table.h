/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash table from 64-bit keys to pointers, which it does not own. All zeroes is an empty one. */
#ifndef CORENOISE_BASE_TABLE_H
#define CORENOISE_BASE_TABLE_H

#include <corenoise/base/util.h>

struct table_slot {
	u64 key;
	void *value; /* NULL marks a free slot */
};

struct table {
	struct table_slot *slots;
	size_t len, capacity;
};

/* The table must not change during the walk. */
#define table_for_each(slot, table)                                   \
	for (struct table_slot *slot = table_next(table, NULL); slot; \
	     slot = table_next(table, slot))

static inline u64 hash_u64(u64 value)
{
	value *= 0x9e3779b97f4a7c15ULL;
	return value ^ value >> 32;
}

u64 hash_bytes(const void *bytes, size_t len);
#define hash_text(text) hash_bytes(text, strlen(text))

static inline void *table_get(const struct table *table, u64 key)
{
	size_t mask = table->capacity - 1;

	if (!table->len)
		return NULL;
	for (size_t i = hash_u64(key) & mask;; i = (i + 1) & mask)
		if (table->slots[i].key == key || !table->slots[i].value)
			return table->slots[i].value;
}

void table_put(struct table *table, u64 key, void *value);
/* Returns the value that was there, or NULL. */
void *table_remove(struct table *table, u64 key);
struct table_slot *table_next(const struct table *table, struct table_slot *after);
void table_free(struct table *table);
/* Also calls free() on every value. */
void table_free_values(struct table *table);

#endif
