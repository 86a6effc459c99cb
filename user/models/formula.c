// SPDX-License-Identifier: GPL-2.0
#include "models/formula.h"

#include <math.h>
#include <string.h>

static double conjunction(struct formula *formula);

static bool accept(struct formula *formula, const char *token)
{
	formula->at += strspn(formula->at, " ");
	if (!g_str_has_prefix(formula->at, token))
		return false;
	formula->at += strlen(token);
	return true;
}

/* Formulas come only from the built-in tables, so a syntax error is a bug. */
static void expect(struct formula *formula, const char *token)
{
	if (!accept(formula, token))
		g_error("expected '%s' in a formula, at '%s'", token, formula->at);
}

static double variable(struct formula *formula)
{
	const char *start = formula->at;
	g_autofree char *name = NULL;
	double value;

	while (g_ascii_isalnum(*formula->at) || *formula->at == '_' || *formula->at == '.')
		formula->at++;
	if (formula->at == start)
		g_error("expected a name in a formula, at '%s'", start);
	name = g_strndup(start, formula->at - start);
	value = formula->look_up(formula->context, name);
	if (formula->working) {
		g_string_append_len(formula->working, formula->copied, start - formula->copied);
		if (isnan(value))
			g_string_append_c(formula->working, '?');
		else
			g_string_append_printf(formula->working,
					       fabs(value) >= 1e7 ? "%.0f" : "%.8g", value);
		formula->copied = formula->at;
	}
	return value;
}

static double larger(struct formula *formula)
{
	double a = conjunction(formula), b;

	expect(formula, ",");
	b = conjunction(formula);
	return isnan(a) || a > b ? a : b;
}

static double clamped(struct formula *formula)
{
	double value = conjunction(formula);

	formula->clamped |= value < 0;
	return value < 0 ? 0 : value;
}

static double sum_of_known(struct formula *formula)
{
	double sum = NAN;

	do {
		double value = conjunction(formula);

		if (!isnan(value))
			sum = isnan(sum) ? value : sum + value;
	} while (accept(formula, ","));
	return sum;
}

static double operand(struct formula *formula)
{
	static const struct {
		const char *opening;
		double (*inside)(struct formula *formula);
	} brackets[] = { { "(", conjunction },
			 { "max(", larger },
			 { "clamp(", clamped },
			 { "some(", sum_of_known } };

	for (size_t i = 0; i < G_N_ELEMENTS(brackets); i++) {
		if (accept(formula, brackets[i].opening)) {
			double value = brackets[i].inside(formula);

			expect(formula, ")");
			return value;
		}
	}
	if (g_ascii_isdigit(*formula->at))
		return g_ascii_strtod(formula->at, (char **)&formula->at);
	return variable(formula);
}

static double product(struct formula *formula)
{
	double value = operand(formula);

	for (;;) {
		if (accept(formula, "*"))
			value *= operand(formula);
		else if (accept(formula, "/"))
			value /= operand(formula);
		else
			return isfinite(value) ? value : NAN;
	}
}

static double sum(struct formula *formula)
{
	double value = product(formula);

	for (;;) {
		if (accept(formula, "+"))
			value += product(formula);
		else if (accept(formula, "-"))
			value -= product(formula);
		else
			return value;
	}
}

static double comparison(struct formula *formula)
{
	/* So that a result that is exactly on a threshold is not pushed across it by rounding. */
	static const double tolerance = 1e-12;
	double left = sum(formula), right;
	bool less = accept(formula, "<"), or_equal;

	if (!less && !accept(formula, ">"))
		return left;
	or_equal = accept(formula, "=");
	right = sum(formula);
	if (isnan(left) || isnan(right))
		return NAN;
	if (fabs(left - right) <= tolerance * fabs(right))
		return or_equal;
	return less == (left < right);
}

static double conjunction(struct formula *formula)
{
	double value = comparison(formula);

	while (accept(formula, "&"))
		value *= comparison(formula);
	return value;
}

double formula_evaluate(struct formula *formula, const char *text)
{
	double value;

	formula->at = formula->copied = text;
	value = conjunction(formula);
	if (*formula->at)
		g_error("unexpected '%s' in a formula", formula->at);
	if (formula->working)
		g_string_append(formula->working, formula->copied);
	return value;
}
