// SPDX-License-Identifier: GPL-2.0-only
/* The machine and its counters, in the JSON report. */
#include "output/formats.h"

static void add_flag(cJSON *json, const char *key, bool known, bool value)
{
	if (known)
		json_add_bool(json, key, value);
	else
		json_add_null(json, key);
}

static void add_known_cpus(cJSON *json, const char *key, const struct cpuset *cpus)
{
	if (cpuset_empty(cpus))
		json_add_null(json, key);
	else
		json_add_cpus(json, key, cpus);
}

static const char *deepest_idle_state(const struct cpu *cpu)
{
	const char *name = NULL;

	vec_for_each(state, &cpu->idle_states)
		if (!state->disabled)
			name = state->name;
	return name;
}

/* A list of tasks that lacks the kernel's threads may lack any other. */
static bool shows_all_tasks(const struct machine *machine)
{
	vec_for_each(thread, &machine->threads)
		if (thread->kernel)
			return true;
	return false;
}

static void add_cpus(cJSON *list, const struct machine *machine)
{
	bool known = machine_knows_isolation(machine);

	vec_for_each(cpu, &machine->cpus) {
		cJSON *json = json_add_object(list, NULL);

		json_add_int(json, "cpu", cpu->number);
		json_add_bool(json, "online", cpu->online);
		json_add_int(json, "socket", cpu->socket);
		json_add_int(json, "core", cpu->core);
		json_add_int(json, "node", cpu->node);
		json_add_int(json, "llc", cpu->llc);
		add_flag(json, "isolated", known, cpuset_has(&machine->isolated, cpu->number));
		add_flag(json, "nohz_full", known, cpuset_has(&machine->nohz_full, cpu->number));
		json_add_text(json, "governor", cpu->governor);
		json_add_text(json, "deepest_idle", deepest_idle_state(cpu));
	}
}

static void add_irq(cJSON *json, const struct irq *irq)
{
	json_add_int(json, "irq", irq->number);
	json_add_text(json, "name", irq->name);
	add_known_cpus(json, "affinity", &irq->affinity);
	add_known_cpus(json, "effective", &irq->effective);
	add_flag(json, "managed", irq->managed != UNKNOWN, irq->managed != NO);
}

static void add_disk(cJSON *json, const struct disk *disk)
{
	json_add_text(json, "name", disk->name);
	json_add_int(json, "rq_affinity", disk->rq_affinity);
	json_add_u64(json, "queues", disk->queues.len ?: UNMEASURED);
}

void json_add_machine(cJSON *root, const struct machine *machine)
{
	cJSON *json = json_add_object(root, "machine"), *list;

	json_add_text(json, "kernel", machine->kernel);
	json_add_text(json, "hostname", machine->hostname);
	json_add_u64(json, "uptime_ns", machine->uptime_ns);
	add_flag(json, "irqbalance", machine->irqbalance.running || shows_all_tasks(machine),
		 machine->irqbalance.running);
	add_cpus(json_add_array(json, "cpus"), machine);
	list = json_add_array(json, "irqs");
	vec_for_each(irq, &machine->irqs)
		add_irq(json_add_object(list, NULL), irq);
	list = json_add_array(json, "disks");
	vec_for_each(disk, &machine->disks)
		add_disk(json_add_object(list, NULL), disk);
	list = json_add_object(json, "settings");
	vec_for_each(setting, &machine->settings)
		json_add_text(list, setting->path, setting->value);
}

static void add_table(cJSON *list, const struct counters *table, bool named)
{
	if (!table)
		return;
	vec_for_each(row, &table->rows) {
		cJSON *json = json_add_object(list, NULL), *counts;

		json_add_text(json, "id", row->id);
		if (named)
			json_add_text(json, "name", row->name);
		counts = json_add_object(json, "counts");
		for_each_cpu(cpu, &table->cpus) {
			u64 count = counter_get(table, row, cpu);

			if (count)
				json_add_u64(counts, label_printf("%d", cpu).text, count);
		}
	}
}

void json_add_counters(cJSON *root, const struct machine *machine)
{
	static const char *const basis_names[] = {
		[BASIS_SINCE_BOOT] = "since_boot", [BASIS_DELTA] = "delta"
	};
	cJSON *json = json_add_object(root, "counters");

	json_add_text(json, "basis", basis_names[machine->basis]);
	add_table(json_add_array(json, "interrupts"), machine->interrupts, true);
	add_table(json_add_array(json, "softirqs"), machine->softirqs, false);
}
