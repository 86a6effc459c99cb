// SPDX-License-Identifier: GPL-2.0
#include "capture/space.h"

#include <stdbool.h>

struct region {
	struct mapping mapping;
	uint64_t reach; /* the highest end among this region and those that start before it */
	uint32_t age;	/* how many mappings came before */
};

struct space *space_new(const struct space *parent)
{
	struct space *space = g_new0(struct space, 1);

	/* A long line of forks that mapped nothing must not make every lookup long. */
	if (parent && !parent->count) {
		space->parent = parent->parent;
		space->inherited = parent->inherited;
	} else if (parent) {
		space->parent = parent;
		space->inherited = parent->count;
	}
	space->regions = g_array_new(false, false, sizeof(struct region));
	return space;
}

void space_free(void *space)
{
	g_array_unref(((struct space *)space)->regions);
	g_free(space);
}

void space_map(struct space *space, const struct mapping *mapping)
{
	struct region region = { .mapping = *mapping, .age = space->count++ };

	g_array_append_val(space->regions, region);
}

static int by_start(const void *a, const void *b)
{
	const struct region *left = a, *right = b;

	return (left->mapping.start > right->mapping.start) -
	       (left->mapping.start < right->mapping.start);
}

void space_index(struct space *space)
{
	uint64_t reach = 0;

	g_array_sort(space->regions, by_start);
	for (uint32_t i = 0; i < space->count; i++) {
		struct region *region = &g_array_index(space->regions, struct region, i);

		reach = MAX(reach, region->mapping.end);
		region->reach = reach;
	}
}

static const struct mapping *find_own(struct layout layout, uint64_t address)
{
	const struct region *regions = (const void *)layout.space->regions->data, *newest = NULL;
	uint32_t low = 0, high = layout.space->count;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (regions[middle].mapping.start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && regions[low].reach > address)
		if (regions[low].mapping.end > address && regions[low].age < layout.count &&
		    (!newest || regions[low].age > newest->age))
			newest = &regions[low];
	return newest ? &newest->mapping : NULL;
}

const struct mapping *layout_find(struct layout layout, uint64_t address)
{
	const struct mapping *mapping = NULL;

	while (layout.space && !(mapping = find_own(layout, address)))
		layout = (struct layout){ layout.space->parent, layout.space->inherited };
	return mapping;
}
