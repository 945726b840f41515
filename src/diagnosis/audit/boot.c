// SPDX-License-Identifier: GPL-2.0-only
/* Isolation, and the boot line that asks for it. */
#include "audit.h"

static const char *unknown_flag(const struct finding_ctx *ctx)
{
	vec_for_each_ptr(flag, &ctx->machine->boot.isolcpus_flags)
		if (!kernel_knows_isolcpus_flag(ctx->machine, flag))
			return flag;
	return NULL;
}

static bool needs_equal_lists(const struct machine *machine)
{
	return !kernel_has(machine, HAS_HOUSEKEEPING_MASKS) &&
	       kernel_has(machine, HAS_ISOLCPUS_FLAGS) && !cpuset_empty(&machine->boot.isolcpus) &&
	       !cpuset_empty(&machine->boot.nohz_full);
}

static const char *why_refused(const struct finding_ctx *ctx, const char *path,
			       const struct cpuset *asked, const struct cpuset *refused)
{
	const struct machine *machine = ctx->machine;
	const struct boot_line *boot = &machine->boot;

	if (!machine_setting(machine, path))
		return "this kernel was built without CONFIG_NO_HZ_FULL";
	if (cpuset_last(asked) > boot->last_cpu)
		return "the list goes past the last CPU, which voids all of it";
	if (cpuset_count(refused) == 1 && cpuset_has(refused, 0))
		return "the boot CPU has to keep time for the others";
	if (cpuset_intersects(refused, &boot->second_isolcpus) ||
	    cpuset_intersects(refused, &boot->second_nohz_full))
		return "the word is there twice, and the kernel takes the first list";
	if (ends_with(path, "/isolated") && unknown_flag(ctx))
		return report_text(ctx->report, "this kernel does not know the flag %s",
				   unknown_flag(ctx));
	if (needs_equal_lists(machine) && !cpuset_equal(&boot->isolcpus, &boot->nohz_full))
		return "this kernel wants the same list in isolcpus= and nohz_full=";
	return "`dmesg | grep -i housekeeping` gives the kernel's reason";
}

static void fix_request(struct finding_ctx *ctx, const char *parameter, const char *path)
{
	struct fix *fix;

	if (!machine_setting(ctx->machine, path)) {
		add_fix(ctx, NO_HZ_FULL_ADVICE)->reboot = true;
		return;
	}
	add_fix(ctx, "the kernel takes that");
	fix = change_boot_list(ctx, parameter, NULL, &(struct cpuset){ 0 });
	if (!changes_boot_line(ctx->report, fix))
		add_fix(ctx, "correct %s= on the boot line", parameter)->reboot = true;
}

static void check_request(struct finding_ctx *ctx, const char *parameter, const char *path,
			  struct cpuset asked, const struct cpuset *granted)
{
	const char *value = machine_boot_parameter(ctx->machine, parameter);
	struct cpuset refused = cpuset_intersection(&asked, &ctx->machine->online);

	cpuset_subtract(&refused, granted);
	if (!cpuset_empty(&refused))
		audit_found(ctx, &refused, parameter,
			    "The boot line asks for %s=%s, but %s did not get it: %s", parameter,
			    value, format_cpus(&refused).text,
			    why_refused(ctx, path, &asked, &refused));
	else if (value && *value && cpuset_empty(&asked) && cpuset_empty(granted))
		audit_found(
			ctx, NULL, parameter,
			"The boot line has %s=%s, which is no list of CPUs, so it has no effect",
			parameter, value);
	else
		return;
	audit_show(ctx, "what the kernel granted", path);
	/* Without the boot CPU the lists would differ, so no line is better than this one. */
	if (cpuset_last(&refused) == 0 && cpuset_has(&ctx->machine->domain_isolated, 0) &&
	    needs_equal_lists(ctx->machine))
		return;
	ctx->finding->severity = SEVERITY_WARNING;
	fix_request(ctx, parameter, path);
}

void check_boot_granted(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	const struct boot_line *boot = &machine->boot;
	struct cpuset with_second = boot->isolcpus;

	if (!machine_setting(machine, CPU_DIR "/isolated"))
		return;
	/* A second word that has no flags asks for domain. */
	if (matches("[0-9]*", machine_boot_parameter(machine, "isolcpus") ?: "") ||
	    contains(machine_boot_parameter(machine, "isolcpus"), "domain"))
		cpuset_or(&with_second, &boot->second_isolcpus);
	if (boot->isolates_domain)
		check_request(ctx, "isolcpus", CPU_DIR "/isolated", with_second,
			      &machine->domain_isolated);
	if (boot->isolates_tick &&
	    (!boot->isolates_domain || cpuset_subset(&boot->isolcpus, &machine->domain_isolated)))
		check_request(ctx, "isolcpus", CPU_DIR "/nohz_full", boot->isolcpus,
			      &machine->nohz_full);
	else
		check_request(ctx, "nohz_full", CPU_DIR "/nohz_full",
			      cpuset_union(&boot->nohz_full, &boot->second_nohz_full),
			      &machine->nohz_full);
}

static bool list_avoids(const char *list, const struct cpuset *avoided)
{
	struct cpuset cpus;

	return list && !cpuset_parse_list(&cpus, list, NO_CPU, NULL) && !cpuset_empty(&cpus) &&
	       !cpuset_intersects(&cpus, avoided);
}

bool systemd_keeps_off(const struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	const char *list = machine_boot_parameter(machine, "systemd.cpu_affinity");

	if (list)
		return list_avoids(list, &ctx->protect);
	vec_for_each(setting, &machine->settings)
		if (starts_with(setting->path, "/etc/systemd/") && strchr(setting->value, '='))
			list = strrchr(setting->value, '=') + 1;
	return list_avoids(list, &ctx->protect);
}

void check_isolated(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	struct cpuset open = protected_outside(ctx, &ctx->machine->unbalanced);

	vec_for_each(cgroup, &machine->cgroups) {
		if (!contains(cgroup->partition, "isolated invalid"))
			continue;
		audit_found(ctx, &cgroup->cpus, "partition",
			    "The cpuset partition %s isolates nothing: it is %s", cgroup->directory,
			    cgroup->partition);
		ctx->finding->severity = SEVERITY_WARNING;
		add_fix(ctx, "give it CPUs that its parent has and no sibling claims");
		cpuset_subtract(&open, &cgroup->cpus);
	}
	if (!machine_knows_isolation(machine))
		return;
	if (cpuset_empty(&ctx->protect)) {
		audit_found(ctx, NULL, NULL,
			    "No core is isolated, so any task or interrupt may run anywhere");
		add_fix(ctx,
			"choose cores with `corenoise topo --pick N`, then check them with `corenoise audit -c LIST`");
	} else if (!cpuset_empty(&open) && !cpuset_empty(&ctx->housekeeping) &&
		   !systemd_keeps_off(ctx)) {
		audit_found(ctx, &open, NULL, "The scheduler is free to put other tasks there");
		audit_show(ctx, "isolated at boot", CPU_DIR "/isolated");
		add_fix(ctx, "only tasks pinned there will run there");
		change_boot_list(ctx, "isolcpus", "domain", &ctx->protect);
		change_boot_list(ctx, "isolcpus", "managed_irq", &ctx->protect);
		add_fix(ctx,
			"without a reboot, put the application in a cgroup whose cpuset.cpus.partition is isolated");
	}
}

void check_nohz_full(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	struct cpuset ticking = protected_outside(ctx, &machine->nohz_full);

	/* Those that were asked for are boot-not-granted. */
	cpuset_subtract(&ticking, &machine->boot.nohz_full);
	cpuset_subtract(&ticking, &machine->boot.second_nohz_full);
	if (cpuset_empty(&ticking) || cpuset_empty(&ctx->housekeeping) ||
	    !machine_knows_isolation(machine))
		return;
	audit_found(
		ctx, &ticking, NULL,
		"The scheduler's tick interrupts a busy task there 100 to 1,000 times a second");
	audit_show(ctx, "tickless CPUs", CPU_DIR "/nohz_full");
	cpuset_or(&ticking, &machine->nohz_full);
	fix_stop_tick(ctx, &ticking, "the tick stops while one task runs");
	remark(ctx, TASK_ISOLATION_NOTE);
}

void check_rcu_offload(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	struct cpuset inline_cpus = protected_outside(ctx, &machine->rcu_nocbs);

	if (cpuset_empty(&inline_cpus) || !machine->boot.text)
		return;
	audit_found(ctx, &inline_cpus, NULL,
		    "RCU callbacks run there, in bursts, after the task has been in the kernel");
	fix_offload_rcu(ctx, "other CPUs run them; nohz_full does the same");
}

void check_boot_tuning(struct finding_ctx *ctx)
{
	static const struct {
		enum kernel_feature needs;
		const char *name, *value, *effect, *risk;
	} wanted[] = {
		{ HAS_SKEW_TICK, "skew_tick", "1",
		  "keeps the CPUs' ticks from contending for locks", NULL },
		{ HAS_RCU_NORMAL, "rcupdate.rcu_normal_after_boot", "1",
		  "avoids the IPIs of expedited RCU", NULL },
		{ HAS_TSC_NOWATCHDOG, "tsc", "nowatchdog",
		  "stops a timer that visits every CPU in turn",
		  "a TSC that drifts would go unnoticed" },
	};
	const struct machine *machine = ctx->machine;
	bool uses_tsc = streq(machine_setting(machine, CLOCKSOURCE), "tsc");
	struct fix *fix = NULL;

	if (!machine->boot.text)
		return;
	array_for_each(word, wanted) {
		if (machine_boot_parameter(machine, word->name) ||
		    !kernel_has(machine, word->needs) || (streq(word->name, "tsc") && !uses_tsc) ||
		    (starts_with(word->name, "rcupdate") && machine->preempt_rt))
			continue;
		if (!fix) {
			audit_found(ctx, NULL, NULL,
				    "The boot line lacks some of what tuning guides add");
			fix = add_fix(ctx, "each removes a small source");
		}
		step(ctx, "%s=%s %s", word->name, word->value, word->effect);
		change_boot(ctx, word->name, word->value);
		fix->risk = fix->risk ?: word->risk;
	}
}

/* Each boot sets /proc/irq/default_smp_affinity from it again. */
void check_boot_irqaffinity(struct finding_ctx *ctx)
{
	const struct cpuset *asked = &ctx->machine->boot.irqaffinity;
	struct cpuset cpus = protected_in(ctx, asked), rest = cpuset_difference(asked, &cpus);

	if (cpuset_empty(&cpus))
		return;
	audit_found(ctx, &cpus, "irqaffinity", "irqaffinity=%s lets every IRQ land there",
		    machine_boot_parameter(ctx->machine, "irqaffinity"));
	if (cpuset_empty(&rest))
		rest = ctx->housekeeping;
	/* irq_affinity_setup() adds the boot CPU in any case. */
	cpuset_add(&rest, 0);
	fix_boot(ctx, "irqaffinity", report_cpu_list(ctx->report, &rest),
		 "IRQs start on the other CPUs");
}

void check_mitigations(struct finding_ctx *ctx)
{
	if (streq(machine_boot_parameter(ctx->machine, "mitigations"), "off"))
		audit_found(
			ctx, NULL, NULL,
			"mitigations=off makes entering the kernel cheaper, and leaves the CPU's security flaws open");
}
