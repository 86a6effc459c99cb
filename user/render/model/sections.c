// SPDX-License-Identifier: GPL-2.0
#include "render/model/sections.h"

#include <math.h>
#include <string.h>

#include "render/model/words.h"

static void section_clear(void *data)
{
	struct shown_section *section = data;

	g_ptr_array_unref(section->results);
	g_ptr_array_unref(section->parts);
}

static void find_parts(struct shown_section *section)
{
	double least = 0;

	for (unsigned int i = 0; i < section->results->len; i++) {
		const struct outcome *outcome = section->results->pdata[i];

		if (!(outcome->metric->flags & METRIC_PART) || isnan(outcome->value))
			continue;
		g_ptr_array_add(section->parts, (void *)outcome);
		section->whole += fmax(outcome->value, 0);
		/* Shares that fall short of the whole must not be stretched to fill it. */
		if (outcome->metric->unit == UNIT_FRACTION)
			least = 1;
	}
	section->whole = fmax(section->whole, least);
	if (section->parts->len < 2 || section->whole <= 0)
		g_ptr_array_set_size(section->parts, 0);
}

GArray *sections_of(const struct summary *summary)
{
	GArray *sections = g_array_new(FALSE, TRUE, sizeof(struct shown_section));
	struct shown_section *last = NULL;

	g_array_set_clear_func(sections, section_clear);
	for_each_outcome(outcome, summary) {
		if (!is_result(outcome))
			continue;
		if (!last || strcmp(last->title, outcome->section->title) != 0) {
			g_array_set_size(sections, sections->len + 1);
			last = &g_array_index(sections, struct shown_section, sections->len - 1);
			last->title = outcome->section->title;
			last->results = g_ptr_array_new();
			last->parts = g_ptr_array_new();
		}
		g_ptr_array_add(last->results, (void *)outcome);
	}
	for (unsigned int i = 0; i < sections->len; i++)
		find_parts(&g_array_index(sections, struct shown_section, i));
	return sections;
}

GPtrArray *detailed_summaries(const struct model_report *report)
{
	const GPtrArray *types = report->summaries[LEVEL_CPU_TYPE];
	GPtrArray *detailed = g_ptr_array_new();

	g_ptr_array_add(detailed, report->total);
	for (unsigned int i = 0; report->counts->gaps == GAPS_RERUN && i < types->len; i++)
		if (report->total->group->mixed_designs)
			g_ptr_array_add(detailed, types->pdata[i]);
	return detailed;
}
