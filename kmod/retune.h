/* SPDX-License-Identifier: GPL-2.0 */
/* Changing the periods of a running session. */
#ifndef PMS_RETUNE_H
#define PMS_RETUNE_H

#include "session.h"

int pms_retune(struct pms_session *session, const struct pms_config *wanted,
	       struct netlink_ext_ack *extack);

#endif
