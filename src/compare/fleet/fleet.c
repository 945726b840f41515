// SPDX-License-Identifier: GPL-2.0-only
/* Building a fleet, and its result under a budget. */
#include "parts.h"

#define MOST_NAMED 3

const char *const standing_names[NR_STANDINGS] = { "noisy", "unreadable", "unknown", "idle",
						   "quiet" };
const char *const fact_kind_names[NR_FACT_KINDS] = { "kernel", "boot",	 "cpus",     "task",
						     "file",   "driver", "firmware", "mitigation" };
const char *const tie_names[NR_TIES] = { "none", "possible", "likely" };
const char *const oddity_names[NR_ODDITIES] = { "unknown", "none",    "noisy",	 "worse",
						"calm",	   "finding", "settings" };

/* Not intern(), which cuts long text short. */
const char *fleet_text(struct fleet *fleet, const char *text)
{
	char *kept;
	u64 key;

	if (!text)
		return NULL;
	for (key = hash_text(text); (kept = table_get(&fleet->texts, key)); key++)
		if (streq(kept, text))
			return kept;
	kept = xstrdup(text);
	table_put(&fleet->texts, key, kept);
	return kept;
}

u64 pair_key(const void *first, const void *second)
{
	return hash_u64(hash_u64((uintptr_t)first)) ^ (uintptr_t)second;
}

int compare_tallies(const struct tally *a, const struct tally *b)
{
	return COMPARE(tally_share(b), tally_share(a)) ?: COMPARE_MEASURED(b->max_ns, a->max_ns) ?:
	       COMPARE(tally_rate(b), tally_rate(a)) ?: COMPARE_MEASURED(b->count, a->count);
}

struct fleet *fleet_new(bool gated)
{
	struct fleet *fleet = xcalloc(1, sizeof(*fleet));

	fleet->gated = gated;
	return fleet;
}

void fleet_free(struct fleet *fleet)
{
	if (!fleet)
		return;
	table_for_each(slot, &fleet->findings_by_key)
		vec_free(&((struct fleet_finding *)slot->value)->sightings);
	table_for_each(slot, &fleet->facts_by_key) {
		struct fleet_fact *fact = slot->value;

		vec_for_each_ptr(value, &fact->values)
			vec_free(&value->hosts);
		vec_free(&fact->values);
	}
	vec_free(&fleet->odd);
	vec_free(&fleet->hosts);
	vec_free(&fleet->findings);
	vec_free(&fleet->differences);
	vec_free(&fleet->notes);
	table_free_values(&fleet->texts);
	table_free(&fleet->findings_by_key);
	table_free(&fleet->facts_by_key);
	table_free(&fleet->values_by_key);
	pool_free(&fleet->pool);
	free(fleet);
}

static struct host *new_host(struct fleet *fleet, struct host_origin origin)
{
	struct host *host = pool_zalloc(&fleet->pool, sizeof(*host));

	host->input = fleet_text(fleet, origin.input);
	host->hostname = fleet_text(fleet, origin.hostname);
	host->cpu = NO_CPU;
	host->tally = (struct tally){ UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED };
	return *vec_push(&fleet->hosts) = host;
}

void fleet_add(struct fleet *fleet, struct host_origin origin, const struct run *run,
	       const struct check *check)
{
	struct host *host = new_host(fleet, origin);

	summarise_host(fleet, host, run);
	gather_findings(fleet, host, run);
	gather_facts(fleet, host, run->json);
	if (check) {
		host->result = check->result;
		host->check_line = fleet_text(fleet, check->line);
	}
}

void fleet_add_unreadable(struct fleet *fleet, struct host_origin origin, const char *cause)
{
	struct host *host = new_host(fleet, origin);

	host->standing = STANDING_UNREADABLE;
	host->summary = fleet_text(fleet, cause);
	if (fleet->gated) {
		host->result = RESULT_UNKNOWN;
		host->check_line = "UNKNOWN: the input could not be read";
	}
}

static void sum_up_results(struct fleet *fleet)
{
	static const char *const leads[NR_RESULTS] = { "PASS", "UNKNOWN", "FAIL" };
	static const char *const verbs[NR_RESULTS] = { "met the budget", "could not be judged",
						       "breached the budget" };
	host_vec hosts __autofree = { 0 };
	struct strbuf line = { 0 };

	vec_for_each_ptr(host, &fleet->hosts) {
		fleet->results[host->result]++;
		fleet->result = MAX(fleet->result, host->result);
	}
	vec_for_each_ptr(host, &fleet->hosts)
		if (host->result == fleet->result)
			*vec_push(&hosts) = host;
	strbuf_printf(&line, "%s: %s of %s host%s %s", leads[fleet->result],
		      format_count(hosts.len).text, format_count(fleet->hosts.len).text,
		      plural(fleet->hosts.len), verbs[fleet->result]);
	if (fleet->result != RESULT_PASS) {
		strbuf_puts(&line, ": ");
		fleet_name_hosts(&line, &hosts, MOST_NAMED);
	}
	if (fleet->result == RESULT_FAIL && fleet->results[RESULT_UNKNOWN])
		strbuf_printf(&line, "; %s %s", format_count(fleet->results[RESULT_UNKNOWN]).text,
			      verbs[RESULT_UNKNOWN]);
	fleet->check_line = pool_take(&fleet->pool, &line);
}

void fleet_finish(struct fleet *fleet)
{
	rank_hosts(fleet);
	rank_findings(fleet);
	find_differences(fleet);
	find_odd_host(fleet);
	if (fleet->gated)
		sum_up_results(fleet);
}

void fleet_name_hosts(struct strbuf *out, const host_vec *hosts, size_t most)
{
	/* "1 more" is no shorter than a name. */
	size_t named = hosts->len - 1 <= most ? hosts->len : MIN(most, hosts->len);

	for (size_t i = 0; i < named; i++) {
		if (i)
			strbuf_puts(out, i + 1 == hosts->len ? " and " : ", ");
		strbuf_puts(out, hosts->items[i]->name);
	}
	if (named < hosts->len)
		strbuf_printf(out, " and %s more", format_count(hosts->len - named).text);
}

void fleet_say_value(struct strbuf *out, const struct fleet_fact *fact,
		     const struct fact_value *value)
{
	if (fact->kind != FACT_BOOT)
		strbuf_puts(out, *value->text ? value->text : "(empty)");
	else if (value->text)
		strbuf_printf(out, "%s%s%s", fact->name, *value->text ? "=" : "", value->text);
	else
		strbuf_printf(out, "no %s", fact->name);
}

void fleet_say_setting(struct strbuf *out, const struct fleet_fact *fact,
		       const struct fact_value *value)
{
	if (fact->kind != FACT_BOOT)
		strbuf_printf(out, "%s%s", fact->name, fact->kind == FACT_KERNEL ? " " : " = ");
	fleet_say_value(out, fact, value);
	if (fact->kind == FACT_BOOT)
		strbuf_puts(out, " on the boot line");
}
