/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZ_EXERCISE_H
#define FUZZ_EXERCISE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "capture/perf_format.h"

static inline bool is_perf_data(const uint8_t *bytes, size_t size)
{
	return size >= strlen(PERF_MAGIC) && memcmp(bytes, PERF_MAGIC, strlen(PERF_MAGIC)) == 0;
}

/* Does with the bytes what `report` and `dump` do with a file. */
void exercise_capture(const uint8_t *bytes, size_t size);

#endif
