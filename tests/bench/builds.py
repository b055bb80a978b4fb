"""Builds the benchmark's programs, and keeps each binary for as long as its compiler, flags and sources stay the same."""

import hashlib
import os
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from commands import Command, execute
from corpus import cached
from inputs import Use
from programs import WORKLOADS, Program


def compile_steps(compiler: str, program: Program, folder: Path) -> list[Command]:
    folder.mkdir(exist_ok=True)
    prefix = [*shlex.split(compiler), "-w", *program.flags]
    return [[*prefix, "-c", str(file), "-o", str(folder / f"{i}-{file.stem}.o")] for i, file in enumerate(program.sources)]


def compile_and_link(compiler: str, program: Program, objects: Path, binary: Path) -> None:
    steps = compile_steps(compiler, program, objects)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda step: execute([step], Path(os.devnull)), steps))
    execute([[*shlex.split(compiler), *(step[-1] for step in steps), "-lm", "-o", str(binary)]], Path(os.devnull))


def workload(program: Program, binary: Path, runner: Command, use: Use) -> Command:
    settings = [f"{name}={value}" for name, value in program.environment.items()]
    # A portable executable starts as a shell script.
    shell = [] if binary.read_bytes().startswith(b"\x7fELF") else ["sh"]
    return [*(["env", *settings] if settings else []), *runner, *shell, str(binary), *map(str, program.arguments(use))]


def digests(files: list[Path]) -> list[str]:
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]


def build(name: str, program: Program, compiler: str, runner: Command, profile: bool) -> Path:
    """Returns the binary. With `profile`, it is built with the counts from a run on the training input."""

    def fill(folder: Path) -> None:
        print(f"building {name} with {compiler}{' and a profile' if profile else ''}", file=sys.stderr)
        objects = folder / "objects"
        binary = folder / name
        if profile:
            compile_and_link(f"{compiler} -fprofile-generate", program, objects, binary)
            execute([workload(program, binary, runner, Use.TRAINING)], Path(os.devnull))
            if not any(objects.glob("*.gcda")):
                sys.exit(f"failed: training {name} left no profile")
        compile_and_link(f"{compiler} -fprofile-use" if profile else compiler, program, objects, binary)
        shutil.rmtree(objects)

    # Any word may name a program, as in `ccache gcc`.
    tools = [Path(path) for path in map(shutil.which, shlex.split(compiler)) if path]
    our_headers = sorted(WORKLOADS.glob("*.h"))
    training = program.arguments(Use.TRAINING) if profile else []
    files = [*tools, *program.sources, *our_headers, *(word for word in training if isinstance(word, Path))]
    key = (compiler, program.flags, digests(files), [word for word in training if isinstance(word, str)], profile)
    return cached(f"builds/{digests(tools)[0][:12]}/{name}", key, fill) / name
