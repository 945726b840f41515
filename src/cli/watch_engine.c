// SPDX-License-Identifier: GPL-2.0-only
/* Choosing, starting and stopping the engine. */
#include <unistd.h>

#include <corenoise/trace/spin.h>

#include "placement.h"
#include "signals.h"
#include "stall.h"
#include "watch.h"

#define HIGHEST_FIFO_PRIORITY 99

static int check_probe_options(const struct options *options, struct error *err)
{
	if (options->engine == ENGINE_TRACE || options->engine == ENGINE_COUNTERS)
		return fail(err, "a probe's engine is auto, osnoise or spin");
	if (options->child || options->request.pids.len || options->request.tasks.len)
		return fail(err, "a probe is its own victim, so it takes no -p, --task or COMMAND");
	if (options->fifo_priority != UNMEASURED && options->fifo_priority > HIGHEST_FIFO_PRIORITY)
		return fail(err, "--fifo: the priority must be from 1 to 99");
	return 0;
}

int engine_check_options(const struct options *options, struct error *err)
{
	if (watch_probes(options))
		return check_probe_options(options, err);
	if (options->engine == ENGINE_SPIN)
		return fail(err, "--engine spin occupies the cores; for that, run corenoise probe");
	if (options->force || options->fifo_priority != UNMEASURED)
		return fail(err, "--force and --fifo go with --probe");
	if (options->engine == ENGINE_COUNTERS &&
	    (options->stop_on_gap_ns != UNMEASURED || options->stacks))
		return fail(err,
			    "counters have no times or stacks: --stop-on-gap and --stacks need "
			    "another engine");
	return 0;
}

static void report_reading(struct watch *watch)
{
	const struct reader_findings *found = reader_findings(watch->reader);
	struct evidence *evidence = watch->evidence;

	if (found->symbols_hidden)
		evidence_blind_spot(
			evidence, "hidden-symbols", NULL,
			"the names of kernel functions, which /proc/kallsyms hides (run "
			"sysctl kernel.kptr_restrict=1, and scan as root on the host)");
	if (!cpuset_empty(&found->shed))
		evidence_blind_spot(evidence, "overload", &found->shed,
				    "some origins: events of %s were dropped, to keep up with the "
				    "watched cores",
				    format_cpus(&found->shed).text);
	if (watch->tracing.lacks_deep)
		evidence_blind_spot(evidence, "not-armed-deep", NULL,
				    "the events of --deep, since arming them would send IPIs (run "
				    "corenoise arm --deep first)");
}

/* A busy osnoise thread must go in any case. */
static int disarm(struct watch *watch, struct error *err)
{
	const struct tracing *tracing = &watch->tracing;

	if (tracing->patched && !tracing->arming.osnoise && !watch->script &&
	    check_rcu_runs(watch->evidence->machine, err)) {
		tracing_leave();
		return -1;
	}
	return tracing_undo(&watch->tracing, err);
}

static void stop_tracing(struct watch *watch)
{
	struct error err;

	if (!watch->tracing.directory)
		return;
	if (watch->reader)
		report_reading(watch);
	reader_close(watch->reader);
	watch->reader = NULL;
	watch->patched |= watch->tracing.patched;
	toll_begin(&watch->disarming);
	if (disarm(watch, &err)) {
		say("could not clean up (%s); run corenoise disarm", err.text);
		evidence_note(watch->evidence, "Could not clean up (%s); run corenoise disarm.",
			      err.text);
	}
	toll_end(&watch->disarming);
	vec_for_each(note, &watch->tracing.notes)
		evidence_note(watch->evidence, "%s", *note);
	tracing_close(&watch->tracing);
}

static int arm(struct watch *watch, enum osnoise_mode osnoise, struct error *err)
{
	const struct evidence *evidence = watch->evidence;
	struct tracing *tracing = &watch->tracing;
	struct arming arming = {
		.deep = watch->options->deep,
		.stacks = watch->options->stacks,
		.osnoise = osnoise,
		.watched = evidence->focus.cpus,
		.safe = undisputed_cpus(evidence->machine, &watch->protect),
	};
	struct error ignored;

	if (tracing_open(tracing, NULL, watch->script, err))
		return -1;
	if (!check_rcu_runs(evidence->machine, err))
		tracing_sweep(tracing, &ignored);
	else if (osnoise || arming.stacks || !tracing_is_armed(tracing))
		return -1;
	if (tracing_arm(tracing, &arming, err))
		return -1;
	if (watch->script)
		return tracing_record(tracing, true, err) ?: tracing_record(tracing, false, err);
	watch->reader = reader_open(tracing, &evidence->machine->online, err);
	return watch->reader ? 0 : -1;
}

static int start_tracing(struct watch *watch, enum osnoise_mode osnoise, struct error *err)
{
	int own_tid;

	toll_begin(&watch->arming);
	if (arm(watch, osnoise, err)) {
		toll_end(&watch->arming);
		stop_tracing(watch);
		return -1;
	}
	toll_end(&watch->arming);
	if (watch->tracing.reused)
		evidence_note(watch->evidence, "Used the instance that corenoise arm set up.");
	own_tid = watch->reader ? reader_findings(watch->reader)->own_tid : 0;
	watch->foreign_tids = own_tid ? own_tid != getpid() : in_pid_namespace();
	watch->evidence->own_pid = own_tid ?: getpid();
	return 0;
}

static void do_without_trace(struct watch *watch, const char *missed, const struct error *why)
{
	evidence_blind_spot(watch->evidence, "no-trace", NULL, "%s, as there was no trace: %s",
			    missed, why->text);
	if (watch->script)
		strbuf_printf(watch->script, "# no trace: %s\n", why->text);
}

static int start_scan(struct watch *watch, struct error *err)
{
	const struct options *options = watch->options;
	enum engine *engine = &watch->evidence->engine;

	*engine = options->engine ?: ENGINE_TRACE;
	if (*engine == ENGINE_COUNTERS ||
	    !start_tracing(watch, *engine == ENGINE_OSNOISE ? OSNOISE_PASSIVE : OSNOISE_OFF, err))
		return 0;
	if (options->engine)
		return -1;
	if (options->stop_on_gap_ns != UNMEASURED)
		return error_context(err, "--stop-on-gap needs a trace");
	*engine = ENGINE_COUNTERS;
	do_without_trace(watch, "who caused the interruptions", err);
	return 0;
}

/* The spinners are forked first, so that they hold nothing of the tracing open. */
static int start_spinner(struct watch *watch, struct error *err)
{
	u64 priority = watch->options->fifo_priority;
	struct spin_config config = {
		.cpus = watch->evidence->focus.cpus,
		.fifo_priority = priority == UNMEASURED ? 0 : priority,
	};

	watch->evidence->engine = ENGINE_SPIN;
	if (!watch->script) {
		watch->spinner = spinner_new(&config, err);
		if (!watch->spinner)
			return -1;
	}
	if (start_tracing(watch, OSNOISE_OFF, err))
		do_without_trace(watch, "what caused each gap", err);
	return watch->spinner ? spinner_start(watch->spinner, err) : 0;
}

static int start_probe(struct watch *watch, struct error *err)
{
	enum engine asked = watch->options->engine;

	/* From inside a PID namespace, osnoise's threads cannot be found. */
	if (asked == ENGINE_OSNOISE || (!asked && !in_pid_namespace())) {
		watch->evidence->engine = ENGINE_OSNOISE;
		if (!start_tracing(watch, OSNOISE_WORKLOAD, err))
			return 0;
		if (asked)
			return -1;
	}
	return start_spinner(watch, err);
}

int engine_start(struct watch *watch, struct error *err)
{
	/* The report of an empty window is not worth the IPIs of arming. */
	if (signals_stop()) {
		watch->evidence->engine = ENGINE_COUNTERS;
		return 0;
	}
	if (!watch->evidence->probe)
		return start_scan(watch, err);
	if (start_probe(watch, err))
		return -1;
	return watch->script ? 0 : probe_adopt_spinners(watch, err);
}

void engine_stop(struct watch *watch)
{
	spinner_free(watch->spinner);
	watch->spinner = NULL;
	stop_tracing(watch);
}

void engine_report_cost(const struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	/* What our own children sent in the window, they did not send while we armed. */
	bool children = watch->options->child || watch->options->load;
	const struct machine *usual = children ? NULL : evidence->machine;

	evidence->cost.measured =
		!watch->patched || (watch->arming.counted && watch->disarming.counted);
	if (!watch->patched)
		return;
	evidence->cost.arm_ipis = toll_ipis(&watch->arming, &evidence->focus.cpus, usual);
	evidence->cost.disarm_ipis = toll_ipis(&watch->disarming, &evidence->focus.cpus, usual);
}
