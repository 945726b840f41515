/* SPDX-License-Identifier: GPL-2.0-only */
/* What the analysis knows, at any moment, of each task and CPU. */
#ifndef CORENOISE_ANALYSIS_STATE_H
#define CORENOISE_ANALYSIS_STATE_H

#include <corenoise/analysis/analysis.h>
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/table.h>

/* An origin, and when and how it acted. */
struct trail {
	struct origin origin;
	u64 time;
	const char *stack;
};

struct work_item {
	const char *function, *workqueue;
	struct trail queued; /* of unknown origin if that was before the trace */
	int cpu;	     /* where its worker should run, or NO_CPU */
	int worker;	     /* the kworker that was woken for it, or 0 */
	bool unbound;
};

enum task_class {
	TASK_USER,
	TASK_IDLE,
	TASK_KSOFTIRQD,
	TASK_KWORKER,
	TASK_IRQ_THREAD,
	TASK_STOPPER, /* migration/N */
	TASK_KTHREAD
};
enum victim_state {
	VICTIM_UNSEEN,
	VICTIM_ASLEEP,
	VICTIM_WAITING,
	VICTIM_RUNNING
};

struct victim_thread {
	int group;
	enum victim_state state;
	int cpu, last_ran_on;
	u64 since;	/* it has been in this state */
	u64 handler_ns; /* its CPU's, at that time */
	bool woken;	/* it waits because it was woken, not because it was preempted */
	bool presumed;	/* /proc said that it was runnable; no event has yet */
	struct task_stats stats;
};

struct task {
	int tid, pid;
	char comm[COMM_LEN];
	const char *name; /* the comm, interned on demand */
	enum task_class class;
	enum certainty kernel;
	int prio;
	int softirq;  /* the one it was preempted in, as can happen on PREEMPT_RT; or -1 */
	bool active;  /* seen since the table was last swept */
	u64 last_ran; /* when it was last switched in */
	struct victim_thread *victim;
	const struct victim *claim; /* among the focus's claimants, until it first wants its core */
	struct work_item work;	    /* what a kworker runs, or was woken to run */
	struct trail waker;
};

/* One that could be the root of the open episode. The higher rank wins, then the longer time. */
struct suspect {
	enum rank {
		RANK_NONE,
		RANK_SYMPTOM,
		RANK_HANDLER,
		RANK_TASK
	} rank;
	u64 ns;
	const char *stack;
	struct cause_key key;
};

/* A handler that is running. */
struct frame {
	enum frame_type {
		FRAME_HARD,
		FRAME_SOFTIRQ,
		FRAME_TIMER,
		FRAME_CALL,
		FRAME_NMI,
		FRAME_WORK
	} type;
	enum source_kind kind;
	int subtype; /* enum hard_kind, or enum softirq */
	const char *name;
	const char *function; /* that the sender asked for */
	int irq;
	bool own;     /* the victim's own work or its input, so not noise */
	bool input;   /* it woke the victim */
	bool wrapped; /* an arm64 IPI, which exits twice */
	struct trail trail;
	/* Only during an episode: */
	struct suspect *suspect; /* what is learnt inside the frame describes this one */
	struct suspect *answers; /* and its time counts against this one */
	struct span *span;
	u64 net_ns;
};

/* The last raising of one softirq. */
struct raise {
	bool pending, own, via_ipi;
	struct trail trail;
	struct suspect *suspect; /* who raised it, if that was in this episode: */
	u64 episode;
};

struct send {
	const char *function;
	struct trail trail;
	bool is_call, pending;
};

#define MAX_FRAMES 8
#define MAX_SUSPECTS 8
#define SENDS_KEPT 4
#define STINTS_KEPT 16

enum episode_state {
	EPISODE_NONE,
	EPISODE_OPEN,
	EPISODE_SETTLING, /* the handlers have returned, but what comes next may belong to it */
};

/* Reasons to expect that more of an episode follows a handler's exit; see holes.c. */
struct exit_facts {
	bool need_resched; /* the flag, at the last exit */
	bool resched_ipi, woke_task;
	int irq;		   /* of the last handler, or -1 */
	const char *first_handler; /* that ran for that IRQ */
};

/* What is known of the open episode. */
struct episode_facts {
	int group, prio;       /* the victim's */
	bool woken;	       /* it began with the victim's wakeup */
	int waker;	       /* the task that had the CPU, if it did that */
	bool woken_by_handler; /* ...on this very CPU */
	bool presumed;	       /* it began on /proc's word that the victim was runnable */
	bool in_gap;	       /* a spinner vouches that it is not over */
	bool throttled, went_idle, migrated;
	struct origin mover;
	bool restarted_tick, stopped_tick;
	struct exit_facts exit;

	/* The task, or idleness, that has the CPU in the victim's place; else NULL. */
	const char *stint;
	enum source_kind stint_kind;
	struct suspect *displacer;
	struct span *task_span;

	/* Time that was charged, but to no frame. */
	u64 task_ns, hole_ns, unexplained_ns, idle_ns;
	bool mostly_unexplained;
	enum mechanism unexplained;
	int nr_suspects;
};

/* One whose handlers may not all be logged yet. */
struct nmi {
	bool pending;
	u64 start, end;
	const char *first_handler, *handler;
	u64 claim; /* that handler's nmi_claim() */
};

/* The part of a CPU that only a watched one has. */
struct watch {
	struct core *core;
	bool phantom;		    /* it has no victim, so its idle task stands in for a spinner */
	VEC(struct task *) waiting; /* victims that are runnable here, but not running */
	const struct victim *claimant; /* the best that has wanted the core */
	u64 victim_best_ns;
	u64 victim_left;  /* when a victim last ran here */
	u64 handler_ns;	  /* all noise so far that ran over a task, and not in its place */
	bool catching_up; /* who runs has changed, at some time up to the next event */

	enum episode_state state;
	struct episode *episode;
	u64 serial; /* of the episode */
	u64 clock;  /* up to which it has been charged */
	struct episode_facts facts;
	struct suspect suspects[MAX_SUSPECTS], bystander;
	struct nmi nmi;

	u64 last_wakeup; /* of a task onto this CPU, other than by its own handlers */
	u64 last_switch;
	bool victim_yields;

	/* Another task that was woken onto this CPU. The IPIs that follow are its symptoms. */
	struct suspect contender;
	bool contender_ipi_due;
	struct send sends[SENDS_KEPT];
	unsigned int nr_sends;

	enum {
		TICK_UNSEEN,
		TICK_STOPPED,
		TICK_RUNNING
	} tick;
	int tick_dependency;
	struct cause *tick_owner;
	int idle_state;

	struct table sources; /* to the index, plus one, in core->sources */
	struct {
		u64 count, total_ns, max_ns;
	} summary; /* of the osnoise tracer's own totals */
};

struct cpu_state {
	int number;
	struct task *current; /* NULL if unknown */
	bool guessed;	      /* current comes from /proc, not from an event */
	int previous_tid;
	u64 now;	/* the time of its latest event */
	u64 last_entry; /* of an interrupt */
	struct watch *watch;
	int depth;
	struct frame frames[MAX_FRAMES];
	struct raise raises[NR_SOFTIRQS];
	struct task idle;

	struct stint {
		int tid;
		u64 end;
	} stints[STINTS_KEPT]; /* a ring of who ran last */
	unsigned int nr_stints;
	u64 last_idle;
	u64 queued_work;   /* the item queued by its previous event, or 0 */
	struct send *sent; /* likewise, the IPI */
};

struct submission {
	u32 dev;
	bool write;
	u64 sector;
	struct origin origin;
};

struct analysis {
	const struct focus *focus;
	const struct machine *machine;
	struct measurement *result;
	struct trace_facts facts;
	struct episode_hook hook;

	bool started, windowed;
	u64 start, latest, next_sweep;
	struct cpu_state *cpus[MAX_CPUS];
	int nr_cpus;

	struct table tasks, works, waits, causes;
	size_t sweep_tasks_at, max_causes;
	struct submission by_sector[1024], by_disk[64];
	struct trail tlb_senders[64]; /* by process, with the last of any at 0 */
	u64 shortest_timer_ns;	      /* of any CPU's local timer interrupts, or UNMEASURED */
	u64 last_rt_period, last_dl_timer;
};

static inline struct frame *top_frame(struct cpu_state *cpu)
{
	return cpu->depth ? &cpu->frames[cpu->depth - 1] : NULL;
}

/* What is logged before the window opens is given the time of its opening. */
static inline bool in_window(const struct analysis *analysis, u64 time)
{
	return !analysis->windowed || time > analysis->start;
}

static inline struct watch *watch_of(struct analysis *analysis, int cpu)
{
	return cpu >= 0 && cpu < MAX_CPUS && analysis->cpus[cpu] ? analysis->cpus[cpu]->watch
								 : NULL;
}

/* analysis.c */
struct cpu_state *cpu_get(struct analysis *analysis, int number);

/* tasks.c */
struct task *task_get(struct analysis *analysis, struct cpu_state *cpu,
		      const struct event_task *seen);
void task_make_victim(struct task *task, int group);
struct who task_who(struct task *task);
void tasks_seed(struct analysis *analysis);
void tasks_sweep(struct analysis *analysis);
void tasks_finish(struct analysis *analysis);
void on_new_task(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);

/* claims.c */
void claim_core(struct analysis *analysis, struct task *task);

/* sched.c */
void sched_resync(struct analysis *analysis, struct cpu_state *cpu, struct task *task);
void sched_note_busy(struct analysis *analysis, struct cpu_state *cpu, u64 now);
void sched_forget(struct analysis *analysis, struct cpu_state *cpu);
void on_switch(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_wake(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_migrate(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);

/* victims.c */
bool victim_runs(const struct analysis *analysis, const struct cpu_state *cpu);
bool victim_displaced(const struct analysis *analysis, const struct cpu_state *cpu,
		      struct task **victim);
void victim_note_absence(const struct analysis *analysis, struct watch *watch, u64 now);
void victim_set_state(struct analysis *analysis, struct task *task, enum victim_state state,
		      int cpu, u64 now);

/* frames.c */
void frame_enter(struct analysis *analysis, struct cpu_state *cpu, const struct frame *frame,
		 bool joins);
void frames_leave(struct analysis *analysis, struct cpu_state *cpu, int depth);
void frames_abandon(struct analysis *analysis, struct cpu_state *cpu);
void softirq_resume(struct analysis *analysis, struct cpu_state *cpu, enum softirq vector);
void on_hard_entry(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_hard_exit(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_softirq_raise(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_softirq_entry(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_softirq_exit(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_callback_entry(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_callback_exit(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);

/* nmi.c */
void on_nmi(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void nmi_finish(struct analysis *analysis, struct cpu_state *cpu);

/* holes.c */
bool hole_joins_interrupt(const struct analysis *analysis, const struct cpu_state *cpu,
			  const struct event *event, const struct frame *frame);
bool hole_joins_softirq(const struct analysis *analysis, const struct cpu_state *cpu,
			const struct raise *raise);
bool hole_joins_switch(const struct analysis *analysis, struct cpu_state *cpu,
		       const struct event *event);
void hole_note_handler(struct watch *watch, const struct frame *frame);

/* episode.c */
void episode_charge(struct cpu_state *cpu, u64 now);
void episode_begin(struct analysis *analysis, struct cpu_state *cpu, bool joins);
void episode_add_frame(struct analysis *analysis, struct cpu_state *cpu, struct frame *frame);
void episode_relabel_frame(struct analysis *analysis, struct cpu_state *cpu, struct frame *frame,
			   const struct frame *as);
void episode_end_frame(struct analysis *analysis, struct cpu_state *cpu, struct frame *frame);
void episode_end_stint(struct analysis *analysis, struct cpu_state *cpu);
void episode_follow_scheduler(struct analysis *analysis, struct cpu_state *cpu);
void episode_settle(struct cpu_state *cpu);
void episode_close(struct analysis *analysis, struct cpu_state *cpu, bool cut);
void episode_discard(struct cpu_state *cpu);
void episode_retract(struct analysis *analysis, struct cpu_state *cpu);
void on_gap_begin(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_gap_end(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);

/* origins.c */
struct trail trail_here(struct cpu_state *cpu, const struct event *event);
void deliver_ipi(struct analysis *analysis, struct watch *watch, struct frame *frame);
void deliver_call(struct watch *watch, const struct frame *ipi, struct frame *call);
void on_send(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_tlb_flush(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_block_submit(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_block_complete(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_stack(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);

/* suspects.c */
void suspect_init_task(struct analysis *analysis, struct suspect *suspect, struct cpu_state *cpu,
		       struct task *task);
void suspect_task(struct analysis *analysis, struct cpu_state *cpu);
void suspect_frame(struct analysis *analysis, struct cpu_state *cpu, struct frame *frame);
void suspect_init_handler(struct analysis *analysis, struct suspect *suspect, struct cpu_state *cpu,
			  const struct frame *frame);
void suspect_raised(struct suspect *suspect, enum softirq vector);
void suspect_softirq_ended(struct cpu_state *cpu, const struct frame *frame);
void suspect_woke(struct cpu_state *cpu);
struct suspect *suspect_running(struct cpu_state *cpu);

/* root_cause.c */
void episode_judge(struct analysis *analysis, struct cpu_state *cpu);
void on_tick_stop(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);

/* ledger.c */
void ledger_source(struct analysis *analysis, struct watch *watch, enum source_kind kind,
		   const char *name, int irq, u64 ns);
struct cause *ledger_cause(struct analysis *analysis, const struct cause_key *key, u64 ns);
void ledger_episode(struct analysis *analysis, struct watch *watch, struct cause *cause,
		    bool symptom);
void ledger_sharing(struct analysis *analysis, int cpu, struct task *runner, struct task *waiter,
		    u64 start, u64 end);
void ledger_restart(struct analysis *analysis, struct watch *watch);
void ledger_finish(struct analysis *analysis, struct watch *watch);
void on_noise_totals(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);

/* work.c */
void work_assign(struct analysis *analysis, struct cpu_state *cpu, struct task *worker, int target);
void work_finish(struct analysis *analysis, u64 end);
void on_work_queue(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_work_start(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);
void on_work_end(struct analysis *analysis, struct cpu_state *cpu, const struct event *event);

#endif
