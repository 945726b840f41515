// SPDX-License-Identifier: GPL-2.0-only
/* Causes from counters alone: a count, no times and no origin. */
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/names.h>

#include "diagnosis/fixes/common.h"
#include "steps.h"

#define STORM_LEAST_SINCE_BOOT 1000000
/* Less than this is what booting and setting up leave on any core. */
#define SINCE_BOOT_LEAST 10000
/* Where no core is singled out, only the busiest sources are worth a line. */
#define BUSY_RATE 100
#define BUSY_COUNT 1000

struct counted_core {
	struct report *report;
	group_vec *groups;
	const struct machine *machine;
	int cpu;
	bool strict, since_boot;
	struct who victim;
};

static bool is_notable(const struct counted_core *core, u64 count)
{
	double rate = rate_of(core->report->evidence, count);

	if (core->since_boot)
		return core->strict && count >= SINCE_BOOT_LEAST;
	if (core->strict)
		return count;
	return rate < 0 ? count >= BUSY_COUNT : rate >= BUSY_RATE;
}

static void add_cause(const struct counted_core *core, struct cause_key key, u64 count)
{
	struct cause *cause = pool_zalloc(&core->report->pool, sizeof(*cause));

	cause->key = key;
	cause->key.cpu = core->cpu;
	cause->victim = core->victim;
	cause->count = count;
	cause->total_ns = cause->max_ns = cause->max_at_ns = UNMEASURED;
	groups_add(core->groups, core->report->evidence, cause);
}

static u64 softirqs(const struct counted_core *core, const char *name)
{
	return counters_count(core->machine->softirqs, ROW_SOFTIRQ, name, core->cpu);
}

static bool still_lands_here(const struct counted_core *core, int number)
{
	const struct irq *irq = machine_irq(core->machine, number);

	return !core->since_boot || !irq || cpuset_empty(irq_targets(irq)) ||
	       cpuset_has(irq_targets(irq), core->cpu);
}

/* Takes the softirq runs that a device's interrupts account for out of "block" and "network". */
static void add_devices(const struct counted_core *core, u64 *block, u64 *network)
{
	const struct counters *table = core->machine->interrupts;

	vec_for_each(row, &table->rows) {
		u64 count = counter_get(table, row, core->cpu);
		struct cause_key key = { .mechanism = BY_DEVICE_IRQ,
					 .handler = row->name,
					 .irq = row->irq };
		const struct disk *disk;

		if (row->kind != ROW_DEVICE || !is_notable(core, count))
			continue;
		disk = disk_of(core->machine, &key);
		/* With many queues, blk_mq completes in the handler, with no softirq. */
		if ((disk || name_is(row->name, HANDLER_STORAGE)) &&
		    (*block >= count / 2 || !core->machine->softirqs ||
		     (disk && disk->queues.len > 1))) {
			key.flags = CAUSE_BLOCK;
			*block -= MIN(*block, count * 2);
		} else if (!disk) {
			*network -= MIN(*network, count * 2);
		}
		if (still_lands_here(core, row->irq))
			add_cause(core, key, count);
	}
}

/* Softirq work that no interrupt on this CPU explains was sent here, one call for each run. */
static void add_steered(const struct counted_core *core, const char *name, u64 runs, u64 *calls)
{
	struct cause_key key = { .mechanism = BY_SOFTIRQ, .softirq = intern(name), .irq = -1 };
	bool is_block = streq(name, "BLOCK");
	bool outlier =
		is_block && stands_out(core->machine->softirqs, ROW_SOFTIRQ, name, core->cpu);

	if (!is_notable(core, runs) && !(outlier && runs >= OUTLIER_LEAST))
		return;
	key.flags = (is_block ? CAUSE_BLOCK : 0) | (*calls >= runs / 2 ? CAUSE_VIA_IPI : 0);
	if (key.flags & CAUSE_VIA_IPI)
		*calls = *calls > runs * 2 ? *calls - runs : 0;
	add_cause(core, key, runs);
}

static void add_row(const struct counted_core *core, enum row_kind kind, enum mechanism mechanism,
		    const char *vector, u64 count)
{
	bool may_stand_out = kind == ROW_CALL_FUNCTION || kind == ROW_TLB;
	u64 least = core->since_boot ? STORM_LEAST_SINCE_BOOT : OUTLIER_LEAST;

	if (is_notable(core, count) ||
	    (may_stand_out && count >= least &&
	     stands_out(core->machine->interrupts, kind, NULL, core->cpu)))
		add_cause(core,
			  (struct cause_key){ .mechanism = mechanism, .vector = vector, .irq = -1 },
			  count);
}

static const struct thread *likely_intruder(const struct counted_core *core,
					    const struct thread *victim)
{
	const struct focus *focus = &core->report->evidence->focus;
	int program = focus_program_of(focus, who_of(victim));
	const struct thread *best = NULL;

	vec_for_each(thread, &core->machine->threads) {
		bool pinned = cpuset_count(&thread->affinity) == 1;

		if (thread->last_cpu != core->cpu || thread->kernel ||
		    focus_program_of(focus, who_of(thread)) == program ||
		    thread->pid == core->report->evidence->own_pid ||
		    (thread->state != 'R' && !pinned))
			continue;
		if (!best || (thread->state == 'R' && best->state != 'R'))
			best = thread;
	}
	return best;
}

static void add_preemptions(const struct counted_core *core)
{
	const struct thread *victim = thread_of(core->machine, &core->victim), *intruder;
	struct cause_key key = { .irq = -1 };

	if (!victim || core->since_boot || victim->forced_switches == UNMEASURED ||
	    !is_notable(core, victim->forced_switches) ||
	    (victim->quota && victim->quota->throttled_count))
		return;
	intruder = likely_intruder(core, victim);
	if (intruder) {
		key.mechanism = BY_TASK;
		key.displacer = who_of(intruder);
		key.comm = intruder->comm;
	} else {
		key.name = "preempted";
	}
	add_cause(core, key, victim->forced_switches);
}

/* irq_exit() runs other softirqs after ticks and device IRQs, so only an excess is a cause. */
static void add_other_softirqs(const struct counted_core *core)
{
	const struct counters *table = core->machine->interrupts;
	u64 interrupts = counters_sum(table, ROW_LOCAL_TIMER, core->cpu) +
			 counters_sum(table, ROW_DEVICE, core->cpu);

	for (int vector = 0; vector < NR_SOFTIRQS && !core->since_boot && core->strict; vector++) {
		const char *name = softirq_name(vector);
		u64 runs = softirqs(core, name);

		/* Without /proc/interrupts, a timer's softirq stands for the ticks. */
		if (!table && vector == SOFTIRQ_TIMER)
			interrupts = runs;
		else if (vector != SOFTIRQ_BLOCK && vector != SOFTIRQ_NET_RX &&
			 runs > 2 * interrupts)
			add_cause(core,
				  (struct cause_key){
					  .mechanism = BY_SOFTIRQ, .softirq = name, .irq = -1 },
				  runs);
	}
}

static void add_core(const struct counted_core *core)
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
	const struct counters *table = core->machine->interrupts;
	u64 block = core->machine->softirqs ? softirqs(core, "BLOCK") : 0;
	u64 network = core->machine->softirqs ? softirqs(core, "NET_RX") : 0;
	u64 calls = counters_count(table, ROW_CALL_FUNCTION, NULL, core->cpu);
	u64 flushes = flushes_among_calls(table, core->cpu);

	if (table)
		add_devices(core, &block, &network);
	add_steered(core, "BLOCK", block, &calls);
	add_steered(core, "NET_RX", network, &calls);
	if (core->machine->softirqs)
		add_other_softirqs(core);
	/* Shootdowns that get no finding of their own stay in the count that the table shows. */
	if (!is_notable(core, flushes) && flushes < calls)
		calls += flushes;
	add_row(core, ROW_CALL_FUNCTION, BY_CALL, NULL, calls);
	array_for_each(row, rows)
		add_row(core, row->kind, row->mechanism, row->vector,
			counters_sum(table, row->kind, core->cpu));
	add_preemptions(core);
}

void groups_from_counters(group_vec *groups, struct report *report)
{
	const struct evidence *evidence = report->evidence;

	for_each_cpu(cpu, &evidence->focus.cpus) {
		struct counted_core core = {
			.report = report,
			.groups = groups,
			.machine = evidence->machine,
			.cpu = cpu,
			.strict = is_strict(evidence, cpu),
			.since_boot = evidence->machine->basis == BASIS_SINCE_BOOT,
			.victim = focus_victim_on(&evidence->focus, cpu),
		};

		add_core(&core);
	}
}
