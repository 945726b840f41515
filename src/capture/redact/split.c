// SPDX-License-Identifier: GPL-2.0-only
/* Splitting a name into the kernel's words, which stay, and the rest, which get aliases. */
#include "redactor.h"

/* Less than this of a name could be the start of anything. */
#define SHORTEST_CUT_NAME 3
/* Private words with only these between them share an alias. */
#define JOINERS "-_."

static const char several_aliases[] = "";

struct splitter {
	struct redactor *redactor;
	unsigned int kinds;
	bool is_cut;
};

struct piece {
	size_t len;
	bool is_private;
	enum alias_kind kind;
	const char *alias; /* if it has one already */
};

const char *hide_part(struct redactor *redactor, enum alias_kind kind, const char *name, size_t len)
{
	const char *alias = alias_for(redactor->map, kind, name, len);

	for (size_t part = SHORTEST_CUT_NAME; part <= MIN(len, COMM_CHARS); part++) {
		u64 key = hash_bytes(name, part);
		const char *other = table_get(&redactor->cut_aliases, key);

		table_put(&redactor->cut_aliases, key,
			  (void *)(other && other != alias ? several_aliases : alias));
	}
	return alias;
}

/* "vlan10.1.2.3" is a word and an address. */
static size_t length_before_address(const char *word)
{
	size_t len = word_length(word), stem = len;
	enum alias_kind kind;

	while (stem && isdigit((u8)word[stem - 1]))
		stem--;
	return stem && stem < len && match_address(word + stem, &kind) ? stem : len;
}

static struct piece word_at(const struct splitter *splitter, const char *at, size_t len)
{
	const struct vocabulary *vocabulary = &splitter->redactor->vocabulary;
	bool is_known = is_kernel_word(vocabulary, splitter->kinds, at, len) ||
			(splitter->is_cut && !at[len] &&
			 begins_kernel_word(vocabulary, splitter->kinds, at, len));

	return (struct piece){ len, !is_known, ALIAS_NAME, NULL };
}

static struct piece piece_at(const struct splitter *splitter, const char *at)
{
	struct redactor *redactor = splitter->redactor;
	struct piece piece = { .len = 1, .is_private = true, .kind = ALIAS_NAME };

	if (!is_word_byte(*at))
		return (struct piece){ .len = 1 };
	/* A release is full of numbers with dots between, and names no device. */
	if (splitter->kinds == WORDS_RELEASE) {
		piece.alias = alias_index_match(&redactor->hosts, at, &piece.len);
		return piece.alias ? piece : word_at(splitter, at, word_length(at));
	}
	if (splitter->is_cut) {
		piece.len = strlen(at);
		piece.alias = table_get(&redactor->cut_aliases, hash_bytes(at, piece.len));
		if (piece.alias == several_aliases)
			piece.alias = alias_for(redactor->map, ALIAS_NAME, at, piece.len);
	}
	if (!piece.alias && !(splitter->kinds & WORDS_ROW))
		piece.alias = alias_index_match(&redactor->devices, at, &piece.len);
	if (piece.alias)
		return piece;
	piece.len = match_address(at, &piece.kind);
	if (piece.len)
		return piece;
	piece.kind = ALIAS_ADDRESS;
	piece.len = match_numbers(&redactor->vocabulary, at, &piece.is_private);
	return piece.len ? piece : word_at(splitter, at, length_before_address(at));
}

static bool is_unknown_word(struct piece piece)
{
	return piece.is_private && !piece.alias && piece.kind == ALIAS_NAME;
}

static struct piece run_at(const struct splitter *splitter, const char *at)
{
	struct piece run = piece_at(splitter, at);

	while (is_unknown_word(run) && at[run.len] && strchr(JOINERS, at[run.len])) {
		struct piece next = piece_at(splitter, at + run.len + 1);

		if (!is_unknown_word(next))
			break;
		run.len += 1 + next.len;
	}
	return run;
}

/* An alias is added whole, even where only the start of its name is among the bytes shown. */
static void add_runs(const struct splitter *splitter, struct strbuf *out, const char *name,
		     size_t shown)
{
	struct redactor *redactor = splitter->redactor;
	struct piece run;

	for (size_t at = 0; at < shown && name[at]; at += run.len) {
		run = run_at(splitter, name + at);
		if (!run.is_private)
			strbuf_add(out, name + at, MIN(run.len, shown - at));
		else if (run.alias)
			strbuf_puts(out, run.alias);
		else if (splitter->is_cut && !name[at + run.len])
			strbuf_puts(out, alias_for(redactor->map, run.kind, name + at, run.len));
		else
			strbuf_puts(out, hide_part(redactor, run.kind, name + at, run.len));
	}
}

void add_words(struct redactor *redactor, struct strbuf *out, const char *name, unsigned int kinds)
{
	add_runs(&(struct splitter){ redactor, kinds, false }, out, name, SIZE_MAX);
}

void add_cut_words(struct redactor *redactor, struct strbuf *out, const char *name)
{
	add_runs(&(struct splitter){ redactor, NAME_WORDS, true }, out, name, SIZE_MAX);
}

void add_comm_words(struct redactor *redactor, struct strbuf *out, const char *name)
{
	add_runs(&(struct splitter){ redactor, NAME_WORDS, false }, out, name, COMM_CHARS);
}

size_t known_length(const struct redactor *redactor, const char *name, size_t len)
{
	size_t known = 0;

	while (known < len) {
		size_t word = word_length(name + known);

		if (word && !is_kernel_word(&redactor->vocabulary, NAME_WORDS | WORDS_FUNCTION,
					    name + known, word))
			break;
		known += word ?: 1;
	}
	return known;
}

/*
 * Evidence does not say which module a function is from. One unknown word shows that an owner may
 * have written the rest too, so that goes with it. The start stays, as the diagnosis reads it.
 */
void add_function(struct redactor *redactor, struct strbuf *out, const char *name, size_t len)
{
	size_t known = known_length(redactor, name, len);

	strbuf_add(out, name, known);
	if (known < len)
		strbuf_puts(out,
			    alias_for(redactor->map, ALIAS_FUNCTION, name + known, len - known));
}
