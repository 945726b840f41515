// SPDX-License-Identifier: GPL-2.0-only
/* Whether a difference goes with the noise. corenoise-fleet(1) states these limits too. */
#include <math.h>

#include "parts.h"

/* That any of the fleet's differences would fit the noise so well by chance; with rounding. */
#define MOST_CHANCE 0.0500001
#define LEAST_HOSTS 2
/* How much larger the share of noisy hosts must be with the value than without. */
#define LEAST_LEAD 0.5

static double log_choose(size_t n, size_t k)
{
	return lgamma(n + 1.0) - lgamma(k + 1.0) - lgamma(n - k + 1.0);
}

/* Fisher's exact test: that so many of the noisy hosts, or more, would have the value. */
static double chance_of(struct noise_count with, struct noise_count without)
{
	size_t noisy = with.noisy + without.noisy;
	double all = log_choose(with.hosts + without.hosts, noisy), chance = 0;

	for (size_t here = with.noisy; here <= MIN(with.hosts, noisy); here++)
		chance += exp(log_choose(with.hosts, here) +
			      log_choose(without.hosts, noisy - here) - all);
	return chance;
}

static enum tie tie_of(struct noise_count with, struct noise_count without, size_t tries)
{
	size_t calm = without.hosts - without.noisy;

	if (!with.noisy || !calm)
		return TIE_NONE;
	if (with.noisy >= LEAST_HOSTS && calm >= LEAST_HOSTS &&
	    (double)with.noisy / with.hosts - (double)without.noisy / without.hosts >= LEAST_LEAD &&
	    chance_of(with, without) * tries <= MOST_CHANCE)
		return TIE_LIKELY;
	return with.noisy == with.hosts && !without.noisy ? TIE_POSSIBLE : TIE_NONE;
}

/* A new kernel changes many facts on the same hosts, and that is one try. */
static size_t count_tries(const struct fleet *fleet)
{
	struct table splits __cleanup(table_free) = { 0 };

	vec_for_each_ptr(fact, &fleet->differences) {
		vec_for_each_ptr(value, &fact->values) {
			u64 key = 0;

			/* One of two values is the other's complement. */
			if (value->with.hosts < LEAST_HOSTS || !value->hosts.len ||
			    (fact->values.len == 2 && !fact->usual &&
			     value->hosts.items[0]->rank != fact->rank))
				continue;
			vec_for_each_ptr(host, &value->hosts)
				key = hash_u64(key + host->rank + 1);
			table_put(&splits, key, value);
		}
	}
	return splits.len ?: 1;
}

void tie_to_noise(struct fleet *fleet)
{
	size_t tries = count_tries(fleet);

	vec_for_each_ptr(fact, &fleet->differences) {
		struct noise_count all = { 0 };

		vec_for_each_ptr(value, &fact->values) {
			all.noisy += value->with.noisy;
			all.hosts += value->with.hosts;
		}
		vec_for_each_ptr(value, &fact->values) {
			struct noise_count without = { all.noisy - value->with.noisy,
						       all.hosts - value->with.hosts };
			enum tie tie = tie_of(value->with, without, tries);

			if (tie <= fact->tie)
				continue;
			fact->tie = tie;
			fact->tied = value;
			fact->without = without;
		}
	}
}
