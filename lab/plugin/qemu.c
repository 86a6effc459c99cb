// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include "qemu.h"

#define EXPORT __attribute__((visibility("default")))

/* The plugin API, for which Debian ships no header. */
struct qemu_info {
	const char *target;
	int oldest_api, api;
	bool system;
	struct {
		int cpus, max_cpus;
	};
};

enum {
	CB_RW_REGS = 2,
	CB_NO_REGS = 0,
	MEM_RW = 3
};

void qemu_plugin_register_vcpu_tb_trans_cb(u64 id, void (*fn)(u64, struct qemu_tb *));
void qemu_plugin_register_atexit_cb(u64 id, void (*fn)(u64, void *), void *data);
void qemu_plugin_reset(u64 id, void (*fn)(u64));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_tb *, qemu_exec_fn *, int flags, void *);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *, qemu_exec_fn *, int flags, void *);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *, qemu_access_fn *, int flags, int rw,
				      void *);
size_t qemu_plugin_tb_n_insns(const struct qemu_tb *tb);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_tb *tb, size_t i);
const void *qemu_plugin_insn_data(const struct qemu_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_insn *insn);
u64 qemu_plugin_insn_vaddr(const struct qemu_insn *insn);

/* Outside that API, but exported by the binary and free of structure layouts. */
void *qemu_get_cpu(int index);
void qemu_register_reset(void (*fn)(void *), void *data);
int x86_cpu_gdb_read_register(void *cpu, GByteArray *buffer, int n);
int x86_cpu_gdb_write_register(void *cpu, void *buffer, int n);
void cpu_x86_cpuid(void *env, u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
u64 cpu_get_tsc(void *env);
int cpu_memory_rw_debug(void *cpu, u64 address, void *buffer, size_t size, bool write);
void cpu_physical_memory_rw(u64 address, void *buffer, u64 size, bool write);
int cpu_breakpoint_insert(void *cpu, u64 address, int flags, void **breakpoint);
int cpu_breakpoint_remove(void *cpu, u64 address, int flags);
bool cpu_restore_state(void *cpu, uintptr_t host_pc);
_Noreturn void cpu_loop_exit(void *cpu);
_Noreturn void raise_exception_err(void *env, int vector, int error_code);

enum gdb_register {
	GDB_RAX = 0,
	GDB_RIP = 16,
	GDB_RFLAGS = 17,
	GDB_CR3 = 29,
	GDB_CR4 = 30,
	GDB_XMM0 = 49
};

#define APIC_BASE 0xfee00000
#define MSI_NMI	  0x400
#define VECTOR_GP 13

EXPORT int qemu_plugin_version = 1;
static u64 plugin_id;

static void on_translate(u64 id, struct qemu_tb *tb)
{
	lab_translate(tb);
}

static void on_quit(u64 id, void *data)
{
	lab_exit();
}

static void on_machine_reset(void *data)
{
	lab_reset();
}

static void register_callbacks(void)
{
	qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, on_translate);
	qemu_plugin_register_atexit_cb(plugin_id, on_quit, NULL);
}

static void on_plugin_reset(u64 id)
{
	register_callbacks();
	lab_retranslating();
}

void qemu_retranslate(void)
{
	qemu_plugin_reset(plugin_id, on_plugin_reset);
}

EXPORT int qemu_plugin_install(u64 id, const struct qemu_info *info, int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	if (!lab_start(argc, argv, info->max_cpus, &error)) {
		fprintf(stderr, "pmuscope lab: %s\n", error->message);
		return -1;
	}
	plugin_id = id;
	register_callbacks();
	qemu_register_reset(on_machine_reset, NULL);
	return 0;
}

size_t qemu_tb_length(const struct qemu_tb *tb)
{
	return qemu_plugin_tb_n_insns(tb);
}

struct qemu_insn *qemu_tb_insn(const struct qemu_tb *tb, size_t i)
{
	return qemu_plugin_tb_get_insn(tb, i);
}

u64 qemu_insn_address(const struct qemu_insn *insn)
{
	return qemu_plugin_insn_vaddr(insn);
}

size_t qemu_insn_bytes(const struct qemu_insn *insn, u8 bytes[static 16])
{
	size_t size = MIN(qemu_plugin_insn_size(insn), 16);

	memcpy(bytes, qemu_plugin_insn_data(insn), size);
	return size;
}

void qemu_on_block(struct qemu_tb *tb, qemu_exec_fn *fn, void *data)
{
	qemu_plugin_register_vcpu_tb_exec_cb(tb, fn, CB_RW_REGS, data);
}

void qemu_on_insn(struct qemu_insn *insn, qemu_exec_fn *fn, void *data)
{
	qemu_plugin_register_vcpu_insn_exec_cb(insn, fn, CB_RW_REGS, data);
}

void qemu_on_access(struct qemu_insn *insn, qemu_access_fn *fn, void *data)
{
	qemu_plugin_register_vcpu_mem_cb(insn, fn, CB_NO_REGS, MEM_RW, data);
}

static void read_register(struct vcpu *vcpu, int n, void *value, size_t size)
{
	g_byte_array_set_size(vcpu->scratch, 0);
	x86_cpu_gdb_read_register(vcpu->state, vcpu->scratch, n);
	memcpy(value, vcpu->scratch->data, MIN(vcpu->scratch->len, size));
}

/* Finds where QEMU keeps a register, by writing a mark to it. */
static u64 *locate_register(struct vcpu *vcpu, int n)
{
	u64 mark = 0x706d7573, saved = 0, *cell = vcpu->state;

	read_register(vcpu, n, &saved, sizeof(saved));
	x86_cpu_gdb_write_register(vcpu->state, &mark, n);
	while (*cell != mark)
		cell++;
	*cell = saved;
	return cell;
}

void qemu_attach(struct vcpu *vcpu, unsigned int index)
{
	vcpu->index = index;
	vcpu->state = qemu_get_cpu(index);
	vcpu->scratch = g_byte_array_new();
	vcpu->gpr = locate_register(vcpu, GDB_RAX);
	vcpu->rip = locate_register(vcpu, GDB_RIP);
}

/* QEMU's x86 state opens with the general registers. */
static void *x86_state(struct vcpu *vcpu)
{
	return vcpu->gpr;
}

u64 qemu_register(struct vcpu *vcpu, enum system_register which)
{
	static const int numbers[] = { [RFLAGS] = GDB_RFLAGS, [CR3] = GDB_CR3, [CR4] = GDB_CR4 };
	u64 value = 0;

	read_register(vcpu, numbers[which], &value, sizeof(value));
	return value;
}

void qemu_xmm(struct vcpu *vcpu, unsigned int n, u64 value[static 2])
{
	read_register(vcpu, GDB_XMM0 + n, value, 2 * sizeof(u64));
}

u64 qemu_tsc(struct vcpu *vcpu)
{
	return cpu_get_tsc(x86_state(vcpu));
}

void qemu_cpuid(struct vcpu *vcpu, u32 leaf, u32 subleaf, u32 out[static 4])
{
	cpu_x86_cpuid(x86_state(vcpu), leaf, subleaf, &out[0], &out[1], &out[2], &out[3]);
}

bool qemu_read_virtual(struct vcpu *vcpu, u64 address, void *buffer, size_t size)
{
	return !cpu_memory_rw_debug(vcpu->state, address, buffer, size, false);
}

void qemu_read_physical(u64 address, void *buffer, size_t size)
{
	cpu_physical_memory_rw(address, buffer, size, false);
}

void qemu_write_physical(u64 address, const void *buffer, size_t size)
{
	cpu_physical_memory_rw(address, (void *)buffer, size, true);
}

u32 qemu_apic_read(unsigned int offset)
{
	u32 value;

	qemu_read_physical(APIC_BASE + offset, &value, sizeof(value));
	return value;
}

void qemu_apic_write(unsigned int offset, u32 value)
{
	qemu_write_physical(APIC_BASE + offset, &value, sizeof(value));
}

void qemu_send_nmi(struct vcpu *vcpu)
{
	u32 message = MSI_NMI;

	qemu_write_physical(APIC_BASE + (vcpu->index << 12), &message, sizeof(message));
}

/*
 * QEMU single-steps through any page that holds a breakpoint, except at the breakpoint itself.
 * One without flags never fires.
 */
void qemu_start_stepping(struct vcpu *vcpu, u64 address)
{
	qemu_stop_stepping(vcpu);
	vcpu->stepped_page = address ^ PAGE_SIZE / 2;
	cpu_breakpoint_insert(vcpu->state, vcpu->stepped_page, 0, NULL);
}

void qemu_stop_stepping(struct vcpu *vcpu)
{
	if (vcpu->stepped_page)
		cpu_breakpoint_remove(vcpu->state, vcpu->stepped_page, 0);
	vcpu->stepped_page = 0;
}

void qemu_take_over(struct vcpu *vcpu, void *host_pc)
{
	cpu_restore_state(vcpu->state, (uintptr_t)host_pc);
}

void qemu_resume_at(struct vcpu *vcpu, u64 address)
{
	*vcpu->rip = address;
	cpu_loop_exit(vcpu->state);
}

void qemu_raise_gp(struct vcpu *vcpu)
{
	raise_exception_err(x86_state(vcpu), VECTOR_GP, 0);
}
