/* SPDX-License-Identifier: GPL-2.0 */
/* Standing down in time when perf, which the reservation could not exclude, moves in. */
#ifndef PMS_TAKEOVER_H
#define PMS_TAKEOVER_H

#include "session.h"

/* Fails if this kernel cannot give the warning. */
int pms_takeover_watch(struct pms_session *session);
void pms_takeover_unwatch(void);

/* Calls @make_event, and returns whether perf took that for its first. The session goes on. */
bool pms_takeover_rehearse(int (*make_event)(void));

#endif
