// SPDX-License-Identifier: GPL-2.0-only
/* The cores in rows, by socket, node and last-level cache. */
#include <corenoise/diagnosis/placement.h>

#include "output/formats.h"

#define LEVEL_WIDTH 7
#define CELL_GAP 2

enum level {
	LEVEL_SOCKET,
	LEVEL_NODE,
	LEVEL_CACHE,
	NR_LEVELS
};

enum mark {
	MARK_ISOLATED,
	MARK_PARTLY_ISOLATED,
	MARK_INTERRUPTS,
	MARK_PINNED,
	NR_MARKS
};

static const char *const level_names[NR_LEVELS] = { "socket", "node", "cache" };
static const char *const legends[NR_MARKS] = { "* isolated", "~ partly isolated",
					       "! steady device interrupts", "@ pinned thread" };

struct cell {
	int place[NR_LEVELS]; /* -1 at a level that is not shown */
	int leader;
	struct label text;
	u64 marks;
};

typedef VEC(struct cell) cell_vec;

struct part_counts {
	int cpus, cores, levels[NR_LEVELS];
};

static struct part_counts count_parts(const struct machine *machine)
{
	struct part_counts counts = { .levels[LEVEL_NODE] = machine->nodes.len };

	vec_for_each(cpu, &machine->cpus) {
		counts.cpus += cpu->online;
		counts.cores += cpu->core_leader == cpu->number;
		counts.levels[LEVEL_SOCKET] += cpu->socket_leader == cpu->number;
		counts.levels[LEVEL_CACHE] += cpu->llc_leader == cpu->number;
	}
	return counts;
}

static void add_count(struct strbuf *line, int count, const char *noun)
{
	if (count)
		strbuf_item(line, ", ", "%s %s%s", format_count(count).text, noun,
			    count > 1 ? "s" : "");
}

void put_topo_summary(const struct page *page, const struct machine *machine)
{
	struct part_counts counts = count_parts(machine);
	struct strbuf line __autofree = { 0 };

	add_count(&line, counts.cpus, "CPU");
	add_count(&line, counts.cores, "core");
	add_count(&line, counts.levels[LEVEL_CACHE], "last-level cache");
	add_count(&line, counts.levels[LEVEL_NODE], "node");
	add_count(&line, counts.levels[LEVEL_SOCKET], "socket");
	strbuf_puts(&line, counts.cores ? "." : "; the topology is unknown.");
	if (machine->kernel)
		strbuf_printf(&line, " Linux %s%s%s.", machine->kernel,
			      machine->hostname ? " on " : "", machine->hostname ?: "");
	page_flow(page, INK_BOLD, 0, line.text);
	page_end_line(page);
}

static u64 marks_of(const struct topo *topo, const struct cpuset *cpus)
{
	const struct machine *machine = topo->evidence->machine;
	u64 marks = 0;

	if (cpuset_intersects(cpus, &machine->isolated))
		marks = BIT(cpuset_subset(cpus, &machine->isolated) ? MARK_ISOLATED
								    : MARK_PARTLY_ISOLATED);
	for_each_cpu(cpu, cpus) {
		marks |= is_steady_flow(machine, topo->use[cpu].interrupts) ? BIT(MARK_INTERRUPTS)
									    : 0;
		marks |= topo->use[cpu].pinned ? BIT(MARK_PINNED) : 0;
	}
	return marks;
}

static struct cell cell_of(const struct topo *topo, const struct cpu *cpu, const bool *shown)
{
	struct cpuset self = cpuset_of(cpu->number);
	struct cpuset cpus = machine_cores_of(topo->evidence->machine, &self);
	struct cell cell = { { cpu->socket, cpu->node, cpu->llc },
			     cpu->number,
			     .marks = marks_of(topo, &cpus) };
	struct strbuf text __autofree = { 0 };

	for (int level = 0; level < NR_LEVELS; level++)
		cell.place[level] = shown[level] ? cell.place[level] : -1;
	strbuf_add_cpu_list(&text, &cpus);
	for (int mark = 0; mark < NR_MARKS; mark++)
		if (cell.marks & BIT(mark))
			strbuf_putc(&text, *legends[mark]);
	cell.text = label_printf("%s", strbuf_text(&text));
	return cell;
}

/* The first level at which two cells part, or NR_LEVELS. */
static int parting_level(const struct cell *a, const struct cell *b)
{
	int level = 0;

	while (level < NR_LEVELS && a->place[level] == b->place[level])
		level++;
	return level;
}

static int by_place(const void *left, const void *right)
{
	const struct cell *a = left, *b = right;
	int level = parting_level(a, b);

	return level < NR_LEVELS ? COMPARE(a->place[level], b->place[level])
				 : COMPARE(a->leader, b->leader);
}

/* Names the levels from this one on, and returns the column where the cells start. */
static size_t put_place(const struct page *page, const bool *shown, const struct cell *cell,
			int from)
{
	size_t column = 0;

	for (int level = 0; level < NR_LEVELS; level++) {
		if (!shown[level])
			continue;
		page_pad(page, column);
		if (!cell)
			page_put(page, INK_DIM, level_names[level]);
		else if (level >= from && cell->place[level] >= 0)
			page_printf(page, INK_PLAIN, "%d", cell->place[level]);
		column += LEVEL_WIDTH;
	}
	page_pad(page, column);
	return column;
}

static void put_cells(const struct page *page, const cell_vec *cells, const bool *shown)
{
	size_t width = CELL_GAP, column = 0, start, per_row, in_row = 0;

	vec_for_each(cell, cells)
		width = MAX(width, strlen(cell->text.text) + CELL_GAP);
	start = put_place(page, shown, NULL, 0);
	page_put(page, INK_DIM, "the CPUs of each core");
	/* An even number, so that the rows of a regular machine tend to come out full. */
	per_row = MAX((PAGE_WIDTH + CELL_GAP - start) / width / 2 * 2, (size_t)1);
	vec_for_each(cell, cells) {
		int level = cell == cells->items ? 0 : parting_level(cell - 1, cell);

		if (level < NR_LEVELS || in_row == per_row || cell == cells->items) {
			page_end_line(page);
			column = put_place(page, shown, cell, level);
			in_row = 0;
		}
		page_pad(page, column + in_row++ * width);
		page_put(page, cell->marks & BIT(MARK_ISOLATED) ? INK_GOOD : INK_PLAIN,
			 cell->text.text);
	}
	page_end_line(page);
}

static void put_legend(const struct page *page, const cell_vec *cells)
{
	struct strbuf line __autofree = { 0 };
	u64 marks = 0;

	vec_for_each(cell, cells)
		marks |= cell->marks;
	for (int mark = 0; mark < NR_MARKS; mark++)
		if (marks & BIT(mark))
			strbuf_item(&line, "   ", "%s", legends[mark]);
	if (marks)
		page_line(page, INK_DIM, "%s", line.text);
}

void put_topo_map(const struct page *page, const struct topo *topo)
{
	const struct machine *machine = topo->evidence->machine;
	struct part_counts counts = count_parts(machine);
	cell_vec cells __autofree = { 0 };
	bool shown[NR_LEVELS];

	/* A level with a group for each core would only repeat the cores, one to a line. */
	for (int level = 0; level < NR_LEVELS; level++)
		shown[level] = counts.levels[level] == 1 ||
			       (counts.levels[level] && counts.levels[level] < counts.cores);
	vec_for_each(cpu, &machine->cpus)
		if (cpu->online && (cpu->core_leader == cpu->number || cpu->core_leader == NO_CPU))
			*vec_push(&cells) = cell_of(topo, cpu, shown);
	vec_sort(&cells, by_place);
	put_cells(page, &cells, shown);
	put_legend(page, &cells);
}
