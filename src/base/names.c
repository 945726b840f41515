// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/names.h>
#include <corenoise/base/table.h>
#include <corenoise/base/text.h>

#define KERNEL_NAMES 65536
#define TASK_NAMES 32768
#define STACKS 65536

static struct table names;
static size_t kernel_names_left = KERNEL_NAMES, task_names_left = TASK_NAMES, stacks_left = STACKS;

void intern_renew(void)
{
	kernel_names_left = KERNEL_NAMES;
	task_names_left = TASK_NAMES;
	stacks_left = STACKS;
}

static const char *find_or_add(const char *text, size_t len, size_t *left)
{
	char *name;
	u64 key;

	len = strnlen(text, len);
	/* Text whose hash is taken lives at the next free key. */
	for (key = hash_bytes(text, len); (name = table_get(&names, key)); key++)
		if (!strncmp(name, text, len) && !name[len])
			return name;
	if (!*left)
		return find_or_add(NAME_OVERFLOW, SIZE_MAX, &(size_t){ 1 });
	(*left)--;
	name = xstrndup(text, len);
	table_put(&names, key, name);
	return name;
}

const char *intern_len(const char *text, size_t len)
{
	return find_or_add(text, MIN(len, (size_t)NAME_MAX_LEN), &kernel_names_left);
}

const char *intern_long(const char *text)
{
	return text ? find_or_add(text, STACK_MAX_LEN, &stacks_left) : NULL;
}

const char *intern(const char *text)
{
	return text ? intern_len(text, SIZE_MAX) : NULL;
}

const char *intern_comm(const char *comm)
{
	return comm ? find_or_add(comm, NAME_MAX_LEN, &task_names_left) : NULL;
}
