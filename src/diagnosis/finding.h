/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a finding: what the rules and the audit's checks share. */
#ifndef CORENOISE_DIAGNOSIS_FINDING_H
#define CORENOISE_DIAGNOSIS_FINDING_H

#include <corenoise/diagnosis/report.h>
#include <corenoise/machine/tunables.h>

struct finding_ctx {
	struct report *report;
	const struct evidence *evidence;
	const struct machine *machine;
	const char *id;		 /* of the rule or check that is running */
	struct finding *finding; /* the one that was opened last */
	int cpu;		 /* the one of its CPUs that the chain speaks of */
	/* Only for a finding that is made of episodes: their group, and its lead's key. */
	const struct group *group;
	const struct cause_key *key;
	bool has_cure; /* its action has given fixes, so the rule guesses at none */
	/* Only in the audit. Either may be empty. */
	struct cpuset protect, housekeeping;
};

typedef void finding_fn(struct finding_ctx *ctx);

static inline struct finding_ctx finding_ctx(struct report *report, const char *id)
{
	return (struct finding_ctx){ report, report->evidence, report->evidence->machine,
				     .id = id };
}

/* A finding of severity info, which all that follows adds to. cpus and subject may be NULL. */
struct finding *open_finding(struct finding_ctx *ctx, const struct cpuset *cpus,
			     const char *subject);
#define open_finding_on(ctx, cpu, subject) \
	open_finding(ctx, (struct cpuset[]){ cpuset_of(cpu) }, subject)
/* Completes the findings from this index on, and sorts them all. */
void close_findings(struct report *report, size_t first);
/* grading.c */
double harm_of(const struct evidence *evidence, const struct finding *finding);
/* culprit_unit.c */
void name_culprit_unit(struct finding_ctx *ctx);

#define text_of(ctx, ...) report_text((ctx)->report, __VA_ARGS__)
/* One sentence. A name that opens it must be an argument, to keep its case in the headline. */
struct finding *summarise(struct finding_ctx *ctx, const char *format, ...) __printf(2, 3);
#define step_at(ctx, path, value, ...) \
	finding_link((ctx)->finding, text_of(ctx, __VA_ARGS__), path, value)
#define step(ctx, ...) step_at(ctx, NULL, NULL, __VA_ARGS__)
#define step_setting(ctx, path, ...) \
	step_at(ctx, path, machine_setting((ctx)->machine, path), __VA_ARGS__)
#define remark(ctx, ...) (*vec_push(&(ctx)->finding->notes) = text_of(ctx, __VA_ARGS__))

/* A setting's value, or NULL. Of "always [madvise] never" it is madvise. */
const char *setting_value(struct finding_ctx *ctx, const char *path);

/* Starts a fix. It is mere advice unless changes follow. */
struct fix *add_fix(struct finding_ctx *ctx, const char *format, ...) __printf(2, 3);
/* These add a change to the last fix, and return the fix. */
struct fix *add_change(struct finding_ctx *ctx, struct fix_change change);
#define change(ctx, ...) add_change(ctx, (struct fix_change){ .kind = __VA_ARGS__ })
struct fix *change_file(struct finding_ctx *ctx, const char *path, const char *value,
			const char *old);
/* For each of the finding's CPUs. */
struct fix *change_cpu_files(struct finding_ctx *ctx, const char *glob, const char *value,
			     const char *old);
/* To its good value, from the table of tunables. */
struct fix *change_tunable(struct finding_ctx *ctx, const char *path);
/* An empty "old" is unknown. */
struct fix *change_irq(struct finding_ctx *ctx, int irq, const char *name, const struct cpuset *to,
		       const struct cpuset *old);
struct fix *change_mask(struct finding_ctx *ctx, const char *path, const struct cpuset *to,
			const char *old);
/* The value is NULL for a bare word. */
struct fix *change_boot(struct finding_ctx *ctx, const char *name, const char *value);
/* Adds CPUs to a parameter's list. The flag is one of isolcpus=, or NULL. */
struct fix *change_boot_list(struct finding_ctx *ctx, const char *name, const char *flag,
			     const struct cpuset *cpus);
/* Lifts a cgroup's CPU quota. */
struct fix *change_quota(struct finding_ctx *ctx, const struct cgroup *cgroup);

/* A whole fix of one boot parameter. */
struct fix *fix_boot(struct finding_ctx *ctx, const char *name, const char *value,
		     const char *effect);
/* The fix for a row of the tunables; first the boot line's, if that is safer. */
void fix_tunable(struct finding_ctx *ctx, const char *path, const char *effect);

/* fixes/change.c: fills in the command and its undo. */
void render_fix(struct report *report, struct fix *fix);
/* fixes/boot_line.c: sets report->boot, and puts its words into the text of each such fix. */
void merge_boot_line(struct report *report);
bool changes_boot_line(struct report *report, const struct fix *fix);
/* For a hint that shows one of corenoise's own options. */
const char *shell_word(struct report *report, const char *text);

/* The thread id may have been reused, or be from another boot, so the name must agree. */
const struct thread *thread_of(const struct machine *machine, const struct who *who);
struct who with_process(const struct machine *machine, struct who who);
bool is_corenoise(const struct evidence *evidence, const struct who *who);

#endif
