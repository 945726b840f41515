// SPDX-License-Identifier: GPL-2.0-only
/* The fake kernel's pages as a trace.dat, after trace-cmd.dat.v6(5). */
#include "fake_kernel.h"

#define OPTION_BUFFER 3
#define OPTION_TRACECLOCK 4
#define OPTION_TSC2NSEC 14

struct dat {
	FILE *file;
	const struct fake_kernel *kernel;
	size_t cpus;
	const char *clock;
};

static void put_number(const struct dat *dat, size_t size, u64 value)
{
	u8 bytes[8];

	fake_store(dat->kernel, bytes, size, value);
	fwrite(bytes, size, 1, dat->file);
}

static void put_string(const struct dat *dat, const char *text)
{
	fwrite(text, strlen(text) + 1, 1, dat->file);
}

static void put_sized(const struct dat *dat, size_t size, const char *text)
{
	put_number(dat, size, strlen(text));
	fputs(text, dat->file);
}

/* The ftrace system's come first, without its name; each other gets a section to itself. */
static void put_formats(const struct dat *dat)
{
	size_t own = 0;

	vec_for_each(format, &dat->kernel->formats)
		own += streq(format->system, "ftrace");
	put_number(dat, 4, own);
	for (size_t i = 0; i < dat->kernel->formats.len; i++) {
		if (i == own)
			put_number(dat, 4, dat->kernel->formats.len - own);
		if (i >= own) {
			put_string(dat, dat->kernel->formats.items[i].system);
			put_number(dat, 4, 1);
		}
		put_sized(dat, 8, dat->kernel->formats.items[i].text);
	}
}

static void put_pages(const struct dat *dat, const struct fake_kernel *buffer)
{
	u64 first, offset;

	put_string(dat, "flyrecord");
	first = ftell(dat->file) + dat->cpus * 16 + 64;
	offset = first += -first % FAKE_PAGE_SIZE;
	for (size_t cpu = 0; cpu < dat->cpus; cpu++) {
		size_t size = cpu < buffer->cpus.len ? buffer->cpus.items[cpu].pages.len : 0;

		put_number(dat, 8, offset);
		put_number(dat, 8, size);
		offset += size;
	}
	put_sized(dat, 8, label_printf("[%s]", dat->clock).text);
	while ((u64)ftell(dat->file) < first)
		fputc(0, dat->file);
	vec_for_each(cpu, &buffer->cpus)
		fwrite(strbuf_text(&cpu->pages), 1, cpu->pages.len, dat->file);
}

void fake_write_dat(FILE *file, const struct fake_kernel *top, const struct fake_kernel *instance,
		    const char *clock, const char *cmdlines)
{
	struct dat dat = { file, top, MAX(top->cpus.len, instance ? instance->cpus.len : 0),
			   clock };
	long pointer_at = 0, instance_at;

	put_string(&dat, "\027\010\104tracing6");
	put_number(&dat, 1, top->style.big_endian);
	put_number(&dat, 1, top->long_size);
	put_number(&dat, 4, FAKE_PAGE_SIZE);
	put_string(&dat, "header_page");
	put_sized(&dat, 8, top->header_page.text);
	put_string(&dat, "header_event");
	put_sized(&dat, 8, "# compressed entry header\n");
	put_formats(&dat);
	put_sized(&dat, 4, top->kallsyms.text);
	put_sized(&dat, 4, top->printk_formats.text);
	put_sized(&dat, 8, cmdlines);
	put_number(&dat, 4, dat.cpus);
	put_string(&dat, "options  ");
	put_number(&dat, 2, OPTION_TRACECLOCK);
	put_number(&dat, 4, 0);
	if (top->style.ns_per_cycle) {
		put_number(&dat, 2, OPTION_TSC2NSEC);
		put_number(&dat, 4, 16);
		put_number(&dat, 4, top->style.ns_per_cycle);
		put_number(&dat, 4, 0);
		put_number(&dat, 8, 0);
	}
	if (instance) {
		put_number(&dat, 2, OPTION_BUFFER);
		put_number(&dat, 4, 8 + sizeof("other"));
		pointer_at = ftell(file);
		put_number(&dat, 8, 0);
		put_string(&dat, "other");
	}
	put_number(&dat, 2, 0);
	put_pages(&dat, top);
	if (instance) {
		instance_at = ftell(file);
		put_pages(&dat, instance);
		fseek(file, pointer_at, SEEK_SET);
		put_number(&dat, 8, instance_at);
	}
	fflush(file);
}
