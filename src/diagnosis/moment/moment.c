// SPDX-License-Identifier: GPL-2.0-only
/* "We had a spike then: was it the OS?" */
#include "parts.h"

/* An application signals after it has noticed, so the cause lies before the mark. */
#define MARK_LOOKS_BACK_NS (100 * NS_PER_MS)
#define MARK_NEIGHBOURHOOD_NS NS_PER_SEC
/* Clocks and logs differ a little, so a much longer gap this close is worth a word. */
#define NEIGHBOURHOOD_NS (10 * NS_PER_MS)
#define NOTABLY_LONGER 2

static const char *who_text(struct report *report, const struct who *who)
{
	return report_text(report, "%s", who->tid ? format_who(who).text : "a task there");
}

static void answer_core(struct report *report, struct moment_core *core,
			const struct moment_hit *hit)
{
	const struct episode *episode = hit->worst.episode;

	core->max_ns = hit->lossy || hit->untimed ? UNMEASURED : hit->bound_ns;
	if (episode && episode->noise_ns >= hit->bound_ns) {
		core->answer = MOMENT_INTERRUPTED;
		core->text = report_text(
			report, "%s %s %s%s at once", who_text(report, &episode->victim),
			is_stall(&hit->worst.cause) ? "stalled for"
			: episode->victim.tid	    ? "lost"
						    : "would have lost",
			episode->cut ? "at least " : "", format_duration(episode->noise_ns).text);
	} else if (core->max_ns == UNMEASURED) {
		core->text = hit->untimed ? "the input does not say when things happened there"
					  : "events were lost there";
	} else {
		core->answer = MOMENT_QUIET;
		core->text = !core->max_ns
				     ? "nothing interrupted it"
				     : report_text(report, "nothing longer than %s touched it",
						   format_duration(core->max_ns).text);
	}
}

/* An episode that was replayed, or filed under CAUSE_OVERFLOW, may match no cause exactly. */
static int likeness(const struct cause_key *a, const struct cause_key *b)
{
	if (a->mechanism != b->mechanism || a->cpu != b->cpu)
		return 0;
	if (a->name != b->name || a->function != b->function)
		return !!(b->flags & CAUSE_OVERFLOW);
	return 2 + 4 * (a->irq == b->irq && a->dev == b->dev) + 2 * (a->flags == b->flags) +
	       (a->displacer.comm == b->displacer.comm) + (a->origin.name == b->origin.name) +
	       (a->origin.task.comm == b->origin.task.comm) + (a->origin.cpu == b->origin.cpu);
}

static void explain(struct report *report, struct moment *moment, const struct kept_episode *worst)
{
	const char *stack = NULL;
	int best = 0;

	moment->episode = worst->episode;
	moment->is_stall = is_stall(&worst->cause);
	vec_for_each_ptr(finding, &report->findings) {
		vec_for_each_ptr(cause, &finding->causes) {
			int score = likeness(&worst->cause, &cause->key);

			if (score <= best)
				continue;
			best = score;
			moment->finding = finding;
			stack = cause->stack;
		}
	}
	moment_add_steps(report, moment, &worst->cause, stack);
}

/* The core for the headline: the worst interrupted, else one that was not recorded. */
static const struct moment_core *leading_core(const struct moment *moment,
					      const struct moment_hit *hits)
{
	static const int ranks[] = {
		[MOMENT_QUIET] = 0, [MOMENT_NOT_RECORDED] = 1, [MOMENT_INTERRUPTED] = 2
	};
	size_t best = 0;

	for (size_t i = 1; i < moment->nr_cores; i++)
		if ((COMPARE(ranks[moment->cores[i].answer], ranks[moment->cores[best].answer])
			     ?: COMPARE(hits[i].bound_ns, hits[best].bound_ns)) > 0)
			best = i;
	return &moment->cores[best];
}

static const char *headline(struct report *report, const struct moment_core *core, const char *when)
{
	const struct label all = format_cpus(&report->evidence->focus.cpus);

	if (report->moment->is_stall)
		return report_text(report, "%s, on CPU %d, %s.", when, core->cpu, core->text);
	if (core->answer == MOMENT_INTERRUPTED)
		return report_text(report, "%s, CPU %d was interrupted: %s.", when, core->cpu,
				   core->text);
	if (core->answer == MOMENT_NOT_RECORDED)
		return report_text(report, "%s, CPU %d was not recorded: %s.", when, core->cpu,
				   core->text);
	if (!core->max_ns)
		return report_text(report, "%s, nothing interrupted %s.", when, all.text);
	return report_text(report, "%s, nothing longer than %s touched %s.", when,
			   format_duration(core->max_ns).text, all.text);
}

static const char *note_neighbour(struct report *report, struct time_range range, u64 reach,
				  u64 longest_ns)
{
	struct time_range around = { range.from_ns - MIN(range.from_ns, reach),
				     range.to_ns + reach };
	const struct episode *near = worst_kept(report->evidence, around);
	bool earlier = near && near->end_ns < range.from_ns;

	if (!near || near->noise_ns <= NOTABLY_LONGER * longest_ns)
		return NULL;
	return report_text(report, "CPU %d had a gap of %s just %s, at %s.", near->cpu,
			   format_duration(near->noise_ns).text, earlier ? "before" : "after",
			   format_instant(report->evidence, near->start_ns, 6).text);
}

static const char *note_limits(const struct evidence *evidence)
{
	const struct trace_facts *facts = &evidence->measurement->facts;

	if (trace_has(facts, EVENT_GAP_BEGIN))
		return NULL;
	if (!trace_has(facts, EVENT_HARD_ENTRY))
		return "Interrupts were not traced, so that does not rule one out.";
	if (!trace_has(facts, EVENT_SWITCH))
		return "Task switches were not traced, so that does not rule one out.";
	return "That leaves the application itself, and what no trace shows: firmware, a hypervisor, "
	       "caches.";
}

static struct moment *new_moment(struct report *report, enum moment_trigger trigger)
{
	struct moment *moment = pool_zalloc(&report->pool, sizeof(*moment));

	moment->trigger = trigger;
	moment->next = report->moment;
	return report->moment = moment;
}

static bool require_measurement(struct report *report)
{
	const struct evidence *evidence = report->evidence;

	if (evidence->measurement && evidence->measurement->cores.len)
		return true;
	report->moment->headline =
		evidence->machine->basis == BASIS_NONE
			? "That moment was not recorded: there is no trace."
			: "That moment was not recorded: there are only counters, which have no times.";
	return false;
}

static void answer_range(struct report *report, struct time_range range, u64 reach,
			 const char *when)
{
	const struct measurement *measurement = report->evidence->measurement;
	const struct moment_hit *hits = find_hits(report, range), *seen;
	struct moment *moment = report->moment;
	const struct moment_core *lead;

	moment->range = range;
	moment->nr_cores = measurement->cores.len;
	moment->cores = pool_zalloc(&report->pool, moment->nr_cores * sizeof(*moment->cores));
	for (size_t i = 0; i < moment->nr_cores; i++) {
		moment->cores[i].cpu = measurement->cores.items[i].cpu;
		answer_core(report, &moment->cores[i], &hits[i]);
	}
	lead = leading_core(moment, hits);
	seen = &hits[lead - moment->cores];
	moment->answer = lead->answer;
	if (lead->answer == MOMENT_INTERRUPTED)
		explain(report, moment, &seen->worst);
	moment->headline = headline(report, lead, when);
	moment->note = reach ? note_neighbour(report, range, reach, seen->bound_ns) : NULL;
	if (!moment->note && lead->answer == MOMENT_QUIET && !lead->max_ns)
		moment->note = note_limits(report->evidence);
	else if (!moment->note && lead->answer == MOMENT_QUIET)
		moment->note =
			"The events of that moment were left out to save room, so shorter gaps "
			"cannot be shown.";
	else if (!moment->note && seen->lossy && moment->episode)
		moment->note = "Events were lost there, so a longer gap may have been missed.";
}

static int decimals_of(u64 precision_ns)
{
	int decimals = 0;

	for (u64 unit = NS_PER_SEC; unit > precision_ns; unit /= 10)
		decimals++;
	return decimals;
}

static const char *outside_window(struct report *report, const struct instant *instant, s64 offset)
{
	const struct evidence *evidence = report->evidence;
	u64 window_ns = evidence->measurement->window_ns;
	int decimals = evidence->started_at ? 3 : 6;
	bool meant_offset = instant->kind == INSTANT_TRACE_CLOCK && instant->ns <= window_ns;

	return report_text(
		report,
		"That moment was not recorded: it is %s %s the window, which ran from %s to %s%s.%s",
		format_duration(offset < 0 ? -(u64)offset : offset - window_ns).text,
		offset < 0 ? "before" : "after", format_instant(evidence, 0, decimals).text,
		format_instant(evidence, window_ns, decimals).text,
		evidence->started_at
			? label_printf(" (%s)", format_zone(evidence->utc_offset).text).text
			: "",
		meant_offset ? " An offset from its start is written like +6.8s." : "");
}

static struct label format_as_typed(const struct evidence *evidence, const struct instant *instant,
				    s64 offset)
{
	return format_instant(
		evidence, offset,
		MAX(decimals_of(instant->precision_ns), instant->kind == INSTANT_OFFSET ? 3 : 0));
}

int report_moment_between(struct report *report, const struct instant *from,
			  const struct instant *to, struct error *err)
{
	const struct evidence *evidence = report->evidence;
	/* The ends of a range mean what they say, however few their digits. */
	s64 before = from == to ? from->ns - instant_range(from).from_ns : 0;
	s64 after = from == to ? to->precision_ns : 1, first, last, end;
	struct label when;

	if (instant_locate(from, evidence, &first, err) || instant_locate(to, evidence, &last, err))
		return -1;
	new_moment(report, MOMENT_ASKED);
	if (!require_measurement(report))
		return 0;
	if (last < first)
		return fail(err, "the range ends before it starts");
	end = evidence->measurement->window_ns + 1;
	if (last <= -after || first >= end + before) {
		report->moment->headline = outside_window(report, from, last < 0 ? last : first);
		return 0;
	}
	when = from == to ? label_printf("At %s", format_as_typed(evidence, from, first).text)
			  : label_printf("From %s to %s",
					 format_as_typed(evidence, from, MAX(first, 0LL)).text,
					 format_as_typed(evidence, to, MIN(last, end)).text);
	answer_range(report,
		     (struct time_range){ MAX(first - before, 0LL),
					  last < end - after ? last + after : end },
		     MAX(NEIGHBOURHOOD_NS, (u64)after), when.text);
	return 0;
}

int report_moment_at(struct report *report, const struct instant *instant, struct error *err)
{
	return report_moment_between(report, instant, instant, err);
}

void report_final_moment(struct report *report)
{
	const struct evidence *evidence = report->evidence;
	u64 at = evidence->moment_ns;
	struct label clock = format_instant(evidence, at, 6);

	if (at == UNMEASURED)
		return;
	new_moment(report, evidence->marked ? MOMENT_MARK : MOMENT_GAP);
	if (!require_measurement(report))
		return;
	if (!evidence->marked) {
		answer_range(report, (struct time_range){ at, at + 1 }, 0,
			     report_text(report, "%sAt %s",
					 evidence->monitored ? "" : "Stopped on a gap. ",
					 clock.text));
		return;
	}
	answer_range(report, (struct time_range){ at - MIN(at, MARK_LOOKS_BACK_NS), at + 1 },
		     MARK_NEIGHBOURHOOD_NS,
		     report_text(report, "In the %s before SIGUSR1 came at %s",
				 format_duration(MIN(at, MARK_LOOKS_BACK_NS)).text, clock.text));
}
