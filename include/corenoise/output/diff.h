/* SPDX-License-Identifier: GPL-2.0-only */
/* Rendering a comparison. scripts/schema/diff.schema.json describes its JSON. */
#ifndef CORENOISE_OUTPUT_DIFF_H
#define CORENOISE_OUTPUT_DIFF_H

#include <corenoise/compare/diff.h>
#include <corenoise/output/output.h>

typedef void diff_renderer(struct strbuf *out, const struct diff *diff, const struct style *style);

diff_renderer render_diff_text, render_diff_json, render_diff_html;

/* Words that the text and the page share. */
struct label describe_run(const struct run *run);
/* "2,510 a second, 2.1% of the time, worst 6.14 ms"; empty if nothing was measured. */
struct label describe_tally(const struct tally *tally);

#endif
