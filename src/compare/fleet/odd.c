// SPDX-License-Identifier: GPL-2.0-only
/* The odd host out, and the first line. corenoise-fleet(1) states these rules too. */
#include "parts.h"

#define MOST_NAMED 3
/* With fewer, there is no rest to differ from. */
#define LEAST_HOSTS 3
#define FAR_WORSE 3
#define MORE_DIFFERENT 2

struct search {
	struct fleet *fleet;
	host_vec noisy, calm; /* of those that are compared, worst first */
	size_t compared;
	struct strbuf line;
};

static void say_finding(struct strbuf *line, const struct fleet_finding *finding)
{
	if (!finding)
		return;
	strbuf_printf(line, ", with %s", finding->id);
	if (*finding->subject)
		strbuf_printf(line, " (%s)", finding->subject);
}

static void name_odd(struct search *search, struct host *host)
{
	*vec_push(&search->fleet->odd) = host;
	strbuf_printf(&search->line, "%s is the odd one out: ", host->name);
}

/* "8 hosts", or "the 8 hosts that can be compared" */
static struct label peers(const struct search *search)
{
	return label_printf(search->compared == search->fleet->hosts.len
				    ? "%s hosts"
				    : "the %s hosts that can be compared",
			    format_count(search->compared).text);
}

/* A host can be just over a limit that the others are just under. */
static void say_if_close(struct search *search)
{
	const struct host *worst = search->noisy.items[0], *next = search->calm.items[0];

	if (worst->has_noisy_core && worst->sight == SIGHT_TIMES && next->sight == SIGHT_TIMES &&
	    tally_trend(&next->tally, &worst->tally) == TREND_SAME)
		strbuf_printf(&search->line, " But %s's figures are close to those of %s.",
			      worst->name, next->name);
}

static bool few_are_noisy(struct search *search)
{
	struct strbuf *line = &search->line;
	const host_vec *noisy = &search->noisy;

	if (!noisy->len || !search->calm.len || (noisy->len > 1 && noisy->len >= search->calm.len))
		return false;
	if (noisy->len == 1) {
		name_odd(search, noisy->items[0]);
		strbuf_printf(line, "it alone of %s is noisy", peers(search).text);
	} else {
		vec_for_each_ptr(host, noisy)
			*vec_push(&search->fleet->odd) = host;
		fleet_name_hosts(line, noisy, MOST_NAMED);
		strbuf_printf(line, " are the odd ones out: %s of %s are noisy, %s the most",
			      format_count(noisy->len).text, peers(search).text,
			      noisy->items[0]->name);
	}
	say_finding(line, noisy->items[0]->worst);
	strbuf_putc(line, '.');
	say_if_close(search);
	return true;
}

/* By a figure that both have, and beyond chance. */
static bool is_far_worse(const struct host *host, const struct host *other)
{
	const struct tally *high = &host->tally, *low = &other->tally;

	if (host->sight != other->sight || host->since_boot != other->since_boot ||
	    tally_trend(low, high) != TREND_WORSE)
		return false;
	if (host->sight != SIGHT_TIMES)
		return tally_rate(high) > FAR_WORSE * tally_rate(low);
	return tally_share(high) > FAR_WORSE * tally_share(low) ||
	       (host->severity > other->severity && high->max_ns / FAR_WORSE > low->max_ns);
}

static bool one_is_far_worse(struct search *search)
{
	if (search->noisy.len < 2)
		return false;
	vec_for_each_ptr(host, &search->noisy)
		if (host != search->noisy.items[0] && !is_far_worse(search->noisy.items[0], host))
			return false;
	name_odd(search, search->noisy.items[0]);
	strbuf_printf(&search->line, "%s of %s are noisy, but it is by far the worst",
		      format_count(search->noisy.len).text, peers(search).text);
	say_finding(&search->line, search->noisy.items[0]->worst);
	strbuf_putc(&search->line, '.');
	return true;
}

static bool one_is_calm(struct search *search)
{
	if (search->calm.len != 1 || search->compared < LEAST_HOSTS)
		return false;
	name_odd(search, search->calm.items[0]);
	strbuf_printf(&search->line, "it alone of %s %s.", peers(search).text,
		      search->calm.items[0]->standing == STANDING_QUIET ? "is quiet"
									: "has no warning");
	return true;
}

static bool one_has_own_finding(struct search *search)
{
	const struct fleet_finding *own = NULL;
	size_t alike = 0;

	vec_for_each_ptr(finding, &search->fleet->findings) {
		const struct sighting *only = finding->sightings.items;

		if (finding->setting || finding->sightings.len > 1 || !only->severity)
			continue;
		if (own && own->sightings.items->host != only->host)
			return false;
		own = own ?: finding;
	}
	/* The others must have been measured as well as it was. */
	vec_for_each_ptr(host, &search->fleet->hosts)
		alike += own && host->compared && host->sight >= own->sightings.items->host->sight;
	if (alike < LEAST_HOSTS || alike < search->compared)
		return false;
	name_odd(search, own->sightings.items->host);
	strbuf_printf(&search->line, "%s of %s are noisy, but it is the only one",
		      format_count(search->noisy.len).text, peers(search).text);
	say_finding(&search->line, own);
	strbuf_putc(&search->line, '.');
	return true;
}

static void say_noise(struct search *search)
{
	const struct fleet *fleet = search->fleet;
	size_t noisy = fleet->standings[STANDING_NOISY], quiet = fleet->standings[STANDING_QUIET];
	size_t count = noisy ?: quiet;

	if (!count)
		return;
	if (count == fleet->hosts.len && count > 2)
		strbuf_printf(&search->line, " All %s are", format_count(count).text);
	else if (count == fleet->hosts.len)
		strbuf_puts(&search->line, count == 2 ? " Both are" : " It is");
	else if (count == 1 && noisy)
		strbuf_printf(&search->line, " %s is", search->noisy.items[0]->name);
	else
		strbuf_printf(&search->line, " %s of %s %s", format_count(count).text,
			      format_count(fleet->hosts.len).text, count == 1 ? "is" : "are");
	strbuf_puts(&search->line, noisy ? " noisy" : " quiet");
	if (noisy > 1)
		strbuf_printf(&search->line, ", %s the most", search->noisy.items[0]->name);
	if (noisy)
		say_finding(&search->line, search->noisy.items[0]->worst);
	strbuf_putc(&search->line, '.');
}

struct drift {
	size_t count;
	const struct fleet_fact *fact; /* the first, and the host's value of it */
	const struct fact_value *value;
};

static bool one_has_drifted(struct search *search)
{
	const struct fleet *fleet = search->fleet;
	struct drift *drifts __autofree = xcalloc(fleet->hosts.len + 1, sizeof(*drifts));
	size_t most = 0;

	/* Noise that only some hosts have matters more. */
	if (search->noisy.len == 1 || (search->noisy.len && search->calm.len))
		return false;
	vec_for_each_ptr(fact, &fleet->differences) {
		vec_for_each_ptr(value, &fact->values) {
			vec_for_each_ptr(host, fact->usual ? &value->hosts : &(host_vec){ 0 }) {
				if (!drifts[host->rank].count)
					drifts[host->rank] = (struct drift){ 0, fact, value };
				drifts[host->rank].count++;
				if (drifts[host->rank].count > drifts[most].count)
					most = host->rank;
			}
		}
	}
	for (size_t i = 0; i < fleet->hosts.len; i++)
		if (i != most && drifts[most].count < MORE_DIFFERENT * drifts[i].count)
			return false;
	if (!drifts[most].count)
		return false;
	name_odd(search, fleet->hosts.items[most]);
	strbuf_puts(&search->line, "unlike the rest, it has ");
	fleet_say_setting(&search->line, drifts[most].fact, drifts[most].value);
	if (--drifts[most].count)
		strbuf_printf(&search->line, ", and %zu more difference%s", drifts[most].count,
			      plural(drifts[most].count));
	strbuf_putc(&search->line, '.');
	say_noise(search);
	return true;
}

static bool none_stands_out(struct search *search)
{
	if (search->compared < 2 || 2 * search->compared < search->fleet->hosts.len)
		return false;
	strbuf_puts(&search->line, "No host stands out.");
	say_noise(search);
	return true;
}

static bool too_little_is_known(struct search *search)
{
	strbuf_puts(&search->line, "There is too little to tell which host is the odd one out: ");
	if (search->fleet->hosts.len == 1)
		strbuf_puts(&search->line, "there is only one.");
	else if (search->compared)
		strbuf_printf(&search->line, "the noise of only %s could be judged.",
			      format_count(search->compared).text);
	else
		strbuf_puts(&search->line, "the noise of none could be judged.");
	say_noise(search);
	return true;
}

/* The first that holds decides, and begins the line. */
static const struct odd_rule {
	enum oddity oddity;
	bool (*holds)(struct search *search);
} odd_rules[] = {
	{ ODD_NOISY, few_are_noisy },
	{ ODD_WORSE, one_is_far_worse },
	{ ODD_CALM, one_is_calm },
	{ ODD_FINDING, one_has_own_finding },
	{ ODD_SETTINGS, one_has_drifted },
	{ ODD_NONE, none_stands_out },
	{ ODD_UNKNOWN, too_little_is_known },
};

static void say_tie(struct search *search)
{
	const struct fleet_fact *first = NULL;
	size_t count = 0;

	vec_for_each_ptr(fact, &search->fleet->differences) {
		first = first ?: fact;
		count += fact->tie && fact->tie == first->tie;
	}
	if (!count)
		return;
	strbuf_printf(&search->line, " The noise %s with ",
		      first->tie == TIE_LIKELY ? "goes" : "may go");
	fleet_say_setting(&search->line, first, first->tied);
	if (--count)
		strbuf_printf(&search->line, ", and with %zu more difference%s", count,
			      plural(count));
	strbuf_putc(&search->line, '.');
}

static void say_unjudged(struct search *search)
{
	const struct fleet *fleet = search->fleet;
	size_t unread = fleet->standings[STANDING_UNREADABLE], unjudged = 0, counted = 0;

	vec_for_each_ptr(host, &fleet->hosts) {
		unjudged += !host->compared && host->standing != STANDING_UNREADABLE;
		counted += host->sight == SIGHT_COUNTS && host->standing == STANDING_UNKNOWN;
	}
	if (unjudged && fleet->oddity != ODD_UNKNOWN)
		strbuf_printf(&search->line, " The noise of %s host%s could not be judged.",
			      format_count(unjudged).text, plural(unjudged));
	if (unread)
		strbuf_printf(&search->line, " %s host%s could not be read.",
			      format_count(unread).text, plural(unread));
	if (counted)
		add_note(search->fleet,
			 "Counts alone cannot show that a host is quiet, and %s ha%s no more: "
			 "`sudo corenoise --save FILE` measures the gaps.",
			 format_count(counted).text, counted == 1 ? "s" : "ve");
}

/* Under a budget the fleet's order starts with the breaches, which need not be the noisiest. */
static int noisiest_first(const void *left, const void *right)
{
	const struct host *a = *(struct host *const *)left, *b = *(struct host *const *)right;

	return COMPARE(b->severity, a->severity) ?: compare_tallies(&a->tally, &b->tally) ?:
	       COMPARE(a->rank, b->rank);
}

void find_odd_host(struct fleet *fleet)
{
	struct search search = { .fleet = fleet };
	const struct odd_rule *rule = odd_rules;

	vec_for_each_ptr(host, &fleet->hosts)
		if (host->compared)
			*vec_push(host->standing == STANDING_NOISY ? &search.noisy : &search.calm) =
				host;
	vec_sort(&search.noisy, noisiest_first);
	vec_sort(&search.calm, noisiest_first);
	search.compared = search.noisy.len + search.calm.len;
	while (!rule->holds(&search))
		rule++;
	fleet->oddity = rule->oddity;
	say_tie(&search);
	say_unjudged(&search);
	fleet->headline = pool_take(&fleet->pool, &search.line);
	vec_free(&search.noisy);
	vec_free(&search.calm);
}
