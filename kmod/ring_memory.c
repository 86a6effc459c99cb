// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "ring_memory.h"

/* Every task switch may end a span, so expect short ones. */
#define BYTES_PER_ENTRY 1024
#define MIN_ENTRIES	(PAGE_SIZE / sizeof(struct pmuscope_entry))

int pms_ring_alloc(struct pms_ring *ring, const struct pms_config *config)
{
	u32 bytes = config->chunks * config->chunk_size;
	u32 chunks_offset;

	ring->nr_chunks = config->chunks;
	ring->chunk_size = config->chunk_size;
	ring->wakeup_chunks = config->wakeup_chunks;
	ring->nr_entries = max_t(u32, roundup_pow_of_two(bytes / BYTES_PER_ENTRY), MIN_ENTRIES);
	chunks_offset = PAGE_SIZE + ring->nr_entries * sizeof(*ring->entries);

	ring->header = vmalloc_user(chunks_offset + bytes);
	ring->reader = vmalloc_user(PAGE_SIZE);
	ring->spill = vmalloc(ring->chunk_size);
	ring->free = kvcalloc(ring->nr_chunks, sizeof(*ring->free), GFP_KERNEL);
	ring->loans = kvcalloc(ring->nr_chunks, sizeof(*ring->loans), GFP_KERNEL);
	if (!ring->header || !ring->reader || !ring->spill || !ring->free || !ring->loans)
		return -ENOMEM;

	*ring->header = (struct pmuscope_ring_header){
		.size = chunks_offset + bytes,
		.entries_offset = PAGE_SIZE,
		.entry_size = sizeof(*ring->entries),
		.nr_entries = ring->nr_entries,
	};
	ring->entries = (void *)ring->header + PAGE_SIZE;
	ring->chunks = (void *)ring->header + chunks_offset;
	pms_ring_init(ring);
	return 0;
}

/* A mapping holds its own references to the pages, and may outlive this. */
void pms_ring_free(struct pms_ring *ring)
{
	kvfree(ring->loans);
	kvfree(ring->free);
	vfree(ring->spill);
	vfree(ring->reader);
	vfree(ring->header);
}

int pms_ring_mmap(const struct pms_ring *ring, struct vm_area_struct *vma, bool tail)
{
	if (!ring->header)
		return -ENXIO;
	if (tail)
		return remap_vmalloc_range(vma, ring->reader, 0);
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
	vm_flags_clear(vma, VM_MAYWRITE);
	return remap_vmalloc_range(vma, ring->header, 0);
}
