// SPDX-License-Identifier: GPL-2.0-only
/*
 * sos copies little of /proc/PID and no /proc/uptime, but it runs ps and uptime. What those
 * printed is put as files, so that a capture holds it, and holds no command's arguments.
 */
#include <ctype.h>

#include <corenoise/base/table.h>

#include "machine/read.h"
#include "source.h"

#define PS_DIR "/sos_commands/process"
#define PS_LISTINGS "ps_@(-e*|axo_*)"
#define BLANKS " \t\r"
#define COMM_LEN 15
#define KTHREADD_PID 2
#define MOST_COLUMNS 32
#define WORDS_IN_STARTED 5 /* Mon Jan  4 09:30:00 2027 */
/* For a real-time task, ps -l prints this less its priority, and ps -o pri adds it to that. */
#define LONG_PRI_BASE 59
#define PRI_BASE 40

static const char *const uptime_paths[] = { "/sos_commands/host/uptime",
					    "/sos_commands/general/uptime", "/uptime" };

enum column {
	COLUMN_STATE,
	COLUMN_PID,
	COLUMN_PPID,
	COLUMN_LWP,
	COLUMN_CLASS,
	COLUMN_PRI,
	COLUMN_NICE,
	COLUMN_CPU,
	COLUMN_STARTED,
	COLUMN_TIME,
	/* Either is the rest of the line. */
	COLUMN_CMD,
	COLUMN_COMMAND,
	NR_COLUMNS
};

static const char *const headings[NR_COLUMNS] = {
	"S", "PID", "PPID", "LWP", "CLS", "PRI", "NI", "PSR", "STARTED", "TIME", "CMD", "COMMAND"
};

static const char *const classes[] = {
	[POLICY_UNKNOWN] = "?",	   [POLICY_OTHER] = "TS", [POLICY_FIFO] = "FF",
	[POLICY_RR] = "RR",	   [POLICY_BATCH] = "B",  [POLICY_IDLE] = "IDL",
	[POLICY_DEADLINE] = "DLN",
};

/* What all the listings say of one thread. An unknown number is -1. */
struct listed {
	int pid, tid, parent, cpu, rt_priority;
	char state;
	enum policy policy;
	bool has_class, has_comm; /* so the policy, and the name, are no guess */
	const char *name, *cgroups;
};

struct listings {
	struct table threads; /* by tid */
	struct pool pool;
};

bool path_is_command_output(const char *path)
{
	array_for_each(uptime, uptime_paths)
		if (ends_with(path, *uptime))
			return true;
	return contains(path, PS_DIR "/") && matches("*" PS_DIR "/" PS_LISTINGS, path);
}

/* "up 5 min,", "up  2:03,", "up 1 day, 5 min," or "up 3 days,  2:03,". 0 if it is none of them. */
static u64 minutes_up(const char *text)
{
	const char *up = strstr(text, " up ");
	u64 days = 0, number;
	char *at;

	if (!up)
		return 0;
	number = strtoull(up + strlen(" up "), &at, 10);
	if (starts_with(at, " day")) {
		days = number;
		number = strtoull(at + strcspn(at, ",") + contains(at, ","), &at, 10);
	}
	if (*at == ':')
		number = number * 60 + strtoull(at + 1, NULL, 10);
	else if (!starts_with(at, " min"))
		return 0;
	return days * 24 * 60 + number;
}

static void put_uptime(struct root *root)
{
	array_for_each(path, uptime_paths) {
		char *text __autofree = root_peek(root, *path);
		u64 minutes = text ? minutes_up(text) : 0;

		if (minutes) {
			root_put(root, ROUGH_UPTIME_PATH, label_printf("%llu\n", minutes * 60).text,
				 -1);
			return;
		}
	}
}

static char *take_word(char **at)
{
	char *word = *at + strspn(*at, BLANKS), *end = word + strcspn(word, BLANKS);

	*at = end + !!*end;
	*end = '\0';
	return word;
}

static int number_in(const char *cell)
{
	return numbered(cell, "");
}

/* Of "[kworker/0:1]", or of "/usr/bin/feed --key ...". */
static const char *name_in_command(struct pool *pool, char *command, bool kernel)
{
	const char *name = command + 1;

	if (*command == '[') {
		command[strcspn(command, kernel ? "]" : "]" BLANKS)] = '\0';
	} else {
		name = take_word(&command);
		name = strrchr(name, '/') ? strrchr(name, '/') + 1 : name + (*name == '-');
	}
	return pool_adopt(pool, xstrndup(name, kernel ? SIZE_MAX
						      : MIN(strcspn(name, ":"), (size_t)COMM_LEN)));
}

/* The name may hold blanks. ps joins the lines of /proc/PID/cgroup with commas or semicolons. */
static void take_comm_and_cgroups(struct listed *thread, char *rest, struct pool *pool)
{
	char *cgroups = strrchr(rest, ' ');

	if (!cgroups)
		return;
	*cgroups++ = '\0';
	for (char *at = cgroups; (at = strpbrk(at, ",;")); at++)
		if (isdigit((u8)at[1]) && at[1 + strspn(at + 1, "0123456789")] == ':')
			*at = '\n';
	thread->cgroups = isdigit((u8)*cgroups) ? pool_printf(pool, "%s\n", cgroups) : NULL;
	thread->name = pool_printf(pool, "%.*s", COMM_LEN, trim(rest));
	thread->has_comm = true;
}

static void take_policy(struct listed *thread, char *const *cells)
{
	int class = cells[COLUMN_CLASS]
			    ? name_index(cells[COLUMN_CLASS], classes, ARRAY_SIZE(classes))
			    : -1;
	s64 pri;

	if (!cells[COLUMN_PRI] || !parse_s64(cells[COLUMN_PRI], &pri) || pri < -INT16_MAX ||
	    pri > INT16_MAX)
		return;
	if (class > 0) {
		thread->policy = class;
		thread->rt_priority = pri - PRI_BASE;
		thread->has_class = true;
	} else if (cells[COLUMN_NICE] && !thread->has_class) {
		/* This listing does not tell FIFO from round robin, nor batch from normal. */
		thread->rt_priority = LONG_PRI_BASE - pri;
		thread->policy = thread->rt_priority > 99	  ? POLICY_DEADLINE
				 : thread->rt_priority > 0	  ? POLICY_FIFO
				 : streq(cells[COLUMN_NICE], "-") ? POLICY_IDLE
								  : POLICY_OTHER;
	}
}

static void take_row(struct listings *all, char *const *cells, bool lists_comm)
{
	int pid = number_in(cells[COLUMN_PID]);
	int tid = cells[COLUMN_LWP] ? number_in(cells[COLUMN_LWP]) : pid;
	char *command = cells[COLUMN_CMD] ?: cells[COLUMN_COMMAND];
	struct listed *thread;

	if (pid <= 0 || tid <= 0)
		return;
	thread = table_get(&all->threads, tid);
	if (!thread) {
		thread = pool_zalloc(&all->pool, sizeof(*thread));
		*thread = (struct listed){ pid, tid, .parent = -1, .cpu = -1 };
		table_put(&all->threads, tid, thread);
	}
	thread->parent = MAX(thread->parent, number_in(cells[COLUMN_PPID]));
	thread->cpu = MAX(thread->cpu, number_in(cells[COLUMN_CPU]));
	if (cells[COLUMN_STATE] && isalpha((u8)*cells[COLUMN_STATE]))
		thread->state = *cells[COLUMN_STATE];
	take_policy(thread, cells);
	if (command && lists_comm)
		take_comm_and_cgroups(thread, command, &all->pool);
	/* Were the columns out of step, an argument would be taken for the name. */
	else if (command && !thread->has_comm && cells[COLUMN_TIME] &&
		 matches("+([0-9-]):+([0-9:])", cells[COLUMN_TIME]))
		thread->name = name_in_command(
			&all->pool, command, pid == KTHREADD_PID || thread->parent == KTHREADD_PID);
}

static void split_row(char *line, const int_vec *columns, char **cells)
{
	vec_for_each(column, columns) {
		char *word = *column >= COLUMN_CMD ? trim(line) : take_word(&line);

		if (*column >= 0 && *word)
			cells[*column] = word;
		if (*column >= COLUMN_CMD)
			return;
		for (int i = 1; *column == COLUMN_STARTED && i < WORDS_IN_STARTED; i++)
			take_word(&line);
	}
}

/* Whatever comes before the headings is a warning of ps's. */
static void read_listing(struct listings *all, char *text, bool lists_comm)
{
	int_vec columns __autofree = { 0 };
	bool has_headings = false;

	for (char *line; (line = strsep(&text, "\n"));) {
		char *cells[NR_COLUMNS] = { 0 }, *word;

		if (has_headings) {
			split_row(line, &columns, cells);
			take_row(all, cells, lists_comm);
			continue;
		}
		for (columns.len = 0; *(word = take_word(&line)) && columns.len < MOST_COLUMNS;)
			*vec_push(&columns) = name_index(word, headings, NR_COLUMNS);
		has_headings = int_vec_has(&columns, COLUMN_PID);
	}
}

static bool has_file(struct root *root, const char *path)
{
	char *content __autofree = root_peek(root, path);

	return content;
}

/* The first line with a key counts. ps names only processes, and gives no affinity. */
static void put_thread(struct root *root, const struct listed *thread, const struct listed *leader)
{
	struct path process = make_path("/proc/%d", thread->pid);
	struct path task = make_path("%s/task/%d", process.text, thread->tid);
	char *copied __autofree = root_peek(root, PATH("%s/status", process.text));
	char *cgroups __autofree = root_peek(root, PATH("%s/cgroup", process.text));
	const char *name = find_field(copied, "Name:") ?: leader->name;
	bool is_copied = copied && thread->tid == thread->pid;
	struct strbuf status __autofree = { 0 };

	if (!name || has_file(root, PATH("%s/status", task.text)) ||
	    (is_copied && has_file(root, PATH("%s/stat", process.text))))
		return;
	if (thread->state)
		strbuf_printf(&status, "State:\t%c\n", thread->state);
	if (thread->policy)
		strbuf_printf(&status, PS_POLICY "\t%s\n" PS_RT_PRIORITY "\t%d\n",
			      policy_name(thread->policy == POLICY_FIFO && !thread->has_class &&
							  leader->policy == POLICY_RR
						  ? POLICY_RR
						  : thread->policy),
			      MAX(thread->rt_priority, 0));
	if (thread->cpu >= 0)
		strbuf_printf(&status, PS_CPU "\t%d\n", thread->cpu);
	if (is_copied)
		strbuf_puts(&status, copied);
	else
		strbuf_printf(&status, "Name:\t%.*s\nTgid:\t%d\nPPid:\t%d\n",
			      (int)strcspn(name, "\n"), name, thread->pid, MAX(thread->parent, 0));
	root_put(root, PATH("%s/status", task.text), status.text, -1);
	if (cgroups || leader->cgroups)
		root_put(root, PATH("%s/cgroup", task.text), cgroups ?: leader->cgroups, -1);
}

static void put_threads(struct root *root)
{
	struct listings all = { 0 };
	string_vec names __autofree = { 0 };

	root_list(root, PS_DIR, &names);
	vec_for_each_ptr(name, &names) {
		char *text __autofree = matches(PS_LISTINGS, name)
						? root_peek(root, PATH(PS_DIR "/%s", name))
						: NULL;

		if (text)
			read_listing(&all, text, ends_with(name, "_comm_cgroup"));
	}
	table_for_each(slot, &all.threads) {
		const struct listed *thread = slot->value;

		put_thread(root, thread, table_get(&all.threads, thread->pid) ?: thread);
	}
	table_free(&all.threads);
	pool_free(&all.pool);
}

void put_command_output(struct root *root)
{
	put_uptime(root);
	put_threads(root);
}
