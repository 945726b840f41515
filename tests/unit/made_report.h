/* SPDX-License-Identifier: GPL-2.0-only */
/* A report built by hand, for testing what judges or renders one. */
#ifndef CORENOISE_UNIT_MADE_REPORT_H
#define CORENOISE_UNIT_MADE_REPORT_H

#include <corenoise/diagnosis/report.h>

struct made {
	struct evidence evidence;
	struct machine machine;
	struct measurement measurement;
	struct report *report;
};

/* Ten traced seconds of so many quiet, isolated cores, each with a victim called "app". */
struct made *made_new(int cores) __allocates;
/* Adds a device-irq finding of so many equal gaps. */
struct finding *made_noise(struct made *made, int cpu, const char *device, u64 count, u64 gap_ns,
			   enum severity severity) __allocates;
void made_free(struct made *made);

#endif
