// SPDX-License-Identifier: GPL-2.0-only
/* The tables of rules and of tunables are whole, and the manual lists just what they hold. */
#include <stdio.h>

#include <corenoise/base/names.h>

#include "diagnosis/steps.h"
#include "made_report.h"
#include "unit.h"

static void assert_page_lists(const char *page, const char *item, string_vec *ids)
{
	FILE *file = fopen(page, "r");
	string_vec entries = { 0 };
	char line[256];

	assert_non_null(file);
	while (fgets(line, sizeof(line), file))
		if (starts_with(line, item))
			*vec_push(&entries) = intern(trim(line + strlen(item)));
	fclose(file);
	vec_for_each(id, ids)
		if (!string_vec_has(&entries, *id))
			fail_msg("%s has no entry for %s", page, *id);
	vec_for_each(entry, &entries)
		if (!string_vec_has(ids, *entry))
			fail_msg("%s lists %s, which is no id", page, *entry);
	vec_free(&entries);
	vec_free(ids);
}

TEST(the_manual_lists_every_rule)
{
	string_vec ids = { 0 };

	array_for_each(rule, rules) {
		assert_false(string_vec_has(&ids, rule->id));
		*vec_push(&ids) = rule->id;
	}
	assert_page_lists("man/corenoise-findings.7", ".It Li ", &ids);
}

TEST(the_manual_lists_every_finding_about_settings)
{
	string_vec ids = { 0 };

	for (size_t i = 0; audit_id(i); i++)
		*vec_push(&ids) = audit_id(i);
	assert_page_lists("man/corenoise-audit.1", ".It Cm ", &ids);
}

TEST(the_manual_lists_every_action)
{
	FILE *file = fopen("man/corenoise-findings.7", "r");
	char *page __autofree = NULL;

	assert_true(file && getdelim(&page, &(size_t){ 0 }, '\0', file) > 0);
	fclose(file);
	for (const struct action *action = actions; action->id; action++)
		if (!contains(page, label_printf("%s,", action->id).text) &&
		    !contains(page, label_printf("%s.\n.", action->id).text))
			fail_msg("the manual lacks the action %s", action->id);
}

TEST(every_rule_explains_its_causes_or_finds_its_own)
{
	array_for_each(rule, rules)
		if (rule->mechanisms ? rule->explain == no_op : rule->find == no_op)
			fail_msg("%s lacks its function", rule->id);
	for (enum mechanism mechanism = 0; mechanism < NR_MECHANISMS; mechanism++) {
		struct cause_key key = { .mechanism = mechanism };

		assert_true(rules[rule_for(&key)].mechanisms & BIT(mechanism));
		assert_int_equal(rules[rule_for(&key)].flags, 0);
	}
}

TEST(every_tunable_has_one_row_with_all_that_its_audit_needs)
{
	for_each_tunable(row) {
		bool has_values =
			row->content == CONTENT_CPU_MASK || (row->bad && row->good && row->fix);

		assert_ptr_equal(tunable_find(row->path), row);
		if (row->id ? !row->summary || !has_values || strchr(row->path, '*')
			    : row->summary || row->bad)
			fail_msg("the row of %s is not whole", row->path);
	}
}

static void assert_headline(const char *name, const char *expected)
{
	struct made *made = made_new(1);
	struct finding_ctx ctx = finding_ctx(made->report, "nmi");

	made->report->cores.items->verdict = VERDICT_NOISY;
	made->report->cores.items->severity = SEVERITY_WARNING;
	open_finding(&ctx, &made->evidence.focus.cpus, NULL)->severity = SEVERITY_WARNING;
	ctx.finding->count = 2;
	if (name)
		summarise(&ctx, "%s (120) runs", name);
	else
		summarise(&ctx, "Something runs");
	write_headline(made->report);
	assert_string_equal(made->report->headline, expected);
	made_free(made);
}

TEST(the_headline_keeps_the_case_of_a_name_and_gives_the_count)
{
	assert_headline("The App", "CPU 0 is noisy: The App (120) runs, 2 times.");
	assert_headline(NULL, "CPU 0 is noisy: something runs, 2 times.");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_manual_lists_every_rule),
		cmocka_unit_test(the_manual_lists_every_finding_about_settings),
		cmocka_unit_test(the_manual_lists_every_action),
		cmocka_unit_test(every_rule_explains_its_causes_or_finds_its_own),
		cmocka_unit_test(every_tunable_has_one_row_with_all_that_its_audit_needs),
		cmocka_unit_test(the_headline_keeps_the_case_of_a_name_and_gives_the_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
