/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_MODEL_REGIONS_H
#define RENDER_MODEL_REGIONS_H

#include <stdbool.h>
#include <stdio.h>

#include "models/regions.h"

void regions_text(FILE *out, const struct regions *regions, bool colour);
void regions_html(FILE *out, const struct regions *regions);

#endif
