/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the machine is as it was. */
#ifndef SUPPORT_AFTERMATH_H
#define SUPPORT_AFTERMATH_H

/* Notes every CPU's PMU registers, and the module's memory. */
void remember_machine(void);
/* One check: they are unchanged, the module is idle, and perf counts correctly. */
void check_aftermath(const char *name);
/* The same without the registers, for when perf or a reset has had every right to change them. */
void check_recovery(const char *name);
/* Asks kmemleak, which the debug kernel has. */
void check_no_leak(void);

#endif
