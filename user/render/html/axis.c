// SPDX-License-Identifier: GPL-2.0
#include "render/html/axis.h"

#include <glib.h>
#include <math.h>

#define TICKS 5

bool axis_takes(const struct axis *axis, double value)
{
	return isfinite(value) && (!axis->log || value > 0);
}

void axis_include(struct axis *axis, double value)
{
	if (!axis_takes(axis, value))
		return;
	value = axis->log ? log10(value) : value;
	axis->low = axis->used ? MIN(axis->low, value) : value;
	axis->high = axis->used ? MAX(axis->high, value) : value;
	axis->used = true;
}

void axis_round(struct axis *axis)
{
	double rough, power;

	if (axis->high == axis->low)
		axis->high += MAX(1, fabs(axis->low) / 10);
	rough = (axis->high - axis->low) / TICKS;
	power = pow(10, floor(log10(rough)));
	rough /= power;
	axis->step = power * (rough > 5 ? 10 : rough > 2 ? 5 : rough > 1 ? 2 : 1);
	if (axis->log)
		axis->step = ceil(axis->step);
	axis->low = floor(axis->low / axis->step) * axis->step;
	axis->high = ceil(axis->high / axis->step - 1e-9) * axis->step;
}

double axis_place(const struct axis *axis, double value)
{
	double position = !axis->log ? value : value > 0 ? log10(value) : axis->low;

	return axis->from +
	       (axis->to - axis->from) * (position - axis->low) / (axis->high - axis->low);
}

void put_short_number(FILE *out, double value)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	size_t i = 0;

	for (; fabs(value) >= 999.5 && i + 1 < G_N_ELEMENTS(prefixes); i++)
		value /= 1000;
	fprintf(out, "%.3g%s", value, prefixes[i]);
}

static void draw(FILE *out, const struct axis *axis, bool upright, double near, double far)
{
	for (long i = 0; i <= lround((axis->high - axis->low) / axis->step); i++) {
		double position = (round(axis->low / axis->step) + i) * axis->step;
		double value = axis->log ? pow(10, position) : position;
		double at = axis_place(axis, value);

		if (upright)
			fprintf(out,
				"<path class=\"grid\" d=\"M%.1f %.1fH%.1f\"/>"
				"<text class=\"end\" x=\"%.1f\" y=\"%.1f\">",
				near, at, far, near - 6, at + 4);
		else
			fprintf(out,
				"<path class=\"grid\" d=\"M%.1f %.1fV%.1f\"/>"
				"<text class=\"middle\" x=\"%.1f\" y=\"%.1f\">",
				at, near, far, at, near + 15);
		put_short_number(out, value);
		fputs("</text>\n", out);
	}
}

void axis_draw_x(FILE *out, const struct axis *axis, double near, double far)
{
	draw(out, axis, false, near, far);
}

void axis_draw_y(FILE *out, const struct axis *axis, double near, double far)
{
	draw(out, axis, true, near, far);
}
