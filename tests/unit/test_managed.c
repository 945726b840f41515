// SPDX-License-Identifier: GPL-2.0-only
/* Which of a device's vectors are taken to be managed, where the files' modes do not say. */
#include "sysroot.h"
#include "unit.h"

#define FIRST_IRQ 100
#define ALL "mmmmmmmmmmmmmmmm"
#define NONE "----------------"

static const struct family {
	const char *before,
		*after;	  /* a vector's number, in its name; no number without the second */
	const char *cpus; /* each vector's, in hex */
	const char *managed;
	const char *file[2];
} families[] = {
	{ "raid0-q", "", "5fedcba9876543210", .managed = "-" ALL },
	{ "hba-", "-io", "0123456789abcdef", .managed = ALL },
	/* Two controllers whose vectors all have one name. */
	{ "raid", NULL, "70123456789abcdef70123456789abcdef", .managed = "-" ALL "-" ALL },
	{ "raid0-q", "", "0123456789abcdee", .managed = NONE },
	{ "raid0-q", "", "01234567", .managed = "--------" },
	{ "raid0-q",
	  "",
	  "0123456789abcdef",
	  .managed = NONE,
	  { "/proc/sys/kernel/osrelease", "3.10.0" } },
	{ "ice-lan-TxRx-", "", "0123456789abcdef", .managed = NONE },
	{ "mlx5_comp", "", "0123456789abcdef", .managed = NONE },
	{ "feed-", "", "0123456789abcdef", .managed = ALL },
	{ "feed-",
	  "",
	  "0123456789abcdef",
	  .managed = NONE,
	  { "/sys/class/net/feed/ifindex", "2" } },
	{ "megasas0-msix", "", "000011110123456789abcdef", .managed = "--------" ALL },
	{ "mpt3sas0-msix", "", "000011110123456789abcdef", .managed = "--------" ALL },
	{ "megasas0-msix", "", "00123456789abcdef", .managed = "-" ALL },
};

TEST(one_vector_on_each_cpu_is_managed_unless_it_is_a_nics)
{
	array_for_each(family, families) {
		struct strbuf managed __autofree = { 0 };
		struct root *root = sysroot_tuned();
		struct machine *machine;

		for (int i = 0; family->cpus[i]; i++)
			sysroot_irq(root, FIRST_IRQ + i,
				    family->after ? label_printf("%s%d%s", family->before, i,
								 family->after)
							    .text
						  : family->before,
				    strtol((char[]){ family->cpus[i], '\0' }, NULL, 16), 0, 1);
		if (family->file[0])
			root_put(root, family->file[0], family->file[1], -1);
		machine = machine_read(root, NULL);
		vec_for_each(irq, &machine->irqs)
			strbuf_putc(&managed, irq_is_movable(irq) ? '-' : 'm');
		assert_string_equal(managed.text, family->managed);
		machine_free(machine);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_vector_on_each_cpu_is_managed_unless_it_is_a_nics),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
