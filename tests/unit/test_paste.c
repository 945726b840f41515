// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <corenoise/base/duration.h>
#include <corenoise/machine/markup.h>
#include <corenoise/machine/paste.h>

#define TABLE " CPU0 CPU2\n24: 5 6 PCI-MSI 1-edge  nic\nLOC: 7 8 Local timer interrupts\nERR: 0\n"

static struct paste paste;

static void read_text(const char *text)
{
	char *copy = xstrdup(text), *lines = copy;
	struct error err;
	size_t len;

	paste_free(&paste);
	for (char *rest; (rest = strsep(&lines, "\n"));)
		while (rest)
			assert_int_equal(paste_line(&paste, markup_next_line(&rest, &len), &err),
					 0);
	paste_finish(&paste);
	free(copy);
}

static const char *table(enum table_kind kind, int index)
{
	return strbuf_text(&paste.tables[kind][index].text);
}

TEST(a_table_comes_out_the_same_however_it_was_sent)
{
	static const char *const pastes[] = {
		TABLE,
		"Hi, at 10:30 we saw this on CPU0 CPU2\n$ cat /proc/interrupts\n>\tCPU0\tCPU2\n>\n"
		"> 24:\t5\t6\tPCI-MSI 1-edge  nic\n10:30\nNote: 2 rows\n"
		"> LOC:    7    8   Local timer interrupts  \n> ERR: 0\n$",
		"<pre>CPU0&nbsp;CPU2<br/>24: <b>5</b> 6 PCI-MSI 1-edge  nic<BR>"
		"LOC: 7 \033[01;31m8\033[m Local timer interrupts<br>ERR: 0</pre>",
		"CPU0\nCPU2\n24: 5\n6\nPCI-MSI 1-edge  nic\nLOC: 7\n8 Local timer interrupts\nERR: 0",
	};

	array_for_each(text, pastes) {
		read_text(*text);
		assert_string_equal(table(TABLE_INTERRUPTS, 0), TABLE);
		assert_int_equal(paste.counts[TABLE_INTERRUPTS], 1);
		assert_int_equal(paste.short_rows, 0);
	}
}

TEST(rows_need_no_header_but_prose_is_no_row)
{
	read_text(
		"1: 2 3 steps\nCAL: 1 2 Function call interrupts\nCAL: 3 4 Function call interrupts\n"
		"BLOCK: 1 2 3");
	assert_string_equal(table(TABLE_INTERRUPTS, 0),
			    " CPU0 CPU1\nCAL: 1 2 Function call interrupts\n");
	assert_string_equal(table(TABLE_INTERRUPTS, 1),
			    " CPU0 CPU1\nCAL: 3 4 Function call interrupts\n");
	assert_string_equal(table(TABLE_SOFTIRQS, 0), " CPU0 CPU1 CPU2\nBLOCK: 1 2 3\n");
	assert_true(paste.tables[TABLE_SOFTIRQS][0].headerless);
}

TEST(the_first_and_last_snapshots_are_kept)
{
	read_text("CPU0\nRCU: 1\nCPU0\nRCU: 2\nCPU0\nRCU: 3\n");
	assert_int_equal(paste.counts[TABLE_SOFTIRQS], 3);
	assert_string_equal(table(TABLE_SOFTIRQS, 0), " CPU0\nRCU: 1\n");
	assert_string_equal(table(TABLE_SOFTIRQS, 1), " CPU0\nRCU: 3\n");
}

TEST(rows_that_do_not_fit_are_counted)
{
	read_text("CPU0 CPU1\nHI: 1\nRCU: 1 2\n");
	assert_true(paste.short_rows == 1 && !paste.ends_in_a_row);
	read_text("CPU0 CPU1\nHI: 1 2\nRCU: 1");
	assert_true(paste.short_rows == 1 && paste.ends_in_a_row);
	read_text("CPU0 CPU1\nHI: n/a 2\nRCU: 1 234 5\n");
	assert_true(paste.short_rows == 1 && paste.long_rows == 1);
}

TEST(thousands_may_be_grouped)
{
	read_text("CPU0 CPU1\nRCU: 1,234,567 89.000\n");
	assert_string_equal(table(TABLE_SOFTIRQS, 0), " CPU0 CPU1\nRCU: 1234567 89000\n");
}

TEST(times_give_the_interval)
{
	static const struct {
		const char *from, *to;
		u64 ms;
	} pairs[] = {
		{ "Thu Dec 31 23:59:55 UTC 2026", "Fri Jan  1 00:00:05 UTC 2027", 10000 },
		{ "Mon Mar  2 11:59:59 AM CET 2026", "Mon Mar  2 12:00:01 PM CET 2026", 2000 },
		{ "Mon 02 Mar 2026 12:59:59 PM CET", "Mon 02 Mar 2026 01:00:02 PM CET", 3000 },
		{ "2026-03-02T10:00:00,250+01:00", "2026-03-02T10:00:01,000+01:00", 750 },
		{ "1772445600.5", "1772445602.75", 2250 },
		{ "5000.10 19000.00", "5010.35 19040.00", 10250 },
		{ "10:00:00 up 3 days,  2 users", "10:01:00 up 3 days,  2 users", 60000 },
		{ "Every 2.0s: cat x  box: Mon Mar  2 10:00:00 2026",
		  "Every 2.0s: cat x  box: Mon Mar  2 10:00:04 2026", 4000 },
		{ "Mon, 2 Mar 2026 10:00:00 somebody wrote:", "Mon, 2 Mar 2026 11:00:00 +0100", 0 },
		{ "10:00:09", "10:00:00", 0 },
	};

	array_for_each(pair, pairs) {
		const struct pasted_table *tables = paste.tables[TABLE_INTERRUPTS];
		char *text = xasprintf("%s\n" TABLE "%s\n" TABLE, pair->from, pair->to);

		read_text(text);
		assert_int_equal(stamp_interval(&tables[0].above, &tables[1].above),
				 pair->ms ? pair->ms * NS_PER_MS : UNMEASURED);
		free(text);
	}
}

TEST(a_proposed_boot_line_is_not_the_machines)
{
	read_text(
		"Try booting with\nisolcpus=2 nohz_full=2\nGRUB_CMDLINE_LINUX=\"quiet root=/dev/a\"");
	assert_null(paste.boot_line);
	read_text("# cat /proc/cmdline\nisolcpus=2 nohz_full=2");
	assert_string_equal(paste.boot_line, "isolcpus=2 nohz_full=2");
	read_text("[    0.000000] Command line: BOOT_IMAGE=/vmlinuz ro");
	assert_string_equal(paste.boot_line, "BOOT_IMAGE=/vmlinuz ro");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_table_comes_out_the_same_however_it_was_sent),
		cmocka_unit_test(rows_need_no_header_but_prose_is_no_row),
		cmocka_unit_test(the_first_and_last_snapshots_are_kept),
		cmocka_unit_test(rows_that_do_not_fit_are_counted),
		cmocka_unit_test(thousands_may_be_grouped),
		cmocka_unit_test(times_give_the_interval),
		cmocka_unit_test(a_proposed_boot_line_is_not_the_machines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
