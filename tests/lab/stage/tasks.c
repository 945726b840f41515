// SPDX-License-Identifier: GPL-2.0-only
/* Roles that use the CPU and the scheduler. */
#include <err.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stage.h"

#define PAGE 4096

static int wake_pipe[2];

static volatile char *touch_new_page(void)
{
	volatile char *page =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	*page = 1;
	return page;
}

static void map_and_unmap(void)
{
	must(munmap((void *)touch_new_page(), PAGE), "munmap");
}

static void protect_and_unprotect(void)
{
	static volatile char *page;

	page = page ?: touch_new_page();
	must(mprotect((void *)page, PAGE, PROT_READ), "mprotect");
	must(mprotect((void *)page, PAGE, PROT_READ | PROT_WRITE), "mprotect");
	*page = 1;
}

static void membarrier(int command)
{
	must(syscall(SYS_membarrier, command, 0, 0), "membarrier");
}

static void send_barrier(void)
{
	membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

static void spin(void)
{
	while (!stopping)
		;
}

static void keep_unmapping(void)
{
	repeat(map_and_unmap);
}

static void keep_protecting(void)
{
	repeat(protect_and_unprotect);
}

static void keep_sending_barriers(void)
{
	repeat(send_barrier);
}

static step_fn *sibling_body(const char *name)
{
	if (!strcmp(name, "spin"))
		return spin;
	if (!strcmp(name, "munmap"))
		return keep_unmapping;
	if (!strcmp(name, "mprotect"))
		return keep_protecting;
	if (strcmp(name, "membarrier") != 0)
		errx(2, "--sibling is spin, munmap, mprotect or membarrier, not '%s'", name);
	membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
	return keep_sending_barriers;
}

/* It never expires, but the kernel keeps the tick to watch it. */
static void arm_cpu_timer(void)
{
	struct itimerspec far = { .it_value.tv_sec = 3600 };
	timer_t timer;

	must(timer_create(CLOCK_PROCESS_CPUTIME_ID, NULL, &timer), "timer_create");
	must(timer_settime(timer, 0, &far, NULL), "timer_settime");
}

void role_spin(void)
{
	bool enters_kernel = settings.fault || settings.yield;

	log_open();
	if (settings.sibling)
		start_sibling(sibling_body(settings.sibling));
	if (settings.cpu_timer)
		arm_cpu_timer();
	take_place();
	while (!stopping) {
		/* The pages stay mapped, so each leaves the CPU's LRU batch and its counters dirty.
		 */
		if (settings.fault)
			touch_new_page();
		if (settings.yield)
			sched_yield();
		spin_and_log_gaps(enters_kernel ? NS_PER_SEC / MAX(settings.rate, 1) : UNMEASURED);
	}
}

void role_duty(void)
{
	log_open();
	take_place();
	for (u64 next = clock_ns(CLOCK_MONOTONIC); !stopping; sleep_until(next)) {
		int cpu = sched_getcpu();
		u64 began = clock_ns(CLOCK_MONOTONIC), ended;

		next = MAX(next + settings.period, began);
		busy_for(settings.busy);
		ended = clock_ns(CLOCK_MONOTONIC);
		log_span(began, ended, sched_getcpu() == cpu ? cpu : NO_CPU);
	}
}

static void work(void)
{
	busy_for(settings.busy);
}

static void wake(void)
{
	must(write(wake_pipe[1], "", 1), "write");
}

static void keep_waking(void)
{
	repeat(wake);
}

void role_sleeper(void)
{
	char bytes[64];

	if (cpuset_empty(&settings.sibling_cpus)) {
		take_place();
		repeat(work);
		return;
	}
	must(pipe(wake_pipe), "pipe");
	start_sibling(keep_waking);
	take_place();
	while (!stopping && must(read(wake_pipe[0], bytes, sizeof(bytes)), "read") > 0)
		work();
}

static void move(void)
{
	static int cpu = NO_CPU;
	struct cpuset next;

	cpu = cpuset_next(&settings.target_cpus, cpu);
	if (cpu == NO_CPU)
		cpu = cpuset_first(&settings.target_cpus);
	next = cpuset_of(cpu);
	pin(settings.pid, &next);
}

void role_mover(void)
{
	if (!settings.pid || cpuset_count(&settings.target_cpus) < 2)
		errx(2, "mover needs --pid, and two or more CPUs in --target");
	take_place();
	repeat(move);
}
