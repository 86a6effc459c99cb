#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `record` through perf events, by an ordinary user, on programs with known answers. The lab only
# records; the captures are read on the host, which is forty times faster.
# shellcheck disable=SC2317,SC2016 # check() calls the functions; jq expands its own variables
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
cd "$SCRATCH" || exit
export HOME=$SCRATCH
(cd "$ROOT/build/tests/workloads" && install known_loop known_misses late_thread pauses periodic \
	plugins plugin_{a,b,a_no_id,b_no_id}.so slow_trips two_tasks "$SCRATCH")
install "$ROOT/build/bin/pmuscope" .
chmod 755 .

cat >guest.sh <<'END'
SYSCTL=/proc/sys/kernel
as="setpriv --reuid 65534 --regid 65534 --clear-groups"
export HOME=/run/out PATH=$PWD:$PATH
mkdir -m 777 $HOME
echo 2 >$SYSCTL/perf_event_paranoid

# take NAME OPTION...: the command finds the recorder's PID in $PPID.
take() { $as pmuscope record -o $HOME/$1 "${@:2}" >/dev/null 2>$HOME/$1.notes; }

# limit_rate SAMPLES: a second. The kernel takes it only while it may lower it by itself.
limit_rate() {
	echo 25 >$SYSCTL/perf_cpu_time_max_percent
	echo "$1" >$SYSCTL/perf_event_max_sample_rate
	echo 0 >$SYSCTL/perf_cpu_time_max_percent
}

basics() {
	take plain -c 1009 taskset 1 known_loop
	take memory --mem --no-dither -c 1009 taskset 1 known_misses
	take tasks -e branches -c 1009 --regs two_tasks
	# As a child, the program is out of a retune's direct reach.
	take explain --explain -D -1 taskset 1 sh -c 'for run in 1 2 3 4; do slow_trips mixed 100; done'
	modprobe pmuscope
	as= take explain-module --explain -D -1 taskset 1 sh -c 'slow_trips mixed 100; true'
	as= take asked --backend perf true
	rmmod pmuscope
}

rest() {
	as="taskset 1 $as" take exact --no-dither --no-lbr -e instructions:upp -c 1000 known_loop
	take lock --no-lbr -e branches:u -c 102 taskset 1 sh -c 'periodic; periodic'
	take short --no-dither -e branches:u -c 400009 taskset 1 sh -c "$(printf 'periodic;%.0s' {1..40})"
	take paused --delay -1 --no-dither -c 997 taskset 1 pauses
	take full --buffer 16K --no-dither -c 1009 taskset 1 sh -c 'kill -STOP $PPID; known_loop; kill -CONT $PPID'

	# The file changes while the recorder sleeps, so only the kernel saw the first build.
	local rare=(--no-dither -e branches:u -c 10007) id
	local recorder='$(cut -d" " -f4 /proc/$PPID/stat)'
	for id in '' _no_id; do
		$as cp plugin_a$id.so $HOME/plugin.so
		take replaced$id "${rare[@]}" taskset 1 plugins sh "kill -STOP $recorder" load $HOME/plugin.so \
			sh "cp plugin_b$id.so $HOME/plugin.so; kill -CONT $recorder" load $HOME/plugin.so
	done
	take flood "${rare[@]}" taskset 1 plugins load ./plugin_a.so sh "kill -STOP $recorder" flood 12000 \
		load ./plugin_b.so sh "kill -CONT $recorder"

	mkfifo -m 666 /run/go
	$as taskset 1 late_thread /run/go &
	until set -- /proc/$!/task/* && [ $# = 2 ]; do sleep 0.1; done
	take attached -p $! "${rare[@]}" sh -c "echo >/run/go; tail -s 0.1 --pid $! -f /dev/null"

	# At the first period, the kernel lets the thread take 4 samples a tick and then stops its counter.
	limit_rate 1000
	take throttled --mode pmi --no-lbr --no-dither -e branches:u -c 101 late_thread /dev/null 10
	take limited --mode pmi --no-lbr --no-dither -e branches:u late_thread /dev/null 10
	limit_rate 100000

	install -m 4755 periodic /run/setuid
	take setuid taskset 1 sh -c '/run/setuid; true'
	take all -a true
	take kernel -e cycles:k true
	take branches -j any,u,k true
	take raw --raw true
	take single --mode pebs-single true
	take dry --backend perf --dry-run
	take large --buffer 256M true
	take module --backend module true
	echo 0 >$SYSCTL/perf_event_paranoid
	take cpu -C 1 --no-dither -e taken-branches:u -c 997 sh -c 'taskset 1 known_loop; taskset 2 periodic'
}

for part; do $part; done
rm -f $HOME/plugin.so
cp -r $HOME/. .
rm -rf $HOME /run/setuid /run/go
END

# holds CAPTURE FILTER: jq's filter must be true of the capture's report.
holds() {
	cat "$1.notes"
	pmuscope report --format json --group-by function "$1" >report.json || return
	jq -e 'def near($x; $slack): . >= $x * (1 - $slack) and . <= $x * (1 + $slack);
		def trips($f): [.blocks[] | select(.symbol == $f).count] | add // 0;
		def samples($f): [.groups[] | select(.name == $f).samples] | add // 0;
		'"$2" report.json ||
		{ jq -c '{ samples, lost, throttles, events, groups: [.groups[:4][] | [.name, .samples]] }' report.json; return 1; }
}

# count CAPTURE FIELDS PATTERN: how many of perf's samples match.
count() {
	perf script -i "$1" -F "$2" | grep -cE "$3"
}

user_mode() {
	grep 'only user mode' tasks.notes && holds tasks '.events[0].name | contains("branches:u")' &&
		same 0 "$(od -An -v -tx8 tasks | grep -cE ' ffff(ffff(8[1-3]|c0)|888[01]|c900)')"
}

# Each task takes 1,000,000 branches in its loop.
own_branches() {
	between 930 1050 "$(count tasks comm,ip,brstacksym,iregs '^ *thread .* R15:.*in_thread')" &&
		between 930 1050 "$(count tasks comm,ip,brstacksym '^ *child .*in_child')" &&
		same 0 "$(count tasks comm,ip,brstacksym '^ *(thread .*in_child|child .*in_thread)')"
}

# 406 samples are of the array in L2, and 130 of that in L3.
data_sources() {
	between 398 415 "$(count memory data_src,ip 'LVL L2 ')" &&
		between 525 550 "$(count memory data_src,ip 'LVL L[23] ')" &&
		between 350 372 "$(count memory data_src,ip 'RAM')"
}

# misses CAPTURE: where the most time goes to DRAM.
misses() {
	pmuscope report --format json "$1" | jq -r 'first(.findings[] | select(.cause == "dram")).instruction'
}

# The loop's load from its table of words.
load=$(objdump -d --disassemble=mixed slow_trips |
	awk '/mov +\(%r[a-z0-9]+,%r[a-z0-9]+,4\)/ { print "0x" substr($1, 1, length($1) - 1); exit }')

check_basics() {
	check "$1: timed stacks, whose periods add up to the count" holds plain \
		'.lost == 0 and (.blocks[0] | (.histogram[] | select(.[0] == 10)[1]) >= 0.99 * .count) and
		 (.events[0] | (.total | . > 999000 and . < 1050000) and (.period / .total | near(1; 0.02)))'
	check "$1: perf events are chosen, and named" exits_with 0 'back end perf' pmuscope report plain
	check "$1: loads have their data source" data_sources
	check "$1: an event without a modifier is kept to user mode" user_mode
	check "$1: threads and children keep their own branches" own_branches
	check "$1: --explain finds the misses at the load" same "$load" "$(misses explain)"
	check "$1: as it does through the module" same "$load" "$(misses explain-module)"
	check "$1: a child's slices all get turns" holds explain \
		'[.events[] | select(.core != "cpu_atom" and (.role // "" | endswith("-work"))).total] |
		 length >= 3 and min > 0'
	# The branch goes one way in 2 trips of 7, at random. A rate is per instruction, so no clock bends it.
	check "$1: and give a branch's rate of mispredicts" holds explain \
		'first(.findings[] | select(.cause == "mispredict" and .symbol == "mixed")).events_per_run |
		 . > 0.22 and . < 0.45'
	check "$1: the module is chosen where it can be" holds explain-module '.captures[0].backend == "module"'
	check "$1: but need not be" holds asked '.captures[0].backend == "perf"'
}

check_rest() {
	# Of 10,000,004 instructions, a period of 999 or 1,001 would give 10 samples more or fewer.
	check "PEBS has the exact period, and says so" holds exact \
		'.events[0].period == 1000 * .samples and (.samples - 10000 | fabs <= 2)'
	check "a period as long as a child's loop does not lock onto it" holds lock \
		'samples("first") / (samples("first") + samples("second")) | near(0.5; 0.15)'
	# 40 processes of 303,000 branches are 30 periods.
	check "tasks that are too short to be sampled are reported" holds short '.lost >= 29 and .lost < 40'
	check "a program pauses its own recording" holds paused \
		'(.samples | . >= 198 and . <= 205) and trips("during") > 0 and trips("before") + trips("after") == 0 and
		 all(.blocks[] | select(.symbol == "during"); .build_id)'
	check "samples that find the ring full are counted" holds full \
		'.lost > 900 and ((.samples + .lost) * 1009 / .events[0].total | near(1; 0.01))'
	check "a replaced file is not taken for its new build" holds replaced 'samples("loop_b") | near(200; 0.03)'
	check "nor is one without a build ID" holds replaced_no_id 'samples("loop_b") | near(200; 0.03)'
	check "after lost mappings, no sample goes to the wrong object" holds flood \
		'.captures[0].lost_mappings > 0 and (samples("loop_a") | near(200; 0.03))'
	check "-p takes in the threads that exist" holds attached 'samples("work") | near(200; 0.03)'
	check "throttling is reported" exits_with 0 'was throttled' pmuscope report throttled
	check "and escaped by a longer period, which reaches the thread" \
		between 404 1e9 "$(perf script -i throttled -F period,ip,sym | awk '/ work$/ { last = $1 } END { print last }')"
	check "the default period starts under the kernel's limit" holds limited \
		'.throttles == 0 and (.events[0].period / 2e7 | near(1; 0.05))'
	check "-C takes that CPU alone, where it is allowed" holds cpu \
		'trips("first") > 0 and all(.blocks[]; .object // "" | endswith("known_loop") | not)'
	check "a set-user-ID program is reported as lost" grep 'lost 1 .*privileged process' setuid.notes
	while read -r name reason; do
		check "refused with the reason: $name" grep "$reason" "$name.notes"
	done <<-END
		all whole CPUs.*perf_event_paranoid is 2
		kernel may not measure kernel mode
		branches may not measure kernel mode
		raw needs the module
		single needs the module
		dry needs the module
		large may not lock
		module module is not loaded
	END
}

# boot PARTS LAB-OPTION...
boot() {
	find . -maxdepth 1 -name '*.notes' | sed 'p; s/.notes$//' | xargs rm -f
	# shellcheck disable=SC2086 # several words
	check "${*:2}: the lab records" pmuscope lab --no-module --timeout 500 "${@:2}" -- bash guest.sh $1
}

boot rest --smp 2
check_rest
# Turns are longer by the number of CPUs, so several would leave --explain few rounds.
# A small L2 would lose lines to each tick, and a slow host has more ticks.
machines=(icelake 'skylake --set l2-size=1024')
[ -z "${LONG_TESTS:-}" ] ||
	machines+=('icelake --kernel 6.12' sapphirerapids 'alderlake --smp 2'
		'arrowlake --smp 2 --kernel 6.12 --set l2-size=1024')
for machine in "${machines[@]}"; do
	# shellcheck disable=SC2086 # several words
	boot basics --cpu $machine
	check_basics "$machine"
done
finish
