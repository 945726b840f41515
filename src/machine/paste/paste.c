// SPDX-License-Identifier: GPL-2.0-only
/* Sorts a paste's lines into headers, rows, the tails of wrapped ones, and the rest. */
#include <ctype.h>

#include <corenoise/machine/markup.h>
#include <corenoise/machine/paste.h>

#include "machine/read.h"

#define LONGEST_BOOT_LINE 4096 /* COMMAND_LINE_SIZE, at its largest */
#define DIGITS "0123456789"
#define LABEL_CHARS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_/" DIGITS
#define LONGEST_LABEL 16
#define LONGEST_WRAPPED_ROW ((size_t)MAX_CPUS * 16)

/* "LABEL: COUNT... TEXT" */
struct row {
	struct label label;
	size_t counts;
	const char *text;
};

static const char *skip_spaces(const char *at)
{
	while (*at == ' ')
		at++;
	return at;
}

/* A table that went through a spreadsheet may have 9,153,934 or 9.153.934. */
static bool is_separator(char c)
{
	return c == ',' || c == '.';
}

static const char *skip_count(const char *at)
{
	const char *end = at;

	while (isdigit((u8)*end))
		end++;
	if (end > at && end - at <= 3)
		while (is_separator(*end) && strspn(end + 1, DIGITS) == 3)
			end += 4;
	return end > at && (*end == ' ' || !*end) ? skip_spaces(end) : NULL;
}

static bool split_row(const char *line, struct row *row)
{
	size_t len = strspn(line, LABEL_CHARS);

	if (starts_with(line, "Err:"))
		len = strlen("Err");
	/* A short count that touches a number is the time of day. */
	if (!len || len > LONGEST_LABEL || line[len] != ':' ||
	    (isdigit((u8)*line) && line[len + 1] != ' ' && strspn(line + len + 1, DIGITS) < 3))
		return false;
	row->label = label_printf("%.*s", (int)len, line);
	row->text = skip_spaces(line + len + 1);
	row->counts = 0;
	for (const char *next; (next = skip_count(row->text)); row->text = next)
		row->counts++;
	/* Where the first count is garbled, a later one still shows that it is a row. */
	return row->counts || counter_is_global(row->label.text) ||
	       (strchr(row->text, ' ') && skip_count(skip_spaces(strchr(row->text, ' '))));
}

static enum table_kind kind_of(const struct row *row)
{
	return counter_is_softirq(row->label.text) ? TABLE_SOFTIRQS : TABLE_INTERRUPTS;
}

static bool has_kernels_words(const char *text)
{
	static const char *const words[] = { "edge",   "level", "fasteoi",   "msi",	  "apic",
					     "-event", "gic",	"interrupt", "shootdowns" };

	array_for_each(word, words)
		if (strcasestr(text, *word))
			return true;
	return false;
}

/* With no header to vouch for it, a row must use the kernel's words. */
static bool speaks_for_itself(const struct row *row)
{
	if (!row->counts || counter_is_global(row->label.text))
		return false;
	if (kind_of(row) == TABLE_SOFTIRQS)
		return !*row->text;
	return has_kernels_words(row->text) && (row->counts > 1 || !islower((u8)*row->text));
}

static void add_column(struct paste *paste, int cpu)
{
	strbuf_printf(&paste->state.header, " CPU%d", cpu);
	paste->state.last_cpu = cpu;
	paste->state.columns++;
}

static void start_header(struct paste *paste, bool headerless)
{
	strbuf_truncate(&paste->state.header, 0);
	paste->state.columns = 0;
	paste->state.headerless = headerless;
	paste->state.wrapped = paste->state.left_out = false;
	paste->state.table = NULL;
}

void paste_count_host(struct paste *paste)
{
	if (!*paste->hosts[1].text && strcasecmp(paste->hosts[0].text, paste->state.host.text) != 0)
		paste->hosts[!!*paste->hosts[0].text] = paste->state.host;
}

static void start_table(struct paste *paste, enum table_kind kind)
{
	__auto_type state = &paste->state;

	paste_count_host(paste);
	state->kind = kind;
	state->table = &paste->tables[kind][paste->counts[kind]++ ? 1 : 0];
	strbuf_free(&state->table->text);
	*state->table =
		(struct pasted_table){ .headerless = state->headerless, .above = state->stamp };
	strbuf_printf(&state->table->text, "%s\n", state->header.text);
}

/* Without the padding, which is most of a large machine's table. */
static void add_row_text(struct strbuf *table, const char *line, const struct row *row)
{
	size_t from = table->len;
	char *to;

	strbuf_add(table, line, row->text - line);
	to = table->text + from;
	for (const char *at = line; at < row->text; at++)
		if (*at == ' ' ? at[-1] != ' ' : !is_separator(*at))
			*to++ = *at;
	strbuf_truncate(table, to - table->text);
	strbuf_puts(table, row->text);
	strbuf_putc(table, '\n');
}

/* A table also starts, with no header of its own, where the same grep was run again. */
static void keep_row(struct paste *paste, const char *line, const struct row *row)
{
	__auto_type state = &paste->state;
	struct label name = label_printf("%s %s", row->label.text, row->text);

	if (!state->table || state->kind != kind_of(row) ||
	    streq(name.text, state->first_row.text)) {
		start_table(paste, kind_of(row));
		state->first_row = name;
	}
	if (state->left_out)
		strbuf_puts(&state->table->text, LEFT_OUT_ROWS "\n");
	state->left_out = false;
	paste->long_rows += row->counts > state->columns;
	add_row_text(&state->table->text, line, row);
}

static bool is_whole(const struct paste *paste, const struct row *row)
{
	return row->counts >= paste->state.columns || counter_is_global(row->label.text);
}

static void settle_row(struct paste *paste)
{
	struct strbuf *line = &paste->state.row;
	struct row row;

	if (!line->len)
		return;
	if (split_row(line->text, &row) && is_whole(paste, &row)) {
		keep_row(paste, line->text, &row);
	} else {
		paste->short_rows++;
		paste->state.left_out = true;
	}
	strbuf_truncate(line, 0);
}

/* Whether a row that has all its counts plainly lacks the rest, and this line could be that. */
static bool completes_text(const struct paste *paste, const struct row *held, const char *line)
{
	if (kind_of(held) == TABLE_SOFTIRQS || strpbrk(line, "$#") || markup_is_elision(line))
		return false;
	if (!*held->text)
		return paste->state.wrapped || has_kernels_words(line);
	if (!isdigit((u8)*held->label.text))
		return !has_kernels_words(held->text) &&
		       matches("?(+([a-zA-Z]) )@(interrupts|shootdowns)",
			       label_printf("%s", line).text);
	return matches("*@([Ee]dge|[Ll]evel|fasteoi|,)", held->text)
		       ? matches("+([! ])*(, +([! ]))", label_printf("%s", line).text)
		       : !strchr(held->text, ' ') &&
				 matches("*([0-9])?( )?(-)@([Ee]dge|[Ll]evel|fasteoi) *",
					 label_printf("%s", line).text);
}

/* A row is held until the next line shows whether a mailer wrapped it. */
static bool take_tail(struct paste *paste, const char *line)
{
	__auto_type state = &paste->state;
	struct row held;

	if (!state->row.len || state->row.len > LONGEST_WRAPPED_ROW ||
	    !split_row(state->row.text, &held) || counter_is_global(held.label.text))
		return false;
	if (is_whole(paste, &held) ? !completes_text(paste, &held, line)
				   : *held.text || !skip_count(line) ||
					     !(state->wrapped || has_kernels_words(line)))
		return false;
	strbuf_putc(&state->row, ' ');
	strbuf_puts(&state->row, line);
	return true;
}

static bool take_row(struct paste *paste, const char *line)
{
	__auto_type state = &paste->state;
	struct row row;
	bool unheaded;

	if (!split_row(line, &row))
		return take_tail(paste, line);
	settle_row(paste);
	/* One kind's header does not fit the other where some CPUs are offline. */
	unheaded = !state->columns ||
		   (state->table && state->kind != kind_of(&row) && row.counts != state->columns);
	if (unheaded) {
		if (!speaks_for_itself(&row))
			return false;
		start_header(paste, true);
		while (state->columns < row.counts)
			add_column(paste, state->columns);
	}
	strbuf_puts(&state->row, line);
	return true;
}

static const char *next_column(const char *at, u64 *cpu)
{
	if (!starts_with(at, "CPU") || !skip_count(at + 3))
		return NULL;
	*cpu = strtoull(at + 3, NULL, 10);
	*cpu = MIN(*cpu, (u64)MAX_CPUS);
	return skip_count(at + 3);
}

static bool take_header(struct paste *paste, const char *line)
{
	/* It may share its line with the command that printed it. */
	const char *start = contains(line, "/proc/") ? strstr(line, "CPU") : line, *at = start;
	u64 cpu;

	while (at && *at)
		at = next_column(at, &cpu);
	if (!at || !next_column(start, &cpu))
		return false;
	settle_row(paste);
	if (paste->state.in_header && (int)cpu > paste->state.last_cpu)
		paste->state.wrapped = true;
	else
		start_header(paste, false);
	for (at = start; (at = next_column(at, &cpu));)
		add_column(paste, cpu);
	paste->has_header = true;
	return true;
}

/* No prose: nearly every word could be a parameter. */
static bool is_boot_words(const char *words)
{
	struct boot_word word;
	size_t bare = 0, all = 0;

	for (const char *rest = words; boot_next_word(&rest, &word); all++)
		bare += !word.value && matches("+([a-zA-Z,.])", word.name) &&
			!matches("@(ro|rw|quiet|splash|rhgb|no*|threadirqs)", word.name);
	return 4 * bare <= all && *words != '#';
}

/* One of its words isolates CPUs. GRUB's quotes, or backticks in a sentence, may be around it. */
static void take_bare_boot_line(struct paste *paste, const char *line)
{
	char *words __autofree = NULL;
	const char *quote = strpbrk(line, starts_with(line, "GRUB_CMDLINE_LINUX") ? "\"'" : "`");

	words = quote ? xstrndup(quote + 1, strcspn(quote + 1, "\"'`"))
		      : xstrndup(line, strcspn(line, "\"'"));
	if ((!contains(words, "isolcpus=") && !contains(words, "nohz_full=") &&
	     !contains(words, "rcu_nocbs=")) ||
	    !is_boot_words(words))
		return;
	paste->bare_lines_differ |= paste->bare_boot_line && !streq(paste->bare_boot_line, words);
	free(paste->bare_boot_line);
	paste->bare_boot_line = xstrdup(words);
	if (!paste->state.open_boot_line && !quote)
		paste->state.open_boot_line = &paste->bare_boot_line;
}

/* Wrapped, or a parameter to a line. One that names a parameter again is another boot line. */
static bool continue_boot_line(struct paste *paste, const char *line)
{
	char **open = paste->state.open_boot_line, *joined;
	struct boot_word word, earlier;

	paste->state.open_boot_line = NULL;
	if (!open || strlen(*open) + strlen(line) > LONGEST_BOOT_LINE ||
	    !matches("[a-z]*([-a-zA-Z0-9_.])?([= ]*)", label_printf("%s", line).text) ||
	    !strchr(line, '=') || !is_boot_words(line))
		return false;
	for (const char *rest = line; boot_next_word(&rest, &word);)
		for (const char *had = *open; boot_next_word(&had, &earlier);)
			if (streq(word.name, earlier.name) &&
			    !matches("@(console|hugepages*)", word.name))
				return false;
	joined = xasprintf("%s %s", *open, line);
	free(*open);
	*open = joined;
	paste->state.open_boot_line = open;
	return true;
}

void paste_accept_bare_boot_line(struct paste *paste)
{
	if (paste->boot_line || !paste->bare_boot_line || paste->counts[TABLE_INTERRUPTS] ||
	    paste->counts[TABLE_SOFTIRQS])
		return;
	paste->boot_line = xstrdup(paste->bare_boot_line);
	paste->boot_lines_differ = paste->bare_lines_differ;
}

void paste_set_host(struct paste *paste, const char *name)
{
	paste->state.host = host_short_name(name, strlen(name));
}

/* Beside other evidence, bare parameters may be a proposal, unless they follow the command. */
static void take_boot_line(struct paste *paste, const char *line)
{
	const char *logged = strstr(line, "ommand line: ");
	size_t key_len;

	if (logged)
		line = logged + strlen("ommand line: ");
	key_len = strcspn(line, "= ");
	if (line[key_len] != '=' || starts_with(line, "GRUB_") || line[key_len + 1] == '"' ||
	    !(paste->state.expects_boot_line || starts_with(line, "BOOT_IMAGE=") ||
	      starts_with(line, "root=") || contains(line, " root=")))
		return;
	paste->boot_lines_differ |= paste->boot_line && !streq(paste->boot_line, line);
	free(paste->boot_line);
	paste->boot_line = xstrdup(line);
	paste->state.open_boot_line = &paste->boot_line;
}

static void take_stamp(struct paste *paste, const char *line)
{
	struct stamp stamp = { 0 };

	if (!stamp_read(&stamp, line))
		return;
	for (int clock = 0; clock < NR_STAMP_CLOCKS; clock++) {
		paste->state.stamp.ns[clock] = stamp.ns[clock] ?: paste->state.stamp.ns[clock];
		for (int kind = 0; kind < NR_TABLE_KINDS; kind++)
			array_for_each(table, paste->tables[kind])
				if (table->text.len && !table->below.ns[clock])
					table->below.ns[clock] = stamp.ns[clock];
	}
}

int paste_line(struct paste *paste, const char *line, struct error *err)
{
	__auto_type state = &paste->state;

	if (continue_boot_line(paste, line) || !*line)
		return 0;
	paste->has_empty_cpus = !state->lines++ && streq(line, "(null)");
	state->in_header = take_header(paste, line);
	if (!state->in_header && !take_row(paste, line)) {
		settle_row(paste);
		state->left_out |= markup_is_elision(line);
		host_read(&state->host, line);
		take_stamp(paste, line);
		take_boot_line(paste, line);
		take_bare_boot_line(paste, line);
	}
	state->expects_boot_line = ends_with(line, "cat /proc/cmdline");
	if (state->columns > MAX_CPUS || state->last_cpu >= MAX_CPUS)
		return fail(err, "a table is over the limit of %s CPUs",
			    format_count(MAX_CPUS).text);
	if (state->table && state->table->text.len > MAX_TABLE_BYTES)
		return fail(err, "a table is over the limit of %llu MiB", MAX_TABLE_BYTES >> 20);
	return 0;
}

void paste_finish(struct paste *paste)
{
	u64 short_rows = paste->short_rows;

	settle_row(paste);
	paste->ends_in_a_row = paste->short_rows > short_rows;
}

void paste_free(struct paste *paste)
{
	if (!paste)
		return;
	for (int kind = 0; kind < NR_TABLE_KINDS; kind++)
		array_for_each(table, paste->tables[kind])
			strbuf_free(&table->text);
	free(paste->boot_line);
	free(paste->bare_boot_line);
	strbuf_free(&paste->state.header);
	strbuf_free(&paste->state.row);
	*paste = (struct paste){ 0 };
}
