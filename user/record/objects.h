/* SPDX-License-Identifier: GPL-2.0 */
/* The build IDs of the files that a recording has seen mapped. */
#ifndef RECORD_OBJECTS_H
#define RECORD_OBJECTS_H

#include "capture/writer.h"

typedef void objects_visitor(const char *path, const char *build_id);

struct objects *objects_new(void);
void objects_free(struct objects *objects);

void objects_add(struct objects *objects, const char *path, const uint8_t *build_id, size_t size);

/* Gives @mapping its file's build ID, unless another file than @inode has taken that path since. */
void objects_identify(struct objects *objects, struct writer_mapping *mapping, uint64_t inode);

/* The IDs are in hex. */
void objects_list(const struct objects *objects, objects_visitor *visit);

#endif
