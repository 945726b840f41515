// SPDX-License-Identifier: GPL-2.0-only
/* What budgets measure, and in what units. */
#include <corenoise/diagnosis/budget.h>

const char *const result_names[NR_RESULTS] = { "pass", "unknown", "fail" };

const struct metric_info metrics[NR_METRICS] = {
	[METRIC_MAX_GAP] = { "max-gap", UNIT_NS },
	[METRIC_MAX_NOISE] = { "max-noise", UNIT_PERCENT },
	[METRIC_MAX_RATE] = { "max-rate", UNIT_PER_SECOND },
	[METRIC_MAX_WAIT] = { "max-wait", UNIT_NS },
	[METRIC_FAIL_ON] = { "fail-on", UNIT_SEVERITY },
	[METRIC_ISOLATED] = { "isolated", UNIT_BOOLEAN },
	[METRIC_MIN_DURATION] = { "min-duration", UNIT_NS },
	[METRIC_BASELINE_GAP] = { "baseline-gap", UNIT_NS },
	[METRIC_BASELINE_NOISE] = { "baseline-noise", UNIT_PERCENT },
	[METRIC_BASELINE_RATE] = { "baseline-rate", UNIT_PER_SECOND },
	[METRIC_BASELINE_WAIT] = { "baseline-wait", UNIT_NS },
	[METRIC_COVERAGE] = { "coverage", UNIT_NONE },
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
