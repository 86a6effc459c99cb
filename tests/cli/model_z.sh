#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# IBM Z's formulas, from HIS and lshwc.
. "$(dirname "$0")/../tap.sh"
. "$ROOT/tests/model.sh"
cd "$SCRATCH" || exit

check "z10: shares of 75, 18, 2 and 5 give RNI 0.603" gives '.model == "z10" and (.total |
	[.l15p, .l2lp, .l2rp, .memp] == [75, 18, 2, 5] and (.rni | near(0.603)) and .l1mp == 4 and
	.hint == "AVERAGE" and .prbstate == 0.4 and (.lparcpu | near(83.3893)) and
	(.sha_busy | near(1)) and (.sha_rate | near(10)) and .ecc_busy == null)' "$COUNTERS/z10.CNT"
check "z196: shares of 70, 20, 6, 1 and 3 give RNI 0.6224" gives '.total |
	[.l2p, .l3p, .l4lp, .l4rp, .memp] == [70, 20, 6, 1, 3] and (.rni | near(0.6224)) and
	(.ef_cpi | near(0.63224)) and (.unconfirmed | index("rni"))' "$COUNTERS/z196-lshwc.csv" --model 2817
check "without the machine and the clock, their options are named" gives '.model == "z" and
	.total.cpi == 4 and .total.rni == null and (.notes[0] | test("--model")) and
	(.total.missing.lparcpu[0] | test("--clock"))' "$COUNTERS/z196-lshwc.csv"
check "the hint picks the LSPR column" gives '.capacity | (.ratio | near(1.12665)) and
	(.low | near(1.21244)) and (.high | near(1.05))' "$COUNTERS/z10.CNT" \
	--lspr "$COUNTERS/lspr.csv" --from 2094-704 --to 2097-506
check "--from defaults to the input's model" gives '.capacity.ratio | near(1 / 4.27)' \
	"$COUNTERS/z10.CNT" --lspr "$COUNTERS/lspr.csv" --to 2094-701
check "a model that the table lacks is named" exits_with 1 "no model '3931-701'" \
	pmuscope model "$COUNTERS/z10.CNT" --lspr "$COUNTERS/lspr.csv" --to 3931-701

# A z10 whose misses are served by L1.5 or the other book, so that RNI is 2.4 times that share.
while read -r l1mp rni hint; do
	awk -v l1mp="$l1mp" -v rni="$rni" 'BEGIN {
		misses = l1mp * 240000; far = misses * rni / 2.4
		print "Date,Time,CPU,B0,B1,B2,B4,E128,E129,E130,E131,E132,E133,E134,E135"
		printf "2025-01-01,10:00:00,Total,1,24000000,0,%.0f,0,%.0f,0,0,0,%.0f,0,0\n", misses, misses - far, far
	}' >boundary
	check "L1MP $l1mp and RNI $rni are $hint" gives ".total.hint == \"$hint\"" boundary --model z10
done <<'END'
2.99 0.74 LOW
2.99 0.75 AVERAGE
3 0.59 LOW
3 0.6 AVERAGE
6 1.0 AVERAGE
6 1.01 HIGH
6.01 0.74 AVERAGE
6.01 0.75 HIGH
END

# With every extended counter at 1, a share is the number of counters that feed it.
printf 'Date,Time,CPU,B0,B1,B2,B4%s\n2025-01-01,10:00:00,Total,9,1,50,50%s\n' \
	"$(printf ',E%d' {128..183})" "$(printf ',1%.0s' {128..183})" >ones
while read -r machine shares rni; do
	check "$machine: counters in each share, and RNI" gives ".total |
		[.l2p, .l3p, .l4lp, .l4rp, .memp] == $shares and (.rni | near($rni))" ones --model "$machine"
done <<'END'
zEC12 [3,4,6,6,81] 15.8516
z13 [2,4,6,18,8] 3.0866
z14 [2,4,11,6,8] 2.2392
z15 [2,4,11,6,8] 2.5955
z16 [4,8,14,5,8] 3.9196
z17 [4,8,14,5,4] 3.1443
END

head -c -9 "$COUNTERS/z10.CNT" >cut.CNT
check "a .CNT file cut within a number is refused" exits_with 1 "cut short" pmuscope model cut.CNT
{ printf '\xef\xbb\xbfMonday\n\n'; tr , ';' <"$COUNTERS/z196-lshwc.csv"; } | sed 's/$/\r/' >saved
check "a title, semicolons and CRLF change nothing" same \
	"$(pmuscope model "$COUNTERS/z196-lshwc.csv")" "$(pmuscope model saved)"
sed 's/,100000000,/,1000a0000,/' "$COUNTERS/z196-lshwc.csv" >typo
check "one letter does not make a file hexadecimal" exits_with 1 "line 3: .*--radix" pmuscope model typo
sed 's/0000002E90EDD000/0000003E90EDD000/' "$COUNTERS/z10.CNT" >other.CNT
check "diff judges the work by PRBSTATE" holds '.same_work == false and .changes[0].name == "prbstate"' \
	pmuscope diff "$COUNTERS/z10.CNT" other.CNT --format json

real=$SHARED/data/counters
if [ ! -d "$real" ]; then
	skip "real files" "no shared data"
	finish
fi
check "a real .CNT file" gives '(.total | .cycles == 15792242653451 and (.cpi | near(9.7840)) and
	(.l1mp | near(4.5446)) and (.ef_cpi | near(6.6218)) and (.scpl1m | near(145.7071)) and
	(.lparcpu | near(30.0483)) and (.lparcpu_mean | near(15.0241)) and (.mips | near(135.2548)) and
	.rni == null) and (.by_cpu[1].cpi | near(9.8797))' "$real"/*.CNT
check "real lshwc totals" gives '.total.cycles == 68074231 - 125422' "$real/lshwc-basic-problem-total.csv"
check "real lshwc deltas" gives '.total.seconds == 45 and .by_time[0].cycles == 85800055' \
	"$real/lshwc-basic-delta-short.csv"
check "real lshwc rows for each CPU" gives '.total.counts.P32 == 6432163447 and
	.by_cpu[1].counts.P33 == 1489278312' "$real/lshwc-problem-percpu.csv"
check "real lshwc hexadecimal" gives '.by_time[0].counts.P32 == 2876419' "$real/lshwc-problem-delta-hex.csv"
check "real lshwc JSON" gives '.model == "z17" and .by_cpu[0].cpu == "3"' "$real/lshwc-problem-cpu3.json"
finish
