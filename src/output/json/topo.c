// SPDX-License-Identifier: GPL-2.0-only
#include "output/formats.h"

#define TOPO_SCHEMA 1

static void add_cores(cJSON *list, const struct topo *topo)
{
	const struct machine *machine = topo->evidence->machine;

	vec_for_each(cpu, &machine->cpus) {
		struct cpuset self = cpuset_of(cpu->number), cpus;
		cJSON *json;

		if (cpu->core_leader != cpu->number)
			continue;
		cpus = machine_cores_of(machine, &self);
		json = json_add_object(list, NULL);
		json_add_cpus(json, "cpus", &cpus);
		json_add_int(json, "socket", cpu->socket);
		json_add_int(json, "node", cpu->node);
		json_add_int(json, "llc", cpu->llc);
	}
}

static void add_device(cJSON *list, const char *name, const char *kind, int node,
		       const int_vec *irqs)
{
	cJSON *json = json_add_object(list, NULL), *numbers;

	json_add_text(json, "name", name);
	json_add_text(json, "kind", kind);
	json_add_int(json, "node", node);
	numbers = json_add_array(json, "irqs");
	vec_for_each(number, irqs)
		json_add_int(numbers, NULL, *number);
}

static void add_pinned(cJSON *json, const struct thread *thread)
{
	json_add_int(json, "cpu", cpuset_first(&thread->affinity));
	json_add_text(json, "comm", thread->comm);
	json_add_int(json, "pid", thread->pid);
	json_add_int(json, "tid", thread->tid);
	json_add_text(json, "policy", policy_name(thread->policy));
}

static void add_pick(cJSON *json, const struct pick *pick)
{
	json_add_int(json, "cpu", pick->cpu);
	json_add_texts(json, "reasons", pick->reasons.items, pick->reasons.len);
	json_add_texts(json, "caveats", pick->caveats.items, pick->caveats.len);
}

void render_topo_json(struct strbuf *out, const struct topo *topo)
{
	const struct machine *machine = topo->evidence->machine;
	struct cpuset housekeeping = machine_housekeeping(machine, NULL);
	cJSON *root = cJSON_CreateObject(), *list;

	json_add_int(root, "schema", TOPO_SCHEMA);
	json_add_text(root, "version", CORENOISE_VERSION);
	json_add_machine(root, machine);
	json_add_counters(root, machine);
	json_add_cpus(root, "housekeeping", &housekeeping);
	add_cores(json_add_array(root, "cores"), topo);
	list = json_add_array(root, "devices");
	vec_for_each(nic, &machine->nics)
		add_device(list, nic->name, "nic", nic->node, &nic->irqs);
	vec_for_each(disk, &machine->disks)
		add_device(list, disk->name, "disk", disk->node, &disk->irqs);
	list = json_add_array(root, "pinned");
	vec_for_each_ptr(thread, &topo->pinned)
		add_pinned(json_add_object(list, NULL), thread);
	list = json_add_array(root, "picks");
	vec_for_each(pick, &topo->picks)
		add_pick(json_add_object(list, NULL), pick);
	json_finish(out, root, false);
}
