// SPDX-License-Identifier: GPL-2.0-only
/* The tables and histograms of rtla timerlat, osnoise and hwnoise. */
#include "summary.h"

#define MOST_FIGURES 16

/* The columns after the period, in osnoise's table. hwnoise's ends with the NMIs. */
enum {
	RUNTIME,
	NOISE,
	AVAILABLE,
	MAX_NOISE,
	MAX_SINGLE,
	FIRST_COUNT
};

static const enum source_kind counted[] = { SOURCE_HARDWARE, SOURCE_NMI, SOURCE_IRQ, SOURCE_SOFTIRQ,
					    SOURCE_THREAD };

/* Each of timerlat's groups is cur, min, avg and max: for the IRQ, the thread, and its return. */
enum {
	AVERAGE = 2,
	MAXIMUM,
	GROUP
};

static bool read_heading(struct summary *summary, const char *line)
{
	static const struct {
		const char *words;
		enum witness witness;
		u64 unit_ns;
	} headings[] = {
		{ "Timer Latency (us)", WITNESS_TIMERLAT, NS_PER_US },
		{ "Timer Latency (ns)", WITNESS_TIMERLAT, 1 },
		{ "RTLA timerlat histogram", WITNESS_TIMERLAT, NS_PER_US },
		{ "RTLA osnoise histogram", WITNESS_OSNOISE, NS_PER_US },
		{ "Softirq      Thread", WITNESS_OSNOISE, 0 },
		{ "Max Single", WITNESS_HWNOISE, 0 },
		{ "time is in us", .unit_ns = NS_PER_US },
		{ "time is in ns", .unit_ns = 1 },
		{ "Time unit is nanoseconds", .unit_ns = 1 },
	};
	u64 days, hours, minutes, seconds;
	const char *at = scan_figure(scan_figure(strpbrk(line, "0123456789"), 1, &days), 1, &hours);

	array_for_each(heading, headings) {
		if (!contains(line, heading->words))
			continue;
		summary->rtla.witness = heading->witness ?: summary->rtla.witness;
		if (heading->witness == WITNESS_HWNOISE && contains(line, "Thread"))
			summary->rtla.witness = WITNESS_OSNOISE;
		summary->rtla.unit_ns = heading->unit_ns ?: summary->rtla.unit_ns ?: NS_PER_US;
		/* "0 00:02:10" */
		if (at && *at == ':' && (at = scan_figure(at + 1, 1, &minutes)) && *at == ':' &&
		    scan_figure(at + 1, 1, &seconds) && (days | hours | minutes | seconds) < 1024)
			summary->rtla.window_ns =
				(((days * 24 + hours) * 60 + minutes) * 60 + seconds) * NS_PER_SEC;
		return true;
	}
	return false;
}

static struct statement about_cpu(const struct summary *summary, u64 cpu)
{
	return statement_of(summary->rtla.witness, BY_UNKNOWN, MIN(cpu, (u64)MAX_CPUS));
}

static bool take_timerlat_row(struct summary *summary, u64 cpu, u64 period, const u64 *figures,
			      size_t count)
{
	const u64 *last = figures + count - GROUP;
	struct statement *statement;

	if (!count || count % GROUP)
		return false;
	statement = summary_restate(summary, about_cpu(summary, cpu),
				    (struct progress){ .samples = period });
	statement->window_ns = summary->rtla.window_ns ?: UNMEASURED;
	statement->irq_ns = figures[MAXIMUM];
	statement->usual_ns = last[AVERAGE];
	statement->max_ns = MAX(last[MAXIMUM], figures[MAXIMUM]);
	return true;
}

static bool take_noise_row(struct summary *summary, u64 cpu, u64 period, const u64 *figures,
			   size_t count)
{
	size_t kinds = summary->rtla.witness == WITNESS_HWNOISE ? 2 : ARRAY_SIZE(counted);
	struct statement *statement;

	if (count != FIRST_COUNT + kinds)
		return false;
	statement = summary_restate(summary, about_cpu(summary, cpu),
				    (struct progress){ .samples = period });
	statement->window_ns = figures[RUNTIME];
	statement->total_ns = figures[NOISE];
	statement->max_ns = figures[MAX_SINGLE];
	statement->count = statement->absent = 0;
	for (size_t i = 0; i < kinds; i++) {
		/* Softirqs and threads come on the back of an interrupt, so they are not further
		 * gaps. */
		if (counted[i] < SOURCE_SOFTIRQ || counted[i] == SOURCE_HARDWARE)
			statement->count += figures[FIRST_COUNT + i] / summary->rtla.unit_ns;
		statement->absent |= figures[FIRST_COUNT + i] ? 0 : BIT(counted[i]);
	}
	return true;
}

/* "4 #129950 | 1 0 1 5 | 5 2 5 12". A group of dashes has no samples. */
static bool read_row(struct summary *summary, const char *line)
{
	u64 cpu, period, figures[MOST_FIGURES];
	const char *at = scan_figure(line, 1, &cpu);
	size_t count = 0;
	bool is_taken;

	if (!starts_with(at, " #") || !(at = scan_figure(at + 2, 1, &period)))
		return false;
	while (count < MOST_FIGURES &&
	       (at = scan_figure(at + strspn(at, " |"), summary->rtla.unit_ns, &figures[count])))
		count++;
	is_taken = summary->rtla.witness &&
		   (summary->rtla.witness == WITNESS_TIMERLAT ? take_timerlat_row : take_noise_row)(
			   summary, cpu, period, figures, count);
	summary_note_row(summary, line, is_taken || contains(line, " - "));
	return is_taken;
}

/* "Index IRQ-000 Thr-000 ...", and at the foot "avg:" and "max:" with a figure under each. */
static bool read_histogram(struct summary *summary, const char *line)
{
	__auto_type columns = &summary->rtla.columns;
	const char *at = line + strlen("max:");
	u64 value;

	if (starts_with(line, "Index ") || starts_with(line, "ALL:")) {
		columns->len = 0;
		summary->lacks_footer |= starts_with(line, "Index ");
		for (at = line;
		     (at = strchr(at + 1, '-')) && at - line >= 3 && columns->len < MAX_STATEMENTS;)
			*vec_push(columns) = (struct rtla_column){ strtoul(at + 1, NULL, 10),
								   starts_with(at - 3, "IRQ") };
		vec_for_each(column, columns)
			summary_restate(summary, about_cpu(summary, column->cpu), AT_THE_END);
		return true;
	}
	if (!starts_with(line, "max:") && !starts_with(line, "avg:"))
		return false;
	summary->lacks_footer &= *line != 'm';
	summary_note_row(summary, line, true);
	vec_for_each(column, columns) {
		const char *next = scan_figure(at, summary->rtla.unit_ns, &value);
		struct statement *statement;

		at += strspn(at, " ");
		at = next ?: at + strcspn(at, " ");
		if (!next)
			continue;
		statement = summary_find(summary, about_cpu(summary, column->cpu));
		if (*line == 'm' && column->is_irq)
			statement->irq_ns = value;
		*(*line == 'm' ? &statement->max_ns : &statement->usual_ns) = value;
	}
	return true;
}

bool read_rtla_table(struct summary *summary, const char *line)
{
	/* A wrapped heading may give the unit, and not the tool. */
	return read_heading(summary, line) || (summary->rtla.unit_ns && read_row(summary, line)) ||
	       (summary->rtla.witness && read_histogram(summary, line));
}
