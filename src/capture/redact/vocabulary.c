// SPDX-License-Identifier: GPL-2.0-only
#include <corenoise/base/text.h>

#include "vocabulary.h"

#define LONGEST_WORD 32
/* A hardware IRQ number has 32 bits. Anything longer is a serial number or an address. */
#define LONGEST_NUMBER 10
#define SHORTEST_HEX_ID 8
#define DIGITS "0123456789"

static const char disk_letters[] = "@([hsv]d|xvd|dasd)[a-z]?([a-z])";

/* The first match decides. The first group is the shape, and the rest must follow it. */
static const struct shape {
	const char *regex;
	bool is_private;
} shapes[] = {
	/* PCI, whole and cut short; a platform device's registers; SCSI. */
	{ "^(([0-9a-f]{4,5}:)?[0-9a-f]{2}:[01][0-9a-f]\\.[0-7])([^0-9a-z]|$)", false },
	{ "^((pci[0-9a-f]{4}|1?000[0-9a-f]):[0-9a-f]{1,2}(:[01][0-9a-f]?)?)([^0-9a-z]|$)", false },
	{ "^([0-9a-f]{3,14}00)\\.[a-z]", false },
	{ "^((target)?[1-9]?[0-9](:[1-9]?[0-9]){2,3})$", false },
	/* IP and MAC addresses that were cut short, or spelt to suit a name. */
	{ "^([0-9a-f]{1,4}(:[0-9a-f]{0,4}){2,})([^0-9a-z]|$)", true },
	{ "^([0-9]{1,3}(\\.[0-9]{1,3}){2,})([^0-9]|$)", true },
	{ "^([0-9]{1,3}([-_][0-9]{1,3}){3,})([^0-9]|$)", true },
};

static unsigned int kinds_of(const struct table *table, const char *word, size_t len)
{
	return (uintptr_t)table_get(table, hash_bytes(word, len));
}

static void add_kind(struct table *table, const char *word, size_t len, enum word_kind kind)
{
	table_put(table, hash_bytes(word, len),
		  (void *)(uintptr_t)(kinds_of(table, word, len) | kind));
}

void vocabulary_init(struct vocabulary *vocabulary)
{
	*vocabulary = (struct vocabulary){ .shapes = xcalloc(ARRAY_SIZE(shapes), sizeof(regex_t)) };
	for (const struct word_list *list = word_lists; list->words; list++) {
		for (const char *word = list->words; *word; word += *word == ' ') {
			size_t len = strcspn(word, " ");

			add_kind(&vocabulary->words, word, len, list->kind);
			for (size_t part = 1; part < len; part++)
				add_kind(&vocabulary->prefixes, word, part, list->kind);
			word += len;
		}
	}
	array_for_each(shape, shapes)
		if (regcomp(&vocabulary->shapes[shape - shapes], shape->regex,
			    REG_EXTENDED | REG_ICASE))
			abort();
}

void vocabulary_free(struct vocabulary *vocabulary)
{
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		regfree(&vocabulary->shapes[i]);
	free(vocabulary->shapes);
	table_free(&vocabulary->words);
	table_free(&vocabulary->prefixes);
}

size_t word_length(const char *at)
{
	size_t len = 0;

	while (is_word_byte(at[len]))
		len++;
	return len;
}

static struct label lower_case(const char *word, size_t len)
{
	struct label lower = { 0 };

	for (size_t i = 0; i < MIN(len, sizeof(lower.text) - 1); i++)
		lower.text[i] = isascii(word[i]) ? tolower(word[i]) : word[i];
	return lower;
}

/* The longest listed word here, such as "i40e", that ends beside a digit or at the end. */
static size_t match_listed(const struct vocabulary *vocabulary, unsigned int kinds, const char *at)
{
	size_t letters = strcspn(at, DIGITS);

	for (size_t len = strlen(at); len; len--)
		if ((!at[len] || isdigit((u8)at[len]) || isdigit((u8)at[len - 1])) &&
		    kinds_of(&vocabulary->words, at, len) & kinds)
			return len;
	if (kinds & WORDS_DRIVER && matches(disk_letters, lower_case(at, letters).text))
		return letters;
	return 0;
}

bool is_kernel_word(const struct vocabulary *vocabulary, unsigned int kinds, const char *word,
		    size_t len)
{
	struct label lower = lower_case(word, len);
	const char *at = lower.text;
	/* A lone letter may follow a number: once, as in "0H", or after a stem, as in "ens1f0". */
	size_t spare_letters = 1;

	if (strspn(at, DIGITS) == len)
		return len <= LONGEST_NUMBER;
	if (len > LONGEST_WORD || (len >= SHORTEST_HEX_ID && strspn(at, DIGITS "abcdef") == len))
		return false;
	while (*at) {
		size_t listed = match_listed(vocabulary, kinds, at), digits = strspn(at, DIGITS);

		if (listed > 1)
			spare_letters = len;
		if (!listed && digits > LONGEST_NUMBER)
			return false;
		if (!listed && !digits &&
		    (at == lower.text || !islower((u8)*at) || strcspn(at, DIGITS) > 1 ||
		     !spare_letters--))
			return false;
		at += listed ?: digits ?: 1;
	}
	return true;
}

bool begins_kernel_word(const struct vocabulary *vocabulary, unsigned int kinds, const char *word,
			size_t len)
{
	return len < LONGEST_WORD &&
	       kinds_of(&vocabulary->prefixes, lower_case(word, len).text, len) & kinds;
}

size_t match_numbers(const struct vocabulary *vocabulary, const char *at, bool *is_private)
{
	size_t len = word_length(at);
	regmatch_t groups[2];

	/* Most words fail this, which spares them the regular expressions. */
	if (!at[len] || !strchr(":.-_", at[len]) || !isxdigit((u8)at[len - 1]))
		return 0;
	array_for_each(shape, shapes) {
		if (regexec(&vocabulary->shapes[shape - shapes], at, ARRAY_SIZE(groups), groups, 0))
			continue;
		*is_private = shape->is_private;
		return groups[1].rm_eo;
	}
	return 0;
}
