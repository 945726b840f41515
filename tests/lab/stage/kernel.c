// SPDX-License-Identifier: GPL-2.0-only
/* Roles that make the kernel reach out to other CPUs. */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stage.h"

static int fd;

static void refresh(void)
{
	char byte;

	must(pread(fd, &byte, 1, 0), "stat_refresh");
}

void role_stat_refresh(void)
{
	fd = must_open("/proc/sys/vm/stat_refresh", O_RDONLY);
	take_place();
	repeat(refresh);
}

/* Moving pages starts by draining every CPU's LRU batches, even if there is no page to move. */
static void move_no_pages(void)
{
	int node = 0;

	must(syscall(SYS_move_pages, 0, 0, NULL, &node, NULL, 0), "move_pages");
}

void role_lru_drain(void)
{
	take_place();
	repeat(move_no_pages);
}

static void hold_perf_event(u64 config)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = config,
		.freq = true,
		.sample_freq = settings.rate,
	};

	if (cpuset_empty(&settings.target_cpus))
		errx(2, "a perf event needs --target");
	for_each_cpu(cpu, &settings.target_cpus)
		must(syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0), "perf_event_open");
	take_place();
	while (!stopping)
		pause();
}

/* The kernel turns this event's frequency into the period of a timer, and needs no tick. */
void role_perf_sample(void)
{
	hold_perf_event(PERF_COUNT_SW_CPU_CLOCK);
}

void role_perf_tick(void)
{
	hold_perf_event(PERF_COUNT_SW_PAGE_FAULTS);
}

static void ask_for_backtraces(void)
{
	must(write(fd, "l", 1), "sysrq-trigger");
}

void role_nmi(void)
{
	fd = must_open("/proc/sysrq-trigger", O_WRONLY);
	take_place();
	repeat(ask_for_backtraces);
}
