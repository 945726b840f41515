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

const char *isolcpus_list(const char *value)
{
	while (isalpha((u8)*value) && strchr(value, ',') && !matches("N[-,]*", value))
		value = strchr(value, ',') + 1;
	return value;
}

bool kernel_knows_isolcpus_flag(const struct machine *machine, const char *flag)
{
	return streq(flag, "managed_irq")
		       ? kernel_has(machine, HAS_MANAGED_IRQ_FLAG)
		       : matches("@(domain|nohz)", flag) && kernel_has(machine, HAS_ISOLCPUS_FLAGS);
}

/* housekeeping_setup() ignores a second list that differs. Before it, the last one counted. */
static bool take_list(const struct machine *machine, const char *text, struct cpuset *taken,
		      struct cpuset *ignored)
{
	struct cpuset cpus = parse_list(text, machine->boot.last_cpu);

	if (cpuset_empty(taken) || !kernel_has(machine, HAS_ISOLCPUS_FLAGS))
		*taken = cpus;
	if (cpuset_equal(taken, &cpus))
		return true;
	cpuset_or(ignored, &cpus);
	return false;
}

static void parse_isolcpus(struct machine *machine, const char *value)
{
	struct boot_line *boot = &machine->boot;
	const char *list = isolcpus_list(value);
	bool domain = false, tick = false, managed_irq = false;

	while (value < list) {
		const char *flag =
			pool_printf(&machine->pool, "%.*s", (int)strcspn(value, ","), value);

		*vec_push(&boot->isolcpus_flags) = flag;
		domain |= streq(flag, "domain");
		tick |= streq(flag, "nohz");
		managed_irq |= streq(flag, "managed_irq");
		value += strlen(flag) + 1;
	}
	if (!take_list(machine, list, &boot->isolcpus, &boot->second_isolcpus))
		return;
	boot->isolates_domain |= domain || (!tick && !managed_irq);
	boot->isolates_tick |= tick;
	boot->isolates_managed_irq |= managed_irq;
}

/* One past the highest CPU that the lists name, which is the least that N can sensibly be. */
static void guess_last_cpu(struct boot_line *boot)
{
	struct boot_word word;
	int last = 0;

	for (const char *line = boot->text ?: ""; boot_next_word(&line, &word);) {
		if (!word.value ||
		    !matches("@(isolcpus|nohz_full|rcu_nocbs|irqaffinity)", word.name))
			continue;
		for (size_t i = 0; i < word.value_len; i++) {
			boot->guesses_last_cpu |= word.value[i] == 'N';
			if (isdigit((u8)word.value[i]) &&
			    strtoul(word.value + i, NULL, 10) < MAX_CPUS - 1)
				last = MAX(last, (int)strtoul(word.value + i, NULL, 10));
		}
	}
	if (boot->guesses_last_cpu)
		boot->last_cpu = last + 1;
}

void read_boot_line(struct machine *machine, struct root *root)
{
	struct boot_line *boot = &machine->boot;
	struct cpuset possible;
	struct boot_word word;
	const char *value;

	read_cpu_list(root, CPU_DIR "/possible", &possible);
	boot->last_cpu = MAX(cpuset_last(&possible), (int)machine->cpus.len - 1);
	boot->text = read_text(root, "/proc/cmdline", &machine->pool);
	if (boot->last_cpu == NO_CPU)
		guess_last_cpu(boot);
	for (const char *line = boot->text ?: ""; boot_next_word(&line, &word);) {
		value = pool_printf(&machine->pool, "%.*s", (int)word.value_len, word.value ?: "");
		*vec_push(&boot->parameters) =
			(struct boot_parameter){ pool_strdup(&machine->pool, word.name), value };
		if (streq(word.name, "isolcpus"))
			parse_isolcpus(machine, value);
		else if (streq(word.name, "nohz_full"))
			take_list(machine, value, &boot->nohz_full, &boot->second_nohz_full);
	}
	boot->rcu_nocbs = parse_list(machine_boot_parameter(machine, "rcu_nocbs"), boot->last_cpu);
	boot->irqaffinity =
		parse_list(machine_boot_parameter(machine, "irqaffinity"), boot->last_cpu);
	value = machine_boot_parameter(machine, "tuned.non_isolcpus");
	if (value && cpuset_parse_mask(&boot->tuned_housekeeping, value, NULL))
		boot->tuned_housekeeping = (struct cpuset){ 0 };
}
