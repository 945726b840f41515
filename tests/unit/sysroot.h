/* SPDX-License-Identifier: GPL-2.0-only */
/* Made-up machines, as files in a root. */
#ifndef CORENOISE_UNIT_SYSROOT_H
#define CORENOISE_UNIT_SYSROOT_H

#include <corenoise/machine/machine.h>

#define SYS_CPU "/sys/devices/system/cpu"

/*
 * A well tuned machine. CPUs 0-3 and their siblings 8-11 are socket and node 0; the rest are 1.
 * CPUs 2-3 and 6-7 are isolated with their siblings, and no IRQ or thread is set up.
 */
struct root *sysroot_tuned(void);
#define SYSROOT_CPUS 16
#define SYSROOT_ISOLATED "2-3,6-7,10-11,14-15"

struct fake_thread {
	int pid, tid; /* a tid of 0 is the pid */
	const char *comm, *cpus, *cgroup;
	char state;
	int parent, last_cpu, fifo_priority, ticks, switches, start;
	bool kernel;
};

void sysroot_thread(struct root *root, struct fake_thread thread);
/* Adds a row with all its count on the CPU, which is also its affinity. */
void sysroot_irq(struct root *root, int number, const char *name, int cpu, int node, u64 count);

/* The kernel's list syntax. */
struct label cpu_list(const struct cpuset *cpus);
/* Everything that the machine holds, as text to free(). */
char *describe_machine(const struct machine *machine);
/* A new root with the files that this one remembers. */
struct root *copy_root(struct root *root);

#endif
