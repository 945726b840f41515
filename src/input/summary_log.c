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
		summary->is_over_limit |= summary->statements.len > MAX_STATEMENTS;
		*vec_push(&summary->statements) = wanted;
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
		return summary->log.awaits_cpu = true;
	return (summary->log.awaits_cpu && take_stalled_cpu(summary, line)) ||
	       take_starved_thread(summary, line) || take_backtrace(summary, line) ||
	       take_cpu_stat(summary, line);
}
