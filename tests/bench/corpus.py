"""Debian's sources, and what is made from them once and kept beside them, outside the project."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable

TESTS = Path(__file__).resolve().parents[1]


def source(package: str) -> Path:
    return Path(subprocess.check_output([TESTS / "common/debian-source.sh", package], text=True).strip())


def cached(name: str, key: object, fill: Callable[[Path], object]) -> Path:
    """Returns the folder for this name and key, which `fill` fills on first use. The key is all that the contents depend on."""
    digest = hashlib.sha256(repr(key).encode()).hexdigest()[:12]
    folder = source("sqlite3").parents[1] / "bench" / f"{name}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            (folder / "complete").touch()
    return folder


def configured(package: str, script: str) -> Path:
    """Returns the folder in which `script` has run, with the package's sources in `$tree` and gcc as the compiler.

    Every compiler gets the same generated headers, and so the same code.
    """

    def configure(folder: Path) -> None:
        print(f"configuring {package}", file=sys.stderr)
        environment = {"PATH": os.environ["PATH"], "CC": "gcc", "tree": str(source(package))}
        log = folder / "configure.log"
        with log.open("w") as out:
            result = subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
        if result.returncode != 0:
            sys.exit(f"failed: configuring {package}; see {log}")

    return cached(f"configured/{package}", script, configure)


def make_variables(folder: Path, *names: str) -> list[str]:
    """The words of some variables of the folder's Makefile."""
    rule = "print-variables: ; @echo " + " ".join(f"$({name})" for name in names)
    return subprocess.check_output(["make", "-s", "--eval", rule, "print-variables"], cwd=folder, text=True).split()
