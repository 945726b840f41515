// SPDX-License-Identifier: GPL-2.0-only
/* Finding known words, and anything shaped like an address, inside other text. */
#include <arpa/inet.h>

#include "redactor.h"

#define HEX "0123456789abcdefABCDEF"

void alias_index_add(struct alias_index *index, const char *word, size_t len, const char *alias)
{
	/* A bare number would be found in every count. */
	if (strspn(word, "0123456789") >= len)
		return;
	table_put(&index->aliases, hash_bytes(word, len), (void *)alias);
	index->longest = MAX(index->longest, len);
}

const char *alias_index_find(const struct alias_index *index, const char *word, size_t len)
{
	return table_get(&index->aliases, hash_bytes(word, len));
}

static bool ends_word(const char *at)
{
	return !isalnum((u8)at[0]) || !isalnum((u8)at[-1]) ||
	       (isdigit((u8)at[-1]) && !isdigit((u8)at[0]));
}

const char *alias_index_match(const struct alias_index *index, const char *at, size_t *len)
{
	for (*len = strnlen(at, index->longest); *len; (*len)--) {
		const char *alias = ends_word(at + *len) ? alias_index_find(index, at, *len) : NULL;

		if (alias)
			return alias;
	}
	return NULL;
}

/* The length of what matches here; in the shape, 'x' is a hex digit. */
static size_t match_shape(const char *at, const char *shape)
{
	size_t len = 0;

	for (; shape[len]; len++)
		if (shape[len] == 'x' ? !isxdigit((u8)at[len]) : at[len] != shape[len])
			return 0;
	return isxdigit((u8)at[len]) ? 0 : len;
}

static size_t match_ip(const char *at, int family, const char *characters, size_t shortest)
{
	char text[INET6_ADDRSTRLEN];
	size_t len = 0;
	struct in6_addr address;

	while (len < sizeof(text) - 1 && at[len] && strchr(characters, at[len]))
		len++;
	/* What follows may be a port, a VLAN or a full stop. */
	for (; len >= shortest; len--) {
		copy_text(text, len + 1, at);
		if (!isdigit((u8)at[len]) && inet_pton(family, text, &address) == 1)
			return len;
	}
	return 0;
}

size_t match_address(const char *at, enum alias_kind *kind)
{
	size_t len;

	*kind = ALIAS_NET;
	/* udev's name for a USB adapter, which a thread's name may cut short. */
	if ((starts_with(at, "enx") || starts_with(at, "wlx") || starts_with(at, "wwx")) &&
	    isxdigit((u8)at[3]))
		return 3 + strspn(at + 3, HEX);
	if (!isxdigit((u8)*at))
		return 0;
	*kind = ALIAS_ID;
	len = match_shape(at, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx");
	if (len)
		return len;
	*kind = ALIAS_ADDRESS;
	return match_ip(at, AF_INET6, HEX ":.", strlen("fe80::1")) ?:
	       match_shape(at, "xx:xx:xx:xx:xx:xx") ?: match_shape(at, "xx-xx-xx-xx-xx-xx") ?:
	       match_ip(at, AF_INET, "0123456789.", strlen("1.2.3.4"));
}

/* "vlan10.1.2.3" holds an address, though no word begins there. */
static bool may_begin(const char *text, const char *at)
{
	return at == text || !isalnum((u8)at[-1]) || (isdigit((u8)*at) && !isdigit((u8)at[-1]));
}

void redact_words(struct alias_map *map, struct strbuf *out, const char *text,
		  const struct alias_index *index)
{
	for (const char *at = text; *at;) {
		const char *alias = NULL;
		enum alias_kind kind;
		size_t len = 0;

		if (*at != ' ' && may_begin(text, at)) {
			if (index && (at == text || !isalnum((u8)at[-1])))
				alias = alias_index_match(index, at, &len);
			if (!alias && map && (len = match_address(at, &kind)))
				alias = alias_for(map, kind, at, len);
		}
		if (alias) {
			strbuf_puts(out, alias);
			at += len;
		} else {
			strbuf_putc(out, *at++);
		}
	}
}
