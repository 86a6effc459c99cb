// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "models/stat_run.h"
#include "render/html/chart.h"
#include "render/html/page.h"
#include "render/html/table.h"
#include "render/model/columns.h"
#include "render/model/model.h"
#include "render/model/regions.h"
#include "render/model/sections.h"
#include "render/model/words.h"

static void owned_cell(FILE *out, char *text)
{
	html_text_cell(out, text);
	g_free(text);
}

static void outcome_cell(FILE *out, const struct outcome *outcome)
{
	const char *mark = outcome && outcome->unconfirmed ? "*" : "";
	g_autofree char *percent = g_strconcat("%", mark, NULL);

	if (!outcome || isnan(outcome->value))
		html_number_cell(out, NAN, 0, NULL);
	else if (outcome->metric->unit == UNIT_VERDICT)
		owned_cell(out, g_strconcat(outcome->metric->about, mark, NULL));
	else if (outcome->metric->unit == UNIT_FRACTION)
		html_number_cell(out, 100 * outcome->value, 2, percent);
	else if (outcome->metric->unit == UNIT_PERCENT)
		html_number_cell(out, outcome->value, 2, percent);
	else
		html_number_cell(out, outcome->value, outcome->metric->unit == UNIT_COUNT ? 0 : 4,
				 mark);
}

static void draw_bar(FILE *out, const struct shown_section *section, const struct model *model)
{
	const GPtrArray *parts = section->parts;
	enum metric_unit unit = ((const struct outcome *)parts->pdata[0])->metric->unit;
	g_autofree struct chart_series *series = g_new0(struct chart_series, parts->len);
	g_autofree double *values = g_new(double, parts->len);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < parts->len; i++) {
		const struct outcome *part = parts->pdata[i];

		g_ptr_array_add(names, metric_label(part->metric, model));
		values[i] = part->value * (unit == UNIT_FRACTION ? 100 : 1);
		series[i] = (struct chart_series){ .name = names->pdata[i], .values = &values[i] };
	}
	chart_stacked(out, &(struct chart){ .title = section->title,
					    .unit = unit == UNIT_COUNT ? "cycles" :
						    unit == UNIT_RATIO ? "CPI" :
									 "%",
					    .series = series,
					    .nr_series = parts->len,
					    .nr_points = 1,
					    .labels = (const char *const[]){ "all" } });
}

static void put_section(FILE *out, const struct shown_section *section, const struct model *model)
{
	html_heading(out, "%s", section->title);
	if (section->parts->len)
		draw_bar(out, section, model);
	html_table_begin(out, (const char *const[]){ "Metric", ">Value", "Meaning", NULL });
	for (unsigned int i = 0; i < section->results->len; i++) {
		const struct outcome *outcome = section->results->pdata[i];
		const char *about =
			outcome->metric->unit == UNIT_VERDICT ? "" : outcome->metric->about;
		g_autofree char *lack = outcome_lack(outcome);

		html_row(out);
		owned_cell(out, metric_label(outcome->metric, model));
		outcome_cell(out, outcome);
		if (isnan(outcome->value))
			owned_cell(out, g_strconcat("not available: ", lack, NULL));
		else
			owned_cell(out, g_strconcat(about,
						    outcome->unconfirmed ? " (* unconfirmed)" : "",
						    NULL));
	}
	html_table_end(out);
}

static void put_formulas(FILE *out, const struct summary *summary)
{
	html_heading(out, "Formulas");
	html_table_begin(out,
			 (const char *const[]){ "Name", "Formula", "Numbers", ">Value", NULL });
	for_each_outcome(outcome, summary) {
		html_row(out);
		html_text_cell(out, outcome->metric->name);
		html_code_cell(out, outcome->metric->formula);
		html_code_cell(out, outcome->working);
		outcome_cell(out, outcome);
	}
	html_table_end(out);
}

static void put_counts(FILE *out, const struct summary *summary)
{
	html_heading(out, "Counts");
	html_table_begin(out, (const char *const[]){ "Event", ">Count", "Unit", "Remark", NULL });
	for (unsigned int i = 0; i < summary->sums.events->len; i++) {
		const struct event_sum *sum =
			&g_array_index(summary->sums.events, struct event_sum, i);

		html_row(out);
		html_code_cell(out, sum->event->name);
		html_number_cell(out, sum->value, sum->event->unit ? 2 : 0, NULL);
		html_text_cell(out, sum->event->unit);
		owned_cell(out, count_remark(sum));
	}
	html_table_end(out);
}

static void put_summary(FILE *out, const struct summary *summary, bool explain)
{
	g_autoptr(GArray) sections = sections_of(summary);

	for_each_outcome(outcome, summary) {
		g_autofree char *label = metric_label(outcome->metric, summary->model);
		g_autofree char *value = outcome_words(outcome);

		if ((outcome->metric->flags & METRIC_KEY) && !isnan(outcome->value))
			html_fact(out, label, "%s%s", value, outcome->unconfirmed ? "*" : "");
	}
	for (unsigned int i = 0; i < sections->len; i++)
		put_section(out, &g_array_index(sections, struct shown_section, i), summary->model);
	if (explain)
		put_formulas(out, summary);
	put_counts(out, summary);
}

static void draw_over_time(FILE *out, const struct model_report *report,
			   const struct metric *metric)
{
	const GPtrArray *summaries = report->summaries[LEVEL_TIME];
	double start = ((const struct summary *)summaries->pdata[0])->group->time;
	g_autofree double *times = g_new(double, summaries->len);
	g_autofree double *values = g_new(double, summaries->len);
	g_autofree char *label = metric_label(metric, report->total->model);

	for (unsigned int i = 0; i < summaries->len; i++) {
		const struct summary *summary = summaries->pdata[i];
		const struct outcome *outcome = summary_outcome(summary, metric->name);

		times[i] = summary->group->time - (summary->dated ? start : 0);
		values[i] = outcome ? outcome->value : NAN;
	}
	chart_lines(out, &(struct chart){ .title = label,
					  .unit = label,
					  .series = &(struct chart_series){ label, values, NULL },
					  .nr_series = 1,
					  .nr_points = summaries->len,
					  .x = times,
					  .x_unit = "seconds" });
}

static void put_level(FILE *out, const struct model_report *report, enum level level)
{
	g_autoptr(GPtrArray) keys = key_outcomes(report, level);
	g_autoptr(GArray) events = count_columns(report, level);
	g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);

	html_heading(out, "By %s", level_titles[level]);
	g_ptr_array_add(headings, g_strdup(level_titles[level]));
	for (unsigned int i = 0; i < events->len; i++)
		g_ptr_array_add(
			headings,
			g_strconcat(">", g_array_index(events, struct column, i).heading, NULL));
	for (unsigned int i = 0; i < keys->len; i++) {
		const struct metric *metric = ((const struct outcome *)keys->pdata[i])->metric;
		g_autofree char *label = metric_label(metric, report->total->model);

		g_ptr_array_add(headings, g_strconcat(">", label, NULL));
		if (level == LEVEL_TIME && metric->unit != UNIT_VERDICT)
			draw_over_time(out, report, metric);
	}
	g_ptr_array_add(headings, NULL);
	html_table_begin(out, (const char *const *)headings->pdata);
	for (unsigned int row = 0; row < report->summaries[level]->len; row++) {
		const struct summary *summary = report->summaries[level]->pdata[row];

		html_row(out);
		owned_cell(out, summary_name(summary, level));
		for (unsigned int i = 0; i < events->len; i++)
			html_number_cell(out,
					 column_count(summary, level,
						      &g_array_index(events, struct column, i)),
					 0, NULL);
		for (unsigned int i = 0; i < keys->len; i++)
			outcome_cell(
				out,
				summary_outcome(
					summary,
					((const struct outcome *)keys->pdata[i])->metric->name));
	}
	html_table_end(out);
}

static void put_capacity(FILE *out, const struct capacity *capacity)
{
	html_heading(out, "Capacity of %s over %s", capacity->to, capacity->from);
	for (int i = 0; i < LSPR_WORKLOADS; i++)
		html_fact(out, lspr_workloads[i], "%.3f%s", capacity->ratios[i],
			  i == capacity->workload ? " (this workload)" : "");
}

void model_html(FILE *out, const struct model_report *report)
{
	g_autoptr(GPtrArray) detailed = detailed_summaries(report);
	g_autofree char *source = report_source(report);
	const struct counts *counts = report->counts;

	html_begin(out, report->total->model->title ?: "Counts", source, counts->emulated);
	for (unsigned int i = 0; i < counts->notes->len; i++)
		html_note(out, "%s", (char *)counts->notes->pdata[i]);
	for (unsigned int i = 0; i < detailed->len; i++) {
		const struct summary *summary = detailed->pdata[i];

		if (i)
			html_heading(out, "%s: %s", summary->group->place[LEVEL_CPU_TYPE],
				     summary->model->title ?: "counts");
		put_summary(out, summary, report->explain);
	}
	if (report->capacity)
		put_capacity(out, report->capacity);
	for (int level = 0; level < LEVELS; level++)
		if (level_is_shown(report, level))
			put_level(out, report, level);
	if (counts->stat && counts->stat->regions)
		regions_html(out, counts->stat->regions);
	html_end(out);
}
