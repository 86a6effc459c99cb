// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "models/stat_run.h"
#include "render/escape.h"
#include "render/model/columns.h"
#include "render/model/grid.h"
#include "render/model/model.h"
#include "render/model/regions.h"
#include "render/model/sections.h"
#include "render/model/words.h"

#define BAR_WIDTH  64
#define ROWS_SHOWN 40

static const char *const fills[] = { "█", "░", "▓", "▒", "#", "=", "+", "x", "o", "~", "." };

static void print_line(FILE *out, const char *before, char *text, const char *after)
{
	fputs(before, out);
	put_terminal(out, text);
	fputs(after, out);
	g_free(text);
}

static void add_count(GPtrArray *grid, long double value, const char *unit, const char *name,
		      char *remark)
{
	grid_row(grid);
	grid_cell(grid, isnan(value) ? g_strdup("-") : count_words(value));
	grid_cell(grid, unit ? g_strjoin(" ", unit, name, NULL) : g_strdup(name));
	grid_cell(grid, remark);
}

static void print_counts(FILE *out, const struct summary *summary, bool all)
{
	const GArray *events = summary->sums.events;
	GPtrArray *grid = grid_new();

	if (all || events->len <= FEW_EVENTS || !summary->model->name) {
		for (unsigned int i = 0; i < events->len; i++) {
			const struct event_sum *sum = &g_array_index(events, struct event_sum, i);

			add_count(grid, sum->value, sum->event->unit, sum->event->name,
				  count_remark(sum));
		}
	} else {
		add_count(grid, summary->cycles, NULL, "cycles", g_strdup(""));
		add_count(grid, summary->instructions, NULL, "instructions", g_strdup(""));
	}
	fputc('\n', out);
	grid_print(out, grid, "rl");
}

static void print_bar(FILE *out, const struct shown_section *section)
{
	double reached = 0;
	int drawn = 0;

	fputs("  |", out);
	for (unsigned int i = 0; i < section->parts->len; i++) {
		reached += fmax(((const struct outcome *)section->parts->pdata[i])->value, 0);
		for (; drawn < lround(BAR_WIDTH * reached / section->whole); drawn++)
			fputs(fills[i % G_N_ELEMENTS(fills)], out);
	}
	fprintf(out, "%*s|\n", BAR_WIDTH - drawn, "");
}

static char *marked_words(const struct outcome *outcome)
{
	g_autofree char *words = outcome_words(outcome);

	return g_strconcat(words, outcome && outcome->unconfirmed ? "*" : " ", NULL);
}

/* Such a section takes one line. A key metric is worth its own, to say what it lacks. */
static bool is_empty(const struct shown_section *section)
{
	for (unsigned int i = 0; i < section->results->len; i++) {
		const struct outcome *outcome = section->results->pdata[i];

		if (!isnan(outcome->value) || (outcome->metric->flags & METRIC_KEY))
			return false;
	}
	return true;
}

static void print_section(FILE *out, const struct shown_section *section, const struct model *model)
{
	GPtrArray *grid;

	if (is_empty(section)) {
		fprintf(out, "\n%s: not available, ", section->title);
		print_line(out, "", outcome_lack(section->results->pdata[0]), "\n");
		return;
	}
	fprintf(out, "\n%s\n", section->title);
	if (section->parts->len)
		print_bar(out, section);
	grid = grid_new();
	for (unsigned int i = 0; i < section->results->len; i++) {
		const struct outcome *outcome = section->results->pdata[i];
		const struct metric *metric = outcome->metric;
		unsigned int part;
		bool in_bar = g_ptr_array_find(section->parts, outcome, &part);

		grid_row(grid);
		grid_cell(grid, g_strdup(in_bar ? fills[part % G_N_ELEMENTS(fills)] : ""));
		grid_cell(grid, metric_label(metric, model));
		grid_cell(grid, marked_words(outcome));
		grid_cell(grid,
			  isnan(outcome->value) ?
				  outcome_lack(outcome) :
				  g_strdup(metric->unit == UNIT_VERDICT ? "" : metric->about));
	}
	grid_print(out, grid, "llrl");
}

static void print_formulas(FILE *out, const struct summary *summary)
{
	fputs("\nFormulas\n", out);
	for_each_outcome(outcome, summary) {
		const struct metric *metric = outcome->metric;
		g_autofree char *result = outcome_words(outcome);
		const char *mark = outcome->unconfirmed ? " (unconfirmed)" : "";
		int indent = strlen(metric->name) + 2;

		if (metric->unit == UNIT_CONSTANT) {
			fprintf(out, "  %s = %s%s, a constant%s%s\n", metric->name, result, mark,
				*metric->about ? ": " : "", metric->about);
			continue;
		}
		fprintf(out, "  %s = %s\n", metric->name, metric->formula);
		if (isnan(outcome->value))
			print_line(out, "    not available: ", outcome_lack(outcome), "\n");
		else if (!strcmp(outcome->working, result))
			fprintf(out, "%*s = %s%s\n", indent, "", result, mark);
		else
			fprintf(out, "%*s = %s = %s%s\n", indent, "", outcome->working, result,
				mark);
	}
}

static void print_summary(FILE *out, const struct summary *summary, bool all_counts, bool explain)
{
	g_autoptr(GArray) sections = sections_of(summary);

	print_counts(out, summary, all_counts);
	if (!summary->model->name && isnan(summary->cycles + summary->instructions)) {
		fputs("\nCPI is not available: it needs both cycles and instructions.\n", out);
		return;
	}
	for (unsigned int i = 0; i < sections->len; i++)
		print_section(out, &g_array_index(sections, struct shown_section, i),
			      summary->model);
	if (explain)
		print_formulas(out, summary);
}

static void add_summary_row(GPtrArray *grid, const struct summary *summary, enum level level,
			    const GPtrArray *keys, const GArray *events)
{
	grid_row(grid);
	grid_cell(grid, summary_name(summary, level));
	for (unsigned int i = 0; i < events->len; i++) {
		long double count =
			column_count(summary, level, &g_array_index(events, struct column, i));

		grid_cell(grid, isnan(count) ? g_strdup("n/a") : count_words(count));
	}
	for (unsigned int i = 0; i < keys->len; i++) {
		const struct outcome *key = keys->pdata[i];
		const struct outcome *outcome = summary_outcome(summary, key->metric->name);

		grid_cell(grid, outcome && !isnan(outcome->value) ? marked_words(outcome) :
								    g_strdup("n/a "));
	}
}

static void print_level(FILE *out, const struct model_report *report, enum level level)
{
	const GPtrArray *summaries = report->summaries[level];
	unsigned int shown = report->all_rows ? summaries->len : MIN(summaries->len, ROWS_SHOWN);
	g_autoptr(GPtrArray) keys = key_outcomes(report, level);
	g_autoptr(GArray) events = count_columns(report, level);
	GPtrArray *grid = grid_new();

	fprintf(out, "\nBy %s\n", level_titles[level]);
	grid_row(grid);
	grid_cell(grid, g_strdup(level_titles[level]));
	for (unsigned int i = 0; i < events->len; i++)
		grid_cell(grid, g_strdup(g_array_index(events, struct column, i).heading));
	for (unsigned int i = 0; i < keys->len; i++) {
		g_autofree char *label = metric_label(
			((const struct outcome *)keys->pdata[i])->metric, report->total->model);

		grid_cell(grid, g_strconcat(label, " ", NULL));
	}
	for (unsigned int i = 0; i < shown; i++)
		add_summary_row(grid, summaries->pdata[i], level, keys, events);
	grid_print(out, grid, "lr");
	if (shown < summaries->len)
		fprintf(out, "  and %u more, which --by %s shows\n", summaries->len - shown,
			level_names[level]);
}

static void print_capacity(FILE *out, const struct capacity *capacity)
{
	print_line(out, "\n",
		   g_strdup_printf("Capacity of %s over %s", capacity->to, capacity->from), "\n");
	for (int i = 0; i < LSPR_WORKLOADS; i++)
		fprintf(out, "  %-8s %.3f%s\n", lspr_workloads[i], capacity->ratios[i],
			i == capacity->workload ? "  <- this workload" : "");
	if (capacity->workload < 0)
		fputs("  The workload hint is not available, so any of the three may apply.\n",
		      out);
}

static bool has_unconfirmed(const struct summary *summary)
{
	for_each_outcome(outcome, summary)
		if (outcome->unconfirmed && is_result(outcome))
			return true;
	return false;
}

static bool report_has_unconfirmed(const struct model_report *report)
{
	for (int level = 0; level < LEVELS; level++)
		for (unsigned int i = 0; i < report->summaries[level]->len; i++)
			if (has_unconfirmed(report->summaries[level]->pdata[i]))
				return true;
	return has_unconfirmed(report->total);
}

void model_text(FILE *out, const struct model_report *report, bool colour)
{
	g_autoptr(GPtrArray) detailed = detailed_summaries(report);
	const struct stat_run *run = report->counts->stat;

	if (report->total->model->title)
		fprintf(out, "%s\n", report->total->model->title);
	print_line(out, "", report_source(report), "\n");
	if (report->counts->emulated)
		fputs("Emulated: these counts come from the lab's model, not from hardware.\n",
		      out);
	for (unsigned int i = 0; i < detailed->len; i++) {
		const struct summary *summary = detailed->pdata[i];

		if (i) {
			print_line(out, "\n== ", summary_name(summary, LEVEL_CPU_TYPE), "");
			fprintf(out, "%s%s ==\n", summary->model->title ? ": " : "",
				summary->model->title ?: "");
		}
		print_summary(out, summary, report->explain || run, report->explain);
	}
	for (int level = 0; level < LEVELS; level++)
		if (level_is_shown(report, level))
			print_level(out, report, level);
	if (report->capacity)
		print_capacity(out, report->capacity);
	if (report_has_unconfirmed(report))
		fputs("\n* unconfirmed: " UNCONFIRMED_LEGEND "\n", out);
	if (run && run->regions)
		regions_text(out, run->regions, colour);
}
