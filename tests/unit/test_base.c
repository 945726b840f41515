// SPDX-License-Identifier: GPL-2.0-only
/* CPU sets, durations, histograms, tables and inert text. */
#include <corenoise/base/histogram.h>
#include <corenoise/base/names.h>
#include <corenoise/base/table.h>

#include "sysroot.h"
#include "unit.h"

TEST(cpu_lists_follow_the_kernel)
{
	static const char *const good[][2] = {
		{ "1,3-5", "1,3-5" }, { "0-9:2/5", "0-1,5-6" }, { "4-N", "4-15" },
		{ "all", "0-15" },    { "  (null)\n", "" },	{ "\n", "" },
		{ "0, 1, 2", "0-2" }, { "8191", "8191" },
	};
	static const char *const bad[] = { "5-2",     "a",	 "1-", "-1",	     "8192",
					   "0-9:6/5", "0-9:0/0", "1x", "99999999999" };
	struct cpuset set;
	struct error err;

	array_for_each(each, good) {
		assert_int_equal(cpuset_parse_list(&set, (*each)[0], 15, &err), 0);
		assert_string_equal(cpu_list(&set).text, (*each)[1]);
	}
	array_for_each(each, bad)
		assert_int_equal(cpuset_parse_list(&set, *each, 15, &err), -1);
	assert_int_equal(cpuset_parse_mask(&set, "1,0,0000000c\n", &err), 0);
	assert_string_equal(cpu_list(&set).text, "2-3,64");
}

TEST(any_cpu_set_survives_both_spellings)
{
	for (u64 round = 0, seed = 1; round < 200; round++) {
		struct cpuset set = { 0 }, again;
		struct strbuf list = { 0 }, mask = { 0 };
		struct error err;

		for (u64 n = random_below(&seed, 300); n; n--)
			cpuset_add(&set, random_below(&seed, round % 2 ? MAX_CPUS : 100));
		strbuf_add_cpu_list(&list, &set);
		strbuf_add_cpu_mask(&mask, &set);
		assert_true(!cpuset_parse_list(&again, strbuf_text(&list), NO_CPU, &err) &&
			    cpuset_equal(&set, &again));
		assert_true(!cpuset_parse_mask(&again, mask.text, &err) &&
			    cpuset_equal(&set, &again));
		assert_in_range(strlen(format_cpus(&set).text), 5, 60);
		strbuf_free(&list);
		strbuf_free(&mask);
	}
}

TEST(durations_need_a_unit)
{
	static const char *const bad[] = { "10",  "",	       "ms",	 "1e3s",
					   "-1s", "5 parsecs", "1.2.3s", "99999999999d" };
	struct error err;
	u64 ns;

	assert_true(!parse_duration("1.5ms", &ns, &err) && ns == 1500000);
	assert_true(!parse_duration("2h", &ns, &err) && ns == 7200 * NS_PER_SEC);
	array_for_each(each, bad)
		assert_int_equal(parse_duration(*each, &ns, &err), -1);
	assert_string_equal(format_duration(6138539).text, "6.14 ms");
	assert_string_equal(format_duration(999999).text, "1.00 ms");
	assert_string_equal(format_duration(90 * NS_PER_SEC).text, "90.0 s");
	assert_string_equal(format_count(9153034).text, "9,153,034");
}

TEST(each_duration_has_the_one_bucket_that_holds_it)
{
	for (int bucket = 0; bucket < HISTOGRAM_BUCKETS - 1; bucket++) {
		u64 limit = histogram_limit(bucket);

		assert_int_equal(histogram_bucket(limit), bucket);
		assert_int_equal(histogram_bucket(limit + 1), bucket + 1);
		assert_true(!bucket || limit * 10 <= histogram_limit(bucket - 1) * 11);
	}
}

TEST(a_percentile_ignores_the_tail)
{
	struct histogram histogram = { 0 };
	struct histogram_bars bars;

	for (int i = 0; i < 99; i++)
		histogram_add(&histogram, 1850);
	histogram_add(&histogram, 7000);
	assert_int_equal(histogram_percentile(&histogram, 99, 7000), 1900);
	histogram_fold(&histogram, &bars);
	assert_int_equal(bars.len, 3);
	assert_true(bars.items[0].le_ns == 2000 && bars.items[0].count == 99 &&
		    bars.items[2].le_ns == 10000);
}

TEST(a_table_agrees_with_an_array)
{
	void *model[300] = { 0 };
	struct table table = { 0 };
	u64 seed = 1;

	for (int i = 0; i < 50000; i++) {
		u64 key = random_below(&seed, ARRAY_SIZE(model));

		assert_ptr_equal(table_get(&table, key), model[key]);
		if (random_below(&seed, 2)) {
			model[key] = &model[i % 7];
			table_put(&table, key, model[key]);
		} else {
			assert_ptr_equal(table_remove(&table, key), model[key]);
			model[key] = NULL;
		}
	}
	table_free(&table);
}

TEST(strangers_text_is_inert)
{
	char *clean = printable("a\033[2J\n\xff\xc2\x9b\xed\xa0\x80 \xc3\xa9");
	struct strbuf word = { 0 };

	assert_string_equal(clean, "a\\x1b[2J\\x0a\\xff\\xc2\\x9b\\xed\\xa0\\x80 \xc3\xa9");
	strbuf_add_shell_word(&word, "it's $(x)");
	assert_string_equal(word.text, "'it'\\''s $(x)'");
	strbuf_free(&word);
	free(clean);
}

TEST(task_churn_cannot_crowd_out_symbols)
{
	for (int i = 0; i < 40000; i++)
		intern_comm(label_printf("task-%d", i).text);
	assert_string_equal(intern_comm("one more"), NAME_OVERFLOW);
	assert_ptr_equal(intern("vmstat_update"), intern_len("vmstat_update+0x10", 13));
	assert_string_equal(intern("vmstat_update"), "vmstat_update");
}

TEST(a_strided_list_is_the_same_set)
{
	u64 seed = 1;

	for (int round = 0; round < 500; round++) {
		int group = 1 + random_below(&seed, 9), used = 1 + random_below(&seed, group);
		struct strbuf list __autofree = { 0 };
		struct cpuset set = { 0 }, again;

		for (int cpu = random_below(&seed, 20); cpu < 150; cpu++)
			if ((cpu % group < used) != !random_below(&seed, 40))
				cpuset_add(&set, cpu);
		strbuf_add_strided_cpu_list(&list, &set);
		assert_int_equal(cpuset_parse_list(&again, strbuf_text(&list), NO_CPU, NULL), 0);
		assert_memory_equal(&set, &again, sizeof(set));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpu_lists_follow_the_kernel),
		cmocka_unit_test(any_cpu_set_survives_both_spellings),
		cmocka_unit_test(durations_need_a_unit),
		cmocka_unit_test(each_duration_has_the_one_bucket_that_holds_it),
		cmocka_unit_test(a_percentile_ignores_the_tail),
		cmocka_unit_test(a_table_agrees_with_an_array),
		cmocka_unit_test(strangers_text_is_inert),
		cmocka_unit_test(task_churn_cannot_crowd_out_symbols),
		cmocka_unit_test(a_strided_list_is_the_same_set),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
