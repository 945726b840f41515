/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of redaction share. */
#ifndef CORENOISE_CAPTURE_REDACT_REDACTOR_H
#define CORENOISE_CAPTURE_REDACT_REDACTOR_H

#include <corenoise/capture/redact.h>
#include <corenoise/machine/units.h>

#include "vocabulary.h"

/* The most of a task's name that a trace holds. */
#define COMM_CHARS ((size_t)COMM_LEN - 1)

enum alias_kind {
	ALIAS_HOST,
	ALIAS_TASK,
	ALIAS_CGROUP,
	ALIAS_NET, /* an interface that someone named, or that is named after its address */
	ALIAS_ADDRESS,
	ALIAS_ID, /* a serial number, a UUID, a word of the boot line */
	ALIAS_FILE,
	ALIAS_NAME, /* any other part of a name that the kernel shows but did not choose */
	ALIAS_FUNCTION,
	ALIAS_CGROUP_ID, /* a container's or a pod's */
	NR_ALIAS_KINDS
};

/* "task-12". It lives as long as the map. */
const char *alias_for(struct alias_map *map, enum alias_kind kind, const char *name, size_t len);

/* Private words to look for in other text, and what to put in their place. */
struct alias_index {
	struct table aliases; /* by the word's hash */
	size_t longest;
};

enum name_kind {
	NAME_COMM,
	NAME_HANDLER,
	NAME_CUT_HANDLER, /* what the name of an IRQ's thread had room for */
	NAME_DEVICE,	  /* also a workqueue, a driver or an idle state */
	NAME_FUNCTION,
	NAME_STACK,
	NR_NAME_KINDS
};

struct name {
	enum name_kind kind;
	const char *text;
	int irq; /* a handler's, or -1 */
};

typedef VEC(struct name) name_vec;

struct redactor {
	struct alias_map *map;
	const struct machine *machine; /* as it was */
	struct pool *pool;	       /* the evidence's */
	bool keeps_names;	       /* the evidence holds aliases already */
	struct vocabulary vocabulary;
	name_vec names; /* each that the evidence holds, once */
	const struct rename *renames;
	struct alias_index hosts, devices, everything;
	/* These are by a name's hash. */
	struct table kernel_comms, user_comms;
	struct table cut_comms;	  /* the redacted form of each cut name whose whole is known */
	struct table cut_aliases; /* the alias of the private name that begins so */
	struct table done[NR_NAME_KINDS];
};

/* walk.c: visits each name outside the machine, and replaces it unless given NULL. */
typedef const char *name_visitor(void *context, struct name name);
void walk_names(struct evidence *evidence, name_visitor *visit, void *context);

/* learn.c: what is known of the names before any is replaced. */
void redactor_init(struct redactor *redactor, struct alias_map *map, struct evidence *evidence);
void redactor_free(struct redactor *redactor);

/* names.c */
u64 comm_key(const char *comm);
bool is_kernel_comm(const struct redactor *redactor, const char *comm);
/* alias_for(), which also notes the name as one to look for in prose. */
const char *redactor_hide(struct redactor *redactor, enum alias_kind kind, const char *name,
			  size_t len);
/* The result is interned. */
const char *redact_name(struct redactor *redactor, enum name_kind kind, const char *name);

/* split.c: these add a name with an alias for each run of words that is not the kernel's. */
void add_words(struct redactor *redactor, struct strbuf *out, const char *name, unsigned int kinds);
/* For a name that may have lost its end. */
void add_cut_words(struct redactor *redactor, struct strbuf *out, const char *name);
/* Only as far as a trace would show of a thread with this name. */
void add_comm_words(struct redactor *redactor, struct strbuf *out, const char *name);
/* How much of a function's name comes before the first word that is not the kernel's. */
size_t known_length(const struct redactor *redactor, const char *name, size_t len);
void add_function(struct redactor *redactor, struct strbuf *out, const char *name, size_t len);
/* alias_for(), which also notes the name as one that a thread's name may cut short. */
const char *hide_part(struct redactor *redactor, enum alias_kind kind, const char *name,
		      size_t len);

/* words.c */
void alias_index_add(struct alias_index *index, const char *word, size_t len, const char *alias);
const char *alias_index_find(const struct alias_index *index, const char *word, size_t len);
/* The alias and the length of the longest entry that starts here, or NULL. */
const char *alias_index_match(const struct alias_index *index, const char *at, size_t *len);
/* The length of the address or UUID that starts here, or 0. */
size_t match_address(const char *at, enum alias_kind *kind);
/* Adds the text, less its addresses if there is a map, and less the words of any index. */
void redact_words(struct alias_map *map, struct strbuf *out, const char *text,
		  const struct alias_index *index);

/* paths.c */
void redact_path(struct redactor *redactor, struct strbuf *out, const char *path);
void redact_link_target(struct redactor *redactor, struct strbuf *out, const char *path);
void redact_cgroups(struct redactor *redactor, struct strbuf *out, const char *at, const char *end);

/* files.c: a copy of what the root remembers, without its private names; NULL for NULL. */
struct root *redact_root(struct redactor *redactor, struct root *root);

/* requests.c: call it when every other name has been replaced. */
void redact_expectations(struct redactor *redactor, string_vec *expects);

#endif
