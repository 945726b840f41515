// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/diagnosis/placement.h>
#include <corenoise/diagnosis/topo.h>

/* What can count against a CPU, least first. Each outweighs all those before it together. */
enum flaw {
	FLAW_STRAY_IRQS,
	FLAW_TICK,
	FLAW_OPEN_SIBLING,
	FLAW_FIRST_CORE,
	FLAW_BUSY_IRQS,
	FLAW_SLOW,
	FLAW_NOT_ISOLATED,
	FLAW_FAR,
	FLAW_BUSY_SIBLING,
	FLAW_TAKEN,
};

struct candidate {
	const struct cpu *cpu;
	struct pick pick;
	u64 flaws, interrupts;
};

/* What is worked out once for all the candidates. */
struct judge {
	struct survey *survey;
	const struct machine *machine;
	struct cpuset first_cores, slow;
};

static int by_cpu(const void *left, const void *right)
{
	const struct thread *a = *(const struct thread *const *)left;
	const struct thread *b = *(const struct thread *const *)right;

	return COMPARE(cpuset_first(&a->affinity), cpuset_first(&b->affinity))
		       ?: COMPARE(a->tid, b->tid);
}

void survey_init(struct survey *survey, const struct evidence *evidence)
{
	const struct machine *machine = evidence->machine;
	u64 *load = device_load(machine);

	*survey = (struct survey){ .evidence = evidence, .near_node = -1 };
	survey->use = pool_zalloc(&survey->pool, MAX_CPUS * sizeof(*survey->use));
	for_each_cpu(cpu, &machine->online)
		survey->use[cpu].interrupts = load[cpu];
	free(load);
	vec_for_each(irq, &machine->irqs)
		if (irq_is_device(irq))
			for_each_cpu(cpu, irq_targets(irq))
				survey->use[cpu].irqs++;
	if (cpuset_count(&machine->online) < 2)
		return;
	vec_for_each(thread, &machine->threads) {
		if (thread->kernel || thread->state == 'Z' || thread->pid == evidence->own_pid ||
		    cpuset_count(&thread->affinity) != 1)
			continue;
		survey->use[cpuset_first(&thread->affinity)].pinned++;
		*vec_push(&survey->pinned) = thread;
	}
	vec_sort(&survey->pinned, by_cpu);
}

static void free_pick(struct pick *pick)
{
	vec_free(&pick->reasons);
	vec_free(&pick->caveats);
}

void survey_free(struct survey *survey)
{
	if (!survey)
		return;
	vec_for_each(pick, &survey->picks)
		free_pick(pick);
	vec_free(&survey->picks);
	vec_free(&survey->pinned);
	pool_free(&survey->pool);
}

static int find_near(struct survey *survey, const char *name, struct error *err)
{
	const struct machine *machine = survey->evidence->machine;
	string_vec names = { 0 };
	const char *nearest;
	bool found;

	vec_for_each(nic, &machine->nics) {
		*vec_push(&names) = nic->name;
		survey->near_node = streq(nic->name, name) ? nic->node : survey->near_node;
	}
	vec_for_each(disk, &machine->disks) {
		*vec_push(&names) = disk->name;
		survey->near_node = streq(disk->name, name) ? disk->node : survey->near_node;
	}
	found = string_vec_has(&names, name);
	nearest = nearest_name(name, names.items, names.len);
	vec_free(&names);
	/* A copy that lacks the devices may still name them in its IRQs. */
	vec_for_each(irq, &machine->irqs) {
		if (!found && irq_mentions(irq, name)) {
			survey->near_node = irq->node;
			found = true;
		}
	}
	survey->near = name;
	if (found)
		return 0;
	if (nearest)
		return fail(err, "--near: there is no NIC or disk '%s'; did you mean %s?", name,
			    nearest);
	return fail(err, "--near: there is no NIC, disk or IRQ named '%s'", name);
}

/* Either text may be NULL, where it would go without saying. */
static void weigh(struct candidate *candidate, enum flaw flaw, bool flawed, const char *reason,
		  const char *caveat)
{
	if (flawed)
		candidate->flaws |= BIT(flaw);
	if (flawed ? caveat : reason)
		*vec_push(flawed ? &candidate->pick.caveats : &candidate->pick.reasons) =
			flawed ? caveat : reason;
}

static void weigh_place(const struct judge *judge, struct candidate *candidate)
{
	const struct machine *machine = judge->machine;
	struct survey *survey = judge->survey;
	const struct cpu *cpu = candidate->cpu;

	if (machine_knows_isolation(machine)) {
		bool isolated = cpuset_has(&machine->isolated, cpu->number);

		weigh(candidate, FLAW_NOT_ISOLATED, !isolated, "isolated", "not isolated");
		weigh(candidate, FLAW_TICK, !cpuset_has(&machine->nohz_full, cpu->number),
		      "tickless", isolated ? "has a tick" : NULL);
	}
	if (survey->near_node >= 0 && cpu->node >= 0)
		weigh(candidate, FLAW_FAR, cpu->node != survey->near_node,
		      pool_printf(&survey->pool, "near %s", survey->near),
		      pool_printf(&survey->pool, "far from %s", survey->near));
	weigh(candidate, FLAW_FIRST_CORE, cpuset_has(&judge->first_cores, cpu->number),
	      cpu->socket_leader == NO_CPU ? NULL : "not a socket's first core",
	      "a socket's first core");
	weigh(candidate, FLAW_SLOW, cpuset_has(&judge->slow, cpu->number), NULL, "a slower core");
}

static void weigh_use(const struct judge *judge, struct candidate *candidate)
{
	const struct machine *machine = judge->machine;
	struct survey *survey = judge->survey;
	const struct cpu_use *use = &survey->use[candidate->cpu->number];
	struct cpuset siblings = machine_siblings(machine, candidate->cpu->number);
	bool busy = is_steady_flow(machine, use->interrupts), sibling_busy = false,
	     sibling_taken = false;

	candidate->interrupts = use->interrupts;
	for_each_cpu(sibling, &siblings) {
		candidate->interrupts += survey->use[sibling].interrupts;
		sibling_busy |= is_steady_flow(machine, survey->use[sibling].interrupts);
		sibling_taken |= survey->use[sibling].pinned > 0;
	}
	weigh(candidate, FLAW_TAKEN, use->pinned, NULL, "a thread is pinned there");
	weigh(candidate, FLAW_BUSY_IRQS, busy, NULL,
	      pool_printf(&survey->pool, "device interrupts, %s",
			  format_flow(machine, use->interrupts).text));
	if (machine->interrupts)
		weigh(candidate, FLAW_STRAY_IRQS, use->irqs || busy, "no IRQs",
		      busy ? NULL
			   : pool_printf(&survey->pool, "%d quiet IRQ%s", use->irqs,
					 use->irqs > 1 ? "s" : ""));
	if (cpuset_empty(&siblings))
		return;
	weigh(candidate, FLAW_BUSY_IRQS, sibling_busy, NULL, "its sibling takes interrupts");
	weigh(candidate, FLAW_BUSY_SIBLING, sibling_taken, NULL,
	      "a thread is pinned to its sibling");
	if (!sibling_busy && !sibling_taken)
		weigh(candidate, FLAW_OPEN_SIBLING, !cpuset_subset(&siblings, &machine->isolated),
		      "a free sibling",
		      pool_printf(&survey->pool, "keep its sibling (%s) empty",
				  format_cpus(&siblings).text));
}

static struct cpuset slow_cpus(const struct machine *machine)
{
	const char *atoms = machine_setting(machine, "/sys/devices/cpu_atom/cpus");
	struct cpuset slow = { 0 };
	struct error ignored;
	int fastest = 0;

	if (atoms && !cpuset_parse_list(&slow, atoms, NO_CPU, &ignored))
		return slow;
	vec_for_each(cpu, &machine->cpus)
		fastest = MAX(fastest, cpu->capacity);
	/* Cores of one kind differ by a few percent. */
	vec_for_each(cpu, &machine->cpus)
		if (cpu->capacity > 0 && cpu->capacity < fastest * 0.9)
			cpuset_add(&slow, cpu->number);
	return slow;
}

/* Among equals, cores that share a cache come together. */
static int best_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(a->flaws, b->flaws) ?: COMPARE(a->cpu->llc_leader, b->cpu->llc_leader) ?:
	       COMPARE(a->interrupts, b->interrupts) ?: COMPARE(a->cpu->number, b->cpu->number);
}

int survey_pick(struct survey *survey, const struct cpuset *cpus, u64 count, const char *near,
		struct error *err)
{
	const struct machine *machine = survey->evidence->machine;
	const struct judge judge = { survey, machine, machine_first_cores(machine),
				     slow_cpus(machine) };
	VEC(struct candidate) candidates = { 0 };
	struct cpuset cores_taken = { 0 };

	if (near && find_near(survey, near, err))
		return -1;
	vec_for_each(cpu, &machine->cpus) {
		struct candidate candidate = { cpu, .pick.cpu = cpu->number };

		if (!cpu->online || !cpuset_has(cpus, cpu->number))
			continue;
		weigh_place(&judge, &candidate);
		weigh_use(&judge, &candidate);
		*vec_push(&candidates) = candidate;
	}
	vec_sort(&candidates, best_first);
	vec_for_each(candidate, &candidates) {
		if (survey->picks.len < count &&
		    !cpuset_has(&cores_taken, candidate->cpu->core_leader))
			*vec_push(&survey->picks) = candidate->pick;
		else
			free_pick(&candidate->pick);
		cpuset_add(&cores_taken, candidate->cpu->core_leader);
	}
	vec_free(&candidates);
	if (survey->picks.len < count)
		return fail(err, "--pick %llu: there %s only %zu core%s to pick from", count,
			    survey->picks.len == 1 ? "is" : "are", survey->picks.len,
			    survey->picks.len == 1 ? "" : "s");
	return 0;
}
