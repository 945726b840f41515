// SPDX-License-Identifier: GPL-2.0-only
/* One machine from several inputs. Two snapshots of its counters make an interval. */
#include "input_match.h"

static const char *const table_paths[NR_TABLE_KINDS] = { "/proc/interrupts", "/proc/softirqs" };

static void add_snapshot(struct history *history, struct snapshot snapshot)
{
	if (history->count++ == 1)
		history->first = history->last;
	history->last = snapshot;
}

static void add_snapshots(struct history *history, const struct input *input, enum table_kind kind)
{
	struct snapshot copied = { .input = input };
	u64 count = input->paste.counts[kind];

	copied.text = input->root ? root_read(input->root, table_paths[kind]) : NULL;
	if (contains(copied.text, "CPU")) {
		stamp_read(&copied.when.above, root_read(input->root, "/proc/uptime") ?: "");
		add_snapshot(history, copied);
	}
	for (u64 i = 0; i < MIN(count, 2ULL); i++) {
		const struct pasted_table *table = &input->paste.tables[kind][i];

		add_snapshot(history, (struct snapshot){ input, table->text.text, NULL, *table });
	}
	history->count += count - MIN(count, 2ULL);
}

/* A dump's broken table is left to the machine, which does without it. */
static int parse_snapshot(struct snapshot *snapshot, struct error *err)
{
	if (!snapshot->input)
		return 0;
	snapshot->table = counters_parse(snapshot->text, err);
	if (!snapshot->table && !snapshot->input->root)
		return error_context(err, snapshot->input->name);
	return 0;
}

static int gather(struct combination *all, struct inputs *inputs, struct error *err)
{
	vec_for_each(input, inputs) {
		if (input->root && all->older)
			return fail(err,
				    "%s: is a third copy of /proc and /sys; give one, or two for "
				    "an interval",
				    input->name);
		if (input->root) {
			all->older = all->newer;
			all->newer = input;
		}
		for (int kind = 0; kind < NR_TABLE_KINDS; kind++)
			add_snapshots(&all->histories[kind], input, kind);
	}
	array_for_each(history, all->histories)
		if (parse_snapshot(&history->first, err) || parse_snapshot(&history->last, err))
			return -1;
	return 0;
}

static void drop_first(struct history *history)
{
	counters_free(history->first.table);
	history->first = (struct snapshot){ 0 };
}

static void check_interval(struct combination *all, struct evidence *evidence)
{
	if (is_one_boot(all))
		return;
	evidence_blind_spot(evidence, "no-interval", NULL,
			    "the interval between the snapshots: they are of two machines or two "
			    "boots, or in the wrong order, so only the last one is used "
			    "(corenoise diff compares them)");
	array_for_each(history, all->histories)
		drop_first(history);
	all->older = NULL;
}

static u64 interval_of(const struct history *history)
{
	const struct pasted_table *first = &history->first.when, *last = &history->last.when;
	u64 ns = stamp_interval(&first->above, &last->above);

	if (ns == UNMEASURED)
		ns = stamp_interval(&first->below, &last->below);
	return ns == UNMEASURED ? stamp_interval(&first->above, &last->below) : ns;
}

static void add_blind_spots(const struct combination *all, struct evidence *evidence)
{
	for (int kind = 0; kind < NR_TABLE_KINDS; kind++) {
		const struct history *history = &all->histories[kind];

		if (history->last.when.headerless)
			evidence_blind_spot(
				evidence, "no-header", NULL,
				"which CPUs the columns of %s are: it has no header, so they "
				"are taken to be CPU 0 onwards",
				table_paths[kind]);
		if (history->count == 1 && all->histories[!kind].first.input)
			evidence_blind_spot(
				evidence, "unpaired-snapshot", NULL,
				"%s over the interval, as there is only one snapshot of it",
				table_paths[kind]);
		if (history->count > 2 && history->first.input)
			evidence_note(evidence,
				      "Of %s snapshots of %s, the first and the last are used.",
				      format_count(history->count).text, table_paths[kind]);
	}
}

static struct root *take_root(struct input *input)
{
	struct root *root = input ? input->root : NULL;

	if (input)
		input->root = NULL;
	return root;
}

/* Pasted text goes into the roots, so that it is read like any other. */
static struct machine *build(struct combination *all, struct inputs *inputs)
{
	struct root *before = take_root(all->older), *after = take_root(all->newer) ?: root_new();
	const struct history *timed = NULL;

	for (int kind = NR_TABLE_KINDS - 1; kind >= 0; kind--) {
		const struct history *history = &all->histories[kind];

		if (history->first.input) {
			before = before ?: root_new();
			root_put(before, table_paths[kind], history->first.text, -1);
			timed = history;
		}
		if (history->last.input &&
		    history->last.text != root_read(after, table_paths[kind]))
			root_put(after, table_paths[kind], history->last.text, -1);
	}
	vec_for_each(input, inputs)
		if (input->paste.boot_line && (!all->newer || !root_read(after, "/proc/cmdline")))
			root_put(after, "/proc/cmdline", input->paste.boot_line, -1);
	if (timed) {
		u64 ns = interval_of(timed);

		root_put(after, INTERVAL_PATH,
			 ns == UNMEASURED ? "unknown" : label_printf("%llu", ns).text, -1);
	}
	return before ? machine_read(before, after) : machine_read(after, NULL);
}

int combine_inputs(struct inputs *inputs, struct evidence *evidence, struct error *err)
{
	struct combination all = { 0 };
	int failed = gather(&all, inputs, err) || check_one_machine(&all, inputs, err);

	if (!failed) {
		check_interval(&all, evidence);
		add_blind_spots(&all, evidence);
		evidence->machine = build(&all, inputs);
	}
	array_for_each(history, all.histories) {
		counters_free(history->first.table);
		counters_free(history->last.table);
	}
	return -failed;
}
