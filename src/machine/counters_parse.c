// SPDX-License-Identifier: GPL-2.0-only
/* Parsing /proc/interrupts and /proc/softirqs, of any age and architecture. */
#include <ctype.h>

#include "read.h"

#define BLANKS " \t\r"
#define MAX_LABEL_LEN 24
#define MAX_COUNT_DIGITS 15 /* so that no sum overflows */
#define MAX_WORDS_BEFORE_NAME 6

/* The first match decides. Labels and texts both vary with the architecture. */
static const struct known_row {
	const char *id, *name;
	enum row_kind kind;
} named_rows[] = {
	{ "LOC", "*", ROW_LOCAL_TIMER },
	{ "HVS", "*", ROW_LOCAL_TIMER },
	{ "CLK", "*", ROW_LOCAL_TIMER },
	{ "RES", "*", ROW_RESCHEDULE },
	{ "CAL", "*", ROW_CALL_FUNCTION },
	{ "TLB", "*", ROW_TLB },
	{ "IWI", "*", ROW_IRQ_WORK },
	{ "NMI", "*Machine Check*", ROW_OTHER },
	{ "NMI", "*", ROW_NMI },
	{ "IPI*", "Rescheduling*", ROW_RESCHEDULE },
	{ "IPI*", "*unction call*", ROW_CALL_FUNCTION },
	{ "IPI*", "IRQ work*", ROW_IRQ_WORK },
}, numbered_rows[] = {
	{ "*", "arch_timer", ROW_LOCAL_TIMER },
	{ "*", "riscv-timer", ROW_LOCAL_TIMER },
	{ "*", "twd", ROW_LOCAL_TIMER },
	{ "*", "timer[0-9]*", ROW_LOCAL_TIMER },
	/* Numbered, but no device: the legacy timer, IPIs and the performance counters. */
	{ "*", "timer", ROW_OTHER },
	{ "*", "IPI*", ROW_OTHER },
	{ "*", "resched[0-9]*", ROW_OTHER },
	{ "*", "callfunc*", ROW_OTHER },
	{ "*", "irqwork[0-9]*", ROW_OTHER },
	{ "*", "spinlock[0-9]*", ROW_OTHER },
	{ "*", "arm-pmu", ROW_OTHER },
};

/* Against a row's text before its handlers. The first match decides. */
static const struct {
	const char *pattern;
	enum chip chip;
} chips[] = {
	{ "", CHIP_UNKNOWN },
	/* A GIC's hardware numbers 16-31, and 1056-1119, are private to each CPU. */
	{ "GIC?(v[23]|-0)+( )@(1[6-9]|2[0-9]|3[01]|105[6-9]|10[6-9][0-9]|11[01][0-9]) *",
	  CHIP_PER_CPU },
	{ "*HPET*", CHIP_WIRED },
	{ "*@(MSI|msi)*", CHIP_MSI },
	{ "*", CHIP_WIRED },
};

static const char *const softirqs[] = { "HI",	 "TIMER",	 "NET_TX",   "NET_RX",
					"BLOCK", "BLOCK_IOPOLL", "IRQ_POLL", "TASKLET",
					"SCHED", "HRTIMER",	 "RCU" };

bool counter_is_softirq(const char *id)
{
	return is_one_of(id, softirqs);
}

/* Rows that an architecture always prints, from all parts of the table after the devices. */
static const char *const closing_rows[][4] = {
	{ "LOC", "RES", "CAL", "TLB" },	    /* x86 */
	{ "NMI", "LOC", "ERR" },	    /* ...before 2.6.24, or with one CPU */
	{ "IPI0", "IPI1", "IPI2", "IPI3" }, /* arm, riscv */
	{ "LOC", "SPU", "PMI", "MCE" },	    /* powerpc */
	{ "CLK", "EXC", "EMS", "NMI" },	    /* s390 */
};

static bool has_rows(const struct counters *table, const char *const ids[4])
{
	for (int i = 0; i < 4 && ids[i]; i++)
		if (!counters_find(table, ids[i]))
			return false;
	return true;
}

static bool has_both_ends(const struct counters *table)
{
	bool has_device = false, has_end = false;

	vec_for_each(row, &table->rows)
		has_device |= row->irq >= 0;
	array_for_each(ids, closing_rows)
		has_end |= has_rows(table, *ids);
	return (has_device && has_end) || table->rows.items->kind == ROW_SOFTIRQ;
}

static bool row_is(const struct counter_row *row, const struct known_row *known)
{
	return matches(known->name, row->name) && matches(known->id, row->id);
}

static enum row_kind classify(const struct counter_row *row)
{
	if (row->irq >= 0) {
		array_for_each(known, numbered_rows)
			if (row_is(row, known))
				return known->kind;
		return row->chip == CHIP_PER_CPU ? ROW_OTHER : ROW_DEVICE;
	}
	array_for_each(known, named_rows)
		if (row_is(row, known))
			return known->kind;
	return counter_is_softirq(row->id) ? ROW_SOFTIRQ : ROW_OTHER;
}

static const char *skip_blanks(const char *at)
{
	while (*at == ' ' || *at == '\t' || *at == '\r')
		at++;
	return at;
}

static bool ends_word(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n' || !c;
}

static const char *next_word(const char *at)
{
	return skip_blanks(at + strcspn(at, BLANKS));
}

static bool word_matches(const char *at, const char *pattern)
{
	return matches(pattern, label_printf("%.*s", (int)strcspn(at, BLANKS), at).text);
}

/* The text is a chip, perhaps a hardware number, perhaps a trigger, and then the handlers. */
static const char *skip_to_handlers(const char *text)
{
	const char *at = next_word(text);

	for (int word = 1; *at && word < MAX_WORDS_BEFORE_NAME; word++, at = next_word(at)) {
		if (word_matches(at, "@(Edge|Level|*([0-9])-+([a-z_]))")) {
			at = next_word(at);
			return *at == '-' ? next_word(at) : at;
		}
	}
	/* Someone may have cut the chip out. */
	if (word_matches(text, "*,") ||
	    (!*next_word(text) && !word_matches(text, "@(*PIC*|*MSI*|GIC*|*-edge|*-level|none)")))
		return text;
	for (at = next_word(text); word_matches(at, "+([0-9])");)
		at = next_word(at);
	return at;
}

static void take_chip(struct counter_row *row)
{
	const char *text = row->name;
	size_t i = 0;

	row->name = skip_to_handlers(text);
	while (!matches_len(chips[i].pattern, text, row->name - text))
		i++;
	row->chip = chips[i].chip;
}

/* Most of a large machine's table is padding, so this loop sets the speed. */
static const char *take_count(const char *at, const char *end, u64 *count)
{
	const char *digits;

	while (end - at >= 8 && !memcmp(at, "        ", 8))
		at += 8;
	digits = at = skip_blanks(at);
	for (*count = 0; *at >= '0' && *at <= '9'; at++)
		*count = *count * 10 + (*at - '0');
	return at > digits && at - digits <= MAX_COUNT_DIGITS && ends_word(*at) ? at : NULL;
}

static size_t label_length(const char *at)
{
	size_t len = 0;

	while (isalnum((u8)at[len]) || at[len] == '_' || at[len] == '/' || at[len] == '-')
		len++;
	return at[len] == ':' && len <= MAX_LABEL_LEN ? len : 0;
}

bool counter_is_global(const char *id)
{
	return streq(id, "ERR") || streq(id, "MIS") || streq(id, "Err") || streq(id, "FIQ");
}

static void parse_row(struct counters *table, const char *at, const char *end, u64 *counts)
{
	size_t label_len = label_length(at), cells = 0, size = table->columns.len * sizeof(u64);
	struct label id = label_printf("%.*s", (int)label_len, at);
	struct counter_row *row;
	const char *next;

	table->partial |= starts_with(at, LEFT_OUT_ROWS);
	if (!label_len)
		return;
	for (at += label_len + 1; cells < table->columns.len; cells++, at = next)
		if (!(next = take_count(at, end, &counts[cells])))
			break;
	table->partial |= cells < table->columns.len && !counter_is_global(id.text);
	if (!cells && !counter_is_global(id.text))
		return;
	row = vec_push(&table->rows);
	row->id = pool_strdup(&table->pool, id.text);
	row->irq = numbered(id.text, "");
	row->name = trim(pool_adopt(&table->pool, xstrndup(at, end - at)));
	if (row->irq >= 0)
		take_chip(row);
	row->kind = classify(row);
	if (cells == table->columns.len && !counter_is_global(id.text))
		row->counts = memcpy(pool_adopt(&table->pool, xmalloc(size)), counts, size);
}

static bool is_header(const char *at)
{
	do {
		if (!starts_with(at, "CPU") || !isdigit((u8)at[3]))
			return false;
		at += 3 + strspn(at + 3, "0123456789");
		if (!ends_word(*at))
			return false;
		at = skip_blanks(at);
	} while (*at && *at != '\n');
	return true;
}

static int parse_header(struct counters *table, const char *at, struct error *err)
{
	for (char *end; *at == 'C'; at = skip_blanks(end)) {
		u64 cpu = strtoull(at + 3, &end, 10);

		if (cpu >= MAX_CPUS)
			return fail(err, "the table's header goes past CPU%d", MAX_CPUS - 1);
		if (cpuset_has(&table->cpus, cpu))
			return fail(err, "the table's header has CPU%llu twice", cpu);
		counters_add_column(table, cpu);
	}
	return 0;
}

static int parse_table(struct counters *table, const char *line, struct error *err)
{
	u64 *counts;

	while (*line && !is_header(skip_blanks(line)))
		line = next_line(line);
	if (!*line)
		return fail(err, "there is no header line such as 'CPU0 CPU1'");
	if (parse_header(table, skip_blanks(line), err))
		return -1;
	counts = xcalloc(table->columns.len, sizeof(*counts));
	for (line = next_line(line); *line && !is_header(skip_blanks(line));) {
		const char *end = next_line(line);

		parse_row(table, skip_blanks(line), end, counts);
		line = end;
	}
	free(counts);
	vec_for_each(row, &table->rows)
		if (row->counts)
			return 0;
	return fail(err, "no row of the table has a count for each of its %zu CPUs",
		    table->columns.len);
}

struct counters *counters_parse(const char *text, struct error *err)
{
	struct counters *table = xcalloc(1, sizeof(*table));

	if (parse_table(table, text, err)) {
		counters_free(table);
		return NULL;
	}
	table->partial |= !has_both_ends(table);
	return table;
}
