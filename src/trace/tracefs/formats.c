// SPDX-License-Identifier: GPL-2.0-only
/* What the decoder must know of the running kernel: page layout, event formats and symbols. */
#include <stdio.h>
#include <unistd.h>

#include <event-parse.h>

#include <corenoise/trace/symbols.h>

#include "private.h"

/* The symbols of per-CPU data come first, and start at 0 even when none is hidden. */
bool formats_have_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char *line __autofree = NULL;
	bool found = false;
	size_t size;

	if (!file)
		return false;
	while (!found && getline(&line, &size, file) > 0)
		found = contains(line, " T ");
	fclose(file);
	return found && strtoull(line, NULL, 16);
}

struct symbols *formats_load_symbols(struct tep_handle *tep)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	struct symbols *symbols = NULL;
	char *text = NULL;
	size_t size;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) > 0)
		symbols = symbols_load(tep, text);
	free(text);
	fclose(file);
	return symbols;
}

struct tep_handle *formats_load(struct tracing *tracing, struct error *err)
{
	const char *header = read_file(tracing, tracing->top, "events/header_page");
	const char *subbuffer_kb = read_file(tracing, tracing->instance, "buffer_subbuf_size_kb");
	const char *strings = read_file(tracing, tracing->top, "printk_formats");
	struct tep_handle *tep = header ? tep_alloc() : NULL;

	if (!tep) {
		error_set(err, true, "cannot read %s", top_path(tracing, "events/header_page"));
		return NULL;
	}
	tep_set_file_bigendian(tep, tep_is_bigendian());
	tep_parse_header_page(tep, (char *)header, strlen(header), sizeof(long));
	tep_set_long_size(tep, tep_get_header_page_size(tep));
	tep_set_page_size(tep,
			  subbuffer_kb ? strtol(subbuffer_kb, NULL, 10) * 1024 : getpagesize());
	tep_set_cpus(tep, MAX(sysconf(_SC_NPROCESSORS_CONF), 1));
	events_load_formats(tracing, tep);
	if (strings)
		tep_parse_printk_formats(tep, strings);
	return tep;
}
