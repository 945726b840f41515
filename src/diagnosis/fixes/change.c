// SPDX-License-Identifier: GPL-2.0-only
/* A fix's changes as POSIX shell. A plan has its own, in output/plan/, which checks each. */
#include <ctype.h>

#include "diagnosis/finding.h"

#define SHORTEST_SEQ 5

const char *shell_word(struct report *report, const char *text)
{
	struct strbuf word = { 0 };

	strbuf_add_shell_word(&word, text);
	return pool_take(&report->pool, &word);
}

/* The glob is a constant of ours, so double quotes are enough for it. */
static void add_cpu_loop(struct strbuf *out, const struct fix_change *change, const char *word)
{
	const char *glob = change->target ?: "*", *star = strchr(glob, '*');

	strbuf_puts(out, "for cpu in");
	for_each_cpu(cpu, change->cpus) {
		int last = cpu;

		while (cpuset_has(change->cpus, last + 1))
			last++;
		if (last - cpu + 1 < SHORTEST_SEQ) {
			strbuf_printf(out, " %d", cpu);
		} else {
			strbuf_printf(out, " $(seq %d %d)", cpu, last);
			cpu = last;
		}
	}
	strbuf_printf(out, "; do echo %s > \"%.*s$cpu%s\"; done", word, (int)(star - glob), glob,
		      star + 1);
}

static void add_command(struct report *report, struct strbuf *out, const struct fix_change *change,
			const char *value)
{
	const char *word = shell_word(report, value ?: ""),
		   *target = shell_word(report, change->target ?: "");

	switch (change->kind) {
	case SET_FILE:
	case SET_MASK:
		strbuf_printf(out, "echo %s > %s", word, target);
		break;
	case SET_CPU_FILES:
		add_cpu_loop(out, change, word);
		break;
	case SET_IRQ_AFFINITY:
		strbuf_printf(out, "echo %s > /proc/irq/%d/smp_affinity_list", word, change->id);
		break;
	case SET_THREAD_AFFINITY:
		strbuf_printf(out, "taskset -pc %s %d", word, change->id);
		break;
	case SET_PROCESS_AFFINITY:
		strbuf_printf(out, "taskset -apc %s %d", word, change->id);
		break;
	case SET_UNIT_CPUS:
		strbuf_printf(out, "systemctl set-property --runtime %s AllowedCPUs=%s", target,
			      word);
		break;
	case SET_THREAD_POLICY:
		strbuf_printf(out, "chrt -%c -p %s %d", *word, word + strlen("f:"), change->id);
		break;
	case SET_PROCESS_STATE:
		strbuf_printf(out, "kill -%s %d", word, change->id);
		break;
	case SET_SERVICE:
		strbuf_printf(out, "systemctl %s %s", word, target);
		break;
	case SET_IRQBALANCE_BAN:
		/* The last assignment counts, so the owner's stays where it is. */
		strbuf_printf(out,
			      value == change->value
				      ? "printf '\\nIRQBALANCE_BANNED_CPUS=%s\\n' >> %s"
				      : "sed -i '/^IRQBALANCE_BANNED_CPUS=%s$/d' %s",
			      change->value, target);
		strbuf_puts(out, " && systemctl try-restart irqbalance");
		break;
	case SET_NIC_RX_CHANNELS:
		strbuf_printf(out, "ethtool -L %s rx %s", target, word);
		break;
	case SET_NIC_CHANNELS:
		strbuf_printf(out, "ethtool -L %s combined %s", target, word);
		break;
	case SET_SWAP:
		if (isdigit((u8)*word))
			strbuf_printf(out, "swapon -p %s %s", word, target);
		else
			strbuf_printf(out, "swap%s %s", word, target);
		break;
	case SET_BOOT_PARAMETER:
	case NR_FIX_KINDS:
		break;
	}
}

/* NULL for an undo, unless every old value is known. */
static const char *join_commands(struct report *report, const struct fix *fix, bool undo)
{
	const char *separator = fix->join == JOIN_ORDERED ? " && " : "; ";
	bool backwards = undo && fix->join == JOIN_ORDERED;
	size_t count = fix->changes.len;
	struct strbuf out = { 0 };

	vec_for_each(change, &fix->changes)
		if (undo && !change->old)
			return NULL;
	for (size_t i = 0; i < count; i++) {
		const struct fix_change *change =
			&fix->changes.items[backwards ? count - 1 - i : i];

		strbuf_separate(&out, separator);
		add_command(report, &out, change, undo ? change->old : change->value);
	}
	return pool_take(&report->pool, &out);
}

static const char *irq_loop(struct report *report, const struct fix *fix)
{
	struct strbuf out = { 0 };

	strbuf_puts(&out, "for irq in");
	vec_for_each(change, &fix->changes)
		strbuf_printf(&out, " %d", change->id);
	strbuf_printf(&out, "; do echo %s > /proc/irq/$irq/smp_affinity_list; done",
		      shell_word(report, fix->changes.items->value));
	return pool_take(&report->pool, &out);
}

void render_fix(struct report *report, struct fix *fix)
{
	if (!fix->changes.len || fix->reboot)
		return;
	fix->command = fix->join == JOIN_IRQS && fix->changes.len > 1
			       ? irq_loop(report, fix)
			       : join_commands(report, fix, false);
	fix->undo = join_commands(report, fix, true);
}
