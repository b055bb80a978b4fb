#!/usr/bin/env bash
# Usage: glibc.sh TC [FOLDER]...
# Builds Debian's glibc for x86-64 with tc as every tool, compares it with Debian's build, runs dash and Lua on it, and
# runs the tests in these folders of its source. glibc-failures.txt lists those that may fail.
# With the same TC, a second run goes on where the first stopped, and repeats the tests that failed.
set -euo pipefail

tests=$(realpath "$(dirname "$0")/..")
tc=$(realpath "$1")
shift
folders=("$@")
((${#folders[@]})) || folders=(string stdlib stdio-common math elf nptl)

work=${TC_CORPUS:-${XDG_CACHE_HOME:-$HOME/.cache}/tc-corpus}/glibc
jobs=$(nproc)
if ((EUID == 0)); then
  as_root=()
  user=nobody
else
  as_root=(sudo)
  user=$(id -un)
fi
group=$(id -g "$user")

# Debian's choices, without C++.
options=(--prefix=/usr --enable-multi-arch --enable-kernel=3.2 --enable-stack-protector=strong
  --enable-stackguard-randomization --disable-crypt --without-selinux --with-timeoutfactor=25 CXX=false MAKEINFO=:)

# Runs a command in a folder of $work, which it sees as /mnt. It has no privileges, no network but loopback, and
# temporary files of its own. The tests need SIGINT, which the shell ignores in a background job.
inside() {
  # shellcheck disable=SC2016
  local prepare='ip link set lo up
    mount --bind "$1" /mnt
    mount -t tmpfs tmpfs /tmp
    mount -t tmpfs tmpfs /dev/shm
    cd "/mnt/$2"
    shift 2
    exec "$@"'
  "${as_root[@]}" unshare --net --mount --ipc sh -ec "$prepare" - "$work" "$1" \
    setpriv "--reuid=$user" "--regid=$group" --clear-groups \
    env -i --default-signal HOME=/mnt/home PATH=/mnt/bin:/usr/bin:/bin "${@:2}"
}

unpack() {
  rm -rf "$work"
  mkdir -p "$work"/{bin,build,gcc,home,logs}
  cp -Rp "$("$tests/common/debian-source.sh" glibc)" "$work/source"
  cp -R "$("$tests/common/debian-source.sh" lua5.4)/src" "$work/lua"
  rm "$work/lua/luac.c"
  # Lua's sources need a header that Debian's rules write.
  echo '#define DEB_HOST_MULTIARCH "none"' >"$work/lua/lua5.4-deb-multiarch.h"
  cp "$tests/workloads/mixed.lua" "$work/lua"
  # Without this, a makefile of glibc may try to bring the system's own headers up to date.
  echo 'install_root = /mnt/root' >"$work/build/configparms"
  cp "$tc" "$work/tc"
  chown -R "$user:$group" "$work"
}

# What configure has found, but for the paths of tools. HAVE_BUILTIN_MEMSET only says that a memset of 1000 bytes is no
# call, and the loader clears one structure with a loop otherwise.
findings() {
  grep -hvE '^(AR|OBJCOPY|OBJDUMP) =|HAVE_BUILTIN_MEMSET' "$work/$1"/config.{make,h}
}

configure() {
  inside . ./tc install bin
  inside build ../source/configure "${options[@]}"
  inside gcc PATH=/usr/bin:/bin ../source/configure "${options[@]}"
  diff <(findings gcc) <(findings build)
}

build() {
  inside build make -j"$jobs"
  inside build make install
}

# The kind, name and version of each exported symbol.
exports() {
  nm --dynamic --defined-only "$1" | cut -d' ' -f2- | sort
}

compare_symbols() {
  local theirs ours
  dpkg --listfiles libc6:amd64 | grep -E '/lib/x86_64-linux-gnu/.*\.so' >"$work/logs/libraries"
  while read -r theirs; do
    ours=$(find "$work/root" -name "${theirs##*/}" -print -quit)
    echo "$theirs"
    diff <(exports "$theirs") <(exports "$ours")
  done <"$work/logs/libraries"
}

# Debian's own dash and Lua, and Lua as tc builds it against the installed files.
run_programs() {
  local loader=(/mnt/root/lib64/ld-linux-x86-64.so.2 --library-path /mnt/root/lib64)
  local script lua
  inside . "${loader[@]}" --list /bin/dash | grep /mnt/root/lib64/libc.so.6
  for script in source/configure source/scripts/config.sub; do
    inside . "${loader[@]}" /bin/dash "$script" --help | cmp - <(inside . dash "$script" --help)
  done
  inside . "${loader[@]}" /bin/dash source/scripts/config.guess | grep -x x86_64-pc-linux-gnu

  inside root/usr/include ln -sf /usr/include/{linux,asm-generic,x86_64-linux-gnu/asm} .
  inside lua sh -ec 'cc --sysroot=/mnt/root -O2 -DLUA_USE_LINUX -c ./*.c
    cc --sysroot=/mnt/root ./*.o -lm -o dynamic
    cc --sysroot=/mnt/root -static ./*.o -lm -o static
    cc --sysroot=/mnt/root -static-pie ./*.o -lm -o static-pie
    lua5.4 mixed.lua >expected'
  for lua in "${loader[*]} /usr/bin/lua5.4" "${loader[*]} ./dynamic" ./static ./static-pie; do
    inside lua sh -c "$lua mixed.lua" | cmp - "$work/lua/expected"
  done
}

# A line such as "PASS: math/test-nan" for each test of a folder, and "UNBUILT: FILE" for what make could not build.
results() {
  find "$work/build/$1" -name '*.test-result' -exec head -qn1 {} +
  sed -nE 's|^make\[2\]: \*\*\* (\[.*: /mnt/build/)?([^]]*).*|UNBUILT: \2|p' "$work/logs/make-$1"
}

may_fail() {
  local pattern
  while read -r pattern _; do
    # shellcheck disable=SC2053
    [[ $1 != $pattern ]] || return 0
  done < <(grep -v '^#' "$tests/packages/glibc-failures.txt")
  return 1
}

# A test that fails does not fail make.
run_tests() {
  local log=$work/logs/make-$1 status=0 name
  inside build make -k -j"$jobs" "$1/tests" >"$log" 2>&1 || grep -q '^make\[2\]: \*\*\*' "$log" || { cat "$log" && false; }
  results "$1" >"$work/logs/results-$1"
  while read -r _ name; do
    may_fail "$name" && continue
    echo "failed: $name; see $log, and the test's .out file in $work/build"
    touch -c -d @0 "$work/build/$name.out"
    status=1
  done < <(grep -E '^(FAIL|UNBUILT):' "$work/logs/results-$1")
  return $status
}

# Runs a function, unless it has succeeded before.
step() {
  local name=$* log
  log=$work/logs/${name// /-}
  if [[ ! -e $log.done ]]; then
    # Within `if` or `||`, the shell would go on after a failure.
    (set -e && "$@") >"$log" 2>&1 &
    wait $! || { echo "FAILED  $name: see $log" && return 1; }
    touch "$log.done"
  fi
  echo "ok      $name"
}

"$tests/common/install-packages.sh" dpkg-dev make gcc binutils libc6-dev gawk bison gettext python3 iproute2 lua5.4
cmp -s "$tc" "$work/tc" || unpack
step configure
step build
step compare_symbols
step run_programs

status=0
for folder in "${folders[@]}"; do
  step run_tests "$folder" &
  wait $! || status=1
  summary=$work/logs/results-$folder
  [[ ! -e $summary ]] || echo "        $(cut -d: -f1 "$summary" | sort | uniq -c | xargs)"
done
((status == 0))
