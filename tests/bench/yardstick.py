#!/usr/bin/env python3
"""Measures compilers and linkers side by side on real programs from Debian's sources.

  yardstick.py compile 'tc cc -O0' tcc 'gcc -O0'   time and memory to compile
  yardstick.py make 'tc cc -O0' tcc                the same under make -j, where no core is idle
  yardstick.py run 'tc cc -O2' 'gcc -O2'           speed of the generated code; outputs must agree
  yardstick.py wide 'tc cc -O2' 'gcc -O2'          the same on fifteen programs instead of five
  yardstick.py link 'tc ld' 'mold --no-fork'       time and memory to link gcc's objects; with --only tc, tc's debug build

Commands take turns, so that drift hits all alike. Each ratio is the median of the paired
wall times, or processor times for run and wide, over the second command.
The first command's ratios follow, worst first, and their geometric mean.
Needs Debian's dpkg-dev, tcl and time; wide also needs cmake and python3.11.
"""

import argparse
import hashlib
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from builds import build, compile_steps, workload
from commands import Command, execute, peak_mib
from corpus import TESTS
from inputs import Use
from programs import PORTABLE, PROGRAMS, Program


def race(name: str, options: argparse.Namespace, jobs: list[list[Command]], scratch: Path, clock: str = "wall") -> float:
    """Prints a row for each command and returns the first one's ratio to the second."""
    peaks = [peak_mib(job, scratch) for job in jobs]  # also the warm-up
    rounds = [[execute(job, scratch / f"output{i}") for i, job in enumerate(jobs)] for _ in range(options.rounds)]
    ratios: list[float] = [statistics.median(getattr(r[i], clock) / getattr(r[1], clock) for r in rounds) for i in range(len(jobs))]
    for i, command in enumerate(options.commands):
        wall, cpu = (statistics.median(getattr(r[i], key) for r in rounds) for key in ("wall", "cpu"))
        print(f"{name:8}{wall:9.3f} s {cpu:8.3f} s cpu {peaks[i]:5.0f} MiB {ratios[i]:8.3f}x  {command}", flush=True)
    return ratios[0]


def measure_compile(name: str, options: argparse.Namespace, scratch: Path) -> float:
    if name == "hello":
        hello = [str(TESTS / "workloads/hello.c"), "-o", str(scratch / "hello")]
        return race(name, options, [[[*shlex.split(c), *hello]] * 20 for c in options.commands], scratch)
    program = PROGRAMS[name]()
    jobs = [compile_steps(c, program, scratch / str(i)) for i, c in enumerate(options.commands)]
    return race(name, options, jobs, scratch)


def measure_make(name: str, options: argparse.Namespace, scratch: Path) -> float:
    program, jobs = PROGRAMS[name](), []
    for i, command in enumerate(options.commands):
        steps = compile_steps(command, program, scratch / str(i))
        rules = [f"all: step{n}\nstep{n}:\n\t{shlex.join(step).replace('$', '$$')}\n" for n, step in enumerate(steps)]
        (scratch / f"Makefile{i}").write_text("".join(rules))
        jobs.append([["make", "-rs", f"-j{os.cpu_count()}", "-f", str(scratch / f"Makefile{i}")]])
    return race(name, options, jobs, scratch)


def measure_run(name: str, options: argparse.Namespace, scratch: Path) -> float:
    program = PROGRAMS[name]()
    runner = shlex.split(options.runner)
    binaries = [build(name, program, c, runner, profile=options.profile and i == 0) for i, c in enumerate(options.commands)]
    workloads = [workload(program, binary, runner, Use.TIMING) for binary in binaries]
    if options.show:
        print(*map(shlex.join, workloads), sep="\n")
    ratio = race(name, options, [[command] for command in workloads], scratch, clock="cpu")
    found = [re.search(program.result, (scratch / f"output{i}").read_bytes()) for i in range(len(binaries))]
    digests = {hashlib.sha256(match[0]).digest() if match else None for match in found}
    if len(digests) != 1 or None in digests:
        sys.exit(f"failed: the outputs of {name} differ")
    return ratio


def debug_build_of_tc(scratch: Path) -> Command:
    """What rustc asks of gcc to link it. The objects are kept until the next build."""
    build = ["cargo", "rustc", "-q", "--bin", "tc", "--", "-Csave-temps", "--print=link-args", f"--emit=link={scratch}/tc"]
    words = shlex.split(subprocess.check_output(build, cwd=TESTS.parent, text=True))
    return [word for word in words[words.index("cc") + 1 :] if not word.startswith("-fuse-ld")]


def measure_link(name: str, options: argparse.Namespace, scratch: Path) -> float:
    if name == "tc":
        program, extra = Program([], [], lambda _: ["--version"]), debug_build_of_tc(scratch)
    elif name == "python":  # needs libpython3.11-dev, libexpat1-dev and zlib1g-dev
        config = next(Path("/usr/lib/python3.11").glob("config-3.11-*"))
        (scratch / "main.c").write_text("int Py_BytesMain(int, char **);\nint main(int c, char **v) { return Py_BytesMain(c, v); }\n")
        program = Program([scratch / "main.c"], [], lambda _: ["-c", "print(6 * 7)"])
        extra = ["-no-pie", "-rdynamic", str(config / "libpython3.11.a"), "-lexpat", "-lz"]
    else:
        program, extra = PROGRAMS[name](), ["-static", "-Wl,--gc-sections"]
    steps = compile_steps("gcc -g -ffunction-sections", program, scratch)
    execute(steps, scratch / "log")
    plan = subprocess.run(["gcc", "-###", "-fno-use-linker-plugin", *(s[-1] for s in steps), *extra, "-lm"], capture_output=True, text=True)
    arguments = shlex.split(next(line for line in plan.stderr.splitlines() if "collect2" in line))[1:]
    binaries = [str(scratch / f"linked{i}") for i in range(len(options.commands))]
    ratio = race(name, options, [[[*shlex.split(c), *arguments, "-o", b]] * 5 for c, b in zip(options.commands, binaries)], scratch)
    execute([workload(program, Path(b), [], Use.TIMING) for b in binaries], scratch / "log")
    return ratio


def main() -> None:
    modes = {
        "compile": (measure_compile, ["hello", *PORTABLE]),
        "make": (measure_make, ["lua", "zlib", "bzip2", "zstd"]),
        "run": (measure_run, PORTABLE),
        "wide": (measure_run, list(PROGRAMS)),
        "link": (measure_link, ["sqlite", "python"]),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("commands", nargs="*", default=["tc cc -O2", "gcc -O2"], help="ours, then the peer that ratios refer to, then any others")
    parser.add_argument("--only", help="workloads, separated by commas")
    parser.add_argument("--runner", default="", help="what runs the programs of another target, such as qemu-aarch64")
    parser.add_argument("--profile", action="store_true", help="run and wide: build the first command's programs with a profile")
    parser.add_argument("--show", action="store_true", help="run and wide: print the command of each workload, as for perf")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--most", type=float, help="exit 1 if the geometric mean is above this")
    options = parser.parse_intermixed_args()
    if len(options.commands) < 2:
        parser.error("name at least two commands")
    for command in options.commands:
        if not shutil.which(shlex.split(command)[0]):
            parser.error(f"not found: {command}")

    measure, names = modes[options.mode]
    if (options.profile or options.show) and measure != measure_run:
        parser.error("--profile and --show are for run and wide")
    known = [*PROGRAMS, *names, *(["tc"] if options.mode == "link" else [])]
    chosen = options.only.split(",") if options.only else names
    for name in chosen:
        if name not in known:
            parser.error(f"there is no workload '{name}'; try {','.join(names)}")

    ratios = {}
    for name in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            ratios[name] = measure(name, options, Path(scratch))
    print()
    for name, ratio in sorted(ratios.items(), key=lambda item: -item[1]):
        print(f"{name:8}{ratio:8.3f}x")
    mean = statistics.geometric_mean(ratios.values())
    print(f"{options.mode}: {mean:.3g}x the time of '{options.commands[1]}' (worst {max(ratios.values()):.3g}x)")
    sys.exit(options.most is not None and mean > options.most)


if __name__ == "__main__":
    main()
