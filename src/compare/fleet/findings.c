// SPDX-License-Identifier: GPL-2.0-only
/* Each finding once, with the hosts that have it. They need not have it on the same CPUs. */
#include <ctype.h>

#include "parts.h"

/* What comes before a queue's number, in the name of its IRQ. */
#define BEFORE_QUEUE \
	"@(*[-_]@([rt]x|TxRx|txrx|rxtx|input|output|req|comp|fp|queue)?([-._])|nvme+([0-9])q)"

/* Which queue of a device hits a core, and the device's slot, are accidents of each host. */
static const char *common_subject(struct fleet *fleet, const char *subject)
{
	size_t end = strcspn(subject, "@"), len = end;
	char *common __autofree = NULL;

	while (len && isdigit((u8)subject[len - 1]))
		len--;
	if (len == end || !matches_len(BEFORE_QUEUE, subject, len))
		return fleet_text(fleet, subject);
	common = xasprintf("%.*s*", (int)len, subject);
	return fleet_text(fleet, common);
}

static struct fleet_finding *group_for(struct fleet *fleet, const struct finding *finding)
{
	const char *id = fleet_text(fleet, finding->id);
	const char *subject = common_subject(fleet, finding->subject);
	u64 key = pair_key(id + finding->setting, subject);
	struct fleet_finding *group = table_get(&fleet->findings_by_key, key);

	if (group)
		return group;
	group = pool_zalloc(&fleet->pool, sizeof(*group));
	*group = (struct fleet_finding){ id, subject, .setting = finding->setting };
	table_put(&fleet->findings_by_key, key, group);
	return *vec_push(&fleet->findings) = group;
}

static struct sighting sighting_of(struct fleet *fleet, struct host *host, const struct run *run,
				   const struct finding *finding)
{
	const struct fix *fix = finding->fixes.len ? finding->fixes.items : &(struct fix){ 0 };

	return (struct sighting){
		.host = host,
		.severity = finding->severity,
		.subject = fleet_text(fleet, finding->subject),
		.summary = fleet_text(fleet, finding->summary),
		.fix_text = fleet_text(fleet, fix->text),
		.fix_command = fleet_text(fleet, fix->command),
		.fix_risk = fleet_text(fleet, fix->risk),
		.tally = { finding->count, finding->total_ns, finding->max_ns, run->window_ns },
	};
}

static void add_cpus(struct fleet *fleet, struct sighting *sighting, const struct cpuset *more)
{
	struct strbuf list __autofree = { 0 };
	struct cpuset cpus;

	cpuset_parse_list(&cpus, sighting->cpus ?: "", NO_CPU, NULL);
	cpuset_or(&cpus, more);
	strbuf_add_cpu_list(&list, &cpus);
	sighting->cpus = fleet_text(fleet, strbuf_text(&list));
}

/* A run's findings come worst first. */
void gather_findings(struct fleet *fleet, struct host *host, const struct run *run)
{
	vec_for_each_ptr(finding, &run->findings) {
		struct fleet_finding *group = group_for(fleet, finding);
		size_t count = group->sightings.len;

		if (!count || group->sightings.items[count - 1].host != host)
			*vec_push(&group->sightings) = sighting_of(fleet, host, run, finding);
		add_cpus(fleet, &group->sightings.items[group->sightings.len - 1], &finding->cpus);
		if (!host->worst && !finding->setting &&
		    (finding->severity || host->standing == STANDING_NOISY))
			host->worst = group;
	}
}

static int worst_sighting_first(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return COMPARE(b->severity, a->severity) ?: compare_tallies(&a->tally, &b->tally) ?:
	       COMPARE(a->host->rank, b->host->rank);
}

static int worst_first(const void *left, const void *right)
{
	const struct fleet_finding *a = *(struct fleet_finding *const *)left;
	const struct fleet_finding *b = *(struct fleet_finding *const *)right;
	const struct sighting *first = a->sightings.items, *second = b->sightings.items;

	return COMPARE(second->severity, first->severity) ?: COMPARE(a->setting, b->setting) ?:
	       worst_sighting_first(first, second) ?: strcmp(a->id, b->id) ?:
	       strcmp(a->subject, b->subject);
}

void rank_findings(struct fleet *fleet)
{
	vec_for_each_ptr(group, &fleet->findings) {
		bool one_subject = true;

		vec_sort(&group->sightings, worst_sighting_first);
		vec_for_each(sighting, &group->sightings)
			one_subject &= sighting->subject == group->sightings.items->subject;
		if (one_subject)
			group->subject = group->sightings.items->subject;
	}
	vec_sort(&fleet->findings, worst_first);
}
