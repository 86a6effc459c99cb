/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arithmetic that the models' tables are written in: numbers, names, brackets, + - * /,
 * < <= > >=, & (and), and three functions:
 *
 *   max(a, b)       the larger
 *   clamp(a)        a remainder that cannot be negative; that it was is reported
 *   some(a, b...)   the sum of those that are known
 *
 * An unknown value is NAN, and makes whatever is worked out from it unknown.
 */
#ifndef MODELS_FORMULA_H
#define MODELS_FORMULA_H

#include <glib.h>
#include <stdbool.h>

struct formula {
	double (*look_up)(void *context, const char *name);
	void *context;
	/* If set, receives the formula with a number in place of each name. */
	GString *working;
	bool clamped;

	const char *at, *copied;
};

double formula_evaluate(struct formula *formula, const char *text);

#endif
