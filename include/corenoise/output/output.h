/* SPDX-License-Identifier: GPL-2.0-only */
/* Rendering reports, comparisons, maps and plans. scripts/schema describes their JSON. */
#ifndef CORENOISE_OUTPUT_OUTPUT_H
#define CORENOISE_OUTPUT_OUTPUT_H

#include <corenoise/compare/fleet.h>
#include <corenoise/diagnosis/topo.h>

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_HTML,
	FORMAT_JUNIT,
	FORMAT_PROMETHEUS,
	FORMAT_PERFETTO,
	NR_FORMATS
};

extern const char *const format_names[NR_FORMATS];

struct style {
	bool verbose, colour;
	bool unicode;  /* the locale is UTF-8, so text may use arrows and bars */
	bool one_line; /* JSON as one line, to end a stream of JSON Lines */
};

void render_report(struct strbuf *out, const struct report *report, enum format format,
		   const struct style *style);

/* To cJSON_Delete(). Read it with json_get_*(), and it reads the same as one from a file. */
cJSON *report_to_json(const struct report *report) __allocates;

/* Adds name="value" to a list of labels, unless the value is NULL or empty. */
void prometheus_add_label(struct strbuf *labels, const char *name, const char *value);

enum plan_form {
	PLAN_SH,
	PLAN_TUNED,
	PLAN_SYSTEMD,
	NR_PLAN_FORMS
};

extern const char *const plan_form_names[NR_PLAN_FORMS];

/* The fixes and an IRQ placement, in a form that can undo itself. */
void render_plan(struct strbuf *out, const struct report *report, enum plan_form form);

/* Cores that were picked take the map's place unless the style is verbose. */
void render_topo_text(struct strbuf *out, const struct topo *topo, const struct style *style);
void render_topo_json(struct strbuf *out, const struct topo *topo);

typedef void diff_renderer(struct strbuf *out, const struct diff *diff, const struct style *style);

diff_renderer render_diff_text, render_diff_json, render_diff_html;

typedef void fleet_renderer(struct strbuf *out, const struct fleet *fleet,
			    const struct style *style);

fleet_renderer render_fleet_text, render_fleet_json, render_fleet_html, render_fleet_junit;

#endif
