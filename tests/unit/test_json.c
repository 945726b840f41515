// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <corenoise/base/json.h>

static cJSON *parse(const char *text)
{
	struct error err;
	cJSON *json = json_parse(text, strlen(text), &err);

	if (!json)
		fail_msg("%s: %s", text, err.text);
	return json;
}

static cJSON *through_text(const cJSON *json)
{
	struct strbuf text = { 0 };
	cJSON *again;

	json_finish(&text, cJSON_Duplicate(json, true), false);
	again = parse(text.text);
	strbuf_free(&text);
	return again;
}

TEST(integers_and_cpus_read_back_exactly_from_a_tree_and_from_text)
{
	u64 seed = 1;

	for (int round = 0; round < 500; round++) {
		u64 value = random_below(&seed, UNMEASURED) >> random_below(&seed, 64);
		cJSON *trees[2] = { cJSON_CreateObject() };
		struct cpuset cpus = { 0 };

		for (u64 left = random_below(&seed, 5); left; left--)
			cpuset_add(&cpus, random_below(&seed, MAX_CPUS) >> random_below(&seed, 13));
		/* Digits in a string must not be taken for the next number's. */
		json_add_text(trees[0], "1234567890123456789", "\\\" -1234567890123456789 \\");
		json_add_cpus(trees[0], "cpus", &cpus);
		json_add_real(trees[0], "real", 1.2345678901234e-20);
		json_add_u64(trees[0], "value", value);
		trees[1] = through_text(trees[0]);
		array_for_each(tree, trees) {
			struct cpuset read = json_get_cpus(*tree, "cpus");

			assert_int_equal(json_get_u64(*tree, "value"), value);
			assert_true(cpuset_equal(&read, &cpus));
			cJSON_Delete(*tree);
		}
	}
}

TEST(what_is_unknown_is_null_and_text_is_inert)
{
	cJSON *json = cJSON_CreateArray();
	struct strbuf text = { 0 };

	json_add_u64(json, NULL, UNMEASURED);
	json_add_int(json, NULL, -1);
	json_add_real(json, NULL, -1);
	json_add_text(json, NULL, NULL);
	json_add_u64(json, NULL, 1000000000000000);
	json_add_int(json_add_object(json, NULL), "\033\xff\"", 0);
	json_finish(&text, json, true);
	assert_string_equal(text.text,
			    "[null,null,null,null,1000000000000000,{\"\\\\x1b\\\\xff\\\"\":0}]\n");
	strbuf_free(&text);
}

TEST(a_value_of_the_wrong_type_reads_as_unknown)
{
	cJSON *json = parse("[-1, 1.5, 1e30, 99999999999999999999999, \"1\", null, true, [], {}]");

	json_for_each(item, json) {
		assert_int_equal(json_get_u64(item, NULL), UNMEASURED);
		assert_int_equal(json_get_int(item, NULL), -1);
		assert_null(json_get_text(item, "key"));
	}
	cJSON_Delete(json);
}

TEST(an_error_gives_its_place)
{
	struct error err;

	assert_null(json_parse("{\n  \"a\": oops }", 15, &err));
	assert_string_equal(err.text, "not valid JSON at line 2, column 8");
	assert_null(json_parse("{} {}", 5, &err));
	assert_null(json_parse("{}\0x", 4, &err));
	assert_null(json_parse(NULL, 0, &err));
	assert_string_equal(err.text, "it is empty");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_and_cpus_read_back_exactly_from_a_tree_and_from_text),
		cmocka_unit_test(what_is_unknown_is_null_and_text_is_inert),
		cmocka_unit_test(a_value_of_the_wrong_type_reads_as_unknown),
		cmocka_unit_test(an_error_gives_its_place),
	};

	return cmocka_run_group_tests_name("json", tests, NULL, NULL);
}
