// SPDX-License-Identifier: GPL-2.0-only
/* What counts as noise, to the nanosecond: nesting, holes, losses and the window's edges. */
#include <corenoise/base/names.h>

#include <corenoise/analysis/kernel_names.h>

#include "scene.h"

static void assert_noise(u64 episodes, u64 total_ns, u64 max_ns)
{
	u64 sum = 0;

	assert_int_equal(scene_core()->episodes, episodes);
	assert_int_equal(scene_core()->noise_ns, total_ns);
	assert_int_equal(scene_core()->max_ns, max_ns);
	vec_for_each(source, &scene_core()->sources)
		sum += source->total_ns;
	assert_int_equal(sum, total_ns);
}

static enum verdict verdict(void)
{
	return report_core(scene.report, SCENE_CPU)->verdict;
}

TEST(each_nanosecond_counts_for_the_innermost)
{
	struct event *nmi;

	scene_scan(&app);
	hard_in(100, "eth0", 40);
	raise_softirq(101, SOFTIRQ_NET_RX);
	hard_out(103);
	softirq_in(104, SOFTIRQ_NET_RX);
	hard_in(110, "local_timer", -1);
	nmi = emit(125, EVENT_NMI);
	nmi->span.duration = 4 * US;
	hard_out(130);
	softirq_out(134);
	scene_run(0, 1000);

	assert_noise(1, 34 * US, 34 * US);
	assert_int_equal(source_ns("eth0"), 3 * US);
	assert_int_equal(source_ns("kernel entry and exit"), 1 * US);
	assert_int_equal(source_ns("NET_RX"), 10 * US);
	assert_int_equal(source_ns("local_timer"), 16 * US);
	assert_string_equal(scene_findings(), "device-irq:3:eth0/info");
}

TEST(a_narrow_hole_is_no_evidence)
{
	scene_scan(&app);
	/* A wide hole before the softirq that it raised... */
	hard_in(100, "eth0", 40);
	raise_softirq(101, SOFTIRQ_NET_RX);
	hard_out(102);
	softirq_in(182, SOFTIRQ_NET_RX);
	softirq_out(183);
	/* ...and a tiny one between two interrupts that have nothing to do with each other. */
	hard_in(500, "eth0", 40);
	hard_out(501);
	hard_in(501.1, "eth0", 40);
	hard_out(502.1);
	scene_run(0, 1000);
	assert_noise(3, 85 * US, 83 * US);
}

/* A timer, 2 us long, that wakes the intruder and asks for the scheduler. */
static void wake_intruder(double time)
{
	hard_in(time, "local_timer", -1);
	wake(time + 1, &intruder, SCENE_CPU);
	hard_out(time + 2)->flags |= FLAG_NEED_RESCHED;
}

static void intruder_runs(double time)
{
	switch_to(time, STATE_RUNNABLE, &intruder);
	switch_to(time + 300, STATE_SLEEPING, &app);
}

TEST(a_request_that_picks_the_victim_again_joins_nothing)
{
	for (int wait = 3; wait < 90000; wait *= 3) {
		scene_scan(&app);
		wake_intruder(100);
		/* The flag is clear again, so the scheduler has run. */
		hard_in(100 + wait, "local_timer", -1);
		hard_out(102 + wait)->flags |= FLAG_NEED_RESCHED;
		intruder_runs(105 + wait);
		scene_run(0, 1e6);
		assert_noise(2, 307 * US, 305 * US);
		scene_free(NULL);
	}
}

TEST(an_interrupt_before_the_scheduler_runs_is_in_the_gap)
{
	scene_scan(&app);
	wake_intruder(100);
	hard_in(103, "eth0", 40);
	scene.events.items[scene.events.len - 1].flags |= FLAG_NEED_RESCHED;
	hard_out(104)->flags |= FLAG_NEED_RESCHED;
	intruder_runs(106);
	scene_run(0, 1000);
	assert_noise(1, 306 * US, 306 * US);
}

TEST(a_switch_that_comes_late_for_the_machine_is_a_gap_of_its_own)
{
	scene_scan(&app);
	wake_intruder(100);
	intruder_runs(102 + 40);
	scene_run(0, 1000);
	assert_noise(2, 302 * US, 300 * US);
	scene_free(NULL);

	/* Where a timer interrupt takes 20 us, so can the scheduler. */
	scene_scan(&app);
	hard_in(82, "local_timer", -1);
	hard_out(102)->flags |= FLAG_NEED_RESCHED;
	intruder_runs(102 + 40);
	scene_run(0, 1000);
	assert_noise(1, 360 * US, 360 * US);
}

TEST(a_later_wakeup_is_another_request)
{
	scene_scan(&app);
	hard_in(100, "reschedule", -1);
	hard_out(101)->flags |= FLAG_NEED_RESCHED;
	on_cpu(0, &sender);
	wake(110, &intruder, SCENE_CPU);
	on_cpu(SCENE_CPU, NULL);
	intruder_runs(112);
	scene_run(0, 1000);
	assert_noise(2, 301 * US, 300 * US);
}

TEST(a_victim_that_yields_may_have_run_before_any_equal)
{
	const struct actor urgent = { 800, "urgent", 9 };

	scene_scan(&app);
	tick_fires(100);
	intruder_runs(200);
	wake_intruder(1000);
	intruder_runs(1010);
	wake_intruder(2000);
	switch_to(2010, STATE_RUNNABLE, &urgent);
	switch_to(2400, STATE_SLEEPING, &app);
	scene_run(0, 3000);
	assert_noise(5, (2 + 300 + 2 + 300 + 400) * US, 400 * US);
}

TEST(a_softirq_that_was_left_pending_joins_nothing)
{
	scene_scan(&rt_app);
	hard_in(100, "eth0", 40);
	raise_softirq(101, SOFTIRQ_NET_RX);
	hard_out(102);
	softirq_in(5000, SOFTIRQ_NET_RX);
	softirq_out(5003);
	scene_run(0, 9000);
	assert_noise(2, 5 * US, 3 * US);
}

TEST(an_interrupt_on_the_way_to_a_softirq_is_in_the_gap)
{
	scene_scan(&app);
	hard_in(100, "eth0", 40);
	raise_softirq(101, SOFTIRQ_NET_RX);
	hard_out(102);
	hard_in(105, "ahci", 47);
	scene.events.items[scene.events.len - 1].flags |= FLAG_SOFTIRQ;
	hard_out(107);
	softirq_in(108, SOFTIRQ_NET_RX);
	softirq_out(110);
	scene_run(0, 9000);
	assert_noise(1, 10 * US, 10 * US);
}

TEST(a_stopped_tick_has_no_dependency)
{
	scene_scan(&app);
	tick(10, TICK_SCHED);
	tick(20, 0);
	tick_fires(5000);
	scene_run(0, 9000);
	assert_string_equal(scene_findings(), "tick-running:3/info");
}

TEST(each_handler_of_a_shared_line_runs_once_an_interrupt)
{
	scene_scan(&app);
	for (int time = 100; time < 200; time += 50) {
		hard_in(time, "usb", 16);
		hard_out(time + 1);
		hard_in(time + 2, "sound", 16);
		hard_out(time + 4);
	}
	scene_run(0, 1000);
	assert_noise(2, 8 * US, 4 * US);
}

static void nmi_record(double time, const char *handler, double length, int handled)
{
	struct event *event = emit(time, EVENT_NMI);

	event->span.name = intern(handler);
	event->span.duration = length * US;
	event->span.number = handled;
}

TEST(an_nmi_counts_once_for_the_handler_that_took_it)
{
	scene_scan(&app);
	for (int time = 100; time < 160; time += 20) {
		nmi_record(time + 3, "perf_event_nmi_handler", 3, 1);
		call(time + 3.5, EVENT_IPI_SEND, "perf_pending_irq", SCENE_CPU);
		nmi_record(time + 15, "ghes_notify_nmi", 11, 0);
	}
	scene_run(0, 1000);
	assert_noise(3, 45 * US, 15 * US);
	assert_int_equal(source_ns("perf_event_nmi_handler"), 45 * US);
	assert_int_equal(scene_core()->sources.items->count, 3);
}

TEST(work_in_a_softirq_makes_no_task_a_kworker)
{
	scene_scan(&app);
	switch_to(100, STATE_RUNNABLE, &intruder);
	softirq_in(110, SOFTIRQ_TASKLET);
	work(111, EVENT_WORK_START, "smi_work", NO_CPU);
	work(112, EVENT_WORK_END, "smi_work", NO_CPU);
	softirq_out(113);
	switch_to(400, STATE_SLEEPING, &app);
	intruder_runs(500);
	scene_run(0, 1000);
	assert_string_equal(scene_findings(), "task-preemption:3:intruder/warning");
}

TEST(a_request_to_reschedule_joins_the_switch)
{
	scene_scan(&app);
	hard_in(100, "reschedule", -1);
	hard_out(101)->flags |= FLAG_NEED_RESCHED;
	switch_to(104, STATE_RUNNABLE, &intruder);
	switch_to(204, STATE_SLEEPING, &app);
	/* This interrupt asks for nothing, so the victim has run until it yields. */
	hard_in(300, "eth0", 40);
	hard_out(301);
	switch_to(310, STATE_RUNNABLE, &intruder);
	switch_to(320, STATE_SLEEPING, &app);
	scene_run(0, 1000);

	assert_noise(3, 115 * US, 104 * US);
	assert_int_equal(source_ns("intruder"), 110 * US);
	assert_int_equal(scene.report->tasks.items[0].switches, 2);
	assert_true(scene.report->tasks.items[0].cpu_share == 0.885);
}

TEST(the_victims_own_softirq_is_not_noise)
{
	scene_scan(&app);
	raise_softirq(100, SOFTIRQ_NET_RX);
	softirq_in(101, SOFTIRQ_NET_RX);
	hard_in(110, "eth0", 40);
	hard_out(112);
	softirq_out(900);
	call(950, EVENT_CALL_ENTRY, "flush_tlb_func", NO_CPU);
	emit(951, EVENT_TLB_FLUSH)->tlb.reason = TLB_LOCAL_MM;
	scene_run(0, 1000);
	assert_noise(1, 2 * US, 2 * US);
}

TEST(a_sleeper_loses_only_its_wakeup)
{
	scene_scan(&app);
	switch_to(10, STATE_SLEEPING, &idle);
	hard_in(50, "disk", 41);
	hard_out(90);
	hard_in(100, "eth0", 40);
	raise_softirq(101, SOFTIRQ_NET_RX);
	hard_out(102);
	softirq_in(103, SOFTIRQ_NET_RX);
	wake(180, &app, SCENE_CPU);
	softirq_out(190);
	switch_to(193, STATE_RUNNABLE, &app);
	/* The rest of the interrupt that wakes it is its input. */
	switch_to(200, STATE_SLEEPING, &idle);
	hard_in(300, "local_timer", -1);
	wake(301, &app, SCENE_CPU);
	hard_out(390);
	switch_to(393, STATE_RUNNABLE, &app);
	scene_run(0, 1000);

	assert_noise(2, 16 * US, 13 * US);
	assert_string_equal(scene_findings(), "wakeup-delay:3/info");
	assert_int_equal(verdict(), VERDICT_QUIET);
}

TEST(the_windows_edges_cut_a_gap)
{
	scene_scan(&app);
	hard_in(10, "early", 40);
	hard_out(20);
	hard_in(90, "eth0", 41);
	hard_out(107);
	switch_to(900, STATE_RUNNABLE, &intruder);
	scene_run(100, 1000);

	assert_noise(2, 107 * US, 100 * US);
	assert_int_equal(source_ns("early"), 0);
	assert_int_equal(scene.evidence.measurement->events, 2);
	assert_true(mentions(finding_at(0), "at least that long"));
}

TEST(a_loss_clears_the_stack_and_forbids_quiet)
{
	struct event *lost;

	scene_scan(&app);
	hard_in(100, "eth0", 40);
	raise_softirq(102, SOFTIRQ_NET_RX);
	lost = emit(800, EVENT_LOST);
	lost->task.tid = NO_TID;
	lost->lost.count = 70;
	hard_out(800);
	hard_in(900, "eth0", 40);
	hard_out(903);
	scene_run(0, 1000);

	assert_noise(2, 5 * US, 3 * US);
	assert_int_equal(scene_core()->lost_events, 70);
	assert_int_equal(verdict(), VERDICT_UNKNOWN);
}

TEST(a_missing_switch_back_invents_no_gap)
{
	scene_scan(&app);
	switch_to(100, STATE_RUNNABLE, &intruder);
	on_cpu(SCENE_CPU, &app);
	emit(101, EVENT_TLB_FLUSH);
	tick_fires(4000);
	switch_to(8000, STATE_RUNNABLE, &intruder);
	switch_to(8010, STATE_SLEEPING, &app);
	scene_run(0, 9000);
	assert_noise(2, 12 * US, 10 * US);
	assert_int_equal(verdict(), VERDICT_UNKNOWN);
}

TEST(a_missing_exit_invents_no_gap)
{
	scene_trace();
	on_cpu(SCENE_CPU, &app);
	hard_in(100, "eth0", 40);
	hard_in(50000, "eth0", 40);
	hard_out(50002);
	softirq_in(60000, SOFTIRQ_TIMER);
	on_cpu(0, &sender);
	emit(90000, EVENT_OTHER);
	scene_run(0, 0);
	assert_noise(2, 2 * US, 2 * US);
}

TEST(a_silent_core_is_quiet_only_with_a_victim)
{
	scene_scan(&app);
	scene_run(0, 2e6);
	assert_noise(0, 0, 0);
	assert_int_equal(verdict(), VERDICT_QUIET);
	scene_free(NULL);

	scene_scan(NULL);
	scene_run(0, 2e6);
	assert_int_equal(verdict(), VERDICT_IDLE);
}

TEST(an_empty_core_is_judged_as_if_a_spinner_ran)
{
	scene_scan(NULL);
	switch_to(100, STATE_RUNNABLE, &intruder);
	switch_to(300, STATE_SLEEPING, &idle);
	scene_run(0, 1000);
	assert_noise(1, 200 * US, 200 * US);
	assert_true(finding_at(0)->inferred);
	assert_int_equal(verdict(), VERDICT_NOISY);
}

TEST(a_victim_that_never_gets_the_core_loses_it_all)
{
	scene_scan(&app);
	sysroot_thread(scene.root, (struct fake_thread){ .pid = 600,
							 .comm = "intruder",
							 .cpus = "3",
							 .state = 'R',
							 .last_cpu = SCENE_CPU,
							 .fifo_priority = 9 });
	*vec_push(&scene.request.pids) = app.tid;
	scene_run(0, 1000);
	assert_noise(1, 1000 * US, 1000 * US);
	assert_string_equal(finding_at(0)->culprit.comm, "intruder");
}

TEST(a_wakeup_shows_that_proc_was_out_of_date)
{
	scene_scan(&app);
	on_cpu(SCENE_CPU, &intruder);
	hard_in(100, "eth0", 40);
	hard_out(102);
	wake(500, &app, SCENE_CPU);
	switch_to(504, STATE_RUNNABLE, &app);
	scene_run(0, 1000);
	assert_noise(1, 4 * US, 4 * US);
}

TEST(arm64_reports_each_ipi_twice)
{
	scene_scan(&app);
	hard_in(100, "IPI", 2);
	hard_in(101, "Function call interrupts", -1);
	hard_out(104);
	hard_out(105);
	scene_run(0, 1000);
	assert_noise(1, 5 * US, 5 * US);
	assert_int_equal(source_ns("Function call interrupts"), 5 * US);
	assert_int_equal(scene_core()->hard_interrupts, 1);
}

TEST(rhel8_states_are_one_off)
{
	scene_trace();
	switch_to(0, STATE_SLEEPING, &app);
	switch_to(100, STATE_SLEEPING, &kworker);
	switch_to(130, STATE_PREEMPTED, &app);
	switch_to(200, STATE_BLOCKED, &idle);
	switch_to(900, STATE_SLEEPING, &app);
	scene_run(0, 0);
	assert_noise(1, 30 * US, 30 * US);
}

TEST(the_victim_is_never_who_ran_most)
{
	const struct actor late_rt = { 900, "feed", 9 };

	scene_trace();
	on_cpu(SCENE_CPU, &app);
	switch_to(1, STATE_RUNNABLE, &intruder);
	switch_to(900, STATE_RUNNABLE, &app);
	on_cpu(2, &sender);
	switch_to(950, STATE_RUNNABLE, &late_rt);
	scene_run(0, 0);
	assert_string_equal(scene_core()->victim.comm, "app");
	assert_string_equal(report_core(scene.report, 2)->victim.comm, "feed");
}

static void gap(double start, double end)
{
	emit(start, EVENT_GAP_BEGIN);
	hard_in(end - 3, "local_timer", -1);
	hard_out(end - 1);
	emit(end, EVENT_GAP_END);
}

TEST(what_no_event_explains_is_hardware)
{
	scene_scan(&app);
	scene.facts.types |= BIT(EVENT_GAP_BEGIN) | BIT(EVENT_GAP_END);
	gap(100, 105);
	gap(200, 900);
	scene_run(0, 1000);
	assert_noise(2, 705 * US, 700 * US);
	assert_int_equal(source_ns("hardware"), 698 * US);
	assert_int_equal(source_ns("kernel entry and exit"), 3 * US);
	assert_string_equal(scene_findings(), "hardware-gap:3/warning tick-running:3/info");
}

/* What a random timeline is known to hold. */
struct truth {
	u64 seed, now, episodes, max_ns;
	u64 irq_ns, timer_ns, softirq_ns, task_ns, hole_ns;
};

static double pass(struct truth *truth, u64 *account)
{
	u64 ns = 1 + random_below(&truth->seed, random_below(&truth->seed, 8) ? 5000 : 900000);

	/* The kernel's own way from one event to the next is short. */
	if (account == &truth->hole_ns)
		ns %= 16000;
	truth->now += ns;
	if (account)
		*account += ns;
	return (double)truth->now / US;
}

static double now(const struct truth *truth)
{
	return (double)truth->now / US;
}

static void maybe_nest_timers(struct truth *truth, u64 *outer)
{
	while (!random_below(&truth->seed, 3)) {
		hard_in(pass(truth, outer), "local_timer", -1);
		hard_out(pass(truth, &truth->timer_ns));
	}
}

static void random_interrupt(struct truth *truth, bool reschedules)
{
	bool raises = random_below(&truth->seed, 2);

	hard_in(now(truth), "eth0", 40);
	if (raises)
		raise_softirq(pass(truth, &truth->irq_ns), SOFTIRQ_NET_RX);
	hard_out(pass(truth, &truth->irq_ns));
	if (raises) {
		softirq_in(pass(truth, &truth->hole_ns), SOFTIRQ_NET_RX);
		maybe_nest_timers(truth, &truth->softirq_ns);
		softirq_out(pass(truth, &truth->softirq_ns));
	}
	if (!reschedules)
		return;
	scene.events.items[scene.events.len - 1].flags |= FLAG_NEED_RESCHED;
	/* The scheduler picks the victim again, and logs nothing. */
	if (!random_below(&truth->seed, 3))
		return;
	switch_to(pass(truth, &truth->hole_ns), STATE_RUNNABLE, &intruder);
	maybe_nest_timers(truth, &truth->task_ns);
	switch_to(pass(truth, &truth->task_ns), STATE_SLEEPING, &app);
}

static void random_step(struct truth *truth)
{
	u64 kind = random_below(&truth->seed, 4), start;

	pass(truth, NULL);
	start = truth->now;
	if (kind == 0) {
		raise_softirq(now(truth), SOFTIRQ_NET_TX);
		softirq_in(pass(truth, NULL), SOFTIRQ_NET_TX);
		softirq_out(pass(truth, NULL));
		return;
	}
	if (kind == 1) {
		switch_to(now(truth), STATE_SLEEPING, &intruder);
		hard_in(pass(truth, NULL), "eth0", 40);
		hard_out(pass(truth, NULL));
		on_cpu(0, &sender);
		wake(pass(truth, NULL), &app, SCENE_CPU);
		on_cpu(SCENE_CPU, NULL);
		start = truth->now;
		maybe_nest_timers(truth, &truth->task_ns);
		switch_to(pass(truth, &truth->task_ns), STATE_SLEEPING, &app);
	} else {
		random_interrupt(truth, kind == 2);
	}
	truth->episodes++;
	truth->max_ns = MAX(truth->max_ns, truth->now - start);
}

TEST(random_timelines_come_back_to_the_nanosecond)
{
	for (u64 seed = 1; seed <= 200; seed++) {
		struct truth truth = { .seed = seed };
		u64 filed = 0;

		scene_scan(&app);
		for (int i = 0; i < 100; i++)
			random_step(&truth);
		scene_run(0, pass(&truth, NULL));

		assert_noise(truth.episodes,
			     truth.irq_ns + truth.timer_ns + truth.softirq_ns + truth.task_ns +
				     truth.hole_ns,
			     truth.max_ns);
		assert_int_equal(source_ns("eth0"), truth.irq_ns);
		assert_int_equal(source_ns("local_timer"), truth.timer_ns);
		assert_int_equal(source_ns("NET_RX"), truth.softirq_ns);
		assert_int_equal(source_ns("intruder"), truth.task_ns);
		vec_for_each(finding, &scene.report->findings)
			filed += (*finding)->total_ns;
		assert_int_equal(filed, scene_core()->noise_ns);
		assert_true(filed + scene.evidence.measurement->tasks.items->run_ns <= truth.now);
		scene_free(NULL);
	}
}

TEST(churn_is_bounded_and_a_late_culprit_is_still_named)
{
	int count = 40000;

	scene_scan(&app);
	for (int i = 0; i < count; i++) {
		struct label name = label_printf("job-%d", i % 20000);

		switch_to(i * 10, STATE_RUNNABLE, &(struct actor){ 1000 + i, name.text, 120 });
		switch_to(i * 10 + 1, STATE_DEAD, &app);
	}
	switch_to(count * 10, STATE_RUNNABLE, &intruder);
	switch_to(count * 20, STATE_SLEEPING, &app);
	scene_run(0, count * 30);

	assert_noise(count + 1, count * 11 * US, count * 10 * US);
	assert_in_range(scene.evidence.measurement->causes.len, 1, 1100);
	assert_in_range(scene_core()->sources.len, 1, 300);
	assert_string_equal(finding_at(0)->key, "task-preemption:3:intruder");
}

TEST(a_kernel_name_matches_whole_by_prefix_or_anywhere)
{
	assert_true(name_is("hrtick", TIMER_SCHEDULER));
	assert_false(name_is("hrtic", TIMER_SCHEDULER) || name_is("hrtick2", TIMER_SCHEDULER));
	assert_true(name_is("ksmd", COMM_KERNEL) && name_is("flush_tlb_func.isra.0", CALL_TLB));
	assert_false(name_is("kworkers", COMM_KERNEL) || name_is("my-kworker/1", COMM_KERNEL));
	assert_true(name_is("virtio1-req.0", HANDLER_STORAGE) && name_is("ahci", HANDLER_STORAGE));
	for (enum name_class class = 0; class < NR_NAME_CLASSES; class ++)
		assert_false(name_is(NULL, class) || name_is("", class) || name_is("*", class));
}

TEST(a_second_reschedule_ipi_is_a_new_request)
{
	scene_scan(&app);
	for (int time = 1000; time <= 1010; time += 10) {
		hard_in(time, "reschedule", -1);
		scene.events.items[scene.events.len - 1].flags |= FLAG_NEED_RESCHED;
		hard_out(time + 1)->flags |= FLAG_NEED_RESCHED;
	}
	scene_run(0, 1e5);
	assert_int_equal(scene_core()->episodes, 2);
	assert_int_equal(scene_core()->noise_ns, 2 * US);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE(a_second_reschedule_ipi_is_a_new_request),
		cmocka_unit_test(a_kernel_name_matches_whole_by_prefix_or_anywhere),
		SCENE(each_nanosecond_counts_for_the_innermost),
		SCENE(a_narrow_hole_is_no_evidence),
		SCENE(a_request_that_picks_the_victim_again_joins_nothing),
		SCENE(an_interrupt_before_the_scheduler_runs_is_in_the_gap),
		SCENE(a_switch_that_comes_late_for_the_machine_is_a_gap_of_its_own),
		SCENE(a_later_wakeup_is_another_request),
		SCENE(a_victim_that_yields_may_have_run_before_any_equal),
		SCENE(a_softirq_that_was_left_pending_joins_nothing),
		SCENE(an_interrupt_on_the_way_to_a_softirq_is_in_the_gap),
		SCENE(a_stopped_tick_has_no_dependency),
		SCENE(each_handler_of_a_shared_line_runs_once_an_interrupt),
		SCENE(an_nmi_counts_once_for_the_handler_that_took_it),
		SCENE(work_in_a_softirq_makes_no_task_a_kworker),
		SCENE(a_request_to_reschedule_joins_the_switch),
		SCENE(the_victims_own_softirq_is_not_noise),
		SCENE(a_sleeper_loses_only_its_wakeup),
		SCENE(the_windows_edges_cut_a_gap),
		SCENE(a_loss_clears_the_stack_and_forbids_quiet),
		SCENE(a_missing_switch_back_invents_no_gap),
		SCENE(a_missing_exit_invents_no_gap),
		SCENE(a_silent_core_is_quiet_only_with_a_victim),
		SCENE(an_empty_core_is_judged_as_if_a_spinner_ran),
		SCENE(a_victim_that_never_gets_the_core_loses_it_all),
		SCENE(a_wakeup_shows_that_proc_was_out_of_date),
		SCENE(arm64_reports_each_ipi_twice),
		SCENE(rhel8_states_are_one_off),
		SCENE(the_victim_is_never_who_ran_most),
		SCENE(what_no_event_explains_is_hardware),
		SCENE(random_timelines_come_back_to_the_nanosecond),
		SCENE(churn_is_bounded_and_a_late_culprit_is_still_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
