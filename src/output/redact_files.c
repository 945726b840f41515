// SPDX-License-Identifier: GPL-2.0-only
/* Rewriting the files of /proc and /sys, their paths too, so that they still fit together. */
#include <fnmatch.h>

#include "redactor.h"

#define CGROUPS "/sys/fs/cgroup/"

static const char public_cgroups[] =
	"@(+(@(cpu|cpuacct|cpuset)?(,))|unified|init.scope|@(system|user|machine).slice|"
	"kubepods?(-burstable|-besteffort)?(.slice)|burstable|besteffort|docker)";

/* The names on a boot line that say nothing of its owner. Their values are judged when read. */
static const char public_boot_words[] =
	"@(BOOT_IMAGE|root|rootflags|rootfstype|rootwait|init|initrd|rdinit|ro|rw|quiet|splash|"
	"rhgb|debug|single|panic|resume|crashkernel|ip|threadirqs|rcu_nocb_poll|nohlt|nopti|nosmt|"
	"noht|nosoftlockup|nowatchdog|nokaslr|nomodeset|noapic|notsc|nomce|noirqdebug|nopcid|"
	"nospectre_v[12]|nospec_store_bypass_disable|rcu_nocbs|skew_tick|biosdevname|net.ifnames|"
	"rd.@(lvm.lv|luks.uuid|md.uuid))";

struct rewriter {
	struct redactor *redactor;
	struct root *copy;
};

typedef void rewrite_fn(struct redactor *redactor, struct strbuf *out, const char *text);

static bool matches(const char *pattern, const char *text, size_t len)
{
	char *part = xstrndup(text, len);
	bool matched = !fnmatch(pattern, part, FNM_EXTMATCH);

	free(part);
	return matched;
}

/* Its suffix stays, as that tells what kind of unit it is. */
static void add_cgroup(struct redactor *redactor, struct strbuf *out, const char *name, size_t len)
{
	const char *dot = memrchr(name, '.', len);
	size_t stem = len;

	if (!len || matches(public_cgroups, name, len)) {
		strbuf_add(out, name, len);
		return;
	}
	if (dot && matches(".@(slice|service|scope)", dot, name + len - dot))
		stem = dot - name;
	strbuf_puts(out, redactor_hide(redactor, ALIAS_CGROUP, name, stem));
	strbuf_add(out, name + stem, len - stem);
}

static void add_cgroups(struct redactor *redactor, struct strbuf *out, const char *at,
			const char *end)
{
	while (at < end) {
		const char *slash = memchr(at, '/', end - at) ?: end;

		add_cgroup(redactor, out, at, slash - at);
		strbuf_add(out, slash, slash < end);
		at = slash + 1;
	}
}

static void rewrite_path(struct redactor *redactor, struct strbuf *out, const char *path)
{
	const char *file = strrchr(path, '/'), *net = strstr(path, "/net/");
	const char *devices = starts_with(path, "/proc/") ? NULL : net ?: strstr(path, "/workqueue/");
	size_t len = 0;
	char *part;

	if (starts_with(path, CGROUPS) && file > path + strlen(CGROUPS)) {
		strbuf_puts(out, CGROUPS);
		add_cgroups(redactor, out, path + strlen(CGROUPS), file);
		strbuf_puts(out, file);
		return;
	}
	if (starts_with(path, "/etc/systemd/system.conf.d/") && ends_with(path, ".conf")) {
		strbuf_printf(out, "%.*s/%s.conf", (int)(file - path), path,
			      redactor_hide(redactor, ALIAS_FILE, file + 1, strlen(file + 1)));
		return;
	}
	/* Only one part is looked up, as an interface might be called "class" or "queues". */
	if (devices) {
		devices = strchr(devices + 1, '/') + 1;
		len = strcspn(devices, "/");
	}
	part = xstrndup(path, devices ? (size_t)(devices - path) : SIZE_MAX);
	redact_words(redactor->map, out, part, NULL);
	free(part);
	if (!devices)
		return;
	part = xstrndup(devices, len);
	strbuf_printf(out, "%s%s", redact_device(redactor, part), devices + len);
	free(part);
}

static void add_comm(struct redactor *redactor, struct strbuf *out, const char *text,
		     const char *start, const char *end)
{
	char *comm = xstrndup(start, end - start);

	strbuf_printf(out, "%.*s%s%s", (int)(start - text), text, redact_comm(redactor, comm), end);
	free(comm);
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

/* ID:CONTROLLERS:PATH. A hierarchy that has only a name is of no use, and someone chose it. */
static void rewrite_cgroup(struct redactor *redactor, struct strbuf *out, const char *line)
{
	const char *path = strchr(line, '/'), *end = strchrnul(line, '\n');

	if (!path || memmem(line, path - line, "name=", strlen("name=")))
		return;
	strbuf_add(out, line, path - line);
	add_cgroups(redactor, out, path, end);
	strbuf_puts(out, end);
}

static void rewrite_boot_line(struct redactor *redactor, struct strbuf *out, const char *text)
{
	for (const char *word = text; *(word += strspn(word, " \n"));) {
		size_t len = strcspn(word, " \n"), name_len = strcspn(word, "= \n");
		bool has_public_value =
			name_len < len && !starts_with(word + name_len, "=(removed)");

		strbuf_separate(out, " ");
		if (has_public_value || matches(public_boot_words, word, name_len))
			strbuf_add(out, word, name_len);
		else
			strbuf_puts(out, alias_for(redactor->map, ALIAS_ID, word, name_len));
		strbuf_add(out, word + name_len, len - name_len);
		word += len;
	}
	strbuf_putc(out, '\n');
}

/* "Linux version 6.1.0 (builder@host) ..." */
static void rewrite_version(struct redactor *redactor, struct strbuf *out, const char *text)
{
	const char *open = strchr(text, '('), *close = open ? strchrnul(open, ')') : NULL;
	bool has_builder = open && memchr(open, '@', close - open);
	char *before = xstrndup(text, has_builder ? (size_t)(open - text) : SIZE_MAX);

	redact_words(NULL, out, before, &redactor->hosts);
	free(before);
	if (!has_builder)
		return;
	strbuf_printf(out, "(%s", alias_for(redactor->map, ALIAS_ID, open + 1, close - open - 1));
	redact_words(NULL, out, close, &redactor->hosts);
}

static void rewrite_release(struct redactor *redactor, struct strbuf *out, const char *text)
{
	redact_words(NULL, out, text, &redactor->hosts);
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

	if (*line != '/' || matches("/dev/@([hsv]d|xvd|nvme|md|dm-|zram)+([a-z0-9])", line, len))
		strbuf_puts(out, line);
	else
		strbuf_printf(out, "/%s%s", redactor_hide(redactor, ALIAS_FILE, line, len),
			      line + len);
}

static void rewrite_interrupts(struct redactor *redactor, struct strbuf *out, const char *line)
{
	const char *colon = strchr(line, ':');
	const char *names = colon ? colon + 1 + strspn(colon + 1, " \t0123456789") : line;

	/* A name may begin with a digit. */
	while (names > line && !strchr(" \t:", names[-1]))
		names--;
	strbuf_add(out, line, names - line);
	redact_words(redactor->map, out, names, &redactor->devices);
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

/* The first match decides. */
static const struct file_rule {
	const char *path;
	rewrite_fn *rewrite;
	bool by_line;
} rules[] = {
	{ "/proc/[0-9]*/stat", rewrite_stat, false },
	{ "/proc/[0-9]*/status", rewrite_status, true },
	{ "/proc/[0-9]*/cgroup", rewrite_cgroup, true },
	{ DERIVED "/*.link", rewrite_path, false },
	{ "/proc/cmdline", rewrite_boot_line, false },
	{ "/proc/interrupts", rewrite_interrupts, true },
	{ "/proc/swaps", rewrite_swap, true },
	{ "/proc/version", rewrite_version, false },
	{ "/proc/sys/kernel/osrelease", rewrite_release, false },
	{ "*/hostname", rewrite_host, false },
	{ "/etc/*", rewrite_setting, true },
	{ "*[/_]@(serial|uuid|wwid|tag|address)", rewrite_id, false },
	/* 5.8.1.0 is no address. */
	{ "*[/_]version", keep, false },
	{ "*", rewrite_addresses, false },
};

static int copy_file(void *context, const char *path, const char *content, int mode)
{
	struct rewriter *rewriter = context;
	struct strbuf new_path = { 0 }, text = { 0 };
	const struct file_rule *rule = rules;

	while (fnmatch(rule->path, path, FNM_EXTMATCH))
		rule++;
	while (*content) {
		const char *newline = rule->by_line ? strchr(content, '\n') : NULL;
		char *part =
			xstrndup(content, newline ? (size_t)(newline - content) + 1 : SIZE_MAX);

		rule->rewrite(rewriter->redactor, &text, part);
		content += strlen(part);
		free(part);
	}
	rewrite_path(rewriter->redactor, &new_path, path);
	root_put(rewriter->copy, strbuf_text(&new_path), strbuf_text(&text), mode);
	strbuf_free(&new_path);
	strbuf_free(&text);
	return 0;
}

struct root *redact_root(struct redactor *redactor, struct root *root)
{
	struct rewriter rewriter = { redactor, root ? root_new() : NULL };

	if (root)
		root_walk(root, copy_file, &rewriter);
	return rewriter.copy;
}
