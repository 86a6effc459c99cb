// SPDX-License-Identifier: GPL-2.0
#include "models/formats/z_reading.h"

#include <math.h>

#include "models/model.h"

#define TOD_PER_SECOND	     4096e6L
#define SECONDS_1900_TO_1970 2208988800
/* The CPUs of a system, and the systems of a sysplex, end an interval within this. */
#define MAX_SLACK_SECONDS 30

double z_tod_seconds(uint64_t tod)
{
	return tod / TOD_PER_SECOND - SECONDS_1900_TO_1970;
}

void z_reading_set(struct z_reading *reading, unsigned int counter, uint64_t value)
{
	if (counter >= Z_COUNTERS)
		return;
	reading->values[counter] = value;
	reading->present[counter] = true;
}

bool z_reading_subtract(struct z_reading *reading, const struct z_reading *earlier)
{
	reading->start = earlier->end;
	for (unsigned int i = 0; i < Z_COUNTERS; i++) {
		reading->present[i] &= earlier->present[i];
		if (reading->present[i] && reading->values[i] < earlier->values[i])
			return false;
		reading->values[i] -= earlier->values[i];
	}
	return true;
}

static const struct model *machine_of(const struct z_reading *reading)
{
	const struct model *model = model_find(reading->machine_type ?: "");

	if (model && model->base == &model_z)
		return model;
	return model_of_counter_version(reading->counter_version);
}

bool z_reading_add(struct counts *counts, const struct z_reading *z, GError **error)
{
	struct count values[Z_COUNTERS];
	struct reading reading = {
		.design = machine_of(z)->name,
		.time = z->end,
		.seconds = z->end > z->start ? z->end - z->start : NAN,
		.cycles = z->values[0],
		.busy_seconds = z->speed ? z->values[0] / (z->speed * 1e6) : NAN,
		.counts = values,
	};

	reading.slack = isnan(reading.seconds) ? 0 : fmin(reading.seconds / 4, MAX_SLACK_SECONDS);
	for (int level = 0; level < PLACES; level++)
		reading.place[level] = z->place[level];
	for (unsigned int i = 0; i < Z_COUNTERS; i++) {
		g_autofree char *name = z->present[i] ? z_counter_name(i) : NULL;

		if (name)
			values[reading.nr_counts++] = counts_value(counts, name, z->values[i]);
	}
	counts->dated = true;
	counts_begin_turn(counts, 1);
	return counts_add(counts, &reading, error);
}
