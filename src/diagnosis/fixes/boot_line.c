// SPDX-License-Identifier: GPL-2.0-only
/* One boot line for the whole report, so that no two findings can disagree about it. */
#include "boot.h"

static bool needs_boot_word(const struct fix *fix)
{
	return fix->changes.len && fix->changes.items->kind == SET_BOOT_PARAMETER;
}

bool changes_boot_line(struct report *report, const struct fix *fix)
{
	struct word_edits edits = edit_words(report, &fix->changes);
	size_t count = edits.words.len;

	vec_free(&edits.words);
	return count;
}

static bool is_tied(const struct word_edits *edits, const char *name)
{
	return edits->ties_lists && matches("@(isolcpus|nohz_full)", name);
}

static bool asks_for(const struct fix *fix, const struct word_edits *edits, const char *name)
{
	vec_for_each(change, &fix->changes)
		if (streq(change->target, name) ||
		    (is_tied(edits, change->target) && is_tied(edits, name)))
			return true;
	return false;
}

/* Of the words that this fix asks for; of all, without one. */
static struct boot_edit spell_edits(struct report *report, const struct word_edits *edits,
				    const struct fix *fix)
{
	struct strbuf removed = { 0 }, added = { 0 };

	vec_for_each(word, &edits->words) {
		if (fix && !asks_for(fix, edits, word->name))
			continue;
		if (*word->old)
			strbuf_item(&removed, " ", "%s", word->old);
		strbuf_item(&added, " ", "%s", word->new);
	}
	return (struct boot_edit){ pool_take(&report->pool, &removed),
				   .added = pool_take(&report->pool, &added) };
}

static void word_fix(struct report *report, struct fix *fix, const struct word_edits *merged)
{
	struct word_edits own = edit_words(report, &fix->changes);
	struct boot_edit words = spell_edits(report, merged, fix);

	if (!*words.added)
		words = spell_edits(report, &own, NULL);
	fix->effect = fix->effect ?: fix->text;
	fix->text = report_text(report, "boot with %s%s%s: %s", words.added,
				*words.removed ? " in place of " : "", words.removed, fix->effect);
	vec_free(&own.words);
}

static void add_caveats(struct report *report, const struct word_edits *edits)
{
	const struct machine *machine = report->evidence->machine;
	struct boot_edit *boot = &report->boot;

	if (!cpuset_empty(&edits->unbalanced))
		*vec_push(&boot->risks) = report_text(
			report,
			"load balancing stops on %s too, as these words must share one list",
			format_cpus(&edits->unbalanced).text);
	if (edits->ties_lists)
		*vec_push(&boot->notes) =
			"Keep the lists of isolcpus= and nohz_full= equal, or the kernel may drop one of them.";
	if (!machine->boot.text)
		*vec_push(&boot->notes) =
			"The present boot line is unknown: `corenoise audit` on the machine builds on it, and gives the command.";
	if (*boot->removed && machine_boot_parameter(machine, "tuned.non_isolcpus"))
		*vec_push(&boot->notes) =
			"tuned wrote the old words, and will write them again: change isolated_cores in its profile's variables instead.";
}

void merge_boot_line(struct report *report)
{
	fix_change_vec requests __autofree = { 0 };
	string_vec risks = { 0 };
	struct word_edits edits;

	vec_for_each_ptr(finding, &report->findings) {
		vec_for_each(fix, &finding->fixes) {
			if (finding->expected || !needs_boot_word(fix))
				continue;
			vec_for_each(change, &fix->changes)
				*vec_push(&requests) = *change;
			if (fix->risk && !string_vec_has(&risks, fix->risk))
				*vec_push(&risks) = fix->risk;
		}
	}
	edits = edit_words(report, &requests);
	vec_for_each_ptr(finding, &report->findings)
		vec_for_each(fix, &finding->fixes)
			if (needs_boot_word(fix))
				word_fix(report, fix, &edits);
	boot_edit_free(&report->boot);
	if (edits.words.len) {
		report->boot = spell_edits(report, &edits, NULL);
		add_boot_commands(report, &edits);
	}
	report->boot.risks = risks;
	if (edits.words.len)
		add_caveats(report, &edits);
	vec_free(&edits.words);
}
