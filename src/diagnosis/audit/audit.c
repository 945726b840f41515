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

bool audit_may_warn(const char *id)
{
	static const char *const ids[] = { "boot-not-granted", "not-isolated", "not-pinned",
					   "rt-everywhere", "shared-core" };

	return is_one_of(id, ids);
}

void report_add_audit(struct report *report)
{
	struct finding_ctx ctx = finding_ctx(report, NULL);
	size_t first = report->findings.len;
	string_vec ran __autofree = { 0 };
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
		if (check->need > met)
			continue;
		check->run(&ctx);
		*vec_push(&ran) = check->id;
	}
	for_each_tunable(row) {
		ctx.id = row->id;
		if (row->id)
			check_tunable(&ctx, row);
	}
	close_findings(report, first);
	report->unread.len = 0;
	find_unread(&ctx, &ran);
}

static void say_what_is_missing(struct report *report)
{
	struct strbuf lone __autofree = { 0 };

	vec_for_each(unread, &report->unread) {
		struct strbuf ids __autofree = { 0 };

		vec_for_each_ptr(id, &unread->checks)
			strbuf_item(unread->is_tunable ? &lone : &ids, ", ", "%s", id);
		if (ids.len)
			add_blind_spot(report, BLIND_SETTINGS, &unread->cpus, "%s, for %s",
				       unread->text, ids.text);
	}
	if (lone.len)
		add_blind_spot(report, BLIND_SETTINGS, NULL, "the setting behind %s", lone.text);
	if (!report->unread.len)
		return;
	if (report->evidence->machine->read_in_place)
		add_note(report, "Only root, outside any container, can read every setting.");
	else
		add_note(
			report,
			"`corenoise audit --save FILE` on the machine keeps all that it can read.");
}

size_t count_unchecked(const struct report *report)
{
	string_vec ids __autofree = { 0 };

	vec_for_each(unread, &report->unread)
		vec_for_each_ptr(id, &unread->checks)
			if (!string_vec_has(&ids, id))
				*vec_push(&ids) = id;
	return ids.len;
}

static void write_verdict(struct report *report)
{
	struct cpuset protect = protected_cpus(report->evidence);
	size_t warnings = 0, infos, unchecked = count_unchecked(report);
	struct strbuf line = { 0 };

	vec_for_each_ptr(finding, &report->findings)
		warnings += finding->severity > SEVERITY_INFO;
	infos = report->findings.len - warnings;
	if (warnings)
		strbuf_printf(&line, "%zu setting%s wrong", warnings,
			      warnings > 1 ? "s are" : " is");
	else
		strbuf_printf(&line, "No setting %sis plainly wrong",
			      unchecked ? "that could be read " : "");
	if (!cpuset_empty(&protect))
		strbuf_printf(&line, " for %s", format_cpus(&protect).text);
	strbuf_putc(&line, '.');
	if (infos)
		strbuf_printf(&line, " %zu %s%s worth knowing about.", infos,
			      warnings ? "more " : "", infos > 1 ? "are" : "is");
	if (unchecked)
		strbuf_printf(&line, " %zu check%s could not be made in full.", unchecked,
			      plural(unchecked));
	report->headline = pool_take(&report->pool, &line);
}

struct report *audit(const struct evidence *evidence)
{
	struct report *report = report_new(evidence);

	report_add_audit(report);
	say_what_is_missing(report);
	write_verdict(report);
	add_blind_spot(
		report, "settings-only", NULL,
		"noise itself, and firmware settings: `sudo corenoise` measures what really interrupts a core");
	return report;
}
