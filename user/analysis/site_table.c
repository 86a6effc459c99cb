// SPDX-License-Identifier: GPL-2.0
#include "analysis/site_table.h"

#include <string.h>

#define FIRST_SIZE 64

static void grow(struct site_table *table)
{
	g_autofree struct site_slot *old = table->slots;
	uint32_t old_size = old ? table->mask + 1 : 0;

	table->mask = MAX(2 * old_size, FIRST_SIZE) - 1;
	table->slots = g_new0(struct site_slot, table->mask + 1);
	if (!table->items)
		table->items = g_ptr_array_new();
	for (uint32_t i = 0; i < old_size; i++) {
		uint32_t at = old[i].hash & table->mask;

		while (old[i].number && table->slots[at].number)
			at = (at + 1) & table->mask;
		if (old[i].number)
			table->slots[at] = old[i];
	}
}

/* The site's slot, or the free one where it belongs. */
static inline struct site_slot *find(struct site_table *table, const struct site *site)
{
	uint32_t hash = site_hash(site);

	if (!table->slots || table->items->len > table->mask / 2)
		grow(table);
	for (uint32_t at = hash;; at++) {
		struct site_slot *slot = &table->slots[at & table->mask];

		if (!slot->number) {
			slot->hash = hash;
			return slot;
		}
		if (slot->hash == hash &&
		    !memcmp(table->items->pdata[slot->number - 1], site, sizeof(*site)))
			return slot;
	}
}

static void fill(struct site_table *table, struct site_slot *slot, struct site *item)
{
	g_ptr_array_add(table->items, item);
	slot->number = table->items->len;
}

uint32_t site_table_index(struct site_table *table, const struct site *site, size_t size)
{
	struct site_slot *slot = find(table, site);

	if (!slot->number)
		fill(table, slot, memcpy(g_malloc0(size), site, sizeof(*site)));
	return slot->number - 1;
}

void *site_table_adopt(struct site_table *table, struct site *item)
{
	struct site_slot *slot = find(table, item);

	if (slot->number)
		return table->items->pdata[slot->number - 1];
	fill(table, slot, item);
	return NULL;
}

GPtrArray *site_table_steal(struct site_table *table)
{
	GPtrArray *items = table->items ? table->items : g_ptr_array_new();

	g_free(table->slots);
	*table = (struct site_table){ 0 };
	return items;
}
