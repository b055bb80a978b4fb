#!/usr/bin/env python3
"""Holds tc against gcc on fresh Csmith programs, taking the levels in turn, for a given time.

Each program that differs is kept under target/fuzz, with the passes that hide the difference, and reduced by C-Vise.
"""

import argparse
import random
import shlex
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import conform

LEVELS = ["-O2", "-Os", "-O1", "-O2", "-Og", "-O0"]
PASSES = "inline split library rotate thread dead-store convert divide reduce hoist tail-call pin".split()
INCLUDE = "-I/usr/include/csmith"
FINDINGS = Path(__file__).resolve().parents[1] / "target/fuzz"


def tools(options: argparse.Namespace, flags: str) -> argparse.Namespace:
    arch = "i686" if options.arch == "i386" else options.arch
    return argparse.Namespace(
        mode="random",
        cc=f"{shlex.quote(options.tc)} cc --target={arch}-linux-gnu -static -fopt-verify {flags}",
        reference=f"{arch}-linux-gnu-gcc -static",
        runner="" if arch in ("x86_64", "i686") else f"qemu-{arch}",
    )


def differs(seed: int, options: argparse.Namespace, flags: str) -> bool:
    return conform.judge(seed, tools(options, flags)) not in (conform.PASSED, conform.LEFT_OUT)


def reduce(seed: int, options: argparse.Namespace, level: str) -> None:
    """The sanitizer keeps C-Vise from drifting into a program whose behaviour is undefined."""
    folder, chosen = FINDINGS / f"{options.arch}{level}-{seed}", tools(options, level)
    folder.mkdir(parents=True, exist_ok=True)
    culprits = [name for name in PASSES if not differs(seed, options, f"{level} -fopt-skip={name}")]
    print(f"{folder}: agrees without: {' '.join(culprits) or '(no single pass)'}", flush=True)
    subprocess.run(["csmith", "--seed", str(seed), "-o", "whole.c"], cwd=folder, check=True)
    shutil.copy(folder / "whole.c", folder / "reduced.c")
    (folder / "differs.sh").write_text(f"""#!/bin/sh -e
gcc -O1 {INCLUDE} -Werror=uninitialized -Werror=return-type -Werror=implicit -Werror=int-conversion \\
  -fsanitize=undefined,address -fno-sanitize-recover reduced.c -o checked
timeout 5 ./checked
{chosen.reference} -w {INCLUDE} reduced.c -o theirs
timeout 5 {chosen.runner} ./theirs >expected
{chosen.cc} -w {INCLUDE} reduced.c -o ours || exit $(($? == 1))
! timeout 5 {chosen.runner} ./ours | cmp -s - expected
""")
    (folder / "differs.sh").chmod(0o755)
    subprocess.run(["cvise", "--tidy", "differs.sh", "reduced.c"], cwd=folder, check=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tc")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--arch", default="x86_64")
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 30), help="the first one")
    options = parser.parse_args()

    deadline, count = time.monotonic() + 60 * options.minutes, 0
    found: list[tuple[int, str]] = []
    with ThreadPoolExecutor() as pool:
        while time.monotonic() < deadline:
            cases = list(enumerate(LEVELS, options.seed + count))
            verdicts = pool.map(lambda case: differs(case[0], options, case[1]), cases)
            found += [case for case, verdict in zip(cases, verdicts) if verdict]
            count += len(cases)
    print(f"{len(found)} of {count} programs differ, from seed {options.seed}", flush=True)
    for seed, level in found:
        reduce(seed, options, level)
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
