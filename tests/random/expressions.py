"""Random expressions whose behaviour is defined, given -fwrapv and -fno-strict-aliasing."""

import random
from dataclasses import dataclass

BITS = {"i8": 8, "u8": 8, "i16": 16, "u16": 16, "i32": 32, "u32": 32, "i64": 64, "u64": 64, "iw": 32, "uw": 32}
FLOATS = ["float", "double", "ld"]
FLOAT_VALUES = ["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "3.25", "0x1p31", "-0x1p31", "0x1p32", "0x1p63", "0x1p64",
                "16777217.0", "0x1p-149", "0x1p127", "__builtin_inf()", '__builtin_nan("")', "-2.5", "1e3"]
ARRAY = 8


@dataclass
class Record:
    name: str
    fields: list[tuple[str, str]]


class Expressions:
    """Knows the variables in scope, and writes expressions of any type over them."""

    def __init__(self, seed: int, wide: bool, without: set[str]) -> None:
        self.rng = random.Random(seed)
        self.without = without
        self.bits = BITS | ({"i128": 128, "u128": 128} if wide else {})
        self.ints = list(self.bits)
        self.count = 0
        self.top: list[str] = []
        self.records = [self.record() for _ in range(5)]
        self.helpers: list[tuple[str, str, list[str]]] = []
        self.reset()

    def reset(self) -> None:
        self.places: list[tuple[str, str]] = []
        self.counters: list[tuple[str, str]] = []
        self.arrays: list[tuple[str, str]] = []
        self.structs: list[tuple[str, Record]] = []
        self.vectors: list[tuple[str, str, int]] = []

    def name(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def chance(self, p: float) -> bool:
        return self.rng.random() < p

    def scalar(self) -> str:
        return self.rng.choice(FLOATS if self.chance(0.15) and "float" not in self.without else self.ints)

    def record(self) -> Record:
        record, text = Record(self.name("S"), []), ""
        for _ in range(self.rng.randint(1, 5)):
            ty, field = self.scalar(), self.name("m")
            qualifier = "volatile " if self.chance(0.1) else ""
            if ty in BITS and self.chance(0.35):
                width = self.rng.randint(1, BITS[ty])
                text += f"{qualifier}{ty} {field} : {width}; "
            else:
                text += f"{qualifier}{ty} {field}; "
            record.fields.append((field, ty))
        attribute = self.rng.choice(["", "", "", "__attribute__((packed))", "__attribute__((aligned(32)))"])
        self.top.append(f"typedef struct {attribute} {{ {text}}} {record.name};")
        return record

    def number(self) -> int:
        rng = self.rng
        if self.chance(0.5):
            return rng.randint(-4, 9)
        if self.chance(0.75):
            return rng.choice([1, -1]) * (1 << rng.choice([7, 8, 11, 12, 15, 16, 24, 31, 32, 63, rng.randrange(64)])) \
                + rng.randint(-2, 1)
        return rng.getrandbits(rng.choice([8, 16, 32, 64]))

    def constant(self, ty: str) -> str:
        if ty in FLOATS:
            return f"(({ty}){self.rng.choice(FLOAT_VALUES)})"
        if self.bits[ty] == 128 and self.chance(0.5):
            return f"(({ty})((u128){self.number() % 2**64}ULL << 64 | {self.number() % 2**64}ULL))"
        return f"(({ty})(i64){self.number() % 2**64}ULL)"

    def element(self, depth: int) -> tuple[str, str]:
        """An element of an array, through one of many spellings of its address."""
        array, ty = self.rng.choice(self.arrays)
        kind = self.rng.choice(["iw", "iw", "i32", "u8", "i64"])
        i = f"({kind})({self.integer(depth - 1)} & 3)"
        forms = [f"{array}[{self.rng.randrange(ARRAY)}]"] * 4 + [
            f"{array}[{i}]", f"{array}[{i} + 4]", f"{array}[7 - {i}]", f"(*({array} + 5 - {i}))", f"({i})[{array} + 2]",
            f"({array} + 7)[~{i}]", f"(*({ty} *)((uw){array} + {i} * sizeof({ty})))", f"({array} + {i})[{i}]",
            f"({self.condition(depth - 1)} ? {array} : {array} + 3)[{i}]"]
        forms += [
            f"({array} + 6)[-{i}]", f"({array} + 6)[0 - {i}]", f"(-{i})[{array} + 4]",
            f"({array} + 3)[{i} * ({{ iw step = -1; step; }})]",
            f"(*({ty} *)(-({i} * sizeof({ty})) + (uw)({array} + 7)))",
            f"(*({ty} *)THROUGH_ASM({array} + {i}))"]
        return self.rng.choice(forms), ty

    def place(self, depth: int) -> tuple[str, str]:
        roll = self.rng.random()
        if roll < 0.25 and self.arrays and depth > 0:
            return self.element(depth)
        if roll < 0.45 and self.structs:
            name, record = self.rng.choice(self.structs)
            field, ty = self.rng.choice(record.fields)
            return f"{name}.{field}", ty
        if roll < 0.52 and self.vectors:
            name, ty, length = self.rng.choice(self.vectors)
            return f"{name}[{self.rng.randrange(length)}]", ty
        return self.rng.choice(self.places)

    def convert(self, text: str, source: str, ty: str) -> str:
        if source in FLOATS and ty not in FLOATS:
            bits, t = self.bits[ty], self.name("t")
            low, high = (f"-0x1p{bits - 1}L", f"0x1p{bits - 1}L") if ty[0] == "i" else ("-0.75L", f"0x1p{bits}L")
            return f"(({ty})({{ {source} {t} = {text}; {t} >= {low} && {t} < {high} ? ({ty}){t} : 7; }}))"
        return f"(({ty}){text})"

    def integer(self, depth: int) -> str:
        return self.value(self.rng.choice(self.ints), depth)

    def condition(self, depth: int) -> str:
        if depth > 0 and self.chance(0.25):
            return f"({self.condition(depth - 1)} {self.rng.choice(['&&', '||', '&', '|', '^'])} " \
                   f"{self.rng.choice(['', '!'])}{self.condition(depth - 1)})"
        ty = self.scalar()
        right = self.constant(ty) if self.chance(0.5) else self.value(ty, depth - 1)
        return f"({self.value(ty, depth - 1)} {self.rng.choice(['<', '<=', '>', '>=', '==', '!='])} {right})"

    def value(self, ty: str, depth: int) -> str:
        rng, roll = self.rng, self.rng.random()
        if depth <= 0 or roll < 0.15:
            if self.chance(0.15):
                return self.constant(ty)
            text, source = rng.choice(self.counters) if self.counters and self.chance(0.35) else self.place(depth)
            return self.convert(f"({source}){text}", source, ty)
        if roll < 0.3:
            source = self.scalar()
            return self.convert(self.value(source, depth - 1), source, ty)
        a = self.value(ty, depth - 1)
        b = self.constant(ty) if self.chance(0.45) else self.value(ty, depth - 1)
        if roll < 0.37:
            return f"(({ty})({self.condition(depth - 1)} ? {a} : {b}))"
        if roll < 0.41:
            return f"(({ty}){self.condition(depth - 1)})"
        if ty in FLOATS:
            return rng.choice([f"({a} {op} {b})" for op in "+-*/"] + [f"(-{a})", f"(({ty})__builtin_fabsl({a}))"])
        bits, t, u = self.bits[ty], self.name("t"), self.name("t")
        count = str(rng.randrange(bits)) if self.chance(0.7) else f"({b} & {bits - 1})"
        unsigned = "u" + ty[1:]
        forms = [f"{a} {op} {b}" for op in "++--*&&|^"] + [f"{b} - {a}", f"-{a}", f"~{a}"] + [
            f"{a} << {count}", f"{a} >> {count}", f"{a} >> {count}",
            f"({{ {ty} {t} = {b}; {t} == 0 || {t} == ({ty})-1 ? {t} : {a} {rng.choice('/%')} {t}; }})",
            f"({{ {unsigned} {t} = {a}; int {u} = {count}; {t} << {u} | {t} >> (-{u} & {bits - 1}); }})",
            f"({{ {ty} {t}; int {u} = __builtin_{rng.choice(['add', 'sub', 'mul'])}_overflow("
            f"{rng.choice([a, self.integer(0)])}, {b}, &{t}); {t} + {u}; }})",
            f"({{ struct {{ {rng.choice(['i64', 'u64'])} field : {rng.randint(2, 63)}; }} {u} = {{ 0 }}; "
            f"__builtin_{rng.choice(['add', 'sub', 'mul'])}_overflow_p({a}, {b}, {u}.field); }})",
            f"({rng.randint(0, 1)} ? {a} : ({{ __label__ {u}; {ty} {t} = {b}; if ({t} & 1) goto {u}; {t}++; {u}: {t}; }}))",
            rng.choice([f"__builtin_bswap{rng.choice([16, 32, 64])}({a})", f"__builtin_popcountll({a})",
                        f"__builtin_clz({a} | 1)", f"__builtin_ctzll({a} | 1ULL << 63)", f"__builtin_ffs({a})",
                        f"__builtin_parityll({a})", f"__builtin_clrsb({a})"])]
        return f"(({ty})({rng.choice(forms)}))"

    def observe(self, text: str, ty: str) -> str:
        if ty in FLOATS:
            return f"mixf({text});"
        return f"mix({text});" + (f" mix({text} >> 64);" if self.bits[ty] == 128 else "")
