// SPDX-License-Identifier: GPL-2.0-only
/* gaps.tsv: four columns of integers. None may change, but more may follow them. */
#include <corenoise/base/table.h>

#include "members.h"

#define HEADER "# end_ns_after_last\tlost_ns\town_ns\tcause\n"
#define MAX_GAPS (16 * BIT(20))

void gaps_format(struct strbuf *out, const struct event_log *log,
		 const struct measurement *measurement)
{
	struct table places __cleanup(table_free) = { 0 };
	u64 last_end = 0;

	vec_for_each(cause, &measurement->causes)
		table_put(&places, (uintptr_t)*cause, cause);
	strbuf_puts(out, HEADER);
	vec_for_each(gap, &log->gaps) {
		struct cause **place = table_get(&places, (uintptr_t)gap->cause);
		u64 length = gap->end_ns - gap->start_ns;

		strbuf_printf(out, "%llu\t%llu\t%llu\t%td\n", gap->end_ns - last_end, gap->lost_ns,
			      length - MIN(gap->lost_ns, length),
			      place - measurement->causes.items);
		last_end = gap->end_ns;
	}
}

static bool parse_gap(char *line, struct event_log *log, const struct measurement *measurement)
{
	u64 end = log->gaps.len ? log->gaps.items[log->gaps.len - 1].end_ns : 0;
	u64 after, lost, own, cause, *columns[] = { &after, &lost, &own, &cause };

	array_for_each(column, columns)
		if (!line || !parse_u64(strsep(&line, "\t"), *column) || **column > LARGEST_FIGURE)
			return false;
	end += after;
	if (end > LARGEST_FIGURE || cause >= measurement->causes.len || log->gaps.len == MAX_GAPS)
		return false;
	*vec_push(&log->gaps) = (struct gap){ end - MIN(lost + own, end), end, lost,
					      measurement->causes.items[cause] };
	return true;
}

int gaps_parse(char *text, struct event_log *log, const struct measurement *measurement,
	       struct error *err)
{
	for (size_t number = 1; text; number++) {
		char *line = strsep(&text, "\n");

		if (*line && *line != '#' && !parse_gap(line, log, measurement))
			return fail(err, "line %zu is malformed, or one too many", number);
	}
	return 0;
}
