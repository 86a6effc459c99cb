/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. The UAPI header describes its commands. */
#ifndef PMS_NETLINK_H
#define PMS_NETLINK_H

#include "session.h"

int pms_netlink_init(void);
void pms_netlink_exit(void);
void pms_netlink_announce(const struct pms_session *session);

#endif
