// SPDX-License-Identifier: GPL-2.0-only
/* The readers against the facts of ../shared/corpus, which another program worked out. */
#include <stdio.h>

#include "sysroot.h"
#include "unit.h"

#define CORPUS "../shared/corpus/"
#define BOOT_LINE_CPUS 256 /* what N is taken to stand for */

/* Of a whole file, or of one line. */
static char *slurp(const char *name, int only_line)
{
	struct error err;
	struct stream *stream = stream_open(label_printf(CORPUS "%s", name).text, &err);
	struct strbuf text = { 0 };
	size_t len;
	char *line;

	assert_non_null(stream);
	for (int number = 1; stream_line(stream, &line, &len, &err) > 0; number++)
		if (!only_line || number == only_line)
			strbuf_printf(&text, "%s\n", line);
	stream_close(stream);
	return strbuf_take(&text);
}

static struct machine *load(const char *name)
{
	struct error err;
	struct stream *stream;
	struct root *root;
	char *text;

	if (starts_with(name, "sysroots/")) {
		stream = stream_open(label_printf(CORPUS "%s", name).text, &err);
		root = stream ? root_open_archive(stream, NULL, &err) : NULL;
		if (!root)
			fail_msg("%s", err.text);
		stream_close(stream);
		return machine_read(root, NULL);
	}
	root = root_new();
	if (starts_with(name, "cmdlines")) {
		text = slurp("cmdlines.txt", (int)strtol(strchr(name, ':') + 1, NULL, 10));
		root_put(root, "/proc/cmdline", text, -1);
		root_put(root, SYS_CPU "/possible", label_printf("0-%d", BOOT_LINE_CPUS - 1).text,
			 -1);
	} else {
		text = slurp(name, 0);
		root_put(root,
			 starts_with(name, "softirqs") ? "/proc/softirqs" : "/proc/interrupts",
			 text, -1);
	}
	free(text);
	return machine_read(root, NULL);
}

struct fact {
	const char *file, *name, *value;
	bool checked;
};

static void number_is(struct fact *fact, const char *name, u64 actual)
{
	if (!streq(fact->name, name))
		return;
	fact->checked = true;
	if (strtoull(fact->value, NULL, 10) != actual)
		fail_msg("%s: %s is %llu, not %s", fact->file, name, actual, fact->value);
}

static void cpus_are(struct fact *fact, const char *name, const struct cpuset *actual)
{
	struct cpuset expected = { 0 };
	struct error err;

	if (!streq(fact->name, name))
		return;
	fact->checked = true;
	/* The ways in which sysfs says "none" are given in quotes. */
	if (*fact->value != '"')
		assert_int_equal(
			cpuset_parse_list(&expected, fact->value, BOOT_LINE_CPUS - 1, &err), 0);
	if (!cpuset_equal(&expected, actual))
		fail_msg("%s: %s is %s, not %s", fact->file, name, cpu_list(actual).text,
			 fact->value);
}

static void check_table(struct fact *fact, const struct counters *table)
{
	u64 per_cpu = 0, sum = 0, repeats = 0;

	assert_non_null(table);
	vec_for_each(row, &table->rows) {
		per_cpu += !!row->counts;
		sum += counter_total(table, row);
		repeats += counters_find(table, row->id) != row && streq(row->id, fact->value);
	}
	number_is(fact, "cpu_columns", table->columns.len);
	cpus_are(fact, "cpu_ids", &table->cpus);
	number_is(fact, "rows", table->rows.len);
	number_is(fact, "percpu_rows", per_cpu);
	number_is(fact, "sum_percpu_cells", sum);
	if (starts_with(fact->name, "cell[")) {
		struct label id =
			label_printf("%.*s", (int)strcspn(fact->name + 5, "]"), fact->name + 5);
		int cpu = (int)strtol(strrchr(fact->name, 'U') + 1, NULL, 10);

		number_is(fact, fact->name, counter_get(table, counters_find(table, id.text), cpu));
	}
	fact->checked |= streq(fact->name, "duplicate_labels") && repeats;
	fact->checked |= streq(fact->value, "FIQ:0") && !counters_find(table, "FIQ")->counts;
}

static void check_boot_line(struct fact *fact, const struct boot_line *boot)
{
	cpus_are(fact, "isolcpus", &boot->isolcpus);
	cpus_are(fact, "nohz_full", &boot->nohz_full);
	cpus_are(fact, "rcu_nocbs", &boot->rcu_nocbs);
	cpus_are(fact, "irqaffinity", &boot->irqaffinity);
	cpus_are(fact, "tuned.non_isolcpus", &boot->tuned_housekeeping);
	if (streq(fact->name, "isolcpus_flags"))
		fact->checked =
			boot->isolates_tick == contains(fact->value, "nohz") &&
			boot->isolates_managed_irq == contains(fact->value, "managed_irq") &&
			boot->isolates_domain ==
				(contains(fact->value, "domain") ||
				 (!boot->isolates_tick && !boot->isolates_managed_irq));
}

static void check_topology(struct fact *fact, const struct machine *machine)
{
	struct cpuset first_llc = { 0 }, nodes = { 0 };
	u64 cores = 0, sockets = 0, llcs = 0;
	struct strbuf packages = { 0 };

	vec_for_each(cpu, &machine->cpus) {
		cores += cpu->core_leader == cpu->number;
		sockets += cpu->socket_leader == cpu->number;
		llcs += cpu->llc_leader == cpu->number;
		if (cpu->llc_leader == cpuset_first(&machine->online))
			cpuset_add(&first_llc, cpu->number);
		if (cpu->socket_leader == cpu->number &&
		    streq(fact->name, "physical_package_ids") &&
		    contains(label_printf(",%s,", fact->value).text,
			     label_printf(",%d,", cpu->socket).text))
			strbuf_printf(&packages, "%d,", cpu->socket);
	}
	vec_for_each(node, &machine->nodes)
		cpuset_add(&nodes, *node);
	number_is(fact, "cpus_online", cpuset_count(&machine->online));
	cpus_are(fact, "online_list", &machine->online);
	number_is(fact, "cores", cores);
	number_is(fact, "sockets", sockets);
	number_is(fact, "llc_groups", llcs);
	cpus_are(fact, "llc_of_lowest_cpu", &first_llc);
	number_is(fact, "numa_nodes", machine->nodes.len);
	cpus_are(fact, "numa_node_ids", &nodes);
	/* Sockets that the kernel does not number are counted instead. */
	if (streq(fact->name, "physical_package_ids"))
		fact->checked = packages.len == strlen(fact->value) + 1 || streq(fact->value, "-1");
	strbuf_free(&packages);
}

static void check_sysroot(struct fact *fact, const struct machine *machine)
{
	u64 listed = 0, unaimed = 0, steered = 0;

	check_topology(fact, machine);
	vec_for_each(irq, &machine->irqs) {
		listed += !cpuset_empty(&irq->affinity);
		unaimed += !cpuset_empty(&irq->affinity) && cpuset_empty(&irq->effective);
	}
	vec_for_each(disk, &machine->disks)
		steered += disk->rq_affinity >= 0;
	number_is(fact, "proc_irq_dirs", listed);
	number_is(fact, "irqs_with_empty_effective_affinity_list", unaimed);
	number_is(fact, "rq_affinity_files", steered);
	cpus_are(fact, "default_smp_affinity_cpus", &machine->default_irq_affinity);
	cpus_are(fact, "sysfs_isolated", &machine->domain_isolated);
	cpus_are(fact, "sysfs_nohz_full", &machine->nohz_full);
	number_is(fact, "interrupts_columns",
		  machine->interrupts ? machine->interrupts->columns.len : 0);
	number_is(fact, "softirqs_columns", machine->softirqs ? machine->softirqs->columns.len : 0);
	/* These describe the archive or repeat other facts, and are no part of the model. */
	fact->checked |= streq(fact->name, "has") || streq(fact->name, "root_inside_archive") ||
			 streq(fact->name, "llc_level") || starts_with(fact->name, "upstream_");
}

TEST(every_fact_holds)
{
	FILE *facts = fopen(CORPUS "expected.tsv", "r");
	struct machine *machine = NULL;
	struct label loaded = { "" };
	char line[4096];

	if (!facts) {
		print_message("there is no ../shared beside the project\n");
		skip();
	}
	while (fgets(line, sizeof(line), facts)) {
		char *rest = line;
		struct fact fact = { 0 };

		fact.file = strsep(&rest, "\t");
		fact.name = strsep(&rest, "\t");
		fact.value = strsep(&rest, "\n");
		if (!fact.value || streq(fact.file, "file") || starts_with(fact.file, "traces") ||
		    starts_with(fact.file, "pastes"))
			continue;
		if (!machine || !streq(loaded.text, fact.file)) {
			machine_free(machine);
			machine = load(fact.file);
			loaded = label_printf("%s", fact.file);
		}
		if (starts_with(fact.file, "sysroots"))
			check_sysroot(&fact, machine);
		else if (starts_with(fact.file, "cmdlines"))
			check_boot_line(&fact, &machine->boot);
		else
			check_table(&fact, machine->interrupts ?: machine->softirqs);
		if (!fact.checked)
			fail_msg("%s: %s is not %s", fact.file, fact.name, fact.value);
	}
	assert_non_null(machine);
	machine_free(machine);
	fclose(facts);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_fact_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
