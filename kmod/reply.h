/* SPDX-License-Identifier: GPL-2.0 */
/* The attributes of the netlink replies. */
#ifndef PMS_REPLY_H
#define PMS_REPLY_H

#include "session.h"

/* Room for the longest reply of each kind. */
#define PMS_CAPS_SIZE SZ_1K
#define PMS_TOTALS_SIZE \
	(SZ_2K + PMUSCOPE_MAX_SETS * nla_total_size_64bit(sizeof(struct pmuscope_totals)))
#define PMS_PLAN_SIZE(sets) \
	((size_t)(sets)*nla_total_size_64bit(PMS_MAX_WRITES * sizeof(struct pmuscope_msr_write)))

int pms_reply_state(struct sk_buff *reply, const struct pms_session *session);
int pms_reply_caps(struct sk_buff *reply, const struct pms_survey *survey);
int pms_reply_totals(struct sk_buff *reply, struct pms_cpu *cpu);
int pms_reply_plan(struct sk_buff *reply, const struct pms_config *config,
		   const struct pms_caps *caps, struct netlink_ext_ack *extack);

#endif
