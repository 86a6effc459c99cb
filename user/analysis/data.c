// SPDX-License-Identifier: GPL-2.0
/* Shares each wait for memory among the addresses that were sampled at its instruction. */
#include "analysis/data_names.h"

#include "analysis/data_source.h"
#include "capture/roles.h"

#define MAX_LINES 16 /* of a finding */

struct search {
	struct result *result;
	struct data_names *names;
	struct frames *frames;
	GHashTable *at;	   /* by each place that waits for memory, a GPtrArray of its accesses */
	GHashTable *lines; /* by a contended access, the first in its line */
	GArray *accesses;  /* of the current capture; one of zeros ends them */
	bool wants_lines;  /* and so the accesses of all other instructions too */
};

bool cause_touches_data(enum cause cause)
{
	return cause_table[cause].memory_level || cause == CAUSE_TLB || cause == CAUSE_SHARING ||
	       cause == CAUSE_LOCK || cause == CAUSE_SPLIT || cause == CAUSE_STORE_FORWARD ||
	       cause == CAUSE_MEMORY;
}

static void judge_by_role(struct access *access, const char *role)
{
	access->store = g_str_equal(role, ROLE_STORES);
	for_each_cause(cause) {
		const struct cause_info *info = &cause_table[cause];
		const bool store = !g_strcmp0(role, info->stores.role);

		access->store |= store;
		if (store || !g_strcmp0(role, info->event.role))
			access->causes |= CAUSE_BIT(cause);
	}
}

static void judge_by_source(struct access *access, uint64_t source)
{
	access->store = source & PERF_MEM_S(OP, STORE);
	access->causes = CAUSE_BIT(data_source_cause(source)) |
			 (data_source_missed_tlb(source) ? CAUSE_BIT(CAUSE_TLB) : 0) |
			 (data_source_locked(source) ? CAUSE_BIT(CAUSE_LOCK) : 0);
}

static void add_sample(struct search *search, struct pass *pass)
{
	const struct sample *sample = pass->sample;
	struct access access = { { sample->address, sample->time, .pid = sample->pid },
				 .tid = sample->tid,
				 .weight =
					 (double)MAX(sample->period, 1) * MAX(sample->latency, 1) };
	struct location location;

	data_names_learn(search->names, pass);
	if (!sample->address || !g_strcmp0(pass->event->role, ROLE_ALLOCATIONS) ||
	    !query_takes_sample(search->result->common->query, pass->capture, sample))
		return;
	location = pass_locate(pass, sample->ip);
	access.place = frames_place(search->frames, location.object, location.offset);
	if (!search->wants_lines && !g_hash_table_contains(search->at, access.place))
		return;
	access.comm = capture_comm(pass->capture, sample, sample->tid);
	if (data_source_is_access(sample->data_source))
		judge_by_source(&access, sample->data_source);
	else if (pass->event->role)
		judge_by_role(&access, pass->event->role);
	g_array_append_val(search->accesses, access);
}

static void index_accesses(struct search *search)
{
	const struct access *first = NULL;

	for_each_element(struct access, access, search->accesses) {
		GPtrArray *at = g_hash_table_lookup(search->at, access->place);

		if (!first || !in_same_line(first, access))
			first = access;
		if (at)
			g_ptr_array_add(at, access);
		if (at && access->causes & CAUSE_BIT(CAUSE_SHARING))
			g_hash_table_insert(search->lines, access, (void *)first);
	}
}

/* @kept gains the array that the accesses lie in. */
static bool read_accesses(struct search *search, const struct capture *capture, GPtrArray *kept,
			  GError **error)
{
	struct pass pass = { capture, .result = search->result };

	search->accesses = g_array_new(true, true, sizeof(struct access));
	g_ptr_array_add(kept, search->accesses);
	while (pass_next(&pass, error))
		add_sample(search, &pass);
	data_names_assign(search->names, &pass, search->accesses);
	index_accesses(search);
	return !*error;
}

struct line_share {
	double share;
	const struct access *first;
};

/* What is being summed for one finding. */
struct sums {
	struct finding *finding;
	GHashTable *index; /* of both arrays */
	GArray *lines;	   /* struct line_share */
};

static void add_share(GArray *data, GHashTable *index, const struct data_share *part,
		      enum cause cause)
{
	struct data_share *sum = element_for(data, index, part->datum);

	sum->datum = part->datum;
	sum->share += part->share;
	sum->samples += part->samples;
	sum->causes[cause] += part->share;
}

static double weight_of(const GPtrArray *accesses, unsigned int causes)
{
	double weight = 0;

	for_each_item(const struct access, access, accesses)
		weight += !causes || access->causes & causes ? access->weight : 0;
	return weight;
}

/* By the samples of the wait's own cause, or if there are none, by any at its instruction. */
static void add_wait(const struct search *search, struct sums *sums, const struct wait *wait)
{
	const struct place *place =
		frames_place(search->frames, wait->site.object, wait->site.start);
	const GPtrArray *accesses = g_hash_table_lookup(search->at, place);
	const unsigned int causes =
		weight_of(accesses, CAUSE_BIT(wait->cause)) ? CAUSE_BIT(wait->cause) : 0;
	const double total = weight_of(accesses, causes);

	if (!total && place->op.length && place->op.base == REGISTER_RSP)
		add_share(sums->finding->data, sums->index,
			  &(struct data_share){ data_names_stack(search->names),
						.share = wait->share },
			  wait->cause);
	for_each_item(const struct access, access, accesses) {
		const double share = wait->share * access->weight / total;
		const struct access *first = g_hash_table_lookup(search->lines, access);

		if (causes && !(access->causes & causes))
			continue;
		add_share(sums->finding->data, sums->index,
			  &(struct data_share){ access->datum, share, .samples = 1 }, wait->cause);
		if (first && wait->cause == CAUSE_SHARING) {
			struct line_share *line = element_for(sums->lines, sums->index, first);

			*line = (struct line_share){ line->share + share, first };
		}
	}
}

static void add_finding(const struct search *search, struct finding *finding)
{
	g_autoptr(GArray) lines = g_array_new(false, true, sizeof(struct line_share));
	g_autoptr(GHashTable) index = g_hash_table_new(NULL, NULL);
	struct sums sums = { finding, index, lines };

	for_each_element(const struct wait, wait, finding->waits)
		add_wait(search, &sums, wait);
	sort_falling(finding->data, struct data_share, share);
	sort_falling(lines, struct line_share, share);
	for_each_of(part, (struct line_share *)lines->data, MIN(lines->len, MAX_LINES)) {
		struct shared_line line = sharing_describe(part->first);

		line.share = part->share;
		pool_keep(&search->result->pool, line.accesses, g_array_unref);
		g_array_append_val(finding->lines, line);
	}
}

static void watch_findings(struct search *search, const GPtrArray *findings)
{
	for_each_item(struct finding, finding, findings) {
		finding->data = pool_array(&search->result->pool, struct data_share);
		finding->lines = pool_array(&search->result->pool, struct shared_line);
		search->wants_lines |= finding->cause == CAUSE_SHARING;
		if (!cause_touches_data(finding->cause))
			continue;
		for_each_element(const struct wait, wait, finding->waits)
			g_hash_table_insert(
				search->at,
				frames_place(search->frames, wait->site.object, wait->site.start),
				g_ptr_array_new());
	}
}

bool result_find_data(struct result *result, GError **error)
{
	struct explanation *explanation = result->explanation;
	struct data_map *map = pool_new(&result->pool, struct data_map);
	g_autoptr(GHashTable) at = pointer_table(g_ptr_array_unref);
	g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) index = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	struct search search = { result, .frames = explanation->call_graph->frames, at, lines };

	explanation->data_map = map;
	search.names = data_names_new(result->symbols, search.frames, &result->pool);
	map->totals = pool_array(&result->pool, struct data_share);
	for_each_item(const struct result_event, event, result->events) {
		map->has_addresses |=
			event->samples && event->event.attr.sample_type & PERF_SAMPLE_ADDR;
		map->has_allocations |= !g_strcmp0(event->event.role, ROLE_ALLOCATIONS);
	}
	watch_findings(&search, explanation->findings);
	for_each_item(const struct capture, capture, result->captures)
		if (map->has_addresses && g_hash_table_size(at) &&
		    !read_accesses(&search, capture, kept, error))
			return false;
	for_each_item(struct finding, finding, explanation->findings) {
		if (cause_touches_data(finding->cause))
			add_finding(&search, finding);
		for_each_element(const struct data_share, part, finding->data)
			add_share(map->totals, index, part, finding->cause);
	}
	sort_falling(map->totals, struct data_share, share);
	return true;
}
