#!/usr/bin/env bash
# Usage: ncurses-tests.sh BUILD LIBRARY...
# ncurses has no tests that run without a person. So its terminal compiler makes a round trip, and a program on a
# pseudo-terminal reads the line's speed. Run it from the top of the source, which was built in the folder BUILD.
set -euo pipefail

build=$1
shift
export LD_LIBRARY_PATH=$build/lib TERMINFO=compiled
"$build/progs/tic" -x -o compiled misc/terminfo.src
"$build/progs/infocmp" xterm | grep 'clear=\\E\[H\\E\[2J'
${CC:-cc} -I"$build/include" -Iinclude "$(dirname "$0")/terminal.c" -L"$build/lib" "$@" -o terminal
TERM=xterm script -qec 'stty 9600 && ./terminal' /dev/null
