// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <corenoise/base/names.h>
#include <corenoise/diagnosis/moment.h>

#include "memory_stream.h"
#include "noisy_run.h"

#define CPU_DIR "/sys/devices/system/cpu"
#define DISK (8 << 20)
#define KWORKER 30
#define WRITER 400
#define IMPOSTOR 500
#define PASSER_BY 600

static const struct {
	int tid;
	const char *comm, *cpus;
	bool kernel;
} threads[] = {
	{ KWORKER, "kworker/2:1", "2", true },	{ 31, "10.99.88.77-man", "0-1", true },
	{ 32, "irq/48-zzexchan", "0-1", true }, { RUN_VICTIM, "zzTradeApp", "2", false },
	{ 200, "zz \"Feed\\\xff", "3", false }, { RUN_INTRUDER, "zzIntruder", "2", false },
	{ WRITER, "zzWriter", "0-1", false },	{ IMPOSTOR, "kworker/zzfake", "0-3", false },
	{ 700, "irqbalance", "0-1", false },
};

static const char *const files[][2] = {
	{ CPU_DIR "/online", "0-3\n" },
	{ CPU_DIR "/isolated", "2-3\n" },
	{ CPU_DIR "/cpu0/microcode/version", "0x2b000590\n" },
	{ "/proc/cmdline", "root=UUID=zzroot ro isolcpus=2-3 zzsite zzcorp.desk=zzfx\n" },
	{ "/proc/sys/kernel/hostname", "zzhost.zzdomain.example\n" },
	{ "/proc/version", "Linux version 6.12.0 (zzbuilder@zzhost) (gcc 14) #1 SMP zzhost\n" },
	{ "/proc/swaps",
	  "Filename Type Size Used Priority\n/dev/mapper/zzvg-swap partition 1 0 -2\n" },
	{ "/proc/irq/47/smp_affinity_list", "2\n" },
	{ "/proc/irq/48/smp_affinity_list", "2\n" },
	{ "/etc/systemd/system.conf.d/zzdesk.conf", "CPUAffinity=0-1 # ask zzalice\n" },
	{ "/sys/block/sda/dev", "8:0\n" },
	{ "/sys/block/sda/queue/rq_affinity", "1\n" },
	{ "/sys/class/dmi/id/bios_version", "2.19.1.0\n" },
	{ "/sys/class/dmi/id/product_serial", "zzSERIAL\n" },
	{ "/sys/class/net/ens1f0np0/ifindex", "2\n" },
	{ "/sys/class/net/enx02aabbccddee/ifindex", "3\n" },
	{ "/sys/class/net/zzexchange-feed/queues/rx-0/rps_cpus", "4\n" },
	{ DERIVED "/sys/class/net/zzexchange-feed.link", "/sys/devices/pci0/net/zzexchange-feed" },
	{ DERIVED "/sys/devices/pci0/driver.link", "/sys/bus/pci/drivers/i40e" },
	{ "/sys/module/i40e/version", "2.26.8.1\n" },
	{ "/sys/fs/cgroup/zzdesk.slice/zzalgo.service/cpu.max", "50000 100000\n" },
	{ "/sys/fs/cgroup/zzdesk.slice/zzalgo.service/cpu.stat", "nr_throttled 0\n" },
};

static struct root *make_root(int seconds)
{
	struct root *root = root_new();
	struct pool pool = { 0 };

	array_for_each(file, files)
		root_put(root, (*file)[0], (*file)[1],
			 starts_with((*file)[0], DERIVED) ? -1 : 0444);
	root_put(root, "/proc/uptime", pool_printf(&pool, "%d.00 0\n", 100 + seconds), 0444);
	root_put(root, "/proc/interrupts",
		 pool_printf(&pool,
			     "  CPU0 CPU1 CPU2 CPU3\n"
			     "47: 0 0 %d 0 PCI-MSI 1-edge ahci\n"
			     "48: 0 0 %d 0 PCI-MSI 2-edge i40e-zzexchange-feed-TxRx-0\n"
			     "49: 1 0 0 0 PCI-MSI 3-edge enx02aabbccddee, vf-02:aa:bb:cc:dd:ef, "
			     "tun-fd00:99::88:77\n",
			     seconds * 100, seconds * 50),
		 0444);
	array_for_each(thread, threads) {
		const char *at = pool_printf(&pool, "/proc/%d/task/%d", thread->tid, thread->tid);
		bool spins = thread->tid == RUN_VICTIM || thread->tid == 200;

		root_put(
			root, pool_printf(&pool, "%s/stat", at),
			pool_printf(
				&pool,
				"%d (%s) %c 1 0 0 0 0 %d 0 0 0 0 0 0 0 0 20 0 1 0 %d 0 0 0 0 0 0 0 "
				"0 0 0 0 0 0 0 0 17 %c 0 0 0\n",
				thread->tid, thread->comm, spins ? 'R' : 'S',
				thread->kernel ? 0x200000 : 0, thread->tid, *thread->cpus),
			0444);
		root_put(root, pool_printf(&pool, "%s/status", at),
			 pool_printf(&pool, "Name:\t%s\nTgid:\t%d\nCpus_allowed_list:\t%s\n",
				     thread->comm, thread->tid, thread->cpus),
			 0444);
		root_put(root, pool_printf(&pool, "%s/cgroup", at),
			 "1:name=zzlegacy:/zzold\n0::/zzdesk.slice/zzalgo.service\n", 0444);
	}
	pool_free(&pool);
	return root;
}

struct stage {
	struct event_sink sink;
	u64 now, seed;
};

static struct event_task task_of(int tid)
{
	struct event_task task = { .tid = tid };

	if (tid == PASSER_BY)
		copy_text(task.comm, COMM_LEN, "zzPasserBy");
	array_for_each(thread, threads)
		if (thread->tid == tid)
			copy_text(task.comm, COMM_LEN, thread->comm);
	return task;
}

static void put(struct stage *stage, int cpu, int tid, struct event event)
{
	event.time = RUN_CLOCK_START + stage->now;
	event.cpu = cpu;
	event.task = task_of(tid);
	sink_put(&stage->sink, &event);
	stage->now += 300 + random_below(&stage->seed, 5000);
}

#define PUT(cpu, tid, kind, ...) put(stage, cpu, tid, (struct event){ .type = kind, __VA_ARGS__ })

static void switch_tasks(struct stage *stage, int from, int to)
{
	PUT(2, from, EVENT_SWITCH,
	    .sched_switch = { task_of(to), DEFAULT_PRIO, DEFAULT_PRIO,
			      from == RUN_VICTIM ? STATE_PREEMPTED : STATE_SLEEPING });
}

static void complete_request(struct stage *stage, u64 start)
{
	u64 sector = random_below(&stage->seed, BIT(24)) * 8;

	PUT(0, WRITER, EVENT_BLOCK_ISSUE, .block = { sector, DISK, true });
	stage->now = start;
	PUT(2, RUN_VICTIM, EVENT_HARD_ENTRY, .hard = { intern("ahci"), 47, HARD_DEVICE });
	PUT(2, RUN_VICTIM, EVENT_SOFTIRQ_RAISE, .softirq = { SOFTIRQ_BLOCK });
	PUT(2, RUN_VICTIM, EVENT_HARD_EXIT, .hard = { NULL, 47, HARD_DEVICE });
	PUT(2, RUN_VICTIM, EVENT_SOFTIRQ_ENTRY, .softirq = { SOFTIRQ_BLOCK });
	PUT(2, RUN_VICTIM, EVENT_BLOCK_COMPLETE, .block = { sector, DISK, true });
	PUT(2, RUN_VICTIM, EVENT_SOFTIRQ_EXIT, .softirq = { SOFTIRQ_BLOCK });
}

static void receive_packet_over(struct stage *stage, int tid)
{
	PUT(2, tid, EVENT_HARD_ENTRY,
	    .hard = { intern("i40e-zzexchange-feed-TxRx-0"), 48, HARD_DEVICE });
	PUT(2, tid, EVENT_HARD_EXIT, .hard = { NULL, 48, HARD_DEVICE });
}

static void receive_packet(struct stage *stage, u64 start)
{
	stage->now = start;
	receive_packet_over(stage, RUN_VICTIM);
}

static void run_work(struct stage *stage, u64 start)
{
	const char *function = intern("vmstat_update");

	PUT(1, PASSER_BY, EVENT_WORK_QUEUE,
	    .work = { RUN_WORK_ADDRESS, function, intern("wg-crypt-zzexchange-feed"), 2 });
	PUT(1, PASSER_BY, EVENT_STACK, .stack = { intern("queue_work_on < vmstat_shepherd") });
	PUT(1, PASSER_BY, EVENT_WAKING, .wake = { task_of(KWORKER), DEFAULT_PRIO, 2 });
	stage->now = start;
	switch_tasks(stage, RUN_VICTIM, KWORKER);
	PUT(2, KWORKER, EVENT_WORK_START, .work = { RUN_WORK_ADDRESS, function, NULL, NO_CPU });
	PUT(2, KWORKER, EVENT_WORK_END, .work = { RUN_WORK_ADDRESS, function, NULL, NO_CPU });
	switch_tasks(stage, KWORKER, RUN_VICTIM);
}

static void intrude(struct stage *stage, u64 start, int tid, u64 length_ns)
{
	PUT(1, WRITER, EVENT_WAKING, .wake = { task_of(tid), DEFAULT_PRIO, 2 });
	stage->now = start;
	switch_tasks(stage, RUN_VICTIM, tid);
	receive_packet_over(stage, tid);
	stage->now = start + length_ns;
	switch_tasks(stage, tid, RUN_VICTIM);
}

u64 run_episode_start(const struct run_script *script, u64 number)
{
	return script->window_ns / script->episodes * number + 100 * NS_PER_US;
}

static void play(struct stage *stage, const struct run_script *script)
{
	bool spiked = !script->spike_at_ns, lost = !script->lost_to_ns;

	for (u64 number = 0; number < script->episodes; number++) {
		u64 start = run_episode_start(script, number);

		if (start < stage->now + 20 * NS_PER_US ||
		    (start >= script->lost_from_ns && start < script->lost_to_ns))
			continue;
		stage->now = start - 20 * NS_PER_US;
		if (!lost && start >= script->lost_to_ns) {
			PUT(2, NO_TID, EVENT_LOST, .lost = { 99 });
			lost = true;
		}
		if (!spiked && start >= script->spike_at_ns) {
			intrude(stage, start, RUN_INTRUDER, RUN_SPIKE_NS);
			spiked = true;
		} else if (number % 50 == 7) {
			intrude(stage, start, IMPOSTOR, 20 * NS_PER_US);
		} else {
			(number % 10 == 3   ? run_work
			 : number % 10 == 5 ? receive_packet
					    : complete_request)(stage, start);
		}
	}
}

void noisy_run(struct evidence *evidence, const struct run_script *script)
{
	struct trace_facts facts = { (BIT(EVENT_BLOCK_COMPLETE + 1) - 1) | BIT(EVENT_STACK), true,
				     false };
	struct recorder *recorder;
	struct analysis *analysis;
	struct stage stage = { .seed = 1 };
	struct error err;

	evidence_init(evidence);
	evidence->machine = machine_read(make_root(0), make_root(10));
	assert_int_equal(focus_choose(&evidence->focus, &(struct request){ 0 }, evidence->machine,
				      NULL, &err),
			 0);
	recorder = recorder_new(&evidence->focus.cpus, script->max_events);
	analysis = analysis_new(&evidence->focus, evidence->machine, &facts);
	analysis_set_hook(analysis, recorder_hook(recorder, (struct episode_hook){ 0 }));
	analysis_start(analysis, RUN_CLOCK_START, true);
	recorder_start(recorder, RUN_CLOCK_START);
	stage.sink = recorder_sink(recorder, analysis_sink(analysis));
	play(&stage, script);
	evidence->measurement = analysis_finish(analysis, RUN_CLOCK_START + script->window_ns);
	evidence->events = recorder_finish(recorder, evidence->measurement);
	evidence->engine = ENGINE_TRACE;
	evidence->live = true;
	evidence->started_at = RUN_STARTED_AT;
	evidence->utc_offset = RUN_UTC_OFFSET;
	evidence->window_ns = script->window_ns;
	evidence->cost = (struct own_cost){ true, 300, 312 };
	add_note(evidence, "zzWriter on zzhost (10.99.88.76) was started with sudo");
	add_blind_spot(evidence, "staged", &evidence->focus.cpus, "what zzIntruder did before");
}

static struct report *conclude(const struct evidence *evidence)
{
	struct report *report = diagnose(evidence);

	report_add_audit(report);
	report_final_moment(report);
	return report;
}

char *render_evidence(const struct evidence *evidence, enum format format)
{
	struct report *report = conclude(evidence);
	struct strbuf out = { 0 };

	render_report(&out, report, format, &(struct style){ .verbose = true });
	report_free(report);
	return strbuf_take(&out);
}

struct capture_summary pack_evidence(struct strbuf *out, const struct evidence *evidence, u64 limit)
{
	struct report *report = conclude(evidence);
	struct capture_summary summary;
	struct error err;

	if (capture_pack(out, report, "capture", limit, &summary, &err))
		fail_msg("%s", err.text);
	report_free(report);
	return summary;
}

char *unpacked_text(const struct strbuf *capture)
{
	struct error err;
	struct stream *stream = stream_open_memory("capture", capture->text, capture->len, &err);
	struct strbuf text = { 0 };
	const char *bytes;
	ssize_t len;

	assert_non_null(stream);
	while ((len = stream_read(stream, &bytes, &err)) > 0)
		strbuf_add(&text, bytes, len);
	assert_int_equal(len, 0);
	stream_close(stream);
	for (size_t i = 0; i < text.len; i++)
		text.text[i] = text.text[i] ?: ' ';
	return strbuf_take(&text);
}

int open_packed(const void *bytes, size_t len, struct evidence *evidence, struct error *err)
{
	struct stream *stream = stream_open_memory("capture", bytes, len, err);
	int failed;

	evidence_init(evidence);
	failed = stream ? capture_open(stream, evidence, err) : -1;
	stream_close(stream);
	return failed;
}
