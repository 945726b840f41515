// SPDX-License-Identifier: GPL-2.0-only
/* The JSON members of a capture. Every key and name here is fixed for ever. */
#include "members.h"

const char *const member_names[NR_MEMBERS] = {
	"manifest.json",    "report.txt",    "report.json",
	"measurement.json", "episodes.json", "events.tsv",
};

static const char *const cause_flag_names[] = {
	"unbound", "via_ipi", "went_idle", "rt_period", "dl_timer", "by_victim",
	"block",   "write",   "phantom",   "overflow",	"waker",
};

_Static_assert(BIT(ARRAY_SIZE(cause_flag_names) - 1) == CAUSE_WAKER, "a flag has no name");

static const char *type_name(unsigned int type)
{
	return event_type_name(type);
}

#define A_WHO A_RECORD(who_fields)
#define AN_ORIGIN A_RECORD(origin_fields)
#define A_HISTOGRAM .type = FIELD_HISTOGRAM
#define A_RANGE A_RECORD(range_fields)
#define AN_EPISODE .type = FIELD_EPISODE, .inner = ITEM(struct episode, A_RECORD(episode_fields))
#define TOTALS FIELD(count, A_FIGURE), FIELD(total_ns, A_FIGURE), FIELD(max_ns, A_FIGURE)

/* clang-format off */
#define RECORD struct who
static const struct field who_fields[] = {
	FIELD(comm, A_COMM),
	FIELD(tid, ANY_INT),
	FIELD(pid, ANY_INT),
	{ 0 }
};

#undef RECORD
#define RECORD struct origin
static const struct field origin_fields[] = {
	FIELD(kind, ONE_OF(origin_kind_names)),
	FIELD(cpu, A_CPU_OR_NONE),
	FIELD(irq, AN_IRQ),
	FIELD(name, A_NAME),
	FIELD(task, A_WHO),
	{ 0 }
};

#undef RECORD
#define RECORD struct span
static const struct field span_fields[] = {
	FIELD(kind, ONE_OF(source_kind_names)),
	FIELD(name, A_NAME),
	FIELD(irq, AN_IRQ),
	FIELD(depth, BETWEEN(0, 64)),
	FIELD(function, A_NAME),
	FIELD(origin, AN_ORIGIN),
	FIELD(start_ns, A_FIGURE),
	FIELD(length_ns, A_FIGURE),
	FIELD(sent_ns, A_FIGURE_OR_UNMEASURED),
	{ 0 }
};

#undef RECORD
#define RECORD struct episode
static const struct field episode_fields[] = {
	FIELD(cpu, A_CPU_OR_NONE),
	FIELD(victim, A_WHO),
	FIELD(start_ns, A_FIGURE),
	FIELD(end_ns, A_FIGURE),
	FIELD(noise_ns, A_FIGURE),
	FIELD(cut, A_BOOL),
	FIELD(spans_dropped, ANY_U32),
	{ "spans", offsetof(RECORD, spans), .type = FIELD_SPANS,
	  .inner = ITEM(struct span, A_RECORD(span_fields)) },
	{ 0 }
};

#undef RECORD
#define RECORD struct cause_key
static const struct field cause_key_fields[] = {
	FIELD(mechanism, ONE_OF(mechanism_names)),
	FIELD(cpu, A_CPU_OR_NONE),
	FIELD(subject, A_NAME),
	FIELD(function, A_NAME),
	FIELD(irq, AN_IRQ),
	FIELD(dev, ANY_U32),
	FIELD(flags, SOME_OF(cause_flag_names)),
	FIELD(displacer, A_WHO),
	FIELD(origin, AN_ORIGIN),
	FIELD(submitter, AN_ORIGIN),
	{ 0 }
};

#undef RECORD
#define RECORD struct cause
static const struct field cause_fields[] = {
	FIELD(key, A_RECORD(cause_key_fields)),
	FIELD(victim, A_WHO),
	TOTALS,
	FIELD(max_at_ns, A_FIGURE_OR_UNMEASURED),
	FIELD(symptoms, A_FIGURE),
	FIELD(symptom_ns, A_FIGURE),
	FIELD(cut, A_FIGURE),
	FIELD(histogram, A_HISTOGRAM),
	FIELD(starts, AN_ARRAY(u64, A_FIGURE)),
	FIELD(worst, AN_ARRAY(struct episode *, AN_EPISODE)),
	FIELD(stack, A_NAME),
	{ 0 }
};

#undef RECORD
#define RECORD struct work_wait
static const struct field wait_fields[] = {
	FIELD(function, A_NAME),
	FIELD(workqueue, A_NAME),
	FIELD(cpu, A_CPU_OR_NONE),
	FIELD(unbound, A_BOOL),
	FIELD(worker, A_WHO),
	FIELD(blocker, A_WHO),
	FIELD(blocker_rt_priority, UP_TO(FIRST_NORMAL_PRIO)),
	FIELD(origin, AN_ORIGIN),
	TOTALS,
	FIELD(max_at_ns, A_FIGURE_OR_UNMEASURED),
	FIELD(never_ran, A_FIGURE),
	{ 0 }
};

#undef RECORD
#define RECORD struct source
static const struct field source_fields[] = {
	FIELD(kind, ONE_OF(source_kind_names)),
	FIELD(name, A_NAME),
	FIELD(irq, AN_IRQ),
	TOTALS,
	{ 0 }
};

#undef RECORD
#define RECORD struct series_slot
static const struct field slot_fields[] = { TOTALS, { 0 } };

#undef RECORD
#define RECORD struct core
static const struct field core_fields[] = {
	FIELD(cpu, A_CPU_OR_NONE),
	FIELD(victim, A_WHO),
	FIELD(victim_ns, A_FIGURE),
	FIELD(longest_absence_ns, A_FIGURE),
	FIELD(busy_ns, A_FIGURE),
	FIELD(events, A_FIGURE),
	FIELD(losses, A_FIGURE),
	FIELD(unpaired, A_FIGURE),
	FIELD(states_latency, A_BOOL),
	FIELD(stated_ns, A_FIGURE),
	FIELD(lost_events, ANY_U64),
	FIELD(noise_ns, A_FIGURE),
	FIELD(max_ns, A_FIGURE),
	FIELD(episodes, A_FIGURE),
	FIELD(hard_interrupts, A_FIGURE),
	FIELD(page_faults, A_FIGURE),
	FIELD(histogram, A_HISTOGRAM),
	MEMBER("slot_ns", series.slot_ns, A_FIGURE),
	MEMBER("slots", series.slots, AN_ARRAY(struct series_slot, A_RECORD(slot_fields))),
	FIELD(sources, A_VEC(struct source, A_RECORD(source_fields))),
	{ 0 }
};

#undef RECORD
#define RECORD struct task_stats
static const struct field task_fields[] = {
	FIELD(who, A_WHO),
	FIELD(prio, ANY_INT),
	FIELD(run_ns, A_FIGURE),
	FIELD(switches, A_FIGURE),
	FIELD(preemptions, A_FIGURE),
	FIELD(migrations, A_FIGURE),
	FIELD(exited, A_BOOL),
	FIELD(ran_on, A_CPU_LIST),
	{ 0 }
};

#undef RECORD
#define RECORD struct measurement
const struct field measurement_fields[] = {
	MEMBER("event_types", facts.types, .type = FIELD_FLAGS, .name_of = type_name,
	       .max = NR_EVENT_TYPES - 1),
	MEMBER("sees_ticks", facts.sees_ticks, A_BOOL),
	MEMBER("shifted_states", facts.shifted_states, A_BOOL),
	FIELD(clock_start, ANY_U64),
	FIELD(window_ns, A_FIGURE),
	FIELD(events, A_FIGURE),
	FIELD(lost_events, ANY_U64),
	FIELD(lossy, A_CPU_LIST),
	FIELD(cores, A_VEC(struct core, A_RECORD(core_fields))),
	FIELD(causes, A_VEC(struct cause *, .type = FIELD_POINTER,
			    .inner = ITEM(struct cause, A_RECORD(cause_fields)))),
	FIELD(waits, A_VEC(struct work_wait, A_RECORD(wait_fields))),
	FIELD(tasks, A_VEC(struct task_stats, A_RECORD(task_fields))),
	{ 0 }
};

#undef RECORD
#define RECORD struct time_range
static const struct field range_fields[] = {
	FIELD(from_ns, A_FIGURE),
	FIELD(to_ns, A_FIGURE),
	{ 0 }
};

#undef RECORD
#define RECORD struct log_core
static const struct field log_core_fields[] = {
	FIELD(cpu, A_CPU_OR_NONE),
	FIELD(dropped_max_ns, A_FIGURE),
	FIELD(losses, A_VEC(struct time_range, A_RANGE)),
	{ 0 }
};

#undef RECORD
#define RECORD struct kept_episode
static const struct field kept_fields[] = {
	FIELD(cause, A_RECORD(cause_key_fields)),
	FIELD(episode, AN_EPISODE),
	{ 0 }
};

#undef RECORD
#define RECORD struct event_log
const struct field log_fields[] = {
	FIELD(events_dropped, A_FIGURE),
	FIELD(episodes_dropped, A_FIGURE),
	FIELD(covered, A_VEC(struct time_range, A_RANGE)),
	FIELD(cores, A_VEC(struct log_core, A_RECORD(log_core_fields))),
	FIELD(episodes, A_VEC(struct kept_episode, A_RECORD(kept_fields))),
	{ 0 }
};

#undef RECORD
#define RECORD struct victim
static const struct field victim_fields[] = {
	FIELD(who, A_WHO),
	FIELD(group, ANY_INT),
	FIELD(cpu, A_CPU_OR_NONE),
	{ 0 }
};

#undef RECORD
#define RECORD struct focus
static const struct field focus_fields[] = {
	FIELD(cpus, A_CPU_LIST),
	FIELD(strict, A_CPU_LIST),
	FIELD(victims, A_VEC(struct victim, A_RECORD(victim_fields))),
	FIELD(victims_named, A_BOOL),
	FIELD(follows_children, A_BOOL),
	FIELD(from_census, A_BOOL),
	FIELD(lone_trace, A_BOOL),
	FIELD(tasks, A_VEC(const char *, A_COMM)),
	FIELD(works, A_VEC(const char *, A_NAME)),
	FIELD(expects, A_VEC(const char *, A_NAME)),
	{ 0 }
};

#undef RECORD
#define RECORD struct blind_spot
static const struct field blind_spot_fields[] = {
	FIELD(id, A_NAME),
	FIELD(cpus, A_CPU_LIST),
	FIELD(text, A_TEXT),
	{ 0 }
};

#undef RECORD
#define RECORD struct evidence
const struct field evidence_fields[] = {
	FIELD(engine, ONE_OF(engine_names)),
	FIELD(live, A_BOOL),
	FIELD(probe, A_BOOL),
	FIELD(complete, A_BOOL),
	FIELD(redacted, A_BOOL),
	MEMBER("started_at_ns", started_at, A_FIGURE),
	FIELD(utc_offset, BETWEEN(-86400, 86400)),
	FIELD(window_ns, A_FIGURE_OR_UNMEASURED),
	FIELD(moment_ns, A_FIGURE_OR_UNMEASURED),
	FIELD(marked, A_BOOL),
	FIELD(smi_count, A_FIGURE_OR_UNMEASURED),
	FIELD(own_pid, ANY_INT),
	FIELD(child_status, UP_TO(UINT8_MAX)),
	MEMBER("cost_measured", cost.measured, A_BOOL),
	MEMBER("arm_ipis", cost.arm_ipis, ANY_U64),
	MEMBER("disarm_ipis", cost.disarm_ipis, ANY_U64),
	FIELD(focus, A_RECORD(focus_fields)),
	FIELD(blind_spots, A_VEC(struct blind_spot, A_RECORD(blind_spot_fields))),
	FIELD(notes, A_VEC(const char *, A_TEXT)),
	{ 0 }
};

#undef RECORD
#define RECORD struct contents
const struct field contents_fields[] = {
	FIELD(before_files, A_FIGURE_OR_UNMEASURED),
	FIELD(after_files, A_FIGURE_OR_UNMEASURED),
	FIELD(measurement, A_BOOL),
	FIELD(events, A_FIGURE_OR_UNMEASURED),
	FIELD(episodes, A_FIGURE_OR_UNMEASURED),
	{ 0 }
};
/* clang-format on */
