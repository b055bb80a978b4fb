#!/usr/bin/env bash
# Usage: ape.sh TC [PART]...
# Builds Debian's programs as portable executables. The parts are:
#   programs   Lua, the SQLite shell, bzip2, zstd and TinyCC must give the same results on Linux and under Wine
#   aarch64    that Lua must start itself on an AArch64 Linux, in QEMU
#   configure  bash, GNU make and curl must build through ./configure, and work on Linux
set -euo pipefail

tests=$(realpath "$(dirname "$0")/..")
tc=$(realpath "$1")
shift
parts=("$@")
((${#parts[@]})) || parts=(programs aarch64 configure)

source_of() { "$tests/common/debian-source.sh" "$1"; }
compile() { "$tc" cc --target=ape -O2 -w "$@"; }

build_lua() {
  [[ ! -e lua.com ]] || return 0
  # Its sources need a header that Debian's rules write.
  cp -R "$(source_of lua5.4)/src" lua && rm lua/luac.c
  echo '#define DEB_HOST_MULTIARCH "none"' >lua/lua5.4-deb-multiarch.h
  compile -DLUA_USE_POSIX lua/*.c -o lua.com
  cp "$tests/workloads/mixed.lua" .
}

build_programs() {
  local bzip2 zstd tcc
  bzip2=$(source_of bzip2) zstd=$(source_of libzstd) tcc=$(source_of tcc)
  build_lua
  (mkdir sqlite && cd sqlite && sh "$(source_of sqlite3)/configure" --disable-tcl && make sqlite3.c shell.c)
  compile sqlite/{sqlite3,shell}.c -o sqlite3.com
  compile "$bzip2"/{blocksort,huffman,crctable,randtable,compress,decompress,bzlib,bzip2}.c -o bzip2.com
  compile -DZSTD_MULTITHREAD -DZSTD_DISABLE_ASM -DBACKTRACE_ENABLE=0 "$zstd"/lib/{common,compress,decompress,dictBuilder}/*.c \
    "$zstd"/programs/*.c -o zstd.com
  printf '#define TCC_VERSION "%s"\n#define TCC_TARGET_X86_64 1\n' "$(cat "$tcc/VERSION")" >config.h
  compile -I. "$tcc/tcc.c" -o tcc.com
  "$tc" cc --target=x86_64-ape -E -P -DLUA_USE_JUMPTABLE=0 lua/lvm.c -o lvm.c
}

# Usage: exercise FOLDER [RUNNER]
exercise() (
  mkdir "$1" && cd "$1"
  shift
  "$@" ../lua.com ../mixed.lua >lua.txt
  "$@" ../sqlite3.com größe.db >sqlite.txt <<'END'
pragma journal_mode = wal;
create table t(id integer primary key, word text, ratio real);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 50000)
  insert into t select i, printf('日本 %x', i * 7919 % 65521), 1.0 / i from n;
create index by_word on t(word);
delete from t where id % 3 = 0;
vacuum;
select count(*), max(word), sum(ratio) from t;
END
  "$@" ../bzip2.com -c ../sqlite/sqlite3.c >packed.bz2
  "$@" ../bzip2.com -dk packed.bz2 && cmp packed ../sqlite/sqlite3.c
  "$@" ../zstd.com -q -T2 -9 -B1M ../sqlite/sqlite3.c -o packed.zst
  "$@" ../zstd.com -q -d packed.zst -o unpacked && cmp unpacked ../sqlite/sqlite3.c
  "$@" ../tcc.com -w -c ../lvm.c -o lvm.o
)

programs() {
  "$tests/common/install-packages.sh" tcl wine64
  build_programs
  "$wine" wineboot
  # A drive for the whole machine would hide faults that Windows shows, and the ports would be the machine's own.
  (cd "$WINEPREFIX/dosdevices" && rm -f z: com* lpt* && ln -s "$work" t:)
  exercise linux
  exercise windows "$wine"
  diff -r linux windows
  local query='pragma integrity_check; insert into t(word) values (1); select count(*) from t'
  ./sqlite3.com windows/größe.db "$query" >by-linux
  "$wine" sqlite3.com linux/größe.db "$query" >by-windows
  printf 'ok\n33335\n' | tee expected | cmp - by-linux
  cmp expected by-windows
}

# The machine has Debian's kernel and busybox, and nothing else.
aarch64() {
  "$tests/common/install-packages.sh" qemu-system-arm cpio
  build_lua
  mkdir -p arm/{lists/partial,cache,root/{proc,tmp,dev}} && cd arm && : >status
  local kernel options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::lists=$PWD/lists"
    -o "Dir::State::status=$PWD/status" -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update
  kernel=$(apt-cache "${options[@]}" depends linux-image-cloud-arm64 | awk '/Depends/ { print $2; exit }')
  apt-get "${options[@]}" download busybox-static "$kernel"
  dpkg-deb -x busybox-static_*.deb root
  dpkg-deb --fsys-tarfile linux-image-*.deb | tar -x ./boot
  cp ../lua.com ../mixed.lua root
  cat >root/init <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin; mount -t proc proc /proc; mount -t devtmpfs dev /dev; export HOME=/tmp
{ ./lua.com mixed.lua; ./lua.com -e 'print(io.popen("uname -m"):read())'; } 2>&1 | sed 's/^/out: /'
poweroff -f
END
  chmod +x root/init
  (cd root && find . | cpio -o -H newc -R 0:0) >initrd
  timeout 600 qemu-system-aarch64 -M virt -cpu cortex-a53 -m 512 -nographic -nic none -no-reboot \
    -kernel boot/vmlinuz-* -initrd initrd -append 'quiet panic=-1' | tee console
  { ../lua.com ../mixed.lua && echo aarch64; } | cmp - <(tr -d '\r' <console | sed -n 's/^out: //p')
}

configure() {
  "$tests/common/install-packages.sh" autoconf automake autopoint bison libtool pkg-config
  local package
  for package in bash make-dfsg curl; do cp -Rp "$(source_of $package)" .; done
  "$tc" install --prefix ape- "$PWD/bin"
  export PATH=$PWD/bin:$PATH CC=ape-cc AR=ape-ar RANLIB=ape-ranlib CFLAGS=-O2 MAKEFLAGS
  MAKEFLAGS=-j$(nproc)
  (cd bash && ./configure --without-bash-malloc && make)
  (cd make-dfsg && autoreconf -fi && ./configure --without-guile && make MAKEINFO=true)
  (cd curl && autoreconf -i && ./configure --without-ssl --disable-shared && make)
  for package in bash/bash make-dfsg/make curl/src/curl; do
    "$tc" objcopy -O elf64-littleaarch64 $package /dev/null
  done
  # shellcheck disable=SC2016
  [[ $(bash/bash -c 'f() { echo "${1^^}"; }; f one | cat <(echo $((6 * 7))) -' | xargs) == '42 ONE' ]]
  printf 'all: a b\n\t@cat $^\na b:\n\t@echo $@ >$@\n' >Makefile
  [[ $(make-dfsg/make -j2 | xargs) == 'a b' ]]
  (cd curl && make -C tests && cd tests && ./runtests.pl -n 1 to 20)
}

"$tests/common/install-packages.sh" dpkg-dev make gcc libc6-dev
work=$(mktemp -d)
cd "$work"
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= LC_ALL=C.UTF-8
wine=/usr/lib/wine/wine64

for part in "${parts[@]}"; do
  [[ $part =~ ^(programs|aarch64|configure)$ ]] || { echo "ape.sh: there is no part '$part'" >&2 && exit 1; }
  # Within `if` or `||`, the shell would go on after a failure.
  (set -x && "$part") </dev/null >"$part.log" 2>&1 &
  wait $! || { echo "FAILED  $part: see $work/$part.log" && exit 1; }
  echo "ok      $part"
done
[[ ! -d wine ]] || /usr/lib/wine/wineserver -w
rm -rf "$work"
