/* SPDX-License-Identifier: GPL-2.0-only */
/* Text for a terminal. Whatever goes through here is made inert, and ASCII if need be. */
#ifndef CORENOISE_OUTPUT_LAYOUT_H
#define CORENOISE_OUTPUT_LAYOUT_H

#include <corenoise/output/output.h>

#define PAGE_WIDTH 100

struct page {
	struct strbuf *out;
	const struct style *style;
};

enum ink {
	INK_PLAIN,
	INK_BOLD,
	INK_DIM,
	INK_GOOD,
	INK_WARNING,
	INK_CRITICAL
};

enum ink severity_ink(enum severity severity);

/* The columns that text would take, and those that the current line has taken. */
size_t page_measure(const struct page *page, const char *text);
size_t page_column(const struct page *page);

void page_put(const struct page *page, enum ink ink, const char *text);
void page_printf(const struct page *page, enum ink ink, const char *format, ...) __printf(3, 4);
void page_pad(const struct page *page, size_t column);
void page_end_line(const struct page *page);
#define page_line(page, ...) (page_printf(page, __VA_ARGS__), page_end_line(page))
/* One blank line, unless the page is empty or has just had one. */
void page_gap(const struct page *page);
/* Continues the line, and further ones from the indent. Never breaks a word or `a command`. */
void page_flow(const struct page *page, enum ink ink, size_t indent, const char *text);
/* Whole lines: the lead, then the text, which hangs after it. */
void page_paragraph(const struct page *page, const char *lead, const char *text);

/* A table whose columns are as wide as their cells. The first row is the heading. */
struct grid {
	const char *align; /* 'l' or 'r' for each column; the last wraps if it is 'l' */
	VEC(struct grid_cell {
		char *text;
		enum ink ink;
	})
	cells;
};

/* Cells go row by row; grid_add_all() takes several, with '|' between them. */
void grid_add(struct grid *grid, enum ink ink, const char *text);
void grid_add_all(struct grid *grid, const char *texts);
/* Prints the grid and frees it. A column that is empty below its heading is left out. */
void page_grid(const struct page *page, size_t indent, struct grid *grid);

#endif
