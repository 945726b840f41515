// SPDX-License-Identifier: GPL-2.0-only
/* The machine as tiles: sockets hold caches, caches hold cores, and cores hold threads. */
#include "html.h"

#define MOST_LARGE_TILES 16

enum look {
	LOOK_UNWATCHED,
	LOOK_UNKNOWN,
	LOOK_IDLE,
	LOOK_QUIET,
	LOOK_WARNING,
	LOOK_CRITICAL,
	NR_LOOKS
};

/* The marks keep the map readable in grey, and to those who see colour differently. */
static const struct {
	const char *class, *mark, *meaning;
} looks[NR_LOOKS] = {
	[LOOK_UNWATCHED] = { "unwatched", "", "not watched" },
	[LOOK_UNKNOWN] = { "unknown", "?", "unknown" },
	[LOOK_IDLE] = { "idle", "\u2013", "idle" },
	[LOOK_QUIET] = { "good", "\u2713", "quiet" },
	[LOOK_WARNING] = { "warning", "!", "warning" },
	[LOOK_CRITICAL] = { "critical", "!!", "critical" },
};

static const enum look by_severity[NR_SEVERITIES] = {
	[SEVERITY_WARNING] = LOOK_WARNING,
	[SEVERITY_CRITICAL] = LOOK_CRITICAL,
};

struct tile {
	int cpu, socket, llc, core, node;
	bool isolated;
	enum look look;
	const struct core_report *watched; /* or NULL */
};

typedef VEC(struct tile) tile_vec;

static enum look look_of_core(const struct core_report *core)
{
	static const enum look by_verdict[NR_VERDICTS] = {
		[VERDICT_UNKNOWN] = LOOK_UNKNOWN,
		[VERDICT_IDLE] = LOOK_IDLE,
		[VERDICT_QUIET] = LOOK_QUIET,
		[VERDICT_NOISY] = LOOK_WARNING,
	};

	return MAX(by_verdict[core->verdict], by_severity[core->severity]);
}

static struct tile *find_tile(tile_vec *tiles, int cpu)
{
	vec_for_each(tile, tiles)
		if (tile->cpu == cpu)
			return tile;
	return NULL;
}

static int by_place(const void *left, const void *right)
{
	const struct tile *a = left, *b = right;

	return COMPARE(a->socket, b->socket) ?: COMPARE(a->llc, b->llc) ?:
	       COMPARE(a->core, b->core) ?: COMPARE(a->cpu, b->cpu);
}

static void make_tiles(tile_vec *tiles, const struct report *report)
{
	const struct machine *machine = report->evidence->machine;

	vec_for_each(cpu, &machine->cpus)
		if (cpu->online)
			*vec_push(tiles) = (struct tile){
				cpu->number,
				cpu->socket,
				cpu->llc,
				cpu->core,
				cpu->node,
				.isolated = cpuset_has(&machine->isolated, cpu->number),
			};
	vec_for_each(core, &report->cores) {
		struct tile *tile = find_tile(tiles, core->cpu);

		if (!tile)
			*(tile = vec_push(tiles)) = (struct tile){
				.cpu = core->cpu, .socket = -1, .llc = -1, .core = -1, .node = -1
			};
		tile->watched = core;
		tile->look = look_of_core(core);
	}
	vec_for_each_ptr(finding, &report->findings)
		vec_for_each(tile, tiles)
			if (!tile->watched && cpuset_has(&finding->cpus, tile->cpu))
				tile->look = MAX(tile->look, by_severity[finding->severity]);
	vec_sort(tiles, by_place);
}

static void put_tile(struct strbuf *out, const struct tile *tile, u64 window_ns)
{
	const char *victim = tile->watched ? tile->watched->victim.comm : NULL;
	u64 noise_ns = tile->watched ? tile->watched->noise_ns : UNMEASURED;
	struct label lost = { 0 };

	if (noise_ns != UNMEASURED && window_ns && window_ns != UNMEASURED)
		lost = label_printf("%s lost", format_share((double)noise_ns / window_ns).text);
	markup(out,
	       "<div class=\"tile %s%s\" title=\"CPU %d: %s%s%s\"><b>%d</b><i>%s</i>"
	       "<small>%s</small><small>%s</small></div>",
	       looks[tile->look].class, tile->isolated ? " isolated" : "", tile->cpu,
	       looks[tile->look].meaning, *lost.text ? ", " : "", lost.text, tile->cpu,
	       looks[tile->look].mark, victim, lost.text);
}

static void open_socket(struct strbuf *out, const struct tile *first, const struct tile *end)
{
	struct strbuf list __autofree = { 0 };
	struct cpuset nodes = { 0 };

	for (const struct tile *tile = first; tile < end && tile->socket == first->socket; tile++)
		cpuset_add(&nodes, tile->node);
	strbuf_add_cpu_list(&list, &nodes);
	if (first->socket < 0)
		markup(out, "<div class=\"socket\"><h4>Topology not recorded</h4>");
	else
		markup(out, "<div class=\"socket\"><h4>Socket %d%s%s</h4>", first->socket,
		       list.len ? ", node " : "", list.text);
}

/* How many boxes lie between two neighbours: of the core, the cache and the socket. */
static int walls_between(const struct tile *a, const struct tile *b)
{
	if (a->socket != b->socket)
		return 3;
	if (a->llc != b->llc)
		return 2;
	return a->core != b->core || a->core < 0;
}

bool html_can_map(const struct report *report)
{
	return report->evidence->machine->cpus.len || report->cores.len;
}

void html_map(struct strbuf *out, const struct report *report)
{
	tile_vec tiles __autofree = { 0 };

	make_tiles(&tiles, report);
	markup(out, "<div class=\"map %s\">\n", tiles.len <= MOST_LARGE_TILES ? "large" : "small");
	vec_for_each(tile, &tiles) {
		const struct tile *end = tiles.items + tiles.len;
		int walls = tile == tiles.items ? 3 : walls_between(tile - 1, tile);

		if (walls >= 3)
			open_socket(out, tile, end);
		if (walls >= 2)
			markup(out, "<div class=\"cache\">");
		if (walls >= 1)
			markup(out, "<div class=\"core\">");
		put_tile(out, tile, report->evidence->window_ns);
		for (walls = tile + 1 == end ? 3 : walls_between(tile, tile + 1); walls; walls--)
			markup(out, "</div>\n");
	}
	markup(out, "</div>\n");
}

void html_map_legend(struct strbuf *out)
{
	markup(out, "<p class=\"legend\">");
	for (int look = NR_LOOKS - 1; look >= 0; look--)
		markup(out, "<span><i class=\"tile %s\">%s</i>%s</span> ", looks[look].class,
		       looks[look].mark, looks[look].meaning);
	markup(out, "<span><i class=\"tile isolated\"></i>isolated</span> "
		    "<span>SMT siblings are stacked; a shaded group shares a cache.</span></p>\n");
}
