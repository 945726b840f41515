// SPDX-License-Identifier: GPL-2.0-only
/* How a task that is in the way gets moved: itself, its process, its cpuset, or not at all. */
#include "diagnosis/fixes/common.h"
#include "sysroot.h"
#include "unit.h"

#define CGROUPS "/sys/fs/cgroup"
#define REST "0-1,4-5,8-9,12-13"
#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define POD "/kubepods/burstable/pod01234567-89ab-cdef-0123-456789abcdef/" ID
#define VICTIM 50
#define IN(path)                                              \
	{                                                     \
		7, .comm = "job", .cpus = "3", .cgroup = path \
	}

/* Thread 7 displaces the victim on CPU 3. */
static const struct {
	const char *fix; /* its command, or a pattern of its text */
	struct fake_thread threads[3];
	const char *files[2][2];
	const char *undo;
} cases[] = {
	{ "taskset -apc " REST " 6", .undo = "taskset -apc 3 6",
	  .threads = { { 6, .comm = "job", .cpus = "3" },
		       { 6, 7, .comm = "worker", .cpus = "3" } } },
	{ "taskset -apc " REST " 6", .undo = "(none)",
	  .threads = { { 6, .comm = "job", .cpus = "0" },
		       { 6, 7, .comm = "worker", .cpus = "3" } } },
	/* Its process has a thread on another isolated core, or is the victim's. */
	{ "taskset -pc " REST " 7", .threads = { { 6, .comm = "job", .cpus = "2" },
						 { 6, 7, .comm = "worker", .cpus = "3" } } },
	{ "taskset -pc " REST " 7", .threads = { { VICTIM, 7, .comm = "logger", .cpus = "3" } } },
	{ "(none)", .threads = { { 7, .comm = "rcuc/3", .cpus = "3", .kernel = true } } },
	{ "(none)", .threads = { { 7, .comm = "job", .cpus = REST } } },

	{ "taskset -apc 1 7", { IN("0::/a/b") }, .files = { { CGROUPS "/a/cpuset.cpus", "1,3" } } },
	{ "echo " REST " > " CGROUPS "/a/cpuset.cpus",
	  { IN("0::/a/b") },
	  { { CGROUPS "/a/cpuset.cpus", "3" } },
	  "echo 3 > " CGROUPS "/a/cpuset.cpus" },
	{ "echo 0-1 > " CGROUPS "/cpuset/a/b/cpuset.cpus",
	  { IN("4:cpuset:/a/b") },
	  .files = { { CGROUPS "/cpuset/a/cpuset.cpus", "0-3" },
		     { CGROUPS "/cpuset/a/b/cpuset.cpus", "3" } } },
	{ "run job (7) in another cgroup: the cpuset /a *",
	  { IN("4:cpuset:/a/b") },
	  .files = { { CGROUPS "/cpuset/a/cpuset.cpus", "2-3" },
		     { CGROUPS "/cpuset/a/b/cpuset.cpus", "3" } } },
	{ "systemctl set-property --runtime job.service AllowedCPUs=" REST,
	  { IN("0::/system.slice/job.service") },
	  .files = { { CGROUPS "/system.slice/job.service/cpuset.cpus", "3" } } },
	{ "the kubelet sets the cpuset of pod *",
	  { IN("0::" POD) },
	  .files = { { CGROUPS POD "/cpuset.cpus", "3" } } },
	{ "run job (7) in another cgroup: *",
	  { IN("0::/a") },
	  .files = { { CGROUPS "/a/cpuset.cpus", "3" },
		     { CGROUPS "/a/cpuset.cpus.partition", "isolated" } } },
	{ "run job (7) in another cgroup: *",
	  { IN("0::/a"), { VICTIM, .comm = "app", .cpus = "3", .cgroup = "0::/a" } },
	  .files = { { CGROUPS "/a/cpuset.cpus", "3" } } },
};

TEST(each_task_gets_the_move_that_works_for_it)
{
	array_for_each(each, cases) {
		struct root *root = sysroot_tuned();
		struct evidence evidence;
		struct finding_ctx ctx;
		struct fix *fix;
		const char *got;

		sysroot_thread(root, (struct fake_thread){ VICTIM, .comm = "app", .cpus = "3" });
		array_for_each(thread, each->threads)
			if (thread->pid)
				sysroot_thread(root, *thread);
		array_for_each(file, each->files)
			if ((*file)[0])
				root_put(root, (*file)[0], (*file)[1], -1);
		evidence_init(&evidence);
		evidence.machine = machine_read(root, NULL);
		ctx = finding_ctx(report_new(&evidence), "test");
		open_finding_on(&ctx, 3, NULL)->victim.tid = VICTIM;
		fix = fix_move_away(&ctx, &(struct who){ .tid = 7 });
		close_findings(ctx.report, 0);
		got = fix ? fix->command ?: fix->text : "(none)";
		if (!matches(each->fix, got))
			fail_msg("'%s' is not '%s'", got, each->fix);
		if (each->undo)
			assert_string_equal(fix && fix->undo ? fix->undo : "(none)", each->undo);
		report_free(ctx.report);
		evidence_free(&evidence);
	}
}

TEST(a_trace_alone_still_knows_a_per_cpu_thread)
{
	struct evidence evidence;
	struct finding_ctx ctx;

	evidence_init(&evidence);
	evidence.machine = machine_read(NULL, NULL);
	ctx = finding_ctx(report_new(&evidence), "test");
	open_finding_on(&ctx, 3, NULL);
	assert_null(fix_move_away(&ctx, &(struct who){ .tid = 7, .comm = "ktimers/3" }));
	assert_non_null(fix_move_away(&ctx, &(struct who){ .tid = 7, .comm = "job" }));
	report_free(ctx.report);
	evidence_free(&evidence);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_task_gets_the_move_that_works_for_it),
		cmocka_unit_test(a_trace_alone_still_knows_a_per_cpu_thread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
