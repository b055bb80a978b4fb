#!/usr/bin/env bash
# Usage: time-os.sh TC
# Times the flat binaries of examples/os, built in turn by tc and by nasm, gcc -O0, ld and objcopy.
set -euo pipefail

tc=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/../../examples/os/." "$work"
cd "$work"
sources=(main.c cpu.c serial.c disk.c shell.c fs.c)

# gcc lacks tc's builtins for kernels.
cat >builtins.h <<'END'
#define __builtin_inb(port) ({ unsigned char v; asm volatile("inb %w1, %0" : "=a"(v) : "d"(port)); v; })
#define __builtin_inw(port) ({ unsigned short v; asm volatile("inw %w1, %0" : "=a"(v) : "d"(port)); v; })
#define __builtin_outb(port, v) ({ asm volatile("outb %b0, %w1" : : "a"(v), "d"(port)); })
#define __builtin_outw(port, v) ({ asm volatile("outw %w0, %w1" : : "a"(v), "d"(port)); })
#define __builtin_hlt() ({ asm volatile("hlt"); })
#define __builtin_lidt(...) ({ asm volatile("lidt (%0)" : : "r"(__VA_ARGS__) : "memory"); })
#define __builtin_gdt_flush(...) ({ asm volatile("lgdt (%0); ljmp $8, $1f; 1:" : : "r"(__VA_ARGS__) : "memory"); })
END
libgcc=$(i686-linux-gnu-gcc -print-libgcc-file-name)

ours() {
  for stage in boot stage2; do "$tc" nasm -f bin $stage.asm -o $stage.bin; done
  "$tc" cc --target=kernel --format bin --flat-base 0x10000 entry.asm "${sources[@]}" -o kernel.bin
}

theirs() {
  for stage in boot stage2; do nasm -f bin $stage.asm -o $stage.bin; done
  nasm -f elf32 entry.asm
  i686-linux-gnu-gcc -O0 -ffreestanding -fno-pie -include builtins.h -c "${sources[@]}"
  i686-linux-gnu-ld -N -e 0x10000 -Ttext 0x10000 --no-warn-rwx-segments -z noexecstack \
    --defsym _bss_start=__bss_start --defsym _bss_end=_end entry.o "${sources[@]/%.c/.o}" "$libgcc" -o kernel
  i686-linux-gnu-objcopy -O binary kernel kernel.bin
}

for _ in {1..21}; do
  start=$EPOCHREALTIME
  ours
  middle=$EPOCHREALTIME
  theirs
  echo "$start $middle $EPOCHREALTIME"
done | awk '{ printf "%.1fx: %.1f ms against %.1f ms\n", ($3 - $2) / ($2 - $1), 1000 * ($2 - $1), 1000 * ($3 - $2) }' |
  sort -n | sed -n 11p
