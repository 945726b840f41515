// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/table.h>
#include <corenoise/machine/pattern.h>

size_t pattern_match(const char *pattern, const char *text, regmatch_t groups[PATTERN_GROUPS])
{
	static struct table compiled;
	regex_t *regex = table_get(&compiled, (uintptr_t)pattern);

	if (!regex) {
		regex = xmalloc(sizeof(*regex));
		/* For a literal that is right, this fails only for lack of memory. */
		if (regcomp(regex, pattern, REG_EXTENDED) || regex->re_nsub >= PATTERN_GROUPS)
			abort();
		table_put(&compiled, (uintptr_t)pattern, regex);
	}
	return regexec(regex, text, PATTERN_GROUPS, groups, 0) ? 0 : regex->re_nsub + 1;
}
