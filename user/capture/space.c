// SPDX-License-Identifier: GPL-2.0
#include "capture/space.h"

#include <stdbool.h>
#include <stdlib.h>

struct region {
	uint64_t start;
	uint64_t reach; /* the highest end among this region and those that start before it */
	uint32_t age;	/* its index among the mappings */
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
	space->mappings = g_array_new(false, false, sizeof(struct mapping));
	return space;
}

void space_free(void *data)
{
	struct space *space = data;

	g_array_unref(space->mappings);
	g_free(space->regions);
	g_free(space);
}

void space_map(struct space *space, const struct mapping *mapping)
{
	g_array_append_vals(space->mappings, mapping, 1);
	space->count++;
}

static int by_start(const void *a, const void *b)
{
	const struct region *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

void space_index(struct space *space)
{
	const struct mapping *mappings = (const void *)space->mappings->data;
	struct region *regions = g_new(struct region, space->count);

	for (uint32_t i = 0; i < space->count; i++)
		regions[i] = (struct region){ mappings[i].start, mappings[i].end, i };
	if (regions)
		qsort(regions, space->count, sizeof(*regions), by_start);
	for (uint32_t i = 1; i < space->count; i++)
		regions[i].reach = MAX(regions[i].reach, regions[i - 1].reach);
	space->regions = regions;
}

static uint32_t regions_starting_by(const struct space *space, uint64_t address)
{
	uint32_t low = 0, high = space->count;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (space->regions[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool covers(const struct mapping *mapping, uint64_t address)
{
	return address >= mapping->start && address < mapping->end;
}

/*
 * Searching by address is quick unless a place is mapped over and over, as JITs do, and searching
 * back in time is quick just then. So both go in step.
 */
static const struct mapping *find_own(struct layout layout, uint64_t address)
{
	const struct mapping *mappings = (const void *)layout.space->mappings->data, *newest = NULL;
	uint32_t next = regions_starting_by(layout.space, address), recent = layout.count;

	while (recent-- && next-- && layout.space->regions[next].reach > address) {
		const struct mapping *near = &mappings[layout.space->regions[next].age];

		if (covers(&mappings[recent], address))
			return &mappings[recent];
		if (near < &mappings[layout.count] && covers(near, address) &&
		    (!newest || near > newest))
			newest = near;
	}
	return newest;
}

const struct mapping *layout_find(struct layout layout, uint64_t address)
{
	const struct mapping *mapping = NULL;

	while (layout.space && !(mapping = find_own(layout, address)))
		layout = (struct layout){ layout.space->parent, layout.space->inherited };
	return mapping;
}
