// SPDX-License-Identifier: GPL-2.0-only
/* Running the checks of settings, and the audit's verdict. */
#include "audit.h"

/* What a check needs in order to make sense. */
enum need {
	NOTHING,
	PROTECTED,    /* some protected CPUs */
	HOUSEKEEPING, /* and others to move work to */
};

#define CHECK_ROW(id, need, run) { id, need, run },
static const struct {
	const char *id;
	enum need need;
	finding_fn *run;
} checks[] = { CHECKS(CHECK_ROW) };

const char *audit_id(size_t index)
{
	array_for_each(check, checks)
		if (!index--)
			return check->id;
	for_each_tunable(row)
		if (row->id && !index--)
			return row->id;
	return NULL;
}

void report_add_audit(struct report *report)
{
	struct finding_ctx ctx = finding_ctx(report, NULL);
	size_t first = report->findings.len;
	enum need met = NOTHING;

	/* diagnose() may have added them already. */
	vec_for_each_ptr(finding, &report->findings)
		if (finding->setting)
			return;
	ctx.protect = protected_cpus(ctx.evidence);
	ctx.housekeeping = machine_housekeeping(ctx.machine, &ctx.protect);
	cpuset_subtract(&ctx.housekeeping, &ctx.protect);
	if (!cpuset_empty(&ctx.protect))
		met = cpuset_empty(&ctx.housekeeping) ? PROTECTED : HOUSEKEEPING;
	array_for_each(check, checks) {
		ctx.id = check->id;
		if (check->need <= met)
			check->run(&ctx);
	}
	for_each_tunable(row) {
		ctx.id = row->id;
		if (row->id)
			check_tunable(&ctx, row);
	}
	close_findings(report, first);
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
	struct strbuf missing __autofree = { 0 };

	array_for_each(part, parts)
		if (!part->known)
			strbuf_item(&missing, ", ", "%s", part->name);
	if (!missing.len)
		return false;
	add_blind_spot(
		report, "settings-missing", NULL,
		"%s: `corenoise audit --save FILE` on the machine keeps all that it can read",
		missing.text);
	return true;
}

static void write_verdict(struct report *report, bool partial)
{
	struct cpuset protect = protected_cpus(report->evidence);
	size_t warnings = 0, infos;
	struct strbuf line = { 0 };

	vec_for_each_ptr(finding, &report->findings)
		warnings += finding->severity > SEVERITY_INFO;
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
	report->headline = pool_take(&report->pool, &line);
}

struct report *audit(const struct evidence *evidence)
{
	struct report *report = report_new(evidence);

	report_add_audit(report);
	write_verdict(report, say_what_is_missing(report));
	add_blind_spot(
		report, "settings-only", NULL,
		"noise itself, and firmware settings: `sudo corenoise` measures what really interrupts a core");
	return report;
}
