/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one model that every output format renders. A figure that was not measured is UNMEASURED.
 * Text may hold any bytes that a machine or a file supplied: each format makes them inert.
 */
#ifndef CORENOISE_DIAGNOSIS_REPORT_H
#define CORENOISE_DIAGNOSIS_REPORT_H

#include <corenoise/diagnosis/evidence.h>

enum severity {
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_CRITICAL,
	NR_SEVERITIES
};
enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_IDLE,
	VERDICT_QUIET,
	VERDICT_NOISY,
	NR_VERDICTS
};

extern const char *const severity_names[NR_SEVERITIES];
extern const char *const verdict_names[NR_VERDICTS];

/* One step from the origin to the victim, with the setting that allowed it, if there is one. */
struct link {
	const char *text, *path, *value;
};

struct fix {
	const char *text;
	const char *command; /* POSIX shell, for root, safe to run twice; NULL for mere advice */
	const char *undo;
	const char *risk;
	bool reboot;
};

struct finding {
	const char *id;
	/* id:cpus:subject. PIDs and IRQ numbers change at a reboot, so it holds neither. */
	const char *key;
	const char *subject; /* the last part of the key; may be empty */
	enum severity severity;
	struct cpuset cpus;
	const char *summary;
	u64 count, total_ns, max_ns, max_at_ns;
	u64 period_ns; /* UNMEASURED unless it recurs regularly */
	bool inferred;
	bool expected; /* by --expect: shown, but not graded */
	bool setting;  /* about settings alone */
	struct who victim, culprit;
	int culprit_cpu;
	VEC(struct link) chain;
	VEC(struct fix) fixes; /* best first; the others are alternatives */
	string_vec notes;
	VEC(const struct cause *) causes; /* what was filed under it, most time first */
};

/* One watched core. */
struct core_report {
	int cpu;
	enum verdict verdict;
	enum severity severity; /* of its total, or of its worst finding */
	struct who victim;
	u64 noise_ns, max_ns, p99_ns, episodes;
	/* The same without expected sources, and with wakeups only in max_ns: what budgets judge.
	 */
	u64 graded_noise_ns, graded_max_ns, graded_episodes;
	const struct core *measured; /* NULL without times */
	/* Most first. Without a measurement they come from the counters, and have no times. */
	VEC(struct source) sources;
};

/* One of the victims' threads. */
struct task_report {
	struct who who;
	enum policy policy;
	struct cpuset affinity; /* empty if unknown */
	double cpu_share;	/* below 0 if unknown */
	u64 switches, migrations;
};

struct report {
	const struct evidence *evidence;
	const char *headline;	       /* the verdict, in a sentence or three */
	VEC(struct core_report) cores; /* by number */
	VEC(struct task_report) tasks;
	VEC(struct finding *) findings; /* worst first */
	VEC(struct blind_spot) blind_spots;
	string_vec notes;
	struct check *check;   /* or NULL; see budget.h */
	struct moment *moment; /* or NULL; see moment.h */
	struct pool pool;
};

/* Both borrow the evidence. The first judges what was measured, the second the settings. */
struct report *diagnose(const struct evidence *evidence);
struct report *audit(const struct evidence *evidence);
/* Adds what audit() finds to a report, and sorts it again. */
void report_add_audit(struct report *report);

struct report *report_new(const struct evidence *evidence);
void report_free(struct report *report);
/* Text that lives as long as the report. */
#define report_text(report, ...) pool_printf(&(report)->pool, __VA_ARGS__)
/* A list of CPUs, and a quoted shell word, that live as long. */
const char *report_cpu_list(struct report *report, const struct cpuset *cpus);
const char *report_shell_word(struct report *report, const char *text);
/* cpus may be NULL. */
void report_blind_spot(struct report *report, const char *id, const struct cpuset *cpus,
		       const char *text);
const struct core_report *report_core(const struct report *report, int cpu);

/* A new finding of severity info, with nothing measured. The subject may be NULL. */
struct finding *report_add_finding(struct report *report, const char *id, const struct cpuset *cpus,
				   const char *subject);
void report_sort_findings(struct report *report);
/* The strings must live as long as the report. */
void finding_link(struct finding *finding, const char *text, const char *path, const char *value);
struct fix *finding_fix(struct finding *finding, const char *text, const char *command,
			const char *undo);
/* A fix that writes a value to a file, and whose undo writes the old one back, if that is known. */
struct fix *finding_fix_write(struct report *report, struct finding *finding, const char *text,
			      const char *path, const char *value, const char *old_value);
/* A fix that needs these words on the boot line. */
struct fix *finding_fix_boot(struct report *report, struct finding *finding, const char *words,
			     const char *effect);

/* "TradeApp (31594)", with the thread's id. */
struct label format_who(const struct who *who);

/* By the default limits for that core. Any figure may be UNMEASURED. */
enum severity grade(const struct evidence *evidence, int cpu, u64 count, u64 total_ns, u64 max_ns);

#endif
