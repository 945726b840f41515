// SPDX-License-Identifier: GPL-2.0-only
#include <event-parse.h>

#include <corenoise/base/text.h>
#include <corenoise/base/vec.h>
#include <corenoise/trace/symbols.h>

struct symbol {
	u64 address;
	size_t name; /* an offset into names */
};

struct symbols {
	VEC(struct symbol) sorted;
	struct strbuf names;
};

/* "ffffffff81000000 T name\t[module]" */
static void add_line(struct symbols *symbols, const char *line)
{
	const char *at = line + strcspn(line, " \n");
	u64 address;

	if (at[0] != ' ' || !at[1] || !strchr("tTwW", at[1]) || at[2] != ' ')
		return;
	at += 3;
	/* The padding before each function, and arm's marks of code and data. */
	if (starts_with(at, "__pfx_") || *at == '$' || !(address = strtoull(line, NULL, 16)))
		return;
	*vec_push(&symbols->sorted) = (struct symbol){ address, symbols->names.len };
	strbuf_add(&symbols->names, at, strcspn(at, " \t\n"));
	strbuf_putc(&symbols->names, '\0');
}

/* Of several names for one address the kernel prints the first, so that one sorts last. */
static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(b->name, a->name);
}

static char *resolve(void *context, unsigned long long *address, char **module)
{
	const struct symbols *symbols = context;
	size_t low = 0, high = symbols->sorted.len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (symbols->sorted.items[middle].address <= *address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	*address = symbols->sorted.items[low - 1].address;
	*module = NULL;
	return symbols->names.text + symbols->sorted.items[low - 1].name;
}

struct symbols *symbols_load(struct tep_handle *tep, const char *kallsyms)
{
	struct symbols *symbols = xcalloc(1, sizeof(*symbols));

	for (const char *line = kallsyms; *line; line += *line == '\n') {
		add_line(symbols, line);
		line = strchrnul(line, '\n');
	}
	vec_sort(&symbols->sorted, by_address);
	if (symbols->sorted.len && !tep_set_function_resolver(tep, resolve, symbols))
		return symbols;
	symbols_free(symbols);
	return NULL;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	vec_free(&symbols->sorted);
	strbuf_free(&symbols->names);
	free(symbols);
}
