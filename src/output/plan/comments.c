// SPDX-License-Identifier: GPL-2.0-only
/* What every form of a plan says in words. All three take # for a comment. */
#include "script.h"

static void put_line(struct strbuf *out, const char *prefix, const char *line)
{
	strbuf_puts(out, prefix);
	strbuf_add_printable(out, line);
	/* systemd would join the next line to it. */
	strbuf_puts(out, ends_with(line, "\\") ? ".\n" : "\n");
}

void comment(struct strbuf *out, const char *format, ...)
{
	struct strbuf lines __autofree = { 0 };
	const struct page page = { &lines, &(struct style){ 0 } };
	char *text __autofree = formatted(format);

	page_paragraph(&page, "  ", text);
	for (char *rest = lines.text, *line; (line = strsep(&rest, "\n"));)
		if (*(line += strspn(line, " ")))
			put_line(out, "# ", line);
}

void describe_step(struct strbuf *out, const struct plan_step *step)
{
	const struct finding *finding = step->finding;
	const struct fix *fix = step->fix;

	strbuf_putc(out, '\n');
	comment(out, "%s%s%s: %s", finding->id, cpuset_empty(&finding->cpus) ? "" : " on ",
		cpuset_empty(&finding->cpus) ? "" : format_cpus(&finding->cpus).text,
		finding->summary);
	if (fix != finding->fixes.items)
		comment(out, "Better: %s",
			finding->fixes.items->effect ? "the boot line below"
						     : finding->fixes.items->text);
	if (*fix->text)
		comment(out, "Fix: %s", fix->text);
	if (fix->risk)
		comment(out, "Risk: %s", fix->risk);
	if (fix->reboot)
		comment(out, "It needs a reboot.");
}

void put_title(struct strbuf *out, const struct script *script, const char *form)
{
	struct cpuset protect = protected_cpus(script->report->evidence);

	comment(out,
		"A %s by corenoise " CORENOISE_VERSION
		" for %s, %s%s. Fixes: %zu to make, and %zu commented out for review.",
		form, script->machine->hostname ?: "an unnamed machine",
		cpuset_empty(&protect) ? "with no core isolated or named" : "to protect ",
		cpuset_empty(&protect) ? "" : format_cpus(&protect).text, script->step_count,
		script->held_count);
}

static void put_boot_line(struct strbuf *out, const struct script *script)
{
	struct strbuf lines __autofree = { 0 }, ids __autofree = { 0 };
	const struct page page = { &lines, &(struct style){ 0 } };
	string_vec listed __autofree = { 0 };

	vec_for_each_ptr(finding, &script->report->findings) {
		vec_for_each(fix, &finding->fixes) {
			if (!fix->effect || finding->expected ||
			    string_vec_has(&listed, finding->id))
				continue;
			*vec_push(&listed) = finding->id;
			strbuf_item(&ids, ", ", "%s", finding->id);
		}
	}
	strbuf_puts(out, "\n### The boot line, which you have to change yourself\n\n");
	comment(out, "For %s.", strbuf_text(&ids));
	text_boot_edit(&page, &script->report->boot);
	for (char *rest = lines.text, *line; (line = strsep(&rest, "\n")) && *line;)
		put_line(out, "#", line);
}

static void put_section(struct strbuf *out, const char *title, const struct strbuf *text)
{
	if (text->len)
		strbuf_printf(out, "\n### %s\n%s", title, text->text);
}

void put_remainder(struct strbuf *out, const struct script *script)
{
	if (script->report->boot.added)
		put_boot_line(out, script);
	put_section(out, "What this cannot make last", &script->fleeting);
	put_section(out, "What a script cannot do", &script->advice);
}
