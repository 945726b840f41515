/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling the kernel's own words from those that an owner chose. */
#ifndef CORENOISE_CAPTURE_REDACT_VOCABULARY_H
#define CORENOISE_CAPTURE_REDACT_VOCABULARY_H

#include <ctype.h>
#include <regex.h>

#include <corenoise/base/table.h>

/* Each kind of name gets only the words that it needs, since any word might be an owner's too. */
enum word_kind {
	WORDS_DRIVER = 1,
	WORDS_NAME = 2,
	WORDS_ROW = 4,
	WORDS_RELEASE = 8,
	WORDS_FUNCTION = 16,
};

#define NAME_WORDS (WORDS_DRIVER | WORDS_NAME)

struct word_list {
	enum word_kind kind;
	const char *words; /* in lower case, with a space between; NULL ends the lists */
};

extern const struct word_list word_lists[];

struct vocabulary {
	struct table words, prefixes; /* the kinds of each, by its hash */
	regex_t *shapes;
};

void vocabulary_init(struct vocabulary *vocabulary);
void vocabulary_free(struct vocabulary *vocabulary);

/* Anything but ASCII's punctuation and white space, so that no alphabet slips through. */
static inline bool is_word_byte(char c)
{
	return c && (!isascii(c) || !(ispunct(c) || isspace(c)));
}

size_t word_length(const char *at);
/* A number, a word of these kinds, or such words with numbers: "nvme0q1". Case is ignored. */
bool is_kernel_word(const struct vocabulary *vocabulary, unsigned int kinds, const char *word,
		    size_t len);
bool begins_kernel_word(const struct vocabulary *vocabulary, unsigned int kinds, const char *word,
			size_t len);
/*
 * The length of the group of numbers that starts here, or 0. It is private if it could be part of
 * a network address, and not if it is a place on a bus.
 */
size_t match_numbers(const struct vocabulary *vocabulary, const char *at, bool *is_private);

#endif
