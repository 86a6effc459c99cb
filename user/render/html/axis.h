/* SPDX-License-Identifier: GPL-2.0 */
/* Maps values to pixels, with ticks at round numbers. */
#ifndef RENDER_HTML_AXIS_H
#define RENDER_HTML_AXIS_H

#include <stdbool.h>
#include <stdio.h>

struct axis {
	double from, to; /* in pixels */
	bool log;
	bool used;
	double low, high, step; /* as powers of ten if @log */
};

/* Whether @value has a place: it is a number, and positive if the axis is logarithmic. */
bool axis_takes(const struct axis *axis, double value);
void axis_include(struct axis *axis, double value);
/* Widens the range to round numbers. Call it once every value is included. */
void axis_round(struct axis *axis);
double axis_place(const struct axis *axis, double value);

/* Grid lines that cross the plot from @near, where their labels are, to @far. */
void axis_draw_x(FILE *out, const struct axis *axis, double near, double far);
void axis_draw_y(FILE *out, const struct axis *axis, double near, double far);

/* Three digits or so: "0.25", "12.5", "1.2M". */
void put_short_number(FILE *out, double value);

#endif
