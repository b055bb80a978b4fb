#!/usr/bin/env bash
# Usage: linux.sh TC ARCH [COMMAND]
# Builds a small Linux and BusyBox from Debian's sources, with tc as every tool, and boots them on two processors.
# The machine runs COMMAND and turns itself off. Without one, it gives a shell, which `poweroff -f` ends.
set -euo pipefail

tests=$(realpath "$(dirname "$0")/..")
tc=$(realpath "$1")
arch=$2

options=(64BIT MMU SMP PRINTK TTY BLK_DEV_INITRD BINFMT_ELF BINFMT_SCRIPT PROC_FS SYSFS DEVTMPFS MULTIUSER FUTEX
  POSIX_TIMERS STACKPROTECTOR CC_OPTIMIZE_FOR_PERFORMANCE)
case $arch in
x86_64)
  kernel_arch=x86_64 image=arch/x86/boot/bzImage console=ttyS0 machine=() packages=(qemu-system-x86 libc6-dev libelf-dev)
  options+=(ACPI PCI SERIAL_8250 SERIAL_8250_CONSOLE)
  ;;
riscv64)
  kernel_arch=riscv image=arch/riscv/boot/Image console=ttyS0 machine=(-machine virt)
  packages=(qemu-system-misc libc6-dev-riscv64-cross)
  options+=(FPU RISCV_ISA_FALLBACK SERIAL_8250 SERIAL_8250_CONSOLE SERIAL_OF_PLATFORM)
  ;;
aarch64)
  kernel_arch=arm64 image=arch/arm64/boot/Image console=ttyAMA0 machine=(-machine virt -cpu cortex-a53)
  packages=(qemu-system-arm libc6-dev-arm64-cross)
  options+=(SERIAL_AMBA_PL011 SERIAL_AMBA_PL011_CONSOLE)
  ;;
*) echo "linux.sh: ARCH is x86_64, riscv64 or aarch64" >&2 && exit 1 ;;
esac
"$tests/common/install-packages.sh" linux-source-6.12 dpkg-dev make flex bison bc bzip2 xz-utils "${packages[@]}"
busybox=$("$tests/common/debian-source.sh" busybox)
work=$(mktemp -d)
cd "$work"

"$tc" install bin >/dev/null
"$tc" install bin --prefix "$arch-linux-gnu-" >/dev/null
PATH=$work/bin:$PATH
make=(make -s "-j$(nproc)" "CROSS_COMPILE=$arch-linux-gnu-")

build_kernel() {
  mkdir linux
  tar -xf /usr/src/linux-source-6.12.tar.xz -C linux --strip-components=1
  cd linux
  "${make[@]}" "ARCH=$kernel_arch" tinyconfig
  for option in "${options[@]}"; do
    scripts/config --enable "$option"
  done
  scripts/config --disable CC_OPTIMIZE_FOR_SIZE
  "${make[@]}" "ARCH=$kernel_arch" olddefconfig
  "${make[@]}" "ARCH=$kernel_arch" "${image##*/}"
}

build_busybox() {
  cp -R "$busybox" busybox
  cd busybox
  "${make[@]}" defconfig
  sed -i 's/^# CONFIG_STATIC is not set/CONFIG_STATIC=y/' .config
  "${make[@]}" busybox
}

for part in kernel busybox; do
  echo "building $part" >&2
  # Within `if` or `||`, the shell would go on after a failure.
  ("build_$part") >"$part.log" 2>&1 </dev/null &
  wait $! || { tail -20 "$part.log" && echo "FAILED: see $work/$part.log" && exit 1; }
done

echo "${3:-setsid cttyhack sh}" >job
cat >init <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
sh -e /job && echo "the job is done"
poweroff -f
END
linux/usr/gen_init_cpio - >root.cpio <<'END'
dir /bin 755 0 0
dir /dev 755 0 0
dir /proc 755 0 0
dir /sys 755 0 0
nod /dev/console 600 0 0 c 5 1
file /bin/busybox busybox/busybox 755 0 0
file /init init 755 0 0
file /job job 644 0 0
END

qemu=("qemu-system-$arch" "${machine[@]}" -smp 2 -m 256 -kernel "linux/$image" -initrd root.cpio -no-reboot
  -append "console=$console quiet panic=-1" -display none -serial mon:stdio -nic none)
if (($# > 2)); then
  timeout 120 "${qemu[@]}" </dev/null | tee console.log
  grep -q "the job is done" console.log
else
  "${qemu[@]}"
fi
rm -rf "$work"
