// SPDX-License-Identifier: GPL-2.0
#include "render/listing.h"

#include <string.h>

#include "render/causes.h"
#include "render/text.h"

char *listing_counts(const struct listing *listing)
{
	if (!listing->has_code)
		return g_strdup("Only sampled instructions are listed: the code is not available");
	if (listing->misfit)
		return g_strdup("This code does not fit the capture: was the binary rebuilt?");
	return g_strdup_printf("%u instruction%s, %u load%s, %u store%s", listing->lines->len,
			       PLURAL(listing->lines->len), listing->loads, PLURAL(listing->loads),
			       listing->stores, PLURAL(listing->stores));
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

/* CAUSE_BITs of the spikes that the instruction is guilty of, and that cost @least cycles. */
static unsigned int guilt_in(const struct listing_line *line, const struct block *block,
			     double least)
{
	unsigned int causes = 0;

	for (const struct spike *at = block->spikes; at < block->spikes + block->nr_spikes; at++)
		if (at->culprit && at->culprit == line->insn.offset && at->mass.sum >= least)
			causes |= CAUSE_BIT(at->cause);
	return causes;
}

char *line_guilt(const struct listing *listing, const struct listing_line *line)
{
	GString *labels = g_string_new(NULL);
	unsigned int causes = 0;

	for (size_t i = 0; i < listing->blocks->len; i++)
		causes |=
			guilt_in(line, listing->blocks->pdata[i], NOTABLE_SHARE * listing->cycles);
	for (enum cause cause = 0; cause < NR_SLOW_CAUSES; cause++) {
		g_autofree char *label = spike_label(&(struct spike){ .cause = cause });

		if (causes & CAUSE_BIT(cause))
			g_string_append_printf(labels, "%s%s", labels->len ? ", " : "", label);
	}
	return g_string_free(labels, !labels->len);
}

const char *event_heading(const struct result_event *event)
{
	return event->event.role ?: event->event.name;
}
