// SPDX-License-Identifier: GPL-2.0-only
/* Threads, from /proc/PID/task. */
#include <corenoise/base/names.h>

#include "read.h"

#define PF_KTHREAD 0x00200000
#define PF_NO_SETAFFINITY 0x04000000
#define KTHREADD_PID 2

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS = 10,
	STAT_MAJOR_FAULTS = 12,
	STAT_USER_TIME = 14,
	STAT_SYSTEM_TIME = 15,
	STAT_NICE = 19,
	STAT_START = 22,
	STAT_CPU = 39,
	STAT_RT_PRIORITY = 40,
	STAT_POLICY = 41,
};

typedef const char *file_reader(struct root *root, const char *path);

const char *policy_name(enum policy policy)
{
	static const char *const names[] = {
		[POLICY_OTHER] = "other", [POLICY_FIFO] = "fifo", [POLICY_RR] = "rr",
		[POLICY_BATCH] = "batch", [POLICY_IDLE] = "idle", [POLICY_DEADLINE] = "deadline",
	};

	return names[policy];
}

static enum policy policy_of(u64 number)
{
	/* 4 was never used, and 7 is sched_ext, which takes the place of the normal class. */
	static const enum policy policies[] = { POLICY_OTHER,	 POLICY_FIFO,	 POLICY_RR,
						POLICY_BATCH,	 POLICY_UNKNOWN, POLICY_IDLE,
						POLICY_DEADLINE, POLICY_OTHER };

	return number < ARRAY_SIZE(policies) ? policies[number] : POLICY_UNKNOWN;
}

static void parse_stat(struct thread *thread, const char *text, u64 tick_ns)
{
	const char *open = strchr(text, '('), *close = strrchr(text, ')');
	u64 fields[STAT_POLICY + 1];
	char *at;

	if (!open || !close || close < open || close[1] != ' ' || !close[2])
		return;
	at = (char *)close + 3;
	for (int field = STAT_PARENT; field <= STAT_POLICY; field++) {
		if (*at != ' ')
			return;
		fields[field] = strtoull(at, &at, 10);
	}
	thread->comm = intern_comm(label_printf("%.*s", (int)(close - open - 1), open + 1).text);
	thread->state = close[2];
	thread->parent = fields[STAT_PARENT] & INT32_MAX;
	thread->kernel = fields[STAT_FLAGS] & PF_KTHREAD;
	thread->bound = fields[STAT_FLAGS] & PF_NO_SETAFFINITY;
	thread->minor_faults = fields[STAT_MINOR_FAULTS];
	thread->major_faults = fields[STAT_MAJOR_FAULTS];
	thread->cpu_ns = (fields[STAT_USER_TIME] + fields[STAT_SYSTEM_TIME]) * tick_ns;
	thread->nice = (int)fields[STAT_NICE];
	thread->start_ticks = fields[STAT_START];
	thread->last_cpu = fields[STAT_CPU] < MAX_CPUS ? (int)fields[STAT_CPU] : NO_CPU;
	thread->rt_priority = MIN(fields[STAT_RT_PRIORITY], 99ULL);
	thread->policy = policy_of(fields[STAT_POLICY]);
}

static char *copy_field(const char *text, const char *key)
{
	const char *value = find_field(text, key);

	return value ? xstrndup(value, strcspn(value, "\n")) : NULL;
}

static void parse_ps_lines(struct thread *thread, const char *text)
{
	const char *name = find_field(text, PS_POLICY);
	u64 cpu = field_number(text, PS_CPU);

	for (enum policy policy = POLICY_OTHER; policy <= POLICY_DEADLINE; policy++)
		if (starts_with(name, policy_name(policy)))
			thread->policy = policy;
	if (thread->policy == POLICY_FIFO || thread->policy == POLICY_RR)
		thread->rt_priority = MIN(field_number(text, PS_RT_PRIORITY), 99ULL);
	thread->last_cpu = cpu < MAX_CPUS ? (int)cpu : NO_CPU;
}

static void parse_status(struct thread *thread, const char *text)
{
	char *name __autofree = copy_field(text, "Name:"),
		   *cpus __autofree = copy_field(text, "Cpus_allowed_list:");
	const char *state = find_field(text, "State:");
	u64 parent = field_number(text, "PPid:");

	if (cpus && cpuset_parse_list(&thread->affinity, cpus, NO_CPU, NULL))
		thread->affinity = (struct cpuset){ 0 };
	thread->locked_kb = field_number(text, "VmLck:");
	thread->voluntary_switches = field_number(text, "voluntary_ctxt_switches:");
	thread->forced_switches = field_number(text, "nonvoluntary_ctxt_switches:");
	/* A sosreport has no stat. */
	if (!thread->comm) {
		thread->comm = intern_comm(name);
		thread->state = state ? *state : '\0';
		thread->parent = parent <= INT32_MAX ? parent : 0;
		thread->kernel = thread->pid == KTHREADD_PID || parent == KTHREADD_PID;
		thread->bound = thread->kernel && cpuset_count(&thread->affinity) == 1;
		parse_ps_lines(thread, text);
	}
}

/* RHEL 7 prints cpuacct,cpu, but mounts that as cpu,cpuacct with a link named cpu. */
static const char *cpu_mount(struct root *root, const char *controllers, const char *path)
{
	const char *const names[] = { controllers, "cpu,cpuacct", "cpu" };

	array_for_each(name, names)
		if (root_read(root, PATH(CGROUP_DIR "/%s%s/cpu.cfs_quota_us", *name, path)))
			return *name;
	return streq(controllers, "cpuacct,cpu") ? "cpu,cpuacct" : controllers;
}

/* Each line is ID:CONTROLLERS:PATH. A version 1 cpu controller outranks version 2. */
static void parse_cgroup(struct root *root, struct thread *thread, const char *text,
			 struct pool *pool)
{
	static const char *const marks[NR_HIERARCHIES] = {
		[HIERARCHY_SYSTEMD] = ",name=systemd,",
		[HIERARCHY_UNIFIED] = ",,",
		[HIERARCHY_CPU] = ",cpu,",
		[HIERARCHY_CPUSET] = ",cpuset,",
	};

	for (const char *line = text; *line; line = next_line(line)) {
		struct path copy = make_path("%.*s", (int)strcspn(line, "\n"), line);
		char *path = copy.text;
		const char *controllers;
		struct label list;

		strsep(&path, ":");
		controllers = strsep(&path, ":");
		if (!path || *path != '/')
			continue;
		list = label_printf(",%s,", controllers);
		for (int i = 0; i < NR_HIERARCHIES; i++)
			if (contains(list.text, marks[i]))
				thread->cgroup_paths[i] = pool_strdup(pool, path);
		/* Outside this cgroup namespace it has a name, but no directory. */
		if (contains(path, "/.."))
			continue;
		path += !path[1];
		if (contains(list.text, marks[HIERARCHY_CPU]))
			thread->cgroup = pool_printf(pool, CGROUP_DIR "/%s%s",
						     cpu_mount(root, controllers, path), path);
		else if (!*controllers && !thread->cgroup)
			thread->cgroup = pool_printf(pool, CGROUP_DIR "%s", path);
	}
}

static void forget_counts(struct thread *thread)
{
	thread->cpu_ns = thread->minor_faults = thread->major_faults = UNMEASURED;
	thread->voluntary_switches = thread->forced_switches = UNMEASURED;
}

static bool read_thread(struct root *root, file_reader *read, const char *directory,
			struct thread *thread, struct pool *pool)
{
	const char *text = read(root, PATH("%s/stat", directory));

	forget_counts(thread);
	thread->last_cpu = NO_CPU;
	thread->start_ticks = thread->age_ns = thread->locked_kb = UNMEASURED;
	if (text)
		parse_stat(thread, text, user_tick_ns(root));
	text = read(root, PATH("%s/status", directory));
	if (text)
		parse_status(thread, text);
	text = thread->comm && !thread->kernel ? read(root, PATH("%s/cgroup", directory)) : NULL;
	if (text)
		parse_cgroup(root, thread, text, pool);
	return thread->comm;
}

bool thread_read(struct root *root, int pid, int tid, struct thread *thread, struct pool *pool)
{
	*thread = (struct thread){ .pid = pid, .tid = tid };
	return read_thread(root, root_read_again, PATH("/proc/%d/task/%d", pid, tid), thread, pool);
}

void sample_thread(struct root *root, const struct machine *machine, int tid)
{
	const struct thread *known = machine_thread(machine, tid);
	struct pool pool __cleanup(pool_free) = { 0 };
	struct thread thread;
	u64 pid =
		known ? (u64)known->pid
		      : field_number(root_read_again(root, PATH("/proc/%d/status", tid)), "Tgid:");

	if (pid != UNMEASURED)
		thread_read(root, pid, tid, &thread, &pool);
}

static void note_missing_threads(struct machine *machine, struct root *root, const char *directory)
{
	u64 count = field_number(root_read(root, PATH("%s/status", directory)), "Threads:");

	machine->lacks_threads |= count != UNMEASURED && count > 1;
}

static void read_process(struct machine *machine, struct root *root, int pid, thread_vec *threads)
{
	size_t known = threads->len;
	struct thread thread;
	int_vec tids __autofree = { 0 };

	list_numbered(root, PATH("/proc/%d/task", pid), "", &tids);
	vec_for_each(tid, &tids) {
		thread = (struct thread){ .pid = pid, .tid = *tid };
		if (read_thread(root, root_read, PATH("/proc/%d/task/%d", pid, *tid), &thread,
				&machine->pool))
			*vec_push(threads) = thread;
	}
	if (tids.len == 1)
		note_missing_threads(machine, root, PATH("/proc/%d/task/%d", pid, *tids.items));
	/* Some copies leave out the task directories. /proc also answers for a mere thread. */
	if (threads->len > known ||
	    field_number(root_read(root, PATH("/proc/%d/status", pid)), "Tgid:") != (u64)pid)
		return;
	note_missing_threads(machine, root, PATH("/proc/%d", pid));
	thread = (struct thread){ .pid = pid, .tid = pid };
	if (read_thread(root, root_read, PATH("/proc/%d", pid), &thread, &machine->pool))
		*vec_push(threads) = thread;
}

static int by_tid(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return COMPARE(a->tid, b->tid);
}

/* Live, the directory of a thread that leads no process lists all the threads of its process. */
static bool leads_process(struct root *root, int pid)
{
	return !root_has(root, PATH("/proc/%d/status", pid)) ||
	       field_number(root_read(root, PATH("/proc/%d/status", pid)), "Tgid:") == (u64)pid;
}

static void read_processes(struct machine *machine, struct root *root, thread_vec *threads)
{
	int_vec pids __autofree = { 0 };

	list_numbered(root, "/proc", "", &pids);
	vec_for_each(pid, &pids)
		if (*pid && leads_process(root, *pid))
			read_process(machine, root, *pid, threads);
	vec_sort(threads, by_tid);
}

static struct thread *find_thread(const thread_vec *threads, int tid)
{
	struct thread key;

	key.tid = tid;
	return threads->len ? bsearch(&key, threads->items, threads->len, sizeof(key), by_tid)
			    : NULL;
}

static void count_since(struct thread *now, const struct thread *then)
{
	if (!then || then->start_ticks != now->start_ticks) {
		forget_counts(now);
		return;
	}
	now->cpu_ns = count_between(then->cpu_ns, now->cpu_ns);
	now->minor_faults = count_between(then->minor_faults, now->minor_faults);
	now->major_faults = count_between(then->major_faults, now->major_faults);
	now->voluntary_switches = count_between(then->voluntary_switches, now->voluntary_switches);
	now->forced_switches = count_between(then->forced_switches, now->forced_switches);
}

void read_threads(struct machine *machine, struct root *since, struct root *root)
{
	thread_vec earlier __autofree = { 0 }, gone __autofree = { 0 };
	u64 tick_ns = user_tick_ns(root);

	read_processes(machine, root, &machine->threads);
	vec_for_each(thread, &machine->threads)
		if (thread->start_ticks != UNMEASURED)
			thread->age_ns =
				count_between(thread->start_ticks * tick_ns, machine->uptime_ns);
	if (!since)
		return;
	read_processes(machine, since, &earlier);
	vec_for_each(thread, &machine->threads)
		count_since(thread, find_thread(&earlier, thread->tid));
	vec_for_each(thread, &earlier)
		if (!machine_thread(machine, thread->tid))
			*vec_push(&gone) = *thread;
	vec_for_each(thread, &gone) {
		forget_counts(thread);
		*vec_push(&machine->threads) = *thread;
	}
	vec_sort(&machine->threads, by_tid);
}

const struct thread *machine_thread(const struct machine *machine, int tid)
{
	return find_thread(&machine->threads, tid);
}
