/* SPDX-License-Identifier: GPL-2.0 */
/* Headings, prose and tables that come out as text or as HTML. */
#ifndef RENDER_EXPERIMENT_PAGE_H
#define RENDER_EXPERIMENT_PAGE_H

#include "render/experiment/data.h"

struct page {
	FILE *out;
	bool html;
	bool colour;
};

enum column_kind {
	COLUMN_TEXT,
	COLUMN_CODE,
	COLUMN_NUMBER,
	COLUMN_PERCENT,
	COLUMN_SHARE, /* a percentage with a bar */
};

struct column {
	const char *key;     /* in each row's JSON */
	const char *heading; /* a newline breaks it in text */
	enum column_kind kind;
	int decimals;
	bool with_range; /* adds plus or minus half the range of the repeats */
	bool if_varied;	 /* left out where all rows agree */
};

void page_begin(const struct page *page, const char *title, const struct setting *setting);
/* With the setting's notes. */
void page_end(const struct page *page, const struct setting *setting);

void page_heading(const struct page *page, const char *text);
void page_paragraph(const struct page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * @columns ends with an empty one. A column with no value at all is left out. In text, a row whose
 * "after_gap" is true gets an empty line before it.
 */
void page_table(const struct page *page, const json_t *rows, const struct column *columns);

#endif
