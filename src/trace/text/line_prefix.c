// SPDX-License-Identifier: GPL-2.0-only
/*
 * The start of an event line. A task's name may hold anything, so this finds the colon after the
 * timestamp and reads leftwards, which also serves every layout at once:
 *
 *	COMM-TID [CPU] 12.000345:			trace-cmd, and ftrace without irq-info
 *	COMM-TID (PID) [CPU] d.h. 12.000345:		ftrace; the PID is optional
 *	COMM-TID 3d.h. 12000345us+:			ftrace's latency format
 *	COMM-TID 3d.h. 12.000345:			trace-cmd report -l
 *	COMM PID/TID [CPU] 12.000345:			perf script; the PID is optional
 */
#include <corenoise/base/duration.h>

#include "events.h"

#define MOST_DIGITS 18
#define FEWEST_FLAGS 3
#define MOST_FLAGS 8
#define SHORT_COMM_LEN 8
#define MAX_TID (1 << 22)
/* Past any date, and far from overflow. */
#define MAX_SECONDS (1ULL << 32)

/* What is still unread lies between the two. */
struct leftwards {
	const char *line, *at;
};

static inline char previous(const struct leftwards *text)
{
	return text->at > text->line ? text->at[-1] : '\0';
}

static inline bool back_char(struct leftwards *text, char c)
{
	bool found = previous(text) == c;

	text->at -= found;
	return found;
}

static inline bool back_spaces(struct leftwards *text)
{
	const char *from = text->at;

	while (previous(text) == ' ')
		text->at--;
	return text->at < from;
}

/* Returns the number of digits. */
static inline int back_number(struct leftwards *text, u64 *value)
{
	u64 sum = 0, place = 1;
	int digits = 0;

	for (; is_digit(previous(text)) && digits < MOST_DIGITS; digits++, place *= 10)
		sum += (*--text->at - '0') * place;
	*value = sum;
	return digits;
}

static inline bool back_time(struct leftwards *text, u64 *ns, bool *timed)
{
	u64 low, seconds;
	int digits = back_number(text, &low);

	*timed = true;
	if (!digits) {
		/* One character marks the delay, unless it is a space that someone squeezed. */
		text->at -= previous(text) && previous(text) != 's';
		if (!back_char(text, 's') || !back_char(text, 'u') || !back_number(text, &low))
			return false;
		*ns = low * NS_PER_US;
		return low < MAX_SECONDS * 1000000;
	}
	if (!back_char(text, '.')) {
		*timed = false;
		return true;
	}
	if ((digits != 6 && digits != 9) || !back_number(text, &seconds))
		return false;
	*ns = seconds * NS_PER_SEC + (digits == 6 ? low * NS_PER_US : low);
	return seconds < MAX_SECONDS;
}

/* The columns vary with the kernel, but their letters do not overlap after the second. */
static u8 flags_from_text(const char *flags, const char *end)
{
	u8 bits = FLAG_KNOWN | (flags[1] == '.' ? 0 : FLAG_NEED_RESCHED);

	for (const char *at = flags + 2; at < end; at++) {
		if (*at == '.')
			continue;
		if (*at == 'h' || *at == 'H' || *at == 'z' || *at == 'Z')
			bits |= FLAG_HARDIRQ;
		if (*at == 's' || *at == 'H')
			bits |= FLAG_SOFTIRQ;
		if (*at == 'l' || *at == 'L')
			bits |= FLAG_NEED_RESCHED;
	}
	return bits;
}

/* The function tracer can add one to the depth of preemption itself. PREEMPT_RT adds a column. */
void parse_flags(struct line_head *head, const char *flags, const char *end)
{
	const char *depth = flags + (end - flags > 5 ? 4 : 3);

	head->flags = flags_from_text(flags, end);
	head->irqs_off = *flags == 'd' || *flags == 'D';
	head->preempt_off = depth < end && *depth != '.' && *depth != '1';
}

static inline bool back_cpu_and_flags(struct leftwards *text, struct line_head *head, bool *joined)
{
	const char *end = text->at, *flags;
	u64 cpu;

	while (previous(text) && previous(text) != ' ' && previous(text) != ']')
		text->at--;
	for (flags = text->at; flags < end && is_digit(*flags);)
		flags++;
	*joined = flags > text->at;
	if (text->at < end) {
		if (end - flags < FEWEST_FLAGS || end - flags > MOST_FLAGS ||
		    !(*flags == '.' || *flags == 'd' || strchr("DbX", *flags)))
			return false;
		parse_flags(head, flags, end);
	}
	if (*joined) {
		text->at = flags;
		back_number(text, &cpu);
	} else {
		back_spaces(text);
		if (!back_char(text, ']') || !back_number(text, &cpu) || !back_char(text, '['))
			return false;
	}
	head->cpu = cpu;
	return cpu < MAX_CPUS;
}

static inline bool back_ids(struct leftwards *text, struct line_head *head)
{
	u64 tid, pid = 0;

	if (back_char(text, ')')) {
		back_number(text, &pid);
		while (back_char(text, '-') || back_char(text, ' '))
			;
		if (!back_char(text, '('))
			return false;
		back_spaces(text);
	}
	if (!back_number(text, &tid) || tid > MAX_TID)
		return false;
	head->task.tid = tid;
	if (back_char(text, '-')) {
		/* perf knows nothing of a thread that has gone: ":-1 -1". */
		if (tid == 1 && (previous(text) == ' ' || previous(text) == '/'))
			head->task.tid = NO_TID;
	} else if ((back_char(text, '/') && !back_number(text, &pid)) ||
		   (!back_spaces(text) && previous(text))) {
		return false;
	}
	head->pid = pid <= MAX_TID ? pid : 0;
	return true;
}

/* Leaves out what stands before the name: trace-cmd's "INSTANCE: ", or the kernel log's time. */
static const char *comm_start(const char *line, const char *end)
{
	for (const char *at = end - 1; at > line; at--)
		if (*at == ' ' && (at[-1] == ':' || at[-1] == ']' || at[-1] == ' '))
			return at + 1;
	return line;
}

static void take_comm(const struct leftwards *text, struct event_task *task)
{
	const char *comm;

	if (task->tid <= IDLE_TID || !previous(text))
		return;
	comm = comm_start(text->line, text->at);
	/* For a name that they do not know, tools print <...>, <123> or :123. */
	if ((*comm == '<' && previous(text) == '>') || (*comm == ':' && is_digit(comm[1])))
		return;
	memcpy(task->comm, comm, MIN(text->at - comm, (ptrdiff_t)COMM_LEN - 1));
}

static bool parse_head(struct leftwards text, struct line_head *head)
{
	bool joined;

	*head = (struct line_head){ 0 };
	if (!back_cpu_and_flags(&text, head, &joined))
		return false;
	back_spaces(&text);
	if (!back_ids(&text, head))
		return false;
	take_comm(&text, &head->task);
	head->short_comm = joined && strlen(head->task.comm) == SHORT_COMM_LEN;
	return true;
}

/* A few tasks on a few CPUs start nearly all lines, so most heads have been seen before. */
static const struct line_head *find_head(struct head_cache *cache, struct leftwards text)
{
	size_t len = text.at - text.line;
	struct line_head *head = &cache->heads[hash_bytes(text.line, len) % CACHED_HEADS];

	if (likely(len && head->len == len && !memcmp(head->text, text.line, len)))
		return head;
	if (!parse_head(text, head))
		return NULL;
	head->len = len <= sizeof(head->text) ? len : 0;
	memcpy(head->text, text.line, head->len);
	return head;
}

const struct line_head *parse_line_head(struct head_cache *cache, const char *line, const char *end)
{
	struct leftwards text = { line, end };

	back_char(&text, ' ');
	back_char(&text, ':');
	back_spaces(&text);
	return find_head(cache, text);
}

bool parse_line_start(struct head_cache *cache, const char *line, size_t len,
		      struct line_start *start)
{
	const char *end = line + MIN(len, (size_t)LONGEST_START);

	for (const char *colon = line; (colon = memchr(colon, ':', end - colon)); colon++) {
		struct leftwards text = { line, colon };

		if ((colon[1] != ' ' && colon[1]) || !back_time(&text, &start->time, &start->timed))
			continue;
		back_spaces(&text);
		start->head = find_head(cache, text);
		start->body = skip_spaces(colon + 1);
		if (start->head)
			return true;
	}
	return false;
}
