#!/usr/bin/env bash
# Checks the format and the lints of the Rust, shell and Python sources, and the types of the Python.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo fmt --check
cargo clippy --locked --all-targets -- -D warnings

tests/common/install-packages.sh shellcheck python3-venv
shellcheck .ci/run tests/*.sh tests/*/*.sh tests/packages/world/*.sh src/image/ape/start.sh

python=target/python
[[ -x $python/bin/mypy ]] || { python3 -m venv $python && $python/bin/pip install -q ruff==0.14.0 mypy==1.18.2; }
$python/bin/ruff check --no-cache tests runtime
$python/bin/mypy --strict --cache-dir $python/cache tests/{bench,packages/world,random,suites}/*.py runtime/libc/*/*.py
