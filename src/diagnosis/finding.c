// SPDX-License-Identifier: GPL-2.0-only
#include "finding.h"

const struct thread *thread_of(const struct machine *machine, const struct who *who)
{
	const struct thread *thread = machine_thread(machine, who->tid);

	return thread && (!who->comm || starts_with(thread->comm, who->comm)) ? thread : NULL;
}

struct who with_process(const struct machine *machine, struct who who)
{
	const struct thread *thread = thread_of(machine, &who);

	if (thread) {
		who.pid = who.pid ?: thread->pid;
		who.comm = who.comm ?: thread->comm;
	}
	return who;
}

bool is_corenoise(const struct evidence *evidence, const struct who *who)
{
	return evidence->own_pid &&
	       (who->pid == evidence->own_pid || who->tid == evidence->own_pid);
}

struct finding *open_finding(struct finding_ctx *ctx, const struct cpuset *cpus,
			     const char *subject)
{
	ctx->finding =
		report_add_finding(ctx->report, ctx->id, cpus ?: &(struct cpuset){ 0 }, subject);
	ctx->cpu = cpuset_first(&ctx->finding->cpus);
	return ctx->finding;
}

static void blame_corenoise(struct finding_ctx *ctx)
{
	vec_for_each(fix, &ctx->finding->fixes)
		vec_free(&fix->changes);
	ctx->finding->fixes.len = ctx->finding->notes.len = 0;
	add_fix(ctx, "leave corenoise a core of its own to run on: watch fewer cores with -c");
	remark(ctx, "The culprit is corenoise itself, so this noise ends with the scan.");
}

void close_findings(struct report *report, size_t first)
{
	struct finding_ctx ctx = finding_ctx(report, NULL);

	for (size_t i = first; i < report->findings.len; i++) {
		struct finding *finding = ctx.finding = report->findings.items[i];

		finding->victim = with_process(ctx.machine, finding->victim);
		finding->culprit = with_process(ctx.machine, finding->culprit);
		finding->harm = harm_of(ctx.evidence, finding);
		name_culprit_unit(&ctx);
		if (is_corenoise(ctx.evidence, &finding->culprit))
			blame_corenoise(&ctx);
		vec_for_each(fix, &finding->fixes)
			render_fix(report, fix);
	}
	report_sort_findings(report);
}

struct finding *summarise(struct finding_ctx *ctx, const char *format, ...)
{
	ctx->finding->summary = pool_adopt(&ctx->report->pool, formatted(format));
	ctx->finding->opens_with_name = *format == '%';
	return ctx->finding;
}

const char *setting_value(struct finding_ctx *ctx, const char *path)
{
	const char *value = machine_setting(ctx->machine, path);
	const char *open = value ? strchr(value, '[') : NULL;

	return open ? text_of(ctx, "%.*s", (int)strcspn(open + 1, "]"), open + 1) : value;
}

struct fix *add_fix(struct finding_ctx *ctx, const char *format, ...)
{
	struct fix *fix = vec_push(&ctx->finding->fixes);

	fix->text = pool_adopt(&ctx->report->pool, formatted(format));
	return fix;
}

/* The risk of writing a setting comes from its row, whoever offers the fix. */
struct fix *add_change(struct finding_ctx *ctx, struct fix_change change)
{
	struct fix *fix = &ctx->finding->fixes.items[ctx->finding->fixes.len - 1];
	bool writes = change.kind == SET_FILE || change.kind == SET_CPU_FILES;
	const struct tunable *tunable = writes ? tunable_find(change.target) : NULL;

	*vec_push(&fix->changes) = change;
	fix->reboot |= change.kind == SET_BOOT_PARAMETER;
	if (tunable && tunable->risk)
		fix->risk = tunable->risk;
	return fix;
}

struct fix *change_file(struct finding_ctx *ctx, const char *path, const char *value,
			const char *old)
{
	return change(ctx, SET_FILE, path, value, old);
}

struct fix *change_cpu_files(struct finding_ctx *ctx, const char *glob, const char *value,
			     const char *old)
{
	return change(ctx, SET_CPU_FILES, glob, value, old, .cpus = &ctx->finding->cpus);
}

struct fix *change_tunable(struct finding_ctx *ctx, const char *path)
{
	return change_file(ctx, path, tunable_find(path)->good, setting_value(ctx, path));
}

struct fix *change_irq(struct finding_ctx *ctx, int irq, const char *name, const struct cpuset *to,
		       const struct cpuset *old)
{
	return change(ctx, SET_IRQ_AFFINITY, name, report_cpu_list(ctx->report, to),
		      cpuset_empty(old) ? NULL : report_cpu_list(ctx->report, old), irq);
}

struct fix *change_boot(struct finding_ctx *ctx, const char *name, const char *value)
{
	return change(ctx, SET_BOOT_PARAMETER, name, value,
		      machine_boot_parameter(ctx->machine, name));
}

struct fix *change_quota(struct finding_ctx *ctx, const struct cgroup *cgroup)
{
	return change_file(ctx, cgroup->quota_path,
			   ends_with(cgroup->quota_path, "cpu.max") ? "max" : "-1", cgroup->quota);
}

struct fix *fix_boot(struct finding_ctx *ctx, const char *name, const char *value,
		     const char *effect)
{
	add_fix(ctx, "%s", effect);
	return change_boot(ctx, name, value);
}
