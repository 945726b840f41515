// SPDX-License-Identifier: GPL-2.0-only
/* Removing what must not leave the machine. Scrubbing twice changes nothing. */
#include "machine/read.h"
#include "source.h"

/* Boot parameters whose values bear on latency and hold no secret. */
static const char *const public_parameters[] = {
	"amd_iommu",
	"amd_pstate",
	"audit",
	"clocksource",
	"console",
	"cpufreq.*",
	"cpuidle.*",
	"default_hugepagesz",
	"hugepages",
	"hugepagesz",
	"idle",
	"intel_idle.*",
	"intel_iommu",
	"intel_pstate",
	"iommu",
	"iommu.*",
	"irqaffinity",
	"isolcpus",
	"kthread_cpus",
	"loglevel",
	"maxcpus",
	"mce",
	"mitigations",
	"nmi_watchdog",
	"nohz",
	"nohz_full",
	"nosmt",
	"nr_cpus",
	"numa_balancing",
	"pcie_aspm",
	"preempt",
	"processor.*",
	"psi",
	"pti",
	"rcu_nocbs",
	"rcupdate.*",
	"rcutree.*",
	"selinux",
	"skew_tick",
	"spectre_v2",
	"sysctl.kernel.*watchdog*",
	"systemd.cpu_affinity",
	"systemd.unified_cgroup_hierarchy",
	"trace_buf_size",
	"transparent_hugepage",
	"tsc",
	"tuned.non_isolcpus",
	"workqueue.*",
};

static const struct kept_lines {
	const char *path, *starts[12];
} kept_lines[] = {
	{ "/proc/*/status",
	  { "Name:", "State:", "Tgid:", "PPid:", "VmLck:", "Cpus_allowed_list:",
	    "voluntary_ctxt_switches:", "nonvoluntary_ctxt_switches:", "Threads:", PS_PREFIX } },
	{ "/proc/stat", { "cpu" } },
	{ "/etc/*/irqbalance", { "IRQBALANCE_BANNED_CPU", "export IRQBALANCE_BANNED_CPU" } },
	{ "/etc/systemd/system.conf*", { "CPUAffinity" } },
};

static bool is_public(const char *name)
{
	array_for_each(pattern, public_parameters)
		if (matches(*pattern, name))
			return true;
	return false;
}

static void scrub_boot_line(struct strbuf *out, const char *line)
{
	struct boot_word word;

	while (boot_next_word(&line, &word)) {
		/* A path or a URL is no parameter's name. */
		if (strpbrk(word.name, "/:@"))
			continue;
		strbuf_item(out, " ", "%s", word.name);
		if (word.value && is_public(word.name) && !memchr(word.value, ' ', word.value_len))
			strbuf_printf(out, "=%.*s", (int)word.value_len, word.value);
		else if (word.value)
			strbuf_puts(out, "=(removed)");
	}
	strbuf_putc(out, '\n');
}

/* Fields count from 1, as in proc(5). */
static bool is_address(int field)
{
	return (field >= 26 && field <= 30) || field == 35 || (field >= 45 && field <= 51);
}

static void scrub_thread_stat(struct strbuf *out, const char *text)
{
	const char *at = strrchr(text, ')');

	if (!at)
		return;
	strbuf_add(out, text, ++at - text);
	for (int field = 3; *at == ' '; field++) {
		size_t len = 1 + strcspn(at + 1, " \n");

		if (is_address(field))
			strbuf_puts(out, " 0");
		else
			strbuf_add(out, at, len);
		at += len;
	}
	strbuf_putc(out, '\n');
}

static void keep_lines(struct strbuf *out, const char *text, const char *const *starts)
{
	for (const char *line = text; *line; line = next_line(line))
		for (const char *const *start = starts; *start; start++)
			if (starts_with(line + strspn(line, " \t"), *start))
				strbuf_add(out, line, next_line(line) - line);
}

static const char *const *lines_kept_of(const char *path)
{
	array_for_each(kept, kept_lines)
		if (matches(kept->path, path))
			return kept->starts;
	return NULL;
}

char *scrub(const char *path, char *content)
{
	struct strbuf out = { 0 };
	const char *const *starts;

	if (starts_with(path, "/sys/") || starts_with(path, "/proc/irq/"))
		return content;
	if (streq(path, "/proc/cmdline"))
		scrub_boot_line(&out, content);
	else if (matches("/proc/[0-9]*/stat", path))
		scrub_thread_stat(&out, content);
	else if ((starts = lines_kept_of(path)))
		keep_lines(&out, content, starts);
	else
		return content;
	free(content);
	return strbuf_take(&out);
}
