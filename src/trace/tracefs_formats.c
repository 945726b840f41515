// SPDX-License-Identifier: GPL-2.0-only
/* What the decoder must know of the running kernel: page layout, event formats and symbols. */
#include <stdio.h>
#include <unistd.h>

#include <event-parse.h>

#include "tracefs_private.h"

/* Functions only, which is half of kallsyms. Returns how many have their address shown. */
static size_t load_symbols(struct tep_handle *tep)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	size_t count = 0;
	char line[1024];

	if (!file)
		return 0;
	while (fgets(line, sizeof(line), file)) {
		char *rest;
		u64 address = strtoull(line, &rest, 16);

		if (!address || strlen(rest) < 4 || !strchr("tTwW", rest[1]) ||
		    starts_with(rest + 3, "__pfx_"))
			continue;
		rest[3 + strcspn(rest + 3, " \t\n")] = '\0';
		count += !tep_register_function(tep, rest + 3, address, NULL);
	}
	fclose(file);
	/* The first look-up sorts them, which must not hold up the window. */
	if (count)
		tep_find_function(tep, 0);
	return count;
}

struct tep_handle *formats_load(struct tracing *tracing, bool *symbols_hidden, struct error *err)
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
	events_load_formats(tracing, tep);
	if (strings)
		tep_parse_printk_formats(tep, strings);
	*symbols_hidden = !load_symbols(tep);
	return tep;
}
