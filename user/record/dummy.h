/* SPDX-License-Identifier: GPL-2.0 */
/* perf's software dummy event, which reports mappings, names, forks and exits and needs no PMU. */
#ifndef RECORD_DUMMY_H
#define RECORD_DUMMY_H

#include <linux/perf_event.h>

#include "record/sideband.h"

typedef void dummy_visitor(const struct perf_event_header *record, void *context);

struct dummy *dummy_open(const struct sideband_target *target, GError **error);
void dummy_close(struct dummy *dummy);
void dummy_drain(struct dummy *dummy, dummy_visitor *visit, void *context);

#endif
