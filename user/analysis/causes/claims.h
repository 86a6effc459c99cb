/* SPDX-License-Identifier: GPL-2.0 */
/* What can explain the wait for an instruction, and how many cycles of it. */
#ifndef ANALYSIS_CAUSES_CLAIMS_H
#define ANALYSIS_CAUSES_CLAIMS_H

#include "analysis/causes/flow.h"

/* Latencies differ between cores, and a sibling thread adds to them. */
#define LATENCY_SLACK 1.5

struct claim {
	struct node *owner; /* that it is charged to */
	enum cause cause;
	double likely, most; /* cycles */
};

struct claims {
	unsigned int count, room;
	double reach;	  /* the most that the instruction itself can explain */
	struct claim *of; /* to be freed */
};

/* claims.c */
void claim_for_events(const struct flow *flow, struct node *node, struct claims *claims);
void claim_for_unseen(const struct flow *flow, struct node *node, struct claims *claims);
double stalls_at(const struct node *node);

/* own_claims.c. It goes by what the events have claimed. */
void claim_for_itself(const struct flow *flow, struct node *node, struct claims *claims);

static inline void claim(struct claims *claims, struct node *owner, enum cause cause, double likely,
			 double most)
{
	if (!(likely > 0))
		return;
	if (claims->count == claims->room) {
		claims->room = 2 * claims->room ?: NR_CAUSES;
		claims->of = g_renew(struct claim, claims->of, claims->room);
	}
	claims->of[claims->count++] = (struct claim){ owner, cause, likely, most };
}

/* By timed PEBS. */
static inline bool costs_are_measured(const struct node *node)
{
	for_each_cause(cause)
		if (node->retire_cycles[cause])
			return true;
	return false;
}

#endif
