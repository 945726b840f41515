// SPDX-License-Identifier: GPL-2.0-only
/* Splitting the boot line as the kernel's next_arg() does, to read it and to scrub it. */
#include <ctype.h>

#include "read.h"

bool boot_next_word(const char **line, struct boot_word *word)
{
	const char *start = *line + strspn(*line, " \t\r\n"), *end, *equals;
	bool quoted = false;
	size_t len = 0;

	for (end = start; *end && (quoted || !isspace((u8)*end)); end++)
		quoted ^= *end == '"';
	*line = end;
	/* What follows -- belongs to init. */
	if (end == start || (end - start == 2 && starts_with(start, "--")))
		return false;
	equals = memchr(start, '=', end - start);
	for (const char *at = start; at < (equals ?: end) && !isspace((u8)*at); at++)
		if (*at != '"' && len < sizeof(word->name) - 1)
			word->name[len++] = *at == '-' ? '_' : *at;
	word->name[len] = '\0';
	word->value = equals ? equals + 1 + (equals[1] == '"') : NULL;
	word->value_len = 0;
	while (equals && word->value + word->value_len < end && word->value[word->value_len] != '"')
		word->value_len++;
	return true;
}
