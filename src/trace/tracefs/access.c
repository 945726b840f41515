// SPDX-License-Identifier: GPL-2.0-only
/* Finding tracefs, saying why it cannot be used, and reading its files. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include <event-parse.h>

#include "compat.h"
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

/* tracefs_instances_walk() would mount tracefs, and looks nowhere else. */
void instance_names(struct tracing *tracing, string_vec *names)
{
	DIR *directory = opendir(top_path(tracing, "instances"));
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory)))
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			*vec_push(names) = pool_strdup(&tracing->pool, entry->d_name);
	closedir(directory);
}

static bool uses_osnoise(struct tracing *tracing, const char *file)
{
	const char *tracer = read_file(tracing, tracing->top, file);

	return streq(tracer, "osnoise") || streq(tracer, "timerlat");
}

const char *osnoise_other_user(struct tracing *tracing)
{
	const char *user = uses_osnoise(tracing, "current_tracer") ? tracing->directory : NULL;
	string_vec names __autofree = { 0 };

	instance_names(tracing, &names);
	vec_for_each_ptr(name, &names) {
		const char *instance = pool_printf(&tracing->pool, "instances/%s", name);
		const char *directory = top_path(tracing, instance);

		if (!streq(directory, tracing->instance_directory) &&
		    uses_osnoise(tracing,
				 pool_printf(&tracing->pool, "%s/current_tracer", instance)))
			user = directory;
	}
	return user;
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
	tracing->directory = tracefs_tracing_dir();
	if (!tracing->directory)
		return fail_to_measure(
			err,
			"tracefs is not mounted, and mounting it failed (%s); on the "
			"host, or in a privileged container, run: " MOUNT_COMMAND,
			strerror(errno));
	add_note(tracing, "Mounted tracefs at %s, and left it there.", tracing->directory);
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
	vec_free(&tracing->kprobes);
	pool_free(&tracing->pool);
	*tracing = (struct tracing){ 0 };
}
