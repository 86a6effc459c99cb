/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CMD_PROGRESS_H
#define CMD_PROGRESS_H

/*
 * A bar on stderr, if that is a terminal and the work has taken long enough to notice. A @done of 1
 * takes it away.
 */
void progress_show(const char *label, double done);

#endif
