/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets of CPUs. All zeroes is the empty set, and assignment copies. */
#ifndef CORENOISE_BASE_CPUSET_H
#define CORENOISE_BASE_CPUSET_H

#include <corenoise/base/error.h>
#include <corenoise/base/pool.h>
#include <corenoise/base/text.h>

/* The largest NR_CPUS that the kernel can be built with. */
#define MAX_CPUS 8192
#define NO_CPU (-1)

struct cpuset {
	u64 words[MAX_CPUS / 64];
};

#define for_each_cpu(cpu, set) \
	for (int cpu = cpuset_first(set); cpu != NO_CPU; cpu = cpuset_next(set, cpu))

/* A number that is out of range, such as NO_CPU, is in no set and cannot be added. */
static inline bool cpuset_has(const struct cpuset *set, int cpu)
{
	return cpu >= 0 && cpu < MAX_CPUS && set->words[cpu / 64] & BIT(cpu % 64);
}

void cpuset_add(struct cpuset *set, int cpu);
void cpuset_remove(struct cpuset *set, int cpu);
struct cpuset cpuset_of(int cpu);

/* These three give NO_CPU when there is none. */
int cpuset_first(const struct cpuset *set);
int cpuset_next(const struct cpuset *set, int after);
int cpuset_last(const struct cpuset *set);
int cpuset_count(const struct cpuset *set);
bool cpuset_empty(const struct cpuset *set);
bool cpuset_equal(const struct cpuset *a, const struct cpuset *b);
bool cpuset_intersects(const struct cpuset *a, const struct cpuset *b);
bool cpuset_subset(const struct cpuset *part, const struct cpuset *whole);

/* These three change the first set. */
void cpuset_or(struct cpuset *set, const struct cpuset *other);
void cpuset_and(struct cpuset *set, const struct cpuset *other);
void cpuset_subtract(struct cpuset *set, const struct cpuset *other);
/* The same three, as new sets. */
#define cpuset_union(a, b) cpuset_combine(cpuset_or, *(a), b)
#define cpuset_intersection(a, b) cpuset_combine(cpuset_and, *(a), b)
#define cpuset_difference(a, b) cpuset_combine(cpuset_subtract, *(a), b)

static inline struct cpuset cpuset_combine(typeof(cpuset_or) *apply, struct cpuset a,
					   const struct cpuset *b)
{
	apply(&a, b);
	return a;
}

/*
 * The kernel's list syntax: 1,4-7,0-9:2/5,8-N,all. N is last_cpu, which may be NO_CPU where
 * that is unknown. Blank text and "(null)" are the empty set.
 */
int cpuset_parse_list(struct cpuset *set, const char *text, int last_cpu, struct error *err);
/* Hex, in groups of 32 bits: ff,00000003 */
int cpuset_parse_mask(struct cpuset *set, const char *text, struct error *err);

void strbuf_add_cpu_list(struct strbuf *buf, const struct cpuset *set);
/* Shorter where the set has a pattern, as in 0-126:1/2. Linux takes it from 4.10. */
void strbuf_add_strided_cpu_list(struct strbuf *buf, const struct cpuset *set);
void strbuf_add_cpu_mask(struct strbuf *buf, const struct cpuset *set);
const char *pool_cpu_list(struct pool *pool, const struct cpuset *set);
/* For prose only, as a long list is cut short: "2-3,8"; "CPU 7", "CPUs 2-3,8", "no CPU". */
struct label format_cpu_list(const struct cpuset *set);
struct label format_cpus(const struct cpuset *set);

/* Where a thread may run. A tid of 0 is the caller. The set is empty if the thread is gone. */
struct cpuset affinity_of(int tid);
int set_affinity(int tid, const struct cpuset *cpus);

#endif
