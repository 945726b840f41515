// SPDX-License-Identifier: GPL-2.0-only
/* Visiting every name in the evidence. */
#include <corenoise/base/names.h>

#include "redactor.h"

static void redact_who(struct redactor *redactor, struct who *who)
{
	who->comm = redact_comm(redactor, who->comm);
}

static void redact_origin(struct redactor *redactor, struct origin *origin)
{
	redact_who(redactor, &origin->task);
	origin->name = redact_device(redactor, origin->name);
}

static const char *redact_source(struct redactor *redactor, enum source_kind kind, const char *name)
{
	return (kind == SOURCE_THREAD ? redact_comm : redact_device)(redactor, name);
}

static void redact_episode(struct redactor *redactor, struct episode *episode)
{
	redact_who(redactor, &episode->victim);
	for (struct span *span = episode->spans; span < episode->spans + episode->nr_spans;
	     span++) {
		span->name = redact_source(redactor, span->kind, span->name);
		redact_origin(redactor, &span->origin);
	}
}

static void redact_key(struct redactor *redactor, struct cause_key *key)
{
	bool is_task = key->mechanism == BY_KTHREAD || key->mechanism == BY_TASK ||
		       key->mechanism == BY_OWN_THREAD;

	redact_who(redactor, &key->displacer);
	key->subject = (is_task ? redact_comm : redact_device)(redactor, key->subject);
	redact_origin(redactor, &key->origin);
	redact_origin(redactor, &key->submitter);
}

static void redact_measurement(struct redactor *redactor, struct measurement *measurement)
{
	vec_for_each(cause, &measurement->causes) {
		redact_key(redactor, &(*cause)->key);
		redact_who(redactor, &(*cause)->victim);
		array_for_each(episode, (*cause)->worst)
			if (*episode)
				redact_episode(redactor, *episode);
	}
	vec_for_each(core, &measurement->cores) {
		redact_who(redactor, &core->victim);
		vec_for_each(source, &core->sources)
			source->name = redact_source(redactor, source->kind, source->name);
	}
	vec_for_each(wait, &measurement->waits) {
		redact_who(redactor, &wait->worker);
		redact_who(redactor, &wait->blocker);
		redact_origin(redactor, &wait->origin);
		wait->workqueue = redact_device(redactor, wait->workqueue);
	}
	vec_for_each(task, &measurement->tasks)
		redact_who(redactor, &task->who);
}

static void redact_event(struct redactor *redactor, struct event *event)
{
	struct event_task *tasks[2];

	for (int i = event_tasks(event, tasks); i--;)
		copy_text(tasks[i]->comm, COMM_LEN, redact_comm(redactor, tasks[i]->comm));
	switch (event->type) {
	case EVENT_HARD_ENTRY ... EVENT_HARD_EXIT:
		event->hard.name = redact_device(redactor, event->hard.name);
		break;
	case EVENT_WORK_QUEUE ... EVENT_WORK_END:
		event->work.workqueue = redact_device(redactor, event->work.workqueue);
		break;
	case EVENT_THREAD_NOISE:
		event->span.name = redact_comm(redactor, event->span.name);
		break;
	case EVENT_IRQ_NOISE:
		event->span.name = redact_device(redactor, event->span.name);
		break;
	default:
		break;
	}
}

static void redact_log(struct redactor *redactor, struct event_log *log)
{
	vec_for_each(kept, &log->episodes) {
		redact_key(redactor, &kept->cause);
		redact_episode(redactor, kept->episode);
	}
	vec_for_each(event, &log->events)
		redact_event(redactor, event);
}

static void add_expectation(string_vec *expects, const char *kind, const char *name)
{
	*vec_push(expects) = intern(label_printf("%s%s", kind, name).text);
}

/* Whether it will still be part of some IRQ's name. */
static bool names_an_irq(struct redactor *redactor, const char *part)
{
	vec_for_each(irq, &redactor->machine->irqs)
		if (contains(redact_device(redactor, irq->name), part))
			return true;
	return false;
}

/* An IRQ goes by any part of its name, which may be part of some private interfaces' names. */
static void redact_expectation(struct redactor *redactor, string_vec *expects, const char *expect)
{
	size_t before = expects->len;
	const char *name = strchrnul(expect, ':');
	bool is_irq = starts_with(expect, "irq:") && name[1 + strspn(name + 1, "0123456789")];

	if (starts_with(expect, "thread:"))
		add_expectation(expects, "thread:", redact_comm(redactor, name + 1));
	vec_for_each(nic, &redactor->machine->nics)
		if (is_irq && contains(nic->name, name + 1) &&
		    glossary_find(&redactor->devices, nic->name, strlen(nic->name)))
			add_expectation(expects, "irq:", redact_device(redactor, nic->name));
	if (expects->len == before || (is_irq && names_an_irq(redactor, name + 1)))
		*vec_push(expects) = redact_device(redactor, expect);
}

static void redact_focus(struct redactor *redactor, struct focus *focus)
{
	string_vec expects = { 0 };

	vec_for_each(victim, &focus->victims)
		redact_who(redactor, &victim->who);
	vec_for_each(name, &focus->tasks)
		*name = redact_comm(redactor, *name);
	vec_for_each(expect, &focus->expects)
		redact_expectation(redactor, &expects, *expect);
	vec_free(&focus->expects);
	focus->expects = expects;
}

static const char *redact_prose(struct redactor *redactor, struct pool *pool, const char *text)
{
	struct strbuf out = { 0 };

	redact_words(redactor->map, &out, text, &redactor->everything);
	return pool_adopt(pool, strbuf_take(&out));
}

/* A task that came and went is not in /proc, but the analysis knew what it was. */
static void note_users(struct redactor *redactor, const struct measurement *measurement)
{
	vec_for_each(cause, &measurement->causes)
		if ((*cause)->key.mechanism == BY_TASK)
			redactor_note_user(redactor, (*cause)->key.subject);
}

void redact_evidence(struct evidence *evidence, struct alias_map *map, const string_vec *typed)
{
	struct machine *old = evidence->machine;
	struct redactor redactor;
	struct root *before;

	if (evidence->redacted)
		return;
	redactor_init(&redactor, map, old);
	if (evidence->measurement)
		note_users(&redactor, evidence->measurement);
	/* In order of interest, so that the tasks in a report get the low numbers. */
	redact_focus(&redactor, &evidence->focus);
	if (evidence->measurement)
		redact_measurement(&redactor, evidence->measurement);
	if (evidence->events)
		redact_log(&redactor, evidence->events);
	before = redact_root(&redactor, old->before);
	evidence->machine = machine_read(before, redact_root(&redactor, old->after));

	/* Last, when every private name is known. */
	vec_for_each(text, typed)
		if (!glossary_find(&redactor.everything, *text, strlen(*text)))
			redactor_hide(&redactor, ALIAS_FILE, *text, strlen(*text));
	vec_for_each(spot, &evidence->blind_spots)
		spot->text = redact_prose(&redactor, &evidence->pool, spot->text);
	vec_for_each(note, &evidence->notes)
		*note = redact_prose(&redactor, &evidence->pool, *note);
	evidence->redacted = true;
	redactor_free(&redactor);
	machine_free(old);
}
