// SPDX-License-Identifier: GPL-2.0
/* Gathers the waits that one change would cure into a finding, and says what that may save. */
#include "analysis/causes/flow.h"

#include "base/sorted.h"

/* Smaller findings of one cause are joined into one. */
#define SMALL_SHARE 0.005

static void finding_free(void *data)
{
	struct finding *finding = data;

	g_array_unref(finding->waits);
	g_clear_pointer(&finding->chain, g_array_unref);
	g_free(finding);
}

static struct finding *finding_new(enum cause cause, enum scope scope)
{
	struct finding *finding = g_new0(struct finding, 1);

	finding->cause = cause;
	finding->scope = scope;
	finding->waits = g_array_new(false, false, sizeof(struct wait));
	finding->round_cycles = finding->round_latency = NAN;
	return finding;
}

static enum scope scope_of(enum cause cause)
{
	switch (cause) {
	case CAUSE_CHAIN:
		return SCOPE_CHAIN;
	case CAUSE_THROUGHPUT:
		return SCOPE_FUNCTION;
	case CAUSE_FRONTEND:
	case CAUSE_UNEXPLAINED:
		return SCOPE_SPREAD;
	default:
		return SCOPE_INSTRUCTION;
	}
}

/* What the waits of one finding have in common. */
static const void *key_of(const struct flow *flow, struct node *node, enum scope scope)
{
	if (scope == SCOPE_CHAIN)
		return chain_root(node);
	if (scope == SCOPE_FUNCTION)
		return symbols_function(flow->result->symbols, node->site.object, node->site.start) ?:
			       (const void *)node->site.object;
	return scope == SCOPE_INSTRUCTION ? node : NULL;
}

static int larger_finding_first(const void *a, const void *b)
{
	return ORDER((*(struct finding *const *)b)->share, (*(struct finding *const *)a)->share);
}

/*
 * A load's latency may be hidden altogether, and a chain that no loop closes may bound nothing.
 * No one change cures waits that are spread, unless it is to the layout of the code.
 */
static bool may_save_nothing(const struct flow *flow, const struct finding *finding)
{
	return flow->explanation->basis == BASIS_LOADS ||
	       (finding->cause == CAUSE_CHAIN && isnan(finding->round_latency)) ||
	       (finding->scope == SCOPE_SPREAD && finding->cause != CAUSE_FRONTEND);
}

/*
 * The range is the cause's own, and two standard errors of the share more. The waits that a slow
 * result @held_up may go with it.
 */
static void estimate_saving(const struct flow *flow, struct finding *finding, double held_up)
{
	const struct cause_info *info = &cause_table[finding->cause];
	const double low = may_save_nothing(flow, finding) ? 0 : info->saving.low;
	const double error =
		finding->samples ? 2 * sqrt(fmax(1 - finding->share, 0) / finding->samples) : 0;

	finding->saving[0] = finding->share * low * fmax(1 - error, 0);
	finding->saving[1] = fmin(finding->share * info->saving.high * (1 + error) + held_up, 1);
	finding->likely_saving = (finding->share * (low + info->saving.high) + held_up) / 2;
}

static const char *limit_at(const struct node *node, enum cause cause)
{
	const bool misses = cause_table[cause].memory_level || cause == CAUSE_MEMORY;

	if (misses && node->op.prefetches)
		return "earlier misses have taken all fill buffers";
	if (misses && only_stores(node) && buffer_stall_cycles(node))
		return "earlier stores that missed have filled the store buffer";
	if (cause == CAUSE_FRONTEND &&
	    2 * node->events[cause].estimate < node->clues[CLUE_DECODED].estimate)
		return "the code misses the micro-op cache";
	if (cause == CAUSE_THROUGHPUT && keeps_unit_busy(node))
		return "instructions like it keep their unit busy";
	return NULL;
}

static void finish(struct flow *flow, struct finding *finding)
{
	const enum cause cause = finding->cause;
	double runs, events, moving = 0, held_up = 0;
	struct node *head;

	sort_falling(finding->waits, struct wait, share);
	finding->site = g_array_index(finding->waits, struct wait, 0).site;
	if (finding->waits->len == 1 && cause != CAUSE_CHAIN)
		finding->scope = SCOPE_INSTRUCTION;
	head = flow_node(flow, &finding->site, finding->site.start);
	for_each_element(const struct wait, wait, finding->waits) {
		const struct node *node = flow_node(flow, &wait->site, wait->site.start);

		finding->event_samples += cause < NR_CAUSES ? node->events[cause].samples : 0;
		if (node->held_up && cause != CAUSE_MISPREDICT)
			held_up += wait->share * node->held_up / node->wait;
		moving += wait->share * node->instructions_per_cycle;
	}
	if (flow->clock)
		finding->samples = finding->share * flow->clock->samples;
	else if (flow->explanation->basis == BASIS_LOADS)
		finding->samples = head->samples;
	runs = flow->timed && head->runs && flow->explanation->basis != BASIS_LOADS ? head->runs :
										      NAN;
	events = cause < NR_CAUSES ? head->events[cause].estimate : 0;
	if (cause == CAUSE_MISPREDICT)
		events = head->taken_mispredicts + mispredicts_not_taken(flow, head);
	finding->cycles_per_run = head->cycles[cause] / runs;
	finding->events_per_run = events ? events / runs : NAN;
	finding->instructions_per_cycle = cause == CAUSE_THROUGHPUT ? moving / finding->share : NAN;
	if (finding->scope != SCOPE_SPREAD || cause == CAUSE_FRONTEND)
		finding->limit = limit_at(head, cause);
	if (finding->scope == SCOPE_CHAIN)
		chain_describe(flow, head, finding);
	estimate_saving(flow, finding, held_up);
}

/* The findings of one cause, in the order of the code. */
static GPtrArray *gather(struct flow *flow, enum cause cause)
{
	g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
	GPtrArray *findings = g_ptr_array_new();

	for_each_item(struct node, node, flow->nodes) {
		const struct wait wait = { node->site, cause, node->cycles[cause] / flow->cycles };
		struct finding *finding;
		const void *key;

		if (!(wait.share > 0))
			continue;
		key = key_of(flow, node, scope_of(cause));
		finding = g_hash_table_lookup(by_key, key);
		if (!finding) {
			finding = finding_new(cause, scope_of(cause));
			g_hash_table_insert(by_key, (void *)key, finding);
			g_ptr_array_add(findings, finding);
		}
		finding->share += wait.share;
		g_array_append_val(finding->waits, wait);
	}
	return findings;
}

/* Keeps those that are large enough, and returns one that holds all the rest. */
static struct finding *keep_large(struct flow *flow, enum cause cause)
{
	g_autoptr(GPtrArray) findings = gather(flow, cause);
	struct finding *rest = finding_new(cause, SCOPE_SPREAD);

	for_each_item(struct finding, finding, findings) {
		if (finding->share >= SMALL_SHARE && finding->scope != SCOPE_SPREAD) {
			g_ptr_array_add(flow->explanation->findings, finding);
			continue;
		}
		rest->share += finding->share;
		g_array_append_vals(rest->waits, finding->waits->data, finding->waits->len);
		finding_free(finding);
	}
	return rest;
}

static unsigned int causes_found(const struct flow *flow)
{
	unsigned int found = 0;

	for_each_item(const struct node, node, flow->nodes)
		for_each_cause(cause)
			found |= node->cycles[cause] ? CAUSE_BIT(cause) : 0;
	return found;
}

void findings_gather(struct flow *flow)
{
	struct explanation *explanation = flow->explanation;
	const unsigned int found = causes_found(flow);
	double explained = 0;

	explanation->findings = pool_items(&flow->result->pool, finding_free);
	for_each_cause(cause) {
		struct finding *rest;

		if (!(found & CAUSE_BIT(cause)))
			continue;
		rest = keep_large(flow, cause);
		if (rest->waits->len)
			g_ptr_array_add(explanation->findings, rest);
		else
			finding_free(rest);
	}
	for_each_item(struct finding, finding, explanation->findings) {
		finish(flow, finding);
		explained += finding->share;
	}
	g_ptr_array_sort(explanation->findings, larger_finding_first);

	explanation->unexplained =
		pool_keep(&flow->result->pool, keep_large(flow, CAUSE_UNEXPLAINED), finding_free);
	sort_falling(explanation->unexplained->waits, struct wait, share);
	explanation->unexplained->share = explanation->basis ? fmax(1 - explained, 0) : NAN;
	for_each_item(const struct node, node, flow->nodes)
		if (!node->op.length && node->site.start && explanation->basis != BASIS_LOADS &&
		    flow->cycles)
			explanation->without_code += node->cycles[CAUSE_UNEXPLAINED] / flow->cycles;
}
