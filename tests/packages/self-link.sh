#!/usr/bin/env bash
# Usage: self-link.sh TC [PROFILE]
# Has TC link tc as rustc's linker, has the result link tc again, and checks that the two are the same bytes.
set -euo pipefail

tc=$(realpath "$1")
profile=${2:-release}
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Usage: link_with LINKER COPY
# cargo does not see that the linker has changed, so the old program is removed to make it link again.
link_with() {
  ln -sf "$1" "$work/cc"
  rm -f "$work/tc"
  cargo rustc --locked --profile "$profile" --bin tc -- -C "linker=$work/cc" "--emit=link=$work/tc"
  mv "$work/tc" "$2"
}

cp "$tc" "$work/0"
link_with "$work/0" "$work/1"
link_with "$work/1" "$work/2"
(cd "$work" && sha256sum 1 2 && cmp 1 2)
echo "tc links tc, which links the same tc again."
