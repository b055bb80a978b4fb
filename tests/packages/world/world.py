#!/usr/bin/env python3
"""Builds Debian's source packages with tc as every tool, runs their tests, and compares the results with Debian's.

The packages are the rows of packages.toml. Results are kept, so a run goes on where the last one stopped. It must run
as root, to give each package a system of its own.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

from binaries import compare_relations, compare_trees, output
from system import BUILDER, HERE, System, make_base

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tc-world"
CROSS_TRIPLE = "aarch64-linux-gnu"
COMPILERS = ["cc", "gcc", "x86_64-linux-gnu-cc", "x86_64-linux-gnu-gcc"]
MODES = {
    "aarch64": "cross-build, and run the tests under QEMU",
    "lto": "add -flto",
    "warnings": "only build, and list the warnings of -Wall -Wextra that gcc does not give",
    "gcc": "build with gcc and binutils, to learn whether a failure or a difference is due to tc",
}
MOST_SHOWN_DIFFERENCES = 12
# Some rules go on after their tests fail. These are the summaries of Automake, Meson and CTest.
FAILED_TESTS = re.compile(r"^# (FAIL|ERROR): +[1-9]|^Fail: +[1-9]|tests passed, [1-9]\d* tests failed", re.M)


@dataclass
class Package:
    """A row of packages.toml, whose header explains the columns."""

    name: str
    options: str = ""
    profiles: str = ""
    needs: str = ""
    build: str = ""
    binaries: str = ""
    test: str = ""
    left_out: str = ""
    cross: bool = False
    explained: dict[str, str] = field(default_factory=dict)


@dataclass
class Result:
    tc: str
    """The digest of the tc that was tried."""
    failure: str = ""
    seconds: int = 0
    differences: list[str] = field(default_factory=list)
    our_size: int = 0
    debian_size: int = 0


@dataclass
class Settings:
    tc: Path
    mode: str
    """A key of `MODES`, or `native`."""
    make_jobs: int
    again: bool
    explained: dict[str, str]

    @property
    def folder(self) -> Path:
        return CACHE / self.mode

    @property
    def architecture(self) -> str:
        return "arm64" if self.mode == "aarch64" else "amd64"


class Build:
    """The stages of one package, in its own system."""

    def __init__(self, package: Package, settings: Settings, system: System) -> None:
        self.package = package
        self.settings = settings
        self.system = system
        self.is_cross = settings.mode == "aarch64"
        self.profiles = package.profiles.split() + ["cross"] * self.is_cross

    def prepare(self) -> None:
        shutil.rmtree(self.system.build, ignore_errors=True)
        self.system.build.mkdir(parents=True)
        download = [str(HERE / "../../common/debian-source.sh"), self.package.name]
        source = subprocess.check_output(download, stderr=self.system.log, text=True).strip()
        subprocess.run(["cp", "-a", source, self.system.build / "source"], check=True)
        subprocess.run(["chown", "-R", f"{BUILDER}:{BUILDER}", self.system.build], check=True)
        choice = [f"--host-architecture={self.settings.architecture}", f"--build-profiles={','.join(self.profiles)}"]
        self.system.administer("apt-get", "-qqy", "--arch-only", *choice, "build-dep", "./source")
        needs = self.package.needs.split() + ["qemu-user-static", "libc6-dev:arm64"] * self.is_cross
        if needs:
            self.system.administer("apt-get", "-qqy", "install", *needs)
        self.install_tc()

    def install_tc(self) -> None:
        shutil.copy(self.settings.tc, self.system.build / "tc")
        if self.settings.mode == "gcc":
            return
        self.system.administer("/build/tc", "install", "/build/tools")
        if self.is_cross:
            self.system.administer("/build/tc", "install", "/build/tools", f"--prefix={CROSS_TRIPLE}-")
        if self.settings.mode == "warnings":
            self.wrap_compilers("python3 -I /tests/packages/world/compare-warnings.py /build/tc /build/warnings")
            return
        # Without its compiler proper, gcc cannot build a part of the package unnoticed.
        self.system.administer("find", "/usr/lib", "-path", "/usr/lib/gcc*/cc1", "-delete")
        if self.settings.mode == "lto":
            # Some packages ignore CFLAGS, so the compiler itself gets the flag.
            self.wrap_compilers("/build/tc cc -flto")

    def wrap_compilers(self, command: str) -> None:
        for name in COMPILERS:
            script = self.system.build / "tools" / name
            script.unlink()
            script.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            script.chmod(0o755)

    def run(self, script: str) -> None:
        options = [f"parallel={self.settings.make_jobs}", *self.package.options.split()]
        if self.settings.mode == "warnings":
            options.append("nocheck")
        environment = {
            "DEB_BUILD_OPTIONS": " ".join(options),
            "DEB_BUILD_PROFILES": " ".join(self.profiles),
            "DPKG_DEB_COMPRESSOR_TYPE": "none",
            "JOBS": str(self.settings.make_jobs),
        }
        emulation = ["/tests/packages/world/as-aarch64.sh"] * self.is_cross
        self.system.work([*emulation, "bash", "-euxo", "pipefail", "-c", script], environment)

    def build(self) -> None:
        if self.package.build:
            self.run(f'eval "$(dpkg-buildflags --export=sh)"\n{self.package.build}')
        else:
            self.run(f"dpkg-buildpackage --build=any --no-sign --no-pre-clean --host-arch={self.settings.architecture}")

    def compare(self, result: Result) -> None:
        folder = self.system.build
        ours = {deb.name.split("_")[0]: deb for deb in folder.glob("*.deb") if "-dbgsym_" not in deb.name}
        names = self.package.binaries.split() or list(ours)
        (folder / "debian").mkdir()
        wanted = [f"{name}:{self.settings.architecture}" for name in names]
        self.system.administer("env", "--chdir=debian", "apt-get", "-qq", "-oAPT::Sandbox::User=root", "download", *wanted)
        for name in names:
            [debians] = folder.glob(f"debian/{name}_*.deb")
            output("dpkg-deb", "--extract", debians, folder / "debians")
            if name in ours:
                output("dpkg-deb", "--extract", ours[name], folder / "ours")
                result.differences += compare_relations(ours[name], debians)
        comparison = compare_trees(folder / "ours", folder / "debians", folder / "tc")
        result.differences += comparison.differences
        result.our_size = comparison.our_size
        result.debian_size = comparison.debian_size


def attempt(package: Package, settings: Settings) -> Result:
    result = Result(tc=output("sha256sum", settings.tc)[:12])
    start = time.monotonic()
    log_path = settings.folder / f"{package.name}.log"
    with log_path.open("w") as log:
        system = System(CACHE / "base", settings.folder / package.name, log)
        build = Build(package, settings, system)
        stage = "preparing"
        try:
            build.prepare()
            stage = "building"
            build.build()
            if settings.mode == "warnings":
                result.differences = sorted(set((system.build / "warnings").read_text().splitlines()))
            else:
                stage = "comparing"
                build.compare(result)
                stage = "testing"
                build.run(package.test)
                if FAILED_TESTS.search(log_path.read_text(errors="replace")):
                    result.failure = stage
        except subprocess.SubprocessError as error:
            log.write(f"{error}\n")
            result.failure = stage
    result.seconds = round(time.monotonic() - start)
    return result


def unexplained(package: Package, result: Result, settings: Settings) -> list[str]:
    patterns = settings.explained | package.explained
    return [line for line in result.differences if not any(re.search(pattern, line) for pattern in patterns)]


def settle(package: Package, settings: Settings) -> Result | None:
    """Builds the package unless a kept result says that it passes, and prints how it went. Returns a passing result."""
    kept = settings.folder / f"{package.name}.json"
    result = Result(**json.loads(kept.read_text())) if kept.exists() and not settings.again else None
    if result is None or result.failure or unexplained(package, result, settings):
        result = attempt(package, settings)
        kept.write_text(json.dumps(asdict(result), indent=1))
    news = unexplained(package, result, settings)
    passes = not result.failure and not news
    if passes:
        shutil.rmtree(settings.folder / package.name, ignore_errors=True)
        verdict = "ok"
    elif result.failure:
        verdict = f"FAILED in {result.failure}: see {kept.with_suffix('.log')}"
    else:
        verdict = f"DIFFERS: see {kept}"
    lines = [f"{package.name:20} {result.seconds:5} s  tc {result.tc}  {verdict}"]
    lines += [f"    {line}" for line in news[:MOST_SHOWN_DIFFERENCES]]
    print("\n".join(lines), flush=True)
    return result if passes else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tc", type=Path)
    parser.add_argument("packages", nargs="*", help="all rows, if none is named; a package needs no row to be named")
    modes = parser.add_mutually_exclusive_group()
    for mode, meaning in MODES.items():
        modes.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=meaning)
    parser.add_argument("--again", action="store_true", help="also build those that have passed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="the number of processors to use")
    arguments = parser.parse_intermixed_args()

    table = tomllib.loads((HERE / "packages.toml").read_text())
    rows = {name: Package(name, **columns) for name, columns in table["packages"].items()}
    mode = arguments.mode or "native"
    names = arguments.packages or [name for name, row in rows.items() if row.cross or mode != "aarch64"]
    packages = [rows.get(name, Package(name)) for name in names]
    at_once = min(arguments.jobs, len(packages))
    settings = Settings(arguments.tc.absolute(), mode, arguments.jobs // at_once, arguments.again, table["explained"])

    settings.folder.mkdir(parents=True, exist_ok=True)
    make_base(CACHE / "base")
    with ThreadPoolExecutor(at_once) as pool:
        passed = [result for result in pool.map(lambda package: settle(package, settings), packages) if result]
    print(f"{len(passed)} of {len(packages)} packages pass.")
    if debian_size := sum(result.debian_size for result in passed):
        print(f"Their files are {sum(result.our_size for result in passed) / debian_size:.2f} times the size of Debian's.")
    return 0 if len(passed) == len(packages) else 1


if __name__ == "__main__":
    sys.exit(main())
