// SPDX-License-Identifier: GPL-2.0-only
/*
 * Our instances. A run holds an flock() on the directory of the one it uses, so a private
 * instance that nobody holds was left by a run that was killed, in whichever PID namespace.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <tracefs.h>

#include "private.h"

#define PRIVATE_PREFIX "corenoise-"
#define NAMES_TRIED 100

static const char *directory_of(struct tracing *tracing, const char *name)
{
	return pool_printf(&tracing->pool, "%s/instances/%s", tracing->directory, name);
}

static struct tracefs_change directory_change(struct tracing *tracing,
					      enum tracefs_change_kind kind, const char *name)
{
	return (struct tracefs_change){ kind, .name = pool_strdup(&tracing->pool, name),
					.path = directory_of(tracing, name) };
}

/* Returns the descriptor that holds the lock, or -1. */
static int lock(const char *directory)
{
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB)) {
		close(fd);
		return -1;
	}
	return fd;
}

static bool is_held(const char *directory)
{
	int fd = lock(directory);

	return fd < 0 || close(fd);
}

/* Waits a little, as a mere look at the status holds the lock for an instant. */
static int lock_lasting(const char *directory, struct error *err)
{
	for (int tries = 0; tries < 10; tries++) {
		int fd = lock(directory);

		if (fd >= 0)
			return fd;
		usleep(10000);
	}
	return fail_to_measure(err, "another corenoise is using the armed instance; "
				    "try again when it has finished");
}

static bool is_private(const char *name)
{
	u64 number;

	return starts_with(name, PRIVATE_PREFIX) &&
	       parse_u64(name + strlen(PRIVATE_PREFIX), &number);
}

/* Removing an instance disables its events and stops its tracer. */
static int remove_locked(struct tracing *tracing, const char *name, int fd, struct error *err)
{
	int failed = change_or_fail(tracing, directory_change(tracing, CHANGE_RMDIR, name), err);

	tracing->patched = true;
	close(fd);
	return failed;
}

int tracing_sweep(struct tracing *tracing, struct error *err)
{
	string_vec names __autofree = { 0 };
	int failed = 0;

	instance_names(tracing, &names);
	vec_for_each_ptr(name, &names) {
		const char *directory = directory_of(tracing, name);
		int fd = is_private(name) ? lock(directory) : -1;

		if (fd < 0)
			continue;
		if (remove_locked(tracing, name, fd, err))
			failed = -1;
		else
			add_note(tracing, "Removed %s, left by a run that was killed.", directory);
	}
	kprobes_sweep(tracing);
	return failed ?: osnoise_recover(tracing, err);
}

static int attach(struct tracing *tracing, const char *name, struct error *err)
{
	tracing->instance_directory = directory_of(tracing, name);
	tracing->instance = tracing->script && !tracing->reused
				    ? tracing->top
				    : tracefs_instance_alloc(tracing->directory, name);
	if (!tracing->instance)
		return fail_to_measure(err, "cannot open %s", tracing->instance_directory);
	return 0;
}

static int explain_mkdir(const struct tracing *tracing, struct error *err)
{
	if (errno == EROFS)
		return fail_to_measure(err, "tracefs is read-only; run: mount -o remount,rw %s",
				       tracing->directory);
	if (errno == EACCES || errno == EPERM)
		return fail_to_measure(err, "this user may not create a trace instance; "
					    "run corenoise with sudo, on the host");
	return fail_to_measure(err, "cannot create a trace instance in %s: %s", tracing->directory,
			       strerror(errno));
}

/* Returns 1 if the name is taken, or if another run's sweep came before the lock. */
static int create_and_lock(struct tracing *tracing, const char *name, struct error *err)
{
	const char *directory = directory_of(tracing, name);

	if (change_make(tracing, directory_change(tracing, CHANGE_MKDIR, name)))
		return errno == EEXIST ? 1 : explain_mkdir(tracing, err);
	if (!tracing->script) {
		int fd = lock(directory);

		if (fd < 0)
			return 1;
		change_later((struct tracefs_change){ CHANGE_CLOSE, .fd = fd });
		if (access(directory, F_OK))
			return 1;
	}
	change_later(directory_change(tracing, CHANGE_RMDIR, name));
	return attach(tracing, name, err);
}

static int create(struct tracing *tracing, const char *name, struct error *err)
{
	sigset_t old = block_signals();
	int result = create_and_lock(tracing, name, err);

	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return result;
}

static int reuse(struct tracing *tracing, struct error *err)
{
	const char *directory = directory_of(tracing, ARMED_INSTANCE);
	int fd = lock_lasting(directory, err);

	if (fd < 0)
		return -1;
	change_later((struct tracefs_change){ CHANGE_CLOSE, .fd = fd });
	if (access(directory, W_OK))
		return explain_mkdir(tracing, err);
	tracing->reused = true;
	return attach(tracing, ARMED_INSTANCE, err);
}

bool tracing_is_armed(struct tracing *tracing)
{
	return !access(directory_of(tracing, ARMED_INSTANCE), F_OK);
}

int instance_acquire(struct tracing *tracing, struct error *err)
{
	int result = 1;

	if (tracing_is_armed(tracing) && !tracing->arming.osnoise)
		return reuse(tracing, err);
	if (tracing->arming.lasting) {
		result = create(tracing, ARMED_INSTANCE, err);
		return result > 0 ? reuse(tracing, err) : result;
	}
	for (int i = 0; i < NAMES_TRIED && result > 0; i++)
		result = create(tracing, label_printf(PRIVATE_PREFIX "%d", getpid() + i).text, err);
	return result > 0 ? fail_to_measure(err, "found no free name for a trace instance")
			  : result;
}

void tracing_status(struct tracing *tracing, struct armed_status *status)
{
	string_vec names __autofree = { 0 };

	*status = (struct armed_status){ 0 };
	instance_names(tracing, &names);
	vec_for_each_ptr(name, &names)
		status->leftovers += is_private(name) && !is_held(directory_of(tracing, name));
	if (!tracing_is_armed(tracing) ||
	    (!tracing->instance && attach(tracing, ARMED_INSTANCE, NULL)))
		return;
	status->armed = true;
	status->in_use = is_held(tracing->instance_directory);
	status->buffer_kb = strtoull(
		read_file(tracing, tracing->instance, "buffer_total_size_kb") ?: "", NULL, 10);
	events_describe(tracing, status);
}

int tracing_disarm(struct tracing *tracing, struct error *err)
{
	int fd;

	if (!tracing_is_armed(tracing))
		return 0;
	fd = lock_lasting(directory_of(tracing, ARMED_INSTANCE), err);
	return fd < 0 || remove_locked(tracing, ARMED_INSTANCE, fd, err) ? -1 : 1;
}
