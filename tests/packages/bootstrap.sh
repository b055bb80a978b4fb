#!/usr/bin/env bash
# Usage: bootstrap.sh TC [ARCHITECTURE]...
# Builds Debian's TinyCC in three stages, starting once from tc and once from gcc, and checks that both chains reach
# the same bytes. TC_FLAGS holds more flags for tc, such as -O2. See docs/bootstrap.md.
set -euo pipefail

tests=$(realpath "$(dirname "$0")/..")
tc=$(realpath "$1")
shift
architectures=("$@")
((${#architectures[@]})) || architectures=(x86_64 i386 riscv64 aarch64)
read -ra tc_flags <<<"${TC_FLAGS:-}"

# Sets how to build for an architecture and how to run its programs.
describe() {
  case $1 in
  x86_64)
    triple=x86_64-linux-gnu libraries=/usr/lib/$triple
    runner=() routines=(libtcc1.c alloca86_64.S va_list.c dsohandle.c)
    ;;
  i386)
    triple=i686-linux-gnu libraries=/usr/$triple/lib
    runner=("$libraries/ld-linux.so.2" --library-path "$libraries") routines=(libtcc1.c alloca86.S dsohandle.c)
    ;;
  riscv64 | aarch64)
    triple=$1-linux-gnu libraries=/usr/$triple/lib
    runner=("qemu-$1" -L "/usr/$triple") routines=(lib-arm64.c dsohandle.c)
    ;;
  *) echo "bootstrap.sh: unknown architecture '$1'" >&2 && return 1 ;;
  esac
}

# Stands in for TinyCC's configure script, which runs what it builds and so cannot serve a foreign architecture.
configure() {
  local name=${1/aarch/arm}
  cat >config.h <<END
#define TCC_VERSION "$(cat "$source/VERSION")"
#define TCC_TARGET_${name^^} 1
#define CONFIG_TCC_CRTPREFIX "$libraries"
#define CONFIG_TCC_LIBPATHS "$libraries"
#define CONFIG_TCC_SYSINCLUDEPATHS "source/include:/usr/$triple/include:/usr/include/$triple:/usr/include"
END
  ln -s "$source" source
}

# Usage: stage FOLDER COMPILER...
# The compiler builds TinyCC, and the new TinyCC builds the helper routines that it links into its own output.
stage() {
  local folder=$1 routine
  shift
  mkdir -p "$folder"
  "$@" -w -I. source/tcc.c -o "$folder/tcc" -lm -ldl -lpthread
  for routine in "${routines[@]}"; do
    "${runner[@]}" "$folder/tcc" -c "source/lib/$routine" -o "$folder/${routine%.*}.o"
  done
  "${runner[@]}" "$folder/tcc" -ar rcs "$folder/libtcc1.a" "$folder"/*.o
}

# Usage: chain NAME COMPILER...
chain() {
  local name=$1 number
  shift
  stage "$name/1" "$@"
  for number in 1 2; do
    stage "$name/$((number + 1))" "${runner[@]}" "$name/$number/tcc" "-B$name/$number"
  done
}

# Prints the hashes of one file in stages 2 and 3 of both chains, and fails unless they are the same.
compare() {
  sha256sum {tc,gcc}/{2,3}/"$1" | tee hashes
  (($(cut -d ' ' -f 1 hashes | sort -u | wc -l) == 1))
}

"$tests/common/install-packages.sh" dpkg-dev gcc libc6-dev qemu-user \
  gcc-i686-linux-gnu libc6-dev-i386-cross gcc-riscv64-linux-gnu libc6-dev-riscv64-cross \
  gcc-aarch64-linux-gnu libc6-dev-arm64-cross
source=$("$tests/common/debian-source.sh" tcc)
work=$(mktemp -d)

for architecture in "${architectures[@]}"; do
  describe "$architecture"
  mkdir "$work/$architecture"
  cd "$work/$architecture"
  configure "$architecture"
  chain tc "$tc" cc "--target=$triple" "${tc_flags[@]}"
  chain gcc "$triple-gcc"
  echo "$architecture:"
  if ! { compare tcc && compare libtcc1.a; }; then
    echo "bootstrap.sh: the stages differ: see $PWD" >&2
    exit 1
  fi
done
rm -rf "$work"
echo "Stages 2 and 3 are identical, from tc and from gcc."
