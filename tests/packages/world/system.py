"""A clean Debian system for each package, in which it is built by an ordinary user who has no network but loopback."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import IO

HERE = Path(__file__).resolve().parent
SUITE = "bookworm"
SOURCES = Path("/etc/apt/sources.list.d/debian.sources")
BUILDER = 1000
PATH = "/build/tools:/usr/sbin:/usr/bin:/sbin:/bin"
ENVIRONMENT = {"PATH": PATH, "LC_ALL": "C.UTF-8", "TERM": "dumb", "DEBIAN_FRONTEND": "noninteractive"}
LONGEST_COMMAND_SECONDS = 3600


def make_base(base: Path) -> None:
    """Makes the root that all systems share, with what every build needs, unless it is there."""
    if base.exists():
        return
    unfinished = base.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    hooks = [
        f'chroot "$1" useradd --create-home --uid {BUILDER} builder',
        'printf "127.0.0.1 localhost\\n::1 localhost ip6-localhost\\n" >"$1/etc/hosts"',
        'rm "$1/var/lib/man-db/auto-update"',
        'chroot "$1" dpkg --add-architecture arm64',
        'chroot "$1" apt-get -qq update',
    ]
    options = ["--quiet", "--variant=buildd", "--include=debhelper,fakeroot,pkg-config,netbase,python3"]
    options += ["--dpkgopt=force-unsafe-io", '--aptopt=APT::Install-Recommends "false"', "--skip=cleanup/apt"]
    options += ['--aptopt=Acquire::Check-Valid-Until "false"']
    options += [f"--customize-hook={hook}" for hook in hooks]
    # The first stanza only, which is where debian-source.sh finds the sources.
    mirror = SOURCES.read_text().split("\n\n")[0] + "\n"
    subprocess.run(["mmdebstrap", *options, SUITE, unfinished, "-"], input=mirror, text=True, check=True)
    # No package may start its server as it is installed.
    policy = unfinished / "usr/sbin/policy-rc.d"
    policy.write_text("#!/bin/sh\nexit 101\n")
    policy.chmod(0o755)
    unfinished.rename(base)


@dataclass
class System:
    base: Path
    folder: Path
    log: IO[str] | None

    @property
    def build(self) -> Path:
        """The folder that the system sees as /build."""
        return self.folder / "build"

    def administer(self, *command: str) -> None:
        """Runs a command as root, with the network, for installing and downloading packages."""
        self._run([], ENVIRONMENT, list(command))

    def work(self, command: list[str], environment: dict[str, str]) -> None:
        """Runs a command in /build/source as the ordinary user, offline."""
        as_builder = ["setpriv", f"--reuid={BUILDER}", f"--regid={BUILDER}", "--clear-groups"]
        # Tests rely on signals that a background job inherits as ignored, and that a shell cannot restore.
        start = ["env", "--default-signal", "--chdir=/build/source"]
        account = {"HOME": "/home/builder", "USER": "builder", "LOGNAME": "builder", "SHELL": "/bin/sh"}
        self._run(["--net"], ENVIRONMENT | account | environment, as_builder + start + command)

    def _run(self, namespaces: list[str], environment: dict[str, str], command: list[str]) -> None:
        unshare = ["unshare", "--mount", "--pid", "--ipc", "--uts", "--kill-child", *namespaces]
        enter = [str(HERE / "enter.sh"), str(self.base), str(self.folder)]
        subprocess.run(
            unshare + enter + command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            timeout=LONGEST_COMMAND_SECONDS,
            check=True,
        )
