// SPDX-License-Identifier: GPL-2.0-only
/* Causes from counters alone: a count, no times and no origin. */
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/names.h>

#include "diagnosis/fixes/remedies.h"

/* A count stands out when it is large, many times the usual, and a good part of the whole. */
#define OUTLIER_LEAST 10000
#define STORM_LEAST_SINCE_BOOT 1000000
#define OUTLIER_FACTOR 20
#define OUTLIER_PARTS 4
/* IPIs must also be one in this many of the core's own interrupts. */
#define OUTLIER_SHARE_OF_CORE 10
/* Less than this is what booting and setting up leave on any core. */
#define SINCE_BOOT_LEAST 10000
/* Where no core is singled out, only the busiest sources are worth a line. */
#define BUSY_RATE 100
#define BUSY_COUNT 1000

/* x86 counts each shootdown as a function call too. */
static u64 flushes_among_calls(const struct counters *table, int cpu)
{
	return table && !table->calls_omit_tlb ? counters_sum(table, ROW_TLB, cpu) : 0;
}

static u64 count_of(const struct counters *table, enum row_kind kind, const char *id, int cpu)
{
	u64 count = id ? counter_get(table, counters_find(table, id), cpu)
		       : counters_sum(table, kind, cpu);

	return kind == ROW_CALL_FUNCTION ? count - MIN(count, flushes_among_calls(table, cpu))
					 : count;
}

/* The row is that of the id, or else all those of the kind. */
bool stands_out(const struct counters *table, enum row_kind kind, const char *id, int cpu)
{
	u64 count = table ? count_of(table, kind, id, cpu) : 0, total = 0;
	int others = 0, dwarfed = 0;

	if (count < OUTLIER_LEAST ||
	    (kind != ROW_SOFTIRQ && count < counted_interrupts(table, cpu) / OUTLIER_SHARE_OF_CORE))
		return false;
	for_each_cpu(other, &table->cpus) {
		u64 theirs = count_of(table, kind, id, other);

		total += theirs;
		if (total / OUTLIER_PARTS > count)
			return false;
		others += other != cpu;
		dwarfed += theirs <= count / OUTLIER_FACTOR;
	}
	return dwarfed * 2 > others;
}

struct tally {
	struct report *report;
	group_vec *groups;
	const struct machine *machine;
	int cpu;
	bool strict, since_boot;
	struct who victim;
};

static bool is_notable(const struct tally *tally, u64 count)
{
	double rate = rate_of(tally->report->evidence, count);

	if (tally->since_boot)
		return tally->strict && count >= SINCE_BOOT_LEAST;
	if (tally->strict)
		return count;
	return rate < 0 ? count >= BUSY_COUNT : rate >= BUSY_RATE;
}

static void add(const struct tally *tally, struct cause_key key, u64 count)
{
	struct cause *cause = pool_zalloc(&tally->report->pool, sizeof(*cause));

	cause->key = key;
	cause->key.cpu = tally->cpu;
	cause->victim = tally->victim;
	cause->count = count;
	cause->total_ns = cause->max_ns = cause->max_at_ns = UNMEASURED;
	groups_add(tally->groups, tally->report->evidence, cause);
}

static u64 softirqs(const struct tally *tally, const char *name)
{
	return count_of(tally->machine->softirqs, ROW_SOFTIRQ, name, tally->cpu);
}

static bool still_lands_here(const struct tally *tally, int number)
{
	const struct irq *irq = machine_irq(tally->machine, number);

	return !tally->since_boot || !irq || cpuset_empty(irq_targets(irq)) ||
	       cpuset_has(irq_targets(irq), tally->cpu);
}

/* Takes the softirq runs that a device's interrupts account for out of "block" and "network". */
static void tally_devices(const struct tally *tally, u64 *block, u64 *network)
{
	const struct counters *table = tally->machine->interrupts;

	vec_for_each(row, &table->rows) {
		u64 count = counter_get(table, row, tally->cpu);
		struct cause_key key = { .mechanism = BY_DEVICE_IRQ,
					 .handler = row->name,
					 .irq = row->irq };
		const struct disk *disk;

		if (row->kind != ROW_DEVICE || !is_notable(tally, count))
			continue;
		disk = disk_of(tally->machine, &key);
		/* A disk with many queues completes its requests in the handler, with no softirq.
		 */
		if ((disk || name_is(row->name, HANDLER_STORAGE)) &&
		    (*block >= count / 2 || !tally->machine->softirqs ||
		     (disk && disk->queues.len > 1))) {
			key.flags = CAUSE_BLOCK;
			*block -= MIN(*block, count * 2);
		} else if (!disk) {
			*network -= MIN(*network, count * 2);
		}
		if (still_lands_here(tally, row->irq))
			add(tally, key, count);
	}
}

/* Softirq work that no interrupt on this CPU explains was sent here, one call for each run. */
static void tally_steered(const struct tally *tally, const char *name, u64 runs, u64 *calls)
{
	struct cause_key key = { .mechanism = BY_SOFTIRQ, .softirq = intern(name), .irq = -1 };
	bool is_block = streq(name, "BLOCK");
	bool outlier =
		is_block && stands_out(tally->machine->softirqs, ROW_SOFTIRQ, name, tally->cpu);

	if (!is_notable(tally, runs) && !(outlier && runs >= OUTLIER_LEAST))
		return;
	key.flags = (is_block ? CAUSE_BLOCK : 0) | (*calls >= runs / 2 ? CAUSE_VIA_IPI : 0);
	if (key.flags & CAUSE_VIA_IPI)
		*calls = *calls > runs * 2 ? *calls - runs : 0;
	add(tally, key, runs);
}

static void tally_row(const struct tally *tally, enum row_kind kind, enum mechanism mechanism,
		      const char *vector, u64 count)
{
	bool may_stand_out = kind == ROW_CALL_FUNCTION || kind == ROW_TLB;
	u64 least = tally->since_boot ? STORM_LEAST_SINCE_BOOT : OUTLIER_LEAST;

	if (is_notable(tally, count) ||
	    (may_stand_out && count >= least &&
	     stands_out(tally->machine->interrupts, kind, NULL, tally->cpu)))
		add(tally,
		    (struct cause_key){ .mechanism = mechanism, .vector = vector, .irq = -1 },
		    count);
}

static const struct thread *likely_intruder(const struct tally *tally, const struct thread *victim)
{
	const struct thread *best = NULL;

	vec_for_each(thread, &tally->machine->threads) {
		bool pinned = cpuset_count(&thread->affinity) == 1;

		if (thread->last_cpu != tally->cpu || thread->pid == victim->pid ||
		    thread->kernel || thread->pid == tally->report->evidence->own_pid ||
		    (thread->state != 'R' && !pinned))
			continue;
		if (!best || (thread->state == 'R' && best->state != 'R'))
			best = thread;
	}
	return best;
}

static void tally_preemptions(const struct tally *tally)
{
	const struct thread *victim = thread_of(tally->machine, &tally->victim), *intruder;
	struct cause_key key = { .irq = -1 };

	if (!victim || tally->since_boot || victim->forced_switches == UNMEASURED ||
	    !is_notable(tally, victim->forced_switches) ||
	    (victim->quota && victim->quota->throttled_count))
		return;
	intruder = likely_intruder(tally, victim);
	if (intruder) {
		key.mechanism = BY_TASK;
		key.displacer = who_of(intruder);
		key.comm = intruder->comm;
	} else {
		key.name = "preempted";
	}
	add(tally, key, victim->forced_switches);
}

/* Other softirqs ride on the tick and on devices, so only an excess is a cause of its own. */
static void tally_other_softirqs(const struct tally *tally)
{
	const struct counters *table = tally->machine->interrupts;
	u64 riders = counters_sum(table, ROW_LOCAL_TIMER, tally->cpu) +
		     counters_sum(table, ROW_DEVICE, tally->cpu);

	for (int vector = 0; vector < NR_SOFTIRQS && !tally->since_boot && tally->strict;
	     vector++) {
		const char *name = softirq_name(vector);
		u64 runs = softirqs(tally, name);

		/* Without /proc/interrupts, a timer's softirq stands for the ticks. */
		if (!table && vector == SOFTIRQ_TIMER)
			riders = runs;
		else if (vector != SOFTIRQ_BLOCK && vector != SOFTIRQ_NET_RX && runs > 2 * riders)
			add(tally,
			    (struct cause_key){
				    .mechanism = BY_SOFTIRQ, .softirq = name, .irq = -1 },
			    runs);
	}
}

static void tally_core(const struct tally *tally)
{
	static const struct {
		enum row_kind kind;
		enum mechanism mechanism;
		const char *vector;
	} rows[] = {
		{ ROW_LOCAL_TIMER, BY_TICK, NULL },
		{ ROW_TLB, BY_TLB, NULL },
		{ ROW_RESCHEDULE, BY_IPI, "reschedule" },
		{ ROW_IRQ_WORK, BY_IPI, "irq_work" },
		{ ROW_NMI, BY_NMI, NULL },
	};
	const struct counters *table = tally->machine->interrupts;
	u64 block = tally->machine->softirqs ? softirqs(tally, "BLOCK") : 0;
	u64 network = tally->machine->softirqs ? softirqs(tally, "NET_RX") : 0;
	u64 calls = count_of(table, ROW_CALL_FUNCTION, NULL, tally->cpu);
	u64 flushes = flushes_among_calls(table, tally->cpu);

	if (table)
		tally_devices(tally, &block, &network);
	tally_steered(tally, "BLOCK", block, &calls);
	tally_steered(tally, "NET_RX", network, &calls);
	if (tally->machine->softirqs)
		tally_other_softirqs(tally);
	/* Shootdowns that get no finding of their own stay in the count that the table shows. */
	if (!is_notable(tally, flushes) && flushes < calls)
		calls += flushes;
	tally_row(tally, ROW_CALL_FUNCTION, BY_CALL, NULL, calls);
	array_for_each(row, rows)
		tally_row(tally, row->kind, row->mechanism, row->vector,
			  counters_sum(table, row->kind, tally->cpu));
	tally_preemptions(tally);
}

void groups_from_counters(group_vec *groups, struct report *report)
{
	const struct evidence *evidence = report->evidence;

	for_each_cpu(cpu, &evidence->focus.cpus) {
		struct tally tally = {
			.report = report,
			.groups = groups,
			.machine = evidence->machine,
			.cpu = cpu,
			.strict = is_strict(evidence, cpu),
			.since_boot = evidence->machine->basis == BASIS_SINCE_BOOT,
			.victim = focus_victim_on(&evidence->focus, cpu),
		};

		tally_core(&tally);
	}
}
