// SPDX-License-Identifier: GPL-2.0-only
/* Disks and network cards: their queues, and the IRQs and node of the controller behind each. */
#include "read.h"

struct controller {
	const char *address, *driver;
	int node;
	int_vec irqs;
};

static const char *read_driver(struct machine *machine, struct root *root, const char *device)
{
	struct path link = make_path("%s/driver", device);
	const char *target = root_resolve(root, link.text), *name, *version_path;

	if (!target || !strchr(target, '/'))
		return NULL;
	name = pool_strdup(&machine->pool, strrchr(target, '/') + 1);
	add_setting(machine, pool_strdup(&machine->pool, link.text), name);
	version_path = pool_printf(&machine->pool, "/sys/module/%s/version", name);
	add_setting(machine, version_path, read_text(root, version_path, &machine->pool));
	return name;
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

bool device_has_irq(const int_vec *irqs, int number)
{
	return irqs->len && bsearch(&number, irqs->items, irqs->len, sizeof(number), ascending);
}

static void read_device_irqs(struct root *root, const char *device, int_vec *irqs)
{
	int_vec numbers __autofree = { 0 };
	int line;

	list_numbered(root, PATH("%s/msi_irqs", device), "", &numbers);
	vec_for_each(number, &numbers)
		if (root_read(root, PATH("%s/msi_irqs/%d", device, *number)))
			*vec_push(irqs) = *number;
	line = irqs->len ? 0 : read_int(root, PATH("%s/irq", device));
	if (line > 0)
		*vec_push(irqs) = line;
}

static void find_irqs_by_name(const struct machine *machine, const char *word, int_vec *irqs)
{
	vec_for_each(irq, &machine->irqs)
		if (irq_mentions(irq, word))
			*vec_push(irqs) = irq->number;
}

/* The controller is the nearest device above this one that has IRQs. */
static struct controller read_controller(struct machine *machine, struct root *root,
					 const char *entry)
{
	struct controller controller = { .node = -1 };
	struct path device = make_path("%s", root_resolve(root, entry) ?: entry);

	if (starts_with(device.text, "/sys/devices/virtual/"))
		return controller;
	while (!controller.irqs.len && starts_with(device.text, "/sys/devices/")) {
		const char *driver = read_driver(machine, root, device.text);
		const char *last = strrchr(device.text, '/') + 1;

		controller.driver = controller.driver ?: driver;
		if (matches("+([0-9a-f]):[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]", last))
			controller.address = pool_strdup(&machine->pool, last);
		read_device_irqs(root, device.text, &controller.irqs);
		controller.node = read_int(root, PATH("%s/numa_node", device.text));
		/* Only a device on a bus has the file, and above it there are only bridges. */
		if (root_read(root, PATH("%s/numa_node", device.text)))
			break;
		*strrchr(device.text, '/') = '\0';
	}
	return controller;
}

/* A copy may have lost the links, or the list of vectors. The IRQs' names are the next best. */
static void complete_by_name(const struct machine *machine, struct controller *controller,
			     const char *word)
{
	int_vec named = { 0 };
	const struct irq *irq;

	if (controller->irqs.len <= 1)
		find_irqs_by_name(machine, word, &named);
	if (named.len) {
		vec_free(&controller->irqs);
		controller->irqs = named;
	}
	irq = controller->irqs.len ? machine_irq(machine, controller->irqs.items[0]) : NULL;
	if (irq && controller->node < 0)
		controller->node = irq->node;
}

static u32 parse_dev(const char *text)
{
	const char *colon = text ? strchr(text, ':') : NULL;

	return colon ? strtoul(text, NULL, 10) << 20 | (strtoul(colon + 1, NULL, 10) & 0xfffff) : 0;
}

/* A copy that made the directory first has the link inside it, and so one level too deep. */
static struct path disk_entry(struct root *root, const char *name)
{
	const char *misplaced = root_resolve(root, PATH("/sys/block/%s", name))
					? NULL
					: root_resolve(root, PATH("/sys/block/%s/%s", name, name));

	if (starts_with(misplaced, "/sys/block/devices/"))
		return make_path("/sys%s", misplaced + strlen("/sys/block"));
	return make_path("/sys/block/%s", name);
}

static void read_disk(struct machine *machine, struct root *root, const char *name)
{
	struct path entry = disk_entry(root, name);
	struct disk disk = {
		.dev = parse_dev(root_read(root, PATH("%s/dev", entry.text))),
		.rq_affinity = read_int(root, PATH("%s/queue/rq_affinity", entry.text)),
	};
	struct controller controller;
	struct disk_queue queue;
	int_vec numbers __autofree = { 0 };

	if (!disk.dev && disk.rq_affinity < 0)
		return;
	disk.name = pool_strdup(&machine->pool, name);
	add_setting(machine, pool_printf(&machine->pool, "/sys/block/%s/queue/rq_affinity", name),
		    read_text(root, PATH("%s/queue/rq_affinity", entry.text), &machine->pool));
	list_numbered(root, PATH("%s/mq", entry.text), "", &numbers);
	vec_for_each(number, &numbers)
		if (read_cpu_list(root, PATH("%s/mq/%d/cpu_list", entry.text, *number),
				  &queue.cpus))
			*vec_push(&disk.queues) = queue;
	controller = read_controller(machine, root, entry.text);
	/* nvme0n1 interrupts through nvme0q1 and the like. */
	if (starts_with(name, "nvme"))
		complete_by_name(machine, &controller,
				 PATH("%.*s", 4 + (int)strspn(name + 4, "0123456789"), name));
	/* Both are cached, unlike a virtio disk's serial, which is a request to the device. */
	disk.wwid = read_text(root, PATH("%s/wwid", entry.text), &machine->pool)
			    ?: read_text(root, PATH("%s/device/wwid", entry.text), &machine->pool);
	disk.controller = controller.address;
	disk.node = controller.node;
	disk.irqs = controller.irqs;
	*vec_push(&machine->disks) = disk;
}

static void read_nic_queues(struct machine *machine, struct root *root, const char *entry,
			    struct nic *nic)
{
	string_vec names __autofree = { 0 };
	struct nic_queue queue;

	root_list(root, PATH("%s/queues", entry), &names);
	vec_for_each_ptr(name, &names) {
		struct path path = make_path("%s/queues/%s/%s", entry, name,
					     starts_with(name, "rx") ? "rps_cpus" : "xps_cpus");

		if (!read_cpu_mask(root, path.text, &queue.steered_to))
			continue;
		queue.name = pool_strdup(&machine->pool, name);
		queue.path = pool_strdup(&machine->pool, path.text);
		*vec_push(&nic->queues) = queue;
	}
}

static void read_nic(struct machine *machine, struct root *root, const char *name)
{
	struct path entry = make_path("/sys/class/net/%s", name);
	struct controller controller;
	struct nic nic = { 0 };

	read_nic_queues(machine, root, entry.text, &nic);
	if (!root_read(root, PATH("%s/ifindex", entry.text)) && !nic.queues.len)
		return;
	nic.name = pool_strdup(&machine->pool, name);
	controller = read_controller(machine, root, entry.text);
	if (!streq(name, "lo"))
		complete_by_name(machine, &controller, name);
	nic.controller = controller.address;
	nic.driver = controller.driver;
	nic.node = controller.node;
	nic.irqs = controller.irqs;
	*vec_push(&machine->nics) = nic;
}

void read_devices(struct machine *machine, struct root *root)
{
	string_vec disks __autofree = { 0 }, nics __autofree = { 0 };

	root_list(root, "/sys/block", &disks);
	vec_for_each(name, &disks)
		read_disk(machine, root, *name);
	root_list(root, "/sys/class/net", &nics);
	vec_for_each(name, &nics)
		read_nic(machine, root, *name);
}

const struct disk *machine_disk(const struct machine *machine, u32 dev)
{
	vec_for_each(disk, &machine->disks)
		if (dev && disk->dev == dev)
			return disk;
	return NULL;
}
