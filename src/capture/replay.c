// SPDX-License-Identifier: GPL-2.0-only
/* Analysing a capture's events again: for other victims, or because an old analysis was wrong. */
#include "members.h"

/* The first format whose gaps end where the victim may have run. */
#define FIRST_EXACT_FORMAT 2

static const struct time_range *whole_window(const struct evidence *evidence)
{
	struct time_range window = { 0, evidence->measurement->window_ns };

	return evidence->events ? event_log_covering(evidence->events, window) : NULL;
}

bool holds_all_events(const struct evidence *evidence)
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
	struct recorder *recorder = recorder_new(&evidence->focus.cpus, 2 * log->events.len);
	struct analysis *analysis = analysis_new(&evidence->focus, machine, &old->facts);
	struct event_sink sink = recorder_sink(recorder, analysis_sink(analysis));

	analysis_set_hook(analysis, recorder_hook(recorder, (struct episode_hook){ 0 }));
	(evidence->live ? analysis_start : analysis_start_saved)(analysis, old->clock_start);
	recorder_start(recorder, old->clock_start);
	event_log_replay(log, *whole_window(evidence), &sink);
	evidence->measurement = analysis_finish(analysis, old->clock_start + old->window_ns);
	evidence->events = recorder_finish(recorder, evidence->measurement);
	carry_over(evidence->measurement, old);
	measurement_free(old);
	event_log_free(log);
}

void analyse_again(struct evidence *evidence)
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

void migrate(struct evidence *evidence, int format)
{
	if (format >= FIRST_EXACT_FORMAT || !evidence->measurement)
		return;
	if (!holds_all_events(evidence)) {
		evidence_blind_spot(
			evidence, "overstated-gaps", NULL,
			"the true length of the gaps, which may be overstated: the version that "
			"saved this capture could join two, and it holds too few events to analyse again");
		return;
	}
	analyse_again(evidence);
	evidence_note(evidence,
		      "Analysed again from its events, as the version that saved this capture "
		      "could overstate gaps.");
}
