// SPDX-License-Identifier: GPL-2.0-only
/* The order of arming. */
#include "private.h"

int tracing_record(struct tracing *tracing, bool on, struct error *err)
{
	return change_or_fail(
		tracing, instance_change(tracing, CHANGE_TRACING_ON, "tracing_on", on ? "1" : "0"),
		err);
}

/* A new instance inherits the top level's options. Where they are global it has no such files. */
static int set_options(struct tracing *tracing, struct error *err)
{
	static const struct {
		const char *file, *value;
	} options[] = {
		{ "options/overwrite", "1" }, /* only then are losses marked in the pages */
		{ "options/stacktrace", "0" },
		{ "options/userstacktrace", "0" },
	};

	array_for_each(option, options) {
		const char *value = read_file(tracing, tracing->instance, option->file);

		if (value && !streq(value, option->value) &&
		    change_or_fail(
			    tracing,
			    instance_change(tracing, CHANGE_OPTION, option->file, option->value),
			    err))
			return -1;
	}
	return 0;
}

/* osnoise stamps the start of each noise with the local clock, whatever the instance uses. */
static int set_clock(struct tracing *tracing, struct error *err)
{
	const char *clocks = read_file(tracing, tracing->instance, "trace_clock");
	const char *clock;

	tracing->mono_clock = !tracing->arming.osnoise && contains(clocks, "mono");
	clock = tracing->mono_clock ? "mono" : "local";
	if (tracing->reused && contains(clocks, label_printf("[%s]", clock).text))
		return 0;
	return instance_write(tracing, "trace_clock", clock, err);
}

int tracing_arm(struct tracing *tracing, const struct arming *arming, struct error *err)
{
	tracing->arming = *arming;
	if (arming->osnoise && osnoise_configure(tracing, err))
		return -1;
	kprobes_define(tracing);
	if (instance_acquire(tracing, err) || tracing_record(tracing, false, err))
		return -1;
	/* Even if another program keeps the instance from being removed, it then costs nothing. */
	if (tracing->reused)
		instance_write_later(tracing, "tracing_on", "0");
	else
		instance_write_later(tracing, "set_event", "");
	if (set_options(tracing, err) || buffers_prepare(tracing, err) || set_clock(tracing, err) ||
	    events_arm(tracing, err) || (arming->osnoise && osnoise_start(tracing, err)))
		return -1;
	stacks_arm(tracing);
	if (arming->lasting)
		tracing_leave();
	return 0;
}
