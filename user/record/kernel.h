/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECORD_KERNEL_H
#define RECORD_KERNEL_H

#include "capture/writer.h"

/* Writes where the kernel and its modules lie. False if this user may not know. */
bool kernel_write_mappings(struct writer *writer);

#endif
