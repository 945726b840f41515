// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <corenoise/base/file.h>
#include <corenoise/base/text.h>

static char directory[32];
static struct error err;

static int enter(void **state __unused)
{
	copy_text(directory, sizeof(directory), "/tmp/corenoise-test-XXXXXX");
	umask(022);
	return !mkdtemp(directory) || chdir(directory);
}

/* Fails if a temporary file was left behind. */
static int leave(void **state __unused)
{
	unlink("file");
	unlink("link");
	return chdir("/") || rmdir(directory);
}

static void assert_file(const char *text, mode_t mode)
{
	int fd = open("file", O_RDONLY);
	char bytes[16] = "";
	struct stat status = { 0 };

	assert_int_equal(read(fd, bytes, sizeof(bytes) - 1), strlen(text));
	assert_string_equal(bytes, text);
	assert_int_equal(fstat(fd, &status), 0);
	assert_int_equal(status.st_mode & 0777, mode);
	close(fd);
}

TEST(a_file_never_becomes_less_private)
{
	assert_int_equal(write_file("file", "one", 3, 0666, &err), 0);
	assert_file("one", 0644);
	assert_int_equal(write_file("file", "two", 3, 0600, &err), 0);
	assert_file("two", 0600);
	assert_int_equal(write_file("file", "three", 5, 0666, &err), 0);
	assert_file("three", 0600);
}

TEST(a_link_stays_a_link)
{
	assert_int_equal(symlink("file", "link"), 0);
	assert_int_equal(check_writable("link", &err), 0);
	assert_int_equal(access("file", F_OK), -1);
	assert_int_equal(write_file("link", "one", 3, 0666, &err), 0);
	assert_int_equal(write_file("link", "two", 3, 0666, &err), 0);
	assert_file("two", 0644);
}

TEST(a_failed_write_leaves_the_old_file_whole)
{
	struct rlimit old;
	int failed;

	assert_int_equal(write_file("file", "old", 3, 0666, &err), 0);
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &old);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4, old.rlim_max });
	failed = write_file("file", "too long", 8, 0666, &err);
	setrlimit(RLIMIT_FSIZE, &old);
	assert_int_equal(failed, -1);
	assert_string_equal(err.text, "cannot write file: File too large");
	assert_file("old", 0644);
}

TEST(a_pipe_is_written_and_not_replaced)
{
	char bytes[4] = "";
	int fd;

	assert_int_equal(mkfifo("file", 0600), 0);
	fd = open("file", O_RDONLY | O_NONBLOCK);
	assert_int_equal(write_file("file", "one", 3, 0666, &err), 0);
	assert_int_equal(read(fd, bytes, 3), 3);
	assert_string_equal(bytes, "one");
	close(fd);
}

TEST(a_hopeless_path_is_refused_beforehand)
{
	static const char *const paths[] = { "", ".", "missing/", "missing/file", "link" };

	assert_int_equal(symlink("link", "link"), 0);
	array_for_each(path, paths) {
		assert_int_equal(check_writable(*path, &err), -1);
		assert_int_equal(write_file(*path, "x", 1, 0666, &err), -1);
	}
}

#define IN_A_DIRECTORY(test) cmocka_unit_test_setup_teardown(test, enter, leave)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_A_DIRECTORY(a_file_never_becomes_less_private),
		IN_A_DIRECTORY(a_link_stays_a_link),
		IN_A_DIRECTORY(a_failed_write_leaves_the_old_file_whole),
		IN_A_DIRECTORY(a_pipe_is_written_and_not_replaced),
		IN_A_DIRECTORY(a_hopeless_path_is_refused_beforehand),
	};

	return cmocka_run_group_tests_name("write_file", tests, NULL, NULL);
}
