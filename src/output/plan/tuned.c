// SPDX-License-Identifier: GPL-2.0-only
/* A plan as one tuned.conf. What tuned's plugins cannot find by name is left to a script in it. */
#include <corenoise/machine/tunables.h>

#include "script.h"

#define PROFILE "corenoise"
#define SYSCTLS "/proc/sys/"

struct profile {
	struct script script;
	struct strbuf sysctl, sysfs;
};

static bool takes_step(struct script *script, const struct plan_step *step)
{
	struct profile *profile = (struct profile *)script;
	const struct fix_change *change = step->changes.items;
	const struct tunable *tunable =
		change->kind == SET_FILE ? tunable_find(change->target) : NULL;
	bool is_sysctl = starts_with(change->target, SYSCTLS);
	struct strbuf *out = is_sysctl ? &profile->sysctl : &profile->sysfs;

	/* `tuned-adm verify` compares the whole file, and only these rows hold one value. */
	if (step->changes.len > 1 || !tunable || !tunable->bad)
		return false;
	describe_step(out, step);
	strbuf_puts(out, step->fix->risk ? "#" : "");
	for (const char *at = change->target + (is_sysctl ? strlen(SYSCTLS) : 0); *at; at++)
		strbuf_putc(out, is_sysctl && *at == '/' ? '.' : *at);
	strbuf_printf(out, "=%s\n", change->value);
	*(step->fix->risk ? &script->held_count : &script->step_count) += 1;
	return true;
}

/* The names of the active profiles, with commas; NULL if there is none. */
static const char *active_profiles(struct script *script)
{
	char *names = pool_strdup(&script->pool, machine_setting(script->machine, ACTIVE_PROFILE));

	if (!names || !matches("+([a-zA-Z0-9_. -])", names))
		return NULL;
	for (char *space = names; (space = strchr(space, ' '));)
		*space = ',';
	return names;
}

/* An earlier plan may be the active profile, and its fixes no longer show as findings. */
static const char *free_name(struct script *script, const char *active)
{
	const char *earlier = active ? strstr(active, PROFILE) : NULL;
	unsigned long number;

	if (!earlier)
		return PROFILE;
	earlier += strlen(PROFILE);
	number = *earlier == '-' ? strtoul(earlier + 1, NULL, 10) : 0;
	return script_text(script, PROFILE "-%lu", MAX(number, 1UL) + 1);
}

static void put_heading(struct strbuf *out, const struct script *script, const char *name,
			const char *active)
{
	put_title(out, script, "tuned profile");
	strbuf_printf(
		out,
		"#\n"
		"# Read it first. Save it as /etc/tuned/%s/tuned.conf, or from tuned 2.23 on as\n"
		"# /etc/tuned/profiles/%s/tuned.conf:\n"
		"#\n"
		"#   tuned-adm profile %s\n"
		"#       makes the changes, now and at every boot\n"
		"#   tuned-adm %s",
		name, name, name, active ? "profile " : "off");
	for (const char *at = active ?: ""; *at; at++)
		strbuf_putc(out, *at == ',' ? ' ' : *at);
	strbuf_puts(out, "\n"
			 "#       puts the old values back\n"
			 "#\n"
			 "# /var/log/tuned/tuned.log says what could not be changed.\n");
}

/* tuned can only add to the words that the boot loader has, and a second list would be ignored. */
static void put_bootloader(struct strbuf *out, const struct boot_edit *boot, const char *name)
{
	if (!boot->added || *boot->removed || !boot->commands.len)
		return;
	strbuf_printf(
		out,
		"\n# In place of the boot line's command above, tuned can add those words: remove both #.\n"
		"#[bootloader]\n"
		"#cmdline_%s=+%s\n",
		name, boot->added);
}

/* Old versions of tuned want a value of several lines in quotes, and new ones want it indented. */
static void put_script(struct strbuf *out, const struct script *script, const char *name)
{
	struct strbuf shell __autofree = { 0 };

	strbuf_printf(
		out,
		"\n# As tuned loads this file, it copies the indented lines below to script.sh, beside it.\n"
		"[variables]\n"
		"%s_script=${f:exec:sh:-c:cd ${i:PROFILE_DIR} && sed -n 's/^  //p' tuned.conf >script.sh && chmod 700 script.sh}\n"
		"\n[%s]\n"
		"type=script\n"
		"priority=1000\n"
		"script=${i:PROFILE_DIR}/script.sh\n"
		"\n[%s-text]\n"
		"type=script\n"
		"enabled=false\n"
		"text=\"\"\"\n",
		name, name, name);
	strbuf_puts(&shell, "#!/bin/sh");
	put_steps(&shell, script);
	put_functions(&shell, script);
	/* Only a name in a comment can hold them. */
	for (char *quotes = shell.text; (quotes = strstr(quotes, "\"\"\""));)
		quotes[1] = '\'';
	for (char *rest = shell.text, *line; (line = strsep(&rest, "\n")) && rest;)
		strbuf_printf(out, "%s%s\n", *line ? "  " : "", line);
	strbuf_puts(out, " \"\"\"\n");
}

void render_plan_tuned(struct strbuf *out, const struct report *report)
{
	struct profile profile = { .script = { .lasting = true, .takes_step = takes_step } };
	struct script *script = &profile.script;
	const char *active, *name;

	script_build(script, report);
	active = active_profiles(script);
	name = free_name(script, active);
	put_heading(out, script, name, active);
	put_remainder(out, script);
	strbuf_puts(out, "\n[main]\nsummary=Keep noise off the protected CPUs\n");
	if (active)
		strbuf_printf(out, "include=%s\n", active);
	else
		strbuf_puts(out,
			    "# No profile is known to be active. To build on one: include=NAME\n");
	if (profile.sysctl.len)
		strbuf_printf(out, "\n[sysctl]%s", profile.sysctl.text);
	if (profile.sysfs.len)
		strbuf_printf(out, "\n[sysfs]%s", profile.sysfs.text);
	put_bootloader(out, &report->boot, name);
	if (has_steps(script))
		put_script(out, script, name);
	strbuf_free(&profile.sysctl);
	strbuf_free(&profile.sysfs);
	script_free(script);
}
