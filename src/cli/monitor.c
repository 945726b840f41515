// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/file.h>
#include <corenoise/monitor/monitor.h>

#include "cli.h"

#define DEFAULT_ON_GAP_NS NS_PER_MS
#define DEFAULT_KEEP 100
#define DEFAULT_DIRECTORY_BYTES (100 * BIT(20))
#define CAPTURE_BYTES (256 * BIT(10))

/* A log that cannot be written is no reason to stop watching. */
static void log_line(void *context __unused, const char *text)
{
	struct strbuf line __autofree = { 0 };

	strbuf_add_printable(&line, text);
	strbuf_putc(&line, '\n');
	write_file(NULL, line.text, line.len, 0, NULL);
}

static void take_window(void *monitor, struct evidence *window)
{
	monitor_take(monitor, window);
}

static u64 given_or(u64 value, u64 usual)
{
	return value == UNMEASURED ? usual : value;
}

int cmd_monitor(const struct options *options, struct evidence *evidence __unused,
		struct error *err)
{
	struct live_config live = live_config_for(options);
	struct monitor_config config = {
		.on_gap_ns = given_or(options->on_gap_ns, DEFAULT_ON_GAP_NS),
		.directory = options->directory,
		.keep = given_or(options->keep, DEFAULT_KEEP),
		.directory_bytes = given_or(options->directory_limit, DEFAULT_DIRECTORY_BYTES),
		.metrics = options->metrics,
		.log = log_line,
	};
	struct monitor *monitor;
	int failed;

	if (!options->directory &&
	    (options->keep != UNMEASURED || options->directory_limit != UNMEASURED))
		return fail(err, "--keep and --dir-limit need --dir");
	if (streq(options->metrics, "-"))
		return fail(err, "--metrics needs a file, which is replaced after each window");
	config.capture_bytes = MIN(config.directory_bytes, CAPTURE_BYTES);
	monitor = monitor_new(&config, err);
	if (!monitor)
		return -1;
	live.engine = ENGINE_TRACE;
	live.stop_on_gap_ns = config.on_gap_ns;
	live.callbacks.warn = show_warning;
	failed = live_monitor(&live, take_window, monitor, err);
	monitor_free(monitor);
	return failed;
}
