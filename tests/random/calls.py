"""Functions for the passes that work across calls: recursion, `static` variables, and arguments that never vary."""

import random

TYPES = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
OPERATORS = ["+", "+", "*", "^", "|", "&", "-"]
KINDS = ["static", "static", "static inline", "static __attribute__((noinline))", "__attribute__((noinline))", ""]


class Calls:
    """Each function takes a depth, which its recursive calls lower, a pointer, and some integers."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.statics = [f"cs{index}" for index in range(5)]
        self.top = [f"static {self.rng.choice(TYPES)} {name} = {self.rng.randint(0, 9)};" for name in self.statics]
        self.top += ["static u32 ca[4] = {1, 2, 3}, cb[4] = {5};", "static u32 cc[4];"]
        self.written = self.rng.sample(self.statics + ["ca[d & 3]", "cb[1]"], 4) + ["*q", "q[d & 1]"]
        # For each function: its name, and for each integer the constant that all callers pass, or None.
        self.functions: list[tuple[str, list[int | None]]] = []
        self.names: list[str] = []

    def value(self) -> str:
        kind = self.rng.randrange(8)
        if kind == 0:
            return f"(d & {self.rng.randint(1, 2)} ? ca : cb)[{self.rng.randrange(4)}]"
        if kind == 1:
            return f"({self.value()} {self.rng.choice(OPERATORS)} {self.value()})"
        if kind == 2:
            return self.rng.choice(self.statics + ["ca[d & 3]", "cb[1]", "*q", "q[1]"])
        return self.rng.choice(self.names + [str(self.rng.randint(1, 300))])

    def call(self, function: tuple[str, list[int | None]], depth: str, is_own: bool = False) -> str:
        name, constants = function
        arguments = []
        for index, constant in enumerate(constants):
            if is_own and self.rng.random() < 0.5:
                arguments.append(f"p{index}")
            else:
                arguments.append(self.value() if constant is None else str(constant))
        return f"{name}({', '.join([depth, 'q', *arguments])})"

    def statement(self, may_write: bool) -> str:
        """C leaves the order of operands open, so a call stands alone."""
        kind = self.rng.randrange(5)
        if kind == 0 and may_write:
            return f"{self.rng.choice(self.written)} += {self.value()};"
        if kind == 1 and self.functions:
            call = self.call(self.rng.choice(self.functions), "d / 2")
            return self.rng.choice([f"{call};", f"t = {call}; v += t;", f"t = {call}; v += t; t = {call}; v ^= t;"])
        if kind == 2 and self.functions:
            call = self.call(self.rng.choice(self.functions), "d / 4")
            write = f"{self.rng.choice(self.written)} += i;" * (may_write and self.rng.random() < 0.5)
            return self.rng.choice([f"for (int i = 0; i < ({call} & 3); i++) {{ v += i; {write} }}",
                                    f"for (int i = 0; i < d % 3; i++) {{ t = {call}; v = v * 3 + t; {write} }}"])
        return f"v = v * 3 + {self.value()};"

    def ending(self, function: tuple[str, list[int | None]], result: str) -> str:
        call = self.call(function, f"d - {self.rng.randint(1, 2)}", is_own=True)
        first, second = self.rng.choice(OPERATORS), self.rng.choice(OPERATORS)
        return self.rng.choice([
            "return v;",
            f"return {call};",
            f"return ({result})v {first} {call};",
            f"{{ {result} r = {call}; return r {first} ({result}){self.value()} {second} ({result})v; }}",
            f"{{ {result} r = {call}; return r {first} {self.call(function, 'd - 2', is_own=True)}; }}",
        ])

    def add_function(self) -> None:
        constants = [self.rng.choice([None, None, self.rng.randint(-300, 300)]) for _ in range(self.rng.randint(0, 7))]
        function = (f"c{len(self.functions)}", constants)
        self.names = ["d"] + [f"p{index}" for index in range(len(constants)) if self.rng.random() < 0.7]
        result = self.rng.choice(TYPES + TYPES[4:])
        head = "".join(f", {self.rng.choice(TYPES)} p{index}" for index in range(len(constants)))
        may_write = self.rng.random() < 0.6
        body = " ".join(self.statement(may_write) for _ in range(self.rng.randint(0, 4)))
        endings = f"if (d & 1) {self.ending(function, result)} " * self.rng.randint(0, 1) + self.ending(function, result)
        self.top.append(f"{self.rng.choice(KINDS)} {result} {function[0]}(int d, u32 *q{head}) "
                        f"{{ u64 v = 1, t; {body} if (d <= 0) return {self.value()}; {endings} }}")
        self.functions.append(function)

    def test(self) -> tuple[str, str]:
        """The definitions, and the statements of `main` that use them."""
        for _ in range(6):
            self.add_function()
        self.names = ["d"]
        body = " ".join(self.statement(True) for _ in range(30))
        seen = " ".join(f"v = v * 3 + {place};" for place in self.written)
        self.top.append(f"NOINLINE u64 calls(int d, u32 *q) {{ u64 v = 1, t; {body} {seen} return v; }}")
        pointer = self.rng.choice(["cc", "cc", "ca"])
        return "\n".join(self.top), f'for (int d = 0; d < 9; d += 2) printf("calls %llx\\n", calls(d, {pointer}));'
