// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever a capture can hold is in a fixture, so that tests/cli/capture.test sees it if it is
 * lost. Add a new key to the fixture of the present format; change nothing that is there.
 */
#include "unit.h"

#include <stdio.h>

#include <corenoise/base/table.h>
#include <corenoise/trace/event_types.h>

#include "capture/members.h"

static char *read_fixture(int format, enum member member)
{
	struct label path =
		label_printf("tests/fixtures/every-key-v%d/%s", format, member_names[member]);
	FILE *file = fopen(path.text, "r");
	char *text = NULL;

	if (!file || getdelim(&text, &(size_t){ 0 }, '\0', file) < 0)
		fail_msg("cannot read %s", path.text);
	fclose(file);
	return text;
}

/* Each table's field, and each name of an enum or a flag, is known by its address. */
static void note_keys(struct table *seen, const struct field *field, const cJSON *json)
{
	if (!json)
		return;
	table_put(seen, (uintptr_t)field, seen);
	if (field->type == FIELD_RECORD) {
		for (const struct field *inner = field->inner; inner->key; inner++)
			note_keys(seen, inner, json_get(json, inner->key));
	} else if (cJSON_IsArray(json)) {
		json_for_each(item, json)
			note_keys(seen, field->inner ?: field, item);
	} else if (field->inner) {
		note_keys(seen, field->inner, json);
	} else if (field->names || field->name_of) {
		int value = field_find_name(field, json_get_text(json, NULL));

		assert_true(value >= 0);
		table_put(seen, (uintptr_t)field_name(field, value), seen);
	}
}

static void check_keys(const struct table *seen, const struct field *field)
{
	/* A manifest has only one engine, so capture.test tries each. */
	bool has_names = (field->names || field->name_of) && field->names != engine_names;

	if (!table_get(seen, (uintptr_t)field))
		fail_msg("no fixture has the key %s", field->key);
	/* An enum's first value is not saved. */
	for (unsigned int value = field->type == FIELD_ENUM; has_names && value <= field->max;
	     value++)
		if (!table_get(seen, (uintptr_t)field_name(field, value)))
			fail_msg("no fixture has the name %s under the key %s",
				 field_name(field, value), field->key);
	if (field->type == FIELD_RECORD)
		for (const struct field *inner = field->inner; inner->key; inner++)
			check_keys(seen, inner);
	else if (field->inner)
		check_keys(seen, field->inner);
}

TEST(every_key_and_name_is_in_a_fixture)
{
	static const struct {
		enum member member;
		const char *key;
		struct field record;
	} records[] = {
		{ MEMBER_MANIFEST, "contents", { A_RECORD(contents_fields) } },
		{ MEMBER_MEASUREMENT, NULL, { A_RECORD(measurement_fields) } },
		{ MEMBER_EPISODES, NULL, { A_RECORD(log_fields) } },
		{ MEMBER_MANIFEST, NULL, { A_RECORD(evidence_fields) } },
	};
	struct table seen = { 0 };

	array_for_each(each, records) {
		for (int format = 1; format <= CAPTURE_FORMAT; format++) {
			char *text = read_fixture(format, each->member);
			cJSON *json = json_parse(text, strlen(text), &(struct error){ 0 });

			note_keys(&seen, &each->record, json_get(json, each->key));
			cJSON_Delete(json);
			free(text);
		}
		check_keys(&seen, &each->record);
	}
	table_free(&seen);
}

/* On the line of an event of that type. The part is a key and its "=", or the type itself. */
static void check_event(const char *events, const char *type, const char *part)
{
	struct label column = label_printf("\t%s", type);

	for (const char *at = events; (at = strstr(at, column.text)); at++)
		if (strchr("\t\n", at[strlen(column.text)]) &&
		    memmem(at, strcspn(at, "\n"), part, strlen(part)))
			return;
	fail_msg("no fixture has a %s event with %s", type, part);
}

TEST(every_event_and_member_is_in_a_fixture)
{
	struct strbuf events = { 0 };

	for (int format = 1; format <= CAPTURE_FORMAT; format++) {
		char *text = read_fixture(format, MEMBER_EVENTS);

		strbuf_puts(&events, text);
		free(text);
	}
	array_for_each(type, event_types) {
		check_event(events.text, type->name, type->name);
		vec_for_each(member, &type->members)
			check_event(events.text, type->name,
				    label_printf("\t%s=", member->key).text);
	}
	strbuf_free(&events);
}

TEST(every_fixture_opens)
{
	for (int format = 1; format <= CAPTURE_FORMAT; format++) {
		struct label path = label_printf("tests/fixtures/every-key-v%d", format);
		struct evidence evidence;
		struct error err;

		evidence_init(&evidence);
		if (capture_open_directory(path.text, &evidence, &err))
			fail_msg("%s", err.text);
		evidence_free(&evidence);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_key_and_name_is_in_a_fixture),
		cmocka_unit_test(every_event_and_member_is_in_a_fixture),
		cmocka_unit_test(every_fixture_opens),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
