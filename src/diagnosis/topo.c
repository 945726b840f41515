// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/diagnosis/placement.h>
#include <corenoise/diagnosis/topo.h>

/* What can count against a CPU, least first. Each outweighs all those before it together. */
enum flaw {
	FLAW_STRAY_IRQS,
	FLAW_TICK,
	FLAW_OPEN_SIBLING,
	FLAW_BUSY_IRQS, /* these can be moved, or kept off by isolcpus=managed_irq */
	FLAW_FIRST_CORE,
	FLAW_TIED_IRQS,
	FLAW_SLOW,
	FLAW_NOT_ISOLATED,
	FLAW_FAR,
	FLAW_BUSY_SIBLING,
	FLAW_TAKEN,
};

struct pick_candidate {
	const struct cpu *cpu;
	struct pick pick;
	u64 flaws, interrupts;
};

typedef VEC(struct pick_candidate) candidate_vec;

/* What is worked out once for all the candidates. */
struct picker {
	struct topo *topo;
	const struct machine *machine;
	struct cpuset first_cores, slow, tied;
};

static int by_cpu(const void *left, const void *right)
{
	const struct thread *a = *(const struct thread *const *)left;
	const struct thread *b = *(const struct thread *const *)right;

	return COMPARE(cpuset_first(&a->affinity), cpuset_first(&b->affinity))
		       ?: COMPARE(a->tid, b->tid);
}

void topo_init(struct topo *topo, const struct evidence *evidence)
{
	const struct machine *machine = evidence->machine;
	u64 *load __autofree = device_load(machine);

	*topo = (struct topo){ .evidence = evidence, .near_node = -1 };
	topo->use = pool_zalloc(&topo->pool, MAX_CPUS * sizeof(*topo->use));
	for_each_cpu(cpu, &machine->online)
		topo->use[cpu].interrupts = load[cpu];
	vec_for_each(irq, &machine->irqs)
		if (irq_is_device(irq))
			for_each_cpu(cpu, irq_targets(irq))
				topo->use[cpu].irqs++;
	if (cpuset_count(&machine->online) < 2)
		return;
	vec_for_each(thread, &machine->threads) {
		if (thread->kernel || thread->state == 'Z' || thread->pid == evidence->own_pid ||
		    cpuset_count(&thread->affinity) != 1)
			continue;
		topo->use[cpuset_first(&thread->affinity)].pinned++;
		*vec_push(&topo->pinned) = thread;
	}
	vec_sort(&topo->pinned, by_cpu);
}

static void free_pick(struct pick *pick)
{
	vec_free(&pick->reasons);
	vec_free(&pick->caveats);
}

void topo_free(struct topo *topo)
{
	if (!topo)
		return;
	vec_for_each(pick, &topo->picks)
		free_pick(pick);
	vec_free(&topo->picks);
	vec_free(&topo->pinned);
	pool_free(&topo->pool);
}

static int find_near(struct topo *topo, const char *name, struct error *err)
{
	const struct machine *machine = topo->evidence->machine;
	string_vec names __autofree = { 0 };
	const char *nearest;
	bool found;

	vec_for_each(nic, &machine->nics) {
		*vec_push(&names) = nic->name;
		topo->near_node = streq(nic->name, name) ? nic->node : topo->near_node;
	}
	vec_for_each(disk, &machine->disks) {
		*vec_push(&names) = disk->name;
		topo->near_node = streq(disk->name, name) ? disk->node : topo->near_node;
	}
	found = string_vec_has(&names, name);
	nearest = nearest_name(name, names.items, names.len);
	/* A copy that lacks the devices may still name them in its IRQs. */
	vec_for_each(irq, &machine->irqs) {
		if (!found && irq_mentions(irq, name)) {
			topo->near_node = irq->node;
			found = true;
		}
	}
	topo->near = name;
	if (found)
		return 0;
	if (nearest)
		return fail(err, "--near: there is no NIC or disk '%s'; did you mean %s?", name,
			    nearest);
	return fail(err, "--near: there is no NIC, disk or IRQ named '%s'", name);
}

/* The caveat is shown if it has the flaw, and the reason if not. Either may be NULL. */
static void note_flaw(struct pick_candidate *candidate, enum flaw flaw, bool flawed,
		      const char *reason, const char *caveat)
{
	if (flawed)
		candidate->flaws |= BIT(flaw);
	if (flawed ? caveat : reason)
		*vec_push(flawed ? &candidate->pick.caveats : &candidate->pick.reasons) =
			flawed ? caveat : reason;
}

static void check_topology(const struct picker *picker, struct pick_candidate *candidate)
{
	const struct machine *machine = picker->machine;
	struct topo *topo = picker->topo;
	const struct cpu *cpu = candidate->cpu;

	if (machine_knows_isolation(machine)) {
		bool isolated = cpuset_has(&machine->isolated, cpu->number);

		note_flaw(candidate, FLAW_NOT_ISOLATED, !isolated, "isolated", "not isolated");
		note_flaw(candidate, FLAW_TICK, !cpuset_has(&machine->nohz_full, cpu->number),
			  "tickless", isolated ? "has a tick" : NULL);
	}
	if (topo->near_node >= 0 && cpu->node >= 0)
		note_flaw(candidate, FLAW_FAR, cpu->node != topo->near_node,
			  pool_printf(&topo->pool, "near %s", topo->near),
			  pool_printf(&topo->pool, "far from %s", topo->near));
	note_flaw(candidate, FLAW_FIRST_CORE, cpuset_has(&picker->first_cores, cpu->number),
		  cpu->socket_leader == NO_CPU ? NULL : "not a socket's first core",
		  "a socket's first core");
	note_flaw(candidate, FLAW_TIED_IRQS, cpuset_has(&picker->tied, cpu->number), NULL,
		  "a busy IRQ that cannot be moved");
	note_flaw(candidate, FLAW_SLOW, cpuset_has(&picker->slow, cpu->number), NULL,
		  "a slower core");
}

static void check_use(const struct picker *picker, struct pick_candidate *candidate)
{
	const struct machine *machine = picker->machine;
	struct topo *topo = picker->topo;
	const struct cpu_use *use = &topo->use[candidate->cpu->number];
	struct cpuset siblings = machine_siblings(machine, candidate->cpu->number);
	bool busy = is_steady_flow(machine, use->interrupts), sibling_busy = false,
	     sibling_taken = false;

	candidate->interrupts = use->interrupts;
	for_each_cpu(sibling, &siblings) {
		candidate->interrupts += topo->use[sibling].interrupts;
		sibling_busy |= is_steady_flow(machine, topo->use[sibling].interrupts);
		sibling_taken |= topo->use[sibling].pinned > 0;
	}
	note_flaw(candidate, FLAW_TAKEN, use->pinned, NULL, "a thread is pinned there");
	note_flaw(candidate, FLAW_BUSY_IRQS, busy, NULL,
		  pool_printf(&topo->pool, "device interrupts, %s",
			      format_flow(machine, use->interrupts).text));
	if (machine->interrupts)
		note_flaw(candidate, FLAW_STRAY_IRQS, use->irqs || busy, "no IRQs",
			  busy ? NULL
			       : pool_printf(&topo->pool, "%d quiet IRQ%s", use->irqs,
					     use->irqs > 1 ? "s" : ""));
	if (cpuset_empty(&siblings))
		return;
	note_flaw(candidate, FLAW_BUSY_IRQS, sibling_busy, NULL, "its sibling takes interrupts");
	note_flaw(candidate, FLAW_BUSY_SIBLING, sibling_taken, NULL,
		  "a thread is pinned to its sibling");
	if (!sibling_busy && !sibling_taken)
		note_flaw(candidate, FLAW_OPEN_SIBLING,
			  !cpuset_subset(&siblings, &machine->isolated), "a free sibling",
			  pool_printf(&topo->pool, "keep its sibling (%s) empty",
				      format_cpus(&siblings).text));
}

static struct cpuset slow_cpus(const struct machine *machine)
{
	const char *atoms = machine_setting(machine, "/sys/devices/cpu_atom/cpus");
	struct cpuset slow = { 0 };
	int fastest = 0;

	if (atoms && !cpuset_parse_list(&slow, atoms, NO_CPU, NULL))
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
	const struct pick_candidate *a = left, *b = right;

	return COMPARE(a->flaws, b->flaws) ?: COMPARE(a->cpu->llc_leader, b->cpu->llc_leader) ?:
	       COMPARE(a->interrupts, b->interrupts) ?: COMPARE(a->cpu->number, b->cpu->number);
}

static struct cpuset cores_with_tied_irqs(const struct machine *machine)
{
	struct cpuset cpus = { 0 };

	vec_for_each(irq, &machine->irqs)
		if (irq->tied && irq_is_device(irq))
			for_each_cpu(cpu, &machine->online)
				if (is_steady_flow(machine,
						   counter_get(machine->interrupts, irq->row, cpu)))
					cpuset_add(&cpus, cpu);
	return machine_cores_of(machine, &cpus);
}

/* Best first. The caller frees the picks too. */
static candidate_vec rank(struct topo *topo, const struct cpuset *cpus)
{
	const struct machine *machine = topo->evidence->machine;
	const struct picker picker = { topo, machine, machine_first_cores(machine),
				       slow_cpus(machine), cores_with_tied_irqs(machine) };
	candidate_vec candidates = { 0 };

	vec_for_each(cpu, &machine->cpus) {
		struct pick_candidate candidate = { cpu, .pick.cpu = cpu->number };

		if (!cpu->online || !cpuset_has(cpus, cpu->number))
			continue;
		check_topology(&picker, &candidate);
		check_use(&picker, &candidate);
		*vec_push(&candidates) = candidate;
	}
	vec_sort(&candidates, best_first);
	return candidates;
}

struct cpuset topo_better_than(struct topo *topo, int cpu)
{
	const struct machine *machine = topo->evidence->machine;
	candidate_vec candidates __autofree = rank(topo, &machine->online);
	const struct cpu *own = machine_cpu(machine, cpu);
	struct cpuset better = { 0 };
	bool passed = !own;

	vec_for_each(candidate, &candidates) {
		passed |= candidate->cpu == own;
		if (!passed && candidate->cpu->node == own->node)
			cpuset_add(&better, candidate->cpu->number);
		free_pick(&candidate->pick);
	}
	return better;
}

int topo_pick(struct topo *topo, const struct cpuset *cpus, u64 count, const char *near,
	      struct error *err)
{
	candidate_vec candidates __autofree = { 0 };
	struct cpuset cores_taken = { 0 };

	if (near && find_near(topo, near, err))
		return -1;
	candidates = rank(topo, cpus);
	vec_for_each(candidate, &candidates) {
		if (topo->picks.len < count &&
		    !cpuset_has(&cores_taken, candidate->cpu->core_leader))
			*vec_push(&topo->picks) = candidate->pick;
		else
			free_pick(&candidate->pick);
		cpuset_add(&cores_taken, candidate->cpu->core_leader);
	}
	if (topo->picks.len < count)
		return fail(err, "--pick %llu: there %s only %zu core%s to pick from", count,
			    topo->picks.len == 1 ? "is" : "are", topo->picks.len,
			    plural(topo->picks.len));
	return 0;
}
