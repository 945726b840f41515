// SPDX-License-Identifier: GPL-2.0-only
/* The answer to --spikes. */
#include <corenoise/base/table.h>

#include "output/formats.h"

void json_add_spike_log(cJSON *root, const struct spikes *spikes)
{
	cJSON *json, *list;

	if (!spikes) {
		json_add_null(root, "spike_log");
		json_add_null(root, "spikes");
		return;
	}
	json = json_add_object(root, "spike_log");
	json_add_text(json, "summary", spikes->headline);
	json_add_texts(json, "notes", spikes->notes.items, spikes->notes.len);
	json_add_u64(json, "lines", spikes->lines);
	json_add_text(json, "anchor", spike_anchor_names[spikes->anchor]);
	json_add(json, "shift_ns", cJSON_CreateRaw(label_printf("%lld", spikes->shift_ns).text));
	json_add_u64(json, "outside", spikes->outside);
	list = json_add_object(json, "verdicts");
	for (int verdict = NR_SPIKE_VERDICTS; verdict--;)
		json_add_u64(list, spike_verdict_names[verdict], spikes->counts[verdict]);
}

static const char *quoted_key(struct table *keys, const struct finding *finding)
{
	struct strbuf quoted = { 0 };
	char *key __autofree = NULL;

	if (!finding)
		return "null";
	if (!table_get(keys, (uintptr_t)finding)) {
		key = printable(finding->key);
		json_finish(&quoted, cJSON_CreateString(key), true);
		table_put(keys, (uintptr_t)finding, trim(strbuf_take(&quoted)));
	}
	return table_get(keys, (uintptr_t)finding);
}

static struct label number_or_null(u64 value)
{
	return value == UNMEASURED ? (struct label){ "null" } : label_printf("%llu", value);
}

/* By hand, as a tree of a million would take a gigabyte. */
void json_append_spikes(struct strbuf *out, const struct spikes *spikes, bool one_line)
{
	struct table keys __cleanup(table_free_values) = { 0 };
	const char *indent = one_line ? "" : "\n\t";

	strbuf_truncate(out, out->len - strlen(one_line ? "}\n" : "\n}\n"));
	strbuf_printf(out, ",%s\"spikes\":[", indent);
	vec_for_each(spike, &spikes->all)
		strbuf_printf(
			out,
			"%s%s{\"line\":%u,\"at_ns\":%lld,\"length_ns\":%s,\"explained_ns\":%llu,"
			"\"cpu\":%s,\"verdict\":\"%s\",\"finding\":%s}",
			spike == spikes->all.items ? "" : ",", indent, spike->line, spike->at_ns,
			number_or_null(spike->length_ns).text, spike->explained_ns,
			number_or_null(spike->cpu == NO_CPU ? UNMEASURED : (u64)spike->cpu).text,
			spike_verdict_names[spike->verdict], quoted_key(&keys, spike->finding));
	strbuf_puts(out, one_line ? "]}\n" : "]\n}\n");
}
