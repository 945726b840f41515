// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

#include <corenoise/compare/budget.h>
#include <corenoise/compare/diff.h>
#include <corenoise/input/input.h>

#include "noisy_run.h"

/* One interrupt of 50 us. */
#define TRACE_OF(cpu)                                                                 \
	"feed-4" #cpu " [00" #cpu "] 6.000100: irq_handler_entry: irq=47 name=ahci\n" \
	"feed-4" #cpu " [00" #cpu "] 6.000150: irq_handler_exit: irq=47 ret=handled\n"
#define TABLE_OF(ahci, ticks)                    \
	"     CPU0 CPU1\n"                       \
	" 47: 0 " #ahci " PCI-MSI 1-edge ahci\n" \
	"LOC: 5 " #ticks " Local timer interrupts\n"

static const struct run_script script = { NS_PER_SEC, 20, .max_events = 32768 };
static struct input_config config;
static struct evidence evidence;
static struct error err;
static string_vec paths;
static int_vec files;

static const char *add_file(const void *bytes, size_t len)
{
	int fd = *vec_push(&files) = memfd_create("input", 0);

	assert_int_equal(write(fd, bytes, len), len);
	return *vec_push(&paths) = xasprintf("/proc/self/fd/%d", fd);
}

static void add_text(const char *text)
{
	add_file(text, strlen(text));
}

/* The text must be ASCII. */
static const char *add_utf16(const char *text)
{
	struct strbuf wide = { 0 };
	const char *path;

	strbuf_puts(&wide, "\xff\xfe");
	for (; *text; text++)
		strbuf_add(&wide, (char[]){ *text, 0 }, 2);
	path = add_file(wide.text, wide.len);
	strbuf_free(&wide);
	return path;
}

static int start_afresh(void **state __unused)
{
	vec_for_each(fd, &files)
		close(*fd);
	vec_for_each(path, &paths)
		free((char *)*path);
	vec_free(&files);
	vec_free(&paths);
	evidence_free(&evidence);
	evidence_init(&evidence);
	config = (struct input_config){ 0 };
	return 0;
}

static void load(void)
{
	if (input_load(&config, &paths, &evidence, &err))
		fail_msg("%s", err.text);
}

static void assert_refused(const char *reason)
{
	assert_int_equal(input_load(&config, &paths, &evidence, &err), -1);
	if (!contains(err.text, reason) || !contains(err.text, paths.items[0]))
		fail_msg("'%s' lacks '%s', or the file's name", err.text, reason);
	start_afresh(NULL);
}

static u64 ahci_count(void)
{
	return counters_sum(evidence.machine->interrupts, ROW_DEVICE, 1);
}

TEST(what_is_no_evidence_is_refused_with_the_reason)
{
	static const char *const cases[][2] = {
		{ "", "is empty" },
		{ " \n\n", "is empty but for white space" },
		{ "PERFILE2\1\2\3", "perf script" },
		{ "\1\2\3\4\5\6", "binary data of no known kind" },
		{ "Dear support,\n", "text of no known kind" },
		{ "{ \"schema\": 1 }", "is a JSON report" },
	};

	array_for_each(each, cases) {
		add_text((*each)[0]);
		assert_refused((*each)[1]);
	}
}

TEST(two_snapshots_make_an_interval)
{
	add_text(TABLE_OF(100, 7));
	add_text(TABLE_OF(350, 9));
	load();
	assert_int_equal(evidence.engine, ENGINE_COUNTERS);
	assert_int_equal(evidence.machine->basis, BASIS_DELTA);
	assert_int_equal(ahci_count(), 250);
}

TEST(snapshots_of_two_boots_do_not)
{
	add_text(TABLE_OF(100, 9));
	add_text(TABLE_OF(350, 7));
	load();
	assert_int_not_equal(evidence.machine->basis, BASIS_DELTA);
	assert_int_equal(ahci_count(), 350);
	assert_string_equal(evidence.blind_spots.items[0].id, "no-interval");
}

TEST(a_trace_waits_for_the_table_after_it)
{
	add_text(TRACE_OF(1));
	add_text(TABLE_OF(100, 7));
	load();
	assert_int_equal(evidence.engine, ENGINE_TRACE);
	assert_int_equal(measurement_core(evidence.measurement, 1)->noise_ns, 50 * NS_PER_US);
	assert_int_equal(ahci_count(), 100);
	assert_null(evidence.events);
}

TEST(traces_of_different_cpus_are_one_and_are_recorded_if_asked)
{
	config.recording.max_events = 1000;
	add_text(TRACE_OF(0));
	add_text(TRACE_OF(1));
	load();
	assert_int_equal(evidence.measurement->cores.len, 2);
	assert_int_equal(evidence.events->events.len, 4);
}

/* The interrupts last from 1 to 7 us. Every fifth has its two events on one line. */
static void check_repeating_trace(const char *last_digits)
{
	enum {
		INTERRUPTS = 3000
	};
	struct strbuf text __autofree = { 0 };
	u64 total_us[2] = { 0 };

	for (int i = 0; i < INTERRUPTS; i++) {
		int cpu = i % 2, second = 6 + i / 1000, start = i % 1000 * 1000, us = 1 + i % 7;

		strbuf_printf(
			&text,
			"  feed-4%d [00%d] d.h.. %d.%06d%s: irq_handler_entry: irq=4%d name=ahci%s",
			cpu, cpu, second, start, last_digits, i % 3, i % 5 ? "\n" : "<br>");
		strbuf_printf(
			&text,
			"  feed-4%d [00%d] d.h.. %d.%06d%s: irq_handler_exit: irq=4%d ret=handled\n",
			cpu, cpu, second, start + us, last_digits, i % 3);
		total_us[cpu] += us;
	}
	add_text(text.text);
	load();
	assert_int_equal(evidence.measurement->events, 2 * INTERRUPTS);
	assert_int_equal(evidence.window_ns, (2999000 + 1 + 2999 % 7) * NS_PER_US);
	for (int cpu = 0; cpu < 2; cpu++) {
		const struct core *core = measurement_core(evidence.measurement, cpu);

		assert_int_equal(core->noise_ns, total_us[cpu] * NS_PER_US);
		assert_int_equal(core->sources.len, 3);
		vec_for_each(source, &core->sources)
			assert_int_equal(source->count, INTERRUPTS / 6);
	}
}

TEST(lines_that_nearly_repeat_keep_their_own_times_and_fields)
{
	check_repeating_trace("");
	start_afresh(NULL);
	check_repeating_trace("789");
}

TEST(inputs_that_do_not_belong_together_are_refused)
{
	add_text(TRACE_OF(1));
	add_text(TRACE_OF(1));
	assert_refused("two traces of the same CPUs");
	add_text(TABLE_OF(100, 7));
	add_text(TRACE_OF(3));
	assert_refused("only the second has a CPU 3");
}

TEST(a_capture_stands_alone_and_follows_the_request)
{
	struct strbuf capture = { 0 };
	struct evidence saved;

	noisy_run(&saved, &script);
	pack_evidence(&capture, &saved, UNMEASURED);
	add_file(capture.text, capture.len);
	add_text(TABLE_OF(100, 7));
	assert_refused("whole in itself");

	config.request.cpu_list = "2";
	add_file(capture.text, capture.len);
	load();
	assert_int_equal(evidence.measurement->cores.len, 1);
	assert_int_equal(evidence.measurement->cores.items->noise_ns,
			 measurement_core(saved.measurement, 2)->noise_ns);
	strbuf_free(&capture);
	evidence_free(&saved);
}

TEST(a_comparison_takes_a_report_or_evidence)
{
	struct evidence saved;
	struct run *run;
	char *report;

	noisy_run(&saved, &script);
	report = render_evidence(&saved, FORMAT_JSON);
	config.request.cpu_list = "2";
	assert_int_equal(input_load_comparable(&config, add_utf16(report), &evidence, &run, &err),
			 0);
	assert_string_equal(format_cpus(&run->watched).text, "CPU 2");
	assert_int_equal(run->window_ns, script.window_ns);
	assert_null(evidence.machine);
	run_free(run);

	assert_int_equal(
		input_load_comparable(&config, add_utf16("{\n" TRACE_OF(2)), &evidence, &run, &err),
		0);
	assert_null(run);
	assert_int_equal(evidence.measurement->events, 2);
	free(report);
	evidence_free(&saved);
}

TEST(a_budget_may_be_utf16)
{
	const char *path = add_utf16("{ \"version\": 1,\r\n\"fail_on\": \"warning\" }");
	struct budget budget;

	budget_init(&budget);
	assert_int_equal(input_load_budget(&budget, path, &err), 0);
	assert_int_equal(budget.fail_on, SEVERITY_WARNING);
	budget_free(&budget);
}

#define AFRESH(test) cmocka_unit_test_setup_teardown(test, start_afresh, start_afresh)

int main(void)
{
	const struct CMUnitTest tests[] = {
		AFRESH(what_is_no_evidence_is_refused_with_the_reason),
		AFRESH(two_snapshots_make_an_interval),
		AFRESH(snapshots_of_two_boots_do_not),
		AFRESH(a_trace_waits_for_the_table_after_it),
		AFRESH(traces_of_different_cpus_are_one_and_are_recorded_if_asked),
		AFRESH(lines_that_nearly_repeat_keep_their_own_times_and_fields),
		AFRESH(inputs_that_do_not_belong_together_are_refused),
		AFRESH(a_capture_stands_alone_and_follows_the_request),
		AFRESH(a_comparison_takes_a_report_or_evidence),
		AFRESH(a_budget_may_be_utf16),
	};

	return cmocka_run_group_tests_name("input", tests, NULL, NULL);
}
