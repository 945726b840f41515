// SPDX-License-Identifier: GPL-2.0-only
/* Where each IRQ may go and does go, and the daemon that moves them. */
#include <ctype.h>
#include <sys/stat.h>

#include "read.h"

/* Handlers of the drivers that leave the affinity of their queues to the kernel. */
static const char *const managed_names[] = {
	"nvme[0-9]*q[1-9]*",  "virtio[0-9]*-req*", "megasas*-msix[1-9]*", "mpt3sas*-msix[1-9]*",
	"mpi3mr*-msix[1-9]*", "qla2xxx*qpair*",	   "hisi_sas*cq*",
};

bool irq_name_looks_managed(const char *name)
{
	array_for_each(pattern, managed_names)
		if (name && matches(*pattern, name))
			return true;
	return false;
}

static int by_number(const void *left, const void *right)
{
	const struct irq *a = left, *b = right;

	return COMPARE(a->number, b->number);
}

static struct irq *find_irq(struct irq *irqs, size_t count, int number)
{
	struct irq key;

	key.number = number;
	return count ? bsearch(&key, irqs, count, sizeof(key), by_number) : NULL;
}

const struct irq *machine_irq(const struct machine *machine, int number)
{
	return find_irq(machine->irqs.items, machine->irqs.len, number);
}

bool irq_mentions(const struct irq *irq, const char *word)
{
	if (!irq->name || !*word)
		return false;
	for (const char *at = irq->name; (at = strstr(at, word)); at++)
		if ((at == irq->name || !isalnum((u8)at[-1])) && !isdigit((u8)at[strlen(word)]))
			return true;
	return false;
}

static void read_irq(struct machine *machine, struct root *root, int number)
{
	struct path directory = make_path("/proc/irq/%d", number);
	struct irq irq = { .number = number };
	bool known;
	int mode;

	known = read_cpus(root, directory.text, "smp_affinity_list", "smp_affinity", &irq.affinity);
	known |= read_cpus(root, directory.text, "effective_affinity_list", "effective_affinity",
			   &irq.effective);
	if (!known)
		return;
	irq.node = read_int(root, PATH("%s/node", directory.text));
	mode = root_mode(root, PATH("%s/smp_affinity_list", directory.text));
	irq.managed = mode < 0 ? UNKNOWN : mode & S_IWUSR ? NO : YES;
	*vec_push(&machine->irqs) = irq;
}

static void add_counted(struct machine *machine)
{
	size_t listed = machine->irqs.len;
	int last_added = -1;

	vec_for_each(row, &machine->interrupts->rows) {
		struct irq *irq = find_irq(machine->irqs.items, listed, row->irq);

		/* Rows come in order, so this also drops a repeated one. */
		if (!irq && row->irq > last_added) {
			irq = vec_push(&machine->irqs);
			irq->number = last_added = row->irq;
			irq->node = -1;
		}
		if (irq) {
			irq->name = row->name;
			irq->row = row;
		}
	}
	vec_sort(&machine->irqs, by_number);
}

/*
 * Newer kernels make the affinity of an IRQ that cannot be moved read-only. The modes say
 * nothing if they are all alike: the kernel is older, or a copy has lost them.
 */
static void judge_managed(struct machine *machine)
{
	bool any_fixed = false, any_free = false;

	vec_for_each(irq, &machine->irqs) {
		any_fixed |= irq->managed == YES;
		any_free |= irq->managed == NO;
	}
	vec_for_each(irq, &machine->irqs)
		if (!any_fixed || !any_free || irq->managed == UNKNOWN)
			irq->managed = irq_name_looks_managed(irq->name) ? PROBABLY : UNKNOWN;
}

/* The last value that a shell script gives the variable, without quotes. */
static const char *assigned(const char *script, const char *assignment, struct pool *pool)
{
	const char *value = NULL;

	for (const char *at = script; (at = strstr(at, assignment));) {
		at += strlen(assignment);
		at += strspn(at, "\"'");
		value = pool_adopt(pool, xstrndup(at, strcspn(at, "\"'#\n")));
	}
	return value && *value ? value : NULL;
}

static void read_irqbalance(struct machine *machine, struct root *root)
{
	static const char *const paths[] = { "/etc/sysconfig/irqbalance",
					     "/etc/default/irqbalance" };
	struct irqbalance *daemon = &machine->irqbalance;
	const char *config = "", *list, *mask;

	vec_for_each(thread, &machine->threads) {
		if (streq(thread->comm, "irqbalance") && thread->state != 'Z' && !daemon->running) {
			daemon->running = true;
			daemon->pid = thread->pid;
		}
	}
	array_for_each(path, paths) {
		if (!daemon->config_path && root_read(root, *path)) {
			daemon->config_path = *path;
			config = root_read(root, *path);
		}
	}
	list = assigned(config, "IRQBALANCE_BANNED_CPULIST=", &machine->pool);
	mask = assigned(config, "IRQBALANCE_BANNED_CPUS=", &machine->pool);
	if ((mask && !cpuset_parse_mask(&daemon->banned, mask, NULL)) ||
	    (list && !cpuset_parse_list(&daemon->banned, list, NO_CPU, NULL)))
		return;
	/* Told nothing, it keeps off the CPUs that the boot line isolates. */
	daemon->banned = cpuset_union(&machine->domain_isolated, &machine->nohz_full);
}

void read_irqs(struct machine *machine, struct root *root)
{
	int_vec numbers __autofree = { 0 };

	list_numbered(root, "/proc/irq", "", &numbers);
	vec_for_each(number, &numbers)
		read_irq(machine, root, *number);
	if (machine->interrupts)
		add_counted(machine);
	judge_managed(machine);
	read_cpu_mask(root, "/proc/irq/default_smp_affinity", &machine->default_irq_affinity);
	read_irqbalance(machine, root);
}
