// SPDX-License-Identifier: GPL-2.0-only
/* Work items, disk requests and the remaining events, as text. */
#include <corenoise/base/names.h>

#include "events.h"

#define MINOR_BITS 20

static const char *scan_work(const char *at, struct event *event)
{
	const char *item = scan_word(scan_text(at, "work"), "struct");

	item = item ? skip_spaces(scan_text(item, "=") ?: item) : scan_text(at, "work=");
	event->work.target = NO_CPU;
	/* Until the kernel has entropy to hash with, every pointer is "(____ptrval____)". */
	at = scan_hex(item, &event->work.id) ?: scan_text(item, "(");
	item = find_field(at, "function");
	if (item)
		scan_function(skip_spaces(scan_text(item, "=") ?: item), &event->work.function);
	return at;
}

bool parse_work(struct text_context *context __unused, const char *at, struct event *event)
{
	return scan_work(at, event);
}

/* Old kernels give NR_CPUS for an unbound pool, and the text does not say what that is. */
static bool is_unbound(const struct text_context *context, s32 requested, s32 cpu)
{
	return cpu < 0 || cpu >= MAX_CPUS ||
	       (cpu == requested && cpu % 64 == 0 && cpu >= context->nr_cpus);
}

bool parse_work_queue(struct text_context *context, const char *at, struct event *event)
{
	const char *queue = find_field(scan_work(at, event), "workqueue="), *hex_end;
	s32 requested, cpu;
	u64 address;
	size_t len;

	at = scan_int(scan_until_field(queue, "req_cpu=", &len), &requested);
	if (!scan_int(scan_word(at, "cpu="), &cpu))
		return false;
	hex_end = scan_hex(queue, &address);
	if (len && *queue != '(' && !(hex_end == queue + len && len >= SHORTEST_ADDRESS))
		event->work.workqueue = intern_len(queue, len);
	if (!is_unbound(context, requested, cpu))
		event->work.target = cpu;
	return true;
}

/* "8,0 WS 4096 (COMMAND) 1234 + 8", of which the size and the command are optional. */
bool parse_block(struct text_context *context __unused, const char *fields, struct event *event)
{
	const char *at, *operation, *sector;
	u64 major = 0, minor;

	if (scan_number(scan_text(fields, "dev="), &minor)) {
		operation = find_field(fields, "rwbs=");
		sector = find_field(fields, "sector=");
	} else {
		at = scan_number(scan_text(scan_number(fields, &major), ","), &minor);
		operation = skip_spaces(at);
		sector = at = find_field(at, "+");
		if (!at)
			return false;
		for (sector--; sector > operation && sector[-1] == ' ';)
			sector--;
		while (sector > operation && is_digit(sector[-1]))
			sector--;
	}
	event->block.dev = major << MINOR_BITS | minor;
	event->block.write = operation && memchr(operation, 'W', strcspn(operation, " "));
	return scan_number(sector, &event->block.sector);
}

/* Its frames are on the lines that follow. */
bool parse_stack(struct text_context *context __unused, const char *at __unused,
		 struct event *event __unused)
{
	return true;
}

/* perf's own record: "PERF_RECORD_LOST lost 12" */
bool parse_lost(struct text_context *context __unused, const char *at, struct event *event)
{
	event->task = (struct event_task){ .tid = NO_TID };
	scan_number(skip_spaces(find_field(at, "lost")), &event->lost.count);
	return true;
}

/* A name may hold spaces, so it runs up to the next word with a key. */
static size_t name_length(const char *name)
{
	const char *next = strchr(strchrnul(name, ' '), '=');

	return next ? (size_t)((const char *)memrchr(name, ' ', next - name) - name) : strlen(name);
}

static bool parse_member(const char *value, const struct event_member *member, struct event *event)
{
	const char **name = event_member_at(event, member->offset);
	u64 number;

	if (member->holds == HOLDS_COMM)
		set_comm(event_member_task(event, member), value, name_length(value));
	else if (member->holds == HOLDS_FUNCTION)
		scan_function(value, name);
	else if (holds_name(member))
		*name = intern_len(value, name_length(value));
	else
		return (member->holds == HOLDS_ADDRESS ? scan_hex(value, &number)
						       : scan_number(value, &number)) &&
		       event_set_number(event, member, number);
	return true;
}

/* "KEY=VALUE" for each member of the event's type. */
bool parse_members(struct text_context *context __unused, const char *fields, struct event *event)
{
	vec_for_each(member, &event_types[event->type].members) {
		const char *at = find_field(fields, member->key);

		while (at && *at != '=')
			at = find_field(strchr(at, ' '), member->key);
		if (!at || !parse_member(at + 1, member, event))
			return false;
	}
	return true;
}
