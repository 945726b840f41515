// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of actions: from the frames of a stack to what a program did, and what to do about it.
 * The frames are those of the callers of the TLB flushes, smp_call_function*(), on_each_cpu(),
 * lru_add_drain_all(), schedule_on_each_cpu(), text_poke_bp(), expedited RCU and stop_machine().
 */
#include "rules.h"

#define OUT_OF_HOURS "do that before the application starts, or after it has stopped"
#define OWN_PROCESS "or do it in a process of its own; another core does not help"
#define ADVICE(text) .fix = { .advice = text }

/* The first row that matches is taken, so a purpose comes before the steps that it takes. */
/* clang-format off */
const struct action actions[] = {
	/* Administration. */
	{ "cpu-hotplug", "takes a CPU offline or online",
	  "_cpu_down _cpu_up cpu_down* cpu_up cpu_device_* cpu_subsys_o* __cpu_down_maps_locked "
	  "cpuhp_thread_fun cpuhp_invoke_callback takedown_cpu", ADVICE(OUT_OF_HOURS) },
	{ "memory-hotplug", "takes memory offline or online", "offline_pages online_pages",
	  ADVICE(OUT_OF_HOURS), FORCES_FAULTS },
	{ "module", "loads or unloads a kernel module", "load_module do_init_module free_module do_free_init",
	  "init_module finit_module delete_module", ADVICE("load the module at boot, and leave it loaded") },
	{ "microcode", "loads new microcode", "load_late_* microcode_reload_late", ADVICE(OUT_OF_HOURS) },
	{ "netns-delete", "deletes a network namespace", "cleanup_net",
	  ADVICE("keep containers and sandboxes from stopping meanwhile, or give them the host's network") },
	{ "netdev-delete", "removes a network device", "unregister_netdevice_many* rtnl_dellink",
	  ADVICE(OUT_OF_HOURS) },
	{ "cgroup-delete", "removes a cgroup", "mem_cgroup_css_offline css_killed_work_fn cgroup_rmdir",
	  ADVICE("keep containers, services and login sessions from ending meanwhile") },
	{ "cgroup-memory", "shrinks a cgroup's memory",
	  "memory_max_write memory_high_write memory_reclaim mem_cgroup_resize_max mem_cgroup_force_empty*",
	  ADVICE(OUT_OF_HOURS), FORCES_FAULTS },
	{ "cgroup-limit", "runs into its cgroup's memory limit", "try_charge*",
	  ADVICE("raise that cgroup's memory.max, or have it use less") },
	{ "cgroup-quota", "sets or lifts a cgroup's CPU quota", "tg_set_cfs_bandwidth cpu_max_write",
	  ADVICE("leave one cgroup with a quota, as only the first and the last patch the kernel") },
	{ "cpuset", "changes a cpuset, or moves a task into one", "cpuset_write_* cpuset_attach* sched_partition_write",
	  ADVICE("set the cpusets once, before the application starts") },
	{ "watchdog", "changes the lockup detector's settings", "proc_watchdog_* proc_soft_watchdog proc_nmi_watchdog",
	  ADVICE("write those sysctls once, at boot") },
	{ "machine-check", "changes the machine-check settings", "mce_restart store_int_with_restart set_ignore_ce",
	  ADVICE("write those files once, at boot") },
	{ "clocksource", "changes the clock source", "timekeeping_notify", ADVICE(OUT_OF_HOURS) },
	{ "clock-step", "steps the clock", "do_settimeofday64 do_adjtimex timekeeping_inject_offset clock_was_set*",
	  ADVICE("have the time daemon slew the clock, not step it") },
	{ "dma-latency", "opens or closes /dev/cpu_dma_latency", "cpu_latency_qos_*",
	  ADVICE("open that file once, and hold it open") },
	{ "move-irq", "sets the affinity of", NULL,
	  ADVICE("have it leave this core out, as irqbalance's IRQBALANCE_BANNED_CPULIST does, or stop it; "
		 "until then no move of the IRQ will last"), OF_IRQ },
	{ "unmount", "unmounts a file system", "namespace_unlock kern_unmount_array", ADVICE(OUT_OF_HOURS) },

	/* Monitoring. */
	{ "perf-counters", "opens, reads or closes perf events",
	  "perf_event_read* __perf_event_read_value perf_read perf_ioctl _perf_ioctl perf_event_release_kernel "
	  "perf_install_in_context perf_sched_delayed event_function_call", "perf_event_open",
	  ADVICE("count only on the other cores, as with perf stat -C, or stop the monitoring agent") },
	{ "bpf", "loads or unloads a BPF program", "bpf_int_jit_compile bpf_prog_free_deferred bpf_prog_pack_*", "bpf",
	  ADVICE("load the programs once; systemd and container runtimes load some for each unit") },
	{ "tracing", "turns kernel tracing on or off",
	  "__ftrace_event_enable_disable tracepoint_add_func tracepoint_probe_* ring_buffer_resize "
	  "ftrace_startup ftrace_shutdown ftrace_modify_all_code trace_buffered_event_disable event_pid_write",
	  ADVICE("arm the tracer before the application starts, and toggle only tracing_on") },
	{ "msr-read", "reads or writes the core's registers, through /dev/cpu", "msr_read msr_write cpuid_read",
	  ADVICE("keep turbostat and monitoring agents off this core") },
	{ "frequency-read", "reads the core's frequency or power settings",
	  "arch_freq_prepare_all aperfmperf_get_khz show_cpuinfo_cur_freq show_scaling_cur_freq "
	  "energy_perf_bias_* show_energy_performance_preference show_base_frequency",
	  ADVICE("stop polling /proc/cpuinfo and cpufreq; in node_exporter, turn off the cpufreq collector") },
	{ "sensor-read", "reads the core's temperature or energy counter", "show_temp show_crit_alarm rapl_read_data_raw",
	  ADVICE("stop polling hwmon and powercap; in node_exporter, turn off the hwmon and rapl collectors") },
	{ "resctrl", "reads or changes the cache allocation", "mon_event_read rdtgroup_*",
	  ADVICE("stop polling /sys/fs/resctrl") },
	{ "stat-refresh", "reads or writes /proc/sys/vm/stat_refresh", "vmstat_refresh",
	  ADVICE("stop reading that file; a sweep of /proc/sys, as by sysctl -a, does it too") },
	{ "clear-refs", "clears the referenced bits of the pages of", "clear_refs_write",
	  ADVICE("stop writing to the process's clear_refs, as working-set monitors and checkpoints do"),
	  OF_VICTIM | FORCES_FAULTS },

	/* The kernel's management of memory. */
	{ "drop-caches", "writes to /proc/sys/vm/drop_caches", "drop_caches_sysctl_handler",
	  ADVICE("stop dropping caches; the kernel frees them when it needs to") },
	{ "overcommit", "sets vm.overcommit_memory", "overcommit_policy_handler", ADVICE("set it once, at boot") },
	{ "compact-memory", "writes to /proc/sys/vm/compact_memory", "sysctl_compaction_handler compact_store",
	  ADVICE(OUT_OF_HOURS), FORCES_FAULTS },
	{ "reserve-huge-pages", "changes the number of huge pages", "set_max_huge_pages __nr_hugepages_store_common",
	  ADVICE("reserve them once, with hugepages= on the boot line"), FORCES_FAULTS },
	{ "slab-flush", "shrinks or destroys a slab cache", "kmem_cache_shrink kmem_cache_destroy validate_slab_cache",
	  ADVICE(OUT_OF_HOURS) },
	{ "block-flush", "closes or flushes a block device", "invalidate_bdev kill_bdev invalidate_bh_lrus",
	  ADVICE("stop the disk scans (udev, LVM, multipath), or hold the device open") },
	{ "fadvise", "drops a file from the page cache", "generic_fadvise",
	  ADVICE("stop using POSIX_FADV_DONTNEED, as dd's and rsync's nocache do; use O_DIRECT") },
	{ "move-pages", "moves pages between NUMA nodes", "do_migrate_pages do_pages_move", "move_pages migrate_pages mbind",
	  ADVICE("place memory once, at start-up, and stop numad"), FORCES_FAULTS },
	{ "numa-balancing", "runs the NUMA balancer, which unmaps and moves pages of",
	  "task_numa_work change_prot_numa do_numa_page do_huge_pmd_numa_page migrate_misplaced_*",
	  .fix = { .path = NUMA_BALANCING, "stops NUMA balancing; memory then no longer follows tasks between nodes",
		   .advice = "bind the process's memory to its node, with numactl --membind" },
	  OF_VICTIM | FORCES_FAULTS },
	{ "huge-page-collapse", "gathers pages into huge ones", "khugepaged collapse_huge_page madvise_collapse",
	  .fix = { .path = HUGE_PAGES, "does so only where a program asks",
		   .advice = "have the application call prctl(PR_SET_THP_DISABLE), or use hugetlbfs" }, FORCES_FAULTS },
	{ "ksm", "merges equal pages", "ksm_scan_thread",
	  .fix = { .path = KSM_RUN, "stops the merging; memory use may grow" }, FORCES_FAULTS },
	{ "compaction", "compacts memory", "kcompactd try_to_compact_pages compact_zone",
	  .fix = { .path = COMPACTION, "compacts only on demand; allocating a huge page can take longer",
		   .advice = "lock the application's memory, and set vm.compact_unevictable_allowed to 0" },
	  FORCES_FAULTS },
	{ "page-out", "pages out memory of", "madvise_pageout madvise_cold*", ADVICE("stop that, or lock the memory with mlockall()"),
	  OF_VICTIM | FORCES_FAULTS },
	{ "reclaim", "reclaims memory, as too little is free",
	  "kswapd try_to_free_* __alloc_pages_slowpath* shrink_folio_list shrink_page_list",
	  ADVICE("limit the programs that use most memory, and have the application call mlockall()"), FORCES_FAULTS },

	/* Files that the victim has mapped. */
	{ "writeback", "writes back a file mapped by", "folio_mkclean page_mkclean* page_vma_mkclean* "
	  "folio_clear_dirty_for_io clear_page_dirty_for_io", .object = "on a file mapped by",
	  ADVICE("keep the mapped file on tmpfs, and copy it to disk from there; or write() it from another thread"),
	  OF_VICTIM | FORCES_FAULTS },
	{ "truncate", "truncates or invalidates a file mapped by", "unmap_mapping_* truncate_pagecache*",
	  .object = "on a file mapped by", ADVICE("rotate the file by renaming it, and size it once"),
	  OF_VICTIM | FORCES_FAULTS },

	/* Another thread of the victim's process. */
	{ "fork", "forks, which write-protects the memory of", "dup_mmap dup_mm copy_process",
	  ADVICE("start programs with posix_spawn() or vfork(), or from a helper process"), OF_VICTIM | FORCES_FAULTS },
	{ "copy-on-write", "writes to a copy-on-write page of", "wp_page_copy do_wp_page",
	  ADVICE("write to all memory at start-up, and do not fork"), OF_VICTIM | INCIDENTAL },
	{ "munmap", "unmaps memory of", NULL, "munmap brk mremap mmap mmap_pgoff shmdt", "on memory of",
	  ADVICE("keep that memory: for glibc's malloc, set MALLOC_TRIM_THRESHOLD_=-1 and MALLOC_MMAP_MAX_=0; " OWN_PROCESS),
	  OF_VICTIM },
	{ "mprotect", "changes the protection of memory of", "do_mprotect_pkey", "mprotect pkey_mprotect", "on memory of",
	  ADVICE("stop that after start-up, as JIT compilers and new threads' stacks do it; " OWN_PROCESS), OF_VICTIM },
	{ "madvise", "gives back memory of", "do_madvise", "madvise process_madvise", "on memory of",
	  ADVICE("keep the allocator from giving memory back: for jemalloc, set dirty_decay_ms:-1; " OWN_PROCESS),
	  OF_VICTIM },
	{ "membarrier", "calls membarrier", "membarrier_* sync_runqueues_membarrier_state", "membarrier", "",
	  ADVICE("stop that, as userspace RCU and some runtimes do it; " OWN_PROCESS) },

	/* Other tasks. */
	{ "signal", "sends signals to", NULL,
	  ADVICE("stop the signals; if they are a profiler's, leave this thread out"), OF_VICTIM },
	{ "child-exit", "ends, which sends SIGCHLD to", NULL,
	  ADVICE("block SIGCHLD in that thread, so that another takes it"), OF_VICTIM | INCIDENTAL },
	{ "timer", "has armed a timer", .frames = NULL },
	{ "set-affinity", "changes CPU affinities", "__sched_setaffinity sched_setaffinity", "sched_setaffinity", .object = "" },
	{ "ptrace", "debugs or traces", NULL, "ptrace process_vm_writev", "on",
	  ADVICE("detach the debugger or strace"), OF_VICTIM | FORCES_FAULTS },
	{ "timestamps", "turns packet timestamps on or off", "net_enable_timestamp net_disable_timestamp netstamp_clear",
	  ADVICE("hold one socket with SO_TIMESTAMP open, as only the first and the last patch the kernel") },
	{ "deferred-free", "frees packets that the core received", "skb_attempt_defer_free",
	  ADVICE("set net.core.skb_defer_max to 0, or read the socket on the core that receives for it") },

	/* Steps that many purposes share. */
	{ "static-key", "switches a kernel feature, patching the kernel's code",
	  "jump_label_update* static_key_* text_poke_bp* smp_text_poke_*",
	  ADVICE("set that feature once, and leave it"), INCIDENTAL },
	{ "vfree", "frees kernel mappings", "__purge_vmap_area_lazy drain_vmap_area_work _vm_unmap_aliases pcpu_balance_workfn",
	  ADVICE("start fewer processes and threads meanwhile, as each one's kernel stack is such a mapping"), INCIDENTAL },
	{ "expedited-rcu", "hurries an RCU grace period", "sync_rcu_exp_* __sync_rcu_exp_* wait_rcu_exp_gp synchronize_rcu_expedited",
	  .fix = { .boot = "rcupdate.rcu_normal_after_boot", "1", "grace periods then send no IPIs" }, INCIDENTAL },
	{ "rcu-barrier", "waits for every CPU's RCU callbacks", "rcu_barrier", .flags = INCIDENTAL },
	{ "lru-drain", "empties every CPU's page batches", "lru_add_drain_all __lru_add_drain_all", .object = "", .flags = INCIDENTAL },
	{ 0 },
};
/* clang-format on */
