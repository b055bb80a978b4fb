#!/usr/bin/env python3
"""Runs a compiler's command line, and logs each warning of `-Wall -Wextra` that tc gives for it and gcc does not.

  compare-warnings.py TC LOG ARGUMENT...
"""

import os
import re
import subprocess
import sys

# The two may point at different parts of a statement that spans some lines.
NEARBY = range(-3, 4)
PLACE = r"^(?:In file included from | +from | +inlined from .* at )?([^\s:]+):(\d+)"


def messages(command: list[str], arguments: list[str]) -> str:
    flags = ["-Wall", "-Wextra", "-Wno-error", "-fdiagnostics-color=never", "-o", "/dev/null"]
    return subprocess.run(command + arguments + flags, capture_output=True, text=True, errors="replace").stderr


def lone_warnings(tc: str, arguments: list[str]) -> list[str]:
    lone = list(re.finditer(PLACE + r":\d+: warning: .*", messages([tc, "cc", "-fsyntax-only"], arguments), re.M))
    # gcc finds most warnings without compiling, which is much quicker.
    for goal in ["-fsyntax-only", "-S"]:
        if lone:
            said = re.findall(PLACE, messages(["/usr/bin/gcc", goal], arguments), re.M)
            places = {(os.path.basename(path), int(line) + distance) for path, line in said for distance in NEARBY}
            lone = [found for found in lone if (os.path.basename(found[1]), int(found[2])) not in places]
    return [found[0] for found in lone]


def main() -> None:
    tc, log, *arguments = sys.argv[1:]
    if "-c" in arguments and any(word.endswith(".c") for word in arguments):
        valued = ["-o", "-MF", "-MT", "-MQ"]
        pairs = zip([""] + arguments, arguments)
        kept = [word for before, word in pairs if before not in valued and not re.match(r"-[co]$|-M|-Wp,-M|-Werror", word)]
        with open(log, "a") as file:
            file.writelines(f"{warning}\n" for warning in lone_warnings(tc, kept))
    os.execv(tc, [tc, "cc", *arguments])


if __name__ == "__main__":
    main()
