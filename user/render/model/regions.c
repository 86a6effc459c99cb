// SPDX-License-Identifier: GPL-2.0
#include "render/model/regions.h"

#include <string.h>

#include "render/escape.h"
#include "render/histogram.h"
#include "render/html/chart.h"
#include "render/html/page.h"
#include "render/html/table.h"
#include "render/model/grid.h"
#include "render/model/words.h"

#define HISTOGRAMS_SHOWN 24
#define OCTAVES		 65

static const char *main_name(const struct regions *regions)
{
	return regions->measures->pdata[regions_main_measure(regions)];
}

static double share_of_all(const struct regions *regions, const struct region *region)
{
	unsigned int m = regions_main_measure(regions);
	double all = 0;

	for (unsigned int i = 0; i < regions->list->len; i++)
		all += ((const struct region *)regions->list->pdata[i])->measures[m].self;
	return all ? region->measures[m].self / all : 0;
}

static char *overhead_words(const struct regions *regions)
{
	GString *text = g_string_new("Taken off each call, as the cost of timing it:");

	for (unsigned int m = 0; m < regions->measures->len; m++)
		g_string_append_printf(text, "%s %" G_GUINT64_FORMAT " %s", m ? "," : "",
				       g_array_index(regions->overheads, uint64_t, m),
				       (char *)regions->measures->pdata[m]);
	return g_string_free(text, FALSE);
}

static void print_table(FILE *out, const struct regions *regions)
{
	GPtrArray *grid = grid_new();

	grid_row(grid);
	grid_cell(grid, g_strdup("region"));
	grid_cell(grid, g_strdup("calls"));
	grid_cell(grid, g_strconcat("own ", main_name(regions), NULL));
	for (unsigned int m = 0; m < regions->measures->len; m++)
		grid_cell(grid, g_strdup(regions->measures->pdata[m]));
	for (unsigned int i = 0; i < regions->list->len; i++) {
		const struct region *region = regions->list->pdata[i];

		grid_row(grid);
		grid_cell(grid, g_strdup_printf("%*s%s", 2 * (int)region->depth, "", region->name));
		grid_cell(grid, count_words(region->calls));
		grid_cell(grid, g_strdup_printf("%.1f%%", 100 * share_of_all(regions, region)));
		for (unsigned int m = 0; m < regions->measures->len; m++)
			grid_cell(grid, count_words(region->measures[m].total));
	}
	grid_print(out, grid, "lr");
}

void regions_text(FILE *out, const struct regions *regions, bool colour)
{
	g_autofree char *overheads = overhead_words(regions);
	g_autofree char *unit = escape_terminal(main_name(regions));
	struct histogram_style style = { .unit = unit, .occurrences = "calls", .colour = colour };

	fputs("\nRegions\n", out);
	print_table(out, regions);
	fputs("  ", out);
	put_terminal(out, overheads);
	fputs(".\n", out);
	for (unsigned int i = 0; i < regions->notes->len; i++) {
		fputs("  Note: ", out);
		put_terminal(out, regions->notes->pdata[i]);
		fputs(".\n", out);
	}
	for (unsigned int i = 0; i < MIN(regions->list->len, HISTOGRAMS_SHOWN); i++) {
		const struct region *region = regions->list->pdata[i];
		const struct histogram *histogram =
			&region->measures[regions_main_measure(regions)].histogram;
		g_autofree char *path = regions_path(regions, i);

		if (!histogram->count)
			continue;
		fputc('\n', out);
		put_terminal(out, path);
		fputc('\n', out);
		histogram_print_summary(out, histogram, &style);
		histogram_print(out, histogram, &style);
	}
	if (regions->list->len > HISTOGRAMS_SHOWN)
		fputs("\nThe other regions' histograms are in --format html and json.\n", out);
}

static void draw_histogram(FILE *out, const struct histogram *histogram, const char *title,
			   const char *unit)
{
	g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
	uint64_t low = histogram_quantile(histogram, 0), last = histogram_quantile(histogram, 1);
	double calls[OCTAVES], cost[OCTAVES];

	low = low ? 1ULL << g_bit_nth_msf(low, -1) : 0;
	for (uint64_t high = 0; !labels->len || high < last; low = high + 1) {
		struct mass mass;

		high = low ? 2 * low - 1 : 0;
		mass = histogram_range(histogram, low, high);
		calls[labels->len] = 100.0 * mass.count / histogram->count;
		cost[labels->len] = histogram->sum ? 100.0 * mass.sum / histogram->sum : 0;
		g_ptr_array_add(labels, count_words(low));
	}
	chart_columns(
		out,
		&(struct chart){ .title = title,
				 .unit = "%",
				 .series = (const struct chart_series[]){ { "calls", calls, NULL },
									  { "cost", cost, NULL } },
				 .nr_series = 2,
				 .nr_points = labels->len,
				 .labels = (const char *const *)labels->pdata,
				 .x_unit = unit });
}

static void put_table(FILE *out, const struct regions *regions)
{
	g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(headings, g_strdup("Region"));
	g_ptr_array_add(headings, g_strdup(">Calls"));
	g_ptr_array_add(headings, g_strconcat(">Own ", main_name(regions), NULL));
	for (unsigned int m = 0; m < regions->measures->len; m++)
		g_ptr_array_add(headings, g_strconcat(">", regions->measures->pdata[m], NULL));
	g_ptr_array_add(headings, NULL);
	html_table_begin(out, (const char *const *)headings->pdata);
	for (unsigned int i = 0; i < regions->list->len; i++) {
		const struct region *region = regions->list->pdata[i];
		g_autofree char *path = regions_path(regions, i);

		html_row(out);
		html_code_cell(out, path);
		html_number_cell(out, region->calls, 0, NULL);
		html_share_cell(out, share_of_all(regions, region));
		for (unsigned int m = 0; m < regions->measures->len; m++)
			html_number_cell(out, region->measures[m].total, 0, NULL);
	}
	html_table_end(out);
}

void regions_html(FILE *out, const struct regions *regions)
{
	g_autofree char *overheads = overhead_words(regions);

	html_heading(out, "Regions");
	for (unsigned int i = 0; i < regions->notes->len; i++)
		html_note(out, "%s", (char *)regions->notes->pdata[i]);
	put_table(out, regions);
	html_paragraph(out, "%s.", overheads);
	for (unsigned int i = 0; i < regions->list->len; i++) {
		const struct region *region = regions->list->pdata[i];
		const struct histogram *histogram =
			&region->measures[regions_main_measure(regions)].histogram;
		g_autofree char *path = regions_path(regions, i);

		if (histogram->count)
			draw_histogram(out, histogram, path, main_name(regions));
	}
}
