/* SPDX-License-Identifier: GPL-2.0 */
/* RDPMC for followed programs, with counts that are each thread's own. */
#ifndef PMS_RDPMC_H
#define PMS_RDPMC_H

#include "session.h"

int pms_rdpmc_prepare(struct pms_session *session, struct netlink_ext_ack *extack);
void pms_rdpmc_free(struct pms_session *session);
void pms_rdpmc_set_live(struct pms_session *session, bool live);

/* Lets the caller use RDPMC until it execs. Returns a reference to the page that says how. */
struct page *pms_rdpmc_grant(struct pms_session *session);

/* In a kernel thread, on each CPU before it is claimed. */
void pms_rdpmc_forestall_wipe(struct pms_session *session);

/* At a task switch, with counting stopped. */
void pms_rdpmc_save(struct pms_cpu *cpu, struct task_struct *task);
void pms_rdpmc_restore(struct pms_cpu *cpu, struct task_struct *task);

#endif
