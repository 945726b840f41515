// SPDX-License-Identifier: GPL-2.0-only
/* Which names of tasks, hosts and interfaces are private. */
#include <fnmatch.h>

#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/names.h>
#include <corenoise/trace/spin.h>

#include "redactor.h"

#define SHORTEST_STUMP 3

/* The diagnosis knows these programs, and these stand-ins for a name. */
static const char public_comms[] =
	"@(corenoise|irqbalance|stalld|tuned|rtla|" SPINNER_PREFIX "+([0-9])|"
	"@(osnoise|timerlat|timerlatu)/+([0-9])|<idle>|<...>|idle|other|unnamed task)";

/* What the kernel, udev or a common tool would call an interface. */
static const char public_interfaces[] =
	"@(lo|@(@(en|wl|ww|ib)+([a-zP]+([0-9]))|p+([0-9])p+([0-9])|@(eth|em|ib|wlan|bond|team|br|"
	"virbr|docker|tun|tunl|tap|vlan|sit|dummy|can|usb|ifb|wg)+([0-9]))*(np+([0-9]))"
	"?([._]+([0-9])))";

/* Tasks of these names get aliases too, but in a note each is just a word or a tool. */
static const char everyday_words[] =
	"@(sudo|su|sh|bash|cat|perf|trace-cmd|sos|tar|systemd|init|sleep|timeout|time|watch|top|"
	"head|tail|less|more|make|script|test|true|free|find|which|at|load|scan|probe|report|trace|"
	"victim|kernel|idle|core|cpu|task|work|timer|tick|noise|user|system|default|host|machine)";

static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH);
}

const char *redactor_hide(struct redactor *redactor, enum alias_kind kind, const char *name,
			  size_t len)
{
	/* The kernel keeps only the start of a task's name, so that is what has the alias. */
	size_t significant = kind == ALIAS_TASK ? MIN(len, (size_t)COMM_LEN - 1) : len;
	const char *alias = alias_for(redactor->map, kind, name, significant);

	if (len > 1 && !matches(everyday_words, label_printf("%.*s", (int)len, name).text))
		glossary_add(&redactor->everything, name, len, alias);
	return alias;
}

/* /proc shows more of a kernel thread's name than a trace does. */
static u64 comm_key(const char *comm)
{
	return hash_bytes(comm, strnlen(comm, COMM_LEN - 1));
}

void redactor_note_user(struct redactor *redactor, const char *comm)
{
	if (comm)
		table_put(&redactor->user_comms, comm_key(comm), redactor);
}

static void hide_host(struct redactor *redactor, const char *name)
{
	size_t len = strlen(name), short_len = strcspn(name, ".");
	const char *alias = redactor_hide(redactor, ALIAS_HOST, name, len);

	glossary_add(&redactor->hosts, name, len, alias);
	if (short_len == len)
		return;
	glossary_add(&redactor->hosts, name, short_len, alias);
	glossary_add(&redactor->everything, name, short_len, alias);
}

static void hide_interface(struct redactor *redactor, const char *name)
{
	size_t len = strlen(name);

	if (starts_with(name, "enx") || starts_with(name, "wlx") || starts_with(name, "wwx") ||
	    !matches(public_interfaces, name))
		glossary_add(&redactor->devices, name, len,
			     redactor_hide(redactor, ALIAS_NET, name, len));
}

void redactor_init(struct redactor *redactor, struct alias_map *map, const struct machine *machine)
{
	*redactor = (struct redactor){ .map = map, .machine = machine };
	if (machine->hostname && *machine->hostname)
		hide_host(redactor, machine->hostname);
	vec_for_each(nic, &machine->nics)
		hide_interface(redactor, nic->name);
	vec_for_each(thread, &machine->threads)
		table_put(thread->kernel ? &redactor->kernel_comms : &redactor->user_comms,
			  comm_key(thread->comm), redactor);
}

void redactor_free(struct redactor *redactor)
{
	table_free(&redactor->kernel_comms);
	table_free(&redactor->user_comms);
	table_free(&redactor->hosts.aliases);
	table_free(&redactor->devices.aliases);
	table_free(&redactor->everything.aliases);
	table_free(&redactor->tasks_done);
	table_free(&redactor->devices_done);
}

/* A name that a real kernel thread bears gives nothing away, whoever else has taken it. */
static bool is_private_comm(const struct redactor *redactor, const char *comm)
{
	if (!*comm || streq(comm, NAME_OVERFLOW) || matches(public_comms, comm) ||
	    table_get(&redactor->kernel_comms, comm_key(comm)))
		return false;
	return table_get(&redactor->user_comms, comm_key(comm)) || !comm_is_kernel(comm);
}

/* "irq/47-exchange" may end with the stump of the interface "exchange-feed". */
static void hide_stump(struct redactor *redactor, const char *comm)
{
	for (const char *at = comm; (at = strpbrk(at, "-/")) && strlen(++at) >= SHORTEST_STUMP;) {
		vec_for_each(nic, &redactor->machine->nics) {
			const char *alias =
				glossary_find(&redactor->devices, nic->name, strlen(nic->name));

			if (alias && starts_with(nic->name, at))
				glossary_add(&redactor->devices, at, strlen(at), alias);
		}
	}
}

static const char *rewrite_kernel_comm(struct redactor *redactor, const char *comm)
{
	struct strbuf text = { 0 };
	size_t len = strlen(comm);

	if (len == COMM_LEN - 1)
		hide_stump(redactor, comm);
	redact_words(redactor->map, &text, comm, &redactor->devices);
	if (len < COMM_LEN && text.len >= COMM_LEN)
		strbuf_truncate(&text, COMM_LEN - 1);
	comm = intern_comm(strbuf_text(&text));
	strbuf_free(&text);
	return comm;
}

const char *redact_comm(struct redactor *redactor, const char *comm)
{
	u64 key = comm ? hash_bytes(comm, strlen(comm)) : 0;
	const char *done = table_get(&redactor->tasks_done, key);

	if (!comm || done)
		return comm ? done : NULL;
	if (is_private_comm(redactor, comm))
		done = intern_comm(redactor_hide(redactor, ALIAS_TASK, comm, strlen(comm)));
	else
		done = rewrite_kernel_comm(redactor, comm);
	table_put(&redactor->tasks_done, key, (void *)done);
	return done;
}

const char *redact_device(struct redactor *redactor, const char *name)
{
	u64 key = name ? hash_bytes(name, strlen(name)) : 0;
	const char *done = table_get(&redactor->devices_done, key);
	struct strbuf text = { 0 };

	if (!name || done)
		return name ? done : NULL;
	redact_words(redactor->map, &text, name, &redactor->devices);
	done = intern(strbuf_text(&text));
	strbuf_free(&text);
	table_put(&redactor->devices_done, key, (void *)done);
	return done;
}
