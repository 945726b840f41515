// SPDX-License-Identifier: GPL-2.0-only
#include "audit.h"

struct finding *audit_found(struct auditor *auditor, const struct cpuset *cpus, const char *subject,
			    const char *format, ...)
{
	struct finding *finding = report_add_finding(auditor->report, auditor->id,
						     cpus ?: &(struct cpuset){ 0 }, subject);
	va_list args;

	va_start(args, format);
	finding->summary = pool_adopt(&auditor->report->pool, xvasprintf(format, args));
	va_end(args);
	finding->setting = true;
	return finding;
}

void audit_show(struct auditor *auditor, struct finding *finding, const char *text,
		const char *path)
{
	const char *value = machine_setting(auditor->machine, path);

	if (value)
		finding_link(finding, text, path, value);
}

struct cpuset protected_in(const struct auditor *auditor, const struct cpuset *cpus)
{
	struct cpuset inside = auditor->protect;

	cpuset_and(&inside, cpus);
	return inside;
}

struct cpuset protected_outside(const struct auditor *auditor, const struct cpuset *cpus)
{
	struct cpuset outside = auditor->protect;

	cpuset_subtract(&outside, cpus);
	return outside;
}

const char *audit_safe_mask(struct auditor *auditor, const struct cpuset *cpus)
{
	struct cpuset safe = *cpus;
	struct strbuf mask = { 0 };

	cpuset_and(&safe, &auditor->refuge);
	strbuf_add_cpu_mask(&mask, cpuset_empty(&safe) ? &auditor->refuge : &safe);
	return pool_adopt(&auditor->report->pool, strbuf_take(&mask));
}

const char *audit_write_each(struct auditor *auditor, const struct cpuset *cpus, const char *value,
			     const char *path)
{
	struct strbuf command = { 0 };

	strbuf_puts(&command, "for cpu in");
	for_each_cpu(cpu, cpus) {
		int last = cpu;

		while (cpuset_has(cpus, last + 1))
			last++;
		if (last - cpu < 4) {
			strbuf_printf(&command, " %d", cpu);
		} else {
			strbuf_printf(&command, " $(seq %d %d)", cpu, last);
			cpu = last;
		}
	}
	strbuf_printf(&command, "; do echo %s > \"%s\"; done",
		      report_shell_word(auditor->report, value), path);
	return pool_adopt(&auditor->report->pool, strbuf_take(&command));
}

bool is_user_thread(const struct auditor *auditor, const struct thread *thread)
{
	return !thread->kernel && thread->state != 'Z' &&
	       thread->pid != auditor->report->evidence->own_pid;
}

struct cpuset unbalanced_cpus(const struct machine *machine)
{
	struct cpuset cpus = machine->domain_isolated;

	cpuset_or(&cpus, &machine->partition_isolated);
	return cpus;
}

static bool list_avoids(const char *list, const struct cpuset *avoided)
{
	struct cpuset cpus;
	struct error ignored;

	return list && !cpuset_parse_list(&cpus, list, NO_CPU, &ignored) && !cpuset_empty(&cpus) &&
	       !cpuset_intersects(&cpus, avoided);
}

bool systemd_keeps_off(const struct auditor *auditor)
{
	const struct machine *machine = auditor->machine;
	const char *list = machine_boot_parameter(machine, "systemd.cpu_affinity");

	if (list)
		return list_avoids(list, &auditor->protect);
	vec_for_each(setting, &machine->settings)
		if (starts_with(setting->path, "/etc/systemd/") && strchr(setting->value, '='))
			list = strrchr(setting->value, '=') + 1;
	return list_avoids(list, &auditor->protect);
}
