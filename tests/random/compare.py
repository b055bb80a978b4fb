#!/usr/bin/env python3
"""Builds random programs with tc, at every level for every target, and checks that each prints what gcc's build does.

A program that differs is kept in target/random. With --reduce, C-Vise then makes a Csmith program small.
"""

import argparse
import itertools
import os
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import loops
import mixed

FINDINGS = Path(__file__).resolve().parents[2] / "target/random"
COMMON_FLAGS = ["-w", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-static", "-I/usr/include/csmith"]
# Without these, gcc takes 0.0 - (double) 0 for -0.0, and on i386 skips the rounding of a 64-bit integer to a float.
GCC_FLAGS = "-frounding-math -fexcess-precision=standard"
# Debian has no C library for RV32, so i386 stands in, with RV32's types.
GCC_LIKE_RV32 = f"i686-linux-gnu-gcc {GCC_FLAGS} -msse2 -mfpmath=sse -funsigned-char -malign-double -mlong-double-128"
LEVELS = ["-O0", "-Og -fPIC -g", "-Os", "-O1", "-O2", "-O2 -flto -g"]
PASSES = """inline inline-recursion tail-recursion arguments call-hoisting
    sroa sroa-calls library-calls loop-rotation jump-threading dead-ends dead-store if-conversion constant-division
    value-ranges restrict unrolling-short unrolling scalar-promotion unswitching final-values versioning
    versioning-indices loop-idioms vectorize vectorize-blocks predictive-commoning
    partial-redundancy conditional-constants code-hoisting reassociation range-tests unroll-and-jam
    bit-tests store-sinking sinking byte-merging strength-reduction licm tail-calls constant-hoisting""".split()
# Some of Csmith's programs never end. They are left out.
GCC_SECONDS = 1
TC_SECONDS = 60


@dataclass(frozen=True)
class Target:
    name: str
    gcc: str
    runner: str = ""
    has_int128: bool = True
    # For tc, where the name is more than an architecture.
    arch: str = ""
    flags: str = ""
    # What gcc builds needs no runner.
    is_gcc_native: bool = False

    def runner_for(self, compiler: str) -> str:
        return "" if self.is_gcc_native and compiler == self.gcc else self.runner


TARGETS = [
    Target("x86_64", f"gcc {GCC_FLAGS}"),
    Target("x86-64-v3", f"gcc {GCC_FLAGS}", arch="x86_64", flags="-march=x86-64-v3"),
    Target("i386-avx2", f"i686-linux-gnu-gcc {GCC_FLAGS} -msse2 -mfpmath=sse", has_int128=False, arch="i386",
           flags="-march=haswell"),
    Target("i386-sse", f"i686-linux-gnu-gcc {GCC_FLAGS} -msse2 -mfpmath=sse", has_int128=False, arch="i386",
           flags="-msse2 -mfpmath=sse"),
    Target("i386", f"i686-linux-gnu-gcc {GCC_FLAGS} -msse2 -mfpmath=sse", has_int128=False),
    Target("riscv64", f"riscv64-linux-gnu-gcc {GCC_FLAGS}", "qemu-riscv64"),
    Target("riscv32", GCC_LIKE_RV32, "qemu-riscv32", has_int128=False, is_gcc_native=True),
    Target("rv32imac", GCC_LIKE_RV32, "qemu-riscv32", has_int128=False, is_gcc_native=True, arch="riscv32",
           flags="-march=rv32imac"),
    Target("aarch64", f"aarch64-linux-gnu-gcc {GCC_FLAGS}", "qemu-aarch64"),
]


@dataclass(frozen=True)
class Difference:
    source: Path
    target: Target
    level: str
    detail: str


def source_text(generator: str, seed: int, target: Target, folder: Path) -> str:
    if generator == "csmith":
        return subprocess.check_output(["csmith", "--seed", str(seed)], cwd=folder, text=True)
    if generator == "loops":
        return loops.program(seed)
    return mixed.program(seed, wide=target.has_int128 and seed % 3 == 0, huge=seed % 50 == 49)


def tc_command(tc: str, target: Target, level: str) -> str:
    return f"{shlex.quote(tc)} cc --target={target.arch or target.name}-linux-tc {target.flags} -fopt-verify {level}"


def outcome(compiler: str, source: Path, target: Target, seconds: float) -> list[str] | None:
    """The lines that the program prints and its status, or why it was not built. None if it does not end."""
    runner = target.runner_for(compiler)
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/program"
        command = [*shlex.split(compiler), *COMMON_FLAGS, str(source), "-o", program, "-latomic"]
        built = subprocess.run(command, capture_output=True, text=True)
        if built.returncode != 0:
            return ["not built: " + " ".join(built.stderr.splitlines()[:2])[:200]]
        try:
            ran = subprocess.run([*runner.split(), program], capture_output=True, text=True, timeout=seconds)
        except subprocess.TimeoutExpired:
            return None
    return [*ran.stdout.splitlines(), f"status {ran.returncode}"]


def compare(options: argparse.Namespace, seed: int) -> list[Difference] | None:
    """None if the program is left out."""
    targets = [target for target in TARGETS if options.arch in (None, target.name)]
    differences = []
    with tempfile.TemporaryDirectory() as folder:
        for index, target in enumerate(targets):
            source = Path(folder, f"{options.generator}-{seed}-{target.name}.c")
            source.write_text(source_text(options.generator, seed, target, Path(folder)))
            asks_gcc = not options.share_gcc or index == seed % len(targets)
            judge = target.gcc if asks_gcc else tc_command(options.tc, target, "-O0")
            expected = outcome(judge, source, target, GCC_SECONDS if options.generator == "csmith" else TC_SECONDS)
            if expected is None and options.generator == "csmith":
                return None
            expected = expected or ["no end"]
            found = [] if expected[-1] == "status 0" else [("(the judge)", expected[-1])]
            for level in LEVELS if asks_gcc else LEVELS[1:]:
                lines = outcome(tc_command(options.tc, target, level), source, target, TC_SECONDS) or ["no end"]
                if lines != expected:
                    found.append((level, str([line for line in lines if line not in expected][:3])))
            for level, detail in found:
                FINDINGS.mkdir(parents=True, exist_ok=True)
                (FINDINGS / source.name).write_text(source.read_text())
                differences.append(Difference(FINDINGS / source.name, target, level, detail))
    return differences


def name_passes(tc: str, difference: Difference) -> None:
    target, source = difference.target, difference.source
    expected = outcome(target.gcc, source, target, TC_SECONDS)
    culprits = []
    for name in PASSES:
        compiler = tc_command(tc, target, f"{difference.level} -fopt-skip={name}")
        if outcome(compiler, source, target, TC_SECONDS) == expected:
            culprits.append(name)
    print(f"{source} agrees without: {' '.join(culprits) or '(no single pass)'}", flush=True)


def reduce(tc: str, difference: Difference) -> None:
    """The sanitizers keep C-Vise from drifting into a program whose behaviour is undefined."""
    folder = difference.source.with_suffix("")
    folder.mkdir(exist_ok=True)
    (folder / "reduced.c").write_text(difference.source.read_text())
    target, flags = difference.target, " ".join(COMMON_FLAGS)
    script = folder / "differs.sh"
    script.write_text(f"""#!/bin/sh -e
gcc -O1 -I/usr/include/csmith -Werror=uninitialized -Werror=return-type -Werror=implicit -Werror=int-conversion \\
  -fsanitize=undefined,address -fno-sanitize-recover reduced.c -o checked
timeout 5 ./checked
{target.gcc} {flags} reduced.c -o theirs
timeout 5 {target.runner_for(target.gcc)} ./theirs >expected
{tc_command(tc, target, difference.level)} {flags} reduced.c -o ours || exit $(($? == 1))
! timeout 5 {target.runner} ./ours | cmp -s - expected
""")
    script.chmod(0o755)
    subprocess.run(["cvise", "--tidy", script.name, "reduced.c"], cwd=folder, check=False)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tc", type=os.path.abspath)
    parser.add_argument("generator", choices=["mixed", "loops", "csmith"])
    parser.add_argument("first", type=int, help="the first seed")
    limit = parser.add_mutually_exclusive_group(required=True)
    limit.add_argument("--count", type=int)
    limit.add_argument("--minutes", type=float)
    parser.add_argument("--arch", choices=[target.name for target in TARGETS], help="build only for this target")
    parser.add_argument("--share-gcc", action="store_true",
                        help="let gcc judge each program on one target in turn, and tc's -O0 on the others")
    parser.add_argument("--reduce", action="store_true", help="name the passes that matter to each difference")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    deadline = time.monotonic() + 60 * (options.minutes or float("inf"))
    seeds = itertools.islice(itertools.count(options.first), options.count)
    judged = 0
    failures: list[Difference] = []
    with ProcessPoolExecutor() as pool:
        while time.monotonic() < deadline and (batch := list(itertools.islice(seeds, 8 * (os.cpu_count() or 1)))):
            for differences in pool.map(partial(compare, options), batch):
                judged += differences is not None
                for difference in differences or []:
                    print(f"{difference.source} {difference.level}: {difference.detail}", flush=True)
                failures += (differences or [])[:1]
    print(f"{options.generator}: {judged - len(failures)} of {judged} programs agree, from seed {options.first}")
    for failure in failures if options.reduce else []:
        name_passes(options.tc, failure)
        if options.generator == "csmith":
            reduce(options.tc, failure)
    sys.exit(judged == 0 or bool(failures))


if __name__ == "__main__":
    main()
