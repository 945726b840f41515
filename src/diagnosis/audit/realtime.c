// SPDX-License-Identifier: GPL-2.0-only
/* Real-time threads that keep a CPU busy, and the two mechanisms that take it back from them. */
#include "audit.h"

#define RT_PERIOD "/proc/sys/kernel/sched_rt_period_us"

/* The CPUs on which a real-time thread was running when it was seen. */
static struct cpuset realtime_cpus(const struct auditor *auditor)
{
	struct cpuset cpus = { 0 };

	vec_for_each(thread, &auditor->machine->threads)
		if (thread->state == 'R' && policy_is_realtime(thread->policy) &&
		    is_user_thread(auditor, thread))
			cpuset_add(&cpus, thread->last_cpu);
	return cpus;
}

static struct cpuset spinning_cpus(const struct auditor *auditor)
{
	struct cpuset cpus = realtime_cpus(auditor);

	return cpuset_empty(&auditor->protect) ? cpus : protected_in(auditor, &cpus);
}

static bool throttling_is_off(const struct machine *machine)
{
	const char *runtime = machine_setting(machine, RT_RUNTIME);

	return streq(runtime, "-1") || streq(runtime, machine_setting(machine, RT_PERIOD));
}

static const char *fair_server_runtime(const struct machine *machine, int cpu)
{
	return machine_setting(machine, label_printf(FAIR_SERVER "/cpu%d/runtime", cpu).text);
}

void check_rt_everywhere(struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	struct cpuset busy = realtime_cpus(auditor), unbalanced = unbalanced_cpus(machine);
	struct cpuset shared = machine->online;
	struct finding *finding;

	cpuset_subtract(&shared, &unbalanced);
	if (cpuset_empty(&shared) || !cpuset_subset(&shared, &busy))
		return;
	finding = audit_found(
		auditor, &busy, NULL,
		"Real-time threads are running on every CPU that the system can use, so kworkers and daemons %s",
		throttling_is_off(machine) ? "may never run"
					   : "get only what throttling leaves them");
	finding->severity = SEVERITY_WARNING;
	audit_show(auditor, finding, "throttling", RT_RUNTIME);
	finding_fix(finding, "keep at least one core free of real-time threads that spin", NULL,
		    NULL);
}

void check_rt_limit(struct auditor *auditor)
{
	const char *runtime = machine_setting(auditor->machine, RT_RUNTIME);
	struct cpuset cpus = spinning_cpus(auditor);
	struct finding *finding;

	if (!runtime || throttling_is_off(auditor->machine) || cpuset_empty(&cpus))
		return;
	finding = audit_found(
		auditor, &cpus, NULL,
		"A real-time thread is running there, and throttling can stop one that never sleeps for part of each second");
	finding_link(finding, "now", RT_RUNTIME, runtime);
	finding_fix(finding,
		    "on an isolated core a spinner needs no real-time policy: use SCHED_OTHER",
		    NULL, NULL);
	finding_fix_write(auditor->report, finding, "turn throttling off", RT_RUNTIME, "-1",
			  runtime)
		->risk = STARVATION_RISK;
}

void check_fair_server(struct auditor *auditor)
{
	const char *path = FAIR_SERVER "/cpu$cpu/runtime", *runtime = NULL;
	struct cpuset spinning = spinning_cpus(auditor), cpus = { 0 };
	struct finding *finding;

	for_each_cpu(cpu, &spinning) {
		const char *own = fair_server_runtime(auditor->machine, cpu);

		if (own && !streq(own, "0") && streq(own, runtime ?: own)) {
			runtime = own;
			cpuset_add(&cpus, cpu);
		}
	}
	if (!runtime)
		return;
	finding = audit_found(
		auditor, &cpus, NULL,
		"The fair server will take the core from its real-time thread whenever a normal task has waited long");
	finding_link(
		finding, "nanoseconds in each period",
		report_text(auditor->report, FAIR_SERVER "/cpu%d/runtime", cpuset_first(&cpus)),
		runtime);
	finding_fix(finding, "keep normal tasks off the core", NULL, NULL);
	finding_fix(finding, "turn it off there", audit_write_each(auditor, &cpus, "0", path),
		    audit_write_each(auditor, &cpus, runtime, path))
		->risk = STARVATION_RISK;
}

void check_starvation(struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	struct cpuset cpus = spinning_cpus(auditor);
	struct finding *finding;

	for_each_cpu(cpu, &cpus) {
		const char *runtime = fair_server_runtime(machine, cpu);

		/* Only root can see the fair server, which came in 6.12. */
		if (runtime ? !streq(runtime, "0") : !kernel_is_before(machine, 6, 12))
			cpuset_remove(&cpus, cpu);
	}
	vec_for_each(thread, &machine->threads)
		if (streq(thread->comm, "stalld"))
			return;
	if (cpuset_empty(&cpus) || !throttling_is_off(machine))
		return;
	finding = audit_found(
		auditor, &cpus, NULL,
		"Nothing takes the core from its real-time thread, so work queued there can wait for ever");
	audit_show(auditor, finding, "throttling", RT_RUNTIME);
	finding_fix(finding,
		    "run stalld, or raise that core's kworkers and ksoftirqd above the application",
		    NULL, NULL);
}
