/* SPDX-License-Identifier: GPL-2.0 */
/* An experiment's result becomes JSON first. Its tables, in every format, are drawn from that. */
#ifndef RENDER_EXPERIMENT_DATA_H
#define RENDER_EXPERIMENT_DATA_H

#include <jansson.h>

#include "render/experiment.h"

json_t *overhead_to_json(const struct overhead *overhead);
json_t *skid_to_json(const struct skid *skid);

/* The fields that every experiment starts with. */
json_t *setting_to_json(const struct setting *setting, const char *experiment);

/* Both give null for NAN. */
json_t *figure_to_json(double value);
json_t *spread_to_json(struct spread spread);
/* Reads either back; a plain number has no range. */
struct spread spread_from_json(const json_t *value);

/* The CSV holds the rows of the arrays @tables, which ends with NULL, under one header. */
void data_print(FILE *out, enum format format, json_t *root, const char *const *tables);

#endif
