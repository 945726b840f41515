// SPDX-License-Identifier: GPL-2.0-only
/* Telling services, containers and pods from the names of their cgroups. */
#include <corenoise/machine/units.h>

#define HEX "0123456789abcdef"
#define CONTAINER_ID_LEN 64
/* As much of it as docker ps shows. */
#define SHORT_ID_LEN 12
/* A static pod's has no dashes. */
#define SHORTEST_UID 32

const char *const cgroup_kind_names[NR_CGROUP_KINDS] = {
	[CGROUP_SERVICE] = "service",
	[CGROUP_SCOPE] = "scope",
	[CGROUP_CONTAINER] = "container",
	[CGROUP_POD] = "pod",
};

/* Only systemd's driver adds the suffix to an id; the cgroupfs driver does not. */
#define BY_ID .is_id = true

/* The first row that fits decides. --redact keeps the prefix and the suffix. */
static const struct spelling {
	enum cgroup_kind kind;
	const char *prefix, *suffix, *runtime;
	const char *parent; /* which --redact must keep too */
	const char *name;   /* the only one that fits */
	bool is_id;
} spellings[] = {
	{ CGROUP_POD, "pod", "", BY_ID },
	{ CGROUP_POD, "kubepods-pod", ".slice", BY_ID },
	{ CGROUP_POD, "kubepods-burstable-pod", ".slice", BY_ID },
	{ CGROUP_POD, "kubepods-besteffort-pod", ".slice", BY_ID },
	{ CGROUP_POD, "kubelet-kubepods-pod", ".slice", BY_ID },
	{ CGROUP_POD, "kubelet-kubepods-burstable-pod", ".slice", BY_ID },
	{ CGROUP_POD, "kubelet-kubepods-besteffort-pod", ".slice", BY_ID },

	{ CGROUP_CONTAINER, "docker-", ".scope", "Docker", BY_ID },
	{ CGROUP_CONTAINER, "docker:", "", "Docker", BY_ID },
	{ CGROUP_CONTAINER, "", "", "Docker", .parent = "docker", BY_ID },
	{ CGROUP_CONTAINER, "libpod-", ".scope", "Podman", BY_ID },
	{ CGROUP_CONTAINER, "cri-containerd-", ".scope", "containerd", BY_ID },
	{ CGROUP_CONTAINER, "cri-containerd:", "", "containerd", BY_ID },
	{ CGROUP_CONTAINER, "nerdctl-", ".scope", "containerd", BY_ID },
	{ CGROUP_CONTAINER, "crio-", ".scope", "CRI-O", BY_ID },
	{ CGROUP_CONTAINER, "", "", BY_ID },
	{ CGROUP_CONTAINER, "lxc.payload.", "", .runtime = "LXC" },
	{ CGROUP_CONTAINER, "", "", "LXC", .parent = "lxc.payload" },
	{ CGROUP_CONTAINER, "", "", "LXC", .parent = "lxc" },
	{ CGROUP_CONTAINER, "systemd-nspawn@", ".service", .runtime = "nspawn" },
	/* libvirt's virtual machines are registered beside nspawn's containers. */
	{ CGROUP_SCOPE, "machine-qemu\\x2d", ".scope", .parent = "machine.slice" },
	{ CGROUP_SCOPE, "machine-ch\\x2d", ".scope", .parent = "machine.slice" },
	{ CGROUP_CONTAINER, "machine-", ".scope", .parent = "machine.slice" },

	{ CGROUP_USER_MANAGER, "user@", .suffix = ".service" },
	{ CGROUP_PLAIN, "session-", .suffix = ".scope" },
	{ CGROUP_PLAIN, "", ".scope", .name = "init" },
	{ CGROUP_PLAIN, "", .suffix = ".slice" },
	{ CGROUP_SERVICE, "", .suffix = ".service" },
	{ CGROUP_SCOPE, "", .suffix = ".scope" },
};

static bool is_id(const char *text, size_t len, enum cgroup_kind kind)
{
	size_t alias = strlen(CGROUP_ID_ALIAS);

	if (len > alias && starts_with(text, CGROUP_ID_ALIAS))
		return alias + strspn(text + alias, "0123456789") >= len;
	if (kind == CGROUP_POD)
		return len >= SHORTEST_UID && strspn(text, HEX "-_") >= len;
	return len == CONTAINER_ID_LEN && strspn(text, HEX) >= len;
}

static bool is_text(const char *at, const char *end, const char *text)
{
	return (size_t)(end - at) == strlen(text) && starts_with(at, text);
}

static bool fits(const struct spelling *row, const struct cgroup_part *parent,
		 struct cgroup_part *part)
{
	size_t suffix = strlen(row->suffix), len = part->end - part->start;
	const char *name, *end = part->end;

	if (!starts_with(part->start, row->prefix) ||
	    (row->parent && !is_text(parent->start, parent->end, row->parent)))
		return false;
	name = part->start + strlen(row->prefix);
	if (len >= strlen(row->prefix) + suffix && starts_with(end - suffix, row->suffix))
		end -= suffix;
	else if (!row->is_id)
		return false;
	if (name == end || (row->name && !is_text(name, end, row->name)) ||
	    (row->is_id && !is_id(name, end - name, row->kind)))
		return false;
	*part = (struct cgroup_part){ part->start, part->end,	 name,	    end,
				      row->kind,   row->runtime, row->is_id };
	return true;
}

bool cgroup_next_part(const char *path, struct cgroup_part *part)
{
	struct cgroup_part parent = part->end ? *part : (struct cgroup_part){ path, .end = path };
	const char *start = parent.end + (*parent.end == ':'), *end, *joint;

	start += strspn(start, "/");
	end = strchrnul(start, '/');
	/* A runtime that is given systemd's SLICE:PREFIX:ID may make one directory of it. */
	joint = memmem(start, end - start, ".slice:", strlen(".slice:"));
	if (joint)
		end = joint + strlen(".slice");
	*part = (struct cgroup_part){ start, end, start, end, .kind = CGROUP_PLAIN };
	if (start == end)
		return false;
	array_for_each(row, spellings)
		if (fits(row, &parent, part))
			break;
	return true;
}

char *cgroup_part_name(const struct cgroup_part *part)
{
	struct strbuf name = { 0 };

	if (part->kind == CGROUP_SERVICE || part->kind == CGROUP_SCOPE)
		return xstrndup(part->start, part->end - part->start);
	/* A dash means a level to systemd, so it is written in these two ways. */
	for (const char *at = part->name; at < part->name_end; at++) {
		bool is_escape = starts_with(at, "\\x2d");

		strbuf_putc(&name, is_escape || (part->is_id && *at == '_') ? '-' : *at);
		at += is_escape ? strlen("x2d") : 0;
	}
	return strbuf_take(&name);
}

static const char *short_name(const struct cgroup_part *part, struct pool *pool)
{
	char *name = pool_adopt(pool, cgroup_part_name(part));

	if (part->kind == CGROUP_CONTAINER && part->is_id && strlen(name) == CONTAINER_ID_LEN)
		name[SHORT_ID_LEN] = '\0';
	return name;
}

/* Of two, the outer is the one that the host knows, unless it is only what runs the inner. */
static bool outranks(enum cgroup_kind inner, enum cgroup_kind outer)
{
	return inner >= CGROUP_SERVICE && inner > outer &&
	       (outer == CGROUP_PLAIN || inner >= CGROUP_CONTAINER);
}

static struct cgroup_unit unit_of_path(const char *path, struct pool *pool)
{
	struct cgroup_unit unit = { 0 };

	for (struct cgroup_part part = { 0 }; cgroup_next_part(path, &part);) {
		if (outranks(part.kind, unit.kind)) {
			unit.kind = part.kind;
			unit.name = short_name(&part, pool);
			unit.cgroup = pool_adopt(pool, xstrndup(path, part.end - path));
			unit.runtime = part.runtime;
		} else if (part.kind == CGROUP_USER_MANAGER && !unit.kind) {
			unit.user = short_name(&part, pool);
		} else if (part.kind == CGROUP_CONTAINER && unit.kind == CGROUP_POD &&
			   !unit.container) {
			unit.container = short_name(&part, pool);
		}
	}
	return unit;
}

const struct cgroup_unit *thread_unit(const struct thread *thread, struct pool *pool)
{
	struct cgroup_unit best = { 0 };
	bool is_placed = false;

	array_for_each(path, thread->cgroup_paths) {
		struct cgroup_unit unit = unit_of_path(*path ?: "", pool);

		/* A runtime may move its container in some hierarchies alone. */
		if (!is_placed || (unit.kind >= CGROUP_CONTAINER && unit.kind > best.kind))
			best = unit;
		is_placed |= *path && !streq(*path, "/");
	}
	return best.kind ? memcpy(pool_zalloc(pool, sizeof(best)), &best, sizeof(best)) : NULL;
}
