// SPDX-License-Identifier: GPL-2.0-only
/*
 * The one place that changes the machine, and the stack of changes that take that back.
 *
 * Events, triggers, the clock, buffers and the tracer are set by tracefs_instance_file_append().
 * tracefs_event_enable() takes regular expressions, and lists directories on each call.
 * tracefs_tracer_set() and tracefs_instance_set_buffer_size() are not in 1.2.5, and the latter's
 * first version wrote the word "val" in place of one CPU's size.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include <tracefs.h>

#include "private.h"

/* More than a process of ours has open, beside those that are pending to be closed. */
#define OTHER_FILES 1024
#define RMDIR_RETRIES 50

/* A signal handler may walk this, so it changes only while signals are blocked. */
static VEC(struct tracefs_change) pending;
static bool dry_run;

sigset_t block_signals(void)
{
	sigset_t all, old;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	return old;
}

/* An instance is busy for as long as anyone has one of its files open. */
static bool wait_if_busy(int *tries)
{
	if (errno != EBUSY || ++*tries > RMDIR_RETRIES)
		return false;
	nanosleep(&(struct timespec){ .tv_nsec = 20 * NS_PER_MS }, NULL);
	return true;
}

/* libtracefs adopts an instance that exists. */
static int create_instance(const char *name)
{
	struct tracefs_instance *instance = tracefs_instance_create(name);
	bool is_new = tracefs_instance_is_new(instance);

	if (!instance)
		return -1;
	tracefs_instance_free(instance);
	errno = EEXIST;
	return is_new ? 0 : -1;
}

static int destroy_instance(const char *directory, const char *name)
{
	struct tracefs_instance *instance = tracefs_instance_alloc(directory, name);
	int tries = 0, failed, cause;

	if (!instance)
		return -1;
	while ((failed = tracefs_instance_destroy(instance)) && wait_if_busy(&tries))
		;
	cause = errno;
	tracefs_instance_free(instance);
	errno = cause;
	return failed;
}

/* Negative if it fails. */
static int apply(const struct tracing *tracing, const struct tracefs_change *change)
{
	struct tracefs_instance *instance = change->instance;
	bool on = streq(change->value, "1");

	switch (change->kind) {
	case CHANGE_WRITE:
		return *change->value
			       ? tracefs_instance_file_append(instance, change->name, change->value)
			       : tracefs_instance_file_clear(instance, change->name);
	case CHANGE_TRACING_ON:
		return on ? tracefs_trace_on(instance) : tracefs_trace_off(instance);
	case CHANGE_OPTION:
		return (on ? tracefs_option_enable : tracefs_option_disable)(
			instance, tracefs_option_id(basename(change->name)));
	case CHANGE_MKDIR:
		return create_instance(change->name);
	case CHANGE_RMDIR:
		return destroy_instance(tracing->directory, change->name);
	case CHANGE_UNLINK:
		return unlink(change->path);
	default:
		close(change->fd);
		return 0;
	}
}

/* libtracefs allocates memory, which a signal handler may not. False if an instance remains. */
static bool apply_in_handler(const struct tracefs_change *change)
{
	int tries = 0, fd;

	if (change->kind == CHANGE_RMDIR) {
		while (rmdir(change->path))
			if (!wait_if_busy(&tries))
				return false;
	} else if (change->kind == CHANGE_UNLINK) {
		unlink(change->path);
	} else if (change->value) {
		fd = open(change->path, O_WRONLY | (*change->value ? 0 : O_TRUNC));
		if (*change->value)
			(void)!write(fd, change->value, strlen(change->value));
		close(fd);
	}
	return true;
}

static void describe(struct strbuf *out, const struct tracefs_change *change)
{
	static const char *const commands[] = {
		[CHANGE_WRITE] = ": > ", [CHANGE_MKDIR] = "mkdir ", [CHANGE_RMDIR] = "rmdir ",
		[CHANGE_UNLINK] = "rm ", [CHANGE_CLOSE] = "close ",
	};

	if (change->value && *change->value) {
		strbuf_puts(out, "echo ");
		strbuf_add_shell_word(out, change->value);
		strbuf_puts(out, " >> ");
	} else {
		strbuf_puts(out, commands[change->kind]);
	}
	strbuf_add_shell_word(out, change->path ?: "");
}

int change_make(struct tracing *tracing, struct tracefs_change change)
{
	if (!tracing->script || change.kind == CHANGE_CLOSE)
		return apply(tracing, &change) < 0 ? -1 : 0;
	dry_run = true;
	describe(tracing->script, &change);
	strbuf_putc(tracing->script, '\n');
	return 0;
}

int change_or_fail(struct tracing *tracing, struct tracefs_change change, struct error *err)
{
	struct strbuf command = { 0 };
	int cause;

	if (!change_make(tracing, change))
		return 0;
	cause = errno;
	describe(&command, &change);
	error_set(err, true, "%s: %s", command.text, strerror(cause));
	strbuf_free(&command);
	errno = cause;
	return -1;
}

void change_later(struct tracefs_change change)
{
	sigset_t old = block_signals();

	*vec_push(&pending) = change;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

struct tracefs_change instance_change(struct tracing *tracing, enum tracefs_change_kind kind,
				      const char *file, const char *value)
{
	return (struct tracefs_change){ kind, tracing->instance, file, instance_path(tracing, file),
					.value = value };
}

int instance_write(struct tracing *tracing, const char *file, const char *value, struct error *err)
{
	return change_or_fail(tracing, instance_change(tracing, CHANGE_WRITE, file, value), err);
}

void instance_write_later(struct tracing *tracing, const char *file, const char *value)
{
	change_later(instance_change(tracing, CHANGE_WRITE, file, value));
}

void tracing_leave(void)
{
	sigset_t old = block_signals();

	vec_for_each(change, &pending)
		if (change->kind == CHANGE_CLOSE)
			close(change->fd);
	vec_free(&pending);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

/*
 * While our instance stands it may still run osnoise, and putting that tracer's settings back
 * would start a busy thread on every CPU. They are then left for the next run to restore.
 */
void tracing_undo_from_signal(void)
{
	bool spare_shared = false;

	/* The signal may have come while a file of the instance was open, which keeps it busy. */
	for (size_t fd = STDERR_FILENO + 1; fd < pending.len + OTHER_FILES; fd++)
		close(fd);
	while (pending.len && !dry_run) {
		const struct tracefs_change *change = &pending.items[--pending.len];

		if (!(change->shared && spare_shared))
			spare_shared |= !apply_in_handler(change);
	}
}

int tracing_undo(struct tracing *tracing, struct error *err)
{
	bool spare_shared = tracing->arming.osnoise && osnoise_other_user(tracing);
	sigset_t old = block_signals();
	int failed = 0;

	while (pending.len) {
		struct tracefs_change change = pending.items[--pending.len];

		if (change.shared && spare_shared)
			continue;
		if (change.may_fail) {
			change_make(tracing, change);
			continue;
		}
		if (!change_or_fail(tracing, change, err))
			continue;
		spare_shared |= change.kind == CHANGE_RMDIR;
		failed = -1;
	}
	vec_free(&pending);
	dry_run = false;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return failed;
}
