// SPDX-License-Identifier: GPL-2.0-only
/* Rewriting expectations and waivers, so that they cover under aliases what they did before. */
#include <corenoise/base/names.h>
#include <corenoise/compare/budget.h>

#include "redactor.h"

#define WITHHELD "(redacted)"
#define OWN_SUFFIX " (own)"

static const char *expectation(const char *expect, const char *name)
{
	char *text __autofree = xasprintf("%.*s:%s", (int)strcspn(expect, ":"), expect, name);

	return intern(text);
}

static void add_once(string_vec *expects, const char *expect)
{
	if (!string_vec_has(expects, expect))
		*vec_push(expects) = expect;
}

static bool covers_handler(const char *expect, const char *handler)
{
	const struct evidence evidence = { .focus.expects = { &expect, 1, 1 } };

	return irq_is_expected(&evidence, &(struct irq){ .number = -1, .name = handler });
}

/* An IRQ goes by any part of its name. Where an alias has swallowed that, each IRQ is named. */
static void add_irqs(struct redactor *redactor, string_vec *expects, const char *expect,
		     const char *part)
{
	const char *rewritten = expectation(expect, redact_name(redactor, NAME_DEVICE, part));
	string_vec covered __autofree = { 0 };
	bool is_exact = true;

	vec_for_each(name, &redactor->names) {
		const char *redacted;
		bool was_covered;

		if (name->kind != NAME_HANDLER && name->kind != NAME_CUT_HANDLER)
			continue;
		redacted = redact_name(redactor, name->kind, name->text);
		was_covered = covers_handler(expect, name->text);
		is_exact &= was_covered == covers_handler(rewritten, redacted);
		if (was_covered)
			*vec_push(&covered) = redacted;
	}
	vec_for_each(handler, &covered)
		add_once(expects, is_exact ? rewritten : expectation(expect, *handler));
}

static bool is_kernel_function(struct redactor *redactor, const char *name)
{
	return known_length(redactor, name, strlen(name)) == strlen(name);
}

static void add_expectation(struct redactor *redactor, string_vec *expects, const char *expect)
{
	const char *name = strchr(expect, ':');
	s64 number;

	if (!name++)
		return;
	if (starts_with(expect, "irq:")) {
		if (parse_s64(name, &number))
			add_once(expects, expect);
		else
			add_irqs(redactor, expects, expect, name);
		return;
	}
	for (const struct rename *rename = redactor->renames; rename; rename = rename->next)
		if (streq(rename->real, name))
			add_once(expects, expectation(expect, rename->redacted));
	/* The tick, and what counters show, get their names only in the diagnosis. */
	if (!starts_with(expect, "thread:") && is_kernel_function(redactor, name))
		add_once(expects, expect);
}

/* One that names nothing in the evidence is dropped. */
void redact_expectations(struct redactor *redactor, string_vec *expects)
{
	string_vec redacted = { 0 };

	vec_for_each_ptr(expect, expects)
		add_expectation(redactor, &redacted, expect);
	vec_free(expects);
	*expects = redacted;
}

static bool has_key(const struct report *report, const char *key)
{
	vec_for_each_ptr(finding, &report->findings) {
		char *shown __autofree = printable(finding->key);

		if (streq(shown, key))
			return true;
	}
	return false;
}

static bool shows_as(const char *name, const char *text, size_t len)
{
	char *shown __autofree = printable(name);

	return strlen(shown) == len && !memcmp(shown, text, len);
}

/* ID:CPUS:SUBJECT. A task and a device may share a name, so the report decides between aliases. */
static const char *redact_key(struct pool *pool, const char *key, const struct report *report,
			      const struct rename *renames)
{
	const char *cpus = strchrnul(key, ':'), *subject, *suffix;

	subject = cpus + (*cpus == ':');
	subject += strspn(subject, "0123456789,-");
	if (!*subject)
		return key;
	if (*subject++ != ':')
		return pool_printf(pool, "%.*s:" WITHHELD, (int)(cpus - key), key);
	suffix = strchr(subject, '\0') - (ends_with(subject, OWN_SUFFIX) ? strlen(OWN_SUFFIX) : 0);
	for (; renames; renames = renames->next) {
		const char *renamed;

		if (!shows_as(renames->real, subject, suffix - subject))
			continue;
		renamed = pool_printf(pool, "%.*s%s%s", (int)(subject - key), key,
				      renames->redacted, suffix);
		if (has_key(report, renamed))
			return renamed;
	}
	/* It holds only the kernel's names, or was copied from a redacted report. */
	if (has_key(report, key))
		return key;
	return pool_printf(pool, "%.*s" WITHHELD, (int)(subject - key), key);
}

void redact_waivers(struct budget *budget, const struct report *report,
		    const struct rename *renames)
{
	vec_for_each(waiver, &budget->waivers) {
		waiver->reason = WITHHELD;
		if (waiver->key)
			waiver->key = redact_key(&budget->pool, waiver->key, report, renames);
	}
}
