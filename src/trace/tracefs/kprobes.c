// SPDX-License-Identifier: GPL-2.0-only
/*
 * Kprobe events, for what no tracepoint shows. They are global, so every run defines the same ones,
 * and tries to remove them: the kernel refuses while one is used. Only x86 gets them, as arm64 sets
 * one under stop_machine().
 */
#include <errno.h>
#include <sys/sysinfo.h>
#include <tracefs.h>

#include "private.h"
#include "trace/tracepoints.h"

/* An argument may be an array of so many. */
#define MOST_MASK_WORDS 64

/* x86 has ipi_send_cpu only from Linux 6.4. */
static bool lacks_senders(struct tracing *tracing)
{
	return !has_event(tracing->top, "ipi", "ipi_send_cpu");
}

static bool wants_irq_movers(struct tracing *tracing)
{
	return tracing->arming.irq_movers;
}

/*
 * The arguments go by register, as $arg1 needs Linux 4.20. Of two rows with one name, the second is
 * for kernels that lack the function of the first.
 */
static const struct kprobe {
	const char *name, *function;
	bool (*is_needed)(struct tracing *tracing);
	const char *arguments, *mask; /* the register that points to a cpumask */
} kprobes[] = {
	{ "call_ipi", "native_send_call_func_single_ipi", lacks_senders, "cpu=%di:s32", NULL },
	{ "call_ipi_mask", "native_send_call_func_ipi", lacks_senders, "", "di" },
	{ "call_single", "smp_call_function_single", lacks_senders, "func=%si:u64", NULL },
	{ "call_many_cond", "smp_call_function_many_cond", lacks_senders, "func=%si:u64", NULL },
	{ "call_many", "smp_call_function_many", lacks_senders, "func=%si:u64", NULL },
	{ "irq_affinity", "irq_set_affinity", wants_irq_movers, "irq=%di:s32", "si" },
	{ "irq_affinity", "__irq_set_affinity", wants_irq_movers, "irq=%di:s32", "si" },
};

static struct tracefs_change kprobe_change(struct tracing *tracing, const char *line)
{
	return (struct tracefs_change){
		CHANGE_WRITE, tracing->top,    "kprobe_events", top_path(tracing, "kprobe_events"),
		line,	      .may_fail = true
	};
}

static struct tracefs_change removal(struct tracing *tracing, const struct kprobe *kprobe)
{
	return kprobe_change(tracing,
			     pool_printf(&tracing->pool, "-:" KPROBE_SYSTEM "/%s", kprobe->name));
}

/* A filter cannot look into an array, so each word of a mask is a field as well. */
static struct tracefs_change definition(struct tracing *tracing, const struct kprobe *kprobe)
{
	int words = kprobe->mask ? MIN((get_nprocs_conf() + 63) / 64, MOST_MASK_WORDS) : 0;
	struct strbuf line = { 0 };

	strbuf_printf(&line, "p:" KPROBE_SYSTEM "/%s %s", kprobe->name, kprobe->function);
	if (*kprobe->arguments)
		strbuf_printf(&line, " %s", kprobe->arguments);
	if (words)
		strbuf_printf(&line, " cpumask=+0(%%%s):u64[%d]", kprobe->mask, words);
	for (int word = 0; word < words; word++)
		strbuf_printf(&line, " word%d=+%d(%%%s):u64", word, word * 8, kprobe->mask);
	return kprobe_change(tracing, pool_take(&tracing->pool, &line));
}

/* Returns 0, or why the kernel refused. */
static int define(struct tracing *tracing, const struct kprobe *kprobe)
{
	if (!tracefs_file_exists(tracing->top, "kprobe_events"))
		return ENOENT;
	change_later(removal(tracing, kprobe));
	if (!has_event(tracing->top, KPROBE_SYSTEM, kprobe->name) &&
	    change_make(tracing, definition(tracing, kprobe)))
		return errno;
	*vec_push(&tracing->kprobes) = kprobe->name;
	return 0;
}

/* Before the instance is made, so that it goes before they do. */
void kprobes_define(struct tracing *tracing)
{
	if (!IS_X86 ||
	    (tracing_is_armed(tracing) && !tracing->arming.lasting && !tracing->arming.osnoise))
		return;
	array_for_each(kprobe, kprobes) {
		int error;

		if (!kprobe->is_needed(tracing) || string_vec_has(&tracing->kprobes, kprobe->name))
			continue;
		error = define(tracing, kprobe);
		/* Every kernel has the first one's function, so the others would fail too. */
		if (error && kprobe == kprobes) {
			tracing->kprobe_error = error;
			return;
		}
	}
}

void kprobes_sweep(struct tracing *tracing)
{
	array_for_each(kprobe, kprobes)
		if (has_event(tracing->top, KPROBE_SYSTEM, kprobe->name))
			change_make(tracing, removal(tracing, kprobe));
}
