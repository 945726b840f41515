// SPDX-License-Identifier: GPL-2.0-only
/* Isolation, and the boot line that asks for it. */
#include "audit.h"

static const char *why_refused(const struct auditor *auditor, const char *path,
			       const struct cpuset *asked, const struct cpuset *refused)
{
	const struct machine *machine = auditor->machine;

	if (!machine_setting(machine, path))
		return "this kernel was built without CONFIG_NO_HZ_FULL";
	if (cpuset_last(asked) >= (int)machine->cpus.len)
		return "the list goes past the last CPU, which voids all of it";
	if (cpuset_count(refused) == 1 && cpuset_has(refused, 0))
		return "the boot CPU has to keep time for the others";
	return "`dmesg | grep -i housekeeping` gives the kernel's reason";
}

static void check_request(struct auditor *auditor, const char *parameter, const char *path,
			  const struct cpuset *asked, const struct cpuset *granted)
{
	const char *value = machine_boot_parameter(auditor->machine, parameter);
	struct cpuset refused = *asked;
	struct finding *finding;

	cpuset_and(&refused, &auditor->machine->online);
	cpuset_subtract(&refused, granted);
	if (!cpuset_empty(&refused))
		finding = audit_found(auditor, &refused, parameter,
				      "The boot line asks for %s=%s, but %s did not get it: %s",
				      parameter, value, format_cpus(&refused).text,
				      why_refused(auditor, path, asked, &refused));
	else if (value && *value && cpuset_empty(asked) && cpuset_empty(granted))
		finding = audit_found(
			auditor, NULL, parameter,
			"The boot line has %s=%s, which is no list of CPUs, so it has no effect",
			parameter, value);
	else
		return;
	finding->severity = SEVERITY_WARNING;
	audit_show(auditor, finding, "what the kernel granted", path);
	finding_fix(
		finding,
		machine_setting(auditor->machine, path)
			? report_text(auditor->report, "correct %s= on the boot line", parameter)
			: "boot a kernel that has CONFIG_NO_HZ_FULL=y",
		NULL, NULL)
		->reboot = true;
}

void check_boot_granted(struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	const struct boot_line *boot = &machine->boot;

	if (!machine_setting(machine, CPU_DIR "/isolated"))
		return;
	if (boot->isolates_domain)
		check_request(auditor, "isolcpus", CPU_DIR "/isolated", &boot->isolcpus,
			      &machine->domain_isolated);
	if (boot->isolates_tick &&
	    (!boot->isolates_domain || cpuset_subset(&boot->isolcpus, &machine->domain_isolated)))
		check_request(auditor, "isolcpus", CPU_DIR "/nohz_full", &boot->isolcpus,
			      &machine->nohz_full);
	else
		check_request(auditor, "nohz_full", CPU_DIR "/nohz_full", &boot->nohz_full,
			      &machine->nohz_full);
}

/* A boot parameter for these CPUs, which keeps those that have it already. */
static const char *boot_words(struct auditor *auditor, const char *start, const struct cpuset *had)
{
	struct cpuset cpus = auditor->protect;

	cpuset_or(&cpus, had);
	return report_text(auditor->report, "%s%s", start, report_cpu_list(auditor->report, &cpus));
}

void check_isolated(struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	struct cpuset unbalanced = unbalanced_cpus(machine);
	struct cpuset open = protected_outside(auditor, &unbalanced);
	struct finding *finding;

	vec_for_each(cgroup, &machine->cgroups) {
		if (!contains(cgroup->partition, "isolated invalid"))
			continue;
		finding = audit_found(auditor, &cgroup->cpus, "partition",
				      "The cpuset partition %s isolates nothing: it is %s",
				      cgroup->directory, cgroup->partition);
		finding->severity = SEVERITY_WARNING;
		finding_fix(finding, "give it CPUs that its parent has and no sibling claims", NULL,
			    NULL);
		cpuset_subtract(&open, &cgroup->cpus);
	}
	if (!machine_knows_isolation(machine))
		return;
	if (cpuset_empty(&auditor->protect)) {
		finding = audit_found(
			auditor, NULL, NULL,
			"No core is isolated, so any task or interrupt may run anywhere");
		finding_fix(
			finding,
			"choose cores with `corenoise topo --pick N`, then check them with `corenoise audit -c LIST`",
			NULL, NULL);
	} else if (!cpuset_empty(&open) && !cpuset_empty(&auditor->refuge) &&
		   !systemd_keeps_off(auditor)) {
		finding = audit_found(auditor, &open, NULL,
				      "The scheduler is free to put other tasks there");
		audit_show(auditor, finding, "isolated at boot", CPU_DIR "/isolated");
		finding_fix_boot(auditor->report, finding,
				 boot_words(auditor, "isolcpus=managed_irq,domain,",
					    &machine->boot.isolcpus),
				 "only tasks pinned there will run there");
		finding_fix(
			finding,
			"without a reboot, put the application in a cgroup whose cpuset.cpus.partition is isolated",
			NULL, NULL);
	}
}

void check_nohz_full(struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	struct cpuset ticking = protected_outside(auditor, &machine->nohz_full);
	struct finding *finding;

	/* Those that were asked for are boot-not-granted. */
	cpuset_subtract(&ticking, &machine->boot.nohz_full);
	if (cpuset_empty(&ticking) || cpuset_empty(&auditor->refuge) ||
	    !machine_knows_isolation(machine))
		return;
	finding = audit_found(
		auditor, &ticking, NULL,
		"The scheduler's tick interrupts a busy task there 100 to 1,000 times a second");
	audit_show(auditor, finding, "tickless CPUs", CPU_DIR "/nohz_full");
	finding_fix_boot(auditor->report, finding,
			 boot_words(auditor, "nohz_full=", &machine->nohz_full),
			 "the tick stops while one task runs")
		->risk = "each system call and interrupt costs more on those CPUs";
	*vec_push(&finding->notes) = TASK_ISOLATION_NOTE;
}

void check_rcu_offload(struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	struct cpuset inline_cpus = protected_outside(auditor, &machine->rcu_nocbs);
	struct finding *finding;

	if (cpuset_empty(&inline_cpus) || !machine->boot.text)
		return;
	finding = audit_found(
		auditor, &inline_cpus, NULL,
		"RCU callbacks run there, in bursts, after the task has been in the kernel");
	finding_fix_boot(auditor->report, finding,
			 boot_words(auditor, "rcu_nocbs=", &machine->rcu_nocbs),
			 "other CPUs run them; nohz_full does the same");
}

void check_boot_tuning(struct auditor *auditor)
{
	static const struct {
		const char *name, *value, *effect;
	} wanted[] = {
		{ "skew_tick", "1", "keeps the CPUs' ticks from contending for locks" },
		{ "rcupdate.rcu_normal_after_boot", "1", "avoids the IPIs of expedited RCU" },
		{ "tsc", "nowatchdog", "stops a timer that visits every CPU in turn" },
	};
	const struct machine *machine = auditor->machine;
	bool uses_tsc = streq(machine_setting(machine, CLOCKSOURCE_PATH), "tsc");
	struct finding *finding = NULL;
	struct strbuf words = { 0 };

	if (!machine->boot.text)
		return;
	array_for_each(word, wanted) {
		if (machine_boot_parameter(machine, word->name) ||
		    (streq(word->name, "tsc") && !uses_tsc) ||
		    (starts_with(word->name, "rcupdate") && machine->preempt_rt))
			continue;
		finding = finding
				  ?: audit_found(
					     auditor, NULL, NULL,
					     "The boot line lacks some of what tuning guides add");
		strbuf_separate(&words, " ");
		strbuf_printf(&words, "%s=%s", word->name, word->value);
		finding_link(finding,
			     report_text(auditor->report, "%s=%s %s", word->name, word->value,
					 word->effect),
			     NULL, NULL);
	}
	if (finding)
		finding_fix_boot(auditor->report, finding, words.text,
				 "each removes a small source")
			->risk = contains(words.text, "tsc=")
					 ? "a TSC that drifts would go unnoticed"
					 : NULL;
	strbuf_free(&words);
}

void check_mitigations(struct auditor *auditor)
{
	if (streq(machine_boot_parameter(auditor->machine, "mitigations"), "off"))
		audit_found(
			auditor, NULL, NULL,
			"mitigations=off makes entering the kernel cheaper, and leaves the CPU's security flaws open");
}
