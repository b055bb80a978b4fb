#!/usr/bin/env bash
# Usage: late-constants.sh FOLDER
# Writes an errno.h, a signal.h and a termios.h whose constants are `extern const` objects, as under Cosmopolitan Libc,
# and constants.a, which defines those with this machine's values. It uses the cc and ar in PATH.
set -euo pipefail

mkdir -p "$1"
cd "$1"

macros() { cc -D_GNU_SOURCE -dM -E "$@" - </dev/null | cut -d' ' -f2 | sort; }

# convert HEADER TYPE PATTERN
convert() {
  local names name
  names=$(comm -13 <(macros -include sys/types.h) <(macros -include "$1.h") | grep -xE "$3" |
    grep -vxE 'SIGSTKSZ|SIGRTM..|NCCS')
  {
    echo "#include_next <$1.h>"
    for name in $names; do
      printf '#ifdef %s\n#undef %s\nextern const %s late_%s;\n#define %s late_%s\n#endif\n' \
        "$name" "$name" "$2" "$name" "$name" "$name"
    done
  } >"$1.h"
  {
    echo "#include <$1.h>"
    for name in $names; do echo "const $2 late_$name = $name;"; done
  } | cc -D_GNU_SOURCE -fPIC -xc -c - -o "$1.o"
}

convert errno int 'E[A-Z0-9]+'
convert signal int 'SIG[A-Z0-9]+|SA_[A-Z]+|SIG_(BLOCK|UNBLOCK|SETMASK)'
convert termios unsigned '[A-Z][A-Z0-9]+'
ar rc constants.a errno.o signal.o termios.o
