// SPDX-License-Identifier: GPL-2.0-only
/* Watching this machine, from the first step to finished evidence. */
#include <unistd.h>

#include "run.h"

void live_run_init(struct live_run *run, const struct live_config *config,
		   struct evidence *evidence)
{
	*run = (struct live_run){
		.config = config,
		.evidence = evidence,
		.caller = leave_isolated_cpus(),
		.after = root_live(),
		.msr = -1,
		.end = UNMEASURED,
	};
	evidence->live = true;
	evidence->probe = config->probe;
	evidence->own_pid = getpid();
}

static int hold_children(struct live_run *run, struct error *err)
{
	const struct live_config *config = run->config;

	if ((config->load && load_hold(&run->load, config->load, err)) ||
	    (config->command && command_hold(&run->command, config, err)))
		return -1;
	run->command_pid = run->command.pid;
	if (run->command_pid)
		set_affinity(run->command_pid, &run->caller);
	return 0;
}

static int choose_focus(struct live_run *run, struct error *err)
{
	struct evidence *evidence = run->evidence;
	struct request request = run->config->request;
	int_vec pids __autofree = { 0 };
	int failed;

	vec_for_each(pid, &request.pids)
		*vec_push(&pids) = *pid;
	if (run->command_pid)
		*vec_push(&pids) = run->command_pid;
	request.pids = pids;
	request.follow_children = run->command_pid;
	evidence->machine = machine_read(root_live(), NULL);
	failed = focus_choose(&evidence->focus, &request, evidence->machine, NULL, err);
	if (failed || (evidence->probe && probe_choose_cores(run, err)))
		return -1;
	victims_prepare(run);
	return 0;
}

static void set_affinities(struct live_run *run)
{
	struct evidence *evidence = run->evidence;
	struct cpuset housekeeping = machine_housekeeping(evidence->machine, &run->keep_off);
	struct cpuset shared;

	if (run->load.pid)
		set_affinity(run->load.pid, &housekeeping);
	move_to_housekeeping(evidence->machine, &run->keep_off, &run->caller);
	shared = affinity_of(0);
	cpuset_and(&shared, &run->keep_off);
	if (!cpuset_empty(&shared))
		add_blind_spot(
			evidence, "no-housekeeping", &shared,
			"how quiet %s would be without corenoise, which had no other CPU to run on "
			"(leave one out of -c, or start it outside this cpuset: systemd-run --scope "
			"corenoise)",
			format_cpus(&shared).text);
}

static void end_children(struct live_run *run)
{
	struct evidence *evidence = run->evidence;
	int load = load_end(&run->load), command = command_end(&run->command);

	if (!load)
		add_note(evidence, "The load finished before the window did.");
	if (load > 0)
		add_note(evidence, "The load failed, with exit status %d.", load);
	if (command > 0)
		add_note(evidence, "The command failed, with exit status %d.", command);
	evidence->child_status = command > 0 ? command : MAX(load, 0);
}

void live_run_settle(struct live_run *run)
{
	struct evidence *evidence = run->evidence;
	struct root *before = evidence->machine->before;

	machine_free_keeping_roots(evidence->machine);
	evidence->machine = machine_read(before, run->after);
	run->after = NULL;
	focus_settle(&evidence->focus, evidence->machine, evidence->measurement);
}

void live_run_free(struct live_run *run)
{
	root_free(run->after);
	table_free_values(&run->followed);
	vec_free(&run->processes);
	ipi_cost_free(&run->arming);
	ipi_cost_free(&run->disarming);
}

int live_run_prepare(struct live_run *run, struct error *err)
{
	if (engine_check_config(run->config, err) || (!run->script && hold_children(run, err)))
		return -1;
	drop_realtime_policy();
	if (choose_focus(run, err))
		return -1;
	set_affinities(run);
	return engine_start(run, err);
}

int live_watch(const struct live_config *config, struct evidence *evidence, struct error *err)
{
	struct live_run run;
	int failed;

	signals_catch();
	live_run_init(&run, config, evidence);
	failed = live_run_prepare(&run, err);
	if (!failed) {
		flow_yield(&run);
		window_run(&run);
	}
	end_children(&run);
	engine_stop(&run);
	if (!failed) {
		live_run_settle(&run);
		command_settle_focus(&run);
		engine_report_cost(&run);
	}
	live_run_free(&run);
	return failed;
}

int live_dry_run(const struct live_config *config, struct strbuf *script, struct error *err)
{
	struct evidence evidence;
	struct live_run run;
	int failed;

	evidence_init(&evidence);
	live_run_init(&run, config, &evidence);
	run.script = script;
	failed = live_run_prepare(&run, err);
	engine_stop(&run);
	live_run_free(&run);
	evidence_free(&evidence);
	return failed;
}

int live_snapshot(const struct request *request, struct evidence *evidence, struct error *err)
{
	/* Reading a large machine takes a while, so it must not happen on a core that matters. */
	leave_isolated_cpus();
	leave_listed_cpus(request->cpu_list);
	evidence_set_start(evidence, clock_ns(CLOCK_REALTIME));
	evidence->own_pid = getpid();
	evidence->machine = machine_read(root_live(), NULL);
	return focus_choose(&evidence->focus, request, evidence->machine, NULL, err);
}
