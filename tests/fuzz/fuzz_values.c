// SPDX-License-Identifier: GPL-2.0-only
/* CPU lists, CPU masks and durations. Whatever is read must survive being written and read again.
 */
#include <corenoise/base/cpuset.h>
#include <corenoise/base/duration.h>

#include "fuzz.h"

static void round_trip(const struct cpuset *set)
{
	struct strbuf list = { 0 }, mask = { 0 };
	struct cpuset again;
	struct error err;

	strbuf_add_cpu_list(&list, set);
	require(!cpuset_parse_list(&again, strbuf_text(&list), NO_CPU, &err));
	require(cpuset_equal(set, &again));
	strbuf_add_cpu_mask(&mask, set);
	require(!cpuset_parse_mask(&again, strbuf_text(&mask), &err));
	require(cpuset_equal(set, &again));
	strbuf_free(&list);
	strbuf_free(&mask);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct cpuset set;
	struct error err;
	u64 ns;

	if (!cpuset_parse_list(&set, text, size % 2 ? NO_CPU : 63, &err))
		round_trip(&set);
	if (!cpuset_parse_mask(&set, text, &err))
		round_trip(&set);
	if (!parse_duration(text, &ns, &err))
		require(format_duration(ns).text[0]);
	free(text);
	return 0;
}
