/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's function names, in a fraction of the time and space that libtraceevent takes. */
#ifndef CORENOISE_TRACE_SYMBOLS_H
#define CORENOISE_TRACE_SYMBOLS_H

struct tep_handle;
struct symbols;

/*
 * Reads the text of /proc/kallsyms and becomes the handle's resolver, so it must outlive the
 * handle's use. NULL if the text shows no addresses, as under kptr_restrict.
 */
struct symbols *symbols_load(struct tep_handle *tep, const char *kallsyms);
void symbols_free(struct symbols *symbols);

#endif
