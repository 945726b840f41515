// SPDX-License-Identifier: GPL-2.0-only
/* The machine as tiles: sockets hold caches, caches hold cores, and a core's threads are stacked.
 */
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

struct tile {
	int cpu, socket, llc, core, node;
	bool isolated;
	enum look look;
	const cJSON *watched; /* or NULL */
};

typedef VEC(struct tile) tile_vec;

static enum look look_of_severity(const cJSON *json)
{
	const char *severity = json_get_text(json, "severity");

	if (streq(severity, "critical"))
		return LOOK_CRITICAL;
	return streq(severity, "warning") ? LOOK_WARNING : LOOK_UNWATCHED;
}

static enum look look_of_core(const cJSON *core)
{
	const char *verdict = json_get_text(core, "verdict");

	if (streq(verdict, "noisy"))
		return look_of_severity(core) == LOOK_CRITICAL ? LOOK_CRITICAL : LOOK_WARNING;
	if (streq(verdict, "quiet"))
		return LOOK_QUIET;
	return streq(verdict, "idle") ? LOOK_IDLE : LOOK_UNKNOWN;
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

static void read_tiles(tile_vec *tiles, const cJSON *report)
{
	json_for_each(cpu, json_get(json_get(report, "machine"), "cpus"))
		if (json_get_bool(cpu, "online") && tiles->len < MAX_CPUS)
			*vec_push(tiles) = (struct tile){
				.cpu = json_get_int(cpu, "cpu"),
				.socket = json_get_int(cpu, "socket"),
				.llc = json_get_int(cpu, "llc"),
				.core = json_get_int(cpu, "core"),
				.node = json_get_int(cpu, "node"),
				.isolated = json_get_bool(cpu, "isolated"),
			};
	json_for_each(core, json_get(report, "cpus")) {
		int cpu = json_get_int(core, "cpu");
		struct tile *tile = find_tile(tiles, cpu);

		if (!tile)
			*(tile = vec_push(tiles)) = (struct tile){
				.cpu = cpu, .socket = -1, .llc = -1, .core = -1, .node = -1
			};
		tile->watched = core;
		tile->look = look_of_core(core);
	}
	json_for_each(finding, json_get(report, "findings")) {
		struct cpuset cpus = json_get_cpus(finding, "cpus");
		enum look look = look_of_severity(finding);

		vec_for_each(tile, tiles)
			if (!tile->watched && cpuset_has(&cpus, tile->cpu))
				tile->look = MAX(tile->look, look);
	}
	vec_sort(tiles, by_place);
}

static void put_tile(struct strbuf *out, const struct tile *tile, u64 window_ns)
{
	const char *victim = json_get_text(json_get(tile->watched, "victim"), "comm");
	u64 noise_ns = json_get_u64(tile->watched, "noise_ns");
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
	struct strbuf list = { 0 };
	struct cpuset nodes = { 0 };

	for (const struct tile *tile = first; tile < end && tile->socket == first->socket; tile++)
		cpuset_add(&nodes, tile->node);
	strbuf_add_cpu_list(&list, &nodes);
	if (first->socket < 0)
		markup(out, "<div class=\"socket\"><h4>Topology not recorded</h4>");
	else
		markup(out, "<div class=\"socket\"><h4>Socket %d%s%s</h4>", first->socket,
		       list.len ? ", node " : "", list.text);
	strbuf_free(&list);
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

bool html_can_map(const cJSON *report)
{
	return json_first(json_get(json_get(report, "machine"), "cpus")) ||
	       json_first(json_get(report, "cpus"));
}

void html_map(struct strbuf *out, const cJSON *report)
{
	tile_vec tiles = { 0 };

	read_tiles(&tiles, report);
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
		put_tile(out, tile, json_get_u64(report, "window_ns"));
		for (walls = tile + 1 == end ? 3 : walls_between(tile, tile + 1); walls; walls--)
			markup(out, "</div>\n");
	}
	markup(out, "</div>\n");
	vec_free(&tiles);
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
