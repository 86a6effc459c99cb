#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The test runner must not let a broken test pass.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# verdict STATUS PATTERN SCRIPT
verdict() {
	echo "$3" >"$SCRATCH/test.sh"
	RESULTS=$SCRATCH/results TEST_TIMEOUT=${limit:-60} \
		exits_with "$1" "$2" "$ROOT/tests/run.sh" "$SCRATCH/test.sh"
}

check "a passing test passes" verdict 0 '^2 passed, 0 failed$' 'printf "ok 1\nok 2\n1..2\n"'
check "skips are counted" verdict 0 '^1 passed, 0 failed, 1 skipped$' \
	'printf "1..2\nok 1\nok 2 # SKIP no data\n"'
check "a failure fails, whatever the status" verdict 1 '^0 passed, 1 failed$' \
	'printf "1..1\nnot ok 1\n"'
check "a crash after the last result fails" verdict 1 'status 139' \
	'printf "1..1\nok 1\n"; kill -SEGV $$'
check "a missed plan fails" verdict 1 'ran 1 of 2' 'printf "1..2\nok 1\n"'
check "no plan fails" verdict 1 'no plan' 'echo "ok 1"'
check "an empty plan fails" verdict 1 'tested nothing' 'echo 1..0'
limit=1 check "a hang fails" verdict 1 'timed out' 'printf "1..1\nok 1\n"; sleep 60'
finish
