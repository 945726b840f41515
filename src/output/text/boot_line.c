// SPDX-License-Identifier: GPL-2.0-only
/* The change to the boot line, as a difference. What is to be copied is never wrapped. */
#include "output/formats.h"

#define LABEL "  %-6s"

static void put_texts(const struct page *page, const char *label, const string_vec *texts)
{
	vec_for_each_ptr(text, texts)
		page_paragraph(page, label_printf(LABEL, label).text, text);
}

void text_boot_edit(const struct page *page, const struct boot_edit *boot)
{
	if (*boot->removed)
		page_line(page, INK_PLAIN, "  - %s", boot->removed);
	page_line(page, INK_GOOD, "  + %s", boot->added);
	put_texts(page, "risk", &boot->risks);
	vec_for_each(command, &boot->commands) {
		page_printf(page, INK_GOOD, LABEL, command == boot->commands.items ? "run" : "or");
		page_line(page, INK_BOLD, "%s", command->command);
		page_line(page, INK_PLAIN, LABEL "%s", "undo", command->undo);
	}
	put_texts(page, "note", &boot->notes);
}
