// SPDX-License-Identifier: GPL-2.0
#include "render/escape.h"

#include <glib.h>
#include <string.h>

char *escape_terminal(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *safe = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (g_unichar_iscntrl(c))
			g_string_append_printf(safe, "\\x%02x", c);
		else
			g_string_append_unichar(safe, c);
	}
	return g_string_free(safe, FALSE);
}

void put_terminal(FILE *out, const char *text)
{
	g_autofree char *safe = escape_terminal(text);

	fputs(safe, out);
}

void put_html(FILE *out, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree char *safe = g_markup_escape_text(valid, -1);

	fputs(safe, out);
}

void put_csv(FILE *out, const char *text)
{
	g_autofree char *safe = escape_terminal(text);
	gboolean formula = *safe && strchr("=+-@", *safe);

	if (!formula && !strpbrk(safe, "\",;")) {
		fputs(safe, out);
		return;
	}
	fputs(formula ? "\"'" : "\"", out);
	for (const char *at = safe; *at; at++) {
		if (*at == '"')
			fputc('"', out);
		fputc(*at, out);
	}
	fputc('"', out);
}

json_t *json_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_string(valid) : json_null();
}
