// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "render/experiment/charts.h"
#include "render/text.h"

/* A column leaves out what is zero. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
#define SERIES_COLUMNS \
	{ "event", "event", .if_varied = true }, { "mode", "mode" }, { "tool", "tool", .if_varied = true }
#define CELL_COLUMNS SERIES_COLUMNS, { "period", "period", COLUMN_NUMBER }
/* clang-format on */

static const struct column cost_columns[] = {
	CELL_COLUMNS,
	{ "slowdown", "slowdown", COLUMN_PERCENT, 2, true },
	{ "cycles_per_sample", "cycles\na sample", COLUMN_NUMBER, 0, true },
	{ "instructions_per_sample", "instructions\na sample", COLUMN_NUMBER, 0, true },
	{ "msr_accesses_per_sample", "MSRs\na sample", COLUMN_NUMBER, 1 },
	{},
};

static const struct column traffic_columns[] = {
	CELL_COLUMNS,
	{ "samples", "samples", COLUMN_NUMBER },
	{ "lost", "lost", COLUMN_NUMBER },
	{ "throttles", "times\nthrottled", COLUMN_NUMBER },
	{ "interrupts", "interrupts", COLUMN_NUMBER },
	{ "bytes_per_sample", "bytes\na sample", COLUMN_NUMBER },
	{},
};

static const struct column disturbance_columns[] = {
	CELL_COLUMNS,
	{ "l1_misses_per_sample", "L1D\nmisses", COLUMN_NUMBER, 1, true },
	{ "llc_misses_per_sample", "last-level\nmisses", COLUMN_NUMBER, 1, true },
	{ "mispredicts_per_sample", "mispredicts", COLUMN_NUMBER, 1, true },
	{},
};

static const struct column limit_columns[] = {
	SERIES_COLUMNS,
	{ "rate_at_1_percent", "within 1%:\nsamples/s", COLUMN_NUMBER },
	{ "period_at_1_percent", "at period", COLUMN_NUMBER },
	{ "rate_at_5_percent", "within 5%:\nsamples/s", COLUMN_NUMBER },
	{ "period_at_5_percent", "at period", COLUMN_NUMBER },
	{},
};

static const struct column handler_columns[] = {
	CELL_COLUMNS,
	{ "count", "PMIs", COLUMN_NUMBER },
	{ "min", "min", COLUMN_NUMBER },
	{ "p50", "p50", COLUMN_NUMBER },
	{ "p90", "p90", COLUMN_NUMBER },
	{ "p99", "p99", COLUMN_NUMBER },
	{ "max", "max", COLUMN_NUMBER },
	{},
};

static const struct column basis_columns[] = {
	{ "figures", "figures" },
	{ "basis", "basis" },
	{ "method", "method" },
	{},
};

static const struct column constant_columns[] = {
	{ "of", "model constant" },
	{ "cycles", "cycles", COLUMN_NUMBER },
	{ "setting", "lab --set", COLUMN_CODE },
	{ "source", "source of the default" },
	{},
};

static const struct column unavailable_columns[] = {
	{ "event", "event" }, { "mode", "mode" }, { "tool", "tool" }, { "reason", "why" }, {},
};

/* In the order of their cells. */
static GPtrArray *events_of(const struct overhead *overhead)
{
	GPtrArray *events = g_ptr_array_new();

	for (size_t i = 0; i < overhead->nr_series; i++) {
		const char *event = overhead->series[i].cells->sampler.event;

		if (!g_ptr_array_find(events, event, NULL))
			g_ptr_array_add(events, (char *)event);
	}
	return events;
}

static void print_baseline(const struct page *page, const struct overhead *overhead,
			   const char *events)
{
	const struct spread noise = overhead->unsampled[TOOL_PMUSCOPE]->figures[FIGURE_SLOWDOWN];
	g_autofree char *length =
		overhead->setting.emulated ?
			g_strdup_printf("%s modelled cycles", COUNT(overhead->cycles.median)) :
			g_strdup_printf("%.3f s", overhead->seconds.median);

	page_paragraph(
		page, "With no sampling the workload takes %s, ±%.2f%%. Sampled on %s%s%s. %s",
		length, 50 * (noise.max - noise.min), events, overhead->perf ? ", beside " : "",
		overhead->perf ?: "",
		overhead->with_reader ? "The reader works meanwhile, with its default buffer." :
					"The reader is held until the workload ends.");
}

static void print_costs(const struct page *page, const struct overhead *overhead,
			const json_t *rows)
{
	g_autoptr(GPtrArray) events = events_of(overhead);
	g_autofree char *list = NULL;

	g_ptr_array_add(events, NULL);
	list = g_strjoinv(" and ", (char **)events->pdata);
	page_heading(page, "Cost");
	print_baseline(page, overhead, list);
	for (char **event = (char **)events->pdata; *event; event++) {
		chart_sweeps(page, overhead, *event);
		chart_modes(page, overhead, *event, FIGURE_SLOWDOWN, "Slowdown", "%");
		chart_modes(page, overhead, *event, FIGURE_CYCLES, "Cycles a sample", "cycles");
		chart_modes(page, overhead, *event, FIGURE_INSTRUCTIONS, "Instructions a sample",
			    "instructions");
	}
	page_table(page, rows, cost_columns);
	page_heading(page, "Samples and interrupts in one run");
	page_table(page, rows, traffic_columns);
	page_heading(page, "What the workload suffers");
	page_paragraph(page, "Its extra misses and mispredicts in user mode, for each sample.");
	for (char **event = (char **)events->pdata; *event; event++)
		chart_modes(page, overhead, *event, FIGURE_L1_MISSES, "Extra L1D misses a sample",
			    "misses");
	page_table(page, rows, disturbance_columns);
}

static void print_handlers(const struct page *page, const struct overhead *overhead,
			   const json_t *rows)
{
	const struct histogram *histograms[NR_VARIANTS];
	const char *names[NR_VARIANTS];
	size_t count = 0;

	if (!json_array_size(rows))
		return;
	for (size_t i = 0; i < overhead->nr_cells && count < NR_VARIANTS; i++) {
		if (!overhead->cells[i].handler.count)
			continue;
		histograms[count] = &overhead->cells[i].handler;
		names[count++] = overhead->cells[i].variant->name;
	}
	page_heading(page, "Time in the module's handler");
	page_paragraph(page, "In TSC ticks, rounded down to a quarter of an octave.%s",
		       overhead->setting.emulated ?
			       " In the lab these tell how long the host took to emulate it." :
			       "");
	chart_distributions(page, histograms, names, count, "Share of PMIs", "TSC ticks");
	page_table(page, rows, handler_columns);
}

/* One row for each mode and reason, whatever the period. */
static void print_unavailable(const struct page *page, json_t *rows)
{
	json_auto_t *distinct = json_array();
	json_t *row, *last = NULL;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (last &&
		    json_equal(json_object_get(row, "reason"), json_object_get(last, "reason")) &&
		    json_equal(json_object_get(row, "mode"), json_object_get(last, "mode"))) {
			if (!json_equal(json_object_get(row, "tool"),
					json_object_get(last, "tool")))
				json_object_set_new(last, "tool", json_string("both"));
			continue;
		}
		json_array_append(distinct, row);
		last = row;
	}
	if (last)
		page_heading(page, "Not measured");
	page_table(page, distinct, unavailable_columns);
}

static void print_page(const struct page *page, const struct overhead *overhead, json_t *root)
{
	json_t *rows = json_object_get(root, "measurements");

	/* The rows without sampling come first, and the prose tells of them. */
	for (enum tool tool = 0; tool < NR_TOOLS && overhead->unsampled[tool]; tool++)
		json_array_remove(rows, 0);
	page_begin(page, "The overhead of sampling", &overhead->setting);
	print_costs(page, overhead, rows);
	page_heading(page, "The highest rate within 1% and 5% slowdown");
	page_paragraph(
		page,
		"From a fit of the slowdown to the number of samples; n/a where it stayed within the noise.");
	page_table(page, json_object_get(root, "limits"), limit_columns);
	print_handlers(page, overhead, json_object_get(root, "handler_times"));
	print_unavailable(page, json_object_get(root, "unavailable"));
	page_heading(page, "What the figures rest on");
	page_table(page, json_object_get(root, "bases"), basis_columns);
	page_table(page, json_object_get(root, "model_constants"), constant_columns);
	page_end(page, &overhead->setting);
}

void overhead_print(FILE *out, enum format format, bool colour, const struct overhead *overhead)
{
	static const char *const tables[] = {
		"measurements",	   "limits", "handler_times", "unavailable", "bases",
		"model_constants", NULL
	};
	json_auto_t *root = overhead_to_json(overhead);

	if (format == FORMAT_JSON || format == FORMAT_CSV)
		data_print(out, format, root, tables);
	else
		print_page(&(struct page){ out, format == FORMAT_HTML, colour }, overhead, root);
}
