#!/usr/bin/env bash
# Usage: musl.sh TC [ARCH]...
# Builds Debian's musl through its own configure, with tc as every tool, and runs Lua on it, linked both ways.
set -euo pipefail

tests=$(realpath "$(dirname "$0")/..")
tc=$(realpath "$1")
shift
arches=("$@")
((${#arches[@]})) || arches=(x86_64 i386 riscv64 aarch64)

"$tests/common/install-packages.sh" dpkg-dev make gcc libc6-dev qemu-user
musl=$("$tests/common/debian-source.sh" musl)
work=$(mktemp -d)
cd "$work"

# Lua's sources need a header that Debian's rules write.
cp -R "$("$tests/common/debian-source.sh" lua5.4)/src" lua
echo '#define DEB_HOST_MULTIARCH "none"' >lua/lua5.4-deb-multiarch.h
rm lua/luac.c
gcc -DLUA_USE_POSIX lua/*.c -lm -o lua/on-glibc
lua/on-glibc "$tests/workloads/mixed.lua" >expected

check() {
  local root=$work/$1/root runner=()
  local cc=("$tc" cc "--target=$1-linux-musl")
  [[ $1 == x86_64 || $1 == i386 ]] || runner=("qemu-$1")
  mkdir "$1"
  cd "$1"
  "$musl/configure" "--target=$1-linux-musl" "--prefix=$root" "--syslibdir=$root/lib" \
    "CC=${cc[*]}" "AR=$tc ar" "RANLIB=$tc ranlib"
  make -j"$(nproc)" install
  "${cc[@]}" "--sysroot=$root" -O2 -DLUA_USE_LINUX -c ../lua/*.c
  "${cc[@]}" "--sysroot=$root" -static ./*.o -lm -o static
  "${cc[@]}" "--sysroot=$root" ./*.o -lm -o dynamic
  "${runner[@]}" ./static "$tests/workloads/mixed.lua" | cmp - ../expected
  "${runner[@]}" "$root/lib/libc.so" ./dynamic "$tests/workloads/mixed.lua" | cmp - ../expected
}

for arch in "${arches[@]}"; do
  # Within `if` or `||`, the shell would go on after a failure.
  (check "$arch") >"$arch.log" 2>&1 &
  wait $! || { echo "FAILED  $arch: see $work/$arch.log" && exit 1; }
  echo "ok      $arch"
done
rm -rf "$work"
