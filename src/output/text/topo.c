// SPDX-License-Identifier: GPL-2.0-only
/* topo as text: the map, then devices, IRQs and pinned threads; or the best cores. */
#include <corenoise/diagnosis/placement.h>

#include "output/formats.h"

#define MOST_ROWS 8
#define LIST_INDENT 14

static struct label number_or_blank(int number)
{
	return number < 0 ? label_printf("%s", "") : label_printf("%d", number);
}

static bool has_room(const struct page *page, size_t *rows)
{
	return ++*rows <= MOST_ROWS || page->style->verbose;
}

static void put_table(const struct page *page, struct grid *grid, size_t rows, const char *heading)
{
	if (rows)
		page_gap(page);
	page_grid(page, 0, grid);
	if (rows > MOST_ROWS && !page->style->verbose)
		page_line(page, INK_DIM, "and %s more; -v lists all %s",
			  format_count(rows - MOST_ROWS).text, heading);
}

static void put_set(const struct page *page, const char *name, const struct cpuset *cpus)
{
	struct strbuf list __autofree = { 0 };

	if (cpuset_empty(cpus))
		return;
	strbuf_add_cpu_list(&list, cpus);
	page_put(page, INK_PLAIN, name);
	page_pad(page, LIST_INDENT);
	page_put(page, INK_PLAIN,
		 list.len <= PAGE_WIDTH - LIST_INDENT || page->style->verbose
			 ? list.text
			 : format_cpu_list(cpus).text);
	page_end_line(page);
}

static void put_isolation(const struct page *page, const struct machine *machine)
{
	struct cpuset housekeeping = machine_housekeeping(machine, NULL), offline = { 0 };

	vec_for_each(cpu, &machine->cpus)
		if (!cpu->online)
			cpuset_add(&offline, cpu->number);
	if (!cpuset_empty(&machine->isolated)) {
		put_set(page, "Isolated:", &machine->isolated);
		put_set(page, "Tickless:", &machine->nohz_full);
		put_set(page, "Housekeeping:", &housekeeping);
	} else if (machine_knows_isolation(machine)) {
		page_paragraph(page, "", "No CPU is isolated.");
	}
	put_set(page, "Offline:", &offline);
}

static void add_device(struct grid *grid, const struct machine *machine, const char *name,
		       const char *kind, int node, const int_vec *irqs)
{
	struct cpuset targets = { 0 };
	u64 count = 0;

	vec_for_each(number, irqs) {
		const struct irq *irq = machine_irq(machine, *number);

		if (irq && irq->row) {
			cpuset_or(&targets, irq_targets(irq));
			count += counter_total(machine->interrupts, irq->row);
		}
	}
	grid_add(grid, INK_PLAIN, name);
	grid_add(grid, INK_PLAIN, kind);
	grid_add(grid, INK_PLAIN, number_or_blank(node).text);
	grid_add(grid, INK_PLAIN, irqs->len ? format_count(irqs->len).text : "");
	grid_add(grid, INK_PLAIN, count ? format_flow(machine, count).text : "");
	grid_add(grid, INK_PLAIN, format_cpu_list(&targets).text);
}

/* Virtual devices have neither IRQs nor a node, and there can be hundreds. */
static void put_devices(const struct page *page, const struct machine *machine)
{
	struct grid grid = { .align = "llrrrl" };
	size_t rows = 0;

	grid_add_all(&grid, "device|kind|node|IRQs|interrupts|to CPUs");
	vec_for_each(nic, &machine->nics)
		if ((nic->irqs.len || nic->node >= 0) && has_room(page, &rows))
			add_device(&grid, machine, nic->name, "NIC", nic->node, &nic->irqs);
	vec_for_each(disk, &machine->disks)
		if ((disk->irqs.len || disk->node >= 0) && has_room(page, &rows))
			add_device(&grid, machine, disk->name, "disk", disk->node, &disk->irqs);
	put_table(page, &grid, rows, "devices");
}

static void add_irq(struct grid *grid, const struct machine *machine, const struct irq_flow *flow)
{
	const struct irq *irq = flow->irq;
	struct cpuset cpus = *irq_targets(irq);

	if (cpuset_empty(&cpus))
		for_each_cpu(cpu, &machine->interrupts->cpus)
			if (counter_get(machine->interrupts, irq->row, cpu))
				cpuset_add(&cpus, cpu);
	grid_add(grid, INK_PLAIN, number_or_blank(irq->number).text);
	grid_add(grid, cpuset_intersects(&cpus, &machine->isolated) ? INK_WARNING : INK_PLAIN,
		 format_cpu_list(&cpus).text);
	grid_add(grid, INK_PLAIN, format_flow(machine, flow->count).text);
	grid_add(grid, INK_PLAIN,
		 irq_is_movable(irq)   ? ""
		 : irq->managed == YES ? "yes"
				       : "probably");
	grid_add(grid, INK_PLAIN, irq->name);
}

static void put_irqs(const struct page *page, const struct machine *machine)
{
	struct grid grid = { .align = "rlrll" };
	flow_vec flows __autofree = device_flows(machine);
	size_t rows = 0;

	grid_add_all(&grid, "IRQ|to CPUs|interrupts|managed|name");
	vec_for_each(flow, &flows)
		if (has_room(page, &rows))
			add_irq(&grid, machine, flow);
	put_table(page, &grid, rows, "IRQs");
}

static void add_thread(struct grid *grid, const struct thread *thread)
{
	const char *policy = policy_name(thread->policy) ?: "";

	grid_add(grid, INK_PLAIN, format_cpu_list(&thread->affinity).text);
	grid_add(grid, INK_PLAIN, format_thread(thread).text);
	grid_add(grid, INK_PLAIN,
		 thread->rt_priority ? label_printf("%s %d", policy, thread->rt_priority).text
				     : policy);
	grid_add(grid, INK_PLAIN, thread->state == 'R' ? "running" : "sleeping");
}

static void put_pinned(const struct page *page, const struct topo *topo)
{
	const struct cpuset *watched = &topo->evidence->focus.cpus;
	struct grid grid = { .align = "rlll" };
	size_t rows = 0;

	grid_add_all(&grid, "CPU|pinned thread|policy|state");
	/* Those on the watched cores first, in case the rest do not fit. */
	for (int wanted = 1; wanted >= 0; wanted--)
		vec_for_each_ptr(thread, &topo->pinned)
			if (cpuset_intersects(&thread->affinity, watched) == wanted &&
			    has_room(page, &rows))
				add_thread(&grid, thread);
	put_table(page, &grid, rows, "pinned threads");
}

static void add_words(struct strbuf *text, const char *lead, const string_vec *words)
{
	vec_for_each(word, words)
		strbuf_printf(text, "%s%s", word == words->items ? lead : ", ", *word);
}

static void put_picks(const struct page *page, const struct topo *topo)
{
	const struct machine *machine = topo->evidence->machine;
	struct grid grid = { .align = "rrrl" };
	struct strbuf text = { 0 };
	struct cpuset cpus = { 0 };

	grid_add_all(&grid, "CPU|socket|node|why");
	vec_for_each(pick, &topo->picks) {
		const struct cpu *cpu = machine_cpu(machine, pick->cpu);

		cpuset_add(&cpus, pick->cpu);
		add_words(&text, "", &pick->reasons);
		add_words(&text, text.len ? "; but " : "but ", &pick->caveats);
		grid_add(&grid, INK_BOLD, number_or_blank(pick->cpu).text);
		grid_add(&grid, INK_PLAIN, number_or_blank(cpu->socket).text);
		grid_add(&grid, INK_PLAIN, number_or_blank(cpu->node).text);
		grid_add(&grid, INK_PLAIN, strbuf_text(&text));
		strbuf_free(&text);
	}
	strbuf_add_cpu_list(&text, &cpus);
	page_line(page, INK_BOLD, "Best for latency work: CPU%s %s", topo->picks.len > 1 ? "s" : "",
		  text.text);
	strbuf_free(&text);
	page_gap(page);
	page_grid(page, 0, &grid);
	if (topo->near && topo->near_node < 0) {
		page_gap(page);
		page_line(page, INK_PLAIN,
			  "%s belongs to no known node, so no core counts as nearer.", topo->near);
	}
}

void render_topo_text(struct strbuf *out, const struct topo *topo, const struct style *style)
{
	const struct machine *machine = topo->evidence->machine;
	const struct page page = { out, style };

	if (topo->picks.len)
		put_picks(&page, topo);
	if (topo->picks.len && !style->verbose)
		return;
	page_gap(&page);
	put_topo_summary(&page, machine);
	put_isolation(&page, machine);
	page_gap(&page);
	put_topo_map(&page, topo);
	put_devices(&page, machine);
	put_irqs(&page, machine);
	put_pinned(&page, topo);
}
