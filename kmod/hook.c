// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "hook.h"

struct search {
	const char *name;
	struct tracepoint *found;
};

static void match(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

int pms_hook_attach_to(struct pms_hook *hook, struct tracepoint *tracepoint, void *data)
{
	int err = tracepoint_probe_register(tracepoint, hook->probe, data);

	if (err)
		return err;
	hook->data = data;
	hook->attached = tracepoint;
	return 0;
}

int pms_hook_attach(struct pms_hook *hook, void *data)
{
	struct search search = { .name = hook->name };

	for_each_kernel_tracepoint(match, &search);
	return search.found ? pms_hook_attach_to(hook, search.found, data) : -ENOENT;
}

void pms_hook_detach(struct pms_hook *hook)
{
	if (hook->attached)
		tracepoint_probe_unregister(hook->attached, hook->probe, hook->data);
	hook->attached = NULL;
}
