// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include <corenoise/base/duration.h>
#include <corenoise/base/names.h>

#include "scan.h"

static int hex_digit(char c)
{
	if (is_digit(c))
		return c - '0';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

const char *scan_hex(const char *at, u64 *value)
{
	const char *start = at = scan_text(at, "0x") ?: at;
	u64 sum = 0;

	for (; at && hex_digit(*at) >= 0; at++)
		sum = sum << 4 | hex_digit(*at);
	*value = sum;
	return at == start ? NULL : at;
}

const char *scan_time(const char *at, u64 *ns)
{
	u64 unit = NS_PER_SEC;

	at = scan_number(at, ns);
	if (!at || *at != '.')
		return at;
	*ns *= NS_PER_SEC;
	for (at++; is_digit(*at); at++)
		*ns += (*at - '0') * (unit /= 10);
	return at;
}

const char *scan_function(const char *at, const char **name)
{
	const char *end;
	bool hex = true;

	*name = NULL;
	if (!at)
		return NULL;
	/* A ppc64 entry point starts with a dot; any later one starts .isra.0 or the like. */
	for (end = at += *at == '.'; isalnum((u8)*end) || *end == '_'; end++)
		hex = hex && hex_digit(*end) >= 0;
	if (end > at && !is_digit(*at) && !(hex && end - at >= SHORTEST_ADDRESS))
		*name = intern_len(at, end - at);
	return end;
}

void set_comm(struct event_task *task, const char *comm, size_t len)
{
	memset(task->comm, 0, COMM_LEN);
	if (len && !scan_text(comm, "<...>"))
		memcpy(task->comm, comm, MIN(len, (size_t)COMM_LEN - 1));
}
