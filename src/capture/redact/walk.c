// SPDX-License-Identifier: GPL-2.0-only
/* Visiting every name in the focus, the measurement and the event log. */
#include <corenoise/trace/event_types.h>

#include "redactor.h"

/* A label that the analysis made up, which is left alone. */
#define NAME_LABEL NR_NAME_KINDS

struct walk {
	name_visitor *visit;
	void *context;
};

static void visit_irq(const struct walk *walk, enum name_kind kind, const char **name, int irq)
{
	if (*name && kind != NAME_LABEL)
		*name = walk->visit(walk->context, (struct name){ kind, *name, irq }) ?: *name;
}

static void visit(const struct walk *walk, enum name_kind kind, const char **name)
{
	visit_irq(walk, kind, name, -1);
}

static enum name_kind kind_of_source(enum source_kind kind)
{
	switch (kind) {
	case SOURCE_THREAD:
		return NAME_COMM;
	case SOURCE_IRQ:
		return NAME_HANDLER;
	case SOURCE_WAIT:
	case SOURCE_OVERHEAD:
	case SOURCE_HARDWARE:
	case SOURCE_UNKNOWN:
		return NAME_LABEL;
	default:
		return NAME_FUNCTION;
	}
}

static enum name_kind kind_of_subject(const struct cause_key *key)
{
	const char *comm = key->displacer.comm;

	switch (key->mechanism) {
	case BY_KTHREAD:
	case BY_TASK:
	case BY_OWN_THREAD:
	case BY_STOP:
	case BY_BLOCK:
	case BY_SYSCALL:
	case BY_FAULT:
		return NAME_COMM;
	case BY_DEVICE_IRQ:
		return key->name && comm && strlen(comm) == COMM_CHARS && ends_with(comm, key->name)
			       ? NAME_CUT_HANDLER
			       : NAME_HANDLER;
	case BY_KWORKER:
	case BY_WAKEUP:
	case BY_QUOTA:
		return NAME_DEVICE;
	case BY_TICK:
		return NAME_LABEL;
	default:
		return NAME_FUNCTION;
	}
}

static void walk_origin(const struct walk *walk, struct origin *origin)
{
	visit(walk, NAME_COMM, &origin->task.comm);
	visit(walk, NAME_COMM, &origin->starter.comm);
	visit(walk, NAME_STACK, &origin->earlier);
	visit_irq(walk, origin->kind == ORIGIN_IRQ ? NAME_HANDLER : NAME_FUNCTION, &origin->name,
		  origin->irq);
}

static void walk_episode(const struct walk *walk, struct episode *episode)
{
	visit(walk, NAME_COMM, &episode->victim.comm);
	for (struct span *span = episode->spans; span < episode->spans + episode->nr_spans;
	     span++) {
		visit_irq(walk, kind_of_source(span->kind), &span->name, span->irq);
		visit(walk, NAME_FUNCTION, &span->function);
		walk_origin(walk, &span->origin);
	}
}

static void walk_key(const struct walk *walk, struct cause_key *key)
{
	visit_irq(walk, kind_of_subject(key), &key->name, key->irq);
	visit(walk, NAME_COMM, &key->displacer.comm);
	/* One of wait_names is corenoise's own word. */
	if (!cause_wait(key))
		visit(walk, NAME_FUNCTION, &key->function);
	walk_origin(walk, &key->origin);
	walk_origin(walk, &key->submitter);
}

static void walk_measurement(const struct walk *walk, struct measurement *measurement)
{
	vec_for_each_ptr(cause, &measurement->causes) {
		walk_key(walk, &cause->key);
		visit(walk, NAME_COMM, &cause->victim.comm);
		visit(walk, NAME_COMM, &cause->irq_mover.comm);
		visit(walk, NAME_COMM, &cause->parent.comm);
		visit(walk, NAME_STACK, &cause->stack);
		array_for_each(episode, cause->worst)
			if (*episode)
				walk_episode(walk, *episode);
	}
	vec_for_each(core, &measurement->cores) {
		visit(walk, NAME_COMM, &core->victim.comm);
		vec_for_each(source, &core->sources)
			visit_irq(walk, kind_of_source(source->kind), &source->name, source->irq);
	}
	vec_for_each(wait, &measurement->waits) {
		visit(walk, NAME_COMM, &wait->worker.comm);
		visit(walk, NAME_COMM, &wait->blocker.comm);
		walk_origin(walk, &wait->origin);
		visit(walk, NAME_FUNCTION, &wait->function);
		visit(walk, NAME_DEVICE, &wait->workqueue);
	}
	vec_for_each(task, &measurement->tasks)
		visit(walk, NAME_COMM, &task->who.comm);
}

/* What is left of "name-12" must not read as "name-1". */
static void cut_without_splitting_number(char *text, size_t len)
{
	if (strlen(text) <= len)
		return;
	while (len && isdigit((u8)text[len]) && isdigit((u8)text[len - 1]))
		len--;
	text[len] = '\0';
}

static void walk_event_task(const struct walk *walk, struct event_task *task)
{
	const char *comm = task->comm;
	char text[COMM_LEN + 1];

	visit(walk, NAME_COMM, &comm);
	if (comm == task->comm)
		return;
	copy_text(text, sizeof(text), comm);
	cut_without_splitting_number(text, COMM_CHARS);
	memset(task->comm, 0, COMM_LEN);
	copy_text(task->comm, COMM_LEN, text);
}

static void walk_event_name(const struct walk *walk, struct event *event,
			    const struct event_member *member)
{
	static const enum name_kind kinds[] = {
		[HOLDS_FUNCTION] = NAME_FUNCTION,
		[HOLDS_HANDLER] = NAME_HANDLER,
		[HOLDS_DEVICE] = NAME_DEVICE,
		[HOLDS_STACK] = NAME_STACK,
	};
	const s32 *irq = member->irq_offset ? event_member_at(event, member->irq_offset) : NULL;

	visit_irq(walk, kinds[member->holds], event_member_at(event, member->offset),
		  irq ? *irq : -1);
}

static void walk_event(const struct walk *walk, struct event *event)
{
	event_clear_undescribed(event, &event_maps()[event->type]);
	vec_for_each(member, &event_types[event->type].members)
		if (member->holds == HOLDS_COMM)
			walk_event_task(walk, event_member_task(event, member));
	walk_event_task(walk, &event->task);
	vec_for_each(member, &event_types[event->type].members)
		if (holds_name(member))
			walk_event_name(walk, event, member);
}

/* In order of interest, so that the tasks in a report get the low numbers. */
void walk_names(struct evidence *evidence, name_visitor *visitor, void *context)
{
	const struct walk walk = { visitor, context };

	vec_for_each(victim, &evidence->focus.victims)
		visit(&walk, NAME_COMM, &victim->who.comm);
	vec_for_each(name, &evidence->focus.tasks)
		visit(&walk, NAME_COMM, name);
	if (evidence->measurement)
		walk_measurement(&walk, evidence->measurement);
	vec_for_each(statement, &evidence->statements) {
		walk_key(&walk, &statement->key);
		visit(&walk, NAME_COMM, &statement->victim.comm);
		visit(&walk, NAME_STACK, &statement->stack);
	}
	if (!evidence->events)
		return;
	vec_for_each(kept, &evidence->events->episodes) {
		walk_key(&walk, &kept->cause);
		walk_episode(&walk, kept->episode);
	}
	vec_for_each(event, &evidence->events->events)
		walk_event(&walk, event);
}
