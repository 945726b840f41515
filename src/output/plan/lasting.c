// SPDX-License-Identifier: GPL-2.0-only
/* Finding a change's target again after a reboot, which renumbers IRQs, tasks and devices. */
#include <corenoise/machine/units.h>

#include "script.h"

#define ODD_NAME "its name holds characters that this form cannot carry"

/* tuned and systemd each give a meaning to quotes, braces and more, even inside a shell word. */
static bool is_plain(const char *name)
{
	return matches("+([][a-zA-Z0-9_.,:/@+=()<>\\\\ -])", name ?: "");
}

static const char *search_for(struct script *script, const char *search)
{
	return script_text(script, "\"$(search %s)\"", search);
}

/* What follows the part of a handler's name that goes by the order of probing. */
static const char *queue_of(const char *handler, const char *device)
{
	static const char *const drivers[] = { "virtio", "nvme" };
	const char *at = strstr(handler, device);

	array_for_each(driver, drivers) {
		if (starts_with(handler, *driver)) {
			at = handler + strlen(*driver);
			return at + strspn(at, "0123456789");
		}
	}
	return at ? at + strlen(device) : handler;
}

const char *lasting_irq_search(struct script *script, const struct irq *irq, const char *name)
{
	const char *handler = first_handler(script, name), *controller = NULL, *queue = NULL;

	if (!is_plain(handler))
		return NULL;
	vec_for_each(nic, &script->machine->nics) {
		if (irq && device_has_irq(&nic->irqs, irq->number)) {
			controller = nic->controller;
			queue = queue_of(handler, nic->name);
		}
	}
	vec_for_each(disk, &script->machine->disks) {
		if (irq && device_has_irq(&disk->irqs, irq->number)) {
			controller = disk->controller;
			queue = queue_of(handler, disk->name);
		}
	}
	script_needs(script, PART_IRQ_NAME);
	if (!controller)
		return script_text(script, "irqs_named %s", script_word(script, handler));
	return script_text(script, "irqs_ending %s %s",
			   script_word(script, *queue ? queue : handler), controller);
}

static const char *on_controller(struct script *script, const char *controller,
				 const char *directory, const char *file)
{
	script_needs(script, PART_DEVICE);
	return search_for(script, script_text(script, "devices_at %s %s %s", controller, directory,
					      script_word(script, file)));
}

static const char *disk_file(struct script *script, const struct disk *disk, const char *file,
			     const char **why)
{
	char *wwid = pool_strdup(&script->pool, disk->wwid), *end = wwid;

	if (is_plain(wwid)) {
		for (const char *at = wwid; (*end = *at); at++)
			end += *at != ' ';
		script_needs(script, PART_DEVICE);
		return search_for(script, script_text(script, "disks %s %s",
						      script_word(script, wwid), file));
	}
	*why = "neither the disk's WWID nor its controller is known, and its name may change";
	return disk->controller ? on_controller(script, disk->controller, "/sys/block", file)
				: NULL;
}

/* Any name but the kernel's own ethN is udev's or the owner's, and stays. */
static const char *nic_file(struct script *script, const struct nic *nic, const char *file,
			    const char **why)
{
	if (nic->controller && matches("eth+([0-9])", nic->name))
		return on_controller(script, nic->controller, "/sys/class/net", file);
	if (matches("@(veth|cali|lxc|tap|vnet)*", nic->name)) {
		*why = "that interface is made afresh, under another name";
		return NULL;
	}
	return script_word(script, script_text(script, "/sys/class/net/%s%s", nic->name, file));
}

/* What follows DIRECTORY/NAME in a path, or NULL. */
static const char *below(const char *path, const char *directory, const char *name)
{
	if (!starts_with(path, directory) || !starts_with(path += strlen(directory), name))
		return NULL;
	path += strlen(name);
	return !*path || *path == '/' ? path : NULL;
}

static const char *lasting_file(struct script *script, const struct fix_change *change,
				const char *path, const char **why)
{
	const char *file;

	vec_for_each(disk, &script->machine->disks)
		if ((file = below(path, "/sys/block/", disk->name)))
			return disk_file(script, disk, file, why);
	vec_for_each(nic, &script->machine->nics)
		if ((file = below(path, "/sys/class/net/", nic->name)))
			return nic_file(script, nic, file, why);
	*why = "a cgroup is made afresh, so set this in whatever makes it";
	return starts_with(path, "/sys/fs/cgroup/") ? NULL : plain_targets(script, change);
}

static const char *service_of(struct script *script, const struct thread *thread)
{
	const struct cgroup_unit *unit = thread ? thread_unit(thread, &script->pool) : NULL;

	return unit && unit->kind == CGROUP_SERVICE && !unit->user &&
			       matches("!(run-*)", unit->name) &&
			       matches("+([a-zA-Z0-9_.:@-])", unit->name)
		       ? unit->name
		       : NULL;
}

static bool is_changed_by(const struct plan_step *step, int id)
{
	vec_for_each(change, &step->changes)
		if (change->id == id)
			return true;
	return false;
}

/* A search by name would find it too. Another process matters if it was put on a protected CPU. */
static bool has_namesake(struct script *script, const struct plan_step *step,
			 const struct fix_change *change, const char *service)
{
	const struct machine *machine = script->machine;
	bool whole = change->kind == SET_PROCESS_AFFINITY;

	vec_for_each(thread, &machine->threads) {
		const struct thread *named = whole ? machine_thread(machine, thread->pid) : thread;

		if (!named || !streq(named->comm, change->target) ||
		    is_changed_by(step, named->tid) ||
		    (service && !streq(service_of(script, thread), service)))
			continue;
		if (!whole || focus_victim(&script->report->evidence->focus, thread->tid) ||
		    cpuset_subset(&thread->affinity, &script->plan.placement.protect))
			return true;
	}
	return false;
}

static const char *lasting_tasks(struct script *script, const struct plan_step *step,
				 const struct fix_change *change, const char **why)
{
	const char *service = service_of(script, machine_thread(script->machine, change->id));
	struct strbuf *note = &script->fleeting;

	*why = "the kernel starts and ends its workers as it needs them";
	if (starts_with(change->target, "kworker/"))
		return NULL;
	*why = "another task has the same name, and must not be changed";
	if (has_namesake(script, step, change, service))
		return NULL;
	if (service && !string_vec_has(&script->units, service))
		*vec_push(&script->units) = service;
	if (change == step->changes.items) {
		strbuf_putc(note, '\n');
		comment(note,
			"%s is changed only if it is running then, and until it starts again: set this in %s too%s.",
			change->target, service ?: "whatever starts it",
			service && change->kind != SET_THREAD_POLICY ? ", with CPUAffinity=" : "");
	}
	script_needs(script, PART_TASK_NAME);
	return search_for(
		script, script_text(script, "%s %s%s%s",
				    change->kind == SET_PROCESS_AFFINITY ? "processes" : "threads",
				    script_word(script, change->target), service ? " " : "",
				    service ?: ""));
}

const char *lasting_targets(struct script *script, const struct plan_step *step,
			    const struct fix_change *change, const char **why)
{
	const char *search;

	*why = change->target ? ODD_NAME : "only its number is known";
	if (change->kind != SET_CPU_FILES && !is_plain(change->target))
		return NULL;
	switch (change->kind) {
	case SET_FILE:
	case SET_MASK:
		return lasting_file(script, change, change->target, why);
	case SET_NIC_CHANNELS:
	case SET_NIC_RX_CHANNELS:
		return lasting_file(script, change,
				    script_text(script, "/sys/class/net/%s", change->target), why);
	case SET_IRQ_AFFINITY:
		search = lasting_irq_search(script, machine_irq(script->machine, change->id),
					    change->target);
		return search ? search_for(script, search) : NULL;
	case SET_THREAD_AFFINITY:
	case SET_PROCESS_AFFINITY:
	case SET_THREAD_POLICY:
		return lasting_tasks(script, step, change, why);
	case SET_UNIT_CPUS:
		*why = "that unit is transient, so set this in whatever starts it";
		return matches("@(*.scope|run-*)", change->target) ? NULL
								   : plain_targets(script, change);
	case SET_PROCESS_STATE:
		*why = "a pause is only for a while; stop whatever starts the process";
		return NULL;
	case SET_SWAP:
		*why = "take it out of /etc/fstab, or out of whatever else turns it on";
		return NULL;
	default:
		return plain_targets(script, change);
	}
}
