// SPDX-License-Identifier: GPL-2.0-only
/* Where threads may run, and what limits them. */
#include "audit.h"

#define MOST_NAMED 4

static int pinned_cpu(const struct finding_ctx *ctx, const struct thread *thread)
{
	return is_user_thread(ctx, thread) && cpuset_count(&thread->affinity) == 1
		       ? cpuset_first(&thread->affinity)
		       : NO_CPU;
}

static bool lives_on_protected(const struct finding_ctx *ctx, const struct thread *thread)
{
	return is_user_thread(ctx, thread) && !cpuset_empty(&thread->affinity) &&
	       cpuset_subset(&thread->affinity, &ctx->protect) && !cpuset_empty(&ctx->housekeeping);
}

static bool is_named_victim(const struct finding_ctx *ctx, const struct thread *thread)
{
	return ctx->evidence->focus.victims_named &&
	       focus_victim(&ctx->evidence->focus, thread->tid);
}

static int program_of(const struct finding_ctx *ctx, const struct thread *thread)
{
	return focus_program_of(&ctx->evidence->focus, who_of(thread));
}

static void step_thread(struct finding_ctx *ctx, const struct thread *thread)
{
	if (ctx->finding->chain.len < MOST_NAMED)
		step(ctx, "%s may run on %s", format_thread(thread).text,
		     format_cpus(&thread->affinity).text);
}

static void report_unpinned(struct finding_ctx *ctx, const struct thread *thread, const char *why)
{
	audit_found(ctx, NULL, thread->comm, "%s may run on %s%s", format_thread(thread).text,
		    format_cpus(&thread->affinity).text, why);
	ctx->finding->victim = who_of(thread);
	add_fix(ctx, "give each busy thread one CPU of its own: `taskset -pc CPU TID`");
}

/* A program may well leave its helpers unpinned, so one pinned thread clears it. */
static bool has_pinned_thread(const struct finding_ctx *ctx, int program)
{
	vec_for_each(thread, &ctx->machine->threads)
		if (pinned_cpu(ctx, thread) != NO_CPU && program_of(ctx, thread) == program)
			return true;
	return false;
}

static bool runs_beside_another(const struct finding_ctx *ctx, const struct thread *thread)
{
	vec_for_each(other, &ctx->machine->threads)
		if (other != thread && other->state == 'R' && other->last_cpu == thread->last_cpu &&
		    other->last_cpu != NO_CPU && is_user_thread(ctx, other))
			return true;
	return false;
}

void check_pinned(struct finding_ctx *ctx)
{
	string_vec reported __autofree = { 0 };
	int judged = 0;

	vec_for_each(thread, &ctx->machine->threads) {
		if (!is_user_thread(ctx, thread) || cpuset_count(&thread->affinity) < 2 ||
		    string_vec_has(&reported, thread->comm))
			continue;
		if (thread->state == 'R' &&
		    cpuset_subset(&thread->affinity, &ctx->machine->unbalanced)) {
			report_unpinned(
				ctx, thread,
				", but nothing spreads threads over isolated CPUs: they stay where they start");
			ctx->finding->severity =
				runs_beside_another(ctx, thread) ? SEVERITY_WARNING : SEVERITY_INFO;
		} else if (program_of(ctx, thread) != judged &&
			   (is_named_victim(ctx, thread) ||
			    (thread->state == 'R' && policy_is_realtime(thread->policy)))) {
			judged = program_of(ctx, thread);
			if (has_pinned_thread(ctx, judged))
				continue;
			report_unpinned(ctx, thread,
					", so it is not pinned and can be moved at any time");
		} else {
			continue;
		}
		*vec_push(&reported) = thread->comm;
	}
}

typedef VEC(const struct thread *) pinned_vec;

static void check_shared_core(struct finding_ctx *ctx, int cpu, const pinned_vec *pinned)
{
	struct cpuset cpus = cpuset_of(cpu);
	int last_running = 0, running = 0, first = program_of(ctx, pinned->items[0]);
	bool several_programs = false, programs_compete = false;

	vec_for_each_ptr(thread, pinned) {
		several_programs |= program_of(ctx, thread) != first;
		if (thread->state != 'R')
			continue;
		programs_compete |= running++ && program_of(ctx, thread) != last_running;
		last_running = program_of(ctx, thread);
	}
	if (!several_programs && running < 2)
		return;
	audit_found(ctx, &cpus, NULL, "%zu threads are pinned to this one CPU%s", pinned->len,
		    running > 1 ? label_printf(", and %d want it at once", running).text
				: ", from different programs");
	ctx->finding->severity = programs_compete ? SEVERITY_WARNING : SEVERITY_INFO;
	vec_for_each_ptr(thread, pinned)
		step_thread(ctx, thread);
	add_fix(ctx, "leave one there, and move the others with `taskset -pc LIST TID`");
}

void check_shared_cores(struct finding_ctx *ctx)
{
	pinned_vec *pinned __autofree = xcalloc(MAX_CPUS, sizeof(*pinned));

	vec_for_each(thread, &ctx->machine->threads)
		if (cpuset_has(&ctx->protect, pinned_cpu(ctx, thread)))
			*vec_push(&pinned[cpuset_first(&thread->affinity)]) = thread;
	for_each_cpu(cpu, &ctx->protect) {
		if (pinned[cpu].len > 1)
			check_shared_core(ctx, cpu, &pinned[cpu]);
		vec_free(&pinned[cpu]);
	}
}

/* Where isolation rests on affinity alone, every thread that was missed is a hole in it. */
void check_foreign_threads(struct finding_ctx *ctx)
{
	struct cpuset open = protected_outside(ctx, &ctx->machine->unbalanced);
	size_t count = 0;

	if (!systemd_keeps_off(ctx))
		return;
	vec_for_each(thread, &ctx->machine->threads) {
		if (thread->bound || !cpuset_intersects(&thread->affinity, &open) ||
		    cpuset_subset(&thread->affinity, &ctx->protect) ||
		    thread->pid == ctx->evidence->own_pid)
			continue;
		if (!count++)
			open_finding(ctx, &open, NULL)->setting = true;
		step_thread(ctx, thread);
	}
	if (!count)
		return;
	summarise(ctx, "systemd keeps its services away, but %s other thread%s may still run there",
		  format_count(count).text, count > 1 ? "s" : "");
	add_fix(ctx, "move each with `taskset -pc %s TID`",
		report_cpu_list(ctx->report, &ctx->housekeeping));
}

static bool matters(const struct finding_ctx *ctx, const struct thread *thread)
{
	return lives_on_protected(ctx, thread) || is_named_victim(ctx, thread);
}

static void report_quota(struct finding_ctx *ctx, const struct thread *thread)
{
	const struct cgroup *cgroup = thread->quota;
	struct cpuset cpus = protected_in(ctx, &thread->affinity);

	audit_found(
		ctx, &cpus, thread->comm,
		"%s has a CPU quota, which keeps the tick running and stops the task once it is spent",
		format_thread(thread).text);
	ctx->finding->victim = who_of(thread);
	step_at(ctx, cgroup->quota_path, cgroup->quota, "the quota");
	add_fix(ctx, "lift it");
	change_quota(ctx, cgroup)->risk =
		"everything in that cgroup may then use its CPUs without limit";
}

void check_quotas(struct finding_ctx *ctx)
{
	vec_for_each(cgroup, &ctx->machine->cgroups) {
		vec_for_each(thread, &ctx->machine->threads) {
			/* A quota does not hold a real-time thread. */
			if (thread->quota == cgroup && !policy_is_realtime(thread->policy) &&
			    matters(ctx, thread)) {
				report_quota(ctx, thread);
				break;
			}
		}
	}
}

/* One by one, since swapon -a knows only those in fstab, which zram is not. */
static void fix_swap(struct finding_ctx *ctx)
{
	char *table __autofree = xstrdup(machine_setting(ctx->machine, "/proc/swaps"));
	char *rest = strchr(table, '\n') + 1;

	add_fix(ctx, "turn swap off")->risk = "the machine may run out of memory";
	/* The kernel escapes a space in a name. */
	if (strchr(table, '\\'))
		return;
	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *device = strsep(&line, " \t"),
			   *last = line ? strrchr(line, '\t') : NULL;
		u64 priority;

		/* The kernel hands out the negative priorities itself. */
		if (*device == '/')
			change(ctx, SET_SWAP, text_of(ctx, "%s", device), "off",
			       last && parse_u64(last + 1, &priority)
				       ? text_of(ctx, "%llu", priority)
				       : "on");
	}
}

void check_swap(struct finding_ctx *ctx)
{
	/* The first line is a heading. */
	if (!contains(machine_setting(ctx->machine, "/proc/swaps"), "\n"))
		return;
	vec_for_each(thread, &ctx->machine->threads) {
		if (thread->locked_kb || !matters(ctx, thread))
			continue;
		audit_found(
			ctx, NULL, NULL,
			"Swap is on and %s has locked no memory, so a page may have to come from disk",
			format_thread(thread).text);
		ctx->finding->victim = who_of(thread);
		add_fix(ctx, "have the application call mlockall(MCL_CURRENT | MCL_FUTURE)");
		fix_swap(ctx);
		return;
	}
}
