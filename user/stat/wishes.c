// SPDX-License-Identifier: GPL-2.0
#include "stat/wishes.h"

#include <inttypes.h>
#include <string.h>

#include "record/claim.h"

/* In CPUID leaf 0x1a. */
#define CORE_TYPE(id)  ((id) >> 24)
#define CORE_TYPE_ATOM 0x20

static const char *const default_events[] = { "cycles,instructions,branches,branch-misses", NULL };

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
			g_ptr_array_add(wishes->groups, event_set_new());
		event_set_add(wishes->groups->pdata[wishes->groups->len - 1], full_text,
			      (const char *[]){ full_label }, 1);
		if (!has_label(wishes->labels, full_label))
			g_ptr_array_add(wishes->labels, g_steal_pointer(&full_label));
	}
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
			g_ptr_array_add(wishes->groups, event_set_new());
			in_braces = true;
			*text = ' ';
		}
		if (closes && in_braces)
			text[strlen(text) - 1] = ' ';
		ret = events_try(wishes->machine, NULL, g_strstrip(text), &cause);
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

			/* An earlier list overrides a later one. */
			if (event->code && model_event(model, event->name) == event)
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

bool wishes_gather(struct wishes *wishes, const struct stat_events *events, GError **error)
{
	const char *const *lists = (const char *const *)events->lists;

	wishes->modifiers = events->modifiers;
	if (!*lists && !events->use_model)
		lists = default_events;
	for (; *lists; lists++)
		if (!wish_for_list(wishes, *lists, error))
			return false;
	if (events->use_model) {
		wishes->model = choose_model(wishes->machine, wishes->core, events->model, error);
		if (!wishes->model)
			return false;
		wish_for_model(wishes, wishes->model);
	}
	return true;
}
