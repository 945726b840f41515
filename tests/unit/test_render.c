// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <corenoise/output/layout.h>
#include <corenoise/output/output.h>

#include "made_report.h"

#define HOSTILE "<b a=\"&\">]]>\\\n\033[2J\xff\xe2\x80\xa8"

static char *render(const struct made *made, enum format format, bool verbose)
{
	struct strbuf out = { 0 };

	render_report(&out, made->report, format, &(struct style){ .verbose = verbose });
	return strbuf_take(&out);
}

static void assert_has(const char *text, const char *part)
{
	if (!contains(text, part))
		fail_msg("no \"%s\" in:\n%s", part, text);
}

static struct made *noisy_disk(void)
{
	struct made *made = made_new(2);
	struct finding *finding = made_noise(made, 1, "ahci", 2000, 1500000, SEVERITY_CRITICAL);

	made->evidence.started_at = 1798207325 * NS_PER_SEC; /* 14:02:05 UTC */
	made->evidence.utc_offset = -5 * 3600;
	finding->max_at_ns = 6833 * NS_PER_MS;
	finding_link(finding, "fio (2210) writes", NULL, NULL);
	finding_link(finding, "IRQ 47 lands on CPU 1", "/proc/irq/47/smp_affinity_list", "1");
	*vec_push(&finding->fixes) =
		(struct fix){ "moves it", "CPU 0 is busier", .command = "echo 0 > irq",
			      .undo = "echo 1 > irq" };
	*vec_push(&finding->fixes) = (struct fix){ "boot from another disk", .reboot = true };
	made_noise(made, 1, "eth0", 1, 2000, SEVERITY_INFO);
	add_blind_spot(made->report, "firmware", NULL, "firmware stalls");
	return made;
}

TEST(text_gives_the_verdict_the_cores_and_the_chain)
{
	struct made *made = noisy_disk();
	char *text = render(made, FORMAT_TEXT, false), *verbose = render(made, FORMAT_TEXT, true);

	assert_true(starts_with(text, "The headline.\n\nCPU  verdict  task  lost"));
	assert_has(text, "  1  noisy    app    30%  1.50 ms  1.50 ms         200  IRQ 47 ahci\n");
	assert_has(text, "CRITICAL  CPU 1  device-irq   "
			 "2,000 times, 3.00 s in all, worst 1.50 ms at 09:02:11.833\n"
			 "  fio (2210) writes\n"
			 "  -> IRQ 47 lands on CPU 1   /proc/irq/47/smp_affinity_list = 1\n"
			 "  fix   echo 0 > irq   # moves it\n"
			 "        risk: CPU 0 is busier\n"
			 "  or    boot from another disk\n");
	assert_has(text, "eth0 interrupts there\n");
	assert_has(text, "Not seen: firmware stalls\n");
	assert_false(contains(text, "undo") || contains(text, "gaps up to"));
	assert_has(verbose, "undo: echo 1 > irq\n");
	assert_has(verbose, "2.00 ms  2,000  ########");
	free(text);
	free(verbose);
	made_free(made);
}

TEST(a_big_noisy_machine_fits_two_screens_and_shows_its_worst_core)
{
	struct made *made = made_new(1152);
	char *text, *rest;
	int lines = 0;

	for (int cpu = 0; cpu < 1152; cpu += 3)
		made_noise(made, cpu, "eth0", 10, cpu == 900 ? 900000 : 60000, SEVERITY_WARNING);
	text = render(made, FORMAT_TEXT, false);
	assert_has(text, "\n900  noisy");
	assert_has(text, "368 noisy");
	assert_has(text, "768 quiet");
	for (rest = text; rest; lines++)
		assert_in_range(strlen(strsep(&rest, "\n")), 0, PAGE_WIDTH);
	assert_in_range(lines, 20, 60);
	free(text);
	made_free(made);
}

TEST(json_has_null_for_what_was_not_measured)
{
	struct made *made = made_new(1);
	struct core_report *core = made->report->cores.items;
	cJSON *json;

	made->evidence.measurement = NULL;
	*core = (struct core_report){ .noise_ns = UNMEASURED, .max_ns = UNMEASURED };
	json = report_to_json(made->report);
	assert_true(cJSON_IsNull(json_get(json, "events")));
	assert_true(cJSON_IsNull(json_get(json, "started_at")));
	assert_true(cJSON_IsNull(json_get(json_first(json_get(json, "cpus")), "noise_ns")));
	assert_true(cJSON_IsNull(json_get(json_first(json_get(json, "cpus")), "victim")));
	cJSON_Delete(json);
	made_free(made);
}

TEST(metrics_are_in_base_units_and_no_series_comes_twice)
{
	struct made *made = noisy_disk();
	const char *series =
		"corenoise_finding_episodes{id=\"device-irq\",key=\"device-irq:1:ahci\"}";
	char *text;

	made_noise(made, 1, "ahci", 1, 0, SEVERITY_INFO);
	text = render(made, FORMAT_PROMETHEUS, false);
	assert_has(text, "\ncorenoise_cpu_max_gap_seconds{cpu=\"1\"} 0.0015\n");
	assert_has(text, "\ncorenoise_cpu_noise_ratio{cpu=\"1\"} 0.3000002\n");
	assert_has(text, label_printf("%s 2000\n", series).text);
	assert_null(strstr(strstr(text, series) + 1, series));
	free(text);
	made_free(made);
}

TEST(hostile_text_in_any_field_is_inert_in_every_format)
{
	struct made *made = made_new(1);
	struct finding *finding = made_noise(made, 0, HOSTILE, 5, 60000, SEVERITY_WARNING);
	struct who who = { HOSTILE, 7, 7 };

	made->report->headline = made->machine.kernel = made->machine.hostname = HOSTILE;
	made->report->cores.items->victim = finding->victim = finding->culprit = who;
	vec_push(&made->report->tasks)->who = who;
	finding_link(finding, HOSTILE, HOSTILE, HOSTILE);
	*vec_push(&finding->fixes) =
		(struct fix){ HOSTILE, HOSTILE, .command = HOSTILE, .undo = HOSTILE };
	*vec_push(&finding->notes) = *vec_push(&made->report->notes) = HOSTILE;
	add_blind_spot(made->report, "spot", NULL, HOSTILE);
	for (enum format format = 0; format < NR_FORMATS; format++) {
		char *text = render(made, format, true);

		assert_null(strpbrk(text, "\033\xff"));
		assert_false(contains(text, "\xe2\x80\xa8") || contains(text, "\\\n"));
		if (format == FORMAT_HTML || format == FORMAT_JUNIT)
			assert_false(contains(text, "<b a") || contains(text, "]]>"));
		else if (format != FORMAT_TEXT)
			assert_false(contains(text, "a=\"&"));
		if (format != FORMAT_PERFETTO)
			assert_has(text, "x1b[2J");
		free(text);
	}
	made_free(made);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_gives_the_verdict_the_cores_and_the_chain),
		cmocka_unit_test(a_big_noisy_machine_fits_two_screens_and_shows_its_worst_core),
		cmocka_unit_test(json_has_null_for_what_was_not_measured),
		cmocka_unit_test(metrics_are_in_base_units_and_no_series_comes_twice),
		cmocka_unit_test(hostile_text_in_any_field_is_inert_in_every_format),
	};

	return cmocka_run_group_tests_name("render", tests, NULL, NULL);
}
