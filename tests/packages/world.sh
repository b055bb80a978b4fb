#!/usr/bin/env bash
# Usage: world.sh TC [--lto] [PACKAGE]...
# Builds Debian's source packages through their own build systems, with tc as every tool, and runs their own tests.
# Each is also configured for gcc, and the headers that this generates must be the same but for world-differences.txt.
set -euo pipefail

# The packages' tests rely on signals that a background job inherits as ignored, and that a shell cannot restore.
if [[ $(trap -p) ]]; then
  exec env --default-signal bash "$0" "$@"
fi

tests=$(realpath "$(dirname "$0")/..")
tc=$(realpath "$1")
shift
has_lto=false
if [[ ${1-} == --lto ]]; then
  has_lto=true
  shift
fi
packages=("$@")
((${#packages[@]})) || packages=(zlib bzip2 lua5.4 libzstd libzstd:cmake libzstd:meson sqlite3
  make-dfsg ncurses bash curl git redis busybox python3.11 dash:deb libmd:deb)

configure() {
  case $1 in
  zlib) ./configure --static ;;
  libzstd:cmake)
    cmake -S build/cmake -B out -DCMAKE_CXX_COMPILER=/usr/bin/g++ -DZSTD_BUILD_TESTS=ON -DZSTD_FUZZER_FLAGS=-T10s \
      -DZSTD_ZSTREAM_FLAGS=-T10s
    ;;
  libzstd:meson) meson setup build/meson out -Dbin_tests=true ;;
  sqlite3) sh configure --disable-shared ;;
  make-dfsg) autoreconf -fi && ./configure --without-guile ;;
  ncurses*) ./configure --with-shared --enable-rpath --without-cxx --without-ada --without-debug --without-tests ;;
  bash* | python3.11) ./configure ;;
  curl) autoreconf -i && ./configure --without-ssl --disable-static ;;
  busybox) make HOSTCC="$CC" defconfig ;;
  esac
}

# Each recipe ends with the package's offline tests, or with the stated part of them.
build() {
  case $1 in
  zlib) make test ;;
  bzip2) make CC="$CC" AR="$AR" RANLIB="$RANLIB" libbz2.a bzip2 bzip2recover test ;;
  lua5.4*)
    # The package has no tests, and its Makefile needs a header that Debian's rules write.
    echo '#define DEB_HOST_MULTIARCH "none"' >src/lua5.4-deb-multiarch.h
    rm src/luac.c
    $CC -O2 -g -DLUA_USE_LINUX src/*.c -lm -o lua && ./lua "$tests/workloads/mixed.lua" &&
      ./lua -e "print(pcall(function() io.popen('kill -INT \$PPID'):close() while true do end end))" | grep interrupted
    ;;
  libzstd) make check ;;
  libzstd:cmake) make -C out && ctest --test-dir out -R 'fuzzer|zstreamtest' ;;
  libzstd:meson) meson test -C out test-invalidDictionaries test-decodecorpus test-poolTests test-longmatch ;;
  sqlite3)
    # These two fail on Debian's source with gcc too.
    export QUICKTEST_OMIT='^io.test$,^recover.test$'
    make testfixture sqlite3 && unprivileged ./testfixture test/veryquick.test
    ;;
  make-dfsg) make MAKEINFO=true && make MAKEINFO=true check ;;
  ncurses*)
    # The package has no tests that run without a person, so its terminal compiler makes a round trip, and a program
    # on a pseudo-terminal reads the line's speed.
    export LD_LIBRARY_PATH=lib TERMINFO=compiled
    make && progs/tic -x -o compiled misc/terminfo.src && progs/infocmp xterm | grep 'clear=\\E\[H\\E\[2J' &&
      $CC -Iinclude "$tests/workloads/terminal.c" -Llib -lncurses -o terminal &&
      TERM=xterm script -qec 'stty 9600 && ./terminal' /dev/null
    ;;
  bash*) make all recho zecho printenv xcase && (cd tests && bash_tests) ;;
  curl)
    # Some tests name other hosts, so these get a network that has only loopback. 165 needs the locale en_US.
    make && USER=root unshare -rn sh -c "ip link set lo up && make test TFLAGS='-a -n 1 to 699 1300 to 1399 !165'"
    ;;
  git)
    export NO_GETTEXT=1 NO_CURL=1 NO_EXPAT=1 NO_OPENSSL=1 NO_TCLTK=1 NO_PERL=1 NO_PYTHON=1
    make CC="$CC" && make -k -C t T="$(cd t && echo t00[0-1]*.sh t1[0-3]*.sh t2[0-2]*.sh t3[0-1]*.sh t40[0-3]*.sh \
      t41*.sh t530*.sh t60*.sh t7[0-1]*.sh t8*.sh)"
    ;;
  redis)
    make MALLOC=libc && printf -- '--single unit/%s\n' type/{string,incr,list,set,hash,zset,stream} \
      {bitfield,bitops,dump,expire,functions,geo,hyperloglog,keyspace,multi,protocol,pubsub,scan,scripting,sort} |
      xargs ./runtest --clients 4
    ;;
  busybox) make CC="$CC" HOSTCC="$CC" && cd testsuite && busybox_tests ;;
  python3.11)
    # Debian's pyexpat compiles only into the interpreter, with gcc too, so there are no tests of XML.
    make && xargs ./python -m test -j2 <"$tests/workloads/python-tests.txt"
    ;;
  *) echo "world.sh: there is no recipe for '$1'" && return 1 ;;
  esac
}

# Prints the lines of the generated headers that differ from gcc's and are not known to. Runs in tc's folder.
new_differences() {
  local header
  find . -name '*.h' -newer "$work/start" -type f | while read -r header; do
    diff "$1/$header" "$header" | grep '^[<>]' | grep -vEf <(grep -v '^;' "$tests/packages/world-differences.txt")
  done
}

# Only compiles the package, and fails if -Wall -Wextra draws a warning from tc that it does not from gcc.
compare_warnings() {
  mkdir -p "$work/watching" && PATH=$work/watching:$PATH && touch "$2"
  printf '#!/bin/sh\nexec /usr/bin/python3 -I %q %q %q "$@"\n' "$tests/packages/compare-warnings.py" "$tc" "$2" >"$work/watching/cc"
  chmod +x "$work/watching/cc"
  case $1 in
  lua5.4) echo '#define DEB_HOST_MULTIARCH "none"' >src/lua5.4-deb-multiarch.h && cc -O2 -c src/*.c ;;
  sqlite3) make sqlite3.lo ;;
  *) make CC=cc HOSTCC=cc MAKEINFO=true MALLOC=libc NO_{GETTEXT,CURL,EXPAT,OPENSSL,TCLTK,PERL,PYTHON}=1 ;;
  esac && ! sort -u "$2" | grep .
}

# Builds the binary packages as Debian does, and fails if one has other dependencies than Debian's own build of it.
# Tools such as dpkg-shlibdeps ignore a failure of objdump, so only the result tells.
compare_dependencies() {
  local built name version field ours debians status=0
  mkdir "$1.out" && cp -Rp . "$1.out/source" && cd "$1.out/source" &&
    env -u CC -u AR -u RANLIB -u CFLAGS -u MAKEFLAGS dpkg-buildpackage -b -uc -us || return
  for built in ../*.deb; do
    name=$(dpkg-deb -f "$built" Package) version=$(dpkg-deb -f "$built" Version)
    [[ $name == *-dbgsym ]] && continue
    for field in Depends Pre-Depends; do
      ours=$(dpkg-deb -f "$built" $field)
      debians=$(apt-cache show "$name=$version" | sed -n "s/^$field: //p" | head -1)
      echo "$name: $field: '$ours'; Debian has '$debians'"
      [[ $ours == "$debians" ]] || status=1
    done
  done
  return $status
}

try() {
  local package=$1 folder=$2 source
  source=$("$tests/common/debian-source.sh" "${package%:*}") && touch "$work/start" && cp -Rp "$source" "$folder" &&
    cd "$folder" || return
  if [[ $package == *:deb ]]; then
    compare_dependencies "$folder"
    return
  elif [[ $package == *:warnings ]]; then
    configure "${package%:*}" && compare_warnings "${package%:*}" "$folder.differences"
    return
  elif [[ $package == *:portcosmo ]]; then
    "$tests/packages/late-constants.sh" "$work/late" || return
    CC="cc -fportcosmo -isystem $work/late"
    # Every link needs the values, those of configure and of the build's own tools too.
    mkdir -p "$work/late/bin" && PATH=$work/late/bin:$PATH
    printf '#!/bin/sh\nexec %s/bin/cc -L%s/late -l:constants.a "$@"\n' "$work" "$work" >"$work/late/bin/cc"
    chmod +x "$work/late/bin/cc"
    configure "$package" || return
  else
    cp -Rp "$source" "$folder-gcc" && (cd "$folder-gcc" && PATH=${PATH#*:} configure "$package") &&
      configure "$package" || return
    new_differences "$folder-gcc" >"$folder.differences"
  fi
  build "$package" && ! grep -s . "$folder.differences"
}

# SQLite's tests of permissions refuse to run as root.
unprivileged() {
  ((EUID)) || { chmod a+x .. && chown -R nobody . && set -- setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"; }
  "$@"
}

# Each group fails if its output differs. Those left out print the same with gcc's build as with tc's: they need
# a terminal, locales, a user other than root, or particular open descriptors.
bash_tests() {
  local script status=0 omitted='alias|builtins|execscript|glob-test|intl|nameref|new-exp|printf|read|test|vredir'
  mkdir scratch
  for script in run-*; do
    [[ $script =~ ^run-(all|minimal|gprof|$omitted)$ ]] ||
      PATH=$PWD/..:$PATH THIS_SH=$PWD/../bash BUILD_DIR=$PWD/.. BASH_TSTOUT=$PWD/output TMPDIR=$PWD/scratch \
        sh "$script" || { echo "FAILED: $script" && status=1; }
  done
  return $status
}

# Only tools that work on files of their own: the tests of others use the network or change the machine.
busybox_tests() {
  # The suite's own echo garbles \0, whoever compiles it.
  export ECHO=/bin/echo
  SKIP_INTERNET_TESTS=1 SKIP_KNOWN_BUGS=1 ./runtest awk basename bc bunzip2 bzcat cal cat cmp comm cp cpio cut dc dd \
    diff dirname du echo expand expr factor find fold grep gunzip gzip head hexdump ln ls md5sum mkdir mv nl od paste \
    patch printf readlink realpath rev rm rmdir sed seq sha1sum sha256sum sha3sum sha512sum sort strings sum tail tar \
    tee test touch tr tsort unexpand uniq unlzma unzip uuencode wc xargs xxd
}

"$tests/common/install-packages.sh" dpkg-dev make file tcl-dev zlib1g-dev libffi-dev g++ cmake meson \
  autoconf automake autopoint bison libtool pkg-config bzip2 zip iproute2 bsdutils debhelper fakeroot po-debconf
work=$(mktemp -d)
"$tc" install "$work/bin"
if $has_lto; then
  # Some packages ignore CFLAGS, so the compiler itself gets the flag.
  for name in cc gcc; do
    rm "$work/bin/$name"
    printf '#!/bin/sh\nexec %q cc -flto "$@"\n' "$tc" >"$work/bin/$name"
    chmod +x "$work/bin/$name"
  done
fi
export PATH=$work/bin:$PATH CC=cc AR=ar RANLIB=ranlib CFLAGS='-O2 -g' MAKEFLAGS
MAKEFLAGS=-j$(nproc)

failed=0 count=0
for package in "${packages[@]}"; do
  printf '%2d/%d  %-20s' $((++count)) ${#packages[@]} "$package"
  folder=$work/${package/:/-} SECONDS=0
  if (try "$package" "$folder") </dev/null >"$folder.log" 2>&1; then
    printf '%4d s  ok\n' $SECONDS
  else
    printf '%4d s  FAILED: see %s\n' $SECONDS "$folder.log"
    failed=1
  fi
done
((failed)) || rm -rf "$work"
exit $failed
