// SPDX-License-Identifier: GPL-2.0-only
#include <archive.h>
#include <archive_entry.h>

#include "memory_stream.h"
#include "unit.h"

#include <corenoise/base/stream.h>
#include <corenoise/base/text.h>

#define LINES_ARE(bytes, want) lines_are(bytes, sizeof(bytes) - 1, want)

/* Joins the lines, each followed by a bar. */
static int read_lines(const void *bytes, size_t len, struct strbuf *out, struct error *err)
{
	struct stream *stream = stream_open_memory("input", bytes, len, err);
	int got = -1;
	char *line;

	while (stream && (got = stream_line(stream, &line, &len, err)) > 0) {
		strbuf_add(out, line, len);
		strbuf_putc(out, '|');
	}
	stream_close(stream);
	return got;
}

static void lines_are(const void *bytes, size_t len, const char *want)
{
	struct strbuf out = { 0 };
	struct error err;

	assert_int_equal(read_lines(bytes, len, &out, &err), 0);
	assert_string_equal(strbuf_text(&out), want);
	strbuf_free(&out);
}

static void is_refused(const void *bytes, size_t len, const char *reason)
{
	struct strbuf out = { 0 };
	struct error err;

	assert_int_equal(read_lines(bytes, len, &out, &err), -1);
	if (!starts_with(err.text, "input: ") || !contains(err.text, reason))
		fail_msg("%s", err.text);
	strbuf_free(&out);
}

TEST(line_endings_and_odd_spaces_are_tidied)
{
	LINES_ARE("", "");
	LINES_ARE("a\n\nb", "a||b|");
	LINES_ARE("a\r\n\r\nb\r\r\nc\rd\r", "a||b|c|d|");
	LINES_ARE("\xef\xbb\xbfx\xc2\xa0y\xa0z\xe2\x80\xaf", "x y z |");
	LINES_ARE("voil\xc3\xa0\n", "voil\xc3\xa0|");
}

TEST(utf16_is_read_in_the_order_of_its_mark)
{
	LINES_ARE("\xff\xfex\0\xa0\0y\0\r\0\n\0", "x y|");
	LINES_ARE("\xfe\xff\0x\0\n\0y", "x|y|");
	LINES_ARE("\xff\xfex\0\0\xdcy\0", "x?y|");
}

TEST(block_boundaries_change_nothing)
{
	static const char *const pieces[][2] = {
		{ "x", "x" },
		{ "\r\n", "|" },
		{ "\xc2\xa0", " " },
		{ "\xef\xbb\xbf", "" },
		{ "\xc3\xa0", "\xc3\xa0" },
		{ "\n", "|" },
	};
	struct strbuf text = { 0 }, want = { 0 };
	u64 seed = 1;

	while (text.len < 2000000) {
		size_t pick = random_below(&seed, ARRAY_SIZE(pieces));

		strbuf_puts(&text, pieces[pick][0]);
		strbuf_puts(&want, pieces[pick][1]);
	}
	strbuf_putc(&text, '\n');
	strbuf_putc(&want, '|');
	lines_are(text.text, text.len, want.text);
	strbuf_free(&text);
	strbuf_free(&want);
}

TEST(a_line_may_reach_the_limit_but_not_pass_it)
{
	char *text = memset(xcalloc(1, MAX_LINE_BYTES + 2), 'x', MAX_LINE_BYTES + 1);

	is_refused(text, MAX_LINE_BYTES + 1, "line 1 is longer than");
	text[MAX_LINE_BYTES] = '|';
	lines_are(text, MAX_LINE_BYTES, text);
	free(text);
}

static size_t pack(int filter, const char *text, char *packed, size_t size)
{
	struct archive *archive = archive_write_new();
	struct archive_entry *entry = archive_entry_new();
	size_t used;

	assert_int_equal(archive_write_add_filter(archive, filter), ARCHIVE_OK);
	archive_write_set_format_raw(archive);
	archive_write_open_memory(archive, packed, size, &used);
	archive_entry_set_filetype(entry, AE_IFREG);
	archive_write_header(archive, entry);
	archive_write_data(archive, text, strlen(text));
	archive_write_free(archive);
	archive_entry_free(entry);
	return used;
}

TEST(compressed_input_is_read_whole_or_refused)
{
	static const int filters[] = { ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ,
				       ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_LZ4 };

	array_for_each(filter, filters) {
		char packed[512];
		size_t len = pack(*filter, "one\ntwo\n", packed, sizeof(packed));

		lines_are(packed, len, "one|two|");
		while (--len > 5)
			is_refused(packed, len, "truncated");
	}
}

TEST(a_wrong_gzip_checksum_is_refused)
{
	char packed[512];
	size_t len = pack(ARCHIVE_FILTER_GZIP, "one\n", packed, sizeof(packed));

	packed[len - 8] ^= 1;
	is_refused(packed, len, "incorrect data check");
	packed[len - 8] ^= 1;
	packed[len - 4] ^= 1;
	is_refused(packed, len, "incorrect length check");
}

TEST(a_bomb_is_refused)
{
	const size_t run = 16 << 20, copies = BOMB_BYTES / run + 1;
	char *text = memset(xcalloc(1, run + 1), 'x', run), packed[4096];
	size_t len = pack(ARCHIVE_FILTER_ZSTD, text, packed, sizeof(packed));
	struct stream *stream;
	const char *bytes;
	struct error err;
	ssize_t got;

	for (size_t i = 0; i < copies; i++)
		memcpy(text + i * len, packed, len);
	stream = stream_open_memory("input", text, copies * len, &err);
	while ((got = stream_read(stream, &bytes, &err)) > 0)
		;
	assert_true(got < 0 && contains(err.text, "500 times its size"));
	stream_close(stream);
	free(text);
}

TEST(what_was_peeked_is_read_again)
{
	struct error err;
	struct stream *stream = stream_open_memory("input", "\1\2\3 binary", 10, &err);
	const char *bytes;

	assert_int_equal(stream_is_text(stream, &err), 0);
	assert_int_equal(stream_peek(stream, 2, &bytes, &err), 2);
	assert_int_equal(stream_read(stream, &bytes, &err), 10);
	assert_memory_equal(bytes, "\1\2\3 binary", 10);
	assert_int_equal(stream_read(stream, &bytes, &err), 0);
	stream_close(stream);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(line_endings_and_odd_spaces_are_tidied),
		cmocka_unit_test(utf16_is_read_in_the_order_of_its_mark),
		cmocka_unit_test(block_boundaries_change_nothing),
		cmocka_unit_test(a_line_may_reach_the_limit_but_not_pass_it),
		cmocka_unit_test(compressed_input_is_read_whole_or_refused),
		cmocka_unit_test(a_wrong_gzip_checksum_is_refused),
		cmocka_unit_test(a_bomb_is_refused),
		cmocka_unit_test(what_was_peeked_is_read_again),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
