// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <corenoise/output/layout.h>

static char *without_spaces(const char *text)
{
	struct strbuf kept = { 0 };

	for (; *text; text++)
		if (*text != ' ' && *text != '\n')
			strbuf_putc(&kept, *text);
	return strbuf_take(&kept);
}

TEST(wrapping_keeps_every_word_within_the_page_and_commands_whole)
{
	static const char *const words[] = {
		"a",	 "interrupted",	 "6.14 ms",
		"CPU 7", "`echo 2 > x`", "/proc/irq/47/smp_affinity_list"
	};
	u64 seed = 2;

	for (int round = 0; round < 300; round++) {
		struct strbuf text = { 0 }, out = { 0 };
		const struct page page = { &out, &(struct style){ 0 } };
		char *before, *after, *rest;

		for (u64 left = 1 + random_below(&seed, 60); left; left--) {
			strbuf_separate(&text, " ");
			strbuf_puts(&text, words[random_below(&seed, ARRAY_SIZE(words))]);
		}
		page_pad(&page, random_below(&seed, 30));
		page_paragraph(&page, "", text.text);
		before = without_spaces(text.text);
		after = without_spaces(out.text);
		assert_string_equal(after, before);
		for (rest = out.text; rest;) {
			const char *line = strsep(&rest, "\n");

			assert_in_range(strlen(line), 0, PAGE_WIDTH);
			assert_false(ends_with(line, "6.14") || ends_with(line, "CPU") ||
				     ends_with(line, "echo") || ends_with(line, ">") ||
				     ends_with(line, " "));
		}
		free(before);
		free(after);
		strbuf_free(&text);
		strbuf_free(&out);
	}
}

static void assert_grid(struct style style, const char *expected)
{
	struct grid grid = { .align = "llr" };
	struct strbuf out = { 0 };

	grid_add_all(&grid, "task|unused|n");
	grid_add(&grid, INK_GOOD, "\u00e9\033");
	grid_add_all(&grid, "|10|b||7");
	page_grid(&(struct page){ &out, &style }, 0, &grid);
	assert_string_equal(out.text, expected);
	strbuf_free(&out);
}

TEST(a_grid_lines_up_in_any_style)
{
	assert_grid((struct style){ 0 }, "task           n\n"
					 "\\xc3\\xa9\\x1b  10\n"
					 "b              7\n");
	assert_grid((struct style){ .unicode = true, .colour = true },
		    "\033[2mtask\033[0m    \033[2mn\033[0m\n"
		    "\033[32m\u00e9\\x1b\033[0m  10\n"
		    "b       7\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wrapping_keeps_every_word_within_the_page_and_commands_whole),
		cmocka_unit_test(a_grid_lines_up_in_any_style),
	};

	return cmocka_run_group_tests_name("layout", tests, NULL, NULL);
}
