// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/analysis/measurement.h>
#include <corenoise/base/names.h>

const char *const source_kind_names[NR_SOURCE_KINDS] = {
	"nmi",	  "irq",  "ipi",      "timer",	  "softirq",
	"thread", "wait", "overhead", "hardware", "unknown",
};

const char *const origin_kind_names[NR_ORIGIN_KINDS] = {
	"unknown", "task", "work", "irq", "softirq", "timer", "ipi",
};

const char *const mechanism_names[NR_MECHANISMS] = {
	[BY_UNKNOWN] = "unknown",   [BY_DEVICE_IRQ] = "device_irq",
	[BY_SOFTIRQ] = "softirq",   [BY_CALL] = "call",
	[BY_TLB] = "tlb",	    [BY_IPI] = "ipi",
	[BY_TICK] = "tick",	    [BY_TIMER] = "timer",
	[BY_NMI] = "nmi",	    [BY_KSOFTIRQD] = "ksoftirqd",
	[BY_KWORKER] = "kworker",   [BY_KTHREAD] = "kthread",
	[BY_TASK] = "task",	    [BY_OWN_THREAD] = "own_thread",
	[BY_WAKEUP] = "wakeup",	    [BY_THROTTLING] = "throttling",
	[BY_QUOTA] = "quota",	    [BY_MIGRATION] = "migration",
	[BY_HARDWARE] = "hardware", [BY_STOP] = "stop",
	[BY_BLOCK] = "block",	    [BY_SYSCALL] = "syscall",
	[BY_FAULT] = "fault",	    [BY_KERNEL] = "kernel",
};

const char *const wait_names[NR_WAITS] = {
	"input",       "signal", "debugger", "freezer", "futex",  "file-lock",
	"kernel-lock", "page",	 "disk",     "output",	"kernel",
};

static const char *const tick_dependency_names[] = {
	"posix-timer", "perf", "scheduler", "unstable-clock", "rcu", "rcu-expedited",
};

const char *tick_dependency_name(enum tick_dependency dependency)
{
	unsigned int bit = __builtin_ffs(dependency) - 1;

	return bit < ARRAY_SIZE(tick_dependency_names) ? intern(tick_dependency_names[bit]) : NULL;
}

enum tick_dependency cause_tick_dependency(const struct cause_key *key)
{
	array_for_each(name, tick_dependency_names)
		if (key->mechanism == BY_TICK && streq(key->dependency, *name))
			return BIT(name - tick_dependency_names);
	return 0;
}

enum softirq cause_softirq(const struct cause_key *key)
{
	const char *name = NULL;
	enum softirq vector = 0;

	if (key->mechanism == BY_SOFTIRQ || key->mechanism == BY_KSOFTIRQD)
		name = key->softirq;
	else if (key->mechanism == BY_DEVICE_IRQ || key->mechanism == BY_WAKEUP)
		name = key->raised;
	while (vector < NR_SOFTIRQS && !streq(name, softirq_name(vector)))
		vector++;
	return vector;
}

enum hard_kind cause_ipi(const struct cause_key *key)
{
	enum hard_kind kind = hard_kind_by_name(key->mechanism == BY_IPI ? key->vector : NULL);

	return kind == HARD_DEVICE ? HARD_OTHER : kind;
}

enum wait cause_wait(const struct cause_key *key)
{
	if (key->mechanism != BY_STOP && key->mechanism != BY_BLOCK)
		return WAIT_INPUT;
	return MAX(name_index(key->wait, wait_names, NR_WAITS), 0);
}

const struct core *measurement_core(const struct measurement *measurement, int cpu)
{
	vec_for_each(core, &measurement->cores)
		if (core->cpu == cpu)
			return core;
	return NULL;
}

void measurement_restrict(struct measurement *measurement, const struct cpuset *cpus)
{
	size_t cores = 0, causes = 0;

	vec_for_each(core, &measurement->cores) {
		if (cpuset_has(cpus, core->cpu))
			measurement->cores.items[cores++] = *core;
		else
			vec_free(&core->sources);
	}
	vec_for_each_ptr(cause, &measurement->causes) {
		if (cpuset_has(cpus, cause->key.cpu)) {
			measurement->causes.items[causes++] = cause;
			continue;
		}
		array_for_each(episode, cause->worst)
			free(*episode);
		free(cause);
	}
	measurement->cores.len = cores;
	measurement->causes.len = causes;
}

void measurement_free(struct measurement *measurement)
{
	if (!measurement)
		return;
	measurement_restrict(measurement, &(struct cpuset){ 0 });
	vec_free(&measurement->cores);
	vec_free(&measurement->causes);
	vec_free(&measurement->waits);
	vec_free(&measurement->tasks);
	free(measurement);
}

struct episode *episode_copy(const struct episode *episode)
{
	size_t size = sizeof(*episode) + episode->nr_spans * sizeof(*episode->spans);

	return memcpy(xmalloc(size), episode, size);
}
