// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include <corenoise/analysis/kernel_names.h>

#include "diagnosis/rules/rules.h"

/* A numbered device's name must be whole: eth1 is no part of eth10, or of veth1. */
static bool has_part(const char *name, const char *part)
{
	size_t len = strlen(part);

	for (const char *at = name; at && len && (at = strstr(at, part)); at++)
		if (!isdigit((u8)part[len - 1]) ||
		    (!isdigit((u8)at[len]) &&
		     (at == name || !isalpha((u8)at[-1]) || !isalpha((u8)*at))))
			return true;
	return false;
}

/* An IRQ goes by its number or by part of its name, so that irq:eth0 covers each of its queues. */
static bool is_expected(const struct evidence *evidence, const char *kind, const char *name,
			int irq)
{
	vec_for_each(expect, &evidence->focus.expects) {
		const char *wanted = strchr(*expect, ':');
		s64 number;

		if (!wanted++ || !starts_with(*expect, kind) ||
		    wanted != *expect + strlen(kind) + 1)
			continue;
		if (!streq(kind, "irq")		 ? streq(name, wanted)
		    : parse_s64(wanted, &number) ? number == irq
						 : has_part(name, wanted))
			return true;
	}
	return false;
}

bool irq_is_expected(const struct evidence *evidence, const struct irq *irq)
{
	return is_expected(evidence, "irq", irq->name, irq->number);
}

bool cause_is_expected(const struct evidence *evidence, const struct cause_key *key)
{
	const struct irq *irq = machine_irq(evidence->machine, key->irq);
	const char *handler = key->mechanism == BY_DEVICE_IRQ  ? key->handler
			      : key->origin.kind == ORIGIN_IRQ ? key->origin.name
							       : NULL;
	/* By the mechanism alone: softirq:BLOCK and ipi:FUNCTION each name some block completions.
	 */
	const char *kind =
		rules[rule_for(&(struct cause_key){ .mechanism = key->mechanism })].expect;

	/* The machine's name for a shared line lists every handler on it. */
	if ((handler || key->irq >= 0) &&
	    (is_expected(evidence, "irq", handler, key->irq) ||
	     (irq && !(handler && contains(irq->name, ", ")) && irq_is_expected(evidence, irq))))
		return true;
	if (key->mechanism == BY_TICK)
		return is_expected(evidence, kind, "tick", -1) ||
		       is_expected(evidence, kind, "local_timer", -1);
	return is_expected(evidence, "thread", key->displacer.comm, -1) ||
	       (kind && (is_expected(evidence, kind, subject_for(evidence->machine, key), -1) ||
			 is_expected(evidence, kind, key->function, -1)));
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
