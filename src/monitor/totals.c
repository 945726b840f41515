// SPDX-License-Identifier: GPL-2.0-only
/* Counters and histograms since the monitor began, in Prometheus's text format. */
#include <corenoise/output/output.h>

#include "parts.h"

#define PREFIX "corenoise_monitor_"
/* Past this many, a finding's subject is left out, which bounds the file and the memory. */
#define MOST_SUBJECTS 256

static const u64 bucket_us[] = { 1, 10, 50, 100, 500, 1000, 5000, 10000, 100000, 1000000 };

struct lengths {
	u64 buckets[ARRAY_SIZE(bucket_us)], count, total_ns;
};

struct labelled_totals {
	char *labels;
	struct lengths gaps, stalls;
	u64 watched_ns, lost_events; /* of a core */
	bool has_victim;
};

static struct labelled_totals *find_series(struct totals *totals, const char *labels, bool of_core)
{
	struct labelled_totals *series = table_get(&totals->by_labels, hash_text(labels));

	if (series)
		return series;
	series = xcalloc(1, sizeof(*series));
	series->labels = xstrdup(labels);
	table_put(&totals->by_labels, hash_text(labels), series);
	*vec_push(of_core ? &totals->cores : &totals->findings) = series;
	return series;
}

static struct labelled_totals *of_core(struct totals *totals, int cpu)
{
	return find_series(totals, label_printf("cpu=\"%d\"", cpu).text, true);
}

static struct labelled_totals *of_finding(struct totals *totals, const struct finding *finding,
					  int cpu)
{
	struct strbuf labels __autofree = { 0 };
	size_t without_subject;

	strbuf_printf(&labels, "cpu=\"%d\"", cpu);
	prometheus_add_label(&labels, "id", finding->id);
	prometheus_add_label(&labels, "expected", finding->expected ? "true" : NULL);
	without_subject = labels.len;
	prometheus_add_label(&labels, "subject", finding->subject);
	if (totals->findings.len >= MOST_SUBJECTS &&
	    !table_get(&totals->by_labels, hash_text(labels.text)))
		strbuf_truncate(&labels, without_subject);
	return find_series(totals, labels.text, false);
}

static void add_cause(struct labelled_totals *series, const struct cause *cause)
{
	struct lengths *lengths = is_stall(&cause->key) ? &series->stalls : &series->gaps;
	u64 below = 0;
	int bucket = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bucket_us); i++) {
		for (; histogram_limit(bucket) <= bucket_us[i] * NS_PER_US; bucket++)
			below += cause->histogram.counts[bucket];
		lengths->buckets[i] += below;
	}
	lengths->count += cause->count;
	lengths->total_ns += cause->total_ns;
}

void totals_add(struct totals *totals, const struct report *report)
{
	const struct evidence *evidence = report->evidence;

	totals->started_at = totals->started_at ?: evidence->started_at;
	totals->updated_at = evidence->started_at + evidence->window_ns;
	vec_for_each_ptr(series, &totals->cores)
		series->has_victim = false;
	vec_for_each(core, &report->cores) {
		struct labelled_totals *series = of_core(totals, core->cpu);

		series->watched_ns += evidence->window_ns;
		series->lost_events += core->measured->lost_events;
		series->has_victim = core->victim.tid;
	}
	vec_for_each_ptr(finding, &report->findings) {
		vec_for_each_ptr(cause, &finding->causes) {
			if (cause->total_ns == UNMEASURED || cause->key.flags & CAUSE_NO_VICTIM ||
			    cause->key.mechanism == BY_OWN_THREAD)
				continue;
			add_cause(of_core(totals, cause->key.cpu), cause);
			add_cause(of_finding(totals, finding, cause->key.cpu), cause);
		}
	}
}

static void put_heading(struct strbuf *out, const char *name, const char *type, const char *help)
{
	strbuf_printf(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help, name,
		      type);
}

static double seconds(u64 ns)
{
	return (double)ns / NS_PER_SEC;
}

static void put_lengths(struct strbuf *out, const char *name, const char *labels,
			const struct lengths *lengths)
{
	for (size_t i = 0; i < ARRAY_SIZE(bucket_us); i++)
		strbuf_printf(out, PREFIX "%s_bucket{%s,le=\"%g\"} %llu\n", name, labels,
			      seconds(bucket_us[i] * NS_PER_US), lengths->buckets[i]);
	strbuf_printf(out, PREFIX "%s_bucket{%s,le=\"+Inf\"} %llu\n", name, labels, lengths->count);
	strbuf_printf(out, PREFIX "%s_sum{%s} %.9f\n", name, labels, seconds(lengths->total_ns));
	strbuf_printf(out, PREFIX "%s_count{%s} %llu\n", name, labels, lengths->count);
}

static void put_histograms(struct strbuf *out, const struct totals *totals)
{
	static const struct {
		const char *name, *help;
		bool of_cores, of_stalls;
	} histograms[] = {
		{ "gap_seconds", "Gaps that the core's victims felt.", true, false },
		{ "stall_seconds", "Their own stalls.", true, true },
		{ "finding_gap_seconds", "The gaps of one finding.", false, false },
		{ "finding_stall_seconds", "The stalls of one finding.", false, true },
	};

	array_for_each(each, histograms) {
		put_heading(out, each->name, "histogram", each->help);
		vec_for_each_ptr(series, each->of_cores ? &totals->cores : &totals->findings) {
			const struct lengths *lengths =
				each->of_stalls ? &series->stalls : &series->gaps;

			if (lengths->count || each->of_cores)
				put_lengths(out, each->name, series->labels, lengths);
		}
	}
}

void totals_render(struct strbuf *out, const struct totals *totals)
{
	static const struct {
		const char *name, *help;
	} counters[NR_MONITOR_COUNTERS] = {
		[COUNT_SPIKES] = { "spikes_total", "Gaps and stalls over --on-gap." },
		[COUNT_MARKS] = { "marks_total", "Windows in which SIGUSR1 came." },
		[COUNT_CAPTURES] = { "captures_total", "Captures that were saved." },
		[COUNT_FAILED_WRITES] = { "failed_writes_total",
					  "Captures and metrics that could not be written." },
	};

	put_heading(out, "start_time_seconds", "gauge", "When it began, since 1970.");
	strbuf_printf(out, PREFIX "start_time_seconds %.3f\n", seconds(totals->started_at));
	put_heading(out, "update_time_seconds", "gauge", "When its last window ended, since 1970.");
	strbuf_printf(out, PREFIX "update_time_seconds %.3f\n", seconds(totals->updated_at));
	array_for_each(counter, counters) {
		put_heading(out, counter->name, "counter", counter->help);
		strbuf_printf(out, PREFIX "%s %llu\n", counter->name,
			      totals->counters[counter - counters]);
	}
	put_heading(out, "watched_seconds_total", "counter", "How long the core was watched.");
	vec_for_each_ptr(core, &totals->cores)
		strbuf_printf(out, PREFIX "watched_seconds_total{%s} %.9f\n", core->labels,
			      seconds(core->watched_ns));
	put_heading(out, "lost_events_total", "counter", "The core's trace events that were lost.");
	vec_for_each_ptr(core, &totals->cores)
		strbuf_printf(out, PREFIX "lost_events_total{%s} %llu\n", core->labels,
			      core->lost_events);
	put_heading(out, "has_victim", "gauge",
		    "1 if the core was online and had a victim in the last window.");
	vec_for_each_ptr(core, &totals->cores)
		strbuf_printf(out, PREFIX "has_victim{%s} %d\n", core->labels, core->has_victim);
	put_histograms(out, totals);
}

void totals_free(struct totals *totals)
{
	table_for_each(slot, &totals->by_labels)
		free(((struct labelled_totals *)slot->value)->labels);
	table_free_values(&totals->by_labels);
	vec_free(&totals->cores);
	vec_free(&totals->findings);
}
