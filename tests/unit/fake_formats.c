// SPDX-License-Identifier: GPL-2.0-only
/* The fake kernel's formats and symbols. */
#include <event-parse.h>

#include <corenoise/trace/symbols.h>

#include "fake_kernel.h"

enum era {
	ANY,
	RECENT,
	RHEL7
};

#define WAKE "comm comm,int pid,int prio,int target_cpu"
#define BLOCK "u32 dev,u64 sector,u32 nr_sector,char8 rwbs"

/* clang-format off */
static const struct {
	const char *system, *name, *fields;
	enum era era;
} events[] = {
	{ "ftrace", "kernel_stack", "int size,stack caller", ANY },
	{ "ftrace", "osnoise", "u64 noise,u64 runtime,u64 max_sample,u32 hw_count,u32 nmi_count,u32 irq_count,u32 softirq_count,u32 thread_count", RECENT },
	{ "ftrace", "timerlat", "u32 seqnum,int context,u64 timer_latency", RECENT },
	{ "sched", "sched_switch", "char16 prev_comm,int prev_pid,int prev_prio,long prev_state,char16 next_comm,int next_pid,int next_prio", ANY },
	{ "sched", "sched_waking", WAKE, RECENT },
	{ "sched", "sched_wakeup", WAKE, RECENT },
	{ "sched", "sched_wakeup", "comm comm,int pid,int prio,int success,int target_cpu", RHEL7 },
	{ "sched", "sched_migrate_task", "comm comm,int pid,int prio,int orig_cpu,int dest_cpu", ANY },
	{ "sched", "sched_process_fork", "comm parent_comm,int parent_pid,comm child_comm,int child_pid", ANY },
	{ "sched", "sched_stat_runtime", "comm comm,int pid,u64 runtime", ANY },
	{ "task", "task_newtask", "int pid,char16 comm,pointer clone_flags,short oom_score_adj", ANY },
	{ "irq", "irq_handler_entry", "int irq,string name", ANY },
	{ "irq", "irq_handler_exit", "int irq,int ret", ANY },
	{ "irq", "softirq_raise", "u32 vec", ANY },
	{ "irq", "softirq_entry", "u32 vec", ANY },
	{ "irq", "softirq_exit", "u32 vec", ANY },
	{ "irq_vectors", "local_timer_entry", "int vector", ANY },
	{ "irq_vectors", "local_timer_exit", "int vector", ANY },
	{ "irq_vectors", "call_function_single_entry", "int vector", ANY },
	{ "irq_vectors", "call_function_single_exit", "int vector", ANY },
	{ "irq_vectors", "vector_alloc", "u32 irq,u32 vector", RECENT },
	{ "ipi", "ipi_entry", "reason reason", RECENT },
	{ "ipi", "ipi_exit", "reason reason", RECENT },
	{ "ipi", "ipi_raise", "mask target_cpus,reason reason", RECENT },
	{ "ipi", "ipi_send_cpu", "u32 cpu,pointer callsite,pointer callback", RECENT },
	{ "ipi", "ipi_send_cpumask", "mask cpumask,pointer callsite,pointer callback", RECENT },
	{ "csd", "csd_queue_cpu", "u32 cpu,pointer callsite,pointer func,pointer csd", RECENT },
	{ "csd", "csd_function_entry", "pointer func,pointer csd", RECENT },
	{ "csd", "csd_function_exit", "pointer func,pointer csd", RECENT },
	{ "timer", "hrtimer_expire_entry", "pointer hrtimer,u64 now,pointer function", ANY },
	{ "timer", "hrtimer_expire_exit", "pointer hrtimer", ANY },
	{ "timer", "tick_stop", "int success,int dependency", RECENT },
	{ "timer", "tick_stop", "int success,string msg", RHEL7 },
	{ "workqueue", "workqueue_queue_work", "pointer work,pointer function,string workqueue,int req_cpu,int cpu", RECENT },
	{ "workqueue", "workqueue_queue_work", "pointer work,pointer function,pointer workqueue,u32 req_cpu,u32 cpu", RHEL7 },
	{ "workqueue", "workqueue_execute_start", "pointer work,pointer function", ANY },
	{ "workqueue", "workqueue_execute_end", "pointer work,pointer function", RECENT },
	{ "workqueue", "workqueue_execute_end", "pointer work", RHEL7 },
	{ "tlb", "tlb_flush", "int reason,pointer pages", RECENT },
	{ "nmi", "nmi_handler", "pointer handler,u64 delta_ns,int handled", RECENT },
	{ "block", "block_bio_queue", BLOCK, ANY },
	{ "block", "block_rq_complete", BLOCK, ANY },
	{ "power", "cpu_idle", "u32 state,u32 cpu_id", ANY },
	{ "osnoise", "irq_noise", "u64 start,u64 duration,string desc,int vector", RECENT },
	{ "osnoise", "softirq_noise", "u64 start,u64 duration,int vector", RECENT },
	{ "osnoise", "thread_noise", "char16 comm,u64 start,u64 duration,int pid", RECENT },
	{ "osnoise", "sample_threshold", "u64 start,u64 duration,u64 interference", RECENT },
};

static const char *const functions[] = {
	"trace_event_buffer_commit", "event_triggers_call", "tick_nohz_handler", "flush_to_ldisc",
	"vmstat_update.isra.0", "do_sync_core.constprop.3.cold", "smp_call_function_many_cond",
	"sys_membarrier", "perf_event_nmi_handler", "ipi_mb", "last_function",
};
/* clang-format on */

static const char *const strings[] = { "Rescheduling interrupts", "Function call interrupts",
				       "CPU stop interrupts" };

u64 fake_address(const struct fake_kernel *kernel, const char *name)
{
	u64 base = kernel->style.short_longs ? 0xc1000000 : 0xffffffff81000000;

	array_for_each(function, functions)
		if (starts_with(*function, name))
			return base + (function - functions) * 0x400;
	array_for_each(string, strings)
		if (starts_with(*string, name))
			return base + 0x1000000 + (string - strings) * 0x40;
	abort();
}

static void add_field(const struct fake_kernel *kernel, struct strbuf *text, size_t *offset,
		      const char *type, const char *name)
{
	size_t word = kernel->long_size;
	const struct {
		const char *type, *before, *after;
		size_t size, align;
		bool is_signed;
	} types[] = {
		{ "u8", "unsigned char", "", 1, 1, false },
		{ "u16", "unsigned short", "", 2, 2, false },
		{ "short", "short", "", 2, 2, true },
		{ "int", "int", "", 4, 4, true },
		{ "u32", "unsigned int", "", 4, 4, false },
		{ "u64", "u64", "", 8, 8, false },
		{ "long", "long", "", word, word, true },
		{ "pointer", "void *", "", word, word, false },
		{ "reason", "const char *", "", word, word, false },
		{ "char8", "char", "[8]", 8, 1, false },
		{ "char16", "char", "[16]", 16, 1, false },
		{ "string", "__data_loc char[]", "", 4, 4, false },
		{ "mask", "__data_loc unsigned long[]", "", 4, 4, false },
		{ "stack", "unsigned long", "[8]", 8 * word, word, false },
	};

	if (streq(type, "comm"))
		type = kernel->style.dynamic_comm ? "string" : "char16";
	array_for_each(known, types) {
		if (!streq(type, known->type))
			continue;
		*offset += -*offset % known->align;
		strbuf_printf(text, "\tfield:%s %s%s;\toffset:%zu;\tsize:%zu;\tsigned:%d;\n",
			      known->before, name, known->after, *offset, known->size,
			      known->is_signed);
		*offset += known->size;
	}
}

static void add_fields(const struct fake_kernel *kernel, struct strbuf *text, size_t *offset,
		       const char *fields)
{
	char type[16], name[32];
	int len;

	for (; sscanf(fields, "%15s %31[^,]%n", type, name, &len) == 2;
	     fields += len + !!fields[len])
		add_field(kernel, text, offset, type, name);
	strbuf_putc(text, '\n');
}

static char *format_text(const struct fake_kernel *kernel, size_t index)
{
	struct strbuf text = { 0 };
	size_t offset = 0;

	strbuf_printf(&text, "name: %s\nID: %zu\nformat:\n", events[index].name, 4 + 7 * index);
	add_fields(
		kernel, &text, &offset,
		kernel->style.long_header
			? "u16 common_type,u8 common_flags,u8 common_preempt_count,int common_pid,u8 common_preempt_lazy_count"
			: "u16 common_type,u8 common_flags,u8 common_preempt_count,int common_pid");
	offset += -offset % 4;
	add_fields(kernel, &text, &offset, events[index].fields);
	strbuf_puts(&text, ends_with(events[index].fields, "reason reason")
				   ? "print fmt: \"(%s)\", REC->reason\n"
				   : "print fmt: \"pid=%d\", REC->common_pid\n");
	return strbuf_take(&text);
}

static void describe(struct fake_kernel *kernel)
{
	size_t start = 8 + kernel->long_size;

	strbuf_printf(&kernel->header_page,
		      "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		      "\tfield: local_t commit;\toffset:8;\tsize:%zu;\tsigned:1;\n"
		      "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		      "\tfield: char data;\toffset:%zu;\tsize:%zu;\tsigned:1;\n",
		      kernel->long_size, start, FAKE_PAGE_SIZE - start);
	array_for_each(name, functions)
		strbuf_printf(&kernel->kallsyms, "%llx t %s\n", fake_address(kernel, *name), *name);
	array_for_each(string, strings)
		strbuf_printf(&kernel->printk_formats, "0x%llx : \"%s\"\n",
			      fake_address(kernel, *string), *string);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].era != (kernel->style.rhel7 ? RECENT : RHEL7))
			*vec_push(&kernel->formats) =
				(struct fake_format){ events[i].system, format_text(kernel, i) };
}

struct fake_kernel *fake_kernel_new(struct fake_style style)
{
	struct fake_kernel *kernel = xcalloc(1, sizeof(*kernel));

	kernel->style = style;
	kernel->long_size = style.short_longs ? 4 : 8;
	describe(kernel);
	kernel->tep = tep_alloc();
	tep_set_long_size(kernel->tep, kernel->long_size);
	tep_set_file_bigendian(kernel->tep, style.big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	vec_for_each(format, &kernel->formats)
		tep_parse_event(kernel->tep, format->text, strlen(format->text), format->system);
	tep_parse_printk_formats(kernel->tep, kernel->printk_formats.text);
	kernel->symbols = symbols_load(kernel->tep, kernel->kallsyms.text);
	return kernel;
}

void fake_kernel_free(struct fake_kernel *kernel)
{
	tep_free(kernel->tep);
	symbols_free(kernel->symbols);
	vec_for_each(format, &kernel->formats)
		free(format->text);
	vec_free(&kernel->formats);
	vec_for_each(cpu, &kernel->cpus)
		strbuf_free(&cpu->pages);
	vec_free(&kernel->cpus);
	strbuf_free(&kernel->kallsyms);
	strbuf_free(&kernel->printk_formats);
	strbuf_free(&kernel->header_page);
	free(kernel);
}
