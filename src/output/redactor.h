/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of redaction share. */
#ifndef CORENOISE_OUTPUT_REDACTOR_H
#define CORENOISE_OUTPUT_REDACTOR_H

#include <corenoise/base/table.h>
#include <corenoise/output/redact.h>

enum alias_kind {
	ALIAS_HOST,
	ALIAS_TASK,
	ALIAS_CGROUP,
	ALIAS_NET, /* an interface that someone named, or that is named after its address */
	ALIAS_ADDRESS,
	ALIAS_ID, /* a serial number, a UUID, a word of the boot line */
	ALIAS_FILE,
	NR_ALIAS_KINDS
};

/* "task-12". It lives as long as the map. */
const char *alias_for(struct alias_map *map, enum alias_kind kind, const char *name, size_t len);

/* Private words to look for in other text, and what to put in their place. */
struct glossary {
	struct table aliases; /* by the word's hash */
	size_t longest;
};

struct redactor {
	struct alias_map *map;
	const struct machine *machine;	       /* as it was */
	struct table kernel_comms, user_comms; /* by the name's hash */
	struct glossary hosts, devices, everything;
	struct table tasks_done, devices_done; /* by the name's hash */
};

void redactor_init(struct redactor *redactor, struct alias_map *map, const struct machine *machine);
void redactor_free(struct redactor *redactor);
/* Says that this is a user's task, whatever its name suggests. */
void redactor_note_user(struct redactor *redactor, const char *comm);
/* alias_for(), which also notes the name as one to look for in prose. */
const char *redactor_hide(struct redactor *redactor, enum alias_kind kind, const char *name,
			  size_t len);

/* These two give interned names, and NULL for NULL. */
const char *redact_comm(struct redactor *redactor, const char *comm);
/* The kernel's own names stay, but may have an interface or an address in them. */
const char *redact_device(struct redactor *redactor, const char *name);

void glossary_add(struct glossary *glossary, const char *word, size_t len, const char *alias);
const char *glossary_find(const struct glossary *glossary, const char *word, size_t len);
/* Adds the text, less its addresses if there is a map, and less the words of any glossary. */
void redact_words(struct alias_map *map, struct strbuf *out, const char *text,
		  const struct glossary *glossary);

/* A copy of what the root remembers, without its private names; NULL for NULL. */
struct root *redact_root(struct redactor *redactor, struct root *root);

#endif
