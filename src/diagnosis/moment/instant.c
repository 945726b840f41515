// SPDX-License-Identifier: GPL-2.0-only
/* Reading the time that goes with --at. */
#include <ctype.h>

#include "parts.h"

#define NS_PER_MINUTE (60 * NS_PER_SEC)
#define NS_PER_DAY ((s64)(86400 * NS_PER_SEC))
#define MAX_SECOND_DIGITS 10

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
static bool take_fraction(const char **at, struct instant *instant)
{
	if (!take_char(at, ".,"))
		return true;
	if (!isdigit((u8)(*at)[0]))
		return false;
	for (; isdigit((u8)(*at)[0]); (*at)++) {
		if (instant->precision_ns < 10)
			continue;
		instant->precision_ns /= 10;
		instant->ns += (**at - '0') * instant->precision_ns;
	}
	return true;
}

static bool take_zone(const char **at, struct instant *instant)
{
	int hours, minutes = 0, sign;

	take_char(at, " ");
	instant->has_zone = **at;
	if (streq(*at, "UTC"))
		*at += 3;
	if (!**at || take_char(at, "Zz"))
		return true;
	sign = **at == '-' ? -1 : 1;
	if (!take_char(at, "+-") || !take_number(at, 2, 14, &hours))
		return false;
	if ((take_char(at, ":") || **at) && !take_number(at, 2, 59, &minutes))
		return false;
	instant->utc_offset = sign * (hours * 60 + minutes) * 60;
	return true;
}

static bool parse_clock(const char *at, struct instant *instant)
{
	int hours, minutes, seconds;

	if (!take_number(&at, at[0] && at[1] == ':' ? 1 : 2, 23, &hours) || !take_char(&at, ":") ||
	    !take_number(&at, 2, 59, &minutes))
		return false;
	instant->ns += (hours * 60 + minutes) * NS_PER_MINUTE;
	instant->precision_ns = NS_PER_MINUTE;
	if (take_char(&at, ":")) {
		if (!take_number(&at, 2, 60, &seconds))
			return false;
		instant->ns += seconds * NS_PER_SEC;
		instant->precision_ns = NS_PER_SEC;
		if (!take_fraction(&at, instant))
			return false;
	}
	return take_zone(&at, instant) && !*at;
}

static bool parse_date(const char *at, struct instant *instant)
{
	struct tm date = { 0 };
	int year, month, day;
	time_t midnight;

	if (!take_number(&at, 4, 2200, &year) || !take_char(&at, "-") ||
	    !take_number(&at, 2, 12, &month) || !take_char(&at, "-") ||
	    !take_number(&at, 2, 31, &day) || !take_char(&at, "Tt "))
		return false;
	date.tm_year = year - 1900;
	date.tm_mon = month - 1;
	date.tm_mday = day;
	midnight = timegm(&date);
	instant->ns = midnight * NS_PER_SEC;
	/* timegm() turns February 30 into a day of March. */
	return midnight > 0 && date.tm_mon == month - 1 && parse_clock(at, instant);
}

/* "5123.456789", as a trace prints it, with or without its colon. */
static bool parse_seconds(const char *at, struct instant *instant)
{
	size_t digits = strspn(at, "0123456789");

	if (!digits || digits > MAX_SECOND_DIGITS)
		return false;
	instant->ns = strtoull(at, NULL, 10) * NS_PER_SEC;
	instant->precision_ns = NS_PER_SEC;
	at += digits;
	return take_fraction(&at, instant) && (!*at || streq(at, ":"));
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
	*instant = (struct instant){ .kind = INSTANT_OFFSET };
	if (*text == '+')
		return parse_offset(text + 1, instant, err);
	*instant = (struct instant){ .kind = INSTANT_DATE };
	if (parse_date(text, instant))
		return 0;
	*instant = (struct instant){ .kind = INSTANT_TIME_OF_DAY };
	if (parse_clock(text, instant))
		return 0;
	*instant = (struct instant){ .kind = INSTANT_TRACE_CLOCK };
	if (parse_seconds(text, instant))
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
		/* An application may log seconds since 1970, which no uptime comes near. */
		bool is_unix_time =
			evidence->started_at && instant->ns / 2 > evidence->started_at / 4;

		*offset_ns = instant->ns -
			     (is_unix_time ? evidence->started_at : measurement->clock_start);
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
	*offset_ns = instant->ns - start;
	return 0;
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
