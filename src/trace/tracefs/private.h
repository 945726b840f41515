/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tracefs_*.c files share. */
#ifndef CORENOISE_TRACE_TRACEFS_PRIVATE_H
#define CORENOISE_TRACE_TRACEFS_PRIVATE_H

#include <signal.h>

#include <corenoise/base/duration.h>
#include <corenoise/trace/tracing.h>

struct tep_handle;

/* The kernel's default size for one CPU's buffer. */
#define DEFAULT_BUFFER_KB 1408

enum change_kind {
	CHANGE_WRITE, /* an empty value truncates the file */
	CHANGE_MKDIR,
	CHANGE_RMDIR,
	CHANGE_UNLINK,
	CHANGE_CLOSE,
};

struct change {
	enum change_kind kind;
	const char *path, *value;
	int fd;
	bool shared; /* it concerns osnoise's settings, which every user of that tracer shares */
};

/* tracefs_change.c: every write goes through change_make(). Both set errno when they fail. */
int change_make(struct tracing *tracing, struct change change);
int change_or_fail(struct tracing *tracing, struct change change, struct error *err);
/* Has tracing_undo() make this change. Its strings must live in the tracing's pool. */
void change_later(struct change change);
/* Returns the mask to restore. For a change whose undoing can be noted only once it is made. */
sigset_t block_signals(void);

/* tracefs_access.c. Paths and contents live in the pool; a content is trimmed, or NULL. */
const char *top_path(struct tracing *tracing, const char *file);
const char *instance_path(struct tracing *tracing, const char *file);
const char *read_file(struct tracing *tracing, struct tracefs_instance *instance, const char *file);
int instance_write(struct tracing *tracing, const char *file, const char *value, struct error *err);
void instance_write_later(struct tracing *tracing, const char *file, const char *value);
#define tracing_note(tracing, ...) \
	(*vec_push(&(tracing)->notes) = pool_printf(&(tracing)->pool, __VA_ARGS__))

/* tracefs_instance.c */
int instance_acquire(struct tracing *tracing, struct error *err);
void instance_names(struct tracing *tracing, string_vec *names);

/* tracefs_buffer.c */
int buffers_prepare(struct tracing *tracing, struct error *err);

/* tracefs_events.c */
int events_arm(struct tracing *tracing, struct error *err);
void events_describe(struct tracing *tracing, struct armed_status *status);
void events_load_formats(struct tracing *tracing, struct tep_handle *tep);

/* tracefs_osnoise.c */
int osnoise_configure(struct tracing *tracing, struct error *err);
int osnoise_start(struct tracing *tracing, struct error *err);
/* The instance, other than ours, that is using osnoise's settings; or NULL. */
const char *osnoise_other_user(struct tracing *tracing);
int osnoise_recover(struct tracing *tracing, struct error *err);

/* tracefs_formats.c */
struct tep_handle *formats_load(struct tracing *tracing, struct error *err);
/* NULL if their addresses are hidden. */
struct symbols *formats_load_symbols(struct tep_handle *tep);

/* tracefs_self.c: sets facts.shifted_states, and returns our tid in the trace, or 0. */
struct reader;
int self_check(struct reader *reader, struct trace_facts *facts);

#endif
