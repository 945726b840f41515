// SPDX-License-Identifier: GPL-2.0-only
/*
 * What is shown during a live run: the progress bar, or the lines of --interval. Nothing here
 * waits for a stalled reader until the run is over, as that would keep tracing on.
 */
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include <corenoise/base/file.h>
#include <corenoise/output/phrases.h>

#include "cli.h"

#define BAR "########################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)
#define ERASE_LINE "\r\033[K"
#define TIMED_HEADING "  seconds  CPU     lost      worst       gaps  mostly\n"
#define COUNTED_HEADING "  seconds  CPU     device      timer       IPIs   softirqs\n"
#define LINES_PER_HEADING 40
#define MAX_QUEUED_BYTES (16 * BIT(20))
/* What a pipe, a socket or a terminal takes whole once poll() calls it writable. */
#define SAFE_WRITE_BYTES 512

struct display {
	const struct live_config *config;
	bool json, bar_shown;
	int lines_until_heading;
	struct strbuf queue; /* for standard output */
	size_t written;	     /* of that */
	u64 dropped;	     /* intervals for which it had no room */
};

static bool is_writable(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, 0) > 0;
}

static void write_without_waiting(struct display *display)
{
	struct strbuf *queue = &display->queue;

	while (display->written < queue->len && is_writable(STDOUT_FILENO)) {
		size_t len = MIN(queue->len - display->written, (size_t)SAFE_WRITE_BYTES);
		ssize_t written = write(STDOUT_FILENO, queue->text + display->written, len);

		/* A closed pipe ends the run by its signal. */
		if (written <= 0)
			return;
		display->written += written;
	}
	if (display->written == queue->len) {
		strbuf_truncate(queue, 0);
		display->written = 0;
	}
}

static void add_json(struct strbuf *out, const struct interval *interval,
		     const struct interval_core *core)
{
	cJSON *root = cJSON_CreateObject();

	json_add_int(root, "schema", 1);
	json_add_text(root, "type", "interval");
	json_add_u64(root, "at_ns", interval->at_ns);
	json_add_u64(root, "interval_ns", interval->length_ns);
	json_add_int(root, "cpu", core->cpu);
	json_add_u64(root, "noise_ns", core->noise_ns);
	json_add_u64(root, "max_ns", core->max_ns);
	json_add_u64(root, "episodes", core->episodes);
	json_add_u64(root, "losses", core->losses);
	json_add_u64(root, "device_irqs", core->interrupts);
	json_add_u64(root, "timer_irqs", core->ticks);
	json_add_u64(root, "ipis", core->ipis);
	json_add_u64(root, "softirqs", core->softirqs);
	json_add_text(root, "mostly", core->mostly);
	json_finish(out, root, true);
}

static void add_line(struct strbuf *out, const struct interval *interval,
		     const struct interval_core *core)
{
	strbuf_printf(out, "%9.3f %4d", (double)interval->at_ns / NS_PER_SEC, core->cpu);
	if (core->noise_ns == UNMEASURED)
		strbuf_printf(out, " %10s %10s %10s %10s\n", phrase_count(core->interrupts).text,
			      phrase_count(core->ticks).text, phrase_count(core->ipis).text,
			      phrase_count(core->softirqs).text);
	else
		strbuf_printf(out, " %8s %10s %10s  %s%s\n",
			      format_share((double)core->noise_ns / interval->length_ns).text,
			      format_duration(core->max_ns).text, format_count(core->episodes).text,
			      core->mostly ?: "-", core->losses ? " (events were lost)" : "");
}

static void show_interval(void *context, const struct interval *interval)
{
	struct display *display = context;
	struct strbuf *out = &display->queue;
	size_t queued = out->len;

	if (!display->json && display->lines_until_heading <= 0) {
		display->lines_until_heading = LINES_PER_HEADING;
		strbuf_puts(out, interval->timed ? TIMED_HEADING : COUNTED_HEADING);
	}
	vec_for_each(core, &interval->cores)
		(display->json ? add_json : add_line)(out, interval, core);
	if (!display->json)
		display->lines_until_heading -= interval->cores.len;
	if (queued >= MAX_QUEUED_BYTES) {
		strbuf_truncate(out, queued);
		display->dropped++;
	}
	write_without_waiting(display);
}

/* Only in the foreground of a terminal that nothing else of ours writes to. */
static bool wants_bar(const struct live_config *config)
{
	return tcgetpgrp(STDERR_FILENO) == getpgrp() && !streq(getenv("TERM"), "dumb") &&
	       config->interval_ns == UNMEASURED && !config->command && is_writable(STDERR_FILENO);
}

static void show_progress(void *context, const struct live_progress *progress)
{
	struct display *display = context;
	const struct live_config *config = display->config;
	struct label cpus = format_cpus(progress->cpus);
	const char *verb = config->probe ? "Probing" : "Watching";
	double seconds = (double)progress->elapsed_ns / NS_PER_SEC;

	write_without_waiting(display);
	if (!wants_bar(config) || (seconds < 0 && config->warmup_ns == UNMEASURED))
		return;
	display->bar_shown = true;
	if (seconds < 0)
		fprintf(stderr, ERASE_LINE "Warming up for %.1f s more", -seconds);
	else if (progress->length_ns == UNMEASURED)
		fprintf(stderr, ERASE_LINE "%s %.24s for a gap over %s: %.0f s so far", verb,
			cpus.text, format_duration(config->stop_on_gap_ns).text, seconds);
	else
		fprintf(stderr, ERASE_LINE "%s %.24s [%-*.*s] %.1f s of %s", verb, cpus.text,
			BAR_WIDTH,
			(int)((double)progress->elapsed_ns / progress->length_ns * BAR_WIDTH), BAR,
			seconds, format_duration(progress->length_ns).text);
}

void show_warning(void *context __unused, const char *text)
{
	say("%s", text);
}

int watch_machine(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct live_config config = live_config_for(options);
	struct display display = { &config, .json = options->format == FORMAT_JSON };
	int failed;

	config.callbacks =
		(struct live_callbacks){ show_progress, show_interval, show_warning, &display };
	failed = live_watch(&config, evidence, err);
	if (display.bar_shown)
		fputs(ERASE_LINE, stderr);
	write_file(NULL, strbuf_text(&display.queue) + display.written,
		   display.queue.len - display.written, 0, NULL);
	strbuf_free(&display.queue);
	if (display.dropped)
		add_note(evidence, "The lines of %s intervals were dropped, as nothing read them.",
			 format_count(display.dropped).text);
	return failed;
}
