// SPDX-License-Identifier: GPL-2.0-only
/* What the kernel itself says: lines of its log, and a cgroup's cpu.stat. */
#include <corenoise/base/names.h>

#include "summary.h"

static const struct log_line {
	const char *words;
	enum mechanism mechanism;
	unsigned int flags;
	const char *before_cpu, *before_time; /* each may be NULL */
	u64 unit_ns;
	const char *function;
} log_lines[] = {
	{ "RT throttling activated", .mechanism = BY_THROTTLING },
	{ "soft lockup - CPU#", BY_KERNEL, CAUSE_PREEMPT_OFF, "CPU#", "stuck for",
	  .unit_ns = NS_PER_SEC },
	{ "hard LOCKUP on cpu", BY_KERNEL, CAUSE_IRQS_OFF, .before_cpu = "on cpu" },
	{ "took too long to run:", BY_NMI, .before_time = "to run:", NS_PER_MS },
	{ "interrupt took too long (", BY_NMI, .before_time = "long (", 1,
	  "perf_event_nmi_handler" },
	{ "hrtimer: interrupt took", BY_TIMER, .before_time = "took", 1 },
};

static const char *name_between(const char *line, const char *before, const char *ends)
{
	const char *at = strstr(line, before);

	if (!at)
		return NULL;
	at += strlen(before);
	return strcspn(at, ends) ? intern_len(at, strcspn(at, ends)) : NULL;
}

static void count_line(struct summary *summary, struct statement wanted, u64 ns)
{
	struct statement *statement = summary_find(summary, wanted);

	statement->count = statement->count == UNMEASURED ? 1 : statement->count + 1;
	statement->key.flags |= wanted.key.flags;
	if (ns != UNMEASURED)
		statement->max_ns =
			statement->max_ns == UNMEASURED ? ns : MAX(statement->max_ns, ns);
	summary->log.last =
		wanted.key.mechanism == BY_KERNEL ? statement - summary->statements.items + 1 : 0;
	summary->log.is_its_backtrace = false;
}

static void take_known_line(struct summary *summary, const char *line, const struct log_line *known)
{
	u64 cpu = known->before_cpu ? figure_after(line, known->before_cpu, 1) : UNMEASURED;
	struct statement wanted =
		statement_of(WITNESS_KERNEL_LOG, known->mechanism,
			     cpu == UNMEASURED ? NO_CPU : (int)MIN(cpu, (u64)MAX_CPUS));
	const char *task = strstr(line, "! [");

	wanted.key.flags = known->flags;
	wanted.key.function = intern(known->function) ?: name_between(line, "NMI handler (", ")+");
	if (task)
		wanted.key.displacer = scan_who(task + strlen("! ["), strchr(task, '\0'));
	count_line(summary, wanted,
		   known->before_time ? figure_after(strstr(line, known->words), known->before_time,
						     known->unit_ns)
				      : UNMEASURED);
}

static struct statement stall_on(u64 cpu, unsigned int flags)
{
	struct statement stall =
		statement_of(WITNESS_KERNEL_LOG, BY_KERNEL, MIN(cpu, (u64)MAX_CPUS));

	stall.key.flags = flags;
	return stall;
}

/* "rcu:  3-...!: (5250 ticks this GP) ...", for each CPU under the line that says "stall". */
static bool take_stalled_cpu(struct summary *summary, const char *line)
{
	const char *mark = strstr(line, ": ("), *at = mark;
	u64 cpu;

	if (!mark || (!contains(mark, "this GP") && !contains(mark, "GPs behind")))
		return false;
	while (at > line && at[-1] != ' ')
		at--;
	if (!scan_figure(at, 1, &cpu))
		return false;
	count_line(summary, stall_on(cpu, contains(mark, "(starved)") ? CAUSE_RCU_STARVED : 0),
		   UNMEASURED);
	return true;
}

/* A stall's list of CPUs and tasks: "3", "3-...." or "P812/1:b..l", with spaces between. */
static bool take_stall_list(struct summary *summary, const char *at, unsigned int flags)
{
	bool has_any = false;
	u64 number;

	for (; at; at = strchr(at, ' ')) {
		struct statement stall;

		at += strspn(at, " ");
		if (!scan_figure(at + (*at == 'P'), 1, &number) || number > INT32_MAX)
			break;
		stall = stall_on(number, flags);
		if (*at == 'P') {
			stall.key.cpu = NO_CPU;
			stall.key.flags |= CAUSE_RCU_READER;
			stall.key.displacer.tid = stall.thread = number;
		}
		count_line(summary, stall, UNMEASURED);
		has_any = true;
		at += strcspn(at, " }");
		if (*at == '}')
			break;
	}
	return has_any;
}

/* Old kernels, and expedited stalls, have the list on this line. */
static bool take_stall_heading(struct summary *summary, const char *line)
{
	const char *list = strchr(line, '{');

	summary->log.awaits_cpu = true;
	summary->log.last = 0;
	return list && take_stall_list(summary, list + 1,
				       contains(line, "expedited") ? CAUSE_EXPEDITED : 0);
}

static bool take_blocked_tasks(struct summary *summary, const char *line)
{
	const char *at = strstr(line, "Tasks blocked on level-");

	at = at ? strstr(at, "):") : NULL;
	return at && take_stall_list(summary, at + strlen("):"), 0);
}

/* "task:app state:R ... pid:812", or before 5.10 "app R  running task 0 812 1". */
static struct who dumped_task(const char *line)
{
	const char *state = strstr(line, " R  running task"), *start = strstr(line, "] ");
	const char *comm = name_between(line, "task:", " ");
	u64 tid = contains(line, " state:") ? figure_after(line, " pid:", 1) : UNMEASURED, stack;

	if (state) {
		start = start && start < state ? start + 1 : line;
		start += strspn(start, " ");
		comm = intern_len(start, strcspn(start, " "));
		scan_figure(scan_figure(state + strlen(" R  running task"), 1, &stack), 1, &tid);
	}
	return comm && tid && tid <= INT32_MAX ? (struct who){ intern_comm(comm), .tid = tid }
					       : (struct who){ 0 };
}

/* It names a task that the stall gave by its id, or the one on the CPU that its heading names. */
static bool take_task_dump(struct summary *summary, const char *line)
{
	u64 cpu = figure_after(line, "Task dump for CPU", 1);
	struct cause_key *key;
	struct who task;

	if (!summary->log.last)
		return false;
	key = &summary->statements.items[summary->log.last - 1].key;
	if (cpu != UNMEASURED) {
		summary->log.is_its_backtrace = cpu == (u64)key->cpu;
		return true;
	}
	task = dumped_task(line);
	if (!task.tid)
		return false;
	if (key->displacer.tid == task.tid ||
	    (!key->displacer.tid && summary->log.is_its_backtrace))
		key->displacer = task;
	return true;
}

/* In any state but 0 the thread is asleep, so it lacks a wakeup and not a CPU. */
static bool take_starved_thread(struct summary *summary, const char *line)
{
	u64 cpu = figure_after(line, "->state=0x0 ->cpu=", 1);
	struct statement *stall;

	if (cpu == UNMEASURED || !contains(line, "kthread starved for"))
		return false;
	stall = summary_find(summary, stall_on(cpu, 0));
	stall->key.flags |= CAUSE_RCU_STARVED;
	if (stall->count != UNMEASURED)
		return true;
	stall->count = 1;
	if (!summary->log.last)
		summary->log.last = stall - summary->statements.items + 1;
	return true;
}

/* x86's code segment tells the kernel from user space, and so does arm64's address. */
static void take_place(struct cause_key *key, const char *line)
{
	if (key->function || key->flags & CAUSE_IN_USER)
		return;
	if (contains(line, "RIP: 0033:") || contains(line, "RIP: 0023:") ||
	    contains(line, "pc : 0000"))
		key->flags |= key->flags & (CAUSE_IRQS_OFF | CAUSE_PREEMPT_OFF) ? 0 : CAUSE_IN_USER;
	else if (contains(line, "+0x"))
		key->function =
			name_between(line, "RIP: 0010:", "+") ?: name_between(line, "pc : ", "+");
}

/* "CPU: 3 PID: 812 Comm: app ...", and then where it is: x86's RIP, or arm64's pc. */
static bool take_backtrace(struct summary *summary, const char *line)
{
	struct cause_key *key =
		summary->log.last ? &summary->statements.items[summary->log.last - 1].key : NULL;
	const char *comm = name_between(line, " Comm: ", " ");
	u64 tid = figure_after(line, " PID: ", 1);

	if (key && comm && tid <= INT32_MAX) {
		/* A later stall of the same CPU may have found another task. */
		summary->log.is_its_backtrace =
			figure_after(line, "CPU: ", 1) == (u64)key->cpu &&
			(!key->displacer.tid || (u64)key->displacer.tid == tid);
		if (summary->log.is_its_backtrace && !key->displacer.tid && tid)
			key->displacer = (struct who){ intern_comm(comm), .tid = tid };
		return true;
	}
	if (!key || !summary->log.is_its_backtrace ||
	    (!contains(line, "RIP: ") && !contains(line, "pc : ")))
		return false;
	take_place(key, line);
	summary->log.last = 0;
	return true;
}

/* Skips grep's "DIRECTORY/cpu.stat:", and returns the last part of that directory, or NULL. */
static const char *take_cgroup(const char **line)
{
	const char *end = strstr(*line, "/cpu.stat:"), *start = end;

	if (!end)
		return NULL;
	while (start > *line && start[-1] != '/')
		start--;
	*line = end + strlen("/cpu.stat:");
	*line += strspn(*line, "0123456789:");
	return start == end || starts_with(start, "./") ? NULL : intern_len(start, end - start);
}

/* Each reading is a statement, until take_statements() chooses among them. */
static bool take_cpu_stat(struct summary *summary, const char *line)
{
	struct statement wanted = statement_of(WITNESS_CPU_STAT, BY_QUOTA, NO_CPU), *last;
	u64 figure;

	wanted.key.name = take_cgroup(&line);
	figure = figure_after(line, " ", starts_with(line, "throttled_usec") ? NS_PER_US : 1);
	if (figure == UNMEASURED)
		return false;
	if (starts_with(line, "nr_periods ")) {
		summary->log.periods = figure;
		return true;
	}
	if (starts_with(line, "nr_throttled ")) {
		wanted.count = figure;
		wanted.periods = summary->log.periods ?: UNMEASURED;
		summary->log.periods = 0;
		summary_add(summary, wanted);
		return true;
	}
	if (!summary->statements.len ||
	    (!starts_with(line, "throttled_usec ") && !starts_with(line, "throttled_time ")))
		return false;
	last = &summary->statements.items[summary->statements.len - 1];
	if (last->witness == WITNESS_CPU_STAT && last->key.name == wanted.key.name &&
	    last->total_ns == UNMEASURED)
		last->total_ns = figure;
	return true;
}

bool read_log_line(struct summary *summary, const char *line)
{
	array_for_each(known, log_lines) {
		if (contains(line, known->words)) {
			take_known_line(summary, line, known);
			return true;
		}
	}
	if (contains(line, "INFO: rcu") && contains(line, " stall"))
		return take_stall_heading(summary, line);
	return (summary->log.awaits_cpu && take_stalled_cpu(summary, line)) ||
	       take_blocked_tasks(summary, line) || take_task_dump(summary, line) ||
	       take_starved_thread(summary, line) || take_backtrace(summary, line) ||
	       take_cpu_stat(summary, line);
}
