#!/usr/bin/env bash
# Usage: portcosmo.sh TC
# Builds and tests Debian's Lua, ncurses and bash with -fportcosmo, against the headers of late-constants.sh.
set -euo pipefail

# The packages' tests rely on signals that a background job inherits as ignored, and that a shell cannot restore.
if [[ $(trap -p) ]]; then
  exec env --default-signal bash "$0" "$@"
fi

tests=$(realpath "$(dirname "$0")/..")
tc=$(realpath "$1")

"$tests/common/install-packages.sh" dpkg-dev make libc6-dev bison bsdutils
work=$(mktemp -d)
"$tc" install "$work/bin"
export PATH=$work/bin:$PATH
"$tests/packages/late-constants.sh" "$work/late"
# Every link needs the values, those of configure and of the build's own tools too.
rm "$work/bin/cc"
printf '#!/bin/sh\nexec %q cc -L%q -l:constants.a "$@"\n' "$tc" "$work/late" >"$work/bin/cc"
chmod +x "$work/bin/cc"
export CC="cc -fportcosmo -isystem $work/late" CFLAGS='-O2 -g' MAKEFLAGS
MAKEFLAGS=-j$(nproc)

check() {
  cp -Rp "$("$tests/common/debian-source.sh" "$1")" "$work/$1"
  cd "$work/$1"
  case $1 in
  lua5.4)
    # Its sources need a header that Debian's rules write.
    echo '#define DEB_HOST_MULTIARCH "none"' >src/lua5.4-deb-multiarch.h
    rm src/luac.c
    $CC -O2 -g -DLUA_USE_LINUX src/*.c -lm -o lua
    "$tests/workloads/lua-tests.sh" ./lua
    ;;
  ncurses)
    ./configure --with-shared --enable-rpath --without-cxx --without-ada --without-debug --without-tests
    make
    "$tests/workloads/ncurses-tests.sh" . -lncurses
    ;;
  bash)
    ./configure
    make
    "$tests/workloads/bash-tests.sh" .
    ;;
  esac
}

for package in lua5.4 ncurses bash; do
  # Within `if` or `||`, the shell would go on after a failure.
  (check $package) </dev/null >"$work/$package.log" 2>&1 &
  wait $! || { echo "FAILED  $package: see $work/$package.log" && exit 1; }
  echo "ok      $package"
done
rm -rf "$work"
