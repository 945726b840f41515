// SPDX-License-Identifier: GPL-2.0-only
/* Saying which service, container or pod a finding's culprit belongs to. */
#include <corenoise/machine/units.h>

#include "finding.h"

static const char *unit_text(struct finding_ctx *ctx, const struct cgroup_unit *unit)
{
	if (unit->container)
		return text_of(ctx, "container %s of pod %s", unit->container, unit->name);
	if (unit->runtime)
		return text_of(ctx, "%s container %s", unit->runtime, unit->name);
	if (unit->kind >= CGROUP_CONTAINER)
		return text_of(ctx, "%s %s", cgroup_kind_names[unit->kind], unit->name);
	return unit->name;
}

void name_culprit_unit(struct finding_ctx *ctx)
{
	struct finding *finding = ctx->finding;
	const struct thread *thread = thread_of(ctx->machine, &finding->culprit);
	const struct cgroup_unit *unit = thread ? thread_unit(thread, &ctx->report->pool) : NULL;

	finding->culprit_unit = unit;
	if (unit)
		remark(ctx, "%s belongs to %s%s%s.", format_who(&finding->culprit).text,
		       unit_text(ctx, unit), unit->user ? ", run by user " : "", unit->user ?: "");
}
