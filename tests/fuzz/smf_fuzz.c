// SPDX-License-Identifier: GPL-2.0
#include "exercise_counts.h"
#include "models/formats/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const GString head = { .str = (char *)data, .len = size };

	if (smf_recognise(&head))
		exercise_counts(data, size);
	return 0;
}
