// SPDX-License-Identifier: GPL-2.0
#include "models/summary.h"

#include <math.h>
#include <string.h>

#include "models/formula.h"

struct evaluation {
	const struct summary *summary;
	const struct assumptions *assumptions;
	struct outcome *outcome;
};

const struct outcome *summary_outcome(const struct summary *summary, const char *name)
{
	for_each_outcome(outcome, summary)
		if (!strcmp(outcome->metric->name, name))
			return outcome;
	return NULL;
}

static void lacks(struct outcome *outcome, const char *what)
{
	what = g_intern_string(what);
	if (!g_ptr_array_find(outcome->missing, what, NULL))
		g_ptr_array_add(outcome->missing, (char *)what);
}

static double look_up_input(const struct evaluation *evaluation, const char **name)
{
	const struct summary *summary = evaluation->summary;
	const struct sums *sums = &summary->sums;
	double mhz = isnan(sums->mhz) && evaluation->assumptions->mhz ?
			     evaluation->assumptions->mhz :
			     sums->mhz;
	const struct {
		const char *name, *words;
		double value;
	} facts[] = {
		{ "T", "the elapsed time", sums->seconds },
		{ "CPUS", "counts for each CPU", sums->cpus },
		{ "MHZ", "the clock (--clock)", mhz },
		{ "CPSP", "the clock (--clock)", mhz },
		{ "MACHINE", "one machine type (--model)", NAN },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
		if (!strcmp(*name, facts[i].name)) {
			*name = facts[i].words;
			return facts[i].value;
		}
	}
	return model_count(summary->model, sums, *name, summary->privilege);
}

static double look_up(void *context, const char *name)
{
	const struct evaluation *evaluation = context;
	const struct outcome *earlier = summary_outcome(evaluation->summary, name);
	double value = earlier ? earlier->value : look_up_input(evaluation, &name);

	if (!isnan(value))
		evaluation->outcome->unconfirmed |= earlier && earlier->unconfirmed;
	else if (!earlier)
		lacks(evaluation->outcome, name);
	else
		for (unsigned int i = 0; i < earlier->missing->len; i++)
			lacks(evaluation->outcome, earlier->missing->pdata[i]);
	return value;
}

static void outcome_clear(void *data)
{
	struct outcome *outcome = data;

	g_ptr_array_unref(outcome->missing);
	g_free(outcome->working);
}

static void work_out(struct outcome *outcome, struct summary *summary,
		     const struct assumptions *assumptions, bool explain)
{
	const struct metric *metric = outcome->metric;
	struct evaluation evaluation = { summary, assumptions, outcome };
	struct formula formula = { .look_up = look_up, .context = &evaluation };
	const double *given = metric->unit == UNIT_CONSTANT && assumptions->constants ?
				      g_hash_table_lookup(assumptions->constants, metric->name) :
				      NULL;

	outcome->missing = g_ptr_array_new();
	if (given) {
		outcome->value = *given;
		return;
	}
	formula.working = explain ? g_string_new(NULL) : NULL;
	outcome->unconfirmed = metric->flags & METRIC_UNCONFIRMED;
	outcome->value = formula_evaluate(&formula, metric->formula);
	outcome->working = explain ? g_string_free(formula.working, FALSE) : NULL;
	if (metric->unit == UNIT_VERDICT && outcome->value == 0)
		outcome->value = NAN;
	if (isnan(outcome->value))
		outcome->unconfirmed = false;
	else if (formula.clamped && !summary->clamped)
		summary->clamped = metric->name;
}

/* A verdict that does not hold lacks nothing, and must not hide one that cannot be reached. */
static bool is_nearer(const struct outcome *candidate, const struct outcome *best)
{
	if (!isnan(candidate->value) || !best->missing->len)
		return true;
	return candidate->missing->len && candidate->missing->len <= best->missing->len;
}

static void take_row(struct summary *summary, struct outcome *row,
		     const struct assumptions *assumptions, bool explain)
{
	struct outcome *best = (struct outcome *)summary_outcome(summary, row->metric->name);

	if (best && !isnan(best->value))
		return;
	work_out(row, summary, assumptions, explain);
	if (!best) {
		g_array_append_val(summary->outcomes, *row);
	} else if (is_nearer(row, best)) {
		outcome_clear(best);
		*best = *row;
	} else {
		outcome_clear(row);
	}
}

void summary_evaluate(struct summary *summary, const struct assumptions *assumptions, bool explain)
{
	const struct model *model = summary->model;

	summary->cycles = model_count(model, &summary->sums, "cycles", summary->privilege);
	summary->instructions =
		model_count(model, &summary->sums, "instructions", summary->privilege);
	summary->outcomes = g_array_sized_new(TRUE, TRUE, sizeof(struct outcome), 1);
	g_array_set_clear_func(summary->outcomes, outcome_clear);
	for (const struct section *section = model->sections; section->title; section++) {
		for (const struct metric *metric = section->metrics; metric->name; metric++) {
			struct outcome row = { .metric = metric, .section = section };

			take_row(summary, &row, assumptions, explain);
		}
	}
}

void summary_free(struct summary *summary)
{
	g_array_unref(summary->outcomes);
	sums_clear(&summary->sums);
	g_free(summary);
}
