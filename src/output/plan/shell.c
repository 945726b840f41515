// SPDX-License-Identifier: GPL-2.0-only
/* The shell functions of a plan, which are built into the program from shell/. */
#include <corenoise/base/table.h>

#include "script.h"

#define EMBED(name, file, calls)                                                    \
	extern const char shell_##file[] __attribute__((visibility("hidden")));     \
	__asm__(".pushsection .rodata\n"                                            \
		".globl shell_" #file "\n"                                          \
		".hidden shell_" #file "\n"                                         \
		"shell_" #file ": .incbin \"src/output/plan/shell/" #file ".sh\"\n" \
		".byte 0\n"                                                         \
		".popsection");
SHELL_PARTS(EMBED)

#define PART_ROW(name, file, calls) { shell_##file, calls },
static const struct {
	const char *text;
	u64 calls; /* only earlier ones */
} parts[] = { SHELL_PARTS(PART_ROW) };

void put_steps(struct strbuf *out, const struct script *script)
{
	strbuf_printf(out, "\nsteps() {\n%s", strbuf_text(&script->steps));
	if (script->held.len)
		strbuf_printf(
			out,
			"\n### For review: to take a step, remove the # before each of its commands.\n%s",
			script->held.text);
	strbuf_puts(out, "\nfinish 'the last step'\n}\n");
}

void put_functions(struct strbuf *out, const struct script *script)
{
	u64 needed = script->parts | BIT(PART_CHANGE);

	for (int part = NR_SHELL_PARTS - 1; part >= 0; part--)
		if (needed & BIT(part))
			needed |= parts[part].calls;
	strbuf_printf(out, "\n### How the steps are made\n\nplan=%08x\n",
		      (unsigned int)(hash_text(strbuf_text(&script->steps)) ^
				     hash_text(strbuf_text(&script->held))));
	/* Each starts with its licence and a line for shellcheck. */
	for (int part = 0; part < NR_SHELL_PARTS; part++)
		if (needed & BIT(part))
			strbuf_puts(out, strstr(parts[part].text, "\n\n") + 1);
	strbuf_puts(out, "\nmain \"$@\"\n");
}
