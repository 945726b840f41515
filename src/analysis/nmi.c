// SPDX-License-Identifier: GPL-2.0-only
/*
 * NMIs, which are logged at their end. x86's nmi_handle() calls every handler on its chain and
 * logs a record for each, so the records are gathered until the NMI is over.
 */
#include "episode.h"

/* Between two handlers of one chain there is only the logging of a record. */
#define BETWEEN_HANDLERS_NS (20 * NS_PER_US)

static bool continues(const struct nmi *nmi, const struct event *record, u64 start)
{
	/* The osnoise tracer's record gives a start, and is of a whole NMI. */
	return nmi->pending && !record->span.start && start <= nmi->end + BETWEEN_HANDLERS_NS &&
	       (!record->span.name || record->span.name != nmi->first_handler);
}

void on_nmi(struct analysis *analysis, struct cpu_state *cpu, const struct event *event)
{
	u64 start = cpu->now - MIN(event->span.duration, cpu->now);
	struct nmi *nmi;

	if (!cpu->watch)
		return;
	nmi = &cpu->watch->nmi;
	if (!continues(nmi, event, start)) {
		nmi_finish(analysis, cpu);
		*nmi = (struct nmi){ true, start, .first_handler = event->span.name };
	}
	nmi->end = cpu->now;
	if (nmi_handler_rank(event) >= nmi->rank) {
		nmi->rank = nmi_handler_rank(event);
		nmi->handler = event->span.name;
	}
}

/* Charges the NMI that was last logged, if that is yet to be done. */
void nmi_finish(struct analysis *analysis, struct cpu_state *cpu)
{
	struct nmi *nmi = &cpu->watch->nmi;
	struct frame frame = {
		.type = FRAME_NMI, .kind = SOURCE_NMI, .name = nmi->handler, .irq = -1
	};
	u64 now = cpu->now, earliest = MAX(cpu->watch->clock, analysis->start);

	if (!nmi->pending)
		return;
	nmi->pending = false;
	cpu->now = MIN(MAX(nmi->start, earliest), nmi->end);
	frame_enter(analysis, cpu, &frame, false);
	cpu->now = nmi->end;
	frames_leave(analysis, cpu, cpu->depth - 1);
	cpu->now = now;
}
