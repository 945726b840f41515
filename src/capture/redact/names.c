// SPDX-License-Identifier: GPL-2.0-only
/* What takes the place of each kind of name. */
#include <corenoise/analysis/kernel_names.h>
#include <corenoise/base/names.h>
#include <corenoise/trace/spin.h>

#include "redactor.h"

/* The diagnosis knows these programs, and these stand-ins for a name. */
static const char public_comms[] =
	"@(corenoise|irqbalance|stalld|tuned|rtla|" SPINNER_PREFIX "+([0-9])|"
	"@(osnoise|timerlat|timerlatu)/+([0-9])|<idle>|<...>|idle|other|unnamed task)";

/* Tasks of these names get aliases too, but in a note each is just a word or a tool. */
static const char everyday_words[] =
	"@(sudo|su|sh|bash|cat|perf|trace-cmd|sos|tar|systemd|init|sleep|timeout|time|watch|top|"
	"head|tail|less|more|make|script|test|true|free|find|which|at|load|scan|probe|report|trace|"
	"victim|kernel|idle|core|cpu|task|work|timer|tick|noise|user|system|default|host|machine)";

static void note_rename(struct redactor *redactor, const char *real, size_t len,
			const char *redacted)
{
	struct rename *rename = pool_zalloc(redactor->pool, sizeof(*rename));

	*rename = (struct rename){ pool_adopt(redactor->pool, xstrndup(real, len)), redacted,
				   redactor->renames };
	redactor->renames = rename;
}

static void hide_in_prose(struct redactor *redactor, const char *name, size_t len,
			  const char *alias)
{
	if (len > 1 && !matches(everyday_words, label_printf("%.*s", (int)len, name).text))
		alias_index_add(&redactor->everything, name, len, alias);
}

const char *redactor_hide(struct redactor *redactor, enum alias_kind kind, const char *name,
			  size_t len)
{
	const char *alias = alias_for(redactor->map, kind, name, len);

	hide_in_prose(redactor, name, len, alias);
	return alias;
}

/* /proc shows more of a kernel thread's name than a trace does. */
u64 comm_key(const char *comm)
{
	return hash_bytes(comm, strnlen(comm, COMM_CHARS));
}

/* A name that a real kernel thread bears gives nothing away, whoever else has taken it. */
bool is_kernel_comm(const struct redactor *redactor, const char *comm)
{
	return table_get(&redactor->kernel_comms, comm_key(comm)) ||
	       (comm_is_kernel(comm) && !table_get(&redactor->user_comms, comm_key(comm)));
}

static void add_comm(struct redactor *redactor, struct strbuf *out, const char *comm)
{
	const char *from_whole = table_get(&redactor->cut_comms, comm_key(comm));

	if (matches(public_comms, comm))
		strbuf_puts(out, comm);
	else if (!is_kernel_comm(redactor, comm))
		strbuf_puts(out,
			    alias_for(redactor->map, ALIAS_TASK, comm, strnlen(comm, COMM_CHARS)));
	else if (strlen(comm) != COMM_CHARS)
		add_words(redactor, out, comm, NAME_WORDS);
	else if (from_whole)
		strbuf_puts(out, from_whole);
	else
		add_cut_words(redactor, out, comm);
}

static void add_device(struct redactor *redactor, struct strbuf *out, const char *name)
{
	add_words(redactor, out, name, NAME_WORDS);
}

static void add_handler(struct redactor *redactor, struct strbuf *out, const char *name)
{
	if (hard_kind_by_name(name) == HARD_DEVICE)
		add_device(redactor, out, name);
	else
		strbuf_puts(out, name);
}

/* Findings are grouped by this name, so it must equal a whole one's only if it did before. */
static void add_cut_handler(struct redactor *redactor, struct strbuf *out, const char *name)
{
	const char *whole = table_get(&redactor->done[NAME_HANDLER], hash_text(name));

	if (whole) {
		strbuf_puts(out, whole);
		return;
	}
	add_cut_words(redactor, out, name);
	for (const struct rename *other = redactor->renames; other;) {
		if (streq(other->redacted, out->text) && !streq(other->real, name)) {
			strbuf_putc(out, '~');
			other = redactor->renames;
		} else {
			other = other->next;
		}
	}
}

static void add_one_function(struct redactor *redactor, struct strbuf *out, const char *name)
{
	add_function(redactor, out, name, strlen(name));
}

static void add_stack(struct redactor *redactor, struct strbuf *out, const char *stack)
{
	for (const char *end; (end = strstr(stack, STACK_SEPARATOR));
	     stack = end + strlen(STACK_SEPARATOR)) {
		add_function(redactor, out, stack, end - stack);
		strbuf_puts(out, STACK_SEPARATOR);
	}
	add_one_function(redactor, out, stack);
}

static void (*const adders[NR_NAME_KINDS])(struct redactor *, struct strbuf *, const char *) = {
	[NAME_COMM] = add_comm,
	[NAME_HANDLER] = add_handler,
	[NAME_CUT_HANDLER] = add_cut_handler,
	[NAME_DEVICE] = add_device,
	[NAME_FUNCTION] = add_one_function,
	[NAME_STACK] = add_stack,
};

const char *redact_name(struct redactor *redactor, enum name_kind kind, const char *name)
{
	size_t len = strlen(name);
	u64 key = hash_bytes(name, len);
	const char *done = table_get(&redactor->done[kind], key);
	struct strbuf text __autofree = { 0 };

	if (done)
		return done;
	if (redactor->keeps_names || !len || streq(name, NAME_OVERFLOW))
		strbuf_puts(&text, name);
	else
		adders[kind](redactor, &text, name);
	done = (kind == NAME_COMM ? intern_comm : intern_long)(strbuf_text(&text));
	table_put(&redactor->done[kind], key, (void *)done);
	note_rename(redactor, name, len, done);
	/* A finding calls a kernel thread by what comes before the slash. */
	if (kind == NAME_COMM && strchr(name, '/') && strchr(done, '/'))
		note_rename(redactor, name, strcspn(name, "/"),
			    intern_len(done, strcspn(done, "/")));
	if (!streq(done, name))
		hide_in_prose(redactor, name, len, done);
	return done;
}
