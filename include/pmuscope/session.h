/* SPDX-License-Identifier: MIT */
/* A plan at work on the PMU. A session belongs to one thread at a time. */
#ifndef PMUSCOPE_SESSION_H
#define PMUSCOPE_SESSION_H

#include <sys/types.h>

#include "plan.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PMUSCOPE_MIN_BUFFER (2 * PMUSCOPE_MIN_CHUNK_SIZE)

/* Zero is the default of every field. */
struct pmuscope_options {
	pid_t pid;			  /* with its threads and later children; default: all */
	const struct pmuscope_cpus *cpus; /* default: all */
	uint32_t flags;			  /* PMUSCOPE_F_* */
	uint32_t buffer_size;		  /* bytes for each CPU; default: to suit the plan */
	uint32_t tick_ms;
	uint32_t max_pmi_rate;
};

struct pmuscope_session;

/* Takes the PMU. @plan and its machine must outlive the session. */
int pmuscope_session_open(struct pmuscope_session **session, const struct pmuscope_plan *plan,
			  const struct pmuscope_options *options, struct pmuscope_error *error);
/* Gives it back. NULL is allowed. */
void pmuscope_session_close(struct pmuscope_session *session);

int pmuscope_session_start(struct pmuscope_session *session, struct pmuscope_error *error);
int pmuscope_session_pause(struct pmuscope_session *session, struct pmuscope_error *error);
int pmuscope_session_resume(struct pmuscope_session *session, struct pmuscope_error *error);
int pmuscope_session_stop(struct pmuscope_session *session, struct pmuscope_error *error);

/* Events from one sample to the next, by set and by place in the set. */
struct pmuscope_periods {
	uint32_t of[PMUSCOPE_MAX_SETS][PMUSCOPE_MAX_COUNTERS];
};

/* Changes the periods of sampling counters in mid-run. A 0 leaves one as it is. */
int pmuscope_session_retune(struct pmuscope_session *session,
			    const struct pmuscope_periods *periods, struct pmuscope_error *error);

/* POLLIN when a ring wants draining, POLLHUP once the session has ended. Poll with a timeout. */
int pmuscope_session_fd(const struct pmuscope_session *session);
const struct pmuscope_cpus *pmuscope_session_cpus(const struct pmuscope_session *session);

struct pmuscope_reading {
	enum pmuscope_state state;
	enum pmuscope_end_reason end_reason;
	struct pmuscope_stats stats;
	struct pmuscope_totals sets[PMUSCOPE_MAX_SETS]; /* as in the plan */
	struct pmuscope_handler_times handler_times;
};

#define PMUSCOPE_ALL_CPUS (-1)

/* The totals so far of one CPU, or their sum. */
int pmuscope_session_read(struct pmuscope_session *session, int cpu,
			  struct pmuscope_reading *reading, struct pmuscope_error *error);

/* Records that one task made on one CPU under one set, or a loss. */
struct pmuscope_span {
	int cpu;
	const struct pmuscope_entry *entry;
	const struct pmuscope_set *set; /* NULL for a loss */
	const uint8_t *records;		/* each entry->record_size long */
	size_t nr_records;
	const uint32_t *periods; /* of the set's counters, at that time */
};

typedef void pmuscope_span_visitor(const struct pmuscope_span *span, void *context);

/* Visits what the rings hold, in order for each CPU. A span is valid only during its visit. */
void pmuscope_session_drain(struct pmuscope_session *session, pmuscope_span_visitor *visit,
			    void *context);

/* A record's TSC in nanoseconds of CLOCK_MONOTONIC_RAW. A TSC of 0 gives the span's end. */
uint64_t pmuscope_span_time(const struct pmuscope_span *span, uint64_t tsc);

/* The sampling counters of @set that @sample belongs to: a bit for each place in the set. */
uint32_t pmuscope_sample_owners(const struct pmuscope_set *set,
				const struct pmuscope_sample *sample);

typedef void pmuscope_write_visitor(const struct pmuscope_msr_write *write, void *context);

/* Visits the MSR writes with which the module would start @plan on @cpu. Changes nothing. */
int pmuscope_plan_writes(const struct pmuscope_plan *plan, int cpu, pmuscope_write_visitor *visit,
			 void *context, struct pmuscope_error *error);

/* "ring full" */
const char *pmuscope_loss_name(enum pmuscope_loss loss);
/* "perf or another driver took over the PMU" */
const char *pmuscope_end_text(enum pmuscope_end_reason reason);

#ifdef __cplusplus
}
#endif

#endif
