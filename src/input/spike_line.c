// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>

#include "spike_line.h"

#define DIGITS "0123456789"
#define LONGEST_SPIKE_NS (3600 * NS_PER_SEC)
/* A bare number is a time only if it is this close to the window. */
#define NEAR_ON_WALL_CLOCK_NS (366 * 86400 * NS_PER_SEC)
#define NEAR_ON_TRACE_CLOCK_NS (3600 * NS_PER_SEC)

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const struct {
	u64 ns;
	const char *const *names;
} units[] = {
	{ 1, WORDS("ns", "nsec", "nsecs", "nanos", "nanosecond", "nanoseconds") },
	{ NS_PER_US, WORDS("us", "\u00b5s", "\u03bcs", "usec", "usecs", "micros", "microsecond",
			   "microseconds") },
	{ NS_PER_MS, WORDS("ms", "msec", "msecs", "millis", "millisecond", "milliseconds") },
	{ NS_PER_SEC, WORDS("s", "sec", "secs", "second", "seconds") },
};

/* How the word before a number ranks it as the spike's length. Each is the start of a word. */
enum rank {
	RANK_NO_LENGTH,
	RANK_PLAIN,
	RANK_LATENCY
};

static const char *const *const latency_words =
	WORDS("lat", "delay", "spike", "took", "elapsed", "gap", "stall", "dur", "jitter", "rtt",
	      "slow", "miss", "hiccup", "pause", "outlier", "lag", "overr");
static const char *const *const limit_words =
	WORDS("thresh", "limit", "budget", "timeout", "deadline", "slo_", "sla", "target", "exceed",
	      "over", "above", "than", "avg", "mean", "median", "min", "p50", "p9", "interval",
	      "period", "every", "uptime", "expect", "allow", "last", "timestamp", "ts", "epoch");

static bool is_letter(char c)
{
	return isalpha((u8)c) || (u8)c >= 0x80;
}

static bool starts_word(const char *text, const char *at)
{
	return isalpha((u8)*at) &&
	       (at == text || !isalpha((u8)at[-1]) || (isupper((u8)*at) && islower((u8)at[-1])));
}

static bool has_word(const char *text, size_t len, const char *const *words)
{
	for (const char *at = text; at < text + len; at++)
		for (const char *const *word = starts_word(text, at) ? words : NULL; word && *word;
		     word++)
			if (tolower((u8)*at) == **word && !strncasecmp(at, *word, strlen(*word)))
				return true;
	return false;
}

bool speaks_of_a_spike(const char *text, size_t len)
{
	return has_word(text, len, latency_words) ||
	       has_word(text, len, WORDS("deadline", "exceed"));
}

static u64 unit_named(const char *name, size_t len)
{
	array_for_each(unit, units)
		for (const char *const *each = unit->names; len && *each; each++)
			if (!strncasecmp(name, *each, len) && !(*each)[len])
				return unit->ns;
	return 0;
}

/* What a number is called: "latency_us", "lateMicros", "delay (ms)", "late by". */
struct key {
	enum rank rank;
	u64 unit_ns; /* or 0 */
};

static struct key read_key(const char *text, size_t len)
{
	const char *end = text + len, *last;
	struct key key = { RANK_PLAIN, 0 };

	while (end > text && !is_letter(end[-1]))
		end--;
	for (last = end;
	     last > text && is_letter(last[-1]) && (last == end || !starts_word(text, last));)
		last--;
	key.unit_ns = unit_named(last, end - last);
	if (has_word(text, len, latency_words))
		key.rank = RANK_LATENCY;
	if (has_word(text, len, limit_words) && !has_word(text, len, WORDS("overr")))
		key.rank = RANK_NO_LENGTH;
	return key;
}

/* The word before the number; or two, if the nearer is as short as "by", "of" or "(us)". */
static struct key key_before(const char *after_last, const char *number)
{
	const char *start = number, *end;
	struct key key;

	while (start > after_last && !isalnum((u8)start[-1]) && !strchr(",;|", start[-1]))
		start--;
	end = start;
	for (int words = 0; words < 2 && (!words || end - start <= 3); words++) {
		while (start > after_last && strchr(" ([", start[-1]))
			start--;
		while (start > after_last &&
		       (is_letter(start[-1]) || isdigit((u8)start[-1]) || strchr("_.-", start[-1])))
			start--;
	}
	key = read_key(start, end - start);
	if (memchr(end, '>', number - end))
		key.rank = RANK_NO_LENGTH;
	return key;
}

struct number {
	double value, precision;
	const char *end;
	bool is_ambiguous; /* as 6,200 is */
};

/* Which characters may stand between a number's digits. */
struct marks {
	const char *thousands; /* if three digits follow */
	const char *decimal;
};

static struct number read_number(const char *start, struct marks marks)
{
	struct number number = { 0, 1, start, false };
	bool in_fraction = false;
	const char *at;

	for (at = start; *at; at++) {
		size_t following = isdigit((u8)*at) || in_fraction ? 0 : strspn(at + 1, DIGITS);

		if (isdigit((u8)*at)) {
			number.value = number.value * 10 + *at - '0';
			number.precision /= in_fraction ? 10 : 1;
		} else if (following == 3 && *start != '0' && strchr(marks.thousands, *at)) {
			number.is_ambiguous = at - start <= 3 && strchr(marks.decimal, *at);
		} else if (following && strchr(marks.decimal, *at)) {
			in_fraction = true;
			number.is_ambiguous = following == 3 && at - start <= 3 && *start != '0' &&
					      *at == '.' && !strchr(marks.thousands, ',') &&
					      strchr(marks.decimal, ',');
		} else {
			break;
		}
	}
	if (tolower((u8)*at) == 'e' && at[1] && strchr("+-", at[1]) && isdigit((u8)at[2]))
		number.precision *= exp10(strtol(at + 1, (char **)&at, 10));
	number.value *= number.precision;
	number.end = at;
	return number;
}

static bool set_length(struct spike_line *result, const struct number *number, u64 unit_ns)
{
	if (!(number->value * unit_ns <= LONGEST_SPIKE_NS) || number->value * unit_ns < 1)
		return false;
	result->length_ns = llround(number->value * unit_ns);
	result->length_precision_ns = MIN(number->precision * unit_ns, (double)NS_PER_SEC);
	result->ambiguous_mark = number->is_ambiguous;
	return true;
}

/* Semicolons are how a spreadsheet saves a table where the comma is the decimal mark. */
static void take_cell(struct spike_line *result, const char *at, const struct length_column *column)
{
	struct marks marks = { column->delimiter == ';' ? " '" : ", '", ".," };
	struct number number;
	bool quoted = false;

	for (int index = 0; *at && index < column->index; at++) {
		quoted ^= *at == '"';
		index += !quoted && *at == column->delimiter;
	}
	at += strspn(at, " ");
	if (*at == '"')
		at++;
	else if (column->delimiter == ',')
		marks = (struct marks){ " '", "." };
	number = read_number(at, marks);
	set_length(result, &number, column->unit_ns);
}

struct scan {
	struct spike_line *result;
	const char *line, *after_last;
	enum rank best;
};

static const char *take_length(struct scan *scan, const char *at)
{
	struct spike_line *result = scan->result;
	bool in_list = at > scan->line && at[-1] == ',';
	struct number number =
		read_number(at, in_list ? (struct marks){ "", "." } : (struct marks){ ",", ".," });
	const char *unit = number.end + (*number.end == ' '), *end = unit;
	struct key key = key_before(scan->after_last, at);
	u64 unit_ns;

	while (is_letter(*end))
		end++;
	unit_ns =
		*end == '=' || *end == '_' || isdigit((u8)*end) ? 0 : unit_named(unit, end - unit);
	if (!unit_ns)
		end = number.end;
	unit_ns = unit_ns ?: key.unit_ns;
	result->bare_number |= !unit_ns && (key.rank == RANK_LATENCY || (key.rank && !*end));
	result->several_lengths |= unit_ns && key.rank && key.rank == scan->best;
	if (key.rank > scan->best && set_length(result, &number, unit_ns))
		scan->best = key.rank;
	return end;
}

static u64 distance(u64 a, u64 b)
{
	return MAX(a, b) - MIN(a, b);
}

static bool is_a_time(const struct instant *instant, const struct evidence *evidence,
		      bool may_be_uptime)
{
	if (instant->kind != INSTANT_TRACE_CLOCK)
		return instant->precision_ns <= NS_PER_SEC;
	if (evidence->started_at &&
	    distance(instant->ns, evidence->started_at) < NEAR_ON_WALL_CLOCK_NS)
		return true;
	return may_be_uptime && evidence->measurement && instant->precision_ns <= NS_PER_MS &&
	       distance(instant->ns, evidence->measurement->clock_start) <
		       MIN(evidence->measurement->clock_start / 2, NEAR_ON_TRACE_CLOCK_NS) +
			       evidence->window_ns;
}

/* A collector puts its own time first, and that is coarser than the application's. */
static void take_time(struct spike_line *result, const struct instant *instant)
{
	if (result->has_time && MAX(instant->precision_ns, NS_PER_US) >= result->time.precision_ns)
		return;
	result->has_time = true;
	result->time = *instant;
}

void spike_line_read(struct spike_line *result, const char *line, const struct evidence *evidence,
		     const struct length_column *column)
{
	struct scan scan = { result, line, line, RANK_NO_LENGTH };

	*result = (struct spike_line){ .length_ns = UNMEASURED };
	for (const char *at = line, *end; *(at += strcspn(at, DIGITS)); at = end) {
		bool in_word = at > line && (is_letter(at[-1]) || at[-1] == '_');
		struct instant instant;

		end = instant_scan(&instant, line, at);
		if (end && is_a_time(&instant, evidence, !result->has_time && !is_letter(*end))) {
			take_time(result, &instant);
		} else if (in_word || column->delimiter) {
			end = at + strspn(at, DIGITS);
			continue;
		} else {
			end = take_length(&scan, at);
		}
		scan.after_last = end;
	}
	if (column->delimiter)
		take_cell(result, line, column);
	result->bare_number &= result->length_ns == UNMEASURED;
}

void spike_line_read_heading(struct length_column *column, const char *line)
{
	const char delimiter[] = { line[strcspn(line, ",;\t|")], '\0' };
	enum rank best = RANK_NO_LENGTH;

	for (int index = 0; *delimiter && *line; index++) {
		size_t len = strcspn(line, delimiter);
		struct key key = read_key(line, len);

		if (key.unit_ns && key.rank && key.rank >= best + (best == RANK_LATENCY)) {
			best = key.rank;
			*column = (struct length_column){ *delimiter, index, key.unit_ns };
		}
		line += len + !!line[len];
	}
}
