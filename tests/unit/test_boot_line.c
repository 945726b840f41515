// SPDX-License-Identifier: GPL-2.0-only
/* The one boot line: what it is for each kernel, and that the kernel would grant it. */
#include <corenoise/diagnosis/report.h>

#include "sysroot.h"
#include "unit.h"

#define TUNING " skew_tick=1 tsc=reliable rcupdate.rcu_normal_after_boot=1 rcu_nocbs=1-15"
#define RHEL7 "3.10.0-1160.el7.x86_64"
#define RHEL8 "4.18.0-305.el8.x86_64"

struct boot {
	const char *kernel, *line, *isolated, *nohz_full, *protect;
	const char *managed_on; /* the CPUs of an NVMe queue that interrupts CPU 2 */
	bool has_siblings;
};

static struct evidence evidence;
static struct report *report;

static const struct boot_edit *edit_for(const struct boot *boot)
{
	struct root *root = sysroot_tuned();

	root_put(root, "/proc/sys/kernel/osrelease", boot->kernel, -1);
	root_put(root, "/proc/cmdline", boot->line, -1);
	root_put(root, SYS_CPU "/isolated", boot->isolated, -1);
	root_put(root, SYS_CPU "/nohz_full", boot->nohz_full, -1);
	root_put(root, "/proc/sys/kernel/watchdog", "0", -1);
	for (int cpu = 0; cpu < 16 && !boot->has_siblings; cpu++)
		root_put(root,
			 label_printf(SYS_CPU "/cpu%d/topology/thread_siblings_list", cpu).text,
			 label_printf("%d", cpu).text, -1);
	if (boot->managed_on) {
		sysroot_irq(root, 30, "nvme0q1", 2, 0, 5000);
		root_put(root, "/proc/irq/30/smp_affinity_list", boot->managed_on, -1);
	}
	evidence_init(&evidence);
	evidence.machine = machine_read(root, NULL);
	assert_int_equal(
		cpuset_parse_list(&evidence.focus.strict, boot->protect ?: "", NO_CPU, NULL), 0);
	report = audit(&evidence);
	return &report->boot;
}

static void finish(void)
{
	report_free(report);
	evidence_free(&evidence);
}

TEST(the_line_is_built_from_the_present_one)
{
	static const struct {
		struct boot boot;
		const char *removed, *added;
	} cases[] = {
		{ { "6.12.0", "ro", "", "", .protect = "2-3" },
		  "",
		  "isolcpus=managed_irq,domain,2-3 nohz_full=2-3 rcu_nocbs=2-3 skew_tick=1 rcupdate.rcu_normal_after_boot=1 tsc=nowatchdog" },
		{ { "6.12.0", TUNING, "", "", .protect = "2-3", .has_siblings = true },
		  "",
		  "isolcpus=managed_irq,domain,2-3,10-11 nohz_full=2-3" },
		/* Only what the kernel understands. */
		{ { RHEL7, "ro", "", "", .protect = "2-3" },
		  "",
		  "isolcpus=2-3 nohz_full=2-3 rcu_nocbs=2-3 skew_tick=1" },
		{ { "5.4.0-90-generic", TUNING, "", "", .protect = "2-3" },
		  "",
		  "isolcpus=2-3 nohz_full=2-3" },
		{ { "4.18.0-193.el8.x86_64", TUNING, "", "", .protect = "2-3" },
		  "",
		  "isolcpus=2-3 nohz_full=2-3" },
		{ { RHEL8, TUNING, "", "", .protect = "2-3" },
		  "",
		  "isolcpus=managed_irq,domain,2-3 nohz_full=2-3" },
		/* The owner's flags, and unknown ones too. */
		{ { "6.12.0", "isolcpus=nohz,future,domain,2" TUNING, "2", "2", .protect = "2-3" },
		  "isolcpus=nohz,future,domain,2",
		  "isolcpus=nohz,future,domain,managed_irq,2-3 nohz_full=2-3" },
		/* Equal lists only where the kernel needs them. */
		{ { "5.10.0", "isolcpus=2-5" TUNING, "2-5", "", .protect = "2-3" },
		  "",
		  "nohz_full=2-5" },
		{ { "6.1.0", "isolcpus=2-5" TUNING, "2-5", "", .protect = "2-3" },
		  "",
		  "nohz_full=2-3" },
		{ { "5.10.0", "isolcpus=2-3 nohz_full=2-5" TUNING, .isolated = "2-3", "" },
		  "isolcpus=2-3",
		  "isolcpus=2-5" },
		/* Managed IRQs: no domain that the owner left out, and none lost to the new flag.
		 */
		{ { "6.1.0", "nohz_full=2-3 systemd.cpu_affinity=0,1" TUNING, "", "2-3",
		    .managed_on = "0-3" },
		  "",
		  "isolcpus=managed_irq,2-3" },
		{ { "6.1.0", "isolcpus=2-3 nohz_full=2-3" TUNING, "2-3", "2-3",
		    .managed_on = "0-3" },
		  "isolcpus=2-3",
		  "isolcpus=managed_irq,domain,2-3" },
		{ { "6.1.0", "isolcpus=2-3 nohz_full=2-3" TUNING, "2-3", "2-3",
		    .managed_on = "2-3" },
		  .added = NULL },
		{ { RHEL7, "isolcpus=2-3 nohz_full=2-3" TUNING, "2-3", "2-3", .managed_on = "0-3" },
		  .added = NULL },
		/* What the kernel refused. */
		{ { "6.12.0", "isolcpus=2 isolcpus=3 nohz_full=2-3" TUNING, .isolated = "2",
		    "2-3" },
		  "isolcpus=2 isolcpus=3",
		  "isolcpus=managed_irq,domain,2-3" },
		{ { "6.12.0", "isolcpus=8-64" TUNING, .isolated = "", "" },
		  "isolcpus=8-64",
		  "isolcpus=8-15" },
		{ { RHEL7, "isolcpus=managed_irq,domain,2-3" TUNING, .isolated = "", "" },
		  "isolcpus=managed_irq,domain,2-3",
		  "isolcpus=2-3" },
		/* The boot CPU keeps its tick, and the system keeps a CPU. */
		{ { "6.12.0", "isolcpus=0-1" TUNING, .isolated = "0-1", "" }, "", "nohz_full=1" },
		{ { "6.12.0", "isolcpus=1-15 nohz_full=1-15 rcu_nocbs=0-15" TUNING, "1-15", "1-15",
		    .protect = "0" },
		  .added = NULL },
	};

	array_for_each(each, cases) {
		const struct boot_edit *edit = edit_for(&each->boot);

		assert_string_equal(edit->added ?: "(none)", each->added ?: "(none)");
		assert_string_equal(edit->removed ?: "(none)", each->removed ?: "(none)");
		finish();
	}
}

TEST(findings_agree_on_the_words_and_the_cost_of_equal_lists_is_said)
{
	const struct boot_edit *edit = edit_for(
		&(struct boot){ "5.10.0", "nohz_full=2-5" TUNING, "", "2-5", .protect = "2,6" });
	size_t count = 0;

	vec_for_each_ptr(finding, &report->findings)
		vec_for_each(fix, &finding->fixes)
			count += starts_with(
				fix->text,
				"boot with isolcpus=managed_irq,domain,2-6 nohz_full=2-6 in place of nohz_full=2-5: ");
	assert_int_equal(count, 2);
	assert_true(contains(edit->risks.items[edit->risks.len - 1],
			     "load balancing stops on CPUs 3-5 too"));
	finish();
}

TEST(each_distribution_gets_its_own_tool)
{
	static const char *const cases[][3] = {
		{ RHEL8, "ro", "grubby" },
		{ "6.1.0-9-amd64", "ro", "update-grub" },
		{ "6.8.0-31-generic", "ro", "update-grub" },
		{ "6.12.0", "ro", "grubby update-grub" },
		{ RHEL8, "ostree=/a/b", "rpm-ostree" },
		{ RHEL8, "isolcpus=$(reboot),2", "" },
	};

	array_for_each(each, cases) {
		const struct boot_edit *edit =
			edit_for(&(struct boot){ (*each)[0], (*each)[1], "", "", .protect = "2" });
		struct strbuf tools __autofree = { 0 };

		vec_for_each(command, &edit->commands)
			strbuf_item(&tools, " ", "%s", command->tool);
		assert_string_equal(strbuf_text(&tools), (*each)[2]);
		finish();
	}
}

/* What isolation.c makes of a line, written from the kernel's source and apart from our reader. */
struct granted {
	struct cpuset isolated, nohz_full;
};

static struct granted boot_kernel(const char *kernel, const char *line)
{
	bool takes_flags = strverscmp(kernel, "4.15") >= 0;
	bool has_one_mask = takes_flags && strverscmp(kernel, "5.18") < 0;
	char *words __autofree = xstrdup(line);
	struct granted granted = { 0 };
	struct cpuset first = { 0 }, cpus;

	for (char *rest = words, *word; (word = strsep(&rest, " "));) {
		bool is_isolcpus = starts_with(word, "isolcpus=");
		const char *value = strchrnul(word, '=') + 1;
		bool has_flags = is_isolcpus && *value > '9';

		if ((!is_isolcpus && !starts_with(word, "nohz_full=")) ||
		    (has_flags && !takes_flags) ||
		    (contains(word, "managed_irq") && strverscmp(kernel, "5.6") < 0))
			continue;
		assert_int_equal(
			cpuset_parse_list(&cpus, strpbrk(value, "0123456789"), NO_CPU, NULL), 0);
		if (has_one_mask && !cpuset_empty(&first) && !cpuset_equal(&first, &cpus))
			continue;
		first = cpus;
		if (is_isolcpus && (!has_flags || contains(word, "domain")) &&
		    cpuset_empty(&granted.isolated))
			granted.isolated = cpus;
		if ((!is_isolcpus || contains(word, "nohz,")) && cpuset_empty(&granted.nohz_full))
			granted.nohz_full = cpus;
	}
	return granted;
}

static struct label random_cpus(u64 *seed)
{
	int first = 2 + random_below(seed, 8);

	return label_printf("%d-%d", first, first + 1 + (int)random_below(seed, 5));
}

static char *edited(const char *line, const struct boot_edit *edit)
{
	char *words __autofree = xstrdup(line),
		    *removed __autofree = xasprintf(" %s ", edit->removed ?: "");
	struct strbuf out = { 0 };

	for (char *rest = words, *word; (word = strsep(&rest, " "));)
		if (!contains(removed, label_printf(" %s ", word).text))
			strbuf_printf(&out, "%s ", word);
	strbuf_puts(&out, edit->added ?: "");
	return strbuf_take(&out);
}

TEST(any_new_line_grants_what_was_asked_loses_nothing_and_is_the_last)
{
	static const char *const kernels[] = { "3.10.0", "4.19.0", "5.4.0", "5.10.0",
					       "5.15.0", "6.1.0",  "6.12.0" };
	static const char *const flags[] = { "", "domain,", "nohz,domain,", "managed_irq,domain,",
					     "managed_irq," };
	u64 seed = 15;

	for (int round = 0; round < 300; round++) {
		const char *kernel = kernels[random_below(&seed, ARRAY_SIZE(kernels))];
		struct label protect = random_cpus(&seed), list = random_cpus(&seed);
		struct strbuf line __autofree = { 0 };
		struct granted before, after;
		struct cpuset wanted;
		char *next __autofree = NULL;

		strbuf_puts(&line, "ro");
		if (random_below(&seed, 4))
			strbuf_printf(&line, " isolcpus=%s%s",
				      flags[random_below(&seed, ARRAY_SIZE(flags))], list.text);
		if (random_below(&seed, 3))
			strbuf_printf(&line, " nohz_full=%s",
				      random_below(&seed, 2) ? list.text : random_cpus(&seed).text);
		before = boot_kernel(kernel, line.text);
		next = edited(line.text, edit_for(&(struct boot){ kernel, line.text,
								  cpu_list(&before.isolated).text,
								  cpu_list(&before.nohz_full).text,
								  .protect = protect.text }));
		wanted = evidence.focus.strict;
		finish();
		after = boot_kernel(kernel, next);
		if (!cpuset_subset(&wanted, &after.isolated) ||
		    !cpuset_subset(&wanted, &after.nohz_full) ||
		    !cpuset_subset(&before.isolated, &after.isolated) ||
		    !cpuset_subset(&before.nohz_full, &after.nohz_full))
			fail_msg("%s, for %s: '%s' became '%s'", kernel, protect.text, line.text,
				 next);
		if (edit_for(&(struct boot){ kernel, next, cpu_list(&after.isolated).text,
					     cpu_list(&after.nohz_full).text,
					     .protect = protect.text })
			    ->added)
			fail_msg("%s: '%s' became '%s', and still lacks %s", kernel, line.text,
				 next, report->boot.added);
		finish();
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_line_is_built_from_the_present_one),
		cmocka_unit_test(findings_agree_on_the_words_and_the_cost_of_equal_lists_is_said),
		cmocka_unit_test(each_distribution_gets_its_own_tool),
		cmocka_unit_test(any_new_line_grants_what_was_asked_loses_nothing_and_is_the_last),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
