/* SPDX-License-Identifier: GPL-2.0-only */
/* The script that every form of a plan runs: its steps, and the shell functions that they call. */
#ifndef CORENOISE_OUTPUT_PLAN_SCRIPT_H
#define CORENOISE_OUTPUT_PLAN_SCRIPT_H

#include <corenoise/diagnosis/placement.h>

#include "output/formats.h"

/* PART(its name, its file in shell/, the parts that it calls). A script has only those it needs. */
/* clang-format off */
#define SHELL_PARTS(PART) \
	PART(FILE, file, 0) \
	PART(CPUS, cpus, 0) \
	PART(FIND, find, 0) \
	PART(DEVICE, device, BIT(PART_FIND)) \
	PART(IRQ, irq, BIT(PART_FILE)) \
	PART(IRQ_NUMBER, irq_number, BIT(PART_IRQ)) \
	PART(IRQ_NAME, irq_name, BIT(PART_IRQ) | BIT(PART_FIND)) \
	PART(TASK, task, 0) \
	PART(TASK_NUMBER, task_number, BIT(PART_TASK)) \
	PART(TASK_NAME, task_name, BIT(PART_TASK) | BIT(PART_FIND)) \
	PART(POLICY, policy, BIT(PART_TASK)) \
	PART(UNIT, unit, 0) \
	PART(IRQBALANCE, irqbalance, 0) \
	PART(CHANNELS, channels, 0) \
	PART(SWAP, swap, 0) \
	PART(CHANGE, change, 0)
/* clang-format on */

#define PART_NAME(name, file, calls) PART_##name,
enum shell_part {
	SHELL_PARTS(PART_NAME) NR_SHELL_PARTS
};

struct script {
	const struct report *report;
	const struct machine *machine;
	bool lasting; /* it is for later boots, so it may hold no number that one changes */
	/* Optional. Returns whether the form has a way of its own to make this step. */
	bool (*takes_step)(struct script *script, const struct plan_step *step);

	struct plan plan;
	struct strbuf steps, held, advice, fleeting;
	size_t step_count, held_count;
	u64 parts;
	string_vec units;	   /* whose tasks it looks for */
	struct table irq_searches; /* the one IRQ that each finds, or the script if it finds more */
	struct pool pool;
};

#define script_text(script, ...) pool_printf(&(script)->pool, __VA_ARGS__)
#define script_needs(script, part) ((script)->parts |= BIT(part))
#define has_steps(script) ((script)->steps.len || (script)->held.len)

/* steps.c */
void script_build(struct script *script, const struct report *report);
void script_free(struct script *script);
const char *script_word(struct script *script, const char *text);
/* A change's targets, as one shell word that does not depend on the boot. */
const char *plain_targets(struct script *script, const struct fix_change *change);
/* An IRQ's first handler. */
const char *first_handler(struct script *script, const char *handlers);

/* lasting.c. Each gives a shell word; or NULL, and why a later boot could not find the target. */
const char *lasting_targets(struct script *script, const struct plan_step *step,
			    const struct fix_change *change, const char **why);
const char *lasting_irq_search(struct script *script, const struct irq *irq, const char *name);

/* shell.c: the steps as a function, and then all that runs them. */
void put_steps(struct strbuf *out, const struct script *script);
void put_functions(struct strbuf *out, const struct script *script);

/* comments.c. Wrapped, and inert whatever the text holds. */
void comment(struct strbuf *out, const char *format, ...) __printf(2, 3);
void describe_step(struct strbuf *out, const struct plan_step *step);
void put_title(struct strbuf *out, const struct script *script, const char *form);
/* The boot line, what cannot last, and the advice that is no command. */
void put_remainder(struct strbuf *out, const struct script *script);

typedef void plan_renderer(struct strbuf *out, const struct report *report);
plan_renderer render_plan_tuned, render_plan_systemd;

#endif
