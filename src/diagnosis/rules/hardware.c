// SPDX-License-Identifier: GPL-2.0-only
/* nmi, hardware-gap, steal-time, smt-sibling and unattributed: what lies below the kernel, or
 * beside it. */
#include "diagnosis/fixes/remedies.h"
#include "known.h"

/* /proc/stat counts in hundredths of a second, so a single one may be rounding. */
#define LEAST_STEAL_NS (20 * NS_PER_MS)
#define BUSY_SIBLING_SHARE 0.25

void explain_nmi(struct inquiry *inquiry)
{
	const char *handler = inquiry->key->function;
	const struct known *known = known_find(KNOWN_NMI, handler ?: "perf_event_nmi");

	summarise(inquiry, "Non-maskable interrupts stop %s%s%s", where_text(inquiry),
		  handler ? ", for " : "", handler ?: "");
	step(inquiry, "non-maskable interrupts stop %s", where_text(inquiry));
	if (handler)
		step(inquiry, "they run %s%s", handler, known_clause(inquiry, known));
	else
		step_setting(inquiry, NMI_WATCHDOG, "suspect: the NMI watchdog, or a profiler");
	known_fix(inquiry, known);
	if (!known)
		advise(inquiry, "see dmesg, and the driver that owns that handler");
}

static u64 steal_on(const struct machine *machine, int number)
{
	const struct cpu *cpu = machine_cpu(machine, number);

	return cpu && machine->basis == BASIS_DELTA ? cpu->steal_ns : UNMEASURED;
}

static void advise_on_the_host(struct inquiry *inquiry)
{
	advise(inquiry,
	       "have the host pin this virtual CPU to an isolated core of its own, or use bare metal");
}

void explain_hardware(struct inquiry *inquiry)
{
	u64 smis = inquiry->evidence->smi_count, steal = steal_on(inquiry->machine, inquiry->cpu);
	bool had_smis = smis && smis != UNMEASURED, was_stolen = steal && steal != UNMEASURED;

	summarise(inquiry, "%s stalls with no kernel event to explain it", where_text(inquiry));
	step(inquiry, "the spinner on %s stops, and the kernel logs nothing that explains it",
	     where_text(inquiry));
	if (smis != UNMEASURED)
		step(inquiry, "the firmware took %s system management interrupts (SMIs) meanwhile",
		     smis ? format_count(smis).text : "no");
	if (was_stolen)
		step(inquiry, "the hypervisor reports %s of steal time",
		     format_duration(steal).text);
	if (was_stolen)
		advise_on_the_host(inquiry);
	if (had_smis || (smis == UNMEASURED && !was_stolen))
		advise(inquiry,
		       "apply the vendor's low-latency BIOS profile: no legacy USB, power capping or memory patrol SMIs");
	if (!had_smis && !was_stolen)
		advise(inquiry,
		       "rule out frequency changes and a busy SMT sibling; in a guest, suspect the host");
	if (smis == UNMEASURED)
		remark(inquiry,
		       "The SMI count could not be read: that takes an Intel CPU, root and the msr module.");
}

void explain_unattributed(struct inquiry *inquiry)
{
	if (is_timed(inquiry->group->lead)) {
		summarise(inquiry, "%s has gaps that no recorded event explains",
			  where_text(inquiry));
		step(inquiry,
		     "the gaps were measured, but the events that would explain them were not recorded");
	} else {
		summarise(inquiry, "%s is preempted, and counters cannot say by what",
			  victim_text(inquiry));
		step(inquiry, "%s is switched out while it is runnable", victim_text(inquiry));
	}
	advise(inquiry, "trace it, as root: `corenoise %s-c %s`",
	       inquiry->evidence->probe ? "probe " : "",
	       report_cpu_list(inquiry->report, &inquiry->finding->cpus));
}

void find_steal_time(struct report *report)
{
	const struct evidence *evidence = report->evidence;

	for_each_cpu(cpu, &evidence->focus.cpus) {
		u64 steal = steal_on(evidence->machine, cpu);
		struct cpuset cpus = cpuset_of(cpu);
		struct inquiry inquiry;

		/* A probe measures the same time as gaps. */
		if (steal == UNMEASURED || steal < LEAST_STEAL_NS ||
		    has_finding(report, RULE_HARDWARE_GAP, cpu))
			continue;
		inquiry = open_inquiry(report, RULE_STEAL_TIME, &cpus, NULL);
		inquiry.finding->victim = focus_victim_on(&evidence->focus, cpu);
		inquiry.finding->total_ns = steal;
		inquiry.finding->severity = grade(evidence, cpu, UNMEASURED, steal, UNMEASURED);
		summarise(&inquiry, "The hypervisor kept CPU %d from running for %s", cpu,
			  format_duration(steal).text);
		step(&inquiry, "the host runs something else in place of this virtual CPU");
		step(&inquiry, "/proc/stat shows %s of steal time on CPU %d",
		     format_duration(steal).text, cpu);
		advise_on_the_host(&inquiry);
		close_inquiry(&inquiry);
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

static void explain_sibling(struct inquiry *inquiry, int sibling, double share)
{
	const struct thread *thread =
		busiest_thread_on(inquiry->machine, sibling, inquiry->evidence->own_pid);
	struct cpuset spare = spare_cpus(inquiry, -1),
		      core = machine_cores_of(inquiry->machine, &inquiry->finding->cpus);
	struct who who = thread ? who_of(thread) : (struct who){ 0 };

	blame(inquiry, &who, sibling);
	summarise(inquiry, "CPU %d, the SMT sibling of %s, is %s busy", sibling,
		  where_text(inquiry), format_share(share).text);
	step(inquiry, "%s keeps CPU %d %s busy", thread ? format_who(&who).text : "other work",
	     sibling, format_share(share).text);
	step_at(inquiry,
		text_of(inquiry, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list",
			inquiry->cpu),
		report_cpu_list(inquiry->report, &core),
		"it shares one core with %s, which it slows without a gap", victim_text(inquiry));
	cpuset_subtract(&spare, &core);
	fix_move_thread(inquiry, &who, &spare);
	if (sibling)
		finding_fix_write(inquiry->report, inquiry->finding, "takes the sibling offline",
				  text_of(inquiry, "/sys/devices/system/cpu/cpu%d/online", sibling),
				  "0", "1")
			->risk =
			"it stops every CPU for a moment, and unpins the tasks that were there";
}

static double busy_share(const struct machine *machine, int number)
{
	const struct cpu *cpu = machine_cpu(machine, number);

	if (!cpu || machine->basis != BASIS_DELTA || !cpu->total_ns || cpu->total_ns == UNMEASURED)
		return 0;
	return (double)cpu->busy_ns / cpu->total_ns;
}

void find_busy_siblings(struct report *report)
{
	const struct evidence *evidence = report->evidence;

	for_each_cpu(cpu, &evidence->focus.strict) {
		struct cpuset siblings = machine_siblings(evidence->machine, cpu),
			      cpus = cpuset_of(cpu);
		struct who victim = focus_victim_on(&evidence->focus, cpu);
		struct inquiry inquiry;

		for_each_cpu(sibling, &siblings) {
			double share = busy_share(evidence->machine, sibling);
			/* Two threads of one victim were put there on purpose. */
			bool by_design =
				victim.pid &&
				victim.pid == focus_victim_on(&evidence->focus, sibling).pid;

			if (!victim.tid || share < BUSY_SIBLING_SHARE ||
			    (evidence->probe && cpuset_has(&evidence->focus.cpus, sibling)))
				continue;
			inquiry = open_inquiry(report, RULE_SMT_SIBLING, &cpus,
					       report_text(report, "%d", sibling));
			inquiry.finding->victim = victim;
			inquiry.finding->inferred = true;
			inquiry.finding->severity = by_design ? SEVERITY_INFO : SEVERITY_WARNING;
			explain_sibling(&inquiry, sibling, share);
			close_inquiry(&inquiry);
		}
	}
}
