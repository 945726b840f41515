// SPDX-License-Identifier: GPL-2.0-only
/* A stream's bytes in a file with no name, for a reader that must seek, or read it later. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <corenoise/base/stream.h>

/* On a disk if there is one to write to, since the file may be bigger than memory. */
static int open_scratch(void)
{
	int file = open(getenv("TMPDIR") ?: "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	return file >= 0 ? file : memfd_create("scratch", MFD_CLOEXEC);
}

int stream_to_scratch(struct stream *stream, struct error *err)
{
	int file = open_scratch();
	ssize_t left = 0, written = 0;
	const char *bytes;

	while (file >= 0 && written >= 0 && (left = stream_read(stream, &bytes, err)) > 0)
		for (; left && (written = write(file, bytes, left)) > 0; left -= written)
			bytes += written;
	if (file < 0 || written < 0)
		error_set(err, false,
			  "%s: cannot make a temporary copy: %s; point TMPDIR at more room",
			  stream_name(stream), strerror(errno));
	else if (!left && !lseek(file, 0, SEEK_SET))
		return file;
	if (file >= 0)
		close(file);
	return -1;
}
