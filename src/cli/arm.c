// SPDX-License-Identifier: GPL-2.0-only
/* arm, arm --status and disarm. */
#include <corenoise/base/file.h>
#include <corenoise/trace/tracing.h>

#include "cli.h"

static int print(struct strbuf *out, int failed, struct error *err)
{
	if (out->len)
		failed |= write_file(NULL, out->text, out->len, 0, err);
	strbuf_free(out);
	return failed ? complain(err) : EXIT_OK;
}

static void add_status_json(struct strbuf *out, const struct armed_status *status, u64 ipis)
{
	strbuf_printf(out, "{\"schema\":1,\"armed\":%s,\"deep\":%s,\"in_use\":%s,",
		      status->armed ? "true" : "false", status->deep ? "true" : "false",
		      status->in_use ? "true" : "false");
	strbuf_printf(out, "\"buffer_kb\":%llu,\"leftovers\":%d,\"ipis\":%s,\"events\":[",
		      status->buffer_kb, status->leftovers,
		      ipis == UNMEASURED ? "null" : label_printf("%llu", ipis).text);
	vec_for_each(event, &status->events)
		strbuf_printf(out, "%s\"%s\"", event == status->events.items ? "" : ",", *event);
	strbuf_puts(out, "]}\n");
}

static void add_status_text(struct strbuf *out, const struct armed_status *status, u64 ipis)
{
	if (status->armed)
		strbuf_printf(
			out,
			"Armed: %zu events%s, with %llu MB of buffers%s. Scans send the cores "
			"no IPI.\n",
			status->events.len, status->deep ? " (deep)" : "", status->buffer_kb / 1024,
			status->in_use ? ", in use now" : "");
	else
		strbuf_puts(out, "Not armed: each scan arms and disarms for itself.\n");
	if (ipis != UNMEASURED)
		strbuf_printf(out, "Arming cost %s IPIs per core; corenoise disarm undoes it.\n",
			      format_count(ipis).text);
	if (status->leftovers)
		strbuf_printf(out, "Killed runs left %d trace instance%s; run corenoise disarm.\n",
			      status->leftovers, status->leftovers == 1 ? "" : "s");
}

static void add_status(struct strbuf *out, const struct options *options, struct tracing *tracing,
		       u64 ipis)
{
	struct armed_status status = { 0 };

	if (tracing->top)
		tracing_status(tracing, &status);
	(options->format == FORMAT_JSON ? add_status_json : add_status_text)(out, &status, ipis);
	vec_free(&status.events);
}

static void say_notes(const struct tracing *tracing)
{
	vec_for_each(note, &tracing->notes)
		say("%s", *note);
}

/* Where tracefs is not mounted, a mere question does not mount it. */
static int show_status(const struct options *options)
{
	struct tracing tracing = { 0 };
	struct strbuf out = { 0 };
	struct error err;
	int failed = tracing_is_mounted() && tracing_open(&tracing, NULL, NULL, &err);

	if (!failed)
		add_status(&out, options, &tracing, UNMEASURED);
	tracing_close(&tracing);
	return print(&out, failed, &err);
}

int cmd_arm(const struct options *options)
{
	struct strbuf out = { 0 };
	struct tracing tracing;
	struct error err;
	int failed;
	u64 ipis;

	if (options->status)
		return show_status(options);
	failed =
		live_arm(&tracing, options->live.deep, options->dry_run ? &out : NULL, &ipis, &err);
	if (!options->dry_run)
		say_notes(&tracing);
	if (!failed && !options->dry_run)
		add_status(&out, options, &tracing, ipis);
	tracing_close(&tracing);
	return print(&out, failed, &err);
}

int cmd_disarm(const struct options *options __unused)
{
	struct strbuf out = { 0 };
	struct tracing tracing;
	struct error err;
	int result = live_disarm(&tracing, &err);

	say_notes(&tracing);
	tracing_close(&tracing);
	if (result >= 0)
		strbuf_puts(&out, result ? "Disarmed.\n" : "Nothing was armed.\n");
	return print(&out, result < 0, &err);
}
