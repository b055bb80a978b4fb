#!/usr/bin/env bash
# Usage: run.sh [ARGUMENT FOR CARGO TEST]...
# Installs the tools that the tests compare tc with, and runs the tests.
set -euo pipefail
cd "$(dirname "$0")/.."

tests/common/install-packages.sh gcc libc6-dev binutils make nasm strace tzdata \
  gcc-i686-linux-gnu libc6-dev-i386-cross qemu-system-x86 qemu-system-misc qemu-user \
  gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-system-arm wine64 zsh fish man-db busybox python3 \
  g++ gcc-riscv64-linux-gnu libc6-dev-riscv64-cross libmpfr-dev gdb gdb-multiarch elfutils llvm ccache distcc cmake meson dpkg-dev \
  acl fakeroot ovmf qemu-efi-aarch64
cargo test --locked "$@"
