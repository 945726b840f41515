// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/duration.h>
#include <corenoise/base/table.h>

#include "workload.h"

typedef VEC(struct fake_record) script;

#define SAY(tid, flags, ...) (*vec_push(lines) = fake_record(kernel, tid, flags, __VA_ARGS__))

static void tick(script *lines, const struct fake_kernel *kernel, int tid)
{
	SAY(tid, FAKE_HARDIRQ, "local_timer_entry|236");
	SAY(tid, FAKE_HARDIRQ, "hrtimer_expire_entry|1|0|@tick_nohz");
	SAY(tid, FAKE_HARDIRQ, "softirq_raise|%d", SOFTIRQ_RCU);
	SAY(tid, FAKE_HARDIRQ, "hrtimer_expire_exit|1");
	SAY(tid, FAKE_HARDIRQ, "local_timer_exit|236");
	SAY(tid, FAKE_SOFTIRQ, "softirq_entry|%d", SOFTIRQ_RCU);
	SAY(tid, FAKE_SOFTIRQ, "softirq_exit|%d", SOFTIRQ_RCU);
}

/* Every event here is noise: a tick, a function call, then a device that queues work. */
static void victim(script *lines, const struct fake_kernel *kernel, int cpu, int app, int worker)
{
	tick(lines, kernel, app);
	SAY(app, FAKE_HARDIRQ, "call_function_single_entry|251");
	SAY(app, FAKE_HARDIRQ, "csd_function_entry|@ipi_mb|1");
	SAY(app, FAKE_HARDIRQ, "csd_function_exit|@ipi_mb|1");
	SAY(app, FAKE_HARDIRQ, "call_function_single_exit|251");
	SAY(app, FAKE_HARDIRQ, "irq_handler_entry|%d|serial", 30 + cpu);
	SAY(app, FAKE_HARDIRQ, "workqueue_queue_work|%d|@flush_to|events|8192|%d", worker, cpu);
	SAY(app, FAKE_HARDIRQ, "sched_waking|kworker/%d:1|%d|120|%d", cpu, worker, cpu);
	SAY(app, FAKE_HARDIRQ, "irq_handler_exit|%d|1", 30 + cpu);
	SAY(app, 0, "sched_switch|app|%d|120|0|kworker/%d:1|%d|120", app, cpu, worker);
	SAY(worker, 0, "workqueue_execute_start|%d|@flush_to", worker);
	SAY(worker, 0, "workqueue_execute_end|%d|@flush_to", worker);
	SAY(worker, 0, "sched_switch|kworker/%d:1|%d|120|128|app|%d|120", cpu, worker, app);
}

static void housekeeping(script *lines, const struct fake_kernel *kernel, int cpu, int a, int b)
{
	tick(lines, kernel, a);
	SAY(a, 0, "csd_queue_cpu|%d|@smp_call+9|@ipi_mb|1", cpu | 3);
	for (int i = 0; i < 4; i++) {
		int from = i % 2 ? b : a, to = i % 2 ? a : b;

		SAY(from, 0, "sched_waking|pipe|%d|120|%d", to, cpu);
		SAY(from, 0, "sched_wakeup|pipe|%d|120|%d", to, cpu);
		SAY(from, 0, "sched_switch|pipe|%d|120|1|pipe|%d|120", from, to);
	}
}

struct fake_kernel *workload_run(int cpus, u64 events)
{
	struct fake_kernel *kernel = fake_kernel_new((struct fake_style){ 0 });

	for (int cpu = 0; cpu < cpus; cpu++) {
		script lines = { 0 };
		u64 time = NS_PER_SEC;

		(has_victim(cpu) ? victim : housekeeping)(&lines, kernel, cpu, 10000 + cpu,
							  20000 + cpu);
		for (u64 i = 0; i < events / cpus; i++) {
			time += 100 + hash_u64(hash_u64(time + cpu)) % 4000;
			fake_log(kernel, cpu, time, &lines.items[i % lines.len]);
		}
		vec_free(&lines);
	}
	return kernel;
}
