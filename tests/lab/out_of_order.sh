#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The out-of-order core, on loops whose cost on Ice Lake is known.
# shellcheck disable=SC2016 # awk and the guest's shell expand these
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

PAIRS=$ROOT/build/tests/workloads/pairs

# A loop, its cause, the event that marks it, and how many of those it has by its source.
planted="random-branch mispredict branch-misses 131072
list-in-l2 l2 r02d1 200000
list-in-l3 l3 r04d1 32768
dependent-misses dram r20d1 20000
scratch-buffer l3 cache-references 262144
sparse-pages tlb r11d0 50000
false-sharing sharing - -
atomic lock r21d0 150000
split-loads split r41d0 200000
forwarding store_forward r0203 200000
modulus divide r1000914 1500000
denormals assist r02c1 12500
store-to-code clear r10401c3 10000
code-in-l2 frontend r0283 262144
fp-chain chain - -
popcount throughput - -"

cd "$SCRATCH" || exit
pmuscope lab --set core=out-of-order --smp 2 --timeout 550 --truth truth -- sh -c '
	echo "$2" | while read -r name _ event _; do
		[ "$event" = - ] && event=instructions
		[ "$name" = false-sharing ] && cpus=0,1 || cpus=0
		taskset -c $cpus pmuscope stat --format csv -o "$name.csv" --delay -1 --all-user -e "cycles,$event" \
			-e topdown.slots,uops_retired.slots,idq_uops_not_delivered.core \
			-e topdown.backend_bound_slots -- "$0" run "$name" slow
		"$1" tally true
	done
	for small in "" yes; do
		pmuscope stat --all-user -e cycles -- "${0%/*}/idle_prefetches" $small
		"$1" tally true
	done
	"$0" time cycles 1 fp-chain hash-chain list-in-l2 modulus reciprocal >times
	for precision in "" pp; do
		perf record -qN -B -o "modulus$precision.data" -e "cycles:u$precision" -c 20011 -- \
			"$0" run modulus slow
	done
	pmuscope stat -e r0107 -- true 2>refusal
	perf stat -o /dev/null -e r0107 true' \
	"$PAIRS" "$ROOT/build/tests/workloads/labctl" "$planted" >output 2>&1
check "the run succeeds" same 0 $?

# count LOOP EVENT
count() {
	awk -F, -v event="$2:u" '$5 == "count" && $6 == event { print $7 }' "$1.csv"
}

# share LOOP EVENT: in percent of the slots.
share() {
	echo $((100 * $(count "$1" "$2") / $(count "$1" topdown.slots)))
}

# truth WINDOW [CAUSE]: its cycles.
truth() {
	awk -v window="$1" -v cause="${2:-}" '/^# end of window/ { windows++ }
		!/^#/ && windows == window && (!cause || $2 == cause) { cycles += $3 }
		END { print cycles + 0 }' truth
}

# cycles_a_trip PAIR COLUMN
cycles_a_trip() {
	awk -v name="$1" -v column="$2" '$1 == name { print $column }' times
}

# samples_after_divide CAPTURE: in percent of those in the loop.
samples_after_divide() {
	local after
	after=$(objdump -d --no-show-raw-insn --disassemble=variable_modulus "$PAIRS" |
		awk 'divides { print $1; exit } $2 == "div" { divides = 1 }')
	perf script -i "$1" -F ip,sym | awk -v after="${after: -4:3}$" '$2 == "variable_modulus" {
		all++; there += $1 ~ after } END { print 100 * there / all }'
}

window=0
while read -r name cause event events; do
	cycles=$(count "$name" cycles)
	check "$name: the truth has every cycle that was counted" same "$cycles" "$(truth $window)"
	check "$name: most of them are $cause" between $((cycles / 2)) "$cycles" "$(truth $window "$cause")"
	[ "$event" = - ] || check "$name: $event counts them" \
		between $((events * 97 / 100)) $((events * 103 / 100)) "$(count "$name" "$event")"
	window=$((window + 1))
done <<<"$planted"

# Of 1.2 million cycles. Only the first touch of each line, from DRAM, can use up the fill buffers.
check "prefetches from L2 that find a buffer free cost no more than those from L1" \
	between -12000 12000 $(($(truth $window) - $(truth $window dram) - $(truth $((window + 1)))))
check "so the truth blames nothing on L2" between 0 12000 "$(truth $window l2)"

# What these loops take on an Ice Lake server.
check "ADDSD takes 4 cycles" between 3.95 4.05 "$(cycles_a_trip fp-chain 2)"
check "and four chains of it overlap" between 0.95 1.05 "$(cycles_a_trip fp-chain 3)"
check "XOR and IMUL take 1 and 3" between 3.95 4.05 "$(cycles_a_trip hash-chain 2)"
check "a load takes 14 from L2" between 13.8 14.2 "$(cycles_a_trip list-in-l2 2)"
check "and 5 from L1" between 4.9 5.1 "$(cycles_a_trip list-in-l2 3)"
check "a 64-bit DIV starts every 10" between 9.9 10.1 "$(cycles_a_trip modulus 2)"
check "and a DIVSD every 4" between 3.95 4.05 "$(cycles_a_trip reciprocal 2)"

check "top-down: a divide loop is bound by the back end" \
	between 70 100 "$(share modulus topdown.backend_bound_slots)"
check "and so is one that waits for DRAM" \
	between 95 100 "$(share dependent-misses topdown.backend_bound_slots)"
check "large code, by the front end" between 60 100 "$(share code-in-l2 idq_uops_not_delivered.core)"
# Its 21 micro-ops take 5.5 cycles on silicon.
check "plain work retires" between 72 80 "$(share popcount uops_retired.slots)"
check "a random branch leaves most slots to bad speculation" between 0 55 \
	$(($(share random-branch uops_retired.slots) + $(share random-branch idq_uops_not_delivered.core) +
		$(share random-branch topdown.backend_bound_slots)))

check "perf's interrupts on cycles land just after the divide" \
	between 65 100 "$(samples_after_divide modulus.data)"
check "and so do its PEBS records" between 65 100 "$(samples_after_divide moduluspp.data)"

check "stat refuses an event that is not modelled" grep -q "does not model 'r0107'" refusal
check "and the lab speaks up when perf counts it" grep -q "does not model event r107" output
finish
