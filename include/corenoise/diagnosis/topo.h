/* SPDX-License-Identifier: GPL-2.0-only */
/* What stands on each CPU, and which cores would suit latency work best. */
#ifndef CORENOISE_DIAGNOSIS_TOPO_H
#define CORENOISE_DIAGNOSIS_TOPO_H

#include <corenoise/diagnosis/evidence.h>

struct cpu_use {
	int irqs;	/* device IRQs that are delivered there, or may be */
	u64 interrupts; /* from devices, on the counters' basis */
	int pinned;	/* user threads */
};

struct pick {
	int cpu;
	string_vec reasons, caveats;
};

struct topo {
	const struct evidence *evidence;
	struct cpu_use *use;		   /* by CPU number */
	VEC(const struct thread *) pinned; /* user threads that have one CPU, by CPU */
	VEC(struct pick) picks;		   /* best first */
	const char *near;
	int near_node; /* -1 if unknown */
	struct pool pool;
};

/* It borrows the evidence. */
void topo_init(struct topo *topo, const struct evidence *evidence);
/* One CPU from each of the best cores among the candidates. near may be NULL. */
int topo_pick(struct topo *topo, const struct cpuset *candidates, u64 count, const char *near,
	      struct error *err);
/* The CPUs of its own node that topo_pick() puts before this one, whatever it is to be near. */
struct cpuset topo_better_than(struct topo *topo, int cpu);
void topo_free(struct topo *topo);

#endif
