// SPDX-License-Identifier: GPL-2.0
#include "capture/info.h"

#include <string.h>

void capture_add_loss(struct capture_info *info, const char *reason, uint64_t count, bool estimated)
{
	unsigned int i = 0;

	if (!count)
		return;
	while (i < info->nr_losses && (strcmp(info->losses[i].reason, reason) != 0 ||
				       info->losses[i].estimated != estimated))
		i++;
	if (i == CAPTURE_MAX_LOSSES)
		info->losses[--i].reason = "other";
	else if (i == info->nr_losses)
		info->losses[info->nr_losses++] = (struct capture_loss){ reason, 0, estimated };
	info->losses[i].count += count;
}

uint64_t capture_lost(const struct capture_info *info)
{
	uint64_t lost = 0;

	for (unsigned int i = 0; i < info->nr_losses; i++)
		lost += info->losses[i].count;
	return lost;
}
