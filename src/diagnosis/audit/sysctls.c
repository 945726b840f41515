// SPDX-License-Identifier: GPL-2.0-only
/* The rows of the table of tunables, and the sysctls that need more than a row. */
#include "audit.h"

#define HUGE_TCP_BUFFER (64 << 20)

void change_to_housekeeping(struct finding_ctx *ctx, const char *path, const struct cpuset *cpus,
			    const char *old)
{
	struct cpuset kept = cpuset_intersection(cpus, &ctx->housekeeping);

	change_mask(ctx, path, cpuset_empty(&kept) ? &ctx->housekeeping : &kept, old);
}

static void check_mask(struct finding_ctx *ctx, const struct tunable *tunable, const char *mask)
{
	struct cpuset allowed, cpus;

	if (cpuset_empty(&ctx->housekeeping) || cpuset_parse_mask(&allowed, mask, NULL) ||
	    !cpuset_intersects(&allowed, &ctx->protect))
		return;
	cpus = protected_in(ctx, &allowed);
	audit_found(ctx, &cpus, NULL, "%s", tunable->summary);
	step_at(ctx, tunable->path, mask, "now");
	add_fix(ctx, "use the housekeeping CPUs");
	change_to_housekeeping(ctx, tunable->path, &allowed, mask);
}

void check_tunable(struct finding_ctx *ctx, const struct tunable *tunable)
{
	const char *value = setting_value(ctx, tunable->path);

	if (!value || (tunable->applies && !tunable->applies(ctx->machine, &ctx->protect)))
		return;
	if (tunable->content == CONTENT_CPU_MASK) {
		check_mask(ctx, tunable, value);
	} else if (matches(tunable->bad, value)) {
		audit_found(ctx, NULL, NULL, "%s", tunable->summary);
		step_at(ctx, tunable->path, value, "now");
		fix_tunable(ctx, tunable->path, tunable->fix);
		if (tunable->note)
			remark(ctx, "%s", tunable->note);
	}
}

void check_lockup_watchdog(struct finding_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	const char *old = machine_setting(machine, WATCHDOG_CPUS);
	struct cpuset watched = watchdog_cpus(machine), cpus = protected_in(ctx, &watched);

	if (!streq(machine_setting(machine, LOCKUP_WATCHDOG), "1") || !old || cpuset_empty(&cpus))
		return;
	if (streq(machine_setting(machine, SOFT_WATCHDOG), "0") &&
	    !streq(machine_setting(machine, NMI_WATCHDOG), "1"))
		return;
	audit_found(ctx, &cpus, NULL, "The lockup detector's timer fires there every few seconds");
	step_at(ctx, WATCHDOG_CPUS, old, "now");
	fix_lockup_watchdog(ctx);
}

void check_console(struct finding_ctx *ctx)
{
	const char *consoles = machine_setting(ctx->machine, CONSOLES);
	const char *good = tunable_find(PRINTK_LEVELS)->good;
	long level = strtol(machine_setting(ctx->machine, PRINTK_LEVELS) ?: "", NULL, 10);

	if (level <= strtol(good, NULL, 10) || !contains(consoles, "tty"))
		return;
	audit_found(
		ctx, NULL, NULL,
		"Routine kernel messages go to the console (%s), which can stall a CPU for milliseconds",
		consoles);
	step_at(ctx, PRINTK_LEVELS, text_of(ctx, "%ld", level), "console log level");
	add_fix(ctx, "print only errors; dmesg keeps the rest");
	change_file(ctx, PRINTK_LEVELS, good, text_of(ctx, "%ld", level));
}

void check_tcp_buffer(struct finding_ctx *ctx)
{
	const char *sizes = machine_setting(ctx->machine, TCP_RMEM);
	const char *last = sizes ? strrchr(sizes, '\t') : NULL;
	u64 most;

	if (!last || !parse_u64(last + 1, &most) || most <= HUGE_TCP_BUFFER)
		return;
	audit_found(
		ctx, NULL, NULL,
		"A TCP socket may buffer %llu MiB, and compacting that holds a softirq for milliseconds",
		most >> 20);
	step_at(ctx, TCP_RMEM, last + 1, "largest receive buffer");
	add_fix(ctx, "lower the last number of net.ipv4.tcp_rmem")->risk =
		"transfers over long distances get slower";
}
