#!/usr/bin/env bash
# Usage: lua-tests.sh LUA
# Debian's Lua comes with no tests. This runs a program of ours, and interrupts an endless loop.
set -euo pipefail

"$1" "$(dirname "$0")/mixed.lua"
"$1" -e "print(pcall(function() io.popen('kill -INT \$PPID'):close() while true do end end))" | grep interrupted
