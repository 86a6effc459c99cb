/* SPDX-License-Identifier: GPL-2.0 */
/* Standing down at once when perf, which the reservation could not exclude, moves in. */
#ifndef PMS_TAKEOVER_H
#define PMS_TAKEOVER_H

#include "session.h"

int pms_takeover_watch(struct pms_session *session);
void pms_takeover_unwatch(void);

#endif
