// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/names.h>
#include <corenoise/trace/event.h>

/* A star, at the end or at both ends, stands for any text: a CPU's number, or ".isra.0". */
/* function_graph keeps seven letters of a task's name, and the latency format eight. */
#define ANY_OF(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* clang-format off */
static const char *const *const patterns[NR_NAME_CLASSES] = {
	[COMM_KERNEL] = ANY_OF(
		"kworker/*", "kworker", "ksoftir*", "migrati", "migratio", "ktimer*", "irq/*", "irq_work/*", "migration/*",
		"watchdog/*", "watchdogd*", "cpuhp/*", "idle_inject/*", "swapper*", "rcu_*", "rcuc/*",
		"rcub/*", "rcuo*", "kthreadd*", "kcompactd*", "khugepaged*", "ksmd*", "kswapd*",
		"khungtaskd*", "kauditd*", "kdevtmpfs*", "oom_reaper*", "jbd2/*", "xfsaild/*",
		"btrfs-*", "scsi_eh_*", "mmcqd/*", "events/*", "kblockd*", "flush-*", "sugov:*",
		"napi/*", "backlog_napi*", "posixcputmr/*", "sirq-*", "kondemand/*",
		"cfinteractive*", "kipmi*", "kjournald*", "kinteractive*", "kdamond.*"),
	[COMM_PER_CPU] = ANY_OF(
		"backlog_napi/*", "cpuhp/*", "idle_inject/*", "irq_work/*", "ksoftirqd/*", "ktimer*",
		"kworker/*", "migration/*", "osnoise/*", "posixcputmr/*", "rcuc/*", "sirq-*",
		"timerlat/*", "watchdog/*"),
	[COMM_KSOFTIRQD]	= ANY_OF("ksoftir*", "ktimer*"),
	[COMM_KWORKER]		= ANY_OF("kworker/*", "kworker"),
	[COMM_UNBOUND_KWORKER]	= ANY_OF("kworker/u*"),
	[COMM_STOPPER]		= ANY_OF("migration/*", "migrati", "migratio"),
	[COMM_IRQ_THREAD]	= ANY_OF("irq/*"),
	[COMM_SERVES_ALL]	= ANY_OF("rcuo*", "rcuc/*", "rcub/*", "rcu_preempt", "rcu_sched",
					 "rcu_tasks*", "kswapd*", "kcompactd*", "khugepaged", "ksmd"),
	[COMM_LAUNCHER]		= ANY_OF("corenoise", "load-keeper"),
	[COMM_SAMPLER]		= ANY_OF("osnoise/*", "timerlat/*", "timerlatu/*"),

	[TIMER_TICK]		= ANY_OF("tick_nohz_*", "tick_sched_timer"),
	[TIMER_TICK_ANY]	= ANY_OF("tick_*"),
	[TIMER_WAKER]		= ANY_OF("hrtimer_wakeup*", "process_timeout*", "timerfd_tmrproc*",
					 "posix_timer_fn*", "it_real_fn*", "delayed_work_timer_fn*",
					 "kthread_delayed_work_timer_fn*"),
	[TIMER_SERVES_ALL]	= ANY_OF("do_nocb_deferred_wakeup_timer", "blk_rq_timed_out_timer",
					 "idle_worker_timeout", "poll_timer_fn", "writeout_period",
					 "process_timeout*", "wb_workfn", "wb_update_bandwidth_workfn",
					 "psi_avgs_work", "kfree_rcu_monitor", "process_srcu",
					 "srcu_delay_timer", "delayed_fput", "vmstat_update"),
	[TIMER_SCHEDULER]	= ANY_OF("sched_*", "dl_task_timer", "hrtick"),
	[TIMER_RT_PERIOD]	= ANY_OF("sched_rt_period_timer"),
	[TIMER_DEADLINE]	= ANY_OF("dl_task_timer"),
	[TIMER_LOCKUP_WATCHDOG]	= ANY_OF("watchdog_timer_fn"),
	[TIMER_RCU_NOCB]	= ANY_OF("do_nocb_deferred_wakeup_timer"),
	[TIMER_RANDOMNESS]	= ANY_OF("mix_interrupt_randomness"),

	[CALL_KICK]		= ANY_OF("sched_ttwu_pending*", "nohz_full_kick*",
					 "rto_push_irq_work_func*", "__hrtick_start*"),
	[CALL_TLB]		= ANY_OF("flush_tlb_func*"),
	[CALL_DISPATCH]		= ANY_OF("generic_smp_call_function*"),

	[TIMER_FREES_VECTOR]	= ANY_OF("vector_cleanup_callback"),

	[FRAME_IRQ_ENTRY] = ANY_OF(
		"*sysvec_*", "*apic_timer_interrupt*", "*common_interrupt*", "el0_interrupt*", "el1_interrupt*",
		"el0t_64_irq*", "el1h_64_irq*", "el1_irq*", "gic_handle_irq*", "hrtimer_interrupt*", "timerlat_irq*"),
	[FRAME_PLUMBING] = ANY_OF(
		"_raw_*", "__raw_*", "do_raw_*", "raw_spin_*", "trace_hardirqs_*", "tracer_*", "trace_preempt_*",
		"preempt_count_*", "__local_bh_*", "irqentry_*"),
	[STACK_SET_AFFINITY]	= ANY_OF("*sched_setaffinity*"),

	[SLEEP_CHOSEN]		= ANY_OF("*set_cpus_allowed*", "*sched_exec*", "*wait_for_vfork_done*",
					 "*wait_for_completion_state < kernel_clone*",
					 "*wait_for_completion_killable < kernel_clone*", "*do_exit*"),
	[SLEEP_FROZEN]		= ANY_OF("*do_freezer_trap*", "*__refrigerator*", "*schedule < get_signal*"),
	[SLEEP_PI_FUTEX]	= ANY_OF("*futex_lock_pi*"),
	[SLEEP_FUTEX]		= ANY_OF("*futex_wait*", "futex"),
	[SLEEP_FILE_LOCK]	= ANY_OF("*locks_lock_inode_wait*", "*fcntl_setlk*", "*do_lock_file_wait*", "flock"),
	[SLEEP_PAGE]		= ANY_OF("*handle_mm_fault*", "*do_user_addr_fault*", "*do_page_fault*"),
	[SLEEP_DISK]		= ANY_OF("*io_schedule*", "*jbd2_*", "*xfs_log_force*", "*xlog_wait*",
					 "*balance_dirty_pages*", "*submit_bio_wait*", "*blk_io_schedule*"),
	[SLEEP_KERNEL_LOCK]	= ANY_OF("*rwsem_*", "*mutex_lock*", "*rt_mutex*", "*rtlock*", "*__lock_sock*"),
	[SLEEP_OUTPUT]		= ANY_OF("*pipe_write*", "*sk_stream_wait_memory*", "*sock_alloc_send*",
					 "*tty_write*", "*unix_wait_for_peer*", "write", "writev", "sendto",
					 "sendmsg", "sendmmsg"),

	[WORK_NOTIFIES]		= ANY_OF("kernfs_notify_workfn"),
	[WORK_BARRIER]		= ANY_OF("wq_barrier_func"),

	[HANDLER_STORAGE] = ANY_OF(
		"*ahci*", "*ata_*", "*sata*", "*libata*", "*nvme*", "*scsi*", "*sas*", "*raid*",
		"*hpsa*", "*cciss*", "*smartpqi*", "*mpi3mr*", "*lpfc*", "*qla*", "*aic7*", "*mmc*",
		"*-req*", "*ufshcd*"),
	[HANDLER_NVME]		= ANY_OF("nvme*"),
};
/* clang-format on */

/* This runs for every timer and IPI, where fnmatch() costs too much. */
static bool matches_simply(const char *name, const char *pattern)
{
	if (unlikely(*pattern == '*'))
		return memmem(name, strlen(name), pattern + 1, strlen(pattern) - 2);
	if (likely(*pattern != *name))
		return false;
	while (*++pattern == *++name && *name)
		;
	return *pattern == '*' || *pattern == *name;
}

bool name_is(const char *name, enum name_class class)
{
	for (const char *const *pattern = patterns[class]; name && *pattern; pattern++)
		if (matches_simply(name, *pattern))
			return true;
	return false;
}

const char *stack_holder(const char *stack)
{
	for (const char *frame = stack; frame; frame = strstr(frame, STACK_SEPARATOR)) {
		const char *name;

		frame += frame > stack ? strlen(STACK_SEPARATOR) : 0;
		name = intern_len(frame, strcspn(frame, " "));
		if (!name_is(name, FRAME_PLUMBING))
			return name;
	}
	return NULL;
}
