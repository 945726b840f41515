// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sizing the ring buffers. A resize waits, unkillably, for a kworker on that CPU, which a
 * real-time spinner can starve for ever. So each is made from the CPU itself: where we can
 * run, a kworker can.
 */
#include <sched.h>

#include <corenoise/machine/counters.h>

#include "private.h"

#define NOT_YET_EXPANDED "(expanded:"
#define LARGE_BUFFER_KB 8192ULL
#define LEAST_LARGE_BUFFER_KB 4096ULL
#define ENLARGED_TOTAL_KB 262144ULL

static const char *size_file(struct tracing *tracing, int cpu)
{
	return pool_printf(&tracing->pool, "per_cpu/cpu%d/buffer_size_kb", cpu);
}

static int resize(struct tracing *tracing, int cpu, u64 kb, struct error *err)
{
	struct cpuset home = affinity_of(0), there = cpuset_of(cpu);
	int failed;

	if (cpuset_empty(&home) || (!tracing->script && set_affinity(0, &there)))
		return fail_to_measure(err, "cannot run on CPU %d to size its buffer", cpu);
	failed = instance_write(tracing, size_file(tracing, cpu), label_printf("%llu", kb).text,
				err);
	set_affinity(0, &home);
	return failed;
}

static bool awaits_expansion(struct tracing *tracing, struct tracefs_instance *instance)
{
	return contains(read_file(tracing, instance, "buffer_size_kb"), NOT_YET_EXPANDED);
}

/*
 * In older kernels the first event to be enabled since boot, in any instance, resizes the
 * top-level buffer on every CPU. Any resize, even one that changes nothing, calls that off.
 */
static int forestall_expansion(struct tracing *tracing, struct error *err)
{
	int cpu = sched_getcpu();
	const char *size;

	if (!awaits_expansion(tracing, tracing->instance))
		return 0;
	if (tracing->script) {
		strbuf_puts(tracing->script, "# only if its buffer_size_kb says \"expanded\":\n");
		return resize(tracing, cpu, DEFAULT_BUFFER_KB, err);
	}
	size = read_file(tracing, tracing->instance, size_file(tracing, cpu));
	if (size && resize(tracing, cpu, strtoull(size, NULL, 10), err))
		return -1;
	if (awaits_expansion(tracing, tracing->top))
		return fail_to_measure(err,
				       "arming would resize a trace buffer on every CPU, and could "
				       "hang behind a real-time task; boot with alloc_snapshot");
	add_note(tracing,
		 "So that arming could not hang, the top-level trace buffer was kept from growing. "
		 "Before using it by hand: echo %d > %s",
		 DEFAULT_BUFFER_KB, top_path(tracing, "buffer_size_kb"));
	return 0;
}

struct need {
	int cpu;
	u64 interrupts;
};

static int neediest_first(const void *left, const void *right)
{
	const struct need *a = left, *b = right;

	return COMPARE(b->interrupts, a->interrupts) ?: COMPARE(a->cpu, b->cpu);
}

/*
 * Housekeeping CPUs log the most, and roughly as they have had interrupts. Each gets its part of
 * the total by that measure, while any is left. If memory is short, the default size has to do.
 */
static void enlarge(struct tracing *tracing)
{
	const struct arming *arming = &tracing->arming;
	VEC(struct need) needs __autofree = { 0 };
	u64 all = 1, left = ENLARGED_TOTAL_KB;

	for_each_cpu(cpu, &arming->safe) {
		u64 interrupts =
			arming->interrupts ? counted_interrupts(arming->interrupts, cpu) : 0;

		*vec_push(&needs) = (struct need){ cpu, interrupts };
		all += interrupts;
	}
	vec_sort(&needs, neediest_first);
	vec_for_each(need, &needs) {
		u64 even = MAX(ENLARGED_TOTAL_KB / needs.len, LEAST_LARGE_BUFFER_KB);
		u64 part = (double)need->interrupts / all * ENLARGED_TOTAL_KB;
		u64 most = MIN(left, LARGE_BUFFER_KB), kb = MIN(MAX(part, even), most);

		if (kb < LEAST_LARGE_BUFFER_KB)
			return;
		resize(tracing, need->cpu, kb, NULL);
		left -= kb;
	}
}

int buffers_prepare(struct tracing *tracing, struct error *err)
{
	if (forestall_expansion(tracing, err))
		return -1;
	if (!tracing->reused)
		enlarge(tracing);
	return 0;
}
