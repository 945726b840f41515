// SPDX-License-Identifier: GPL-2.0-only
/* Parsing JSON, and reading from a tree that cannot be trusted. */
#include <limits.h>
#include <stdlib.h>

#include <corenoise/base/json.h>

#define DIGITS "0123456789"
#define EXACT_DIGITS 15 /* what a double is sure to hold */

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

/* cJSON parses to doubles. Walks the tree and its text in step, to give long integers back. */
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

static void blame(const char *text, const char *fault, struct error *err)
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
	char *copy = xstrndup(len ? text : "", len);
	const char *end = copy + strlen(copy);
	cJSON *root = end == copy + len ? cJSON_ParseWithOpts(copy, &end, true) : NULL;

	if (root)
		restore_integers(root, copy);
	else if (!len)
		error_set(err, false, "it is empty");
	else
		blame(copy, end, err);
	free(copy);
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
	u64 large;

	item = json_get(item, key);
	if (cJSON_IsRaw(item))
		return parse_u64(item->valuestring, &large) ? (double)large : -1;
	return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble < 0x1p64
		       ? item->valuedouble
		       : -1;
}

u64 json_get_u64(const cJSON *item, const char *key)
{
	double real = json_get_real(item, key);
	u64 large;

	item = json_get(item, key);
	if (cJSON_IsRaw(item))
		return parse_u64(item->valuestring, &large) ? large : UNMEASURED;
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
