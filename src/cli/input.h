/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of load_inputs(). */
#ifndef CORENOISE_CLI_INPUT_H
#define CORENOISE_CLI_INPUT_H

#include <corenoise/machine/paste.h>
#include <corenoise/trace/text_trace.h>
#include <corenoise/trace/tracedat.h>

#include "cli.h"

#define KINDS_OF_INPUT \
	"a capture, a sosreport or other dump, a trace, /proc/interrupts or /proc/softirqs"

/* One operand. Text may hold a trace and tables at once. */
struct input {
	const char *path, *name;
	struct stream *stream;
	struct root *root; /* of a directory or an archive, until the machine takes it */
	struct tracedat *dat;
	struct text_trace *text;
	struct paste paste;
	struct cpuset traced; /* the CPUs that it has events of */
	bool has_more;	      /* events that are not yet read */
};

struct inputs {
	struct input *items;
	size_t len;
};

/* Sets evidence->machine from all that has been read so far. */
int combine_inputs(struct inputs *inputs, struct evidence *evidence, struct error *err);

/* The way of saved events to a measurement. The machine is combined only once it is needed. */
struct look_ahead;

struct look_ahead *look_ahead_new(const struct options *options, struct inputs *inputs,
				  struct evidence *evidence);
void look_ahead_free(struct look_ahead *look);
void look_ahead_put(struct look_ahead *look, const struct event *event);
/* True once there is an error for look_ahead_finish() to give, so that reading can stop. */
bool look_ahead_failed(const struct look_ahead *look);
/* Sets the evidence's machine, focus, engine and window, and its measurement if events came. */
int look_ahead_finish(struct look_ahead *look, struct error *err);

/* Reads on to the end or, without a look-ahead, only to the first event; then it returns 1. */
int input_read_text(struct input *input, const struct look_ahead *look, struct error *err);
void input_text_blind_spots(const struct input *input, struct evidence *evidence);

#endif
