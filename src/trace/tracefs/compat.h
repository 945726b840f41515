/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls of libtracefs 1.6 that are used here, for Ubuntu 22.04's and RHEL 9's. */
#ifndef CORENOISE_TRACE_TRACEFS_COMPAT_H
#define CORENOISE_TRACE_TRACEFS_COMPAT_H

#include <tracefs.h>

#ifndef HAVE_LIBTRACEFS_1_6
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <corenoise/base/util.h>

struct tracefs_cpu {
	int fd, size;
};

static inline struct tracefs_cpu *compat_cpu_alloc(int fd, int size)
{
	struct tracefs_cpu *cpu = xmalloc(sizeof(*cpu));

	*cpu = (struct tracefs_cpu){ fd, size };
	return cpu;
}

/* tracefs_tracing_dir() mounts it if need be. */
static inline const char *compat_mounted_dir(void)
{
	struct statfs fs;

	if (statfs("/sys/kernel/tracing", &fs) || fs.f_type != TRACEFS_MAGIC)
		return NULL;
	return tracefs_tracing_dir();
}

#define tracefs_cpu_alloc_fd(fd, size, nonblock) compat_cpu_alloc(fd, size)
#define tracefs_cpu_read(cpu, buffer, nonblock) read((cpu)->fd, buffer, (cpu)->size)
#define tracefs_cpu_free_fd(cpu) free(cpu)
#define tracefs_tracing_dir_is_mounted(mount, path) (*(path) = compat_mounted_dir())
#endif

#endif
