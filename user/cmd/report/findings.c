// SPDX-License-Identifier: GPL-2.0
/* The findings that a report opens with, and what is left unexplained. */
#include "cmd/report/parts.h"
#include "analysis/frames.h"

/* A smaller finding is shown to people only if they ask for all. */
#define NOTABLE_SHARE 0.01
#define SHOWN_LINKS   6 /* of a chain */
#define MAX_FRAMES    32
#define SHOWN_CAUSES  5
#define SHOWN_PLACES  3

static const struct {
	const char *key, *title;
} bases[] = {
	[BASIS_SAMPLES] = { "samples", "Findings, with their share of all sampled time" },
	[BASIS_BLOCKS] = { "blocks", "Findings, with their share of all timed cycles" },
	[BASIS_LOADS] = { "loads", "Findings, with their share of the sampled loads' latency" },
};

static const char *const scopes[] = { "instruction", "chain", "function", "spread" };

static const char *text_at(const struct report *report, const struct site *site)
{
	return instruction_text(report->doc, report->result, site->object, site->start);
}

/* "0x9c8 cvtsi2sd" */
static const char *link_at(const struct report *report, const struct site *site)
{
	const char *text = text_at(report, site) ?: "";

	return doc_format(report->doc, "%s %.*s", HEX(site->start), (int)strcspn(text, " "), text);
}

static const char *chain_words(const struct report *report, const struct finding *finding)
{
	const GArray *chain = finding->chain;
	struct doc *doc = report->doc;
	const char *links = NULL;

	if (chain->len > SHOWN_LINKS)
		links = doc_format(doc, "%u others", chain->len - SHOWN_LINKS + 1);
	for (unsigned int i = links ? chain->len - SHOWN_LINKS + 1 : 0; i < chain->len; i++)
		links = doc_join(doc, links, " > ",
				 link_at(report, &g_array_index(chain, struct site, i)));
	if (!isnan(finding->round_cycles))
		return doc_format(
			doc,
			"A round takes %.0f cycles, and its latencies add up to about %.0f: %s",
			finding->round_cycles, finding->round_latency, links);
	if (!isnan(finding->round_latency))
		return doc_format(doc, "The latencies of a round add up to about %.0f cycles: %s",
				  finding->round_latency, links);
	return doc_format(doc,
			  chain->len > 1 ? "Each waits for the one before: %s" :
					   "Nothing hides the latency of %s",
			  links);
}

static const char *instruction_words(const struct report *report, const struct finding *finding)
{
	const struct cause_info *info = &cause_table[finding->cause];
	struct doc *doc = report->doc;
	const char *words = text_at(report, &finding->site) ?: "The instruction";

	if (!isnan(finding->cycles_per_run))
		words = doc_format(doc, "%s costs %.1f cycles a run", words,
				   finding->cycles_per_run);
	else
		words = doc_format(doc, "%s is waited for in %s sample%s", words,
				   COUNT(round(finding->samples)), PLURAL(round(finding->samples)));
	if (!isnan(finding->events_per_run))
		return doc_format(doc, "%s; %s in %s of runs", words, info->events,
				  SHARE(fmin(finding->events_per_run, 1), 1));
	if (finding->event_samples)
		return doc_format(doc, "%s; %s sample%s of %s", words,
				  COUNT(finding->event_samples), PLURAL(finding->event_samples),
				  info->events);
	if (finding->cause == CAUSE_MEMORY && report->result->explanation->basis == BASIS_LOADS)
		return doc_format(doc, "%s, whose data source names no level", words);
	if (finding->cause == CAUSE_MEMORY && !report->result->explanation->has_events)
		return doc_format(doc, "%s; record --explain tells which level", words);
	return words;
}

static const char *measured_words(const struct report *report, const struct finding *finding)
{
	const struct wait *largest = &g_array_index(finding->waits, struct wait, 0);
	struct doc *doc = report->doc;
	const char *words;

	if (finding->scope == SCOPE_CHAIN)
		return chain_words(report, finding);
	if (finding->cause == CAUSE_THROUGHPUT)
		return doc_format(
			doc, "Nothing stalls in these cycles: %.1f instructions retire in each",
			finding->instructions_per_cycle);
	if (finding->scope == SCOPE_INSTRUCTION || finding->waits->len == 1)
		return instruction_words(report, finding);
	words = doc_format(doc, "Spread over %s instructions, of which this is the largest with %s",
			   COUNT(finding->waits->len), SHARE(largest->share, 1));
	if (!finding->event_samples)
		return words;
	return doc_format(doc, "%s; %s sample%s of %s", words, COUNT(finding->event_samples),
			  PLURAL(finding->event_samples), cause_table[finding->cause].events);
}

const char *evidence_words(const struct report *report, const struct finding *finding)
{
	const char *words = measured_words(report, finding);

	return finding->limit ? doc_format(report->doc, "%s; %s", words, finding->limit) : words;
}

/* Code from a library's header is cured where the program's own source calls it. */
struct site_name own_line(const struct report *report, const struct finding *finding)
{
	struct binary *binary = symbols_open(report->result->symbols, finding->site.object);
	struct source_frame frames[MAX_FRAMES];
	const size_t count = binary_frames(binary, finding->site.start, frames, MAX_FRAMES);

	for_each_of(frame, frames, count)
		if (frame->file && !is_library_path(frame->file))
			return (struct site_name){ .file = frame->file, .line = frame->line };
	return finding->name;
}

/* Saturated trips are unexplained. They leave the blocks' cycles in doubt, but not the samples. */
enum bound finding_bound(const struct result *result, bool unexplained)
{
	if (result->explanation->basis != BASIS_BLOCKS)
		return BOUND_EXACT;
	return share_bound(unexplained ? result->saturated : 0, result->saturated);
}

const char *saving_words(struct doc *doc, const struct finding *finding)
{
	return doc_format(doc, "%.0f-%.0f%%", floor(100 * finding->saving[0]),
			  ceil(100 * finding->saving[1]));
}

static void tell_finding(const struct report *report, const struct finding *finding, bool with_cure)
{
	const struct cause_info *info = &cause_table[finding->cause];
	const struct site_name line = own_line(report, finding);
	struct doc *doc = report->doc;

	doc_row(doc);
	cell_percent(doc, NULL, "share", 1, finding->share, .ink = INK_BOLD,
		     .bound = finding_bound(report->result, false));
	cell_text(doc, NULL, "cause", info->label, .ink = INK_BOLD);
	cell_number(doc, NULL, "may save", finding->saving[1], .shown = saving_words(doc, finding));
	cell_text(doc, NULL, "function", doc_name(doc, finding->name.function));
	cell_text(doc, NULL, "where", where_of(report, &finding->site, &line));
	doc_paragraph(doc, "%s.", evidence_words(report, finding));
	tell_callers(report, finding);
	tell_data(report, finding);
	if (with_cure)
		doc_paragraph(doc, "%s", info->cure);
}

const char *unexplained_words(const struct report *report)
{
	const struct explanation *explanation = report->result->explanation;
	const struct finding *unexplained = explanation->unexplained;
	struct doc *doc = report->doc;
	const char *words = doc_format(
		doc, "Unexplained: %s",
		BOUNDED(finding_bound(report->result, true), SHARE(unexplained->share, 1)));
	const char *places = NULL;

	for_each_of(wait, (struct wait *)unexplained->waits->data,
		    MIN(unexplained->waits->len, SHOWN_PLACES))
		if (wait->share >= NOTABLE_SHARE && wait->site.start)
			places = doc_format(doc, "%s%s%s near %s %s", places ?: "",
					    places ? ", " : "", SHARE(wait->share, 1),
					    object_name(wait->site.object), HEX(wait->site.start));
	words = doc_format(doc, places ? "%s (%s)." : "%s.", words, places);
	if (explanation->without_code >= NOTABLE_SHARE)
		words = doc_format(doc, "%s The code is missing for %s; see the notes at the end.",
				   words, SHARE(explanation->without_code, 1));
	else if (!explanation->has_events && unexplained->share >= 10 * NOTABLE_SHARE)
		words = doc_format(doc, "%s 'pmuscope record --explain' tells more.", words);
	return words;
}

static const char *largest_causes(struct doc *doc, const GPtrArray *findings)
{
	double shares[NR_CAUSES] = { 0 };

	for_each_item(const struct finding, finding, findings)
		shares[finding->cause] += finding->share;
	return cause_words(doc, shares, SHOWN_CAUSES, NOTABLE_SHARE, 0);
}

static int by_saving(const void *left, const void *right)
{
	const struct finding *a = *(struct finding *const *)left,
			     *b = *(struct finding *const *)right;

	return ORDER(b->likely_saving, a->likely_saving);
}

GPtrArray *findings_by_saving(const struct result *result)
{
	GPtrArray *findings = g_ptr_array_new();

	g_ptr_array_extend(findings, result->explanation->findings, NULL, NULL);
	g_ptr_array_sort(findings, by_saving);
	return findings;
}

/* People get first what is likely to save most, and each cure once. */
static void tell_findings(const struct report *report, size_t shown)
{
	g_autoptr(GPtrArray) findings = findings_by_saving(report->result);
	struct doc *doc = report->doc;
	unsigned int told = 0, cured = 0, left;
	double rest = 0;

	doc_table(doc, NULL);
	for_each_item(const struct finding, finding, findings) {
		if (shown && (told == shown || finding->share < NOTABLE_SHARE)) {
			rest += finding->share;
			continue;
		}
		tell_finding(report, finding, !(cured & CAUSE_BIT(finding->cause)));
		cured |= CAUSE_BIT(finding->cause);
		told++;
	}
	doc_end(doc);
	left = findings->len - told;
	if (left)
		doc_paragraph(doc, "%u %s finding%s: %s; --top 0 shows all.", left,
			      told ? "more" : "small", PLURAL(left), SHARE(rest, 1));
	if (told && rest >= NOTABLE_SHARE)
		doc_paragraph(doc, "In all: %s.", largest_causes(doc, findings));
	doc_paragraph(doc, "%s", unexplained_words(report));
}

static void put_waits(struct doc *doc, const char *key, const struct finding *finding)
{
	doc_table(doc, key);
	for_each_element(const struct wait, wait, finding->waits) {
		doc_row(doc);
		cell_text(doc, "object", NULL, object_path(wait->site.object));
		cell_text(doc, "instruction", NULL, HEX(wait->site.start));
		cell_number(doc, "share", NULL, wait->share);
	}
	doc_end(doc);
}

static void put_chain(const struct report *report, const struct finding *finding)
{
	struct doc *doc = report->doc;

	if (!finding->chain) {
		cell_text(doc, "chain", NULL, NULL);
		return;
	}
	doc_record(doc, "chain");
	cell_number(doc, "cycles", NULL, finding->round_cycles);
	cell_number(doc, "latency", NULL, finding->round_latency);
	doc_table(doc, "instructions");
	for_each_element(const struct site, site, finding->chain) {
		doc_row(doc);
		cells_instruction(doc, report->result, site->object, site->start);
	}
	doc_end(doc);
	doc_end(doc);
}

static void put_finding(const struct report *report, const struct finding *finding)
{
	const struct site_name *name = &finding->name, own = own_line(report, finding);
	struct doc *doc = report->doc;

	doc_row(doc);
	cell_text(doc, "cause", NULL, cause_name(finding->cause));
	cell_number(doc, "share", NULL, finding->share, .csv_format = CSV_FRACTION,
		    .bound = finding_bound(report->result, false));
	if (doc_is(doc, IN_CSV)) {
		cells_site(doc, "finding", &finding->site, name);
		cell_number(doc, "saving_low", NULL, finding->saving[0],
			    .csv_format = CSV_FRACTION);
		cell_number(doc, "saving_high", NULL, finding->saving[1],
			    .csv_format = CSV_FRACTION);
		return;
	}
	doc_list(doc, "saving");
	for_each_of(end, finding->saving, 2)
		cell_number(doc, NULL, NULL, *end);
	doc_end(doc);
	cell_text(doc, "object", NULL, object_path(finding->site.object));
	cell_text(doc, "instruction", NULL, HEX(finding->site.start));
	cells_name(doc, name->function, name->file, name->line);
	cell_text(doc, "own_file", NULL, own.file);
	cell_count(doc, "own_line", NULL, own.file ? (double)own.line : NAN);
	cell_text(doc, "core", NULL, finding->site.core);
	cell_text(doc, "text", NULL, text_at(report, &finding->site));
	cell_text(doc, "scope", NULL, scopes[finding->scope]);
	cell_text(doc, "evidence", NULL, evidence_words(report, finding));
	cell_text(doc, "cure", NULL, cause_table[finding->cause].cure);
	cell_number(doc, "cycles_per_run", NULL, finding->cycles_per_run);
	cell_number(doc, "events_per_run", NULL, finding->events_per_run);
	put_chain(report, finding);
	put_callers(doc, finding->callers);
	put_data(report, finding);
	put_waits(doc, "waits", finding);
}

static void show_findings(const struct report *report, size_t shown)
{
	const struct result *result = report->result;
	struct doc *doc = report->doc;
	const bool page = doc_is(doc, IN_HTML);

	doc_heading(doc, bases[result->explanation->basis].title);
	if (!page)
		tell_findings(report, shown);
	if (result->cut || result->lost)
		doc_paragraph(doc, "Samples are missing; see the notes at the end.");
	if (page)
		put_findings_page(report);
}

void put_findings(const struct report *report, size_t shown)
{
	const struct explanation *explanation = report->result->explanation;
	struct doc *doc = report->doc;

	if (doc_is(doc, FOR_PEOPLE)) {
		if (explanation->basis)
			show_findings(report, shown);
		return;
	}
	cell_text(doc, "basis", NULL, bases[explanation->basis].key);
	cell_number(doc, "unexplained", NULL, explanation->unexplained->share,
		    .bound = finding_bound(report->result, true));
	doc_table(doc, "findings");
	for_each_item(const struct finding, finding, explanation->findings)
		put_finding(report, finding);
	doc_end(doc);
	if (doc_is(doc, IN_JSON))
		put_waits(doc, "unexplained_waits", explanation->unexplained);
}
