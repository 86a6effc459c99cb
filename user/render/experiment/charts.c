// SPDX-License-Identifier: GPL-2.0
#include "render/experiment/charts.h"

#include <inttypes.h>
#include <math.h>

#include "render/html/chart.h"
#include "render/text.h"

#define MAX_POINTS 40
#define MAX_SERIES NR_VARIANTS

/* A chart with room for its own numbers. */
struct plot {
	struct chart chart;
	struct chart_series series[MAX_SERIES];
	double values[MAX_SERIES][MAX_POINTS], errors[MAX_SERIES][MAX_POINTS];
	double x[MAX_POINTS];
	char texts[MAX_POINTS][64];
	const char *labels[MAX_POINTS];
};

static struct plot *plot_new(const char *title, const char *unit, const char *x_unit)
{
	struct plot *plot = g_new0(struct plot, 1);

	plot->chart = (struct chart){ .title = title,
				      .unit = unit,
				      .x_unit = x_unit,
				      .series = plot->series,
				      .labels = plot->labels };
	return plot;
}

static void add_series(struct plot *plot, const char *name)
{
	const size_t next = plot->chart.nr_series++;

	plot->series[next] = (struct chart_series){ name, plot->values[next], plot->errors[next] };
	for (size_t i = 0; i < MAX_POINTS; i++)
		plot->values[next][i] = NAN;
}

/* Of the latest series. */
static void set_point(struct plot *plot, size_t point, const char *label, struct spread spread,
		      double factor)
{
	const size_t series = plot->chart.nr_series - 1;

	g_strlcpy(plot->texts[point], label, sizeof(plot->texts[point]));
	plot->labels[point] = plot->texts[point];
	plot->values[series][point] = factor * spread.median;
	plot->errors[series][point] = factor * (spread.max - spread.min) / 2;
	plot->chart.nr_points = MAX(plot->chart.nr_points, point + 1);
}

static bool is_wanted(const struct series *series, enum tool tool, const char *event)
{
	return series->cells->tool == tool && !strcmp(series->cells->sampler.event, event) &&
	       !series->cells[series->nr_cells - 1].unavailable;
}

static void chart_sweep(FILE *out, const struct overhead *overhead, enum tool tool,
			const char *event)
{
	g_autofree char *title = g_strdup_printf("Slowdown under %s", tool_names[tool]);
	g_autofree char *x_unit = g_strdup_printf("period, in %s", event);
	g_autofree struct plot *plot = plot_new(title, "%", x_unit);

	for (const struct series *series = overhead->series;
	     series < overhead->series + overhead->nr_series; series++) {
		if (!is_wanted(series, tool, event))
			continue;
		add_series(plot, series->cells->variant->name);
		for (size_t i = 0; i < series->nr_cells; i++) {
			plot->x[i] = series->cells[i].sampler.period;
			set_point(plot, i, COUNT(plot->x[i]),
				  series->cells[i].figures[FIGURE_SLOWDOWN], 100);
		}
	}
	plot->chart.x = plot->x;
	plot->chart.log_x = plot->chart.log_y = true;
	if (plot->chart.nr_points > 1)
		chart_lines(out, &plot->chart);
}

void chart_sweeps(const struct page *page, const struct overhead *overhead, const char *event)
{
	for (enum tool tool = 0; page->html && tool < NR_TOOLS; tool++)
		chart_sweep(page->out, overhead, tool, event);
}

static double off_reference(const struct cell *cell)
{
	return fabs(log((double)cell->sampler.period / REFERENCE_PERIOD));
}

static const struct cell *reference_cell(const struct series *series)
{
	const struct cell *best = series->cells;

	for (const struct cell *cell = best; cell < series->cells + series->nr_cells; cell++)
		if (off_reference(cell) < off_reference(best))
			best = cell;
	return best;
}

static size_t point_named(const struct plot *plot, const char *label)
{
	size_t point = 0;

	while (point < plot->chart.nr_points && strcmp(plot->labels[point], label) != 0)
		point++;
	return point;
}

void chart_modes(const struct page *page, const struct overhead *overhead, const char *event,
		 enum overhead_figure figure, const char *title, const char *unit)
{
	g_autofree struct plot *plot = plot_new(NULL, unit, NULL);
	g_autofree char *caption = NULL;
	const struct cell *cell = NULL;

	for (enum tool tool = 0; tool < NR_TOOLS && overhead->unsampled[tool]; tool++) {
		add_series(plot, tool_names[tool]);
		for (size_t i = 0; i < overhead->nr_series; i++) {
			if (!is_wanted(&overhead->series[i], tool, event))
				continue;
			cell = reference_cell(&overhead->series[i]);
			set_point(plot, point_named(plot, cell->variant->name), cell->variant->name,
				  cell->figures[figure], figure == FIGURE_SLOWDOWN ? 100 : 1);
		}
	}
	if (!page->html || !cell)
		return;
	caption = g_strdup_printf("%s, every %s %s", title, COUNT(cell->sampler.period), event);
	plot->chart.title = caption;
	chart_bars(page->out, &plot->chart);
}

void chart_places(const struct page *page, const struct profile *profile,
		  const char *const *view_names, const char *title)
{
	g_autofree struct plot *plot = plot_new(title, "% of samples", NULL);

	for (enum view view = 0; page->html && view < NR_VIEWS; view++) {
		if (!place_samples(profile, profile->all, view))
			continue;
		add_series(plot, view_names[view]);
		for (size_t i = 0; i < MIN(profile->shown->len, MAX_POINTS); i++) {
			const struct place *place = profile->shown->pdata[i];
			g_autofree char *offset =
				g_strdup_printf("%#" PRIx64, place->location.offset);

			set_point(plot, i,
				  place->instruction	  ?:
					  place->function ?:
							    offset,
				  place_share(profile, place, view), 100);
		}
	}
	if (plot->chart.nr_points)
		chart_bars(page->out, &plot->chart);
}

/* Bins 0, 1 and 2 hold those values, and the later ones 3-4, 5-8 and so on. */
static uint64_t bin_end(unsigned int bin)
{
	return bin ? 1ULL << (bin - 1) : 0;
}

static void add_distribution(struct plot *plot, const struct histogram *histogram, uint64_t least,
			     uint64_t most)
{
	size_t point = 0;

	for (unsigned int bin = 0; bin < MAX_POINTS; bin++) {
		const uint64_t low = bin ? bin_end(bin - 1) + 1 : 0, high = bin_end(bin);
		const double share =
			(double)histogram_range(histogram, low, high).count / histogram->count;
		g_autofree char *label =
			g_strdup_printf("%s%s", low < high ? "≤" : "", COUNT(high));

		if (high >= least && low <= most)
			set_point(plot, point++, label, (struct spread){ share, share, share },
				  100);
	}
}

void chart_distributions(const struct page *page, const struct histogram *const *histograms,
			 const char *const *names, size_t count, const char *title,
			 const char *x_unit)
{
	g_autofree struct plot *plot = plot_new(title, "%", x_unit);
	uint64_t least = UINT64_MAX, most = 0;

	for (size_t i = 0; i < count; i++) {
		if (!histograms[i]->count)
			continue;
		least = MIN(least, histogram_quantile(histograms[i], 0));
		most = MAX(most, histogram_quantile(histograms[i], 1));
	}
	for (size_t i = 0; i < count; i++) {
		if (!histograms[i]->count)
			continue;
		add_series(plot, names[i]);
		add_distribution(plot, histograms[i], least, most);
	}
	if (page->html && plot->chart.nr_points)
		chart_columns(page->out, &plot->chart);
}
