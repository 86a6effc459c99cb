// SPDX-License-Identifier: MIT
#include "interface.h"

size_t find_alarms(const int *readings, size_t count, int limit, int *alarms)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		if (readings[i] >= limit)
			alarms[found++] = readings[i];
	return found;
}
