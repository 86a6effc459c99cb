/* SPDX-License-Identifier: GPL-2.0 */
/* The names and mappings that /proc shows, written as if they had always been there. */
#ifndef RECORD_PROCFS_H
#define RECORD_PROCFS_H

#include <sys/types.h>

#include "record/objects.h"

/* Arrays of pid_t. */
GArray *procfs_processes(void);
GArray *procfs_threads(pid_t pid);

struct procfs *procfs_new(struct writer *writer, struct objects *objects);
void procfs_free(struct procfs *procfs);

/* Writes what it has not written before about @pid. */
void procfs_write_process(struct procfs *procfs, pid_t pid);

#endif
