/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping PEBS off while a KVM guest runs. */
#ifndef PMS_GUEST_H
#define PMS_GUEST_H

#include "session.h"

int pms_guest_watch(struct pms_session *session);
void pms_guest_unwatch(void);

#endif
