// SPDX-License-Identifier: GPL-2.0-only
/* The fake kernel's records and pages. */
#include <event-parse.h>
#include <kbuffer.h>

#include "fake_kernel.h"

#define MASK_BYTES 16
#define LONGEST_SHORT_RECORD 112

void fake_store(const struct fake_kernel *kernel, void *at, size_t size, u64 value)
{
	for (size_t i = 0; i < size; i++)
		((u8 *)at)[kernel->style.big_endian ? size - 1 - i : i] = value >> 8 * i;
}

static u64 number(const struct fake_kernel *kernel, char *text)
{
	char *name = text[0] == '@' ? strsep(&text, "+") + 1 : NULL;

	return (name ? fake_address(kernel, name) : 0) + (text ? strtoull(text, NULL, 0) : 0);
}

static void store_mask(const struct fake_kernel *kernel, u8 *at, char *list)
{
	size_t word = kernel->long_size;

	while (list && *list) {
		u64 cpu = number(kernel, strsep(&list, ","));
		size_t byte = cpu / 8 % word;

		at[cpu / 8 - byte + (kernel->style.big_endian ? word - 1 - byte : byte)] |=
			BIT(cpu % 8);
	}
}

static void store_field(const struct fake_kernel *kernel, struct fake_record *record,
			const struct tep_format_field *field, char *value)
{
	bool is_text = field->flags & TEP_FIELD_IS_STRING;
	u8 *at = record->bytes + field->offset;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		size_t len = is_text ? strlen(value) + 1 : MASK_BYTES;

		fake_store(kernel, at, 4, len << 16 | record->size);
		if (is_text)
			memcpy(record->bytes + record->size, value, len);
		else
			store_mask(kernel, record->bytes + record->size, value);
		record->size += len;
	} else if (is_text) {
		/* What a longer name left behind. */
		memset(at, 'W', field->size);
		memcpy(at, value, MIN(strlen(value) + 1, (size_t)field->size));
	} else if (field->flags & TEP_FIELD_IS_ARRAY) {
		for (; value; at += kernel->long_size)
			fake_store(kernel, at, kernel->long_size,
				   number(kernel, strsep(&value, ",")));
		record->size = at - record->bytes;
	} else {
		fake_store(kernel, at, field->size, number(kernel, value));
	}
}

struct fake_record fake_record(const struct fake_kernel *kernel, int tid, int flags,
			       const char *format, ...)
{
	struct fake_record record = { 0 };
	char text[512], *rest = text;
	struct tep_event *event;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	event = tep_find_event_by_name(kernel->tep, NULL, strsep(&rest, "|"));
	fake_store(kernel, record.bytes, 2, event->id);
	record.bytes[2] = flags;
	fake_store(kernel, record.bytes + 4, 4, tid);
	for (struct tep_format_field *field = event->format.fields; field; field = field->next)
		record.size = field->offset + field->size;
	for (struct tep_format_field *field = event->format.fields; field && rest;
	     field = field->next)
		store_field(kernel, &record, field, strsep(&rest, "|"));
	record.size += -record.size % 4;
	return record;
}

static struct fake_cpu *cpu_of(struct fake_kernel *kernel, int cpu)
{
	while (kernel->cpus.len <= (size_t)cpu)
		vec_push(&kernel->cpus);
	return &kernel->cpus.items[cpu];
}

static u8 *last_page(const struct fake_cpu *cpu)
{
	return (u8 *)cpu->pages.text + cpu->pages.len - FAKE_PAGE_SIZE;
}

static void open_page(const struct fake_kernel *kernel, struct fake_cpu *cpu, u64 time)
{
	static const u8 blank[FAKE_PAGE_SIZE];

	strbuf_add(&cpu->pages, blank, sizeof(blank));
	fake_store(kernel, last_page(cpu), 8, time);
	cpu->used = 0;
	cpu->time = time;
	cpu->marks = cpu->lost = 0;
}

static void commit(const struct fake_kernel *kernel, struct fake_cpu *cpu)
{
	size_t word = kernel->long_size;

	fake_store(kernel, last_page(cpu) + 8, word, cpu->used | cpu->marks);
	fake_store(kernel, last_page(cpu) + 8 + word + cpu->used, word, cpu->lost);
}

static void add_word(const struct fake_kernel *kernel, struct fake_cpu *cpu, u32 word)
{
	fake_store(kernel, last_page(cpu) + 8 + kernel->long_size + cpu->used, 4, word);
	cpu->used += 4;
}

static void add_header(const struct fake_kernel *kernel, struct fake_cpu *cpu, u32 type, u64 delta)
{
	delta &= BIT(TS_SHIFT) - 1;
	add_word(kernel, cpu, kernel->style.big_endian ? type << 27 | delta : delta << 5 | type);
}

void fake_log(struct fake_kernel *kernel, int number, u64 time, const struct fake_record *record)
{
	struct fake_cpu *cpu = cpu_of(kernel, number);
	u64 delta;

	if (!cpu->pages.len || cpu->served == cpu->pages.len / FAKE_PAGE_SIZE ||
	    cpu->used + record->size + 40 > FAKE_PAGE_SIZE)
		open_page(kernel, cpu, time);
	delta = time - cpu->time;
	if (delta >> TS_SHIFT) {
		add_header(kernel, cpu, KBUFFER_TYPE_TIME_EXTEND, delta);
		add_word(kernel, cpu, delta >> TS_SHIFT);
		delta = 0;
	}
	add_header(kernel, cpu, record->size > LONGEST_SHORT_RECORD ? 0 : record->size / 4, delta);
	if (record->size > LONGEST_SHORT_RECORD)
		add_word(kernel, cpu, record->size + 4);
	memcpy(last_page(cpu) + 8 + kernel->long_size + cpu->used, record->bytes, record->size);
	cpu->used += record->size;
	cpu->time = time;
	commit(kernel, cpu);
}

void fake_lose(struct fake_kernel *kernel, int number, u64 time, u64 count)
{
	struct fake_cpu *cpu = cpu_of(kernel, number);

	open_page(kernel, cpu, time);
	cpu->marks = BIT(31) | (count ? BIT(30) : 0);
	cpu->lost = count;
	commit(kernel, cpu);
}

static const void *next_page(void *context, int number, size_t *size)
{
	struct fake_cpu *cpu = cpu_of(context, number);

	*size = FAKE_PAGE_SIZE;
	if (cpu->served == cpu->pages.len / FAKE_PAGE_SIZE)
		return NULL;
	return cpu->pages.text + cpu->served++ * FAKE_PAGE_SIZE;
}

struct page_source fake_page_source(struct fake_kernel *kernel)
{
	return (struct page_source){ next_page, kernel };
}
