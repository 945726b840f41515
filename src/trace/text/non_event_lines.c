// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a text trace that are not events: headers, losses, frames, damage and prose. */
#include <corenoise/base/duration.h>
#include <corenoise/base/names.h>
#include <corenoise/machine/markup.h>

#include "reader.h"
#include "trace/event_names.h"

/* "CPU:1 [LOST 702 EVENTS]" or "CPU:1 [702 EVENTS DROPPED]"; the number is optional. */
static bool take_lost_line(struct text_trace *trace, const char *line)
{
	u64 cpu, count;
	const char *at = scan_word(scan_number(find_field(line, "CPU:"), &cpu), "[");

	at = skip_spaces(scan_text(at, "LOST") ?: at);
	if (!scan_word(scan_number(at, &count) ?: at, "EVENTS") || cpu >= MAX_CPUS)
		return false;
	text_trace_finish(trace);
	trace->lost = (struct event){
		.type = EVENT_LOST, .cpu = cpu, .task.tid = NO_TID, .lost.count = count
	};
	trace->has_lost = trace->tally.has_header = true;
	return true;
}

/* "# latency: 1530 us, #7/7, CPU#2 | ...". A trace of events in that format says 0 us. */
static void take_stated_latency(struct text_trace *trace, const char *header)
{
	u64 us, cpu;
	const char *at = scan_number(skip_spaces(scan_word(header, "latency:")), &us);

	if (scan_number(find_field(at, "CPU#"), &cpu) && us && us <= UINT32_MAX && cpu < MAX_CPUS)
		trace->stated = (struct event){ .type = EVENT_STATED_LATENCY,
						.cpu = cpu,
						.flags = FLAG_SYNTHETIC,
						.task.tid = NO_TID,
						.span.duration = us * NS_PER_US };
}

static bool take_header_line(struct text_trace *trace, const char *line)
{
	const char *at = scan_word(line, "#"), *counts = find_field(at, "entries-in-buffer/");
	u64 kept, written, cpus;

	take_stated_latency(trace, at);
	if (scan_number(find_field(at, "#P:") ?: scan_text(line, "cpus="), &cpus))
		trace->context.nr_cpus = MIN(cpus, (u64)MAX_CPUS);
	else if (!scan_word(at, "tracer:"))
		return at;
	counts = counts ? skip_spaces(strchr(counts, ' ')) : find_field(at, "#");
	if (scan_number(scan_text(scan_number(counts, &kept), "/"), &written) && written > kept)
		trace->tally.overwritten = written - kept;
	trace->tally.has_header = true;
	return true;
}

static bool take_frame(struct text_trace *trace, const char *line)
{
	const char *at = skip_spaces(scan_text(line, "=>")), *function;

	if (at && trace->has_pending && trace->pending.type == EVENT_STACK && !trace->stack_full) {
		scan_function(at, &function);
		trace->stack_full = !stack_add_frame(&trace->stack, function);
	}
	return at;
}

/* perf puts "ADDRESS FUNCTION (FILE)" under each event that has a call chain. */
static bool is_perf_frame(const char *line)
{
	u64 address;

	return scan_text(scan_hex(line, &address), " ") && ends_with(line, ")");
}

/* Mailers wrap long lines at a space. */
static bool take_wrapped_tail(struct text_trace *trace, const char *line)
{
	if (!trace->unparsed || trace->fields.len > NAME_MAX_LEN)
		return false;
	strbuf_separate(&trace->fields, " ");
	strbuf_puts(&trace->fields, line);
	if (text_parse_fields(trace, trace->unparsed, trace->fields.text))
		trace->unparsed = NULL;
	return !trace->unparsed;
}

/* It has a CPU column, or a known event's name before fields. */
static bool take_damaged_event(struct text_trace *trace, const char *line)
{
	u64 cpu;

	for (const char *word = line; word && word - line < LONGEST_START;
	     word = skip_spaces(strchr(word, ' '))) {
		const char *fields, *end = scan_text(scan_number(scan_text(word, "["), &cpu), "]");

		if (end && end - word == sizeof("[000]") - 1 && word > line) {
			text_note_damage(trace, cpu);
			return true;
		}
		if (text_find_event(trace, word, &fields) &&
		    scan_text(fields + strcspn(fields, "= "), "=")) {
			text_note_damage(trace, MAX_CPUS);
			return true;
		}
	}
	return false;
}

void text_take_other_line(struct text_trace *trace, const char *line)
{
	if (!*line || take_frame(trace, line) || is_perf_frame(line) ||
	    take_lost_line(trace, line) || take_header_line(trace, line) ||
	    take_wrapped_tail(trace, line) || take_damaged_event(trace, line) ||
	    !trace->has_pending)
		return;
	if (markup_is_elision(line))
		trace->since_event.elisions++;
	else
		trace->since_event.other_lines++;
}
