// SPDX-License-Identifier: GPL-2.0-only
/* Roles that use the CPU and the scheduler. */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stage.h"

#define MAPPED_PAGES 16

static int wake_pipe[2];

/* It never expires, but the kernel keeps the tick to watch it. */
static void arm_cpu_timer(void)
{
	struct itimerspec far = { .it_value.tv_sec = 3600 };
	timer_t timer;

	must(timer_create(CLOCK_PROCESS_CPUTIME_ID, NULL, &timer), "timer_create");
	must(timer_settime(timer, 0, &far, NULL), "timer_settime");
}

static volatile char *map_file(void)
{
	void *mapped = mmap(NULL, (size_t)MAPPED_PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED,
			    must_open(settings.map, O_RDWR), 0);

	if (mapped == MAP_FAILED)
		err(1, "mmap");
	return mapped;
}

void role_spin(void)
{
	bool enters_kernel = settings.fault || settings.yield || settings.map;
	volatile char *mapped = settings.map ? map_file() : NULL;

	log_open();
	catch_signal(SIGPROF);
	start_named_sibling();
	if (settings.cpu_timer)
		arm_cpu_timer();
	take_place();
	while (!stopping) {
		/* The pages stay mapped, so each leaves the CPU's LRU batch and its counters dirty.
		 */
		if (settings.fault)
			touch_new_page();
		for (size_t page = 0; mapped && page < MAPPED_PAGES; page++)
			mapped[page * PAGE]++;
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
