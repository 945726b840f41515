// SPDX-License-Identifier: GPL-2.0-only
#include "made_report.h"

struct made *made_new(int cores)
{
	struct made *made = xcalloc(1, sizeof(*made));
	struct evidence *evidence = &made->evidence;

	evidence_init(evidence);
	evidence->machine = &made->machine;
	evidence->measurement = &made->measurement;
	evidence->engine = ENGINE_TRACE;
	evidence->window_ns = made->measurement.window_ns = 10 * NS_PER_SEC;
	made->measurement.facts.types = BIT(EVENT_SWITCH) | BIT(EVENT_HARD_ENTRY);
	made->machine.uptime_ns = UNMEASURED;
	made->report = report_new(evidence);
	made->report->headline = "The headline.";
	for (int cpu = 0; cpu < cores; cpu++) {
		cpuset_add(&evidence->focus.cpus, cpu);
		*vec_push(&made->measurement.cores) =
			(struct core){ .cpu = cpu,
				       .victim = { "app", 100 + cpu, 100 },
				       .victim_ns = evidence->window_ns };
	}
	evidence->focus.strict = made->machine.isolated = evidence->focus.cpus;
	vec_for_each(core, &made->measurement.cores)
		*vec_push(&made->report->cores) = (struct core_report){ .cpu = core->cpu,
									.verdict = VERDICT_QUIET,
									.victim = core->victim,
									.measured = core };
	return made;
}

struct finding *made_noise(struct made *made, int cpu, const char *device, u64 count, u64 gap_ns,
			   enum severity severity)
{
	struct cpuset cpus = cpuset_of(cpu);
	struct finding *finding = report_add_finding(made->report, "device-irq", &cpus, device);
	struct cause *cause = pool_zalloc(&made->report->pool, sizeof(*cause));
	struct core_report *core = &made->report->cores.items[cpu];

	cause->key = (struct cause_key){ .mechanism = BY_DEVICE_IRQ, .cpu = cpu };
	finding->count = cause->count = count;
	finding->total_ns = cause->total_ns = count * gap_ns;
	finding->max_ns = cause->max_ns = gap_ns;
	finding->severity = severity;
	finding->summary = report_text(made->report, "%s interrupts there", device);
	*vec_push(&finding->causes) = cause;
	core->graded_episodes = core->episodes += count;
	core->graded_noise_ns = core->noise_ns += count * gap_ns;
	core->graded_max_ns = core->p99_ns = core->max_ns = MAX(core->max_ns, gap_ns);
	core->severity = MAX(core->severity, severity);
	core->verdict = core->severity ? VERDICT_NOISY : VERDICT_QUIET;
	*vec_push(&core->sources) =
		(struct source){ SOURCE_IRQ, device, 47, count, count * gap_ns, gap_ns };
	made->measurement.cores.items[cpu].histogram.counts[histogram_bucket(gap_ns)] += count;
	report_sort_findings(made->report);
	return finding;
}

void made_free(struct made *made)
{
	report_free(made->report);
	vec_free(&made->measurement.cores);
	vec_free(&made->measurement.waits);
	vec_free(&made->evidence.focus.works);
	free(made);
}
