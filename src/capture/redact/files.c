// SPDX-License-Identifier: GPL-2.0-only
/* Rewriting the files of /proc and /sys, so that they still fit together. */
#include <corenoise/machine/tunables.h>

#include "redactor.h"

#define VERSION_START "Linux version "

/* The names on a boot line that say nothing of its owner. Their values are judged when read. */
static const char public_boot_words[] =
	"@(BOOT_IMAGE|root|rootflags|rootfstype|rootwait|init|initrd|rdinit|ro|rw|quiet|splash|"
	"rhgb|debug|single|panic|resume|crashkernel|ip|ostree|threadirqs|rcu_nocb_poll|nohlt|nopti|nosmt|"
	"noht|nosoftlockup|nowatchdog|nokaslr|nomodeset|noapic|notsc|nomce|noirqdebug|nopcid|"
	"nospectre_v[12]|nospec_store_bypass_disable|rcu_nocbs|skew_tick|biosdevname|net.ifnames|"
	"rd.@(lvm.lv|luks.uuid|md.uuid))";

/* Boot parameters whose value is the name of a driver or a device. */
static const char naming_boot_words[] = "@(clocksource|console|cpu@(freq|idle).*governor)";

static const char kernel_swap_devices[] =
	"/dev/@(@([hsv]d|xvd)[a-z]?([a-z])*([0-9])|@(nvme|md|dm-|zram)[0-9]*([0-9np]))";

struct rewriter {
	struct redactor *redactor;
	struct root *copy;
};

typedef void rewrite_fn(struct redactor *redactor, struct strbuf *out, const char *text);

static void add_comm(struct redactor *redactor, struct strbuf *out, const char *text,
		     const char *start, const char *end)
{
	char *comm __autofree = xstrndup(start, end - start);

	strbuf_printf(out, "%.*s%s%s", (int)(start - text), text,
		      redact_name(redactor, NAME_COMM, comm), end);
}

static void rewrite_stat(struct redactor *redactor, struct strbuf *out, const char *text)
{
	const char *open = strchr(text, '('), *close = strrchr(text, ')');

	if (open && close > open)
		add_comm(redactor, out, text, open + 1, close);
}

static void rewrite_status(struct redactor *redactor, struct strbuf *out, const char *line)
{
	const char *name = strstr(line, "Name:");

	if (!name) {
		strbuf_puts(out, line);
		return;
	}
	name += strlen("Name:");
	name += strspn(name, " \t");
	add_comm(redactor, out, line, name, strchrnul(name, '\n'));
}

/* ID:CONTROLLERS:PATH. A named hierarchy other than systemd's is of no use, and private. */
static void rewrite_cgroup(struct redactor *redactor, struct strbuf *out, const char *line)
{
	const char *path = strchr(line, '/'), *end = strchrnul(line, '\n');

	if (!path || (memmem(line, path - line, "name=", strlen("name=")) &&
		      !matches_len("+([0-9]):name=systemd:", line, path - line)))
		return;
	strbuf_add(out, line, path - line);
	redact_cgroups(redactor, out, path, end);
	strbuf_puts(out, end);
}

static void add_part(struct redactor *redactor, struct strbuf *out, const char *text, size_t len,
		     unsigned int kinds)
{
	char *part __autofree = xstrndup(text, len);

	add_words(redactor, out, part, kinds);
}

static void rewrite_boot_line(struct redactor *redactor, struct strbuf *out, const char *text)
{
	for (const char *word = text; *(word += strspn(word, " \n"));) {
		size_t len = strcspn(word, " \n"), name_len = strcspn(word, "= \n");
		bool has_public_value =
			name_len < len && !starts_with(word + name_len, "=(removed)");

		strbuf_separate(out, " ");
		if (has_public_value || matches_len(public_boot_words, word, name_len))
			strbuf_add(out, word, name_len);
		else
			strbuf_puts(out, alias_for(redactor->map, ALIAS_ID, word, name_len));
		if (has_public_value && matches_len(naming_boot_words, word, name_len))
			add_part(redactor, out, word + name_len, len - name_len, NAME_WORDS);
		else
			strbuf_add(out, word + name_len, len - name_len);
		word += len;
	}
	strbuf_putc(out, '\n');
}

/* The diagnosis compares the numbers at the start, so they stay whatever is joined to them. */
static void rewrite_release(struct redactor *redactor, struct strbuf *out, const char *text)
{
	size_t numbers = strspn(text, "0123456789.");

	strbuf_add(out, text, numbers);
	add_words(redactor, out, text + numbers, WORDS_RELEASE);
}

/* "Linux version RELEASE (BUILDER) (COMPILER) #1 SMP DATE". Owners build compilers too. */
static void rewrite_version(struct redactor *redactor, struct strbuf *out, const char *text)
{
	const char *release = text + (starts_with(text, VERSION_START) ? strlen(VERSION_START) : 0);
	const char *open = strchrnul(release, '(');
	const char *close = memrchr(open, ')', strcspn(open, "#"));
	char *part __autofree =
		xstrndup(release, close ? (size_t)(open - release) : strlen(release));

	strbuf_add(out, text, release - text);
	rewrite_release(redactor, out, part);
	if (!close)
		return;
	strbuf_printf(out, "(%s", alias_for(redactor->map, ALIAS_ID, open + 1, close - open - 1));
	add_words(redactor, out, close, WORDS_RELEASE);
}

static void rewrite_names(struct redactor *redactor, struct strbuf *out, const char *text)
{
	add_words(redactor, out, text, NAME_WORDS);
}

/* A finding's key may hold this one. */
static void rewrite_name(struct redactor *redactor, struct strbuf *out, const char *text)
{
	char *name __autofree = xstrndup(text, strcspn(text, "\n"));

	strbuf_printf(out, "%s\n", redact_name(redactor, NAME_DEVICE, name));
}

static void rewrite_host(struct redactor *redactor, struct strbuf *out, const char *text)
{
	strbuf_printf(out, "%s\n", redactor_hide(redactor, ALIAS_HOST, text, strcspn(text, "\n")));
}

static void rewrite_id(struct redactor *redactor, struct strbuf *out, const char *text)
{
	strbuf_printf(out, "%s\n", redactor_hide(redactor, ALIAS_ID, text, strcspn(text, "\n")));
}

/* Volumes are often named after their host. */
static void rewrite_swap(struct redactor *redactor, struct strbuf *out, const char *line)
{
	size_t len = strcspn(line, " \t\n");

	if (*line != '/' || matches_len(kernel_swap_devices, line, len))
		strbuf_puts(out, line);
	else
		strbuf_printf(out, "/%s%s", redactor_hide(redactor, ALIAS_FILE, line, len),
			      line + len);
}

/* A pasted table may hold lines of any other kind, and remarks after a row. */
static void rewrite_counters(struct redactor *redactor, struct strbuf *out, const char *line)
{
	const char *label = line + strspn(line, " \t"), *colon = strchr(label, ':'), *names;
	size_t label_len = colon ? colon - label : 0;
	bool is_numbered = label_len && strspn(label, "0123456789") == label_len;

	if (!colon) {
		add_words(redactor, out, line, NAME_WORDS | WORDS_ROW);
		return;
	}
	strbuf_add(out, line, label - line);
	if (matches_len("@([A-Z][A-Z][A-Z]|VPMI)", label, label_len))
		strbuf_add(out, label, label_len);
	else
		add_part(redactor, out, label, label_len, NAME_WORDS | WORDS_ROW);
	names = colon + 1 + strspn(colon + 1, " \t0123456789");
	/* A name may begin with a digit. */
	while (*names && !strchr("\r\n", *names) && !strchr(" \t:", names[-1]))
		names--;
	strbuf_add(out, colon, names - colon);
	add_words(redactor, out, names, is_numbered ? NAME_WORDS : NAME_WORDS | WORDS_ROW);
}

static void rewrite_setting(struct redactor *redactor __unused, struct strbuf *out,
			    const char *line)
{
	strbuf_printf(out, "%.*s\n", (int)strcspn(line, "#\n"), line);
}

static void keep(struct redactor *redactor __unused, struct strbuf *out, const char *text)
{
	strbuf_puts(out, text);
}

static void rewrite_addresses(struct redactor *redactor, struct strbuf *out, const char *text)
{
	redact_words(redactor->map, out, text, NULL);
}

struct file_rule {
	const char *path;
	rewrite_fn *rewrite;
	bool by_line;
};

/* For the settings whose content is more than numbers and the kernel's own words. */
static const struct file_rule content_rules[NR_CONTENTS] = {
	[CONTENT_NAME] = { .rewrite = rewrite_name },
	[CONTENT_NAMES] = { .rewrite = rewrite_names },
	[CONTENT_BOOT_LINE] = { .rewrite = rewrite_boot_line },
	[CONTENT_SWAPS] = { .rewrite = rewrite_swap, .by_line = true },
	[CONTENT_KERNEL_BANNER] = { .rewrite = rewrite_version },
};

/* For any other file. The first match decides. */
static const struct file_rule path_rules[] = {
	{ "/proc/[0-9]*/stat", rewrite_stat, false },
	{ "/proc/[0-9]*/status", rewrite_status, true },
	{ "/proc/[0-9]*/cgroup", rewrite_cgroup, true },
	{ DERIVED "/*.link", redact_link_target, false },
	{ "/proc/@(interrupts|softirqs)", rewrite_counters, true },
	{ "@(/proc/sys/kernel/osrelease|/sys/module/*/version)", rewrite_release, false },
	{ "*/@(name|scaling_governor)", rewrite_name, false },
	{ "*/hostname", rewrite_host, false },
	{ "/etc/*", rewrite_setting, true },
	{ "*[/_]@(serial|uuid|wwid|tag|address)", rewrite_id, false },
	/* 5.8.1.0 is no address. */
	{ "*[/_]version", keep, false },
	{ "*", rewrite_addresses, false },
};

static const struct file_rule *rule_for_file(const char *path)
{
	const struct tunable *tunable = tunable_find(path);
	const struct file_rule *rule = path_rules;

	if (tunable && content_rules[tunable->content].rewrite)
		return &content_rules[tunable->content];
	while (!matches(rule->path, path))
		rule++;
	return rule;
}

static int copy_file(void *context, const char *path, const char *content, int mode)
{
	struct rewriter *rewriter = context;
	struct strbuf new_path __autofree = { 0 }, text __autofree = { 0 };
	const struct file_rule *rule = rule_for_file(path);

	while (*content) {
		const char *newline = rule->by_line ? strchr(content, '\n') : NULL;
		char *part __autofree =
			xstrndup(content, newline ? (size_t)(newline - content) + 1 : SIZE_MAX);

		rule->rewrite(rewriter->redactor, &text, part);
		content += strlen(part);
	}
	redact_path(rewriter->redactor, &new_path, path);
	root_put(rewriter->copy, strbuf_text(&new_path), strbuf_text(&text), mode);
	return 0;
}

struct root *redact_root(struct redactor *redactor, struct root *root)
{
	struct rewriter rewriter = { redactor, root ? root_new() : NULL };

	if (root)
		root_walk(root, copy_file, &rewriter);
	return rewriter.copy;
}
