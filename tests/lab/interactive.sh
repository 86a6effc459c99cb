#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A student's session in one boot: a shell in a terminal, a module of their own, gdb, a warning.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
cd "$SCRATCH" || exit
cp "$ROOT/build/tests/modules/complain/$(cat "$ROOT/build/kernels/6.1/release")/complain.ko" .

# shows FILE PATTERN: waits for it, as long as the session lasts.
shows() {
	until grep -Eqs -- "$2" "$1"; do
		kill -0 "$session" || { cat screen "$1"; return 1; }
		sleep 0.2
	done
}

mkfifo keys
script -qefc 'stty rows 31 cols 97; pmuscope lab --gdb --no-module --append quiet --timeout 300' \
	/dev/null <keys >screen &
session=$!
exec 3>keys

check "a shell prompts" shows screen 'root@lab.*# '
echo 'stty size; lsmod | grep -c pmuscope' >&3
check "its terminal has the size of ours" shows screen '31 97'
check "--no-module leaves the module out" shows screen '^0'
echo 'sh -c "echo sleep\ing; exec sleep 999"' >&3
shows screen sleeping
printf '\003' >&3
echo 'insmod complain.ko; echo "loaded: $?"' >&3
check "Ctrl-C ends the program and not the shell" shows screen 'loaded: 0'

gdb_script=$(grep -o '/[^ ]*attach.gdb' screen)
shows "$gdb_script" complain.ko
gdb -nx -batch -x "$gdb_script" -ex 'break complain' -ex continue -ex detach >gdb.log 2>&1 &
shows gdb.log 'Breakpoint 1 at'
echo 'echo please >/sys/module/complain/parameters/warn; exit 0' >&3
wait $!
check "gdb stops in the module, with its source" grep -E 'Breakpoint 1.*complain.c:[0-9]' gdb.log

wait "$session"
check "a kernel warning fails the run" same 1 $?
check "and is shown" grep 'kernel: .*WARNING: .*complain' screen
check "with its message" grep 'kernel: .*asked to complain' screen
check "gdb's files are gone" test ! -e "$(dirname "$gdb_script")"
finish
