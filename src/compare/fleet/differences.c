// SPDX-License-Identifier: GPL-2.0-only
/* The facts on which hosts disagree. */
#include "parts.h"

static struct fact_value *new_value(struct fleet *fleet, struct fleet_fact *fact, const char *text)
{
	struct fact_value *value = pool_zalloc(&fleet->pool, sizeof(*value));

	value->text = text;
	return *vec_push(&fact->values) = value;
}

void add_host_fact(struct fleet *fleet, struct host *host, enum fact_kind kind, const char *name,
		   const char *text)
{
	u64 key = pair_key(fact_kind_names[kind], name = fleet_text(fleet, name));
	struct fleet_fact *fact = table_get(&fleet->facts_by_key, key);
	struct fact_value *value;

	if (!fact) {
		fact = pool_zalloc(&fleet->pool, sizeof(*fact));
		*fact = (struct fleet_fact){ .kind = kind, .name = name };
		table_put(&fleet->facts_by_key, key, fact);
	}
	key = pair_key(fact, text = fleet_text(fleet, text));
	value = table_get(&fleet->values_by_key, key) ?: new_value(fleet, fact, text);
	table_put(&fleet->values_by_key, key, value);
	*vec_push(&value->hosts) = host;
	host->facts_hash += hash_u64(key);
}

static void count_noise(struct noise_count *count, const struct host *host)
{
	if (!host->compared || host->repeats)
		return;
	count->hosts++;
	count->noisy += host->standing == STANDING_NOISY;
}

static int by_rank(const void *left, const void *right)
{
	return COMPARE((*(struct host *const *)left)->rank, (*(struct host *const *)right)->rank);
}

static void count_value(struct fact_value *value)
{
	value->count = value->hosts.len;
	vec_sort(&value->hosts, by_rank);
	vec_for_each_ptr(host, &value->hosts)
		count_noise(&value->with, host);
}

/* Unlike a file, a word that a boot line lacks is known to be absent. */
static void add_absence(struct fleet *fleet, struct fleet_fact *fact,
			const struct fact_value *booted)
{
	struct fact_value absent = { .count = booted->count, .with = booted->with };
	struct table present __cleanup(table_free) = { 0 };

	vec_for_each_ptr(value, &fact->values) {
		absent.count -= value->count;
		absent.with.hosts -= value->with.hosts;
		absent.with.noisy -= value->with.noisy;
	}
	if (!absent.count)
		return;
	/* Listing the usual value's hosts for each rare word would be quadratic. */
	if (2 * absent.count <= booted->count) {
		vec_for_each_ptr(value, &fact->values)
			vec_for_each_ptr(host, &value->hosts)
				table_put(&present, host->rank, host);
		vec_for_each_ptr(host, &booted->hosts)
			if (!table_get(&present, host->rank))
				*vec_push(&absent.hosts) = host;
	}
	*new_value(fleet, fact, NULL) = absent;
}

static int commonest_first(const void *left, const void *right)
{
	const struct fact_value *a = *(struct fact_value *const *)left;
	const struct fact_value *b = *(struct fact_value *const *)right;

	return COMPARE(b->count, a->count) ?: COMPARE(!a->text, !b->text) ?:
	       strverscmp(a->text ?: "", b->text ?: "");
}

static void find_usual(struct fleet_fact *fact)
{
	size_t hosts = 0;

	vec_sort(&fact->values, commonest_first);
	vec_for_each_ptr(value, &fact->values)
		hosts += value->count;
	if (2 * fact->values.items[0]->count > hosts) {
		fact->usual = fact->values.items[0];
		vec_free(&fact->values.items[0]->hosts);
	}
	fact->rank = SIZE_MAX;
	vec_for_each_ptr(value, &fact->values)
		if (value->hosts.len)
			fact->rank = MIN(fact->rank, value->hosts.items[0]->rank);
}

/* A file in which no two of many hosts agree tells them apart, as a serial number does. */
static bool is_identity(const struct fleet_fact *fact)
{
	return fact->kind == FACT_FILE && fact->values.len > 3 && fact->values.items[0]->count == 1;
}

static int most_telling_first(const void *left, const void *right)
{
	const struct fleet_fact *a = *(struct fleet_fact *const *)left;
	const struct fleet_fact *b = *(struct fleet_fact *const *)right;

	return COMPARE(b->tie, a->tie) ?: COMPARE(!a->usual, !b->usual) ?:
	       COMPARE(a->kind == FACT_MITIGATION, b->kind == FACT_MITIGATION) ?:
	       COMPARE(a->rank, b->rank) ?: COMPARE(a->kind, b->kind) ?: strverscmp(a->name, b->name);
}

void find_differences(struct fleet *fleet)
{
	struct fact_value booted = { 0 };

	vec_for_each_ptr(host, &fleet->hosts)
		if (host->has_boot_line)
			*vec_push(&booted.hosts) = host;
	count_value(&booted);
	table_for_each(slot, &fleet->facts_by_key) {
		struct fleet_fact *fact = slot->value;

		vec_for_each_ptr(value, &fact->values)
			count_value(value);
		if (fact->kind == FACT_BOOT)
			add_absence(fleet, fact, &booted);
		find_usual(fact);
		if (fact->values.len > 1 && !is_identity(fact))
			*vec_push(&fleet->differences) = fact;
	}
	vec_free(&booted.hosts);
	tie_to_noise(fleet);
	vec_sort(&fleet->differences, most_telling_first);
}
