// SPDX-License-Identifier: GPL-2.0-only
/* How a host is set up, in a form that is equal on hosts that are set up alike. */
#include <corenoise/machine/tunables.h>

#include "parts.h"

#define BOOT_LINE "/proc/cmdline"
#define WORKQUEUES "/sys/devices/virtual/workqueue"
#define ESCAPED_TAB "\\x09"
#define IGNORED NR_FACT_KINDS

enum value_form {
	AS_TEXT,
	AS_CPU_MASK, /* its width depends on the kernel's build */
};

/* The first that matches decides. Files that share a name are one fact. */
static const struct file_row {
	const char *path;
	enum fact_kind kind;
	const char *name; /* or NULL for the path */
	enum value_form form;
} file_rows[] = {
	/* clang-format off */
	/* Each host has its own. */
	{ "*[/_-]@(serial|uuid|wwid|tag|address|hostname|id|uptime)", .kind = IGNORED },
	{ "/proc/swaps", .kind = IGNORED },
	{ TCP_RMEM, .kind = IGNORED }, /* by the size of memory */
	{ "/sys/block/@(loop|ram|zram|dm-|sr)*", .kind = IGNORED },
	/* Another fact says the same. */
	{ "@(" BOOT_LINE "|/proc/version|" CLOCKSOURCES ")", .kind = IGNORED },
	{ CPU_DIR "/@(isolated|nohz_full)", .kind = IGNORED },
	{ WORKQUEUES "/writeback/cpumask", FACT_FILE, .form = AS_CPU_MASK },
	{ WORKQUEUES "/*/cpumask", .kind = IGNORED },

	{ WORKQUEUE_MASK "*", FACT_FILE, .form = AS_CPU_MASK },
	{ "*/@(default_smp_affinity|rps_default_mask)", FACT_FILE, .form = AS_CPU_MASK },
	{ FAIR_SERVER "/*/runtime", FACT_FILE, .name = FAIR_SERVER "/cpu*/runtime" },
	{ FAIR_SERVER "/*/period", FACT_FILE, .name = FAIR_SERVER "/cpu*/period" },
	{ "@(/sys/devices/*/driver|/sys/module/*/version)", .kind = FACT_DRIVER },
	{ "@(/sys/class/dmi/*|*/microcode/version)", .kind = FACT_FIRMWARE },
	{ CPU_DIR "/vulnerabilities/*", .kind = FACT_MITIGATION },
	{ "*", .kind = FACT_FILE },
	/* clang-format on */
};

/* They say where a host's disks and network are, or how its console looks. */
static const char own_boot_words[] =
	"@(BOOT_IMAGE|BOOTIF|root|root@(flags|fstype|wait|delay)|resume*|initrd|ip|ifname|bond|vlan|"
	"nameserver|netroot|nfsroot|boot|ostree|rd.*|rd_*|ignition.*|inst.*|ds|*hostname|"
	"*machine_id|*uuid|*UUID|ro|rw|rhgb|splash|vt.handoff|LANG|KEYTABLE|SYSFONT)";
static const char cpu_list_boot_words[] =
	"@(isolcpus|nohz_full|rcu_nocbs|irqaffinity|kthread_cpus)";

struct reading {
	enum fact_kind kind;
	const char *name, *value;
};

struct readings {
	VEC(struct reading) all;
	struct pool pool;
};

static void add(struct readings *readings, enum fact_kind kind, const char *name, const char *value)
{
	if (value)
		*vec_push(&readings->all) = (struct reading){ kind, name, value };
}

static const char *plain_value(struct pool *pool, const char *text, enum value_form form)
{
	const char *open = strchr(text, '['), *close = open ? strchr(open, ']') : NULL;
	struct strbuf plain = { 0 };
	struct cpuset cpus;

	if (form == AS_CPU_MASK && !cpuset_parse_mask(&cpus, text, NULL))
		return cpuset_empty(&cpus)
			       ? "no CPU"
			       : pool_printf(pool, "CPUs %s", pool_cpu_list(pool, &cpus));
	/* Which choices there are depends on the kernel. */
	if (close)
		return pool_printf(pool, "%.*s", (int)(close - open - 1), open + 1);
	for (const char *tab; (tab = strstr(text, ESCAPED_TAB)); text = tab + strlen(ESCAPED_TAB))
		strbuf_printf(&plain, "%.*s ", (int)(tab - text), text);
	strbuf_puts(&plain, text);
	return pool_take(pool, &plain);
}

static void read_files(struct readings *readings, const cJSON *settings)
{
	json_for_each(setting, cJSON_IsObject(settings) ? settings : NULL) {
		const char *value = json_get_text(setting, NULL);
		const struct file_row *row = file_rows;

		while (row + 1 < file_rows + ARRAY_SIZE(file_rows) &&
		       !matches(row->path, setting->string))
			row++;
		if (value && row->kind != IGNORED)
			add(readings, row->kind, row->name ?: setting->string,
			    plain_value(&readings->pool, value, row->form));
	}
}

static const char *boot_value(struct pool *pool, const char *name, const char *value)
{
	const char *list;
	struct cpuset cpus;

	if (!*value || streq(value, "(removed)"))
		return "";
	list = isolcpus_list(value);
	if (!matches(cpu_list_boot_words, name) || cpuset_parse_list(&cpus, list, NO_CPU, NULL))
		return value;
	return pool_printf(pool, "%.*s%s", (int)(list - value), value, pool_cpu_list(pool, &cpus));
}

static void read_boot_words(struct readings *readings, const char *line)
{
	struct pool *pool = &readings->pool;
	struct boot_word word;

	while (line && boot_next_word(&line, &word)) {
		const char *value =
			pool_printf(pool, "%.*s", (int)word.value_len, word.value ?: "");

		if (*word.name && !matches(own_boot_words, word.name))
			add(readings, FACT_BOOT, pool_strdup(pool, word.name),
			    boot_value(pool, word.name, value));
	}
}

static void read_cpus(struct readings *readings, const cJSON *list)
{
	static const char *const flags[] = { "online", "isolated", "nohz_full" };
	struct cpuset sets[ARRAY_SIZE(flags)] = { 0 };
	bool knows_isolation = false, knows_topology = false;

	json_for_each(cpu, list) {
		knows_isolation |= cJSON_IsBool(json_get(cpu, "isolated"));
		knows_topology |= json_get_int(cpu, "socket") >= 0;
		for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
			if (json_get_bool(cpu, flags[i]))
				cpuset_add(&sets[i], json_get_int(cpu, "cpu"));
		add(readings, FACT_CPUS, "frequency governor", json_get_text(cpu, "governor"));
		add(readings, FACT_CPUS, "deepest idle state", json_get_text(cpu, "deepest_idle"));
	}
	/* Without the topology, the CPUs are only those that a paste happened to show. */
	for (size_t i = !knows_topology; i < ARRAY_SIZE(flags) && knows_isolation; i++)
		add(readings, FACT_CPUS, pool_printf(&readings->pool, "%s CPUs", flags[i]),
		    cpuset_empty(&sets[i]) ? "none" : pool_cpu_list(&readings->pool, &sets[i]));
}

static void read_tasks(struct readings *readings, const cJSON *report)
{
	const cJSON *irqbalance = json_get(json_get(report, "machine"), "irqbalance");

	if (cJSON_IsBool(irqbalance))
		add(readings, FACT_TASK, "irqbalance",
		    cJSON_IsTrue(irqbalance) ? "running" : "not running");
	json_for_each(task, json_get(report, "tasks"))
		if (json_get_text(task, "comm"))
			add(readings, FACT_TASK,
			    pool_printf(&readings->pool, "policy of %s",
					json_get_text(task, "comm")),
			    json_get_text(task, "policy"));
}

static int by_fact(const struct reading *a, const struct reading *b)
{
	return COMPARE(a->kind, b->kind) ?: strcmp(a->name, b->name);
}

static int by_fact_and_value(const void *left, const void *right)
{
	const struct reading *a = left, *b = right;

	return by_fact(a, b) ?: strcmp(a->value, b->value);
}

/* A fact that was read several times, as of each CPU, has each of its values once. */
static void add_merged(struct fleet *fleet, struct host *host, struct readings *readings)
{
	struct strbuf values __autofree = { 0 };

	vec_sort(&readings->all, by_fact_and_value);
	vec_for_each(reading, &readings->all) {
		bool is_last = reading + 1 == readings->all.items + readings->all.len;

		if (is_last || by_fact_and_value(reading, reading + 1))
			strbuf_item(&values, " ", "%s", reading->value);
		if (!is_last && !by_fact(reading, reading + 1))
			continue;
		add_host_fact(fleet, host, reading->kind, reading->name, strbuf_text(&values));
		strbuf_truncate(&values, 0);
	}
}

void gather_facts(struct fleet *fleet, struct host *host, const cJSON *report)
{
	const cJSON *machine = json_get(report, "machine"),
		    *settings = json_get(machine, "settings");
	const char *boot_line = json_get_text(settings, BOOT_LINE);
	struct readings readings = { 0 };

	host->has_boot_line = boot_line && *boot_line;
	add(&readings, FACT_KERNEL, "kernel", json_get_text(machine, "kernel"));
	read_boot_words(&readings, boot_line);
	read_cpus(&readings, json_get(machine, "cpus"));
	read_tasks(&readings, report);
	read_files(&readings, settings);
	add_merged(fleet, host, &readings);
	vec_free(&readings.all);
	pool_free(&readings.pool);
}
