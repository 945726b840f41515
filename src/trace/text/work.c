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

static bool parse_work(struct text_context *context __unused, const char *at, struct event *event)
{
	return scan_work(at, event);
}

/* Old kernels give NR_CPUS for an unbound pool, and the text does not say what that is. */
static bool is_unbound(const struct text_context *context, s32 requested, s32 cpu)
{
	return cpu < 0 || cpu >= MAX_CPUS ||
	       (cpu == requested && cpu % 64 == 0 && cpu >= context->nr_cpus);
}

static bool parse_work_queue(struct text_context *context, const char *at, struct event *event)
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
static bool parse_block(struct text_context *context __unused, const char *fields,
			struct event *event)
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

static bool parse_idle(struct text_context *context __unused, const char *at, struct event *event)
{
	return scan_int(scan_text(at, "state="), &event->idle.state);
}

/* perf's own record: "PERF_RECORD_LOST lost 12" */
static bool parse_lost(struct text_context *context __unused, const char *at, struct event *event)
{
	event->task = (struct event_task){ .tid = NO_TID };
	scan_number(skip_spaces(find_field(at, "lost")), &event->lost.count);
	return true;
}

const struct text_event text_work_events[] = {
	{ "workqueue_queue_work", EVENT_WORK_QUEUE, parse_work_queue },
	{ "workqueue_execute_start", EVENT_WORK_START, parse_work },
	{ "workqueue_execute_end", EVENT_WORK_END, parse_work },
	{ "block_bio_queue", EVENT_BLOCK_QUEUE, parse_block },
	{ "block_rq_issue", EVENT_BLOCK_ISSUE, parse_block },
	{ "block_rq_complete", EVENT_BLOCK_COMPLETE, parse_block },
	{ "cpu_idle", EVENT_IDLE, parse_idle },
	{ "page_fault_user", EVENT_PAGE_FAULT, NULL },
	{ "kernel_stack", EVENT_STACK, NULL },
	{ "<stack", EVENT_STACK, NULL },
	{ "PERF_RECORD_LOST", EVENT_LOST, parse_lost },
	{ 0 },
};
