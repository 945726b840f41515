/* SPDX-License-Identifier: GPL-2.0-only */
/* Output during the window, where waiting for a stalled reader would keep tracing on. */
#ifndef CORENOISE_CLI_OUTLET_H
#define CORENOISE_CLI_OUTLET_H

#include <corenoise/base/strbuf.h>

/* For standard output. All zeroes is an empty one. */
struct outlet {
	struct strbuf waiting;
	size_t written; /* of that */
	u64 dropped;	/* pieces for which there was no more room */
};

/* Whether a few hundred bytes can be written without waiting. */
bool takes_output(int fd);
/* Adds the text, and writes as much as the reader takes now. */
void outlet_put(struct outlet *outlet, const char *text);
void outlet_try(struct outlet *outlet);
/* Waits until all is written, and frees it. */
void outlet_finish(struct outlet *outlet);

#endif
