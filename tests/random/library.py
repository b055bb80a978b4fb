"""Functions for the passes that know the C library, the sizes of objects, and a `switch` that only chooses constants."""

import random

TEXTS = ['""', '"a"', '"ab"', '"abc"', '"b\\377"', '"abcabcabc"', '"ab\\0cd"', '("xabc" + 1)']
RESULTS = {"i8": 8, "u8": 8, "i16": 16, "u32": 32, "i64": 64, "double": 16}
# With fewer bytes than this, a statement could run past the end of a buffer.
ROOM = 80


class Library:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)

    def text(self) -> str:
        return self.rng.choice(TEXTS + ["s", "s"])

    def string_call(self) -> str:
        rng = self.rng
        a, b, byte, count = self.text(), self.text(), rng.choice(["0", "'a'", "'c'", "255", "n"]), rng.randint(0, 11)
        other = rng.choice([a, "to"])
        return rng.choice([
            f"{rng.choice(['strcpy', 'strcat'])}(to, {a});",
            f"mix(__builtin_stpcpy(to, {a}) - to);",
            f"{rng.choice(['strncpy', 'strncat'])}(to, {a}, {count});",
            f"__builtin___strcpy_chk(to, {a}, __builtin_object_size(to, 1));",
            f"mix({rng.choice(['sprintf(to', f'snprintf(to, {count}'])}, {rng.choice([a, f'{chr(34)}%s{chr(34)}, {a}'])}));",
            f"mix(strcmp({other}, {b}) {rng.choice(['==', '<', '>'])} 0);",
            f"mix(strncmp({b}, {other}, {count}) {rng.choice(['==', '<', '>'])} 0);",
            f"mix({rng.choice(['strspn', 'strcspn'])}({other}, {b}) + !strlen({other}));",
            f"{{ const char *t = {other}, *at = {rng.choice(['strchr', 'strrchr'])}(t, {byte}); mix(at ? at - t : -1); }}",
            f"{{ const char *t = {other}, *at = {rng.choice(['strstr', 'strpbrk'])}(t, {b}); mix(at ? at - t : -1); }}",
        ])

    def strings(self, name: str) -> str:
        calls = " ".join(self.string_call() for _ in range(6))
        return f'NOINLINE void {name}(const char *s, int n) {{ char to[{ROOM}] = "ab"; {calls} mixb(to, sizeof to); }}'

    def switch(self, name: str) -> str:
        rng = self.rng
        tested = rng.choice(["i8", "u32", "i64", "u64"])
        types = rng.choices(list(RESULTS), k=rng.randint(1, 2))
        steps = [rng.choice([None, None, 1, -3, 0]) for _ in types]

        def row(key: int) -> str:
            numbers = [rng.getrandbits(RESULTS[ty]) if step is None else key * step % 2**64 for ty, step in zip(types, steps)]
            return " ".join(f"r{index} = ({ty})(i64){number}ULL;" for index, (ty, number) in enumerate(zip(types, numbers)))

        first = rng.randint(-6, 3)
        keys = [key for key in range(first, first + rng.randint(3, 9)) if rng.random() < 0.85]
        cases = " ".join(f"case ({tested}){key}: {row(key)} break;" for key in keys)
        default = rng.choice(["", f"default: {row(20)}", "default: r0 = n;"])
        variables = " ".join(f"{ty} r{index} = 7;" for index, ty in enumerate(types))
        seen = " ".join(f"mixf(r{index});" for index in range(len(types)))
        return f"NOINLINE void {name}(const char *s, int n) {{ {variables} switch (({tested})n) {{ {cases} {default} }} {seen} }}"

    def sizes(self, name: str) -> str:
        """Compilers may know more or less of a size, so this only prints whether its bounds hold the true one."""
        rng = self.rng
        objects = [("a", "24"), ("b", "40"), ("v", "sizeof v"), ("h", "n + 30"), ("r.inner", "20")]

        def step() -> str:
            start, size = rng.choice(objects)
            skip = rng.choice(["0", "3", "(n & 3)"])
            return rng.choice([
                f"if (n & {rng.choice([1, 2, 4])}) p = {start} + {skip}, left = {size} - {skip};",
                f"p += {skip}, left -= {skip};",
                "for (int i = n & 3; i > 0; i--) p++, left--;",
                "p += 2, left -= 2; if (n & 1) p--, left++;",
            ])

        start, size = rng.choice(objects)
        builtins = ["__builtin_object_size", "__builtin_dynamic_object_size"]
        seen = " ".join(f"mix({it}(p, 0) >= left && {it}(p, 1) >= left && {it}(p, 3) <= left);" for it in builtins)
        return (f"NOINLINE void {name}(const char *s, int n) {{ char a[24], b[40], v[n + 28], *h = __builtin_malloc(n + 30);\n"
                f"struct {{ int head; char inner[20]; int tail; }} r; char *p = {start}; uw left = {size};\n"
                f"{' '.join(step() for _ in range(4))} {seen} __builtin_free(h); }}")

    def quotients(self, name: str) -> str:
        """The divisors are powers of two, so their reciprocals are exact."""
        terms = " + ".join(f"(i + {self.rng.randint(0, 9)}) / {self.rng.choice(['d', 'd', '4.0'])}" for _ in range(3))
        return (f'__attribute__((noinline, optimize("fast-math"))) void {name}(const char *s, int n) {{\n'
                f"double d = 1 << (n & 7), sum = 1; for (int i = 0; i < n; i++) sum += {terms}; mix((u64)(sum * 128)); }}")

    def test(self) -> tuple[str, str]:
        """Some functions, and the calls of them."""
        makers = [self.strings, self.switch, self.sizes] * 2 + [self.quotients]
        names = [f"lf{index}" for index in range(len(makers))]
        calls = " ".join(f"{name}(n & 1 ? {self.rng.choice(TEXTS)} : {self.rng.choice(TEXTS)}, n);" for name in names)
        return ("\n".join(make(name) for make, name in zip(makers, names)),
                f'hash = 0; for (int n = -7; n < 12; n++) {{ {calls} }} printf("library %llx\\n", hash);')
