/* SPDX-License-Identifier: GPL-2.0-only */
/* What the steps of input_load() share. */
#ifndef CORENOISE_INPUT_INPUTS_H
#define CORENOISE_INPUT_INPUTS_H

#include <corenoise/input/input.h>
#include <corenoise/machine/paste.h>
#include <corenoise/trace/text_trace.h>
#include <corenoise/trace/tracedat.h>

#include "summary.h"
#include "tidy.h"

#define KINDS_OF_INPUT \
	"a capture, a sosreport or other dump, a trace, /proc/interrupts or another paste that corenoise-report(1) lists"

/* One file or directory. Text may hold a trace and tables at once. */
struct input {
	const char *path, *name;
	struct stream *stream;
	struct root *root; /* of a directory or an archive, until the machine takes it */
	struct tracedat *dat;
	struct text_trace *text;
	struct paste paste;
	struct summary summary;
	struct cpuset traced; /* the CPUs that it has events of */
	bool has_more;	      /* events that are not yet read */
	bool has_words;
	bool is_foreign; /* of no known kind */
	struct tidy tidy;
	/* Only for a file out of an archive or a folder, which has a copy in place of a path. */
	char *inner_name;
	int file;
	bool is_capture;
};

typedef VEC(struct input) input_vec;

/* load.c */
bool is_archive(const char *bytes, size_t len);
bool is_perf_data(const char *bytes, size_t len);

/* members.c: sets input->root if the archive or folder holds a dump, and lists its other files. */
int open_container(struct input *input, input_vec *members, struct error *err);
struct stream *member_open(const struct input *member, struct error *err);
void member_free(struct input *member);

/* combine.c: sets evidence->machine from all that has been read so far. */
int combine_inputs(input_vec *inputs, struct evidence *evidence, struct error *err);

/* trace_loader.c: it combines the inputs only once it needs the machine. */
struct trace_loader *trace_loader_new(const struct input_config *config, input_vec *inputs,
				      struct evidence *evidence);
void trace_loader_free(struct trace_loader *loader);
void trace_loader_put(struct trace_loader *loader, const struct event *event);
/* True once there is an error for trace_loader_finish() to give, so that reading can stop. */
bool trace_loader_failed(const struct trace_loader *loader);
/* Sets the evidence's machine, focus, engine and window, and its measurement if events came. */
int trace_loader_finish(struct trace_loader *loader, struct error *err);

/* text.c: reads on to the end or, without a loader, only to the first event; then it returns 1. */
int input_read_text(struct input *input, const struct trace_loader *loader, struct error *err);
void input_text_blind_spots(const struct input *input, struct evidence *evidence);

/* statements.c */
void take_statements(input_vec *inputs, struct evidence *evidence);
/* For a trace whose times were made up: only its causes stay, as statements. */
void forget_times(struct evidence *evidence, bool knows_cpu);

/* json.c */
bool starts_like_json(const char *bytes, size_t len);
/* Keeps only the cores of the list, unless that is NULL. */
struct run *read_json_report(struct stream *stream, const char *cpu_list, struct error *err);

#endif
