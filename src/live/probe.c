// SPDX-License-Identifier: GPL-2.0-only
/* What a probe adds to a live run: which cores may be occupied, its spinners, and SMIs. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <corenoise/base/names.h>
#include <corenoise/trace/spin.h>

#include "run.h"

#define MSR_SMI_COUNT 0x34

static bool occupies(const struct thread *thread, const struct machine *machine,
		     const struct cpuset *cpus)
{
	bool confined = cpuset_count(&thread->affinity) == 1 ||
			cpuset_subset(&thread->affinity, &machine->isolated);

	if (thread->kernel || thread->state == 'Z' || streq(thread->comm, "corenoise"))
		return false;
	if (confined && !cpuset_equal(&thread->affinity, &machine->online))
		return cpuset_intersects(&thread->affinity, cpus);
	return policy_is_realtime(thread->policy) && thread->state == 'R' &&
	       cpuset_has(cpus, thread->last_cpu);
}

/* Another probe, or rtla. */
static bool is_osnoise_thread(const struct thread *thread, const struct cpuset *cpus)
{
	return thread->kernel && starts_with(thread->comm, "osnoise/") &&
	       cpuset_intersects(&thread->affinity, cpus);
}

static int refuse_occupied(const struct machine *machine, const struct cpuset *cpus,
			   struct error *err)
{
	vec_for_each(thread, &machine->threads) {
		struct cpuset held = thread->affinity;

		if (!occupies(thread, machine, cpus) && !is_osnoise_thread(thread, cpus))
			continue;
		cpuset_and(&held, cpus);
		return fail_to_measure(
			err,
			"CPU %d is occupied by %s (%d), which a probe would displace; watch it "
			"with corenoise scan, choose other cores with -c, or add --force",
			cpuset_has(&held, thread->last_cpu) ? thread->last_cpu
							    : cpuset_first(&held),
			thread->comm, thread->tid);
	}
	return 0;
}

int probe_choose_cores(struct live_run *run, struct error *err)
{
	const struct live_config *config = run->config;
	const struct machine *machine = run->evidence->machine;
	struct focus *focus = &run->evidence->focus;

	if (!config->request.cpu_list) {
		focus->cpus = machine->isolated;
		/* With nothing isolated: all but the first CPU, left for everything else. */
		if (cpuset_empty(&focus->cpus)) {
			focus->cpus = machine->online;
			if (cpuset_count(&focus->cpus) > 1)
				cpuset_remove(&focus->cpus, cpuset_first(&focus->cpus));
		}
		cpuset_and(&focus->cpus, &machine->online);
		cpuset_and(&focus->strict, &focus->cpus);
	}
	if (config->fifo_priority != UNMEASURED && cpuset_equal(&focus->cpus, &machine->online))
		return fail(err,
			    "--fifo on every CPU would lock the machine up; leave one out of -c");
	focus->victims.len = focus->pinned.len = 0;
	return config->force ? 0 : refuse_occupied(machine, &focus->cpus, err);
}

static int find_osnoise_thread(const struct machine *machine, int cpu)
{
	vec_for_each(thread, &machine->threads)
		if (thread->kernel && streq(thread->comm, label_printf("osnoise/%d", cpu).text))
			return thread->tid;
	return 0;
}

static int make_realtime(const struct live_run *run, int tid, int cpu, struct error *err)
{
	struct sched_param param = { run->config->fifo_priority };
	struct cpuset own = affinity_of(0);

	if (cpuset_has(&own, cpu))
		return fail_to_measure(
			err, "--fifo would starve corenoise, which must run on CPU %d", cpu);
	if (sched_setscheduler(tid, SCHED_FIFO, &param))
		return fail_to_measure(err, "--fifo: %s", strerror(errno));
	return 0;
}

/* The machine is read afresh, since the spinners are newer than the first look at it. */
int probe_adopt_spinners(struct live_run *run, struct error *err)
{
	struct evidence *evidence = run->evidence;
	struct focus *focus = &evidence->focus;

	machine_free(evidence->machine);
	evidence->machine = machine_read(root_live(), NULL);
	for_each_cpu(cpu, &focus->cpus) {
		int tid = run->spinner ? spinner_stats(run->spinner, cpu).pid
				       : find_osnoise_thread(evidence->machine, cpu);
		struct label comm =
			label_printf("%s%d", run->spinner ? SPINNER_PREFIX : "osnoise/", cpu);

		if (!tid)
			return fail_to_measure(
				err,
				"osnoise's thread for CPU %d is not to be seen; try --engine spin",
				cpu);
		if (!run->spinner && run->config->fifo_priority != UNMEASURED &&
		    make_realtime(run, tid, cpu, err))
			return -1;
		*vec_push(&focus->victims) =
			(struct victim){ { intern_comm(comm.text), tid, tid }, cpu + 1, cpu };
	}
	return 0;
}

static u64 read_smi_count(int msr)
{
	u64 value;

	return pread(msr, &value, sizeof(value), MSR_SMI_COUNT) == sizeof(value) ? (u32)value
										 : UNMEASURED;
}

/* An SMI stops every CPU, so our own can count them, and the read sends the cores no IPI. */
void probe_window_opens(struct live_run *run)
{
	if (!run->evidence->probe || cpuset_has(&run->keep_off, sched_getcpu()))
		return;
	run->msr = open(label_printf("/dev/cpu/%d/msr", sched_getcpu()).text, O_RDONLY | O_CLOEXEC);
	run->smis_before = read_smi_count(run->msr);
}

void probe_window_closes(struct live_run *run)
{
	u64 count;

	if (run->msr < 0)
		return;
	count = read_smi_count(run->msr);
	if (count != UNMEASURED && run->smis_before != UNMEASURED)
		run->evidence->smi_count = (u32)(count - run->smis_before);
	close(run->msr);
}
