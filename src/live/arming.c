// SPDX-License-Identifier: GPL-2.0-only
/* What to trace, by what it would cost these victims. */
#include "run.h"

/* Even a spinner waits for the disk as it starts, and now and then later. */
#define SLEEPS_AT_START 1000
#define SPINNER_SLEEPS_A_SECOND 1
/* At a few microseconds for each stack, this many take a hundredth of the CPU. */
#define MOST_STACKS_A_SECOND 2500

static bool sleeps_at_most(const struct thread *thread, u64 rate)
{
	return thread->voluntary_switches != UNMEASURED &&
	       thread->voluntary_switches <=
		       SLEEPS_AT_START + thread->age_ns / NS_PER_MS * rate / 1000;
}

static void weigh_victims(struct arming *arming, struct evidence *evidence)
{
	arming->victims_spin = evidence->focus.victims.len;
	vec_for_each(victim, &evidence->focus.victims) {
		const struct thread *thread = machine_thread(evidence->machine, victim->who.tid);

		if (!thread || !cpuset_intersects(&arming->watched, &thread->affinity))
			continue;
		arming->victims_spin &=
			thread->state == 'R' && sleeps_at_most(thread, SPINNER_SLEEPS_A_SECOND);
		if (sleeps_at_most(thread, MOST_STACKS_A_SECOND) &&
		    !string_vec_has(&arming->sleepers, thread->comm))
			*vec_push(&arming->sleepers) = thread->comm;
	}
	pool_adopt(&evidence->pool, arming->sleepers.items);
}

/* Where none ever has, nothing is moving them there, and the kprobe is not worth its IPIs. */
static bool movable_irqs_reach(const struct machine *machine, const struct cpuset *cpus)
{
	vec_for_each(irq, &machine->irqs)
		if (irq_is_device(irq) && irq_is_movable(irq))
			for_each_cpu(cpu, cpus)
				if (counter_get(machine->interrupts, irq->row, cpu))
					return true;
	return false;
}

struct arming arming_for(const struct live_run *run)
{
	struct evidence *evidence = run->evidence;
	struct arming arming = {
		.deep = run->config->deep,
		.syscalls = run->config->syscalls,
		.irq_movers = movable_irqs_reach(evidence->machine, &evidence->focus.cpus),
		/* COMMAND's threads do not exist yet, and will mostly have greater ids. */
		.first_sleeper = run->command_pid,
		.watched = evidence->focus.cpus,
		.safe = housekeeping_unclaimed(evidence->machine, &run->keep_off),
		.interrupts = evidence->machine->interrupts,
	};

	if (!run->config->command)
		weigh_victims(&arming, evidence);
	return arming;
}
