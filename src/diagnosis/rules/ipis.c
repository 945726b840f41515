// SPDX-License-Identifier: GPL-2.0-only
/* cal-storm, ipi-noise and tlb-shootdown: interrupts that another CPU sends. */
#include <corenoise/analysis/kernel_names.h>

#include "diagnosis/fixes/remedies.h"
#include "known.h"

static bool has_sender_events(const struct inquiry *inquiry)
{
	const struct measurement *measurement = inquiry->evidence->measurement;

	return measurement && (trace_has(&measurement->facts, EVENT_IPI_SEND) ||
			       trace_has(&measurement->facts, EVENT_CALL_QUEUE));
}

/* The busiest device that looks like a disk, and interrupts some other CPU. */
static const struct counter_row *busiest_disk_elsewhere(const struct inquiry *inquiry)
{
	const struct counters *table = inquiry->machine->interrupts;
	const struct counter_row *best = NULL;
	u64 most = 0;

	vec_for_each(row, &table->rows) {
		u64 elsewhere =
			row->kind == ROW_DEVICE && name_is(row->name, HANDLER_STORAGE)
				? counter_total(table, row) - counter_get(table, row, inquiry->cpu)
				: 0;

		if (elsewhere > most) {
			most = elsewhere;
			best = row;
		}
	}
	return best;
}

/* With softirq counts, block completions would have shown there, and had a finding of their own. */
static void suspect_block_steering(struct inquiry *inquiry)
{
	const struct counter_row *disk = busiest_disk_elsewhere(inquiry);

	if (!disk || inquiry->machine->softirqs)
		return;
	step(inquiry,
	     "suspect: rq_affinity hands the completions of %s to this CPU, each with a call",
	     irq_text(inquiry, disk->irq, disk->name));
	advise(inquiry,
	       "if the BLOCK row of /proc/softirqs grows on %s too, set the disk's rq_affinity to 2, so that "
	       "each completion goes to the CPU that submitted it",
	       where_text(inquiry));
	remark(inquiry,
	       "To confirm it, collect: `cat /proc/softirqs; grep . /sys/block/*/queue/rq_affinity`");
}

static void suspect_sibling_threads(struct inquiry *inquiry)
{
	const struct thread *victim = thread_of(inquiry->machine, &inquiry->finding->victim);

	vec_for_each(thread, &inquiry->machine->threads) {
		if (!victim || thread->pid != victim->pid || thread->last_cpu == inquiry->cpu)
			continue;
		step(inquiry,
		     "suspect: membarrier() in another thread of the same process, such as %s on CPU %d",
		     format_who(&(struct who){ thread->comm, thread->tid, 0 }).text,
		     thread->last_cpu);
		advise(inquiry,
		       "look for the caller: `strace -f -e trace=membarrier -p %d` (this slows the process)",
		       thread->pid);
		return;
	}
}

static void explain_unknown_sender(struct inquiry *inquiry)
{
	if (!is_timed(inquiry->group->lead)) {
		suspect_block_steering(inquiry);
		remark_how_to_trace(inquiry, "who sends them");
	} else if (!has_sender_events(inquiry)) {
		remark(inquiry,
		       "The sender is unknown: that takes the ipi_send_cpu and csd events, of Linux 6.5 or later.");
	}
	if (inquiry->group->rule == RULE_CAL_STORM)
		suspect_sibling_threads(inquiry);
}

static void explain_sent(struct inquiry *inquiry, const char *what)
{
	const struct cause_key *key = inquiry->key;
	const struct known *known = known_find(KNOWN_CALL, key->function);
	const char *sender = origin_text(inquiry, &key->origin);

	blame_origin(inquiry, &key->origin);
	summarise(inquiry, "%s sends %s to %s%s%s", sender ?: "Another CPU", what,
		  where_text(inquiry), key->function ? ", to run " : "", key->function ?: "");
	step(inquiry, "%s sends %s to %s", sender ?: "another CPU", what, where_text(inquiry));
	if (key->function)
		step(inquiry, "each runs %s%s", key->function, known_clause(inquiry, known));
	known_fix(inquiry, known);
	if (!sender && key->mechanism == BY_CALL)
		explain_unknown_sender(inquiry);
	fix_stop_process(inquiry, &key->origin.task, "IPIs");
	if (!inquiry->finding->fixes.len && sender)
		advise(inquiry, "find the path that sends them: scan again with --stacks");
	remark_other_origins(inquiry);
}

void explain_calls(struct inquiry *inquiry)
{
	explain_sent(inquiry, "function-call IPIs");
}

static void explain_starved_contender(struct inquiry *inquiry)
{
	const struct cause_key *key = inquiry->key;
	struct cpuset spare = spare_cpus(inquiry, -1);
	const char *waker = origin_text(inquiry, &key->origin);

	blame(inquiry, &key->displacer, inquiry->cpu);
	blame_origin(inquiry, &key->origin);
	summarise(inquiry, "%s is woken onto %s, which costs IPIs though it never gets to run",
		  format_who(&key->displacer).text, where_text(inquiry));
	step(inquiry, "%s wakes %s on %s%s%s", waker ?: "something",
	     format_who(&key->displacer).text, where_text(inquiry),
	     key->function ? ", to run " : "", key->function ?: "");
	step(inquiry, "it does not get to run, but the wakeup interrupts %s", victim_text(inquiry));
	if (key->mechanism == BY_KWORKER)
		known_fix(inquiry, known_find(KNOWN_WORK, key->function));
	else if (key->mechanism != BY_KSOFTIRQD)
		fix_move_thread(inquiry, &key->displacer, &spare);
}

static void explain_irq_work(struct inquiry *inquiry)
{
	summarise(inquiry, "%s takes irq_work interrupts", where_text(inquiry));
	step(inquiry,
	     "the kernel defers work to an irq_work interrupt, most often on the same CPU");
	step(inquiry,
	     "suspect: a trace reader that blocks, perf, the frequency governor or printk");
	advise(inquiry, "stop other tracing and profiling, and use the performance governor");
}

void explain_ipis(struct inquiry *inquiry)
{
	const struct cause_key *key = inquiry->key;

	if (key->displacer.tid)
		explain_starved_contender(inquiry);
	else if (key->mechanism == BY_CALL)
		explain_calls(inquiry);
	else if (cause_ipi(key) == HARD_IRQ_WORK && !key->function &&
		 key->origin.kind == ORIGIN_UNKNOWN)
		explain_irq_work(inquiry);
	else
		explain_sent(inquiry, text_of(inquiry, "%s IPIs", key->vector ?: "other"));
}

void explain_tlb(struct inquiry *inquiry)
{
	const struct origin *origin = &inquiry->key->origin;
	const struct known *daemon = known_find(KNOWN_THREAD, origin->task.comm);
	const char *sender = origin_text(inquiry, origin) ?: "a thread on another CPU";
	const char *balancing = machine_setting(inquiry->machine, NUMA_BALANCING);

	blame_origin(inquiry, origin);
	summarise(inquiry, "%s changes the process's mappings, so %s must flush its TLB",
		  origin->kind == ORIGIN_UNKNOWN ? "Another thread" : sender, where_text(inquiry));
	step(inquiry, "%s unmaps, protects or moves memory of the process on %s%s", sender,
	     where_text(inquiry), daemon ? text_of(inquiry, ": it %s", daemon->purpose) : "");
	step(inquiry, "an IPI stops %s to flush the TLB", victim_text(inquiry));
	known_fix(inquiry, daemon);
	if (!daemon) {
		advise(inquiry,
		       "stop calling munmap, mprotect and madvise after start-up; for glibc's malloc, set "
		       "MALLOC_TRIM_THRESHOLD_=-1 and MALLOC_MMAP_MAX_=0");
		advise(inquiry,
		       "move that thread's work to a process of its own; another core does not help");
	}
	if (!daemon && balancing && !streq(balancing, "0"))
		finding_fix_write(inquiry->report, inquiry->finding,
				  "stops NUMA balancing, which also changes mappings",
				  NUMA_BALANCING, "0", balancing)
			->risk = NUMA_BALANCING_RISK;
	if (!is_timed(inquiry->group->lead))
		remark_how_to_trace(inquiry, "which thread it is");
	remark_other_origins(inquiry);
}
