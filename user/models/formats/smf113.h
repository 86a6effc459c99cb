/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of one SMF type 113 record. */
#ifndef MODELS_FORMATS_SMF113_H
#define MODELS_FORMATS_SMF113_H

#include "models/formats/z_reading.h"

#define SMF_TYPE_OFFSET	 5
#define SMF_TYPE_COUNTER 113

enum smf113_subtype {
	SMF113_DELTAS = 1,
	SMF113_TOTALS = 2,
};

struct smf113 {
	unsigned int subtype;
	/* When the collection run started, which tells one run's totals from another's. */
	uint64_t run;
	bool first_of_run, data_lost;
	/* Empty for other subtypes. Its names are interned in the counter table. */
	struct z_reading reading;
};

/* @bytes starts with the RDW. False if the record points outside itself. */
bool smf113_decode(struct smf113 *record, GBytes *bytes, struct counts *counts);

#endif
