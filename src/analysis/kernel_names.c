// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/text.h>

static bool has_prefix(const char *name, const char *const *prefixes)
{
	for (; name && *prefixes; prefixes++)
		if (**prefixes == *name && starts_with(name, *prefixes))
			return true;
	return false;
}

bool comm_is_kernel(const char *comm)
{
	static const char *const prefixes[] = {
		"kworker/",   "ksoftirqd",    "ktimer",	       "irq/",
		"irq_work/",  "migration/",   "watchdog/",     "watchdogd",
		"cpuhp/",     "idle_inject/", "swapper",       "rcu_",
		"rcuc/",      "rcub/",	      "rcuo",	       "kthreadd",
		"kcompactd",  "khugepaged",   "ksmd",	       "kswapd",
		"khungtaskd", "kauditd",      "kdevtmpfs",     "oom_reaper",
		"jbd2/",      "xfsaild/",     "btrfs-",	       "scsi_eh_",
		"mmcqd/",     "events/",      "kblockd",       "flush-",
		"sugov:",     "napi/",	      "backlog_napi",  "posixcputmr/",
		"sirq-",      "kondemand/",   "cfinteractive", "kipmi",
		"kjournald",  "kinteractive", "kdamond.",      NULL,
	};

	return has_prefix(comm, prefixes);
}

bool comm_is_sampler(const char *comm)
{
	return has_prefix(comm,
			  (const char *const[]){ "osnoise/", "timerlat/", "timerlatu/", NULL });
}

bool function_only_kicks(const char *function)
{
	static const char *const prefixes[] = {
		"sched_ttwu_pending",
		"nohz_full_kick",
		"rto_push_irq_work_func",
		"__hrtick_start",
		NULL,
	};

	return has_prefix(function, prefixes);
}

bool function_only_wakes(const char *function)
{
	static const char *const prefixes[] = {
		"hrtimer_wakeup",
		"process_timeout",
		"delayed_work_timer_fn",
		"kthread_delayed_work_timer_fn",
		"timerfd_tmrproc",
		"posix_timer_fn",
		"it_real_fn",
		NULL,
	};

	return has_prefix(function, prefixes);
}
