#!/usr/bin/env python3
"""Writes the tables and constants of the math library. Needs mpmath, from PyPI."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

FOLDER = Path(__file__).resolve().parent
NOTE = "/* Written by runtime/libc/math/tables.py, with mpmath. pair.h and wide.h say what the tables hold. */\n"
# The largest exponent of long double, and the places that reduction works with after it.
TURN_DIGITS = 16384 // 32 + 12


def literal(number: Any) -> str:
    mantissa, exponent = float(number).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}"


def to_bits(number: Any, bits: int) -> Any:
    with mp.workprec(bits):
        return +number


def to_places(number: Any, places: int) -> Any:
    return mp.nint(number * 2**places) / 2**places


def pair(number: Any, bits: int = 53) -> str:
    high = to_bits(number, bits)
    return f"{{{literal(high)}, {literal(number - high)}}}"


def digits(number: Any, count: int) -> list[str]:
    """The whole part, and `count` digits after the point, in base 2^32."""
    scaled = int(mp.floor(number * 2 ** (32 * count)))
    return [f"{scaled >> 32 * place & 0xFFFFFFFF:#010x}" for place in range(count, -1, -1)]


def table(declaration: str, entries: Iterable[str]) -> str:
    unbroken = " ".join(entry.replace(" ", "~") + "," for entry in entries)
    lines = textwrap.fill(unbroken, 120, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
    return f"\nconst {declaration}[] = {{\n{lines.replace('~', ' ')}\n}};\n"


def logarithm(index: int) -> str:
    inverse = to_places(1 / (1 + mp.mpf(index) / 128), 8)
    high = to_places(-mp.log(inverse), 42)
    return f"{{{literal(inverse)}, {literal(high)}, {literal(-mp.log(inverse) - high)}}}"


def error_node(x: Any) -> str:
    return f"{{{pair(mp.erfc(x))}, {pair(2 / mp.sqrt(mp.pi) * mp.exp(-x * x))}}}"


def tables() -> str:
    with mp.workprec(32 * TURN_DIGITS + 64):
        turns = digits(2 / mp.pi, TURN_DIGITS)[1:]
    constants = ("{" + ", ".join(digits(+it, 8)) + "}" for it in (mp.pi, mp.ln2, mp.ln10, mp.euler))
    return "".join(
        [
            '#include "pair.h"\n',
            table("Pair POWERS_OF_TWO", (pair(mp.power(2, mp.mpf(i) / 128)) for i in range(128))),
            table("struct Logarithm LOGARITHMS", map(logarithm, range(128))),
            table("Pair SINES", (pair(mp.sinpi(mp.mpf(i) / 64), 26) for i in range(128))),
            table("Pair ARCTANGENTS", (pair(mp.atan(mp.mpf(i) / 32)) for i in range(33))),
            table("struct ErrorNode ERROR_NODES", (error_node(mp.mpf(i) / 16) for i in range(97))),
            table("u32 CONSTANT_DIGITS", constants).replace("[]", "[][1 + MOST_DIGITS]"),
            table("u32 TWO_OVER_PI", turns),
        ]
    )


def constants() -> str:
    pairs = {
        "PI": +mp.pi,
        "LN2": +mp.ln2,
        "LN10": +mp.ln10,
        "LOG2E": 1 / mp.ln2,
        "LOG10E": 1 / mp.ln10,
        "LOG_SQRT_2PI": mp.log(2 * mp.pi) / 2,
    }
    rest = mp.pi - to_bits(mp.pi, 53)
    high = to_bits(mp.pi, 28)
    middle = to_bits(mp.pi - high, 28)
    parts = {
        "PI_THIRD_PART": rest - to_bits(rest, 53),
        "PI_HIGH_28": high,
        "PI_MIDDLE_28": middle,
        "PI_LOW_28": mp.pi - high - middle,
    }
    for bits in (35, 42):
        high = to_places(mp.ln2, bits)
        parts |= {f"LN2_HIGH_{bits}": high, f"LN2_LOW_{bits}": mp.ln2 - high}
    return "".join(
        [
            '#pragma once\n#include "pair.h"\n\n',
            *(f"#define PAIR_{name} ((Pair){pair(value)})\n" for name, value in pairs.items()),
            "\n/* Parts of a constant. All but the last have at most the bits that their names say. */\n",
            *(f"#define {name} ({literal(value)})\n" for name, value in parts.items()),
        ]
    )


if __name__ == "__main__":
    mp.prec = 400
    (FOLDER / "tables.c").write_text(NOTE + tables())
    (FOLDER / "constants.h").write_text(NOTE + constants())
