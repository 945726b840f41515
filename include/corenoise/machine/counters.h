/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables of /proc/interrupts and /proc/softirqs. */
#ifndef CORENOISE_MACHINE_COUNTERS_H
#define CORENOISE_MACHINE_COUNTERS_H

#include <corenoise/base/cpuset.h>

/* What a row of /proc/interrupts counts, whatever the architecture calls it. */
enum row_kind {
	ROW_OTHER,
	ROW_DEVICE,
	ROW_LOCAL_TIMER,
	ROW_RESCHEDULE,
	ROW_CALL_FUNCTION,
	ROW_TLB,
	ROW_IRQ_WORK,
	ROW_NMI,
	ROW_SOFTIRQ,
};

/* What a numbered row says of the way that its interrupt arrives. */
enum chip {
	CHIP_UNKNOWN,
	CHIP_MSI, /* a device's own vector */
	CHIP_WIRED,
	CHIP_PER_CPU,
};

struct counter_row {
	const char *id;	  /* the label: "47", "CAL", "BLOCK" */
	const char *name; /* the handlers, "ehci_hcd:usb1, nouveau", or a named row's text */
	enum row_kind kind;
	int irq;     /* -1 unless the label is a number */
	u64 *counts; /* one for each column; NULL in a row that is not per CPU, such as ERR */
	enum chip chip;
};

struct counters {
	struct cpuset cpus;
	int_vec columns;   /* the CPU of each column */
	int_vec column_of; /* the column of each CPU, or -1 */
	VEC(struct counter_row) rows;
	bool partial;	     /* it lacks rows that the kernel prints, as far as can be told */
	bool calls_omit_tlb; /* before Linux 4.8, as in RHEL 7, shootdowns are not in CAL too */
	struct pool pool;
};

/* 0 where the table has no such cell, or the row is NULL. */
static inline u64 counter_get(const struct counters *table, const struct counter_row *row, int cpu)
{
	if (!row || !row->counts || !cpuset_has(&table->cpus, cpu))
		return 0;
	return row->counts[table->column_of.items[cpu]];
}

/* Over all CPUs; 0 if the row is NULL. */
u64 counter_total(const struct counters *table, const struct counter_row *row);

/* Some rows count again what others have, or count no interrupt at all. */
bool counts_interrupts(const struct counter_row *row);
u64 counted_interrupts(const struct counters *table, int cpu);
/* A fall is a wrap only if it takes a short step over the top to explain it. */
bool counter_wrapped(u64 now, u64 then);

/* These four accept a NULL table. */
const struct counter_row *counters_find(const struct counters *table, const char *id);
u64 counters_sum(const struct counters *table, enum row_kind kind, int cpu);
/* x86 counts each shootdown as a function call too. */
u64 flushes_among_calls(const struct counters *table, int cpu);
/* Of the row with this id or, given NULL, of all rows of the kind; calls are net of shootdowns. */
u64 counters_count(const struct counters *table, enum row_kind kind, const char *id, int cpu);

/* The first table in the text. */
struct counters *counters_parse(const char *text, struct error *err);
/* What was counted in between, allowing for wraps, resets, and rows and CPUs that come and go. */
struct counters *counters_subtract(const struct counters *after, const struct counters *before);
void counters_free(struct counters *table);

#endif
