// SPDX-License-Identifier: GPL-2.0-only
/*
 * One machine from several inputs, if they are of one. Two snapshots of its counters, from one
 * boot, make an interval.
 */
#include <corenoise/base/table.h>

#include "inputs.h"

/* The time of boot moves when the clock is set. */
#define BOOT_TIME_SLACK_SECONDS 60

static const char *const table_paths[NR_TABLE_KINDS] = { "/proc/interrupts", "/proc/softirqs" };

struct snapshot {
	const struct input *input; /* NULL if there is none */
	const char *text;
	struct counters *table;
	struct pasted_table when; /* its text is unused */
};

/* The first and the last snapshot of one kind. With only one, it is the last. */
struct history {
	struct snapshot first, last;
	u64 count;
};

struct combination {
	struct input *older, *newer; /* those with roots; with only one, it is the newer */
	struct history histories[NR_TABLE_KINDS];
};

static int different_machines(const struct input *a, const struct input *b, const char *why,
			      struct error *err)
{
	if (a == b)
		return fail(
			err,
			"%s: holds tables from different machines (%s), which make no interval; give each a file, and compare them with corenoise fleet",
			a->name, why);
	return fail(
		err,
		"%s and %s are from different machines (%s); to compare them, use diff or fleet",
		a->name, b->name, why);
}

static bool files_differ(const struct combination *all, const char *path)
{
	const char *a = root_read(all->older->root, path);
	const char *b = a ? root_read(all->newer->root, path) : NULL;

	return b && !streq(a, b);
}

/* Every CPU that a dump's machine has or could have; empty if it does not say. */
static struct cpuset listed_cpus(const struct input *input)
{
	struct cpuset cpus = { 0 };
	string_vec names __autofree = { 0 };
	u64 cpu;

	if (!input || !input->root)
		return cpus;
	if (cpuset_parse_list(&cpus,
			      root_read(input->root, "/sys/devices/system/cpu/possible") ?: "",
			      NO_CPU, NULL) ||
	    cpuset_empty(&cpus))
		root_list(input->root, "/sys/devices/system/cpu", &names);
	vec_for_each_ptr(name, &names)
		if (starts_with(name, "cpu") && parse_u64(name + 3, &cpu) && cpu < MAX_CPUS)
			cpuset_add(&cpus, cpu);
	return cpus;
}

static bool devices_differ(const struct counters *a, const struct counters *b)
{
	size_t same = 0, different = 0;
	struct table names __cleanup(table_free) = { 0 };

	vec_for_each(row, &a->rows)
		if (row->kind == ROW_DEVICE && *row->name)
			table_put(&names, row->irq, (void *)row->name);
	vec_for_each(row, &b->rows) {
		const char *name = row->kind == ROW_DEVICE ? table_get(&names, row->irq) : NULL;

		same += streq(name, row->name);
		different += name && *row->name && !streq(name, row->name);
	}
	return different > same && different > 1;
}

/* No other input may show a CPU that this one rules out. */
static int check_cpus(const struct combination *all, const input_vec *inputs,
		      const struct input *owner, const struct cpuset *cpus, struct error *err)
{
	const struct snapshot *interrupts = &all->histories[TABLE_INTERRUPTS].last;
	int last = cpuset_last(cpus);

	vec_for_each(input, inputs) {
		struct cpuset shown = input->traced;

		if (interrupts->input == input && interrupts->table)
			cpuset_or(&shown, &interrupts->table->cpus);
		if (input != owner && last != NO_CPU && cpuset_last(&shown) > last)
			return different_machines(
				owner, input,
				label_printf("only the second has a CPU %d", cpuset_last(&shown))
					.text,
				err);
	}
	return 0;
}

static int check_hosts(const input_vec *inputs, struct error *err)
{
	const struct input *first = NULL;

	vec_for_each(input, inputs) {
		array_for_each(host, input->paste.hosts) {
			if (!*host->text)
				continue;
			first = first ?: input;
			if (strcasecmp(host->text, first->paste.hosts->text) != 0)
				return different_machines(first, input,
							  label_printf("%s and %s",
								       first->paste.hosts->text,
								       host->text)
								  .text,
							  err);
		}
	}
	return 0;
}

/* Fails only where they plainly are from different machines. */
static int check_one_machine(const struct combination *all, const input_vec *inputs,
			     struct error *err)
{
	const struct history *interrupts = &all->histories[TABLE_INTERRUPTS];
	const struct history *softirqs = &all->histories[TABLE_SOFTIRQS];
	struct cpuset older = listed_cpus(all->older), newer = listed_cpus(all->newer);

	if (check_hosts(inputs, err))
		return -1;
	if (all->older && files_differ(all, "/proc/sys/kernel/hostname"))
		return different_machines(all->older, all->newer, "their host names differ", err);
	if (all->older && !cpuset_empty(&older) && !cpuset_empty(&newer) &&
	    !cpuset_equal(&older, &newer))
		return different_machines(all->older, all->newer, "their CPUs differ", err);
	if (interrupts->first.table && interrupts->last.table &&
	    devices_differ(interrupts->first.table, interrupts->last.table))
		return different_machines(interrupts->first.input, interrupts->last.input,
					  "most IRQs serve other devices", err);
	/* Unlike /proc/interrupts, /proc/softirqs has a column for each possible CPU. */
	if (softirqs->first.table && softirqs->last.table &&
	    !cpuset_equal(&softirqs->first.table->cpus, &softirqs->last.table->cpus))
		return different_machines(softirqs->first.input, softirqs->last.input,
					  "their CPUs differ", err);
	if (all->newer && check_cpus(all, inputs, all->newer, &newer, err))
		return -1;
	array_for_each(history, all->histories)
		if (history->last.table && !history->last.when.headerless &&
		    check_cpus(all, inputs, history->last.input, &history->last.table->cpus, err))
			return -1;
	return 0;
}

/* A device's count can start again, and RHEL 7's CAL can step back, but a timer's only grows. */
static bool fell_by_reboot(const struct counter_row *row, u64 then, u64 now)
{
	return now < then && !counter_wrapped(now, then) &&
	       (row->kind == ROW_LOCAL_TIMER || row->kind == ROW_RESCHEDULE ||
		row->kind == ROW_SOFTIRQ);
}

static bool counts_fell(const struct history *history)
{
	const struct counters *before = history->first.table, *after = history->last.table;
	struct table old_rows __cleanup(table_free) = { 0 };
	s64 balance = 0;
	bool fell = false;

	if (!before || !after)
		return false;
	vec_for_each(row, &before->rows)
		table_put(&old_rows, hash_text(row->id), row);
	vec_for_each(row, &after->rows) {
		const struct counter_row *old = table_get(&old_rows, hash_text(row->id));

		if (!old || !streq(old->name, row->name))
			continue;
		vec_for_each(cpu, &after->columns) {
			u64 then = counter_get(before, old, *cpu),
			    now = counter_get(after, row, *cpu);

			if (!cpuset_has(&before->cpus, *cpu) || !row->counts)
				continue;
			balance += COMPARE(then, now);
			fell |= fell_by_reboot(row, then, now);
		}
	}
	return fell || balance > 0;
}

/* 0 if the file or the label is absent. */
static s64 number_after(const struct input *input, const char *path, const char *label)
{
	const char *at = strstr(root_read(input->root, path) ?: "", label);

	return at ? strtoull(at + strlen(label), NULL, 10) & UINT32_MAX : 0;
}

static bool rebooted(const struct combination *all)
{
	s64 first_boot = number_after(all->older, "/proc/stat", "\nbtime ");
	s64 last_boot = number_after(all->newer, "/proc/stat", "\nbtime ");
	s64 uptime = number_after(all->newer, "/proc/uptime", "");

	return files_differ(all, "/proc/version") ||
	       (uptime && uptime < number_after(all->older, "/proc/uptime", "")) ||
	       (first_boot && last_boot && llabs(last_boot - first_boot) > BOOT_TIME_SLACK_SECONDS);
}

/* False if the counts of the last snapshots do not carry on from the first. */
static bool is_one_boot(const struct combination *all)
{
	array_for_each(history, all->histories)
		if (counts_fell(history))
			return false;
	return !all->older || !rebooted(all);
}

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

static int gather(struct combination *all, input_vec *inputs, struct error *err)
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
	add_blind_spot(evidence, "no-interval", NULL,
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
			add_blind_spot(
				evidence, "no-header", NULL,
				"which CPUs the columns of %s are: it has no header, so they "
				"are taken to be CPU 0 onwards",
				table_paths[kind]);
		if (history->count == 1 && all->histories[!kind].first.input)
			add_blind_spot(evidence, "unpaired-snapshot", NULL,
				       "%s over the interval, as there is only one snapshot of it",
				       table_paths[kind]);
		if (history->count > 2 && history->first.input)
			add_note(evidence,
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
static struct machine *build(struct combination *all, input_vec *inputs)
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

int combine_inputs(input_vec *inputs, struct evidence *evidence, struct error *err)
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
