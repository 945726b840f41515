// SPDX-License-Identifier: GPL-2.0-only
/* What a cgroup's path says of a thread, and which threads --cgroup names. */
#include <corenoise/capture/redact.h>
#include <corenoise/machine/units.h>

#include "scene.h"

/* Each private name holds "zz" or "77". */
#define SHORT "3f2a77c1d4e5"
#define ID SHORT "77b8c9d0e1f2a3b4c5d6e7f8a9b0c1d2e3f4a5b6c7d8e9f0a1b2"
#define TWIN_ID "3f2a0000000077b8c9d0e1f2a3b4c5d6e7f8a9b0c1d2e3f4a5b6c7d8e9f0a1b2"
#define UID "9c77e1aa-77bb-4cc1-8dd2-77ee00ff1122"
#define UID_ "9c77e1aa_77bb_4cc1_8dd2_77ee00ff1122"
#define USER "0::/user.slice/user-7700.slice"
#define IN_POD "pod " UID " " SHORT

static const struct {
	const char *file, *unit;
} cases[] = {
	{ "0::/system.slice/zzlog.service", "service zzlog.service" },
	{ "0::/system.slice/zzlog.service/zzsub/zzin.scope", "service zzlog.service" },
	{ "0::/system.slice/system-zz.slice/zz@zz1.service", "service zz@zz1.service" },
	{ "0::/system.slice/docker-zzgc.scope", "scope docker-zzgc.scope" },
	{ USER "/user@7700.service/app.slice/zzsync.service", "service zzsync.service 7700" },
	{ USER "/user@7700.service/init.scope", "" },
	{ USER "/session-77.scope", "" },
	{ "0::/init.scope", "" },
	{ "0::/", "" },
	{ "0::/zzdesk/podzz/77beef", "" },
	{ "0::/../zzout.service", "service zzout.service" },
	{ "0::/system.slice/docker-" ID ".scope", "container " SHORT " Docker" },
	{ "0::/docker/" ID "/system.slice/zzin.service", "container " SHORT " Docker" },
	{ "0::/system.slice/zz.service/system.slice:docker:" ID, "container " SHORT " Docker" },
	{ USER "/user@7700.service/user.slice/libpod-" ID ".scope/container",
	  "container " SHORT " Podman 7700" },
	{ "0::/libpod_parent/libpod-" ID, "container " SHORT " Podman" },
	{ "0::/machine.slice/libpod-conmon-" ID ".scope", "scope libpod-conmon-" ID ".scope" },
	{ "0::/system.slice/nerdctl-" ID ".scope", "container " SHORT " containerd" },
	{ "0::/zzspace/" ID, "container " SHORT },
	{ "0::/lxc.payload.zzbox/system.slice/zzin.service", "container zzbox LXC" },
	{ "0::/lxc.payload/zzbox", "container zzbox LXC" },
	{ "3:cpu:/lxc/zzbox", "container zzbox LXC" },
	{ "0::/machine.slice/systemd-nspawn@zzbox.service/payload", "container zzbox nspawn" },
	{ "0::/machine.slice/machine-zz\\x2dbox.scope/payload", "container zz-box" },
	{ "0::/machine.slice/machine-qemu\\x2d1\\x2dzz.scope/libvirt/vcpu0",
	  "scope machine-qemu\\x2d1\\x2dzz.scope" },
	{ "0::/system.slice/machine-zz.scope", "scope machine-zz.scope" },
	{ "0::/kubepods.slice/kubepods-pod" UID_ ".slice/crio-" ID ".scope", IN_POD },
	{ "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" UID_
	  ".slice/cri-containerd-" ID ".scope",
	  IN_POD },
	{ "0::/kubepods.slice/kubepods-pod" UID_ ".slice/crio-conmon-" ID ".scope", "pod " UID },
	{ "0::/system.slice/containerd.service/kubepods-besteffort-pod" UID_
	  ".slice:cri-containerd:" ID,
	  IN_POD },
	{ "0::/docker/" TWIN_ID "/kubelet.slice/kubelet-kubepods-pod" UID_
	  ".slice/cri-containerd-" ID ".scope",
	  IN_POD },
	{ "4:cpu,cpuacct:/kubepods/burstable/pod" UID "/" ID, IN_POD },
	{ "4:cpu,cpuacct:/\n1:name=systemd:/system.slice/zzlog.service\n0::/",
	  "service zzlog.service" },
	{ "4:cpu,cpuacct:/system.slice/zzlog.service\n1:name=systemd:/", "service zzlog.service" },
	{ "4:cpu:/system.slice/zzlog.service\n1:name=systemd:/user.slice/session-77.scope", "" },
	{ "4:cpu:/docker/" ID "\n0::/system.slice/containerd.service",
	  "container " SHORT " Docker" },
	{ "4:memory:/zzlog.service\n2:name=zzown:/zzlog.service", "" },
};

static struct machine *machine_of(const char *const *files, size_t count)
{
	struct root *root = root_new();

	for (size_t i = 0; i < count; i++)
		sysroot_thread(root,
			       (struct fake_thread){ i + 1, .comm = "app", .cgroup = files[i] });
	return machine_read(root, NULL);
}

static const struct cgroup_unit *first_unit(struct machine *machine)
{
	static const struct cgroup_unit none = { .kind = CGROUP_PLAIN };

	return thread_unit(machine->threads.items, &machine->pool) ?: &none;
}

TEST(each_spelling_names_its_unit)
{
	array_for_each(each, cases) {
		struct machine *machine = machine_of(&each->file, 1);
		const struct cgroup_unit *unit = first_unit(machine);
		const char *words[] = { cgroup_kind_names[unit->kind], unit->name, unit->container,
					unit->runtime, unit->user };
		struct strbuf text __autofree = { 0 };

		array_for_each(word, words)
			if (*word)
				strbuf_item(&text, " ", "%s", *word);
		assert_string_equal(strbuf_text(&text), each->unit);
		machine_free(machine);
	}
}

TEST(redaction_keeps_the_kind_and_no_name)
{
	array_for_each(each, cases) {
		struct machine *real = machine_of(&each->file, 1);
		struct alias_map *map = alias_map_load(NULL, NULL);
		const struct cgroup_unit *before = first_unit(real), *after;
		struct evidence evidence;
		const char *file;

		evidence_init(&evidence);
		evidence.machine = machine_of(&each->file, 1);
		redact_evidence(&evidence, map, &(string_vec){ 0 });
		file = root_read(evidence.machine->before, "/proc/1/task/1/cgroup");
		after = first_unit(evidence.machine);
		if (contains(file, "zz") || contains(file, "77") || after->kind != before->kind ||
		    after->runtime != before->runtime || !after->container != !before->container)
			fail_msg("%s became %s", each->file, file);
		evidence_free(&evidence);
		alias_map_free(map);
		machine_free(real);
	}
}

struct question {
	const char *typed, *answer; /* the pids, or a pattern of the error */
};

static void ask(struct machine *machine, const struct question *questions)
{
	for (; questions->typed; questions++) {
		struct strbuf answer __autofree = { 0 };
		struct cgroup_tree tree = { 0 };
		struct error err;

		if (cgroup_find(machine, questions->typed, &tree, &err))
			strbuf_puts(&answer, err.text);
		vec_for_each(thread, &machine->threads)
			if (tree.path && cgroup_holds(&tree, thread))
				strbuf_item(&answer, " ", "%d", thread->pid);
		if (!matches(questions->answer, strbuf_text(&answer)))
			fail_msg("%s gave: %s", questions->typed, strbuf_text(&answer));
		free(tree.path);
	}
	machine_free(machine);
}

TEST(what_people_type_finds_the_cgroup)
{
	static const char *const files[] = {
		"0::/system.slice/feed.service",
		"0::/system.slice/feed.service/workers",
		"0::/system.slice/feed.service2/workers",
		"0::/system.slice/docker-" TWIN_ID ".scope",
		"0::/kubepods.slice/kubepods-pod" UID_ ".slice/crio-" ID ".scope",
		"0::/lxc.payload.box/system.slice/log.service",
		"0::/system.slice/log.service",
		"0::/cpu/system.slice",
	};
	static const struct question questions[] = {
		{ "/sys/fs/cgroup/system.slice/feed.service", "1 2" },
		{ "/system.slice//feed.service", "1 2" },
		{ "./system.slice/feed.service/", "1 2" },
		{ "feed.service", "1 2" },
		{ "feed", "1 2" },
		{ "feed.service/workers", "2" },
		{ "system.slice/log.service", "7" },
		{ "/sys/fs/cgroup/cpu/system.slice", "8" },
		{ "box", "6" },
		{ ID, "5" },
		{ SHORT, "5" },
		{ UID, "5" },
		{ "9c77e1aa-77", "5" },
		{ "9c7", "there is no cgroup*" },
		{ "feed.serv", "there is no cgroup*nearest name is 'feed.service'" },
		{ "fed", "*nearest name is 'feed'" },
		{ "9c77e2", "*nearest name is '9c77e1'" },
		{ "eed.service", "there is no cgroup*" },
		{ "/feed.service", "there is no cgroup*" },
		{ "/system.slice/lug.service", "*nearest name is '/system.slice/log.service'" },
		{ "3f2a", "*fits 2 cgroups*/docker-" TWIN_ID "*/crio-" ID "*" },
		{ "log.service",
		  "*of /lxc.payload.box/system.slice/log.service, /system.slice/log*" },
		{ "/sys/fs/cgroup/", "*is the root*" },
		{ NULL },
	};

	ask(machine_of(files, ARRAY_SIZE(files)), questions);
}

TEST(a_directory_of_version_1_selects_its_hierarchy)
{
	static const char *const files[] = {
		"3:cpuset:/rt\n2:cpu,cpuacct:/\n1:name=systemd:/system.slice/feed.service",
		"3:cpuset:/\n2:cpu,cpuacct:/rt\n1:name=systemd:/",
		"2:cpu,cpuacct:/docker/" ID "\n1:name=systemd:/system.slice/docker-" ID ".scope",
	};
	static const struct question questions[] = {
		{ "/sys/fs/cgroup/cpuset/rt", "1" },
		{ "/sys/fs/cgroup/cpu,cpuacct/rt", "2" },
		{ "/sys/fs/cgroup/cpu/rt", "2" },
		{ "rt", "1 2" },
		{ "/sys/fs/cgroup/systemd/system.slice/feed.service", "1" },
		{ SHORT, "3" },
		{ NULL },
	};

	ask(machine_of(files, ARRAY_SIZE(files)), questions);
}

static void place(const struct actor *actor, const char *cgroup)
{
	sysroot_thread(scene.root,
		       (struct fake_thread){ actor->tid, .comm = actor->comm, .cpus = "3",
					     .cgroup = cgroup, .last_cpu = SCENE_CPU,
					     .state = actor == &app ? 'R' : 'S' });
}

static void scan_feed(void)
{
	static const char *typed = "feed.service";

	scene_scan(&app);
	place(&app, "0::/feed.service");
	scene.request.cgroups = (string_vec){ &typed, 1, 1 };
}

static void displace(double time, const struct actor *by)
{
	wake(time, by, SCENE_CPU);
	switch_to(time, STATE_RUNNABLE, by);
	switch_to(time + 2000, STATE_SLEEPING, &app);
}

TEST(its_processes_and_their_children_are_one_victim)
{
	static const struct actor child = { 800, "child", 120 };
	struct event *fork;

	scan_feed();
	place(&sender, "0::/feed.service/helpers");
	place(&intruder, "0::/log.service/main");
	fork = emit(50, EVENT_NEW_TASK);
	fork->new_task.task = (struct event_task){ .tid = child.tid, .comm = "child" };
	displace(100, &sender);
	displace(3000, &child);
	displace(6000, &intruder);
	scene_run(0, 9000);
	assert_int_equal(report_core(scene.report, SCENE_CPU)->noise_ns, 2000 * US);
	assert_int_equal(scene.report->tasks.len, 3);
	assert_string_equal(finding_at(0)->culprit_unit->cgroup, "/log.service");
	assert_true(mentions(finding_at(0), "intruder (600) belongs to log.service."));
	assert_false(focus_has_command(&scene.evidence.focus));
}

TEST(a_reused_id_lends_the_culprit_no_unit)
{
	scan_feed();
	place(&(struct actor){ intruder.tid, "other", 120 }, "0::/log.service");
	displace(100, &intruder);
	scene_run(0, 9000);
	assert_string_equal(finding_at(0)->culprit.comm, "intruder");
	assert_null(finding_at(0)->culprit_unit);
}

/* Over ten seconds "app" is preempted 5,000 times, beside another busy thread. */
static void count_beside(int cpu, const char *cgroup)
{
	struct evidence *evidence = &scene.evidence;
	const char *typed = "feed.service";
	struct request request = { "3", .cgroups = { &typed, 1, 1 } };
	struct root *roots[2];

	scene_trace();
	for (int after = 0; after < 2; after++) {
		struct root *root = roots[after] = sysroot_tuned();

		root_put(root, "/proc/uptime", after ? "1010.00 1" : "1000.00 1", -1);
		root_put(root, "/proc/stat",
			 label_printf("cpu%d %d 0 0 0 0 0 0 0\n", cpu, after * 1000).text, -1);
		sysroot_irq(root, 30, "eth0", 0, 0, after);
		sysroot_thread(root, (struct fake_thread){ 500, 0, "app", "3", "0::/feed.service",
							   'R', .last_cpu = 3, .ticks = after * 500,
							   .switches = after * 5000 });
		sysroot_thread(root, (struct fake_thread){
					     600, 0, "other", label_printf("%d", cpu).text, cgroup,
					     'R', .last_cpu = cpu, .ticks = after * 500 });
	}
	evidence_init(evidence);
	evidence->engine = ENGINE_COUNTERS;
	evidence->machine = machine_read(roots[0], roots[1]);
	evidence->window_ns = evidence->machine->interval_ns;
	assert_int_equal(focus_choose(&evidence->focus, &request, evidence->machine, NULL, NULL),
			 0);
	scene.report = diagnose(evidence);
}

TEST(counters_blame_only_what_is_outside_the_cgroup)
{
	count_beside(3, "0::/log.service");
	assert_true(mentions(finding_at(0), "other (600) belongs to log.service."));
	scene_free(NULL);
	count_beside(3, "0::/feed.service");
	assert_int_equal(finding_at(0)->culprit.tid, 0);
}

TEST(a_sibling_in_the_cgroup_is_there_by_design)
{
	count_beside(11, "0::/log.service");
	assert_true(matches("*smt-sibling:3:11/warning*", scene_findings()));
	scene_free(NULL);
	count_beside(11, "0::/feed.service");
	assert_true(matches("*smt-sibling:3:11/info*", scene_findings()));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_spelling_names_its_unit),
		cmocka_unit_test(redaction_keeps_the_kind_and_no_name),
		cmocka_unit_test(what_people_type_finds_the_cgroup),
		cmocka_unit_test(a_directory_of_version_1_selects_its_hierarchy),
		SCENE(its_processes_and_their_children_are_one_victim),
		SCENE(a_reused_id_lends_the_culprit_no_unit),
		SCENE(counters_blame_only_what_is_outside_the_cgroup),
		SCENE(a_sibling_in_the_cgroup_is_there_by_design),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
