// SPDX-License-Identifier: GPL-2.0-only
/* Watching this machine, from first move to finished evidence. */
#include <unistd.h>

#include "placement.h"
#include "signals.h"
#include "watch.h"

static void watch_init(struct watch *watch, const struct options *options,
		       struct evidence *evidence)
{
	*watch = (struct watch){
		.options = options,
		.evidence = evidence,
		.caller = leave_isolated_cpus(),
		.after = root_live(),
		.msr = -1,
		.end = UNMEASURED,
	};
	evidence_init(evidence);
	evidence->live = true;
	evidence->probe = watch_probes(options);
	evidence->own_pid = getpid();
}

static int hold_children(struct watch *watch, struct error *err)
{
	const struct options *options = watch->options;

	if ((options->load && load_hold(&watch->load, options->load, err)) ||
	    (options->child && command_hold(&watch->command, options->child, err)))
		return -1;
	watch->command_pid = watch->command.pid;
	if (watch->command_pid)
		set_affinity(watch->command_pid, &watch->caller);
	return 0;
}

static int choose_focus(struct watch *watch, struct error *err)
{
	struct evidence *evidence = watch->evidence;
	struct request request = watch->options->request;
	int_vec pids = { 0 };
	int failed;

	vec_for_each(pid, &request.pids)
		*vec_push(&pids) = *pid;
	if (watch->command_pid)
		*vec_push(&pids) = watch->command_pid;
	request.pids = pids;
	request.follow_children = watch->command_pid;
	evidence->machine = machine_read(root_live(), NULL);
	failed = focus_choose(&evidence->focus, &request, evidence->machine, NULL, err);
	vec_free(&pids);
	if (failed || (evidence->probe && probe_choose_cores(watch, err)))
		return -1;
	victims_prepare(watch);
	return 0;
}

void watch_move(struct watch *watch)
{
	move_to_housekeeping(watch->evidence->machine, &watch->protect, &watch->caller);
}

static void take_places(struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	struct cpuset housekeeping = machine_housekeeping(evidence->machine, &watch->protect);
	struct cpuset shared;

	if (watch->load.pid)
		set_affinity(watch->load.pid, &housekeeping);
	watch_move(watch);
	shared = affinity_of(0);
	cpuset_and(&shared, &watch->protect);
	if (!cpuset_empty(&shared))
		evidence_blind_spot(
			evidence, "no-housekeeping", &shared,
			"how quiet %s would be without corenoise, which had no other CPU to run on "
			"(leave one out of -c, or start it outside this cpuset: systemd-run --scope "
			"corenoise)",
			format_cpus(&shared).text);
}

static void end_children(struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	int load = load_end(&watch->load), command = command_end(&watch->command);

	if (!load)
		evidence_note(evidence, "The load finished before the window did.");
	if (load > 0)
		evidence_note(evidence, "The load failed, with exit status %d.", load);
	if (command > 0)
		evidence_note(evidence, "The command failed, with exit status %d.", command);
	evidence->child_status = command > 0 ? command : MAX(load, 0);
}

static void read_both_roots(struct watch *watch)
{
	struct evidence *evidence = watch->evidence;
	struct root *before = evidence->machine->before;

	machine_free_keeping_roots(evidence->machine);
	evidence->machine = machine_read(before, watch->after);
	watch->after = NULL;
}

/* Tracing is off by now, so a reader may take its time. */
static void finish_output(struct watch *watch)
{
	progress_clear(watch);
	outlet_finish(&watch->lines);
	if (watch->lines.dropped)
		evidence_note(watch->evidence,
			      "The lines of %s intervals were dropped, as nothing read them.",
			      format_count(watch->lines.dropped).text);
}

static void watch_free(struct watch *watch)
{
	root_free(watch->after);
	table_free_values(&watch->followed);
	vec_free(&watch->processes);
	toll_free(&watch->arming);
	toll_free(&watch->disarming);
}

static int prepare(struct watch *watch, struct error *err)
{
	if (engine_check_options(watch->options, err) ||
	    (!watch->script && hold_children(watch, err)))
		return -1;
	drop_realtime_policy();
	if (choose_focus(watch, err))
		return -1;
	take_places(watch);
	return engine_start(watch, err);
}

int observe(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct watch watch;
	int failed;

	signals_catch();
	watch_init(&watch, options, evidence);
	failed = prepare(&watch, err);
	if (!failed) {
		yield_to_other_work();
		window_run(&watch);
	}
	end_children(&watch);
	engine_stop(&watch);
	finish_output(&watch);
	if (!failed) {
		read_both_roots(&watch);
		focus_settle(&evidence->focus, evidence->machine, evidence->measurement);
		command_settle_focus(&watch);
		engine_report_cost(&watch);
	}
	watch_free(&watch);
	return failed;
}

int rehearse(const struct options *options, struct strbuf *script, struct error *err)
{
	struct evidence evidence;
	struct watch watch;
	int failed;

	watch_init(&watch, options, &evidence);
	watch.script = script;
	failed = prepare(&watch, err);
	engine_stop(&watch);
	watch_free(&watch);
	evidence_free(&evidence);
	return failed;
}
