// SPDX-License-Identifier: GPL-2.0
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (is_perf_data(bytes, size))
		exercise_capture(bytes, size);
	return 0;
}
