// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>

#include "options.h"

int set_flag(void *member, const char *text __unused, struct error *err __unused)
{
	*(bool *)member = true;
	return 0;
}

int set_text(void *member, const char *text, struct error *err)
{
	*(const char **)member = text;
	return *text ? 0 : fail(err, "the value is empty");
}

int add_text(void *member, const char *text, struct error *err)
{
	return set_text(vec_push((string_vec *)member), text, err);
}

int add_pid(void *member, const char *text, struct error *err)
{
	u64 pid;

	if (!parse_u64(text, &pid) || !pid || pid > INT_MAX)
		return fail(err, "'%s' is not a process id; for a name, use --task", text);
	*vec_push((int_vec *)member) = pid;
	return 0;
}

int add_expectation(void *member, const char *text, struct error *err)
{
	array_for_each(kind, source_kind_names)
		if (starts_with(text, label_printf("%s:", *kind).text) && !ends_with(text, ":"))
			return add_text(member, text, err);
	return fail(err,
		    "'%s' is not KIND:NAME; the kinds are irq, softirq, ipi, timer, nmi and thread",
		    text);
}

int set_duration(void *member, const char *text, struct error *err)
{
	return parse_duration(text, member, err);
}

int set_span(void *member, const char *text, struct error *err)
{
	if (parse_duration(text, member, err))
		return -1;
	return *(u64 *)member ? 0 : fail(err, "the duration must be above zero");
}

int set_count(void *member, const char *text, struct error *err)
{
	u64 *count = member;

	if (!parse_u64(text, count) || !*count || *count > INT_MAX)
		return fail(err, "'%s' is not a whole number above zero", text);
	return 0;
}

/* Returns what follows the number, or NULL if there is no plain decimal number. */
static const char *take_decimal(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	return end > text && end == text + strspn(text, "0123456789.") ? end : NULL;
}

int set_size(void *member, const char *text, struct error *err)
{
	static const char units[] = "KMG";
	double size;
	const char *suffix = take_decimal(text, &size);
	const char *unit = suffix && *suffix ? strchr(units, toupper((u8)*suffix)) : NULL;

	if (!unit || (suffix[1] && !streq(suffix + 1, "B")) || size <= 0 || size > 1e6)
		return fail(err, "'%s' is not a size; write it like 500K, 50M or 1G", text);
	*(u64 *)member = size * BIT(10 * (unit - units + 1));
	return 0;
}

int set_number(void *member, const char *text, struct error *err)
{
	if (!streq(take_decimal(text, member), ""))
		return fail(err, "'%s' is not a number; write it like 100 or 0.5", text);
	return 0;
}

int set_percent(void *member, const char *text, struct error *err)
{
	const char *suffix = take_decimal(text, member);

	if (!(streq(suffix, "") || streq(suffix, "%")) || *(double *)member > 100)
		return fail(err, "'%s' is not a percentage; write it like 0.01 or 0.01%%", text);
	return 0;
}

static int choose(const char *text, const char *const *names, size_t count, struct error *err)
{
	int index = name_index(text, names, count);
	struct strbuf list __autofree = { 0 };

	for (size_t i = 0; i < count; i++)
		strbuf_item(&list, ", ", "%s", names[i]);
	if (index < 0)
		error_set(err, false, "'%s' is not one of %s", text, list.text);
	return index;
}

int set_engine(void *member, const char *text, struct error *err)
{
	const char *names[NR_ENGINES];
	int engine;

	memcpy(names, engine_names, sizeof(names));
	names[ENGINE_NONE] = "auto";
	engine = choose(text, names, NR_ENGINES, err);
	if (engine < 0)
		return -1;
	*(enum engine *)member = engine;
	return 0;
}

int set_format(void *member, const char *text, struct error *err)
{
	int format = choose(text, format_names, NR_FORMATS, err);

	if (format < 0)
		return -1;
	*(enum format *)member = format;
	return 0;
}

int set_plan_form(void *member, const char *text, struct error *err)
{
	int form = choose(text, plan_form_names, NR_PLAN_FORMS, err);

	if (form < 0)
		return -1;
	*(enum plan_form *)member = form;
	return 0;
}

int set_json(void *member, const char *text __unused, struct error *err)
{
	return set_format(member, format_names[FORMAT_JSON], err);
}
