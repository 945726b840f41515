/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of this folder share. */
#ifndef CORENOISE_TRACE_TRACEFS_PRIVATE_H
#define CORENOISE_TRACE_TRACEFS_PRIVATE_H

#include <signal.h>

#include <corenoise/base/duration.h>
#include <corenoise/trace/tracing.h>

struct tep_handle;

#ifdef __x86_64__
#define IS_X86 true
#else
#define IS_X86 false
#endif

/* The kernel's default size for one CPU's buffer. */
#define DEFAULT_BUFFER_KB 1408

enum tracefs_change_kind {
	CHANGE_WRITE, /* an empty value truncates the file */
	CHANGE_TRACING_ON,
	CHANGE_OPTION,
	CHANGE_MKDIR, /* of an instance */
	CHANGE_RMDIR,
	CHANGE_UNLINK,
	CHANGE_CLOSE,
};

struct tracefs_change {
	enum tracefs_change_kind kind;
	/* libtracefs goes by these: a file of the instance, or else the name of an instance. */
	struct tracefs_instance *instance;
	const char *name;
	const char *path; /* the same place, for a dry run, an error and the signal handler */
	const char *value;
	int fd;
	bool shared;   /* it concerns osnoise's settings, which every user of that tracer shares */
	bool may_fail; /* as an undo: another run may be using the kprobe, or have removed it */
};

/* change.c: every write goes through change_make(). Both set errno when they fail. */
int change_make(struct tracing *tracing, struct tracefs_change change);
int change_or_fail(struct tracing *tracing, struct tracefs_change change, struct error *err);
/* Has tracing_undo() make this change. Its strings must live in the tracing's pool. */
void change_later(struct tracefs_change change);
/* Returns the mask to restore. For a change whose undoing can be noted only once it is made. */
sigset_t block_signals(void);
/* To a file of our instance. */
struct tracefs_change instance_change(struct tracing *tracing, enum tracefs_change_kind kind,
				      const char *file, const char *value);
int instance_write(struct tracing *tracing, const char *file, const char *value, struct error *err);
void instance_write_later(struct tracing *tracing, const char *file, const char *value);

/* access.c. Paths and contents live in the pool; a content is trimmed, or NULL. */
const char *top_path(struct tracing *tracing, const char *file);
const char *instance_path(struct tracing *tracing, const char *file);
const char *read_file(struct tracing *tracing, struct tracefs_instance *instance, const char *file);
void instance_names(struct tracing *tracing, string_vec *names);
/* The instance, other than ours, that is using osnoise's settings; or NULL. */
const char *osnoise_other_user(struct tracing *tracing);

/* instance.c */
int instance_acquire(struct tracing *tracing, struct error *err);

/* buffer.c */
int buffers_prepare(struct tracing *tracing, struct error *err);

/* events.c */
bool has_event(struct tracefs_instance *instance, const char *system, const char *name);
bool event_is_armed(struct tracing *tracing, const char *system, const char *name);
int events_arm(struct tracing *tracing, struct error *err);
void events_describe(struct tracing *tracing, struct armed_status *status);
void events_load_formats(struct tracing *tracing, struct tep_handle *tep);

/* kprobes.c */
void kprobes_define(struct tracing *tracing);
void kprobes_sweep(struct tracing *tracing);

/* stacks.c */
void stacks_arm(struct tracing *tracing);

/* osnoise.c */
int osnoise_configure(struct tracing *tracing, struct error *err);
int osnoise_start(struct tracing *tracing, struct error *err);
int osnoise_recover(struct tracing *tracing, struct error *err);

/* formats.c */
struct tep_handle *formats_load(struct tracing *tracing, struct error *err);
bool formats_have_symbols(void);
/* NULL if their addresses are hidden. */
struct symbols *formats_load_symbols(struct tep_handle *tep);

/* self.c: sets facts.shifted_states, and returns our tid in the trace, or 0. */
struct reader;
int self_check(void (*drain)(struct reader *, const struct event_sink *), struct reader *reader,
	       struct trace_facts *facts);

#endif
