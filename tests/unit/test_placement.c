// SPDX-License-Identifier: GPL-2.0-only
/* Placing IRQs, and picking cores. */
#include <corenoise/diagnosis/placement.h>
#include <corenoise/diagnosis/topo.h>

#include "sysroot.h"
#include "unit.h"

#define BUSY 1000000ULL /* a thousand a second */

static void start(struct evidence *evidence, struct root *root)
{
	evidence_init(evidence);
	evidence->machine = machine_read(root, NULL);
}

/* Takes over the root. */
static void assert_moves(struct root *root, int piled_cpu, const char *expected)
{
	struct strbuf moves = { 0 };
	struct placement placement;
	struct evidence evidence;

	start(&evidence, root);
	*vec_push(&evidence.focus.expects) = "irq:feed";
	place_irqs(&placement, &evidence);
	vec_for_each(move, &placement.moves) {
		strbuf_separate(&moves, " ");
		strbuf_printf(&moves, "%d>%s", move->irq->number, cpu_list(&move->to).text);
	}
	assert_string_equal(strbuf_text(&moves), expected);
	assert_int_equal(placement.piled_cpu, piled_cpu);
	strbuf_free(&moves);
	placement_free(&placement);
	evidence_free(&evidence);
}

TEST(irqs_leave_for_the_idlest_core_of_their_node)
{
	struct root *root = sysroot_tuned();

	sysroot_irq(root, 30, "stays", 4, 1, BUSY);
	sysroot_irq(root, 31, "a", 2, 1, 5 * BUSY);
	sysroot_irq(root, 32, "b", 2, 1, 2 * BUSY);
	sysroot_irq(root, 33, "quiet", 6, 0, 3);
	sysroot_irq(root, 34, "nvme0q2", 2, 0, BUSY);
	sysroot_irq(root, 35, "feed-0", 3, 0, BUSY);
	assert_moves(root, NO_CPU, "31>5 32>12 33>0-1,8-9");
}

TEST(an_expected_irq_goes_by_any_part_of_its_name)
{
	struct root *root = sysroot_tuned();

	sysroot_irq(root, 35, "pricefeed0", 3, 0, BUSY);
	assert_moves(root, NO_CPU, "");
}

static struct root *piled(const char *second)
{
	struct root *root = sysroot_tuned();

	sysroot_irq(root, 30, "a", 0, 0, 3 * BUSY);
	sysroot_irq(root, 31, second, 0, 0, 2 * BUSY);
	return root;
}

TEST(a_pile_is_spread_only_where_that_helps)
{
	struct root *root = piled("b");

	assert_moves(piled("b"), 0, "30>1");
	assert_moves(piled("timer"), NO_CPU, "");
	root_put(root, "/proc/irq/default_smp_affinity", "0101", -1);
	assert_moves(root, NO_CPU, "");
	root = piled("b");
	root_put(root, "/proc/uptime", "9000000 0", -1);
	assert_moves(root, NO_CPU, "");
	root = piled("b");
	root_put(root, "/proc/irq/31/smp_affinity_list", "0-1", -1);
	root_put(root, "/proc/irq/31/effective_affinity_list", "1", -1);
	assert_moves(root, NO_CPU, "");
	/* Once the peak is elsewhere, further moves would gain nothing. */
	root = piled("b");
	sysroot_irq(root, 32, "c", 0, 0, 50 * BUSY);
	assert_moves(root, 0, "32>1");
}

/* On x86, two housekeeping CPUs cannot take 500 IRQs. */
TEST(a_placement_stays_within_the_vectors)
{
	for (int is_x86 = 0; is_x86 < 2; is_x86++) {
		struct root *root = sysroot_tuned();
		struct placement placement;
		struct evidence evidence;
		char *table __autofree = NULL;

		for (int number = 0; number < 500; number++)
			sysroot_irq(root, number, "dev", 2, 0, number < 100 ? BUSY : 0);
		table = xasprintf("%s%s: 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 Timer\n",
				  root_read(root, "/proc/interrupts"), is_x86 ? "LOC" : "IPI0");
		root_put(root, "/proc/interrupts", table, -1);
		start(&evidence, root);
		assert_int_equal(cpuset_parse_list(&evidence.focus.strict, "2-15", NO_CPU, NULL),
				 0);
		place_irqs(&placement, &evidence);
		assert_int_equal(placement.moves.len + placement.left_count, 500);
		assert_in_range(placement.moves.len, is_x86 ? 350 : 500, is_x86 ? 400 : 500);
		assert_int_equal(placement.moves.items[99].count, BUSY);
		placement_free(&placement);
		evidence_free(&evidence);
	}
}

TEST(any_placement_clears_the_isolated_cores)
{
	u64 seed = 7;

	for (int round = 0; round < 100; round++) {
		struct root *root = sysroot_tuned();
		struct placement placement;
		struct evidence evidence;
		u64 moved = 0;

		for (int number = 0; number < 20; number++)
			sysroot_irq(root, number, "dev", random_below(&seed, round % 16 + 1),
				    random_below(&seed, 2), random_below(&seed, BIT(number + 5)));
		start(&evidence, root);
		place_irqs(&placement, &evidence);
		vec_for_each(move, &placement.moves) {
			assert_false(moved & BIT(move->irq->number));
			moved |= BIT(move->irq->number);
			assert_false(cpuset_intersects(&move->to, &evidence.machine->isolated));
			assert_int_equal(cpuset_first(&move->to) % 8 / 4, move->irq->node);
		}
		vec_for_each(irq, &evidence.machine->irqs)
			if (cpuset_intersects(&irq->effective, &evidence.machine->isolated))
				assert_true(moved & BIT(irq->number));
		placement_free(&placement);
		evidence_free(&evidence);
	}
}

static void assert_picks(const struct evidence *evidence, u64 count, const char *near,
			 const char *expected)
{
	struct strbuf picks = { 0 };
	struct topo topo;
	struct error err;

	topo_init(&topo, evidence);
	if (topo_pick(&topo, &evidence->machine->online, count, near, &err))
		strbuf_puts(&picks, err.text);
	else
		vec_for_each(pick, &topo.picks)
			strbuf_printf(&picks, "%d ", pick->cpu);
	assert_string_equal(strbuf_text(&picks), expected);
	strbuf_free(&picks);
	topo_free(&topo);
}

TEST(picks_avoid_irqs_tenants_and_first_cores)
{
	struct root *root = sysroot_tuned();
	struct evidence evidence;

	sysroot_irq(root, 30, "eth0-rx", 2, 1, BUSY);
	sysroot_thread(root, (struct fake_thread){ 5, .comm = "app", .cpus = "14" });
	start(&evidence, root);
	assert_picks(&evidence, 8, NULL, "3 7 10 1 5 0 4 6 ");
	assert_picks(&evidence, 2, "eth0", "7 5 ");
	assert_picks(&evidence, 9, NULL, "--pick 9: there are only 8 cores to pick from");
	assert_picks(&evidence, 1, "eth1", "--near: there is no NIC, disk or IRQ named 'eth1'");
	evidence_free(&evidence);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(irqs_leave_for_the_idlest_core_of_their_node),
		cmocka_unit_test(an_expected_irq_goes_by_any_part_of_its_name),
		cmocka_unit_test(a_pile_is_spread_only_where_that_helps),
		cmocka_unit_test(a_placement_stays_within_the_vectors),
		cmocka_unit_test(any_placement_clears_the_isolated_cores),
		cmocka_unit_test(picks_avoid_irqs_tenants_and_first_cores),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
