// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "render/diff/shared.h"
#include "render/escape.h"
#include "render/text.h"

#define BAR_WIDTH 24

static void print_side(FILE *out, const struct diff *diff, enum side side)
{
	const struct result *result = diff->results[side];

	fprintf(out, "%-7s ", side_names[side]);
	put_terminal(out, diff_path(diff, side));
	fprintf(out, ": %s trips through %s blocks, mean %.2f %scycles\n", COUNT(result->trips),
		COUNT(result->blocks->len), (double)result->cycles / result->trips,
		result->emulated ? "emulated " : "");
}

static void print_counts(FILE *out, const struct diff *diff)
{
	const size_t *counts = diff->counts;

	fprintf(out,
		"blocks  %zu slower, %zu faster, %zu reshaped, %zu within noise, "
		"%zu with too few trips, %zu gone, %zu new\n",
		counts[VERDICT_SLOWER], counts[VERDICT_FASTER], counts[VERDICT_RESHAPED],
		counts[VERDICT_SAME], counts[VERDICT_TOO_FEW], counts[VERDICT_GONE],
		counts[VERDICT_NEW]);
}

static void print_title(FILE *out, const struct block_change *change, bool colour)
{
	g_autofree char *title = change_title(change);

	fprintf(out, "%s%-8s%s ",
		ink(colour, change->verdict == VERDICT_SLOWER ? INK_WARNING : INK_BOLD),
		verdict_names[change->verdict], ink(colour, INK_PLAIN));
	put_terminal(out, title);
}

static void print_rows(FILE *out, const struct block_change *change)
{
	struct change_rows rows;

	change_rows(change, &rows);
	fprintf(out, "  %11s  %-*s trips after\n", "cycles", BAR_WIDTH + 7, "trips before");
	for (size_t i = 0; i < rows.count; i++) {
		fprintf(out, "  %11s ", rows.labels[i]);
		for (enum side side = BEFORE; side < NR_SIDES; side++) {
			fprintf(out, " %6s ",
				rows.percent[side][i] ? SHARE(rows.percent[side][i], 100) : "");
			print_bar(out, rows.percent[side][i] / 100, BAR_WIDTH, side == BEFORE);
		}
		fputc('\n', out);
	}
}

static void print_move(FILE *out, const struct block_change *change, bool colour)
{
	const struct histogram *a = &change->blocks[BEFORE]->cycles,
			       *b = &change->blocks[AFTER]->cycles;

	fputc('\n', out);
	print_title(out, change, colour);
	if (change->match != MATCH_OFFSET)
		fprintf(out, " (matched by %s)", match_name(change->match));
	fprintf(out,
		"\n  mean %.2f -> %.2f cycles, %+.1f%% (95%%: %+.1f%% to %+.1f%%); "
		"a trip moved %.2f cycles on average\n",
		histogram_mean(a), histogram_mean(b), 100 * change->change, 100 * change->low,
		100 * change->high, change->distance);
	fprintf(out,
		"  p50 %" PRIu64 " -> %" PRIu64 ", p99 %" PRIu64 " -> %" PRIu64 "; over %" PRIu64
		" cycles %.1f%% -> %.1f%%; trips %" PRIu64 " -> %" PRIu64 "\n",
		histogram_quantile(a, 0.5), histogram_quantile(b, 0.5), histogram_quantile(a, 0.99),
		histogram_quantile(b, 0.99), change->cut, 100 * change->over[BEFORE],
		100 * change->over[AFTER], a->count, b->count);
	print_rows(out, change);
}

static void print_unmatched(FILE *out, const struct block_change *change, bool colour)
{
	const struct histogram *cycles = &change_subject(change)->cycles;

	print_title(out, change, colour);
	fprintf(out, ": %.1f%% of the cycles, %" PRIu64 " trips, mean %.2f\n", 100 * change->weight,
		cycles->count, histogram_mean(cycles));
}

void diff_print_text(FILE *out, const struct diff *diff, size_t top, bool colour)
{
	const size_t *counts = diff->counts;
	size_t moves = diff_moves(diff);
	size_t unmatched = counts[VERDICT_GONE] + counts[VERDICT_NEW];

	print_side(out, diff, BEFORE);
	print_side(out, diff, AFTER);
	print_counts(out, diff);
	for (size_t i = 0; i < MIN(moves, diff_shown(diff, top)); i++)
		print_move(out, diff_change(diff, i), colour);
	if (!moves)
		fputs(counts[VERDICT_SAME] ?
			      "\nNo block moved beyond noise.\n" :
			      "\nNo block has enough trips in both captures to compare.\n",
		      out);
	if (unmatched)
		fputc('\n', out);
	for (size_t i = 0; i < MIN(unmatched, diff_shown(diff, top)); i++)
		print_unmatched(out, diff_change(diff, moves + i), colour);
}
