#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What findings touch, and shared lines. The names and offsets come from workloads/touches.c.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
cd "$SCRATCH" || exit
cp "$ROOT"/build/tests/workloads/{touches,known_loop} .

# The third CPU is for the recorder: while it displaces one of two threads, they share nothing.
# shellcheck disable=SC2016
check "it records" pmuscope lab --smp 3 -- sh -ec '
	for backend in module perf; do
		pmuscope record --backend $backend --mem --allocations -c 503 -o $backend.data \
			./touches kinds mapped
	done
	for way in false true writer; do
		pmuscope record --explain -c 101 -o $way.data ./touches $way
	done
	pmuscope record --mem --allocations -o static.data ./known_loop 2>static
	pmuscope record --allocations -o none.data true 2>refusal || true
	echo 2 >/proc/sys/kernel/randomize_va_space
	taskset 1 pmuscope record --mem -c 503 -o random.data ./touches kinds mapped'

site() {
	echo "kinds (touches.c:$(grep -n "/\* $1 \*/" "$ROOT/tests/workloads/touches.c" | cut -d: -f1))"
}

# touched FUNCTION: all that its largest finding touches.
touched() {
	jq -r --arg name "$1" 'first(.findings[] | select(.symbol == $name)) |
		[.data[] | "\(.kind) \(.name)"] | join(", ")' report.json
}

for backend in module perf; do
	pmuscope report --top 1 --format json -o report.json $backend.data
	check "$backend: a global" same "global table" "$(touched in_global)"
	check "$backend: the stack" same "stack [stack]" "$(touched in_stack)"
	check "$backend: a thread's stack" same "stack [stack]" "$(touched in_thread_stack)"
	check "$backend: a file" same "file $(pwd -P)/mapped" "$(touched in_file)"
	check "$backend: a heap object, by the caller of the wrapper" \
		same "heap $(site first)" "$(touched in_first)"
	check "$backend: and the next at the same address" \
		same "heap $(site second)" "$(touched in_second)"
	# perf names data only as far as the program's file is mapped, which is 3% of the table.
	check "$backend: perf mem report opens it, and finds the chase in L2" \
		exits_with 0 ' 1[0-3][0-9] +\[\.\] in_global +L2' \
		perf mem report -i $backend.data --stdio --sort symbol,mem
done

pmuscope report --group-by data --format json -o report.json random.data
check "under ASLR, the stack is still found" same "stack [stack]" "$(touched in_stack)"
check "and the global" same "global table" "$(touched in_global)"
check "an object that was not tracked is just the heap" same "heap [heap]" "$(touched in_second)"
# In samples: the return from a chase can take a thousand cycles, and is sampled once in twenty runs.
check "by data, two of the equal chases are on stacks" between 1.7 2.3 \
	"$(jq '.groups | map({(.name): .samples}) | add | .["[stack]"] / .table' report.json)"
check "and the global has an eighth of the hits in L2" between 0.09 0.15 \
	"$(jq '.groups | (.[] | select(.name == "table").causes.l2) / (map(.causes.l2) | add)' report.json)"
check "--allocations needs addresses" grep 'needs samples with data addresses' refusal
check "and says when it saw none" grep 'no allocation was seen' static

# line FILE: the verdict, how many threads there are, and the bytes that they keep writing to.
line() {
	pmuscope report --top 1 --format json "$1" |
		jq -r 'first(.findings[] | select(.cause == "sharing")).lines[0] |
			(.accesses | map(select(.samples > 2))) as $busy |
			[.sharing, ($busy | map(.tid) | unique | length),
			 ($busy | map(select(.writes) | "\(.name)+\(.name_offset)") | unique[])] |
			join(" ")'
}

check "two counters in a line are false sharing" \
	same "false 2 counters+0 counters+16" "$(line false.data)"
check "one counter is true sharing" same "true 2 counters+0" "$(line true.data)"
check "a thread that only writes is seen too" \
	same "false 2 counters+0 counters+16" "$(line writer.data)"
finish
