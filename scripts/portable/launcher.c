// SPDX-License-Identifier: GPL-2.0-only
/*
 * The portable archive's "corenoise". It is static, and runs the program with the archive's own
 * loader and libraries. It sets no variable, so COMMAND and the load get the machine's own.
 */
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OWN_WORDS 4
#define EXIT_USAGE 2

static char *in_archive(const char *top, const char *name)
{
	char *path;

	if (asprintf(&path, "%s/%s", top, name) < 0)
		abort();
	return path;
}

int main(int argc, char **argv)
{
	char *self = realpath("/proc/self/exe", NULL) ?: realpath(argv[0], NULL);
	const char *top = self ? dirname(self) : ".";
	char **words = calloc(OWN_WORDS + argc, sizeof(*words));

	if (!words)
		abort();
	/* The loader has the program's name, since the process takes its own from that file. */
	words[0] = in_archive(top, "lib/corenoise");
	words[1] = "--library-path";
	words[2] = in_archive(top, "lib");
	words[3] = in_archive(top, "lib/program");
	for (int i = 1; i < argc; i++)
		words[OWN_WORDS + i - 1] = argv[i];
	execv(words[0], words);
	fprintf(stderr, "corenoise: cannot run %s: %s; keep the archive's files together\n",
		words[0], strerror(errno));
	_exit(EXIT_USAGE);
}
