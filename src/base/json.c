// SPDX-License-Identifier: GPL-2.0-only
/* Building and printing JSON. */
#include <math.h>
#include <stdlib.h>

#include <corenoise/base/json.h>

/* From here on cJSON would print an exponent, and soon after a double would round. */
#define FIRST_LARGE 1000000000000000ULL
#define MOST_ON_A_LINE 12

cJSON *json_add(cJSON *parent, const char *key, cJSON *item)
{
	if (!(key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item)))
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
	else if (value < FIRST_LARGE)
		json_add(parent, key, cJSON_CreateNumber(value));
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
		json_add(parent, key, cJSON_CreateNumber(value));
}

void json_add_text(cJSON *parent, const char *key, const char *text)
{
	char *clean = text ? printable(text) : NULL;

	json_add(parent, key, clean ? cJSON_CreateString(clean) : cJSON_CreateNull());
	free(clean);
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
	struct strbuf array = { 0 };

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
	strbuf_free(&array);
}

/* Keys and strings are made inert here too, whoever put them in the tree. */
static void print_string(struct strbuf *out, const char *text)
{
	char *clean = printable(text);

	strbuf_putc(out, '"');
	for (const char *at = clean; *at; at++) {
		if (*at == '"' || *at == '\\')
			strbuf_putc(out, '\\');
		strbuf_putc(out, *at);
	}
	strbuf_putc(out, '"');
	free(clean);
}

static void print_scalar(struct strbuf *out, const cJSON *item)
{
	if (cJSON_IsString(item))
		print_string(out, item->valuestring);
	else if (cJSON_IsRaw(item))
		strbuf_puts(out, item->valuestring);
	else if (cJSON_IsBool(item))
		strbuf_puts(out, cJSON_IsTrue(item) ? "true" : "false");
	else if (cJSON_IsNumber(item) && isfinite(item->valuedouble))
		strbuf_printf(out, "%.15g", item->valuedouble);
	else
		strbuf_puts(out, "null");
}

static bool fits_a_line(const cJSON *container)
{
	size_t words = 0;

	json_for_each(item, container) {
		if (item->child)
			return false;
		words += !cJSON_IsNumber(item);
	}
	return words <= MOST_ON_A_LINE;
}

static void start_line(struct strbuf *out, int depth)
{
	strbuf_printf(out, "\n%*s", 2 * depth, "");
}

/* A depth below 0 keeps to one line. */
static void print_item(struct strbuf *out, const cJSON *item, int depth)
{
	bool object = cJSON_IsObject(item), spread;

	if (!object && !cJSON_IsArray(item)) {
		print_scalar(out, item);
		return;
	}
	spread = depth >= 0 && item->child && (!depth || !fits_a_line(item));
	strbuf_putc(out, object ? '{' : '[');
	json_for_each(member, item) {
		if (spread)
			start_line(out, depth + 1);
		if (object) {
			print_string(out, member->string);
			strbuf_puts(out, ": ");
		}
		print_item(out, member, spread ? depth + 1 : -1);
		if (member->next)
			strbuf_puts(out, spread ? "," : ", ");
	}
	if (spread)
		start_line(out, depth);
	strbuf_putc(out, object ? '}' : ']');
}

void json_print(struct strbuf *out, const cJSON *item)
{
	print_item(out, item, 0);
	strbuf_putc(out, '\n');
}

void json_print_line(struct strbuf *out, const cJSON *item)
{
	print_item(out, item, -1);
	strbuf_putc(out, '\n');
}
