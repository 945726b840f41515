// SPDX-License-Identifier: GPL-2.0-only
/* Finding tracefs, saying why it cannot be used, and naming its files. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <event-parse.h>
#include <tracefs.h>

#include "private.h"

#define USUAL_DIRECTORY "/sys/kernel/tracing"
#define MOUNT_COMMAND "mount -t tracefs tracefs " USUAL_DIRECTORY

const char *top_path(struct tracing *tracing, const char *file)
{
	return pool_printf(&tracing->pool, "%s/%s", tracing->directory, file);
}

const char *instance_path(struct tracing *tracing, const char *file)
{
	return pool_printf(&tracing->pool, "%s/%s", tracing->instance_directory, file);
}

const char *read_file(struct tracing *tracing, struct tracefs_instance *instance, const char *file)
{
	char *text = tracefs_instance_file_read(instance, file, NULL);

	return text ? trim(pool_adopt(&tracing->pool, text)) : NULL;
}

static struct change instance_change(struct tracing *tracing, const char *file, const char *value)
{
	return (struct change){ .path = instance_path(tracing, file), .value = value };
}

int instance_write(struct tracing *tracing, const char *file, const char *value, struct error *err)
{
	return change_or_fail(tracing, instance_change(tracing, file, value), err);
}

void instance_write_later(struct tracing *tracing, const char *file, const char *value)
{
	change_later(instance_change(tracing, file, value));
}

/* Unlike libtracefs's other ways to the path, this one mounts nothing. */
static const char *mounted_directory(void)
{
	static const char *directory;

	if (!directory)
		tracefs_tracing_dir_is_mounted(false, &directory);
	return directory;
}

bool tracing_is_mounted(void)
{
	return mounted_directory();
}

static bool locked_down(void)
{
	FILE *file = fopen("/sys/kernel/security/lockdown", "re");
	char line[128];
	bool locked;

	if (!file)
		return false;
	locked = fgets(line, sizeof(line), file) && contains(line, "[confidentiality]");
	fclose(file);
	return locked;
}

static int refuse_lockdown(struct error *err)
{
	return fail_to_measure(err, "kernel lockdown forbids tracing, even to root; "
				    "boot with lockdown=integrity to allow it");
}

static int refuse_user(struct error *err)
{
	return fail_to_measure(err, "tracing needs root; run corenoise with sudo");
}

static int mount_tracefs(struct tracing *tracing, struct error *err)
{
	if (geteuid())
		return refuse_user(err);
	if (tracing->script) {
		strbuf_puts(tracing->script, MOUNT_COMMAND "\n");
		return fail_to_measure(err,
				       "what follows depends on tracefs, which is not mounted");
	}
	if (tracefs_tracing_dir_is_mounted(true, &tracing->directory) < 0 || !tracing->directory)
		return fail_to_measure(
			err,
			"tracefs is not mounted, and mounting it failed (%s); on the "
			"host, or in a privileged container, run: " MOUNT_COMMAND,
			strerror(errno));
	pool_adopt(&tracing->pool, (char *)tracing->directory);
	tracing_note(tracing, "Mounted tracefs at %s, and left it there.", tracing->directory);
	return 0;
}

static int check_access(struct tracing *tracing, struct error *err)
{
	int fd = open(top_path(tracing, "tracing_on"), O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		return close(fd);
	if (geteuid())
		return refuse_user(err);
	/* Lockdown refuses the files if it came after boot, and otherwise leaves them out. */
	if (errno == EPERM || (errno == ENOENT && !access(tracing->directory, F_OK)))
		return refuse_lockdown(err);
	return fail_to_measure(err, "%s: %s; run as root on the host", tracing->directory,
			       strerror(errno));
}

int tracing_open(struct tracing *tracing, const char *directory, struct strbuf *script,
		 struct error *err)
{
	*tracing = (struct tracing){ .directory = directory, .script = script };
	tracefs_set_loglevel(TEP_LOG_NONE);
	tep_set_loglevel(TEP_LOG_NONE);
	if (!directory) {
		if (locked_down())
			return refuse_lockdown(err);
		tracing->directory = mounted_directory();
	}
	if ((!tracing->directory && mount_tracefs(tracing, err)) || check_access(tracing, err))
		return -1;
	tracing->top = tracefs_instance_alloc(tracing->directory, NULL);
	return tracing->top ? 0 : fail_to_measure(err, "cannot open %s", tracing->directory);
}

void tracing_close(struct tracing *tracing)
{
	if (tracing->instance != tracing->top)
		tracefs_instance_free(tracing->instance);
	tracefs_instance_free(tracing->top);
	vec_free(&tracing->notes);
	pool_free(&tracing->pool);
	*tracing = (struct tracing){ 0 };
}
