/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that a diagnosis rests on, whether it was just measured or came on a ticket. */
#ifndef CORENOISE_DIAGNOSIS_EVIDENCE_H
#define CORENOISE_DIAGNOSIS_EVIDENCE_H

#include <corenoise/analysis/event_log.h>
#include <corenoise/diagnosis/statement.h>

enum engine {
	ENGINE_NONE,
	ENGINE_TRACE,
	ENGINE_OSNOISE,
	ENGINE_COUNTERS,
	ENGINE_SPIN,
	NR_ENGINES
};

extern const char *const engine_names[NR_ENGINES];

/* Something that could not be seen, and how to see it. */
struct blind_spot {
	const char *id;
	struct cpuset cpus; /* empty if it is not about particular CPUs */
	const char *text;
};

typedef VEC(struct blind_spot) blind_spot_vec;

/* What watching cost the watched cores. */
struct own_cost {
	bool measured;
	u64 arm_ipis, disarm_ipis; /* on the watched core that received the most */
};

struct evidence {
	struct machine *machine;	 /* never NULL, but it may know nothing */
	struct measurement *measurement; /* NULL without a trace or a spinner */
	struct event_log *events;	 /* or NULL */
	statement_vec statements;
	struct focus focus;
	enum engine engine;
	bool live;	/* corenoise did the watching, now or before saving a capture */
	bool probe;	/* ...and the victims were its own spinners */
	bool complete;	/* the window was not cut short */
	u64 started_at; /* nanoseconds since 1970; 0 if unknown */
	int utc_offset; /* of the machine's local time, in seconds */
	u64 window_ns;	/* UNMEASURED if unknown */
	u64 moment_ns; /* what ended the run: the start of a long gap, or a mark; else UNMEASURED */
	bool marked;   /* ...and it was a mark, from SIGUSR1 */
	bool monitored; /* the window is one of many, and the moment did not end the run */
	bool redacted;
	bool needs_no_events; /* set before loading: most of the time to open a capture is theirs */
	bool hides_stacks;    /* they were taken only to tell actions by, not for --stacks */
	u64 smi_count;	      /* in the window, or UNMEASURED */
	int own_pid;	      /* corenoise's, while it watched; else 0 */
	int child_status;     /* not 0 if COMMAND or the load failed */
	struct own_cost cost;
	blind_spot_vec blind_spots;
	string_vec notes; /* what corenoise did to the machine, or wants said */
	struct pool pool;
};

/* Below 0 if either figure is UNMEASURED, or no time passed. */
static inline double per_second(u64 count, u64 ns)
{
	return ns && ns != UNMEASURED && count != UNMEASURED ? (double)count * NS_PER_SEC / ns : -1;
}

/* Complete and empty, with no machine yet. */
void evidence_init(struct evidence *evidence);
void evidence_free(struct evidence *evidence);

/* To evidence or to a report. cpus may be NULL. The id must be static or interned. */
#define add_blind_spot(owner, id, cpus, ...) \
	blind_spot_push(&(owner)->blind_spots, id, cpus, pool_printf(&(owner)->pool, __VA_ARGS__))
void blind_spot_push(blind_spot_vec *spots, const char *id, const struct cpuset *cpus,
		     const char *text);

#endif
