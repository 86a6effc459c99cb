/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/pmuscope: an open file is a session, and its mappings are the rings. */
#ifndef PMS_DEVICE_H
#define PMS_DEVICE_H

#include "session.h"

int pms_device_init(void);
void pms_device_exit(void);

/* NULL if @file is something else. */
struct pms_session *pms_device_session(const struct file *file);

#endif
