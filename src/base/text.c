// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>

#include <corenoise/base/text.h>
#include <corenoise/base/vec.h>

bool ends_with(const char *text, const char *suffix)
{
	return text && strlen(text) >= strlen(suffix) &&
	       streq(text + strlen(text) - strlen(suffix), suffix);
}

bool matches(const char *pattern, const char *text)
{
	return !fnmatch(pattern, text, FNM_EXTMATCH);
}

bool matches_len(const char *pattern, const char *text, size_t len)
{
	char *part __autofree = xstrndup(text, len);

	return matches(pattern, part);
}

char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((u8)end[-1]))
		*--end = '\0';
	while (isspace((u8)*text))
		text++;
	return text;
}

void copy_text(char *to, size_t size, const char *from)
{
	size_t len = strnlen(from, size - 1);

	memmove(to, from, len);
	memset(to + len, 0, size - len);
}

bool parse_u64(const char *text, u64 *value)
{
	char *end;

	if (!text || !isdigit((u8)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, 10);
	return !errno && !*end;
}

bool parse_s64(const char *text, s64 *value)
{
	bool negative = starts_with(text, "-");
	u64 magnitude;

	if (!parse_u64(negative ? text + 1 : text, &magnitude) || magnitude > INT64_MAX)
		return false;
	*value = negative ? -(s64)magnitude : (s64)magnitude;
	return true;
}

struct label label_printf(const char *format, ...)
{
	struct label label;
	va_list args;

	va_start(args, format);
	vsnprintf(label.text, sizeof(label.text), format, args);
	va_end(args);
	return label;
}

struct label format_count(u64 count)
{
	if (count < 1000)
		return label_printf("%llu", count);
	return label_printf("%s,%03llu", format_count(count / 1000).text, count % 1000);
}

struct label format_share(double share)
{
	double percent = share * 100;

	if (share <= 0)
		return label_printf("0");
	return label_printf("%.*f%%", percent < 0.995 ? 2 : percent < 9.95 ? 1 : 0, percent);
}

struct label format_rate(double rate)
{
	if (rate <= 0 || rate >= 9.95)
		return format_count(rate > 0 ? rate + 0.5 : 0);
	return label_printf("%.*f", rate < 0.095 ? 2 : 1, rate);
}

static size_t edit_distance(const char *a, const char *b)
{
	size_t len = strlen(b), *row __autofree = xcalloc(len + 1, sizeof(*row));

	for (size_t j = 0; j <= len; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= len; j++) {
			size_t replace = diagonal + (*a != b[j - 1]);
			size_t skip = MIN(row[j], row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = MIN(replace, skip);
		}
	}
	return row[len];
}

const char *nearest_name(const char *name, const char *const *choices, size_t count)
{
	const char *best = NULL;
	size_t least = SIZE_MAX;

	for (size_t i = 0; i < count; i++) {
		size_t distance = edit_distance(name, choices[i]);

		if (distance < least) {
			least = distance;
			best = choices[i];
		}
	}
	return best;
}

bool int_vec_has(const int_vec *vec, int number)
{
	vec_for_each(item, vec)
		if (*item == number)
			return true;
	return false;
}

bool string_vec_has(const string_vec *vec, const char *text)
{
	return name_index(text, vec->items, vec->len) >= 0;
}

int name_index(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (streq(name, names[i]))
			return i;
	return -1;
}
