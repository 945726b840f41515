// SPDX-License-Identifier: GPL-2.0-only
/*
 * synth pages CPUS EVENTS    the CPU seconds that decoding and analysing them takes
 * synth dat CPUS EVENTS      the same events as a trace.dat, on standard output
 * synth spin CPU             the nanoseconds of one turn of the spinner
 */
#include <unistd.h>

#include <corenoise/analysis/pipeline.h>
#include <corenoise/base/duration.h>
#include <corenoise/trace/spin.h>

#include "workload.h"

static int complain(const char *text)
{
	fprintf(stderr, "synth: %s\n", text);
	return 1;
}

static void play(struct fake_kernel *kernel, struct event_sink sink)
{
	struct decoder *decoder = decoder_new(kernel->tep);
	struct page_merger *merger;
	struct cpuset cpus = { 0 };

	for (size_t cpu = 0; cpu < kernel->cpus.len; cpu++) {
		cpuset_add(&cpus, cpu);
		kernel->cpus.items[cpu].served = 0;
	}
	merger = page_merger_new(decoder, &cpus, fake_page_source(kernel));
	page_merger_run(merger, ~0ULL, &sink);
	page_merger_free(merger);
	decoder_free(decoder);
}

static int time_pages(int cpus, u64 events)
{
	struct fake_kernel *kernel = workload_run(cpus, events);
	struct request request = { .cpu_list = "3-N:1/4" };
	struct machine *machine = machine_read(NULL, NULL);
	struct prescan *prescan = prescan_new();
	struct measurement *result;
	struct pipeline *pipeline;
	struct focus focus = { 0 };
	struct error err;
	u64 began;

	*vec_push(&request.tasks) = "app";
	play(kernel, prescan_sink(prescan));
	if (focus_choose(&focus, &request, machine, prescan, &err))
		return complain(err.text);
	began = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	pipeline = pipeline_new(&(struct pipeline_config){
		.focus = &focus, .machine = machine, .facts = prescan_facts(prescan) });
	play(kernel, pipeline_sink(pipeline));
	result = pipeline_finish(pipeline, 0, NULL);
	printf("%.6f\n", (double)(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - began) / NS_PER_SEC);
	if (result->events != events / cpus * cpus || result->cores.len != (size_t)cpus / 4 ||
	    result->cores.items->episodes < events / cpus / 20)
		return complain("the analysis did not see the workload");
	return 0;
}

static int time_spinner(int cpu)
{
	struct error err;
	struct spinner *spinner = spinner_new(&(struct spin_config){ cpuset_of(cpu), 0, 0 }, &err);

	if (!spinner || spinner_start(spinner, &err))
		return complain(err.text);
	sleep(1);
	spinner_stop(spinner);
	printf("%llu\n", spinner_stats(spinner, cpu).resolution_ns);
	spinner_free(spinner);
	return 0;
}

int main(int argc, char **argv)
{
	u64 cpus, events;

	if (argc == 3 && streq(argv[1], "spin") && parse_u64(argv[2], &cpus))
		return time_spinner(cpus);
	if (argc != 4 || !parse_u64(argv[2], &cpus) || !parse_u64(argv[3], &events) || cpus < 4)
		return complain("usage: synth pages|dat CPUS EVENTS, or synth spin CPU");
	if (streq(argv[1], "pages"))
		return time_pages(cpus, events);
	fake_write_dat(stdout, workload_run(cpus, events), NULL, "mono", "");
	return ferror(stdout);
}
