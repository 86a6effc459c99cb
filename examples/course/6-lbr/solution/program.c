// SPDX-License-Identifier: MIT
#include "../interface.h"

/* Store every reading, and let the comparison decide only whether it stays. */
size_t find_alarms(const int *readings, size_t count, int limit, int *alarms)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++) {
		alarms[found] = readings[i];
		found += readings[i] >= limit;
	}
	return found;
}
