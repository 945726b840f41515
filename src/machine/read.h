/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the readers share. A capture holds files, not directories, so a name in a listing must
 * have no effect on the machine unless a file is then read through it.
 */
#ifndef CORENOISE_MACHINE_READ_H
#define CORENOISE_MACHINE_READ_H

#include <corenoise/machine/tunables.h>

#define CGROUP_DIR "/sys/fs/cgroup"
/* In a table of counters, a line that stands for rows that a paste lacks. */
#define LEFT_OUT_ROWS "..."
#define USER_HZ_PATH DERIVED "/user_hz"
/* What sos ran: uptime, in seconds but to the minute; and ps, as lines of a thread's status. */
#define ROUGH_UPTIME_PATH DERIVED "/rough_uptime"
#define PS_PREFIX "ps_"
#define PS_POLICY PS_PREFIX "policy:"
#define PS_RT_PRIORITY PS_PREFIX "rt_priority:"
#define PS_CPU PS_PREFIX "cpu:"

struct path {
	char text[1024];
};

/* One that is too long comes out as a path that no root has. */
struct path make_path(const char *format, ...) __printf(1, 2);
#define PATH(...) make_path(__VA_ARGS__).text

/* Without the white space around it, in the pool; NULL if it is absent. */
const char *read_text(struct root *root, const char *path, struct pool *pool);
/* -1 if it is absent, negative or no number. */
int read_int(struct root *root, const char *path);
/* These give false, and the empty set, if the file is absent or malformed. */
bool read_cpu_list(struct root *root, const char *path, struct cpuset *cpus);
bool read_cpu_mask(struct root *root, const char *path, struct cpuset *cpus);
/* Old kernels have only the mask. */
bool read_cpus(struct root *root, const char *directory, const char *list, const char *mask,
	       struct cpuset *cpus);
/* Appends, in order, each N for which the directory has an entry PREFIXN. */
void list_numbered(struct root *root, const char *path, const char *prefix, int_vec *numbers);

/* N if the name is PREFIXN; else -1. */
int numbered(const char *name, const char *prefix);
/* What follows the key and its blanks, on the first line that starts with it; or NULL. */
const char *find_field(const char *text, const char *key);
/* The same as a number, or UNMEASURED. */
u64 field_number(const char *text, const char *key);
/* UNMEASURED if either is, or if the count fell. */
u64 count_between(u64 before, u64 after);
/* The unit of the times in /proc/stat and /proc/PID/stat. */
u64 user_tick_ns(struct root *root);

/* The start of the next line, or the end of the text. */
static inline const char *next_line(const char *line)
{
	line = strchrnul(line, '\n');
	return line + !!*line;
}

/* Whether a row of this label has no count for each CPU; whether it is a softirq. */
bool counter_is_global(const char *id);
bool counter_is_softirq(const char *id);
void counters_add_column(struct counters *table, int cpu);
bool path_may_be_setting(const char *path);
/* The strings must live as long as the machine. */
void add_setting(struct machine *machine, const char *path, const char *value);

/* machine_read()'s steps, in order. Counts run from "since", which is NULL for boot. */

/* Sets the tables and their basis, and returns the CPUs that they show. */
struct cpuset read_counter_tables(struct machine *machine, struct root *since, struct root *root);
void read_topology(struct machine *machine, struct root *root, const struct cpuset *counted);
void read_load(struct machine *machine, struct root *since, struct root *root);
void read_boot_line(struct machine *machine, struct root *root);
void read_threads(struct machine *machine, struct root *since, struct root *root);
void read_cgroups(struct machine *machine, struct root *since, struct root *root);
void read_cpusets(struct machine *machine, struct root *root);
void read_irqs(struct machine *machine, struct root *root);
void read_devices(struct machine *machine, struct root *root);
void judge_irqs(struct machine *machine);
void read_settings(struct machine *machine, struct root *root);

void sample_thread(struct root *root, const struct machine *machine, int tid);
void sample_cgroup(struct root *root, const struct cgroup *cgroup);

#endif
