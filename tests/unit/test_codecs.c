// SPDX-License-Identifier: GPL-2.0-only
/* A libarchive that was built without xz, and so would run the program of that name. */
#include "unit.h"

#include <archive.h>
#include <unistd.h>

#include <corenoise/capture/capture.h>

#include "sysroot.h"

int archive_write_add_filter_xz(struct archive *archive __unused)
{
	return ARCHIVE_WARN;
}

int archive_read_support_filter_xz(struct archive *archive __unused)
{
	return ARCHIVE_WARN;
}

TEST(a_capture_is_not_written_through_another_program)
{
	char path[] = "/tmp/corenoise-test-XXXXXX.xz";
	struct capture_summary summary;
	struct evidence evidence;
	struct report *report;
	struct error err;
	int result;

	close(mkstemps(path, strlen(".xz")));
	evidence_init(&evidence);
	evidence.machine = machine_read(sysroot_tuned(), NULL);
	report = audit(&evidence);
	result = capture_save(report, path, UNMEASURED, &summary, &err);
	unlink(path);
	assert_int_equal(result, -1);
	assert_true(contains(err.text, "lacks that compression"));
	report_free(report);
	evidence_free(&evidence);
}

TEST(an_input_is_not_read_through_another_program)
{
	char path[] = "/tmp/corenoise-test-XXXXXX";
	int fd = mkstemp(path);
	struct stream *stream;
	struct error err;

	assert_int_equal(write(fd, "\3757zXZ\0\0", 7), 7);
	close(fd);
	stream = stream_open(path, &err);
	unlink(path);
	assert_null(stream);
	assert_true(contains(err.text, "cannot read xz"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_capture_is_not_written_through_another_program),
		cmocka_unit_test(an_input_is_not_read_through_another_program),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
