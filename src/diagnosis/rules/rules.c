// SPDX-License-Identifier: GPL-2.0-only
/* Which rule takes a cause, and what every finding that is made of episodes says. */
#include <corenoise/base/names.h>

#include "diagnosis/fixes/remedies.h"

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

static void take_measurements(struct finding_ctx *ctx, const struct group *group)
{
	struct finding *finding = ctx->finding;

	finding->total_ns = group->total_ns;
	finding->max_ns = group->max_ns;
	finding->period_ns = group_period(group);
	vec_for_each(cause, &group->causes) {
		*vec_push(&finding->causes) = *cause;
		if ((*cause)->max_ns == group->max_ns)
			finding->max_at_ns = (*cause)->max_at_ns;
	}
}

static void remark_on_totals(struct finding_ctx *ctx, const struct group *group)
{
	u64 cut = 0;

	vec_for_each(cause, &group->causes)
		cut += (*cause)->worst[0] && (*cause)->worst[0]->cut &&
		       (*cause)->max_ns == group->max_ns;
	if (group->symptoms && group->symptoms < group->count)
		remark(ctx, "IPIs and ticks that come with it make up %s of the %s interruptions.",
		       format_count(group->symptoms).text, format_count(group->count).text);
	if (cut)
		remark(ctx,
		       "The trace shows only part of the worst gap, so it was at least that long.");
	if (group->lead->key.flags & CAUSE_OVERFLOW)
		remark(ctx, "There were too many different ones to name each.");
	if (ctx->machine->basis == BASIS_SINCE_BOOT && !is_timed(group->lead))
		remark(ctx, "The count is the total since boot, so it may not be happening now.");
}

/* What keeps the group's key apart from another's with the same rule and subject, or NULL. */
static const char *qualifier(const group_vec *groups, const struct group *group)
{
	if (group->own || !group->expected)
		return group->own ? "(own)" : NULL;
	vec_for_each(other, groups)
		if (other->causes.len && !other->expected && other->rule == group->rule &&
		    other->cpu == group->cpu && streq(other->subject ?: "", group->subject ?: ""))
			return "(expected)";
	return NULL;
}

void explain_group(struct report *report, const group_vec *groups, const struct group *group)
{
	const char *suffix = qualifier(groups, group);
	struct finding_ctx ctx = finding_ctx(report, rules[group->rule].id);
	struct finding *finding =
		open_finding(&ctx, &group->cpus,
			     suffix ? report_text(report, "%s%s%s", group->subject ?: "",
						  group->subject ? " " : "", suffix)
				    : group->subject);

	ctx.group = group;
	ctx.key = &group->lead->key;
	ctx.cpu = group->cpu;
	finding->severity = group->severity;
	finding->expected = group->expected;
	finding->count = group->count;
	finding->victim = group->lead->victim;
	finding->inferred = !is_timed(group->lead) || ctx.key->flags & CAUSE_NO_VICTIM;
	if (is_timed(group->lead))
		take_measurements(&ctx, group);
	rules[group->rule].explain(&ctx);
	if (group->lead->stack)
		remark(&ctx, "Kernel stack of the origin: %s", group->lead->stack);
	remark_on_totals(&ctx, group);
}
