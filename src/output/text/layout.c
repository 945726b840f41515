// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include <corenoise/output/layout.h>

#define GUTTER 2

enum ink severity_ink(enum severity severity)
{
	static const enum ink inks[NR_SEVERITIES] = { INK_PLAIN, INK_WARNING, INK_CRITICAL };

	return inks[severity];
}

static char *inert(const struct page *page, const char *text)
{
	char *clean = printable(text);
	struct strbuf ascii = { 0 };

	if (page->style->unicode)
		return clean;
	for (const char *at = clean; *at; at++) {
		if (isascii(*at))
			strbuf_putc(&ascii, *at);
		else
			strbuf_printf(&ascii, "\\x%02x", (u8)*at);
	}
	free(clean);
	return strbuf_take(&ascii);
}

/* Of inert text, in which the only escape codes are our colours. */
static size_t width_of(const char *text, size_t len)
{
	size_t width = 0;

	for (const char *at = text; at < text + len; at++) {
		u8 byte = *at;

		if (byte == '\033')
			at += strcspn(at, "m");
		else if ((byte >= 0xe3 && byte <= 0xed) || byte >= 0xf0)
			width += 2; /* East Asian scripts and emoji */
		else
			width += (byte & 0xc0) != 0x80;
	}
	return width;
}

size_t page_measure(const struct page *page, const char *text)
{
	char *clean __autofree = inert(page, text);

	return width_of(clean, strlen(clean));
}

size_t page_column(const struct page *page)
{
	const char *text = strbuf_text(page->out);
	const char *newline = memrchr(text, '\n', page->out->len);
	const char *line = newline ? newline + 1 : text;

	return width_of(line, strlen(line));
}

static void put_inked(const struct page *page, enum ink ink, const char *text, size_t len)
{
	static const char *const codes[] = {
		[INK_BOLD] = "1",	[INK_DIM] = "2",	 [INK_GOOD] = "32",
		[INK_WARNING] = "1;33", [INK_CRITICAL] = "1;31",
	};

	if (page->style->colour && ink != INK_PLAIN && len)
		strbuf_printf(page->out, "\033[%sm%.*s\033[0m", codes[ink], (int)len, text);
	else
		strbuf_add(page->out, text, len);
}

void page_put(const struct page *page, enum ink ink, const char *text)
{
	char *clean __autofree = inert(page, text);

	put_inked(page, ink, clean, strlen(clean));
}

void page_printf(const struct page *page, enum ink ink, const char *format, ...)
{
	char *text __autofree = formatted(format);

	page_put(page, ink, text);
}

void page_pad(const struct page *page, size_t column)
{
	for (size_t at = page_column(page); at < column; at++)
		strbuf_putc(page->out, ' ');
}

void page_end_line(const struct page *page)
{
	struct strbuf *out = page->out;

	while (out->len && out->text[out->len - 1] == ' ')
		strbuf_truncate(out, out->len - 1);
	strbuf_putc(out, '\n');
}

void page_gap(const struct page *page)
{
	const struct strbuf *out = page->out;

	if (out->len > 1 && !streq(out->text + out->len - 2, "\n\n"))
		page_end_line(page);
}

/* Whether the space here holds together something like "6.14 ms" or "CPU 7". */
static bool binds(const char *word, const char *space)
{
	static const char *const units[] = { " ns", " us", " ms", " s", " min", " h" };

	if (*space != ' ' || space == word)
		return false;
	if (isdigit((u8)space[1]))
		return space - word <= 4 && (starts_with(word, "CPU") || starts_with(word, "IRQ"));
	array_for_each(unit, units)
		if (starts_with(space, *unit) && !isalnum((u8)space[strlen(*unit)]))
			return isdigit((u8)space[-1]);
	return false;
}

static const char *word_end(const char *word)
{
	const char *at = word;

	for (; *at && (*at != ' ' || binds(word, at)); at++)
		if (*at == '`')
			at = strchr(at + 1, '`') ?: at;
	return at;
}

/* The end of the last word that fits; the start, if none does. */
static const char *line_end(const char *text, size_t column)
{
	const char *end = text;

	while (*end) {
		const char *next = word_end(end + strspn(end, " "));

		column += width_of(end, next - end);
		if (column > PAGE_WIDTH)
			break;
		end = next;
	}
	return end;
}

void page_flow(const struct page *page, enum ink ink, size_t indent, const char *text)
{
	char *clean __autofree = inert(page, text);

	for (const char *at = clean; *at;) {
		size_t column = page_column(page);
		const char *end = line_end(at, column);

		if (end == at && column <= indent)
			end = word_end(at);
		put_inked(page, ink, at, end - at);
		at = end + strspn(end, " ");
		if (*at) {
			page_end_line(page);
			page_pad(page, indent);
		}
	}
}

void page_paragraph(const struct page *page, const char *lead, const char *text)
{
	page_put(page, INK_PLAIN, lead);
	page_flow(page, INK_PLAIN, page_column(page), text);
	page_end_line(page);
}

void grid_add(struct grid *grid, enum ink ink, const char *text)
{
	*vec_push(&grid->cells) = (struct grid_cell){ xstrdup(text), ink };
}

void grid_add_all(struct grid *grid, const char *texts)
{
	char *copy __autofree = xstrdup(texts), *rest = copy;

	while (rest)
		grid_add(grid, INK_PLAIN, strsep(&rest, "|"));
}

static size_t column_width(const struct page *page, const struct grid *grid, size_t column)
{
	size_t columns = strlen(grid->align), width = 0;

	for (size_t i = columns + column; i < grid->cells.len; i += columns)
		width = MAX(width, page_measure(page, grid->cells.items[i].text));
	return width ? MAX(width, page_measure(page, grid->cells.items[column].text)) : 0;
}

static void put_row(const struct page *page, const struct grid *grid, size_t first, size_t start,
		    const size_t *widths)
{
	for (size_t column = 0; grid->align[column] && first + column < grid->cells.len; column++) {
		const struct grid_cell *cell = &grid->cells.items[first + column];
		bool right = grid->align[column] == 'r';
		enum ink ink = first ? cell->ink : INK_DIM;

		if (!widths[column])
			continue;
		page_pad(page,
			 start + (right ? widths[column] - page_measure(page, cell->text) : 0));
		if (right || grid->align[column + 1])
			page_put(page, ink, cell->text);
		else
			page_flow(page, ink, start, cell->text);
		start += widths[column] + GUTTER;
	}
	page_end_line(page);
}

void page_grid(const struct page *page, size_t indent, struct grid *grid)
{
	size_t columns = strlen(grid->align), *widths = xcalloc(columns, sizeof(*widths));

	for (size_t column = 0; column < columns; column++)
		widths[column] = column_width(page, grid, column);
	for (size_t first = 0; grid->cells.len > columns && first < grid->cells.len;
	     first += columns)
		put_row(page, grid, first, indent, widths);
	vec_for_each(cell, &grid->cells)
		free(cell->text);
	vec_free(&grid->cells);
	free(widths);
}
