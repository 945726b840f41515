// SPDX-License-Identifier: GPL-2.0-only
/* The user's own record of aliases: a JSON object from each alias to its name. */
#include <errno.h>
#include <stdio.h>

#include <corenoise/base/file.h>
#include <corenoise/base/json.h>

#include "redactor.h"

#define MAX_MAP_BYTES (256 * BIT(20))
/* So that a task's alias fits where its name did. */
#define MAX_ALIAS_NUMBER 999999999

static const char *const prefixes[NR_ALIAS_KINDS] = {
	"host-", "task-", "cgroup-", "net-",  "addr-",
	"id-",	 "file-", "name-",   "func-", CGROUP_ID_ALIAS,
};

struct alias_map {
	cJSON *json;
	struct table entries[NR_ALIAS_KINDS]; /* members of that, by the name's hash */
	u64 last[NR_ALIAS_KINDS];
};

const char *alias_for(struct alias_map *map, enum alias_kind kind, const char *name, size_t len)
{
	char *raw __autofree = xstrndup(name, len), *clean __autofree = printable(raw);
	cJSON *entry = table_get(&map->entries[kind], hash_text(clean));

	/* One input may show that a name is an interface's, and another not. */
	if (!entry && (kind == ALIAS_NET || kind == ALIAS_NAME))
		entry = table_get(&map->entries[kind == ALIAS_NET ? ALIAS_NAME : ALIAS_NET],
				  hash_text(clean));
	if (!entry) {
		entry = json_add(map->json,
				 label_printf("%s%llu", prefixes[kind], ++map->last[kind]).text,
				 cJSON_CreateString(clean));
		table_put(&map->entries[kind], hash_text(clean), entry);
	}
	return entry->string;
}

const char *alias_of_host(struct alias_map *map, const char *name)
{
	return name ? alias_for(map, ALIAS_HOST, name, strlen(name)) : NULL;
}

const char *alias_of_file(struct alias_map *map, const char *path)
{
	return path ? alias_for(map, ALIAS_FILE, path, strlen(path)) : NULL;
}

static bool index_entry(struct alias_map *map, cJSON *entry)
{
	u64 number;

	for (int kind = 0; kind < NR_ALIAS_KINDS && cJSON_IsString(entry); kind++) {
		if (!starts_with(entry->string, prefixes[kind]) ||
		    !parse_u64(entry->string + strlen(prefixes[kind]), &number) ||
		    number > MAX_ALIAS_NUMBER)
			continue;
		table_put(&map->entries[kind], hash_text(entry->valuestring), entry);
		map->last[kind] = MAX(map->last[kind], number);
		return true;
	}
	return false;
}

static int parse_map(struct alias_map *map, const struct strbuf *text, struct error *err)
{
	map->json = text->len ? json_parse(text->text, text->len, err) : cJSON_CreateObject();
	if (!map->json)
		return error_context(err, "not an alias map");
	if (!cJSON_IsObject(map->json))
		return fail(err, "not an alias map: it is not a JSON object");
	for (cJSON *entry = map->json->child; entry; entry = entry->next)
		if (!index_entry(map, entry))
			return fail(err, "not an alias map: '%.40s' is not an alias with a name",
				    entry->string);
	return 0;
}

static int read_map(const char *path, struct strbuf *text, struct error *err)
{
	FILE *file = fopen(path, "re");
	char block[BUFSIZ];
	size_t len;
	int failed;

	if (!file)
		return errno == ENOENT ? 0 : fail(err, "%s", strerror(errno));
	while (text->len <= MAX_MAP_BYTES && (len = fread(block, 1, sizeof(block), file)))
		strbuf_add(text, block, len);
	failed = ferror(file) ? fail(err, "%s", strerror(errno)) : 0;
	fclose(file);
	return text->len > MAX_MAP_BYTES ? fail(err, "too large for an alias map") : failed;
}

struct alias_map *alias_map_load(const char *path, struct error *err)
{
	struct alias_map *map = xcalloc(1, sizeof(*map));
	struct strbuf text __autofree = { 0 };

	if ((path && read_map(path, &text, err)) || parse_map(map, &text, err)) {
		error_context(err, path);
		alias_map_free(map);
		map = NULL;
	}
	return map;
}

int alias_map_save(const struct alias_map *map, const char *path, struct error *err)
{
	struct strbuf text __autofree = { 0 };

	json_finish(&text, cJSON_Duplicate(map->json, true), false);
	return write_file(path, text.text, text.len, 0600, err);
}

void alias_map_free(struct alias_map *map)
{
	if (!map)
		return;
	array_for_each(entries, map->entries)
		table_free(entries);
	cJSON_Delete(map->json);
	free(map);
}
