// SPDX-License-Identifier: GPL-2.0
/* The steps from samples and blocks to findings, in order. */
#include "analysis/causes/flow.h"

bool result_explain(struct result *result, size_t top, GError **error)
{
	struct flow flow;
	bool ok;

	result->explanation = pool_new(&result->pool, struct explanation);
	flow_init(&flow, result);
	ok = traces_read(&flow, error);
	flow_link(&flow);
	events_place(&flow, true);
	waits_from_samples(&flow);
	events_place(&flow, false);
	traces_replay(&flow);
	/* The replay needs the waits, and then knows better which way into a sample was the slow one. */
	if (flow.timed)
		waits_from_samples(&flow);
	means_estimate(&flow);
	waits_estimate(&flow);
	waits_explain(&flow);
	chains_find_held_up(&flow);
	findings_gather(&flow);
	blocks_explain(&flow, top);
	paths_find(&flow);
	event_costs_sum_up(&flow);
	flow_clear(&flow);
	return ok;
}
