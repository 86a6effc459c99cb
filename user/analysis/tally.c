// SPDX-License-Identifier: GPL-2.0
#include "analysis/tally.h"

#include "analysis/data_source.h"
#include "analysis/items.h"
#include "capture/roles.h"

#define PAGE_SHIFT	 12
#define SAMPLES_PER_STEP 4096

/* An event of the capture, on the core type that it was last seen on. */
struct event_memo {
	const char *core;
	struct result_event *event;
	struct event_tally *tally;
};

/* Without the lock, once it is known. */
static const struct object *shared_object(struct tally *tally, const struct object *object)
{
	return table_get(tally->objects, object, merge_object(tally->common, object));
}

static void find_range(struct tally *tally, uint64_t address, struct mapped_range *range)
{
	const struct mapping *mapping = capture_mapping(tally->capture, tally->sample, address);
	uint64_t page = address >> PAGE_SHIFT << PAGE_SHIFT;

	*range = (struct mapped_range){ .layout = tally->context.layout,
					.start = address,
					.size = 1 };
	if (mapping) {
		range->start = MAX(page, mapping->start);
		range->size =
			MIN(page + (1 << PAGE_SHIFT) - 1, mapping->end - 1) + 1 - range->start;
		range->shift = mapping->offset - mapping->start;
	}
	if (mapping && mapping->object) {
		range->object = shared_object(tally, mapping->object);
		/* Another boot put the same kernel elsewhere. */
		if (range->object->anchor && mapping->object->anchor)
			range->shift +=
				range->object->anchor_address - mapping->object->anchor_address;
	}
	range->wanted = query_takes_object(tally->common->query, range->object);
}

bool tally_site(struct tally *tally, uint64_t start, uint64_t end, struct site *site)
{
	uint32_t layout = tally->context.layout;
	struct mapped_range *range =
		&tally->ranges[((start >> PAGE_SHIFT) + layout * 97) % (1 << RANGE_BITS)];

	if (range->layout != layout || start - range->start >= range->size)
		find_range(tally, start, range);
	*site = (struct site){ range->object, start + range->shift, end + range->shift,
			       tally->context.core, tally->context.group };
	return range->wanted;
}

static const char *group_of(const struct tally *tally)
{
	enum grouping grouping = tally->common->query->grouping;
	const struct sample *sample = tally->sample;
	uint32_t id = grouping == GROUP_BY_PROCESS ? sample->pid :
		      grouping == GROUP_BY_THREAD  ? sample->tid :
						     sample->cpu;
	const char *name;
	char label[128];

	if (grouping < GROUP_BY_PROCESS || grouping > GROUP_BY_CPU)
		return NULL;
	if (id == SAMPLE_NO_ID)
		return g_intern_string("[unknown]");
	name = grouping == GROUP_BY_CPU ? "CPU" : capture_comm(tally->capture, sample, id);
	g_snprintf(label, sizeof(label), "%.100s %u", name ? name : "[unknown]", id);
	return g_intern_string(label);
}

static guint context_hash(const void *key)
{
	const struct context *context = key;

	return context->layout + g_direct_hash(context->core) + 7 * g_direct_hash(context->group);
}

static gboolean context_equal(const void *a, const void *b)
{
	const struct context *left = a, *right = b;

	return left->layout == right->layout && left->core == right->core &&
	       left->group == right->group;
}

static struct context context_of(const struct tally *tally)
{
	return (struct context){ .layout = capture_layout(tally->capture, tally->sample),
				 .core = capture_core(tally->capture, tally->sample),
				 .group = group_of(tally) };
}

static void enter_context(struct tally *tally)
{
	struct context wanted = context_of(tally);
	struct context *context;

	if (tally->context.number && context_equal(&wanted, &tally->context))
		return;
	context = g_hash_table_lookup(tally->contexts, &wanted);
	if (!context) {
		wanted.number = g_hash_table_size(tally->contexts) + 1;
		context = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(tally->contexts, context);
	}
	tally->context = *context;
}

static void recall_event(struct tally *tally, const struct capture_event *event,
			 struct event_memo *memo)
{
	if (memo->event && memo->core == tally->context.core)
		return;
	memo->core = tally->context.core;
	memo->event = merge_event(tally->common, event, memo->core);
	memo->tally = table_get(tally->events, memo->event, g_new0(struct event_tally, 1));
}

static void add_access(struct tally *tally, struct instruction *instruction)
{
	const struct sample *sample = tally->sample;
	const char *name = table_get(tally->sources, GSIZE_TO_POINTER(sample->data_source),
				     data_source_name(sample->data_source));
	struct load_source *source = instruction_source(instruction, name);

	source->cause = data_source_cause(sample->data_source);
	source->samples += sample->weight;
	source->tlb_misses += sample->weight * data_source_missed_tlb(sample->data_source);
	source->locked += sample->weight * data_source_locked(sample->data_source);
	if (sample->latency)
		histogram_add(&source->latency, sample->latency, sample->weight);
}

static bool only_times_blocks(const struct sample *sample, const struct event_memo *memo)
{
	return sample->nr_branches > 2 && pair_is_trip(sample->branches, 1) &&
	       !sample->data_source && !memo->event->event.disturbed && !memo->event->counts_time;
}

/*
 * Since the sample before, the only branch was the return from its interrupt. Linux takes those out
 * of a stack, which then shrinks to nothing.
 */
static bool resumes(struct event_tally *event, const struct sample *sample)
{
	const uint32_t depth = sample->nr_branches;
	const struct branch *newest = sample->branches;
	const bool returned = depth && newest->to == sample->ip &&
			      (!newest->from || is_kernel_address(newest->from));
	const bool resumed = sample->ip == event->latest_ip &&
			     (returned || (depth <= event->latest_depth && depth < event->deepest));

	event->latest_ip = sample->ip;
	event->latest_depth = depth;
	event->deepest = MAX(event->deepest, depth);
	return resumed;
}

static void add_instruction(struct tally *tally, const struct event_memo *memo, uint64_t period)
{
	const struct sample *sample = tally->sample;
	struct instruction *instruction;
	struct site site;
	bool wanted = tally_site(tally, sample->ip, sample->ip, &site);

	tally->unmapped += sample->ip && !site.object && !capture_info(tally->capture)->unplaced;
	if (!wanted || !sample->weight ||
	    (tally->common->query->blocks_suffice && only_times_blocks(sample, memo)))
		return;
	instruction = site_table_get(&memo->tally->instructions, &site, sizeof(*instruction));
	instruction->event = memo->event;
	instruction->period += period;
	memo->tally->samples_in_run =
		resumes(memo->tally, sample) ? memo->tally->samples_in_run + 1 : 0;
	instruction->resumed += memo->tally->samples_in_run * sample->weight;
	instruction->retire_cycles += (double)period * sample->retire_latency;
	tally->nr_instructions += !instruction->samples;
	instruction->samples += sample->weight;
	if (sample->data_source && data_source_is_access(sample->data_source))
		add_access(tally, instruction);
}

static void add_sample(struct tally *tally, const struct capture_event *event,
		       struct event_memo *memo)
{
	const struct sample *sample = tally->sample;
	const uint64_t period =
		event->unit ? sample->weight * (uint64_t)event->unit : sample->period;

	if (event->attr.type == PERF_TYPE_SOFTWARE && !g_strcmp0(event->role, ROLE_ALLOCATIONS))
		return;
	enter_context(tally);
	recall_event(tally, event, memo);
	tally->samples++;
	tally->branch_entries += sample->nr_branches;
	memo->tally->samples++;
	memo->tally->weight += sample->weight;
	memo->tally->period += period;
	add_instruction(tally, memo, period);
	if (sample->nr_branches < 2 || event->disturbed)
		return;
	tally->paired_stacks++;
	tally->paired_entries += sample->nr_branches;
	for (uint32_t i = 0; i < sample->weight; i++) {
		memo->tally->pairs += sample->nr_branches - 1;
		trips_add(tally, sample->branches, sample->nr_branches);
		if (tally->common->query->spans)
			spans_add(tally, sample->branches, sample->nr_branches);
	}
}

static bool within_limit(const struct tally *tally, GError **error)
{
	if (tally->nr_instructions + tally->nr_blocks + tally->loops.count + tally->calls.count <=
	    MAX_SITES)
		return true;
	return fail_text(
		error,
		"%s: more than the limit of %u blocks and instructions; narrow it with --pid, --dsos or --time",
		capture_info(tally->capture)->path, MAX_SITES);
}

static void add_samples(struct tally *tally, struct cursor *cursor, capture_progress_fn *progress,
			GError **error)
{
	const struct capture_info *info = capture_info(tally->capture);
	g_autofree struct event_memo *memos = g_new0(struct event_memo, info->nr_events);
	const struct query *query = tally->common->query;
	bool filtered = query_filters_samples(query);
	const struct sample *sample;

	for (uint64_t seen = 1; (sample = cursor_next(cursor, error)); seen++) {
		tally->sample = sample;
		if (!filtered || query_takes_sample(query, tally->capture, sample))
			add_sample(tally, &info->events[sample->event], &memos[sample->event]);
		if (!within_limit(tally, error))
			return;
		if (progress && seen % SAMPLES_PER_STEP == 0)
			progress(info->path, cursor_progress(cursor));
	}
	// NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not see automatic cleanup
}

bool tally_read(struct tally *tally, const struct capture *capture, struct cursor *cursor,
		capture_progress_fn *progress, GError **error)
{
	g_autoptr(GHashTable) contexts =
		g_hash_table_new_full(context_hash, context_equal, g_free, NULL);
	g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);

	tally->capture = capture;
	tally->context.number = 0;
	tally->contexts = contexts;
	tally->objects = objects;
	tally->sources = sources;
	memset(tally->ranges, 0, sizeof(tally->ranges));
	trips_begin(tally);
	add_samples(tally, cursor, progress, error);
	trips_end(tally);
	return !*error && within_limit(tally, error);
}

bool tally_visit(struct tally *tally, const struct capture *capture, struct cursor *cursor,
		 void (*visit)(struct tally *tally, void *data), void *data, GError **error)
{
	g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);

	tally->capture = capture;
	tally->objects = objects;
	memset(tally->ranges, 0, sizeof(tally->ranges));
	while ((tally->sample = cursor_next(cursor, error))) {
		if (!tally->sample->weight ||
		    capture_info(capture)->events[tally->sample->event].disturbed ||
		    !query_takes_sample(tally->common->query, capture, tally->sample))
			continue;
		tally->context = context_of(tally);
		tally->samples++;
		/* Under one number, so that the repeats are not taken for independent stacks. */
		for (uint32_t i = 0; i < tally->sample->weight; i++)
			visit(tally, data);
	}
	return !*error;
}
