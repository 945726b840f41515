// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/compare/budget.h>

void budget_init(struct budget *budget)
{
	*budget = (struct budget){
		.max_wait_ns = -1,
		.min_duration_ns = -1,
		.fail_on = FAIL_ON_DEFAULT,
		.tolerance = { .factor = 2,
			       .gap_ns = NS_PER_MS,
			       .noise_percent = 0.01,
			       .rate = 10 },
	};
}

void budget_free(struct budget *budget)
{
	if (!budget)
		return;
	vec_free(&budget->limits);
	vec_free(&budget->works);
	vec_free(&budget->expects);
	vec_free(&budget->waivers);
	pool_free(&budget->pool);
}

struct cpuset budget_cpus(const struct budget *budget)
{
	struct cpuset cpus = { 0 };

	vec_for_each(limits, &budget->limits) {
		if (cpuset_empty(&limits->cpus))
			return limits->cpus;
		cpuset_or(&cpus, &limits->cpus);
	}
	return cpus;
}

const char *const result_names[NR_RESULTS] = { "pass", "unknown", "fail" };

const struct metric_info metrics[NR_METRICS] = {
	[METRIC_MAX_GAP] = { "max-gap", UNIT_NS },
	[METRIC_MAX_NOISE] = { "max-noise", UNIT_PERCENT },
	[METRIC_MAX_RATE] = { "max-rate", UNIT_PER_SECOND },
	[METRIC_MAX_WAIT] = { "max-wait", UNIT_NS },
	[METRIC_MAX_STALL] = { "max-stall", UNIT_NS },
	[METRIC_FAIL_ON] = { "fail-on", UNIT_SEVERITY },
	[METRIC_ISOLATED] = { "isolated", UNIT_BOOLEAN },
	[METRIC_MIN_DURATION] = { "min-duration", UNIT_NS },
	[METRIC_BASELINE_GAP] = { "baseline-gap", UNIT_NS },
	[METRIC_BASELINE_NOISE] = { "baseline-noise", UNIT_PERCENT },
	[METRIC_BASELINE_RATE] = { "baseline-rate", UNIT_PER_SECOND },
	[METRIC_BASELINE_WAIT] = { "baseline-wait", UNIT_NS },
	[METRIC_COVERAGE] = { "coverage", UNIT_NONE },
	[METRIC_COMMAND] = { "command", UNIT_NONE },
};

struct label format_metric(enum metric metric, double value)
{
	switch (value < 0 ? UNIT_NONE : metrics[metric].unit) {
	case UNIT_NS:
		return format_duration(MIN(value, 0x1p63));
	case UNIT_PERCENT:
		return label_printf(value && value < 0.0001 ? "%.6f%%" : "%.3g%%", value);
	case UNIT_PER_SECOND:
		return label_printf("%s/s", format_rate(MIN(value, 0x1p63)).text);
	case UNIT_SEVERITY:
		return label_printf("%s", severity_names[(int)value]);
	case UNIT_BOOLEAN:
		return label_printf("%s", value ? "yes" : "no");
	default:
		return label_printf("-");
	}
}
