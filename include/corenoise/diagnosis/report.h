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

/* Each says what the target and the values of a change are. */
enum fix_kind {
	SET_FILE,	      /* a path in /proc or /sys, and what to write */
	SET_MASK,	      /* the same, for a mask of CPUs in hex */
	SET_CPU_FILES,	      /* the same for each of "cpus", whose number is a * in the path */
	SET_IRQ_AFFINITY,     /* the handler of IRQ "id"; a list of CPUs */
	SET_THREAD_AFFINITY,  /* the name of thread "id"; a list of CPUs */
	SET_PROCESS_AFFINITY, /* the same for every thread of process "id" */
	SET_UNIT_CPUS,	      /* a systemd unit; its AllowedCPUs= */
	SET_THREAD_POLICY,    /* the name of thread "id"; as tuned spells it: f:50, r:1, o:0 */
	SET_PROCESS_STATE,    /* the name of process "id"; STOP or CONT */
	SET_SERVICE,	      /* a systemd unit; stop or start */
	SET_IRQBALANCE_BAN,   /* its file of variables; IRQBALANCE_BANNED_CPUS */
	SET_NIC_CHANNELS,     /* an interface; the number of combined channels */
	SET_NIC_RX_CHANNELS,  /* the same, where a driver counts those that receive */
	SET_SWAP,	      /* a device or a file; off, on, or a priority */
	/* Its name; its value, or NULL. For a list of CPUs, "cpus" to add, and a flag or NULL. */
	SET_BOOT_PARAMETER,
	NR_FIX_KINDS
};

struct fix_change {
	enum fix_kind kind;
	const char *target; /* outlasts a reboot, as the id does not; NULL if it is unknown */
	const char *value;
	const char *old; /* NULL unless it was read */
	int id;
	const struct cpuset *cpus;
};

typedef VEC(struct fix_change) fix_change_vec;

/* How the changes of one fix go together in its command. A plan makes all of them, or none. */
enum fix_join {
	JOIN_ORDERED, /* each needs the one before, and they are undone backwards */
	JOIN_APART,   /* each stands alone */
	JOIN_IRQS,    /* each stands alone, and all give IRQs one affinity */
};

struct fix {
	const char *text, *risk;
	const char *effect;	/* of a change to the boot line: the text without the words */
	fix_change_vec changes; /* none for mere advice */
	enum fix_join join;
	bool reboot; /* the text says so too */
	/* The changes in POSIX shell, for root, safe to run twice; or NULL. */
	const char *command, *undo;
};

struct boot_command {
	const char *tool, *command, *undo;
};

/* Every fix that needs a reboot, as one change to the boot line. */
struct boot_edit {
	const char *removed, *added; /* words; "added" is NULL if nothing is to change */
	string_vec risks, notes;
	VEC(struct boot_command) commands;
};

struct finding {
	const char *id;
	/* id:cpus:subject. PIDs and IRQ numbers change at a reboot, so it holds neither. */
	const char *key;
	const char *subject; /* the last part of the key; may be empty */
	enum severity severity;
	struct cpuset cpus;
	const char *summary;
	bool opens_with_name; /* so the summary keeps its case inside a sentence */
	bool states_count;    /* or its rate, in the summary */
	u64 count, total_ns, max_ns, max_at_ns;
	u64 period_ns;	     /* UNMEASURED unless it recurs regularly */
	double harm;	     /* how many times over the limits of a warning it is */
	bool is_stall;	     /* the victim's own, which is no part of the noise */
	bool repeats_a_wait; /* that stall is for a work item, whose own finding comes first */
	bool is_wait;	     /* so its total is not time that anyone lost */
	bool of_bystander;   /* no victim felt it */
	bool inferred;
	bool expected; /* by --expect: shown, but not graded */
	bool setting;  /* about settings alone */
	struct who victim, culprit;
	int culprit_cpu;
	const struct cgroup_unit *culprit_unit; /* or NULL; see units.h */
	/* What the culprit did: an id, and in words. NULL if it is unknown. */
	const char *action, *action_text;
	bool forces_faults; /* that action does, on the victim */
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
	/* What budgets judge: no expected sources, and wakeups only in max_ns. */
	u64 graded_noise_ns, graded_max_ns, graded_episodes;
	u64 stall_ns, max_stall_ns;  /* of its victims; no part of those */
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

/* Something that checks of settings needed, and could not read. */
struct unread_input {
	const char *name, *text; /* the latter says of which CPUs or threads, too */
	struct cpuset cpus;	 /* empty unless it is of some */
	string_vec checks;	 /* their ids */
	bool is_tunable;	 /* so its name is its path */
};

struct report {
	const struct evidence *evidence;
	const char *headline;	       /* the verdict, in a sentence or three */
	VEC(struct core_report) cores; /* by number */
	VEC(struct task_report) tasks;
	VEC(struct finding *) findings; /* worst first */
	struct boot_edit boot;
	blind_spot_vec blind_spots;
	VEC(struct unread_input) unread;
	string_vec notes;
	struct check *check;   /* or NULL; see budget.h */
	struct moment *moment; /* or NULL; see moment.h */
	struct spikes *spikes; /* or NULL; see spikes.h */
	struct pool pool;
};

/* Both borrow the evidence. The first judges what was measured, the second the settings. */
struct report *diagnose(const struct evidence *evidence);
struct report *audit(const struct evidence *evidence);
/* Adds what audit() finds to a report, and sorts it again. */
void report_add_audit(struct report *report);
/* How many of its checks lacked something. */
size_t count_unchecked(const struct report *report);
#define BLIND_SETTINGS "settings-missing"

struct report *report_new(const struct evidence *evidence);
void report_free(struct report *report);
void boot_edit_free(struct boot_edit *edit);
/* Text that lives as long as the report. */
#define report_text(report, ...) pool_printf(&(report)->pool, __VA_ARGS__)
#define report_cpu_list(report, cpus) pool_cpu_list(&(report)->pool, cpus)
const char *report_cpu_mask(struct report *report, const struct cpuset *cpus);
const struct core_report *report_core(const struct report *report, int cpu);

/* A new finding of severity info, with nothing measured. The subject may be NULL. */
struct finding *report_add_finding(struct report *report, const char *id, const struct cpuset *cpus,
				   const char *subject);
char *finding_key(const char *id, const struct cpuset *cpus, const char *subject) __allocates;
void report_sort_findings(struct report *report);
/* The strings must live as long as the report. */
void finding_link(struct finding *finding, const char *text, const char *path, const char *value);

/* "TradeApp (31594)", with the thread's id. */
struct label format_who(const struct who *who);
#define format_thread(thread) format_who((struct who[]){ who_of(thread) })

/* By the default limits for that core. Any figure may be UNMEASURED. */
enum severity grade(const struct evidence *evidence, int cpu, u64 count, u64 total_ns, u64 max_ns);

/* Every finding's id, which scripts depend on: first those that rest on a measurement. */
extern const char *const finding_ids[];
extern const size_t nr_finding_ids;
/* Those about settings alone. Counts from 0, and gives NULL after the last. */
const char *audit_id(size_t index);
/* Whether such a finding can be more than info. */
bool audit_may_warn(const char *id);

/* What --expect covers. */
bool name_is_expected(const struct evidence *evidence, const char *kind, const char *name, int irq);
bool irq_is_expected(const struct evidence *evidence, const struct irq *irq);
bool cause_is_expected(const struct evidence *evidence, const struct cause_key *key);
/* True only of a device or a user's task: other sources may be working for an expected one. */
bool source_is_unexpected(const struct evidence *evidence, const struct source *source);

#endif
