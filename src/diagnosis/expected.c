// SPDX-License-Identifier: GPL-2.0-only
/* Matching names against --expect KIND:NAME. */
#include <ctype.h>

#include <corenoise/diagnosis/report.h>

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
bool name_is_expected(const struct evidence *evidence, const char *kind, const char *name, int irq)
{
	vec_for_each_ptr(expect, &evidence->focus.expects) {
		const char *wanted = strchr(expect, ':');
		s64 number;

		if (!wanted++ || !starts_with(expect, kind) || wanted != expect + strlen(kind) + 1)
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
	return name_is_expected(evidence, "irq", irq->name, irq->number);
}
