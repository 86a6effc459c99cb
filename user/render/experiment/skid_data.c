// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "render/escape.h"
#include "render/experiment/data.h"
#include "render/histogram.h"

static const char *const view_keys[NR_VIEWS] = { "timer", "pmi", "pebs" };

static json_t *place_to_json(const struct profile *profile, const struct place *place,
			     enum view first)
{
	const struct object *object = place->location.object;
	json_t *row = json_pack("{so so so}", "object", json_text(object ? object->path : NULL),
				"offset", json_sprintf("0x%" PRIx64, place->location.offset),
				"symbol", json_text(place->function));

	for (enum view view = first; view < NR_VIEWS; view++)
		json_object_set_new(row, view_keys[view],
				    spread_to_json(place_share(profile, place, view)));
	return row;
}

static json_t *instructions_to_json(const struct profile *profile)
{
	json_t *rows = json_array();

	for (unsigned int i = 0; i < profile->shown->len; i++) {
		const struct place *place = profile->shown->pdata[i];
		json_t *row = place_to_json(profile, place, VIEW_PMI);

		json_object_update_new(
			row, json_pack("{so sb sb}", "instruction", json_text(place->instruction),
				       "load", place->is_load, "after_gap", place->after_gap));
		json_array_append_new(rows, row);
	}
	return rows;
}

static json_t *functions_to_json(const struct profile *profile)
{
	json_t *rows = json_array();

	for (unsigned int i = 0; i < profile->shown->len; i++) {
		const struct place *place = profile->shown->pdata[i];
		const uint64_t seen = place_samples(profile, place, VIEW_PMI) +
				      place_samples(profile, place, VIEW_PEBS);
		json_t *row = place_to_json(profile, place, VIEW_TIMER);

		json_object_set_new(row, "masked", figure_to_json((double)place->masked / seen));
		json_array_append_new(rows, row);
	}
	return rows;
}

static json_t *blind_spot_to_json(const struct profile *profile)
{
	json_t *rows = json_array();

	for (enum view view = 0; view < NR_VIEWS; view++)
		json_array_append_new(
			rows,
			json_pack("{ss sI so}", "sampler", view_keys[view], "count",
				  (json_int_t)place_samples(profile, profile->all, view), "masked",
				  spread_to_json(place_share(profile, profile->masked, view))));
	return rows;
}

static void add_distances(json_t *root, const struct skid *skid, enum view view)
{
	const struct histogram *distances = &skid->distances[view];
	json_t *row = json_pack(
		"{ss so}", "sampler", view_keys[view], "exact",
		figure_to_json((double)histogram_range(distances, 0, 0).count / distances->count));

	histogram_to_json(row, distances, "instructions");
	json_array_append_new(json_object_get(root, "skid"), row);
	for (const struct bin *bin = distances->bins; bin < distances->bins + distances->nr_bins;
	     bin++)
		json_array_append_new(json_object_get(root, "skid_distribution"),
				      json_pack("{ss sI sI}", "sampler", view_keys[view],
						"distance", (json_int_t)bin->value, "count",
						(json_int_t)bin->count));
	json_object_del(row, "histogram");
}

json_t *skid_to_json(const struct skid *skid)
{
	const struct profile *profile = &skid->instructions;
	json_t *root = setting_to_json(&skid->setting, "skid");

	json_object_update_new(
		root,
		json_pack("{so sI s{sI sI} so s[] s[] so so}", "event", json_text(skid->event),
			  "period", (json_int_t)skid->period, "samples", "pmi",
			  (json_int_t)place_samples(profile, profile->all, VIEW_PMI), "pebs",
			  (json_int_t)place_samples(profile, profile->all, VIEW_PEBS),
			  "instructions", instructions_to_json(profile), "skid",
			  "skid_distribution", "blind_spot", blind_spot_to_json(&skid->kernel),
			  "kernel_functions", functions_to_json(&skid->kernel)));
	for (enum view view = VIEW_PMI; view < NR_VIEWS; view++)
		add_distances(root, skid, view);
	return root;
}
