// SPDX-License-Identifier: GPL-2.0-only
/* corenoise check: holding a live run or saved evidence to budgets. */
#include <corenoise/compare/budget.h>

#include "cli.h"

int budget_from_options(struct budget *budget, const struct options *options, struct error *err)
{
	struct limits limits = {
		.max_gap_ns = figure(options->max_gap_ns),
		.max_noise_percent = options->max_noise_percent,
		.max_rate = options->max_rate,
		.max_stall_ns = figure(options->max_stall_ns),
	};

	if (options->budget && input_load_budget(budget, options->budget, err))
		return -1;
	if (options->fail_on && budget_parse_fail_on(options->fail_on, &budget->fail_on, err))
		return error_context(err, "--fail-on");
	if (limits_are_set(&limits))
		*vec_push(&budget->limits) = limits;
	if (options->max_wait_ns != UNMEASURED)
		budget->max_wait_ns = options->max_wait_ns;
	vec_for_each_ptr(work, &options->request.works)
		if (!string_vec_has(&budget->works, work))
			*vec_push(&budget->works) = work;
	vec_for_each_ptr(source, &options->request.expects)
		*vec_push(&budget->expects) = source;
	return 0;
}

/* What to watch, and for how long, where the options leave that to the budget. */
static struct options follow_budget(const struct options *given, struct budget *budget)
{
	struct options options = *given;
	struct request *request = &options.request;
	struct cpuset cpus = budget_cpus(budget);

	request->works = budget->works;
	request->expects = budget->expects;
	/* A saved input watched what it watched. */
	if (options.inputs.len)
		return options;
	if (!request->cpu_list && !request_names_victims(request) && !options.live.command &&
	    !cpuset_empty(&cpus))
		request->cpu_list = pool_cpu_list(&budget->pool, &cpus);
	if (!options.live.command && options.live.duration_ns == UNMEASURED &&
	    budget->min_duration_ns > LIVE_DEFAULT_DURATION_NS)
		options.live.duration_ns = budget->min_duration_ns;
	return options;
}

static int check_usage(const struct options *options, struct error *err)
{
	const struct {
		const char *name;
		bool given;
	} live_only[] = {
		{ "COMMAND", options->live.command },
		{ "--duration", options->live.duration_ns != UNMEASURED },
		{ "--engine", options->live.engine != ENGINE_NONE },
		{ "--load", options->live.load },
		{ "--warmup", options->live.warmup_ns != UNMEASURED },
		{ "--stop-on-gap", options->live.stop_on_gap_ns != UNMEASURED },
		{ "--stacks", options->live.stacks },
		{ "--deep", options->live.deep },
		{ "--probe", options->live.probe },
		{ "--fifo", options->live.fifo_priority != UNMEASURED },
		{ "--force", options->live.force },
	};

	array_for_each(option, live_only)
		if (option->given && options->inputs.len)
			return fail(
				err,
				"%s is for watching this machine, and does not go with an INPUT",
				option->name);
	return 0;
}

static int load_baseline(const struct options *options, struct run **baseline, struct error *err)
{
	struct options then = *options;

	if (!options->baseline)
		return 0;
	/* The victims had other PIDs then, and the check itself compares the watched cores. */
	then.request.pids = (int_vec){ 0 };
	then.request.cpu_list = NULL;
	*baseline = load_run(&then, options->baseline, err);
	err->cannot_measure = false;
	return *baseline ? 0 : error_context(err, "--baseline");
}

struct label today(void)
{
	time_t now = time(NULL);
	struct label date;
	struct tm parts;

	strftime(date.text, sizeof(date.text), "%Y-%m-%d", gmtime_r(&now, &parts));
	return date;
}

/* Still a report, or a monitoring system would go on reading the last one, which passed. */
int report_unmeasured(const struct options *options, const struct error *why)
{
	struct options plain = *options;
	struct evidence nothing;
	struct report *report;
	struct error err;
	int status = complain(why);

	evidence_init(&nothing);
	nothing.machine = machine_read(NULL, NULL);
	nothing.complete = false;
	report = report_new(&nothing);
	report->headline = "Nothing was measured.";
	check_unmeasured(report, options->redact ? "could not measure" : why->text);
	plain.save = NULL;
	plain.redact = false;
	if (deliver_report(&plain, report, &err))
		status = complain(&err);
	report_free(report);
	evidence_free(&nothing);
	return status;
}

enum exit_status status_of(const struct check *check)
{
	static const enum exit_status statuses[NR_RESULTS] = {
		[RESULT_UNKNOWN] = EXIT_CANNOT_MEASURE,
		[RESULT_FAIL] = EXIT_BREACH,
	};

	return statuses[check->result];
}

static int judge(const struct options *options, struct evidence *evidence, struct budget *budget,
		 const struct run *baseline, struct error *err)
{
	struct report *report = prepare_report(options, evidence, budget, err);
	int status;

	if (!report)
		return -1;
	check_report(report, budget, baseline, today().text);
	status = status_of(report->check);
	if (deliver_report(options, report, err))
		status = -1;
	else if (report->check->only_command_failed && !options->inputs.len)
		status = EXIT_CHILD_FAILED;
	report_free(report);
	return status;
}

static int run_check(const struct options *given, struct evidence *evidence, struct budget *budget,
		     struct error *err)
{
	struct options options = follow_budget(given, budget);
	struct run *baseline = NULL;
	int status;

	if (load_baseline(&options, &baseline, err) ||
	    (options.inputs.len ? load_inputs : watch_machine)(&options, evidence, err))
		status = err->cannot_measure ? report_unmeasured(&options, err) : -1;
	else
		status = judge(&options, evidence, budget, baseline, err);
	run_free(baseline);
	return status;
}

int cmd_check(const struct options *options, struct evidence *evidence, struct error *err)
{
	struct budget budget;
	int status;

	budget_init(&budget);
	status = check_usage(options, err) ?: budget_from_options(&budget, options, err);
	status = status ?: run_check(options, evidence, &budget, err);
	budget_free(&budget);
	return status;
}
