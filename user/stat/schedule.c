// SPDX-License-Identifier: GPL-2.0
#include "stat/schedule.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "record/claim.h"

/* In CPUID leaf 0x1a. */
#define CORE_TYPE(id)  ((id) >> 24)
#define CORE_TYPE_ATOM 0x20

static const char *const default_events[] = { "cycles,instructions,branches,branch-misses", NULL };

static struct event_set *set_new(void)
{
	struct event_set *set = g_new(struct event_set, 1);

	set->events = g_string_new(NULL);
	set->labels = g_ptr_array_new_with_free_func(g_free);
	return set;
}

static void set_free(void *data)
{
	struct event_set *set = data;

	g_string_free(set->events, TRUE);
	g_ptr_array_unref(set->labels);
	g_free(set);
}

static void set_add(struct event_set *set, const char *events, const char *const *labels, size_t nr)
{
	g_string_append_printf(set->events, "%s%s", set->events->len ? "," : "", events);
	for (size_t i = 0; i < nr; i++)
		g_ptr_array_add(set->labels, g_strdup(labels[i]));
}

static void set_merge(struct event_set *set, const struct event_set *group)
{
	set_add(set, group->events->str, (const char *const *)group->labels->pdata,
		group->labels->len);
}

static bool has_label(GPtrArray *labels, const char *label)
{
	return g_ptr_array_find_with_equal_func(labels, label, g_str_equal, NULL);
}

/* The groups of events that one type of core is to count. Most hold a single event. */
struct wishes {
	struct schedule *schedule;
	const struct pmuscope_core *core;
	const char *const *modifiers;
	GPtrArray *groups;
};

static bool is_wished(const struct wishes *wishes, const char *label)
{
	for (unsigned int i = 0; i < wishes->groups->len; i++)
		if (has_label(((struct event_set *)wishes->groups->pdata[i])->labels, label))
			return true;
	return false;
}

static char *with_modifier(const char *event, const char *modifier)
{
	return g_strconcat(event, *modifier && !g_str_has_suffix(event, "/") ? ":" : "", modifier,
			   NULL);
}

/* An event that this type of core lacks is left to the others. @label may be NULL. */
static void wish_for(struct wishes *wishes, const char *text, const char *label, bool joins_last)
{
	struct pmuscope_event event;

	if (pmuscope_event_parse(&event, wishes->core, text, NULL))
		return;
	label = label ?: event.name;
	for (const char *const *modifier = wishes->modifiers; *modifier; modifier++) {
		const char *letters = event.user && event.kernel ? *modifier : "";
		g_autofree char *full_text = with_modifier(text, letters);
		g_autofree char *full_label = with_modifier(label, letters);

		if (is_wished(wishes, full_label))
			continue;
		if (!joins_last)
			g_ptr_array_add(wishes->groups, set_new());
		set_add(wishes->groups->pdata[wishes->groups->len - 1], full_text,
			(const char *[]){ full_label }, 1);
		if (!has_label(wishes->schedule->labels, full_label))
			g_ptr_array_add(wishes->schedule->labels, g_steal_pointer(&full_label));
	}
}

static int try_events(const struct pmuscope_machine *machine, const struct pmuscope_core *core,
		      const char *events, struct pmuscope_error *cause)
{
	g_autofree struct pmuscope_plan *plan = g_new0(struct pmuscope_plan, 1);
	const struct pmuscope_request request = { .events = events,
						  .core = core,
						  .sampling = PMUSCOPE_SAMPLE_NONE };

	plan->machine = machine;
	return pmuscope_plan_add(plan, &request, cause);
}

static bool wish_for_list(struct wishes *wishes, const char *list, GError **error)
{
	bool in_braces = false;

	do {
		size_t length = pmuscope_event_length(list);
		g_autofree char *text = g_strstrip(g_strndup(list, length));
		bool closes = g_str_has_suffix(text, "}");
		struct pmuscope_error cause;
		int ret;

		if (*text == '{') {
			g_ptr_array_add(wishes->groups, set_new());
			in_braces = true;
			*text = ' ';
		}
		if (closes && in_braces)
			text[strlen(text) - 1] = ' ';
		ret = try_events(wishes->schedule->machine, NULL, g_strstrip(text), &cause);
		if (ret)
			return record_fail(error, ret, &cause);
		wish_for(wishes, text, NULL, in_braces);
		in_braces &= !closes;
		list += length;
	} while (*list++);
	return !in_braces || counts_fail(error, "a '{' in the list of events is not closed");
}

static void wish_for_model(struct wishes *wishes, const struct model *model)
{
	wish_for(wishes, "cycles", NULL, false);
	wish_for(wishes, "instructions", NULL, false);
	for (const struct model_event *const *list = model->events; *list; list++) {
		for (const struct model_event *event = *list; event->name; event++) {
			g_autofree char *text = g_strdup_printf("r%" PRIx64, event->code);
			g_autofree char *label = g_ascii_strdown(event->name, -1);

			if (event->code)
				wish_for(wishes, text, label, false);
		}
	}
}

/* A table's event codes mean something else on another core, so only the right one will do. */
static const struct model *choose_model(const struct pmuscope_machine *machine,
					const struct pmuscope_core *core, const struct model *named,
					GError **error)
{
	const struct model *own = machine->family == 6 ? model_of_intel_cpu(machine->model) : NULL;
	bool fits = !named;

	if (!own) {
		counts_fail(error, "there is no cycle model for this CPU (%s)", core->name);
		return NULL;
	}
	for (const struct model *model = own; model; model = model->base)
		fits |= model == named;
	if (!fits && named != own->e_core) {
		counts_fail(error, "the model %s is not for this CPU: give --model %s", named->name,
			    own->name);
		return NULL;
	}
	if (!own->e_core || CORE_TYPE(core->id) != CORE_TYPE_ATOM)
		return own;
	/* Arrow Lake H's low-power cores are a generation older than its E-cores. */
	return strcmp(core->pmu, "cpu_lowpower") != 0 ? own->e_core : model_find("crestmont");
}

static bool fits_beside(const struct wishes *wishes, const struct event_set *set,
			const struct event_set *group)
{
	g_autofree char *events = g_strjoin(",", set->events->str, group->events->str, NULL);

	return !try_events(wishes->schedule->machine, wishes->core, events, NULL);
}

static bool pack(const struct wishes *wishes, GPtrArray *sets, GError **error)
{
	for (unsigned int g = 0; g < wishes->groups->len; g++) {
		const struct event_set *group = wishes->groups->pdata[g];
		struct pmuscope_error cause;
		unsigned int s = 0;
		int ret;

		if (!group->labels->len)
			continue;
		ret = try_events(wishes->schedule->machine, wishes->core, group->events->str,
				 &cause);
		if (ret)
			return record_fail(error, ret, &cause);
		while (s < sets->len && !fits_beside(wishes, sets->pdata[s], group))
			s++;
		if (s == PMUSCOPE_MAX_SETS)
			return counts_fail(error, "the events need more than %d sets",
					   PMUSCOPE_MAX_SETS);
		if (s == sets->len)
			g_ptr_array_add(sets, set_new());
		set_merge(sets->pdata[s], group);
	}
	return true;
}

/* Counters that a set leaves idle, the fixed ones above all, can count the others' events too. */
static void fill_up(const struct wishes *wishes, GPtrArray *sets)
{
	for (unsigned int s = 0; s < sets->len; s++) {
		struct event_set *set = sets->pdata[s];

		for (unsigned int g = 0; g < wishes->groups->len; g++) {
			const struct event_set *group = wishes->groups->pdata[g];

			if (group->labels->len &&
			    !has_label(set->labels, group->labels->pdata[0]) &&
			    fits_beside(wishes, set, group))
				set_merge(set, group);
		}
	}
}

static bool schedule_core(struct schedule *schedule, unsigned int type,
			  const struct stat_events *events, GError **error)
{
	g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(set_free);
	struct wishes wishes = { schedule, &schedule->machine->cores[type], events->modifiers,
				 groups };
	const char *const *lists = (const char *const *)events->lists;

	if (!*lists && !events->use_model)
		lists = default_events;
	for (; *lists; lists++)
		if (!wish_for_list(&wishes, *lists, error))
			return false;
	if (events->use_model) {
		schedule->models[type] =
			choose_model(schedule->machine, wishes.core, events->model, error);
		if (!schedule->models[type])
			return false;
		wish_for_model(&wishes, schedule->models[type]);
	}
	if (!pack(&wishes, schedule->sets[type], error))
		return false;
	fill_up(&wishes, schedule->sets[type]);
	schedule->nr_sets = MAX(schedule->nr_sets, schedule->sets[type]->len);
	return true;
}

struct schedule *schedule_new(const struct pmuscope_machine *machine,
			      const struct stat_events *events, GError **error)
{
	g_autoptr(Schedule) schedule = g_new0(struct schedule, 1);

	schedule->machine = machine;
	schedule->labels = g_ptr_array_new_with_free_func(g_free);
	for (unsigned int type = 0; type < PMUSCOPE_MAX_CORE_TYPES; type++)
		schedule->sets[type] = g_ptr_array_new_with_free_func(set_free);
	for (unsigned int type = 0; type < machine->nr_cores; type++)
		if (!schedule_core(schedule, type, events, error))
			return NULL;
	return g_steal_pointer(&schedule);
}

void schedule_free(struct schedule *schedule)
{
	for (unsigned int type = 0; type < PMUSCOPE_MAX_CORE_TYPES; type++)
		g_ptr_array_unref(schedule->sets[type]);
	g_ptr_array_unref(schedule->labels);
	g_free(schedule);
}

static bool plan_set(struct stat_plan *plan, const struct pmuscope_core *core,
		     const struct event_set *set, GError **error)
{
	const struct pmuscope_request request = { .events = set->events->str,
						  .core = core,
						  .sampling = PMUSCOPE_SAMPLE_NONE };
	struct pmuscope_error cause;
	int ret = pmuscope_plan_add(&plan->plan, &request, &cause);

	if (ret)
		return record_fail(error, ret, &cause);
	plan->sets[plan->plan.nr_sets - 1] = set;
	return true;
}

struct stat_plan *schedule_plan(const struct schedule *schedule, int only, GError **error)
{
	g_autofree struct stat_plan *plan = g_new0(struct stat_plan, 1);

	plan->plan.machine = schedule->machine;
	for (unsigned int type = 0; type < schedule->machine->nr_cores; type++) {
		const GPtrArray *sets = schedule->sets[type];

		/* A type of core with fewer sets than another goes round again. */
		for (unsigned int i = 0; i < sets->len; i++)
			if ((only == ALL_SETS || only % sets->len == i) &&
			    !plan_set(plan, &schedule->machine->cores[type], sets->pdata[i], error))
				return NULL;
	}
	return g_steal_pointer(&plan);
}
