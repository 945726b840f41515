// SPDX-License-Identifier: GPL-2.0-only
/* The words that a boot line needs, built from those that it has. */
#include "boot.h"

static const struct word_rule {
	const char *pattern; /* of NAME=VALUE */
	enum kernel_feature needs;
	const char *broader; /* a value that does the same and more, and is older */
	bool adds_up;	     /* several words of this name all count */
} word_rules[] = {
	{ "isolcpus=managed_irq", .needs = HAS_MANAGED_IRQ_FLAG },
	{ "nohz_full=*", .needs = HAS_NOHZ_FULL },
	{ "rcu_nocbs=*", .needs = HAS_RCU_NOCBS },
	{ "rcupdate.rcu_normal_after_boot=*", .needs = HAS_RCU_NORMAL },
	{ "skew_tick=*", .needs = HAS_SKEW_TICK },
	{ "sysctl.*", .needs = HAS_BOOT_SYSCTLS },
	{ "tsc=nowatchdog", HAS_TSC_NOWATCHDOG, .broader = "reliable", .adds_up = true },
	{ "tsc=*", .adds_up = true },
	{ .pattern = "*" },
};

/* A parameter whose value is a list of CPUs. */
struct cpu_word {
	const char *name;
	struct cpuset had, cpus;
	bool asked;
	bool is_void; /* the kernel did not take it as it is spelt */
};

struct editor {
	struct report *report;
	const struct machine *machine;
	struct word_edits edits;
	struct cpu_word isolcpus, nohz_full, rcu_nocbs;
	struct cpuset domain, managed_irq; /* for which each flag is asked */
	string_vec flags;
};

static const struct word_rule *rule_of(const struct fix_change *request)
{
	const struct word_rule *rule = word_rules;

	while (!matches(rule->pattern,
			label_printf("%s=%s", request->target, request->value ?: "").text))
		rule++;
	return rule;
}

static const char *spell(struct editor *editor, const char *name, const char *value)
{
	return value && *value ? report_text(editor->report, "%s=%s", name, value) : name;
}

static const char *present_words(struct editor *editor, const char *name)
{
	struct strbuf words = { 0 };

	vec_for_each(parameter, &editor->machine->boot.parameters)
		if (streq(parameter->name, name))
			strbuf_item(&words, " ", "%s", spell(editor, name, parameter->value));
	return pool_take(&editor->report->pool, &words);
}

static struct word_edit *edit_of(struct editor *editor, const char *name)
{
	const char *old;

	vec_for_each(word, &editor->edits.words)
		if (streq(word->name, name))
			return word;
	old = present_words(editor, name);
	*vec_push(&editor->edits.words) = (struct word_edit){ name, old, old };
	return &editor->edits.words.items[editor->edits.words.len - 1];
}

static bool has_word(const char *words, const char *word)
{
	char *among __autofree = xasprintf(" %s ", words),
		    *one __autofree = xasprintf(" %s ", word);

	return contains(among, one);
}

static void ask_plain(struct editor *editor, const struct fix_change *request)
{
	const struct word_rule *rule = rule_of(request);
	const char *name = request->target;
	bool is_known = kernel_has(editor->machine, rule->needs);
	const char *word = spell(editor, name, is_known ? request->value : rule->broader);
	struct word_edit *edit;

	if (!is_known && !rule->broader)
		return;
	edit = edit_of(editor, name);
	if (!rule->adds_up) {
		if (edit->new == edit->old)
			edit->new = word;
	} else if (!has_word(edit->new, word) &&
		   !(rule->broader && has_word(edit->new, spell(editor, name, rule->broader)))) {
		edit->new =
			*edit->new ? report_text(editor->report, "%s %s", edit->new, word) : word;
	}
}

static void ask_cpus(struct editor *editor, const struct fix_change *request)
{
	struct cpu_word *words[] = { &editor->isolcpus, &editor->nohz_full, &editor->rcu_nocbs };

	if (!kernel_has(editor->machine, rule_of(request)->needs))
		return;
	array_for_each(word, words)
		(*word)->asked |= streq((*word)->name, request->target);
	if (streq(request->value, "managed_irq"))
		cpuset_or(&editor->managed_irq, request->cpus);
	else if (streq(request->value, "domain"))
		cpuset_or(&editor->domain, request->cpus);
	else if (streq(request->target, "nohz_full"))
		cpuset_or(&editor->nohz_full.cpus, request->cpus);
	else if (streq(request->target, "rcu_nocbs"))
		cpuset_or(&editor->rcu_nocbs.cpus, request->cpus);
}

/* "granted" is NULL where nothing shows it. */
static struct cpu_word present_cpus(const struct machine *machine, const char *name,
				    struct cpuset cpus, const struct cpuset *granted)
{
	struct cpu_word word = { name, cpus, .cpus = cpus };

	if (!machine_setting(machine, CPU_DIR "/isolated"))
		return word;
	for_each_cpu(cpu, &cpus)
		if (cpu > machine->boot.last_cpu)
			cpuset_remove(&word.cpus, cpu);
	cpuset_and(&cpus, &machine->online);
	cpuset_remove(&cpus, 0);
	word.is_void = granted && !cpuset_subset(&cpus, granted);
	return word;
}

static bool add_flag(struct editor *editor, const char *flag)
{
	if (string_vec_has(&editor->flags, flag))
		return false;
	*vec_push(&editor->flags) = flag;
	return true;
}

/* The owner's, in the owner's order, but for those that make this kernel drop the whole word. */
static void keep_flags(struct editor *editor)
{
	const struct machine *machine = editor->machine;
	bool trusted = !editor->isolcpus.is_void && !cpuset_empty(&machine->domain_isolated) &&
		       machine_setting(machine, CPU_DIR "/isolated");

	vec_for_each_ptr(flag, &machine->boot.isolcpus_flags)
		if (trusted || kernel_knows_isolcpus_flag(machine, flag))
			add_flag(editor, flag);
}

/* Returns whether a flag is new. Any flag at all ends the default, which is domain. */
static bool settle_flags(struct editor *editor)
{
	const struct boot_line *boot = &editor->machine->boot;
	bool had_domain = boot->isolates_domain && !cpuset_empty(&editor->isolcpus.had);
	bool domain = had_domain || !cpuset_empty(&editor->domain), is_new;

	keep_flags(editor);
	is_new = !cpuset_empty(&editor->managed_irq) && add_flag(editor, "managed_irq");
	if (domain && editor->flags.len)
		add_flag(editor, "domain");
	cpuset_or(&editor->isolcpus.cpus, &editor->domain);
	/* The flags share one list, and the sake of managed IRQs does not end load balancing. */
	if (!domain)
		cpuset_or(&editor->isolcpus.cpus, &editor->managed_irq);
	return is_new || domain != had_domain;
}

/* housekeeping_setup() drops the second of the two words unless their lists are equal. */
static void tie_lists(struct editor *editor)
{
	struct cpu_word *isolcpus = &editor->isolcpus, *nohz_full = &editor->nohz_full;
	const struct machine *machine = editor->machine;

	if ((!isolcpus->asked && !nohz_full->asked) || cpuset_empty(&isolcpus->cpus) ||
	    cpuset_empty(&nohz_full->cpus) || !kernel_has(machine, HAS_ISOLCPUS_FLAGS) ||
	    !kernel_has(machine, HAS_NOHZ_FULL) ||
	    (kernel_has(machine, HAS_HOUSEKEEPING_MASKS) && !machine->boot.isolates_tick))
		return;
	cpuset_or(&isolcpus->cpus, &nohz_full->cpus);
	nohz_full->cpus = isolcpus->cpus;
	editor->edits.ties_lists = isolcpus->asked = nohz_full->asked = true;
}

static void put_cpus(struct editor *editor, const struct cpu_word *word, const string_vec *flags,
		     bool has_new_flag)
{
	const struct cpuset *online = &editor->machine->online;
	struct strbuf value = { 0 };

	if (!word->asked || cpuset_empty(&word->cpus) ||
	    (!cpuset_empty(online) && cpuset_subset(online, &word->cpus)) ||
	    (!has_new_flag && !word->is_void && cpuset_equal(&word->had, &word->cpus)))
		return;
	vec_for_each_ptr(flag, flags)
		strbuf_printf(&value, "%s,", flag);
	strbuf_add_cpu_list(&value, &word->cpus);
	if (editor->machine->boot.guesses_last_cpu &&
	    cpuset_last(&word->cpus) == editor->machine->boot.last_cpu) {
		strbuf_truncate(&value,
				value.len -
					strlen(label_printf("%d", cpuset_last(&word->cpus)).text));
		strbuf_putc(&value, 'N');
	}
	edit_of(editor, word->name)->new =
		spell(editor, word->name, pool_take(&editor->report->pool, &value));
}

static void put_lists(struct editor *editor)
{
	const struct boot_line *boot = &editor->machine->boot;
	bool has_new_flag = settle_flags(editor);

	/* The boot CPU keeps time for the others. */
	if (!cpuset_has(&editor->nohz_full.had, 0))
		cpuset_remove(&editor->nohz_full.cpus, 0);
	tie_lists(editor);
	put_cpus(editor, &editor->isolcpus, &editor->flags, has_new_flag);
	put_cpus(editor, &editor->nohz_full, &(string_vec){ 0 }, false);
	put_cpus(editor, &editor->rcu_nocbs, &(string_vec){ 0 }, false);
	if (editor->flags.len && !string_vec_has(&editor->flags, "domain"))
		return;
	editor->edits.unbalanced = cpuset_difference(&editor->isolcpus.cpus, &editor->domain);
	if (boot->isolates_domain)
		cpuset_subtract(&editor->edits.unbalanced, &editor->isolcpus.had);
}

struct word_edits edit_words(struct report *report, const fix_change_vec *requests)
{
	const struct machine *machine = report->evidence->machine;
	const struct boot_line *boot = &machine->boot;
	struct editor editor = {
		report,
		machine,
		.isolcpus = present_cpus(machine, "isolcpus",
					 cpuset_union(&boot->isolcpus, &boot->second_isolcpus),
					 boot->isolates_domain ? &machine->domain_isolated : NULL),
		.nohz_full = present_cpus(machine, "nohz_full",
					  cpuset_union(&boot->nohz_full, &boot->second_nohz_full),
					  &machine->nohz_full),
		.rcu_nocbs = present_cpus(machine, "rcu_nocbs", boot->rcu_nocbs, NULL),
	};
	size_t kept = 0;

	vec_for_each(request, requests)
		if (request->cpus)
			ask_cpus(&editor, request);
	put_lists(&editor);
	vec_for_each(request, requests)
		if (!request->cpus)
			ask_plain(&editor, request);
	vec_for_each(word, &editor.edits.words)
		if (!streq(word->old, word->new))
			editor.edits.words.items[kept++] = *word;
	editor.edits.words.len = kept;
	vec_free(&editor.flags);
	return editor.edits;
}
