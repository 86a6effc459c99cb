/* SPDX-License-Identifier: GPL-2.0 */
/* From what the mixture makes of a block's spikes to causes that the evidence bears out. */
#ifndef ANALYSIS_CAUSES_VERDICT_H
#define ANALYSIS_CAUSES_VERDICT_H

#include "analysis/causes/mixture.h"

struct inquiry {
	struct block *block;
	GArray *spikes;
	struct reading *readings; /* one for each spike; NULL if there was nothing to go by */
	double baseline;
};

/* Names the likely causes, and notes at the block's sites what they would account for. */
void verdict_propose(struct inquiry *inquiry, struct sites *sites, const struct costs *costs);

/* Once every block has proposed: these withdraw what the events and stalls cannot cover. */
void verdict_check_run(struct sites *sites);
void verdict_check(struct inquiry *inquiry, const struct sites *sites);

struct evidence *evidence_gather(const struct inquiry *inquiry, const struct sites *sites);

#endif
