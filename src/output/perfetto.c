// SPDX-License-Identifier: GPL-2.0-only
/* The worst episodes as Chrome trace events, which ui.perfetto.dev opens. */
#include "formats.h"

#define MOST_EPISODES 500

/* Slices on one track must nest, so senders and waiting work have tracks of their own. */
enum track_group {
	GROUP_CORES = 1,
	GROUP_SENDERS,
	GROUP_WORK
};

struct track {
	enum track_group group;
	int number;
};

struct trace {
	cJSON *events;
	struct cpuset senders;
	int arrows, waits;
};

/* The format counts in microseconds, and a double would round the nanoseconds of a long run. */
static void add_time(cJSON *event, const char *key, u64 ns)
{
	json_add(event, key,
		 cJSON_CreateRaw(label_printf("%llu.%03llu", ns / NS_PER_US, ns % NS_PER_US).text));
}

static cJSON *add_event(struct trace *trace, const char *phase, const char *name,
			struct track track)
{
	cJSON *event = json_add_object(trace->events, NULL);

	json_add_text(event, "ph", phase);
	json_add_text(event, "name", name);
	json_add_int(event, "pid", track.group);
	/* Viewers take a tid of 0 for the idle task, and merge equal tids of different pids. */
	json_add_int(event, "tid", track.group * 10000 + track.number);
	return event;
}

static void name_track(struct trace *trace, struct track track, const char *name)
{
	json_add_text(json_add_object(add_event(trace, "M", "thread_name", track), "args"), "name",
		      name);
}

static void name_group(struct trace *trace, enum track_group group, const char *name)
{
	cJSON *event = add_event(trace, "M", "process_name", (struct track){ group, 0 });

	json_add_text(json_add_object(event, "args"), "name", name);
}

/* Returns its arguments, to add to. */
static cJSON *add_slice(struct trace *trace, struct track track, const char *category,
			const char *name, struct time_range range)
{
	cJSON *event = add_event(trace, "X", name, track);

	json_add_text(event, "cat", category);
	add_time(event, "ts", range.from_ns);
	add_time(event, "dur", range.to_ns - range.from_ns);
	return json_add_object(event, "args");
}

static void add_arrow_end(struct trace *trace, const char *phase, struct track track, u64 ns)
{
	cJSON *event = add_event(trace, phase, "caused", track);

	json_add_text(event, "cat", "origin");
	add_time(event, "ts", ns);
	json_add_int(event, "id", trace->arrows);
	json_add_text(event, "bp", "e");
}

static void add_arrow(struct trace *trace, const struct span *span, struct track to, u64 arrival_ns)
{
	struct track from = { GROUP_SENDERS, span->origin.cpu };
	struct label sender = phrase_sender(&span->origin);

	if (!*sender.text || span->origin.cpu < 0 || span->sent_ns > arrival_ns)
		return;
	if (!cpuset_has(&trace->senders, from.number))
		name_track(trace, from, label_printf("from CPU %d", from.number).text);
	cpuset_add(&trace->senders, from.number);
	add_slice(trace, from, "sender", sender.text,
		  (struct time_range){ span->sent_ns, span->sent_ns + 1 });
	trace->arrows++;
	add_arrow_end(trace, "s", from, span->sent_ns);
	add_arrow_end(trace, "f", to, arrival_ns);
}

static void add_spans(struct trace *trace, struct track track, const struct episode *episode)
{
	u64 open_until[MAX_SPANS + 1] = { episode->end_ns };
	size_t depth = 0;

	for (size_t i = 0; i < episode->nr_spans && i < MAX_SPANS; i++) {
		const struct span *span = &episode->spans[i];
		struct time_range range;
		cJSON *args;

		range.from_ns = MIN(MAX(span->start_ns, episode->start_ns), episode->end_ns);
		while (depth && open_until[depth] <= range.from_ns)
			depth--;
		range.to_ns = MIN(MAX(span->start_ns + span->length_ns, range.from_ns),
				  open_until[depth]);
		open_until[++depth] = range.to_ns;
		args = add_slice(trace, track, source_kind_names[span->kind],
				 phrase_span(span).text, range);
		if (span->origin.kind != ORIGIN_UNKNOWN)
			json_add_text(args, "origin", phrase_sender(&span->origin).text);
		add_arrow(trace, span, track, range.from_ns);
	}
}

static void add_episode(struct trace *trace, const struct shown_episode *shown)
{
	const struct episode *episode = shown->episode;
	const struct finding *finding = shown->finding;
	struct track track = { GROUP_CORES, episode->cpu };
	cJSON *args;

	if (shown->wait) {
		track = (struct track){ GROUP_WORK, trace->waits++ };
		name_track(trace, track, shown->wait->function ?: "work");
	}
	args = add_slice(trace, track, "episode", finding ? finding->id : "gap",
			 (struct time_range){ episode->start_ns, episode->end_ns });
	json_add_u64(args, "gap_ns", episode->noise_ns);
	json_add_bool(args, "lower_bound", episode->cut);
	if (episode->victim.tid)
		json_add_text(args, "victim", format_who(&episode->victim).text);
	if (finding)
		json_add_text(args, "summary", finding->summary);
	if (finding && finding->fixes.len)
		json_add_text(args, "fix",
			      finding->fixes.items->command ?: finding->fixes.items->text);
	add_spans(trace, track, episode);
}

void render_perfetto(struct strbuf *out, const struct report *report,
		     const struct style *style __unused)
{
	u64 started_at = report->evidence->started_at;
	cJSON *root = cJSON_CreateObject(), *about;
	struct trace trace = { .events = json_add_array(root, "traceEvents") };
	struct shown_episodes chosen;

	name_group(&trace, GROUP_CORES, "Watched cores");
	vec_for_each(core, &report->cores)
		name_track(&trace, (struct track){ GROUP_CORES, core->cpu },
			   label_printf("CPU %d %s", core->cpu,
					core->victim.comm ?: verdict_names[core->verdict])
				   .text);
	shown_episodes_choose(&chosen, report, MOST_EPISODES);
	vec_for_each(shown, &chosen.list)
		add_episode(&trace, shown);
	shown_episodes_free(&chosen);
	if (trace.arrows)
		name_group(&trace, GROUP_SENDERS, "Senders");
	if (trace.waits)
		name_group(&trace, GROUP_WORK, "Waiting work");

	json_add_text(root, "displayTimeUnit", "ns");
	about = json_add_object(root, "otherData");
	json_add_text(about, "version", "corenoise " CORENOISE_VERSION);
	json_add_text(about, "summary", report->headline);
	json_add_text(about, "started_at", started_at ? phrase_utc(started_at).text : NULL);
	json_finish(out, root, false);
}
