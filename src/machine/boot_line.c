// SPDX-License-Identifier: GPL-2.0-only
/* What /proc/cmdline asks for. */
#include <ctype.h>

#include "read.h"

const char *machine_boot_parameter(const struct machine *machine, const char *name)
{
	const char *value = NULL;

	vec_for_each(parameter, &machine->boot.parameters)
		if (streq(parameter->name, name))
			value = parameter->value;
	return value;
}

/* The kernel ignores a list that it cannot parse. */
static struct cpuset parse_list(const char *text, int last_cpu)
{
	struct cpuset cpus;

	return text && !cpuset_parse_list(&cpus, text, last_cpu, NULL) ? cpus
								       : (struct cpuset){ 0 };
}

static void parse_isolcpus(struct boot_line *boot, const char *value, int last_cpu)
{
	bool domain = false, tick = false, managed_irq = false;

	while (isalpha((u8)*value) && strchr(value, ',')) {
		domain |= starts_with(value, "domain,");
		tick |= starts_with(value, "nohz,");
		managed_irq |= starts_with(value, "managed_irq,");
		value = strchr(value, ',') + 1;
	}
	boot->isolcpus = parse_list(value, last_cpu);
	boot->isolates_domain |= domain || (!tick && !managed_irq);
	boot->isolates_tick |= tick;
	boot->isolates_managed_irq |= managed_irq;
}

void read_boot_line(struct machine *machine, struct root *root)
{
	struct boot_line *boot = &machine->boot;
	struct cpuset possible;
	struct boot_word word;
	const char *value;
	int last_cpu;

	read_cpu_list(root, CPU_DIR "/possible", &possible);
	last_cpu = MAX(cpuset_last(&possible), (int)machine->cpus.len - 1);
	boot->text = read_text(root, "/proc/cmdline", &machine->pool);
	for (const char *line = boot->text ?: ""; boot_next_word(&line, &word);) {
		value = pool_printf(&machine->pool, "%.*s", (int)word.value_len, word.value ?: "");
		*vec_push(&boot->parameters) =
			(struct boot_parameter){ pool_strdup(&machine->pool, word.name), value };
		/* The flags of repeated words add up. */
		if (streq(word.name, "isolcpus"))
			parse_isolcpus(boot, value, last_cpu);
	}
	boot->nohz_full = parse_list(machine_boot_parameter(machine, "nohz_full"), last_cpu);
	boot->rcu_nocbs = parse_list(machine_boot_parameter(machine, "rcu_nocbs"), last_cpu);
	boot->irqaffinity = parse_list(machine_boot_parameter(machine, "irqaffinity"), last_cpu);
	value = machine_boot_parameter(machine, "tuned.non_isolcpus");
	if (value && cpuset_parse_mask(&boot->tuned_housekeeping, value, NULL))
		boot->tuned_housekeeping = (struct cpuset){ 0 };
}
