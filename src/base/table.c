// SPDX-License-Identifier: GPL-2.0-only
/* Open addressing with linear probing, never more than half full. */
#include <corenoise/base/table.h>

u64 hash_bytes(const void *bytes, size_t len)
{
	const u8 *at = bytes;
	u64 hash = len, word;

	for (; len >= sizeof(word); at += sizeof(word), len -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = hash_u64(hash ^ word);
	}
	for (word = 0; len; len--)
		word = word << 8 | *at++;
	return hash_u64(hash ^ word);
}

static struct table_slot *probe(const struct table *table, u64 key)
{
	size_t mask = table->capacity - 1, i = hash_u64(key) & mask;

	while (table->slots[i].value && table->slots[i].key != key)
		i = (i + 1) & mask;
	return &table->slots[i];
}

static void grow(struct table *table)
{
	struct table old = *table;

	table->capacity = old.capacity ? old.capacity * 2 : 16;
	table->slots = xcalloc(table->capacity, sizeof(*table->slots));
	table_for_each(slot, &old)
		*probe(table, slot->key) = *slot;
	free(old.slots);
}

void table_put(struct table *table, u64 key, void *value)
{
	struct table_slot *slot;

	if (table->len * 2 >= table->capacity)
		grow(table);
	slot = probe(table, key);
	table->len += !slot->value;
	*slot = (struct table_slot){ key, value };
}

void *table_remove(struct table *table, u64 key)
{
	size_t mask = table->capacity - 1, hole;
	void *value = table_get(table, key);

	if (!value)
		return NULL;
	hole = probe(table, key) - table->slots;
	/* Pull back each later entry that the hole would cut off from its home slot. */
	for (size_t i = (hole + 1) & mask; table->slots[i].value; i = (i + 1) & mask) {
		if (((i - hash_u64(table->slots[i].key)) & mask) >= ((i - hole) & mask)) {
			table->slots[hole] = table->slots[i];
			hole = i;
		}
	}
	table->slots[hole] = (struct table_slot){ 0 };
	table->len--;
	return value;
}

struct table_slot *table_next(const struct table *table, struct table_slot *after)
{
	for (size_t i = after ? after - table->slots + 1 : 0; i < table->capacity; i++)
		if (table->slots[i].value)
			return &table->slots[i];
	return NULL;
}

void table_free(struct table *table)
{
	free(table->slots);
	*table = (struct table){ 0 };
}

void table_free_values(struct table *table)
{
	table_for_each(slot, table)
		free(slot->value);
	table_free(table);
}
