// SPDX-License-Identifier: GPL-2.0-only
/* What was set up differently. What only one run recorded is not a change. */
#include "parts.h"

#define BOOT_LINE "/proc/cmdline"

/* One named value of one run. Several may share a name; they then pair up in order. */
struct fact {
	const char *name, *value;
	size_t order;
};

typedef VEC(struct fact) fact_vec;
typedef void fact_reader(struct diff *diff, const cJSON *report, fact_vec *facts);

static void add_fact(fact_vec *facts, const char *name, const char *value)
{
	size_t order = facts->len;

	if (name && value)
		*vec_push(facts) = (struct fact){ name, value, order };
}

static const cJSON *of_machine(const cJSON *report, const char *key)
{
	return json_get(json_get(report, "machine"), key);
}

static void read_kernel(struct diff *diff __unused, const cJSON *report, fact_vec *facts)
{
	add_fact(facts, "kernel", json_get_text(json_get(report, "machine"), "kernel"));
}

static void read_cpus(struct diff *diff, const cJSON *report, fact_vec *facts)
{
	static const char *const flags[] = { "online", "isolated", "nohz_full" };

	array_for_each(flag, flags) {
		struct cpuset cpus = { 0 };
		bool known = false;

		json_for_each(cpu, of_machine(report, "cpus")) {
			/* Without it, the list of CPUs is only what a paste happened to show. */
			known |= cJSON_IsBool(json_get(cpu, "isolated"));
			if (json_get_bool(cpu, *flag))
				cpuset_add(&cpus, json_get_int(cpu, "cpu"));
		}
		if (known)
			add_fact(facts, diff_text(diff, "%s CPUs", *flag),
				 pool_cpu_list(&diff->pool, &cpus));
	}
}

static void read_files(struct diff *diff __unused, const cJSON *report, fact_vec *facts)
{
	/* All are shown in a shorter form but /proc/swaps, whose usage always differs. */
	static const char *const skipped[] = { BOOT_LINE, "/proc/version",
					       "/sys/devices/system/cpu/isolated",
					       "/sys/devices/system/cpu/nohz_full", "/proc/swaps" };

	json_for_each(setting, of_machine(report, "settings"))
		if (!is_one_of(setting->string, skipped))
			add_fact(facts, setting->string, json_get_text(setting, NULL));
}

/* By name, as the numbers change from boot to boot. */
static void read_irqs(struct diff *diff, const cJSON *report, fact_vec *facts)
{
	json_for_each(irq, of_machine(report, "irqs")) {
		const char *name = json_get_text(irq, "name");
		struct cpuset cpus = json_get_cpus(irq, "effective");

		if (cpuset_empty(&cpus))
			cpus = json_get_cpus(irq, "affinity");
		if (name && *name && !cpuset_empty(&cpus))
			add_fact(facts, diff_text(diff, "CPUs of IRQ %s", name),
				 pool_cpu_list(&diff->pool, &cpus));
	}
}

static void read_tasks(struct diff *diff, const cJSON *report, fact_vec *facts)
{
	json_for_each(task, json_get(report, "tasks")) {
		const char *comm = json_get_text(task, "comm");
		struct cpuset cpus = json_get_cpus(task, "affinity");

		if (!comm)
			continue;
		add_fact(facts, diff_text(diff, "policy of %s", comm),
			 json_get_text(task, "policy"));
		if (!cpuset_empty(&cpus))
			add_fact(facts, diff_text(diff, "CPUs of %s", comm),
				 pool_cpu_list(&diff->pool, &cpus));
	}
}

static int by_name(const void *left, const void *right)
{
	const struct fact *a = left, *b = right;

	return strverscmp(a->name, b->name) ?: COMPARE(a->order, b->order);
}

static void compare_facts(struct diff *diff, const char *kind, fact_reader *read)
{
	fact_vec before __autofree = { 0 }, after __autofree = { 0 };

	read(diff, diff->before->json, &before);
	read(diff, diff->after->json, &after);
	vec_sort(&before, by_name);
	vec_sort(&after, by_name);
	for (size_t i = 0, j = 0; i < before.len && j < after.len;) {
		const struct fact *old = &before.items[i], *new = &after.items[j];
		int order = strverscmp(old->name, new->name);

		if (!order && !streq(old->value, new->value))
			*vec_push(&diff->settings) =
				(struct setting_change){ kind, old->name, old->value, new->value };
		i += order <= 0;
		j += order >= 0;
	}
}

static const char *words_not_in(struct diff *diff, const char *line, const char *other)
{
	char *words = pool_strdup(&diff->pool, line), *padded = diff_text(diff, " %s ", other);
	struct strbuf own = { 0 };

	for (char *word; (word = strsep(&words, " "));) {
		if (!*word || starts_with(word, "BOOT_IMAGE=") ||
		    contains(padded, diff_text(diff, " %s ", word)))
			continue;
		strbuf_item(&own, " ", "%s", word);
	}
	return pool_take(&diff->pool, &own);
}

static void compare_boot_lines(struct diff *diff)
{
	const char *before = json_get_text(of_machine(diff->before->json, "settings"), BOOT_LINE);
	const char *after = json_get_text(of_machine(diff->after->json, "settings"), BOOT_LINE);
	struct setting_change change = { .kind = "boot", .name = "boot line" };

	if (!before || !after)
		return;
	change.before = words_not_in(diff, before, after);
	change.after = words_not_in(diff, after, before);
	if (*change.before || *change.after)
		*vec_push(&diff->settings) = change;
}

void diff_settings(struct diff *diff)
{
	compare_facts(diff, "kernel", read_kernel);
	compare_boot_lines(diff);
	compare_facts(diff, "cpus", read_cpus);
	compare_facts(diff, "task", read_tasks);
	compare_facts(diff, "file", read_files);
	compare_facts(diff, "irq", read_irqs);
}
