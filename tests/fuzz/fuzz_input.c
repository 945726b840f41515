// SPDX-License-Identifier: GPL-2.0-only
/*
 * Files of any kind, as corenoise report and diff are given them. The input is tried whole, and
 * as several files with form feeds between them.
 */
#include <sys/mman.h>
#include <unistd.h>

#include <corenoise/compare/diff.h>
#include <corenoise/input/input.h>

#include "fuzz_report.h"

#define MAX_FILES 3

static const struct input_config config = { .recording.max_events = 4096 };

/* Returns the path of a file that holds these bytes until the next call with this index. */
static const char *make_file(int index, const u8 *bytes, size_t len)
{
	static struct label paths[MAX_FILES];
	static int fds[MAX_FILES];

	if (!fds[index]) {
		fds[index] = memfd_create("input", 0);
		paths[index] = label_printf("/proc/self/fd/%d", fds[index]);
	}
	require(!ftruncate(fds[index], len) && pwrite(fds[index], bytes, len, 0) == (ssize_t)len);
	return paths[index].text;
}

static void try_whole(const u8 *data, size_t size)
{
	struct evidence evidence;
	struct error err = { 0 };
	struct run *run;

	evidence_init(&evidence);
	if (input_load_comparable(&config, make_file(0, data, size), &evidence, &run, &err))
		require(*err.text && !run);
	else if (!run)
		report_in_some_format(&evidence, size);
	run_free(run);
	evidence_free(&evidence);
}

static void try_in_parts(const u8 *data, size_t size)
{
	const u8 *end = data + size, *cut;
	struct evidence evidence;
	struct error err = { 0 };
	string_vec paths = { 0 };
	const char *path;

	do {
		cut = paths.len + 1 < MAX_FILES ? memchr(data, '\f', end - data) : NULL;
		path = make_file(paths.len, data, (cut ?: end) - data);
		*vec_push(&paths) = path;
		data = cut ? cut + 1 : end;
	} while (cut);
	evidence_init(&evidence);
	if (input_load(&config, &paths, &evidence, &err))
		require(*err.text);
	else
		report_in_some_format(&evidence, size);
	evidence_free(&evidence);
	vec_free(&paths);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	try_whole(data, size);
	try_in_parts(data, size);
	return 0;
}
