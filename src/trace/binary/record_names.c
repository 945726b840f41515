// SPDX-License-Identifier: GPL-2.0-only
/* Kernel addresses turned into names. An address itself never gets out: it discloses the layout. */
#include <event-parse.h>

#include <corenoise/base/names.h>

#include "record.h"
#include "trace/event_names.h"

/* Further past a symbol than this, an address belongs to code that the symbols do not cover. */
#define FUNCTION_REACH 8
#define CALLSITE_REACH 65536

#define MAX_CACHED 65536

/* In a cache, the mark of what was looked up in vain. */
static const char unnamed[1];

static const char *remember(struct table *cache, u64 key, const char *name)
{
	if (cache->len < MAX_CACHED)
		table_put(cache, key, (void *)(name ?: unnamed));
	return name;
}

static const char *recalled(const char *name)
{
	return name == unnamed ? NULL : name;
}

static const char *look_up(struct tep_handle *tep, u64 address, u64 reach)
{
	const char *name = address ? tep_find_function(tep, address) : NULL;

	if (!name || address - tep_find_function_address(tep, address) >= reach)
		return NULL;
	/* A ppc64 entry point starts with a dot; any later one starts .isra.0 or the like. */
	name += *name == '.';
	return intern_len(name, strcspn(name, "."));
}

static inline const char *name_code(struct decoder *decoder, struct table *cache, u64 address,
				    u64 reach)
{
	const char *name = table_get(cache, address);

	if (likely(name))
		return recalled(name);
	return remember(cache, address, look_up(decoder->tep, address, reach));
}

const char *name_function(struct decoder *decoder, u64 address)
{
	return name_code(decoder, &decoder->functions, address, FUNCTION_REACH);
}

const char *name_callsite(struct decoder *decoder, u64 address)
{
	return name_code(decoder, &decoder->callsites, address, CALLSITE_REACH);
}

static const char *join_frames(struct decoder *decoder, struct bytes addresses)
{
	size_t step = decoder->long_size;
	struct strbuf text __autofree = { 0 };

	for (size_t at = 0; at + step <= addresses.len; at += step) {
		u64 address = load_unsigned(addresses.at + at, step, decoder->swap);

		if (!stack_add_frame(&text, name_callsite(decoder, address)))
			break;
	}
	return intern_long(text.text);
}

const char *name_stack(struct decoder *decoder, struct bytes addresses)
{
	u64 key = hash_bytes(addresses.at, addresses.len);
	const char *name = table_get(&decoder->stacks, key);

	if (name || decoder->stacks.len >= MAX_STACKS)
		return recalled(name);
	return remember(&decoder->stacks, key, join_frames(decoder, addresses));
}

/* libtraceevent gives out printk_formats only by printing: "(Rescheduling interrupts)". */
static const char *print_reason(const struct record *record, const u8 *data)
{
	struct tep_record raw = { .data = (void *)data, .size = record->size };
	const char *name = NULL, *reason;
	struct trace_seq text;

	if (record->layout->format->flags & TEP_EVENT_FL_FAILED)
		return NULL;
	trace_seq_init(&text);
	tep_print_event(record->decoder->tep, &text, &raw, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&text);
	reason = strchr(text.buffer, '(');
	/* A string that it does not know prints as its address, in which there is no space. */
	if (reason && strchr(reason, ' ') && ends_with(reason, ")"))
		name = intern_len(reason + 1, strlen(reason) - 2);
	trace_seq_destroy(&text);
	return name;
}

/* It follows a string's pointer without regard to the file's byte order. */
static const char *print_swapped_reason(const struct record *record,
					const struct record_field *field)
{
	u8 *data __autofree = memcpy(xmalloc(record->size), record->data, record->size);

	for (size_t i = 0; i < field->size; i++)
		data[field->offset + i] = record->data[field->offset + field->size - 1 - i];
	return print_reason(record, data);
}

const char *name_ipi_reason(const struct record *record, const struct record_field *reason)
{
	u64 address = field_bits(record, reason);
	struct table *cache = &record->decoder->reasons;
	const char *name = table_get(cache, address);

	if (likely(name))
		return recalled(name);
	name = print_reason(record, record->data);
	if (!name && record->decoder->swap)
		name = print_swapped_reason(record, reason);
	return remember(cache, address, name);
}

enum hard_kind kind_of_name(struct decoder *decoder, const char *name)
{
	uintptr_t kind_plus_one = (uintptr_t)table_get(&decoder->kinds, (uintptr_t)name);

	if (unlikely(!kind_plus_one)) {
		kind_plus_one = hard_kind_by_name(name) + 1;
		table_put(&decoder->kinds, (uintptr_t)name, (void *)kind_plus_one);
	}
	return kind_plus_one - 1;
}
