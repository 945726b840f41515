// SPDX-License-Identifier: GPL-2.0-only
/* Every private name of the made-up run begins with "zz", but for the addresses. */
#include "unit.h"

#include <corenoise/base/names.h>
#include <corenoise/output/redact.h>

#include "noisy_run.h"

static const struct run_script script = { NS_PER_SEC, 200, 32768, 500 * NS_PER_MS, 0, 0 };
static const char *const planted[] = { "zz", "10.99.88", "02aabbcc", "02:aa:bb", "fd00:99" };

static void redacted_run(struct evidence *run, struct alias_map *map)
{
	const char *path = "/home/zzalice/trace.txt";

	noisy_run(run, &script);
	run->moment_ns = run_episode_start(&script, 100);
	*vec_push(&run->focus.expects) = intern("thread:zzWriter");
	*vec_push(&run->focus.expects) = intern("irq:zzexch");
	*vec_push(&run->focus.tasks) = intern("zzA name longer than a comm");
	evidence_note(run, "%s: skipped 2 lines", path);
	if (map)
		redact_evidence(run, map, &(string_vec){ &path, 1, 1 });
}

static char *everything_of(const struct evidence *run)
{
	struct strbuf bytes = { 0 }, all = { 0 };
	char *text;

	for (int format = 0; format < NR_FORMATS; format++) {
		text = render_evidence(run, format);
		strbuf_puts(&all, text);
		free(text);
	}
	pack_evidence(&bytes, run, UNMEASURED);
	text = unpacked_text(&bytes);
	strbuf_puts(&all, text);
	free(text);
	strbuf_free(&bytes);
	return strbuf_take(&all);
}

TEST(no_planted_name_is_left_and_the_kernels_stay)
{
	static const char *const kept[] = {
		"kworker/2:1",	  "vmstat_update", "(irqbalance)",	   "ahci",
		"ens1f0np0",	  "i40e-net-",	   "isolcpus=2-3",	   " ro ",
		"2.26.8.1",	  "2.19.1.0",	   "Linux version 6.12.0", "with sudo",
		".slice/cgroup-",
	};
	struct error err;
	struct alias_map *map = alias_map_load(NULL, &err);
	struct evidence plain, redacted;
	char *before, *after;

	redacted_run(&plain, NULL);
	redacted_run(&redacted, map);
	before = everything_of(&plain);
	after = everything_of(&redacted);
	array_for_each(name, planted) {
		assert_true(contains(before, *name));
		if (contains(after, *name))
			fail_msg("left in: %.200s", strstr(after, *name) - 100);
	}
	array_for_each(name, kept)
		if (!contains(after, *name))
			fail_msg("'%s' is gone", *name);
	free(before);
	free(after);
	evidence_free(&plain);
	evidence_free(&redacted);
	alias_map_free(map);
}

TEST(the_diagnosis_is_the_same)
{
	struct error err;
	struct alias_map *map = alias_map_load(NULL, &err);
	struct evidence plain, redacted;
	struct report *a, *b;

	redacted_run(&plain, NULL);
	redacted_run(&redacted, map);
	a = diagnose(&plain);
	b = diagnose(&redacted);
	assert_true(a->findings.len >= 4);
	assert_int_equal(a->findings.len, b->findings.len);
	for (size_t i = 0; i < a->findings.len; i++) {
		const struct finding *real = a->findings.items[i], *alias = b->findings.items[i];

		assert_string_equal(real->id, alias->id);
		assert_int_equal(real->severity, alias->severity);
		assert_int_equal(real->expected, alias->expected);
		assert_int_equal(real->total_ns, alias->total_ns);
		assert_int_equal(real->chain.len, alias->chain.len);
		assert_int_equal(real->fixes.len, alias->fixes.len);
	}
	assert_ptr_equal(machine_thread(redacted.machine, RUN_VICTIM)->comm,
			 redacted.measurement->cores.items->victim.comm);
	assert_non_null(machine_thread(redacted.machine, RUN_VICTIM)->quota);
	assert_int_equal(redacted.machine->nics.len, plain.machine->nics.len);
	report_free(a);
	report_free(b);
	evidence_free(&plain);
	evidence_free(&redacted);
	alias_map_free(map);
}

TEST(aliases_are_stable_and_twice_is_once)
{
	struct error err;
	struct alias_map *map = alias_map_load(NULL, &err), *other = alias_map_load(NULL, &err);
	struct evidence first, second;
	char *a, *b;

	redacted_run(&first, map);
	redacted_run(&second, map);
	redact_evidence(&second, other, &(string_vec){ 0 });
	a = render_evidence(&first, FORMAT_JSON);
	b = render_evidence(&second, FORMAT_JSON);
	assert_string_equal(a, b);
	free(a);
	free(b);
	evidence_free(&first);
	evidence_free(&second);
	alias_map_free(map);
	alias_map_free(other);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_planted_name_is_left_and_the_kernels_stay),
		cmocka_unit_test(the_diagnosis_is_the_same),
		cmocka_unit_test(aliases_are_stable_and_twice_is_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
