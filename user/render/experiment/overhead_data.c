// SPDX-License-Identifier: GPL-2.0
#include "render/escape.h"
#include "render/experiment/data.h"
#include "render/histogram.h"

static const char *const figure_keys[NR_FIGURES] = {
	[FIGURE_SLOWDOWN] = "slowdown",
	[FIGURE_SAMPLES] = "samples",
	[FIGURE_LOST] = "lost",
	[FIGURE_THROTTLES] = "throttles",
	[FIGURE_INTERRUPTS] = "interrupts",
	[FIGURE_BYTES] = "bytes_per_sample",
	[FIGURE_CYCLES] = "cycles_per_sample",
	[FIGURE_INSTRUCTIONS] = "instructions_per_sample",
	[FIGURE_MSR_ACCESSES] = "msr_accesses_per_sample",
	[FIGURE_L1_MISSES] = "l1_misses_per_sample",
	[FIGURE_LLC_MISSES] = "llc_misses_per_sample",
	[FIGURE_MISPREDICTS] = "mispredicts_per_sample",
};

struct basis {
	const char *figure, *basis, *method;
};

static const struct basis lab_bases[] = {
	{ "instructions, MSR accesses", "counted", "as they were really executed" },
	{ "samples, interrupts, bytes", "counted", "by the driver, and in its capture" },
	{ "cycles, slowdown, rates", "modelled", "the lab's cycles; a rate assumes 3 GHz" },
	{ "misses, mispredicts", "modelled", "the lab's caches and predictor" },
	{ "handler time", "host", "the lab's TSC runs on the host's time" },
	{},
};

static const struct basis silicon_bases[] = {
	{ "slowdown, rates", "timed", "the workload's elapsed time" },
	{ "cycles", "timed", "its extra CPU time, at its unsampled clock" },
	{ "instructions", "lower bound", "counters stand still inside the handlers" },
	{ "samples, interrupts, bytes", "counted", "by the driver, and in its capture" },
	{ "misses, mispredicts", "counted", "in user mode, on spare counters" },
	{ "handler time", "timed", "by the TSC, in a run of its own" },
	{},
};

static json_t *bases_to_json(bool emulated)
{
	json_t *rows = json_array();

	for (const struct basis *at = emulated ? lab_bases : silicon_bases; at->figure; at++)
		json_array_append_new(rows, json_pack("{ss ss ss}", "figures", at->figure, "basis",
						      at->basis, "method", at->method));
	return rows;
}

static json_t *costs_to_json(const struct overhead *overhead)
{
	static const char *const costs[NR_LAB_COSTS][3] = {
		[LAB_COST_NMI] = { "nmi-cost", "NMI delivery and return", "assumed" },
		[LAB_COST_RDMSR] = { "rdmsr-cost", "RDMSR", "assumed" },
		[LAB_COST_WRMSR] = { "wrmsr-cost", "WRMSR", "assumed" },
		[LAB_COST_ASSIST] = { "assist-cost", "PEBS assist", "Akiyama and Hirofuchi 2017" },
		[LAB_COST_ASSIST_LINE] = { "assist-line-cost", "each 64 bytes of a record",
					   "assumed" },
	};
	json_t *rows = json_array();

	for (enum lab_cost cost = 0; overhead->setting.emulated && cost < NR_LAB_COSTS; cost++)
		json_array_append_new(rows, json_pack("{ss ss sI ss}", "setting", costs[cost][0],
						      "of", costs[cost][1], "cycles",
						      (json_int_t)overhead->lab_costs[cost],
						      "source", costs[cost][2]));
	return rows;
}

static json_t *add_row(json_t *root, const char *table, const struct cell *cell, bool with_period)
{
	json_t *row = json_pack("{ss ss so}", "tool", tool_names[cell->tool], "mode",
				cell->variant ? cell->variant->name : "none", "event",
				json_text(cell->sampler.event));

	if (with_period)
		json_object_set_new(row, "period",
				    cell->variant ? json_integer(cell->sampler.period) :
						    json_null());
	json_array_append_new(json_object_get(root, table), row);
	return row;
}

static void add_cell(json_t *root, const struct cell *cell)
{
	json_t *row = add_row(root, cell->unavailable ? "unavailable" : "measurements", cell, true);

	if (cell->unavailable) {
		json_object_set_new(row, "reason", json_text(cell->unavailable));
		return;
	}
	for (enum overhead_figure figure = 0; figure < NR_FIGURES; figure++)
		json_object_set_new(row, figure_keys[figure],
				    spread_to_json(cell->figures[figure]));
	if (cell->handler.count)
		histogram_to_json(add_row(root, "handler_times", cell, true), &cell->handler,
				  "ticks");
}

static void add_limits(json_t *root, const struct series *series)
{
	static const char *const keys[NR_BUDGETS][2] = {
		{ "rate_at_1_percent", "period_at_1_percent" },
		{ "rate_at_5_percent", "period_at_5_percent" },
	};
	json_t *row;

	if (series->cells[series->nr_cells - 1].unavailable)
		return;
	row = add_row(root, "limits", series->cells, false);
	for (int i = 0; i < NR_BUDGETS; i++) {
		json_object_set_new(row, keys[i][0], figure_to_json(series->rates[i]));
		json_object_set_new(row, keys[i][1], figure_to_json(series->periods[i]));
	}
}

json_t *overhead_to_json(const struct overhead *overhead)
{
	json_t *root = setting_to_json(&overhead->setting, "overhead");

	json_object_update_new(
		root, json_pack("{so sb s{so so so} s[] s[] s[] s[] so so}", "perf",
				json_text(overhead->perf), "with_reader", overhead->with_reader,
				"unsampled", "seconds", spread_to_json(overhead->seconds), "cycles",
				spread_to_json(overhead->cycles), "instructions",
				spread_to_json(overhead->instructions), "measurements", "limits",
				"handler_times", "unavailable", "bases",
				bases_to_json(overhead->setting.emulated), "model_constants",
				costs_to_json(overhead)));
	for (size_t i = 0; i < overhead->nr_cells; i++)
		add_cell(root, &overhead->cells[i]);
	for (size_t i = 0; i < overhead->nr_series; i++)
		add_limits(root, &overhead->series[i]);
	return root;
}
