// SPDX-License-Identifier: GPL-2.0
#include "render/listing.h"

#include <inttypes.h>
#include <string.h>

#include "render/causes.h"
#include "render/escape.h"

#define MAX_BLOCKS_SHOWN 8
#define SHARE_WIDTH	 7
#define HOT_SHARE	 0.05

#define BOLD  "\033[1m"
#define FAINT "\033[2m"
#define RED   "\033[31m"
#define PLAIN "\033[0m"

static const struct listing_line *nth_line(const struct listing *listing, size_t i)
{
	return &g_array_index(listing->lines, struct listing_line, i);
}

static const char *plural(unsigned int count)
{
	return count == 1 ? "" : "s";
}

char *listing_counts(const struct listing *listing)
{
	if (!listing->has_code)
		return g_strdup("Only sampled instructions are listed: the code is not available");
	return g_strdup_printf("%u instruction%s, %u load%s, %u store%s", listing->lines->len,
			       plural(listing->lines->len), listing->loads, plural(listing->loads),
			       listing->stores, plural(listing->stores));
}

char *line_place(const struct listing_line *line)
{
	GString *place = g_string_new(NULL);

	for (size_t i = 0; i < line->nr_frames; i++) {
		const struct source_frame *frame = &line->frames[i];

		g_string_append(place, i ? ", inlined at " : "");
		if (frame->file)
			g_string_append_printf(place, "%s:%u", basename(frame->file), frame->line);
		else
			g_string_append(place, "no line");
		if (i + 1 < line->nr_frames)
			g_string_append_printf(place, " in %s", frame->function);
	}
	return g_string_free(place, !line->nr_frames);
}

char *line_text(const struct listing_line *line)
{
	return line->callee ? g_strdup_printf("%s <%s>", line->insn.text, line->callee->name) :
			      g_strdup(line->insn.text);
}

static void add_guilt(GString *labels, const struct listing_line *line, const struct block *block)
{
	for (const struct spike *at = block->spikes; at < block->spikes + block->nr_spikes; at++) {
		g_autofree char *label = NULL;

		if (at->culprit != line->insn.offset)
			continue;
		label = spike_label(at);
		if (!strstr(labels->str, label))
			g_string_append_printf(labels, "%s%s", labels->len ? ", " : "", label);
	}
}

char *line_guilt(const struct listing_line *line, const struct block *block)
{
	GString *labels = g_string_new(NULL);

	add_guilt(labels, line, block);
	return g_string_free(labels, !labels->len);
}

static char *guilt_in_any_block(const struct listing *listing, const struct listing_line *line)
{
	GString *labels = g_string_new(NULL);

	for (size_t i = 0; i < listing->blocks->len; i++)
		add_guilt(labels, line, listing->blocks->pdata[i]);
	return g_string_free(labels, !labels->len);
}

const char *event_heading(const struct result_event *event)
{
	return event->event.role ?: event->event.name;
}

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

	fputs(colour ? BOLD : "", out);
	if (listing->function) {
		put_terminal(out, listing->function->name);
		fputs("  ", out);
	}
	fprintf(out, "%#" PRIx64 "-%#" PRIx64 "%s  ", site->start, site->end, colour ? PLAIN : "");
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
	fprintf(out, "%*s  %s", indent, "", colour ? FAINT : "");
	put_terminal(out, place);
	if (source) {
		fputs(":  ", out);
		put_terminal(out, source);
	}
	fprintf(out, "%s\n", colour ? PLAIN : "");
}

static void print_line(FILE *out, const struct listing *listing, const struct listing_line *line,
		       bool colour)
{
	g_autofree char *guilt = guilt_in_any_block(listing, line), *text = line_text(line);

	for (unsigned int i = 0; i < listing->nr_events; i++) {
		double share = (double)line->samples[i] / listing->samples[i];
		bool hot = colour && share >= HOT_SHARE;

		if (share)
			fprintf(out, "%s%*.2f%%%s", hot ? RED : "", SHARE_WIDTH, 100 * share,
				hot ? PLAIN : "");
		else
			fprintf(out, "%*s", SHARE_WIDTH + 1, "");
	}
	if (listing->blocks->len)
		fprintf(out, " %9.0" PRIu64, line->trips);
	fprintf(out, "    %#" PRIx64 "  ", line->insn.offset);
	put_terminal(out, text);
	if (guilt)
		fprintf(out, "    %s<- %s%s", colour ? RED BOLD : "", guilt, colour ? PLAIN : "");
	fputc('\n', out);
}

void listing_print(FILE *out, const struct listing *listing, bool colour)
{
	g_autofree char *previous = NULL;
	int indent;

	print_title(out, listing, colour);
	indent = print_headings(out, listing);
	for (size_t i = 0; i < listing->lines->len; i++) {
		const struct listing_line *line = nth_line(listing, i);
		char *place = line_place(line);

		if (place && g_strcmp0(place, previous))
			print_place(out, place, line->source, indent, colour);
		g_free(previous);
		previous = place;
		print_line(out, listing, line, colour);
	}
}

static json_t *json_offset(uint64_t offset)
{
	return json_sprintf("0x%" PRIx64, offset);
}

static json_t *line_to_json(const struct listing *listing, const struct listing_line *line)
{
	g_autofree char *guilt = guilt_in_any_block(listing, line), *text = line_text(line);
	json_t *frames = json_array(), *samples = json_array(), *shares = json_array();

	for (const struct source_frame *at = line->frames; at < line->frames + line->nr_frames;
	     at++)
		json_array_append_new(frames,
				      json_pack("{so so so}", "function", json_text(at->function),
						"file", json_text(at->file), "line",
						at->file ? json_integer(at->line) : json_null()));
	for (unsigned int i = 0; i < listing->nr_events; i++) {
		json_array_append_new(samples, json_integer(line->samples[i]));
		json_array_append_new(shares,
				      json_real((double)line->samples[i] / listing->samples[i]));
	}
	return json_pack("{so so sb sb sI so so so so so}", "offset",
			 json_offset(line->insn.offset), "text",
			 json_text(listing->has_code ? text : NULL), "load", line->insn.is_load,
			 "store", line->insn.is_store, "trips", (json_int_t)line->trips, "samples",
			 samples, "shares", shares, "guilty_of", json_text(guilt), "frames", frames,
			 "source", json_text(line->source));
}

static json_t *count_if_known(const struct listing *listing, unsigned int count)
{
	return listing->has_code ? json_integer(count) : json_null();
}

json_t *listing_to_json(const struct listing *listing)
{
	const struct site *site = &listing->site;
	json_t *events = json_array(), *lines = json_array();

	for (unsigned int i = 0; i < listing->nr_events; i++)
		json_array_append_new(events,
				      json_pack("{so sI}", "name",
						json_text(listing->events[i]->event.name),
						"samples", (json_int_t)listing->samples[i]));
	for (size_t i = 0; i < listing->lines->len; i++)
		json_array_append_new(lines, line_to_json(listing, nth_line(listing, i)));
	return json_pack(
		"{so so so so so so so so so so}", "object",
		json_text(site->object ? site->object->path : NULL), "start",
		json_offset(site->start), "end", json_offset(site->end), "symbol",
		json_text(listing->function ? listing->function->name : NULL), "core",
		json_text(site->core), "instructions", count_if_known(listing, listing->lines->len),
		"loads", count_if_known(listing, listing->loads), "stores",
		count_if_known(listing, listing->stores), "events", events, "lines", lines);
}
