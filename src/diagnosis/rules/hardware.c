// SPDX-License-Identifier: GPL-2.0-only
/* What lies below the kernel: nmi, hardware-gap, steal-time, smt-sibling, unattributed. */
#include "diagnosis/fixes/common.h"

/* /proc/stat counts in hundredths of a second, so a single one may be rounding. */
#define LEAST_STEAL_NS (20 * NS_PER_MS)
#define BUSY_SIBLING_SHARE 0.25

void explain_nmi(struct finding_ctx *ctx)
{
	const char *handler = ctx->key->function;
	const struct known *known = known_find(KNOWN_NMI, handler ?: "perf_event_nmi");

	summarise(ctx, "Non-maskable interrupts stop %s%s%s", where_text(ctx),
		  handler ? ", for " : "", handler ?: "");
	step(ctx, "non-maskable interrupts stop %s", where_text(ctx));
	if (handler)
		step(ctx, "they run %s%s", handler, known_clause(ctx, known));
	else
		step_setting(ctx, NMI_WATCHDOG, "suspect: the NMI watchdog, or a profiler");
	known_fix(ctx, known);
	if (!known)
		add_fix(ctx, "see dmesg, and the driver that owns that handler");
}

static u64 steal_on(const struct machine *machine, int number)
{
	const struct cpu *cpu = machine_cpu(machine, number);

	return cpu && machine->basis == BASIS_DELTA ? cpu->steal_ns : UNMEASURED;
}

static void advise_on_the_host(struct finding_ctx *ctx)
{
	add_fix(ctx,
		"have the host pin this virtual CPU to an isolated core of its own, or use bare metal");
}

void explain_hardware(struct finding_ctx *ctx)
{
	u64 smis = ctx->evidence->smi_count, steal = steal_on(ctx->machine, ctx->cpu);
	bool had_smis = smis && smis != UNMEASURED, was_stolen = steal && steal != UNMEASURED;

	summarise(ctx, "%s stalls with no kernel event to explain it",
		  ctx->cpu == NO_CPU ? "A CPU" : where_text(ctx));
	step(ctx, "the spinner on %s stops, and the kernel logs nothing that explains it",
	     where_text(ctx));
	if (smis != UNMEASURED)
		step(ctx, "the firmware took %s system management interrupts (SMIs) meanwhile",
		     smis ? format_count(smis).text : "no");
	if (was_stolen)
		step(ctx, "the hypervisor reports %s of steal time", format_duration(steal).text);
	if (was_stolen)
		advise_on_the_host(ctx);
	if (had_smis || (smis == UNMEASURED && !was_stolen))
		add_fix(ctx,
			"apply the vendor's low-latency BIOS profile: no legacy USB, power capping or memory patrol SMIs");
	if (!had_smis && !was_stolen)
		add_fix(ctx,
			"rule out frequency changes and a busy SMT sibling; in a guest, suspect the host");
	if (smis == UNMEASURED)
		remark(ctx,
		       ctx->evidence->live
			       ? "The SMI count could not be read: that takes an Intel CPU, root and the msr module."
			       : "The input has no SMI count: `sudo corenoise probe` reads it, on an Intel CPU.");
}

void explain_unattributed(struct finding_ctx *ctx)
{
	if (ctx->group->lead->statement && is_timed(ctx->group->lead))
		return explain_summary(ctx);
	if (is_timed(ctx->group->lead)) {
		summarise(ctx, "%s has gaps that no recorded event explains", where_text(ctx));
		step(ctx,
		     "the gaps were measured, but the events that would explain them were not recorded");
	} else {
		summarise(ctx, "%s is preempted, and counters cannot say by what",
			  victim_text(ctx));
		step(ctx, "%s is switched out while it is runnable", victim_text(ctx));
	}
	add_fix(ctx, "trace it, as root: `corenoise %s-c %s`", ctx->evidence->probe ? "probe " : "",
		report_cpu_list(ctx->report, &ctx->finding->cpus));
}

void find_steal_time(struct finding_ctx *ctx)
{
	const struct evidence *evidence = ctx->evidence;

	for_each_cpu(cpu, &evidence->focus.cpus) {
		u64 steal = steal_on(evidence->machine, cpu);

		/* A probe measures the same time as gaps. */
		if (steal == UNMEASURED || steal < LEAST_STEAL_NS ||
		    has_finding(ctx->report, "hardware-gap", cpu))
			continue;
		open_finding_on(ctx, cpu, NULL);
		ctx->finding->victim = focus_victim_on(&evidence->focus, cpu);
		ctx->finding->total_ns = steal;
		ctx->finding->severity = grade(evidence, cpu, UNMEASURED, steal, UNMEASURED);
		summarise(ctx, "The hypervisor kept CPU %d from running for %s", cpu,
			  format_duration(steal).text);
		step(ctx, "the host runs something else in place of this virtual CPU");
		step(ctx, "/proc/stat shows %s of steal time on CPU %d",
		     format_duration(steal).text, cpu);
		advise_on_the_host(ctx);
	}
}

static const struct thread *busiest_thread_on(const struct machine *machine, int cpu, int own_pid)
{
	const struct thread *best = NULL;

	vec_for_each(thread, &machine->threads)
		if (thread->last_cpu == cpu && thread->state == 'R' && thread->pid != own_pid &&
		    (!best || (best->kernel && !thread->kernel)))
			best = thread;
	return best;
}

static void explain_sibling(struct finding_ctx *ctx, int sibling, double share)
{
	const struct thread *thread =
		busiest_thread_on(ctx->machine, sibling, ctx->evidence->own_pid);
	struct cpuset to = housekeeping_for(ctx, -1),
		      core = machine_cores_of(ctx->machine, &ctx->finding->cpus);
	struct who who = thread ? who_of(thread) : (struct who){ 0 };

	blame(ctx, &who, sibling);
	summarise(ctx, "%s, the SMT sibling of %s, is %s busy", text_of(ctx, "CPU %d", sibling),
		  where_text(ctx), format_share(share).text);
	step(ctx, "%s keeps CPU %d %s busy", thread ? format_who(&who).text : "other work", sibling,
	     format_share(share).text);
	step_at(ctx, text_of(ctx, CPU_DIR "/cpu%d/topology/thread_siblings_list", ctx->cpu),
		report_cpu_list(ctx->report, &core),
		"it shares one core with %s, which it slows without a gap", victim_text(ctx));
	cpuset_subtract(&to, &core);
	fix_move_thread(ctx, &who, &to);
	if (!sibling)
		return;
	add_fix(ctx, "takes the sibling offline");
	change_file(ctx, text_of(ctx, CPU_DIR "/cpu%d/online", sibling), "0", "1")->risk =
		"it stops every CPU for a moment, and unpins the tasks that were there";
}

static double busy_share(const struct machine *machine, int number)
{
	const struct cpu *cpu = machine_cpu(machine, number);

	if (!cpu || machine->basis != BASIS_DELTA || !cpu->total_ns || cpu->total_ns == UNMEASURED)
		return 0;
	return (double)cpu->busy_ns / cpu->total_ns;
}

void find_busy_siblings(struct finding_ctx *ctx)
{
	const struct evidence *evidence = ctx->evidence;

	for_each_cpu(cpu, &evidence->focus.strict) {
		struct cpuset siblings = machine_siblings(evidence->machine, cpu),
			      cpus = cpuset_of(cpu);
		const struct focus *focus = &evidence->focus;
		struct who victim = focus_victim_on(focus, cpu);
		int program = focus_program_of(focus, victim);

		for_each_cpu(sibling, &siblings) {
			double share = busy_share(evidence->machine, sibling);
			/* Two threads of one victim were put there on purpose. */
			bool by_design =
				program &&
				program == focus_program_of(focus, focus_victim_on(focus, sibling));

			if (!victim.tid || share < BUSY_SIBLING_SHARE ||
			    (evidence->probe && cpuset_has(&evidence->focus.cpus, sibling)))
				continue;
			open_finding(ctx, &cpus, text_of(ctx, "%d", sibling));
			ctx->finding->victim = victim;
			ctx->finding->inferred = true;
			ctx->finding->severity = by_design ? SEVERITY_INFO : SEVERITY_WARNING;
			explain_sibling(ctx, sibling, share);
		}
	}
}
