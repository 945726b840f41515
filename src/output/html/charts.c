// SPDX-License-Identifier: GPL-2.0-only
/* Charts in SVG. Scales are logarithmic, so that gaps of 1 us and 10 ms fit one picture. */
#include <math.h>

#include "html.h"

#define SERIES_WIDTH 600
#define HISTOGRAM_WIDTH 380
#define ROWS_WIDTH 1000
#define HEIGHT 150
#define LEFT 52
#define RIGHT 22
#define TOP 10
#define BASE (HEIGHT - 22)
#define MOST_LABELS 6
#define TIME_STEPS 4
#define ROW_HEIGHT 13
#define BLOCK_ROWS 32
#define NR_SHADES 4
#define SPIKE_COLUMNS 460

static void log_scale_include(struct log_scale *scale, u64 value)
{
	int high, low;

	if (!value || value == UNMEASURED)
		return;
	/* The least value stands clear of the axis. */
	high = MAX((int)ceil(log10(value)), 1);
	low = (int)ceil(log10(value)) - 1;
	scale->low = scale->high ? MIN(scale->low, low) : low;
	scale->high = MAX(scale->high, high);
}

/* From 0 to 1. */
static double log_scale_place(const struct log_scale *scale, double value)
{
	double place = (log10(value) - scale->low) / MAX(scale->high - scale->low, 1);

	return place > 0 ? MIN(place, 1.0) : 0;
}

static struct label decade_of_time(int power)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	int unit = MIN(power / 3, 3);

	return label_printf("%.0f %s", pow(10, power - 3 * unit), units[unit]);
}

static struct label decade_of_count(int power)
{
	static const char *const units[] = { "", "k", "M", "G" };
	int unit = MIN(power / 3, 3);

	return label_printf("%.0f%s", pow(10, power - 3 * unit), units[unit]);
}

static int label_step(const struct log_scale *scale)
{
	return (scale->high - scale->low) / MOST_LABELS + 1;
}

static double height_of(const struct log_scale *scale, double value)
{
	return log_scale_place(scale, value) * (BASE - TOP);
}

static void begin_chart(struct strbuf *out, int width, const char *title,
			const struct log_scale *scale, struct label (*name)(int power))
{
	markup(out,
	       "<figure><figcaption>%s</figcaption>\n"
	       "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
	       title, width, HEIGHT, title);
	for (int power = scale->high; power >= MAX(scale->low, 0); power -= label_step(scale)) {
		double y = BASE - height_of(scale, pow(10, power));

		markup(out,
		       "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
		       "<text class=\"end\" x=\"%d\" y=\"%.1f\">%s</text>\n",
		       LEFT, y, width - RIGHT, LEFT - 6, y + 4, name(power).text);
	}
}

static void end_chart(struct strbuf *out, int width)
{
	markup(out, "<path class=\"axis\" d=\"M%d %dH%d\"/>\n</svg></figure>\n", LEFT, BASE,
	       width - RIGHT);
}

static void put_tick(struct strbuf *out, double x, int y, const char *text)
{
	markup(out, "<path class=\"axis\" d=\"M%.1f %dv4\"/><text x=\"%.1f\" y=\"%d\">%s</text>\n",
	       x, y, x, y + 16, text);
}

void histogram_scales_include(struct histogram_scales *scales, const struct core *core)
{
	struct histogram_bars bars;

	histogram_fold(&core->histogram, &bars);
	vec_for_each(bar, &bars) {
		log_scale_include(&scales->gaps, bar->le_ns);
		log_scale_include(&scales->counts, bar->count);
	}
}

static double across(const struct log_scale *gaps, double ns)
{
	return LEFT + log_scale_place(gaps, ns) * (HISTOGRAM_WIDTH - LEFT - RIGHT);
}

void html_histogram(struct strbuf *out, const struct core *core,
		    const struct histogram_scales *scales)
{
	const struct log_scale *gaps = &scales->gaps;
	struct histogram_bars bars;
	u64 previous_ns = 0;

	histogram_fold(&core->histogram, &bars);
	begin_chart(out, HISTOGRAM_WIDTH, "Gaps of each length", &scales->counts, decade_of_count);
	vec_for_each(bar, &bars) {
		u64 ns = bar->le_ns, count = bar->count;
		double left = across(gaps, previous_ns ?: ns / 2);
		double height = height_of(&scales->counts, count);

		if (count)
			markup(out,
			       "<rect class=\"bar\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" "
			       "height=\"%.1f\"><title>%s up to %s</title></rect>\n",
			       left, BASE - height, MAX(across(gaps, ns) - left - 1, 1.0), height,
			       format_count(count).text, phrase_duration(ns).text);
		previous_ns = ns;
	}
	for (int power = MAX(gaps->low, 0); power <= gaps->high; power += label_step(gaps))
		put_tick(out, across(gaps, pow(10, power)), BASE, decade_of_time(power).text);
	end_chart(out, HISTOGRAM_WIDTH);
}

static u64 span_of(const struct evidence *evidence)
{
	return evidence->measurement->window_ns ?: 1;
}

static void put_time_axis(struct strbuf *out, const struct evidence *evidence, int width, int y)
{
	for (int step = 0; step <= TIME_STEPS; step++)
		put_tick(out, LEFT + (double)step * (width - LEFT - RIGHT) / TIME_STEPS, y,
			 format_duration(span_of(evidence) / TIME_STEPS * step).text);
}

static double slot_width(const struct evidence *evidence, const struct series *series, int width)
{
	return (width - LEFT - RIGHT) * MIN((double)series->slot_ns / span_of(evidence), 1.0);
}

/* As a part of a path. The least still shows. */
static void put_bar(struct strbuf *out, double x, double width, double height)
{
	markup(out, "M%.1f %dv-%.1fh%.1fV%dz", x, BASE, MAX(height, 1.5), width, BASE);
}

void html_series(struct strbuf *out, const struct evidence *evidence, const struct core *core,
		 const struct log_scale *gaps)
{
	const struct series *series = &core->series;
	double step = slot_width(evidence, series, SERIES_WIDTH);
	double width = MIN(MAX(step - 0.6, 1.6), 8.0);

	begin_chart(
		out, SERIES_WIDTH,
		label_printf("Longest gap in each %s", format_duration(series->slot_ns).text).text,
		gaps, decade_of_time);
	markup(out, "<path class=\"bar\" d=\"");
	for (int slot = 0; slot < SERIES_SLOTS; slot++)
		if (series->slots[slot].count)
			put_bar(out, LEFT + slot * step, width,
				height_of(gaps, series->slots[slot].max_ns));
	markup(out, "\"/>\n");
	put_time_axis(out, evidence, SERIES_WIDTH, BASE);
	end_chart(out, SERIES_WIDTH);
}

/* In each column of the chart, the longest gap or stall, and the longest spike of each verdict. */
struct spike_columns {
	u64 gaps[SPIKE_COLUMNS], spikes[NR_SPIKE_VERDICTS][SPIKE_COLUMNS];
	struct log_scale scale;
};

static void add_to_column(u64 *columns, const struct evidence *evidence, s64 at_ns, u64 ns)
{
	u64 *column = &columns[(int)((double)MIN((u64)at_ns, span_of(evidence) - 1) /
				     (span_of(evidence) + 1) * SPIKE_COLUMNS) %
			       SPIKE_COLUMNS];

	*column = MAX(*column, ns);
}

static void fill_columns(struct spike_columns *columns, const struct report *report)
{
	const struct evidence *evidence = report->evidence;

	if (evidence->events)
		vec_for_each(gap, &evidence->events->gaps)
			add_to_column(columns->gaps, evidence, gap->end_ns, gap->lost_ns);
	vec_for_each(spike, &report->spikes->all)
		if ((u64)spike->at_ns <= span_of(evidence))
			add_to_column(columns->spikes[spike->verdict], evidence, spike->at_ns,
				      spike_size(spike) ?: NS_PER_US);
	for (int i = 0; i < SPIKE_COLUMNS; i++) {
		log_scale_include(&columns->scale, columns->gaps[i]);
		array_for_each(spikes, columns->spikes)
			log_scale_include(&columns->scale, (*spikes)[i]);
	}
}

void html_spikes_over_gaps(struct strbuf *out, const struct report *report)
{
	static const char *const tones[NR_SPIKE_VERDICTS] = { "plain", "good", "warning",
							      "critical" };
	struct spike_columns *columns __autofree = xcalloc(1, sizeof(*columns));
	double step = (double)(ROWS_WIDTH - LEFT - RIGHT) / SPIKE_COLUMNS;

	fill_columns(columns, report);
	begin_chart(out, ROWS_WIDTH,
		    "The log's spikes (rings) over the longest gap or stall (bars)",
		    &columns->scale, decade_of_time);
	markup(out, "<path class=\"bar\" d=\"");
	for (int i = 0; i < SPIKE_COLUMNS; i++)
		if (columns->gaps[i])
			put_bar(out, LEFT + i * step, step * 0.7,
				height_of(&columns->scale, columns->gaps[i]));
	markup(out, "\"/>\n");
	for (int verdict = 0; verdict < NR_SPIKE_VERDICTS; verdict++)
		for (int i = 0; i < SPIKE_COLUMNS; i++)
			if (columns->spikes[verdict][i])
				markup(out,
				       "<circle class=\"spike %s\" cx=\"%.1f\" cy=\"%.1f\" r=\"3\"/>",
				       tones[verdict], LEFT + (i + 0.35) * step,
				       BASE - height_of(&columns->scale,
							columns->spikes[verdict][i]));
	put_time_axis(out, report->evidence, ROWS_WIDTH, BASE);
	end_chart(out, ROWS_WIDTH);
	markup(out, "<p class=\"legend\">");
	for (int verdict = NR_SPIKE_VERDICTS; verdict--;)
		html_badge(out, tones[verdict], spike_verdict_names[verdict]);
	markup(out, "</p>\n");
}

/* 0 for no gap; then under 10 us, under 100 us, under 1 ms, and longer. */
static int shade_of(const struct series_slot *slot)
{
	int shade = 1;

	for (u64 limit = 10 * NS_PER_US; shade < NR_SHADES && slot->max_ns >= limit; limit *= 10)
		shade++;
	return slot->count ? shade : 0;
}

static void put_row(struct strbuf *out, const struct evidence *evidence, const struct core *core,
		    int y)
{
	const struct series_slot *slots = core->series.slots;
	double step = slot_width(evidence, &core->series, ROWS_WIDTH);

	markup(out, "<text class=\"end\" x=\"%d\" y=\"%d\">%d</text>", LEFT - 6, y + 10, core->cpu);
	markup(out, "<path class=\"shade0\" d=\"M%d %dH%d\"/>", LEFT, y + 6, ROWS_WIDTH - RIGHT);
	for (int shade = 1; shade <= NR_SHADES; shade++) {
		markup(out, "<path class=\"shade%d\" d=\"", shade);
		for (int slot = 0, end; slot < SERIES_SLOTS; slot = end + 1) {
			for (end = slot; end < SERIES_SLOTS && shade_of(&slots[end]) == shade;)
				end++;
			if (end > slot)
				markup(out, "M%.0f %dh%.1f", LEFT + slot * step, y + 6,
				       MAX((end - slot) * step, 1.0));
		}
		markup(out, "\"/>");
	}
	markup(out, "\n");
}

static void put_shades(struct strbuf *out)
{
	markup(out, "<p class=\"legend\"><span>Longest gap:</span> ");
	for (int shade = 1; shade <= NR_SHADES; shade++)
		markup(out, "<span><i class=\"swatch shade%d\"></i>%s %s</span> ", shade,
		       shade < NR_SHADES ? "under" : "from",
		       decade_of_time(3 + MIN(shade, NR_SHADES - 1)).text);
	markup(out, "</p>\n");
}

/* In blocks, since a printer cannot break a picture between pages. */
void html_series_rows(struct strbuf *out, const struct report *report, const struct cpuset *cpus)
{
	int left = cpuset_count(cpus), row = 0;

	put_shades(out);
	for_each_cpu(cpu, cpus) {
		if (!row)
			markup(out,
			       "<svg class=\"rows\" viewBox=\"0 0 %d %d\" role=\"img\" "
			       "aria-label=\"Gaps over time\">\n",
			       ROWS_WIDTH, MIN(left, BLOCK_ROWS) * ROW_HEIGHT + 24);
		put_row(out, report->evidence, report_core(report, cpu)->measured,
			row * ROW_HEIGHT);
		left--;
		if (++row < BLOCK_ROWS && left)
			continue;
		put_time_axis(out, report->evidence, ROWS_WIDTH, row * ROW_HEIGHT);
		markup(out, "</svg>\n");
		row = 0;
	}
}
