#!/usr/bin/env bash
# Usage: world.sh TC [PACKAGE]...
# Builds Debian's source packages through their own build systems, with tc as every tool, and runs their own tests.
set -euo pipefail

tools=$(realpath "$(dirname "$0")")
tc=$(realpath "$1")
shift
packages=("$@")
((${#packages[@]})) || packages=(zlib bzip2 lua5.4 libzstd sqlite3)

build() {
  case $1 in
  zlib) ./configure --static && make test ;;
  bzip2) make CC="$CC" AR="$AR" RANLIB="$RANLIB" libbz2.a bzip2 bzip2recover test ;;
  lua5.4)
    # The package has no tests, and its Makefile needs a header that Debian's rules write.
    echo '#define DEB_HOST_MULTIARCH "none"' >src/lua5.4-deb-multiarch.h
    rm src/luac.c
    $CC -DLUA_USE_LINUX src/*.c -lm -o lua && ./lua "$tools/workloads/mixed.lua"
    ;;
  libzstd) make -j"$(nproc)" check ;;
  sqlite3) sh configure --disable-shared && make testfixture sqlite3 && ./testfixture test/veryquick.test ;;
  *) echo "world.sh: there is no recipe for '$1'" && return 1 ;;
  esac
}

"$tools/install-packages.sh" dpkg-dev make file tcl-dev zlib1g-dev
work=$(mktemp -d)
"$tc" install "$work/bin"
export PATH=$work/bin:$PATH CC=cc AR=ar RANLIB=ranlib

failed=0
for package in "${packages[@]}"; do
  cp -R "$("$tools/debian-source.sh" "$package")" "$work/$package"
  if (cd "$work/$package" && build "$package") >"$work/$package.log" 2>&1; then
    echo "ok      $package"
  else
    echo "FAILED  $package: see $work/$package.log"
    failed=1
  fi
done
((failed)) || rm -rf "$work"
exit $failed
