// SPDX-License-Identifier: GPL-2.0-only
/* Small values out of small files. */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#include "read.h"

struct path make_path(const char *format, ...)
{
	struct path path;
	va_list args;

	va_start(args, format);
	if ((size_t)vsnprintf(path.text, sizeof(path.text), format, args) >= sizeof(path.text))
		strcpy(path.text, DERIVED "/too-long");
	va_end(args);
	return path;
}

const char *read_text(struct root *root, const char *path, struct pool *pool)
{
	char *text = pool_strdup(pool, root_read(root, path));

	return text ? trim(text) : NULL;
}

int read_int(struct root *root, const char *path)
{
	u64 value = field_number(root_read(root, path), "");

	return value <= INT_MAX ? (int)value : -1;
}

bool read_cpu_list(struct root *root, const char *path, struct cpuset *cpus)
{
	const char *text = root_read(root, path);

	if (text && !cpuset_parse_list(cpus, text, NO_CPU, NULL))
		return true;
	*cpus = (struct cpuset){ 0 };
	return false;
}

bool read_cpu_mask(struct root *root, const char *path, struct cpuset *cpus)
{
	const char *text = root_read(root, path);

	if (text && !cpuset_parse_mask(cpus, text, NULL))
		return true;
	*cpus = (struct cpuset){ 0 };
	return false;
}

bool read_cpus(struct root *root, const char *directory, const char *list, const char *mask,
	       struct cpuset *cpus)
{
	return read_cpu_list(root, PATH("%s/%s", directory, list), cpus) ||
	       read_cpu_mask(root, PATH("%s/%s", directory, mask), cpus);
}

int numbered(const char *name, const char *prefix)
{
	u64 number;

	if (!starts_with(name, prefix))
		return -1;
	name += strlen(prefix);
	if (!parse_u64(name, &number) || number > INT_MAX || (name[0] == '0' && name[1]))
		return -1;
	return number;
}

void list_numbered(struct root *root, const char *path, const char *prefix, int_vec *numbers)
{
	string_vec names __autofree = { 0 };

	root_list(root, path, &names);
	vec_for_each_ptr(name, &names)
		if (numbered(name, prefix) >= 0)
			*vec_push(numbers) = numbered(name, prefix);
}

const char *find_field(const char *text, const char *key)
{
	for (const char *line = text; line && *line; line = next_line(line))
		if (starts_with(line, key))
			return line + strlen(key) + strspn(line + strlen(key), " \t");
	return NULL;
}

u64 field_number(const char *text, const char *key)
{
	const char *value = find_field(text, key);

	return value && isdigit((u8)*value) ? strtoull(value, NULL, 10) : UNMEASURED;
}

u64 count_between(u64 before, u64 after)
{
	return after == UNMEASURED || after < before ? UNMEASURED : after - before;
}

u64 user_tick_ns(struct root *root)
{
	int hz = read_int(root, USER_HZ_PATH);

	/* It is 100 on every architecture but Alpha. */
	return NS_PER_SEC / (hz > 0 ? hz : 100);
}
