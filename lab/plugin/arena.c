// SPDX-License-Identifier: GPL-2.0
/* The model spends most of its time waiting for its own data, so that lives in huge pages. */
#include <sys/mman.h>
#include "lab.h"

#define HUGE_PAGE (2 << 20)
/* QEMU's code buffer fills, and is dropped, long before this much describes live blocks. */
#define BLOCK_RING (256 << 20)

static void *huge_pages(size_t size)
{
	char *pages = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (pages == MAP_FAILED)
		g_error("out of memory");
	pages += -(uintptr_t)pages % HUGE_PAGE;
	madvise(pages, size, MADV_HUGEPAGE);
	return pages;
}

/* Zeroed, and kept for good. Only for use at start-up. */
void *arena_table(size_t size)
{
	static char *next;
	static size_t left;

	size += -size % LINE_SIZE;
	if (size > left) {
		left = size + -size % HUGE_PAGE;
		next = huge_pages(left);
	}
	left -= size;
	next += size;
	return next - size;
}

/* Zeroed, and reused once the ring has gone round. */
void *arena_block(size_t size)
{
	static char *ring;
	static size_t used;
	static GMutex lock;
	void *block;

	size += -size % sizeof(u64);
	g_mutex_lock(&lock);
	if (!ring)
		ring = huge_pages(BLOCK_RING);
	if (used + size > BLOCK_RING)
		used = 0;
	block = ring + used;
	used += size;
	g_mutex_unlock(&lock);
	return memset(block, 0, size);
}
