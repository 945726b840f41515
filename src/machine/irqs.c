// SPDX-License-Identifier: GPL-2.0-only
/* Where each IRQ may go and does go, and the daemon that moves them. */
#include <ctype.h>
#include <sys/stat.h>

#include "read.h"

/* On fewer CPUs, vectors fall one to each by chance too often. */
#define LEAST_TELLING_CPUS 4
#define HIGH_IOPS_VECTORS 8
#define LEAST_PILED 3

/* Handlers of the drivers that leave the affinity of their queues to the kernel. */
static const char *const managed_names[] = {
	"nvme[0-9]*q[1-9]*",  "virtio[0-9]*-req*", "megasas*-msix[1-9]*", "mpt3sas*-msix[1-9]*",
	"mpi3mr*-msix[1-9]*", "qla2xxx*qpair*",	   "hisi_sas*cq*",
};

/* These may put HIGH_IOPS_VECTORS movable vectors before the managed ones. */
static const char high_iops_names[] = "@(megasas|mpt3sas)*";

/* Network and RDMA drivers spread their vectors one to each CPU too, but only by hints. */
static const char *const network_names[] = {
	"*[TtRr][Xx]*",
	"*@(input|output).[0-9]*",
	"?(*-)@(eth|em|ib)[0-9]*",
	"?(*-)en[opsxP][0-9]*",
	"p[0-9]*p[0-9]*",
	"@(mlx|irdma|i40iw|hfi1|bnxt|qed|gve|mana|efa|ionic|sfc|cxgb|hns)*",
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

/* One of a device's vectors, which differ in name by their last number at most. */
struct vector {
	struct irq *irq;
	struct label family;
	int cpu; /* the one online CPU of its affinity, or NO_CPU */
};

static bool is_network_irq(const struct machine *machine, const struct irq *irq)
{
	array_for_each(pattern, network_names)
		if (matches(*pattern, irq->name))
			return true;
	vec_for_each(nic, &machine->nics)
		if (device_has_irq(&nic->irqs, irq->number))
			return true;
	return false;
}

static struct vector vector_of(const struct machine *machine, struct irq *irq)
{
	struct cpuset cpus = cpuset_intersection(&irq->affinity, &machine->online);
	const char *end = strchr(irq->name, '\0'), *start;

	while (end > irq->name && !isdigit((u8)end[-1]))
		end--;
	for (start = end; start > irq->name && isdigit((u8)start[-1]);)
		start--;
	return (struct vector){ irq,
				label_printf("%.*s%s", (int)(start - irq->name), irq->name, end),
				cpuset_count(&cpus) == 1 ? cpuset_first(&cpus) : NO_CPU };
}

static int by_family(const void *left, const void *right)
{
	const struct vector *a = left, *b = right;

	return strcmp(a->family.text, b->family.text) ?: by_number(a->irq, b->irq);
}

static bool all_cpus_differ(const struct vector *vectors, size_t count)
{
	struct cpuset seen = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (vectors[i].cpu == NO_CPU || cpuset_has(&seen, vectors[i].cpu))
			return false;
		cpuset_add(&seen, vectors[i].cpu);
	}
	return true;
}

/* From the end, as a driver's unmanaged vectors come first. Managed ones came in Linux 4.8. */
static void find_one_for_each_cpu(const struct machine *machine, struct vector *family,
				  size_t count)
{
	size_t cpus = cpuset_count(&machine->online);

	if (cpus < LEAST_TELLING_CPUS || kernel_is_before(machine, 4, 8))
		return;
	while (count >= cpus) {
		if (!all_cpus_differ(family + count - cpus, cpus) ||
		    is_network_irq(machine, family[count - 1].irq)) {
			count--;
			continue;
		}
		for (size_t i = 0; i < cpus; i++)
			family[--count].irq->managed = PROBABLY;
	}
}

/* Managed vectors share out the CPUs, so if the later ones have them all, the first are not. */
static void find_high_iops(const struct machine *machine, struct vector *family, size_t count)
{
	struct cpuset served = { 0 };

	if (count <= HIGH_IOPS_VECTORS || !matches(high_iops_names, family->irq->name))
		return;
	for (size_t i = HIGH_IOPS_VECTORS; i < count; i++)
		cpuset_or(&served, &family[i].irq->affinity);
	if (cpuset_empty(&served)
		    ? count - HIGH_IOPS_VECTORS == (size_t)cpuset_count(&machine->online)
		    : cpuset_subset(&machine->online, &served))
		for (size_t i = 0; i < HIGH_IOPS_VECTORS; i++)
			family[i].irq->managed = UNKNOWN;
}

/* No two managed vectors of a device share a CPU, so these are not, whatever their names. */
static void find_piled(const struct machine *machine, struct vector *family, size_t count)
{
	const struct counters *table = machine->interrupts;
	int pile = NO_CPU;
	size_t piled = 0;

	for (size_t i = 0; i < count; i++) {
		const struct irq *irq = family[i].irq;
		u64 total = irq->managed == PROBABLY ? counter_total(table, irq->row) : 0;

		if (!total)
			continue;
		for_each_cpu(cpu, &table->cpus)
			if (pile == NO_CPU && counter_get(table, irq->row, cpu) == total)
				pile = cpu;
		if (pile == NO_CPU || counter_get(table, irq->row, pile) != total)
			return;
		piled++;
	}
	for (size_t i = 0; piled >= LEAST_PILED && cpuset_count(&table->cpus) > 1 && i < count; i++)
		family[i].irq->managed = UNKNOWN;
}

static void guess_managed(struct machine *machine)
{
	VEC(struct vector) vectors __autofree = { 0 };

	vec_for_each(irq, &machine->irqs) {
		if (irq->managed != UNKNOWN || !irq_is_device(irq))
			continue;
		irq->managed = irq_name_looks_managed(irq->name) ? PROBABLY : UNKNOWN;
		if (irq->row->chip != CHIP_WIRED)
			*vec_push(&vectors) = vector_of(machine, irq);
	}
	vec_sort(&vectors, by_family);
	for (size_t first = 0, end = 0; first < vectors.len; first = end) {
		struct vector *family = &vectors.items[first];

		while (end < vectors.len &&
		       streq(vectors.items[end].family.text, family->family.text))
			end++;
		find_piled(machine, family, end - first);
		find_high_iops(machine, family, end - first);
		find_one_for_each_cpu(machine, family, end - first);
	}
}

/*
 * Newer kernels make the affinity of an IRQ that cannot be moved read-only. The modes say
 * nothing if they are all alike: the kernel is older, or a copy has lost them.
 */
void judge_irqs(struct machine *machine)
{
	bool any_fixed = false, any_free = false;

	vec_for_each(irq, &machine->irqs) {
		any_fixed |= irq->managed == YES;
		any_free |= irq->managed == NO;
	}
	vec_for_each(irq, &machine->irqs) {
		enum chip chip = irq->row ? irq->row->chip : CHIP_UNKNOWN;

		if (!any_fixed || !any_free)
			irq->managed = UNKNOWN;
		irq->tied = chip == CHIP_PER_CPU || (chip == CHIP_WIRED && irq->managed == YES &&
						     !irq_name_looks_managed(irq->name));
		if (irq->tied)
			irq->managed = NO;
	}
	guess_managed(machine);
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
	read_cpu_mask(root, "/proc/irq/default_smp_affinity", &machine->default_irq_affinity);
	read_irqbalance(machine, root);
}
