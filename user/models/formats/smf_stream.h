/* SPDX-License-Identifier: GPL-2.0 */
/* The framing of an SMF dump: records in segments, each behind an RDW, perhaps in blocks. */
#ifndef MODELS_FORMATS_SMF_STREAM_H
#define MODELS_FORMATS_SMF_STREAM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum smf_framing {
	SMF_NOT_SMF,
	SMF_RECORDS,
	SMF_BLOCKS,
	SMF_UNFRAMED,
};

enum smf_framing smf_framing(const GString *head);

/* Reads @head, then @file. */
struct smf_stream {
	const GString *head;
	FILE *file;
	enum smf_framing framing;
	uint64_t offset, block_end;
	/* Why reading ended early, or NULL. */
	const char *damage;
};

/* Replaces @record with the next one, its first RDW included. False at the end. */
bool smf_stream_next(struct smf_stream *stream, GByteArray *record);

#endif
