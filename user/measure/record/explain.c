// SPDX-License-Identifier: GPL-2.0
#include "measure/record/explain.h"

#include <errno.h>

#include "base/each.h"
#include "capture/cause.h"
#include "capture/roles.h"
#include "measure/record/tuner.h"
#include "pmu/amd.h"
#include "pmu/builtin.h"
#include "pmu/lab.h"

/*
 * A turn is a few units long, and a unit is so many instructions for each event of the timing period.
 * It is short, so that every slice sees every phase of the program. In a KVM guest each MSR write of
 * a switch leaves for the host.
 */
#define UNIT_PERIODS	   50
#define GUEST_UNIT_PERIODS 200
#define MIN_UNIT	   10000
#define MAX_UNIT	   2000000
/* Ends a turn that no counter ends: under perf events, tasks may all be shorter than a turn. */
#define LONGEST_TURN_MS 100

/* The first period of cycles in the timing slice, over that of its taken branches. */
#define CYCLES_A_BRANCH 5

#define MAX_PROBES (2 * NR_CAUSES + NR_CLUES + 2)

static const struct {
	const char *work_role;
	unsigned int units;
} slices[] = {
	[SLICE_TIMING] = { ROLE_TIMING_WORK, 4 },   [SLICE_WAITS] = { ROLE_WAITS_WORK, 10 },
	[SLICE_EVENTS] = { ROLE_EVENTS_WORK, 2 },   [SLICE_STALLS] = { ROLE_STALLS_WORK, 1 },
	[SLICE_CALLERS] = { ROLE_CALLERS_WORK, 4 },
};

/* Tremont's timing event takes in branches that are not taken, and these say how many. */
static const struct cause_event branch_counts[] = {
	{ .counted_role = ROLE_CONDITIONAL, .names = { "br_inst_retired.cond" } },
	{ .counted_role = ROLE_CONDITIONAL_TAKEN, .names = { "br_inst_retired.cond_taken" } },
};

/*
 * Cycles are sampled by interrupt. A PEBS assist restarts the pipeline, and a batch of records has
 * one period, so in a steady loop all of them would land on the same instruction.
 */
static const struct cause_event cycles = { ROLE_WAITS, ROLE_CYCLES, 2.5, .names = { "cycles" } };

/* The events of sharing are loads. A thread that only writes to the line shows in none of them. */
static const struct cause_event stores = { ROLE_STORES, NULL, 0.5,
					   .names = { "mem_inst_retired.all_stores",
						      "mem_uops_retired.all_stores" } };

/* No counter of AMD's is precise, but IBS tells of any op what it touched, and where that was. */
static const struct cause_event ops = { ROLE_OPS, NULL, 0.5, .names = { "ex_ret_ops" } };

struct probes {
	size_t count;
	const struct cause_event *of[MAX_PROBES];
};

static void add_probe(struct probes *probes, const struct cause_event *probe)
{
	if (probe->names[0])
		probes->of[probes->count++] = probe;
}

/* The levels of memory share a slice even with three PEBS counters. Intel counts sharing as L3 too. */
static int rank_of(enum cause cause)
{
	return cause_table[cause].memory_level ? 0 : cause == CAUSE_SHARING ? 1 : 2;
}

/* The events that belong to a kind of slice. */
static struct probes probes_of(enum slice slice)
{
	struct probes probes = {};

	if (slice == SLICE_TIMING)
		return (struct probes){ 2, { &branch_counts[0], &branch_counts[1] } };
	if (slice == SLICE_WAITS || slice == SLICE_CALLERS)
		return (struct probes){ 1, { &cycles } };
	for (int rank = 0; rank <= rank_of(CAUSE_MISPREDICT); rank++) {
		for_each_cause(cause) {
			const struct cause_info *info = &cause_table[cause];

			if (rank_of(cause) != rank)
				continue;
			add_probe(&probes, slice == SLICE_EVENTS ? &info->event : &info->stalls);
			if (slice == SLICE_EVENTS)
				add_probe(&probes, &info->stores);
		}
	}
	for_each_clue(clue)
		if (slice == (clue == CLUE_STORE_STALLS ? SLICE_STALLS : SLICE_EVENTS))
			add_probe(&probes, &clue_events[clue]);
	if (slice == SLICE_EVENTS) {
		add_probe(&probes, &stores);
		add_probe(&probes, &ops);
	}
	return probes;
}

struct planner {
	struct pmuscope_plan *plan;
	const struct pmuscope_core *core;
	const struct pmuscope_request *timing;
	const char *rings; /* the timing event's modifiers */
	const struct pmuscope_set *timing_set;
	bool through_perf;
	struct pmuscope_error *error;
};

static const char *name_on(const struct cause_event *probe, const struct planner *planner)
{
	/* A guest gets no addresses. */
	if ((probe == &stores && has_guest_pebs(planner->core)) ||
	    (probe == &ops && planner->core->no_pebs))
		return NULL;
	/* L3's count of lines says little where L2 does not tell how many were for stores. */
	if ((probe == &clue_events[CLUE_FAR_LINES] || probe == &clue_events[CLUE_DRAM_LINES]) &&
	    !name_on(&clue_events[CLUE_STORE_MISSES], planner))
		return NULL;
	for (const char *const *name = probe->names; *name; name++) {
		const struct builtin_event *event = builtin_event(planner->core->uarch->id, *name);

		if (event &&
		    !lab_lacks_event(planner->plan->machine, planner->core, event->code.config))
			return *name;
	}
	return NULL;
}

static void add_event(GString *list, const struct planner *planner, const char *name,
		      uint32_t period, const char *terms)
{
	g_string_append_printf(list, "%s%s/name=%s,period=%u%s/%s", list->len ? "," : "", name,
			       name, period, terms, planner->rings);
}

static int add_slice(const struct planner *planner, struct pmuscope_request request, GString *list)
{
	add_event(list, planner, "instructions", 0, "");
	request.events = list->str;
	request.core = planner->core;
	return pmuscope_plan_add(planner->plan, &request, planner->error);
}

/*
 * Logging and the stall events both need counters 0 to 3, so it is one or the other. Tremont has
 * neither, and needs to know how many of its timing events are taken branches.
 */
static enum slice counted_in_timing(const struct pmuscope_core *core)
{
	if (!core->uarch->taken_branches)
		return SLICE_TIMING;
	return core->lbr_log_counters ? SLICE_EVENTS : SLICE_STALLS;
}

/*
 * Stacks without cycles have no timing to disturb. The timing slice then samples the waits too, so
 * that a block's cycles and its trips are of the very same work.
 */
static bool timing_takes_waits(const struct pmuscope_core *core)
{
	return !(core->features & PMUSCOPE_HAS_LBR_CYCLES) && !has_brs(core);
}

/* Where counters are short, the nearer cache levels go uncounted. */
static int add_timing(const struct planner *planner)
{
	const struct probes probes = probes_of(counted_in_timing(planner->core));
	struct pmuscope_request request = *planner->timing;
	int ret = -ENOSPC;

	request.groups &= ~PMUSCOPE_GROUP_FRAMES;
	if (!is_amd(planner->core)) /* which does without, if it has none */
		request.groups |= PMUSCOPE_GROUP_LBR;
	for (size_t first = 0; ret == -ENOSPC && first <= probes.count; first++) {
		g_autoptr(GString) list = g_string_new(request.events);

		for (size_t i = first; i < probes.count; i++) {
			const char *name = name_on(probes.of[i], planner);

			if (name && probes.of[i]->counted_role)
				add_event(list, planner, name, 0,
					  planner->core->lbr_log_counters ? ",branch_type=counter" :
									    "");
		}
		add_event(list, planner, cycles.names[0],
			  timing_takes_waits(planner->core) ? PMUSCOPE_MAX_PERIOD : 0, "");
		ret = add_slice(planner, request, list);
	}
	return ret;
}

static int add_probes(const struct planner *planner, enum slice slice,
		      enum pmuscope_sampling sampling, const struct probes *probes)
{
	const bool interrupts = sampling == PMUSCOPE_SAMPLE_PMI;
	struct pmuscope_request request = { .sampling = sampling,
					    .no_dither = planner->timing->no_dither };
	g_autoptr(GString) list = g_string_new(NULL);

	if (slice == SLICE_WAITS && !has_brs(planner->core)) {
		request.groups = PMUSCOPE_GROUP_LBR;
		request.lbr_filter = planner->timing->lbr_filter;
	} else if (slice == SLICE_CALLERS && planner->timing->groups & PMUSCOPE_GROUP_FRAMES) {
		request.groups = PMUSCOPE_GROUP_FRAMES;
	} else if (slice == SLICE_CALLERS) {
		request.groups = PMUSCOPE_GROUP_LBR;
		request.lbr_filter = PMUSCOPE_LBR_USER_CALLS;
	} else if (probes->of[0] == &ops ||
		   (slice == SLICE_EVENTS && !interrupts && !has_guest_pebs(planner->core))) {
		request.groups = PMUSCOPE_GROUP_MEMORY;
	}
	for (size_t i = 0; i < probes->count; i++)
		add_event(list, planner, name_on(probes->of[i], planner),
			  tuner_first_period(probes->of[i]->period, planner->timing_set, slice,
					     interrupts),
			  "");
	return add_slice(planner, request, list);
}

/* In a guest, Linux has no extra MSRs, and takes PEBS only for the memory events. */
static bool perf_refuses(const struct planner *planner, const struct pmuscope_set *set,
			 const struct pmuscope_counter *counter)
{
	return planner->through_perf && has_guest_pebs(set->core) &&
	       (counter->extra || (counter_uses_pebs(set, counter) && !counter->access));
}

/* Whether add_probes() would make a slice that works, and that Intel does not advise against. */
static bool can_share(const struct planner *planner, enum slice slice,
		      enum pmuscope_sampling sampling, const struct probes *probes)
{
	struct pmuscope_plan *plan = planner->plan;
	const struct pmuscope_set *set = &plan->sets[plan->nr_sets];

	if (add_probes(planner, slice, sampling, probes))
		return false;
	plan->nr_sets--;
	plan->nr_requests--;
	for (size_t i = 0; i < probes->count; i++) {
		const bool alone = probes->of[i] == &ops ||
				   (set->counters[i].extra && set->core->uarch->taken_alone);

		if ((alone && probes->count > 1) || perf_refuses(planner, set, &set->counters[i]))
			return false;
	}
	return true;
}

/* Fills one slice after another, and leaves in @left the probes that cannot be sampled so. */
static int add_sampled(const struct planner *planner, enum slice slice,
		       enum pmuscope_sampling sampling, struct probes *left)
{
	for (;;) {
		struct probes taken = {}, rest = {}, trial;
		int ret;

		for (size_t i = 0; i < left->count; i++) {
			if (!name_on(left->of[i], planner))
				continue;
			trial = taken;
			add_probe(&trial, left->of[i]);
			add_probe(can_share(planner, slice, sampling, &trial) ? &taken : &rest,
				  left->of[i]);
		}
		*left = rest;
		if (!taken.count)
			return 0;
		ret = add_probes(planner, slice, sampling, &taken);
		if (ret)
			return ret;
	}
}

/* An event that PEBS cannot sample is still found by its interrupts, a few instructions late. */
static int add_followers(const struct planner *planner)
{
	const unsigned int nr_notes = planner->plan->nr_notes;
	struct probes waits = probes_of(SLICE_WAITS), events = probes_of(SLICE_EVENTS),
		      stalls = probes_of(SLICE_STALLS);
	int ret = 0;

	if (!timing_takes_waits(planner->core))
		ret = add_probes(planner, SLICE_WAITS, PMUSCOPE_SAMPLE_PMI, &waits);
	ret = ret ?: add_sampled(planner, SLICE_EVENTS, PMUSCOPE_SAMPLE_PEBS, &events);
	ret = ret ?: add_sampled(planner, SLICE_EVENTS, PMUSCOPE_SAMPLE_PMI, &events);
	ret = ret ?: add_sampled(planner, SLICE_STALLS, PMUSCOPE_SAMPLE_PEBS, &stalls);
	if (planner->timing->groups & PMUSCOPE_GROUP_FRAMES ||
	    planner->core->features & PMUSCOPE_HAS_LBR_CALL_STACK)
		ret = ret ?: add_probes(planner, SLICE_CALLERS, PMUSCOPE_SAMPLE_PMI, &waits);
	/* The user chose none of these modes and periods. */
	planner->plan->nr_notes = nr_notes;
	return ret;
}

/* The slice's count of instructions ends its turn. Cycles would take in the sampling itself. */
static void set_pace(const struct planner *planner, struct pmuscope_set *set)
{
	const uint64_t unit = (uint64_t)planner->timing_set->counters[0].period *
			      (has_guest_pebs(set->core) ? GUEST_UNIT_PERIODS : UNIT_PERIODS);
	struct pmuscope_counter *work = &set->counters[set->nr_counters - 1];
	unsigned int units = slices[explain_slice_of(set)].units;

	if (set == planner->timing_set && timing_takes_waits(set->core))
		units += slices[SLICE_WAITS].units;
	while (work->role != PMUSCOPE_ROLE_REQUESTED)
		work--;
	work->role = PMUSCOPE_ROLE_PACE;
	work->period = CLAMP(unit, MIN_UNIT, MAX_UNIT) * units;
	counter_program(work, set, true);
}

static int refuse(const struct planner *planner, const char *why, const char *detail)
{
	g_snprintf(planner->error->message, sizeof(planner->error->message),
		   "--explain needs %s on %s: %s", why, planner->core->name, detail);
	return -EOPNOTSUPP;
}

static int check_intel(const struct planner *planner)
{
	const struct pmuscope_core *core = planner->core;

	/* Without cycles in the stacks, only the number of taken branches says how often a block ran. */
	if (!core->no_lbr && !(core->features & PMUSCOPE_HAS_LBR_CYCLES) &&
	    !core->uarch->taken_branches)
		return refuse(planner, "timed LBR or a count of taken branches", "it has neither");
	if (core->no_pebs)
		return refuse(planner, "PEBS", pmuscope_lack_text(core->no_pebs));

	if (!(core->pebs_counters & ~core->held_counters))
		return refuse(planner, "PEBS",
			      "firmware or another profiler holds its only counter");
	return 0;
}

static int plan_core(struct planner *planner)
{
	struct pmuscope_plan *plan = planner->plan;
	struct pmuscope_set *timing = &plan->sets[plan->nr_sets];
	int ret = is_amd(planner->core) ? 0 : check_intel(planner);

	ret = ret ?: add_timing(planner);
	if (ret)
		return ret;
	tuner_start_dense(timing, plan->machine, planner->timing, true);
	for_each_of(counter, timing->counters + 1, timing->nr_counters - 1) {
		if (!counter->period)
			continue;
		counter->period = tuner_first_period(CYCLES_A_BRANCH, timing, SLICE_WAITS, true);
		counter_program(counter, timing, !planner->timing->no_dither);
	}
	planner->timing_set = timing;
	ret = add_followers(planner);
	for (struct pmuscope_set *set = timing; !ret && set < plan->sets + plan->nr_sets; set++)
		set_pace(planner, set);
	return ret;
}

bool explain_fits(const struct pmuscope_request *request)
{
	uint32_t types = request->lbr_filter & PMUSCOPE_LBR_ALL_TYPES;

	return !request->events && request->lbr_if_possible &&
	       !(request->groups & PMUSCOPE_GROUP_MEMORY) &&
	       (!types || types == PMUSCOPE_LBR_ALL_TYPES);
}

int explain_plan(struct pmuscope_plan *plan, const struct pmuscope_request *timing,
		 bool through_perf, struct pmuscope_error *error)
{
	const struct pmuscope_machine *machine = plan->machine;
	const char *colon = strchr(timing->events, ':');
	struct planner planner = {
		.plan = plan,
		.timing = timing,
		.rings = colon ? colon + 1 : "",
		.through_perf = through_perf,
		.error = error,
	};
	int ret = 0;

	for (unsigned int i = 0; !ret && i < machine->nr_cores; i++) {
		planner.core = &machine->cores[i];
		ret = plan_core(&planner);
	}
	return ret;
}

/* The counter's probe, and in @slice the kind of slice that it belongs to. NULL for any other. */
static const struct cause_event *probe_of(const struct pmuscope_counter *counter, enum slice *slice)
{
	for (*slice = SLICE_STALLS;; (*slice)--) {
		const struct probes probes = probes_of(*slice);

		for (size_t i = 0; i < probes.count; i++)
			if (g_strv_contains(probes.of[i]->names, counter->event.name))
				return probes.of[i];
		if (*slice == SLICE_TIMING)
			return NULL;
	}
}

/* The first counter shows it. */
enum slice explain_slice_of(const struct pmuscope_set *set)
{
	enum slice slice;

	probe_of(&set->counters[0], &slice);
	return set_has_call_stacks(set) ? SLICE_CALLERS : slice;
}

static void describe(struct capture_event *event, const struct pmuscope_set *set,
		     const struct pmuscope_counter *counter)
{
	enum slice slice;
	const struct cause_event *probe = probe_of(counter, &slice);

	slice = explain_slice_of(set);
	event->disturbed = slice != SLICE_TIMING;
	if (probe && slice == SLICE_CALLERS)
		event->role = ROLE_CALLERS;
	else if (probe)
		event->role = counter->period ? probe->role : probe->counted_role;
	else
		event->role = counter_samples(counter) ? ROLE_TIMING : slices[slice].work_role;
}

void explain_attach(struct recording_options *options)
{
	options->run.session.tick_ms = LONGEST_TURN_MS;
	options->describe = describe;
}
