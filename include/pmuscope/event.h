/* SPDX-License-Identifier: MIT */
/* Events, written as for perf: "instructions:u", "r20d1", "cpu_atom/event=0xc4,period=997/". */
#ifndef PMUSCOPE_EVENT_H
#define PMUSCOPE_EVENT_H

#include "machine.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PMUSCOPE_EVENT_NAME_SIZE 192

struct pmuscope_event {
	char name[PMUSCOPE_EVENT_NAME_SIZE]; /* as written, or its name= term */
	uint64_t config;		     /* IA32_PERFEVTSELx, less USR, OS, INT and EN */
	uint64_t extra;			     /* perf's config1: for the event's extra MSR */
	uint32_t period;
	bool has_period; /* it has a period= term; period=0 counts without sampling */
	bool user;
	bool kernel;
	uint8_t precise; /* the number of p modifiers; 3 asks for precise distribution */
};

/*
 * Fails with -ENOENT if @core has no such event, and then suggests a name; with -ENODEV if @text
 * names another type of core; and with -EINVAL if it is malformed.
 */
int pmuscope_event_parse(struct pmuscope_event *event, const struct pmuscope_core *core,
			 const char *text, struct pmuscope_error *error);

/* The length of the first event in a list such as "cycles,cpu/event=1,umask=2/u". */
size_t pmuscope_event_length(const char *list);

struct pmuscope_event_info {
	const char *name;
	const char *description;
};

typedef void pmuscope_event_visitor(const struct pmuscope_event_info *info, void *context);

/* Visits each name that pmuscope_event_parse() takes for @core. */
void pmuscope_event_list(const struct pmuscope_core *core, pmuscope_event_visitor *visit,
			 void *context);

/* Puts the known name that is most like @name into @best. False if none is close. */
bool pmuscope_event_suggest(const struct pmuscope_core *core, const char *name,
			    char best[PMUSCOPE_EVENT_NAME_SIZE]);

/* Whether PEBS can sample @event on @core. */
bool pmuscope_event_has_pebs(const struct pmuscope_core *core, const struct pmuscope_event *event);

#ifdef __cplusplus
}
#endif

#endif
