// SPDX-License-Identifier: GPL-2.0-only
/* Writing a file so that a reader, or a failure, never leaves half of one. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <corenoise/base/file.h>
#include <corenoise/base/text.h>

#define MOST_LINKS 40

bool is_stdout(const char *path)
{
	return !path || streq(path, "-") || streq(path, "/dev/stdout");
}

/* Replacing the file behind a descriptor would cut off whoever holds it open. */
static bool is_stream(const char *path)
{
	struct stat status;

	return streq(path, "/dev/stderr") || starts_with(path, "/dev/fd/") ||
	       starts_with(path, "/proc/self/fd/") ||
	       (!stat(path, &status) && !S_ISREG(status.st_mode));
}

static int cannot_write(const char *path, struct error *err)
{
	return fail(err, "cannot write %s: %s", is_stdout(path) ? "standard output" : path,
		    strerror(errno));
}

static char *directory_of(const char *path)
{
	char *copy __autofree = xstrdup(path);

	return xstrdup(dirname(copy));
}

/* The file to replace, which need not exist: a link stays, and what it points to changes. */
static char *follow_links(const char *path)
{
	char *file = xstrdup(path), target[PATH_MAX];

	for (int links = 0; links < MOST_LINKS; links++) {
		ssize_t len = readlink(file, target, sizeof(target) - 1);
		char *directory __autofree = directory_of(file);

		if (len < 0)
			break;
		target[len] = '\0';
		free(file);
		file = *target == '/' ? xstrdup(target) : xasprintf("%s/%s", directory, target);
	}
	return file;
}

/* Asks the kernel, so that its rules on links in shared directories hold for follow_links(). */
static int may_replace(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno == ENOENT && *path && !ends_with(path, "/") ? 0 : -1;
	if (!S_ISDIR(status.st_mode))
		return access(path, W_OK);
	errno = EISDIR;
	return -1;
}

/* Hidden and without the file's suffix, so that a collector of *.prom passes it by. */
static int open_beside(const char *file, char **temporary)
{
	char *directory __autofree = directory_of(file);

	*temporary = xasprintf("%s/.corenoise-XXXXXX", directory);
	return mkostemp(*temporary, O_CLOEXEC);
}

int check_writable(const char *path, struct error *err)
{
	char *file __autofree = NULL, *temporary __autofree = NULL;
	int fd;

	if (is_stdout(path))
		return 0;
	if (may_replace(path))
		return cannot_write(path, err);
	if (is_stream(path))
		return 0;
	file = follow_links(path);
	fd = open_beside(file, &temporary);
	if (fd < 0)
		return cannot_write(path, err);
	close(fd);
	unlink(temporary);
	return 0;
}

static int write_all(int fd, const char *bytes, size_t len)
{
	while (len) {
		ssize_t written = write(fd, bytes, len);

		if (written >= 0) {
			bytes += written;
			len -= written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			return -1;
		}
	}
	return 0;
}

static int write_stream(const char *path, const void *bytes, size_t len, struct error *err)
{
	int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
	int failed = fd < 0 || write_all(fd, bytes, len) ? cannot_write(path, err) : 0;

	if (fd >= 0)
		close(fd);
	return failed;
}

/* A file that its owner made private stays so. */
static mode_t final_mode(const char *file, mode_t mode)
{
	mode_t mask = umask(0077);
	struct stat old;

	umask(mask);
	return mode & (stat(file, &old) ? ~mask : old.st_mode);
}

static int replace(const char *path, const void *bytes, size_t len, mode_t mode, struct error *err)
{
	char *file __autofree = follow_links(path), *temporary __autofree = NULL;
	int fd = open_beside(file, &temporary), failed = 0;

	if (fd < 0)
		return cannot_write(path, err);
	/* Some file systems have no modes; the file is then no less private than was asked. */
	fchmod(fd, final_mode(file, mode));
	if (write_all(fd, bytes, len) || fsync(fd) || rename(temporary, file)) {
		failed = cannot_write(path, err);
		unlink(temporary);
	}
	close(fd);
	return failed;
}

int write_file(const char *path, const void *bytes, size_t len, mode_t mode, struct error *err)
{
	if (is_stdout(path))
		return write_all(STDOUT_FILENO, bytes, len) ? cannot_write(path, err) : 0;
	if (may_replace(path))
		return cannot_write(path, err);
	if (is_stream(path))
		return write_stream(path, bytes, len, err);
	return replace(path, bytes, len, mode, err);
}
