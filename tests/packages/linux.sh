#!/usr/bin/env bash
# Usage: linux.sh TC ARCH TASK [VERSION]
# Builds Debian's Linux and BusyBox with tc as every tool, and boots them in QEMU on two processors.
#
#   shell      a small kernel, which gives a shell that `poweroff -f` ends
#   small      the same kernel, which must run a few programs
#   defconfig  `defconfig`, which must build without a warning, load its modules, and boot 50 times
#   kunit      `defconfig` with all of KUnit's suites, which must pass
set -euo pipefail

tests=$(realpath "$(dirname "$0")/..")
tc=$(realpath "$1")
arch=$2
task=$3
version=${4:-6.12}

small_options=(64BIT MMU SMP PRINTK TTY BLK_DEV_INITRD BINFMT_ELF BINFMT_SCRIPT PROC_FS SYSFS DEVTMPFS MULTIUSER FUTEX
  POSIX_TIMERS STACKPROTECTOR)
case $arch in
x86_64)
  kernel_arch=x86_64 image=arch/x86/boot/bzImage console=ttyS0
  # With a thread for each processor, QEMU 7 now and then runs an `int3` that Linux has already patched away.
  machine=(-cpu max -accel "tcg,thread=single")
  packages=(qemu-system-x86 libelf-dev)
  small_options+=(ACPI PCI SERIAL_8250 SERIAL_8250_CONSOLE)
  ;;
riscv64)
  kernel_arch=riscv image=arch/riscv/boot/Image console=ttyS0
  machine=(-machine virt)
  packages=(qemu-system-misc libc6-dev-riscv64-cross)
  small_options+=(FPU RISCV_ISA_FALLBACK SERIAL_8250 SERIAL_8250_CONSOLE SERIAL_OF_PLATFORM)
  ;;
aarch64)
  kernel_arch=arm64 image=arch/arm64/boot/Image console=ttyAMA0
  machine=(-machine virt -cpu "max,pauth-impdef=on")
  packages=(qemu-system-arm libc6-dev-arm64-cross)
  small_options+=(SERIAL_AMBA_PL011 SERIAL_AMBA_PL011_CONSOLE)
  ;;
*) echo "linux.sh: ARCH is x86_64, riscv64 or aarch64" >&2 && exit 1 ;;
esac

build() {
  make -s "-j$(nproc)" "CROSS_COMPILE=$arch-linux-gnu-" "$@"
}

build_linux() {
  build -C linux "ARCH=$kernel_arch" "$@"
}

# Usage: configure BASE [OPTION]...
configure() {
  build_linux "$1"
  shift
  for option in "$@"; do
    linux/scripts/config --file linux/.config --enable "$option"
  done
  build_linux olddefconfig
}

unpack_linux() {
  mkdir linux
  tar -I 'xz -T0' -xf "/usr/src/linux-source-$version.tar.xz" -C linux --strip-components=1
}

make_small_kernel() {
  configure tinyconfig "${small_options[@]}"
  build_linux "${image##*/}"
}

make_default_kernel() {
  configure defconfig
  build_linux all 2>&1 | tee warnings
  [[ ! -s warnings ]]
  build_linux "INSTALL_MOD_PATH=$PWD/root" INSTALL_MOD_STRIP=1 modules_install
}

make_kunit_kernel() {
  configure defconfig KUNIT KUNIT_ALL_TESTS
  build_linux "${image##*/}"
}

make_busybox() {
  cp -R "$busybox" busybox
  build -C busybox defconfig
  sed -i 's/^# CONFIG_STATIC is not set/CONFIG_STATIC=y/' busybox/.config
  build -C busybox busybox
  install -D busybox/busybox root/bin/busybox
}

# Runs a function, and shows its output only if it fails.
step() {
  echo "${1//_/ }" >&2
  # Within `if` or `||`, the function would go on after a failure.
  "$1" >"$1.log" 2>&1 </dev/null &
  wait $! || { tail -20 "$1.log" && echo "FAILED: see $work/$1.log" && exit 1; }
}

# Makes the machine's files, with the commands on standard input as what it runs.
pack() {
  cat >root/job
  cat >root/init <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /dev /proc /sys
mount -t devtmpfs none /dev
mount -t proc none /proc
mount -t sysfs none /sys
exec </dev/console >/dev/console 2>&1
sh -e /job && echo "the job is done"
poweroff -f
END
  chmod +x root/init
  (cd root && find . | cpio -o -H newc --quiet) >root.cpio
}

# Usage: start SECONDS LOG_LEVEL
start() {
  timeout --foreground "$1" "qemu-system-$arch" "${machine[@]}" -smp 2 -m 2048 -kernel "linux/$image" -initrd root.cpio \
    -append "console=$console loglevel=$2 panic=-1" -no-reboot -display none -serial mon:stdio -nic none
}

# Usage: boot SECONDS PATTERN
# Fails unless the job succeeds, and no line on the console matches the pattern.
boot() {
  start "$1" 7 </dev/null >console.log || true
  if grep -aE "$2" console.log || ! grep -aq "the job is done" console.log; then
    echo "FAILED: see $work/console.log" && exit 1
  fi
}

run_programs() {
  pack <<'END'
test "$(nproc)" = 2
test "$(seq 1000 | sort -rn | gzip | gunzip | head -1)" = 1000
END
  for ((count = 0; count < $1; count++)); do
    boot 120 "$faults"
  done
}

# A driver may find no device, but the kernel must take each module's format. Each follows those that it needs.
load_modules() {
  awk -F '[: ]+' '{ for (i = 1; i <= NF; i++) if ($i) print $i, $1 }' root/lib/modules/*/modules.dep | tsort >root/order
  pack <<'END'
cd /lib/modules/*
for module in $(cat /order); do
  insmod "$module" || true
done
echo "modules loaded: $(wc -l </proc/modules)"
test -n "$(cat /proc/modules)"
END
  boot 1800 "$faults|invalid module format"
  echo "$(grep -ao "modules loaded: [0-9]*" console.log) of $(wc -l <root/order)"
  rm -r root/lib
}

run_kunit() {
  pack </dev/null
  boot 3600 'Kernel panic'
  # One suite asks for a kind of breakpoint that Linux refuses on AArch64.
  if grep -a '] not ok ' console.log | sed "s/^/$arch /" | grep -v '^aarch64 .* hw_breakpoint'; then
    echo "FAILED: see $work/console.log" && exit 1
  fi
  echo "suites passed: $(grep -acE '\] ok [0-9]+ ' console.log)"
}

faults='BUG:|WARNING:|Oops|Kernel panic'
"$tests/common/install-packages.sh" "linux-source-$version" dpkg-dev make flex bison bc bzip2 xz-utils cpio kmod \
  libc6-dev libssl-dev "${packages[@]}"
busybox=$("$tests/common/debian-source.sh" busybox)
work=$(mktemp -d)
cd "$work"
"$tc" install bin >/dev/null
"$tc" install bin --prefix "$arch-linux-gnu-" >/dev/null
PATH=$work/bin:$PATH

case $task in
shell | small) kernel=make_small_kernel ;;
defconfig) kernel=make_default_kernel ;;
kunit) kernel=make_kunit_kernel ;;
*) echo "linux.sh: TASK is shell, small, defconfig or kunit" >&2 && exit 1 ;;
esac
step unpack_linux
step "$kernel"
step make_busybox
case $task in
shell)
  pack <<<"setsid cttyhack sh"
  start 1d 4
  ;;
small) run_programs 1 ;;
defconfig)
  load_modules
  run_programs 50
  ;;
kunit) run_kunit ;;
esac
rm -rf "$work"
echo "Linux $version for $arch is done."
