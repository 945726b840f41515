/* SPDX-License-Identifier: GPL-2.0-only */
/* Growable arrays. All zeroes is an empty one; a push may move the items. */
#ifndef CORENOISE_BASE_VEC_H
#define CORENOISE_BASE_VEC_H

#include <corenoise/base/util.h>

#define VEC(type)                     \
	struct {                      \
		type *items;          \
		size_t len, capacity; \
	}

/* Appends a zeroed item and returns its address. */
#define vec_push(vec)                                                                        \
	({                                                                                   \
		__auto_type pushed = (vec);                                                  \
		pushed->items = vec_make_room(pushed->items, pushed->len, &pushed->capacity, \
					      sizeof(*pushed->items));                       \
		&pushed->items[pushed->len++];                                               \
	})

#define vec_for_each(item, vec) \
	for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->len; item++)

/* Over a vector of pointers, with the pointer itself as the item. */
#define vec_for_each_ptr(item, vec)                                                           \
	for (typeof(*(vec)->items) item, *item##_at = (vec)->items;                           \
	     item##_at && item##_at < (vec)->items + (vec)->len && (item = *item##_at, true); \
	     item##_at++)

#define vec_sort(vec, compare) \
	((vec)->len ? qsort((vec)->items, (vec)->len, sizeof(*(vec)->items), compare) : (void)0)

#define vec_free(vec) (free((vec)->items), (vec)->items = NULL, (vec)->len = (vec)->capacity = 0)

typedef VEC(const char *) string_vec;
typedef VEC(int) int_vec;

void *vec_make_room(void *items, size_t len, size_t *capacity, size_t item_size) __allocates;
bool int_vec_has(const int_vec *vec, int number);
bool string_vec_has(const string_vec *vec, const char *text);

#endif
