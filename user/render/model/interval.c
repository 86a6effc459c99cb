// SPDX-License-Identifier: GPL-2.0
/* A row for each interval, printed while the counting goes on. */
#include <math.h>
#include <string.h>

#include "models/stat_run.h"
#include "render/escape.h"
#include "render/model/model.h"
#include "render/model/words.h"

#define TIME_WIDTH  10
#define COUNT_WIDTH 15

static int width_of(const struct event_sum *sum)
{
	return MAX((int)strlen(sum->event->name), COUNT_WIDTH);
}

static void print_header(FILE *out, const GArray *events, bool emulated)
{
	fprintf(out, "%*s", TIME_WIDTH, "time");
	for (unsigned int i = 0; i < events->len; i++) {
		const struct event_sum *sum = &g_array_index(events, struct event_sum, i);
		g_autofree char *name = escape_terminal(sum->event->name);

		fprintf(out, "  %*s", width_of(sum), name);
	}
	fputs(emulated ? "  (emulated)\n" : "\n", out);
}

void interval_text(FILE *out, const struct stat_run *run, size_t first_reading)
{
	g_autoptr(counts_t) counts = counts_new(1U << LEVEL_TIME);
	const struct count_group *interval;
	struct sums sums;

	if (!stat_run_tally_from(run, first_reading, counts, NULL) ||
	    !counts->groups[LEVEL_TIME]->len)
		return;
	interval = counts->groups[LEVEL_TIME]->pdata[0];
	sums_init(&sums, counts, interval);
	if (!first_reading)
		print_header(out, sums.events, run->emulated);
	fprintf(out, "%*.3f", TIME_WIDTH, interval->time);
	for (unsigned int i = 0; i < sums.events->len; i++) {
		const struct event_sum *sum = &g_array_index(sums.events, struct event_sum, i);
		g_autofree char *count =
			isnan(sum->value) ? g_strdup("not counted") : count_words(sum->value);

		fprintf(out, "  %*s", width_of(sum), count);
	}
	fputc('\n', out);
	fflush(out);
	sums_clear(&sums);
}
