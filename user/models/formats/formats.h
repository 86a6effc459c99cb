/* SPDX-License-Identifier: GPL-2.0 */
/* The readers, one for each kind of counter dump. */
#ifndef MODELS_FORMATS_FORMATS_H
#define MODELS_FORMATS_FORMATS_H

#include "models/formats/text.h"

struct text_format {
	const char *name;
	enum gaps gaps;
	bool (*recognise)(const char *text);
	/* An error is reported against input->line, unless that is 0. */
	bool (*read)(struct input *input, GError **error);
};

extern const struct text_format format_stat, format_perf_text, format_perf_csv, format_perf_json,
	format_his, format_lshwc_csv, format_lshwc_json, format_cpustat;

/* SMF is binary and is streamed. One reader spans all files, as an interval may. */
typedef struct smf smf_t;

struct smf *smf_new(struct counts *counts);
void smf_free(struct smf *smf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(smf_t, smf_free)

/* @head is what has been read from @file so far. */
bool smf_recognise(const GString *head);
bool smf_read(struct smf *smf, const char *name, const GString *head, FILE *file, GError **error);
bool smf_finish(struct smf *smf, GError **error);

#endif
