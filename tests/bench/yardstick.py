#!/usr/bin/env python3
"""Measures compilers and linkers side by side on real programs from Debian's sources.

  yardstick.py compile 'tc cc -O0' tcc 'gcc -O0'   time and memory to compile
  yardstick.py make 'tc cc -O0' tcc                the same under make -j, where no core is idle
  yardstick.py run 'tc cc -O2' 'gcc -O2'           speed of the generated code; outputs must agree
  yardstick.py link 'tc ld' 'mold --no-fork'       time and memory to link gcc's objects; with --only tc, tc's debug build

Commands take turns, so that drift hits all alike. Each ratio is the median of the paired
wall times, over the second command. The last line is the first command's geometric mean.
Needs Debian's dpkg-dev, tcl and time.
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
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

TESTS = Path(__file__).resolve().parents[1]
Command = list[str]


@dataclass
class Program:
    sources: list[Path]
    flags: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    result: bytes = rb"(?s).+"  # the part of its output that every compiler must agree on


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0


def source(name: str) -> Path:
    return Path(subprocess.check_output([TESTS / "common/debian-source.sh", name], text=True).strip())


def amalgamation() -> Path:
    tree = source("sqlite3")
    folder = tree.parents[1] / "sqlite-amalgamation"
    if not (folder / "sqlite3.c").exists():
        folder.mkdir(exist_ok=True)
        for step in (["sh", str(tree / "configure"), "--disable-tcl"], ["make", "sqlite3.c"]):
            subprocess.run(step, cwd=folder, check=True, capture_output=True)
    return folder / "sqlite3.c"


def lua(scratch: Path) -> Program:
    (scratch / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH "none"\n')
    files = [f for f in sorted(source("lua5.4").glob("src/*.c")) if f.name != "luac.c"]
    return Program(files, ["-DLUA_USE_POSIX", f"-I{scratch}"], [str(TESTS / "workloads/mixed.lua")])


def sqlite(_: Path) -> Program:
    return Program(
        [amalgamation(), source("sqlite3") / "test/speedtest1.c"],
        [f"-I{amalgamation().parent}", "-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION"],
        ["--memdb", "--size", "25", "--verify"],
        rb"Verification Hash: .+",
    )


def zlib(_: Path) -> Program:
    tree = source("zlib")
    files = [*sorted(tree.glob("*.c")), tree / "test/minigzip.c"]
    return Program(files, [f"-I{tree}", "-DHAVE_UNISTD_H"], ["-c", "-9", str(amalgamation())])


def bzip2(_: Path) -> Program:
    names = "blocksort huffman crctable randtable compress decompress bzlib bzip2".split()
    return Program([source("bzip2") / f"{n}.c" for n in names], [], ["-c", str(amalgamation())])


def zstd(_: Path) -> Program:
    lib = source("libzstd") / "lib"
    files = [f for part in ("common", "compress", "decompress") for f in sorted(lib.glob(f"{part}/*.c"))]
    flags = [f"-I{lib}", "-DZSTD_DISABLE_ASM", "-DZSTD_NO_INTRINSICS", "-DDYNAMIC_BMI2=0", "-DZSTD_TRACE=0"]
    return Program([*files, TESTS / "workloads/zstd_roundtrip.c"], flags, [str(amalgamation())])


PROGRAMS: dict[str, Callable[[Path], Program]] = {f.__name__: f for f in (sqlite, lua, zlib, bzip2, zstd)}


def execute(steps: list[Command], output: Path) -> Cost:
    """Runs the steps one after another, as `make -j1` would."""
    cost = Cost()
    for step in steps:
        with output.open("wb") as out, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            child = subprocess.Popen(step, stdin=subprocess.DEVNULL, stdout=out, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            cost.wall += time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode != 0:
                errors.seek(0)
                sys.exit(f"{errors.read()[-2000:].decode(errors='replace')}\nfailed: {shlex.join(step)[:300]}")
        cost.cpu += usage.ru_utime + usage.ru_stime
    return cost


def peak_mib(steps: list[Command], scratch: Path) -> float:
    """Asks GNU time, because a child of this process would inherit the interpreter's own peak."""
    log = scratch / "peaks"
    log.write_text("")
    execute([["/usr/bin/time", "-a", "-o", str(log), "-f", "%M", *step] for step in steps], scratch / "log")
    return max(map(int, log.read_text().split())) / 1024


def compile_steps(compiler: str, program: Program, folder: Path) -> list[Command]:
    folder.mkdir(exist_ok=True)
    prefix = [*shlex.split(compiler), "-w", *program.flags]
    return [[*prefix, "-c", str(f), "-o", str(folder / f"{f.stem}.o")] for f in program.sources]


def build(compiler: str, program: Program, folder: Path) -> Path:
    steps = compile_steps(compiler, program, folder)
    link = [*shlex.split(compiler), *(step[-1] for step in steps), "-lm", "-o", str(folder / "program")]
    execute([*steps, link], folder / "log")
    return folder / "program"


def race(name: str, options: argparse.Namespace, jobs: list[list[Command]], scratch: Path) -> float:
    """Prints a row for each command and returns the first one's ratio to the second."""
    peaks = [peak_mib(job, scratch) for job in jobs]  # also the warm-up
    rounds = [[execute(job, scratch / f"output{i}") for i, job in enumerate(jobs)] for _ in range(options.rounds)]
    ratios = [statistics.median(r[i].wall / r[1].wall for r in rounds) for i in range(len(jobs))]
    for i, command in enumerate(options.commands):
        wall, cpu = (statistics.median(getattr(r[i], key) for r in rounds) for key in ("wall", "cpu"))
        print(f"{name:8}{wall:9.3f} s {cpu:8.3f} s cpu {peaks[i]:5.0f} MiB {ratios[i]:8.3f}x  {command}", flush=True)
    return ratios[0]


def measure_compile(name: str, options: argparse.Namespace, scratch: Path) -> float:
    if name == "hello":
        hello = [str(TESTS / "workloads/hello.c"), "-o", str(scratch / "hello")]
        return race(name, options, [[[*shlex.split(c), *hello]] * 20 for c in options.commands], scratch)
    program = PROGRAMS[name](scratch)
    jobs = [compile_steps(c, program, scratch / str(i)) for i, c in enumerate(options.commands)]
    return race(name, options, jobs, scratch)


def measure_make(name: str, options: argparse.Namespace, scratch: Path) -> float:
    program, jobs = PROGRAMS[name](scratch), []
    for i, command in enumerate(options.commands):
        steps = compile_steps(command, program, scratch / str(i))
        rules = [f"all: step{n}\nstep{n}:\n\t{shlex.join(step).replace('$', '$$')}\n" for n, step in enumerate(steps)]
        (scratch / f"Makefile{i}").write_text("".join(rules))
        jobs.append([["make", "-rs", f"-j{os.cpu_count()}", "-f", str(scratch / f"Makefile{i}")]])
    return race(name, options, jobs, scratch)


def launcher(binary: Path) -> Command:
    """A portable executable starts as a shell script."""
    return [str(binary)] if binary.read_bytes().startswith(b"\x7fELF") else ["sh", str(binary)]


def measure_run(name: str, options: argparse.Namespace, scratch: Path) -> float:
    program = PROGRAMS[name](scratch)
    binaries = [build(c, program, scratch / str(i)) for i, c in enumerate(options.commands)]
    ratio = race(name, options, [[[*shlex.split(options.runner), *launcher(b), *program.arguments]] for b in binaries], scratch)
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
        program, extra = Program([], [], ["--version"]), debug_build_of_tc(scratch)
    elif name == "python":  # needs libpython3.11-dev, libexpat1-dev and zlib1g-dev
        config = next(Path("/usr/lib/python3.11").glob("config-3.11-*"))
        (scratch / "main.c").write_text("int Py_BytesMain(int, char **);\nint main(int c, char **v) { return Py_BytesMain(c, v); }\n")
        program = Program([scratch / "main.c"], [], ["-c", "print(6 * 7)"])
        extra = ["-no-pie", "-rdynamic", str(config / "libpython3.11.a"), "-lexpat", "-lz"]
    else:
        program, extra = PROGRAMS[name](scratch), ["-static", "-Wl,--gc-sections"]
    steps = compile_steps("gcc -g -ffunction-sections", program, scratch)
    execute(steps, scratch / "log")
    plan = subprocess.run(["gcc", "-###", "-fno-use-linker-plugin", *(s[-1] for s in steps), *extra, "-lm"], capture_output=True, text=True)
    arguments = shlex.split(next(line for line in plan.stderr.splitlines() if "collect2" in line))[1:]
    binaries = [str(scratch / f"linked{i}") for i in range(len(options.commands))]
    ratio = race(name, options, [[[*shlex.split(c), *arguments, "-o", b]] * 5 for c, b in zip(options.commands, binaries)], scratch)
    execute([[b, *program.arguments] for b in binaries], scratch / "log")
    return ratio


def main() -> None:
    modes = {
        "compile": (measure_compile, ["hello", *PROGRAMS]),
        "make": (measure_make, ["lua", "zlib", "bzip2", "zstd"]),
        "run": (measure_run, list(PROGRAMS)),
        "link": (measure_link, ["sqlite", "python"]),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("commands", nargs="+", help="ours, then the peer that ratios refer to, then any others")
    parser.add_argument("--only", help="workloads, separated by commas")
    parser.add_argument("--runner", default="", help="what runs the programs of another target, such as qemu-aarch64")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--most", type=float, help="exit 1 if the geometric mean is above this")
    options = parser.parse_args()
    if len(options.commands) < 2:
        parser.error("name at least two commands")
    for command in options.commands:
        if not shutil.which(shlex.split(command)[0]):
            parser.error(f"not found: {command}")

    measure, names = modes[options.mode]
    ratios = []
    for name in options.only.split(",") if options.only else names:
        with tempfile.TemporaryDirectory() as scratch:
            ratios.append(measure(name, options, Path(scratch)))
    mean = statistics.geometric_mean(ratios)
    print(f"{options.mode}: {mean:.3g}x the time of '{options.commands[1]}' (worst {max(ratios):.3g}x)")
    sys.exit(options.most is not None and mean > options.most)


if __name__ == "__main__":
    main()
