/* SPDX-License-Identifier: GPL-2.0 */
/* What can explain the wait for an instruction, and how many cycles of it. */
#ifndef ANALYSIS_CAUSES_CLAIMS_H
#define ANALYSIS_CAUSES_CLAIMS_H

#include "analysis/causes/flow.h"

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

void claim_for_events(const struct flow *flow, struct node *node, struct claims *claims);
void claim_for_itself(const struct flow *flow, struct node *node, struct claims *claims);
void claim_for_unseen(const struct flow *flow, struct node *node, struct claims *claims);

double stalls_at(const struct node *node);

/* By timed PEBS. */
static inline bool costs_are_measured(const struct node *node)
{
	for_each_cause(cause)
		if (node->retire_cycles[cause])
			return true;
	return false;
}

#endif
