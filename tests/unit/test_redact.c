// SPDX-License-Identifier: GPL-2.0-only
/* Every private name of the made-up run begins with "zz", but for the addresses. */
#include "unit.h"

#include <corenoise/base/names.h>
#include <corenoise/capture/redact.h>
#include <corenoise/trace/event_types.h>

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
	add_note(run, "%s: skipped 2 lines", path);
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

/* What becomes of the events of a lone trace, under a fresh map. */
static void redact_events(struct event *events, size_t count)
{
	struct error err;
	struct alias_map *map = alias_map_load(NULL, &err);
	struct event_log log = { .events = { events, count, count } };
	struct evidence evidence;

	evidence_init(&evidence);
	evidence.machine = machine_read(NULL, NULL);
	evidence.events = &log;
	redact_evidence(&evidence, map, &(string_vec){ 0 });
	evidence.events = NULL;
	evidence_free(&evidence);
	alias_map_free(map);
}

static struct event handler_event(const char *name, int irq)
{
	return (struct event){ .type = EVENT_HARD_ENTRY, .hard = { name, irq, HARD_DEVICE } };
}

static struct event task_event(const char *comm)
{
	struct event event = { .type = EVENT_OTHER };

	copy_text(event.task.comm, COMM_LEN, comm);
	return event;
}

/* A row with one name stays as it is. */
TEST(a_handler_keeps_only_the_kernels_words)
{
	static const char *const rows[][2] = {
		{ "i40e-enp59s0f1np1-TxRx-12" },
		{ "i40e-0000:3b:00.0:fdir-TxRx-0" },
		{ "mlx5_comp63@pci:0000:af:00.1" },
		{ "eth0-Tx-Rx-3" },
		{ "ahci[0000:00:1f.2]" },
		{ "ehci_hcd:usb1, snd_hda_intel:card0" },
		{ "nvme10q31" },
		{ "mpt3sas0-msix12" },
		{ "qla2xxx0_qpair1" },
		{ "virtio3-input.0" },
		{ "fe300000.mmc" },
		{ "Function call interrupts" },
		{ "feed0-TxRx-0", "net-1-TxRx-0" },
		{ "ice-cme-a.100-TxRx-2", "ice-net-1-TxRx-2" },
		{ "control-rx-0", "net-1-rx-0" },
		{ "acme_fpga@pci:0000:01:00.0", "name-1@pci:0000:01:00.0" },
		{ "ahci, orders, orders-3", "ahci, name-1, name-1-3" },
		{ "ny4-0", "name-1-0" },
		{ "eth0prod", "name-1" },
		{ "биржа-1", "name-1-1" },
		{ "vlan10.1.2.3", "vlanaddr-1" },
		{ "tun-10-1-2-3", "tun-addr-1" },
		{ "br-0a1b2c3d4e5f", "br-name-1" },
		{ "vf-001122334455", "vf-name-1" },
	};

	array_for_each(row, rows) {
		struct event event = handler_event((*row)[0], 70);

		redact_events(&event, 1);
		assert_string_equal(event.hard.name, (*row)[1] ?: (*row)[0]);
	}
}

TEST(a_thread_keeps_only_the_kernels_words)
{
	static const char *const rows[][2] = {
		{ "kworker/u16:2" },
		{ "kworker/3:1H" },
		{ "kworker/R-mm_percpu_wq", "kworker/R-mm_pe" },
		{ "rcu_tasks_kthre" },
		{ "irq/45-mlx5_com" },
		{ "irq/50-0000:03:" },
		{ "jbd2/nvme0n1p2-" },
		{ "xfsaild/dm-0" },
		{ "jbd2/sdab1-8" },
		{ "flush-253:0" },
		{ "kworker/secret", "kworker/name-1" },
		{ "rcu_secret", "rcu_name-1" },
		{ "swappersecret", "name-1" },
		{ "jbd2/cache-8", "jbd2/name-1-8" },
		{ "napi/input-8193", "napi/net-1-8193" },
		{ "irq/7-10.77.88.", "irq/7-addr-1." },
		{ "worker", "task-1" },
	};

	array_for_each(row, rows) {
		struct event event = task_event((*row)[0]);

		redact_events(&event, 1);
		assert_string_equal(event.task.comm, (*row)[1] ?: (*row)[0]);
	}
}

TEST(a_function_loses_all_from_its_first_unknown_word)
{
	static const char *const rows[][2] = {
		{ "vmstat_update" },
		{ "aperfmperf_snapshot_khz" },
		{ "i40e_service_task" },
		{ "mlx5e_update_stats_work" },
		{ "smp_call_function_many_cond < on_each_cpu_cond_mask < flush_tlb_mm_range" },
		{ "do_mprotect_pkey < __x64_sys_mprotect < entry_SYSCALL_64_after_hwframe" },
		{ "feed_poll", "func-1" },
		{ "tcp_acme_timer", "tcp_func-1" },
		{ "queue_work_on < order_flush < vfs_write", "queue_work_on < func-1 < vfs_write" },
	};

	array_for_each(row, rows) {
		struct event event = { .type = EVENT_STACK, .stack = { (*row)[0] } };

		redact_events(&event, 1);
		assert_string_equal(event.stack.functions, (*row)[1] ?: (*row)[0]);
	}
}

TEST(a_name_that_was_cut_short_gets_the_alias_of_the_whole)
{
	struct event events[] = {
		task_event("irq/71-exchange"),
		task_event("napi/hedge-fund"),
		task_event("napi/exchange-f"),
		handler_event("exchange-feed0-TxRx-0", 70),
		handler_event("exchange-feed1-TxRx-0", 71),
		handler_event("hedge-fund-desk-rx-0", 72),
	};

	redact_events(events, ARRAY_SIZE(events));
	assert_string_equal(events[4].hard.name, "net-2-TxRx-0");
	assert_string_equal(events[0].task.comm, "irq/71-net-2");
	assert_string_equal(events[1].task.comm, "napi/net-3");
	/* It could be either. */
	assert_string_equal(events[2].task.comm, "napi/name-1");
}

TEST(an_alias_that_is_cut_short_does_not_read_as_another)
{
	struct event events[] = {
		handler_event("ba bb bc bd bf bg bi bj bk bl", 1),
		task_event("kworker/-bl"),
	};

	redact_events(events, ARRAY_SIZE(events));
	assert_true(ends_with(events[0].hard.name, " name-10"));
	assert_string_equal(events[1].task.comm, "kworker/-name-");
}

/* Every word of each event holds the name, whether or not event_types[] says that it may. */
TEST(no_type_of_event_keeps_a_private_name)
{
	const char *secret = "acme_feed",
		   *words[(sizeof(struct event) - offsetof(struct event, lost)) / sizeof(secret)];

	for (int type = 0; type < NR_EVENT_TYPES; type++) {
		struct event event = { .type = type };

		array_for_each(word, words)
			*word = secret;
		memcpy(event_member_at(&event, offsetof(struct event, lost)), words, sizeof(words));
		vec_for_each(member, &event_types[type].members) {
			void *at = event_member_at(&event, member->offset);

			if (member->holds == HOLDS_COMM)
				copy_text(at, COMM_LEN, secret);
			else if (!holds_name(member))
				memset(at, 0, member->size);
		}
		redact_events(&event, 1);
		assert_null(memmem(&event, sizeof(event), &secret, sizeof(secret)));
		assert_null(memmem(&event, sizeof(event), "acme", strlen("acme")));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_planted_name_is_left_and_the_kernels_stay),
		cmocka_unit_test(the_diagnosis_is_the_same),
		cmocka_unit_test(aliases_are_stable_and_twice_is_once),
		cmocka_unit_test(a_handler_keeps_only_the_kernels_words),
		cmocka_unit_test(a_thread_keeps_only_the_kernels_words),
		cmocka_unit_test(a_function_loses_all_from_its_first_unknown_word),
		cmocka_unit_test(a_name_that_was_cut_short_gets_the_alias_of_the_whole),
		cmocka_unit_test(an_alias_that_is_cut_short_does_not_read_as_another),
		cmocka_unit_test(no_type_of_event_keeps_a_private_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
