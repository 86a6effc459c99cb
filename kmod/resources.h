/* SPDX-License-Identifier: GPL-2.0 */
/* What a session holds between CONFIGURE and its close. */
#ifndef PMS_RESOURCES_H
#define PMS_RESOURCES_H

#include "session.h"

/* pms_resources_free() undoes a failure too. */
int pms_resources_alloc(struct pms_session *session, struct netlink_ext_ack *extack);
void pms_resources_free(struct pms_session *session);

#endif
