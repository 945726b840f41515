// SPDX-License-Identifier: GPL-2.0-only
/* A plan's changes as calls of the functions in shell/. */
#include "script.h"

static const struct {
	const char *name; /* get_NAME and set_NAME */
	enum shell_part part;
	const char *by_number; /* the function that checks an id against its name */
} kinds[NR_FIX_KINDS] = {
	[SET_FILE] = { "file", .part = PART_FILE },
	[SET_MASK] = { "mask", .part = PART_FILE },
	[SET_CPU_FILES] = { "file", .part = PART_FILE },
	[SET_IRQ_AFFINITY] = { "irq", PART_IRQ, "irq" },
	[SET_THREAD_AFFINITY] = { "affinity", PART_TASK, "thread" },
	[SET_PROCESS_AFFINITY] = { "affinity", PART_TASK, "process" },
	[SET_UNIT_CPUS] = { "allowed_cpus", .part = PART_UNIT },
	[SET_THREAD_POLICY] = { "policy", PART_POLICY, "thread" },
	[SET_PROCESS_STATE] = { "state", PART_POLICY, "thread" },
	[SET_SERVICE] = { "service", .part = PART_UNIT },
	[SET_IRQBALANCE_BAN] = { "ban", .part = PART_IRQBALANCE },
	[SET_NIC_CHANNELS] = { "channels", .part = PART_CHANNELS },
	[SET_NIC_RX_CHANNELS] = { "rx_channels", .part = PART_CHANNELS },
	[SET_SWAP] = { "swap", .part = PART_SWAP },
};

const char *script_word(struct script *script, const char *text)
{
	struct strbuf word = { 0 };

	strbuf_add_shell_word(&word, text ?: "");
	return pool_take(&script->pool, &word);
}

static bool is_printable(const char *text)
{
	char *clean __autofree = printable(text);

	return streq(clean, text);
}

const char *first_handler(struct script *script, const char *handlers)
{
	const char *end = handlers ? strstr(handlers, ", ") : NULL;

	return end ? script_text(script, "%.*s", (int)(end - handlers), handlers) : handlers ?: "";
}

/* As much of a name as a script can hold as it is, which is enough to check a number by. */
static const char *name_word(struct script *script, const char *name)
{
	size_t len = 0;

	while (name && name[len] > ' ' && name[len] <= '~')
		len++;
	return script_word(script, script_text(script, "%.*s", (int)len, name ?: ""));
}

const char *plain_targets(struct script *script, const struct fix_change *change)
{
	const char *star = change->kind == SET_CPU_FILES ? strchr(change->target, '*') : NULL;

	if (!star)
		return script_word(script, change->target);
	script_needs(script, PART_CPUS);
	return script_text(script, "\"$(cpu_files %.*s %s %s)\"", (int)(star - change->target),
			   change->target, pool_cpu_list(&script->pool, change->cpus), star + 1);
}

static const char *present_targets(struct script *script, const struct fix_change *change)
{
	const char *function = kinds[change->kind].by_number;

	if (!function)
		return plain_targets(script, change);
	script_needs(script, change->kind == SET_IRQ_AFFINITY ? PART_IRQ_NUMBER : PART_TASK_NUMBER);
	return script_text(script, "\"$(%s %d %s)\"", function, change->id,
			   name_word(script, change->target));
}

/* Returns why not, if the step cannot be written. */
static const char *list_calls(struct script *script, const struct plan_step *step,
			      string_vec *calls)
{
	vec_for_each(change, &step->changes) {
		const char *why = NULL;
		const char *targets = script->lasting ? lasting_targets(script, step, change, &why)
						      : present_targets(script, change);
		const char *call;

		if (!targets)
			return why;
		script_needs(script, kinds[change->kind].part);
		call = script_text(script, "change %s %s %s", kinds[change->kind].name, targets,
				   script_word(script, change->value));
		/* Namesakes are all found by one search. */
		if (!calls->len || !streq(call, calls->items[calls->len - 1]))
			*vec_push(calls) = call;
	}
	*vec_push(calls) = script_text(script, "finish %s", step->finding->id);
	return NULL;
}

static void add_step(struct script *script, const struct plan_step *step)
{
	string_vec calls __autofree = { 0 };
	const char *why_not = list_calls(script, step, &calls);
	bool exact = true, held;
	struct strbuf *out;

	if (why_not) {
		describe_step(&script->fleeting, step);
		comment(&script->fleeting, "Left out: %s.", why_not);
		return;
	}
	vec_for_each_ptr(call, &calls)
		exact &= is_printable(call);
	held = step->fix->risk || !exact;
	out = held ? &script->held : &script->steps;
	describe_step(out, step);
	if (!exact)
		comment(out,
			"A name here holds bytes that are shown as \\xNN; write the command by hand.");
	vec_for_each_ptr(call, &calls) {
		strbuf_puts(out, held ? "#" : "");
		strbuf_add_printable(out, call);
		strbuf_putc(out, '\n');
	}
	*(held ? &script->held_count : &script->step_count) += 1;
}

/* Some drivers give all their vectors one name, and a search for it would herd them on one CPU. */
static bool finds_one_irq(struct script *script, const char *search)
{
	struct table *searches = &script->irq_searches;

	if (!searches->len) {
		vec_for_each(irq, &script->machine->irqs) {
			const char *own =
				irq->name ? lasting_irq_search(script, irq, irq->name) : NULL;

			if (own)
				table_put(searches, hash_text(own),
					  table_get(searches, hash_text(own)) ? (void *)script
									      : (void *)irq);
		}
	}
	return table_get(searches, hash_text(search)) != script;
}

static void add_move(struct script *script, const struct irq_move *move)
{
	const struct irq *irq = move->irq;
	const char *to = pool_cpu_list(&script->pool, &move->to);
	const char *search = script->lasting ? lasting_irq_search(script, irq, irq->name) : NULL;
	const char *name = name_word(script, irq->name);

	/* clear_cpus takes the others, and does not mind if they are gone. */
	if (script->lasting && (!search || !move->count))
		return;
	if (search && !finds_one_irq(script, search)) {
		comment(&script->fleeting,
			"%s, %s, gets no CPU of its own: other IRQs have that name too.", name,
			format_flow(script->machine, move->count).text);
		return;
	}
	if (search) {
		strbuf_printf(&script->steps, "change irq \"$(search %s)\" %s; finish %s", search,
			      to, name);
	} else {
		script_needs(script, PART_IRQ_NUMBER);
		strbuf_printf(&script->steps, "move_irq %d %s %s", irq->number, name, to);
	}
	strbuf_printf(&script->steps, " # %s\n", format_flow(script->machine, move->count).text);
	script->step_count++;
}

static void add_moves(struct script *script, bool relief, const char *purpose)
{
	size_t before = script->step_count, start = script->steps.len;

	strbuf_printf(&script->steps, "\n# %s\n", purpose);
	vec_for_each(move, &script->plan.placement.moves)
		if (move->relief == relief)
			add_move(script, move);
	if (script->step_count == before)
		strbuf_truncate(&script->steps, start);
}

static void add_sweep(struct script *script)
{
	const struct placement *placement = &script->plan.placement;
	struct strbuf spared __autofree = { 0 };

	if (cpuset_empty(&placement->protect))
		return;
	vec_for_each(irq, &script->machine->irqs) {
		const char *search;

		if (!irq_is_device(irq) || !irq_is_expected(script->report->evidence, irq))
			continue;
		search = lasting_irq_search(script, irq, irq->name);
		/* Better to leave the rest than to move the application's own. */
		if (!search)
			return;
		strbuf_item(&spared, "; ", "%s", search);
	}
	script_needs(script, PART_IRQ_NAME);
	strbuf_printf(&script->steps,
		      "\n# Each boot may put other IRQs on the protected CPUs.\nclear_cpus %s %s",
		      pool_cpu_list(&script->pool, &placement->protect),
		      pool_cpu_list(&script->pool, &placement->housekeeping));
	strbuf_printf(&script->steps, spared.len ? " \"$(%s)\"\n" : "%s\n", strbuf_text(&spared));
	script->step_count++;
}

/* irqbalance moves every IRQ as it restarts, so its ban comes before our moves. */
static bool comes_first(const struct plan_step *step)
{
	return step->changes.len && step->changes.items->kind == SET_IRQBALANCE_BAN;
}

static void add_steps(struct script *script, bool first)
{
	vec_for_each(step, &script->plan.steps) {
		if (comes_first(step) != first || step->fix->effect)
			continue;
		if (!step->fix->command)
			describe_step(&script->advice, step);
		else if (!script->takes_step || !script->takes_step(script, step))
			add_step(script, step);
	}
}

void script_build(struct script *script, const struct report *report)
{
	const struct placement *placement = &script->plan.placement;

	script->report = report;
	script->machine = report->evidence->machine;
	plan_select(&script->plan, report);
	add_steps(script, true);
	add_moves(
		script, false,
		"Clear the protected cores: each busy IRQ goes to the least loaded core of its node.");
	add_moves(script, true, "Relieve the CPU that takes most of the interrupts.");
	add_steps(script, false);
	if (script->lasting)
		add_sweep(script);
	if (placement->left_count) {
		strbuf_putc(&script->advice, '\n');
		comment(&script->advice,
			"%zu IRQs stay on the protected CPUs, as each housekeeping CPU has only about 200 vectors: give the devices fewer queues, or leave the system more CPUs.",
			placement->left_count);
	}
}

void script_free(struct script *script)
{
	plan_free(&script->plan);
	strbuf_free(&script->steps);
	strbuf_free(&script->held);
	strbuf_free(&script->advice);
	strbuf_free(&script->fleeting);
	vec_free(&script->units);
	table_free(&script->irq_searches);
	pool_free(&script->pool);
}
