# shellcheck shell=sh disable=SC2154,SC3013,SC3067
# Starts the loader, which is unpacked once. A warm start runs no other program. Comments are left out of the output.
ape_owns() { [ -O "$1" ] && [ ! -h "$1" ] && [ -x "$1" ]; }
# The shell would run a damaged loader as a script, and an empty one succeeds. So a loader is dated before the folder
# `.2001` beside it, and any later write to it shows in its date.
ape_has() { ape_loader=$1/@VERSION@-$ape_cpu && ape_owns "$1" && ape_owns "$ape_loader" && [ -s "$ape_loader" ]; }
ape_trusts() { ape_has "$1" && [ "$ape_loader" -ot "$1/.2001" ]; }
ape_folder=${XDG_CACHE_HOME:-$HOME/.cache}/tc-ape
if read -r ape_cpu 2>/dev/null </proc/sys/kernel/arch && ape_trusts "$ape_folder"; then
  exec "$ape_loader" "$0" "$@"
fi
ape_system=$(uname -sm 2>/dev/null || command -p uname -sm)
ape_cpu=${ape_system#* }
case $ape_system in
# @SYSTEMS@
*) printf '%s: this program has no code for %s\n' "$0" "$ape_system" >&2 && exit 126 ;;
esac
ape_prepare() {
  ape_trusts "$1" && return
  (
    umask 077 && PATH=/usr/bin:/bin:$PATH && mkdir -p -- "$1" && ape_owns "$1" || exit
    ape_draft=$(mktemp "$ape_loader.XXXXXX") || exit
    mkdir -p -- "$1/.2001" && touch -t 200101010000 -- "$1/.2001" &&
      dd bs=16 skip="${ape_blocks% *}" count="${ape_blocks#* }" conv=fsync <"$ape_self" >"$ape_draft" &&
      [ "$(wc -c <"$ape_draft")" -eq $((16 * ${ape_blocks#* })) ] &&
      touch -t 200001010000 -- "$ape_draft" && chmod 500 "$ape_draft" && mv -f "$ape_draft" "$ape_loader" && exit
    rm -f "$ape_draft"
    exit 1
  ) 2>/dev/null && ape_has "$1"
}
ape_self=$0
if { [ "${XDG_CACHE_HOME-}" ] || [ -O "$HOME" ]; } && ape_prepare "$ape_folder" ||
  ape_prepare "${TMPDIR:-/tmp}/tc-ape-$(command -p id -u)"; then
  exec "$ape_loader" "$0" "$@"
fi
printf '%s: cannot keep its loader in %s; set XDG_CACHE_HOME to a folder of your own\n' "$0" "${ape_loader%/*}" >&2
exit 126
