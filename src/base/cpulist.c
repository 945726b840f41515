// SPDX-License-Identifier: GPL-2.0-only
/* CPU sets as text: the kernel's lists and hex masks. */
#include <ctype.h>
#include <strings.h>

#include <corenoise/base/cpuset.h>

#define SPACE " \t\r\n"

struct region {
	int first, last;
	int used, group; /* in every run of "group" CPUs, the lowest "used" */
};

static bool skip(const char **at, char c)
{
	if (**at != c)
		return false;
	(*at)++;
	return true;
}

static bool take_number(const char **at, int last_cpu, int *number)
{
	if (last_cpu != NO_CPU && skip(at, 'N')) {
		*number = last_cpu;
		return true;
	}
	if (!isdigit((u8) * *at))
		return false;
	for (*number = 0; isdigit((u8) * *at); (*at)++)
		*number = MIN(*number * 10 + **at - '0', MAX_CPUS * 1000);
	return true;
}

static bool take_region(const char **at, int last_cpu, struct region *region)
{
	*region = (struct region){ .last = last_cpu, .used = 1, .group = 1 };
	if (last_cpu != NO_CPU && !strncasecmp(*at, "all", 3)) {
		*at += 3;
	} else {
		if (!take_number(at, last_cpu, &region->first))
			return false;
		if (!skip(at, '-')) {
			region->last = region->first;
			return true;
		}
		if (!take_number(at, last_cpu, &region->last))
			return false;
	}
	return !skip(at, ':') || (take_number(at, last_cpu, &region->used) && skip(at, '/') &&
				  take_number(at, last_cpu, &region->group));
}

int cpuset_parse_list(struct cpuset *set, const char *text, int last_cpu, struct error *err)
{
	const char *at = text + strspn(text, SPACE);
	struct region region;

	*set = (struct cpuset){ 0 };
	if (starts_with(at, "(null)"))
		return 0;
	while (*(at += strspn(at, SPACE ","))) {
		if (!take_region(&at, last_cpu, &region) || (*at && !strchr(SPACE ",", *at)))
			return fail(err, "'%s' is not a CPU list; write it like 3 or 2-5,8", text);
		if (region.last >= MAX_CPUS)
			return fail(err, "'%s' goes past CPU %d, the highest there can be", text,
				    MAX_CPUS - 1);
		if (region.first > region.last)
			return fail(err, "'%s' has a range that runs backwards", text);
		if (!region.group || region.used > region.group)
			return fail(err, "'%s' uses more CPUs of a group than the group has", text);
		for (int cpu = region.first; cpu <= region.last; cpu++)
			if ((cpu - region.first) % region.group < region.used)
				cpuset_add(set, cpu);
	}
	return 0;
}

int cpuset_parse_mask(struct cpuset *set, const char *text, struct error *err)
{
	const char *start = text + strspn(text, SPACE);
	size_t len;
	int bit = 0;

	*set = (struct cpuset){ 0 };
	start += starts_with(start, "0x") ? 2 : 0;
	len = strspn(start, "0123456789abcdefABCDEF,");
	if (!len || start[len + strspn(start + len, SPACE)])
		return fail(err, "'%s' is not a hex CPU mask", text);
	while (len--) {
		u64 digit =
			isdigit((u8)start[len]) ? start[len] - '0' : (start[len] | 0x20) - 'a' + 10;

		if (start[len] == ',') {
			bit = (bit + 31) / 32 * 32;
			continue;
		}
		if (bit < MAX_CPUS)
			set->words[bit / 64] |= digit << bit % 64;
		else if (digit)
			return fail(err, "the mask goes past CPU %d", MAX_CPUS - 1);
		bit = MIN(bit + 4, MAX_CPUS);
	}
	return 0;
}

void strbuf_add_cpu_list(struct strbuf *buf, const struct cpuset *set)
{
	const char *comma = "";

	for_each_cpu(cpu, set) {
		strbuf_printf(buf, "%s%d", comma, cpu);
		comma = ",";
		if (!cpuset_has(set, cpu + 1))
			continue;
		while (cpuset_has(set, cpu + 1))
			cpu++;
		strbuf_printf(buf, "-%d", cpu);
	}
}

static int run_length(const struct cpuset *set, int first)
{
	int cpu = first;

	while (cpuset_has(set, cpu))
		cpu++;
	return cpu - first;
}

/* The run of CPUs that starts here, and all like it that follow at even steps. */
static struct region region_at(const struct cpuset *set, int first)
{
	int used = run_length(set, first), start = first;
	int next = cpuset_next(set, first + used - 1);
	struct region region = { first, .used = used, .group = next - first };

	while (next != NO_CPU && next == start + region.group && run_length(set, next) == used) {
		start = next;
		next = cpuset_next(set, start + used - 1);
	}
	region.last = start + used - 1;
	return region;
}

void strbuf_add_strided_cpu_list(struct strbuf *buf, const struct cpuset *set)
{
	const char *comma = "";

	for_each_cpu(cpu, set) {
		struct region region = region_at(set, cpu);

		/* Two runs are shorter as they are. */
		if (region.last - cpu < 2 * region.group)
			region.last = cpu + region.used - 1;
		strbuf_printf(buf, "%s%d", comma, cpu);
		if (region.last > cpu)
			strbuf_printf(buf, "-%d", region.last);
		if (region.last >= cpu + region.used)
			strbuf_printf(buf, ":%d/%d", region.used, region.group);
		comma = ",";
		cpu = region.last;
	}
}

void strbuf_add_cpu_mask(struct strbuf *buf, const struct cpuset *set)
{
	int top = MAX(cpuset_last(set), 0) / 32;

	for (int group = top; group >= 0; group--)
		strbuf_printf(buf, group == top ? "%x" : ",%08x",
			      (u32)(set->words[group / 2] >> group % 2 * 32));
}

const char *pool_cpu_list(struct pool *pool, const struct cpuset *set)
{
	struct strbuf list = { 0 };

	strbuf_add_cpu_list(&list, set);
	return pool_take(pool, &list);
}

struct label format_cpu_list(const struct cpuset *set)
{
	const size_t longest = 48;
	struct strbuf list __autofree = { 0 };
	struct label label;

	strbuf_add_cpu_list(&list, set);
	if (list.len > longest) {
		strbuf_truncate(&list, (char *)memrchr(list.text, ',', longest / 2) - list.text);
		strbuf_printf(&list, ",...,%d (%d in all)", cpuset_last(set), cpuset_count(set));
	}
	label = label_printf("%s", strbuf_text(&list));
	return label;
}

struct label format_cpus(const struct cpuset *set)
{
	if (cpuset_empty(set))
		return label_printf("no CPU");
	return label_printf("CPU%s %s", plural(cpuset_count(set)), format_cpu_list(set).text);
}
