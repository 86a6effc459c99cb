/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints, found by name since few are exported. */
#ifndef PMS_HOOK_H
#define PMS_HOOK_H

#include <linux/tracepoint.h>

struct pms_hook {
	const char *name;
	void *probe;
	void *data;
	struct tracepoint *attached;
};

/* Fails with -ENOENT if the kernel proper has no such tracepoint. */
int pms_hook_attach(struct pms_hook *hook, void *data);
int pms_hook_attach_to(struct pms_hook *hook, struct tracepoint *tracepoint, void *data);
/* Its probe may run until tracepoint_synchronize_unregister() returns. */
void pms_hook_detach(struct pms_hook *hook);

#endif
