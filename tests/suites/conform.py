#!/usr/bin/env python3
"""Holds a C compiler against a reference compiler.

  conform.py suite DIR... --cc 'tc cc -O2'      each *.c must exit and print as the reference's build does
  conform.py invalid DIR... --cc 'tc cc'        each *.c that the reference rejects must get an error

Cases that the reference cannot build or run are left out. For another target, add for example
  --reference 'riscv64-linux-gnu-gcc -static' --runner qemu-riscv64
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Outcome = tuple[int, bytes, bytes]
LEFT_OUT, PASSED = "left out", "passed"
# What the reference's build of a case may take.
SECONDS = 5


def execute(command: list[str], folder: Path, seconds: float) -> Outcome | None:
    """Returns the exit status, standard output and standard error, or None after a time-out."""
    try:
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return None
    return done.returncode, done.stdout, done.stderr


def first_line(outcome: Outcome | None) -> str:
    if outcome is None:
        return "time-out"
    return f"status {outcome[0]}: " + outcome[2].decode(errors="replace").strip().partition("\n")[0][:160]


def compare_runs(file: Path, options: argparse.Namespace, folder: Path) -> str:
    def build(compiler: str) -> Outcome | None:
        (folder / "case").unlink(missing_ok=True)
        return execute([*shlex.split(compiler), "-w", str(file), "-lm", "-o", "case"], folder, 60)

    program = [*shlex.split(options.runner), "./case"]
    built = build(options.reference)
    expected = execute(program, folder, SECONDS) if built and built[0] == 0 else None
    if expected is None or expected[0] < 0:
        return LEFT_OUT
    built = build(options.cc)
    if built is None or built[0] != 0:
        return f"not built, {first_line(built)}"
    actual = execute(program, folder, SECONDS * 10)
    return PASSED if actual and actual[:2] == expected[:2] else f"wrong result, {first_line(actual)}"


def compare_rejections(file: Path, options: argparse.Namespace, folder: Path) -> str:
    expected, actual = (
        execute([*shlex.split(c), "-c", str(file), "-o", "case.o"], folder, 60) for c in (options.reference, options.cc)
    )
    if expected is None or expected[0] == 0:
        return LEFT_OUT
    if actual and actual[0] == 1 and actual[2]:
        return PASSED
    return f"no error message, {first_line(actual)}"


def judge(case: Path, options: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if options.mode == "invalid":
            return compare_rejections(case, options, folder)
        return compare_runs(case, options, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["suite", "invalid"])
    parser.add_argument("where", nargs="+")
    parser.add_argument("--cc", required=True)
    parser.add_argument("--reference", default="gcc")
    parser.add_argument("--runner", default="")
    parser.add_argument("--least", type=float, default=100, help="exit 1 if a smaller percentage passes")
    options = parser.parse_args()

    cases = [file.resolve() for folder in options.where for file in sorted(Path(folder).glob("*.c"))]

    passed = judged = 0
    with ThreadPoolExecutor(2) as pool:
        for case, verdict in zip(cases, pool.map(lambda case: judge(case, options), cases)):
            judged += verdict != LEFT_OUT
            passed += verdict == PASSED
            if verdict not in (LEFT_OUT, PASSED):
                print(f"{case}: {verdict}", flush=True)
    print(f"{passed} of {judged} agree with '{options.reference}' ({len(cases) - judged} left out)")
    sys.exit(judged == 0 or 100 * passed < options.least * judged)


if __name__ == "__main__":
    main()
