// SPDX-License-Identifier: GPL-2.0-only
/* The table of formats. */
#include "formats.h"

const char *const format_names[NR_FORMATS] = {
	[FORMAT_TEXT] = "text",
	[FORMAT_JSON] = "json",
	[FORMAT_HTML] = "html",
	[FORMAT_JUNIT] = "junit",
	[FORMAT_PROMETHEUS] = "prometheus",
	[FORMAT_PERFETTO] = "perfetto",
};

void render_report(struct strbuf *out, const struct report *report, enum format format,
		   const struct style *style)
{
	static renderer *const renderers[NR_FORMATS] = {
		[FORMAT_TEXT] = render_text,
		[FORMAT_JSON] = render_json,
		[FORMAT_HTML] = render_html,
		[FORMAT_JUNIT] = render_junit,
		[FORMAT_PROMETHEUS] = render_prometheus,
		[FORMAT_PERFETTO] = render_perfetto,
	};

	renderers[format](out, report, style);
}
