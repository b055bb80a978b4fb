"""Finds what the programs and libraries that tc built have lost or gained, beside Debian's own."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# A file may be this much larger or smaller than Debian's. Below the least size, padding decides.
MOST_SIZE_RATIO = 1.5
LEAST_COMPARED_SIZE = 64 * 1024

# Each protection, with what `readelf` prints of a file that has it.
HARDENING = {
    "a position-independent image": r"^ +Type: +DYN",
    "RELRO": r"^ +GNU_RELRO ",
    "immediate binding": r"BIND_NOW|\(FLAGS_1\).* NOW",
    "a stack that is not executable": r"^ +GNU_STACK .* RW  ",
    "the stack protector": r" UND __stack_chk_fail",
    "fortified calls": r" UND __\w+_chk\b",
    "the mark of IBT": r"x86 feature: .*IBT",
    "the mark of SHSTK": r"x86 feature: .*SHSTK",
    "the mark of BTI": r"AArch64 feature: .*BTI",
    "a build id": r"NT_GNU_BUILD_ID",
}

# Each extension that a build must choose, with instructions that show it. Compilers use none of these unasked.
EXTENSIONS = {
    "SSSE3": r"\s(?:pshufb|palignr|pmaddubsw|pmulhrsw|pabs[bwd])\s",
    "SSE4.1": r"\s(?:pmulld|pblendw|pmov[sz]x\w+|pm(?:in|ax)[su]d|ptest)\s",
    "CRC32": r"\scrc32\w*\s",
    "AES": r"\sv?aes(?:enc|e)\s",
    "carry-less multiplication": r"\s(?:v?pclmul\w+|pmull2)\s",
    "SHA": r"\s(?:sha256rnds2|sha256h)\s",
    "AVX": r"%ymm",
    "AVX2": r"\svp(?:add|sub|xor|shuf|madd)\w*\s.*%ymm",
    "FMA": r"\svfn?m(?:add|sub)\d",
    "BMI2": r"\s(?:mulx|rorx|s[ah][lr]x|bzhi|pext)\s",
    "AVX-512": r"%zmm",
    "NEON": r"\s(?:[su]q\w+|[su]ml[as]l2?|ld[234]|fmla)\s+\{?v\d",
}


@dataclass
class Facts:
    exports: set[str]
    dependencies: set[str]
    hardening: set[str]
    extensions: set[str]
    size: int


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stdout


def read_facts(file: Path, tc: Path) -> Facts:
    text = output("readelf", "--wide", "--file-header", "--segments", "--dynamic", "--notes", "--dyn-syms", file)
    defined = re.findall(r"^ *\d+: \w+ +\w+ (\w+) +(?:GLOBAL|WEAK|UNIQUE) +\w+ +(?:\[\w+\] +)?(?:\d+|ABS) (.+)", text, re.M)
    # A name with a number after it belongs to another library, and the program only holds a copy.
    exports = {f"{kind} {name}" for kind, name in defined if not name.endswith(")")}
    # The symbol that stands for a version is shown with that version or without it.
    exports = {re.sub(r" (.+)@@\1$", r" \1", export) for export in exports}
    tags = re.findall(r"\((NEEDED|SONAME|RPATH|RUNPATH)\).*\[(.*)\]", text)
    sizes = re.findall(r"^ +LOAD +\w+ \w+ \w+ (\w+)", text, re.M)
    # GNU's objdump would take longer than the build.
    code = output(tc, "objdump", "--disassemble", "--no-show-raw-insn", file)
    instructions = "\n".join(set(re.findall(r":(\t[^#<\n]*)", code)))
    return Facts(
        exports=exports,
        dependencies={f"{tag} {name}" for tag, name in tags},
        hardening={name for name, sign in HARDENING.items() if re.search(sign, text, re.M)},
        extensions={name for name, sign in EXTENSIONS.items() if re.search(sign, instructions)},
        size=sum(int(size, 16) for size in sizes),
    )


def is_linked(file: Path) -> bool:
    """Whether the file is an ELF program or shared library, and not only the debugging information of one."""
    if file.is_symlink() or not file.is_file() or file.suffix == ".debug":
        return False
    with file.open("rb") as stream:
        header = stream.read(17)
    return header[:4] == b"\x7fELF" and header[16:] in (b"\2", b"\3")


def linked_files(root: Path) -> dict[str, Path]:
    return {str(file.relative_to(root)): file for file in sorted(root.rglob("*")) if is_linked(file)}


def differences(ours: Facts, debians: Facts) -> Iterator[str]:
    yield from (f"lacks the export {name}" for name in sorted(debians.exports - ours.exports))
    yield from (f"adds the export {name}" for name in sorted(ours.exports - debians.exports))
    yield from (f"lacks {name}" for name in sorted(debians.dependencies - ours.dependencies))
    yield from (f"adds {name}" for name in sorted(ours.dependencies - debians.dependencies))
    yield from (f"lacks {name}" for name in sorted(debians.hardening - ours.hardening))
    yield from (f"lacks {name} code" for name in sorted(debians.extensions - ours.extensions))
    ratio = ours.size / debians.size
    if max(ours.size, debians.size) >= LEAST_COMPARED_SIZE and max(ratio, 1 / ratio) > MOST_SIZE_RATIO:
        yield f"is {ratio:.2f} times the size"


@dataclass
class Comparison:
    differences: list[str]
    our_size: int
    debian_size: int


def compare_trees(our_root: Path, debian_root: Path, tc: Path) -> Comparison:
    """Compares each linked file that Debian ships with ours at the same path."""
    ours = linked_files(our_root)
    result = Comparison([], 0, 0)
    for name, file in linked_files(debian_root).items():
        if name not in ours:
            result.differences.append(f"{name} is missing")
            continue
        our_facts = read_facts(ours[name], tc)
        debian_facts = read_facts(file, tc)
        result.differences += [f"{name} {difference}" for difference in differences(our_facts, debian_facts)]
        result.our_size += our_facts.size
        result.debian_size += debian_facts.size
    return result


def read_relations(deb: Path) -> dict[str, str]:
    """What a binary package depends on, with the least version of each, or 0."""
    fields = output("dpkg-deb", "--show", "--showformat=${Depends}, ${Pre-Depends}", deb)
    # Debian marks the version of a package that it built again with `+b1`.
    relations = [relation for relation in re.sub(r"\+b\d+\)", ")", fields).split(", ") if relation]
    parts = [relation.removesuffix(")").partition(" (>= ") for relation in relations]
    return {package: version or "0" for package, _, version in parts}


def compare_relations(our_deb: Path, debian_deb: Path) -> Iterator[str]:
    """Compares what two binary packages depend on. `dpkg-shlibdeps` ignores a failure of objdump, so only this tells."""
    name = our_deb.name.split("_")[0]
    ours = read_relations(our_deb)
    debians = read_relations(debian_deb)
    for package in sorted(ours | debians):
        if package not in ours:
            yield f"{name} does not depend on {package}"
        elif package not in debians:
            yield f"{name} also depends on {package}"
        elif ours[package] != debians[package]:
            is_newer = subprocess.call(["dpkg", "--compare-versions", ours[package], "gt", debians[package]]) == 0
            age = "a newer" if is_newer else "an older"
            yield f"{name} needs {age} {package}: {ours[package]}, not {debians[package]}"
