/* SPDX-License-Identifier: GPL-2.0 */
/* A self-contained page, in light and dark. Every string given to it is shown as text. */
#ifndef RENDER_HTML_PAGE_H
#define RENDER_HTML_PAGE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* @subtitle may be NULL. */
void html_begin(FILE *out, const char *title, const char *subtitle, bool emulated);
void html_end(FILE *out);

void html_heading(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
void html_paragraph(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Something that the reader should weigh before trusting the figures. */
void html_note(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A headline figure. Those that follow each other form a row. */
void html_fact(FILE *out, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
