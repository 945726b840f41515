// SPDX-License-Identifier: GPL-2.0-only
/* The times that people print beside a snapshot. A date within prose is not one of them. */
#include <ctype.h>

#include <corenoise/base/duration.h>
#include <corenoise/machine/paste.h>

#define DIGITS "0123456789"
#define EPOCH_DIGITS 10
#define MAX_SECONDS 1e10

static bool set_clock(struct stamp *stamp, enum stamp_clock clock, double whole, double fraction)
{
	if (whole < 0 || whole > MAX_SECONDS)
		return false;
	stamp->ns[clock] = (u64)whole * NS_PER_SEC + (u64)(fraction * 1e6 + 0.5) * NS_PER_US;
	return true;
}

static const char *read_fraction(const char *at, double *fraction)
{
	double place = 1;

	*fraction = 0;
	if ((*at != '.' && *at != ',') || !isdigit((u8)at[1]))
		return at;
	for (at++; isdigit((u8)*at); at++)
		*fraction += (*at - '0') * (place /= 10);
	return at;
}

/* "1798198692.25" from date +%s.%N, or "1234.56 4567.89" from /proc/uptime. */
static bool read_seconds(struct stamp *stamp, const char *line)
{
	size_t digits = strspn(line, DIGITS);
	double fraction, whole = strtoull(line, NULL, 10);
	const char *rest = read_fraction(line + digits, &fraction);

	if (digits == EPOCH_DIGITS && !*rest)
		return set_clock(stamp, STAMP_DATE, whole, fraction);
	if (!digits || rest != line + digits + strlen(".00") || *rest != ' ')
		return false;
	rest += strspn(rest, " ");
	return strchr(rest, '.') && !rest[strspn(rest, DIGITS ".\n")] &&
	       set_clock(stamp, STAMP_UPTIME, whole, fraction);
}

static bool read_date(struct stamp *stamp, const char *line)
{
	/* Both snapshots are in one zone, so it can be left out. */
	static const char *const formats[] = {
		"%a %b %d %I:%M:%S %p %Z %Y",
		"%a %b %d %T %Z %Y",
		"%a %b %d %T %Y",
		"%a %d %b %Y %I:%M:%S %p",
		"%a %d %b %Y %T",
		"%a %d %b %T %Z %Y",
		"%a, %d %b %Y %T",
		"%Y-%m-%dT%T",
		"%Y-%m-%d %T",
	};

	array_for_each(format, formats) {
		struct tm time = { 0 };
		const char *rest = strptime(line, *format, &time);
		double fraction;

		if (!rest)
			continue;
		rest = read_fraction(rest, &fraction);
		rest += strspn(rest, " ");
		if (!rest[strspn(rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZ+-:" DIGITS)])
			return set_clock(stamp, STAMP_DATE, timegm(&time), fraction);
	}
	return false;
}

/* "14:02:11", alone or as uptime starts its line. */
static bool read_time_of_day(struct stamp *stamp, const char *line)
{
	struct tm time = { 0 };
	const char *rest = strptime(line, "%T", &time);
	double fraction;

	if (!rest)
		return false;
	rest = read_fraction(rest, &fraction);
	return (!*rest || starts_with(rest + strspn(rest, " "), "up ")) &&
	       set_clock(stamp, STAMP_TIME_OF_DAY,
			 (time.tm_hour * 60 + time.tm_min) * 60 + time.tm_sec, fraction);
}

bool stamp_read(struct stamp *stamp, const char *line)
{
	/* "Every 2.0s: cat /proc/interrupts    host: Fri Dec 25 14:02:11 2026" */
	const size_t watch_date_len = strlen("Fri Dec 25 14:02:11 2026");

	if (starts_with(line, "Every ") && strlen(line) > watch_date_len)
		line += strlen(line) - watch_date_len;
	return read_seconds(stamp, line) || read_time_of_day(stamp, line) || read_date(stamp, line);
}

u64 stamp_interval(const struct stamp *from, const struct stamp *to)
{
	for (int clock = 0; clock < NR_STAMP_CLOCKS; clock++)
		if (from->ns[clock] && to->ns[clock] > from->ns[clock])
			return to->ns[clock] - from->ns[clock];
	return UNMEASURED;
}
