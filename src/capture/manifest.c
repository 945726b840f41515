// SPDX-License-Identifier: GPL-2.0-only
/* manifest.json: what made the capture, on what machine, and what is in it. */
#include <corenoise/output/output.h>
#include <corenoise/output/phrases.h>

#include "members.h"

#define DMI "/sys/class/dmi/id/"
#define MICROCODE "/sys/devices/system/cpu/cpu0/microcode/version"

/* What a vendor's first reply asks for. Only people read it: the files are in before/ too. */
static void add_versions(cJSON *json, const struct machine *machine)
{
	cJSON *drivers;

	json_add_text(json, "kernel", machine->kernel);
	json_add_text(json, "bios_vendor", machine_setting(machine, DMI "bios_vendor"));
	json_add_text(json, "bios_version", machine_setting(machine, DMI "bios_version"));
	json_add_text(json, "bios_date", machine_setting(machine, DMI "bios_date"));
	json_add_text(json, "product", machine_setting(machine, DMI "product_name"));
	json_add_text(json, "microcode", machine_setting(machine, MICROCODE));
	/* One that came with the kernel has no version of its own. */
	drivers = json_add_object(json, "drivers");
	vec_for_each(setting, &machine->settings) {
		if (!ends_with(setting->path, "/driver") || json_get(drivers, setting->value))
			continue;
		json_add_text(drivers, setting->value,
			      machine_setting(
				      machine,
				      label_printf("/sys/module/%s/version", setting->value).text));
	}
}

static void add_left_out(cJSON *json, const struct event_log *log)
{
	u64 covered_ns = 0, longest_ns = 0;

	vec_for_each(range, &log->covered)
		covered_ns += range->to_ns - range->from_ns - 1;
	vec_for_each(core, &log->cores)
		longest_ns = MAX(longest_ns, core->dropped_max_ns);
	json_add_u64(json, "events", log->events_dropped);
	json_add_u64(json, "episodes", log->episodes_dropped);
	json_add_u64(json, "longest_episode_ns", longest_ns);
	json_add_u64(json, "events_cover_ns", covered_ns);
}

cJSON *manifest_make(const struct evidence *evidence, const struct contents *contents,
		     const struct event_log *log)
{
	cJSON *json = cJSON_CreateObject();

	json_add_int(json, MANIFEST_KEY, CAPTURE_FORMAT);
	json_add_text(json, "written_by", "corenoise " CORENOISE_VERSION);
	json_add_text(json, "started_at",
		      evidence->started_at ? phrase_utc(evidence->started_at).text : NULL);
	add_versions(json_add_object(json, "versions"), evidence->machine);
	record_save(json_add_object(json, "contents"), contents_fields, contents);
	if (log)
		add_left_out(json_add_object(json, "left_out"), log);
	record_save(json, evidence_fields, evidence);
	return json;
}

int manifest_check_format(const cJSON *json, struct error *err)
{
	double format = json_get_real(json, MANIFEST_KEY);
	const char *writer = json_get_text(json, "written_by");

	if (format > CAPTURE_FORMAT)
		return fail(err,
			    "this capture has format %g, newer than the format %d that corenoise "
			    "%s knows; open it with %.40s or later, or unpack it with tar and "
			    "read report.txt",
			    format, CAPTURE_FORMAT, CORENOISE_VERSION,
			    writer ?: "a newer corenoise");
	return format >= 1 ? 0 : fail(err, "damaged capture: manifest.json gives no format");
}

int manifest_read(const cJSON *json, struct evidence *evidence, struct contents *contents,
		  struct error *err)
{
	return record_load(json_get(json, "contents"), contents_fields, contents, NULL, err)
		       ?: record_load(json, evidence_fields, evidence, &evidence->pool, err);
}
