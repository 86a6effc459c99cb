#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run-one.sh TIMEOUT PROGRAM STEM
# Leaves the program's output in STEM.tap, and its exit status and seconds in STEM.status.

command=("$2")
[[ $2 != *.sh ]] || command=(bash "$2")
timeout --kill-after=10 "$1" "${command[@]}" </dev/null >"$3.tap" 2>&1
echo "$? $SECONDS" >"$3.status"
