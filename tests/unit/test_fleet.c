// SPDX-License-Identifier: GPL-2.0-only
/* Comparing hosts. */
#include "unit.h"

#include <corenoise/output/output.h>

#define MOST_HOSTS 24

/* A letter stands for a host's report. */
static const struct kind {
	char letter;
	const char *engine, *verdict, *severity, *subject;
	u64 noise_ns;
} kinds[] = {
	{ 'q', "trace", "quiet", "info", NULL, 1000 },
	{ 'Q', "trace", "quiet", "info", NULL, 990000 },
	{ 'i', "trace", "idle", "info", NULL, 0 },
	{ 'u', "trace", "unknown", "info", NULL, 0 },
	{ 'n', "trace", "noisy", "warning", "eth0-rx-1", 1100000 },
	{ 'r', "trace", "noisy", "warning", "eth0-rx-7", 1100000 },
	{ 'o', "trace", "noisy", "warning", "eth1-rx-1", 1100000 },
	{ 'N', "trace", "noisy", "critical", "eth0-rx-1", 200000000 },
	{ 's', "trace", "quiet", "warning", "stall", 1000 },
	{ 'c', "counters", "unknown", "info", NULL, 0 },
	{ 'C', "counters", "noisy", "warning", "eth0-rx-1", 0 },
	{ 'x', .engine = NULL },
};

/* A kernel of '-' is unknown. */
static void add(struct fleet *fleet, int number, const char *name, char letter, char kernel)
{
	struct label input = label_printf("h%d", number);
	struct host_origin origin = { input.text, name };
	struct strbuf text __autofree = { 0 };
	const struct kind *kind = kinds;
	struct run *run;

	while (kind->letter != letter)
		kind++;
	if (!kind->engine) {
		fleet_add_unreadable(fleet, origin, "broken");
		return;
	}
	strbuf_printf(
		&text,
		"{\"schema\":1,\"engine\":\"%s\",\"window_ns\":1e10,\"counters\":{\"interrupts\":[1]},"
		"\"cpus\":[{\"cpu\":2,\"verdict\":\"%s\",\"severity\":\"%s\",\"noise_ns\":%llu,"
		"\"max_ns\":%llu,\"episodes\":100}],",
		kind->engine, kind->verdict,
		streq(kind->verdict, "noisy") ? kind->severity : "info", kind->noise_ns,
		kind->noise_ns / 100);
	if (kernel != '-')
		strbuf_printf(
			&text,
			"\"machine\":{\"kernel\":\"%c\",\"settings\":{\"/proc/cmdline\":\"%c\"}},",
			kernel, kernel);
	strbuf_puts(&text, "\"findings\":[");
	if (kind->subject)
		strbuf_printf(
			&text,
			"{\"id\":\"device-irq\",\"key\":\"k\",\"subject\":\"%s\",\"severity\":\"%s\"}",
			kind->subject, kind->severity);
	strbuf_puts(&text, "]}");
	run = run_from_json(input.text, json_parse(text.text, text.len, NULL), NULL);
	assert_non_null(run);
	fleet_add(fleet, origin, run, NULL);
	run_free(run);
}

static struct fleet *make(const char *letters, const char *kernels, const char *name)
{
	struct fleet *fleet = fleet_new(false);

	for (int i = 0; letters[i]; i++)
		add(fleet, i, name, letters[i], *(kernels ? kernels + i : "a"));
	fleet_finish(fleet);
	return fleet;
}

TEST(the_odd_host_follows_from_the_evidence)
{
	static const struct {
		const char *hosts, *kernels;
		enum oddity oddity;
		const char *start;
	} cases[] = {
		{ "qnq", NULL, ODD_NOISY, "h1 is the odd one out: it alone of 3 hosts is noisy" },
		{ "qn", NULL, ODD_NOISY, "h1 is the odd one out" },
		{ "qqs", NULL, ODD_NOISY, "h2 is the odd one out" },
		{ "qnqNq", NULL, ODD_NOISY, "h3 and h1 are the odd ones out" },
		{ "cCc", NULL, ODD_NOISY, "h1 is the odd one out" },
		{ "nnNn", NULL, ODD_WORSE, "h2 is the odd one out: 4 of 4 hosts are noisy" },
		{ "nqn", NULL, ODD_CALM, "h1 is the odd one out: it alone of 3 hosts is quiet" },
		{ "CcC", NULL, ODD_CALM,
		  "h1 is the odd one out: it alone of 3 hosts has no warning" },
		{ "nro", NULL, ODD_FINDING, "h2 is the odd one out" },
		{ "qqq", "aba", ODD_SETTINGS,
		  "h1 is the odd one out: unlike the rest, it has kernel b" },
		{ "uuu", "aab", ODD_SETTINGS, "h2 is the odd one out" },
		{ "qqq", "a-a", ODD_NONE, "No host stands out. All 3 are quiet." },
		{ "qq", "ab", ODD_NONE, "No host stands out. Both are quiet." },
		{ "qqqqq", "aaabc", ODD_NONE, "No host stands out." },
		{ "nnr", NULL, ODD_NONE, "No host stands out. All 3 are noisy" },
		{ "qqnn", NULL, ODD_NONE, "No host stands out. 2 of 4 are noisy" },
		{ "qqux", NULL, ODD_NONE,
		  "No host stands out. 2 of 4 are quiet. The noise of 1 host could not be judged. 1 host could not be read." },
		/* The others could not have shown it. */
		{ "ncc", NULL, ODD_UNKNOWN, "There is too little" },
		{ "nui", "aab", ODD_UNKNOWN, "There is too little" },
		{ "nnuuu", NULL, ODD_UNKNOWN, "There is too little" },
		{ "q", NULL, ODD_UNKNOWN, "There is too little" },
	};

	array_for_each(each, cases) {
		struct fleet *fleet = make(each->hosts, each->kernels, NULL);

		if (fleet->oddity != each->oddity || !starts_with(fleet->headline, each->start))
			fail_msg("%s: %s", each->hosts, fleet->headline);
		fleet_free(fleet);
	}
}

TEST(a_host_just_over_the_limit_is_said_to_be_close)
{
	struct fleet *close = make("QQn", NULL, NULL), *far = make("qqn", NULL, NULL);

	assert_true(contains(close->headline, "are close to"));
	assert_false(contains(far->headline, "are close to"));
	fleet_free(close);
	fleet_free(far);
}

TEST(a_difference_goes_with_the_noise_only_on_enough_evidence)
{
	static const struct {
		const char *hosts, *kernels, *name;
		enum tie tie;
	} cases[] = {
		{ "nnnqqq", "bbbaaa", NULL, TIE_LIKELY },
		{ "nnqqqqq", "bbaaaaa", NULL, TIE_LIKELY },
		{ "nnnnnnqqqqqqqqq", "bbbbbabaaaaaaaa", NULL, TIE_LIKELY },
		{ "nnqq", "bbaa", NULL, TIE_POSSIBLE },
		{ "nqqqqqqqqqqqqqqqqqqqqq", "baaaaaaaaaaaaaaaaaaaaa", NULL, TIE_POSSIBLE },
		{ "nnnuuu", "bbbaaa", NULL, TIE_NONE },
		{ "nnnqqq", "bbb-ab", NULL, TIE_NONE },
		{ "nqqqq", "abaaa", NULL, TIE_NONE },
		{ "nnnqqq", "abaaba", NULL, TIE_NONE },
		{ "nnnqqq", "bbbaaa", "one-host", TIE_POSSIBLE },
	};

	array_for_each(each, cases) {
		struct fleet *fleet = make(each->hosts, each->kernels, each->name);
		const struct fleet_fact *fact = fleet->differences.items[0];

		if (fact->tie != each->tie || (fact->tie && !streq(fact->tied->text, "b")))
			fail_msg("%s %s: %s", each->hosts, each->kernels, fleet->headline);
		fleet_free(fleet);
	}
}

TEST(the_queues_of_one_device_are_one_finding)
{
	struct fleet *fleet = make("nro", NULL, NULL);

	assert_int_equal(fleet->findings.len, 2);
	assert_string_equal(fleet->findings.items[0]->subject, "eth0-rx-*");
	assert_int_equal(fleet->findings.items[0]->sightings.len, 2);
	assert_string_equal(fleet->findings.items[1]->subject, "eth1-rx-1");
	fleet_free(fleet);
}

TEST(chance_seldom_goes_with_the_noise)
{
	int claims = 0, rounds = 400;
	u64 seed = 1;

	for (int round = 0; round < rounds; round++) {
		char hosts[MOST_HOSTS + 1] = "", kernels[MOST_HOSTS + 1] = "";
		struct fleet *fleet;

		for (int i = 0; i < MOST_HOSTS; i++) {
			hosts[i] = "nqq"[random_below(&seed, 3)];
			kernels[i] = "aaabcd"[random_below(&seed, 6)];
		}
		fleet = make(hosts, kernels, NULL);
		claims += fleet->differences.items[0]->tie == TIE_LIKELY;
		fleet_free(fleet);
	}
	assert_in_range(claims, 0, rounds / 20);
}

TEST(the_order_of_hosts_changes_nothing)
{
	for (u64 round = 0, seed = 2; round < 200; round++) {
		size_t count = 1 + random_below(&seed, MOST_HOSTS);
		struct strbuf outs[2] = { 0 };
		struct {
			int number;
			char letter, kernel;
		} hosts[MOST_HOSTS], swapped;

		for (size_t i = 0; i < count; i++)
			hosts[i] = (typeof(swapped)){
				i, kinds[random_below(&seed, ARRAY_SIZE(kinds))].letter,
				"aaabc-"[random_below(&seed, 6)]
			};
		array_for_each(out, outs) {
			struct fleet *fleet = fleet_new(false);

			for (size_t i = 0; i < count; i++) {
				size_t other = i + random_below(&seed, count - i);

				swapped = hosts[other];
				hosts[other] = hosts[i];
				hosts[i] = swapped;
				add(fleet, swapped.number, swapped.number % 3 ? NULL : "twin",
				    swapped.letter, swapped.kernel);
			}
			fleet_finish(fleet);
			render_fleet_json(out, fleet, &(struct style){ 0 });
			render_fleet_text(out, fleet, &(struct style){ .verbose = true });
			fleet_free(fleet);
		}
		assert_string_equal(outs[0].text, outs[1].text);
		array_for_each(out, outs)
			strbuf_free(out);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_odd_host_follows_from_the_evidence),
		cmocka_unit_test(a_host_just_over_the_limit_is_said_to_be_close),
		cmocka_unit_test(a_difference_goes_with_the_noise_only_on_enough_evidence),
		cmocka_unit_test(the_queues_of_one_device_are_one_finding),
		cmocka_unit_test(chance_seldom_goes_with_the_noise),
		cmocka_unit_test(the_order_of_hosts_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
