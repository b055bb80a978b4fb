"""Runs commands, and measures what they cost."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

Command = list[str]


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0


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
