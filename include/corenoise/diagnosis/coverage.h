/* SPDX-License-Identifier: GPL-2.0-only */
/* What the evidence could and could not have shown of a watched core. */
#ifndef CORENOISE_DIAGNOSIS_COVERAGE_H
#define CORENOISE_DIAGNOSIS_COVERAGE_H

#include <corenoise/diagnosis/report.h>

struct coverage {
	enum verdict verdict; /* unless the core is noisy */
	const char *unseen;   /* why its figures cannot pass a budget, in a clause; or NULL */
};

enum presence {
	VICTIM_PRESENT,
	VICTIM_NONE,
	VICTIM_NEVER_RAN,
	VICTIM_PASSED_THROUGH
};

struct coverage core_coverage(const struct evidence *evidence, const struct core_report *core);
/* Why the window cannot pass a budget, however quiet it was; or NULL. */
const char *window_shortfall(const struct evidence *evidence);

/* The parts of those, for whoever explains them. */
enum presence victim_presence(const struct evidence *evidence, const struct core *core);
/* For a blind spot of an input that can hide noise, what is wrong, in a clause; else NULL. */
const char *hiding_reason(const char *id);
/* What is wrong with a saved trace on this CPU or, given NO_CPU, on any; or NULL. */
const char *damage_on(const struct evidence *evidence, int cpu);
bool has_times(const struct measurement *measurement);
bool sees_all_noise(const struct trace_facts *facts);
bool has_untraced_interrupts(const struct evidence *evidence, const struct core *core);
bool has_unpaired_events(const struct core *core);
bool has_unpaired_events_in(const struct core *core, struct time_range range);
bool has_partial_snapshot(const struct evidence *evidence);
bool core_is_busy(const struct evidence *evidence, const struct core *core);
bool did_not_run(const struct evidence *evidence, const struct who *who);

/* The ids of the blind spots that a comparison acts on. Saved reports hold them. */
#define BLIND_FIRMWARE "firmware"
#define BLIND_MISSING_EVENTS "missing-events"
#define BLIND_WORK_NOT_SEEN "work-not-seen"

#endif
