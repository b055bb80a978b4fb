#!/usr/bin/env python3
"""Usage: loops.py SEED

Writes a C program of random loops, for the passes that unroll, version and vectorise them. The loops have odd bounds,
steps and widths, and their arrays often overlap. The program prints a hash of memory after each.

It needs -fwrapv and -fno-strict-aliasing.
"""

import random
import sys
from dataclasses import dataclass, field

KERNELS = 24
CALLS = 14
LONGEST = 70
INTEGERS = ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"]
COUNTERS = ["int", "int", "int", "unsigned", "long", "size_t", "short", "uint8_t"]
NUMBERS = [0, 1, 1, 2, 3, 5, 7, 16, 100, 127, 128, 255, 256, 32767, 32768, 65535, -1, -2, -128, 0x7FFFFFFF, -0x7FFFFFFF]
RELATIONS = ["<", "<=", ">", ">=", "==", "!="]

PRELUDE = """#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#if __SIZEOF_POINTER__ == 4
typedef float real; // The x87 rounds a double twice.
#else
typedef double real;
#endif
enum { SIZE = 2400, MIDDLE = SIZE / 2 };
uint64_t words[SIZE];
float floats[SIZE];
real reals[SIZE];
int16_t shorts[SIZE];
int32_t ints[SIZE];
const float table[4] = {1.5f, -200.25f, 3e6f, 0};
static uint64_t state;
static uint32_t next(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 33;
}
static void fill(void) {
    for (volatile int i = MIDDLE - 500; i < MIDDLE + 500; i++) {
        uint64_t bits = (uint64_t)next() << 33 ^ next();
        words[i] = bits % 5 ? bits : bits & 0x0303030303030303;
        floats[i] = (int)(bits % 64) - 20;
        reals[i] = (int)(bits % 61) - 30;
        shorts[i] = bits >> 7;
        ints[i] = bits >> 11;
    }
}
static uint64_t hash(uint64_t sum) {
    for (volatile int i = MIDDLE - 700; i < MIDDLE + 700; i++) {
        real mixed[2] = {floats[i] == floats[i] ? floats[i] : 7, reals[i] == reals[i] ? reals[i] : 7};
        uint64_t bits[2] = {0, 0};
        memcpy(bits, mixed, sizeof mixed);
        sum = (sum ^ sum >> 29) * 31 + words[i] + 3 * bits[0] + 5 * bits[1] + 7 * shorts[i] + 11 * (uint64_t)ints[i];
    }
    return sum;
}
// Mostly far enough from the others, and sometimes right among them.
static int place(int which) {
    return next() % 2 ? MIDDLE + (which - 1) * 300 : MIDDLE + (int)(next() % 7) * (next() % 4 ? 1 : 5);
}
"""


@dataclass
class Kernel:
    """One function, with its loop."""

    random: random.Random
    name: str
    types: list[str] = field(default_factory=list)
    # How often an index or a statement is of an unusual kind.
    oddness: float = 0
    counter: str = "int"
    is_in_struct: bool = False
    stride: int = 1
    # While like statements are written: which of how many it is.
    lane: int = 0
    width: int = 0

    def is_odd(self) -> bool:
        return self.random.random() < self.oddness

    def index(self) -> str:
        offset = self.random.choice([0, 0, 0, 0, 1, -1, 2, 3, -4, 8, 17])
        if self.width:
            lanes = [self.lane] * 5 + [self.lane ^ 1, self.width - 1 - self.lane, self.lane // 2, 0, 2 * self.lane]
            return f"2 * (long)i + {self.random.choice(lanes) + offset}"
        if not self.is_odd():
            place = self.random.randrange(self.stride) + (offset if self.random.random() < 0.3 else 0)
            return f"{self.stride} * i + {place}" if place >= 0 or self.counter == "int" else "i"
        return self.random.choice([
            "n - (int)i", "k", "0", "(int)i + k", "(int)i * k", "2 * i", "3 * i + 1", "-(int)i", "k * 5 + (int)i - 1",
            "(int)i * 65536 * (65536 * k) + (int)i", "(int)((unsigned)i + big) - (int)big", "(uint8_t)(i + 250)", "j",
        ])  # fmt: skip

    def element(self, array: int) -> str:
        if self.types[array] in ("int16_t", "int32_t") and self.random.random() < 0.15:
            return f"({'shorts' if self.types[array] == 'int16_t' else 'ints'} + MIDDLE)[{self.index()}]"
        return f"{'s->' if self.is_in_struct else ''}{'abc'[array]}[{self.index()}]"

    def is_float(self, array: int) -> bool:
        return self.types[array] in ("float", "real")

    def comparison(self, depth: int) -> str:
        operator = self.random.choice(RELATIONS)
        operand = self.floating if any(map(self.is_float, range(3))) and self.random.random() < 0.5 else self.integer
        test = f"{operand(depth)} {operator} {operand(0)}"
        if self.random.random() < 0.15:
            tested = self.integer(0)
            first, second = (f"{tested} {self.random.choice(RELATIONS)} {self.random.choice(NUMBERS)}" for _ in range(2))
            return f"({first}) {self.random.choice(['&&', '||', '&', '|'])} ({second})"
        if self.is_odd():
            return f"({test}) {self.random.choice(['&&', '||', '&', '|'])} ({self.comparison(0)})"
        return test

    def integer(self, depth: int) -> str:
        choose = self.random.choice
        arrays = [array for array in range(3) if not self.is_float(array)]
        if depth == 0:
            if arrays and self.random.random() < 0.65:
                return self.element(choose(arrays))
            number = NUMBERS[(self.random.randrange(len(NUMBERS)) + self.lane * choose([0, 0, 1])) % len(NUMBERS)]
            return choose([f"({number})"] * 4 + ["i", "k", "j", "(long long)((int)i + (int)big)", "flag"])
        left = self.integer(depth - 1)
        right = self.integer(self.random.randrange(depth))
        return choose([
            f"({left} {choose('++-*&|^')} {right})",
            f"({left} {choose(['+', '+', '-', '+-'[self.lane % 2]])} {right})",
            f"({left} * {right} >> 16)",
            f"({left} >> {choose([1, 2, 4, 7, 8, 9, 15, 16, 31, 'k'])})",
            f"({left} * {1 << choose([1, 3, 8, 12])})",
            f"({choose(INTEGERS)}){left}",
            f"({choose('-~')}{left})",
            f"({left} {choose(['<', '>', '<=', '>='])} {right} ? {left} : {right})",
            f"({left} < 0 ? -{left} : {left})",
            f"({self.comparison(depth - 1)} ? {left} : {right})",
            f"({self.comparison(depth - 1)})",
            f"((unsigned){left} >> ({right} & 31))" if self.is_odd() else f"(({left} + {right} + 1) >> 1)",
            f"({left} {choose('/%')} {choose([2, 3, 8])})" if self.is_odd() else left,
            f"(int)({self.floating(0, is_small=True)} * table[k & 1])" if self.is_odd() else left,
        ])  # fmt: skip

    def floating(self, depth: int, is_small: bool = False) -> str:
        choose = self.random.choice
        arrays = [array for array in range(3) if self.is_float(array)]
        if depth == 0:
            if arrays and not is_small and self.random.random() < 0.7:
                return self.element(choose(arrays))
            return choose(["0.5f", "(real)3", "(float)k", "(real)i", f"(float)(int16_t){self.integer(0)}"])
        left = self.floating(depth - 1)
        right = self.floating(self.random.randrange(depth))
        return choose([
            f"({left} {choose('+-*')} {right})",
            f"({left} {choose(['+', '-', '-+'[self.lane % 2]])} {right})",
            f"({left} / 4)",
            f"(-{left})",
            f"(float){left}",
            f"({left} {choose('<>')} {right} ? {left} : {right})",
        ])  # fmt: skip

    def store(self, array: int, target: str) -> str:
        depth = self.random.choice([0, 0, 1, 1, 2, 2, 3])
        value = self.floating(depth) if self.is_float(array) else self.integer(depth)
        return f"{target} {self.random.choice(['=', '=', '=', '+=', '-='])} {value};"

    def byte_statement(self) -> str:
        """Puts an integer together from bytes, or takes one apart, nearly always in one order or the other."""
        choose = self.random.choice
        order = list(range(choose([2, 3, 4, 4, 8])))[:: choose([1, -1])]
        if self.random.random() < 0.2:
            self.random.shuffle(order)
        wide = choose(["uint32_t", "int32_t"]) if len(order) <= 4 and self.random.random() < 0.7 else "uint64_t"
        kind = choose(["uint8_t"] * 5 + ["int8_t"])
        start = f"{kind} *p = ({kind} *)(words + MIDDLE) + i; {wide} x = total * 0x9e3779b97f4a7c15;"
        places = list(enumerate(order))
        joined = choose([" | ", " | ", " + ", " ^ "]).join
        work = choose([
            "total += " + joined(f"(({wide})p[{at}] << {8 * byte})" for at, byte in places) + ";",
            "total += " + joined(f"(({wide})(x >> {8 * at} & 255) << {8 * byte})" for at, byte in places) + ";",
            " ".join(f"p[{at}] = x >> {8 * byte};" for at, byte in places),
            " ".join(f"p[{byte}] = {choose(NUMBERS)};" for byte in order + order[: choose([0, 0, 1])]),
        ])  # fmt: skip
        return f"{{ {start} {work} }}"

    def set_statement(self, value: str) -> str:
        """Asks whether a value is among a few constants."""
        first = self.random.choice([0, 0, -9, 40])
        members = self.random.sample(range(first, first + self.random.choice([9, 32, 33, 64, 65])), 7)
        start = f"{self.random.choice(['int', 'long long'])} x = ({value} & 127) - 16;"
        if self.random.random() < 0.5:
            return f"{{ {start} if ({' || '.join(f'x == {member}' for member in members[:4])}) total += x; }}"
        groups = [" ".join(f"case {member}:" for member in part) for part in (members[:4], members[4:])]
        return f"{{ {start} switch (x) {{ {groups[0]} total += 3; {self.random.choice(['break;', ''])} {groups[1]} total ^= x; }} }}"

    def like_statements(self) -> str:
        """Stores to neighbouring elements, of values that are computed alike."""
        choose = self.random.choice
        array = choose([0, 0, 1, 2])
        self.width = choose([2, 2, 3, 4, 4, 4, 6, 8, 8, 16])
        order = self.random.sample(range(self.width), self.width) if self.is_odd() else range(self.width)
        depth = choose([0, 1, 1, 2, 2])
        is_computed_first = self.random.random() < 0.7
        state = self.random.getstate()
        values = []
        for self.lane in order:
            self.random.setstate(state)
            values.append(self.floating(depth) if self.is_float(array) else self.integer(depth))
        self.lane = self.width = 0
        name = f"{'s->' if self.is_in_struct else ''}{'abc'[array]}"
        first = [f"{self.types[array]} x{lane} = {value};" for lane, value in zip(order, values)]
        stores = [f"p[2 * (long)i + {lane}] = x{lane};" for lane in order]
        steps = first + stores if is_computed_first else [step for pair in zip(first, stores) for step in pair]
        kept = "" if self.is_float(array) else choose(["", "", "total += x1;"])
        return f"{{ {self.types[array]} *p = {name}; {' '.join(steps)} {kept} }}"

    def sum_statement(self) -> str:
        """Gathers what some processors can add up across lanes."""
        choose = self.random.choice
        first, second = (f"(({choose(['uint8_t', 'uint8_t', 'int16_t', 'int8_t'])} *)(words + MIDDLE + {at}))[i]" for at in (0, 3))
        second = choose([second, second, second, "k", "(uint8_t)k", "*(uint8_t *)ints"])
        term = choose([f"__builtin_abs({first} - {second})", f"{first} * {second}", first])
        return f"total {choose(['+=', '+=', '-='])} {term};"

    def statement(self) -> str:
        choose = self.random.choice
        if self.random.random() < 0.2:
            return self.like_statements() if self.random.random() < 0.7 else self.sum_statement()
        array = choose([0, 0, 0, 1, 2])
        value = self.integer(choose([0, 1, 2]))
        if self.is_odd():
            target = self.element(array)
            return choose([
                f"if ({self.comparison(1)}) {self.store(array, target)}",
                f"if ({self.comparison(1)}) {self.store(array, target)} else {self.store(array, target)}",
                f"if (flag) {self.store(array, target)} else total ^= {value};",
                f"if ({self.comparison(1)}) {choose(['break', 'continue'])};",
                f"last = {value};",
                self.byte_statement(),
                self.set_statement(value),
                f"total += last; last = {value};",
                f"*sum += {value};",
                f"if ({self.comparison(0)}) {self.store(array, target)} total += (int64_t)({target} > 3) + *sum;",
                f"if ({self.comparison(0)}) *sum = {value}; else total += *sum * {choose('ijk')}; total ^= *sum * k;",
                f"if (last{choose(['', '', ' == 0', ' > 1'])}) last = {value};",
                f"if ({self.comparison(0)}) *sum ^= {value};",
                f"for (int m = 0; m < {choose([1, 2, 3, 4, 9])}; m++) total = total * 3 + m * {value};",
            ])  # fmt: skip
        if self.random.random() < 0.25:
            return choose([
                f"total {choose(['+=', '+=', '-=', '^=', '|=', '&='])} {value};",
                f"if ({self.comparison(1)}) total += {value};",
                f"total = total * {choose([3, 31])} + {self.integer(3)};",
                f"mass = {choose(['mass +', 'mass -', '-mass +', 'mass / 2 +'])} {self.floating(2)} / (float)(k + 1);",
                f"{{ __typeof__(total) x = {value}; if (x {choose(['<', '>', '>='])} total) total = x; }}",
            ])  # fmt: skip
        if self.stride > 1 and self.random.random() < 0.7:
            name = f"{'s->' if self.is_in_struct else ''}{'abc'[array]}"
            fields = self.random.sample(range(self.stride), self.stride)
            return " ".join(self.store(array, f"{name}[{self.stride} * i + {place}]") for place in fields)
        return self.store(array, self.element(array))

    def nest(self) -> str:
        """A loop in which each round sums floats, and stores the sum."""
        choose = self.random.choice
        name = choose(["floats", "reals"])
        source = choose(["floats", "reals", "reals", "floats", "shorts", "ints"])
        target = f"{name}[MIDDLE + {choose(['(long)i', '(long)i', '2L * i', '-(long)i', '0', '(long)i * k'])}]"
        term = f"{source}[MIDDLE + {choose(['i + m', '3 * m - i', 'm', 'i'])}] * {choose(['table[m & 1]', '0.5f', 'j'])}"
        inner = f"for (int m = {choose(['0', '1', 'k'])}; m < {choose(['n', 'n', '19', 'k', 'n / 2', 'i'])}; m++)"
        if self.random.random() < 0.2:
            lanes = range(choose([2, 4, 4, 5]))
            steps = " ".join(f"x{lane} {choose('++++-')}= {name}[MIDDLE + (long)m + {lane}] * table[m & 1];" for lane in lanes)
            sums = ", ".join(f"x{lane} = {choose(['0', 'i', target])}" for lane in lanes)
            stores = " ".join(f"{name}[MIDDLE - 200 + {lane}] += x{lane};" for lane in lanes)
            return f"{name[:-1]} {sums}; {inner} {{ {steps} {choose(['', '', 'mass += x1;', target + ' = m;'])} }} {stores}"
        if self.random.random() < 0.3:
            return f"{choose(['', target + ' = 1;'])} {inner} {target} += {term};"
        return f"real x = {choose(['0', target, 'i'])}; {inner} x += {term}; {target} = x; {choose(['', '', 'mass = x;'])}"

    def loop(self) -> str:
        choose = self.random.choice
        limit = choose(["n", "n", "n", "s->n", "s->n", str(choose([1, 2, 4, 7, 8, 16, 17, 32, 33, 64]))])
        signed = ["int", "long", "short"]
        forms = [
            f"for (i = 0; i < {limit}; i++, j++)",
            f"for (i = 0; i < {limit}; i++, j++)",
            f"for (i = 0; i < {limit}; i++, j += 2)",
            f"for (i = {choose(['1', 'k'])}; i <= {limit}; i++, j--)",
            f"for (i = 0; i != {limit}; i++, j += k)",
            f"for (i = k; i < {limit}; i += {choose([2, 3, 4])}, j++)",
            f"for (i = {limit}; i > 0; i--, j++)",
            f"for (i = {limit}; i--; j++)",
            f"for (i = 0; i != 2 * ({limit} / 2); i += 2)",
            f"for (i = {limit} - 1; i >= 0; i -= {choose([1, 1, 2])})" if self.counter in signed else f"for (i = 0; i < {limit}; i++)",
            f"i = 0; for (__typeof__(a) end = a + {limit}; a {choose(['<', '!='])} end; a++, i++)" if self.stride == 1 else f"for (i = 0; i < {limit}; i++)",
        ]
        body = " ".join(self.statement() for _ in range(choose([1, 1, 1, 2, 2, 3])))
        if self.random.random() < 0.1:
            body = self.nest()
        if self.is_odd() and "continue" not in body:
            return f"i = k; do {{ {body} }} while (++i < {limit});"
        return f"{choose(forms)} {{ {body} }}"

    def definition(self) -> str:
        choose = self.random.choice
        usual = choose([*INTEGERS, "float", "float", "real"])
        self.types = [usual if self.random.random() < 0.6 else choose([*INTEGERS, "float", "real"]) for _ in range(3)]
        self.oddness = choose([0, 0, 0.1, 0.3])
        self.counter = choose(COUNTERS)
        self.is_in_struct = self.random.random() < 0.3
        self.stride = choose([1, 1, 1, 1, 1, 2, 3, 4])
        a, b, c = self.types
        total = choose(["int32_t", "uint32_t", "int64_t", "uint64_t", "uint8_t"])
        return f"""struct {self.name} {{ {a} *a; {b} *b; {c} *c; int n; }};
__attribute__((noinline)) uint64_t {self.name}({a} *a, {b} *b, {c} *c, struct {self.name} *s, int n, int k,
        unsigned big, int flag, int32_t *sum) {{
    {self.counter} i;
    int j = 1;
    {total} total = k;
    int last = 0;
    {choose(['float', 'real'])} mass = 1;
    {self.loop()}
    return total + {choose(['0', '0', 'i', 'j'])} + (uint64_t)last + (mass > -1e9 && mass < 1e9 ? (int)mass : 0);
}}
"""

    def caller(self) -> str:
        arenas = {"float": "floats", "real": "reals"}
        pointers = []
        for which, name in enumerate(self.types):
            start = f"({name} *)({arenas.get(name, 'words')} + place({which}))"
            pointers.append(f"{name} *{'abc'[which]} = {start} + next() % 3;")
        return f"""static void try_{self.name}(void) {{
    uint64_t sum = 0;
    fill();
    for (int call = 0; call < {CALLS}; call++) {{
        {' '.join(pointers)}
        int n = call < 3 ? call : next() % {LONGEST};
        int k = next() % 4;
        unsigned big = next() % 2 ? 0x7fffffff - next() % 40 : -(next() % 40);
        int32_t *total = next() % 2 ? ints + MIDDLE + k : (int32_t *)(words + MIDDLE) + k;
        struct {self.name} s = {{a, b, c, n}};
        sum = hash(sum + {self.name}(a, b, c, &s, n, k, big, call & 1, total));
    }}
    printf("{self.name} %016llx\\n", (unsigned long long)sum);
}}
"""


def program(seed: int) -> str:
    generator = random.Random(seed)
    kernels = [Kernel(generator, f"loop{index}") for index in range(KERNELS)]
    functions = "".join(kernel.definition() + kernel.caller() for kernel in kernels)
    calls = "".join(f"    try_{kernel.name}();\n" for kernel in kernels)
    return f"{PRELUDE}{functions}int main(void) {{\n    state = {seed};\n{calls}}}\n"


if __name__ == "__main__":
    print(program(int(sys.argv[1])), end="")
