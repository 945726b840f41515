// SPDX-License-Identifier: GPL-2.0-only
/* Escaping, and the frame of a page. It has no script and loads nothing. */
#include "html.h"

extern const char html_style[] __attribute__((visibility("hidden")));
__asm__(".pushsection .rodata\n"
	".globl html_style\n"
	".hidden html_style\n"
	"html_style: .incbin \"src/output/html/html.css\"\n"
	".byte 0\n"
	".popsection");

static void put_escaped(struct strbuf *out, const char *text)
{
	char *clean __autofree = printable(text ?: "");

	strbuf_add_xml(out, clean);
}

void markup(struct strbuf *out, const char *format, ...)
{
	const char *at;
	va_list args;

	va_start(args, format);
	while ((at = strchr(format, '%'))) {
		strbuf_add(out, format, at - format);
		format = at + 1 + strcspn(at + 1, "sduf%");
		switch (*format++) {
		case 's':
			put_escaped(out, va_arg(args, const char *));
			break;
		case 'd':
			strbuf_printf(out, "%d", va_arg(args, int));
			break;
		case 'u':
			strbuf_printf(out, "%zu", va_arg(args, size_t));
			break;
		case 'f':
			strbuf_printf(out, "%.*f", at[2] - '0', va_arg(args, double));
			break;
		default:
			strbuf_putc(out, '%');
		}
	}
	va_end(args);
	strbuf_puts(out, format);
}

void html_begin(struct strbuf *out, const char *kind, const char *title)
{
	markup(out,
	       "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
	       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	       "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\"/>\n"
	       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
	       "<title>corenoise: %s</title>\n<style>\n",
	       title);
	strbuf_puts(out, html_style);
	markup(out,
	       "</style>\n</head>\n<body>\n<main>\n<p class=\"brand\"><b>corenoise</b> %s</p>\n",
	       kind);
}

void html_end(struct strbuf *out)
{
	markup(out, "<footer>Written by corenoise %s</footer>\n</main>\n</body>\n</html>\n",
	       CORENOISE_VERSION);
}

void html_badge(struct strbuf *out, const char *tone, const char *text)
{
	markup(out, "<span class=\"badge %s\">%s</span>", tone, text);
}

void html_verdict(struct strbuf *out, const char *tone, const char *headline)
{
	markup(out, "<h1 class=\"%s\">%s</h1>\n", tone, headline);
}

void html_table_begin(struct strbuf *out, const char *heading)
{
	markup(out, "<div class=\"scroll\"><table>\n<thead><tr>");
	for (const char *end; (end = strchr(heading, '|')); heading = end + 1) {
		bool numbers = *heading == '>';

		markup(out, "<th class=\"%s\">%s</th>", numbers ? "n" : "t",
		       label_printf("%.*s", (int)(end - heading - numbers), heading + numbers)
			       .text);
	}
	markup(out, "</tr></thead>\n<tbody>\n");
}

void html_table_end(struct strbuf *out)
{
	markup(out, "</tbody>\n</table></div>\n");
}

static void put_fact(struct strbuf *out, const char *name, const char *value)
{
	if (value)
		markup(out, "<li><span>%s</span> %s</li>", name, value);
}

void html_provenance(struct strbuf *out, const struct evidence *evidence)
{
	put_fact(out, "host", evidence->machine->hostname);
	put_fact(out, "kernel", evidence->machine->kernel);
	if (evidence->started_at)
		put_fact(out, "started", phrase_utc(evidence->started_at).text);
}
