// SPDX-License-Identifier: GPL-2.0-only
/* events.tsv: seven columns, then the members in event_types[] as key=value. None may change. */
#include <corenoise/base/table.h>
#include <corenoise/trace/event_types.h>

#include "members.h"

#define HEADER "# time\tcpu\tcomm\ttid\tpid\tflags\tevent\tfields\n"
#define MAX_EVENTS (16 * BIT(20))
#define FRACTION_DIGITS 9

/* One letter for each bit of enum event_flag. */
static const char flag_letters[] = "khsny";

#define RECORD struct event

static const struct field cpu_column = MEMBER("cpu", cpu, UP_TO(MAX_CPUS - 1));
static const struct field task_columns[] = {
	MEMBER("comm", task.comm, .type = FIELD_INLINE_COMM),
	MEMBER("tid", task.tid, BETWEEN(NO_TID, INT32_MAX)),
	MEMBER("pid", pid, ANY_INT),
};
static const struct field type_column = MEMBER(
	"type", type, .type = FIELD_ENUM, .name_of = event_type_name, .max = NR_EVENT_TYPES - 1);

static struct field field_of(const struct event_member *member)
{
	static const enum field_type types[] = {
		[HOLDS_UNSIGNED] = FIELD_UNSIGNED, [HOLDS_SIGNED] = FIELD_SIGNED,
		[HOLDS_BOOL] = FIELD_BOOL,	   [HOLDS_ENUM] = FIELD_ENUM,
		[HOLDS_ADDRESS] = FIELD_UNSIGNED,  [HOLDS_COMM] = FIELD_INLINE_COMM,
	};

	return (struct field){ .offset = member->offset,
			       .size = member->size,
			       .type = holds_name(member) ? FIELD_NAME : types[member->holds],
			       .min = member->min,
			       .max = member->max,
			       .absent = member->absent,
			       .names = member->names };
}

static void add_column(struct strbuf *out, const struct field *field, const struct event *event)
{
	strbuf_putc(out, '\t');
	field_format(out, field, (const char *)event + field->offset);
}

static void format_event(struct strbuf *out, const struct event *event, u64 clock_start)
{
	bool early = event->time < clock_start;
	u64 offset = early ? clock_start - event->time : event->time - clock_start;

	strbuf_printf(out, "%s%llu.%09llu", early ? "-" : "", offset / NS_PER_SEC,
		      offset % NS_PER_SEC);
	add_column(out, &cpu_column, event);
	array_for_each(column, task_columns)
		add_column(out, column, event);
	strbuf_putc(out, '\t');
	for (int bit = 0; flag_letters[bit]; bit++)
		if (event->flags & BIT(bit))
			strbuf_putc(out, flag_letters[bit]);
	add_column(out, &type_column, event);
	vec_for_each(member, &event_types[event->type].members) {
		struct field field = field_of(member);
		const void *value = event_member_at(event, member->offset);

		if (!member->always && field_is_absent(&field, value))
			continue;
		strbuf_printf(out, "\t%s=", member->key);
		field_format(out, &field, value);
	}
	strbuf_putc(out, '\n');
}

/* A kernel address discloses the kernel's layout, so each is replaced by a serial number. */
static void number_address(struct table *numbers, u64 *address)
{
	if (*address && !table_get(numbers, *address))
		table_put(numbers, *address, (void *)(numbers->len + 1));
	*address = (uintptr_t)table_get(numbers, *address);
}

void events_format(struct strbuf *out, const struct event_log *log)
{
	struct table numbers __cleanup(table_free) = { 0 };

	strbuf_puts(out, HEADER);
	vec_for_each(kept, &log->events) {
		struct event event = *kept;

		vec_for_each(member, &event_types[event.type].members)
			if (member->holds == HOLDS_ADDRESS)
				number_address(&numbers, event_member_at(&event, member->offset));
		format_event(out, &event, log->clock_start);
	}
}

static bool parse_time(char *text, u64 clock_start, u64 *time)
{
	bool early = *text == '-';
	char *fraction = text + early, *whole = strsep(&fraction, ".");
	u64 seconds, ns;

	if (!parse_u64(whole, &seconds) || !parse_u64(fraction, &ns) ||
	    strlen(fraction) != FRACTION_DIGITS || seconds >= UNMEASURED / NS_PER_SEC)
		return false;
	ns += seconds * NS_PER_SEC;
	*time = early ? clock_start - ns : clock_start + ns;
	return ns <= (early ? clock_start : UNMEASURED - clock_start);
}

static bool parse_column(char **line, const struct field *field, struct event *event)
{
	return *line && field_parse(field, (char *)event + field->offset, strsep(line, "\t"), NULL);
}

static bool parse_columns(char **line, struct event *event, u64 clock_start)
{
	const char *flags;

	if (!parse_time(strsep(line, "\t"), clock_start, &event->time) ||
	    !parse_column(line, &cpu_column, event))
		return false;
	array_for_each(column, task_columns)
		if (!parse_column(line, column, event))
			return false;
	flags = strsep(line, "\t");
	for (int bit = 0; flags && flag_letters[bit]; bit++)
		event->flags |= strchr(flags, flag_letters[bit]) ? BIT(bit) : 0;
	return *line;
}

static bool parse_pair(const char *key, char *value, struct event *event)
{
	vec_for_each(member, &event_types[event->type].members) {
		if (streq(key, member->key)) {
			struct field field = field_of(member);

			return parse_column(&value, &field, event);
		}
	}
	return true;
}

static bool parse_members(char *line, struct event *event)
{
	vec_for_each(member, &event_types[event->type].members)
		if (member->absent)
			event_set_number(event, member, member->absent);
	while (line) {
		char *value = strsep(&line, "\t"), *key = strsep(&value, "=");

		if (!parse_pair(key, value, event))
			return false;
	}
	return true;
}

static bool parse_event(char *line, struct event_log *log)
{
	struct event event = { 0 };

	if (!parse_columns(&line, &event, log->clock_start))
		return false;
	/* A type from a later version still shows who was running. */
	if (!parse_column(&line, &type_column, &event))
		event.type = EVENT_OTHER;
	if (!parse_members(line, &event) ||
	    (log->events.len && event.time < log->events.items[log->events.len - 1].time))
		return false;
	*vec_push(&log->events) = event;
	return true;
}

int events_parse(char *text, struct event_log *log, struct error *err)
{
	for (size_t number = 1; text; number++) {
		char *line = strsep(&text, "\n");

		if (log->events.len > MAX_EVENTS)
			return fail(err, "there are more than %s events",
				    format_count(MAX_EVENTS).text);
		if (*line && *line != '#' && !parse_event(line, log))
			return fail(err, "line %zu is malformed or out of order", number);
	}
	return 0;
}
