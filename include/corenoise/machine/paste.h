/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds /proc/interrupts, /proc/softirqs and the boot line among prompts and prose. */
#ifndef CORENOISE_MACHINE_PASTE_H
#define CORENOISE_MACHINE_PASTE_H

#include <corenoise/base/cpuset.h>

#define MAX_TABLE_BYTES (128ULL << 20)

enum table_kind {
	TABLE_INTERRUPTS,
	TABLE_SOFTIRQS,
	NR_TABLE_KINDS
};

/* The most trusted first. */
enum stamp_clock {
	STAMP_UPTIME,
	STAMP_DATE,
	STAMP_TIME_OF_DAY,
	NR_STAMP_CLOCKS
};

/* When a snapshot was taken, in nanoseconds on each clock; 0 where that is unknown. */
struct stamp {
	u64 ns[NR_STAMP_CLOCKS];
};

struct pasted_table {
	struct strbuf text; /* for counters_parse() */
	bool headerless;    /* its columns are taken to be CPU 0 onwards */
	struct stamp above, below;
};

/* All zeroes is an empty paste. */
struct paste {
	/* Only the first and the last table of each kind are kept. */
	struct pasted_table tables[NR_TABLE_KINDS][2];
	u64 counts[NR_TABLE_KINDS];
	char *boot_line;      /* the last */
	char *bare_boot_line; /* parameters alone, which nothing says were booted with */
	bool boot_lines_differ, bare_lines_differ;
	struct label hosts[2]; /* the first two that tables are from */
	bool has_header;       /* even if no row follows */
	bool has_empty_cpus;   /* it is just "(null)", as cpu/isolated or cpu/nohz_full may be */
	bool ends_in_a_row;    /* the last line is a row that lacks counts */
	u64 short_rows, long_rows; /* with fewer counts than columns, and with more */

	struct {
		struct strbuf header, row;
		struct label first_row;
		size_t columns;
		int last_cpu;
		bool headerless, in_header, wrapped, expects_boot_line;
		char **open_boot_line; /* that the line before belongs to */
		struct pasted_table *table;
		enum table_kind kind;
		struct stamp stamp;
		struct label host;
		bool left_out; /* something was, since the table's last row */
		u64 lines;
	} state;
};

/* Takes a line from markup_next_line(). */
int paste_line(struct paste *paste, const char *line, struct error *err);
void paste_finish(struct paste *paste);
/* For a paste that is all that there is to go by. */
void paste_accept_bare_boot_line(struct paste *paste);
/* For the tables that follow. */
void paste_set_host(struct paste *paste, const char *name);
/* A table starts here, so the host that was last named is one of the hosts. */
void paste_count_host(struct paste *paste);
void paste_free(struct paste *paste);

/* Sets one clock from a line of date, uptime, watch or /proc/uptime. False if it is none. */
bool stamp_read(struct stamp *stamp, const char *line);
/* Sets the host if this is a prompt, or a line of ssh, watch, Ansible and the like. */
void host_read(struct label *host, const char *line);
struct label host_short_name(const char *name, size_t len);
/* UNMEASURED unless some clock moved forward. */
u64 stamp_interval(const struct stamp *from, const struct stamp *to);

#endif
