// SPDX-License-Identifier: GPL-2.0-only
/* Telling a change from chance. tests/cli/diff.test covers the pairing and the output. */
#include "unit.h"

#include <math.h>

#include <corenoise/compare/diff.h>

#define US NS_PER_US
#define MS NS_PER_MS
#define SEC NS_PER_SEC
#define NONE UNMEASURED

static const enum trend opposites[NR_TRENDS] = {
	[TREND_WORSE] = TREND_BETTER,
	[TREND_BETTER] = TREND_WORSE,
	[TREND_SAME] = TREND_SAME,
	[TREND_UNKNOWN] = TREND_UNKNOWN,
};

TEST(known_pairs_in_both_directions)
{
	static const struct {
		const char *what;
		struct tally before, after;
		enum trend trend;
	} cases[] = {
		/* clang-format off */
		{ "one rate, two lengths",
		  { 100, MS, 20 * US, SEC }, { 6000, 60 * MS, 90 * US, 60 * SEC }, TREND_SAME },
		{ "twice the rate",
		  { 100, MS, 20 * US, SEC }, { 200, 2 * MS, 20 * US, SEC }, TREND_WORSE },
		{ "a sure but small rise",
		  { 100000, SEC, MS, 10 * SEC }, { 120000, 1200 * MS, MS, 10 * SEC }, TREND_SAME },
		{ "one gap, then four",
		  { 1, MS, MS, SEC }, { 4, 4 * MS, MS, SEC }, TREND_SAME },
		{ "one far longer gap",
		  { 1000, 10 * MS, 20 * US, SEC }, { 1000, 11 * MS, MS, SEC }, TREND_WORSE },
		{ "more gaps but less time",
		  { 10, 500 * MS, 50 * MS, 10 * SEC }, { 2500, 5 * MS, 9 * US, 10 * SEC }, TREND_BETTER },
		{ "a microsecond from nothing",
		  { 0, 0, 0, SEC }, { 1, US, US, SEC }, TREND_SAME },
		{ "a millisecond from nothing",
		  { 0, 0, 0, SEC }, { 1, MS, MS, SEC }, TREND_WORSE },
		{ "counts alone",
		  { 5000, NONE, NONE, SEC }, { 5000, NONE, NONE, 10 * SEC }, TREND_BETTER },
		{ "counts with no window",
		  { 5000, NONE, NONE, NONE }, { 50, NONE, NONE, NONE }, TREND_UNKNOWN },
		/* clang-format on */
	};

	array_for_each(each, cases)
		if (tally_trend(&each->before, &each->after) != each->trend ||
		    tally_trend(&each->after, &each->before) != opposites[each->trend])
			fail_msg("%s is not %s", each->what, trend_names[each->trend]);
}

static double uniform(u64 *seed)
{
	return (random_below(seed, SEC) + 1.0) / SEC;
}

/* Gaps of 20 to 40 us that arrive at random. */
static struct tally simulate(u64 *seed, double rate, u64 seconds)
{
	struct tally tally = { .window_ns = seconds * SEC };
	double time = 0;

	while ((time -= log(uniform(seed)) / rate) < seconds) {
		u64 gap = 20 * US + random_below(seed, 20 * US);

		tally.count++;
		tally.total_ns += gap;
		tally.max_ns = MAX(tally.max_ns, gap);
	}
	return tally;
}

TEST(chance_is_seldom_a_change_and_a_tripled_rate_always_is)
{
	int false_alarms = 0;
	u64 seed = 1;

	for (int round = 0; round < 1000; round++) {
		double rate = 10 + random_below(&seed, 100);
		struct tally before = simulate(&seed, rate, 1 + random_below(&seed, 10));
		struct tally again = simulate(&seed, rate, 1 + random_below(&seed, 10));
		struct tally steady = simulate(&seed, rate, 10),
			     triple = simulate(&seed, 3 * rate, 5);

		false_alarms += tally_trend(&before, &again) != TREND_SAME;
		assert_int_equal(tally_trend(&steady, &triple), TREND_WORSE);
	}
	assert_in_range(false_alarms, 0, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(known_pairs_in_both_directions),
		cmocka_unit_test(chance_is_seldom_a_change_and_a_tripled_rate_always_is),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
