// SPDX-License-Identifier: GPL-2.0-only
/* JUnit XML: a test case for each budget or, without budgets, for each core and other finding; or
 * for each host. */
#include <corenoise/compare/budget.h>

#include "formats.h"

enum ending {
	PASSED,
	FAILED,
	ERRED,
	SKIPPED,
	NR_ENDINGS
};

static const enum ending result_endings[NR_RESULTS] = { PASSED, ERRED, FAILED };

struct suite {
	const struct report *report; /* NULL for a fleet */
	struct strbuf cases;
	size_t endings[NR_ENDINGS];
};

struct test_case {
	int cpu;
	const char *name, *message;
	enum ending ending;
	struct strbuf details; /* rendered text, which is printable already */
};

static void put_attribute(struct strbuf *out, const char *name, const char *value)
{
	char *clean __autofree = printable(value);

	strbuf_printf(out, " %s=\"", name);
	strbuf_add_xml(out, clean);
	strbuf_putc(out, '"');
}

static void add_case(struct suite *suite, struct test_case *test)
{
	static const char *const tags[NR_ENDINGS] = { "system-out", "failure", "error", "skipped" };
	struct strbuf *out = &suite->cases;

	suite->endings[test->ending]++;
	strbuf_puts(out, "    <testcase");
	put_attribute(out, "classname",
		      !suite->report	    ? "corenoise.fleet"
		      : test->cpu == NO_CPU ? "corenoise.machine"
					    : label_printf("corenoise.cpu%d", test->cpu).text);
	put_attribute(out, "name", test->name);
	if (test->ending == PASSED && !test->details.len) {
		strbuf_puts(out, "/>\n");
		return;
	}
	strbuf_printf(out, ">\n      <%s", tags[test->ending]);
	if (test->ending != PASSED)
		put_attribute(out, "message", test->message);
	strbuf_putc(out, '>');
	strbuf_add_xml(out, strbuf_text(&test->details));
	strbuf_printf(out, "</%s>\n    </testcase>\n", tags[test->ending]);
	strbuf_free(&test->details);
}

static void describe(const struct suite *suite, struct test_case *test,
		     const struct finding *finding)
{
	const struct page page = { &test->details, &(const struct style){ .verbose = true } };

	page_gap(&page);
	text_finding(&page, suite->report, finding);
}

static void add_judgement(struct suite *suite, const struct judgement *judgement)
{
	char *name __autofree = xasprintf("%s%s%s", metrics[judgement->metric].name,
					  judgement->subject ? " " : "", judgement->subject ?: "");
	struct test_case test = { .cpu = judgement->cpu,
				  .name = name,
				  .message = judgement->reason,
				  .ending = result_endings[judgement->result] };

	strbuf_printf(&test.details, "limit %s, actual %s\n",
		      format_metric(judgement->metric, judgement->limit).text,
		      format_metric(judgement->metric, judgement->actual).text);
	if (judgement->finding)
		describe(suite, &test, judgement->finding);
	add_case(suite, &test);
}

static void add_core(struct suite *suite, const struct core_report *core)
{
	struct test_case test = { .cpu = core->cpu, .name = "quiet" };

	if (core->verdict == VERDICT_NOISY) {
		test.ending = FAILED;
		vec_for_each_ptr(finding, &suite->report->findings) {
			/* Where only the total is too much, the largest part of it explains. */
			if (finding->setting || !cpuset_has(&finding->cpus, core->cpu) ||
			    (finding->severity == SEVERITY_INFO && test.message))
				continue;
			test.message = test.message ?: finding->summary;
			describe(suite, &test, finding);
		}
		test.message = test.message ?: "the core is noisy";
	} else if (core->verdict != VERDICT_QUIET) {
		test.ending = SKIPPED;
		test.message = core->verdict == VERDICT_IDLE ? "nothing ran there"
							     : "too little could be seen";
	}
	add_case(suite, &test);
}

static void add_command(struct suite *suite)
{
	int status = suite->report->evidence->child_status;
	struct label message =
		label_printf("the command or the load failed, with exit status %d", status);

	if (status)
		add_case(suite,
			 &(struct test_case){ NO_CPU, "command", message.text, ERRED, { 0 } });
}

static void add_findings(struct suite *suite)
{
	const struct report *report = suite->report;
	struct cpuset noisy = { 0 };

	vec_for_each(core, &report->cores) {
		add_core(suite, core);
		if (core->verdict == VERDICT_NOISY)
			cpuset_add(&noisy, core->cpu);
	}
	vec_for_each_ptr(finding, &report->findings) {
		struct test_case test = { .cpu = NO_CPU,
					  .name = finding->key,
					  .message = finding->summary,
					  .ending = finding->severity ? FAILED : PASSED };

		if (!finding->setting &&
		    (test.ending == PASSED || cpuset_intersects(&finding->cpus, &noisy)))
			continue;
		describe(suite, &test, finding);
		add_case(suite, &test);
	}
}

static void put_totals(struct strbuf *out, const struct suite *suite)
{
	const size_t *endings = suite->endings;
	u64 window_ns = suite->report ? suite->report->evidence->window_ns : UNMEASURED;

	strbuf_printf(out, " name=\"corenoise\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
		      endings[PASSED] + endings[FAILED] + endings[ERRED] + endings[SKIPPED],
		      endings[FAILED], endings[ERRED]);
	if (window_ns != UNMEASURED)
		strbuf_printf(out, " time=\"%.3f\"", (double)window_ns / NS_PER_SEC);
}

/* The text is the whole of it, for people. */
static void put_suite(struct strbuf *out, struct suite *suite, const struct strbuf *text)
{
	const struct evidence *evidence = suite->report ? suite->report->evidence : NULL;

	strbuf_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
	put_totals(out, suite);
	strbuf_puts(out, ">\n  <testsuite");
	put_totals(out, suite);
	strbuf_printf(out, " skipped=\"%zu\"", suite->endings[SKIPPED]);
	if (evidence && evidence->started_at)
		put_attribute(out, "timestamp", phrase_utc(evidence->started_at).text);
	if (evidence && evidence->machine->hostname)
		put_attribute(out, "hostname", evidence->machine->hostname);
	strbuf_printf(out, ">\n%s    <system-out>", strbuf_text(&suite->cases));
	strbuf_add_xml(out, text->text);
	strbuf_puts(out, "</system-out>\n  </testsuite>\n</testsuites>\n");
	strbuf_free(&suite->cases);
}

void render_junit(struct strbuf *out, const struct report *report,
		  const struct style *style __unused)
{
	struct suite suite = { .report = report };
	struct strbuf text __autofree = { 0 };

	if (report->check) {
		vec_for_each(judgement, &report->check->judgements)
			add_judgement(&suite, judgement);
	} else {
		add_command(&suite);
		add_findings(&suite);
	}
	/* CI systems take a suite with no cases for a broken one. */
	if (!suite.cases.len)
		add_case(&suite, &(struct test_case){ .cpu = NO_CPU,
						      .name = "report",
						      .message = report->headline,
						      .ending = SKIPPED });
	render_text(&text, report, &(const struct style){ 0 });
	put_suite(out, &suite, &text);
}

void render_fleet_junit(struct strbuf *out, const struct fleet *fleet,
			const struct style *style __unused)
{
	static const enum ending endings[NR_STANDINGS] = {
		[STANDING_NOISY] = FAILED,
		[STANDING_UNREADABLE] = ERRED,
		[STANDING_UNKNOWN] = SKIPPED,
		[STANDING_IDLE] = SKIPPED,
	};
	struct suite suite = { 0 };
	struct strbuf text __autofree = { 0 };

	vec_for_each_ptr(host, &fleet->hosts) {
		struct test_case test = {
			NO_CPU, host->name, host->summary, endings[host->standing], { 0 }
		};

		if (fleet->gated && host->standing != STANDING_UNREADABLE) {
			test.message = host->check_line;
			test.ending = result_endings[host->result];
		}
		if (test.ending != PASSED)
			strbuf_add_printable(&test.details, host->summary);
		add_case(&suite, &test);
	}
	render_fleet_text(&text, fleet, &(const struct style){ 0 });
	put_suite(out, &suite, &text);
}
