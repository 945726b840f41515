// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/names.h>

#include "summary.h"

/* Three years, in nanoseconds. */
#define LARGEST_FIGURE 1e17
/* Nothing wraps a line that is shorter. */
#define NARROWEST_WRAP 32
/* No figure in a row has as many as the seconds of date +%s. */
#define DATE_DIGITS 10

void summary_add(struct summary *summary, struct statement statement)
{
	summary->is_over_limit |= summary->statements.len > MAX_STATEMENTS;
	*vec_push(&summary->statements) = statement;
	*vec_push(&summary->restated) =
		(struct restatements){ .now = AT_THE_END, .before_ns = UNMEASURED };
}

struct statement *summary_find(struct summary *summary, struct statement wanted)
{
	u64 about[] = { wanted.witness,
			wanted.key.cpu,
			wanted.thread,
			wanted.key.mechanism,
			(uintptr_t)wanted.key.function,
			(uintptr_t)wanted.key.displacer.comm };
	u64 hash = hash_bytes(about, sizeof(about));
	size_t place = (uintptr_t)table_get(&summary->index, hash);

	summary->is_over_limit |= wanted.key.cpu >= MAX_CPUS;
	if (!place) {
		summary_add(summary, wanted);
		place = summary->statements.len;
		table_put(&summary->index, hash, (void *)place);
	}
	return &summary->statements.items[place - 1];
}

static bool is_same_run(const struct restatements *rows, u64 max_ns)
{
	if (rows->now.id && rows->before.id && rows->now.id != rows->before.id)
		return false;
	if (rows->now.samples == rows->before.samples)
		return max_ns == rows->before_ns;
	return rows->now.samples > rows->before.samples && max_ns >= rows->before_ns;
}

static struct restatements *rows_of(struct summary *summary, const struct statement *statement)
{
	return &summary->restated.items[statement - summary->statements.items];
}

/* Weighs the latest row against those before it. */
static struct restatements *settle(struct summary *summary, const struct statement *statement)
{
	struct restatements *rows = rows_of(summary, statement);
	bool is_first = rows->before_ns == UNMEASURED;

	if (statement->max_ns == UNMEASURED)
		return rows;
	summary->has_several_runs |= !is_first && !is_same_run(rows, statement->max_ns);
	if (is_first || statement->max_ns >= rows->worst.max_ns)
		rows->worst = *statement;
	rows->before = rows->now;
	rows->before_ns = statement->max_ns;
	return rows;
}

struct statement *summary_restate(struct summary *summary, struct statement wanted,
				  struct progress progress)
{
	struct statement *statement = summary_find(summary, wanted);

	settle(summary, statement)->now = progress;
	*statement = wanted;
	return statement;
}

struct statement *summary_in_run(struct summary *summary, struct statement wanted, u64 run)
{
	struct statement *statement = summary_find(summary, wanted);

	return rows_of(summary, statement)->now.id == run
		       ? statement
		       : summary_restate(summary, wanted, (struct progress){ .id = run });
}

static void keep_worst_rows(struct summary *summary)
{
	vec_for_each(statement, &summary->statements) {
		const struct restatements *rows = settle(summary, statement);

		if (rows->before_ns != UNMEASURED)
			*statement = rows->worst;
	}
	vec_free(&summary->restated);
}

const char *scan_figure(const char *at, u64 unit, u64 *value)
{
	double figure, place = 1;

	if (!at || !isdigit((u8) * (at += strspn(at, " "))))
		return NULL;
	for (figure = 0; isdigit((u8)*at); at++)
		figure = figure * 10 + (*at - '0');
	if (*at == '.')
		for (at++; isdigit((u8)*at); at++)
			figure += (*at - '0') * (place /= 10);
	figure *= unit;
	if (figure > LARGEST_FIGURE)
		return NULL;
	*value = (u64)(figure + 0.5);
	return at;
}

u64 figure_after(const char *line, const char *label, u64 unit)
{
	const char *at = strstr(line, label);
	u64 value;

	return at && scan_figure(at + strlen(label), unit, &value) ? value : UNMEASURED;
}

struct who scan_who(const char *start, const char *end)
{
	const char *colon = memrchr(start, ':', end - start);
	struct label comm;
	u64 tid;

	start += strspn(start, " ");
	if (!colon || colon <= start || !scan_figure(colon + 1, 1, &tid) || tid > INT32_MAX)
		return (struct who){ 0 };
	comm = label_printf("%.*s", (int)MIN(colon - start, (ptrdiff_t)COMM_LEN - 1), start);
	return (struct who){ intern_comm(comm.text), .tid = tid };
}

void key_for_task(struct cause_key *key, struct who task)
{
	char *dash;

	key->displacer = task;
	if (name_is(task.comm, COMM_KWORKER)) {
		key->mechanism = BY_KWORKER;
		key->flags |= name_is(task.comm, COMM_UNBOUND_KWORKER) ? CAUSE_UNBOUND : 0;
	} else if (name_is(task.comm, COMM_KSOFTIRQD)) {
		key->mechanism = BY_KSOFTIRQD;
	} else if (name_is(task.comm, COMM_IRQ_THREAD)) {
		key->mechanism = BY_DEVICE_IRQ;
		key->irq = strtoul(task.comm + strlen("irq/"), &dash, 10) & INT32_MAX;
		key->handler = intern(dash + (*dash == '-'));
	} else {
		key->mechanism = comm_is_kernel(task.comm) ? BY_KTHREAD : BY_TASK;
		key->comm = task.comm;
	}
}

void summary_note_row(struct summary *summary, const char *line, bool is_whole)
{
	summary->follows_row = strlen(line) >= NARROWEST_WRAP;
	summary->cut_rows += !is_whole;
}

/* Rows are not joined, as a break within a figure looks the same as one between two. */
static bool is_rest_of_row(const char *line)
{
	static const char *const words[] = {
		"Min:", "Act:", "Avg:", "Max:", "SMI:", "(us)", "(sec)"
	};
	const char *at = line, *before;

	do {
		before = at;
		at += strspn(at, "0123456789.|- ");
		array_for_each(word, words)
			at += starts_with(at, *word) ? strlen(*word) : 0;
	} while (at > before);
	return !*at && strpbrk(line, "0123456789") && strspn(line, "0123456789") < DATE_DIGITS &&
	       !matches("+([0-9])-+([0-9])-*", line);
}

bool summary_line(struct summary *summary, const char *line)
{
	static summary_reader *const readers[] = { read_rtla_analysis, read_rtla_table,
						   read_tool_line, read_log_line };

	if (!*line || strnlen(line, LONGEST_SUMMARY_LINE) == LONGEST_SUMMARY_LINE)
		return false;
	summary->is_wrapped |= summary->follows_row && is_rest_of_row(line);
	summary->follows_row = false;
	array_for_each(reader, readers) {
		if ((*reader)(summary, line)) {
			summary->is_tools_line = *reader != read_log_line;
			return true;
		}
	}
	return false;
}

/* A table's worst figure, of which an analysis or a list of samples says more. */
static bool is_superseded(const struct summary *summary, const struct statement *statement,
			  const u64 *explained_ns)
{
	if (statement->witness == WITNESS_HWLATDETECT && statement->key.cpu == NO_CPU)
		vec_for_each(other, &summary->statements)
			if (other->witness == WITNESS_HWLATDETECT && other->key.cpu != NO_CPU &&
			    (statement->max_ns == UNMEASURED ||
			     explains_latency(other->max_ns, statement->max_ns)))
				return true;
	return statement->key.mechanism == BY_UNKNOWN &&
	       (statement->max_ns == UNMEASURED ||
		(statement->key.cpu != NO_CPU && explained_ns[statement->key.cpu] &&
		 explains_latency(explained_ns[statement->key.cpu], statement->max_ns)));
}

void summary_finish(struct summary *summary)
{
	u64 *explained_ns __autofree = NULL;
	statement_vec kept = { 0 };

	finish_rtla_analysis(summary);
	keep_worst_rows(summary);
	table_free(&summary->index);
	if (summary->is_over_limit || !summary->statements.len)
		return;
	explained_ns = xcalloc(MAX_CPUS, sizeof(u64));
	vec_for_each(each, &summary->statements)
		if (each->witness == WITNESS_TIMERLAT && each->key.mechanism != BY_UNKNOWN)
			explained_ns[each->key.cpu] =
				MAX(explained_ns[each->key.cpu], each->max_ns);
	vec_for_each(each, &summary->statements)
		if (!is_superseded(summary, each, explained_ns))
			*vec_push(&kept) = *each;
	vec_free(&summary->statements);
	summary->statements = kept;
}

void summary_free(struct summary *summary)
{
	vec_free(&summary->statements);
	table_free(&summary->index);
	vec_free(&summary->restated);
	vec_free(&summary->tool.columns);
	vec_free(&summary->tool.screen);
	vec_free(&summary->rtla.columns);
	strbuf_free(&summary->analysis.stack);
	table_free_values(&summary->analysis.totals);
}
