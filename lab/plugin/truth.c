// SPDX-License-Identifier: GPL-2.0
/* What really made each trip slow, to score an analysis against. The guest cannot see it. */
#include "lab.h"

/* Trips that are alike in all of this share a row. */
struct row {
	u64 start, end, duration;
	u64 cycles[CAUSES];
	u64 guilty; /* the instruction with the longest stall */
};

/* Since the last LBR entry. */
struct trip {
	struct row row;
	u64 longest_stall, instructions_before;
};

static GHashTable *trips_by_row;
static GMutex lock;

static guint hash_row(gconstpointer key)
{
	const u64 *words = key;
	guint hash = 0;

	for (size_t i = 0; i < sizeof(struct row) / sizeof(u64); i++)
		hash = hash * 8191 + words[i];
	return hash;
}

static gboolean same_row(gconstpointer a, gconstpointer b)
{
	return !memcmp(a, b, sizeof(struct row));
}

void truth_init(struct cpu *cpu)
{
	if (!settings.truth)
		return;
	cpu->trip = g_new0(struct trip, 1);
	if (trips_by_row)
		return;
	trips_by_row = g_hash_table_new_full(hash_row, same_row, g_free, g_free);
	fputs("# pmuscope lab truth 1\n"
	      "# start end duration mispredict l2 l3 dram other trips instruction\n",
	      settings.truth);
}

void truth_blame(struct cpu *cpu, enum cause cause, u64 ip, u64 cycles)
{
	struct trip *trip = cpu->trip;

	if (!trip || cpu->ring != USER)
		return;
	trip->row.cycles[cause] += cycles;
	if (cycles > trip->longest_stall) {
		trip->longest_stall = cycles;
		trip->row.guilty = ip;
	}
}

static void add_trip(struct row *row, u64 instructions)
{
	u64 *trips;

	row->cycles[CAUSE_OTHER] = row->duration - instructions;
	for (enum cause cause = 0; cause < CAUSE_OTHER; cause++)
		row->cycles[CAUSE_OTHER] -= row->cycles[cause];
	g_mutex_lock(&lock);
	trips = g_hash_table_lookup(trips_by_row, row);
	if (!trips) {
		trips = g_new0(u64, 1);
		g_hash_table_insert(trips_by_row, g_memdup2(row, sizeof(*row)), trips);
	}
	++*trips;
	g_mutex_unlock(&lock);
}

/* A start of 0 is unknown. */
void truth_end_trip(struct cpu *cpu, u64 start, u64 end, u64 duration)
{
	struct trip *trip = cpu->trip;
	u64 instructions = cpu->tally[TALLY_USER_INSTRUCTIONS] +
			   (cpu->ring == USER ? cpu->signals[INSTRUCTION] : 0);

	trip->row.start = start;
	trip->row.end = end;
	trip->row.duration = duration;
	if (start && ring_of(start | end) == USER && duration < MOST_CYCLES)
		add_trip(&trip->row, instructions - trip->instructions_before);
	*trip = (struct trip){ .instructions_before = instructions };
}

static gboolean write_row(gpointer key, gpointer trips, gpointer file)
{
	const struct row *row = key;

	fprintf(file, "%#" PRIx64 "\t%#" PRIx64 "\t%" PRIu64, row->start, row->end, row->duration);
	for (enum cause cause = 0; cause < CAUSES; cause++)
		fprintf(file, "\t%" PRIu64, row->cycles[cause]);
	fprintf(file, "\t%" PRIu64 "\t0x%" PRIx64 "\n", *(u64 *)trips, row->guilty);
	return true;
}

/* Writes the rows so far, and starts afresh. */
void truth_write(const char *last_line)
{
	if (!settings.truth)
		return;
	g_mutex_lock(&lock);
	g_hash_table_foreach_remove(trips_by_row, write_row, settings.truth);
	fputs(last_line, settings.truth);
	fflush(settings.truth);
	g_mutex_unlock(&lock);
}
