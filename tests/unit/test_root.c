// SPDX-License-Identifier: GPL-2.0-only
/* Directories and archives. Each test works in a scratch directory, with the shell's tools. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sysroot.h"
#include "unit.h"

#define PCI "sys/devices/pci0/0000:01:00.0"

static void shell(const char *command)
{
	assert_int_equal(system(command), 0);
}

static int write_out(void *context __unused, const char *path, const char *content,
		     int mode __unused)
{
	char *name = xasprintf("work/top/box%s", path);
	FILE *file;

	for (char *slash = name; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(name, 0755);
	}
	file = fopen(name, "w");
	assert_non_null(file);
	fputs(content, file);
	free(name);
	return fclose(file);
}

/* Leaves work/top/box, and nothing else in work. */
static void write_box(void)
{
	static const char *const files[][2] = {
		{ "/" PCI "/numa_node", "1" },
		{ "/" PCI "/msi_irqs/30", "msi" },
		{ "/" PCI "/ata1/block/sda/dev", "8:16" },
		{ "/" PCI "/ata1/block/sda/queue/rq_affinity", "2" },
		{ "/" PCI "/ata1/block/sda/mq/0/cpu_list", "0, 1, 2" },
		{ "/sys/class/net/eth1/queues/rx-0/rps_cpus", "0c" },
		{ "/sys/module/ahci/version", "3.0" },
		{ "/etc/default/irqbalance", "IRQBALANCE_BANNED_CPULIST=\"4-5\"\n" },
		{ "/etc/systemd/system.conf.d/cpus.conf", "CPUAffinity=0 1\n" },
		{ SYS_CPU "/vulnerabilities/mds", "Not affected" },
		{ "/proc/9/status", "Name:\tlone\nState:\tS\nTgid:\t9\nCpus_allowed_list:\t3\n" },
	};
	struct root *root = sysroot_tuned();

	array_for_each(file, files)
		root_put(root, (*file)[0], (*file)[1], -1);
	sysroot_irq(root, 30, "ahci", 2, 0, 5);
	sysroot_irq(root, 31, "i40e-eth1-TxRx-0", 2, 1, 5);
	sysroot_irq(root, 32, "eth10", 2, 0, 5);
	sysroot_thread(root, (struct fake_thread){ 50, .comm = "app" });
	shell("rm -rf work");
	assert_int_equal(root_walk(root, write_out, NULL), 0);
	root_free(root);
	shell("cd work/top/box && mkdir sys/block && ln -s ../../" PCI
	      "/ata1/block/sda sys/block && "
	      "ln -s /sys/bus/pci/drivers/ahci " PCI "/driver");
}

static struct root *open_root(const char *path, struct error *err)
{
	struct stream *stream;
	struct root *root;

	if (!contains(path, ".t"))
		return root_open_directory(path, NULL, err);
	stream = stream_open(path, err);
	root = stream ? root_open_archive(stream, NULL, err) : NULL;
	stream_close(stream);
	return root;
}

static struct machine *read_machine(const char *path)
{
	struct error err;
	struct root *root = open_root(path, &err);

	if (!root)
		fail_msg("%s", err.text);
	return machine_read(root, NULL);
}

static void assert_refused(const char *path, const char *reason)
{
	struct error err;

	assert_null(open_root(path, &err));
	if (!starts_with(err.text, path) || !contains(err.text, reason))
		fail_msg("'%s' lacks '%s'", err.text, reason);
}

static void assert_same(const char *expected, struct machine *machine)
{
	char *text = describe_machine(machine);

	assert_string_equal(text, expected);
	free(text);
	machine_free(machine);
}

TEST(devices_are_found_through_links)
{
	struct machine *machine;
	const struct disk *disk;

	write_box();
	machine = read_machine("work");
	disk = machine_disk(machine, 8 << 20 | 16);
	assert_true(disk->rq_affinity == 2 && disk->node == 1 && disk->irqs.items[0] == 30);
	assert_string_equal(cpu_list(&disk->queues.items[0].cpus).text, "0-2");
	assert_string_equal(machine_setting(machine, "/" PCI "/driver"), "ahci");
	assert_string_equal(machine_setting(machine, "/sys/module/ahci/version"), "3.0");
	assert_true(machine->nics.items[0].irqs.len == 1 && machine->nics.items[0].node == 1);
	assert_string_equal(cpu_list(&machine->irqbalance.banned).text, "4-5");
	assert_string_equal(machine_thread(machine, 9)->comm, "lone");
	machine_free(machine);
}

TEST(every_kind_of_root_gives_the_same_machine)
{
	struct machine *machine;
	char *expected;

	write_box();
	shell("cd work && cp -r top/box top/box/../inner && mv top/inner top/box/container && tar czf box.tgz ./top && "
	      "mkdir -p gather/node && cp box.tgz gather/node/sysinfo.tgz && tar cf outer.tar gather && "
	      "echo junk >top/box/log.tgz && tar cf junk.tar top");
	machine = read_machine("work/top");
	expected = describe_machine(machine);
	assert_same(expected, machine_read(copy_root(machine->before), NULL));
	assert_same(expected, read_machine("work/box.tgz"));
	assert_same(expected, read_machine("work/outer.tar"));
	assert_same(expected, read_machine("work/junk.tar"));
	assert_same(expected, read_machine("work/gather"));
	free(expected);
	machine_free(machine);
}

TEST(links_stay_inside)
{
	static const char *const inputs[] = { "work/top", "work/box.tar" };

	write_box();
	shell("cd work && echo outside >secret && cd top/box/proc/sys/kernel && "
	      "ln -s ../../../../../secret hostname && ln -s \"$OLDPWD/secret\" printk && "
	      "ln -s loop/x loop && ln -s loop nmi_watchdog && mkfifo numa_balancing && "
	      "cd \"$OLDPWD\" && tar cf box.tar top");
	array_for_each(input, inputs) {
		struct machine *machine = read_machine(*input);

		assert_null(machine->hostname);
		assert_null(machine_setting(machine, "/proc/sys/kernel/printk"));
		assert_null(machine_setting(machine, "/proc/sys/kernel/nmi_watchdog"));
		assert_null(machine_setting(machine, "/proc/sys/kernel/numa_balancing"));
		machine_free(machine);
	}
}

TEST(bad_inputs_are_refused_with_the_reason)
{
	write_box();
	shell("cd work && tar czf box.tgz top && head -c 1500 box.tgz >cut.tgz && "
	      "tar cf one.tar -C top/box proc/cmdline proc/uptime && head -c 1024 one.tar >edge.tar && "
	      "head -c 1100 one.tar >cut.tar && tar cf inner.tar cut.tgz && "
	      "cp -r top/box top/other && tar cf two.tar top && mkdir empty && tar cf none.tar empty && "
	      "truncate -s 300M top/box/proc/interrupts && tar cSf big.tar top/box");
	assert_refused("work/cut.tgz", "");
	assert_refused("work/cut.tar", "cut short");
	assert_refused("work/edge.tar", "cut short");
	assert_refused("work/inner.tar", "cut.tgz: the compressed data is truncated");
	assert_refused("work/two.tar", "2 machines");
	assert_refused("work/top", "2 machines");
	assert_refused("work/none.tar", "no copy of /proc");
	assert_refused("work/empty", "no copy of /proc");
	assert_refused("work/big.tar", "limit of 256 MiB");
	assert_refused("work/absent", "No such file");
}

TEST(secrets_are_stripped_once_and_for_all)
{
	static const char *const cases[][3] = {
		{ "/proc/cmdline",
		  "root=UUID=1 key=\"a b\" nosmt ftp://a:b@c isolcpus=2 -- password\n",
		  "root=(removed) key=(removed) nosmt isolcpus=2\n" },
		{ "/proc/1/status", "Name:\tx\nUid:\t1000\n", "Name:\tx\n" },
		{ "/etc/sysconfig/irqbalance", "TOKEN=1\nIRQBALANCE_BANNED_CPUS=c\n",
		  "IRQBALANCE_BANNED_CPUS=c\n" },
	};
	struct root *root = root_new();

	array_for_each(each, cases) {
		root_put(root, (*each)[0], (*each)[1], -1);
		assert_string_equal(root_read(root, (*each)[0]), (*each)[2]);
		root_put(root, (*each)[0], (*each)[2], -1);
		assert_string_equal(root_read(root, (*each)[0]), (*each)[2]);
	}
	sysroot_thread(root, (struct fake_thread){ 5, .comm = "app", .last_cpu = 3 });
	assert_true(ends_with(root_read(root, "/proc/5/task/5/stat"),
			      " 1 1 1 0 0 0 0 0 0 0 0 0 0 0 0 17 3 0 0 0 0 0 0 0 0 0 0 0 0 0\n"));
	root_free(root);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(devices_are_found_through_links),
		cmocka_unit_test(every_kind_of_root_gives_the_same_machine),
		cmocka_unit_test(links_stay_inside),
		cmocka_unit_test(bad_inputs_are_refused_with_the_reason),
		cmocka_unit_test(secrets_are_stripped_once_and_for_all),
	};
	char scratch[] = "/tmp/corenoise-test-XXXXXX";
	int failed;

	if (!mkdtemp(scratch) || chdir(scratch))
		return 1;
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	return system("rm -rf work") || rmdir(scratch) || failed;
}
