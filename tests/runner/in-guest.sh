#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: in-guest.sh TIMEOUT FOLDER PROGRAM...
# Runs the tests that share a machine. Each finds pmuscope's module as the boot left it.

timeout=$1 folder=$2
shift 2
[ -d /sys/module/pmuscope ] && loaded=yes

for program; do
	# The lab shows a kernel warning as it happens, which is under this line.
	echo "running $program"
	tests/runner/run-one.sh "$timeout" "$program" "$folder/${program##*/}"
	if [ -d /sys/module/pmuscope ]; then
		[ "$loaded" ] || rmmod pmuscope || exit
	elif [ "$loaded" ]; then
		modprobe pmuscope || exit
	fi
done
