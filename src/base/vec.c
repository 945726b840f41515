// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include <corenoise/base/vec.h>

void *vec_make_room(void *items, size_t len, size_t *capacity, size_t item_size)
{
	if (len == *capacity) {
		*capacity = *capacity ? *capacity * 2 : 4;
		items = xrealloc(items, *capacity * item_size);
	}
	memset((char *)items + len * item_size, 0, item_size);
	return items;
}

bool string_vec_has(const string_vec *vec, const char *text)
{
	vec_for_each(item, vec)
		if (text && !strcmp(*item, text))
			return true;
	return false;
}
