/* SPDX-License-Identifier: GPL-2.0 */
/* The writer's state, shared by writer.c (the file) and writer_records.c (what goes in it). */
#ifndef CAPTURE_OUTPUT_H
#define CAPTURE_OUTPUT_H

#include "capture/sections.h"
#include "capture/writer.h"

#define WRITER_BUFFER_SIZE (256 << 10)

struct writer {
	char *at; /* in the buffer, where a record of any size always fits */
	struct capture_info *info;
	int fd;
	int failure;		   /* the first errno */
	struct file_header header; /* data.size is what has reached the file */
	uint64_t notes_offset, notes_size;
	char *notes; /* as in the file */
	GByteArray *build_ids;
	GHashTable *paths_with_id;
	uint64_t buffer[(WRITER_BUFFER_SIZE + MAX_RECORD_SIZE) / sizeof(uint64_t)];
};

void writer_flush(struct writer *writer);

#endif
