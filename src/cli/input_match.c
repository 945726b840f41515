// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/table.h>

#include "input_match.h"

/* The time of boot moves when the clock is set. */
#define BOOT_TIME_SLACK_SECONDS 60

static int strangers(const struct input *a, const struct input *b, const char *why,
		     struct error *err)
{
	if (a == b)
		return fail(
			err,
			"%s: holds tables from different machines (%s), which make no interval; give each a file, and compare them with corenoise diff",
			a->name, why);
	return fail(err, "%s and %s are from different machines (%s); to compare them, use diff",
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
	string_vec names = { 0 };
	struct error ignored;
	u64 cpu;

	if (!input || !input->root)
		return cpus;
	if (cpuset_parse_list(&cpus,
			      root_read(input->root, "/sys/devices/system/cpu/possible") ?: "",
			      NO_CPU, &ignored) ||
	    cpuset_empty(&cpus))
		root_list(input->root, "/sys/devices/system/cpu", &names);
	vec_for_each(name, &names)
		if (starts_with(*name, "cpu") && parse_u64(*name + 3, &cpu) && cpu < MAX_CPUS)
			cpuset_add(&cpus, cpu);
	vec_free(&names);
	return cpus;
}

static bool devices_differ(const struct counters *a, const struct counters *b)
{
	size_t same = 0, different = 0;
	struct table names = { 0 };

	vec_for_each(row, &a->rows)
		if (row->kind == ROW_DEVICE && *row->name)
			table_put(&names, row->irq, (void *)row->name);
	vec_for_each(row, &b->rows) {
		const char *name = row->kind == ROW_DEVICE ? table_get(&names, row->irq) : NULL;

		same += streq(name, row->name);
		different += name && *row->name && !streq(name, row->name);
	}
	table_free(&names);
	return different > same && different > 1;
}

/* No other input may show a CPU that this one rules out. */
static int check_cpus(const struct combination *all, const struct inputs *inputs,
		      const struct input *owner, const struct cpuset *cpus, struct error *err)
{
	const struct snapshot *interrupts = &all->histories[TABLE_INTERRUPTS].last;
	int last = cpuset_last(cpus);

	vec_for_each(input, inputs) {
		struct cpuset shown = input->traced;

		if (interrupts->input == input && interrupts->table)
			cpuset_or(&shown, &interrupts->table->cpus);
		if (input != owner && last != NO_CPU && cpuset_last(&shown) > last)
			return strangers(
				owner, input,
				label_printf("only the second has a CPU %d", cpuset_last(&shown))
					.text,
				err);
	}
	return 0;
}

static int check_hosts(const struct inputs *inputs, struct error *err)
{
	const struct input *first = NULL;

	vec_for_each(input, inputs) {
		array_for_each(host, input->paste.hosts) {
			if (!*host->text)
				continue;
			first = first ?: input;
			if (strcasecmp(host->text, first->paste.hosts->text) != 0)
				return strangers(first, input,
						 label_printf("%s and %s", first->paste.hosts->text,
							      host->text)
							 .text,
						 err);
		}
	}
	return 0;
}

int check_one_machine(const struct combination *all, const struct inputs *inputs, struct error *err)
{
	const struct history *interrupts = &all->histories[TABLE_INTERRUPTS];
	const struct history *softirqs = &all->histories[TABLE_SOFTIRQS];
	struct cpuset older = listed_cpus(all->older), newer = listed_cpus(all->newer);

	if (check_hosts(inputs, err))
		return -1;
	if (all->older && files_differ(all, "/proc/sys/kernel/hostname"))
		return strangers(all->older, all->newer, "their host names differ", err);
	if (all->older && !cpuset_empty(&older) && !cpuset_empty(&newer) &&
	    !cpuset_equal(&older, &newer))
		return strangers(all->older, all->newer, "their CPUs differ", err);
	if (interrupts->first.table && interrupts->last.table &&
	    devices_differ(interrupts->first.table, interrupts->last.table))
		return strangers(interrupts->first.input, interrupts->last.input,
				 "most IRQs serve other devices", err);
	/* Unlike /proc/interrupts, /proc/softirqs has a column for each possible CPU. */
	if (softirqs->first.table && softirqs->last.table &&
	    !cpuset_equal(&softirqs->first.table->cpus, &softirqs->last.table->cpus))
		return strangers(softirqs->first.input, softirqs->last.input, "their CPUs differ",
				 err);
	if (check_cpus(all, inputs, all->newer, &newer, err))
		return -1;
	array_for_each(history, all->histories)
		if (history->last.table && !history->last.when.headerless &&
		    check_cpus(all, inputs, history->last.input, &history->last.table->cpus, err))
			return -1;
	return 0;
}

/* A device's count can start again, and RHEL 7's CAL can step back, but a timer's only grows. */
static bool fell_for_good(const struct counter_row *row, u64 then, u64 now)
{
	return now < then && !counter_wrapped(now, then) &&
	       (row->kind == ROW_LOCAL_TIMER || row->kind == ROW_RESCHEDULE ||
		row->kind == ROW_SOFTIRQ);
}

static bool counts_fell(const struct history *history)
{
	const struct counters *before = history->first.table, *after = history->last.table;
	struct table old_rows = { 0 };
	s64 balance = 0;
	bool fell = false;

	if (!before || !after)
		return false;
	vec_for_each(row, &before->rows)
		table_put(&old_rows, hash_bytes(row->id, strlen(row->id)), row);
	vec_for_each(row, &after->rows) {
		const struct counter_row *old =
			table_get(&old_rows, hash_bytes(row->id, strlen(row->id)));

		if (!old || !streq(old->name, row->name))
			continue;
		vec_for_each(cpu, &after->columns) {
			u64 then = counter_get(before, old, *cpu),
			    now = counter_get(after, row, *cpu);

			if (!cpuset_has(&before->cpus, *cpu) || !row->counts)
				continue;
			balance += COMPARE(then, now);
			fell |= fell_for_good(row, then, now);
		}
	}
	table_free(&old_rows);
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

bool is_one_boot(const struct combination *all)
{
	array_for_each(history, all->histories)
		if (counts_fell(history))
			return false;
	return !all->older || !rebooted(all);
}
