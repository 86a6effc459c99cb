// SPDX-License-Identifier: GPL-2.0
#include "render/experiment/page.h"

#include <math.h>

#include "render/html/page.h"
#include "render/html/table.h"
#include "render/model/grid.h"
#include "render/text.h"

#define MAX_COLUMNS 16
#define BAR_WIDTH   6

void page_begin(const struct page *page, const char *title, const struct setting *setting)
{
	g_autofree char *repeats = g_strdup_printf(
		"Medians of %u interleaved repeats, ± half their range.", setting->repeats);
	g_autofree char *subtitle = g_strdup_printf(
		"%s on %s%s%s. %s", setting->command ?: "Built-in workloads", setting->cpu,
		setting->core ? ", " : "", setting->core ?: "",
		setting->repeats > 1 ? repeats : "One run of each kind, so ± tells nothing.");

	if (page->html) {
		html_begin(page->out, title, subtitle, setting->emulated);
		return;
	}
	fprintf(page->out, "%s%s%s%s\n", ink(page->colour, INK_BOLD), title,
		setting->emulated ? " (emulated)" : "", ink(page->colour, INK_PLAIN));
	print_wrapped(page->out, "", subtitle);
}

void page_end(const struct page *page, const struct setting *setting)
{
	if (setting->notes->len)
		page_heading(page, "Notes");
	for (unsigned int i = 0; i < setting->notes->len; i++) {
		if (page->html)
			html_note(page->out, "%s", (const char *)setting->notes->pdata[i]);
		else
			print_wrapped(page->out, "- ", setting->notes->pdata[i]);
	}
	if (page->html)
		html_end(page->out);
}

void page_heading(const struct page *page, const char *text)
{
	if (page->html)
		html_heading(page->out, "%s", text);
	else
		fprintf(page->out, "\n%s%s%s\n", ink(page->colour, INK_BOLD), text,
			ink(page->colour, INK_PLAIN));
}

void page_paragraph(const struct page *page, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (page->html)
		html_paragraph(page->out, "%s", text);
	else
		print_wrapped(page->out, "", text);
}

static bool is_worth_showing(const struct column *column, const json_t *rows)
{
	const json_t *first = NULL;

	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *value = json_object_get(json_array_get(rows, i), column->key);

		if (!value || json_is_null(value))
			continue;
		first = first ?: value;
		if (!column->if_varied || !json_equal(value, first))
			return true;
	}
	return false;
}

struct reading {
	double value, half_range; /* in the column's unit */
	const char *unit;
};

static struct reading read_cell(const struct column *column, const json_t *row)
{
	const struct spread spread = spread_from_json(json_object_get(row, column->key));
	const bool percent = column->kind >= COLUMN_PERCENT;
	const double factor = percent ? 100 : 1, step = pow(10, -column->decimals);

	/* Adding 0 turns a rounded "-0" into "0". */
	return (struct reading){ round(factor * spread.median / step) * step + 0.0,
				 factor * (spread.max - spread.min) / 2, percent ? "%" : "" };
}

static char *spell(const char *sign, double value, int decimals, const char *unit)
{
	g_autofree char *digits = html_grouped(value, decimals);

	return isfinite(value) ? g_strconcat(sign, digits, unit, NULL) :
				 g_strdup(*sign ? "" : "n/a");
}

static char *bar_of(double percent)
{
	char *bar;
	size_t size;
	FILE *stream = open_memstream(&bar, &size);

	print_bar(stream, percent / 100, BAR_WIDTH, false);
	fclose(stream);
	return bar;
}

static void add_cells(GPtrArray *grid, const struct column *column, const json_t *row)
{
	const struct reading reading = read_cell(column, row);

	if (column->kind < COLUMN_NUMBER)
		grid_cell(grid,
			  g_strdup(json_string_value(json_object_get(row, column->key)) ?: ""));
	else
		grid_cell(grid, spell("", reading.value, column->decimals, reading.unit));
	if (column->with_range)
		grid_cell(grid, spell("±", reading.half_range, column->decimals, ""));
	if (column->kind == COLUMN_SHARE)
		grid_cell(grid, bar_of(reading.value));
}

static int extra_cells(const struct column *column)
{
	return column->with_range + (column->kind == COLUMN_SHARE);
}

/* One of the heading's two lines. */
static void add_headings(GPtrArray *grid, const struct column **columns, bool upper)
{
	grid_row(grid);
	for (; *columns; columns++) {
		const char *heading = (*columns)->heading, *newline = strchr(heading, '\n');

		if (upper)
			grid_cell(grid, g_strndup(heading, newline ? newline - heading : 0));
		else
			grid_cell(grid, g_strdup(newline ? newline + 1 : heading));
		for (int i = 0; i < extra_cells(*columns); i++)
			grid_cell(grid, g_strdup(""));
	}
}

static void text_table(FILE *out, const json_t *rows, const struct column **columns)
{
	g_autoptr(GString) alignment = g_string_new(NULL);
	GPtrArray *grid = grid_new();
	bool tall = false;

	for (const struct column **column = columns; *column; column++) {
		g_string_append_printf(alignment, "%c%.*s",
				       (*column)->kind < COLUMN_NUMBER ? 'l' : 'r',
				       extra_cells(*column), "ll");
		tall |= strchr((*column)->heading, '\n') != NULL;
	}
	fputc('\n', out);
	if (tall)
		add_headings(grid, columns, true);
	add_headings(grid, columns, false);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);

		if (i && json_is_true(json_object_get(row, "after_gap")))
			grid_row(grid);
		grid_row(grid);
		for (const struct column **column = columns; *column; column++)
			add_cells(grid, *column, row);
	}
	grid_print(out, grid, alignment->str);
}

static void put_html_cells(FILE *out, const struct column *column, const json_t *row)
{
	const char *text = json_string_value(json_object_get(row, column->key));
	const struct reading reading = read_cell(column, row);

	if (column->kind == COLUMN_TEXT)
		html_text_cell(out, text);
	else if (column->kind == COLUMN_CODE)
		html_code_cell(out, text);
	else if (column->kind == COLUMN_SHARE)
		html_share_cell(out, reading.value / 100);
	else
		html_number_cell(out, reading.value, column->decimals, reading.unit);
	if (column->with_range)
		html_number_cell(out, reading.half_range, column->decimals, NULL);
}

static void html_table(FILE *out, const json_t *rows, const struct column **columns)
{
	g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);

	for (const struct column **column = columns; *column; column++) {
		char *heading = g_strconcat((*column)->kind < COLUMN_NUMBER ? "" : ">",
					    (*column)->heading, NULL);

		g_ptr_array_add(headings, g_strdelimit(heading, "\n", ' '));
		if ((*column)->with_range)
			g_ptr_array_add(headings, g_strdup(">±"));
	}
	g_ptr_array_add(headings, NULL);
	html_table_begin(out, (const char *const *)headings->pdata);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		html_row(out);
		for (const struct column **column = columns; *column; column++)
			put_html_cells(out, *column, json_array_get(rows, i));
	}
	html_table_end(out);
}

void page_table(const struct page *page, const json_t *rows, const struct column *columns)
{
	const struct column *shown[MAX_COLUMNS + 1] = {};
	size_t count = 0;

	for (; columns->key; columns++)
		if (is_worth_showing(columns, rows))
			shown[count++] = columns;
	if (count)
		(page->html ? html_table : text_table)(page->out, rows, shown);
}
