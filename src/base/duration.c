// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include <corenoise/base/duration.h>

#define LONGEST_NS (1e4 * 86400 * NS_PER_SEC)

static const struct {
	const char *name;
	u64 ns;
	bool printed;
} units[] = {
	{ "d", 86400 * NS_PER_SEC, false },
	{ "h", 3600 * NS_PER_SEC, true },
	{ "min", 60 * NS_PER_SEC, true },
	{ "m", 60 * NS_PER_SEC, false },
	{ "s", NS_PER_SEC, true },
	{ "ms", NS_PER_MS, true },
	{ "us", NS_PER_US, true },
	{ "\u00b5s", NS_PER_US, false },
	{ "ns", 1, false },
};

int parse_duration(const char *text, u64 *ns, struct error *err)
{
	const char *suffix = text + strspn(text, "0123456789.");
	char *end;
	long double number = strtold(text, &end);

	if (suffix == text || end != suffix)
		return fail(err, "'%s' is not a duration; write it like 500ms, 10s or 2h", text);
	if (!*suffix)
		return fail(err, "'%s' has no unit; write %ss, or use ns, us, ms, m or h", text,
			    text);
	suffix += *suffix == ' ';
	array_for_each(unit, units) {
		if (!streq(suffix, unit->name))
			continue;
		if (number * unit->ns > LONGEST_NS)
			return fail(err, "'%s' is too long a duration", text);
		*ns = roundl(number * unit->ns);
		return 0;
	}
	return fail(err, "'%s' has an unknown unit; use ns, us, ms, s, m or h", text);
}

struct label format_duration(u64 ns)
{
	array_for_each(unit, units) {
		double value = (double)ns / unit->ns;
		/* Up to two minutes, seconds read better. */
		double least = streq(unit->name, "min") ? 2 : 0.9995;

		if (unit->printed && value >= least)
			return label_printf("%.*f %s",
					    value < 9.995   ? 2
					    : value < 99.95 ? 1
							    : 0,
					    value, unit->name);
	}
	return ns ? label_printf("%llu ns", ns) : label_printf("0");
}

u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SEC + now.tv_nsec;
}
