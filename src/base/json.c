// SPDX-License-Identifier: GPL-2.0-only
/* Building JSON, and reading from a tree that cannot be trusted. */
#include <limits.h>
#include <math.h>

#include <corenoise/base/json.h>

#define DIGITS "0123456789"
#define EXACT_DIGITS 15 /* what a double is sure to hold */

cJSON *json_add(cJSON *parent, const char *key, cJSON *item)
{
	char *clean __autofree = key ? printable(key) : NULL;

	if (!(key ? cJSON_AddItemToObject(parent, clean, item)
		  : cJSON_AddItemToArray(parent, item)))
		abort(); /* out of memory, as in xmalloc() */
	return item;
}

cJSON *json_add_object(cJSON *parent, const char *key)
{
	return json_add(parent, key, cJSON_CreateObject());
}

cJSON *json_add_array(cJSON *parent, const char *key)
{
	return json_add(parent, key, cJSON_CreateArray());
}

void json_add_null(cJSON *parent, const char *key)
{
	json_add(parent, key, cJSON_CreateNull());
}

void json_add_bool(cJSON *parent, const char *key, bool value)
{
	json_add(parent, key, cJSON_CreateBool(value));
}

void json_add_u64(cJSON *parent, const char *key, u64 value)
{
	if (value == UNMEASURED)
		json_add_null(parent, key);
	else
		json_add(parent, key, cJSON_CreateRaw(label_printf("%llu", value).text));
}

void json_add_int(cJSON *parent, const char *key, int value)
{
	json_add_u64(parent, key, value < 0 ? UNMEASURED : (u64)value);
}

void json_add_real(cJSON *parent, const char *key, double value)
{
	if (value < 0 || !isfinite(value))
		json_add_null(parent, key);
	else
		json_add(parent, key,
			 cJSON_CreateRaw(label_printf("%.*g", EXACT_DIGITS, value).text));
}

void json_add_text(cJSON *parent, const char *key, const char *text)
{
	char *clean __autofree = text ? printable(text) : NULL;

	json_add(parent, key, clean ? cJSON_CreateString(clean) : cJSON_CreateNull());
}

void json_add_texts(cJSON *parent, const char *key, const char *const *texts, size_t count)
{
	cJSON *array = json_add_array(parent, key);

	for (size_t i = 0; i < count; i++)
		json_add_text(array, NULL, texts[i]);
}

/* Raw, as thousands of IRQs that may each go to a thousand CPUs would be millions of items. */
void json_add_cpus(cJSON *parent, const char *key, const struct cpuset *cpus)
{
	struct strbuf array __autofree = { 0 };

	strbuf_putc(&array, '[');
	for_each_cpu(cpu, cpus) {
		if (array.len > 1)
			strbuf_putc(&array, ',');
		for (int place = 1000; place; place /= 10)
			if (cpu >= place || place == 1)
				strbuf_putc(&array, '0' + cpu / place % 10);
	}
	strbuf_putc(&array, ']');
	json_add(parent, key, cJSON_CreateRaw(array.text));
}

void json_finish(struct strbuf *out, cJSON *root, bool one_line)
{
	char *text = one_line ? cJSON_PrintUnformatted(root) : cJSON_Print(root);

	if (!text)
		abort();
	strbuf_puts(out, text);
	strbuf_putc(out, '\n');
	cJSON_free(text);
	cJSON_Delete(root);
}

static const char *next_number(const char *at)
{
	bool quoted = false;

	for (; *at && (quoted || !strchr("-" DIGITS, *at)); at++) {
		if (*at == '"')
			quoted = !quoted;
		else if (*at == '\\' && at[1])
			at++;
	}
	return at;
}

/*
 * cJSON parses to doubles, which would round a time in nanoseconds since 1970. This walks the
 * tree and its text in step, to give long integers their digits back.
 */
static const char *restore_integers(cJSON *item, const char *at)
{
	if (cJSON_IsNumber(item)) {
		size_t len;

		at = next_number(at);
		len = strspn(at, "+-.eE" DIGITS);
		if (len > EXACT_DIGITS && len == strspn(at, DIGITS)) {
			item->type = cJSON_Raw;
			item->valuestring = xstrndup(at, len);
		}
		return at + len;
	}
	for (cJSON *child = item->child; child; child = child->next)
		at = restore_integers(child, at);
	return at;
}

static void locate_error(const char *text, const char *fault, struct error *err)
{
	const char *line = text;
	int number = 1;

	for (const char *at = text; at < fault; at++) {
		if (*at == '\n') {
			line = at + 1;
			number++;
		}
	}
	error_set(err, false, "not valid JSON at line %d, column %td", number, fault - line + 1);
}

cJSON *json_parse(const char *text, size_t len, struct error *err)
{
	char *copy __autofree = xstrndup(len ? text : "", len);
	const char *end = copy + strlen(copy);
	cJSON *root = end == copy + len ? cJSON_ParseWithOpts(copy, &end, true) : NULL;

	if (root)
		restore_integers(root, copy);
	else if (!len)
		error_set(err, false, "it is empty");
	else
		locate_error(copy, end, err);
	return root;
}

const cJSON *json_get(const cJSON *item, const char *key)
{
	if (!key)
		return item;
	return cJSON_IsObject(item) ? cJSON_GetObjectItemCaseSensitive(item, key) : NULL;
}

bool json_get_bool(const cJSON *item, const char *key)
{
	return cJSON_IsTrue(json_get(item, key));
}

double json_get_real(const cJSON *item, const char *key)
{
	double value = -1;

	item = json_get(item, key);
	if (cJSON_IsNumber(item))
		value = item->valuedouble;
	else if (cJSON_IsRaw(item) && *item->valuestring != '[')
		value = strtod(item->valuestring, NULL);
	return value >= 0 && value < 0x1p64 ? value : -1;
}

u64 json_get_u64(const cJSON *item, const char *key)
{
	double real = json_get_real(item, key);
	u64 exact;

	item = json_get(item, key);
	if (cJSON_IsRaw(item) && parse_u64(item->valuestring, &exact))
		return exact;
	return real >= 0 && real == (u64)real ? (u64)real : UNMEASURED;
}

int json_get_int(const cJSON *item, const char *key)
{
	u64 value = json_get_u64(item, key);

	return value <= INT_MAX ? (int)value : -1;
}

const char *json_get_text(const cJSON *item, const char *key)
{
	return cJSON_GetStringValue(json_get(item, key));
}

struct cpuset json_get_cpus(const cJSON *item, const char *key)
{
	struct cpuset cpus = { 0 };

	item = json_get(item, key);
	if (cJSON_IsArray(item))
		json_for_each(cpu, item)
			cpuset_add(&cpus, json_get_int(cpu, NULL));
	else if (cJSON_IsRaw(item) && *item->valuestring == '[')
		for (char *at = item->valuestring; *at != ']' && at[1] != ']';)
			cpuset_add(&cpus, strtol(at + 1, &at, 10));
	return cpus;
}
