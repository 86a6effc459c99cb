#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The findings of `report`, for loops whose samples are put where silicon puts them.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
. "$ROOT/tests/stacks.sh"
cd "$SCRATCH" || exit
cc -pie "$PROGRAMS/waits.S" -o prog

at() {
	symbol prog "$1"
}

# samples LABEL COUNT [EVENT PERIOD]
samples() {
	yes "prog 7/7 3.0: ${4:-1000} ${3:-cycles}: $(printf %x $((LOAD_BASE + $(at "$1"))))" | head -n "$2"
}

# timed FUNCTION CYCLES
timed() {
	mapping "$SCRATCH/prog"
	trips "$(loop prog "$1")" 100 "$2"
}

# query FILE FILTER
query() {
	pmuscope report --format json "$1" | jq -r "def percent: . * 100 | round; [$2] | join(\" \")"
}
first='.findings[0] | .cause, .instruction, (.share | percent)'
# For an instruction whose own turn to retire is a part of its wait.
most='.findings[0] | .cause, .instruction, .share > 0.9'

{ timed divides 20 && samples after_div 900 && samples the_div 100; } >divide
check "a sample after a divide is the divide's" same "divide $(at the_div) 90" "$(query divide "$first")"
check "which costs its share of each trip" same 18 "$(query divide '.findings[0].cycles_per_run | round')"
check "findings and the unexplained add up" same 100 \
	"$(query divide '[.findings[].share, .unexplained] | add | percent')"
check "the saving is a range round most of the share" same true \
	"$(query divide '.findings[0] | .saving[0] > 0.3 and .saving[0] < .share and .share <= .saving[1]')"
check "the text opens with it" exits_with 0 "^ +90.0% +divide +[0-9]+-[0-9]+% +divides +prog $(at the_div)" \
	bash -c 'pmuscope report divide | head -n 3'
check "CSV has a row for it" exits_with 0 "^$SCRATCH/prog,$(at the_div),.*,0.900000,.*,finding,.*,divide,0\." \
	pmuscope report --format csv divide
check "annotate marks it" exits_with 0 '90.0% .* div %rcx +<- divide' pmuscope annotate divide divides

# Text needs one branch entry to be taken for a capture.
sed '2s|/[0-9]* |/0 |g; 2s|/20$|/0|; 3,101d' divide >plain
check "so it is without timed branch stacks" same "divide $(at the_div) 90" "$(query plain "$first")"
timed divides 20 >stacks
check "and without samples of cycles" same "divide $(at the_div) blocks" \
	"$(query stacks '(.findings[0] | .cause, .instruction), .basis')"
timed overlaps 4 >overlapped
check "but a divide that other work hides is no finding" same "throughput 0" \
	"$(query overlapped '.findings[0].cause, ([.findings[] | select(.cause == "divide").share] | add // 0 | percent)')"
{ timed divides 20 && samples the_div 900 cycles:ppp; } >exact
check "precise samples may be on the divide itself" same "divide $(at the_div) 100" "$(query exact "$first")"
sed "s|$SCRATCH/prog|/gone/prog|" divide >gone
check "without the binary, the place is still told" same "100 $(at after_div) 90" \
	"$(query gone '(.unexplained | percent), (.unexplained_waits[0] | .instruction, (.share | percent))')"

{ timed recurs 8 && samples the_imul 500 && samples after_imul 300; } >chain
check "a chain through memory is one finding" same "chain $(at the_load) true" \
	"$(query chain '.findings[0] | .cause, .instruction, .share > 0.95')"
check "with its instructions, and its cycles a round" same "$(at the_load) $(at the_imul) $(at the_store) 8" \
	"$(query chain '.findings[0].chain | .instructions[].offset, .cycles')"

for register in rbx rdi r12; do samples "busy_$register" 300; done >leas
{ timed busy 3 && cat leas; } >quick
check "four instructions a cycle are throughput" same "throughput 100" \
	"$(query quick '.findings[] | .cause, (.share | percent)')"
{ timed busy 60 && cat leas; } >idle
check "the same samples at a twentieth of the speed are not" same 100 "$(query idle '.unexplained | percent')"
{ timed serialises 100 && samples after_cpuid 1000; } >cpuid
check "nor is a wait that nothing explains" same 100 "$(query cpuid '.unexplained | percent')"

{ timed widens 15 && samples after_wide_load 1000; } >wide
check "a load wider than its store is blocked" same "store_forward $(at the_wide_load)" \
	"$(query wide '.findings[0] | .cause, .instruction')"
{ timed unpacks 276 && samples the_high_half 130 && samples the_lookup 130 && samples after_lookup 2500 &&
	samples the_low_half 200 ld_blocks.store_forward:pp 100 &&
	samples the_lookup 100 mem_load_retired.l3_miss:pp 100; } >halves
check "blocked loads in a row share their samples, and a miss beside them gets none" \
	same "$(at the_low_half) $(at the_high_half)" \
	"$(query halves '[.findings[] | select(.cause == "store_forward" and .share > 0.03).instruction] | sort[]')"
{ timed locks 20 && samples after_lock 1000; } >lock
check "a lock prefix is a lock" same "lock $(at the_lock) 100" "$(query lock "$first")"
{ timed locks 250 && samples after_lock 1000 && samples the_lock 40 mem_inst_retired.lock_loads:pp 100 &&
	samples the_lock 10 mem_load_l3_hit_retired.xsnp_hitm:pp 100; } >contended
check "what it takes beyond 25 cycles is for the other core's line" same "sharing $(at the_lock) true" \
	"$(query contended '.findings[0] | .cause, .instruction, .share > 0.8')"
{ cat quick && samples after_div 300; } >cold
check "a divide is found in code that no stack saw" same "divide $(at the_div) 25" \
	"$(query cold '.findings[1] | .cause, .instruction, (.share | percent)')"

# share_of FILE CAUSE LABEL: in thousandths.
share_of() {
	query "$1" "[.findings[] | select(.cause == \"$2\").waits[] | select(.instruction == \"$(at "$3")\").share] |
		add // 0 | . * 1000 | round"
}
# Each trip mispredicts, and recovers while it waits 200 cycles for DRAM. Then it waits 14 for L2.
{ timed guesses 215 && samples after_index 2000 && samples after_entry 140 &&
	samples the_index 100 mem_load_retired.l3_miss:pp 100 &&
	samples the_guess 100 br_misp_retired.all_branches:pp 100 &&
	samples the_entry 100 mem_load_retired.l2_hit:pp 100; } >hidden
check "a mispredict that a miss hides costs nothing" between 0 5 "$(share_of hidden mispredict the_guess)"
check "and the load after it keeps its wait" between 55 66 "$(share_of hidden l2 the_entry)"
{ timed divides_floats 174 && samples after_divss 1740 && samples the_divss 100 assists.fp:pp 100; } >denormal
check "a divide of 14 cycles leaves the other 160 to its assist" between 880 930 \
	"$(share_of denormal assist the_divss)"
{ timed ends_line 0 | sed '3,$d' && samples next_line 1000 &&
	samples next_line 1 frontend_retired.l1i_miss:pp 1000; } >line
check "one late line does not take the wait of the load before it" between 990 1000 \
	"$(share_of line memory the_last_load)"
# Stacks go to and fro between the chain and a random one of the jumps, in 3 cycles a round.
{
	mapping "$SCRATCH/prog"
	awk -v jumps=$((LOAD_BASE + $(at dispatches))) -v chain=$((LOAD_BASE + $(at the_entrance))) '
		function hex(n) { return sprintf("0x%x%08x", n / 2 ^ 32, n % 2 ^ 32) }
		BEGIN { for (stack = 0; stack < 2000; stack++) {
			printf "prog 7/7 2.0: 1 branches: 1"
			for (round = 0; round < 16; round++) {
				jump = hex(jumps + 8 * int(100 * rand()))
				printf " %s/%s/%s/-/-/1 %s/%s/P/-/-/2", jump, hex(chain), rand() < 0.01 ? "M" : "P",
					hex(chain + 4), jump
			}
			print ""
		} }'
	samples after_entrance 1000
} >entrances
check "a hundred ways in do not crowd out an instruction's own claim" same 0 \
	"$(query entrances '.unexplained | percent')"
# A load opens each trip# A load opens each trip of 4 cycles, and so takes one of them whatever it finds.
{ timed streams 4 && samples after_stream 250 && samples end_of_streams 750 &&
	samples the_stream 1250 mem_load_retired.fb_hit:pp 100 &&
	samples the_stream 100 mem_load_retired.l2_hit:pp 100; } >stream
check "events for which the trips leave no time cost nothing" \
	between 230 250 "$(share_of stream throughput the_stream)"
{ timed streams 100 && grep mem_load stream; } >unsampled
check "without samples of cycles, their shares still add up" same 100 \
	"$(query unsampled '[.findings[].share, .unexplained] | add | percent')"

# 1,000,000 cycles in trips of 250 are 4,000 trips. The fused pair's samples land on the loop's head.
{ timed searches 250 && samples searches 1000; } >load
check "a slow load without events is 'memory'" same "memory $(at the_cmp) 100" "$(query load "$first")"
# The oldest entry of each stack returns from an interrupt, and a sample of misses skidded into one.
{ sed -E '2,101s|0x[0-9a-f]+(/0x[0-9a-f]+/P/-/-/250)$|0x0\1|' load &&
	yes "prog 7/7 3.0: 1000 mem_load_retired.l3_miss:pp: 0" | head -n 20; } >hidden_ip
check "no wait goes to a kernel address that was hidden" same "memory $(at the_cmp) 100" \
	"$(query hidden_ip "$first")"
{ cat load && samples the_cmp 400 mem_load_retired.l3_miss:pp 10; } >dram
check "with them it has a level" same "dram $(at the_cmp) 100 100" \
	"$(query dram "($first), (.findings[0].events_per_run | percent)")"
check "and a block that always misses has no baseline spike" same "dram true" \
	"$(query dram '.blocks[0] | .spikes[].cause, .baseline < 20')"

{ timed unrolled 800 && samples after_late_div 20000 cycles 1; } >long
check "unrolled code is looked into" same "divide $(at the_late_div)" \
	"$(query long '.findings[0] | .cause, .instruction')"

for register in rax rbx rcx rdx rsi rdi; do samples "after_$register" 100; done >products
{ timed multiplies 6 && cat products; } >multiplier
check "a multiply in each cycle is the unit's limit, and no chain" same "throughput 100" \
	"$(query multiplier '.findings[] | .cause, (.share | percent)')"
{ timed stores 4 && for offset in 0 64 128 192; do
	samples "after_store_$offset" 250
	samples "after_store_$offset" 200 exe_activity.bound_on_stores:pp
done; } >dense
check "so is a store in each cycle, though it fills the store buffer" same "throughput 100" \
	"$(query dense '.findings[] | .cause, (.share | percent)')"

# lines LABEL EVENT...: 40,000 of each event, which is one in each trip of 25 cycles.
lines() {
	for event in "${@:2}"; do samples "$1" 400 "$event:pp" 100; done
}
far=longest_lat_cache.reference dram=longest_lat_cache.miss
{ timed scatters 25 && samples after_far_store 1000; } >scatter
# level_of_store EVENT...
level_of_store() {
	{ cat scatter && samples main 1 $dram:pp 1 && lines the_far_store "$@"; } >level
	query level "$most"
}
check "stores that hit L2" same "l2 $(at the_far_store) true" "$(level_of_store l2_rqsts.rfo_hit)"
check "stores that hit L3" same "l3 $(at the_far_store) true" "$(level_of_store l2_rqsts.rfo_miss $far)"
check "stores to DRAM" same "dram $(at the_far_store) true" "$(level_of_store l2_rqsts.rfo_miss $far $dram)"
check "also where L2's prefetcher was ahead of them" same "dram $(at the_far_store) true" \
	"$(level_of_store l2_rqsts.rfo_hit $far $dram)"
{ cat scatter && lines the_far_store l2_rqsts.rfo_miss; } >level
check "without L3's events, their level is not guessed" same "memory $(at the_far_store) true" \
	"$(query level "$most")"
{ cat scatter && lines the_far_store l2_rqsts.rfo_miss $far $dram && trips "$(loop prog spills)" 100 25 &&
	samples after_spill 1000 && samples after_spill 900 exe_activity.bound_on_stores:pp; } >spill
check "the report says what a store waits for" exits_with 0 'filled the store buffer' \
	pmuscope report --format json level
check "a store that finds the buffer full waits for the misses of others" same dram \
	"$(query spill ".findings[] | select(.instruction == \"$(at the_spill)\" and .share > 0.4).cause")"
{ timed prefetches 25 && samples after_prefetch 1000 && lines the_prefetch $far $dram; } >prefetch
check "a prefetch waits for the level that its lines come from" same "dram $(at the_prefetch) true" \
	"$(query prefetch "$most")"
# It retires a cycle after its address comes, and so should get 12.5 of the 50 samples.
{ timed hashes 4 && samples after_hash 21 && samples the_hint 11 && samples after_hint 18 &&
	samples the_hint 100 l2_rqsts.swpf_hit:pp 100; } >lucky
check "but not because chance gave it a few samples more" same 0 \
	"$(query lucky '[.findings[] | select(.cause == "l2").share] | add // 0 | percent')"

{ mapping "$SCRATCH/prog" && trips "$(at hops) $(at hops)" 100 25 && samples hops 1000 &&
	lines hops baclears.any; } >resteer
check "a jump that the target buffer does not know is the front end's" same "frontend $(at hops) true" \
	"$(query resteer "$most")"
# in_decodes COUNT [EVENT PERIOD]: so many samples at each instruction.
in_decodes() {
	for ((offset = 0; offset < 60 * 7; offset += 7)); do
		yes "prog 7/7 3.0: ${3:-1000} ${2:-cycles}: $(printf %x $((LOAD_BASE + $(at decodes) + offset)))" |
			head -n "$1"
	done
}
{ timed decodes 27 && in_decodes 27; } >cached
check "two instructions a cycle are throughput" same throughput "$(query cached '.findings[0].cause')"
{ cat cached && in_decodes 60 frontend_retired.any_dsb_miss:pp; } >decoded
check "unless the decoders can give no more" same "frontend true" \
	"$(query decoded '.findings[0] | .cause, .share > 0.9')"

# fill NEWEST_BRANCH: 10 million cycles in rep stosb. Each sample's stack has that entry.
fill() {
	mapping "$SCRATCH/prog"
	samples the_fill 1000 cycles 10000 | sed "s|\$| $1/P/-/-/9|"
}
the_fill=$(printf %#x $((LOAD_BASE + $(at the_fill))))
fill "0xffffffff81000000/$the_fill" >endless
check "one string instruction that outlasts any cache is DRAM" same "dram $(at the_fill) 100" \
	"$(query endless "$first")"
fill "$(printf %#x $((the_fill + 4)))/$the_fill" >refilled
check "but not many in a loop" same 0 "$(query refilled '[.findings[] | select(.cause == "dram")] | length')"
{ cat endless && tail -n 100 refilled; } >both
check "nor do those hide the long one" same "dram $(at the_fill) 100" "$(query both "$first")"
{ timed fills 20 && samples the_fill 1000; } >short
check "a short one waits for its microcode, and not for memory" same "chain $(at the_fill) true" \
	"$(query short "$most")"
{ timed fills 1000 && samples the_fill 1000 && lines the_fill $far $dram; } >pages
check "and one of a page for its lines" same "dram $(at the_fill) 100" "$(query pages "$first")"

# The loop takes 8 cycles, but 2 when it is entered from main.
read -r start end < <(loop prog recurs)
{
	mapping "$SCRATCH/prog"
	awk -v back="$(printf '%#x/%#x' $((LOAD_BASE + end)) $((LOAD_BASE + start)))" \
		-v call="$(printf '%#x/%#x' $((LOAD_BASE + $(at main))) $((LOAD_BASE + start)))" \
		-v main="$(printf '%#x/%#x' $((LOAD_BASE + end)) $((LOAD_BASE + $(at main))))" 'BEGIN {
		for (stack = 0; stack < 100; stack++) {
			printf "prog 7/7 2.0: 1 branches: 1"
			for (i = stack; i < stack + 32; i++)
				printf " %s/P/-/-/%d", i % 10 == 9 ? call : i % 10 ? back : main, i % 10 == 8 ? 2 : 8
			print ""
		}
	}'
} >entered
check "the baseline is the steady state, and the first trip is catching up" same "8 2 catching_up true" \
	"$(query entered '.blocks[0] | (.baseline | round), (.spikes[0] | .median, .grounds, .path.first_trip)')"

long=_ZNSt8__detail9_Map_baseINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEiE2atEv
objcopy --redefine-sym "divides=$long" prog
check "a long name is shortened" exits_with 0 ' std::__detail::_Map_base<…>::at  prog' pmuscope report divide
check "unless it is asked for whole" exits_with 0 'std::char_traits<char>' pmuscope report --full-names divide
check "JSON has it whole" same "$(c++filt -p $long)" "$(query divide '.findings[0].symbol')"

# lines_when_inlined_from HEADER
lines_when_inlined_from() {
	printf '%s\n' "#line 7 \"$1\"" 'static inline int rest(int a, int b) { return a % b; }' \
		'#line 20 "own.c"' 'int main(int count, char **words) { return rest(**words, count) + 1; }' >own.c
	cc -O2 -g -fPIE -pie own.c -o own
	after=$(objdump -d --disassemble=main own | awk '/idiv/ { getline; print "0x" substr($1, 1, length($1) - 1) }')
	{ mapping "$SCRATCH/own" && trips "$after $after" 100 0 | sed 's/1 branches/1000 cycles/'; } >inlined
	query inlined '.findings[0] | .cause, .line, .own_line'
}
check "code from a system header is shown at the line that called it" same "divide 7 20" \
	"$(lines_when_inlined_from /usr/include/rest.h)"
check "so is code from a package cache" same "divide 7 20" "$(lines_when_inlined_from /a/.cargo/registry/rest.h)"
check "but /library is not /lib" same "divide 7 7" "$(lines_when_inlined_from /library/rest.h)"

real=$SHARED/data/perf
if [ ! -d "$real" ]; then
	skip "real captures" "$real is missing"
	finish
fi
# By `perf script -F weight,data_src`: of 1,725 cycles, 729 in the fill buffer and 173 locked.
# shellcheck disable=SC2016
check "a real capture of loads gives findings from their sources" same "loads 42 10" \
	"$(query "$real/skx-pebs-load-latency.data" '.basis, (("memory", "lock") as $cause |
		[.findings[] | select(.cause == $cause).share] | add | percent)')"
check "real mispredicts are found without the binary" same "mispredict 0x11a5" \
	"$(query "$real/skx-lbr-cycles-3proc.data" '.findings[0] | .cause, .instruction')"
finish
