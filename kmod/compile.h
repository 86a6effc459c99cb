/* SPDX-License-Identifier: GPL-2.0 */
/* Checks a set against one CPU, and turns it into a program. */
#ifndef PMS_COMPILE_H
#define PMS_COMPILE_H

#include "program.h"

int pms_compile(struct pms_program *program, const struct pms_config *config, u32 set,
		const struct pms_caps *caps, struct netlink_ext_ack *extack);

#endif
