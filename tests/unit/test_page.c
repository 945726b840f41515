// SPDX-License-Identifier: GPL-2.0-only
#include "fake_kernel.h"
#include "trace/binary/page.h"
#include "unit.h"

#define LONGEST_ENTRY 308

struct writer {
	struct fake_kernel *kernel;
	u8 *at;
	u64 seed;
};

static void add_number(struct writer *writer, size_t size, u64 value)
{
	fake_store(writer->kernel, writer->at, size, value);
	writer->at += size;
}

static void add_entry(struct writer *writer, u32 type)
{
	u32 delta = random_below(&writer->seed, BIT(27)), words = type;

	add_number(writer, 4,
		   writer->kernel->style.big_endian ? type << 27 | delta : delta << 5 | type);
	if (!type || type == KBUFFER_TYPE_PADDING) {
		words = random_below(&writer->seed, 75);
		add_number(writer, 4, 4 + 4ULL * words);
	} else if (type > KBUFFER_TYPE_PADDING) {
		words = 1;
	}
	/* Short of 32 bits, so that no sum of times comes near the bits that a stamp lacks. */
	while (words--)
		add_number(writer, 4, random_below(&writer->seed, BIT(24)));
}

/* Half of the entries are of the four special types. */
static void write_page(struct writer *writer, u8 *bytes)
{
	size_t word = writer->kernel->long_size;
	const u8 *data = bytes + 8 + word;
	u64 len = random_below(&writer->seed, FAKE_PAGE_SIZE - LONGEST_ENTRY - 16);

	writer->at = bytes;
	add_number(writer, 8, random_below(&writer->seed, BIT(50)));
	add_number(writer, word, 0);
	while (writer->at < data + len) {
		u32 pick = random_below(&writer->seed, 64);

		add_entry(writer, pick < 32 ? pick : (KBUFFER_TYPE_PADDING + pick % 4) % 32);
	}
	fake_store(writer->kernel, bytes + 8, word, writer->at - data);
}

static size_t compare_walks(const struct decoder *decoder, struct kbuffer *kbuffer, u8 *bytes)
{
	size_t records = 0;
	struct ring_page page;
	u64 time;

	assert_true(page_open(&page, decoder, bytes, FAKE_PAGE_SIZE));
	assert_int_equal(kbuffer_load_subbuffer(kbuffer, bytes), 0);
	for (void *record = kbuffer_read_event(kbuffer, &time); record;
	     record = kbuffer_next_event(kbuffer, &time)) {
		assert_ptr_equal(page.record.at, record);
		assert_int_equal(page.record.len, kbuffer_event_size(kbuffer));
		assert_int_equal(page.time, time);
		page_advance(&page, decoder);
		records++;
	}
	assert_null(page.record.at);
	return records;
}

TEST(the_walk_agrees_with_kbuffer)
{
	for (int round = 0; round < 4; round++) {
		struct fake_style style = { .big_endian = round & 1, .short_longs = round & 2 };
		struct writer writer = { fake_kernel_new(style), NULL, 1 + round };
		struct decoder *decoder = decoder_new(writer.kernel->tep);
		struct kbuffer *kbuffer = kbuffer_alloc(
			style.short_longs ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
			style.big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
		u8 *bytes = xcalloc(1, FAKE_PAGE_SIZE);
		size_t records = 0;

		for (int i = 0; i < 500; i++) {
			write_page(&writer, bytes);
			records += compare_walks(decoder, kbuffer, bytes);
		}
		assert_true(records > 2000);
		free(bytes);
		kbuffer_free(kbuffer);
		decoder_free(decoder);
		fake_kernel_free(writer.kernel);
	}
}

TEST(an_absolute_time_keeps_the_top_bits_of_the_page)
{
	struct writer writer = { .kernel = fake_kernel_new((struct fake_style){ 0 }) };
	struct decoder *decoder = decoder_new(writer.kernel->tep);
	u8 bytes[32];
	struct ring_page page;

	writer.at = bytes;
	add_number(&writer, 8, BIT(60) + 1000);
	add_number(&writer, 8, 16);
	add_number(&writer, 4, 7 << 5 | KBUFFER_TYPE_TIME_STAMP);
	add_number(&writer, 4, 3);
	add_number(&writer, 4, 2 << 5 | 1);
	add_number(&writer, 4, 0);
	assert_true(page_open(&page, decoder, bytes, sizeof(bytes)));
	assert_int_equal(page.time, BIT(60) + 3 * BIT(27) + 7 + 2);
	decoder_free(decoder);
	fake_kernel_free(writer.kernel);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_walk_agrees_with_kbuffer),
		cmocka_unit_test(an_absolute_time_keeps_the_top_bits_of_the_page),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
