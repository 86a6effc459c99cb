/* SPDX-License-Identifier: GPL-2.0 */
/* What a session's owner may see. CAP_PERFMON itself is checked where requests come in. */
#ifndef PMS_ACCESS_H
#define PMS_ACCESS_H

#include "session.h"

int pms_access_check(const struct pms_cpu *cpu, struct netlink_ext_ack *extack);
/* @mm is @task's, held steady by the caller. It does not sleep. */
bool pms_access_may_trace(const struct pms_session *session, struct task_struct *task,
			  struct mm_struct *mm);

#endif
