// SPDX-License-Identifier: GPL-2.0-only
/* device-irq, softirq-noise and ksoftirqd-preemption: a device's work, and deferred work. */
#include "diagnosis/fixes/remedies.h"
#include "known.h"

static void fix_irq(struct inquiry *inquiry, int irq, const char *name)
{
	if (irq < 0 || fix_move_irq(inquiry, irq, name) ||
	    !irq_is_managed(inquiry->machine, irq, name))
		return;
	advise(inquiry,
	       "do this device's I/O from housekeeping cores only: a queue interrupts the CPUs that use it");
	fix_managed_irq(inquiry, irq);
}

void explain_device_irq(struct inquiry *inquiry)
{
	const struct cause_key *key = inquiry->key;
	const char *irq = irq_text(inquiry, key->irq, key->handler), *softirq = NULL;
	const struct cause_key *raiser = key;

	vec_for_each(cause, &inquiry->group->causes) {
		raiser = &(*cause)->key;
		softirq = raiser->mechanism == BY_DEVICE_IRQ ? raiser->raised : NULL;
		if (softirq)
			break;
	}
	blame(inquiry, &key->displacer, inquiry->cpu);
	summarise(inquiry, "%s lands on %s", irq, where_text(inquiry));
	step_irq_delivery(inquiry, key->irq, key->handler, inquiry->cpu);
	step(inquiry, "its %s%s run%s ahead of %s",
	     key->displacer.tid ? text_of(inquiry, "thread %s", format_who(&key->displacer).text)
				: "handler",
	     softirq ? text_of(inquiry, " and the %s softirq", softirq) : "", softirq ? "" : "s",
	     victim_text(inquiry));
	fix_irq(inquiry, key->irq, key->handler);
	if (!inquiry->finding->expected && key->irq >= 0 && inquiry->finding->severity && softirq &&
	    cause_softirq(raiser) == SOFTIRQ_NET_RX)
		remark(inquiry,
		       "If this is the application's own input, say so with --expect irq:%d.",
		       key->irq);
}

static void fix_packet_steering(struct inquiry *inquiry, const char *direction)
{
	size_t queues = 0;

	vec_for_each(nic, &inquiry->machine->nics) {
		vec_for_each(queue, &nic->queues) {
			struct cpuset rest = queue->steered_to;
			struct strbuf old = { 0 };
			struct fix *fix;

			if (!starts_with(queue->name, direction) ||
			    !cpuset_intersects(&rest, &inquiry->finding->cpus))
				continue;
			strbuf_add_cpu_mask(&old, &rest);
			pool_adopt(&inquiry->report->pool, old.text);
			cpuset_subtract(&rest, &inquiry->finding->cpus);
			if (!queues)
				step_at(inquiry, queue->path, old.text,
					"RPS steers the packets of %s to %s", nic->name,
					where_text(inquiry));
			fix = fix_write_mask(
				inquiry,
				text_of(inquiry, "takes %s out of RPS", where_text(inquiry)),
				queue->path, &rest);
			fix->undo = text_of(inquiry, "echo %s > %s", old.text,
					    report_shell_word(inquiry->report, queue->path));
			if (queues++)
				fix_combine(inquiry, fix->text);
		}
	}
}

static void fix_by_softirq(struct inquiry *inquiry, enum softirq softirq)
{
	if (softirq == SOFTIRQ_RCU && !cpuset_has(&inquiry->machine->rcu_nocbs, inquiry->cpu))
		finding_fix_boot(inquiry->report, inquiry->finding,
				 text_of(inquiry, "rcu_nocbs=%s", isolation_list(inquiry)),
				 "threads on other cores then run its RCU callbacks");
	else if (softirq == SOFTIRQ_SCHED)
		fix_isolate_core(inquiry);
	else if (softirq == SOFTIRQ_NET_RX && !inquiry->finding->fixes.len)
		advise(inquiry,
		       "keep %s out of the NIC's IRQ affinity and out of /sys/class/net/*/queues/*/rps_cpus",
		       where_text(inquiry));
	else if (softirq == SOFTIRQ_BLOCK && !inquiry->finding->fixes.len)
		advise(inquiry, "keep the disk's IRQ, and the tasks that use the disk, off %s",
		       where_text(inquiry));
}

/* The steps from whatever raised a softirq to this CPU, and the fixes that go with them. */
static void explain_raising(struct inquiry *inquiry)
{
	const struct cause_key *key = inquiry->key;
	const struct origin *origin = &key->origin;
	const char *softirq =
		key->softirq ? text_of(inquiry, "the %s softirq", key->softirq) : "softirq work";
	const char *raiser = origin->kind == ORIGIN_IPI ? NULL : origin_text(inquiry, origin);
	struct cpuset spare = spare_cpus(inquiry, -1);

	blame_origin(inquiry, origin);
	if (key->flags & CAUSE_VIA_IPI)
		step(inquiry, "%s sends an IPI that raises %s", raiser ?: "another CPU", softirq);
	else if (key->irq >= 0)
		step_irq_delivery(inquiry, key->irq,
				  origin->kind == ORIGIN_IRQ ? origin->name : NULL, inquiry->cpu);
	else if (raiser && key->softirq)
		step(inquiry, "%s raises %s", raiser, softirq);
	else if (key->mechanism == BY_KSOFTIRQD)
		step(inquiry, "softirq work is left over on %s, so ksoftirqd is woken",
		     where_text(inquiry));

	if (cause_softirq(key) == SOFTIRQ_NET_RX && key->irq < 0)
		fix_packet_steering(inquiry, "rx-");
	fix_irq(inquiry, key->irq, origin->name);
	if (origin->task.tid && origin->task.tid == inquiry->finding->victim.tid)
		advise(inquiry,
		       "make the system calls that raise it from a thread on a housekeeping core");
	else if (origin->kind == ORIGIN_TASK && origin->cpu == inquiry->cpu)
		fix_move_thread(inquiry, &origin->task, &spare);
	fix_by_softirq(inquiry, cause_softirq(key));
	known_fix(inquiry, known_find(KNOWN_TIMER, key->function));
}

void explain_softirq(struct inquiry *inquiry)
{
	const char *softirq = inquiry->key->softirq ?: "unnamed";

	summarise(inquiry, "The %s softirq runs on %s", softirq, where_text(inquiry));
	explain_raising(inquiry);
	step(inquiry, "the %s softirq runs on %s, ahead of %s", softirq, where_text(inquiry),
	     victim_text(inquiry));
	if (!is_timed(inquiry->group->lead))
		remark_how_to_trace(inquiry, "what raises it");
}

void explain_ksoftirqd(struct inquiry *inquiry)
{
	const struct cause_key *key = inquiry->key;
	const char *work = key->softirq ? text_of(inquiry, "the %s softirq", key->softirq)
					: "deferred softirqs";

	blame(inquiry, &key->displacer, inquiry->cpu);
	summarise(inquiry, "%s displaces %s to run %s", format_who(&key->displacer).text,
		  victim_text(inquiry), work);
	explain_raising(inquiry);
	step(inquiry, "%s takes %s from %s to run %s%s", format_who(&key->displacer).text,
	     where_text(inquiry), victim_text(inquiry), work,
	     key->function ? text_of(inquiry, ", for the timer %s", key->function) : "");
	if (key->softirq)
		return;
	advise(inquiry,
	       "keep device IRQs, RPS and disk completions off %s; /proc/softirqs shows which of them it gets",
	       where_text(inquiry));
	remark_how_to_trace(inquiry, "which softirq it is, and what raises it");
}
