/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping perf off the PMU. */
#ifndef PMS_RESERVE_H
#define PMS_RESERVE_H

#include "session.h"

/* pms_reserve_release() undoes a failure too. */
int pms_reserve(struct pms_session *session, struct netlink_ext_ack *extack);
void pms_reserve_release(void);

#endif
