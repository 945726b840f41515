// SPDX-License-Identifier: GPL-2.0-only
/* A plan as one unit file, which feeds its script to the shell at every boot. */
#include "script.h"

/* systemd takes C escapes and % specifiers here, and an empty line discards all before it. */
static void put_input(struct strbuf *out, char *script)
{
	for (char *line; (line = strsep(&script, "\n"));) {
		const char *text = line + strspn(line, "\t");
		bool is_prose = !*text || matches("#@( |#)*", text);

		if (is_prose) {
			strbuf_printf(out, "%s\n", text);
			continue;
		}
		strbuf_printf(out, "%sStandardInputText=", *line == '#' ? "#" : "");
		for (line += *line == '#'; *line; line++) {
			if (*line == '\\' || *line == '%')
				strbuf_putc(out, *line);
			strbuf_putc(out, *line);
		}
		strbuf_putc(out, '\n');
	}
}

void render_plan_systemd(struct strbuf *out, const struct report *report)
{
	struct script script = { .lasting = true };
	struct strbuf shell __autofree = { 0 };

	script_build(&script, report);
	put_title(out, &script, "unit");
	strbuf_puts(
		out,
		"#\n"
		"# Read it first. It needs systemd 236. Save it as /etc/systemd/system/corenoise-plan.service:\n"
		"#\n"
		"#   systemctl enable --now corenoise-plan    makes the changes, now and at every boot\n"
		"#   systemctl disable --now corenoise-plan   puts the old values back, unless it had failed\n"
		"#   journalctl -u corenoise-plan             says what could not be changed\n"
		"#\n"
		"# It holds only what was wrong when it was written, so save a later one under another name.\n");
	put_remainder(out, &script);
	strbuf_puts(
		out,
		"\n[Unit]\n"
		"Description=Keep noise off the protected CPUs\n"
		"Documentation=man:corenoise-plan(1)\n"
		"# So that it can follow any service without a cycle, and is not undone at shutdown.\n"
		"DefaultDependencies=no\n"
		"# Most network drivers set their IRQs up only when the link is opened.\n"
		"Wants=network-online.target\n"
		"After=basic.target network-online.target");
	vec_for_each_ptr(unit, &script.units)
		strbuf_printf(out, " %s", unit);
	strbuf_puts(out, "\n\n[Install]\n"
			 "WantedBy=multi-user.target\n"
			 "\n[Service]\n"
			 "Type=oneshot\n"
			 "RemainAfterExit=yes\n"
			 "ExecStart=/bin/sh -s apply\n"
			 "ExecStop=/bin/sh -s undo\n");
	put_steps(&shell, &script);
	put_functions(&shell, &script);
	strbuf_truncate(&shell, shell.len - 1);
	put_input(out, shell.text);
	script_free(&script);
}
