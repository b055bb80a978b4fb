"""Random statements. Each loop and cycle has fuel, so that it ends."""

from collections.abc import Callable

from expressions import ARRAY, BITS, FLOATS, Expressions, Record


class Statements(Expressions):
    """Each method that takes a `depth` writes one kind of statement, which may nest that deep."""

    # `_Complex` takes keywords, and no `typedef` name.
    KEYWORDS = {"i16": "short", "i32": "int"}

    def assign(self, depth: int) -> str:
        text, ty = self.place(2)
        operator = self.rng.choice(["=", "=", "+=", "-=", "*="] + ([] if ty in FLOATS else ["^=", "|="]))
        return f"{text} {operator} {self.value(ty, self.rng.randint(0, 3))};"

    def loop(self, depth: int) -> str:
        rng, ty = self.rng, self.rng.choice(self.ints + ["i32", "u32"] * 4)
        i, fuel, start, end = self.name("k"), self.name("fuel"), self.name("a"), self.name("z")
        step = rng.choice([1, 1, 1, -1, -1, 2, -3, 255])
        edge = rng.choice([0, 1 << (self.bits[ty] - 1)]) % 2**64
        near = [f"({ty})({edge}ULL + {rng.randint(-4, 4)} + {rng.choice(['0', f'({self.integer(0)} & 3)'])})" for _ in "az"]
        test = f"{i} {rng.choice(['<', '<=', '!=', '>', '>='])} {end}"
        self.counters.append((i, ty))
        body = self.block(depth - 1) + f" {self.rng.choice(self.places)[0]} += (i64){i} * {rng.choice([1, 3, 12])};"
        self.counters.pop()
        stop = f"if (++{fuel} > 6) break;"
        body = rng.choice([f"{stop} {body}", f"{body} {stop}"])
        shapes = [f"for (; {test}; {i} += {step}) {{ {body} }}", f"do {{ {body} {i} += {step}; }} while ({test});",
                  f"while ({test.replace(i, i + rng.choice(['++', '--']), 1)}) {{ {body} }}"]
        return f"{{ int {fuel} = 0; {ty} {start} = {near[0]}, {end} = {near[1]}, {i} = {start};\n" \
               f"{rng.choice(shapes)} {self.observe(i, ty) if self.chance(0.5) else ''} }}"

    def branch(self, depth: int) -> str:
        otherwise = f" else {self.block(depth - 1)}" if self.chance(0.5) else ""
        return f"if ({self.condition(2)}) {self.block(depth - 1)}{otherwise}"

    def switch(self, depth: int) -> str:
        ty = self.rng.choice([ty for ty in self.ints if ty[1] != "w"])
        bits = min(self.bits[ty], 64)
        low, high = (-(1 << bits - 1), (1 << bits - 1) - 1) if ty[0] == "i" else (0, (1 << bits) - 1)
        at = self.rng.choice([low, high - 12, max(low, -5), high // 2 - 4])
        tested = self.value(ty, 1) if self.chance(0.3) else f"({ty})(({self.integer(1)} & 15) + {at % 2**64}ULL)"
        text = f"switch ({tested}) {{\n"
        for _ in range(self.rng.randint(1, 7)):
            last = min(high, at + self.rng.choice([0, 0, 0, 1, 3, 1 << bits - 2]))
            if at > high:
                break
            text += f"case ({ty})(i64){at % 2**64}ULL ... ({ty})(i64){last % 2**64}ULL: {self.statement(0)}"
            text += " break;\n" if self.chance(0.7) else "\n"
            at = last + self.rng.choice([1, 1, 2])
        return text + f"default: {self.statement(depth - 1)} }}"

    def jumps(self, depth: int) -> str:
        """A cycle with several ways in."""
        fuel, labels = self.name("fuel"), [self.name("L") for _ in range(3)]
        text = f"{{ int {fuel} = 0;\n"
        for label in labels:
            one, other = self.rng.sample(labels, 2)
            jump = f"*({self.condition(0)} ? &&{one} : &&{other})" if self.chance(0.15) else one
            text += f"if ({self.condition(1)} && {fuel}++ < 5) goto {jump};\n{label}: {self.statement(depth - 1)}\n"
        return text + "}"

    def bytes(self, depth: int) -> str:
        arrays = [(name, BITS[ty] // 8 * ARRAY) for name, ty in self.arrays if ty in BITS]
        if not arrays:
            return ";"
        (to, room), (source, length) = self.rng.choice(arrays), self.rng.choice(arrays)
        size = min(room, length, self.rng.choice([1, 2, 3, 4, 7, 8, 12, 16, 17, 32, 33]))
        a, b = f"(u8 *){to} + {self.rng.randint(0, room - size)}", f"(u8 *){source} + {self.rng.randint(0, length - size)}"
        amount, ty = self.rng.choice([str(size), f"({{ int n = {size}; n; }})"]), self.rng.choice(["u16", "i32", "u64"])
        return self.rng.choice([
            f"{'memmove' if to == source or 'q' in (to, source) else 'memcpy'}({a}, {b}, {amount});", f"memmove({a}, {b}, {amount});",
            f"memset({a}, {self.rng.choice(['0', '-1', '0x181', self.value('i32', 0)])}, {amount});",
            f"mix(memcmp({a}, {b}, {amount}) {self.rng.choice(['==', '<', '>'])} 0);",
            f"{{ union {{ {ty} n; i8 b[8]; u16 h[4]; u64 w; }} u; u.w = {self.value('u64', 1)}; "
            f"u.b[{self.rng.randrange(8)}] = {self.value('i8', 0)}; memcpy({a}, &u, {min(size, 8)}); "
            f"mix(u.n + u.h[{self.rng.randrange(4)}]); }}"])

    def private(self, depth: int) -> str:
        """An array whose address never leaves the block, written and read at fixed and computed places."""
        name, ty, outer = self.name("w"), self.rng.choice(["u8", "i8", "u16", "iw"]), self.arrays
        lines = [f"{ty} {name}[{ARRAY}];"] + [f"{name}[{i}] = {self.value(ty, 0)};" for i in range(ARRAY)]
        self.arrays = [(name, ty)]
        for _ in range(self.rng.randint(1, 2)):
            lines.append(f"{self.element(1)[0]} {self.rng.choice(['=', '+='])} {self.value(ty, 1)};")
        self.arrays = outer
        return "{ " + " ".join(lines + [f"mix({name}[{i}]);" for i in range(ARRAY)]) + " }"

    def copy(self, depth: int) -> str:
        if not self.structs:
            return ";"
        name, record = self.rng.choice(self.structs)
        a, b = (self.rng.choice([other for other, it in self.structs if it is record]) for _ in "ab")
        return f"{name} = " + self.rng.choice([
            a, f"{self.condition(1)} ? {a} : {b}", f"({record.name}){self.initialiser(record)}",
            f"({{ {record.name} t = {a}; {self.assign(0)} t; }})"]) + ";"

    def initialiser(self, record: Record) -> str:
        return "{ " + ", ".join(self.value(ty, 0) for _, ty in record.fields[:self.rng.randint(1, 5)]) + " }"

    def argument(self, ty: str) -> str:
        record = next((it for it in self.records if it.name == ty), None)
        if record is None:
            return self.value(ty, 1)
        return self.rng.choice([name for name, it in self.structs if it is record] + [f"({ty}){self.initialiser(record)}"])

    def call(self, depth: int) -> str:
        if not self.helpers:
            return ";"
        name, result, parameters = self.rng.choice(self.helpers)
        text = f"{name}({', '.join(self.argument(ty) for ty in parameters)})"
        record = next((it for it in self.records if it.name == result), None)
        if record is not None:
            targets = [name for name, it in self.structs if it is record]
            if targets:
                return f"{self.rng.choice(targets)} = {text};"
            field, result = self.rng.choice(record.fields)
            text = f"({result}){text}.{field}"
        target, ty = self.rng.choice(self.places)
        return f"{target} = {self.convert(text, result, ty)};"

    def vector(self, depth: int) -> str:
        if not self.vectors:
            return ";"
        name, ty, length = self.rng.choice(self.vectors)
        other = self.rng.choice([it[0] for it in self.vectors if it[1:] == (ty, length)])
        forms = [f"{name} {op} {it}" for op in "+-*" for it in (other, self.value(ty, 0))] + [f"-{other}"]
        forms.append(f"__builtin_shufflevector({name}, {other}, "
                     f"{', '.join(str(self.rng.randrange(2 * length)) for _ in range(length))})")
        test = self.rng.choice(["<", "<=", "==", "!=", ">", ">="])
        forms.append(f"({self.integer(0)}) ? {name} : {other}")
        if ty not in FLOATS:
            step = self.rng.choice(["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"])
            converted = f"__builtin_convertvector({other}, {step} __attribute__((vector_size({length} * sizeof({step})))))"
            forms.append(f"__builtin_convertvector({converted} >> 1, __typeof__({name}))")
            forms += [f"{name} ^ ~{other}", f"{other} >> 3", f"{other} << ({self.integer(0)} & 7)", f"{name} << ({other} & 7)", f"{name} / ({other} & 7 | 8)",
                      f"(__typeof__({name}))({name} {test} {other})", f"__builtin_shuffle({name}, {other})"]
        return f"{name} = {self.rng.choice(forms)};"

    def special(self, depth: int) -> str:
        rng, t = self.rng, self.name("t")
        ty = rng.choice(list(BITS))
        words = [name for name, it in self.places if it in ("i32", "u32", "iw", "uw") and name.isalnum()]
        tied = ", ".join(f'"+{rng.choice(["r", "r", "rm"])}"({it})' for it in rng.sample(words, min(len(words), 3)))
        operation = rng.choice(["add", "sub", "and", "or", "xor", "nand"])
        atomic = rng.choice([f"__atomic_fetch_{operation}", f"__atomic_{operation}_fetch", "__atomic_exchange_n"])
        return rng.choice([
            f'__asm__ {rng.choice(["", "volatile"])} ("" : {tied});', "sink++;",
            f"{{ {ty} {t} __attribute__((aligned(8))) = {self.value(ty, 1)}, e = {self.value(ty, 0)}; "
            f"mix({atomic}(&{t}, {self.value(ty, 1)}, 5)); "
            f"mix(__atomic_compare_exchange_n(&{t}, &e, {self.value(ty, 0)}, 0, 5, 5)); mix({t}); mix(e); }}",
            f"{{ int {t} __attribute__((cleanup(leave))) = {self.value('i32', 1)}; {self.statement(depth - 1)} }}",
            f"{{ u8 {t}[({self.integer(0)} & 63) + 1] __attribute__((aligned({rng.choice([1, 64])}))); "
            f"memset({t}, 3, sizeof {t}); {self.statement(depth - 1)} mixb({t}, sizeof {t}); }}"])

    def volatile_copy(self, depth: int) -> str:
        """A struct, a union or a complex number that passes through a volatile object."""
        name, other = self.name("t"), self.name("t")
        if self.structs and self.chance(0.6):
            source, record = self.rng.choice(self.structs)
            length = self.rng.choice([1, 2, 9])
            return (f"{{ struct {name} {{ {record.name} rows[{length}]; }} {other} = {{ {{ [{length - 1}] = {source} }} }}; "
                    f"volatile struct {name} {name} = {other}; {self.assign(0)} {name}; {other} = {name}; "
                    f"{source} = {other}.rows[{length - 1}]; }}")
        if self.chance(0.5):
            ty = self.rng.choice(FLOATS[:2] + ["i16", "i32"])
            return (f"{{ volatile _Complex {self.KEYWORDS.get(ty, ty)} {name} = {self.value(ty, 1)}; "
                    f"__imag__ {name} = {self.value(ty, 0)}; {name} += {name}; "
                    f"{self.observe(f'__real__ {name}', ty)} {self.observe(f'__imag__ {name}', ty)} }}")
        signalling = self.rng.choice(["0x7ff0000000000001", "0xfff40000ff800001", self.value("u64", 1)])
        qualifier = self.rng.choice(["", "volatile"])
        return (f"{{ static {qualifier} union {name} {{ u64 whole; double real; float half; }} {name}[2]; "
                f"{name}[0].whole = {signalling}; union {name} {other} = {name}[0]; "
                f"if (sink < 0) mixf({other}.{self.rng.choice(['real', 'half'])}); "
                f"{name}[1] = {other}; mix({name}[1].whole); }}")

    def relay(self, depth: int) -> str:
        """A large struct that comes from a call and is copied on, and arrays that different ways use."""
        name, ty, length = self.name("r"), self.rng.choice(self.ints), self.rng.choice([9, 12, 40])
        self.top.append(f"struct {name} {{ {ty} a[{length}]; }};\n"
                        f"{self.rng.choice(['static', 'NOINLINE'])} struct {name} make_{name}(u32 n, const struct {name} *old) {{ "
                        f"struct {name} s; for (int i = 0; i < {length}; i++) "
                        f"s.a[i] = ({ty})(n + i) ^ (old ? old->a[{length - 1} - i] : 0); return s; }}")

        def made(old: str) -> str:
            return f"make_{name}({self.value('u32', 1)}, {old})"

        def shown(variable: str) -> str:
            return f"mixb(&{variable}, sizeof {variable});"

        steps = [f"b = {made('&b')};", f"b = {made('&a')};", "a = b;", f"b.a[1] = 7; {shown('a')}", shown("b"),
                 f"if ({self.condition(1)}) {{ c = {made('0')}; {shown('c')} }} else {{ d = b; {shown('d')} }}"]
        chosen = " ".join(self.rng.choices(steps, k=self.rng.randint(1, 3)))
        return f"{{ struct {name} a = {made('0')}, b = a, c, d; {chosen} {shown('b')} }}"

    def flexible(self, depth: int) -> str:
        """A static object whose flexible array ends in an element that is empty or partly set."""
        name, ty = self.name("t"), self.rng.choice(list(BITS))
        count, width = self.rng.randint(1, 3), self.rng.randint(1, 5)
        rows = [", ".join(self.constant(ty) for _ in range(self.rng.randint(0, width))) for _ in range(count)]
        elements = ", ".join(f"{{ {row} }}" for row in rows)
        return (f"{{ static struct {{ {self.rng.choice(list(BITS))} tag; {ty} rows[][{width}]; }} "
                f"{name} = {{ 1, {{ {elements} }} }}; static u8 {name}next[] = {{ [0 ... 39] = 255 }}; "
                f"mixb({name}.rows, {count} * sizeof *{name}.rows); mixb({name}next, 1); }}")

    def stack(self, depth: int) -> str:
        """Memory from alloca that outlives an array of variable length, and the alignment of arrays."""
        kept, array = self.name("t"), self.name("t")
        size = f"({self.integer(0)} & 31) + 1"
        return self.rng.choice([
            f"{{ u8 *{kept}; {{ u8 {array}[{size}]; memset({array}, 1, sizeof {array}); "
            f"{kept} = __builtin_alloca(9); memset({kept}, 2, 9); mixb({array}, sizeof {array}); }} "
            f"{{ u8 {array}[{size} + 99]; memset({array}, 3, sizeof {array}); mixb({array}, 1); }} mixb({kept}, 9); }}",
            f"{{ u8 {kept}[3], {array}[{self.rng.randint(16, 41)}]; mix_misalignment({kept}, 1); "
            f"mix_misalignment({array}, ARRAY_ALIGN); }}",
            "mix(inlined_return_address() == __builtin_return_address(0));"])

    def machine(self, depth: int) -> str:
        """The `__sync` builtins, named registers, and the outputs of `asm goto`."""
        name, given, ty = self.name("t"), self.name("t"), self.rng.choice(list(BITS))
        operation = self.rng.choice(["add", "sub", "and", "or", "xor", "nand"])
        update = self.rng.choice([f"__sync_fetch_and_{operation}", f"__sync_{operation}_and_fetch"])
        return self.rng.choice([
            f"{{ {ty} {name} __attribute__((aligned(8))) = {self.value(ty, 1)}; "
            f"mix({update}(&{name}, {self.value(ty, 0)})); "
            f"mix(__sync_val_compare_and_swap(&{name}, {self.value(ty, 0)}, {self.value(ty, 0)})); mix({name}); }}",
            f"{{ i32 {given} = {self.value('i32', 1)}; register i32 {name} __asm__(NAMED_REGISTER) = {given}; "
            f'__asm__ volatile("" : "+r"({name})); {given} = {name}; mix({given}); }}',
            f"{{ __label__ taken; i32 {name} = 5, {given} = {self.value('i32', 1)}; "
            f'__asm__ volatile goto(JUMP_IF : "=&r"({name}) : "r"({given}) : "cc" : taken); '
            f"{name} += 3; taken: mix({name}); }}"])

    def statement(self, depth: int) -> str:
        kinds: list[Callable[[int], str]] = [*[self.assign] * 7, *[self.call] * 2]
        kinds.extend([self.bytes, self.private, self.copy, self.vector])
        kinds.append(self.rng.choice([self.volatile_copy, self.volatile_copy, self.relay, self.flexible, self.stack, self.machine]))
        if depth > 0:
            kinds += [self.loop] * 4 + [self.branch] * 3 + [self.switch, self.jumps, self.special, self.special, self.scope]
        return self.rng.choice([kind for kind in kinds if kind.__name__ not in self.without])(depth)

    def block(self, depth: int) -> str:
        return "{ " + "\n".join(self.statement(depth) for _ in range(self.rng.randint(1, 3))) + " }"

    def declare(self) -> tuple[str, str]:
        """A declaration, and what observes its object."""
        rng, name, roll, ty = self.rng, self.name("v"), self.rng.random(), self.scalar()
        if roll < 0.2:
            ty = rng.choice([ty, "u8", "i8"])
            text = f"{ty} {name}[{ARRAY}] = {{ {', '.join(self.value(ty, 0) for _ in range(rng.randint(1, 4)))} }};"
            self.arrays.append((name, ty))
            return text, " ".join(self.observe(f"{name}[{i}]", ty) for i in range(ARRAY))
        if roll < 0.4:
            record = rng.choice(self.records)
            text = f"{'volatile ' if self.chance(0.1) else ''}{record.name} {name} = {self.initialiser(record)};"
            self.structs.append((name, record))
            return text, " ".join(self.observe(f"{name}.{field}", it) for field, it in record.fields)
        if roll < 0.48:
            ty = rng.choice(["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "float", "double"])
            bits = {"float": 32, "double": 64, **BITS}[ty]
            length = rng.choice([2, 4, 8, 128 // bits, 256 // bits])
            text = f"{ty} __attribute__((vector_size({length} * sizeof({ty})))) {name} = " \
                   f"{{ {', '.join(self.value(ty, 0) for _ in range(length))} }};"
            self.vectors.append((name, ty, length))
            return text, " ".join(self.observe(f"{name}[{i}]", ty) for i in range(length))
        text = f"{'volatile ' if self.chance(0.05) else ''}{ty} {name} = {self.value(ty, 1)};"
        self.places.append((name, ty))
        return text, self.observe(name, ty)

    def scope(self, depth: int, declarations: int = 2, statements: int = 2) -> str:
        saved = (list(self.places), list(self.arrays), list(self.structs), list(self.vectors))
        declared = [self.declare() for _ in range(declarations)]
        lines = [it[0] for it in declared] + [self.statement(depth - 1) for _ in range(statements)]
        self.places, self.arrays, self.structs, self.vectors = saved
        return "{\n" + "\n".join(lines + [it[1] for it in declared]) + "\n}"
