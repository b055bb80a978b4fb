#!/usr/bin/env bash
# Usage: as-aarch64.sh COMMAND...
# Runs a command for which, and for which alone, the kernel hands AArch64 programs to QEMU. Needs Linux 6.7 or later.
set -euo pipefail

if ((EUID)); then
  exec unshare --map-root-user --mount "$0" "$EUID" "$@"
fi
user=$1
shift
mount -t binfmt_misc binfmt_misc /proc/sys/fs/binfmt_misc
cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
# Only one user exists here, so a real change of owner would give an error that fakeroot passes on.
export FAKEROOTDONTTRYCHOWN=1
exec unshare --map-user="$user" --map-group="$user" "$@"
