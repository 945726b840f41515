// SPDX-License-Identifier: GPL-2.0-only
/* Reading the time that goes with --at, or stands in a line of a log. */
#include <ctype.h>

#include "parts.h"

#define NS_PER_MINUTE (60 * NS_PER_SEC)
#define NS_PER_DAY ((s64)(86400 * NS_PER_SEC))
#define MAX_SECOND_DIGITS 10
#define LAST_YEAR 2200
#define DIGITS "0123456789"

/* Exactly this many digits, as a number up to "most". */
static bool take_number(const char **at, int digits, int most, int *number)
{
	*number = 0;
	for (int i = 0; i < digits; i++) {
		if (!isdigit((u8)(*at)[i]))
			return false;
		*number = *number * 10 + (*at)[i] - '0';
	}
	*at += digits;
	return *number <= most;
}

static bool take_char(const char **at, const char *choices)
{
	if (!**at || !strchr(choices, **at))
		return false;
	(*at)++;
	return true;
}

/* Adds ".833" to the instant, whose precision is that of the digit before it. */
static void take_fraction(const char **at, const char *marks, struct instant *instant)
{
	if (!**at || !isdigit((u8)(*at)[1]) || !take_char(at, marks))
		return;
	for (; isdigit((u8)(*at)[0]); (*at)++) {
		if (instant->precision_ns < 10)
			continue;
		instant->precision_ns /= 10;
		instant->ns += (**at - '0') * instant->precision_ns;
	}
}

/* Returns where it ends, which is where it would have begun if there is none. */
static const char *take_zone(const char *start, struct instant *instant)
{
	const char *at = start;
	bool is_apart = take_char(&at, " "), is_west = *at == '-';
	int hours = 0, minutes = 0;

	if (starts_with(at, "UTC") || starts_with(at, "GMT")) {
		at += 3;
	} else if (!take_char(&at, "Zz")) {
		if (!take_char(&at, "+-") || !take_number(&at, 2, 14, &hours))
			return start;
		if ((take_char(&at, ":") || isdigit((u8)*at) || is_apart) &&
		    !take_number(&at, 2, 59, &minutes))
			return start;
	}
	if (isalnum((u8)*at))
		return start;
	instant->has_zone = true;
	instant->utc_offset = (is_west ? -60 : 60) * (hours * 60 + minutes);
	return at;
}

static const char *scan_clock(const char *at, bool in_line, struct instant *instant)
{
	int hours, minutes, seconds;

	*instant = (struct instant){ INSTANT_TIME_OF_DAY, .precision_ns = NS_PER_MINUTE };
	if (!take_number(&at, at[0] && at[1] == ':' ? 1 : 2, 23, &hours) || !take_char(&at, ":") ||
	    !take_number(&at, 2, 59, &minutes))
		return NULL;
	instant->ns = (hours * 60 + minutes) * NS_PER_MINUTE;
	if (take_char(&at, ":")) {
		if (!take_number(&at, 2, 60, &seconds))
			return NULL;
		instant->ns += seconds * NS_PER_SEC;
		instant->precision_ns = NS_PER_SEC;
		/* After a comma, anything but thousandths is the next column. */
		take_fraction(&at, in_line && *at && strspn(at + 1, DIGITS) % 3 ? "." : ".,",
			      instant);
	}
	return take_zone(at, instant);
}

/* Gives the instant the date that ends just before its clock, and returns that date's length. */
static size_t add_date(struct instant *instant, const char *line, const char *clock)
{
	static const struct {
		const char *format, *joints;
		size_t len;
		bool has_year, is_utc;
	} dates[] = {
		{ "%Y-%m-%d", "Tt _-,", 10, true, false },
		{ "%Y/%m/%d", "T -", 10, true, false },
		{ "%Y.%m.%d", "TD ", 10, true, false },
		{ "%Y%m%d", "-", 8, true, true }, /* FIX */
		{ "%Y%m%d", "T ", 8, true, false },
		{ "%d/%b/%Y", ": ", 11, true, false },
		{ "%b %d", " ", 6, false, false }, /* syslog */
	};

	array_for_each(row, dates) {
		struct tm date = { 0 }, normal;
		char text[16] = "";
		const char *end;
		time_t midnight;

		if ((size_t)(clock - line) <= row->len || !strchr(row->joints, clock[-1]))
			continue;
		end = strptime(memcpy(text, clock - 1 - row->len, row->len), row->format, &date);
		if (!end || *end)
			continue;
		instant->month = date.tm_mon;
		instant->day = date.tm_mday;
		if (!row->has_year) {
			instant->kind = INSTANT_DAY_OF_YEAR;
			return row->len + 1;
		}
		normal = date;
		midnight = timegm(&normal);
		/* timegm() turns February 30 into a day of March. */
		if (midnight <= 0 || date.tm_year > LAST_YEAR - 1900 ||
		    normal.tm_mon != date.tm_mon)
			continue;
		instant->kind = INSTANT_DATE;
		instant->ns += midnight * NS_PER_SEC;
		instant->has_zone |= row->is_utc;
		return row->len + 1;
	}
	return 0;
}

/* "5123.456789", as a trace prints it; or a time since 1970, whose digits show its unit. */
static const char *scan_number(const char *at, struct instant *instant)
{
	static const u64 units[] = { [13] = NS_PER_MS, [16] = NS_PER_US, [19] = 1 };
	size_t digits = strspn(at, DIGITS);
	u64 unit = digits <= MAX_SECOND_DIGITS	? NS_PER_SEC
		   : digits < ARRAY_SIZE(units) ? units[digits]
						: 0;

	*instant = (struct instant){ INSTANT_TRACE_CLOCK, .precision_ns = unit };
	if (!digits || !unit)
		return NULL;
	instant->ns = strtoull(at, NULL, 10) * unit;
	at += digits;
	take_fraction(&at, ".", instant);
	return at;
}

const char *instant_scan(struct instant *instant, const char *line, const char *at)
{
	const char *end = scan_clock(at, true, instant);

	if (!end)
		return scan_number(at, instant);
	add_date(instant, line, at);
	return end;
}

static int parse_offset(const char *text, struct instant *instant, struct error *err)
{
	char *last_digit __autofree = xstrdup(text);
	size_t len = strspn(text, "0123456789.");
	int failed;

	if (parse_duration(text, &instant->ns, err))
		return -1;
	/* "6.83s" is as precise as "0.01s" is long. */
	for (size_t i = 0; i < len; i++)
		if (last_digit[i] != '.')
			last_digit[i] = i + 1 == len - (text[len - 1] == '.') ? '1' : '0';
	failed = parse_duration(last_digit, &instant->precision_ns, err);
	instant->precision_ns = instant->precision_ns ?: 1;
	return failed;
}

int instant_parse(struct instant *instant, const char *text, struct error *err)
{
	const char *end;

	*instant = (struct instant){ .kind = INSTANT_OFFSET };
	if (*text == '+')
		return parse_offset(text + 1, instant, err);
	for (const char *at = text; *at; at++)
		if ((end = scan_clock(at, false, instant)) && !*end &&
		    add_date(instant, text, at) == (size_t)(at - text))
			return 0;
	end = scan_number(text, instant);
	if (end && (!*end || streq(end, ":")))
		return 0;
	return fail(err,
		    "'%s' is not a time; write it like 14:02:11.833, 2026-12-25T14:02:11.833Z, "
		    "+6.833s or a trace's 5123.456789",
		    text);
}

/* The last digit may have been cut off or rounded. */
struct time_range instant_range(const struct instant *instant)
{
	return (struct time_range){ instant->ns - MIN(instant->ns, instant->precision_ns / 2),
				    instant->ns + instant->precision_ns };
}

/* The day on which it falls in the window, else the one on which it comes closest. */
static int locate_time_of_day(const struct instant *instant, s64 start, s64 window, s64 *offset_ns,
			      struct error *err)
{
	s64 slack = instant->precision_ns;
	s64 first =
		((s64)instant->ns + slack - start % NS_PER_DAY + NS_PER_DAY) % NS_PER_DAY - slack;

	if (first + NS_PER_DAY <= window)
		return fail(err,
			    "the recording passes that time more than once; add the date, as in "
			    "2026-12-25T14:02:11.833");
	*offset_ns = first - window > NS_PER_DAY - first ? first - NS_PER_DAY : first;
	return 0;
}

/* In the year that brings it closest. */
static s64 locate_day_of_year(const struct instant *instant, s64 start)
{
	time_t seconds = start / NS_PER_SEC;
	struct tm date;

	gmtime_r(&seconds, &date);
	date = (struct tm){ .tm_year = date.tm_year + (date.tm_mon - instant->month) / 7,
			    .tm_mon = instant->month,
			    .tm_mday = instant->day };
	return timegm(&date) * NS_PER_SEC + instant->ns - start;
}

/* An application may log seconds since 1970, which no uptime comes near. */
bool instant_is_unix_time(const struct instant *instant, const struct evidence *evidence)
{
	return evidence->started_at && instant->ns / 2 > evidence->started_at / 4;
}

int instant_locate(const struct instant *instant, const struct evidence *evidence, s64 *offset_ns,
		   struct error *err)
{
	s64 zone = instant->has_zone ? instant->utc_offset : evidence->utc_offset;
	s64 start = evidence->started_at + zone * NS_PER_SEC;
	const struct measurement *measurement = evidence->measurement;

	*offset_ns = instant->ns;
	if (instant->kind == INSTANT_OFFSET || !measurement)
		return 0;
	if (instant->kind == INSTANT_TRACE_CLOCK) {
		*offset_ns = instant->ns - (instant_is_unix_time(instant, evidence)
						    ? evidence->started_at
						    : measurement->clock_start);
		return 0;
	}
	if (!evidence->started_at)
		return fail(
			err,
			"this input has no wall-clock time; give its own timestamp, like %s, or an "
			"offset from its start, like +0.5s",
			format_instant(evidence, 0, 6).text);
	if (instant->kind == INSTANT_TIME_OF_DAY)
		return locate_time_of_day(instant, start, measurement->window_ns, offset_ns, err);
	*offset_ns = instant->kind == INSTANT_DATE ? (s64)(instant->ns - start)
						   : locate_day_of_year(instant, start);
	return 0;
}

struct label format_zone(int utc_offset)
{
	int minutes = abs(utc_offset) / 60;

	return label_printf("UTC%c%02d:%02d", utc_offset < 0 ? '-' : '+', minutes / 60,
			    minutes % 60);
}

struct label format_instant(const struct evidence *evidence, s64 offset_ns, int decimals)
{
	u64 ns = offset_ns, seconds;
	struct label fraction;

	if (evidence->started_at)
		ns += evidence->started_at + evidence->utc_offset * NS_PER_SEC;
	else if (evidence->measurement)
		ns += evidence->measurement->clock_start;
	seconds = ns / NS_PER_SEC;
	fraction = label_printf(".%09llu", ns % NS_PER_SEC);
	fraction.text[decimals ? decimals + 1 : 0] = '\0';
	if (!evidence->started_at)
		return label_printf("%llu%s", seconds, fraction.text);
	return label_printf("%02llu:%02llu:%02llu%s", seconds / 3600 % 24, seconds / 60 % 60,
			    seconds % 60, fraction.text);
}
