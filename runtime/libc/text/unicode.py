#!/usr/bin/env python3
"""Prints runtime/libc/text/unicode.h, from the Unicode Character Database that Python carries."""

import textwrap
import unicodedata
from typing import Callable

CHARACTERS = [chr(code) for code in range(0x80, 0x110000)]


def is_letter(c: str) -> bool:
    """C allows only 0 to 9 as digits, so other scripts' digits count as letters."""
    category = unicodedata.category(c)
    is_vowel_mark = category == "Mn" and "VOWEL" in unicodedata.name(c, "")
    return category[0] == "L" or category in ("Nl", "Nd", "Mc") or is_vowel_mark or c.islower() or c.isupper()


def is_space(c: str) -> bool:
    return unicodedata.category(c)[0] == "Z" and "noBreak" not in unicodedata.decomposition(c)


def has_zero_width(c: str) -> bool:
    """Hangul's vowels and final consonants join the character before them. The soft hyphen is shown."""
    is_joining_jamo = "\u1160" <= c <= "\u11ff" or "\ud7b0" <= c <= "\ud7ff"
    return is_joining_jamo or (unicodedata.category(c) in ("Mn", "Me", "Cf") and c != "\xad")


def has_double_width(c: str) -> bool:
    if unicodedata.category(c) == "Cn":
        return "\U00020000" <= c <= "\U0003fffd"
    return unicodedata.east_asian_width(c) in ("W", "F")


def simple(c: str, change: Callable[[str], str]) -> str:
    """The other case, where that is one character."""
    return change(c) if len(change(c)) == 1 else c


def table(kind: str, name: str, items: list[str]) -> str:
    lines = textwrap.fill(", ".join(items) + ",", 120, initial_indent="    ", subsequent_indent="    ")
    return f"\nstatic const {kind} {name}[] = {{\n{lines.replace('_', ' ')}\n}};"


def character_set(name: str, has: Callable[[str], bool]) -> str:
    changes: list[str] = []
    for c in CHARACTERS:
        if has(c) != (len(changes) % 2 == 1):
            changes.append(hex(ord(c)))
    return table("unsigned", name, changes)


def case_runs(name: str, change: Callable[[str], str]) -> str:
    runs: list[tuple[int, int, int, int]] = []
    for code, distance in ((ord(c), ord(simple(c, change)) - ord(c)) for c in CHARACTERS if simple(c, change) != c):
        first, last, stride, usual = runs[-1] if runs else (0, 0, 1, 0)
        if distance == usual and code - last in ((1, 2) if first == last else (stride,)):
            runs[-1] = (first, code, code - last, distance)
        else:
            runs.append((code, code, 1, distance))
    return table("struct case_run", name, ["{{{:#x},_{:#x},_{},_{}}}".format(*run) for run in runs])


print(f"/* Made by runtime/libc/text/unicode.py from the Unicode Character Database {unicodedata.unidata_version}. */")
print(character_set("LETTERS", is_letter))
print(character_set("SPACES", is_space))
print(character_set("LONE_LOWER", lambda c: c.islower() and simple(c, str.upper) == c))
print(character_set("LONE_UPPER", lambda c: c.isupper() and simple(c, str.lower) == c))
print(character_set("ZERO_WIDTH", has_zero_width))
print(character_set("DOUBLE_WIDTH", has_double_width))
print(case_runs("TO_LOWER", str.lower))
print(case_runs("TO_UPPER", str.upper))
