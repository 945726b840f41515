/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each type of event holds, for code that treats all types alike: a capture's events.tsv,
 * redaction, the process that reads a trace.dat, and tracepoints that need no decoder of their own.
 */
#ifndef CORENOISE_TRACE_EVENT_TYPES_H
#define CORENOISE_TRACE_EVENT_TYPES_H

#include <corenoise/trace/event.h>

enum event_content {
	HOLDS_UNSIGNED,
	HOLDS_SIGNED,
	HOLDS_BOOL,
	HOLDS_ENUM,
	HOLDS_ADDRESS, /* in the kernel, so it is never saved or shown */
	HOLDS_COMM,    /* of a struct event_task */
	/* The rest are interned names. */
	HOLDS_FUNCTION,
	HOLDS_HANDLER,
	HOLDS_DEVICE, /* or a workqueue */
	HOLDS_STACK,
};

struct event_member {
	const char *key; /* in events.tsv */
	u8 offset, size; /* in struct event */
	enum event_content holds;
	s64 min;
	u64 max;
	u64 absent;		  /* the value that stands for none, and is not saved... */
	bool always;		  /* ...unless this is set */
	const char *const *names; /* of an enum's values */
	u8 irq_offset;		  /* of the s32 that numbers a handler's IRQ */
};

struct event_type_desc {
	const char *name;
	struct {
		const struct event_member *items;
		size_t len;
	} members; /* for vec_for_each() */
};

extern const struct event_type_desc event_types[NR_EVENT_TYPES];

static inline void *event_member_at(const struct event *event, size_t offset)
{
	return (char *)event + offset;
}

static inline bool holds_name(const struct event_member *member)
{
	return member->holds >= HOLDS_FUNCTION;
}

/* The task whose comm that member is. */
static inline struct event_task *event_member_task(const struct event *event,
						   const struct event_member *comm)
{
	return event_member_at(event, comm->offset - offsetof(struct event_task, comm));
}

/* For a member that holds a number. False if it is out of range. */
bool event_set_number(struct event *event, const struct event_member *member, u64 value);

#define EVENT_WORDS (sizeof(struct event) / sizeof(u64))

/* A type's members, in a form that is quick to apply to every event. */
struct event_map {
	u64 described[EVENT_WORDS]; /* a mask of the event's bytes */
	u8 nr_names, name_offsets[EVENT_WORDS];
};

/* Indexed by type. */
const struct event_map *event_maps(void);

/* So that a name which event_types[] leaves out is lost, not leaked or followed as a pointer. */
static inline void event_clear_undescribed(struct event *event, const struct event_map *map)
{
#pragma GCC unroll 8
	for (size_t i = offsetof(struct event, lost) / sizeof(u64); i < EVENT_WORDS; i++) {
		u64 word;

		memcpy(&word, event_member_at(event, i * sizeof(word)), sizeof(word));
		word &= map->described[i];
		memcpy(event_member_at(event, i * sizeof(word)), &word, sizeof(word));
	}
}

#endif
