/* SPDX-License-Identifier: GPL-2.0 */
/* The wording that the formats share. Free every string with g_free(). */
#ifndef RENDER_MODEL_WORDS_H
#define RENDER_MODEL_WORDS_H

#include <jansson.h>
#include <stdio.h>

#include "models/report.h"

#define UNCONFIRMED_LEGEND \
	"rests on a constant or formula that the vendor's documents do not confirm"
/* A model's counts are listed with its metrics if there are no more than this. */
#define FEW_EVENTS 32

extern const char *const level_titles[LEVELS];

/* Where the counts came from, and how they were taken. */
char *report_source(const struct model_report *report);
char *summary_name(const struct summary *summary, enum level level);
char *summary_time(const struct summary *summary);

char *count_words(long double count);
/* "counted 50% of the time", and the like; or "". */
char *count_remark(const struct event_sum *sum);
char *metric_label(const struct metric *metric, const struct model *model);
/* "not available" if it is not. */
char *outcome_words(const struct outcome *outcome);
/* Why it is not available. */
char *outcome_lack(const struct outcome *outcome);

/* Whether it is a result, as against a step towards one. */
bool is_result(const struct outcome *outcome);

/* An integer where it is one, null for NAN. */
json_t *number_json(long double value);
json_t *outcome_json(const struct outcome *outcome);
/* Nothing for NAN. */
void put_csv_number(FILE *out, long double value);
void put_csv_outcome(FILE *out, const struct outcome *outcome);

#endif
