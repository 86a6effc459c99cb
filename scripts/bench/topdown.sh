#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: topdown.sh [planted] [beside_perf]
# Top-down on the lab's Ice Lake, by Intel's formulas: whether each planted loop lands in
# the node of its cause, and how far levels 1 to 3 are from those of `perf stat -M`.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
pairs=$root/build/tests/workloads/pairs
COMPARED=(modulus:1200 random-branch:200 list-in-l2:600)

# perf 6.1 is no yardstick for these. It adds Intel's ":u0x80" to an event's umask, which that should replace.
# And the events of L2_Bound do not fit together, so it scales them by the host's clock.
NOT_COMPARED='ports_utilization|l2_bound'

# The nodes that Intel's descriptions give each cause. A store's miss is Store_Bound whatever its level.
NODES='{ mispredict: "branch_mispredicts", l2: "l2_bound|store_bound", l3: "l3_bound", dram: "dram_bound",
	stores: "store_bound", tlb: "l1_bound", lock: "l1_bound", store_forward: "l1_bound", split: "l1_bound|store_bound",
	sharing: "l3_bound|store_bound", divide: "divider", chain: "ports_utilization|l1_bound",
	assist: "microcode_sequencer|machine_clears", clear: "machine_clears",
	frontend: "fetch_latency|fetch_bandwidth", throughput: "retiring|fetch_bandwidth" }'

tree() {
	pmuscope stat --all-user --format json "$@" 2>/dev/null </dev/null
}

planted() {
	"$pairs" | while read -r name cause _; do
		# By the lab's truth its walks overlap, and it waits three times as long for L2.
		[ "$name" != scattered-counters ] || cause=l2
		[[ $name != @(scattered-stores|scratch-buffer) ]] || cause=stores
		tree --td-level 4 -D -1 -- "$pairs" run "$name" slow 200 | jq -r --arg name "$name" --arg cause "$cause" "
			def right: test(\"^tma_(\" + ${NODES}[\$cause] + \")\$\");"'
			.total.topdown | INDEX(.nodes[]; .name) as $nodes |
			[$name, $cause, .bottleneck // "-",
			 if any(.bottleneck | recurse($nodes[.].parent; .); . and right) then "bottleneck"
			 elif any(.nodes[]; .over and (.name | right)) then "flagged" else "MISSED" end] | join(" ")'
	done | awk '{ printf "%-18s %-14s %-26s %s\n", $1, $2, $3, $4; count[$4]++ }
		END {
			printf "Of %d loops, the right node is the bottleneck or holds it in %d, and is over its threshold in %d more.\n",
				NR, count["bottleneck"], count["flagged"]
			exit count["MISSED"] > 0 || !NR
		}'
}

# perf gets one node a run. Given many, it scales them by the host's clock, which the lab's cycles do not
# follow. Without its environment the program cannot pause our counters, so both tools see all of it.
beside_perf() {
	local loop command node ours
	echo 2 >/proc/sys/kernel/kptr_restrict # perf then starts sooner
	for loop in "${COMPARED[@]}"; do
		command=(env -i "$pairs" run "${loop%:*}" slow "${loop#*:}")
		tree --td-level 3 --rerun -- "${command[@]}" | jq -r '.total.topdown.nodes[] | select(.value) | "\(.name) \(100 * .value)"' |
			grep -Ev "^tma_($NOT_COMPARED) " |
			while read -r node ours; do
				{ perf stat --all-user -M "$node" -- "${command[@]}" 2>&1 </dev/null || true; } |
					sed -nE "s/.*# +(-?[0-9.]+) % +$node\b.*/${loop%:*} $node $ours \1/p"
			done
	done | awk '($3 - $4) ^ 2 > 2 ^ 2 { far++; printf "%-14s %-26s %5.1f%%, and %5.1f%% by perf\n", $1, $2, $3, $4 }
		END { printf "%d of %d nodes are within 2 points of perf\047s.\n", NR - far, NR; exit far > 0 || !NR }'
}

[ $# -gt 0 ] || set -- planted beside_perf
if [ -n "${PMUSCOPE_PERFMON:-}" ] && grep -q 'pmuscope lab' /proc/cpuinfo; then
	missed=0
	for part; do
		"$part" || missed=1
	done
	exit $missed
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
if ! tar -xf "${SHARED:-$root/../shared}/data/perfmon.tar.xz" 2>/dev/null; then
	echo "Skipped: there is no perfmon.tar.xz."
	exit 0
fi
PMUSCOPE_PERFMON=$scratch/perfmon "$root/build/bin/pmuscope" lab --smp 2 --timeout 1800 -- \
	"$root/scripts/bench/topdown.sh" "$@"
