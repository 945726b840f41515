// SPDX-License-Identifier: GPL-2.0-only
/* The commands that change a boot line, for each family of distributions. */
#include <corenoise/base/table.h>

#include "boot.h"

#define GRUB_DIRECTORY "/etc/default/grub.d"
/* grub-mkconfig reads these in order, after /etc/default/grub, which so stays the owner's. */
#define GRUB_FILE GRUB_DIRECTORY "/99-corenoise.cfg"
#define GRUBBY "grubby --update-kernel=ALL"

/* Two runs: in one, older versions also remove the word that they have just added. */
static const char *grubby(struct report *report, const char *removed, const char *added)
{
	struct strbuf out = { 0 };

	if (*removed)
		strbuf_printf(&out, GRUBBY " --remove-args=%s", shell_word(report, removed));
	if (*added)
		strbuf_item(&out, " && ", GRUBBY " --args=%s", shell_word(report, added));
	return pool_take(&report->pool, &out);
}

static void add_each(struct report *report, struct strbuf *out, const char *option,
		     const char *words)
{
	char *copy __autofree = xstrdup(words);

	for (char *rest = copy, *word; (word = strsep(&rest, " "));)
		if (*word)
			strbuf_printf(out, " %s=%s", option, shell_word(report, word));
}

static const char *rpm_ostree(struct report *report, const char *removed, const char *added)
{
	struct strbuf out = { 0 };

	strbuf_puts(&out, "rpm-ostree kargs");
	add_each(report, &out, "--delete-if-present", removed);
	add_each(report, &out, "--append-if-missing", added);
	return pool_take(&report->pool, &out);
}

static void add_tool(struct report *report, const char *tool, typeof(grubby) *command)
{
	struct boot_edit *boot = &report->boot;

	*vec_push(&boot->commands) =
		(struct boot_command){ tool, command(report, boot->removed, boot->added),
				       command(report, boot->added, boot->removed) };
}

/* Each line ends in a tag, by which the undo finds it among those of earlier plans. */
static void add_update_grub(struct report *report, const struct word_edits *edits)
{
	struct strbuf names __autofree = { 0 }, out = { 0 };
	unsigned int tag = hash_text(report->boot.added) & 0xffffff;

	vec_for_each(word, &edits->words)
		if (*word->old)
			strbuf_item(&names, "|", "%s", word->name);
	/* The kernel takes - for _ in a name. */
	for (size_t i = 0; i < names.len; i++)
		names.text[i] = names.text[i] == '_' ? '.' : names.text[i];
	strbuf_printf(&out, "mkdir -p " GRUB_DIRECTORY " && printf '%%s #%06x\\n'", tag);
	if (names.len)
		strbuf_printf(
			&out,
			" 'drop() { echo \" $1\" | sed -E \"s/ (%s)(=[^ ]*)?\\\\b//g\"; }'"
			" 'GRUB_CMDLINE_LINUX=$(drop \"$GRUB_CMDLINE_LINUX\")'"
			" 'GRUB_CMDLINE_LINUX_DEFAULT=$(drop \"$GRUB_CMDLINE_LINUX_DEFAULT\")'",
			names.text);
	strbuf_printf(&out,
		      " 'GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX %s\"' >> " GRUB_FILE
		      " && update-grub",
		      report->boot.added);
	*vec_push(&report->boot.commands) = (struct boot_command){
		"update-grub", pool_take(&report->pool, &out),
		report_text(report, "sed -i '/ #%06x$/d' " GRUB_FILE " && update-grub", tag)
	};
}

/* A boot loader's files are scripts, so no other character may get into one. */
static bool is_plain(const char *words)
{
	return matches("*([a-zA-Z0-9_.,:/= -])", words);
}

void add_boot_commands(struct report *report, const struct word_edits *edits)
{
	const struct machine *machine = report->evidence->machine;
	const char *banner = machine_setting(machine, "/proc/version");
	bool is_red_hat = matches("*.@(el|fc|amzn)[0-9]*", machine->kernel ?: "");
	bool is_debian = contains(banner, "Debian") || contains(banner, "Ubuntu") ||
			 matches("*-@(amd64|arm64|generic|lowlatency|pve)", machine->kernel ?: "");

	if (!machine->boot.text)
		return;
	if (!is_plain(report->boot.removed) || !is_plain(report->boot.added)) {
		*vec_push(&report->boot.notes) =
			"An old word holds characters that a command cannot carry safely: edit the line by hand.";
	} else if (machine_boot_parameter(machine, "ostree")) {
		add_tool(report, "rpm-ostree", rpm_ostree);
		*vec_push(&report->boot.notes) =
			"On OpenShift, change the node's PerformanceProfile or MachineConfig instead.";
	} else {
		if (is_red_hat || !is_debian)
			add_tool(report, "grubby", grubby);
		if (!is_red_hat)
			add_update_grub(report, edits);
	}
}
