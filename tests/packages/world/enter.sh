#!/usr/bin/env bash
# Usage: enter.sh BASE FOLDER COMMAND...
# Runs a command in a Debian system of its own: the root BASE, with all changes kept in FOLDER.
# It needs a new namespace of mounts and one of processes, and so leaves nothing mounted or running.
set -euo pipefail

base=$1
folder=$2
shift 2
root=$folder/root

mkdir -p "$folder"/{changes,overlay,root,build}
mount -t overlay overlay -o "lowerdir=$base,upperdir=$folder/changes,workdir=$folder/overlay" "$root"
mkdir -p "$root"/{build,tests,outside}
mount --bind "$folder/build" "$root/build"
mount --bind -o ro "$(dirname "$0")/../.." "$root/tests"
mount -t proc proc "$root/proc"
mount -t sysfs -o ro sysfs "$root/sys"

mount -t tmpfs -o mode=755 tmpfs "$root/dev"
cp -a /dev/{null,zero,full,random,urandom,tty} "$root/dev"
mkdir "$root/dev/pts"
mkdir -m 1777 "$root/dev/shm"
mount -t devpts -o newinstance,ptmxmode=666,gid=5,mode=620 devpts "$root/dev/pts"
ln -s pts/ptmx "$root/dev/ptmx"
ln -s /proc/self/fd "$root/dev/fd"
ln -s fd/0 "$root/dev/stdin"
ln -s fd/1 "$root/dev/stdout"
ln -s fd/2 "$root/dev/stderr"

hostname localhost
[[ $(ip -o link show up) ]] || ip link set lo up

# After `chroot`, tests could not make namespaces of their own.
pivot_root "$root" "$root/outside"
hash -r
cd /build
umount -l /outside
# The shell stays as the first process, to collect orphans.
"$@"
exit
