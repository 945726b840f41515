// SPDX-License-Identifier: GPL-2.0-only
/* arm, arm --status and disarm. */
#include <corenoise/base/file.h>

#include "placement.h"
#include "signals.h"
#include "stall.h"
#include "watch.h"

static int print(struct strbuf *out, int failed, struct error *err)
{
	if (out->len)
		failed |= write_file(NULL, out->text, out->len, 0, err);
	strbuf_free(out);
	return failed ? complain(err) : EXIT_OK;
}

/* Returns the machine, from whose threads the place was chosen. */
static struct machine *take_place(void)
{
	struct cpuset caller = leave_isolated_cpus(), none = { 0 };
	struct machine *machine;

	signals_catch();
	drop_realtime_policy();
	machine = machine_read(root_live(), NULL);
	move_to_housekeeping(machine, &none, &caller);
	return machine;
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

static int arm(struct tracing *tracing, const struct options *options,
	       const struct machine *machine, struct error *err)
{
	struct arming arming = {
		.deep = options->deep,
		.lasting = true,
		.safe = undisputed_cpus(machine, &machine->isolated),
	};
	struct error ignored;

	if (check_rcu_runs(machine, err))
		return -1;
	tracing_sweep(tracing, &ignored);
	if (!tracing_arm(tracing, &arming, err))
		return 0;
	tracing_undo(tracing, &ignored);
	return -1;
}

int cmd_arm(const struct options *options)
{
	struct strbuf out = { 0 };
	struct toll toll = { 0 };
	struct machine *machine;
	struct tracing tracing;
	struct error err;
	int failed;

	if (options->status)
		return show_status(options);
	machine = take_place();
	toll_begin(&toll);
	failed = tracing_open(&tracing, NULL, options->dry_run ? &out : NULL, &err) ||
		 arm(&tracing, options, machine, &err);
	toll_end(&toll);
	if (!options->dry_run)
		say_notes(&tracing);
	if (!failed && !options->dry_run)
		add_status(&out, options, &tracing,
			   tracing.patched ? toll_ipis(&toll, &machine->online, NULL) : UNMEASURED);
	tracing_close(&tracing);
	toll_free(&toll);
	machine_free(machine);
	return print(&out, failed, &err);
}

static int disarm(struct tracing *tracing, const struct machine *machine, struct error *err)
{
	int was_armed;

	if (tracing_open(tracing, NULL, NULL, err) || check_rcu_runs(machine, err))
		return -1;
	was_armed = tracing_disarm(tracing, err);
	return tracing_sweep(tracing, err) ?: was_armed;
}

int cmd_disarm(const struct options *options __unused)
{
	struct machine *machine = take_place();
	struct strbuf out = { 0 };
	struct tracing tracing;
	struct error err;
	int result = disarm(&tracing, machine, &err);

	machine_free(machine);
	say_notes(&tracing);
	tracing_close(&tracing);
	if (result >= 0)
		strbuf_puts(&out, result ? "Disarmed.\n" : "Nothing was armed.\n");
	return print(&out, result < 0, &err);
}
