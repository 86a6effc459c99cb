// SPDX-License-Identifier: GPL-2.0
#include "render/html/page.h"

#include "render/escape.h"
#include "render/html/assets.h"

static void put_between(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	put_html(out, text);
	fputs(after, out);
}

#define PUT_FORMATTED(out, before, format, after)      \
	do {                                           \
		g_autofree char *text = NULL;          \
		va_list args;                          \
		va_start(args, format);                \
		text = g_strdup_vprintf(format, args); \
		va_end(args);                          \
		put_between(out, before, text, after); \
	} while (0)

void html_begin(FILE *out, const char *title, const char *subtitle, bool emulated)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
	      out);
	put_between(out, "<title>", title, emulated ? " (emulated)</title>\n" : "</title>\n");
	fprintf(out, "<style>\n%s</style>\n<script>\n%s</script>\n</head>\n<body>\n", page_css,
		page_js);
	put_between(out, "<header><span class=\"brand\">pmuscope</span><h1>", title, "</h1>");
	if (subtitle)
		put_between(out, "<p>", subtitle, "</p>");
	fputs("</header>\n", out);
	if (emulated)
		fputs("<p class=\"emulated\"><b>Emulated.</b> These cycles come from the lab's model "
		      "of a CPU, not from hardware.</p>\n",
		      out);
	fputs("<main>\n", out);
}

void html_end(FILE *out)
{
	fputs("</main>\n</body>\n</html>\n", out);
}

void html_heading(FILE *out, const char *format, ...)
{
	PUT_FORMATTED(out, "<h2>", format, "</h2>\n");
}

void html_paragraph(FILE *out, const char *format, ...)
{
	PUT_FORMATTED(out, "<p>", format, "</p>\n");
}

void html_note(FILE *out, const char *format, ...)
{
	PUT_FORMATTED(out, "<p class=\"note\">", format, "</p>\n");
}

void html_fact(FILE *out, const char *name, const char *format, ...)
{
	put_between(out, "<dl class=\"fact\"><dt>", name, "</dt>");
	PUT_FORMATTED(out, "<dd>", format, "</dd></dl>\n");
}
