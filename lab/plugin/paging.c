// SPDX-License-Identifier: GPL-2.0
/* The hardware reaches the debug store through whichever page tables are live. */
#include "lab.h"

#define PTE_PRESENT  BIT(0)
#define PTE_WRITABLE BIT(1)
#define PTE_USER     BIT(2)
#define PTE_LARGE    BIT(7)
#define PTE_FRAME    BITS(51, 12)
#define LEVEL_BITS   9
#define TOP_SHIFT    39

static const char *translate(struct cpu *cpu, u64 table, u64 address, u64 *physical)
{
	u64 rights = PTE_WRITABLE | PTE_USER, entry;

	for (int shift = TOP_SHIFT;; shift -= LEVEL_BITS) {
		u64 slot = FIELD(address, shift + LEVEL_BITS - 1, shift);

		qemu_read_physical(&cpu->vcpu, (table & PTE_FRAME) + slot * sizeof(entry), &entry,
				   sizeof(entry));
		if (!(entry & PTE_PRESENT))
			return "ds-not-mapped";
		rights &= entry;
		if (BIT(shift) == PAGE_SIZE || entry & PTE_LARGE) {
			*physical = (entry & PTE_FRAME & -BIT(shift)) + address % BIT(shift);
			break;
		}
		table = entry;
	}
	if (rights & PTE_USER)
		return "ds-in-user-memory";
	return rights & PTE_WRITABLE ? NULL : "ds-read-only";
}

/* Returns the name of the mistake, if the memory is not the kernel's and writable. */
const char *paging_copy(struct cpu *cpu, u64 address, void *buffer, size_t size, bool write)
{
	u64 table = qemu_control_register(&cpu->vcpu, CR3);

	for (size_t done = 0, part; done < size; done += part) {
		u64 physical = 0;
		const char *problem = translate(cpu, table, address + done, &physical);

		if (problem)
			return problem;
		part = MIN(size - done, PAGE_SIZE - physical % PAGE_SIZE);
		if (write)
			qemu_write_physical(physical, buffer + done, part);
		else
			qemu_read_physical(&cpu->vcpu, physical, buffer + done, part);
	}
	memory_fill(cpu, address, size);
	return NULL;
}
