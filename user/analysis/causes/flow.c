// SPDX-License-Identifier: GPL-2.0
/* Decodes the instructions of the blocks and around the samples. */
#include "analysis/causes/flow.h"

#include <stdio.h>

#include "base/sorted.h"
#include "analysis/pass.h"
#include "pmu/amd.h"

/* Limits on what is examined: instructions of the costliest blocks, and addresses of each event. */
#define MAX_INSTRUCTIONS 100000
#define MAX_ADDRESSES	 32768
#define MAX_BLOCK_BYTES	 65536
/* A longer block is unrolled code, or comes from a damaged stack. Interrupts cut it into many more. */
#define USUAL_BLOCK_BYTES  4096
#define MAX_ALL_LONG_BYTES (64 * MAX_BLOCK_BYTES)
/* x86 code that is decoded from the wrong byte falls into step within a few instructions. */
#define RUN_UP_BYTES 112
#define KEPT_BYTES   64

static struct operation decode(struct flow *flow, const struct site *site, uint64_t offset)
{
	return operation_at(symbols_open(flow->result->symbols, site->object), offset);
}

struct node *flow_node(struct flow *flow, const struct site *site, uint64_t offset)
{
	const struct site key = { site->object, offset, offset, site->core, NULL };
	struct node *node = site_table_find(&flow->node_table, &key);

	if (node || flow->nodes)
		return node;
	node = site_table_get(&flow->node_table, &key, sizeof(*node));
	node->op = decode(flow, site, offset);
	node->stops_issue = CAUSE_UNEXPLAINED;
	return node;
}

/* Whether the code can run from the block's start to its end with no branch taken. */
static bool is_straight(struct flow *flow, const struct site *site)
{
	uint64_t at = site->start;

	while (at < site->end) {
		const struct operation op = decode(flow, site, at);

		if (!op.length || op.branch > BRANCH_CONDITIONAL ||
		    flow->long_bytes > MAX_ALL_LONG_BYTES)
			return false;
		at += op.length;
		flow->long_bytes += op.length;
	}
	return at == site->end;
}

static void add_block(struct flow *flow, struct block *block, struct counted_block *counted)
{
	const struct site *site = block ? &block->site : &counted->site;
	const uint64_t bytes = site->end - site->start;
	struct stretch *stretch;
	struct node *node;

	if (flow->node_table.count >= MAX_INSTRUCTIONS || bytes > MAX_BLOCK_BYTES ||
	    (bytes > USUAL_BLOCK_BYTES && !is_straight(flow, site)))
		return;
	stretch = revisit_watch(&flow->stretch_table, flow->result, site, sizeof(*stretch));
	stretch->block = block;
	stretch->counted = counted;
	stretch->first = node = flow_node(flow, site, site->start);
	stretch->last = flow_node(flow, site, site->end);
	while (node->op.length && node->op.length <= site->end - node->site.start) {
		node = flow_node(flow, site, node->site.start + node->op.length);
		node->inside_block = true;
	}
	g_ptr_array_add(flow->stretches, stretch);
}

/* A sample lands after the instruction that it is about, and no block may say where that starts. */
static void add_run_up(struct flow *flow, const struct site *site)
{
	const struct function *function = result_function(flow->result, site);
	uint64_t from = site->start - MIN(site->start, RUN_UP_BYTES);

	for (from = MAX(from, function ? function->start : 0); from < site->start; from++) {
		uint64_t at = from, kept = from;
		unsigned int length;

		for (; at < site->start && (length = decode(flow, site, at).length); at += length)
			kept = site->start - at >= KEPT_BYTES ? at : kept;
		if (at != site->start)
			continue;
		while (kept < site->start)
			kept += flow_node(flow, site, kept)->op.length;
		return;
	}
}

static void add_sampled(struct flow *flow)
{
	const struct result_event *event = NULL;
	unsigned int rank = 0;

	for_each_item(const struct instruction, instruction, flow->result->instructions) {
		const bool clock = event_is_clock(flow, instruction->event);
		const bool only_times_blocks =
			!clock && instruction->event->pairs && !instruction->sources;
		const struct node *node;

		rank = instruction->event == event ? rank + 1 : 0;
		event = instruction->event;
		if (rank >= MAX_ADDRESSES || only_times_blocks)
			continue;
		node = flow_node(flow, &instruction->site, instruction->site.start);
		if (clock && node->op.length && !node->inside_block)
			add_run_up(flow, &instruction->site);
	}
}

static const struct pmuscope_uarch *uarch_of(const struct result *result)
{
	const GPtrArray *captures = result->captures;
	const char *id = captures->len ? capture_info(captures->pdata[0])->cpu_id : NULL;
	unsigned int family = 0, model = 0, stepping = 0;
	struct pmuscope_core core = {};

	if (sscanf(id ?: "", "AuthenticAMD,%u,%u", &family, &model) == 2)
		return &uarchs[amd_identify(family, model)];
	sscanf(id ?: "", "GenuineIntel,%u,%u,%u", &family, &model, &stepping);
	uarch_identify(&core, family, model, stepping);
	return core.uarch;
}

unsigned int flow_width(const struct flow *flow, const struct site *site)
{
	const bool small = site->core && strcmp(site->core, "cpu_core") != 0;

	return uarchs[small ? flow->uarch->e_core : flow->uarch->id].width ?: CORE_WIDTH;
}

void flow_init(struct flow *flow, struct result *result)
{
	*flow = (struct flow){ .result = result,
			       .explanation = result->explanation,
			       .stretches = g_ptr_array_new_with_free_func(g_free),
			       .steps = g_array_new(false, false, sizeof(struct step)),
			       .clock = events_find_clock(result),
			       .uarch = uarch_of(result),
			       .timed = result->blocks->len };
	for_each_item(struct block, block, result->blocks)
		add_block(flow, block, NULL);
	if (means_are_known(result, flow->clock)) {
		flow->timed = true;
		for_each_item(struct counted_block, counted, result->counted)
			add_block(flow, NULL, counted);
	}
	add_sampled(flow);
}

static int compare_places(const struct site *a, const struct site *b)
{
	if (a->object != b->object)
		return g_strcmp0(object_path(a->object), object_path(b->object)) ?:
			       ORDER((uintptr_t)a->object, (uintptr_t)b->object);
	return a->core == b->core ? 0 : g_strcmp0(a->core, b->core);
}

static int compare_nodes(const void *left, const void *right)
{
	const struct site *a = *(struct site *const *)left, *b = *(struct site *const *)right;

	return compare_places(a, b) ?: ORDER(a->start, b->start);
}

static void node_free(void *data)
{
	struct node *node = data;

	while (node->ways_in) {
		g_autofree struct way_in *way = node->ways_in;

		node->ways_in = way->next;
	}
	while (node->refills) {
		g_autofree struct refill *refill = node->refills;

		node->refills = refill->next;
	}
	g_free(node);
}

void flow_link(struct flow *flow)
{
	struct site_table *table = &flow->node_table;
	struct node *before = NULL;

	flow->nodes = g_ptr_array_new_full(table->count, node_free);
	for (uint32_t i = 0; table->slots && i <= table->mask; i++)
		if (table->slots[i].item)
			g_ptr_array_add(flow->nodes, table->slots[i].item);
	g_ptr_array_sort(flow->nodes, compare_nodes);
	for_each_item(struct node, node, flow->nodes) {
		node->rank = before ? before->rank + 1 : 0;
		if (node->op.length)
			node->next =
				flow_node(flow, &node->site, node->site.start + node->op.length);
		if (node->next && !node->next->previous)
			node->next->previous = node;
		/* Without the code, the next known address stands in for the next instruction. */
		if (before && !before->op.length && !compare_places(&before->site, &node->site)) {
			before->next = node;
			if (node->site.start - before->site.start <= MAX_INSTRUCTION_BYTES)
				node->previous = before;
		}
		before = node;
	}
	traces_count_runs(flow);
}

void flow_clear(struct flow *flow)
{
	g_free(flow->node_table.slots);
	g_free(flow->stretch_table.slots);
	g_ptr_array_unref(flow->nodes);
	g_ptr_array_unref(flow->stretches);
	g_array_unref(flow->steps);
}
