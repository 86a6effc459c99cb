/* SPDX-License-Identifier: GPL-2.0 */
/* Sampling the kernel by timer interrupt, through perf's software cpu-clock event. */
#ifndef EXPERIMENTS_TIMER_H
#define EXPERIMENTS_TIMER_H

#include <stdint.h>

#include "experiments/rig.h"

/* One CPU's buffer holds this many, and is read only at the end. */
#define TIMER_MAX_SAMPLES 16000

typedef void timer_visitor(uint64_t ip, uint64_t rflags, void *context);

bool timer_sample(const struct rig *rig, char **workload, uint64_t period_ns, timer_visitor *visit,
		  void *context, GError **error);

#endif
