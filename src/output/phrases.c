// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/diagnosis/moment.h>
#include <corenoise/output/phrases.h>

#define MOST_NAMED 3
#define LEAST_NAMED_SHARE 0.05

static bool has_window(const struct evidence *evidence)
{
	return evidence->window_ns && evidence->window_ns != UNMEASURED;
}

struct label phrase_duration(u64 ns)
{
	return ns == UNMEASURED ? label_printf("-") : format_duration(ns);
}

struct label phrase_count(u64 count)
{
	return count == UNMEASURED ? label_printf("-") : format_count(count);
}

struct label phrase_share(const struct evidence *evidence, u64 ns)
{
	if (ns == UNMEASURED || !has_window(evidence))
		return label_printf("-");
	return format_share((double)ns / evidence->window_ns);
}

struct label phrase_rate(const struct evidence *evidence, u64 count)
{
	if (count == UNMEASURED || !has_window(evidence))
		return label_printf("-");
	return format_rate(per_second(count, evidence->window_ns));
}

struct label phrase_source(enum source_kind kind, const char *name, int irq)
{
	if (kind == SOURCE_IRQ && irq >= 0)
		return label_printf("IRQ %d%s%s", irq, name ? " " : "", name ?: "");
	if (!name)
		return label_printf("%s", source_kind_names[kind]);
	if (kind == SOURCE_SOFTIRQ)
		return label_printf("%s softirq", name);
	if (kind == SOURCE_IPI && !strcasestr(name, "IPI") && !strcasestr(name, "interrupt"))
		return label_printf("%s IPI", name);
	return label_printf("%s", name);
}

struct label phrase_utc(u64 ns_since_1970)
{
	time_t seconds = ns_since_1970 / NS_PER_SEC;
	struct label label = { 0 };
	struct tm parts;

	if (gmtime_r(&seconds, &parts))
		strftime(label.text, sizeof(label.text), "%FT%TZ", &parts);
	return label;
}

struct label phrase_instant(const struct evidence *evidence, u64 offset_ns)
{
	return format_instant(evidence, offset_ns, evidence->started_at ? 3 : 6);
}

static double weight(const struct source *source)
{
	return source->total_ns == UNMEASURED ? source->count : source->total_ns;
}

void phrase_mostly(struct strbuf *out, const struct core_report *core, size_t width)
{
	size_t start = out->len, named = 0;
	double total = 0;

	vec_for_each(source, &core->sources)
		total += weight(source);
	vec_for_each(source, &core->sources) {
		double share = total ? weight(source) / total : 0;
		size_t before = out->len;

		if (named && (named == MOST_NAMED || share < LEAST_NAMED_SHARE))
			break;
		strbuf_printf(out, "%s%s", named ? ", " : "",
			      phrase_source(source->kind, source->name, source->irq).text);
		if (total && share < 0.995)
			strbuf_printf(out, " %.0f%%", share * 100);
		if (named++ && out->len - start > width) {
			strbuf_truncate(out, before);
			break;
		}
	}
}

void phrase_figures(struct strbuf *out, const struct evidence *evidence,
		    const struct finding *finding)
{
	bool since_boot = !evidence->measurement && evidence->machine->basis == BASIS_SINCE_BOOT;
	bool once = finding->count == 1;
	struct strbuf text __autofree = { 0 };

	if (once || finding->count == 2)
		strbuf_puts(&text, once ? "once" : "twice");
	else if (finding->count != UNMEASURED)
		strbuf_printf(&text, "%s times", format_count(finding->count).text);
	if (text.len && since_boot)
		strbuf_puts(&text, " since boot");
	if (finding->total_ns != UNMEASURED && !(once && finding->total_ns == finding->max_ns))
		strbuf_item(&text, ", ", "%s in all", format_duration(finding->total_ns).text);
	if (finding->max_ns != UNMEASURED) {
		strbuf_item(&text, ", ", "%s %s", once ? "for" : "worst",
			    format_duration(finding->max_ns).text);
		if (finding->max_at_ns != UNMEASURED)
			strbuf_printf(&text, " at %s",
				      phrase_instant(evidence, finding->max_at_ns).text);
	}
	if (finding->period_ns != UNMEASURED)
		strbuf_item(&text, ", ", "every %s", format_duration(finding->period_ns).text);
	strbuf_puts(out, strbuf_text(&text));
}

void phrase_own_cost(struct strbuf *out, const struct evidence *evidence)
{
	const struct own_cost *cost = &evidence->cost;
	u64 ipis = cost->arm_ipis + cost->disarm_ipis;

	if (!cost->measured)
		return;
	if (ipis)
		strbuf_printf(out, "up to %s IPI%s per core to arm and disarm, outside the window.",
			      format_count(ipis).text, plural(ipis));
	else
		strbuf_puts(out, "no IPIs to the watched cores.");
}
