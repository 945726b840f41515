// SPDX-License-Identifier: GPL-2.0-only
/* The table of rules: which one takes a cause, and who explains it. */
#include <corenoise/base/names.h>
#include <corenoise/diagnosis/ids.h>

#include "diagnosis/fixes/remedies.h"

const char *const finding_ids[NR_RULES] = {
	[RULE_UNATTRIBUTED] = "unattributed",
	[RULE_CAL_STORM] = "cal-storm",
	[RULE_IPI_NOISE] = "ipi-noise",
	[RULE_TLB_SHOOTDOWN] = "tlb-shootdown",
	[RULE_DEVICE_IRQ] = "device-irq",
	[RULE_BLOCK_COMPLETION] = "block-completion",
	[RULE_SOFTIRQ_NOISE] = "softirq-noise",
	[RULE_KSOFTIRQD_PREEMPTION] = "ksoftirqd-preemption",
	[RULE_KWORKER_PREEMPTION] = "kworker-preemption",
	[RULE_KWORKER_WAIT] = "kworker-wait",
	[RULE_KTHREAD_PREEMPTION] = "kthread-preemption",
	[RULE_TASK_PREEMPTION] = "task-preemption",
	[RULE_WAKEUP_DELAY] = "wakeup-delay",
	[RULE_RT_THROTTLING] = "rt-throttling",
	[RULE_TICK_RUNNING] = "tick-running",
	[RULE_TIMER_NOISE] = "timer-noise",
	[RULE_IRQ_IMBALANCE] = "irq-imbalance",
	[RULE_MIGRATION] = "migration",
	[RULE_CPU_QUOTA] = "cpu-quota",
	[RULE_PAGE_FAULTS] = "page-faults",
	[RULE_NMI] = "nmi",
	[RULE_STEAL_TIME] = "steal-time",
	[RULE_HARDWARE_GAP] = "hardware-gap",
	[RULE_SMT_SIBLING] = "smt-sibling",
};
const size_t nr_finding_ids = NR_RULES;

static const enum rule rules[NR_MECHANISMS] = {
	[BY_UNKNOWN] = RULE_UNATTRIBUTED,
	[BY_DEVICE_IRQ] = RULE_DEVICE_IRQ,
	[BY_SOFTIRQ] = RULE_SOFTIRQ_NOISE,
	[BY_CALL] = RULE_CAL_STORM, /* until it proves to be occasional */
	[BY_TLB] = RULE_TLB_SHOOTDOWN,
	[BY_IPI] = RULE_IPI_NOISE,
	[BY_TICK] = RULE_TICK_RUNNING,
	[BY_TIMER] = RULE_TIMER_NOISE,
	[BY_NMI] = RULE_NMI,
	[BY_KSOFTIRQD] = RULE_KSOFTIRQD_PREEMPTION,
	[BY_KWORKER] = RULE_KWORKER_PREEMPTION,
	[BY_KTHREAD] = RULE_KTHREAD_PREEMPTION,
	[BY_TASK] = RULE_TASK_PREEMPTION,
	[BY_OWN_THREAD] = RULE_TASK_PREEMPTION,
	[BY_WAKEUP] = RULE_WAKEUP_DELAY,
	[BY_THROTTLING] = RULE_RT_THROTTLING,
	[BY_QUOTA] = RULE_CPU_QUOTA,
	[BY_MIGRATION] = RULE_MIGRATION,
	[BY_HARDWARE] = RULE_HARDWARE_GAP,
};

static explainer *const explainers[NR_RULES] = {
	[RULE_UNATTRIBUTED] = explain_unattributed,
	[RULE_CAL_STORM] = explain_calls,
	[RULE_IPI_NOISE] = explain_ipis,
	[RULE_TLB_SHOOTDOWN] = explain_tlb,
	[RULE_DEVICE_IRQ] = explain_device_irq,
	[RULE_BLOCK_COMPLETION] = explain_block,
	[RULE_SOFTIRQ_NOISE] = explain_softirq,
	[RULE_KSOFTIRQD_PREEMPTION] = explain_ksoftirqd,
	[RULE_KWORKER_PREEMPTION] = explain_kworker,
	[RULE_KTHREAD_PREEMPTION] = explain_kthread,
	[RULE_TASK_PREEMPTION] = explain_task,
	[RULE_WAKEUP_DELAY] = explain_wakeup,
	[RULE_RT_THROTTLING] = explain_throttling,
	[RULE_TICK_RUNNING] = explain_tick,
	[RULE_TIMER_NOISE] = explain_timer,
	[RULE_MIGRATION] = explain_migration,
	[RULE_CPU_QUOTA] = explain_quota,
	[RULE_NMI] = explain_nmi,
	[RULE_HARDWARE_GAP] = explain_hardware,
};

enum rule rule_for(const struct cause_key *key)
{
	bool in_handler = key->mechanism == BY_DEVICE_IRQ || key->mechanism == BY_SOFTIRQ ||
			  key->mechanism == BY_CALL;

	return in_handler && key->flags & CAUSE_BLOCK ? RULE_BLOCK_COMPLETION
						      : rules[key->mechanism];
}

static const char *disk_subject(const struct machine *machine, const struct cause_key *key)
{
	const struct disk *disk = disk_of(machine, key);

	if (disk)
		return disk->name;
	if (key->dev)
		return intern(label_printf("%u.%u", key->dev >> 20, key->dev & 0xfffff).text);
	return key->mechanism == BY_DEVICE_IRQ ? key->handler : NULL;
}

/* A kernel thread's name without its CPU, which the key has already. */
static const char *thread_family(const char *comm)
{
	return comm ? intern_len(comm, strcspn(comm, "/")) : NULL;
}

const char *subject_for(const struct machine *machine, const struct cause_key *key)
{
	if (rule_for(key) == RULE_BLOCK_COMPLETION)
		return disk_subject(machine, key);
	switch (key->mechanism) {
	case BY_CALL:
	case BY_TIMER:
	case BY_KWORKER:
		return key->function;
	case BY_IPI:
		return key->function ?: key->vector;
	case BY_KTHREAD:
		return thread_family(key->comm);
	case BY_WAKEUP:
		return NULL;
	default:
		return key->name;
	}
}

struct inquiry open_inquiry(struct report *report, enum rule rule, const struct cpuset *cpus,
			    const char *subject)
{
	return (struct inquiry){
		.report = report,
		.evidence = report->evidence,
		.machine = report->evidence->machine,
		.finding = report_add_finding(report, finding_ids[rule], cpus, subject),
		.cpu = cpuset_first(cpus),
	};
}

void close_inquiry(struct inquiry *inquiry)
{
	struct finding *finding = inquiry->finding;

	finding->victim = with_process(inquiry->machine, finding->victim);
	finding->culprit = with_process(inquiry->machine, finding->culprit);
	if (!is_corenoise(inquiry->evidence, &finding->culprit))
		return;
	finding->fixes.len = finding->notes.len = 0;
	advise(inquiry, "leave corenoise a core of its own to run on: watch fewer cores with -c");
	remark(inquiry, "The culprit is corenoise itself, so this noise ends with the scan.");
}

bool has_finding(const struct report *report, enum rule rule, int cpu)
{
	vec_for_each(finding, &report->findings)
		if (streq((*finding)->id, finding_ids[rule]) && cpuset_has(&(*finding)->cpus, cpu))
			return true;
	return false;
}

static void take_measurements(struct inquiry *inquiry, const struct group *group)
{
	struct finding *finding = inquiry->finding;

	finding->total_ns = group->total_ns;
	finding->max_ns = group->max_ns;
	finding->period_ns = group_period(group);
	vec_for_each(cause, &group->causes) {
		*vec_push(&finding->causes) = *cause;
		if ((*cause)->max_ns == group->max_ns)
			finding->max_at_ns = (*cause)->max_at_ns;
	}
}

static void remark_on_totals(struct inquiry *inquiry, const struct group *group)
{
	u64 cut = 0;

	vec_for_each(cause, &group->causes)
		cut += (*cause)->worst[0] && (*cause)->worst[0]->cut &&
		       (*cause)->max_ns == group->max_ns;
	if (group->symptoms && group->symptoms < group->count)
		remark(inquiry,
		       "IPIs and ticks that come with it make up %s of the %s interruptions.",
		       format_count(group->symptoms).text, format_count(group->count).text);
	if (cut)
		remark(inquiry,
		       "The trace shows only part of the worst gap, so it was at least that long.");
	if (group->lead->key.flags & CAUSE_OVERFLOW)
		remark(inquiry, "There were too many different ones to name each.");
	if (inquiry->machine->basis == BASIS_SINCE_BOOT && !is_timed(group->lead))
		remark(inquiry,
		       "The count is the total since boot, so it may not be happening now.");
}

/* What keeps the group's key apart from another's with the same rule and subject, or NULL. */
static const char *qualifier(const group_vec *groups, const struct group *group)
{
	if (group->own || !group->expected)
		return group->own ? "(own)" : NULL;
	vec_for_each(other, groups)
		if (other->causes.len && !other->expected && other->rule == group->rule &&
		    other->cpu == group->cpu && streq(other->subject ?: "", group->subject ?: ""))
			return "(expected)";
	return NULL;
}

void explain_group(struct report *report, const group_vec *groups, const struct group *group)
{
	const char *suffix = qualifier(groups, group);
	struct inquiry inquiry =
		open_inquiry(report, group->rule, &group->cpus,
			     suffix ? report_text(report, "%s%s%s", group->subject ?: "",
						  group->subject ? " " : "", suffix)
				    : group->subject);
	struct finding *finding = inquiry.finding;

	inquiry.group = group;
	inquiry.key = &group->lead->key;
	inquiry.cpu = group->cpu;
	finding->severity = group->severity;
	finding->expected = group->expected;
	finding->count = group->count;
	finding->victim = group->lead->victim;
	finding->inferred = !is_timed(group->lead) || inquiry.key->flags & CAUSE_NO_VICTIM;
	if (is_timed(group->lead))
		take_measurements(&inquiry, group);
	explainers[group->rule](&inquiry);
	if (group->lead->stack)
		remark(&inquiry, "Kernel stack of the origin: %s", group->lead->stack);
	remark_on_totals(&inquiry, group);
	close_inquiry(&inquiry);
}
