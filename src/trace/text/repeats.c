// SPDX-License-Identifier: GPL-2.0-only
/*
 * Most lines of a long trace repeat a recent one in all but the fraction of its second. Such a line
 * gives that one's event again, and is neither tidied nor parsed.
 */
#include "reader.h"

#define KEPT_LINES 2048
#define MICRO_DIGITS 6
#define NANO_DIGITS 9

/* Their parsers go by the line alone, and note nothing for later lines. */
#define REPEATABLE_TYPES                                                                  \
	(BIT(EVENT_SWITCH) | BIT(EVENT_WAKING) | BIT(EVENT_WAKEUP) | BIT(EVENT_MIGRATE) | \
	 BIT(EVENT_HARD_ENTRY) | BIT(EVENT_HARD_EXIT) | BIT(EVENT_SOFTIRQ_RAISE) |        \
	 BIT(EVENT_SOFTIRQ_ENTRY) | BIT(EVENT_SOFTIRQ_EXIT) | BIT(EVENT_IDLE) |           \
	 BIT(EVENT_TICK_STOP) | BIT(EVENT_TLB_FLUSH))

typedef u64 block __attribute__((vector_size(16)));

struct kept_line {
	struct event event; /* at the start of its second */
	u8 len;
	char text[247];
};

/* A line around the fraction, which ends at the colon. */
struct split_line {
	size_t head_len, colon;
	u64 ns;
	u64 slot;
};

/* Takes a block or more. It is weak, as a collision costs only a parse. */
static inline block mix_blocks(block sum, const char *text, size_t len)
{
	const char *last = text + len - sizeof(block);
	block next;

	for (; text < last; text += sizeof(block)) {
		memcpy(&next, text, sizeof(next));
		sum += (sum << 3) ^ next;
	}
	memcpy(&next, last, sizeof(next));
	return sum + ((sum << 3) ^ next);
}

static inline bool read_fraction(const char *colon, int digits, u64 *ns)
{
	u32 sum = 0;

	if (colon[-digits - 1] != '.')
		return false;
#pragma GCC unroll 9
	for (int i = -digits; i; i++) {
		if (!is_digit(colon[i]))
			return false;
		sum = sum * 10 + (colon[i] - '0');
	}
	*ns = digits == MICRO_DIGITS ? sum * NS_PER_US : sum;
	return true;
}

static inline bool split(const char *line, size_t len, struct split_line *parts)
{
	const size_t least_head = sizeof(block) + NANO_DIGITS;
	const char *colon = line + least_head, *end = line + len - sizeof(block);
	block sum = { 0 };

	if (len <= least_head + sizeof(block) || len > sizeof(((struct kept_line *)0)->text))
		return false;
	for (; (colon = memchr(colon, ':', end - colon)); colon++) {
		parts->colon = colon - line;
		if (read_fraction(colon, MICRO_DIGITS, &parts->ns))
			parts->head_len = parts->colon - MICRO_DIGITS;
		else if (read_fraction(colon, NANO_DIGITS, &parts->ns))
			parts->head_len = parts->colon - NANO_DIGITS;
		else
			continue;
		sum = mix_blocks(mix_blocks(sum, line, parts->head_len), colon, len - parts->colon);
		parts->slot = hash_u64(hash_u64(hash_u64(sum[0]) ^ sum[1])) % KEPT_LINES;
		return true;
	}
	return false;
}

void text_trace_keep_line(struct text_trace *trace, const char *line, size_t len)
{
	struct split_line parts;
	struct kept_line *kept;

	if (!trace->whole_body || !(BIT(trace->pending.type) & REPEATABLE_TYPES) ||
	    !split(line, len, &parts) || trace->whole_body != skip_spaces(line + parts.colon + 1))
		return;
	trace->kept_lines = trace->kept_lines ?: xcalloc(KEPT_LINES, sizeof(*kept));
	kept = &trace->kept_lines[parts.slot];
	kept->event = trace->pending;
	kept->event.time -= parts.ns;
	kept->len = len;
	memcpy(kept->text, line, len);
}

bool text_trace_repeat(struct text_trace *trace, const char *line, size_t len)
{
	const struct kept_line *kept;
	struct split_line parts;

	if (!trace->kept_lines || trace->is_wrapped || !split(line, len, &parts))
		return false;
	kept = &trace->kept_lines[parts.slot];
	if (kept->len != len || memcmp(kept->text, line, parts.head_len) != 0 ||
	    memcmp(kept->text + parts.colon, line + parts.colon, len - parts.colon) != 0)
		return false;
	repeat_event(trace, &kept->event, kept->event.time + parts.ns);
	return true;
}
