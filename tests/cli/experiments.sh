#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What overhead and skid refuse before they spend any time.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

check "an unknown mode lists the modes" exits_with 2 'pebs\+lbr' pmuscope overhead --mode pmi,lbr
check "a period must be a number" exits_with 2 "not '1e4'" pmuscope overhead -c 100,1e4
check "an empty list is refused" exits_with 2 "not ''" pmuscope overhead -c ''
check "too many periods" exits_with 2 'at most 16' pmuscope overhead -c "$(seq -s, 100 116)"
for experiment in overhead skid; do
	check "$experiment needs a repeat" exits_with 2 'from 1 to 100' pmuscope "$experiment" -r 0
	check "$experiment checks its output first" exits_with 1 'cannot write .*No such file' \
		pmuscope "$experiment" -o "$SCRATCH/missing/result"
	check "$experiment names a missing command" exits_with 1 'cannot run no-such-program' \
		pmuscope "$experiment" -- no-such-program
done
finish
