/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORENOISE_OUTPUT_TEXT_TOPO_MAP_H
#define CORENOISE_OUTPUT_TEXT_TOPO_MAP_H

#include <corenoise/diagnosis/topo.h>
#include <corenoise/output/layout.h>

/* A line that counts the machine's parts, and the grid of its cores. */
void put_topo_summary(const struct page *page, const struct machine *machine);
void put_topo_map(const struct page *page, const struct topo *topo);

#endif
