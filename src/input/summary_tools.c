// SPDX-License-Identifier: GPL-2.0-only
/* The summaries of cyclictest, oslat, sysjitter and hwlatdetect. */
#include <stddef.h>

#include "summary.h"

/* No kernel with high-resolution timers is always this many microseconds late. */
#define DOUBTFUL_MIN 200

#define FIGURE(member) offsetof(struct statement, member)

/* Rows with a column for each CPU or thread. */
static const struct column_row {
	const char *label;
	enum witness witness;
	size_t figure; /* 0 for the row that names the CPUs */
	u64 unit;      /* 0 for cyclictest's */
} column_rows[] = {
	{ "# Max Latencies:", WITNESS_CYCLICTEST, FIGURE(max_ns), 0 },
	{ "# Avg Latencies:", WITNESS_CYCLICTEST, FIGURE(usual_ns), 0 },
	{ "# SMIs:", WITNESS_CYCLICTEST, FIGURE(smis), 1 },
	{ "Core:", WITNESS_OSLAT, 0, 1 },
	{ "Maximum:", WITNESS_OSLAT, FIGURE(max_ns), NS_PER_US },
	{ "Duration:", WITNESS_OSLAT, FIGURE(window_ns), NS_PER_SEC },
	{ "core_i:", WITNESS_SYSJITTER, 0, 1 },
	{ "runtime(s):", WITNESS_SYSJITTER, FIGURE(window_ns), NS_PER_SEC },
	{ "int_n:", WITNESS_SYSJITTER, FIGURE(count), 1 },
	{ "int_mean(ns):", WITNESS_SYSJITTER, FIGURE(usual_ns), 1 },
	{ "int_max(ns):", WITNESS_SYSJITTER, FIGURE(max_ns), 1 },
	{ "int_total(ns):", WITNESS_SYSJITTER, FIGURE(total_ns), 1 },
};

static u64 cyclictest_unit(const struct summary *summary)
{
	return summary->tool.is_ns ? 1 : NS_PER_US;
}

/* cyclictest prints no CPUs, so they are known only from its command line. */
static struct statement cyclictest_thread(const struct summary *summary, u64 thread)
{
	struct statement wanted = statement_of(WITNESS_CYCLICTEST, BY_UNKNOWN, NO_CPU);
	const struct cpuset *cpus = &summary->tool.cpus;

	wanted.thread = MIN(thread, (u64)MAX_CPUS);
	if (!cpuset_empty(cpus)) {
		thread %= cpuset_count(cpus);
		for (wanted.key.cpu = cpuset_first(cpus); thread--;)
			wanted.key.cpu = cpuset_next(cpus, wanted.key.cpu);
	} else if (summary->tool.is_smp) {
		wanted.key.cpu = wanted.thread;
	}
	return wanted;
}

static bool read_command(struct summary *summary, const char *line)
{
	const char *command = strstr(line, "cyclictest -");
	char *words __autofree = command ? xstrndup(command, strcspn(command, "|;&>")) : NULL;
	__auto_type tool = &summary->tool;
	bool wants_list = false;

	if (!command)
		return false;
	tool->cpus = (struct cpuset){ 0 };
	tool->is_smp = tool->is_ns = false;
	tool->knows_unit = true;
	for (char *rest = words, *word; (word = strsep(&rest, " "));) {
		struct label option = label_printf("%s", word);
		bool is_affinity = matches("@(-*([mqnN])a|--affinity)*(=)*([-0-9,])", option.text);
		const char *list = is_affinity || wants_list ? strpbrk(word, "0123456789") : NULL;

		if (list && (is_affinity || list == word) &&
		    cpuset_parse_list(&tool->cpus, list, NO_CPU, NULL))
			tool->cpus = (struct cpuset){ 0 };
		wants_list = is_affinity && !list;
		tool->is_smp |= wants_list || matches("@(-*([mqnN])S*|--smp)", option.text);
		tool->is_ns |= matches("@(-*([mqnS])N*|--nsecs)", option.text);
	}
	/* Under taskset, the Nth thread is on the Nth CPU of a mask that is not known here. */
	tool->is_smp &= !contains(line, "taskset") && !contains(line, "numactl");
	return false;
}

/*
 * Only the command says -N. Without that, a thread that is never less late than its own interval
 * gives it away, for all the threads of its screen.
 */
static void guess_unit(struct summary *summary, const char *line, u64 thread)
{
	u64 least = figure_after(line, " Min:", 1), interval = figure_after(line, " I:", 1);
	__auto_type tool = &summary->tool;

	if (tool->knows_unit || least == UNMEASURED || thread >= MAX_CPUS)
		return;
	if (tool->screen.len && (int)thread <= tool->screen.items[tool->screen.len - 1]) {
		tool->screen.len = 0;
		tool->is_ns = false;
	}
	/* Until its first cycle, a thread shows a minimum of a million. */
	if (!figure_after(line, " C:", 1))
		return;
	if (!tool->is_ns && least > interval && least >= DOUBTFUL_MIN) {
		tool->is_ns = tool->guessed_ns = true;
		vec_for_each(earlier, &tool->screen) {
			struct statement *statement =
				summary_find(summary, cyclictest_thread(summary, *earlier));

			statement->max_ns /= NS_PER_US;
			if (statement->usual_ns != UNMEASURED)
				statement->usual_ns /= NS_PER_US;
		}
	}
	tool->doubts_us |= !tool->is_ns && least >= DOUBTFUL_MIN;
	*vec_push(&tool->screen) = thread;
}

/* "T: 0 ( 1234) P:95 I:1000 C:  10000 Min: 2 Act: 3 Avg: 3 Max: 45" */
static bool read_thread(struct summary *summary, const char *line)
{
	u64 worst = figure_after(line, " Max:", 1);
	u64 thread = figure_after(line, "T:", 1);
	struct progress progress = { figure_after(line, "(", 1), figure_after(line, " C:", 1) };
	struct statement *statement;

	if (starts_with(line, "T:") && contains(line, " P:") && contains(line, " C:"))
		summary_note_row(summary, line, worst != UNMEASURED);
	if (worst == UNMEASURED || thread == UNMEASURED || !contains(line, " Act:"))
		return false;
	guess_unit(summary, line, thread);
	statement = summary_restate(summary, cyclictest_thread(summary, thread), progress);
	statement->max_ns = figure_after(line, " Max:", cyclictest_unit(summary));
	statement->usual_ns = figure_after(line, " Avg:", cyclictest_unit(summary));
	statement->smis = figure_after(line, " SMI:", 1);
	return true;
}

static u64 *figure_of(struct statement *statement, const struct column_row *row)
{
	return (u64 *)((char *)statement + row->figure);
}

/* With -H, the row of maxima has one more column than that of the averages before it. */
static bool is_max_of_all(const struct summary *summary, size_t column, const char *rest)
{
	return column && column == summary->tool.threads && !*rest;
}

static bool read_columns(struct summary *summary, const char *line, const struct column_row *row)
{
	int_vec *cpus = &summary->tool.columns;
	const char *at = line + strlen(row->label);
	bool by_thread = row->witness == WITNESS_CYCLICTEST;
	size_t column = 0;
	u64 value;

	if (!row->figure) {
		cpus->len = 0;
		summary->tool.witness = row->witness;
	}
	if (!by_thread && summary->tool.witness != row->witness)
		return false;
	for (; (at = scan_figure(at, row->unit ?: cyclictest_unit(summary), &value)); column++) {
		struct statement wanted, *statement;

		if (!row->figure) {
			*vec_push(cpus) = MIN(value, (u64)MAX_CPUS);
			continue;
		}
		if (by_thread ? column > MAX_CPUS || is_max_of_all(summary, column, at)
			      : column >= cpus->len)
			break;
		wanted = by_thread ? cyclictest_thread(summary, column)
				   : statement_of(row->witness, BY_UNKNOWN, cpus->items[column]);
		wanted.is_realtime = row->witness == WITNESS_OSLAT && summary->tool.is_realtime;
		statement = summary_find(summary, wanted);
		/* A figure that comes again starts another table. */
		if (*figure_of(statement, row) != UNMEASURED)
			statement = summary_restate(summary, wanted, AT_THE_END);
		*figure_of(statement, row) = value;
	}
	summary->tool.threads = by_thread && row->figure == FIGURE(usual_ns) ? column : 0;
	if (column)
		summary_note_row(summary, line, true);
	return column;
}

static void start_hardware_run(struct summary *summary)
{
	__auto_type hwlat = &summary->hwlat;

	hwlat->run++;
	hwlat->had_max = hwlat->had_samples = hwlat->samples_came_first = false;
}

static struct statement *hardware_on(struct summary *summary, u64 cpu)
{
	struct statement wanted =
		statement_of(WITNESS_HWLATDETECT, BY_HARDWARE,
			     cpu == UNMEASURED ? NO_CPU : (int)MIN(cpu, (u64)MAX_CPUS));

	wanted.window_ns = summary->hwlat.window_ns ?: UNMEASURED;
	wanted.threshold_ns = summary->hwlat.threshold_ns ?: UNMEASURED;
	return summary_in_run(summary, wanted, summary->hwlat.run + 1);
}

static void raise_max(struct statement *statement, u64 ns)
{
	statement->max_ns = statement->max_ns == UNMEASURED ? ns : MAX(statement->max_ns, ns);
}

/* "ts: 1760000010.120400100, inner:255, outer:0, cpu:2". Old versions give no CPU. */
static bool read_hardware_sample(struct summary *summary, const char *line)
{
	u64 inner = figure_after(line, "inner:", NS_PER_US),
	    outer = figure_after(line, "outer:", NS_PER_US);
	u64 ns = MAX(inner, outer);
	u64 cpu = contains(line, "cpu:") || !summary->hwlat.has_one_cpu
			  ? figure_after(line, "cpu:", 1)
			  : summary->hwlat.cpu;
	struct statement *statement;

	if (!starts_with(line, "ts: ") || ns == UNMEASURED)
		return false;
	if (summary->hwlat.samples_came_first)
		start_hardware_run(summary);
	summary->hwlat.had_samples = true;
	statement = hardware_on(summary, cpu);
	if (statement->total_ns == UNMEASURED)
		statement->count = statement->total_ns = 0;
	statement->count++;
	statement->total_ns = MIN(statement->total_ns + ns, BIT(56));
	raise_max(statement, ns);
	return true;
}

/* A run has one, before its samples or, with --watch, after them. */
static void take_hardware_max(struct summary *summary, u64 ns)
{
	__auto_type hwlat = &summary->hwlat;

	if (hwlat->had_max)
		start_hardware_run(summary);
	hwlat->had_max = true;
	hwlat->samples_came_first = hwlat->had_samples;
	raise_max(hardware_on(summary, UNMEASURED), ns);
	/* Only the worst run's SMIs bear on the gaps that are kept. */
	hwlat->is_lesser = ns < hwlat->worst_ns;
	hwlat->worst_ns = MAX(hwlat->worst_ns, ns);
	summary->has_smis &= hwlat->is_lesser;
}

static bool read_hwlatdetect(struct summary *summary, const char *line)
{
	u64 figure;

	if (starts_with(line, "hwlatdetect:") &&
	    (figure = figure_after(line, "duration", NS_PER_SEC)) != UNMEASURED) {
		summary->hwlat.window_ns = figure;
	} else if (starts_with(line, "Latency threshold:") &&
		   (figure = figure_after(line, ":", NS_PER_US)) != UNMEASURED) {
		summary->hwlat.threshold_ns = figure;
	} else if (starts_with(line, "CPU list:")) {
		summary->hwlat.has_one_cpu =
			streq(scan_figure(line + strlen("CPU list:"), 1, &summary->hwlat.cpu), "");
	} else if (starts_with(line, "SMIs during run:") &&
		   (figure = figure_after(line, ":", 1)) != UNMEASURED) {
		if (!summary->hwlat.is_lesser) {
			summary->smis = figure;
			summary->has_smis = true;
		}
	} else if (streq(line, "Max Latency: Below threshold")) {
		take_hardware_max(summary, 0);
	} else if (starts_with(line, "Max Latency:") && ends_with(line, "us") &&
		   (figure = figure_after(line, ":", NS_PER_US)) != UNMEASURED) {
		take_hardware_max(summary, figure);
	} else {
		return read_hardware_sample(summary, line);
	}
	return true;
}

bool read_tool_line(struct summary *summary, const char *line)
{
	/* A wakeup then waits for the tick, so a long minimum is no sign of -N. */
	summary->tool.knows_unit |= contains(line, "High resolution timers not available");
	/* Its heading, or with --quiet only its command. */
	if (contains(line, "hwlatdetect"))
		start_hardware_run(summary);
	if (starts_with(line, "Thread priority:"))
		summary->tool.is_realtime = contains(line, "SCHED_FIFO");
	if (streq(line, "# Histogram") || starts_with(line, "# Max Latencies:"))
		summary->lacks_footer = streq(line, "# Histogram");
	array_for_each(row, column_rows)
		if (starts_with(line, row->label))
			return read_columns(summary, line, row);
	return read_command(summary, line) || read_thread(summary, line) ||
	       read_hwlatdetect(summary, line);
}
