// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "render/experiment/charts.h"
#include "render/histogram.h"
#include "render/text.h"

/* A column leaves out what is zero. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static const char *const view_names[NR_VIEWS] = { "timer", "PMI", "PEBS" };

static const struct column instruction_columns[] = {
	{ "pmi", "PMI", COLUMN_SHARE, 2, true },
	{ "pebs", "PEBS", COLUMN_SHARE, 2, true },
	{ "offset", "offset", COLUMN_CODE },
	{ "instruction", "instruction", COLUMN_CODE },
	{ "symbol", "function" },
	{ "object", "object", .if_varied = true },
	{},
};

static const struct column skid_columns[] = {
	{ "sampler", "sampler" },
	{ "count", "samples", COLUMN_NUMBER },
	{ "exact", "exact", COLUMN_PERCENT, 1 },
	{ "mean", "mean", COLUMN_NUMBER, 1 },
	{ "p50", "p50", COLUMN_NUMBER },
	{ "p90", "p90", COLUMN_NUMBER },
	{ "p99", "p99", COLUMN_NUMBER },
	{ "max", "max", COLUMN_NUMBER },
	{},
};

static const struct column blind_spot_columns[] = {
	{ "sampler", "sampler" },
	{ "count", "samples", COLUMN_NUMBER },
	{ "masked", "with interrupts\nmasked", COLUMN_SHARE, 1, true },
	{},
};

static const struct column function_columns[] = {
	{ "timer", "timer", COLUMN_PERCENT, 1, true }, { "pmi", "PMI", COLUMN_PERCENT, 1, true },
	{ "pebs", "PEBS", COLUMN_PERCENT, 1, true },   { "masked", "masked", COLUMN_PERCENT },
	{ "symbol", "function", COLUMN_CODE },	       {},
};

static double percent_of(const struct profile *profile, const struct place *place, enum view view)
{
	return 100 * place_share(profile, place, view).median;
}

/* The instruction that PMI is most unfair to, and the one that it blames instead. */
static void print_verdict(const struct page *page, const struct profile *profile)
{
	const struct place *const *places = (const struct place *const *)profile->shown->pdata;
	double widest = 0;
	size_t worst = 0;

	for (size_t i = 0; i + 1 < profile->shown->len; i++) {
		const double gap = percent_of(profile, places[i], VIEW_PEBS) -
				   percent_of(profile, places[i], VIEW_PMI);

		if (gap > widest && places[i]->instruction && !places[i + 1]->after_gap) {
			widest = gap;
			worst = i;
		}
	}
	if (widest > 0)
		page_paragraph(
			page,
			"The widest gap: '%s' gets %.2f%% of the samples under PEBS and %.2f%% under PMI, which gives %.2f%% to the next instruction.",
			places[worst]->instruction, percent_of(profile, places[worst], VIEW_PEBS),
			percent_of(profile, places[worst], VIEW_PMI),
			percent_of(profile, places[worst + 1], VIEW_PMI));
}

static void print_instructions(const struct page *page, const struct skid *skid, const json_t *root)
{
	const struct profile *profile = &skid->instructions;

	page_heading(page, "Which instruction is blamed");
	page_paragraph(page, "%sOne sample every %s %s: %s under PMI and %s under PEBS.",
		       skid->setting.command ? "" :
					       "A loop with one load that misses every cache. ",
		       COUNT(skid->period), skid->event,
		       COUNT(place_samples(profile, profile->all, VIEW_PMI)),
		       COUNT(place_samples(profile, profile->all, VIEW_PEBS)));
	print_verdict(page, profile);
	page_table(page, json_object_get(root, "instructions"), instruction_columns);
	chart_places(page, profile, view_names, "Samples by instruction");
}

static void print_distances(const struct page *page, const struct skid *skid, const json_t *root)
{
	const struct histogram *const histograms[] = { &skid->distances[VIEW_PMI],
						       &skid->distances[VIEW_PEBS] };
	const struct histogram_style style = { "skid", "PMIs", .no_cost = true,
					       .colour = page->colour };

	page_heading(page, "The distribution of skid");
	page_paragraph(
		page,
		"Instructions from the event to the sample's address, so that 1 blames the next. The event is the only branch of a built-in loop of %s instructions.%s",
		COUNT(RULER_LENGTH),
		skid->setting.emulated ? " The lab draws skid from its model." : "");
	page_table(page, json_object_get(root, "skid"), skid_columns);
	chart_distributions(page, histograms, view_names + VIEW_PMI, G_N_ELEMENTS(histograms),
			    "Share of samples by skid", "instructions");
	if (!page->html) {
		fputc('\n', page->out);
		histogram_print(page->out, &skid->distances[VIEW_PMI], &style);
	}
}

static void print_blind_spot(const struct page *page, const struct skid *skid, json_t *root)
{
	json_t *functions = json_object_get(root, "kernel_functions"), *row;
	size_t i;

	json_array_foreach(functions, i, row)
		if (json_is_null(json_object_get(row, "symbol")))
			json_object_set(row, "symbol", json_object_get(row, "offset"));
	page_heading(page, "The blind spot: kernel code with interrupts masked");
	page_paragraph(
		page,
		"%sA timer interrupt waits for interrupts to be unmasked, and blames the code that does so. The PMI is an NMI and does not wait, and PEBS needs no interrupt.%s",
		skid->setting.command ? "" : "A loop of sched_yield(). ",
		skid->setting.emulated ?
			" In the lab the timer follows the host's time, and the other two the modelled cycles." :
			"");
	page_table(page, json_object_get(root, "blind_spot"), blind_spot_columns);
	page_table(page, functions, function_columns);
	chart_places(page, &skid->kernel, view_names, "Kernel samples by function");
}

void skid_print(FILE *out, enum format format, bool colour, const struct skid *skid)
{
	static const char *const tables[] = { "instructions",	   "skid",
					      "skid_distribution", "blind_spot",
					      "kernel_functions",  NULL };
	const struct page page = { out, format == FORMAT_HTML, colour };
	json_auto_t *root = skid_to_json(skid);

	if (format == FORMAT_JSON || format == FORMAT_CSV) {
		data_print(out, format, root, tables);
		return;
	}
	page_begin(&page, "Skid and the blind spot", &skid->setting);
	print_instructions(&page, skid, root);
	print_distances(&page, skid, root);
	print_blind_spot(&page, skid, root);
	page_end(&page, &skid->setting);
}
