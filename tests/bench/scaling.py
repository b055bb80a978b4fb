#!/usr/bin/env python3
"""Shows how tc's CPU time and peak memory grow with ten times the input, and fails if either grows over 13 times.

Usage: scaling.py TC [WORD]    runs the cases with WORD in their names, or all
"""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MOST_GROWTH = 13
RUNS = 7


def each(template: str, count: int) -> str:
    """`template` for each `i` below `count`, where `j` is the next one and `k` one far away."""
    return "".join(template.format(i=i, j=(i + 1) % count, k=i * 7919 % count) + "\n" for i in range(count))


def body(template: str, before: str = "", after: str = "") -> Callable[[int], str]:
    return lambda count: before + "\n" + each(template, count) + after + "\n"


@dataclass
class Case:
    name: str
    count: int
    text: Callable[[int], str]
    command: str
    """Reads the text as `in`."""
    prepare: str = ""


SOURCES = [
    ("functions", 2000, body("int f{i}(int x) {{ int f{k}(int); return x ? f{k}(x - 1) + {i} : 0; }}")),
    ("statements", 3000, body("if (p[{i}] > s) s += p[{k}];", "int f(int *p) { int s = 0;", "return s; }")),
    ("loops", 500, body("for (int i = 0; i < s; i++) p[i] += {i};", "void f(int *p, int s) {", "}")),
    ("cases", 5000, body("case {i}: return p[{k}];", "int f(int *p) { switch (*p) {", "} return 0; }")),
    ("labels", 2000, body("l{i}: if (p[{i}]++) goto l{k};", "void f(int *p) {", "}")),
    ("locals", 2000, body("int v{i}[2]; g(v{i});", "void g(int *); void f(void) {", "}")),
    ("members", 5000, lambda n: body("int m{i};", "struct s {", "} v = {")(n) + body(".m{k} = {i},", "", "};")(n)),
    ("strings and globals", 10000, body('const char *g{i} = "text {i}";')),
    ("macros and enumerators", 10000, body("#define M{i}(x) x + {i}\nenum {{ E{i} = M{i}(1) }};")),
]
LINK = "ld -o /dev/null -e 0"
ASSEMBLE = "tc as in -o in.o"
SECTIONS = body('.section .text.f{i},"ax"; .globl f{i}; f{i}: call f{j}; ret')
MEMBERS = "split -l 1 -a 5 --additional-suffix=.s in m; tc cc -c m*.s; ls m*.o >list"
CASES = [
    *(Case(f"cc {o}: {name}", n, text, f"cc {o} -xc -c in") for o in ("-O0", "-O2 -g") for name, n, text in SOURCES),
    Case("as: jumps", 30000, body("l{i}: jz l{j}; jmp l{k}; .balign 4"), "as in"),
    Case("as: numbered labels", 30000, body("1: dec %eax; jnz 1b; jmp 2f; 2: .long 2b - 1b"), "as in"),
    Case("as: macros", 10000, body(".macro m{i} a; .long \\a; .endm; m{i} {k}"), "as in"),
    Case("as: sections", 5000, SECTIONS, "as in"),
    Case("as: riscv64", 30000, body("l{i}: beqz a0, l{j}; call l{k}; .balign 8"), "cc --target=riscv64-none -c -xassembler in"),
    Case("nasm: jumps", 2000, body("l{i}: jz l{j}\njmp l{k}\n.local: dd .local"), "nasm -f elf64 in"),
    Case("nasm: macros", 5000, body("%define D{i} {i}\n%macro m{i} 1\ndd %1\n%endmacro\nm{i} D{i}"), "nasm -f elf64 in"),
    Case("nasm: sections", 1000, body("section .s{i}\nl{i}: dd l{k}"), "nasm -f elf64 in"),
    Case("ld: sections", 20000, SECTIONS, f"{LINK} --gc-sections -u f0 in.o", ASSEMBLE),
    Case("ld: output sections", 1000, body('.section s{i},"a"; .long {i}'), f"{LINK} in.o", ASSEMBLE),
    Case("ld: exports", 20000, body(".globl f{i}; f{i}: call f{k}@PLT; jmp u{i}@PLT"), f"{LINK} -shared in.o", ASSEMBLE),
    Case("ld: strings", 50000, body('.asciz "s{i}"', '.section .rodata.s,"aMS",1'), f"{LINK} -O2 in.o", ASSEMBLE),
    Case("ld: script", 5000, body("s{i} = {i} + ADDR(.text);"), f"{LINK} in e.o", "echo nop | tc as -o e.o"),
    Case("ld: archive", 1000, body(".globl f{j}; f{j}: call f{i}"), f"{LINK} -u f0 a.a", f"{MEMBERS}; tc ar rc a.a @list"),
    Case("ar: members", 500, body(".globl f{i}; f{i}: ret"), "ar rc a.a @list", MEMBERS),
]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def prepare(tc: Path, case: Case, count: int, folder: Path) -> None:
    folder.mkdir()
    (folder / "in").write_text(case.text(count))
    subprocess.run(["sh", "-ec", f'tc() {{ "$0" "$@"; }}; {case.prepare}', tc], cwd=folder, check=True)


def cost(tc: Path, case: Case, folder: Path) -> tuple[float, int]:
    before = children_seconds()
    subprocess.run(["/usr/bin/time", "-f%M", "-opeak", str(tc), *case.command.split()], cwd=folder, check=True)
    return children_seconds() - before, int((folder / "peak").read_text())


def measure(tc: Path, case: Case) -> list[tuple[float, int]]:
    """The least seconds and kilobytes at each size. The sizes take turns, so that drift hits both alike."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = {count: Path(scratch, str(count)) for count in (case.count, 10 * case.count)}
        for count, folder in folders.items():
            prepare(tc, case, count, folder)
        runs = [[cost(tc, case, folder) for folder in folders.values()] for _ in range(RUNS)]
    return [(min(seconds for seconds, _ in costs), min(kilobytes for _, kilobytes in costs)) for costs in zip(*runs)]


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    tc, worst = Path(sys.argv[1]).resolve(), 0.0
    for case in (case for case in CASES if "".join(sys.argv[2:]) in case.name):
        small, large = measure(tc, case)
        time, memory = large[0] / small[0], large[1] / small[1]
        print(f"{case.name:36}{large[0]:6.2f} s {time:5.1f}x {large[1] >> 10:6} MiB {memory:5.1f}x", flush=True)
        worst = max(worst, time, memory)
    sys.exit(worst > MOST_GROWTH)


if __name__ == "__main__":
    main()
