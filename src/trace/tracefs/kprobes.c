// SPDX-License-Identifier: GPL-2.0-only
/*
 * Kprobe events in place of ipi_send_cpu, which x86 has only from Linux 6.4. They are global, so
 * every run defines the same ones, and tries to remove them: the kernel refuses while one is used.
 */
#include <errno.h>
#include <sys/sysinfo.h>
#include <tracefs.h>

#include "private.h"
#include "trace/tracepoints.h"

/* An argument may be an array of so many. */
#define MOST_MASK_WORDS 64

/* The arguments go by register, as $arg1 needs Linux 4.20. */
static const struct kprobe {
	const char *name, *function, *arguments; /* NULL for a mask */
} kprobes[] = {
	{ "call_ipi", "native_send_call_func_single_ipi", "cpu=%di:s32" },
	{ "call_ipi_mask", "native_send_call_func_ipi", NULL },
	{ "call_single", "smp_call_function_single", "func=%si:u64" },
	{ "call_many_cond", "smp_call_function_many_cond", "func=%si:u64" },
	{ "call_many", "smp_call_function_many", "func=%si:u64" }, /* all there was before 5.6 */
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

/* A filter cannot look into an array, so each word of the mask is a field as well. */
static const char *mask_arguments(struct tracing *tracing)
{
	int words = MIN((get_nprocs_conf() + 63) / 64, MOST_MASK_WORDS);
	struct strbuf text = { 0 };

	strbuf_printf(&text, "cpumask=+0(%%di):u64[%d]", words);
	for (int word = 0; word < words; word++)
		strbuf_printf(&text, " word%d=+%d(%%di):u64", word, word * 8);
	return pool_take(&tracing->pool, &text);
}

/* Before the instance is made, so that it goes before they do. */
void kprobes_define(struct tracing *tracing)
{
	if (!IS_X86 || has_event(tracing->top, "ipi", "ipi_send_cpu") ||
	    (tracing_is_armed(tracing) && !tracing->arming.lasting && !tracing->arming.osnoise))
		return;
	if (!tracefs_file_exists(tracing->top, "kprobe_events")) {
		tracing->kprobe_error = ENOENT;
		return;
	}
	array_for_each(kprobe, kprobes) {
		const char *line =
			pool_printf(&tracing->pool, "p:" KPROBE_SYSTEM "/%s %s %s", kprobe->name,
				    kprobe->function, kprobe->arguments ?: mask_arguments(tracing));

		change_later(removal(tracing, kprobe));
		if (!has_event(tracing->top, KPROBE_SYSTEM, kprobe->name) &&
		    change_make(tracing, kprobe_change(tracing, line)) && kprobe == kprobes) {
			tracing->kprobe_error = errno;
			return;
		}
	}
	tracing->has_kprobes = true;
}

void kprobes_sweep(struct tracing *tracing)
{
	array_for_each(kprobe, kprobes)
		if (has_event(tracing->top, KPROBE_SYSTEM, kprobe->name))
			change_make(tracing, removal(tracing, kprobe));
}
