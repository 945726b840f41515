// SPDX-License-Identifier: GPL-2.0-only
/* Analysing a capture's events again: for other victims, or because an old analysis was wrong. */
#include <corenoise/analysis/pipeline.h>

#include "members.h"

/* The first format whose gaps end where the victim may have run. */
#define FIRST_EXACT_FORMAT 2

static const struct time_range *whole_window(const struct evidence *evidence)
{
	struct time_range window = { 0, evidence->measurement->window_ns };

	return evidence->events ? event_log_covering(evidence->events, window) : NULL;
}

bool capture_holds_all_events(const struct evidence *evidence)
{
	return whole_window(evidence);
}

/* What happened on unwatched CPUs was not kept, so that much stays as it was measured. */
static void carry_over(struct measurement *to, struct measurement *from)
{
	__auto_type waits = to->waits;

	to->waits = from->waits;
	from->waits = waits;
	to->events = from->events;
	to->lost_events = from->lost_events;
	to->lossy = from->lossy;
}

static void replay(struct evidence *evidence, const struct machine *machine)
{
	struct measurement *old = evidence->measurement;
	struct event_log *log = evidence->events;
	struct pipeline *pipeline = pipeline_new(&(struct pipeline_config){
		.focus = &evidence->focus,
		.machine = machine,
		.facts = &old->facts,
		.recording.max_events = 2 * log->events.len ?: 1,
	});
	struct event_sink sink = pipeline_sink(pipeline);

	pipeline_start(pipeline, old->clock_start, evidence->live);
	event_log_replay(log, *whole_window(evidence), &sink);
	evidence->measurement =
		pipeline_finish(pipeline, old->clock_start + old->window_ns, &evidence->events);
	carry_over(evidence->measurement, old);
	measurement_free(old);
	event_log_free(log);
}

void capture_analyse_again(struct evidence *evidence)
{
	struct focus *focus = &evidence->focus;
	/* The analysis starts from who was runnable before the window, not after it. */
	struct machine *at_start =
		evidence->live ? machine_read(evidence->machine->before, NULL) : NULL;

	if (at_start && !focus->victims_named && !evidence->probe && focus->victims.len)
		focus_choose_victims(focus, at_start);
	replay(evidence, at_start ?: evidence->machine);
	if (at_start)
		focus_settle(focus, evidence->machine, evidence->measurement);
	machine_free_keeping_roots(at_start);
}

void capture_upgrade(struct evidence *evidence, int format)
{
	if (format >= FIRST_EXACT_FORMAT || !evidence->measurement)
		return;
	if (!capture_holds_all_events(evidence)) {
		add_blind_spot(
			evidence, "overstated-gaps", NULL,
			"the true length of the gaps, which may be overstated: the version that "
			"saved this capture could join two, and it holds too few events to analyse again");
		return;
	}
	capture_analyse_again(evidence);
	add_note(evidence, "Analysed again from its events, as the version that saved this capture "
			   "could overstate gaps.");
}
