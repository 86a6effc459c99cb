/* SPDX-License-Identifier: GPL-2.0 */
/* What the plugin's files offer each other. */
#pragma once

#include "cpu.h"

/* plugin.c: blocks are instrumented only while something needs the cycle model. */
bool model_is_running(void);
/* Returns if it runs; otherwise starts it and has the CPU execute its instruction again. */
void model_require(struct cpu *cpu);
bool model_may_stop(void);
void model_stop_if_idle(u64 instructions);

/* arena.c */
void *arena_table(size_t size);
void *arena_block(size_t size);

/* execute.c: from blocks to signals. */
void execute_block(unsigned int index, void *block);
void execute_until(struct cpu *cpu, u64 address, bool faulted);
void execute_emulated(struct cpu *cpu, u64 extra_cycles);
void execute_settle(struct cpu *cpu);
void execute_settle_after(struct cpu *cpu, const struct insn *insn, const struct insn *end);
void execute_stall(struct cpu *cpu, u64 cycles);

/* block.c */
void block_note_result(struct cpu *cpu, const struct insn *insn);

/* intercept.c: the instructions that the lab executes or watches. */
void intercept_attach(struct qemu_insn *insn);

/* interrupts.c */
void interrupt_table_loaded(struct cpu *cpu, u64 descriptor);
void interrupt_table_read(struct cpu *cpu);
int interrupt_vector_at(u64 address);
void interrupt_enter(struct cpu *cpu, int vector, u64 handler, u64 rsp);
void interrupt_return(struct cpu *cpu);
void interrupt_returned(struct cpu *cpu);

/* ticks.c: the guest's clocks. */
struct clock_rates {
	u32 denominator, numerator,
		crystal_hz; /* the TSC's ratio to the crystal, as in CPUID 0x15 */
	u32 mhz;
};

void ticks_init(void);
const struct clock_rates *ticks_rates(void);
int ticks_vector(struct cpu *cpu);
void ticks_hold(struct cpu *cpu);
void ticks_release(struct cpu *cpu);
void ticks_count_progress(struct cpu *cpu, u64 instructions);

/* in_order.c */
unsigned int in_order_most_cycles(const struct cpu *cpu, const struct block *block);
void in_order_run(struct cpu *cpu, const struct insn *insn, const struct insn *end);
void in_order_retire(struct cpu *cpu, u64 ip);
void in_order_stall(struct cpu *cpu, enum signal stall, enum signal slots, u64 cycles);
void in_order_mispredict(struct cpu *cpu);

/* pipeline.c: the out-of-order core. From here to the predictor, times are in ticks. */
void pipeline_init(struct cpu *cpu);
unsigned int pipeline_most_cycles(const struct cpu *cpu, const struct block *block);
void pipeline_run(struct cpu *cpu, const struct insn *insn, const struct insn *end);
bool pipeline_would_split_pair(const struct cpu *cpu, const struct insn *next);
u64 pipeline_book(struct cpu *cpu, enum ports ports, u64 occupancy);
void pipeline_bubble(struct cpu *cpu, enum cause cause, u64 ip);
void pipeline_clear(struct cpu *cpu, enum signal signal, enum cause cause, unsigned int cycles);
void pipeline_jump(struct cpu *cpu, u64 end, bool target_known);
void pipeline_mispredict(struct cpu *cpu);
void pipeline_stall(struct cpu *cpu, enum signal stall, u64 cycles);
void pipeline_count(struct cpu *cpu);

/* front_end.c */
void front_end_init(struct cpu *cpu);
u64 front_end_decoder_bytes(const struct cpu *cpu);
void front_end_fetch(struct cpu *cpu, u64 address);
void front_end_jump(struct cpu *cpu, u64 end, bool target_known);
void front_end_sequence(struct cpu *cpu, unsigned int uops);
void front_end_restart(struct cpu *cpu, u64 time);
bool front_end_evict(struct cpu *cpu, u64 address);

/* uops.c */
void uops_note(struct cpu *cpu, const struct insn *insn, u64 issued, u64 start);
void uops_note_store(struct cpu *cpu, u64 issued, u64 addressed, u64 data);

/* timeline.c */
void timeline_init(struct cpu *cpu);
void timeline_keep(struct cpu *cpu, bool kept);
void timeline_span(struct cpu *cpu, enum span span, u64 from, u64 until);
void timeline_execute(struct cpu *cpu, u64 time);
void timeline_load(struct cpu *cpu, u64 loaded);
void timeline_stall(struct cpu *cpu, u64 loaded, u64 cycles);
void timeline_count(struct cpu *cpu);

/* load_store.c */
void load_store_init(struct cpu *cpu);
u64 load_store_load(struct cpu *cpu, const struct insn *insn, u64 addressed);
u64 load_store_prefetch(struct cpu *cpu, const struct insn *insn, u64 addressed);
void load_store_allocate(struct cpu *cpu, const struct insn *insn);
u64 load_store_address(struct cpu *cpu, const struct insn *insn, u64 addressed);
void load_store_commit(struct cpu *cpu, const struct insn *insn, u64 addressed, u64 data);

/* tlb.c */
void tlb_init(struct cpu *cpu);
void tlb_switch_space(struct cpu *cpu, u64 page_tables);
struct translation tlb_translate(struct cpu *cpu, const struct cache *first, u64 address, u64 now);

/* memory.c: the caches. */
void memory_init(struct cpu *cpu);
void memory_switch_space(struct cpu *cpu);
enum level memory_find(struct cpu *cpu, u64 tag);
enum level memory_find_beyond_l1(struct cpu *cpu, u64 tag);
void memory_fill(struct cpu *cpu, u64 address, size_t size);
void memory_stream(struct cpu *cpu, const struct insn *insn, u64 address);
bool memory_evict(struct cpu *cpu, u64 tag);
void memory_flush_line(u64 tag);
struct arrival memory_read(struct cpu *cpu, u64 tag, u64 now, u64 ip);
struct arrival memory_own(struct cpu *cpu, u64 tag, u64 now);
void memory_prefetch_l1(struct cpu *cpu, u64 tag, u64 now);
void memory_prefetch_l2(struct cpu *cpu, u64 tag, u64 now);
unsigned int jittered(struct cpu *cpu, unsigned int cycles);

/* prefetch.c */
void prefetch_stream(struct cpu *cpu, u64 line, u64 now);
void prefetch_stride(struct cpu *cpu, u64 ip, u64 line, u64 now);

/* coherence.c */
bool coherence_read(struct cpu *cpu, u64 tag);
enum level coherence_write(struct cpu *cpu, u64 tag);
u64 coherence_queue(const struct cpu *cpu);
s64 coherence_take_turns(struct cpu *cpu);

/* predictor.c */
struct predictor *predictor_new(const struct timing *timing);
bool predictor_misses(struct cpu *cpu, enum branch kind, u64 next, u64 to);
bool predictor_knows(struct cpu *cpu);

/* counters.c, controls.c and extras.c */
void counters_count(struct cpu *cpu, u64 which);
void counters_limit_room(struct cpu *cpu);
u64 counters_running(const struct cpu *cpu);
u64 counters_counting(const struct cpu *cpu);
bool counters_model(struct cpu *cpu, u64 select);
void counter_program(struct cpu *cpu, unsigned int index);
unsigned int counter_take_logged(struct cpu *cpu, unsigned int index);
const char *counter_name(unsigned int index);
void controls_define(struct cpu *cpu);
void controls_reset(struct cpu *cpu);
void controls_update_enabled(struct cpu *cpu);
u64 controls_firmware_counters(void);
bool controls_need_model(const struct cpu *cpu);
void extras_define(struct cpu *cpu);
signal_set metrics_signals(const struct cpu *cpu);
void metrics_count(struct cpu *cpu);
u64 metrics_read(const struct cpu *cpu);

/* pmi.c */
void pmi_raise(struct cpu *cpu, u64 cycles_ago);
void pmi_limit_room(struct cpu *cpu);
bool pmi_deliver_if_due(struct cpu *cpu);
void pmi_send_foreign_nmi(struct cpu *cpu);
bool pmi_is_masked(struct cpu *cpu);

/* smi.c */
void smi_take(struct cpu *cpu);
void smi_take_if_due(struct cpu *cpu);

/* errata.c */
void errata_check_start(struct cpu *cpu);

/* handler.c: checks on the guest's NMI handler. */
void handler_enter(struct cpu *cpu, const struct frame *frame);
void handler_leave(struct cpu *cpu);
void handler_acknowledges(struct cpu *cpu, u64 bits);
void handler_check_progress(struct cpu *cpu);
void handler_check_stopped(struct cpu *cpu, const char *msr);

/* pebs.c, arch_pebs.c, pebs_record.c and paging.c */
#define PEBS_MAX_WORDS (8 + 8 + 20 + 34 + 6 + 3 * MAX_LBR_DEPTH + 2 + MAX_GENERAL + MAX_FIXED + 3)
struct msr;
void pebs_define(struct cpu *cpu);
void pebs_check_start(struct cpu *cpu);
bool pebs_is_precise(const struct cpu *cpu, unsigned int index);
bool pebs_records_registers(const struct cpu *cpu, unsigned int index);
void pebs_trigger(struct cpu *cpu, unsigned int index);
u64 pebs_write_records(struct cpu *cpu);
void pebs_reach_threshold(struct cpu *cpu, u64 status_bit, u64 index);
u64 pebs_groups(const struct cpu *cpu, u64 counters);
size_t pebs_build_record(struct cpu *cpu, u64 counters, u64 groups, u64 *record);
void arch_pebs_define(struct cpu *cpu);
void arch_pebs_write_control(struct cpu *cpu, const struct msr *msr, u64 value);
size_t arch_pebs_write(struct cpu *cpu, u64 counters);
const char *paging_copy(struct cpu *cpu, u64 address, void *buffer, size_t size, bool write);
bool paging_is_huge(struct cpu *cpu, u64 table, u64 address);

/* lbr.c and lbr_msrs.c */
void lbr_define(struct cpu *cpu);
void lbr_configure(struct cpu *cpu);
bool lbr_is_enabled(const struct cpu *cpu);
void lbr_record(struct cpu *cpu, enum branch kind, u64 from, u64 to, bool mispredicted);
struct lbr_entry *lbr_entry(struct cpu *cpu, unsigned int age);
void lbr_clear(struct cpu *cpu);
void lbr_freeze(struct cpu *cpu);
void lbr_debug_exception(struct cpu *cpu);

/* kvm.c */
void kvm_reprogram(struct cpu *cpu);
void kvm_set_host_state(enum host_state state);
enum host_state kvm_host_state(void);

/* cpuid.c */
void cpuid_define(struct cpu *cpu);
void cpuid_answer(struct cpu *cpu, u32 leaf, u32 subleaf, u32 out[static 4]);

/* tally.c */
bool tally_owns_leaf(u32 leaf);
void tally_answer(struct cpu *cpu, u32 leaf, u32 subleaf, u32 out[static 4]);
void tally_count(struct cpu *cpu);
bool tally_is_open(void);
/* Returns the cycles of @times @cost. */
u64 tally_charge(struct cpu *cpu, enum cost cost, unsigned int times);

/* truth.c */
void truth_init(void);
void truth_blame(struct cpu *cpu, enum cause cause, u64 ip, u64 cycles);
void truth_write(const char *last_line);

/* report.c */
bool runs_in_module(struct cpu *cpu);
void G_GNUC_PRINTF(3, 4) mistake(struct cpu *cpu, const char *name, const char *format, ...);
char *G_GNUC_PRINTF(3, 4)
	mistake_describe(struct cpu *cpu, const char *name, const char *format, ...);
void mistake_report(char *message);
void report_unmodelled(u32 select);
void G_GNUC_PRINTF(2, 3) trace(struct cpu *cpu, const char *format, ...);
