// SPDX-License-Identifier: GPL-2.0-only
/* Redacting each part of the evidence in turn. */
#include <corenoise/base/names.h>

#include "redactor.h"

static const char *replace(void *redactor, struct name name)
{
	return redact_name(redactor, name.kind, name.text);
}

/* Evidence that is redacted already may have just been given these. */
static void redact_works(struct redactor *redactor, string_vec *works)
{
	vec_for_each(work, works) {
		struct strbuf text __autofree = { 0 };

		if (table_get(&redactor->done[NAME_FUNCTION], hash_text(*work))) {
			*work = redact_name(redactor, NAME_FUNCTION, *work);
			continue;
		}
		add_function(redactor, &text, *work, strlen(*work));
		*work = intern(strbuf_text(&text));
	}
}

static const char *redact_prose(struct redactor *redactor, const char *text)
{
	struct strbuf out = { 0 };

	redact_words(redactor->map, &out, text, &redactor->everything);
	return pool_take(redactor->pool, &out);
}

const struct rename *redact_evidence(struct evidence *evidence, struct alias_map *map,
				     const string_vec *typed)
{
	struct machine *old = evidence->machine;
	struct redactor redactor;

	redactor_init(&redactor, map, evidence);
	vec_for_each(name, &redactor.names)
		redact_name(&redactor, name->kind, name->text);
	if (!evidence->redacted) {
		struct root *before = redact_root(&redactor, old->before);

		evidence->machine = machine_read(before, redact_root(&redactor, old->after));
		walk_names(evidence, replace, &redactor);
	}
	redact_works(&redactor, &evidence->focus.works);
	redact_expectations(&redactor, &evidence->focus.expects);

	/* Last, when every private name is known. */
	vec_for_each(text, typed)
		if (!alias_index_find(&redactor.everything, *text, strlen(*text)))
			redactor_hide(&redactor, ALIAS_FILE, *text, strlen(*text));
	vec_for_each(spot, &evidence->blind_spots)
		spot->text = redact_prose(&redactor, spot->text);
	vec_for_each(note, &evidence->notes)
		*note = redact_prose(&redactor, *note);
	evidence->redacted = true;
	redactor_free(&redactor);
	if (old != evidence->machine)
		machine_free(old);
	return redactor.renames;
}
