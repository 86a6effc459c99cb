// SPDX-License-Identifier: GPL-2.0
/* One figure a row, so that the columns are the same for every model. */
#include <math.h>

#include "models/stat_run.h"
#include "render/escape.h"
#include "render/model/model.h"
#include "render/model/words.h"

struct rows {
	FILE *out;
	const struct model_report *report;
	const struct summary *summary;
	const char *level;
	const char *group;
};

static void begin_row(const struct rows *rows, const char *kind, const char *name)
{
	fprintf(rows->out, "%s,", rows->level);
	put_csv(rows->out, rows->group);
	fprintf(rows->out, ",%s,%s,%s,", rows->summary->model->name ?: "",
		rows->report->counts->emulated ? "true" : "false", kind);
	put_csv(rows->out, name);
	fputc(',', rows->out);
}

static void put_figure(const struct rows *rows, const char *kind, const char *name,
		       long double value)
{
	begin_row(rows, kind, name);
	put_csv_number(rows->out, value);
	fputs(",,,false,\n", rows->out);
}

static void put_count(const struct rows *rows, const struct event_sum *sum)
{
	g_autofree char *remark = isnan(sum->value) || sum->partial ? count_remark(sum) : NULL;

	begin_row(rows, "count", sum->event->name);
	put_csv_number(rows->out, sum->value);
	fprintf(rows->out, ",%.6g,%.6g,false,%s\n", sum->running, sum->spread, remark ?: "");
}

static char *outcome_note(const struct outcome *outcome)
{
	g_autofree char *lack = NULL;

	if (!isnan(outcome->value))
		return outcome->working ?
			       g_strjoin(" = ", outcome->metric->formula, outcome->working, NULL) :
			       g_strdup("");
	lack = outcome_lack(outcome);
	return g_strconcat("not available: ", lack, NULL);
}

static void put_summary(const struct rows *rows, enum level level)
{
	const struct summary *summary = rows->summary;

	put_figure(rows, "metric", "seconds", summary->sums.seconds);
	put_figure(rows, "metric", "cycles", summary->cycles);
	put_figure(rows, "metric", "instructions", summary->instructions);
	for_each_outcome(outcome, summary) {
		g_autofree char *note = outcome_note(outcome);

		if (!is_result(outcome) && !outcome->working)
			continue;
		begin_row(rows, is_result(outcome) ? "metric" : "step", outcome->metric->name);
		put_csv_outcome(rows->out, outcome);
		fprintf(rows->out, ",,,%s,", outcome->unconfirmed ? "true" : "false");
		put_csv(rows->out, note);
		fputc('\n', rows->out);
	}
	for (unsigned int i = 0; i < summary->sums.events->len; i++) {
		const struct event_sum *sum =
			&g_array_index(summary->sums.events, struct event_sum, i);

		if (level != LEVEL_MODE || sum->event->privilege == summary->privilege)
			put_count(rows, sum);
	}
}

static void put_region(const struct rows *rows, const struct regions *regions,
		       const struct region *region)
{
	put_figure(rows, "calls", "calls", region->calls);
	for (unsigned int m = 0; m < regions->measures->len; m++) {
		const struct region_measure *measure = &region->measures[m];
		const char *name = regions->measures->pdata[m];

		put_figure(rows, "total", name, measure->total);
		put_figure(rows, "self", name, measure->self);
		if (!measure->histogram.count)
			continue;
		put_figure(rows, "p50", name, histogram_quantile(&measure->histogram, 0.5));
		put_figure(rows, "p90", name, histogram_quantile(&measure->histogram, 0.9));
		put_figure(rows, "p99", name, histogram_quantile(&measure->histogram, 0.99));
	}
}

static void put_regions(struct rows rows, const struct regions *regions)
{
	rows.level = "region";
	for (unsigned int i = 0; i < regions->list->len; i++) {
		g_autofree char *path = regions_path(regions, i);

		rows.group = path;
		put_region(&rows, regions, regions->list->pdata[i]);
	}
}

void model_csv(FILE *out, const struct model_report *report)
{
	const struct rows total = { out, report, report->total, "total", "" };

	fputs("level,group,model,emulated,kind,name,value,running,spread,unconfirmed,note\n", out);
	put_summary(&total, LEVELS);
	for (int i = 0; report->capacity && i < LSPR_WORKLOADS; i++)
		put_figure(&total, "capacity", lspr_workloads[i], report->capacity->ratios[i]);
	for (int level = 0; level < LEVELS; level++) {
		for (unsigned int i = 0; i < report->summaries[level]->len; i++) {
			const struct summary *summary = report->summaries[level]->pdata[i];
			g_autofree char *name = summary_name(summary, level);

			put_summary(
				&(struct rows){ out, report, summary, level_names[level], name },
				level);
		}
	}
	if (report->counts->stat && report->counts->stat->regions)
		put_regions(total, report->counts->stat->regions);
}
