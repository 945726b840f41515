// SPDX-License-Identifier: GPL-2.0-only
/* What the checks share, their table, and the audit's verdict. */
#include "audit.h"

void audit_show(struct finding_ctx *ctx, const char *text, const char *path)
{
	if (machine_setting(ctx->machine, path))
		step_setting(ctx, path, "%s", text);
}

struct cpuset protected_in(const struct finding_ctx *ctx, const struct cpuset *cpus)
{
	struct cpuset inside = ctx->protect;

	cpuset_and(&inside, cpus);
	return inside;
}

struct cpuset protected_outside(const struct finding_ctx *ctx, const struct cpuset *cpus)
{
	struct cpuset outside = ctx->protect;

	cpuset_subtract(&outside, cpus);
	return outside;
}

const char *housekeeping_mask(struct finding_ctx *ctx, const struct cpuset *cpus)
{
	struct cpuset kept = *cpus;

	cpuset_and(&kept, &ctx->housekeeping);
	return report_cpu_mask(ctx->report, cpuset_empty(&kept) ? &ctx->housekeeping : &kept);
}

bool is_user_thread(const struct finding_ctx *ctx, const struct thread *thread)
{
	return !thread->kernel && thread->state != 'Z' && thread->pid != ctx->evidence->own_pid;
}

struct cpuset unbalanced_cpus(const struct machine *machine)
{
	struct cpuset cpus = machine->domain_isolated;

	cpuset_or(&cpus, &machine->partition_isolated);
	return cpus;
}

static bool list_avoids(const char *list, const struct cpuset *avoided)
{
	struct cpuset cpus;
	struct error ignored;

	return list && !cpuset_parse_list(&cpus, list, NO_CPU, &ignored) && !cpuset_empty(&cpus) &&
	       !cpuset_intersects(&cpus, avoided);
}

bool systemd_keeps_off(const struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	const char *list = machine_boot_parameter(machine, "systemd.cpu_affinity");

	if (list)
		return list_avoids(list, &ctx->protect);
	vec_for_each(setting, &machine->settings)
		if (starts_with(setting->path, "/etc/systemd/") && strchr(setting->value, '='))
			list = strrchr(setting->value, '=') + 1;
	return list_avoids(list, &ctx->protect);
}

/* What a check needs in order to make sense. */
enum need {
	NOTHING,
	PROTECTED,    /* some protected CPUs */
	HOUSEKEEPING, /* and others to move work to */
};

/* What a row of the tunables cannot say by itself. */
static const struct {
	const char *id;
	enum need need;
	finding_fn *run;
} checks[] = {
	{ "boot-not-granted", NOTHING, check_boot_granted },
	{ "rt-everywhere", NOTHING, check_rt_everywhere },
	{ "not-isolated", NOTHING, check_isolated },
	{ "no-nohz-full", PROTECTED, check_nohz_full },
	{ "rcu-not-offloaded", PROTECTED, check_rcu_offload },
	{ "boot-tuning", PROTECTED, check_boot_tuning },
	{ "mitigations-off", NOTHING, check_mitigations },
	{ "no-housekeeping", PROTECTED, check_housekeeping },
	{ "first-core", PROTECTED, check_first_core },
	{ "smt-shared", PROTECTED, check_siblings },
	{ "cpu-governor", NOTHING, check_governor },
	{ "idle-states", PROTECTED, check_idle_states },
	{ "clocksource", NOTHING, check_clocksource },
	{ "virtual-machine", NOTHING, check_virtual },
	{ "irq-affinity", HOUSEKEEPING, check_irq_affinity },
	{ "managed-irq", HOUSEKEEPING, check_managed_irqs },
	{ "irqbalance", HOUSEKEEPING, check_irqbalance },
	{ "rq-affinity", HOUSEKEEPING, check_rq_affinity },
	{ "packet-steering", HOUSEKEEPING, check_packet_steering },
	{ "nic-queues", HOUSEKEEPING, check_nic_queues },
	{ "lockup-watchdog", HOUSEKEEPING, check_lockup_watchdog },
	{ "not-pinned", NOTHING, check_pinned },
	{ "shared-core", HOUSEKEEPING, check_shared_cores },
	{ "foreign-threads", HOUSEKEEPING, check_foreign_threads },
	{ "cgroup-quota", NOTHING, check_quotas },
	{ "swap", PROTECTED, check_swap },
	{ "rt-limit", NOTHING, check_rt_limit },
	{ "fair-server", NOTHING, check_fair_server },
	{ "kthread-starvation", NOTHING, check_starvation },
	{ "console", PROTECTED, check_console },
	{ "tcp-buffer", NOTHING, check_tcp_buffer },
};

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
	vec_for_each(finding, &report->findings)
		if ((*finding)->setting)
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

static void write_verdict(struct report *report, bool partial)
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
	write_verdict(report, say_what_is_missing(report));
	report_blind_spot(
		report, "settings-only", NULL,
		"noise itself, and firmware settings: `sudo corenoise` measures what really interrupts a core");
	return report;
}
