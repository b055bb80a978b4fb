#!/usr/bin/env python3
"""Writes a C program of small random functions, each of which prints one hash.

It has what Csmith lacks: floats, vectors, variable arguments, cycles with several entries, atomics, `asm` and more.
With -fwrapv and -fno-strict-aliasing its behaviour is defined, so every compiler and level must print the same.
"""

import argparse
from pathlib import Path

from calls import Calls
from expressions import ARRAY
from library import Library
from statements import Statements

PRELUDE = Path(__file__).with_name("prelude.h").read_text()
PADDING = "#define X8(s) s s s s s s s s\nif (sink < 0) { X8(X8(X8(X8(X8(sink = sink;))))) }"


def can_be_inlined(code: str) -> bool:
    return "goto *" not in code


class Functions(Statements):
    def helper(self) -> None:
        self.reset()
        name, names = self.name("h"), [it.name for it in self.records]
        types = ["i32"] + [self.rng.choice(names) if self.chance(0.3) else self.scalar() for _ in range(self.rng.choice([1, 3, 10]))]
        is_variadic = self.chance(0.2)
        if is_variadic:
            types = [{"float": "double", "i8": "i32", "u8": "u32", "i16": "iw", "u16": "u64"}.get(ty, ty) for ty in types]
        for index, ty in enumerate(types):
            if ty in names:
                self.structs.append((f"p{index}", self.records[names.index(ty)]))
            else:
                self.places.append((f"p{index}", ty))
        result = self.rng.choice(types)
        head, body = ", ".join(f"{ty} p{i}" for i, ty in enumerate(types)), self.scope(self.rng.randint(1, 2), 1, 2)
        if is_variadic:
            fetched = " ".join(f"{ty} p{i} = va_arg(list, {ty});" for i, ty in enumerate(types) if i)
            head, body = "i32 p0, ...", f"va_list list; va_start(list, p0); {fetched} va_end(list); {body}"
        returned = self.argument(result)
        callees = [it for it in self.helpers if it[1] == result]
        if callees and self.chance(0.6):
            callee, _, parameters = self.rng.choice(callees)
            returned = f"{callee}({', '.join(self.argument(ty) for ty in parameters)})"
        kind = self.rng.choice(["static", "static inline", "NOINLINE"] + ["ALWAYS_INLINE"] * (not is_variadic and can_be_inlined(body)))
        self.top.append(f"{kind} {result} {name}({head}) {{ {body} return {returned}; }}")
        self.helpers.append((name, result, types))

    def test(self, index: int) -> tuple[str, str]:
        """A function, and the calls of it."""
        self.reset()
        types = [self.rng.choice(self.ints)] + [self.scalar() for _ in range(3)]
        self.places = [(f"p{i}", ty) for i, ty in enumerate(types)]
        shared, ty = self.name("g"), self.rng.choice(self.ints)
        self.arrays = [(shared, ty), ("q", ty)]
        body = self.scope(3, self.rng.choice([1, 3, 5, 14]), self.rng.randint(2, 6))
        seen = " ".join(self.observe(name, it) for name, it in self.places)
        head = ", ".join(f"{it} {name}" for name, it in self.places)
        calls = " ".join(f"f{index}({shared} + {n}, {', '.join(self.constant(it) for it in types)});" for n in range(4))
        return (f"{ty} {shared}[{ARRAY + 3}];\nNOINLINE void f{index}({ty} *q, {head}) {{ {body} {seen} }}",
                f'hash = 0; {calls} mixb({shared}, sizeof {shared}); printf("f{index} %llx\\n", hash);')


def program(seed: int, *, wide: bool = False, huge: bool = False, only: int | None = None, without: str = "") -> str:
    generator = Functions(seed, wide, set(without.split(",")))
    for _ in range(6):
        generator.helper()
    tests = [generator.test(index) for index in range(12)]
    tests.append(Calls(seed).test())
    tests.append(Library(seed).test())
    if only is not None:
        tests = [tests[only]]
    functions = [function for function, _ in tests]
    calls = [call for _, call in tests]
    if huge:
        functions = [it.replace("NOINLINE", "ALWAYS_INLINE") if can_be_inlined(it) else it for it in functions]
        calls.append(PADDING)
    return "\n".join([PRELUDE, *generator.top, *functions, "int main(void) {", *calls, "}\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--wide", action="store_true", help="use __int128 too")
    parser.add_argument("--huge", action="store_true", help="make one function, too large for the global allocator")
    parser.add_argument("--only", type=int, help="write only the function with this number")
    parser.add_argument("--without", default="", help="leave out these kinds of statement, or 'float'")
    print(program(**vars(parser.parse_args())), end="")


if __name__ == "__main__":
    main()
