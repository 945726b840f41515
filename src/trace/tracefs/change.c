// SPDX-License-Identifier: GPL-2.0-only
/* The one place that changes the machine, and the stack of changes that take that back. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "private.h"

/* More than a process of ours has open, beside those that are pending to be closed. */
#define OTHER_FILES 1024

/* A signal handler may walk this, so it changes only while signals are blocked. */
static VEC(struct change) pending;
static bool rehearsing;

sigset_t block_signals(void)
{
	sigset_t all, old;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	return old;
}

static int write_value(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | (*value ? 0 : O_TRUNC));
	int failed, cause;

	if (fd < 0)
		return -1;
	failed = *value && write(fd, value, strlen(value)) < 0;
	cause = errno;
	close(fd);
	errno = cause;
	return -failed;
}

/* An instance is busy for as long as anyone has one of its files open. */
static int remove_directory(const char *path)
{
	for (int tries = 50; rmdir(path); tries--) {
		if (errno != EBUSY || !tries)
			return -1;
		nanosleep(&(struct timespec){ .tv_nsec = 20 * NS_PER_MS }, NULL);
	}
	return 0;
}

/* Safe in a signal handler, which libtracefs's writers, as they allocate, are not. */
static int apply(const struct change *change)
{
	switch (change->kind) {
	case CHANGE_WRITE:
		return write_value(change->path, change->value);
	case CHANGE_MKDIR:
		return mkdir(change->path, 0750);
	case CHANGE_RMDIR:
		return remove_directory(change->path);
	case CHANGE_UNLINK:
		return unlink(change->path);
	default:
		close(change->fd);
		return 0;
	}
}

static void describe(struct strbuf *out, const struct change *change)
{
	static const char *const commands[] = {
		[CHANGE_WRITE] = ": > ", [CHANGE_MKDIR] = "mkdir ", [CHANGE_RMDIR] = "rmdir ",
		[CHANGE_UNLINK] = "rm ", [CHANGE_CLOSE] = "close ",
	};

	if (change->kind == CHANGE_WRITE && *change->value) {
		strbuf_puts(out, "echo ");
		strbuf_add_shell_word(out, change->value);
		strbuf_puts(out, " >> ");
	} else {
		strbuf_puts(out, commands[change->kind]);
	}
	strbuf_add_shell_word(out, change->path ?: "");
}

int change_make(struct tracing *tracing, struct change change)
{
	if (!tracing->script || change.kind == CHANGE_CLOSE)
		return apply(&change);
	rehearsing = true;
	describe(tracing->script, &change);
	strbuf_putc(tracing->script, '\n');
	return 0;
}

int change_or_fail(struct tracing *tracing, struct change change, struct error *err)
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

void change_later(struct change change)
{
	sigset_t old = block_signals();

	*vec_push(&pending) = change;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

void tracing_leave(void)
{
	sigset_t old = block_signals();

	vec_for_each(change, &pending)
		if (change->kind == CHANGE_CLOSE)
			apply(change);
	vec_free(&pending);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

/*
 * While our instance stands it may still run osnoise, and putting that tracer's settings back
 * would start a busy thread on every CPU. They are then left for the next run to restore.
 */
void tracing_abandon(void)
{
	bool spare_shared = false;

	/* The signal may have come while a file of the instance was open, which keeps it busy. */
	for (size_t fd = STDERR_FILENO + 1; fd < pending.len + OTHER_FILES; fd++)
		close(fd);
	while (pending.len && !rehearsing) {
		const struct change *change = &pending.items[--pending.len];

		if (!(change->shared && spare_shared) && apply(change))
			spare_shared |= change->kind == CHANGE_RMDIR;
	}
}

int tracing_undo(struct tracing *tracing, struct error *err)
{
	bool spare_shared = tracing->arming.osnoise && osnoise_other_user(tracing);
	sigset_t old = block_signals();
	int failed = 0;

	while (pending.len) {
		struct change change = pending.items[--pending.len];

		if ((change.shared && spare_shared) || !change_or_fail(tracing, change, err))
			continue;
		spare_shared |= change.kind == CHANGE_RMDIR;
		failed = -1;
	}
	vec_free(&pending);
	rehearsing = false;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return failed;
}
