// SPDX-License-Identifier: GPL-2.0
#include "render/html/chart.h"

#include <glib.h>
#include <math.h>

#include "render/escape.h"
#include "render/html/axis.h"

/* In pixels. */
#define WIDTH	    620
#define PLOT_HEIGHT 220
#define PLOT_LEFT   48
#define PLOT_TOP    24
#define FOOT	    38
#define LETTER	    6.6

#define MAX_LABEL_LETTERS 36
#define COLOURS		  12 /* .c0 to .c11 in page.css */

struct box {
	double left, top, right, bottom;
};

static void put_text(FILE *out, const char *anchor, double x, double y, const char *text)
{
	fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", anchor, x, y);
	put_html(out, text ?: "");
	fputs("</text>\n", out);
}

static void figure_begin(FILE *out, const struct chart *chart, double height)
{
	fputs("<figure><figcaption>", out);
	put_html(out, chart->title ?: "");
	fputs("</figcaption><p class=\"legend\">", out);
	for (size_t i = 0; chart->nr_series > 1 && i < chart->nr_series; i++) {
		fprintf(out, "<span class=\"key c%zu\">", i % COLOURS);
		put_html(out, chart->series[i].name);
		fputs("</span> ", out);
	}
	fprintf(out, "</p>\n<svg role=\"img\" viewBox=\"0 0 %d %.0f\">\n", WIDTH, height);
}

static void figure_end(FILE *out)
{
	fputs("</svg></figure>\n", out);
}

static void put_tooltip(FILE *out, const struct chart *chart, size_t series, size_t point)
{
	const struct chart_series *shown = &chart->series[series];
	g_autofree char *x = chart->labels ? g_strdup(chart->labels[point]) :
					     g_strdup_printf("%g", chart->x[point]);
	g_autofree char *text = g_strdup_printf("%s, %s: %.6g %s", shown->name ?: "", x,
						shown->values[point], chart->unit ?: "");

	fputs("<title>", out);
	put_html(out, text);
	fputs("</title>", out);
}

static void put_bar(FILE *out, const struct chart *chart, size_t series, size_t point,
		    struct box box)
{
	fprintf(out, "<rect class=\"c%zu\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">",
		series % COLOURS, MIN(box.left, box.right), MIN(box.top, box.bottom),
		fabs(box.right - box.left), fabs(box.bottom - box.top));
	put_tooltip(out, chart, series, point);
	fputs("</rect>\n", out);
}

static double error_of(const struct chart_series *series, size_t point)
{
	return series->errors && isfinite(series->errors[point]) ? series->errors[point] : 0;
}

static void put_error(FILE *out, struct box line)
{
	if (line.left != line.right || line.top != line.bottom)
		fprintf(out, "<path class=\"error\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", line.left,
			line.top, line.right, line.bottom);
}

static void fit_values(struct axis *axis, const struct chart *chart)
{
	axis_include(axis, 0);
	for (const struct chart_series *at = chart->series; at < chart->series + chart->nr_series;
	     at++)
		for (size_t i = 0; i < chart->nr_points; i++) {
			axis_include(axis, at->values[i] - error_of(at, i));
			axis_include(axis, at->values[i] + error_of(at, i));
		}
	axis_round(axis);
}

static double label_width(const struct chart *chart)
{
	size_t longest = 0;

	for (size_t i = 0; i < chart->nr_points; i++)
		longest = MAX(longest, strlen(chart->labels[i]));
	return MIN(longest, MAX_LABEL_LETTERS) * LETTER + 14;
}

/* The frame of a chart with one row, @pitch high, for each point. */
static void begin_rows(FILE *out, const struct chart *chart, const struct axis *x, double pitch)
{
	double bottom = pitch * chart->nr_points;

	figure_begin(out, chart, bottom + FOOT);
	axis_draw_x(out, x, bottom, 0);
	put_text(out, "middle", (x->from + x->to) / 2, bottom + FOOT - 5, chart->unit);
	for (size_t i = 0; i < chart->nr_points; i++) {
		g_autofree char *label = g_utf8_make_valid(chart->labels[i], -1);

		if (g_utf8_strlen(label, -1) > MAX_LABEL_LETTERS)
			*g_utf8_offset_to_pointer(label, MAX_LABEL_LETTERS) = '\0';
		put_text(out, "end ink", x->from - 8, (i + 0.5) * pitch + 4, label);
	}
}

void chart_bars(FILE *out, const struct chart *chart)
{
	struct axis x = { .from = label_width(chart), .to = WIDTH - 48 };
	const double thickness = 14, gap = 10, pitch = thickness * chart->nr_series + gap;

	fit_values(&x, chart);
	begin_rows(out, chart, &x, pitch);
	for (size_t s = 0; s < chart->nr_series; s++)
		for (size_t i = 0; i < chart->nr_points; i++) {
			double value = chart->series[s].values[i];
			double error = error_of(&chart->series[s], i);
			double y = i * pitch + gap / 2 + (s + 0.5) * thickness;

			if (!isfinite(value))
				continue;
			put_bar(out, chart, s, i,
				(struct box){ axis_place(&x, 0), y - 6, axis_place(&x, value),
					      y + 6 });
			put_error(out, (struct box){ axis_place(&x, value - error), y,
						     axis_place(&x, value + error), y });
			fprintf(out, "<text x=\"%.1f\" y=\"%.1f\">",
				axis_place(&x, MAX(value + error, 0)) + 4, y + 4);
			put_short_number(out, value);
			fputs("</text>\n", out);
		}
	figure_end(out);
}

/* Where the part that @series adds to a stacked bar begins. */
static double stack_base(const struct chart *chart, size_t series, size_t point)
{
	double own = chart->series[series].values[point], base = 0;

	for (size_t s = 0; s < series; s++)
		if (chart->series[s].values[point] * own > 0)
			base += chart->series[s].values[point];
	return base;
}

void chart_stacked(FILE *out, const struct chart *chart)
{
	struct axis x = { .from = label_width(chart), .to = WIDTH - 20, .used = true };
	const double pitch = 38;

	for (size_t s = 0; s < chart->nr_series; s++)
		for (size_t i = 0; i < chart->nr_points; i++)
			axis_include(&x, stack_base(chart, s, i) + chart->series[s].values[i]);
	axis_round(&x);
	begin_rows(out, chart, &x, pitch);
	for (size_t s = 0; s < chart->nr_series; s++)
		for (size_t i = 0; i < chart->nr_points; i++) {
			double value = chart->series[s].values[i], base = stack_base(chart, s, i);
			struct box box = { axis_place(&x, base), i * pitch + 6,
					   axis_place(&x, base + value), (i + 1) * pitch - 6 };

			if (!isfinite(value))
				continue;
			put_bar(out, chart, s, i, box);
			if (fabs(box.right - box.left) < 6 * LETTER)
				continue;
			fprintf(out, "<text class=\"middle inside\" x=\"%.1f\" y=\"%.1f\">",
				(box.left + box.right) / 2, (i + 0.5) * pitch + 4);
			put_short_number(out, value);
			fputs("</text>\n", out);
		}
	figure_end(out);
}

/* The middle of a point's share of the width. */
static double slot(const struct chart *chart, double point)
{
	return PLOT_LEFT + (WIDTH - 20 - PLOT_LEFT) * (point + 0.5) / chart->nr_points;
}

/* The frame of a chart whose values rise; returns their axis. */
static struct axis begin_plot(FILE *out, const struct chart *chart, bool log)
{
	struct axis y = { .from = PLOT_TOP + PLOT_HEIGHT, .to = PLOT_TOP, .log = log };

	fit_values(&y, chart);
	figure_begin(out, chart, y.from + FOOT);
	axis_draw_y(out, &y, PLOT_LEFT, WIDTH - 20);
	put_text(out, "start", 0, 11, chart->unit);
	put_text(out, "middle", (PLOT_LEFT + WIDTH - 20) / 2.0, y.from + FOOT - 5, chart->x_unit);
	return y;
}

static void put_slot_labels(FILE *out, const struct chart *chart)
{
	size_t every = ceil((label_width(chart) - LETTER) / (slot(chart, 1) - slot(chart, 0)));

	for (size_t i = 0; i < chart->nr_points; i += every)
		put_text(out, "middle", slot(chart, i), PLOT_TOP + PLOT_HEIGHT + 15,
			 chart->labels[i]);
}

static void put_upright_error(FILE *out, const struct axis *y, const struct chart_series *series,
			      size_t point, double x)
{
	double value = series->values[point], error = error_of(series, point);

	put_error(out,
		  (struct box){ x, axis_place(y, value - error), x, axis_place(y, value + error) });
}

void chart_columns(FILE *out, const struct chart *chart)
{
	struct axis y = begin_plot(out, chart, false);

	if (chart->nr_points)
		put_slot_labels(out, chart);
	for (size_t s = 0; s < chart->nr_series; s++)
		for (size_t i = 0; i < chart->nr_points; i++) {
			double left = slot(chart, i - 0.4 + 0.8 * s / chart->nr_series);
			double right = slot(chart, i - 0.4 + 0.8 * (s + 1) / chart->nr_series);
			double value = chart->series[s].values[i];

			if (!isfinite(value))
				continue;
			put_bar(out, chart, s, i,
				(struct box){ left, axis_place(&y, value), right,
					      axis_place(&y, 0) });
			put_upright_error(out, &y, &chart->series[s], i, (left + right) / 2);
		}
	figure_end(out);
}

static void put_line(FILE *out, const struct chart *chart, size_t s, const struct axis *x,
		     const struct axis *y)
{
	g_autoptr(GString) path = g_string_new(NULL);

	for (size_t i = 0; i < chart->nr_points; i++) {
		double value = chart->series[s].values[i];
		double across = chart->x ? axis_place(x, chart->x[i]) : slot(chart, i);

		if (!axis_takes(y, value) || !isfinite(across))
			continue;
		g_string_append_printf(path, "%c%.1f %.1f", path->len ? 'L' : 'M', across,
				       axis_place(y, value));
		put_upright_error(out, y, &chart->series[s], i, across);
		fprintf(out, "<circle class=\"c%zu\" cx=\"%.1f\" cy=\"%.1f\" r=\"3\">", s % COLOURS,
			across, axis_place(y, value));
		put_tooltip(out, chart, s, i);
		fputs("</circle>\n", out);
	}
	fprintf(out, "<path class=\"line c%zu\" d=\"%s\"/>\n", s % COLOURS, path->str);
}

void chart_lines(FILE *out, const struct chart *chart)
{
	struct axis y = begin_plot(out, chart, chart->log_y);
	struct axis x = { .from = PLOT_LEFT, .to = WIDTH - 20, .log = chart->log_x };

	if (chart->x) {
		for (size_t i = 0; i < chart->nr_points; i++)
			axis_include(&x, chart->x[i]);
		axis_round(&x);
		axis_draw_x(out, &x, y.from, y.to);
	} else if (chart->nr_points) {
		put_slot_labels(out, chart);
	}
	for (size_t s = 0; s < chart->nr_series; s++)
		put_line(out, chart, s, &x, &y);
	figure_end(out);
}
