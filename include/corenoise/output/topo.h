/* SPDX-License-Identifier: GPL-2.0-only */
/* The map of a machine. scripts/schema/topo.schema.json describes its JSON. */
#ifndef CORENOISE_OUTPUT_TOPO_H
#define CORENOISE_OUTPUT_TOPO_H

#include <corenoise/diagnosis/topo.h>
#include <corenoise/output/output.h>

/* Cores that were picked take the map's place unless the style is verbose. */
void render_topo_text(struct strbuf *out, const struct topo *topo, const struct style *style);
void render_topo_json(struct strbuf *out, const struct topo *topo);

#endif
