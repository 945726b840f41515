// SPDX-License-Identifier: GPL-2.0-only
/* The tables of cores and threads, and each noisy core's histogram and sources. */
#include "output/formats.h"

#define FEW_CORES 8
#define MOST_CORES 16
#define MOST_TASKS 8
#define MOST_SOURCES 12
#define MOSTLY_WIDTH 40
#define BAR_WIDTH 40

u64 core_interruptions(const struct core_report *core)
{
	u64 count = 0;

	if (core->episodes != UNMEASURED || !core->sources.len)
		return core->episodes;
	vec_for_each(source, &core->sources)
		count += source->count;
	return count;
}

static int worst_first(const void *left, const void *right)
{
	const struct core_report *a = *(const struct core_report *const *)left;
	const struct core_report *b = *(const struct core_report *const *)right;

	return COMPARE(b->severity, a->severity) ?: COMPARE(!!b->victim.tid, !!a->victim.tid) ?:
	       COMPARE_MEASURED(b->noise_ns, a->noise_ns) ?:
	       COMPARE_MEASURED(core_interruptions(b), core_interruptions(a)) ?: COMPARE(a->cpu, b->cpu);
}

core_vec cores_by_noise(const struct report *report)
{
	core_vec order = { 0 };

	vec_for_each(core, &report->cores)
		*vec_push(&order) = core;
	vec_sort(&order, worst_first);
	return order;
}

/* Those that are noisy, have a victim or have a finding of their own; and a few to compare. */
static struct cpuset cores_to_show(const struct report *report)
{
	core_vec order __autofree = cores_by_noise(report);
	struct cpuset shown = { 0 }, named = { 0 };
	size_t count = 0;

	vec_for_each_ptr(finding, &report->findings)
		if (!finding->setting && cpuset_count(&finding->cpus) == 1)
			cpuset_or(&named, &finding->cpus);
	vec_for_each_ptr(core, &order) {
		bool matters = core->verdict == VERDICT_NOISY || core->victim.tid ||
			       cpuset_has(&named, core->cpu);

		if (order.len <= FEW_CORES || count < (matters ? MOST_CORES : FEW_CORES / 2)) {
			cpuset_add(&shown, core->cpu);
			count++;
		}
	}
	return shown;
}

/* Which columns have something to say. */
struct columns {
	bool verdict, times, counts;
	bool worst; /* which a summary may give without the other times */
	bool rates; /* under a second, a rate or a share misleads */
};

static void add_core(struct grid *grid, const struct evidence *evidence,
		     const struct columns *columns, const struct core_report *core)
{
	enum ink ink = core->verdict == VERDICT_QUIET ? INK_GOOD : severity_ink(core->severity);
	struct label lost = columns->rates ? phrase_share(evidence, core->noise_ns)
					   : phrase_duration(core->noise_ns);
	u64 count = core_interruptions(core);
	struct strbuf mostly __autofree = { 0 };

	grid_add(grid, ink, label_printf("%d", core->cpu).text);
	grid_add(grid, ink, columns->verdict ? verdict_names[core->verdict] : "");
	grid_add(grid, INK_PLAIN, core->victim.comm ?: "");
	grid_add(grid, INK_PLAIN, columns->times ? lost.text : "");
	grid_add(grid, INK_PLAIN, columns->worst ? phrase_duration(core->max_ns).text : "");
	grid_add(grid, INK_PLAIN, columns->times ? phrase_duration(core->p99_ns).text : "");
	grid_add(grid, INK_PLAIN,
		 (columns->times && columns->rates) || !columns->counts ? ""
									: phrase_count(count).text);
	grid_add(grid, INK_PLAIN, columns->rates ? phrase_rate(evidence, count).text : "");
	phrase_mostly(&mostly, core, columns->times ? MOSTLY_WIDTH : MOSTLY_WIDTH * 3 / 2);
	grid_add(grid, INK_PLAIN, strbuf_text(&mostly));
}

static struct label count_heading(const struct machine *machine, const struct columns *columns)
{
	if (columns->times)
		return label_printf("gaps");
	return label_printf("%s%s",
			    machine->softirqs && !machine->interrupts ? "softirqs" : "interrupts",
			    machine->basis == BASIS_SINCE_BOOT ? " since boot" : "");
}

static void put_folded(const struct page *page, const struct report *report,
		       const struct cpuset *shown)
{
	struct cpuset folded[NR_VERDICTS] = { 0 };
	struct strbuf line __autofree = { 0 };

	vec_for_each(core, &report->cores)
		if (!cpuset_has(shown, core->cpu))
			cpuset_add(&folded[core->verdict], core->cpu);
	for (int verdict = NR_VERDICTS - 1; verdict >= 0; verdict--) {
		if (cpuset_empty(&folded[verdict]))
			continue;
		strbuf_item(&line, "; ", "%s %s (%s)",
			    format_count(cpuset_count(&folded[verdict])).text,
			    verdict == VERDICT_UNKNOWN ? "more" : verdict_names[verdict],
			    format_cpus(&folded[verdict]).text);
	}
	if (line.len) {
		strbuf_puts(&line, ". -v lists them.");
		page_paragraph(page, "Also ", line.text);
	}
}

void text_cores(const struct page *page, const struct report *report)
{
	const struct evidence *evidence = report->evidence;
	struct columns columns = { .rates = evidence->window_ns != UNMEASURED &&
					    evidence->window_ns >= NS_PER_SEC };
	struct cpuset shown = cores_to_show(report);
	struct grid grid = { .align = "rllrrrrrl" };

	vec_for_each(core, &report->cores) {
		columns.verdict |= core->verdict != VERDICT_UNKNOWN;
		columns.times |= !!core->measured;
		columns.worst |= core->max_ns != UNMEASURED;
		columns.counts |= core_interruptions(core) != UNMEASURED;
		if (page->style->verbose)
			cpuset_add(&shown, core->cpu);
	}
	if (!columns.counts && !columns.worst)
		return;
	grid_add_all(&grid, "CPU|verdict|task|lost|worst|p99");
	grid_add(&grid, INK_PLAIN, count_heading(evidence->machine, &columns).text);
	grid_add_all(&grid, "per second|mostly");
	vec_for_each(core, &report->cores)
		if (cpuset_has(&shown, core->cpu))
			add_core(&grid, evidence, &columns, core);
	page_gap(page);
	page_grid(page, 0, &grid);
	put_folded(page, report, &shown);
}

static void add_task(struct grid *grid, const struct task_report *task)
{
	grid_add(grid, INK_PLAIN, format_who(&task->who).text);
	grid_add(grid, INK_PLAIN, policy_name(task->policy) ?: "");
	grid_add(grid, INK_PLAIN,
		 cpuset_empty(&task->affinity) ? "" : format_cpus(&task->affinity).text);
	grid_add(grid, INK_PLAIN,
		 task->cpu_share < 0 ? "-" : label_printf("%.1f%%", task->cpu_share * 100).text);
	grid_add(grid, INK_PLAIN, phrase_count(task->switches).text);
	grid_add(grid, INK_PLAIN, phrase_count(task->migrations).text);
}

void text_tasks(const struct page *page, const struct report *report)
{
	size_t count = report->tasks.len;
	size_t shown = page->style->verbose || count <= MOST_TASKS + 1 ? count : MOST_TASKS;
	struct grid grid = { .align = "lllrrr" };
	bool known = false;

	vec_for_each(task, &report->tasks)
		known |= task->cpu_share >= 0 || task->switches != UNMEASURED ||
			 task->migrations != UNMEASURED;
	if (!known)
		return;
	grid_add_all(&grid, "thread|policy|may run on|CPU share|switches|migrations");
	for (size_t i = 0; i < shown; i++)
		add_task(&grid, &report->tasks.items[i]);
	page_gap(page);
	page_grid(page, 0, &grid);
	if (shown < count)
		page_line(page, INK_PLAIN, "Also %s more threads. -v lists them.",
			  format_count(count - shown).text);
}

static void put_histogram(const struct page *page, const struct histogram *histogram)
{
	struct grid grid = { .align = "rrl" };
	struct histogram_bars bars;
	u64 most = 0;

	histogram_fold(histogram, &bars);
	for (size_t i = 0; i < bars.len; i++)
		most = MAX(most, bars.items[i].count);
	grid_add_all(&grid, "gaps up to|count|");
	for (size_t i = 0; i < bars.len; i++) {
		u64 count = bars.items[i].count;
		int length = count ? 1 + (BAR_WIDTH - 1) * ((double)count / most) : 0;
		struct strbuf bar __autofree = { 0 };

		while (length--)
			strbuf_puts(&bar, page->style->unicode ? "\u2588" : "#");
		grid_add(&grid, INK_PLAIN, format_duration(bars.items[i].le_ns).text);
		grid_add(&grid, INK_PLAIN, format_count(count).text);
		grid_add(&grid, INK_PLAIN, strbuf_text(&bar));
	}
	page_grid(page, 2, &grid);
}

static void put_sources(const struct page *page, const struct core_report *core)
{
	struct grid grid = { .align = "rrrl" };

	grid_add_all(&grid, "count|in all|worst|source");
	for (size_t i = 0; i < core->sources.len && i < MOST_SOURCES; i++) {
		const struct source *source = &core->sources.items[i];

		grid_add(&grid, INK_PLAIN, phrase_count(source->count).text);
		grid_add(&grid, INK_PLAIN,
			 core->measured ? phrase_duration(source->total_ns).text : "");
		grid_add(&grid, INK_PLAIN,
			 core->measured ? phrase_duration(source->max_ns).text : "");
		grid_add(&grid, INK_PLAIN,
			 phrase_source(source->kind, source->name, source->irq).text);
	}
	if (core->sources.len > MOST_SOURCES) {
		grid_add_all(&grid, "||");
		grid_add(&grid, INK_DIM,
			 label_printf("and %zu more, in --json", core->sources.len - MOST_SOURCES)
				 .text);
	}
	page_grid(page, 2, &grid);
}

void text_core_details(const struct page *page, const struct report *report)
{
	vec_for_each(core, &report->cores) {
		/* Of a few cores, the quiet ones are of interest too. */
		if (!core->sources.len ||
		    (core->verdict != VERDICT_NOISY && report->cores.len > FEW_CORES / 2))
			continue;
		page_gap(page);
		page_line(page, INK_BOLD, "CPU %d in detail", core->cpu);
		if (core->measured) {
			put_histogram(page, &core->measured->histogram);
			page_gap(page);
		}
		put_sources(page, core);
	}
}
