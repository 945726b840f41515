/* SPDX-License-Identifier: GPL-2.0-only */
/* From files to evidence. Each is recognised by its content, and "-" is standard input. */
#ifndef CORENOISE_INPUT_INPUT_H
#define CORENOISE_INPUT_INPUT_H

#include <corenoise/analysis/pipeline.h>
#include <corenoise/diagnosis/spikes.h>

struct budget;
struct run;
struct stream;

struct input_config {
	struct request request;
	struct recording recording; /* of a trace's events; a capture brings its own */
	struct stream *opened;	    /* the only input, if it is open already; it is taken over */
};

/*
 * Combines the files, which must be of one machine, into freshly initialised evidence.
 * Free that even after a failure.
 */
int input_load(const struct input_config *config, const string_vec *paths,
	       struct evidence *evidence, struct error *err);
/* The same for one file, unless it is a JSON report: then *run is set instead, and else NULL. */
int input_load_comparable(const struct input_config *config, const char *path,
			  struct evidence *evidence, struct run **run, struct error *err);
/* Applies -c, -p, --task, --work and --expect to what capture_open() gave. */
int capture_refocus(struct evidence *evidence, const struct request *request, struct error *err);

int input_load_budget(struct budget *budget, const char *path, struct error *err);
/* The evidence places their times. Free log->spikes even after a failure. */
int input_read_spikes(struct spike_log *log, struct stream *stream, const struct evidence *evidence,
		      struct error *err);

#endif
