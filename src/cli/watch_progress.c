// SPDX-License-Identifier: GPL-2.0-only
/* The progress bar. */
#include <stdio.h>
#include <unistd.h>

#include "watch.h"

#define BAR "########################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)
#define ERASE_LINE "\r\033[K"

/* Only in the foreground of a terminal that nothing else of ours writes to. */
static bool is_wanted(const struct watch *watch)
{
	return tcgetpgrp(STDERR_FILENO) == getpgrp() && !streq(getenv("TERM"), "dumb") &&
	       !watch->intervals && !watch->options->child && takes_output(STDERR_FILENO);
}

void progress_show(struct watch *watch, u64 now)
{
	const struct options *options = watch->options;
	struct label cpus = format_cpus(&watch->evidence->focus.cpus);
	const char *verb = watch->evidence->probe ? "Probing" : "Watching";
	double seconds = (double)(now - watch->start) / NS_PER_SEC;

	if (!is_wanted(watch) || (now < watch->start && options->warmup_ns == UNMEASURED))
		return;
	watch->progress_shown = true;
	if (now < watch->start)
		fprintf(stderr, ERASE_LINE "Warming up for %.1f s more",
			(double)(watch->start - now) / NS_PER_SEC);
	else if (watch->end == UNMEASURED)
		fprintf(stderr, ERASE_LINE "%s %.24s for a gap over %s: %.0f s so far", verb,
			cpus.text, format_duration(options->stop_on_gap_ns).text, seconds);
	else
		fprintf(stderr, ERASE_LINE "%s %.24s [%-*.*s] %.1f s of %s", verb, cpus.text,
			BAR_WIDTH,
			(int)((double)(now - watch->start) / (watch->end - watch->start) *
			      BAR_WIDTH),
			BAR, seconds, format_duration(watch->end - watch->start).text);
}

void progress_clear(struct watch *watch)
{
	if (watch->progress_shown)
		fputs(ERASE_LINE, stderr);
}
