// SPDX-License-Identifier: GPL-2.0-only
/* Each host's verdict, its name and its place in the order. */
#include <corenoise/diagnosis/coverage.h>

#include "parts.h"

#define MOST_NAMED 3
#define FILE_SUFFIXES "+(.@(tar|tgz|txz|gz|xz|bz2|zst|lz4|zip|json|txt|log|dat|trace))"

static struct tally tally_of(const struct run *run, const struct core_report *core)
{
	return (struct tally){ core->episodes, core->noise_ns, core->max_ns, run->window_ns };
}

static void take_worst_core(struct host *host, const struct run *run, size_t *verdicts)
{
	vec_for_each(core, &run->report->cores) {
		struct tally tally = tally_of(run, core);

		if (!cpuset_has(&run->watched, core->cpu))
			continue;
		verdicts[core->verdict]++;
		if (host->cpu != NO_CPU && (COMPARE(host->severity, core->severity)
						    ?: compare_tallies(&tally, &host->tally)) >= 0)
			continue;
		host->cpu = core->cpu;
		host->severity = core->severity;
		host->tally = tally;
	}
}

static enum sight sight_of(const struct host *host, const struct run *run)
{
	if (host->cpu == NO_CPU)
		return SIGHT_NONE;
	if (run->capabilities & SEES_GAPS)
		return SIGHT_TIMES;
	return run->capabilities & (SEES_INTERRUPTS | SEES_SOFTIRQS) ? SIGHT_COUNTS : SIGHT_NONE;
}

void summarise_host(struct fleet *fleet, struct host *host, const struct run *run)
{
	size_t verdicts[NR_VERDICTS] = { 0 };

	host->hostname = host->hostname ?: fleet_text(fleet, run->evidence.machine->hostname);
	host->summary = fleet_text(fleet, run->report->headline ?: "");
	host->engine = fleet_text(fleet, run->engine);
	host->since_boot = run->since_boot;
	host->started_at = run->evidence.started_at;
	take_worst_core(host, run, verdicts);
	host->sight = sight_of(host, run);
	host->has_interrupts = run->capabilities & SEES_INTERRUPTS;
	host->is_whole = !damage_on(&run->evidence, NO_CPU);
	host->has_noisy_core = verdicts[VERDICT_NOISY];
	/* A stall, or work that waits elsewhere, leaves the cores quiet but not the host. */
	vec_for_each_ptr(finding, &run->findings)
		if (!finding->setting)
			host->severity = MAX(host->severity, finding->severity);
	if (host->severity || host->has_noisy_core)
		host->standing = STANDING_NOISY;
	else if (verdicts[VERDICT_UNKNOWN] || host->cpu == NO_CPU || !run->evidence.complete)
		host->standing = STANDING_UNKNOWN;
	else
		host->standing = verdicts[VERDICT_QUIET] ? STANDING_QUIET : STANDING_IDLE;
}

static bool is_named(const struct host *host)
{
	/* Many machines have these, so they name none. */
	static const char *const defaults[] = { "", "(none)", "localhost",
						"localhost.localdomain" };

	return host->hostname && !is_one_of(host->hostname, defaults);
}

static const char *name_of_file(struct fleet *fleet, const char *path)
{
	char *copy __autofree = xstrdup(path), *name, *dot;

	while (strlen(copy) > 1 && ends_with(copy, "/"))
		*strrchr(copy, '/') = '\0';
	name = basename(copy);
	for (dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		if (matches(FILE_SUFFIXES, dot)) {
			*dot = '\0';
			break;
		}
	}
	return fleet_text(fleet, *name && *name != '.' ? name : path);
}

static int by_name(const void *left, const void *right)
{
	const struct host *a = *(struct host *const *)left, *b = *(struct host *const *)right;

	return strverscmp(a->name, b->name) ?: strverscmp(a->input, b->input);
}

static void note_shared_names(struct fleet *fleet, const string_vec *names)
{
	struct strbuf list __autofree = { 0 };

	for (size_t i = 0; i < MIN(names->len, (size_t)MOST_NAMED); i++)
		strbuf_item(&list, ", ", "%s", names->items[i]);
	if (names->len > MOST_NAMED)
		strbuf_printf(&list, " and %s more", format_count(names->len - MOST_NAMED).text);
	if (names->len)
		add_note(fleet,
			 "Several inputs have the same host name (%s). Each is listed as a host; "
			 "`corenoise diff` compares two runs of one.",
			 list.text);
}

/* Hosts that would share a name are told apart by their inputs. */
static void name_hosts(struct fleet *fleet)
{
	struct host **hosts = fleet->hosts.items;
	string_vec shared __autofree = { 0 };

	vec_for_each_ptr(host, &fleet->hosts)
		host->name = is_named(host) ? host->hostname : name_of_file(fleet, host->input);
	vec_sort(&fleet->hosts, by_name);
	for (size_t first = 0, end; first < fleet->hosts.len; first = end) {
		const char *name = hosts[first]->name;
		size_t named = 0;

		for (end = first; end < fleet->hosts.len && hosts[end]->name == name; end++)
			named += is_named(hosts[end]);
		if (named > 1)
			*vec_push(&shared) = name;
		for (size_t i = first; i < end && end - first > 1; i++)
			hosts[i]->name = hosts[i]->hostname && *hosts[i]->hostname
						 ? pool_printf(&fleet->pool, "%s (%s)",
							       hosts[i]->hostname, hosts[i]->input)
						 : hosts[i]->input;
	}
	note_shared_names(fleet, &shared);
}

static int worst_first(const void *left, const void *right)
{
	const struct host *a = *(struct host *const *)left, *b = *(struct host *const *)right;

	return COMPARE(b->result == RESULT_FAIL, a->result == RESULT_FAIL) ?:
	       COMPARE(a->standing, b->standing) ?: COMPARE(b->severity, a->severity) ?:
	       compare_tallies(&a->tally, &b->tally) ?: by_name(left, right);
}

/* Counts that raise no warning can be set against like counts that do, but not against a trace. */
static void choose_compared(struct fleet *fleet)
{
	bool by_times = false, by_counts = false, needs_interrupts = false, needs_whole = false;
	struct table seen __cleanup(table_free) = { 0 };

	vec_for_each_ptr(host, &fleet->hosts) {
		if (host->standing != STANDING_NOISY)
			continue;
		by_times |= host->sight == SIGHT_TIMES;
		by_counts |= host->sight == SIGHT_COUNTS;
		needs_interrupts |= host->has_interrupts;
		needs_whole |= host->is_whole;
	}
	vec_for_each_ptr(host, &fleet->hosts) {
		u64 key = hash_u64((uintptr_t)host->hostname) + host->facts_hash + host->standing;
		bool has_like_counts = host->sight == SIGHT_COUNTS &&
				       (host->has_interrupts || !needs_interrupts) &&
				       (host->is_whole || !needs_whole);

		host->compared = host->standing == STANDING_NOISY ||
				 host->standing == STANDING_QUIET ||
				 (has_like_counts && by_counts && !by_times);
		host->repeats = is_named(host) && table_get(&seen, key);
		table_put(&seen, key, host);
	}
}

void rank_hosts(struct fleet *fleet)
{
	size_t rank = 0;

	name_hosts(fleet);
	vec_sort(&fleet->hosts, worst_first);
	vec_for_each_ptr(host, &fleet->hosts) {
		host->rank = rank++;
		fleet->standings[host->standing]++;
	}
	choose_compared(fleet);
}
