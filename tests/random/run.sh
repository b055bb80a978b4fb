#!/usr/bin/env bash
# Usage: run.sh ARGUMENT OF compare.py...
# Installs what compare.py needs, and runs it.
set -euo pipefail
here=$(dirname "$0")

"$here/../common/install-packages.sh" python3 csmith libcsmith-dev qemu-user gcc libc6-dev gcc-i686-linux-gnu \
  gcc-riscv64-linux-gnu gcc-aarch64-linux-gnu libc6-dev-i386-cross libc6-dev-riscv64-cross libc6-dev-arm64-cross
"$here/compare.py" "$@"
