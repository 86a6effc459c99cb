/* SPDX-License-Identifier: GPL-2.0 */
/* Which process had which name and which code where: all that a capture holds besides samples. */
#ifndef RECORD_SIDEBAND_H
#define RECORD_SIDEBAND_H

#include "record/claim.h"
#include "record/objects.h"

struct sideband_target {
	pid_t pid;    /* 0: every process */
	bool on_exec; /* it has yet to exec, so what it maps now is of no interest */
	bool kernel;
};

/* Writes what exists already, and watches for what comes. */
struct sideband *sideband_new(struct writer *writer, const struct sideband_target *target,
			      record_note *note);
void sideband_free(struct sideband *sideband);

/* @pid has been sampled. */
void sideband_saw(struct sideband *sideband, pid_t pid);

/* Writes what has happened since. Returns the milliseconds within which to come again. */
int sideband_drain(struct sideband *sideband);

void sideband_list_objects(const struct sideband *sideband, objects_visitor *visit);

#endif
