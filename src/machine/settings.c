// SPDX-License-Identifier: GPL-2.0-only
/* Reading the files in the table of tunables. */
#include <fnmatch.h>

#include "read.h"

bool path_may_be_setting(const char *path)
{
	const char *file = strrchr(path, '/') + 1;

	for_each_tunable(row) {
		const char *last = strrchr(row->path, '/'),
			   *parent = memrchr(row->path, '/', last - row->path);

		/* Links can lead anywhere, so a plain name is enough. */
		if (last[1] == '*' ? !fnmatch(PATH("*%s", parent), path, 0) : streq(last + 1, file))
			return true;
	}
	return false;
}

void add_setting(struct machine *machine, const char *path, const char *value)
{
	if (value)
		*vec_push(&machine->settings) = (struct setting){ path, value };
}

/* The directory is a real one; the rest of the path may hold patterns. */
static void read_matches(struct machine *machine, struct root *root, const char *directory,
			 const char *rest)
{
	const char *end = *rest ? strchrnul(rest + 1, '/') : rest;
	struct path part = make_path("%.*s", (int)(end - rest), rest);
	string_vec names = { 0 };

	if (!*rest) {
		add_setting(machine, pool_strdup(&machine->pool, directory),
			    read_text(root, directory, &machine->pool));
	} else if (!strchr(part.text, '*')) {
		read_matches(machine, root, PATH("%s%s", directory, part.text), end);
	} else {
		root_list(root, directory, &names);
		vec_for_each(name, &names)
			if (!fnmatch(part.text + 1, *name, 0))
				read_matches(machine, root, PATH("%s/%s", directory, *name), end);
		vec_free(&names);
	}
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct setting *)a)->path, ((const struct setting *)b)->path);
}

void read_settings(struct machine *machine, struct root *root)
{
	size_t kept = 0;

	for_each_tunable(row)
		read_matches(machine, root, "", row->path);
	vec_sort(&machine->settings, by_path);
	/* Devices share controllers and drivers. */
	vec_for_each(setting, &machine->settings)
		if (!kept || by_path(setting, &machine->settings.items[kept - 1]))
			machine->settings.items[kept++] = *setting;
	machine->settings.len = kept;
}

const char *machine_setting(const struct machine *machine, const char *path)
{
	const struct setting key = { path, NULL }, *found;

	if (!machine->settings.len)
		return NULL;
	found = bsearch(&key, machine->settings.items, machine->settings.len, sizeof(key), by_path);
	return found ? found->value : NULL;
}

const char *machine_hypervisor_sign(const struct machine *machine)
{
	static const struct {
		const char *path, *part;
	} signs[] = {
		{ "/sys/class/dmi/id/sys_vendor", "QEMU" },
		{ "/sys/class/dmi/id/sys_vendor", "VMware" },
		{ "/sys/class/dmi/id/product_name", "KVM" },
		{ "/sys/class/dmi/id/product_name", "Virtual" },
		{ "/sys/class/dmi/id/product_name", "Compute Engine" },
		{ "/sys/class/dmi/id/product_name", "OpenStack" },
		{ CLOCKSOURCES, "kvm-clock" },
		{ CLOCKSOURCES, "hyperv" },
		{ "/sys/hypervisor/type", "xen" },
	};

	array_for_each(sign, signs)
		if (contains(machine_setting(machine, sign->path), sign->part))
			return sign->path;
	return NULL;
}
