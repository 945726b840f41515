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

/* Returns whether anything is left of it. */
static bool drop_idle_changes(struct report *report, struct fix *fix)
{
	size_t kept = 0;

	if (!fix->changes.len)
		return true;
	if (fix->reboot)
		return changes_boot_line(report, fix);
	vec_for_each(change, &fix->changes)
		if (!streq(change->value, change->old))
			fix->changes.items[kept++] = *change;
	fix->changes.len = kept;
	return kept;
}

static void drop_idle_fixes(struct report *report, struct finding *finding)
{
	size_t kept = 0;

	vec_for_each(fix, &finding->fixes) {
		if (drop_idle_changes(report, fix))
			finding->fixes.items[kept++] = *fix;
		else
			vec_free(&fix->changes);
	}
	finding->fixes.len = kept;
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
		drop_idle_fixes(report, finding);
		vec_for_each(fix, &finding->fixes)
			render_fix(report, fix);
	}
	report_sort_findings(report);
	merge_boot_line(report);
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
	bool writes = change.kind <= SET_CPU_FILES;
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

struct fix *change_mask(struct finding_ctx *ctx, const char *path, const struct cpuset *to,
			const char *old)
{
	const char *value = report_cpu_mask(ctx->report, to);
	struct cpuset was;

	/* The file shows what is left of the request once cpuset partitions are taken out. */
	if (streq(path, WORKQUEUE_MASK))
		old = machine_setting(ctx->machine, WORKQUEUE_MASK_ASKED) ?: old;
	if (old && !cpuset_parse_mask(&was, old, NULL) && cpuset_equal(&was, to))
		old = value;
	return change(ctx, SET_MASK, path, value, old);
}

struct fix *change_boot(struct finding_ctx *ctx, const char *name, const char *value)
{
	return change(ctx, SET_BOOT_PARAMETER, name, value);
}

struct fix *change_boot_list(struct finding_ctx *ctx, const char *name, const char *flag,
			     const struct cpuset *cpus)
{
	struct cpuset *copy = pool_zalloc(&ctx->report->pool, sizeof(*copy));

	*copy = *cpus;
	return change(ctx, SET_BOOT_PARAMETER, name, flag, .cpus = copy);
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

void fix_tunable(struct finding_ctx *ctx, const char *path, const char *effect)
{
	const struct tunable *tunable = tunable_find(path);

	if (tunable->boot)
		fix_boot(ctx, tunable->boot, tunable->boot_value, effect)->risk =
			tunable->boot_risk;
	add_fix(ctx, "%s", effect);
	change_tunable(ctx, path);
}
