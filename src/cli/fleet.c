// SPDX-License-Identifier: GPL-2.0-only
/* corenoise fleet: many hosts, diagnosed one at a time and then compared. */
#include <corenoise/input/hosts.h>

#include "cli.h"

/* A cause can quote anything that is in the file. */
#define WITHHELD "the cause is withheld here, and was given on standard error"

static fleet_renderer *const renderers[NR_FORMATS] = {
	[FORMAT_TEXT] = render_fleet_text,
	[FORMAT_JSON] = render_fleet_json,
	[FORMAT_HTML] = render_fleet_html,
	[FORMAT_JUNIT] = render_fleet_junit,
};

struct survey {
	struct fleet *fleet;
	const struct budget *budget;
	struct alias_map *aliases; /* NULL without --redact */
	size_t unread, redacted_before;
	struct error first_failure;
};

static struct host_origin origin_of(const struct survey *survey, const struct loaded_host *host)
{
	if (!survey->aliases)
		return (struct host_origin){ host->input, host->name };
	return (struct host_origin){ alias_of_file(survey->aliases, host->input),
				     alias_of_host(survey->aliases, host->name) };
}

static void add_failure(struct survey *survey, const struct loaded_host *host,
			const struct error *why)
{
	struct error named = *why;

	if (host->name)
		error_context(&named, host->name);
	if (!survey->unread++)
		survey->first_failure = named;
	if (survey->aliases)
		say("%s", named.text);
	fleet_add_unreadable(survey->fleet, origin_of(survey, host),
			     survey->aliases ? WITHHELD : why->text);
}

static void add_json_report(struct survey *survey, const struct loaded_host *host)
{
	struct report *judged = NULL;
	struct error why;

	if (survey->aliases) {
		error_set(&why, false,
			  "%s: a JSON report cannot be redacted; give its capture instead",
			  host->input);
		add_failure(survey, host, &why);
		return;
	}
	if (survey->fleet->gated)
		judged = check_run(host->run, survey->budget, today().text);
	fleet_add(survey->fleet, origin_of(survey, host), host->run, judged ? judged->check : NULL);
	report_free(judged);
}

static const struct rename *redact_host(const struct survey *survey, const struct loaded_host *host)
{
	struct machine *machine = host->evidence->machine;
	const char *typed[] = { host->input, host->name };

	/* So that it is found inside other names too. */
	machine->hostname = machine->hostname ?: host->name;
	return redact_evidence(host->evidence, survey->aliases,
			       &(string_vec){ .items = typed, .len = 1 + !!host->name });
}

static void add_evidence(struct survey *survey, const struct loaded_host *host)
{
	struct host_origin origin = origin_of(survey, host);
	/* A copy, as redaction rewrites the waivers for one report. */
	struct budget budget = *survey->budget;
	const struct rename *renames;
	struct report *report;
	struct error why;
	struct run *run;

	survey->redacted_before += host->evidence->redacted;
	renames = survey->aliases ? redact_host(survey, host) : NULL;
	report = diagnose(host->evidence);
	budget.pool = (struct pool){ 0 };
	budget.waivers = (typeof(budget.waivers)){ 0 };
	vec_for_each(waiver, &survey->budget->waivers)
		*vec_push(&budget.waivers) = *waiver;
	if (survey->aliases)
		redact_waivers(&budget, report, renames);
	if (survey->fleet->gated)
		check_report(report, &budget, NULL, today().text);
	run = run_from_json(origin.input, report_to_json(report), &why);
	if (run)
		fleet_add(survey->fleet, origin, run, report->check);
	else
		add_failure(survey, host, &why);
	run_free(run);
	report_free(report);
	vec_free(&budget.waivers);
	pool_free(&budget.pool);
}

static void add_host(void *survey, const struct loaded_host *host)
{
	if (host->error)
		add_failure(survey, host, host->error);
	else if (host->run)
		add_json_report(survey, host);
	else
		add_evidence(survey, host);
}

static int read_hosts(const struct options *options, struct survey *survey, struct error *err)
{
	const char *own_files[] = { options->output, options->budget, options->alias_map };
	struct host_walk walk = {
		.config.request = options->request,
		.own_files = { .items = own_files, .len = ARRAY_SIZE(own_files) },
		.visit = add_host,
		.context = survey,
	};
	struct aliases aliases;

	walk.config.request.works = survey->budget->works;
	walk.config.request.expects = survey->budget->expects;
	if (options->redact && aliases_open(&aliases, options, err))
		return -1;
	survey->aliases = options->redact ? aliases.map : NULL;
	input_each_host(&walk, &options->inputs);
	if (options->redact && aliases_close(&aliases, err))
		return -1;
	if (survey->unread < survey->fleet->hosts.len)
		return 0;
	if (options->redact)
		return fail(err, "no host could be read");
	return fail(err, "%s%s", survey->unread > 1 ? "no host could be read; the first: " : "",
		    survey->first_failure.text);
}

static int compare_hosts(const struct options *options, struct survey *survey, struct error *err)
{
	struct fleet *fleet = survey->fleet;
	struct strbuf out = { 0 };

	if (read_hosts(options, survey, err))
		return -1;
	if (survey->redacted_before)
		add_note(fleet,
			 "%s of the inputs came redacted. Aliases agree between hosts only if they "
			 "are from one map.",
			 format_count(survey->redacted_before).text);
	fleet_finish(fleet);
	renderers[options->format](&out, fleet, &options->style);
	if (write_output(options->output, &out, err))
		return -1;
	return status_of(&(struct check){ .result = fleet->result });
}

int cmd_fleet(const struct options *options, struct evidence *evidence __unused, struct error *err)
{
	struct budget budget;
	struct survey survey = { .budget = &budget };
	int status;

	if (!renderers[options->format])
		return fail(err, "fleet writes text, json, html or junit, not %s",
			    format_names[options->format]);
	budget_init(&budget);
	status = budget_from_options(&budget, options, err);
	survey.fleet = fleet_new(options->budget || options->fail_on || budget.limits.len ||
				 budget.max_wait_ns >= 0);
	status = status ?: compare_hosts(options, &survey, err);
	fleet_free(survey.fleet);
	budget_free(&budget);
	return status;
}
