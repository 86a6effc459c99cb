/* SPDX-License-Identifier: GPL-2.0 */
/* The stretches of code that a user asks to see. Each call appends struct sites to @sites. */
#ifndef ANALYSIS_TARGETS_H
#define ANALYSIS_TARGETS_H

#include "analysis/result.h"

/* The costliest blocks or, without timed LBR, the functions that hold the most sampled addresses. */
void targets_hottest(const struct result *result, size_t top, GArray *sites);

/* @what is a function, a block's rank, START-END, or an offset in a block or else in a function. */
bool targets_find(const struct result *result, const char *what, size_t top, GArray *sites,
		  GError **error);

#endif
