#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each lesson's check passes its solution, and fails its unfinished exercise.
# lab:
# lab: --cpu p6
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

lessons=("$ROOT"/build/course/*)
! grep -q '(p6)' /proc/cpuinfo || lessons=("$ROOT/build/course/2-driver")

for lesson in "${lessons[@]}"; do
	check "${lesson##*/}: the solution passes" exits_with 0 '^ok 1 ' "$lesson/solution/check"
	check "${lesson##*/}: the exercise does not yet" exits_with 1 '^not ok ' "$lesson/exercise/check"
done
finish
