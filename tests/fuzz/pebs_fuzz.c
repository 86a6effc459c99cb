// SPDX-License-Identifier: GPL-2.0
/* An input is a layout and then a record. */
#include <glib.h>
#include <pmuscope/sample.h>

static void check_field(const struct pmuscope_field *field, void *size)
{
	g_assert_cmpuint(field->offset + sizeof(field->value), <=, *(size_t *)size);
}

static void assert_no_kernel(const struct pmuscope_sample *sample)
{
	uint64_t all = sample->ip;

	if (sample->groups & PMUSCOPE_GROUP_MEMORY)
		all |= sample->address;
	if (sample->groups & PMUSCOPE_GROUP_GPR)
		all |= sample->registers[PMUSCOPE_RIP];
	for (unsigned int i = 0; i < sample->nr_branches; i++)
		all |= sample->branches[i].from | sample->branches[i].to;
	g_assert_false(all >> 63);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree uint8_t *record = NULL;
	struct pmuscope_sample sample;
	struct pmuscope_layout layout;

	if (size < sizeof(layout))
		return 0;
	memcpy(&layout, data, sizeof(layout));
	size -= sizeof(layout);
	record = g_memdup2(data + sizeof(layout), size);
	if (pmuscope_decode(&sample, &layout, record, size))
		return 0;
	for (int access = 0;
	     sample.groups & PMUSCOPE_GROUP_MEMORY && access <= PMUSCOPE_ACCESS_STORE_LATENCY;
	     access++)
		pmuscope_data_source(&layout, access, sample.source);
	g_assert_false(pmuscope_record_fields(&layout, record, size, check_field, &size));
	pmuscope_sample_hide_kernel(&sample);
	assert_no_kernel(&sample);

	g_assert_false(pmuscope_record_hide_kernel(&layout, record, size));
	g_assert_false(pmuscope_decode(&sample, &layout, record, size));
	assert_no_kernel(&sample);
	return 0;
}
