// SPDX-License-Identifier: GPL-2.0-only
/* arm, arm --status and disarm. */
#include <corenoise/base/file.h>
#include <corenoise/trace/tracing.h>

#include "cli.h"

static void add_status_json(struct strbuf *out, const struct armed_status *status, u64 ipis)
{
	cJSON *root = cJSON_CreateObject();

	json_add_int(root, "schema", 1);
	json_add_bool(root, "armed", status->armed);
	json_add_bool(root, "deep", status->deep);
	json_add_bool(root, "in_use", status->in_use);
	json_add_u64(root, "buffer_kb", status->buffer_kb);
	json_add_int(root, "leftovers", status->leftovers);
	json_add_u64(root, "ipis", ipis);
	json_add_texts(root, "events", status->events.items, status->events.len);
	json_finish(out, root, true);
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
			      status->leftovers, plural(status->leftovers));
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

static int finish(struct tracing *tracing, struct strbuf *out, int failed, struct error *err)
{
	if (!tracing->script)
		vec_for_each_ptr(note, &tracing->notes)
			say("%s", note);
	tracing_close(tracing);
	return write_output(NULL, out, err) || failed ? -1 : EXIT_OK;
}

int cmd_arm(const struct options *options, struct evidence *evidence __unused, struct error *err)
{
	struct tracing tracing = { 0 };
	struct strbuf out = { 0 };
	u64 ipis = UNMEASURED;
	int failed;

	/* Where tracefs is not mounted, a mere question does not mount it. */
	if (options->status)
		failed = tracing_is_mounted() && tracing_open(&tracing, NULL, NULL, err);
	else
		failed = live_arm(&tracing, options->live.deep, options->dry_run ? &out : NULL,
				  &ipis, err);
	if (!failed && !tracing.script)
		add_status(&out, options, &tracing, ipis);
	return finish(&tracing, &out, failed, err);
}

int cmd_disarm(const struct options *options __unused, struct evidence *evidence __unused,
	       struct error *err)
{
	struct strbuf out = { 0 };
	struct tracing tracing;
	int result = live_disarm(&tracing, err);

	if (result >= 0)
		strbuf_puts(&out, result ? "Disarmed.\n" : "Nothing was armed.\n");
	return finish(&tracing, &out, result < 0, err);
}
