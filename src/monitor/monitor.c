// SPDX-License-Identifier: GPL-2.0-only
/* From one window to its lines and captures. */
#include <corenoise/base/file.h>
#include <corenoise/diagnosis/moment.h>
#include <corenoise/output/phrases.h>

#include "parts.h"

struct monitor {
	struct monitor_config config;
	struct store store;
	struct totals totals;
	u64 open_ns[MAX_CPUS]; /* of a gap that the last window's end cut */
	struct cpuset watched;
	int victims[MAX_CPUS]; /* the process on each of those */
	bool metrics_fail;
};

struct worst_spike {
	u64 count;   /* of all over the limit */
	u64 counted; /* those of them that were over it in the last window already */
	struct gap gap;
	u64 earlier_ns; /* how much of that gap lies in earlier windows */
	const struct finding *finding;
};

struct monitor *monitor_new(const struct monitor_config *config, struct error *err)
{
	struct monitor *monitor = xcalloc(1, sizeof(*monitor));

	monitor->config = *config;
	if (!store_open(&monitor->store, &monitor->config, err) &&
	    !(config->metrics && check_writable(config->metrics, err)))
		return monitor;
	monitor_free(monitor);
	return NULL;
}

void monitor_free(struct monitor *monitor)
{
	vec_free(&monitor->store.files);
	totals_free(&monitor->totals);
	free(monitor);
}

static void begin_line(struct strbuf *line, const struct evidence *window, u64 at_ns)
{
	u64 ns = window->started_at + at_ns;
	struct label seconds = phrase_utc(ns);

	strbuf_printf(line, "%.*s.%06lluZ ", (int)strlen(seconds.text) - 1, seconds.text,
		      ns % NS_PER_SEC / NS_PER_US);
}

static void end_line(const struct monitor *monitor, struct strbuf *line)
{
	monitor->config.log(monitor->config.context, line->text);
	strbuf_free(line);
}

static void log_news(const struct monitor *monitor, const struct evidence *window, int cpu,
		     const char *news)
{
	struct strbuf line = { 0 };

	begin_line(&line, window, 0);
	strbuf_printf(&line, "CPU %d %s", cpu, news);
	end_line(monitor, &line);
}

static void log_changes(struct monitor *monitor, const struct report *report)
{
	const struct evidence *window = report->evidence;
	struct cpuset gone = cpuset_difference(&monitor->watched, &window->focus.cpus);

	for_each_cpu(cpu, &gone)
		log_news(monitor, window, cpu, "is offline");
	vec_for_each(core, &report->cores) {
		int *victim = &monitor->victims[core->cpu],
		    now = core->victim.pid ?: core->victim.tid;
		bool is_new = !cpuset_has(&monitor->watched, core->cpu);

		/* One that moves about, or takes turns with others, is no news. */
		if (is_new || !now != !*victim ||
		    (now != *victim && !machine_thread(window->machine, *victim)))
			log_news(monitor, window, core->cpu,
				 now ? label_printf("runs %s", format_who(&core->victim).text).text
				     : "has no victim, so nothing there counts");
		*victim = now;
	}
	monitor->watched = window->focus.cpus;
}

/* For a storm that overflows the list of gaps. It leaves out the limit's own bucket. */
static u64 count_by_histograms(const struct table *causes, u64 limit_ns)
{
	u64 count = 0;

	table_for_each(slot, causes) {
		const struct cause *cause = (const struct cause *)(uintptr_t)slot->key;

		for (int bucket = histogram_bucket(limit_ns) + 1; bucket < HISTOGRAM_BUCKETS;
		     bucket++)
			count += cause->key.mechanism == BY_OWN_THREAD
					 ? 0
					 : cause->histogram.counts[bucket];
	}
	return count;
}

static struct worst_spike find_spikes(struct monitor *monitor, const struct report *report)
{
	const struct evidence *window = report->evidence;
	struct table findings __cleanup(table_free) = { 0 };
	struct worst_spike worst = { 0 };
	u64 *before __autofree = memcpy(xmalloc(sizeof(monitor->open_ns)), monitor->open_ns,
					sizeof(monitor->open_ns));

	memset(monitor->open_ns, 0, sizeof(monitor->open_ns));
	vec_for_each_ptr(finding, &report->findings)
		vec_for_each_ptr(cause, &finding->causes)
			if (!finding->expected && !(cause->key.flags & CAUSE_NO_VICTIM))
				table_put(&findings, (uintptr_t)cause, finding);
	vec_for_each(each, &window->events->gaps) {
		const struct finding *finding = table_get(&findings, (uintptr_t)each->cause);
		struct gap gap = *each;
		int cpu = gap.cause->key.cpu;
		u64 earlier_ns = gap.start_ns ? 0 : before[cpu];

		if (!finding)
			continue;
		gap.lost_ns += earlier_ns;
		if (gap.end_ns >= window->window_ns)
			monitor->open_ns[cpu] = MAX(monitor->open_ns[cpu], gap.lost_ns);
		if (gap.lost_ns <= monitor->config.on_gap_ns)
			continue;
		worst.count++;
		worst.counted += earlier_ns > monitor->config.on_gap_ns;
		if (gap.lost_ns > worst.gap.lost_ns) {
			worst.gap = gap;
			worst.earlier_ns = earlier_ns;
			worst.finding = finding;
		}
	}
	if (worst.count && window->events->gap_floor_ns > monitor->config.on_gap_ns)
		worst.count =
			MAX(worst.count, count_by_histograms(&findings, monitor->config.on_gap_ns));
	return worst;
}

static void save(struct monitor *monitor, struct strbuf *line, const struct report *report,
		 u64 gap_ns)
{
	const struct evidence *window = report->evidence;
	struct stored file =
		store_name(window->started_at + window->moment_ns, gap_ns, window->marked);
	struct error err;
	int saved;

	if (!monitor->config.directory)
		return;
	saved = store_add(&monitor->store, file, report, &err);
	if (saved > 0)
		strbuf_printf(line, "; saved %s/%s", monitor->config.directory, file.name);
	else
		strbuf_printf(line, "; not saved: %s",
			      saved ? err.text : "those that are kept are worse");
	monitor->totals.counters[COUNT_CAPTURES] += saved > 0;
	monitor->totals.counters[COUNT_FAILED_WRITES] += saved < 0;
}

static void add_cause(struct strbuf *line, const struct finding *finding)
{
	strbuf_printf(line, " (%s): %s", finding->id, finding->summary);
}

static void take_spike(struct monitor *monitor, struct evidence *window, struct report *report,
		       const struct worst_spike *worst)
{
	const struct gap *gap = &worst->gap;
	struct strbuf line = { 0 };

	window->marked = false;
	window->moment_ns = gap->start_ns;
	report->moment = NULL;
	report_final_moment(report);
	begin_line(&line, window, gap->start_ns - worst->earlier_ns);
	strbuf_printf(&line, "CPU %d %s of %s%s", gap->cause->key.cpu,
		      is_stall(&gap->cause->key) ? "stall" : "gap",
		      gap->end_ns >= window->window_ns ? "at least " : "",
		      format_duration(gap->lost_ns).text);
	add_cause(&line, worst->finding);
	if (worst->count > 1)
		strbuf_printf(&line, "; the worst of %s in %s", format_count(worst->count).text,
			      format_duration(window->window_ns).text);
	/* Ranked by the whole, the tail of a gap would push out the capture of all the rest. */
	save(monitor, &line, report, gap->lost_ns - worst->earlier_ns);
	end_line(monitor, &line);
	monitor->totals.counters[COUNT_SPIKES] += worst->count - worst->counted;
}

static void take_mark(struct monitor *monitor, struct report *report)
{
	const struct episode *episode;
	struct strbuf line = { 0 };

	report_final_moment(report);
	episode = report->moment->episode;
	begin_line(&line, report->evidence, report->evidence->moment_ns);
	strbuf_add(&line, report->moment->headline, strlen(report->moment->headline) - 1);
	if (report->moment->finding)
		add_cause(&line, report->moment->finding);
	save(monitor, &line, report, episode ? episode->noise_ns : 0);
	end_line(monitor, &line);
	monitor->totals.counters[COUNT_MARKS]++;
}

/* Only the first failure of a row is logged. */
static void write_metrics(struct monitor *monitor, const struct evidence *window)
{
	struct strbuf text __autofree = { 0 }, line = { 0 };
	bool failed_before = monitor->metrics_fail;
	struct error err;

	totals_render(&text, &monitor->totals);
	monitor->metrics_fail =
		write_file(monitor->config.metrics, text.text, text.len, 0666, &err);
	monitor->totals.counters[COUNT_FAILED_WRITES] += monitor->metrics_fail;
	if (!monitor->metrics_fail || failed_before)
		return;
	begin_line(&line, window, window->window_ns);
	strbuf_puts(&line, err.text);
	end_line(monitor, &line);
}

void monitor_take(struct monitor *monitor, struct evidence *window)
{
	struct worst_spike worst;
	struct report *report;

	event_log_name_tasks(window->events, window->machine);
	report = diagnose(window);
	log_changes(monitor, report);
	worst = find_spikes(monitor, report);
	if (window->marked)
		take_mark(monitor, report);
	if (worst.count)
		take_spike(monitor, window, report, &worst);
	totals_add(&monitor->totals, report);
	if (monitor->config.metrics)
		write_metrics(monitor, window);
	report_free(report);
}
