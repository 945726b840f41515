// SPDX-License-Identifier: GPL-2.0-only
/* Who set a cause going, and what they did, in the words of a manual page. */
#include <signal.h>

#include "diagnosis/fixes/common.h"

/* What stands for an action that the table lacks. */
static const struct action any_call = { "syscall", "makes a system call", .object = "",
					.flags = INCIDENTAL };
static const struct action any_work = { "kernel-work", "gives the kernel work",
					.flags = INCIDENTAL };

/* The list has spaces between its words, and a word may end in a star. */
static bool is_listed(const char *list, const char *name, size_t len)
{
	for (size_t word; list && *list; list += word + !!list[word]) {
		word = strcspn(list, " ");
		if (list[word - 1] == '*' ? len >= word - 1 && !strncmp(list, name, word - 1)
					  : len == word && !strncmp(list, name, word))
			return true;
	}
	return false;
}

/* Up to the entry of an interrupt: the frames beyond it are of whatever it interrupted. */
#define for_each_frame(frame, len, stack)                                                   \
	for (const char *frame = (stack);                                                   \
	     frame && (len = strcspn(frame, " ")) &&                                        \
	     !is_listed("asm_sysvec_* asm_common_interrupt el1h_64_irq*", frame, len);      \
	     frame = frame[len] ? frame + MIN(len + strlen(STACK_SEPARATOR), strlen(frame)) \
				: NULL)

/* The entry of a system call may end in a jump to its ksys_ function, and then leaves no frame. */
struct label system_call_of(const char *stack)
{
	static const char *const prefixes[] = { "__x64_sys_", "__arm64_sys_", "__ia32_sys_",
						"__do_sys_",  "__se_sys_",    "ksys_",
						"SyS_",	      "sys_" };
	struct label call = { 0 };
	size_t len;

	for_each_frame(frame, len, stack)
		array_for_each(prefix, prefixes)
			if (starts_with(frame, *prefix))
				call = label_printf("%.*s", (int)(len - strlen(*prefix)),
						    frame + strlen(*prefix));
	return call;
}

static const struct action *action_named(const char *id)
{
	const struct action *action = actions;

	while (!streq(action->id, id))
		action++;
	return action;
}

static bool has_frame(const struct action *action, const char *stack)
{
	size_t len;

	for_each_frame(frame, len, stack)
		if (is_listed(action->frames, frame, len))
			return true;
	return false;
}

/* A CPU stays in the mm_cpumask of a process that once ran there, and so gets its flushes. */
static bool is_by_another_process(const struct cause *cause)
{
	int pid = cause->key.origin.task.pid;

	return pid && cause->victim.pid && pid != cause->victim.pid;
}

static const struct action *action_in(const char *stack, const struct cause *cause)
{
	struct label call = system_call_of(stack);

	for (const struct action *action = actions; stack && action->id; action++) {
		/* Only a flush of the victim's TLB shows that the memory was the victim's. */
		if ((action->flags & (OF_VICTIM | ANY_IPI)) == OF_VICTIM &&
		    cause->key.mechanism != BY_TLB)
			continue;
		if (action->flags & OWN_MEMORY && is_by_another_process(cause))
			continue;
		if (has_frame(action, stack) ||
		    is_listed(action->calls, call.text, strlen(call.text)))
			return action;
	}
	return *call.text ? &any_call : NULL;
}

/* The first hop's, if that shows a purpose or the last shows nothing. */
static const char *telling_stack(const struct cause *cause)
{
	const struct origin *origin = &cause->key.origin;
	/* Without a stack, a work item's function is the one frame that is known. */
	const char *last = cause->stack ?: origin->kind == ORIGIN_WORK ? origin->name : NULL;

	if (is_purpose(action_in(origin->earlier, cause)) || !action_in(last, cause))
		return origin->earlier;
	return last;
}

const struct action *action_of(const struct cause *cause)
{
	const struct cause_key *key = &cause->key;
	const struct origin *origin = &key->origin;
	bool has_hops = origin->starter.tid && origin->starter.tid != origin->task.tid;

	if (is_stall(key) || key->mechanism == BY_KERNEL)
		return NULL;
	if (cause->irq_mover.tid)
		return action_named("move-irq");
	/* There the origin only ended the victim's wait, or completed another's request. */
	if (key->mechanism == BY_WAKEUP || key->flags & CAUSE_BLOCK)
		return NULL;
	if (key->signal)
		return action_named(key->signal == SIGCHLD ? "child-exit" : "signal");
	if (origin->kind == ORIGIN_TIMER && origin->starter.tid)
		return action_named("timer");
	return action_in(telling_stack(cause), cause) ?: has_hops ? &any_work : NULL;
}

/* The task that acted: a user's if one is at the start of the chain. */
static const struct who *actor_of(const struct cause *cause)
{
	const struct cause_key *key = &cause->key;

	if (cause->irq_mover.tid)
		return &cause->irq_mover;
	if (key->origin.starter.tid)
		return &key->origin.starter;
	return key->mechanism == BY_TASK ? &key->displacer : &key->origin.task;
}

/* A job that has already ended is nothing that a person can change, but its parent is. */
struct who culprit_of(const struct machine *machine, const struct cause *cause)
{
	const struct who *actor =
		cause->key.mechanism == BY_TASK ? &cause->key.displacer : actor_of(cause);
	bool has_ended = machine->threads.len && !thread_of(machine, actor);

	return with_process(machine, cause->parent.tid && has_ended ? cause->parent : *actor);
}

/* As x86 and arm64 number them. sigabbrev_np() needs a newer glibc than RHEL 8 has. */
static const char *signal_name(int number)
{
	static const char *const names[] = {
		NULL,	  "HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",
		"FPE",	  "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM",
		"STKFLT", "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",
		"XCPU",	  "XFSZ", "VTALRM", "PROF", "WINCH", "IO",   "PWR",  "SYS",
	};

	return (size_t)number < ARRAY_SIZE(names) ? names[number] : NULL;
}

static const char *deed_text(struct finding_ctx *ctx, const struct action *action,
			     const struct cause *cause)
{
	struct label call = system_call_of(telling_stack(cause));
	const char *victim = action->flags & OF_VICTIM ? victim_text(ctx) : NULL;
	const char *signal = signal_name(cause->key.signal);
	struct strbuf text = { 0 };

	if (signal && cause->key.signal != SIGCHLD)
		strbuf_printf(&text, "sends the signal SIG%s to", signal);
	else if (*call.text && action->object)
		strbuf_printf(&text, "calls %s%s%s", call.text, *action->object ? " " : "",
			      action->object);
	else if (*call.text && !is_purpose(action) && !(action->flags & OF_VICTIM))
		strbuf_printf(&text, "calls %s, which %s", call.text, action->words);
	else
		strbuf_puts(&text, action->words);
	if (action->flags & OF_IRQ)
		strbuf_printf(&text, " %s", irq_text(ctx, cause->key.irq, NULL));
	if (victim)
		strbuf_item(&text, " ", "%s", ctx->finding->victim.tid ? victim : "the process");
	return pool_take(&ctx->report->pool, &text);
}

const char *subject_text(struct finding_ctx *ctx)
{
	const struct who *actor = actor_of(ctx->group->lead), *culprit = &ctx->group->culprit;

	if (culprit->tid == actor->tid || ctx->key->displacer.tid == culprit->tid)
		return text_of(ctx, "%s", format_who(actor).text);
	return text_of(ctx, "%s, started by %s,", actor->comm ?: "a job", format_who(culprit).text);
}

/* Never its parent, which may be sshd. */
void fix_stop_actor(struct finding_ctx *ctx, const char *activity)
{
	fix_stop_process(ctx, actor_of(ctx->group->lead), activity);
}

void begin_with_action(struct finding_ctx *ctx)
{
	const struct action *action = ctx->group->action;
	struct finding *finding = ctx->finding;

	if (!action || ctx->group->own)
		return;
	finding->action = action->id;
	finding->action_text = deed_text(ctx, action, ctx->group->lead);
	finding->forces_faults = action->flags & FORCES_FAULTS;
	step(ctx, "%s %s", subject_text(ctx), finding->action_text);
	known_fix(ctx, &action->fix);
	ctx->has_cure = finding->fixes.len;
}

static const char *effect_text(struct finding_ctx *ctx)
{
	const struct cause_key *key = ctx->key;

	switch (key->mechanism) {
	case BY_TLB:
		return "and so flushes the TLB of";
	case BY_TIMER:
		return "which fires on";
	case BY_MIGRATION:
		return text_of(ctx, "and so moves %s to or from", victim_text(ctx));
	case BY_KWORKER:
		return "and so runs a kworker on";
	default:
		return key->displacer.tid && ctx->group->rule != RULE_IPI_NOISE
			       ? text_of(ctx, "and so runs %s on", key->displacer.comm ?: "a task")
			       : "and so interrupts";
	}
}

void end_with_action(struct finding_ctx *ctx)
{
	if (!ctx->group->action || ctx->group->own || ctx->key->mechanism == BY_TASK)
		return;
	blame(ctx, &ctx->group->culprit,
	      actor_of(ctx->group->lead)->tid == ctx->key->origin.task.tid ? ctx->key->origin.cpu
									   : NO_CPU);
	summarise(ctx, "%s %s, %s %s", subject_text(ctx), ctx->finding->action_text,
		  effect_text(ctx), where_text(ctx));
}
