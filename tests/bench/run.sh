#!/usr/bin/env bash
# Usage: run.sh TC
# Runs every race of docs/performance.md, and draws their chart.
set -euo pipefail

tests=$(realpath "$(dirname "$0")/..")
tc=$(printf %q "$(realpath "$1")")
"$tests/common/install-packages.sh" dpkg-dev make tcl time tcc gcc mold nasm gcc-i686-linux-gnu \
  libpython3.11-dev libexpat1-dev zlib1g-dev
results=$(mktemp)
trap 'rm -f "$results"' EXIT

race() {
  echo "# $1"
  "$tests/bench/yardstick.py" "${@:2}"
}

{
  race "Compiling at -O0, beside TinyCC" compile "$tc cc -O0" tcc
  race "The same under make -j" make "$tc cc -O0" tcc
  race "Running that code, beside gcc -O0's" run "$tc cc -O0" 'gcc -O0'
  race "Compiling at -O2, beside gcc -O2" compile --rounds 3 "$tc cc -O2" 'gcc -O2'
  race "Running that code, beside gcc -O2's" run "$tc cc -O2" 'gcc -O2'
  race "Linking, beside mold" link "$tc ld" 'mold --no-fork'
  race "Linking tc's debug build, beside mold" link --only tc "$tc ld" 'mold --no-fork'
} | tee "$results"
"$tests/bench/chart.py" <"$results" >"$tests/../docs/speed.svg"
"$tests/bench/time-os.sh" "$1"
