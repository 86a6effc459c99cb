/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks count, and the marks in the ring where one gives way to another. */
#ifndef PMS_FOLLOW_H
#define PMS_FOLLOW_H

#include "session.h"

/* pms_follow_stop() undoes a failed start too. */
int pms_follow_start(struct pms_session *session, struct netlink_ext_ack *extack);
void pms_follow_stop(void);

/* A bit for each process. Every new process overwrites its own, so an exit need not clear it. */
static inline bool pms_follows(const struct pms_session *session, const struct task_struct *task)
{
	return test_bit(task->tgid, session->followed);
}

#endif
