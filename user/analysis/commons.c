// SPDX-License-Identifier: GPL-2.0
/* Decides which objects and events, of one file or several, are the same. */
#include "analysis/tally.h"

#include <string.h>

static char *identity(const struct object *object)
{
	size_t digits = object->build_id ? strlen(object->build_id) : 0;

	if (!digits)
		return g_strconcat("path ", object->path, NULL);
	while (digits && object->build_id[digits - 1] == '0') /* old perf's padding */
		digits--;
	return g_strndup(object->build_id, digits);
}

const struct object *commons_object(struct commons *commons, const struct object *object)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&commons->lock);
	g_autofree char *key = identity(object);
	const struct object *first = g_hash_table_lookup(commons->objects, key);

	if (first)
		return first;
	g_hash_table_insert(commons->objects, g_steal_pointer(&key), (void *)object);
	return object;
}

struct result_event *commons_event(struct commons *commons, const struct capture_event *event,
				   const char *core)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&commons->lock);
	struct result_event *found;

	for (unsigned int i = 0; i < commons->events->len; i++) {
		found = commons->events->pdata[i];
		if (!strcmp(found->event.name, event->name) && found->event.core == core &&
		    !g_strcmp0(found->event.role, event->role))
			return found;
	}
	found = g_new0(struct result_event, 1);
	found->event = *event;
	found->event.core = core;
	found->event.total = found->event.time_enabled = found->event.time_running = 0;
	found->event.samples = 0;
	g_ptr_array_add(commons->events, found);
	return found;
}
