// SPDX-License-Identifier: GPL-2.0-only
/*
 * First every movable IRQ leaves the protected cores, the busiest first and each to the least
 * loaded core of its node. Then, only if one CPU has most of the load, a few more move off it.
 */
#include <corenoise/diagnosis/placement.h>

#define PILED_SHARE 0.8
#define PILED_COUNT 1000
#define PILED_RATE 50
#define LEAST_RELIEF 0.01 /* of the load, for the first move; else it is one IRQ's doing */
#define WORTHWHILE_RELIEF 0.1
#define MOST_RELIEF_MOVES 16
/* irq_matrix_alloc() has about 200 for each x86 CPU, and then gives ENOSPC. */
#define X86_VECTORS 190

struct movable_irq {
	const struct irq *irq;
	u64 count;
	bool moved;
};

struct planner {
	const struct machine *machine;
	struct placement *placement;
	struct cpuset protect, housekeeping;
	VEC(struct movable_irq) movable; /* busiest first */
	u64 *cpu_load, *core_load;	 /* the latter by the core's leader */
	int *vectors;			 /* in use, by CPU */
	struct cpuset full;
	bool is_x86;
};

static int core_of(const struct planner *planner, int cpu)
{
	const struct cpu *known = machine_cpu(planner->machine, cpu);

	return known && known->core_leader != NO_CPU ? known->core_leader : cpu;
}

/* How much of an IRQ's load device_load() puts on the CPU. */
static u64 share_on(const struct planner *planner, const struct movable_irq *source, int cpu)
{
	const struct cpuset *targets = irq_targets(source->irq);

	if (cpuset_count(targets) == 1)
		return cpuset_has(targets, cpu) ? source->count : 0;
	return counter_get(planner->machine->interrupts, source->irq->row, cpu);
}

static void add_load(struct planner *planner, int cpu, u64 count)
{
	planner->cpu_load[cpu] += count;
	planner->core_load[core_of(planner, cpu)] += count;
}

static void take_vector(struct planner *planner, const struct cpuset *cpus)
{
	int cpu = cpuset_first(cpus);

	for_each_cpu(other, cpus)
		if (planner->vectors[other] < planner->vectors[cpu])
			cpu = other;
	if (cpu != NO_CPU && ++planner->vectors[cpu] >= X86_VECTORS && planner->is_x86)
		cpuset_add(&planner->full, cpu);
}

/* Empty if none has a vector left. */
static struct cpuset housekeeping_near(const struct planner *planner, const struct irq *irq)
{
	struct cpuset room = cpuset_difference(&planner->housekeeping, &planner->full),
		      near = { 0 };

	for_each_cpu(cpu, &room)
		if (irq->node >= 0 && machine_cpu(planner->machine, cpu)->node == irq->node)
			cpuset_add(&near, cpu);
	return cpuset_empty(&near) ? room : near;
}

/* Siblings share a core's capacity, so the core's load counts first. */
static int least_loaded(const struct planner *planner, const struct cpuset *cpus)
{
	int best = cpuset_first(cpus);

	for_each_cpu(cpu, cpus)
		if ((COMPARE(planner->core_load[core_of(planner, cpu)],
			     planner->core_load[core_of(planner, best)])
			     ?: COMPARE(planner->cpu_load[cpu], planner->cpu_load[best])) < 0)
			best = cpu;
	return best;
}

static void move(struct planner *planner, struct movable_irq *source, struct cpuset to, bool relief)
{
	source->moved = true;
	*vec_push(&planner->placement->moves) =
		(struct irq_move){ source->irq, to, source->count, relief };
	take_vector(planner, &to);
	if (!source->count)
		return;
	for_each_cpu(cpu, &planner->machine->online)
		add_load(planner, cpu, -share_on(planner, source, cpu));
	if (cpuset_count(&to) == 1)
		add_load(planner, cpuset_first(&to), source->count);
}

static void clear_protected(struct planner *planner)
{
	struct cpuset cores = machine_cores_of(planner->machine, &planner->protect);

	cpuset_subtract(&cores, &planner->housekeeping);
	vec_for_each(source, &planner->movable) {
		bool busy = is_steady_flow(planner->machine, source->count);
		struct cpuset to;

		/* Only a busy IRQ matters to a sibling. */
		if (!cpuset_intersects(irq_targets(source->irq), busy ? &cores : &planner->protect))
			continue;
		/* A quiet one gets them all: irq_matrix_alloc() picks by free vectors. */
		to = housekeeping_near(planner, source->irq);
		if (cpuset_empty(&to))
			planner->placement->left_count++;
		else
			move(planner, source, busy ? cpuset_of(least_loaded(planner, &to)) : to,
			     false);
	}
}

/* Makes the move off this CPU that lowers the peak most, if it gains at least that share. */
static bool relieve(struct planner *planner, int hot, double least_gain)
{
	u64 peak = planner->cpu_load[hot], lowest = peak - (u64)(peak * least_gain);
	struct movable_irq *best = NULL;
	int best_cpu = NO_CPU;

	vec_for_each(source, &planner->movable) {
		u64 share = source->moved ? 0 : share_on(planner, source, hot), after;
		struct cpuset near;
		int cool;

		if (!share)
			continue;
		near = housekeeping_near(planner, source->irq);
		if (cpuset_empty(&near))
			break;
		cool = least_loaded(planner, &near);
		after = MAX(peak - share,
			    planner->core_load[core_of(planner, cool)] + source->count);
		if (core_of(planner, cool) != core_of(planner, hot) && after < lowest) {
			lowest = after;
			best = source;
			best_cpu = cool;
		}
	}
	if (best)
		move(planner, best, cpuset_of(best_cpu), true);
	return best;
}

static struct cpuset unprotected(const struct planner *planner)
{
	struct cpuset cpus = cpuset_difference(&planner->machine->online, &planner->protect);

	cpuset_subtract(&cpus, &planner->machine->isolated);
	return cpus;
}

/* Fills in the counts, and returns the CPU that has nearly all of them, or NO_CPU. */
static int find_pile(const struct planner *planner)
{
	struct placement *placement = planner->placement;
	struct cpuset cpus = unprotected(planner);
	int hot = NO_CPU;
	double rate;

	for_each_cpu(cpu, &cpus) {
		placement->total_count += planner->cpu_load[cpu];
		if (planner->cpu_load[cpu] > placement->piled_count) {
			placement->piled_count = planner->cpu_load[cpu];
			hot = cpu;
		}
	}
	rate = flow_rate(planner->machine, placement->piled_count);
	if (rate < 0 ? placement->piled_count < PILED_COUNT : rate < PILED_RATE)
		return NO_CPU;
	return placement->piled_count >= PILED_SHARE * placement->total_count ? hot : NO_CPU;
}

static bool is_hottest(const struct planner *planner, int hot)
{
	for_each_cpu(cpu, &planner->housekeeping)
		if (planner->cpu_load[cpu] > planner->cpu_load[hot])
			return false;
	return true;
}

static void spread_pile(struct planner *planner, int hot)
{
	const struct cpuset *chosen = &planner->machine->default_irq_affinity;

	/* Whoever narrowed /proc/irq/default_smp_affinity wants no interrupts elsewhere. */
	if (cpuset_intersects(&planner->housekeeping, chosen))
		cpuset_and(&planner->housekeeping, chosen);
	if (!relieve(planner, hot, LEAST_RELIEF))
		return;
	planner->placement->piled_cpu = hot;
	for (int moves = 1; moves < MOST_RELIEF_MOVES && is_hottest(planner, hot); moves++)
		if (!relieve(planner, hot, WORTHWHILE_RELIEF))
			break;
}

static void find_movable(struct planner *planner, const struct evidence *evidence)
{
	flow_vec flows __autofree = device_flows(planner->machine);

	vec_for_each(flow, &flows) {
		take_vector(planner, irq_targets(flow->irq));
		if (irq_is_movable(flow->irq) && !irq_is_expected(evidence, flow->irq))
			*vec_push(&planner->movable) =
				(struct movable_irq){ flow->irq, flow->count, false };
	}
}

void place_irqs(struct placement *placement, const struct evidence *evidence)
{
	const struct machine *machine = evidence->machine;
	struct planner planner = { machine, placement, .protect = protected_cpus(evidence) };
	int hot;

	*placement = (struct placement){ .piled_cpu = NO_CPU };
	/* With every CPU protected there is nowhere to go, so only spread the load. */
	if (cpuset_subset(&machine->online, &planner.protect))
		planner.protect = (struct cpuset){ 0 };
	planner.housekeeping = machine_housekeeping(machine, &planner.protect);
	if (cpuset_empty(&planner.housekeeping))
		return;
	placement->protect = planner.protect;
	placement->housekeeping = planner.housekeeping;
	/* Only x86 has a row for its local APIC. */
	planner.is_x86 = machine->interrupts && counters_find(machine->interrupts, "LOC");
	planner.vectors = xcalloc(MAX_CPUS, sizeof(int));
	planner.cpu_load = device_load(machine);
	planner.core_load = xcalloc(MAX_CPUS, sizeof(u64));
	for_each_cpu(cpu, &machine->online)
		planner.core_load[core_of(&planner, cpu)] += planner.cpu_load[cpu];
	find_movable(&planner, evidence);
	hot = find_pile(&planner);
	clear_protected(&planner);
	if (hot != NO_CPU)
		spread_pile(&planner, hot);
	vec_free(&planner.movable);
	free(planner.vectors);
	free(planner.cpu_load);
	free(planner.core_load);
}

void placement_free(struct placement *placement)
{
	if (placement)
		vec_free(&placement->moves);
}
