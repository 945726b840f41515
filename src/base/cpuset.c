// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>

#include <corenoise/base/cpuset.h>

#define WORDS (MAX_CPUS / 64)

void cpuset_add(struct cpuset *set, int cpu)
{
	if (cpu >= 0 && cpu < MAX_CPUS)
		set->words[cpu / 64] |= BIT(cpu % 64);
}

void cpuset_remove(struct cpuset *set, int cpu)
{
	if (cpuset_has(set, cpu))
		set->words[cpu / 64] &= ~BIT(cpu % 64);
}

struct cpuset cpuset_of(int cpu)
{
	struct cpuset set = { 0 };

	cpuset_add(&set, cpu);
	return set;
}

int cpuset_next(const struct cpuset *set, int after)
{
	for (int cpu = after + 1; cpu < MAX_CPUS; cpu = (cpu | 63) + 1) {
		u64 rest = set->words[cpu / 64] >> cpu % 64;

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return NO_CPU;
}

int cpuset_first(const struct cpuset *set)
{
	return cpuset_next(set, NO_CPU);
}

int cpuset_last(const struct cpuset *set)
{
	for (int i = WORDS - 1; i >= 0; i--)
		if (set->words[i])
			return i * 64 + 63 - __builtin_clzll(set->words[i]);
	return NO_CPU;
}

int cpuset_count(const struct cpuset *set)
{
	int count = 0;

	array_for_each(word, set->words)
		if (*word)
			count += __builtin_popcountll(*word);
	return count;
}

bool cpuset_empty(const struct cpuset *set)
{
	return cpuset_first(set) == NO_CPU;
}

bool cpuset_equal(const struct cpuset *a, const struct cpuset *b)
{
	return !memcmp(a, b, sizeof(*a));
}

bool cpuset_intersects(const struct cpuset *a, const struct cpuset *b)
{
	for (int i = 0; i < WORDS; i++)
		if (a->words[i] & b->words[i])
			return true;
	return false;
}

bool cpuset_subset(const struct cpuset *part, const struct cpuset *whole)
{
	for (int i = 0; i < WORDS; i++)
		if (part->words[i] & ~whole->words[i])
			return false;
	return true;
}

void cpuset_or(struct cpuset *set, const struct cpuset *other)
{
	for (int i = 0; i < WORDS; i++)
		set->words[i] |= other->words[i];
}

void cpuset_and(struct cpuset *set, const struct cpuset *other)
{
	for (int i = 0; i < WORDS; i++)
		set->words[i] &= other->words[i];
}

void cpuset_subtract(struct cpuset *set, const struct cpuset *other)
{
	for (int i = 0; i < WORDS; i++)
		set->words[i] &= ~other->words[i];
}

struct cpuset affinity_of(int tid)
{
	struct cpuset cpus = { 0 };

	sched_getaffinity(tid, sizeof(cpus), (cpu_set_t *)&cpus);
	return cpus;
}

int set_affinity(int tid, const struct cpuset *cpus)
{
	return sched_setaffinity(tid, sizeof(*cpus), (const cpu_set_t *)cpus);
}
