#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What `record` and `info` do on any machine.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

check "info works without the module" exits_with 0 '^Recording +(ready|not)' pmuscope info
check "record needs a target" exits_with 2 'give a command' pmuscope record
check "a wrong mode" exits_with 2 'pmi, pebs-single, pebs' pmuscope record --mode fast true
check "a period of 0" exits_with 2 'from 1 to' pmuscope record -c 0 true
check "a wrong branch filter" exits_with 2 "'calls' is not .* any_call" pmuscope record -j calls true
check "a wrong CPU list" exits_with 2 'list of CPUs' pmuscope record -C 3-1 true
check "--lbr against --no-lbr" exits_with 2 'does not go with' pmuscope record --lbr --no-lbr true
check "a buffer too small for two chunks" exits_with 2 'from 16384' pmuscope record --buffer 4K true
finish
