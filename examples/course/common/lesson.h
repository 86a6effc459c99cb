/* SPDX-License-Identifier: MIT */
#ifndef LESSON_H
#define LESSON_H

/* What a lesson's driver provides. Its interface.h says what goes in and what comes out. */
#include <linux/ioctl.h>

struct settings;
struct results;

enum {
	LESSON_START = _IO('L', 0),
	LESSON_STOP,
	LESSON_READ,
};

#ifdef __KERNEL__
/* Called by the thread that is measured. lesson_stop() follows each start that returns 0. */
int lesson_start(const struct settings *settings);
void lesson_stop(void);
void lesson_read(struct results *results);
#endif

#endif
