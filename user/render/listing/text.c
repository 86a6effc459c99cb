// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "render/causes.h"
#include "render/escape.h"
#include "render/listing.h"
#include "render/text.h"

#define MAX_BLOCKS_SHOWN 8
#define SHARE_WIDTH	 7
#define HOT_SHARE	 0.05

static void print_block(FILE *out, const struct block *block)
{
	fprintf(out, "  block %#" PRIx64 "-%#" PRIx64 ": %" PRIu64 " trips, mean %.2f cycles",
		block->site.start, block->site.end, block->cycles.count,
		histogram_mean(&block->cycles));
	for (unsigned int i = 1; i < block->nr_spikes; i++) {
		g_autofree char *label = spike_label(&block->spikes[i]);

		if (block->spikes[i].cause != CAUSE_UNEXPLAINED)
			fprintf(out, "; %s in %.1f%%", label,
				100 * block->spikes[i].occurrence.value);
	}
	fputc('\n', out);
}

static void print_title(FILE *out, const struct listing *listing, bool colour)
{
	g_autofree char *counts = listing_counts(listing);
	const struct site *site = &listing->site;

	fputs(ink(colour, INK_BOLD), out);
	if (listing->function) {
		put_terminal(out, listing->function->name);
		fputs("  ", out);
	}
	fprintf(out, "%#" PRIx64 "-%#" PRIx64 "%s  ", site->start, site->end,
		ink(colour, INK_PLAIN));
	put_terminal(out, site->object ? site->object->path : "unmapped");
	if (site->core) {
		fputs(" on ", out);
		put_terminal(out, site->core);
	}
	fprintf(out, "\n  %s\n", counts);
	for (size_t i = 0; i < MIN(listing->blocks->len, MAX_BLOCKS_SHOWN); i++)
		print_block(out, listing->blocks->pdata[i]);
	if (listing->blocks->len > MAX_BLOCKS_SHOWN)
		fprintf(out, "  and %u cheaper blocks\n", listing->blocks->len - MAX_BLOCKS_SHOWN);
}

/* Returns the width of the columns of figures. */
static int print_headings(FILE *out, const struct listing *listing)
{
	int width = 0;

	for (unsigned int i = 0; i < listing->nr_events; i++) {
		fprintf(out, "  [%u] share of the %" PRIu64 " samples of ", i + 1,
			listing->samples[i]);
		put_terminal(out, listing->events[i]->event.name);
		fprintf(out, " here, which are %.1f%% of all\n",
			100.0 * listing->samples[i] / listing->events[i]->samples);
	}
	fputc('\n', out);
	for (unsigned int i = 0; i < listing->nr_events; i++)
		width += fprintf(out, "%*s[%u]", SHARE_WIDTH - 2, "", i + 1);
	if (listing->blocks->len)
		width += fprintf(out, " %9s", "trips");
	fputs(width ? "\n" : "", out);
	return width;
}

static void print_place(FILE *out, const char *place, const char *source, int indent, bool colour)
{
	fprintf(out, "%*s  %s", indent, "", ink(colour, INK_FAINT));
	put_terminal(out, place);
	if (source) {
		fputs(":  ", out);
		put_terminal(out, source);
	}
	fprintf(out, "%s\n", ink(colour, INK_PLAIN));
}

static void print_line(FILE *out, const struct listing *listing, const struct listing_line *line,
		       bool colour)
{
	g_autofree char *guilt = listing_guilt(listing, line), *text = line_text(line);

	for (unsigned int i = 0; i < listing->nr_events; i++) {
		double share = (double)line->samples[i] / listing->samples[i];
		bool hot = colour && share >= HOT_SHARE;

		if (share)
			fprintf(out, "%s%*.2f%%%s", ink(hot, INK_COST), SHARE_WIDTH, 100 * share,
				ink(hot, INK_PLAIN));
		else
			fprintf(out, "%*s", SHARE_WIDTH + 1, "");
	}
	if (listing->blocks->len)
		fprintf(out, " %9.0" PRIu64, line->trips);
	fprintf(out, "    %#" PRIx64 "  ", line->insn.offset);
	put_terminal(out, text);
	if (guilt)
		fprintf(out, "    %s<- %s%s", ink(colour, INK_WARNING), guilt,
			ink(colour, INK_PLAIN));
	fputc('\n', out);
}

static void listing_print(FILE *out, const struct listing *listing, bool colour)
{
	g_autofree char *previous = NULL;
	int indent;

	print_title(out, listing, colour);
	indent = print_headings(out, listing);
	for (size_t i = 0; i < listing->lines->len; i++) {
		const struct listing_line *line = listing_line(listing, i);
		char *place = line_place(line);

		if (place && g_strcmp0(place, previous))
			print_place(out, place, line->source, indent, colour);
		g_free(previous);
		previous = place;
		print_line(out, listing, line, colour);
	}
}

void listings_print(FILE *out, const struct result *result, const GArray *sites, bool colour)
{
	struct lister *lister = lister_new(result);

	if (result->emulated)
		fprintf(out,
			"%sEmulated: these cycles come from the lab's model, not from hardware.%s\n\n",
			ink(colour, INK_WARNING), ink(colour, INK_PLAIN));
	for (size_t i = 0; i < sites->len; i++) {
		struct listing *listing =
			listing_new(lister, &g_array_index(sites, struct site, i));

		fputs(i ? "\n" : "", out);
		listing_print(out, listing, colour);
		listing_free(listing);
	}
	lister_free(lister);
}
