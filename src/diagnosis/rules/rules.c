// SPDX-License-Identifier: GPL-2.0-only
/* Which rule takes a cause, under what subject, and whether --expect covers it. */
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/names.h>

#include "diagnosis/fixes/common.h"

void no_op(struct finding_ctx *ctx __unused)
{
}

static const char *by_name(const struct machine *machine __unused, const struct cause_key *key)
{
	return key->name;
}

static const char *by_function(const struct machine *machine __unused, const struct cause_key *key)
{
	return key->function;
}

static const char *by_function_or_vector(const struct machine *machine __unused,
					 const struct cause_key *key)
{
	return key->function ?: key->vector;
}

/* rcuc/3 is rcuc: the finding's key has the CPU already. */
static const char *by_thread_family(const struct machine *machine __unused,
				    const struct cause_key *key)
{
	return key->comm ? intern_len(key->comm, strcspn(key->comm, "/")) : NULL;
}

/* Two threads' locks are two causes. */
static const char *by_wait_and_holder(const struct machine *machine __unused,
				      const struct cause_key *key)
{
	if (cause_wait(key) != WAIT_FUTEX || !key->origin.task.comm)
		return key->wait;
	return intern(label_printf("%s:%s", key->wait, key->origin.task.comm).text);
}

static const char *by_disk(const struct machine *machine, const struct cause_key *key)
{
	const struct disk *disk = disk_of(machine, key);

	if (disk)
		return disk->name;
	if (key->dev)
		return intern(label_printf("%u.%u", key->dev >> 20, key->dev & 0xfffff).text);
	return key->mechanism == BY_DEVICE_IRQ ? key->handler : NULL;
}

#define RULE_DESC(name, id, explain, find, mechanisms, flags, subject, expect) \
	[name] = { id, explain, find, mechanisms, flags, subject, expect },
const struct rule_desc rules[NR_RULES] = { RULES(RULE_DESC) };

#define RULE_ID(name, id, ...) id,
const char *const finding_ids[NR_RULES] = { RULES(RULE_ID) };
const size_t nr_finding_ids = NR_RULES;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are the terms of one sum. */
#define RULE_MECHANISMS(name, id, explain, find, mechanisms, flags, ...) \
	+((flags) ? 0 : (mechanisms))
_Static_assert(RULES(RULE_MECHANISMS) == BIT(NR_MECHANISMS) - 1,
	       "each mechanism needs exactly one rule without flags");

enum rule rule_for(const struct cause_key *key)
{
	enum rule found = RULE_UNATTRIBUTED;

	array_for_each(rule, rules) {
		if (!(rule->mechanisms & BIT(key->mechanism)) || rule->flags & ~key->flags)
			continue;
		found = rule - rules;
		if (rule->flags)
			break;
	}
	return found;
}

const char *subject_for(const struct machine *machine, const struct cause_key *key)
{
	const struct rule_desc *rule = &rules[rule_for(key)];

	return rule->subject ? rule->subject(machine, key) : NULL;
}

bool cause_is_expected(const struct evidence *evidence, const struct cause_key *key)
{
	const struct irq *irq = machine_irq(evidence->machine, key->irq);
	const char *handler = key->mechanism == BY_DEVICE_IRQ  ? key->handler
			      : key->origin.kind == ORIGIN_IRQ ? key->origin.name
							       : NULL;
	/* By the mechanism alone, so that softirq:BLOCK names some block completions. */
	const char *kind =
		rules[rule_for(&(struct cause_key){ .mechanism = key->mechanism })].expect;

	/* The machine's name for a shared line lists every handler on it. */
	if ((handler || key->irq >= 0) &&
	    (name_is_expected(evidence, "irq", handler, key->irq) ||
	     (irq && !(handler && contains(irq->name, ", ")) && irq_is_expected(evidence, irq))))
		return true;
	if (key->mechanism == BY_TICK)
		return name_is_expected(evidence, kind, "tick", -1) ||
		       name_is_expected(evidence, kind, "local_timer", -1);
	return name_is_expected(evidence, "thread", key->displacer.comm, -1) ||
	       (kind &&
		(name_is_expected(evidence, kind, subject_for(evidence->machine, key), -1) ||
		 name_is_expected(evidence, kind, key->function, -1)));
}

bool source_is_unexpected(const struct evidence *evidence, const struct source *source)
{
	struct cause_key key = { .name = source->name, .irq = source->irq };

	if (source->kind == SOURCE_THREAD && !comm_is_kernel(source->name))
		key.mechanism = BY_TASK;
	else if (source->kind == SOURCE_IRQ && source->irq >= 0)
		key.mechanism = BY_DEVICE_IRQ;
	return key.mechanism && !cause_is_expected(evidence, &key);
}
