// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a paste that say which host the next table is from. */
#include <corenoise/machine/paste.h>
#include <corenoise/machine/pattern.h>

#define HOST "([A-Za-z0-9][-A-Za-z0-9_.]*)"
#define LONGEST_HOST_LINE 256

/* The first that matches decides, and its last group is the host. */
static const struct host_line {
	const char *sign, *pattern; /* the sign spares most lines the pattern; NULL for a prompt */
} host_lines[] = {
	/* clang-format off */
	{ .sign = " | ", "^" HOST " \\| [A-Z]+" },			/* ansible */
	{ .sign = ": [", "^[a-z]+: \\[" HOST "]" },			/* ansible-playbook */
	{ .sign = "[SUCCESS] ", "\\[SUCCESS] ([^ ]*@)?" HOST },		/* pssh */
	{ .sign = "ssh ", "(^|[$#%] )ssh (-[bcEFiJlop] *[^ ]+ |-[^ ]+ )*([^ ]*@)?" HOST },
	{ .sign = "Every ", "^Every .* " HOST ": [A-Z][a-z][a-z] " },	/* watch */
	{ .sign = NULL, "^[^@]*@" HOST "[ :][^$#]*[$#] " },		/* a prompt */
	{ .sign = NULL, "^" HOST ":[~/][^ ]* # " },			/* ...on SUSE */
	{ .sign = "Linux ", "^Linux " HOST " [0-9]+\\.[0-9]+[^ ]* #" },	/* uname -a */
	/* clang-format on */
};

/* A prompt gives only the first part of a name, but an address is nothing without the rest. */
struct label host_short_name(const char *name, size_t len)
{
	bool is_address = strspn(name, "0123456789.") >= len;

	return label_printf("%.*s", (int)(is_address ? len : MIN(len, strcspn(name, "."))), name);
}

/* A prompt counts only where its command prints evidence. */
static bool asks_for_evidence(const char *line)
{
	static const char *const commands[] = { "/proc/", "cyclictest", "rtla ",
						"oslat",  "sysjitter",	"hwlatdetect" };

	array_for_each(command, commands)
		if (contains(line, *command))
			return true;
	return false;
}

void host_read(struct label *host, const char *line)
{
	regmatch_t groups[PATTERN_GROUPS];

	if (strnlen(line, LONGEST_HOST_LINE) == LONGEST_HOST_LINE)
		return;
	array_for_each(known, host_lines) {
		bool has_sign = known->sign ? contains(line, known->sign) : asks_for_evidence(line);
		size_t count = has_sign ? pattern_match(known->pattern, line, groups) : 0;
		const regmatch_t *last;

		if (!count)
			continue;
		last = &groups[count - 1];
		*host = host_short_name(line + last->rm_so, last->rm_eo - last->rm_so);
		return;
	}
}
