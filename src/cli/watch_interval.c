// SPDX-License-Identifier: GPL-2.0-only
/* --interval: a line for each watched core as the window goes on. It names no task or device. */
#include "watch.h"

#define LINES_PER_HEADING 40

/* What is known of one core in one interval; the rest is UNMEASURED. */
struct line {
	u64 noise_ns, max_ns, episodes, losses;
	u64 interrupts, ticks, ipis, softirqs;
	const char *mostly;
};

struct tally {
	u64 max_ns, episodes, losses;
	u64 noise_ns[NR_MECHANISMS];
	u64 advance_ns; /* of an open gap, what earlier lines have shown */
};

struct intervals {
	struct watch *watch;
	bool timed;
	struct tally *tallies; /* indexed by CPU number */
	size_t nr_cpus;
	struct cpuset visited;
	struct counters *interrupts, *softirqs; /* as they stood at the last lines */
	u64 last_ns;
	int lines_since_heading;
};

struct intervals *intervals_new(struct watch *watch)
{
	struct intervals *intervals = xcalloc(1, sizeof(*intervals));

	intervals->watch = watch;
	intervals->timed = watch->reader || watch->spinner;
	intervals->nr_cpus = cpuset_last(&watch->evidence->machine->online) + 1;
	intervals->tallies = xcalloc(intervals->nr_cpus, sizeof(*intervals->tallies));
	intervals->lines_since_heading = LINES_PER_HEADING;
	return intervals;
}

static void count_loss(void *context, const struct event *event)
{
	struct intervals *intervals = context;

	if (event->type == EVENT_LOST && event->time >= intervals->watch->start &&
	    event->cpu < intervals->nr_cpus)
		intervals->tallies[event->cpu].losses++;
}

struct event_sink intervals_tap(struct intervals *intervals)
{
	return (struct event_sink){ intervals ? count_loss : NULL, intervals };
}

void intervals_add(struct intervals *intervals, const struct episode *episode,
		   const struct cause *cause)
{
	struct tally *tally;

	if (!intervals)
		return;
	tally = &intervals->tallies[episode->cpu];
	tally->episodes++;
	tally->max_ns = MAX(tally->max_ns, episode->noise_ns);
	tally->noise_ns[cause->key.mechanism] += episode->noise_ns;
	cpuset_add(&intervals->visited, episode->cpu);
}

/* Returns what was counted since the last call. */
static struct counters *advance(struct counters **last, const char *path)
{
	struct counters *now = read_counters(path);
	struct counters *since = now && *last ? counters_subtract(now, *last) : NULL;

	counters_free(*last);
	*last = now;
	return since;
}

void intervals_open(struct intervals *intervals)
{
	if (!intervals || intervals->timed)
		return;
	intervals->interrupts = read_counters("/proc/interrupts");
	intervals->softirqs = read_counters("/proc/softirqs");
}

u64 intervals_due(const struct intervals *intervals)
{
	return intervals ? intervals->last_ns + intervals->watch->options->interval_ns : UNMEASURED;
}

static struct line unmeasured_line(void)
{
	struct line line;

	memset(&line, 0xff, sizeof(line));
	line.mostly = NULL;
	return line;
}

/* Also clears the tally. A gap that is still open counts as far as it has come. */
static struct line timed_line(struct tally *tally, u64 ongoing_ns)
{
	struct line line = unmeasured_line();
	u64 shown_ns;
	int most = 0;

	line.noise_ns = ongoing_ns;
	for (int i = 0; i < NR_MECHANISMS; i++) {
		line.noise_ns += tally->noise_ns[i];
		if (tally->noise_ns[i] > tally->noise_ns[most])
			most = i;
	}
	shown_ns = MIN(tally->advance_ns, line.noise_ns);
	line.noise_ns -= shown_ns;
	line.max_ns = MAX(tally->max_ns, ongoing_ns);
	line.episodes = tally->episodes;
	line.losses = tally->losses;
	line.mostly = tally->noise_ns[most] ? mechanism_names[most] : NULL;
	if (ongoing_ns > tally->noise_ns[most])
		line.mostly = "ongoing";
	*tally = (struct tally){ .advance_ns = tally->advance_ns - shown_ns + ongoing_ns };
	return line;
}

static struct line counted_line(const struct counters *hard, const struct counters *soft, int cpu)
{
	struct line line = unmeasured_line();

	if (hard) {
		line.interrupts = counters_sum(hard, ROW_DEVICE, cpu);
		line.ticks = counters_sum(hard, ROW_LOCAL_TIMER, cpu);
		line.ipis = counters_sum(hard, ROW_RESCHEDULE, cpu) +
			    counters_sum(hard, ROW_CALL_FUNCTION, cpu) +
			    counters_sum(hard, ROW_IRQ_WORK, cpu);
	}
	if (soft)
		line.softirqs = counters_sum(soft, ROW_SOFTIRQ, cpu);
	return line;
}

static void add_json(struct strbuf *out, int cpu, u64 at_ns, u64 length_ns, const struct line *line)
{
	const struct {
		const char *key;
		u64 value;
	} fields[] = {
		{ "at_ns", at_ns },
		{ "interval_ns", length_ns },
		{ "cpu", cpu },
		{ "noise_ns", line->noise_ns },
		{ "max_ns", line->max_ns },
		{ "episodes", line->episodes },
		{ "losses", line->losses },
		{ "device_irqs", line->interrupts },
		{ "timer_irqs", line->ticks },
		{ "ipis", line->ipis },
		{ "softirqs", line->softirqs },
	};

	strbuf_puts(out, "{\"schema\":1,\"type\":\"interval\"");
	array_for_each(field, fields)
		strbuf_printf(out, ",\"%s\":%s", field->key,
			      field->value == UNMEASURED ? "null"
							 : label_printf("%llu", field->value).text);
	strbuf_printf(out, ",\"mostly\":%s}\n",
		      line->mostly ? label_printf("\"%s\"", line->mostly).text : "null");
}

static struct label count_or_dash(u64 count)
{
	return count == UNMEASURED ? label_printf("-") : format_count(count);
}

static void add_text(struct strbuf *out, int cpu, u64 at_ns, u64 length_ns, const struct line *line)
{
	strbuf_printf(out, "%9.3f %4d", (double)at_ns / NS_PER_SEC, cpu);
	if (line->noise_ns == UNMEASURED)
		strbuf_printf(out, " %10s %10s %10s %10s\n", count_or_dash(line->interrupts).text,
			      count_or_dash(line->ticks).text, count_or_dash(line->ipis).text,
			      count_or_dash(line->softirqs).text);
	else
		strbuf_printf(out, " %8s %10s %10s  %s%s\n",
			      format_share((double)line->noise_ns / length_ns).text,
			      format_duration(line->max_ns).text, format_count(line->episodes).text,
			      line->mostly ?: "-", line->losses ? " (events were lost)" : "");
}

static void add_heading(struct strbuf *out, struct intervals *intervals)
{
	if (intervals->lines_since_heading < LINES_PER_HEADING)
		return;
	intervals->lines_since_heading = 0;
	strbuf_puts(out, intervals->timed
				 ? "  seconds  CPU     lost      worst       gaps  mostly\n"
				 : "  seconds  CPU     device      timer       IPIs   softirqs\n");
}

/* Until COMMAND's cores are settled: those it is pinned to or was disturbed on, if any. */
static struct cpuset shown_cpus(const struct intervals *intervals)
{
	const struct watch *watch = intervals->watch;
	struct cpuset cpus = intervals->visited;

	if (!watch->roaming)
		return watch->evidence->focus.cpus;
	cpuset_or(&cpus, &watch->pinned);
	return cpuset_empty(&cpus) ? watch->evidence->focus.cpus : cpus;
}

static void add_lines(struct strbuf *out, struct intervals *intervals, u64 at_ns)
{
	const struct watch *watch = intervals->watch;
	bool json = watch->options->format == FORMAT_JSON, timed = intervals->timed;
	struct counters *hard = timed ? NULL : advance(&intervals->interrupts, "/proc/interrupts");
	struct counters *soft = timed ? NULL : advance(&intervals->softirqs, "/proc/softirqs");
	struct cpuset cpus = shown_cpus(intervals);

	if (!json)
		add_heading(out, intervals);
	for_each_cpu(cpu, &cpus) {
		struct line line =
			timed ? timed_line(&intervals->tallies[cpu],
					   flow_ongoing_ns(watch, cpu, watch->start + at_ns))
			      : counted_line(hard, soft, cpu);

		(json ? add_json : add_text)(out, cpu, at_ns, at_ns - intervals->last_ns, &line);
		intervals->lines_since_heading++;
	}
	counters_free(hard);
	counters_free(soft);
}

void intervals_print(struct intervals *intervals, u64 at_ns)
{
	struct strbuf out = { 0 };

	if (!intervals || at_ns <= intervals->last_ns)
		return;
	add_lines(&out, intervals, at_ns);
	outlet_put(&intervals->watch->lines, strbuf_text(&out));
	strbuf_free(&out);
	intervals->last_ns = at_ns;
}

void intervals_free(struct intervals *intervals)
{
	if (!intervals)
		return;
	counters_free(intervals->interrupts);
	counters_free(intervals->softirqs);
	free(intervals->tallies);
	free(intervals);
}
