#!/usr/bin/env bash
# Usage: world.sh TC [PACKAGE]...
# Builds Debian's source packages through their own build systems, with tc as every tool, and runs their own tests.
set -euo pipefail

tools=$(realpath "$(dirname "$0")")
tc=$(realpath "$1")
shift
packages=("$@")
((${#packages[@]})) || packages=(zlib bzip2 lua5.4 libzstd libzstd:cmake libzstd:meson sqlite3
  make-dfsg ncurses bash curl git redis busybox python3.11)

# Each recipe ends with the package's offline tests, or with the stated part of them.
build() {
  case $1 in
  zlib) ./configure --static && make test ;;
  bzip2) make CC="$CC" AR="$AR" RANLIB="$RANLIB" libbz2.a bzip2 bzip2recover test ;;
  lua5.4)
    # The package has no tests, and its Makefile needs a header that Debian's rules write.
    echo '#define DEB_HOST_MULTIARCH "none"' >src/lua5.4-deb-multiarch.h
    rm src/luac.c
    $CC -O2 -g -DLUA_USE_LINUX src/*.c -lm -o lua && ./lua "$tools/workloads/mixed.lua"
    ;;
  libzstd) make check ;;
  libzstd:cmake)
    cmake -S build/cmake -B out -DCMAKE_CXX_COMPILER=/usr/bin/g++ -DZSTD_BUILD_TESTS=ON -DZSTD_FUZZER_FLAGS=-T10s \
      -DZSTD_ZSTREAM_FLAGS=-T10s && make -C out && ctest --test-dir out -R 'fuzzer|zstreamtest'
    ;;
  libzstd:meson)
    meson setup build/meson out -Dbin_tests=true && meson test -C out test-invalidDictionaries test-decodecorpus \
      test-poolTests test-longmatch
    ;;
  sqlite3)
    # These two fail on Debian's source with gcc too.
    export QUICKTEST_OMIT='^io.test$,^recover.test$'
    sh configure --disable-shared && make testfixture sqlite3 && unprivileged ./testfixture test/veryquick.test
    ;;
  make-dfsg) autoreconf -fi && ./configure --without-guile && make MAKEINFO=true && make MAKEINFO=true check ;;
  ncurses)
    # The package has no tests that run without a person, so its terminal compiler makes a round trip.
    ./configure --with-shared --enable-rpath --without-cxx --without-ada && make &&
      LD_LIBRARY_PATH=lib progs/tic -x -o compiled misc/terminfo.src &&
      LD_LIBRARY_PATH=lib TERMINFO=compiled progs/infocmp xterm | grep 'clear=\\E\[H\\E\[2J'
    ;;
  bash) ./configure && make all recho zecho printenv xcase && (cd tests && bash_tests) ;;
  curl) autoreconf -i && ./configure --without-ssl && make && make test TFLAGS='-a -n 1 to 99' ;;
  git)
    export NO_GETTEXT=1 NO_CURL=1 NO_EXPAT=1 NO_OPENSSL=1 NO_TCLTK=1 NO_PERL=1 NO_PYTHON=1
    make CC="$CC" && make -C t T="$(cd t && echo t0000-*.sh t10[0-2]*.sh t40[01]*.sh t530*.sh)"
    ;;
  redis) make MALLOC=libc && ./runtest --clients 4 \
    --single unit/type/string --single unit/type/list --single unit/type/hash --single unit/type/zset ;;
  busybox)
    # Without the tests of mount and its kin, which change the machine.
    make HOSTCC="$CC" defconfig && make CC="$CC" HOSTCC="$CC" && cd testsuite &&
      SKIP_INTERNET_TESTS=1 SKIP_KNOWN_BUGS=1 ./runtest bc bunzip2 cp cut dc dd diff expr find grep gzip od patch \
        printf sed sha1sum sha256sum sha512sum sort tar tr unzip xargs
    ;;
  python3.11)
    # Debian's pyexpat compiles only into the interpreter, with gcc too, so there are no tests of XML.
    ./configure && make &&
      ./python -m test -j2 test_{array,ast,bytes,cmath,decimal,dict,exceptions,float,gc,generators,grammar,hashlib} \
        test_{itertools,json,list,long,math,pickle,re,set,struct,threading,unicode,zlib}
    ;;
  *) echo "world.sh: there is no recipe for '$1'" && return 1 ;;
  esac
}

# SQLite's tests of permissions refuse to run as root.
unprivileged() {
  ((EUID)) || { chmod a+x .. && chown -R nobody . && set -- setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"; }
  "$@"
}

# The groups that need no terminal, no locales and no particular user. Each fails if its output differs.
bash_tests() {
  local group
  mkdir scratch
  for group in arith array2 assoc braces case comsub cond dollars exp-tests func getopts heredoc ifs \
    quote rhs-exp shopt tilde type varenv; do
    PATH=$PWD/..:$PATH THIS_SH=$PWD/../bash BUILD_DIR=$PWD/.. BASH_TSTOUT=$PWD/output TMPDIR=$PWD/scratch \
      sh "run-$group" || return
  done
}

"$tools/install-packages.sh" dpkg-dev make file tcl-dev zlib1g-dev libffi-dev g++ cmake meson \
  autoconf automake autopoint bison libtool pkg-config bzip2 zip
work=$(mktemp -d)
"$tc" install "$work/bin"
export PATH=$work/bin:$PATH CC=cc AR=ar RANLIB=ranlib CFLAGS='-O2 -g' MAKEFLAGS
MAKEFLAGS=-j$(nproc)

failed=0 count=0
for package in "${packages[@]}"; do
  printf '%2d/%d  %-14s' $((++count)) ${#packages[@]} "$package"
  folder=$work/${package/:/-} SECONDS=0
  cp -Rp "$("$tools/debian-source.sh" "${package%:*}")" "$folder"
  if (cd "$folder" && build "$package") </dev/null >"$folder.log" 2>&1; then
    printf '%4d s  ok\n' $SECONDS
  else
    printf '%4d s  FAILED: see %s\n' $SECONDS "$folder.log"
    failed=1
  fi
done
((failed)) || rm -rf "$work"
exit $failed
