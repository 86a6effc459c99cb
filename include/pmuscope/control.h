/* SPDX-License-Identifier: MIT */
/* For a program that runs under `pmuscope record` or `pmuscope stat`. It needs no privilege. */
#ifndef PMUSCOPE_CONTROL_H
#define PMUSCOPE_CONTROL_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * These stop and restart the whole recording, and return once that is done. Any thread or child
 * may call them; they do not nest. Run alone, the program gets -ENOTCONN and nothing happens.
 */
int pmuscope_pause(void);
int pmuscope_resume(void);

#ifdef __cplusplus
}
#endif

#endif
