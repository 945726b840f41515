// SPDX-License-Identifier: GPL-2.0-only
/* Reads each format once, so that a record costs a table look-up and a few loads. */
#include <event-parse.h>

#include <corenoise/base/names.h>

#include "record.h"
#include "trace/tracepoints.h"

#define TRACE_FLAG_NEED_RESCHED_LAZY 0x02
#define TRACE_FLAG_NMI 0x40

static enum field_shape shape_of(const struct tep_format_field *format)
{
	if (format->flags & TEP_FIELD_IS_RELATIVE)
		return FIELD_RELATIVE;
	if (format->flags & TEP_FIELD_IS_DYNAMIC)
		return FIELD_DYNAMIC;
	if (format->flags & TEP_FIELD_IS_ARRAY)
		return FIELD_ARRAY;
	return format->flags & TEP_FIELD_IS_SIGNED ? FIELD_SIGNED : FIELD_UNSIGNED;
}

static bool place_field(struct record_field *field, struct layout *layout, const char *name)
{
	const struct tep_format_field *format = tep_find_any_field(layout->format, name);

	if (!format || (u32)format->offset > UINT16_MAX || (u32)format->size > UINT16_MAX)
		return false;
	*field = (struct record_field){ format->offset, format->size, shape_of(format) };
	/* A stack's array is declared eight deep, but a record holds what there was. */
	layout->min_size = MAX(layout->min_size,
			       (u32)field->offset + (streq(name, "caller") ? 0 : field->size));
	return true;
}

/* The header is the same for all of one kernel's events. */
static void place_header(struct decoder *decoder)
{
	struct layout *other = &decoder->other;

	for (int i = 0; (other->format = tep_get_event(decoder->tep, i)); i++)
		if (place_field(&decoder->id, other, "common_type") &&
		    place_field(&decoder->flags, other, "common_flags") &&
		    place_field(&decoder->pid, other, "common_pid"))
			return;
	other->min_size = UINT32_MAX;
}

static bool place_listed_fields(struct layout *layout, const char *list)
{
	struct record_field *field = layout->fields;
	bool optional = false;

	for (size_t len; (len = strcspn(list, ",")); list += len + strspn(list + len, ", ")) {
		struct label name = label_printf("%.*s", (int)len, list);

		optional |= streq(name.text, "OPTIONAL");
		if (!place_field(field++, layout, name.text) && !optional)
			return false;
	}
	return true;
}

static bool place_members(struct layout *layout)
{
	struct record_field *field = layout->fields;

	vec_for_each(member, &event_types[layout->type].members)
		if (field == layout->fields + MAX_FIELDS ||
		    !place_field(field++, layout, member->key))
			return false;
	if (field == layout->fields)
		layout->decode = NULL;
	return true;
}

static struct layout *layout_new(struct decoder *decoder, struct tep_event *format)
{
	const struct tracepoint *point = tracepoint_find(format->system, format->name);
	struct layout *layout;

	if (!point)
		return &decoder->other;
	layout = xmalloc(sizeof(*layout));
	*layout = (struct layout){
		.decode = point->decoder->decode,
		.min_size = decoder->other.min_size,
		.type = point->type,
		.format = format,
	};
	if (!(point->decoder->fields ? place_listed_fields(layout, point->decoder->fields)
				     : place_members(layout))) {
		free(layout);
		return &decoder->other;
	}
	if (streq(format->system, "irq_vectors")) {
		layout->vector_name =
			intern_len(format->name, strrchr(format->name, '_') - format->name);
		layout->vector_kind = hard_kind_by_name(layout->vector_name) ?: HARD_OTHER;
	}
	return layout;
}

static void add_layout(struct decoder *decoder, struct tep_event *format)
{
	size_t id = format->id;

	if (id > UINT16_MAX)
		return;
	if (id >= decoder->nr_layouts) {
		decoder->layouts = xrealloc(decoder->layouts, (id + 1) * sizeof(*decoder->layouts));
		while (decoder->nr_layouts <= id)
			decoder->layouts[decoder->nr_layouts++] = &decoder->other;
	}
	if (decoder->layouts[id] == &decoder->other)
		decoder->layouts[id] = layout_new(decoder, format);
}

struct decoder *decoder_new(struct tep_handle *tep)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));
	int long_size = tep_get_header_page_size(tep) ?: tep_get_long_size(tep);
	struct tep_event *format;

	decoder->tep = tep;
	decoder->big_endian = tep_is_file_bigendian(tep);
	decoder->swap = decoder->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	/* The commit word is the kernel's long, which a 32-bit recorder's is not. */
	decoder->long_size = long_size == 4 || long_size == 8 ? (size_t)long_size : sizeof(long);
	place_header(decoder);
	for (int i = 0; (format = tep_get_event(tep, i)); i++)
		add_layout(decoder, format);
	return decoder;
}

void decoder_set_native(struct decoder *decoder)
{
	decoder->is_native = true;
}

void decoder_free(struct decoder *decoder)
{
	if (!decoder)
		return;
	for (size_t id = 0; id < decoder->nr_layouts; id++)
		if (decoder->layouts[id] != &decoder->other)
			free(decoder->layouts[id]);
	free(decoder->layouts);
	table_free(&decoder->functions);
	table_free(&decoder->callsites);
	table_free(&decoder->reasons);
	table_free(&decoder->stacks);
	table_free(&decoder->kinds);
	free(decoder);
}

static inline u8 event_flags(u64 bits)
{
	return FLAG_KNOWN | (bits & (TRACE_FLAG_HARDIRQ | TRACE_FLAG_NMI) ? FLAG_HARDIRQ : 0) |
	       (bits & TRACE_FLAG_SOFTIRQ ? FLAG_SOFTIRQ : 0) |
	       (bits & (TRACE_FLAG_NEED_RESCHED | TRACE_FLAG_NEED_RESCHED_LAZY) ? FLAG_NEED_RESCHED
										: 0);
}

bool decoder_append(struct decoder *decoder, int cpu, u64 time, struct bytes bytes, event_run *run)
{
	struct record record = { decoder, &decoder->other, bytes.at, bytes.len, run };
	struct event *event;
	u64 id;

	if (unlikely(record.size < decoder->other.min_size))
		return false;
	id = field_bits(&record, &decoder->id);
	if (likely(id < decoder->nr_layouts))
		record.layout = decoder->layouts[id];
	if (unlikely(record.size < record.layout->min_size))
		return false;
	event = likely(run->len < run->capacity) ? &run->items[run->len++] : vec_push(run);
	*event = (struct event){
		.time = time,
		.cpu = cpu,
		.type = record.layout->type,
		.flags = event_flags(field_bits(&record, &decoder->flags)),
		.task.tid = field_bits(&record, &decoder->pid),
	};
	if (!record.layout->decode || likely(record.layout->decode(&record, event)))
		return true;
	run->len--;
	return false;
}
