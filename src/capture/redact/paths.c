// SPDX-License-Identifier: GPL-2.0-only
/* Rewriting the paths of /proc and /sys, and the targets of links, so that they still meet. */
#include "redactor.h"

#define CGROUPS "/sys/fs/cgroup/"

static const char public_cgroups[] =
	"@(+(@(cpu|cpuacct|cpuset)?(,))|..|unified|init.scope|@(system|user|machine).slice|"
	"kubepods?(-burstable|-besteffort)?(.slice)|burstable|besteffort|docker|lxc?(.payload))";

/* Only the kernel names anything under these. */
static const char fixed_trees[] =
	"@(/proc|/etc|/sys/@(class/@(dmi|tty)|devices/@(system|cpu_atom|cpu_core)|hypervisor|kernel))/*";

/* The readers look for these, so they stay even if an interface is called "queues". */
static const char structure[] =
	"@(derived|sys|class|bus|devices|virtual|block|net|workqueue|drivers|driver|module|queue|"
	"queues|[rt]x-+([0-9])|mq|msi_irqs)";

/* The directories that hold devices' names, whatever those look like. */
static const char device_lists[] = "@(net|workqueue|drivers|module)";

/* The words around each name stay, as they tell what kind of unit it is. */
void redact_cgroups(struct redactor *redactor, struct strbuf *out, const char *at, const char *end)
{
	char *path __autofree = xstrndup(at, end - at);
	const char *copied = path;

	for (struct cgroup_part part = { 0 }; cgroup_next_part(path, &part);) {
		if (matches_len(public_cgroups, part.start, part.end - part.start))
			continue;
		strbuf_add(out, copied, part.name - copied);
		strbuf_puts(out,
			    redactor_hide(redactor, part.is_id ? ALIAS_CGROUP_ID : ALIAS_CGROUP,
					  part.name, part.name_end - part.name));
		copied = part.name_end;
	}
	strbuf_puts(out, copied);
}

static void add_directories(struct redactor *redactor, struct strbuf *out, const char *at,
			    const char *end)
{
	bool in_list = false;

	while (at < end) {
		const char *slash = memchr(at, '/', end - at) ?: end;
		char *name __autofree = xstrndup(at, slash - at);
		bool is_structure = !in_list && matches(structure, name);

		strbuf_puts(out, is_structure ? name : redact_name(redactor, NAME_DEVICE, name));
		strbuf_add(out, slash, slash < end);
		in_list = is_structure && matches(device_lists, name);
		at = slash + 1;
	}
}

void redact_link_target(struct redactor *redactor, struct strbuf *out, const char *path)
{
	add_directories(redactor, out, path, strchr(path, '\0'));
}

void redact_path(struct redactor *redactor, struct strbuf *out, const char *path)
{
	const char *file = strrchr(path, '/');

	if (starts_with(path, CGROUPS) && file > path + strlen(CGROUPS)) {
		strbuf_puts(out, CGROUPS);
		redact_cgroups(redactor, out, path + strlen(CGROUPS), file);
		strbuf_puts(out, file);
	} else if (starts_with(path, "/etc/systemd/system.conf.d/") && ends_with(path, ".conf")) {
		strbuf_printf(out, "%.*s/%s.conf", (int)(file - path), path,
			      redactor_hide(redactor, ALIAS_FILE, file + 1, strlen(file + 1)));
	} else if (starts_with(path, CGROUPS) || matches(fixed_trees, path)) {
		strbuf_puts(out, path);
	} else {
		/* A file's name is one that a reader asked for, but a link's is a device's. */
		if (starts_with(path, DERIVED "/") && ends_with(path, LINK_SUFFIX))
			file = strchr(path, '\0') - strlen(LINK_SUFFIX);
		add_directories(redactor, out, path, file);
		strbuf_puts(out, file);
	}
}
