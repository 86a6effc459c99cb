#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lab-all: --cpu icelake
# lab: --cpu core2
# lab-all: --cpu skylake
# lab-all: --cpu tremont
# lab-all: --cpu sapphirerapids
# lab-all: --cpu alderlake --smp 2
# lab-all: --cpu arrowlake --smp 2
# Each core's cycle model, live, on a program that does little but wait for memory.
# It is rerun for each set: on a fast host it ends before ten sets have had their turns.
. "$(dirname "$0")/../tap.sh"
. "$ROOT/tests/model.sh"

# On a hybrid, CPU 0 is a P-core, and the program's counts are under that type.
check "the model finds the stalls" holds '(.by_cpu_type[1] // .total) |
	(.stalled // .backend_bound) > 0.9 and (.retiring | . > 0 and . < 0.1) and .cpi > 10' \
	taskset 1 pmuscope stat --model auto --rerun --all-user --format json -- \
	"$ROOT/build/tests/workloads/known_misses"
finish
