// SPDX-License-Identifier: GPL-2.0-only
/*
 * The osnoise tracer. Its settings are global, have no lock, and outlive their user, so each
 * old value also goes into a journal, from which the next run restores it if we are killed.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include <tracefs.h>

#include "private.h"

#define JOURNAL "/run/corenoise.osnoise"
#define CPUS "osnoise/cpus"
/* Older kernels refuse a write of 256 bytes to it, and a newline may follow the list. */
#define LONGEST_CPU_LIST 254
#define OPTIONS "osnoise/options"
#define SLOW_CLOCK_NS 80
#define SLOW_THRESHOLD_US 10

static struct tracefs_change setting(struct tracing *tracing, const char *file, const char *value)
{
	/* An empty list of CPUs is written as white space. */
	return (struct tracefs_change){ .instance = tracing->top,
					.name = file,
					.path = top_path(tracing, file),
					.value = *value ? value : " ",
					.shared = true };
}

static int replace(struct tracing *tracing, int journal, const char *file, const char *old,
		   const char *value, struct error *err)
{
	if (!old || streq(old, value))
		return 0;
	if (!tracing->script && dprintf(journal, "%s %s\n", file, old) < 0)
		return fail_to_measure(err, JOURNAL ": %s", strerror(errno));
	change_later(setting(tracing, file, old));
	return change_or_fail(tracing, setting(tracing, file, value), err);
}

static int set(struct tracing *tracing, int journal, const char *file, const char *value,
	       struct error *err)
{
	return replace(tracing, journal, file, read_file(tracing, tracing->top, file), value, err);
}

static const char *short_cpu_list(struct tracing *tracing, const char *list)
{
	struct strbuf shorter = { 0 };
	struct cpuset cpus;

	if (!list || strlen(list) <= LONGEST_CPU_LIST ||
	    cpuset_parse_list(&cpus, list, NO_CPU, NULL))
		return list;
	strbuf_add_strided_cpu_list(&shorter, &cpus);
	return pool_take(&tracing->pool, &shorter);
}

static int set_cpus(struct tracing *tracing, int journal, struct error *err)
{
	const char *old = short_cpu_list(tracing, read_file(tracing, tracing->top, CPUS));
	const char *list =
		short_cpu_list(tracing, pool_cpu_list(&tracing->pool, &tracing->arming.watched));

	if (!replace(tracing, journal, CPUS, old, list, err))
		return 0;
	if (strlen(list) <= LONGEST_CPU_LIST)
		return -1;
	return fail_to_measure(err, "this kernel's osnoise tracer refuses so long a list of CPUs; "
				    "watch fewer at once, or use --engine trace");
}

static int set_option(struct tracing *tracing, int journal, const char *name, bool on,
		      struct error *err)
{
	const char *options = read_file(tracing, tracing->top, OPTIONS);
	const char *off = pool_printf(&tracing->pool, "NO_%s", name);

	if (!contains(options, name))
		return 0;
	return replace(tracing, journal, OPTIONS, contains(options, off) ? off : name,
		       on ? name : off, err);
}

/* Where the clock is slow to read, as an HPET is, each turn of the loop would count as a gap. */
static const char *threshold_us(struct tracing *tracing)
{
	u64 quickest = UNMEASURED;

	for (int i = 0; i < 100; i++) {
		u64 before = clock_ns(CLOCK_MONOTONIC);

		quickest = MIN(quickest, clock_ns(CLOCK_MONOTONIC) - before);
	}
	if (quickest < SLOW_CLOCK_NS)
		return "1";
	return pool_printf(&tracing->pool, "%llu", SLOW_THRESHOLD_US + 10 * quickest / NS_PER_US);
}

/* The runtime may at no point exceed the period, on the way there or back. */
static int set_workload(struct tracing *tracing, int journal, struct error *err)
{
	const char *period = read_file(tracing, tracing->top, "osnoise/period_us");
	const char *ours = pool_printf(&tracing->pool, "%d", OSNOISE_PERIOD_US);
	bool shrinks = period && strtoull(period, NULL, 10) > OSNOISE_PERIOD_US;
	const char *files[] = { "osnoise/period_us", "osnoise/runtime_us" };

	return set(tracing, journal, files[shrinks], ours, err) ||
	       set(tracing, journal, files[!shrinks], ours, err) ||
	       set(tracing, journal, "tracing_thresh", threshold_us(tracing), err) ||
	       set_option(tracing, journal, "OSNOISE_PREEMPT_DISABLE", false, err) ||
	       set_option(tracing, journal, "OSNOISE_IRQ_DISABLE", false, err);
}

static int open_journal(struct tracing *tracing, int *journal, struct error *err)
{
	if (tracing->script) {
		strbuf_puts(tracing->script, "# the old values are noted in " JOURNAL "\n");
	} else {
		*journal = open(JOURNAL, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (*journal < 0 && errno == EEXIST)
			return fail_to_measure(err,
					       "another corenoise is using the osnoise tracer");
		if (*journal < 0)
			return fail_to_measure(err,
					       "cannot save osnoise's settings in " JOURNAL ": %s",
					       strerror(errno));
		flock(*journal, LOCK_EX);
		change_later((struct tracefs_change){ CHANGE_CLOSE, .fd = *journal });
	}
	change_later((struct tracefs_change){ CHANGE_UNLINK, .path = JOURNAL, .shared = true });
	return 0;
}

static int check_usable(struct tracing *tracing, struct error *err)
{
	const char *user = osnoise_other_user(tracing);

	if (!tracefs_file_exists(tracing->top, CPUS))
		return fail_to_measure(err,
				       "this kernel has no osnoise tracer; use --engine trace, "
				       "or on an empty core, corenoise probe --engine spin");
	if (tracing->arming.osnoise == OSNOISE_PASSIVE &&
	    !contains(read_file(tracing, tracing->top, OPTIONS), "OSNOISE_WORKLOAD"))
		return fail_to_measure(err,
				       "this kernel's osnoise tracer always occupies the core; "
				       "use --engine trace, or on an empty core, corenoise probe");
	if (user)
		return fail_to_measure(
			err,
			"the osnoise tracer is in use in %s, perhaps by rtla, and its "
			"settings are global; wait for that to finish",
			user);
	return 0;
}

int osnoise_configure(struct tracing *tracing, struct error *err)
{
	bool workload = tracing->arming.osnoise == OSNOISE_WORKLOAD;
	int journal = -1;

	if (check_usable(tracing, err) || open_journal(tracing, &journal, err) ||
	    set_option(tracing, journal, "PANIC_ON_STOP", false, err) ||
	    set(tracing, journal, "osnoise/stop_tracing_us", "0", err) ||
	    set(tracing, journal, "osnoise/stop_tracing_total_us", "0", err) ||
	    set_cpus(tracing, journal, err) ||
	    set_option(tracing, journal, "OSNOISE_WORKLOAD", workload, err) ||
	    (workload && set_workload(tracing, journal, err)))
		return -1;
	return 0;
}

int osnoise_start(struct tracing *tracing, struct error *err)
{
	instance_write_later(tracing, "current_tracer", "nop");
	return instance_write(tracing, "current_tracer", "osnoise", err);
}

static bool is_setting(const char *file)
{
	return streq(file, "tracing_thresh") ||
	       (starts_with(file, "osnoise/") && !contains(file, ".."));
}

static int replay_backwards(struct tracing *tracing, FILE *journal, struct error *err)
{
	VEC(struct tracefs_change) changes __autofree = { 0 };
	char line[512];
	int failed = 0;

	while (fgets(line, sizeof(line), journal)) {
		char *value = line, *file = strsep(&value, " ");

		if (value && ends_with(value, "\n") && is_setting(file))
			*vec_push(&changes) = setting(tracing, pool_strdup(&tracing->pool, file),
						      pool_strdup(&tracing->pool, trim(value)));
	}
	while (changes.len)
		failed |= change_or_fail(tracing, changes.items[--changes.len], err);
	return failed;
}

int osnoise_recover(struct tracing *tracing, struct error *err)
{
	FILE *journal = fopen(JOURNAL, "re");
	int failed = 0;

	if (!journal)
		return 0;
	if (!flock(fileno(journal), LOCK_EX | LOCK_NB) && !osnoise_other_user(tracing)) {
		failed = replay_backwards(tracing, journal, err);
		failed |= change_or_fail(
			tracing, (struct tracefs_change){ CHANGE_UNLINK, .path = JOURNAL }, err);
		if (!failed)
			add_note(tracing,
				 "Restored the osnoise settings that an earlier run left.");
	}
	fclose(journal);
	return failed;
}
