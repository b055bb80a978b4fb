#!/usr/bin/env bash
# Usage: bash-tests.sh BUILD
# Runs the groups of bash's tests on the bash that was built in the folder BUILD, from the top of its source.
# Those left out print the same with gcc's build as with tc's: they need a terminal, locales or particular descriptors.
set -euo pipefail

build=$(realpath "$1")
omitted='all|minimal|gprof|alias|builtins|execscript|glob-test|intl|nameref|new-exp|printf|read|test|vredir'
make -C "$build" recho zecho printenv xcase
cd tests
mkdir scratch
export PATH=$build:$PATH THIS_SH=$build/bash BUILD_DIR=$build BASH_TSTOUT=$PWD/output TMPDIR=$PWD/scratch

status=0
for script in run-*; do
  # A group fails if its output differs.
  if [[ ! $script =~ ^run-($omitted)$ ]] && ! sh "$script"; then
    echo "FAILED: $script"
    status=1
  fi
done
exit $status
