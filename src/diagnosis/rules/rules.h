/* SPDX-License-Identifier: GPL-2.0-only */
/* From causes to findings: what the steps of diagnose() and its rules share. */
#ifndef CORENOISE_DIAGNOSIS_RULES_RULES_H
#define CORENOISE_DIAGNOSIS_RULES_RULES_H

#include <corenoise/diagnosis/coverage.h>

#include "diagnosis/tunables.h"

enum rule {
	RULE_UNATTRIBUTED,
	RULE_CAL_STORM,
	RULE_IPI_NOISE,
	RULE_TLB_SHOOTDOWN,
	RULE_DEVICE_IRQ,
	RULE_BLOCK_COMPLETION,
	RULE_SOFTIRQ_NOISE,
	RULE_KSOFTIRQD_PREEMPTION,
	RULE_KWORKER_PREEMPTION,
	RULE_KWORKER_WAIT,
	RULE_KTHREAD_PREEMPTION,
	RULE_TASK_PREEMPTION,
	RULE_WAKEUP_DELAY,
	RULE_RT_THROTTLING,
	RULE_TICK_RUNNING,
	RULE_TIMER_NOISE,
	RULE_IRQ_IMBALANCE,
	RULE_MIGRATION,
	RULE_CPU_QUOTA,
	RULE_PAGE_FAULTS,
	RULE_NMI,
	RULE_STEAL_TIME,
	RULE_HARDWARE_GAP,
	RULE_SMT_SIBLING,
	NR_RULES
};

typedef VEC(const struct cause *) cause_vec;

/* The causes that will be one finding. One made from counters has a count but no times. */
struct group {
	enum rule rule;
	const char *subject;
	int cpu; /* of the lead */
	struct cpuset cpus;
	cause_vec causes;	  /* empty once it is folded into another */
	const struct cause *lead; /* the one that tells its story */
	u64 count, symptoms, total_ns, max_ns;
	bool own;      /* the victim's own doing, so never graded */
	bool expected; /* all its causes are, or are symptoms of those */
	enum severity severity;
};

typedef VEC(struct group) group_vec;

/* A finding while its rule explains it. */
struct inquiry {
	struct report *report;
	const struct evidence *evidence;
	const struct machine *machine;
	struct finding *finding;
	const struct group *group;   /* NULL for a finding that is not made of episodes */
	const struct cause_key *key; /* of the group's lead */
	int cpu;
};

#define text_of(inquiry, ...) report_text((inquiry)->report, __VA_ARGS__)
#define summarise(inquiry, ...) ((inquiry)->finding->summary = text_of(inquiry, __VA_ARGS__))
#define step_at(inquiry, path, value, ...) \
	finding_link((inquiry)->finding, text_of(inquiry, __VA_ARGS__), path, value)
#define step(inquiry, ...) step_at(inquiry, NULL, NULL, __VA_ARGS__)
#define advise(inquiry, ...) \
	finding_fix((inquiry)->finding, text_of(inquiry, __VA_ARGS__), NULL, NULL)
#define remark(inquiry, ...) (*vec_push(&(inquiry)->finding->notes) = text_of(inquiry, __VA_ARGS__))

static inline bool is_timed(const struct cause *cause)
{
	return cause->total_ns != UNMEASURED;
}

/* rules.c */
enum rule rule_for(const struct cause_key *key);
const char *subject_for(const struct machine *machine, const struct cause_key *key);
struct inquiry open_inquiry(struct report *report, enum rule rule, const struct cpuset *cpus,
			    const char *subject);
void close_inquiry(struct inquiry *inquiry);
void explain_group(struct report *report, const group_vec *groups, const struct group *group);

/* groups.c */
void groups_add(group_vec *groups, const struct evidence *evidence, const struct cause *cause);
void group_absorb(struct group *into, struct group *from);
void groups_merge_broadcasts(group_vec *groups);
u64 group_period(const struct group *group);
void groups_free(group_vec *groups);

/* folding.c */
void groups_fold(group_vec *groups, const struct evidence *evidence);

/* counted.c */
void groups_from_counters(group_vec *groups, struct report *report);
bool stands_out(const struct counters *table, enum row_kind kind, const char *id, int cpu);

/* grading.c */
bool is_strict(const struct evidence *evidence, int cpu);
bool nothing_is_singled_out(const struct evidence *evidence);
/* Over the window, or since boot for totals since boot; below 0 if that cannot be told. */
double rate_of(const struct evidence *evidence, u64 count);
/* Any figure may be UNMEASURED. */
enum severity grade_gap(bool strict, u64 ns);
bool only_its_gap_counts(const struct group *group);
bool tick_is_normal(const struct evidence *evidence, const struct group *group);
bool is_ordinary_load(const struct evidence *evidence, const struct group *group);
void grade_group(const struct evidence *evidence, struct group *group);

/* cores.c, blind_spots.c, headline.c */
void judge_cores(struct report *report, const group_vec *groups);
void list_tasks(struct report *report);
u64 counted_interrupts(const struct counters *table, int cpu);
void find_blind_spots(struct report *report);
void write_headline(struct report *report);

/* describe.c */
struct who with_process(const struct machine *machine, struct who who);
const struct thread *thread_of(const struct machine *machine, const struct who *who);
bool is_corenoise(const struct evidence *evidence, const struct who *who);
/* "TradeApp (31594)", or words for the spinner that is not there. */
const char *victim_text(struct inquiry *inquiry);
const char *where_text(struct inquiry *inquiry);
/* "fio (2210) on CPU 3", "IRQ 47 (ahci) on CPU 1"...; NULL if it is unknown. */
const char *origin_text(struct inquiry *inquiry, const struct origin *origin);
const char *irq_text(struct inquiry *inquiry, int irq, const char *name);
void blame(struct inquiry *inquiry, const struct who *who, int cpu);
void blame_origin(struct inquiry *inquiry, const struct origin *origin);
void step_setting(struct inquiry *inquiry, const char *path, const char *text);
void step_affinity(struct inquiry *inquiry, const struct who *who);
void step_irq_delivery(struct inquiry *inquiry, int irq, const char *name, int cpu);
void remark_other_origins(struct inquiry *inquiry);
void remark_how_to_trace(struct inquiry *inquiry, const char *to_learn);

/* The rules, by family. */
typedef void explainer(struct inquiry *inquiry);
explainer explain_calls, explain_ipis, explain_tlb;
explainer explain_device_irq, explain_softirq, explain_ksoftirqd;
explainer explain_block;
explainer explain_kworker, explain_kthread, explain_task;
explainer explain_throttling, explain_quota;
explainer explain_wakeup, explain_migration;
explainer explain_tick, explain_timer;
explainer explain_nmi, explain_hardware, explain_unattributed;

/* These find what leaves no episode. */
void find_work_waits(struct report *report);
void find_quotas(struct report *report);
void find_migrations(struct report *report);
void find_page_faults(struct report *report);
void find_steal_time(struct report *report);
void find_busy_siblings(struct report *report);
bool has_finding(const struct report *report, enum rule rule, int cpu);

#endif
