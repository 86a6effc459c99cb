// SPDX-License-Identifier: GPL-2.0
/* Finds a capture's events by their roles, and puts their counts on one scale. */
#include "analysis/causes/flow.h"

#include "capture/roles.h"

/* Fewer samples of time say less than the blocks of their own stacks. */
#define MIN_CLOCK_SAMPLES 50
/* Each turn may leave a period unfinished, so fewer samples say too little of the branches' number. */
#define MIN_TIMING_SAMPLES 20

const struct result_event *events_find_role(const struct result *result, const char *core,
					    const char *role)
{
	for_each_item(const struct result_event, event, result->events)
		if (role && !g_strcmp0(event->event.core, core) &&
		    !g_strcmp0(event->event.role, role))
			return event;
	return NULL;
}

double events_total(const struct result *result, const char *core, const char *role)
{
	const struct result_event *event = events_find_role(result, core, role);

	return event && event->event.time_running ? (double)event->event.total : NAN;
}

const struct result_event *events_find_clock(const struct result *result)
{
	const struct result_event *best = NULL;

	for_each_item(const struct result_event, event, result->events)
		if (event->counts_time && event->samples > (best ? best->samples : 0))
			best = event;
	return best && (best->samples >= MIN_CLOCK_SAMPLES || !result->blocks->len) ? best : NULL;
}

/* Each type of core has its own. */
bool event_is_clock(const struct flow *flow, const struct result_event *event)
{
	return flow->clock && event->counts_time &&
	       (event == flow->clock || g_strcmp0(event->event.core, flow->clock->event.core));
}

/*
 * Slices see unequal parts of the program. If the timing slice retired 2,000,000 instructions and
 * the event's 1,000,000, each event counts twice. A recording that was killed has no totals, and
 * equal parts are then the best guess.
 */
double event_scale(const struct result *result, const struct result_event *event)
{
	const double scale =
		event->work ?
			events_total(result, event->event.core, ROLE_TIMING_WORK) / event->work :
			1;

	return isnormal(scale) ? scale : 1;
}

double event_coverage(const struct result *result, const struct result_event *event)
{
	double all = 0;

	for_each_item(const struct result_event, work, result->events)
		if (!g_strcmp0(work->event.core, event->event.core) &&
		    g_str_has_suffix(work->event.role ?: "", ROLE_WORK_SUFFIX))
			all += work->event.total;
	return event->work ? event->work / all : 1;
}

/* Of the timing events. It is below 1 on a core that cannot count the taken branches alone. */
static double taken_share(const struct result *result, const char *core)
{
	double not_taken = events_total(result, core, ROLE_CONDITIONAL) -
			   events_total(result, core, ROLE_CONDITIONAL_TAKEN);
	double share = 1 - not_taken / events_total(result, core, ROLE_TIMING);

	return share > 0 && share < 1 ? share : 1;
}

/* Captures without --explain may add trips to the same histograms, so all pairs count. */
double events_runs_per_trip(const struct result *result)
{
	double taken = 0, pairs = 0;

	for_each_item(const struct result_event, event, result->events) {
		pairs += event->pairs;
		if (!g_strcmp0(event->event.role, ROLE_TIMING) &&
		    event->samples >= MIN_TIMING_SAMPLES)
			taken += event->period * taken_share(result, event->event.core);
	}
	return taken && pairs ? taken / pairs : NAN;
}

/* perf script's text has nothing but the name. */
bool event_is_precise(const struct result_event *event)
{
	const char *modifiers = strrchr(event->event.name, ':');

	return event->event.attr.precise_ip || event->event.ibs ||
	       (modifiers && strpbrk(modifiers, "pP"));
}

unsigned int events_log_tag(const struct result *result, const char *core, enum cause cause)
{
	const struct result_event *logged =
		events_find_role(result, core, cause_table[cause].event.counted_role);

	return logged && logged->event.log_mask ?
		       TAG_LOGGED(g_bit_nth_lsf(logged->event.log_mask, -1)) :
		       0;
}
