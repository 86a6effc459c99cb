// SPDX-License-Identifier: GPL-2.0
#include "render/model/words.h"

#include <math.h>
#include <string.h>

#include "models/stat_run.h"
#include "render/escape.h"

#define LACK_WIDTH 24

const char *const level_titles[] = { "machine", "system", "CPU type", "CPU",
				     "thread",	"mode",	  "time" };

static void describe_run(GString *text, const struct stat_run *run)
{
	g_string_append_printf(text, " of %s on %s", run->target, run->cpu);
	if (run->method == STAT_ROTATED)
		g_string_append_printf(text, "; %d event sets rotated, counts scaled up",
				       run->nr_sets);
	if (run->method == STAT_RERUN)
		g_string_append_printf(text, "; rerun for each of %d event sets", run->nr_sets);
}

char *report_source(const struct model_report *report)
{
	const struct counts *counts = report->counts;
	const struct sums *sums = &report->total->sums;
	GString *text = g_string_new(NULL);

	for (unsigned int i = 0; i < counts->formats->len; i++)
		g_string_append_printf(text, "%s%s", i ? ", " : "From ",
				       (char *)counts->formats->pdata[i]);
	if (!text->len)
		g_string_append(text, "Counts");
	if (counts->stat)
		describe_run(text, counts->stat);
	if (sums->runs)
		g_string_append_printf(text, "; mean of %u runs", sums->runs);
	else if (counts->gaps == GAPS_RERUN && counts->total->weight > 1)
		g_string_append_printf(text, "; sum of %.0f runs", counts->total->weight);
	if (sums->cpus > 1)
		g_string_append_printf(text, "; %.0f CPUs", sums->cpus);
	if (!isnan(sums->seconds))
		g_string_append_printf(text, "; %.3f s", sums->seconds);
	return g_string_free(text, FALSE);
}

char *summary_time(const struct summary *summary)
{
	double time = summary->group->time;
	g_autoptr(GDateTime) moment = NULL;

	if (isnan(time))
		return NULL;
	if (summary->dated && fabs(time) < 1e11)
		moment = g_date_time_new_from_unix_utc(llround(time));
	return moment ? g_date_time_format(moment, "%F %T") : g_strdup_printf("%.3f", time);
}

char *summary_name(const struct summary *summary, enum level level)
{
	const char *const *place = summary->group->place;
	GString *name;

	if (level == LEVEL_MODE)
		return g_strdup(summary->privilege == PRIVILEGE_USER ? "user" : "kernel");
	if (level == LEVEL_TIME)
		return summary_time(summary);
	name = g_string_new(NULL);
	for (int i = level == LEVEL_MACHINE ? LEVEL_MACHINE : LEVEL_SYSTEM; i < PLACES; i++)
		if (place[i])
			g_string_append_printf(name, "%s%s", name->len ? " " : "", place[i]);
	return g_string_free(name, FALSE);
}

char *count_words(long double count)
{
	bool fractional = fabsl(count) < 1e5 && fabsl(count - roundl(count)) >= 0.005;
	GString *text;

	if (isnan(count))
		return g_strdup("not available");
	text = g_string_new(NULL);
	g_string_printf(text, "%.*Lf", fractional ? 2 : 0, count);
	for (int at = (int)strcspn(text->str, ".") - 3; at > (*text->str == '-'); at -= 3)
		g_string_insert_c(text, at, ',');
	return g_string_free(text, FALSE);
}

char *count_remark(const struct event_sum *sum)
{
	GString *text = g_string_new(NULL);

	if (isnan(sum->value))
		g_string_append(text, sum->unsupported ? "not supported  " : "not counted  ");
	else if (sum->partial)
		g_string_append(text, "only in part of the input  ");
	else if (sum->running < 0.99995)
		g_string_append_printf(text, "counted %.2f%% of the time  ", 100 * sum->running);
	if (sum->spread > 0)
		g_string_append_printf(text, "+- %.2f%%", 100 * sum->spread);
	return g_strchomp(g_string_free(text, FALSE));
}

char *metric_label(const struct metric *metric, const struct model *model)
{
	if (model->capitals || !strcmp(metric->name, "cpi") || !strcmp(metric->name, "ipc"))
		return g_ascii_strup(metric->name, -1);
	return g_strdup(metric->name);
}

char *outcome_words(const struct outcome *outcome)
{
	double value = outcome ? outcome->value : NAN;

	if (!outcome || isnan(value))
		return count_words(NAN);
	switch (outcome->metric->unit) {
	case UNIT_VERDICT:
		return g_strdup(outcome->metric->about);
	case UNIT_COUNT:
		return count_words(value);
	case UNIT_FRACTION:
		return g_strdup_printf("%.2f%%", 100 * value);
	case UNIT_PERCENT:
		return g_strdup_printf("%.2f%%", value);
	case UNIT_RATIO:
		return g_strdup_printf(fabs(value) < 100 ? "%.4f" : "%.2f", value);
	default:
		return g_strdup_printf(fabs(value) < 1e7 ? "%.8g" : "%.0f", value);
	}
}

char *outcome_lack(const struct outcome *outcome)
{
	const GPtrArray *missing = outcome->missing;
	GString *text = g_string_new(missing->len ? "needs " : "its divisor is 0");
	unsigned int i;

	for (i = 0; i < missing->len && text->len < LACK_WIDTH; i++)
		g_string_append_printf(text, "%s%s", i ? ", " : "", (char *)missing->pdata[i]);
	if (i < missing->len)
		g_string_append_printf(text, " and %u more", missing->len - i);
	return g_string_free(text, FALSE);
}

bool is_result(const struct outcome *outcome)
{
	return outcome->metric->unit < UNIT_STEP;
}

static bool is_integer(long double value)
{
	return value == roundl(value) && fabsl(value) <= INT64_MAX;
}

json_t *number_json(long double value)
{
	return (is_integer(value) ? json_integer(value) : json_real(value)) ?: json_null();
}

json_t *outcome_json(const struct outcome *outcome)
{
	if (outcome->metric->unit == UNIT_VERDICT && !isnan(outcome->value))
		return json_string(outcome->metric->about);
	return number_json(outcome->value);
}

void put_csv_number(FILE *out, long double value)
{
	if (isfinite(value))
		fprintf(out, value == roundl(value) ? "%.0Lf" : "%.12Lg", value);
}

void put_csv_outcome(FILE *out, const struct outcome *outcome)
{
	if (outcome->metric->unit == UNIT_VERDICT && !isnan(outcome->value))
		put_csv(out, outcome->metric->about);
	else
		put_csv_number(out, outcome->value);
}
