#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cpustat, cputrack and the UltraSPARC T1's budgets.
. "$(dirname "$0")/../tap.sh"
. "$ROOT/tests/model.sh"
cd "$SCRATCH" || exit

# Eight sets take one second each; the stalls come to 15.41e9 cycles a second.
check "rotating sets are scaled by their own time, and totals are not added" gives '.model == "t1" and
	(.total | .issue_budget == 8 * 9.6e9 and .stall_budget == 8 * 28.8e9 and .issue_use == 0.5 and
	.stall_cycles == 8 * 15.41e9 and (.stall_use | near(0.53507)) and .stalls_cost_throughput == "no")
	and (.by_cpu | length) == 2 and (.by_time | length) == 8' "$COUNTERS/t1-cpustat.txt"
check "fewer cores have a smaller budget" gives '.total | .stalls_cost_throughput == "yes" and
	.issue_budget == 8 * 4e9' "$COUNTERS/t1-cpustat.txt" --set cores=4 --clock 1GHz

cat >track <<'END'
   time lwp      event      pic0      pic1
  1.000   1       tick       100      1000
the program's own output
  2.000   1       tick       200      2000
  2.500   1       exit       350      3500
END
check "unnamed events: the message names the option" exits_with 0 "give --events" pmuscope model track
check "a model cannot do without the names" exits_with 1 "give --events" pmuscope model track --model t1
check "cputrack's exit row adds only the last part; one event gives only a lower bound" gives '.total |
	.instructions == 3500 and .dc_miss_cycles == 7000 and .seconds == 2.5 and .stall_use == null and
	.stall_use_counted > 0 and .stalls_cost_throughput == null' track --events pic0=DC_miss,pic1=Instr_cnt,sys
check "too few names are refused" exits_with 1 "2 counts, but --events names 1" \
	pmuscope model track --events DC_miss

real=$SHARED/data/counters/cputrack-ultrasparc3.txt
if [ -f "$real" ]; then
	check "real cputrack output" gives '.model == null and .total.cycles == 844703 and
		.total.instructions == 228058' "$real" --events Cycle_cnt,Instr_cnt
else
	skip "real cputrack output" "no shared data"
fi
finish
