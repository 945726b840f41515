// SPDX-License-Identifier: GPL-2.0-only
/* The table of checks, and the audit's verdict. */
#include <corenoise/diagnosis/audit_ids.h>

#include "audit.h"

/* What a check needs in order to make sense. */
enum need {
	NOTHING,
	PROTECTED, /* some protected CPUs */
	REFUGE,	   /* and others to move work to */
};

static const struct check_entry {
	const char *id;
	enum need need;
	setting_check *run;
	const struct knob *knob;
} checks[] = {
	{ "boot-not-granted", NOTHING, check_boot_granted, NULL },
	{ "rt-everywhere", NOTHING, check_rt_everywhere, NULL },
	{ "not-isolated", NOTHING, check_isolated, NULL },
	{ "no-nohz-full", PROTECTED, check_nohz_full, NULL },
	{ "rcu-not-offloaded", PROTECTED, check_rcu_offload, NULL },
	{ "boot-tuning", PROTECTED, check_boot_tuning, NULL },
	{ "mitigations-off", NOTHING, check_mitigations, NULL },
	{ "no-housekeeping", PROTECTED, check_housekeeping, NULL },
	{ "first-core", PROTECTED, check_first_core, NULL },
	{ "smt-shared", PROTECTED, check_siblings, NULL },
	{ "cpu-governor", NOTHING, check_governor, NULL },
	{ "idle-states", PROTECTED, check_idle_states, NULL },
	{ "clocksource", NOTHING, check_clocksource, NULL },
	{ "virtual-machine", NOTHING, check_virtual, NULL },
	{ "irq-affinity", REFUGE, check_irq_affinity, NULL },
	{ "irq-default-affinity", REFUGE, check_default_irq_affinity, NULL },
	{ "managed-irq", REFUGE, check_managed_irqs, NULL },
	{ "irqbalance", REFUGE, check_irqbalance, NULL },
	{ "rq-affinity", REFUGE, check_rq_affinity, NULL },
	{ "packet-steering", REFUGE, check_packet_steering, NULL },
	{ "nic-queues", REFUGE, check_nic_queues, NULL },
	{ "workqueue-affinity", REFUGE, check_workqueues, NULL },
	{ "lockup-watchdog", REFUGE, check_lockup_watchdog, NULL },
	{ "not-pinned", NOTHING, check_pinned, NULL },
	{ "shared-core", REFUGE, check_shared_cores, NULL },
	{ "foreign-threads", REFUGE, check_foreign_threads, NULL },
	{ "cgroup-quota", NOTHING, check_quotas, NULL },
	{ "swap", PROTECTED, check_swap, NULL },
	{ "rt-limit", NOTHING, check_rt_limit, NULL },
	{ "fair-server", NOTHING, check_fair_server, NULL },
	{ "kthread-starvation", NOTHING, check_starvation, NULL },
	{ "console", PROTECTED, check_console, NULL },
	{ "tcp-buffer", NOTHING, check_tcp_buffer, NULL },
	{ "vmstat-interval", PROTECTED, check_knob, &vmstat_knob },
	{ "nmi-watchdog", PROTECTED, check_knob, &nmi_watchdog_knob },
	{ "timer-migration", PROTECTED, check_knob, &timer_migration_knob },
	{ "mce-polling", PROTECTED, check_knob, &mce_knob },
	{ "turbo", PROTECTED, check_knob, &turbo_knob },
	{ "transparent-hugepages", NOTHING, check_knob, &hugepage_knob },
	{ "numa-balancing", NOTHING, check_knob, &numa_knob },
	{ "ksm", NOTHING, check_knob, &ksm_knob },
	{ "compaction", PROTECTED, check_knob, &compaction_knob },
	{ "busy-poll", PROTECTED, check_knob, &busy_poll_knob },
};

const char *audit_id(size_t index)
{
	return index < ARRAY_SIZE(checks) ? checks[index].id : NULL;
}

void report_add_audit(struct report *report)
{
	const struct machine *machine = report->evidence->machine;
	struct auditor auditor = { report, machine, .protect = protected_cpus(report->evidence) };
	enum need met = cpuset_empty(&auditor.protect) ? NOTHING : PROTECTED;

	/* diagnose() may have added them already. */
	vec_for_each(finding, &report->findings)
		if ((*finding)->setting)
			return;
	auditor.refuge = machine_housekeeping(machine, &auditor.protect);
	cpuset_subtract(&auditor.refuge, &auditor.protect);
	if (met == PROTECTED && !cpuset_empty(&auditor.refuge))
		met = REFUGE;
	array_for_each(check, checks) {
		auditor.id = check->id;
		auditor.knob = check->knob;
		if (check->need <= met)
			check->run(&auditor);
	}
	report_sort_findings(report);
}

static bool knows_irqs(const struct machine *machine)
{
	vec_for_each(irq, &machine->irqs)
		if (!cpuset_empty(&irq->affinity))
			return true;
	return false;
}

/* Returns whether anything is missing. */
static bool say_what_is_missing(struct report *report)
{
	const struct machine *machine = report->evidence->machine;
	const struct cpu *first = machine_cpu(machine, cpuset_first(&machine->online));
	const struct {
		bool known;
		const char *name;
	} parts[] = {
		{ machine->boot.text, "the boot line" },
		{ machine_setting(machine, CPU_DIR "/isolated"), "the isolation that was granted" },
		{ first && first->core_leader != NO_CPU, "the topology" },
		{ knows_irqs(machine), "IRQ affinities" },
		{ machine->threads.len, "threads" },
		{ machine_setting(machine, VMSTAT_INTERVAL), "sysctls" },
	};
	struct strbuf missing = { 0 };

	array_for_each(part, parts) {
		if (!part->known) {
			strbuf_separate(&missing, ", ");
			strbuf_puts(&missing, part->name);
		}
	}
	if (!missing.len)
		return false;
	report_blind_spot(
		report, "settings-missing", NULL,
		report_text(
			report,
			"%s: `corenoise audit --save FILE` on the machine keeps all that it can read",
			missing.text));
	strbuf_free(&missing);
	return true;
}

static void write_headline(struct report *report, bool partial)
{
	struct cpuset protect = protected_cpus(report->evidence);
	size_t warnings = 0, infos;
	struct strbuf line = { 0 };

	vec_for_each(finding, &report->findings)
		warnings += (*finding)->severity > SEVERITY_INFO;
	infos = report->findings.len - warnings;
	if (warnings)
		strbuf_printf(&line, "%zu setting%s wrong", warnings,
			      warnings > 1 ? "s are" : " is");
	else
		strbuf_printf(&line, "No setting %sis plainly wrong",
			      partial ? "that could be read " : "");
	if (!cpuset_empty(&protect))
		strbuf_printf(&line, " for %s", format_cpus(&protect).text);
	strbuf_putc(&line, '.');
	if (infos)
		strbuf_printf(&line, " %zu %s%s worth knowing about.", infos,
			      warnings ? "more " : "", infos > 1 ? "are" : "is");
	report->headline = pool_adopt(&report->pool, strbuf_take(&line));
}

struct report *audit(const struct evidence *evidence)
{
	struct report *report = report_new(evidence);

	report_add_audit(report);
	write_headline(report, say_what_is_missing(report));
	report_blind_spot(
		report, "settings-only", NULL,
		"noise itself, and firmware settings: `sudo corenoise` measures what really interrupts a core");
	return report;
}
