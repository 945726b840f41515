// SPDX-License-Identifier: GPL-2.0-only
/* From a struct to JSON, by its table. */
#include "field.h"

static cJSON *save(const struct field *field, const void *member);

static cJSON *unless_empty(cJSON *json)
{
	if (json->child)
		return json;
	cJSON_Delete(json);
	return NULL;
}

static cJSON *save_simple(const struct field *field, const void *member)
{
	bool bare = field->type == FIELD_SIGNED || field->type == FIELD_UNSIGNED ||
		    field->type == FIELD_BOOL;
	struct strbuf text __autofree = { 0 };

	if (field_is_absent(field, member))
		return NULL;
	field_format(&text, field, member);
	return (bare ? cJSON_CreateRaw : cJSON_CreateString)(strbuf_text(&text));
}

static cJSON *save_flags(const struct field *field, const void *member)
{
	cJSON *list = cJSON_CreateArray();

	for (unsigned int bit = 0; bit <= field->max; bit++)
		if (field_get(field, member) & BIT(bit))
			json_add(list, NULL, cJSON_CreateString(field_name(field, bit)));
	return unless_empty(list);
}

/* By each bucket's limit, so that it still loads if the buckets change. */
static cJSON *save_histogram(const struct histogram *histogram)
{
	cJSON *object = cJSON_CreateObject();

	for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
		if (histogram->counts[i])
			json_add(object, label_printf("%llu", histogram_limit(i)).text,
				 save(ITEM(u64, A_FIGURE), &histogram->counts[i]));
	return unless_empty(object);
}

static cJSON *save_items(const struct field *item, const char *items, size_t count)
{
	cJSON *list = cJSON_CreateArray();

	for (size_t i = 0; i < count; i++)
		json_add(list, NULL, save(item, items + i * item->size) ?: cJSON_CreateNull());
	return unless_empty(list);
}

static cJSON *save_array(const struct field *field, const char *items)
{
	size_t used = field->size;

	while (used && !items[used - 1])
		used--;
	return save_items(field->inner, items,
			  (used + field->inner->size - 1) / field->inner->size);
}

static cJSON *save(const struct field *field, const void *member)
{
	const void *target;
	any_vec vec;
	cJSON *json;

	switch (field->type) {
	case FIELD_FLAGS:
		return save_flags(field, member);
	case FIELD_HISTOGRAM:
		return save_histogram(member);
	case FIELD_RECORD:
		json = cJSON_CreateObject();
		record_save(json, field->inner, member);
		return unless_empty(json);
	case FIELD_POINTER:
	case FIELD_EPISODE:
		memcpy(&target, member, sizeof(target));
		return target ? save(field->inner, target) ?: cJSON_CreateObject() : NULL;
	case FIELD_SPANS:
		return save_items(field->inner, member, episode_of(member)->nr_spans);
	case FIELD_ARRAY:
		return save_array(field, member);
	case FIELD_VEC:
		memcpy(&vec, member, sizeof(vec));
		return save_items(field->inner, vec.items, vec.len);
	default:
		return save_simple(field, member);
	}
}

void record_save(cJSON *object, const struct field *table, const void *record)
{
	for (const struct field *field = table; field->key; field++) {
		cJSON *json = save(field, (const char *)record + field->offset);

		if (json)
			json_add(object, field->key, json);
	}
}
