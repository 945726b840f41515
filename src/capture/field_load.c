// SPDX-License-Identifier: GPL-2.0-only
/* From JSON to a struct, by its table, trusting nothing. */
#include "field.h"

/* Two bytes of JSON can stand for kilobytes of struct. */
#define MAX_LOADED_BYTES (512 * BIT(20))

struct field_loader {
	struct pool *pool;
	struct error *err;
	u64 bytes;
};

static int load(struct field_loader *loader, const cJSON *json, const struct field *field,
		void *member);

static int charge(struct field_loader *loader, size_t bytes)
{
	loader->bytes += bytes;
	return loader->bytes > MAX_LOADED_BYTES ? fail(loader->err, "too many items") : 0;
}

static int load_simple(struct field_loader *loader, const cJSON *json, const struct field *field,
		       void *member)
{
	double number = cJSON_GetNumberValue(json);
	char *text __autofree = NULL;

	if (!json) {
		if (field->type <= FIELD_ENUM)
			store_integer(member, field->size, field->absent);
		return 0;
	}
	if (cJSON_IsString(json) || cJSON_IsRaw(json))
		text = xstrdup(json->valuestring);
	else if (cJSON_IsBool(json))
		text = xstrdup(cJSON_IsTrue(json) ? "true" : "false");
	else if (cJSON_IsNumber(json))
		text = xasprintf("%.17g", number);
	if (!text || !field_parse(field, member, text, loader->pool))
		return fail(loader->err, "the value is not one that it can have");
	return 0;
}

static void load_flags(const cJSON *json, const struct field *field, void *member)
{
	u64 flags = 0;

	json_for_each(name, json) {
		int bit = field_find_name(field, cJSON_GetStringValue(name));

		flags |= bit < 0 ? 0 : BIT(bit);
	}
	store_integer(member, field->size, flags);
}

static int load_histogram(struct field_loader *loader, const cJSON *json,
			  struct histogram *histogram)
{
	json_for_each(bucket, json) {
		u64 limit, count = 0;

		if (!parse_u64(bucket->string, &limit))
			return fail(loader->err, "a bucket's limit is not a number");
		if (load(loader, bucket, ITEM(u64, A_FIGURE), &count))
			return -1;
		histogram->counts[histogram_bucket(limit)] += count;
	}
	return 0;
}

static int load_record(struct field_loader *loader, const cJSON *json, const struct field *table,
		       char *record)
{
	for (const struct field *field = table; field->key; field++)
		if (load(loader, json_get(json, field->key), field, record + field->offset))
			return error_context(loader->err, field->key);
	return 0;
}

static int load_pointer(struct field_loader *loader, const cJSON *json, const struct field *field,
			void *member)
{
	size_t size = field->inner->size;
	void *target;

	if (!json)
		return 0;
	if (field->type == FIELD_EPISODE)
		size += sizeof(struct span) * cJSON_GetArraySize(json_get(json, "spans"));
	if (charge(loader, size))
		return -1;
	target = xcalloc(1, size);
	memcpy(member, &target, sizeof(target));
	return load(loader, json, field->inner, target);
}

static int load_items(struct field_loader *loader, const cJSON *json, const struct field *item,
		      char *items, size_t room)
{
	if ((size_t)cJSON_GetArraySize(json) > room)
		return fail(loader->err, "there are more than %zu", room);
	json_for_each(each, json) {
		if (load(loader, each, item, items))
			return -1;
		items += item->size;
	}
	return 0;
}

static int load_vec(struct field_loader *loader, const cJSON *json, const struct field *item,
		    void *member)
{
	bool is_pointer = item->type == FIELD_POINTER || item->type == FIELD_NAME ||
			  item->type == FIELD_COMM || item->type == FIELD_TEXT;
	any_vec vec = { 0 };
	int failed = 0;

	json_for_each(each, json) {
		failed = is_pointer && cJSON_IsNull(each) ? fail(loader->err, "an item is null")
							  : charge(loader, item->size);
		if (failed)
			break;
		vec.items = vec_make_room(vec.items, vec.len, &vec.capacity, item->size);
		failed = load(loader, each, item, vec.items + vec.len++ * item->size);
		/* A pointer that could not be filled in must not stay in the list. */
		if (failed && is_pointer && !*(void **)(vec.items + (vec.len - 1) * item->size))
			vec.len--;
		if (failed)
			break;
	}
	memcpy(member, &vec, sizeof(vec));
	return failed;
}

static bool has_right_shape(const cJSON *json, const struct field *field)
{
	switch (field->type) {
	case FIELD_HISTOGRAM:
	case FIELD_RECORD:
		return cJSON_IsObject(json);
	case FIELD_FLAGS:
	case FIELD_SPANS:
	case FIELD_ARRAY:
	case FIELD_VEC:
		return cJSON_IsArray(json);
	default:
		return true;
	}
}

static int load(struct field_loader *loader, const cJSON *json, const struct field *field,
		void *member)
{
	if (cJSON_IsNull(json))
		json = NULL;
	if (json && !has_right_shape(json, field))
		return fail(loader->err, "the value is of the wrong type");
	switch (field->type) {
	case FIELD_FLAGS:
		load_flags(json, field, member);
		return 0;
	case FIELD_HISTOGRAM:
		return load_histogram(loader, json, member);
	case FIELD_RECORD:
		return load_record(loader, json, field->inner, member);
	case FIELD_POINTER:
	case FIELD_EPISODE:
		return load_pointer(loader, json, field, member);
	case FIELD_SPANS:
		episode_of(member)->nr_spans = cJSON_GetArraySize(json);
		return load_items(loader, json, field->inner, member, MAX_SPANS);
	case FIELD_ARRAY:
		return load_items(loader, json, field->inner, member,
				  field->size / field->inner->size);
	case FIELD_VEC:
		return load_vec(loader, json, field->inner, member);
	default:
		return load_simple(loader, json, field, member);
	}
}

int record_load(const cJSON *object, const struct field *table, void *record, struct pool *pool,
		struct error *err)
{
	return load_record(&(struct field_loader){ pool, err, 0 }, object, table, record);
}
